//! `yarnscope check`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use yarnscope_explain::json::VERSION;
use yarnscope_formats::{Checked, Options, Severity};
use yarnscope_view::units::{count, factor};

use crate::files::read_all;
use crate::input::refusal;
use crate::output::{json, line, report, table, tell};
use crate::{Exit, fence};

#[derive(clap::Args)]
pub struct Arguments {
    /// Hadoop's configuration files or scenarios, in any order, or Markdown pages with figures; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// What the ResourceManager runs with now: its files, its replies or both. Checks the change as a refresh would
    #[arg(long, value_name = "OLD", num_args = 1..)]
    from: Vec<PathBuf>,
    /// The cluster's release, such as 3.3.6 [default: what its info reply says, or 3.4]
    #[arg(long, value_name = "VERSION")]
    hadoop: Option<String>,
    /// Print the queues and diagnostics as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct CheckJson<'a> {
    version: u32,
    queues: Vec<QueueJson<'a>>,
    diagnostics: Vec<DiagnosticJson<'a>>,
}

#[derive(Serialize)]
struct QueueJson<'a> {
    path: &'a str,
    leaf: bool,
    capacity: Option<f64>,
}

#[derive(Serialize)]
struct DiagnosticJson<'a> {
    severity: &'a str,
    file: &'a str,
    line: Option<u32>,
    message: &'a str,
}

pub fn check(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let sources = read_all(&arguments.files)?;
    match arguments.files.iter().filter(|path| fence::is_markdown(path)).count() {
        0 => {}
        pages if pages == sources.len() && arguments.from.is_empty() && !arguments.json => {
            return fence::check(&sources, out);
        }
        _ => return Err(Exit::bad_input("check Markdown pages by themselves, without other files, --from or --json")),
    }
    let version = arguments.hadoop.as_deref().map(yarnscope_import::hadoop_version);
    let (checked, verdict) = match &arguments.from[..] {
        [] => {
            let checked = yarnscope_import::check(&[&sources, version.as_slice()].concat());
            let verdict = match checked.worst_severity() {
                Some(Severity::Malformed) => "This cannot be read".into(),
                Some(Severity::Refused) => format!("{} would refuse this", checked.version),
                _ => format!("{} would accept this", checked.version),
            };
            (checked, verdict)
        }
        old => {
            let old = [read_all(old)?, Vec::from_iter(version)].concat();
            let running = yarnscope_import::load(&old, &Options::default()).map_err(|error| refusal(&error, &old))?;
            if !running.scenario.is_snapshot() {
                tell("assumed: The queues are empty. Give --from the ResourceManager's replies too for those in use.");
            }
            let refresh = yarnscope_workbench::check_refresh(&running, &sources, &[]);
            (refresh.proposal.checked, refresh.verdict.into())
        }
    };
    let written = if arguments.json {
        json(out, &to_report(&checked))
    } else {
        checked.diagnostics.iter().for_each(|diagnostic| report(diagnostic, &sources));
        write_text(out, &checked, &verdict)
    };
    match checked.worst_severity() {
        Some(Severity::Malformed) => Err(Exit::BadInput),
        Some(Severity::Refused) => Err(Exit::Failed),
        _ => Ok(written?),
    }
}

fn to_report(checked: &Checked) -> CheckJson<'_> {
    let queues =
        checked.queues.iter().map(|queue| QueueJson { path: &queue.path, leaf: queue.leaf, capacity: queue.capacity });
    let diagnostics = checked.diagnostics.iter().map(|diagnostic| DiagnosticJson {
        severity: diagnostic.severity.name(),
        file: &diagnostic.location.file,
        line: Some(diagnostic.location.line).filter(|&line| line > 0),
        message: &diagnostic.message,
    });
    CheckJson { version: VERSION, queues: queues.collect(), diagnostics: diagnostics.collect() }
}

fn write_text(out: &mut dyn Write, checked: &Checked, verdict: &str) -> io::Result<()> {
    for reading in &checked.readings {
        line(out, &format!("{}: {}", reading.file, reading.description))?;
    }
    let rows = checked.queues.iter().map(|queue| {
        let name = queue.path.rsplit('.').next().unwrap_or_default();
        let capacity = queue.capacity.map_or(String::new(), |percent| format!("{}%", factor(percent)));
        vec![format!("{}{name}", "  ".repeat(queue.path.matches('.').count() + 1)), capacity]
    });
    table(out, &rows.collect::<Vec<_>>())?;
    let number = |name| checked.diagnostics.iter().filter(|found| found.severity.name() == name).count() as i64;
    writeln!(out, "{verdict}: {}, {}.", count(number("error"), "error"), count(number("warning"), "warning"))
}
