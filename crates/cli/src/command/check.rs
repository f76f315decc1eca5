//! `yarnscope check`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use yarnscope_explain::json::VERSION;
use yarnscope_explain::units::{count, factor};
use yarnscope_formats::{Checked, Severity};

use crate::Exit;
use crate::input::read_all;
use crate::output::{json, line, report, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// Hadoop's configuration files or scenarios, in any order; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print the queues and diagnostics as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    queues: Vec<Queue<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
struct Queue<'a> {
    path: &'a str,
    leaf: bool,
    capacity: Option<f64>,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    severity: &'a str,
    file: &'a str,
    line: Option<u32>,
    message: &'a str,
}

pub fn check(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let sources = read_all(&arguments.files)?;
    let checked = yarnscope_formats::check(&sources);
    let written = if arguments.json {
        json(out, &to_report(&checked))
    } else {
        checked.diagnostics.iter().for_each(|diagnostic| report(diagnostic, &sources));
        write_text(out, &checked)
    };
    match checked.gravest() {
        Some(Severity::Malformed) => Err(Exit::BadInput),
        Some(Severity::Refused) => Err(Exit::Failed),
        _ => Ok(written?),
    }
}

fn to_report(checked: &Checked) -> Report<'_> {
    let queues =
        checked.queues.iter().map(|queue| Queue { path: &queue.path, leaf: queue.leaf, capacity: queue.capacity });
    let diagnostics = checked.diagnostics.iter().map(|diagnostic| Diagnostic {
        severity: diagnostic.severity.name(),
        file: &diagnostic.location.file,
        line: Some(diagnostic.location.line).filter(|&line| line > 0),
        message: &diagnostic.message,
    });
    Report { version: VERSION, queues: queues.collect(), diagnostics: diagnostics.collect() }
}

fn write_text(out: &mut dyn Write, checked: &Checked) -> io::Result<()> {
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
    let verdict = match checked.gravest() {
        Some(Severity::Malformed) => "This cannot be read",
        Some(Severity::Refused) => "Hadoop 3.4 would refuse this",
        _ => "Hadoop 3.4 would accept this",
    };
    writeln!(out, "{verdict}: {}, {}.", count(number("error"), "error"), count(number("warning"), "warning"))
}
