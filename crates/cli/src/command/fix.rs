//! `yarnscope fix`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use yarnscope_core::Millis;
use yarnscope_explain::json::VERSION;
use yarnscope_explain::units::clock;
use yarnscope_formats::{Source, parse_time};
use yarnscope_workbench::{self as workbench, Advice, Draft, Fix, Goal, ReportFormat};

use crate::Exit;
use crate::input::{OneRun, load};
use crate::output::{json, line, report, tell};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: OneRun,
    /// The application to help [default: the one with the longest wait]
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// A moment of the wait to end [default: the last of its longest wait]
    #[arg(long, value_name = "TIME", value_parser = parse_time, conflicts_with = "start_by")]
    at: Option<Millis>,
    /// Look for the least that lets it start by this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    start_by: Option<Millis>,
    /// Write the changed files, the changed scenario and a report into this directory; no file is overwritten
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Which fix to write
    #[arg(long, value_name = "N", default_value_t = 1, requires = "write")]
    choose: usize,
    /// The most simulation steps, over all runs
    #[arg(long, value_name = "STEPS", default_value_t = 10_000_000)]
    work: u64,
    /// Print the fixes as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    app: Option<&'a str>,
    time_ms: u64,
    summary: &'a str,
    cause: Option<Limit<'a>>,
    before: Outcome,
    fixes: Vec<Offer<'a>>,
    assumptions: &'a [String],
    cut_short: bool,
}

#[derive(Serialize)]
struct Limit<'a> {
    reason: &'a str,
    message: &'a str,
    properties: &'a [String],
}

#[derive(Serialize)]
struct Outcome {
    started_ms: Option<u64>,
    finished_ms: Option<u64>,
    containers: u32,
}

#[derive(Serialize)]
struct Offer<'a> {
    changes: Vec<Change<'a>>,
    takes: &'a str,
    effect: &'a str,
    after: Outcome,
    next: Option<Limit<'a>>,
    losers: &'a [String],
}

#[derive(Serialize)]
struct Change<'a> {
    name: &'a str,
    from: &'a str,
    to: &'a str,
    takes: &'a str,
}

pub fn fix(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let (sources, options) = (arguments.input.sources()?, arguments.input.options());
    let run = load(&sources, options.clone())?;
    run.loaded().diagnostics.iter().for_each(|diagnostic| report(diagnostic, &sources));
    let given = Draft { text: run.loaded().text.clone(), variant: options.variant.clone() };
    let draft = Draft { text: workbench::with_options(&given, &options)?, ..given.clone() };
    let goal =
        Goal { app: arguments.app, at_ms: arguments.at, start_by_ms: arguments.start_by, work: Some(arguments.work) };
    let advice = workbench::advise(&draft, &goal)?;
    advice.assumptions.iter().for_each(|assumption| tell(&format!("assumed: {assumption}")));
    if arguments.json { json(out, &to_report(&advice)) } else { write_text(out, &advice) }?;
    if advice.fixes.is_empty() {
        return if advice.cause.is_some() || advice.cut_short { Err(Exit::Failed) } else { Ok(()) };
    }
    arguments.write.map_or(Ok(()), |directory| write_files(&directory, &sources, &given, &advice, arguments.choose))
}

fn write_files(
    directory: &Path,
    sources: &[Source],
    given: &Draft,
    advice: &Advice,
    number: usize,
) -> Result<(), Exit> {
    let Some((index, fix)) = number.checked_sub(1).and_then(|index| Some((index, advice.fixes.get(index)?))) else {
        return Err(Exit::bad_input(&format!("--choose takes a number from 1 to {}", advice.fixes.len())));
    };
    let fixed = Draft { text: fix.text.clone(), ..given.clone() };
    let mut files = vec![
        ("fixed-scenario.yaml".to_owned(), fix.text.clone().into_bytes()),
        ("report.html".into(), workbench::report(advice, index, ReportFormat::Html)?.into_bytes()),
        ("report.md".into(), workbench::report(advice, index, ReportFormat::Markdown)?.into_bytes()),
    ];
    for (file, bytes) in workbench::export_bytes(sources, given, &fixed)? {
        let name =
            Path::new(&file.file_name()).file_name().unwrap_or_default().to_string_lossy().replace(['<', '>'], "");
        files.push((name, bytes));
    }
    if let Some(path) = files.iter().map(|(name, _)| directory.join(name)).find(|path| path.exists()) {
        return Err(Exit::bad_input(&format!("{} exists already; give --write another directory", path.display())));
    }
    for (name, bytes) in files {
        let path = directory.join(name);
        let written = fs::create_dir_all(directory).and_then(|()| File::create_new(&path)?.write_all(&bytes));
        written.map_err(|error| Exit::bad_input(&format!("cannot write {}: {error}", path.display())))?;
        tell(&format!("wrote {}", path.display()));
    }
    Ok(())
}

fn to_report(advice: &Advice) -> Report<'_> {
    fn limit(limit: &workbench::Limit) -> Limit<'_> {
        Limit { reason: &limit.reason, message: &limit.message, properties: &limit.properties }
    }
    fn outcome(&workbench::Outcome { started_ms, finished_ms, containers }: &workbench::Outcome) -> Outcome {
        Outcome { started_ms, finished_ms, containers }
    }
    fn offer(fix: &Fix) -> Offer<'_> {
        let changes = fix.changes.iter().map(|own| Change {
            name: &own.name,
            from: &own.from,
            to: &own.to,
            takes: own.takes.name(),
        });
        Offer {
            changes: changes.collect(),
            takes: fix.takes.name(),
            effect: &fix.effect,
            after: outcome(&fix.after),
            next: fix.next.as_ref().map(limit),
            losers: &fix.losers,
        }
    }
    Report {
        version: VERSION,
        app: advice.app.as_deref(),
        time_ms: advice.time_ms,
        summary: &advice.summary,
        cause: advice.cause.as_ref().map(limit),
        before: outcome(&advice.before),
        fixes: advice.fixes.iter().map(offer).collect(),
        assumptions: &advice.assumptions,
        cut_short: advice.cut_short,
    }
}

fn write_text(out: &mut dyn Write, advice: &Advice) -> io::Result<()> {
    if let Some((app, cause)) = advice.app.as_ref().zip(advice.cause.as_ref()) {
        line(out, &format!("{app} waits at {}. {}", clock(advice.time_ms), cause.message))?;
    }
    line(out, &advice.summary)?;
    for (fix, number) in advice.fixes.iter().zip(1..) {
        line(out, &format!("\nFix {number}"))?;
        fix.changes
            .iter()
            .try_for_each(|change| line(out, &format!("  {}: {} → {}", change.name, change.from, change.to)))?;
        line(out, &format!("  Effect: {}", fix.effect))?;
        line(out, &format!("  Binds next: {}", fix.next.as_ref().map_or("nothing.", |next| &next.message)))?;
        let losers = if fix.losers.is_empty() { "nobody.".into() } else { fix.losers.join("\n    ") };
        line(out, &format!("  Who loses: {losers}\n  {}", fix.takes.sentence()))?;
    }
    if advice.cut_short { line(out, "\nThe search was cut short. Raise --work to go on.") } else { Ok(()) }
}
