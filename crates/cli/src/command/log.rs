//! A ResourceManager's log among the files: reading it, and telling what it shows.

use std::io::{self, IsTerminal, Read, Write};

use yarnscope_core::Millis;
use yarnscope_formats::{Options, Source};
use yarnscope_incident::{Incident, NEEDS_SETTINGS, json};
use yarnscope_log::calendar::{date, parse_moment};
use yarnscope_log::{Facts, History, Reader};
use yarnscope_view::units::{clock, duration};
use yarnscope_view::{Granularity, Position};

use crate::Exit;
use crate::input::{ERASE_LINE, refusal};
use crate::output::{line, table, tell};
use crate::run::{MAX_SUMMARY_ROWS, write_step};

const CHUNK_BYTES: usize = 1 << 20;
/// A shorter log is read before a progress bar could be.
const LONG_BYTES: u64 = 32 << 20;
/// A log with more steps is only summed up, unless `--by` or `--follow` says otherwise.
const MANY_STEPS: u64 = 2000;

pub struct Log {
    /// The names of its files.
    pub name: String,
    pub facts: Facts,
}

/// Streams one file, whose start has been read already. `size` is 0 if it is not known.
pub fn stream(reader: &mut Reader, name: &str, head: &[u8], rest: impl Read, size: u64) -> Result<(), Exit> {
    let (mut file, mut bytes, mut chunk) = (reader.open(name, head), head.chain(rest), Vec::new());
    let shows_progress = size > LONG_BYTES && io::stderr().is_terminal();
    for done in (0..).step_by(CHUNK_BYTES) {
        chunk.clear();
        let read = bytes.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk);
        read.map_err(|error| Exit::bad_input(&format!("cannot read {name}: {error}")))?;
        if chunk.is_empty() || !file.push(&chunk).map_err(|cause| Exit::bad_input(&format!("{name}: {cause}")))? {
            break;
        }
        if shows_progress {
            let bar = "#".repeat((done * 30 / size).min(30) as usize);
            _ = write!(io::stderr(), "{ERASE_LINE}reading [{bar:30}] {} of {} MB", done >> 20, size >> 20);
        }
    }
    file.close();
    if shows_progress {
        _ = write!(io::stderr(), "{ERASE_LINE}");
    }
    Ok(())
}

impl Log {
    pub fn open(self, settings: &[Source]) -> Result<Incident, Exit> {
        let history = History::of(&self.facts);
        drop(self.facts);
        let incident = Incident::new(self.name, history, settings.to_vec());
        let incident = incident.map_err(|error| refusal(&error, settings))?;
        incident.remarks().iter().for_each(|remark| tell(&format!("note: {remark}")));
        Ok(incident)
    }

    /// Its workload as a source, and the seed to run it with, if a replay of that under the unchanged settings comes near to the log.
    pub fn workload(self, settings: &[Source]) -> Result<(Source, u64), Exit> {
        let workload = Source::new(&self.name, self.facts.to_text());
        let incident = self.open(settings)?;
        if !incident.has_settings() {
            return Err(Exit::bad_input(NEEDS_SETTINGS));
        }
        let sources = [settings, std::slice::from_ref(&workload)].concat();
        let loaded =
            yarnscope_import::load(&sources, &Options::default()).map_err(|error| refusal(&error, settings))?;
        let fidelity = incident.fidelity(&loaded.scenario);
        tell(&fidelity.to_string());
        if fidelity.allows_prediction() { Ok((workload, fidelity.seed)) } else { Err(Exit::Failed) }
    }
}

/// A finding's id, or else a time.
pub fn position(incident: &Incident, moment: String) -> Result<Position, Exit> {
    if incident.findings.iter().any(|finding| finding.id == moment) {
        return Ok(Position::Note(moment));
    }
    let (start, end) = (incident.history.start(), incident.history.end());
    match parse_moment(&moment, start, end).map_err(|cause| Exit::bad_input(&cause))? {
        // Times are printed to the second.
        time if (start - start % 1000..=end + 1000).contains(&time) => Ok(Position::Time(time)),
        _ => {
            let [start, end] = [start, end].map(|time| incident.moment_name(time));
            Err(Exit::bad_input(&format!("{moment} is not within the log, which runs from {start} to {end}")))
        }
    }
}

pub fn story(incident: &Incident, by: Option<Granularity>, follow: Option<u32>, out: &mut dyn Write) -> io::Result<()> {
    let overview = incident.overview();
    line(out, &overview.summary)?;
    if by.is_none() && follow.is_none() && overview.progress.steps > MANY_STEPS {
        tell("note: this log is long, so it is only summed up; --by decision, --follow APP or --since tell more");
    } else {
        let mut day = String::new();
        for step in incident.steps(0, by.unwrap_or(Granularity::Decision), follow) {
            if std::mem::replace(&mut day, date(step.time_ms)) != day {
                line(out, &format!("\n{day}"))?;
            }
            write_step(out, &step)?;
        }
    }
    writeln!(out)?;
    summary(out, incident.state().apps)?;
    line(out, if incident.findings.is_empty() { "\nNothing stands out." } else { "\nWhat stands out:" })?;
    incident.findings.iter().try_for_each(|finding| line(out, &format!("  {}: {}", finding.id, finding.text)))
}

fn summary(out: &mut dyn Write, mut apps: Vec<json::App>) -> io::Result<()> {
    let waited = |app: &json::App| app.waited.iter().map(|waited| waited.ms).sum::<Millis>();
    if apps.len() > MAX_SUMMARY_ROWS {
        writeln!(out, "The {MAX_SUMMARY_ROWS} of {} applications that waited longest:", apps.len())?;
        apps.sort_by_key(|app| Millis::MAX - waited(app));
        apps.truncate(MAX_SUMMARY_ROWS);
    }
    let heading = ["Application", "Name", "User", "Queue", "State", "Submitted", "Ended", "Known wait", "Preempted"];
    let rows = apps.into_iter().map(|app| {
        let [submitted, ended] =
            [app.submitted_ms, app.finished_ms].map(|time| time.map(|time| clock(time - time % 1000)));
        let (waited, preempted) = (Some(duration(waited(&app) / 1000 * 1000)), Some(app.preempted.to_string()));
        let cells = [Some(app.name), app.title, app.user, app.queue, app.state, submitted, ended, waited, preempted];
        cells.map(|cell| cell.unwrap_or("-".into())).to_vec()
    });
    table(out, &[heading.map(String::from).to_vec()].into_iter().chain(rows).collect::<Vec<_>>())
}
