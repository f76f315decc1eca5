//! The end of a run, for other programs.

use yarnscope_core::Millis;
use yarnscope_explain::json::{App, State};
use yarnscope_player::Run;

use crate::{Draft, Result, ResultsFormat, refuse};

/// The most steps that one request simulates.
const WORK: u64 = 20_000_000;

pub fn results(draft: &Draft, format: ResultsFormat) -> Result<String> {
    let mut run = Run::new(draft.load()?, draft.options());
    if run.advance(WORK).stopped.is_none() {
        return refuse("This run is too long to export from here. Set `until`, or use `yarnscope run --json`.");
    }
    match format {
        ResultsFormat::Json => {
            serde_json::to_string_pretty(&run.final_state()).or_else(|error| refuse(error.to_string()))
        }
        ResultsFormat::Csv => Ok(csv(&run.final_state())),
    }
}

/// One row for each application. Columns may be added at the end, but none is moved or renamed.
pub fn csv(state: &State) -> String {
    type Column = (&'static str, fn(&App) -> String);
    fn time(time: Option<Millis>) -> String {
        time.map(|time| time.to_string()).unwrap_or_default()
    }
    let columns: [Column; 13] = [
        ("name", |app| cell(&app.name)),
        ("queue", |app| cell(&app.queue)),
        ("user", |app| cell(&app.user)),
        ("state", |app| app.state.clone()),
        ("submitted_ms", |app| time(app.submitted_ms)),
        ("started_ms", |app| time(app.started_ms)),
        ("finished_ms", |app| time(app.finished_ms)),
        ("waited_ms", |app| app.waited.iter().map(|waited| waited.ms).sum::<Millis>().to_string()),
        ("containers", |app| app.containers.to_string()),
        ("memory_mb", |app| app.used.get("memory-mb").unwrap_or(&0).to_string()),
        ("vcores", |app| app.used.get("vcores").unwrap_or(&0).to_string()),
        ("preempted", |app| app.preempted.to_string()),
        ("waiting", |app| app.waiting.iter().map(|waiting| waiting.reason.as_str()).collect()),
    ];
    let rows = state.apps.iter().map(|app| columns.map(|(_, value)| value(app)).join(","));
    [columns.map(|(name, _)| name).join(",")].into_iter().chain(rows).map(|row| row + "\r\n").collect()
}

/// Quoted, and with an apostrophe before what a spreadsheet would take for a formula.
fn cell(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
