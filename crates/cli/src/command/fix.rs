//! `yarnscope fix`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use yarnscope_core::Millis;
use yarnscope_explain::json::VERSION;
use yarnscope_fix::{Advice, AppOutcome, Fix, Goal, ReportFormat, WaitCause};
use yarnscope_formats::{Loaded, Source, parse_time};
use yarnscope_sim::WaitReason;
use yarnscope_view::units::clock;
use yarnscope_workbench::{self as workbench, Draft};

use crate::Exit;
use crate::input::{OneRun, refusal};
use crate::output::{json, line, report, tell, write_new};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: OneRun,
    /// The application to help [default: one that has not started, before one that runs]
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// When the change is made [default: now for a running cluster, otherwise soon after the wait begins]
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
struct AdviceJson<'a> {
    version: u32,
    app: Option<&'a str>,
    time_ms: u64,
    summary: &'a str,
    cause: Option<WaitCauseJson<'a>>,
    before: AppOutcomeJson,
    fixes: Vec<FixJson<'a>>,
    others: Vec<WaitCauseJson<'a>>,
    others_count: u32,
    assumptions: &'a [String],
    cut_short: bool,
}

#[derive(Serialize)]
struct WaitCauseJson<'a> {
    app: &'a str,
    reason: &'a str,
    message: &'a str,
    properties: &'a [String],
}

#[derive(Serialize)]
struct AppOutcomeJson {
    started_ms: Option<u64>,
    finished_ms: Option<u64>,
    containers: u32,
}

#[derive(Serialize)]
struct FixJson<'a> {
    changes: Vec<ChangeJson<'a>>,
    takes: &'a str,
    steps: &'a [String],
    put: Option<&'a str>,
    ends_wait: bool,
    prevents: Option<bool>,
    effect: &'a str,
    after: AppOutcomeJson,
    by_ms: u64,
    next: Option<WaitCauseJson<'a>>,
    losers: &'a [String],
}

#[derive(Serialize)]
struct ChangeJson<'a> {
    name: &'a str,
    from: &'a str,
    to: &'a str,
    with_margin: Option<&'a str>,
    takes: &'a str,
}

pub fn fix(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let (sources, options) = arguments.input.read()?;
    let mut loaded = yarnscope_import::load(&sources, &options).map_err(|error| refusal(&error, &sources))?;
    loaded.diagnostics.iter().for_each(|diagnostic| report(diagnostic, &sources));
    let given = Draft { text: loaded.text.clone(), variant: options.variant.clone() };
    let draft = Draft { text: workbench::with_options(&given, &options)?, ..given.clone() };
    if draft != given {
        loaded = Loaded { app_names: loaded.app_names, ..draft.load().map_err(|error| refusal(&error, &sources))? };
    }
    let goal = Goal {
        app: arguments.app,
        at_ms: arguments.at,
        start_by_ms: arguments.start_by,
        work: Some(arguments.work),
        threads: None,
    };
    let advice = yarnscope_fix::advise_on(&draft, &loaded, &goal)?;
    advice.assumptions.iter().for_each(|assumption| tell(&format!("assumed: {assumption}")));
    if arguments.json { json(out, &to_json(&advice)) } else { write_text(out, &advice) }?;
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
        ("fixed-scenario.yaml".to_owned(), workbench::share(&fixed, false)?.into_bytes()),
        ("report.html".into(), yarnscope_fix::report(advice, index, ReportFormat::Html)?.into_bytes()),
        ("report.md".into(), yarnscope_fix::report(advice, index, ReportFormat::Markdown)?.into_bytes()),
    ];
    let exported = workbench::export_bytes(sources, given, &fixed)?;
    files.extend(exported.into_iter().map(|(file, bytes)| (file.file_name(), bytes)));
    write_new(directory, &files)
}

fn to_json(advice: &Advice) -> AdviceJson<'_> {
    fn limit(limit: &WaitCause) -> WaitCauseJson<'_> {
        WaitCauseJson { app: &limit.app, reason: &limit.reason, message: &limit.message, properties: &limit.properties }
    }
    fn outcome(&AppOutcome { started_ms, finished_ms, containers }: &AppOutcome) -> AppOutcomeJson {
        AppOutcomeJson { started_ms, finished_ms, containers }
    }
    fn fix_json(fix: &Fix) -> FixJson<'_> {
        let changes = fix.changes.iter().map(|own| ChangeJson {
            name: &own.name,
            from: &own.from,
            to: &own.to,
            with_margin: own.with_margin.as_deref(),
            takes: own.apply_by.into(),
        });
        FixJson {
            changes: changes.collect(),
            takes: fix.apply_by.into(),
            steps: &fix.steps,
            put: fix.put.as_deref(),
            ends_wait: fix.ends_wait,
            prevents: fix.prevents,
            by_ms: fix.by_ms,
            effect: &fix.effect,
            after: outcome(&fix.after),
            next: fix.next.as_ref().map(limit),
            losers: &fix.losers,
        }
    }
    AdviceJson {
        version: VERSION,
        app: advice.app.as_deref(),
        time_ms: advice.time_ms,
        summary: &advice.summary,
        cause: advice.cause.as_ref().map(limit),
        before: outcome(&advice.before),
        fixes: advice.fixes.iter().map(fix_json).collect(),
        others: advice.others.iter().map(limit).collect(),
        others_count: advice.others_count,
        assumptions: &advice.assumptions,
        cut_short: advice.cut_short,
    }
}

fn write_text(out: &mut dyn Write, advice: &Advice) -> io::Result<()> {
    if let Some(cause) = &advice.cause {
        let verb =
            if [WaitReason::Rejected, WaitReason::AskRefused].iter().any(|reason| reason.into_str() == cause.reason) {
                "fails"
            } else {
                "waits"
            };
        line(out, &format!("{} {verb} at {}. {}", cause.app, clock(advice.time_ms), cause.message))?;
    }
    line(out, &advice.summary)?;
    advice.fixes.iter().zip(1..).try_for_each(|(fix, number)| write_fix(out, fix, number))?;
    if !advice.others.is_empty() {
        line(out, &format!("\nAlso waiting at {}; name one with --app:", clock(advice.time_ms)))?;
        advice.others.iter().try_for_each(|other| line(out, &format!("  {}: {}", other.app, other.message)))?;
        if let more @ 1.. = advice.others_count as usize - advice.others.len() {
            line(out, &format!("  And {more} more."))?;
        }
    }
    if advice.cut_short { line(out, "\nThe search was cut short. Raise --work to go on.") } else { Ok(()) }
}

fn write_fix(out: &mut dyn Write, fix: &Fix, number: usize) -> io::Result<()> {
    line(out, &format!("\nFix {number}. {}", fix.scope()))?;
    for change in &fix.changes {
        line(out, &format!("  {}: {} → {}", change.name, change.from, change.recommended()))?;
    }
    let mut entry = |label: &str, lines: Vec<&str>| {
        let mut starts = [format!("  {label}: ")].into_iter();
        lines.iter().try_for_each(|text| line(out, &format!("{}{text}", starts.next().unwrap_or("    ".into()))))
    };
    let losers = fix.losers.iter().map(String::as_str).chain(fix.losers.is_empty().then_some("nobody."));
    let put = fix.put.iter().flat_map(|body| body.lines());
    entry("Effect", vec![&fix.effect])?;
    entry("Binds next", vec![fix.next.as_ref().map_or("nothing.", |next| &next.message)])?;
    entry("Who loses", losers.collect())?;
    entry("To apply it", fix.steps.iter().map(String::as_str).collect())?;
    entry("That file", put.collect())
}
