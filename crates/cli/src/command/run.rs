//! `yarnscope run`.

use std::io::{self, Write};
use std::ops::ControlFlow;

use yarnscope_core::Millis;
use yarnscope_explain::json::App;
use yarnscope_formats::Source;
use yarnscope_incident::Incident;
use yarnscope_player::Run;
use yarnscope_view::units::{MAX_TIME, clock, count, duration};
use yarnscope_view::{Granularity, Step};

use crate::Exit;
use crate::input::{OneRun, Opened, finish, open};
use crate::log;
use crate::output::{json, json_line, line, table, tell, tell_at};

/// A run with more steps is told by its key moments, unless `--by` says otherwise.
const MANY_STEPS: u64 = 20_000;
/// A run with more is only summed up: telling it means simulating it again, in detail.
const TOO_MANY_STEPS: u64 = 1_000_000;
pub const MAX_SUMMARY_ROWS: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: OneRun,
    /// Print the final state as JSON
    #[arg(long, conflicts_with_all = ["events", "by", "follow"])]
    json: bool,
    /// Print one JSON event a line
    #[arg(long, conflicts_with_all = ["by", "follow"])]
    events: bool,
    /// How finely to tell the story [default: decision; key-moment for a long run; only the summary for a huge one]
    #[arg(long, value_name = "STEP")]
    by: Option<By>,
    /// Tell only what bears on this application
    #[arg(long, value_name = "APP")]
    follow: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Message,
    Decision,
    KeyMoment,
}

impl From<By> for Granularity {
    fn from(by: By) -> Self {
        match by {
            By::Message => Self::Message,
            By::Decision => Self::Decision,
            By::KeyMoment => Self::KeyMoment,
        }
    }
}

pub fn run(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let (sources, options) = match arguments.input.open()? {
        Opened::Log(incident) => return play(&incident, &arguments, out),
        Opened::Scenario(sources, options) => (sources, options),
    };
    let run = open(&sources, options)?;
    let mut run = if arguments.json { run.for_final_state() } else { run };
    finish(&mut run);
    let follow = arguments.followed(|name| run.find_app(name))?;
    let written = match arguments {
        Arguments { json: true, .. } => json(out, &run.final_state()),
        Arguments { events: true, .. } => events(&mut run, out),
        Arguments { by, .. } => story(&mut run, by, follow, out),
    };
    let written = written.and_then(|()| out.flush());
    // A failed `expect` decides the status even if the reader has gone.
    judge(&mut run, &sources)?;
    Ok(written?)
}

impl Arguments {
    fn followed(&self, find: impl Fn(&str) -> Option<u32>) -> Result<Option<u32>, Exit> {
        let find = |name| find(name).ok_or_else(|| Exit::bad_input(&format!("there is no application named {name}")));
        self.follow.as_deref().map(find).transpose()
    }
}

fn play(incident: &Incident, arguments: &Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let follow = arguments.followed(|name| incident.find_app(name))?;
    Ok(match arguments {
        Arguments { json: true, .. } => json(out, &incident.state()),
        Arguments { events: true, .. } => incident.events().try_for_each(|event| json_line(out, &event)),
        Arguments { by, .. } => log::story(incident, by.map(Into::into), follow, out),
    }?)
}

