//! `yarnscope compare`.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use serde::Serialize;
use yarnscope_explain::json::VERSION;
use yarnscope_explore::{Sweep, VerdictOptions};
use yarnscope_formats::{Options, Severity, Source};
use yarnscope_import::is_configuration;
use yarnscope_player::Run;
use yarnscope_view::units::clock;
use yarnscope_view::{Comparison, Step, Stopped};
use yarnscope_workbench::{DRAFT_NAME, Draft, check_refresh};

use crate::Exit;
use crate::files::read_all;
use crate::input::{Input, finish, load, property, simulate};
use crate::output::{json, line, report, table, tell};
use crate::run::write_step;
use crate::seeds;
use crate::verdict::verdict;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The variants to compare, or all [default: before,after, unless the sides differ otherwise]
    #[arg(long, value_name = "A,B,...")]
    variants: Option<String>,
    /// Give one table over these seeds, without B, each with other timing
    #[arg(long, value_name = "A..B", value_parser = seeds::range, conflicts_with_all = ["left", "right", "change", "seed"])]
    seeds: Option<Range<u64>>,
    /// Give one table over these values of a Hadoop property, or of a path in the scenario
    #[arg(long, value_name = "NAME=A,B,...", conflicts_with_all = ["left", "right", "change"])]
    sweep: Option<Sweep>,
    /// Give each seed applications of its own
    #[arg(long, requires = "seeds")]
    vary_workload: bool,
    /// A file for the left side alone
    #[arg(long, value_name = "FILE")]
    left: Vec<PathBuf>,
    /// A file for the right side alone
    #[arg(long, value_name = "FILE")]
    right: Vec<PathBuf>,
    /// Set a Hadoop property on the right side alone
    #[arg(long, value_name = "PROPERTY=VALUE", value_parser = property)]
    change: Vec<(String, String)>,
    /// Print the comparison as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ComparisonJson<'a> {
    version: u32,
    left: &'a str,
    right: &'a str,
    at_refresh: Option<&'a str>,
    first_difference: Option<DifferenceJson<'a>>,
    outcomes: Vec<AppOutcomeJson<'a>>,
}

#[derive(Serialize)]
struct DifferenceJson<'a> {
    time_ms: u64,
    left: Option<DecisionJson<'a>>,
    right: Option<DecisionJson<'a>>,
}

#[derive(Serialize)]
struct DecisionJson<'a> {
    time_ms: u64,
    message: &'a str,
}

#[derive(Serialize)]
struct AppOutcomeJson<'a> {
    measure: &'a str,
    subject: Option<&'a str>,
    left: Option<u64>,
    right: Option<u64>,
}

pub fn compare(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let Arguments { input, variants, seeds, sweep, vary_workload, left, right, change, json: as_json } = arguments;
    let alike = left.is_empty() && right.is_empty() && change.is_empty();
    let names: Vec<String> =
        variants.iter().flat_map(|names| names.split(',')).map(|name| name.trim().into()).collect();
    let variants = match &names[..] {
        [] if seeds.is_none() && sweep.is_none() => None,
        [left, right] if seeds.is_none() && sweep.is_none() => Some((left.clone(), right.clone())),
        _ if alike => {
            let variants = if names == ["all"] { Vec::new() } else { names };
            let wanted = VerdictOptions { variants, sweep, vary_workload: vary_workload.then_some(true) };
            return verdict(&input, &wanted, seeds, as_json, out);
        }
        _ => return Err(Exit::bad_input("--left, --right and --change need two variants, such as before,after")),
    };
    let (left_files, right_files) = (read_all(&left)?, read_all(&right)?);
    let (shared, options) = input.read(&left_files)?;
    let (left_variant, right_variant) = variants.or(alike.then(|| ("before".into(), "after".into()))).unzip();
    let options =
        |variant: Option<String>| Options { variant: variant.filter(|name| !name.is_empty()), ..options.clone() };
    let (left_options, mut right_options) = (options(left_variant), options(right_variant));
    let left_sources = [shared.clone(), left_files].concat();
    let mut left = simulate(&left_sources, left_options.clone())?;
    let is_change = !alike && left_options == right_options && left.loaded().scenario.is_snapshot();
    let refreshed = if is_change { refreshed(&left, &right_files, &change)? } else { None };
    let (mut right, verdict) = match refreshed {
        Some((run, verdict)) => (run, Some(verdict)),
        None => {
            right_options.set.extend(change);
            (simulate(&[shared, right_files].concat(), right_options)?, None)
        }
    };
    for run in [&left, &right].into_iter().filter(|run| run.progress().stopped == Some(Stopped::Limit)).take(1) {
        tell(&format!(
            "note: a run stops at {} with more to come. Give --until to go on.",
            clock(run.progress().time_ms)
        ));
    }
    let comparison = yarnscope_player::compare(&mut left, &mut right, u64::MAX);
    if as_json {
        return Ok(json(out, &to_report(&comparison, verdict))?);
    }
    verdict.iter().try_for_each(|verdict| writeln!(out, "{verdict}. The right side makes it at 0:00."))?;
    Ok(write_text(out, &comparison)?)
}

