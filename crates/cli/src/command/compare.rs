//! `yarnscope compare`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use yarnscope_explain::json::VERSION;
use yarnscope_explain::units::clock;
use yarnscope_explain::view::{Comparison, Step};

use crate::Exit;
use crate::input::{Input, property, read_all, simulate};
use crate::output::{json, line, table};
use crate::run::write_step;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The variants of the two sides [default: before,after, unless the sides differ otherwise]
    #[arg(long, value_name = "LEFT,RIGHT", value_parser = pair)]
    variants: Option<(String, String)>,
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
struct Report<'a> {
    version: u32,
    left: &'a str,
    right: &'a str,
    first_difference: Option<Difference<'a>>,
    outcomes: Vec<Outcome<'a>>,
}

#[derive(Serialize)]
struct Difference<'a> {
    time_ms: u64,
    left: Option<Decision<'a>>,
    right: Option<Decision<'a>>,
}

#[derive(Serialize)]
struct Decision<'a> {
    time_ms: u64,
    message: &'a str,
}

#[derive(Serialize)]
struct Outcome<'a> {
    measure: &'a str,
    subject: Option<&'a str>,
    left: Option<u64>,
    right: Option<u64>,
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (left, right) = text.split_once(',').ok_or("name two variants, such as before,after")?;
    Ok((left.trim().into(), right.trim().into()))
}

pub fn compare(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let Arguments { input, variants, left, right, change, json: as_json } = arguments;
    let shared = input.sources()?;
    let alike = left.is_empty() && right.is_empty() && change.is_empty();
    let (left_variant, right_variant) = variants.or(alike.then(|| ("before".into(), "after".into()))).unzip();
    let side = |files: &[PathBuf], variant: Option<String>, change: Vec<_>| {
        let mut options = input.options(variant.filter(|name| !name.is_empty()));
        options.set.extend(change);
        simulate(&[shared.clone(), read_all(files)?].concat(), options)
    };
    let (mut left, mut right) = (side(&left, left_variant, Vec::new())?, side(&right, right_variant, change)?);
    let comparison = yarnscope_explain::compare(&mut left, &mut right, u64::MAX);
    Ok(if as_json { json(out, &to_report(&comparison)) } else { write_text(out, &comparison) }?)
}

fn to_report(comparison: &Comparison) -> Report<'_> {
    fn decision(step: &Option<Step>) -> Option<Decision<'_>> {
        step.as_ref().map(|step| Decision { time_ms: step.time_ms, message: &step.headline })
    }
    let outcomes = comparison.outcomes.iter().map(|outcome| Outcome {
        measure: &outcome.id,
        subject: outcome.subject.as_deref(),
        left: outcome.left.value,
        right: outcome.right.value,
    });
    Report {
        version: VERSION,
        left: &comparison.left,
        right: &comparison.right,
        first_difference: comparison.divergence.as_ref().map(|found| Difference {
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