/// Keeps the first error, and stops at it.
fn until_error(result: &mut io::Result<()>, next: io::Result<()>) -> ControlFlow<()> {
    *result = next;
    if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn events(run: &mut Run, out: &mut dyn Write) -> io::Result<()> {
    let mut result = Ok(());
    run.each_event(0, Millis::MAX, &mut |event| until_error(&mut result, json_line(out, &event)));
    result
}

fn story(run: &mut Run, by: Option<By>, follow: Option<u32>, out: &mut dyn Write) -> io::Result<()> {
    let by = match (by, run.progress().steps) {
        (None, steps) if steps > TOO_MANY_STEPS && follow.is_none() => {
            tell("note: this run is very long, so it is only summed up; --by key-moment or --follow APP tells more");
            None
        }
        (None, steps) if steps > MANY_STEPS && follow.is_none() => {
            tell("note: this run is long, so only its key moments are told; --by decision tells every decision");
            Some(Granularity::KeyMoment)
        }
        (by, _) => Some(by.map_or(Granularity::Decision, Into::into)),
    };
    if let Some(title) = &run.loaded().title {
        let variant = run.options().variant.as_ref().map_or(String::new(), |variant| format!(" ({variant})"));
        line(out, &format!("{title}{variant}"))?;
        writeln!(out)?;
    }
    if let Some(by) = by {
        let mut result = Ok(());
        run.each_step(0, (by, run.known_app(follow)), u64::MAX, &mut |step| {
            until_error(&mut result, write_step(out, &step))
        });
        result?;
        writeln!(out)?;
    }
    summary(out, &run.final_state().apps)?;
    reconciliation(out, run)
}

fn reconciliation(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    let (agreeing, differing): (Vec<_>, Vec<_>) = run.reconcile().into_iter().partition(|row| row.agrees);
    let total = agreeing.len() + differing.len();
    if total > 0 {
        writeln!(
            out,
            "\n{} of {total} figures that the ResourceManager reported agree with the model's.",
            agreeing.len()
        )?;
    }
    let heading = (!differing.is_empty()).then(|| ["Of", "Figure", "Reported", "Modelled"].map(String::from).to_vec());
    let rows = differing
        .into_iter()
        .take(MAX_SUMMARY_ROWS)
        .map(|row| vec![row.subject, row.field, row.reported, row.modelled]);
    table(out, &heading.into_iter().chain(rows).collect::<Vec<_>>())
}

pub fn write_step(out: &mut dyn Write, step: &Step) -> io::Result<()> {
    // A log's times are longer.
    let time = clock(step.time_ms);
    let (time, width) = if step.time_ms > MAX_TIME { (format!("{time:12}"), 12) } else { (format!("{time:>9}"), 9) };
    line(out, &format!("{time}  {}", step.headline))?;
    let notes = step.notes.iter().map(|note| format!("Note: {}", note.text.trim().replace('\n', " ")));
    let lines = (!step.detail.is_empty()).then(|| step.detail.clone()).into_iter().chain(notes);
    lines.into_iter().try_for_each(|text| line(out, &format!("{:width$}    {text}", "")))
}

fn summary(out: &mut dyn Write, apps: &[App]) -> io::Result<()> {
    let waited = |app: &App| app.waited.iter().map(|waited| waited.ms).sum::<Millis>();
    let mut apps: Vec<_> = apps.iter().collect();
    if apps.len() > MAX_SUMMARY_ROWS {
        writeln!(out, "The {MAX_SUMMARY_ROWS} of {} applications that waited longest:", apps.len())?;
        apps.sort_by_key(|app| Millis::MAX - waited(app));
        apps.truncate(MAX_SUMMARY_ROWS);
    }
    let heading = ["Application", "Queue", "State", "Started", "Ended", "Waited", "Containers", "Preempted", "Waiting"];
    let time = |time: Option<Millis>| time.map_or("-".into(), clock);
    let rows = apps.into_iter().map(|app| {
        vec![
            app.name.clone(),
            app.queue.clone(),
            app.state.clone(),
            time(app.started_ms),
            time(app.finished_ms),
            duration(waited(app)),
            app.containers.to_string(),
            app.preempted.to_string(),
            app.waiting.as_ref().map_or("-".into(), |waiting| waiting.reason.clone()),
        ]
    });
    table(out, &[heading.map(String::from).to_vec()].into_iter().chain(rows).collect::<Vec<_>>())
}

fn judge(run: &mut Run, sources: &[Source]) -> Result<(), Exit> {
    let expectations = run.expectations();
    for failed in &expectations.failed {
        tell_at(&format!("{}: expectation failed: {}", failed.location, failed.message), &failed.location, sources);
    }
    let (failed, total) = (expectations.failed.len(), expectations.passed as usize + expectations.failed.len());
    if failed > 0 {
        tell(&format!("{failed} of {} failed", count(total as i64, "expectation")));
        return Err(Exit::Failed);
    }
    if expectations.skipped > 0 {
        tell(&format!("note: {} past --until skipped", count(expectations.skipped.into(), "expectation")));
    }
    Ok(())
}