/// The snapshot with the change applied, and Hadoop's verdict on the change. `None` if no setting is changed.
fn refreshed(left: &Run, files: &[Source], change: &[(String, String)]) -> Result<Option<(Run, &'static str)>, Exit> {
    if !files.iter().all(is_configuration) {
        return Ok(None);
    }
    let (running, options) = (left.loaded(), left.options());
    let refresh = check_refresh(running, files, &[&options.set, change].concat());
    let draft = Draft { text: running.text.clone(), variant: options.variant.clone() };
    let Some(text) = refresh.apply(&draft, running).transpose() else { return Ok(None) };
    refresh.proposal.checked.diagnostics.iter().for_each(|diagnostic| report(diagnostic, files));
    if refresh.proposal.checked.worst_severity() == Some(Severity::Refused) {
        tell(&format!("{}.", refresh.verdict));
        return Err(Exit::Failed);
    }
    let mut run = load(&[Source::new(DRAFT_NAME, text?)], Options { set: Vec::new(), ..options.clone() })?;
    finish(&mut run);
    Ok(Some((run, refresh.verdict)))
}

fn to_report<'a>(comparison: &'a Comparison, at_refresh: Option<&'a str>) -> ComparisonJson<'a> {
    fn decision(step: &Option<Step>) -> Option<DecisionJson<'_>> {
        step.as_ref().map(|step| DecisionJson { time_ms: step.time_ms, message: &step.headline })
    }
    let outcomes = comparison.outcomes.iter().map(|outcome| AppOutcomeJson {
        measure: &outcome.id,
        subject: outcome.subject.as_deref(),
        left: outcome.left.value,
        right: outcome.right.value,
    });
    ComparisonJson {
        version: VERSION,
        left: &comparison.left,
        right: &comparison.right,
        at_refresh,
        first_difference: comparison.divergence.as_ref().map(|found| DifferenceJson {
            time_ms: found.time_ms,
            left: decision(&found.left),
            right: decision(&found.right),
        }),
        outcomes: outcomes.collect(),
    }
}

fn write_text(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    let Comparison { left, right, divergence, outcomes, .. } = comparison;
    match divergence {
        None => writeln!(out, "Both sides make the same decisions throughout.")?,
        Some(found) => {
            writeln!(out, "The decisions first differ at {}.", clock(found.time_ms))?;
            for (name, step) in [(left, &found.left), (right, &found.right)] {
                line(out, &format!("\n{name}"))?;
                match step {
                    Some(step) => write_step(out, step)?,
                    None => writeln!(out, "{:11}It decides nothing more.", "")?,
                }
            }
        }
    }
    writeln!(out)?;
    let rows = outcomes.iter().map(|row| vec![row.label.clone(), row.left.text.clone(), row.right.text.clone()]);
    table(out, &[vec![String::new(), left.clone(), right.clone()]].into_iter().chain(rows).collect::<Vec<_>>())
}
