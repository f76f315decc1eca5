//! A scenario's guess and challenge.

use yarnscope_view::{Check, Control, Guess, Lesson};

use super::{annotations, time};
use crate::Expectation;
use crate::findings::Findings;
use crate::yaml::Node;

/// With an expectation for each check of its challenge.
pub(super) fn read(root: &Node, controls: Vec<Control>, report: &mut Findings) -> (Lesson, Vec<Expectation>) {
    let challenge = root.get("challenge");
    let lines = challenge.map_or(&[][..], |challenge| challenge.items_of("checks"));
    for line in lines.iter().filter(|line| line.get("text").is_none()) {
        report.malformed(&line.location, "a challenge's check needs `text`, which tells the reader what is wanted");
    }
    let lesson = Lesson {
        controls,
        guess: root.get("guess").map(|entry| guess(entry, report)),
        goal: challenge.map(|challenge| words(challenge, "goal")).unwrap_or_default(),
        checks: lines.iter().map(|line| Check { text: words(line, "text"), ..Check::default() }).collect(),
        next: root
            .entries_of("next")
            .iter()
            .filter_map(|(words, id)| Some((words.clone(), id.text()?.into())))
            .collect(),
    };
    (lesson, lines.iter().map(|line| annotations::expectation(root, line, report)).collect())
}

fn words(holder: &Node, key: &str) -> String {
    holder.text_of(key).unwrap_or_default().trim().into()
}

fn guess(entry: &Node, report: &mut Findings) -> Guess {
    let options: Vec<String> = entry.names_of("options").map(|(option, _)| option.trim().into()).collect();
    let answer = options.iter().position(|option| *option == words(entry, "answer"));
    if answer.is_none() {
        report.malformed(entry.location_of("answer"), "`answer` must be one of `options`, written alike");
    }
    Guess {
        time_ms: time(entry, "at").unwrap_or(0),
        question: words(entry, "question"),
        options,
        answer: answer.unwrap_or(0),
        because: words(entry, "because"),
    }
}
