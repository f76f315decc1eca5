//! `yarnscope why`.

use std::io::{self, Write};

use serde::Serialize;
use yarnscope_explain::json::VERSION;
use yarnscope_incident::Incident;
use yarnscope_player::Run;
use yarnscope_view::units::clock;
use yarnscope_view::{Answer, Position, Subject, Wait};

use crate::Exit;
use crate::input::{OneRun, Opened, position, simulate};
use crate::log;
use crate::output::{json, line};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: OneRun,
    /// An application, node, queue or container (J1#3) [default: the application most in need]
    #[arg(long, value_name = "NAME")]
    about: Option<String>,
    /// A time or a note's id [default: the last moment of the application's longest wait, or else the end]
    #[arg(long, value_name = "MOMENT")]
    at: Option<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct AnswerJson<'a> {
    version: u32,
    title: &'a str,
    time_ms: u64,
    waiting: Option<Waiting<'a>>,
    sections: Vec<Section<'a>>,
}

#[derive(Serialize)]
struct Waiting<'a> {
    app: &'a str,
    reason: &'a str,
    message: &'a str,
    properties: &'a [String],
    next: &'a str,
    stuck: bool,
}

#[derive(Serialize)]
struct Section<'a> {
    question: &'a str,
    lines: &'a [String],
    properties: &'a [String],
}

pub fn why(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let as_json = arguments.json;
    let answer = match arguments.input.open()? {
        Opened::Log(incident) => of_log(&incident, arguments)?,
        Opened::Scenario(sources, options) => of_run(simulate(&sources, options)?, arguments)?,
    };
    Ok(if as_json { json(out, &to_report(&answer)) } else { write_text(out, &answer) }?)
}

fn of_log(incident: &Incident, arguments: Arguments) -> Result<Answer, Exit> {
    let at = arguments.at.map(|moment| log::position(incident, moment)).transpose()?;
    let app = match (&arguments.about, &at) {
        (Some(name), _) => incident.find_app(name),
        (None, Some(at)) => incident.concerned_at(at)?,
        (None, None) => incident.most_in_need(),
    };
    let at = at.or(app.map(|app| Position::Time(incident.telling_time(app)))).unwrap_or(Position::End);
    let subject = app.map_or_else(|| Subject::Named(arguments.about.unwrap_or("root".into())), Subject::App);
    Ok(incident.ask(&at, &subject)?)
}

fn of_run(mut run: Run, arguments: Arguments) -> Result<Answer, Exit> {
    let at = arguments.at.map(|moment| position(&run, moment)).transpose()?;
    let (subject, default) = match arguments.about {
        Some(name) => {
            let wait = run.find_app(&name).and_then(|app| run.most_in_need(Some(app)));
            (Subject::Named(name), wait.map(|(_, time)| time))
        }
        None => match at.as_ref().map(|at| waiting_at(&mut run, at)).transpose()?.flatten() {
            Some(name) => (Subject::Named(name), None),
            None => {
                run.most_in_need(None).map_or((Subject::Queue(0), None), |(app, time)| (Subject::App(app), Some(time)))
            }
        },
    };
    // A snapshot is asked about as it stood.
    let default = default.or(run.frontier().scenario().is_snapshot().then_some(0));
    Ok(run.ask(&at.or(default.map(Position::Time)).unwrap_or(Position::End), &subject)?)
}

/// Of those that are waiting at this moment, the one that has waited longest.
fn waiting_at(run: &mut Run, at: &Position) -> Result<Option<String>, Exit> {
    let waiting = run.state(at)?.apps.into_iter().filter(|app| app.waiting.is_some());
    Ok(waiting.rev().max_by_key(|app| app.waited.iter().map(|waited| waited.ms).sum::<u64>()).map(|app| app.name))
}

fn to_report(answer: &Answer) -> AnswerJson<'_> {
    let waiting = answer.wait.as_ref().map(|Wait { app_name, reason, message, properties, next, .. }| Waiting {
        app: app_name,
        reason,
        message,
        properties,
        next: &next.text,
        stuck: next.stuck,
    });
    let sections = answer.sections.iter().map(|section| Section {
        question: &section.question,
        lines: &section.lines,
        properties: &section.properties,
    });
    AnswerJson {
        version: VERSION,
        title: &answer.title,
        time_ms: answer.time_ms,
        waiting,
        sections: sections.collect(),
    }
}

fn write_text(out: &mut dyn Write, answer: &Answer) -> io::Result<()> {
    line(out, &format!("{} at {}", answer.title, clock(answer.time_ms)))?;
    if let Some(wait) = &answer.wait {
        let checks = wait
            .checks
            .iter()
            .map(|check| format!("{} {}: {}", if check.passed { "✓" } else { "✗" }, check.title, check.arithmetic));
        let unhindered = wait.checks.iter().all(|check| check.passed).then(|| wait.message.clone());
        let lines: Vec<_> = checks.chain(unhindered).collect();
        let question = match wait.wants.as_str() {
            "" => "Why does it not run?".into(),
            wants => format!("Why does it wait for {wants}?"),
        };
        write_section(out, &question, &lines, &wait.properties)?;
        write_section(out, "What happens next?", std::slice::from_ref(&wait.next.text), &[])?;
    }
    answer
        .sections
        .iter()
        .try_for_each(|section| write_section(out, &section.question, &section.lines, &section.properties))
}

fn write_section(out: &mut dyn Write, question: &str, lines: &[String], properties: &[String]) -> io::Result<()> {
    line(out, &format!("\n{question}"))?;
    lines.iter().try_for_each(|text| line(out, &format!("  {text}")))?;
    properties.iter().try_for_each(|property| line(out, &format!("  Setting: {property}")))
}
