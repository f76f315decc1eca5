//! A log that is cut, shuffled or damaged may tell less, but nothing that is not so.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;
use yarnscope_formats::{Options, Source};
use yarnscope_incident::Incident;
use yarnscope_log::Facts;
use yarnscope_view::{Position, Subject, View};

use crate::{events, incident, open, read, recorded, sample_settings, state};

const LOGS: [&str; 4] = ["sample", "fair-seed-4", "capacity-seed-4", "capacity-seed-10-2.10.2"];

fn cut(log: &str, dice: &mut Rng) -> String {
    let start = dice.usize(..log.len());
    log[start..dice.usize(start..=log.len())].into()
}

/// Lines are lost, cut short, run into the next, doubled and moved.
fn mangled(log: &str, dice: &mut Rng) -> String {
    let rate = dice.u8(5..40);
    let mut lines: Vec<String> = (log.split_inclusive('\n'))
        .map(|line| match dice.u8(..rate) {
            0 => String::new(),
            1 => line[..dice.usize(..line.len())].into(),
            2 => line.repeat(2),
            _ => line.into(),
        })
        .collect();
    let (start, length) = (dice.usize(..lines.len()), dice.usize(..200));
    let end = lines.len().min(start + length);
    dice.shuffle(&mut lines[start..end]);
    lines.concat()
}

/// Asks all that a reader can.
fn use_fully(facts: &Facts, settings: Vec<Source>, dice: &mut Rng) -> Incident {
    let incident = open(facts, settings.clone());
    let overview = incident.overview();
    for _ in 0..6 {
        let (at, number) = (Position::Step(dice.u64(..=overview.progress.steps)), dice.u32(..8));
        let frame = incident.frame(&at, &View { selected: Some(number), ..View::default() }).unwrap();
        let container = frame.lifecycle.map(|lifecycle| Subject::Container(lifecycle.container));
        for subject in
            [Subject::App(number), Subject::Node(number), Subject::Queue(number)].into_iter().chain(container)
        {
            _ = incident.ask(&at, &subject);
        }
    }
    _ = yarnscope_import::load(&[settings, vec![Source::new("facts", facts.to_text())]].concat(), &Options::default());
    incident
}

/// Whether each of these fields is unknown, or as in `truth`. A queue may be known by its own name alone.
fn is_part_of(told: &Value, truth: &Value, fields: &[&str]) -> bool {
    let is_short = |field| {
        truth[field].as_str().zip(told[field].as_str()).is_some_and(|(path, name)| path.ends_with(&format!(".{name}")))
    };
    fields
        .iter()
        .all(|&field| told[field].is_null() || told[field] == truth[field] || field == "queue" && is_short(field))
}

fn assert_nothing_is_invented(told: &Incident, truth: &Incident, case: &str) {
    let (true_events, true_state) = (events(truth), state(truth));
    for event in events(told) {
        let fields = ["time_ms", "event", "app", "queue", "container", "node", "size", "state"];
        // A reservation's size is told by the lines around its end.
        let fields = &fields[..if event["event"].as_str().unwrap().ends_with("reserved") { 5 } else { 8 }];
        assert!(true_events.iter().any(|real| is_part_of(&event, real, fields)), "{case}: {event}");
    }
    for app in state(told)["apps"].as_array().unwrap() {
        let real = true_state["apps"].as_array().unwrap().iter().find(|real| real["name"] == app["name"]);
        let fields = ["title", "user", "queue", "state"];
        let fields = &fields[..if app["finished_ms"].is_null() { 3 } else { 4 }];
        assert!(
            real.is_some_and(
                |real| is_part_of(app, real, fields) && app["preempted"].as_u64() <= real["preempted"].as_u64()
            ),
            "{case}: {app}"
        );
    }
}

fn live_containers(incident: &Incident, time: u64) -> BTreeSet<String> {
    let history = &incident.history;
    history
        .moment(history.step_at(time))
        .live()
        .map(|container| history.container_id(container.app, container.name))
        .collect()
}

#[test]
fn a_cut_log_tells_only_what_was_so() {
    for name in LOGS {
        let (log, mut dice) = (recorded(name), Rng::with_seed(1));
        let truth = incident(&log);
        for round in 0..25 {
            let Some(facts) = read(&[cut(&log, &mut dice)]) else { continue };
            let (told, case) = (
                use_fully(&facts, if name == "sample" { sample_settings() } else { Vec::new() }, &mut dice),
                format!("{name} {round}"),
            );
            assert_nothing_is_invented(&told, &truth, &case);
            // The first and the last instant may be incomplete.
            for time in (told.history.start() + 1..told.history.end()).step_by(997) {
                assert!(live_containers(&told, time).is_subset(&live_containers(&truth, time)), "{case} at {time}");
                let [ours, real] =
                    [&told, &truth].map(|incident| incident.history.moment(incident.history.step_at(time)));
                for (node, own) in told
                    .history
                    .nodes
                    .iter()
                    .zip(&ours.nodes)
                    .filter(|(_, own)| own.booked.is_some() && own.presence.is_some())
                {
                    let same = truth.history.nodes.iter().position(|real| real.name == node.name).unwrap();
                    assert!(
                        real.nodes[same].booked.is_none_or(|booked| own.booked == Some(booked)),
                        "{case}: {} at {time}",
                        node.name
                    );
                }
            }
        }
    }
}

#[test]
fn a_mangled_log_invents_nothing() {
    for name in LOGS {
        let (log, mut dice) = (recorded(name), Rng::with_seed(2));
        let truth = incident(&log);
        for round in 0..15 {
            let facts = read(&[mangled(&log, &mut dice)]).unwrap();
            assert_nothing_is_invented(&use_fully(&facts, Vec::new(), &mut dice), &truth, &format!("{name} {round}"));
        }
    }
}

/// A changed digit cannot be told from a true one, so here it is only that nothing breaks.
#[test]
fn any_bytes_are_survived() {
    for name in LOGS {
        let (log, mut dice) = (recorded(name), Rng::with_seed(3));
        for _ in 0..15 {
            let mut bytes = log.clone().into_bytes();
            for _ in 0..dice.usize(..3000) {
                let byte = &mut bytes[dice.usize(..log.len())];
                *byte = if byte.is_ascii_digit() { dice.u8(b'0'..=b'9') } else { dice.u8(..) };
            }
            let facts = read(&[bytes]).unwrap();
            let incident = use_fully(&facts, Vec::new(), &mut dice);
            assert!(
                facts.understood <= facts.lines
                    && events(&incident).is_sorted_by_key(|event| event["time_ms"].as_u64())
            );
        }
    }
}
