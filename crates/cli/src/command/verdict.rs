//! `yarnscope compare` with more than two sides, many seeds or a swept value.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use serde::Serialize;
use yarnscope_explain::json::VERSION;
use yarnscope_explore::{Contenders, Row, Verdict, VerdictOptions};

use crate::Exit;
use crate::input::{Input, refusal};
use crate::output::{json, line, table, tell};
use crate::seeds::{in_parallel, show_progress};

#[derive(Serialize)]
struct VerdictJson<'a> {
    version: u32,
    swept: Option<&'a str>,
    until_ms: u64,
    varied_workload: bool,
    rows: Vec<RowJson<'a>>,
}

#[derive(Serialize)]
struct RowJson<'a> {
    variant: Option<&'a str>,
    status: Option<&'a str>,
    value: Option<&'a str>,
    runs: u64,
    cut_short: u64,
    starved: u64,
    am_preempted: u64,
    starved_apps: &'a BTreeMap<String, u64>,
    longest_waiters: &'a BTreeMap<String, u64>,
    invariants: &'a BTreeMap<String, u64>,
    longest_wait_ms: [u64; 5],
    lost_mb_seconds: [u64; 5],
}

pub fn verdict(
    input: &Input,
    wanted: &VerdictOptions,
    seeds: Option<Range<u64>>,
    as_json: bool,
    out: &mut dyn Write,
) -> Result<(), Exit> {
    let (sources, options) = input.read(&[])?;
    let (contenders, mut verdict) =
        Contenders::new(&sources, &yarnscope_formats::Options { variant: None, ..options }, wanted)
            .map_err(|error| refusal(&error, &sources))?;
    contenders.remarks().into_iter().for_each(tell);
    let (rows, is_as_written) = (verdict.rows.len(), seeds.is_none());
    let seeds = seeds.into_iter().flatten().map(Some).chain(is_as_written.then_some(None));
    let runs = seeds.flat_map(|seed| (0..rows).map(move |row| (row, seed)));
    let run = |(row, seed)| (row, contenders.run(row, seed));
    in_parallel(None, runs, run, |(row, result)| {
        verdict.rows[row].add(&result);
        show_progress(&format!("comparing: {} seeds", verdict.rows[row].runs()));
    });
    show_progress("");
    Ok(if as_json { json(out, &to_report(&verdict)) } else { write_text(out, &verdict) }?)
}

fn to_report(verdict: &Verdict) -> VerdictJson<'_> {
    fn to_json(row: &Row) -> RowJson<'_> {
        RowJson {
            variant: row.variant.as_deref(),
            status: row.status.as_deref(),
            value: row.value.as_deref(),
            runs: row.runs(),
            cut_short: row.cut_short,
            starved: row.starved,
            am_preempted: row.am_preempted,
            starved_apps: &row.starved_apps,
            longest_waiters: &row.longest_waiters,
            invariants: &row.invariants,
            longest_wait_ms: row.longest_wait_ms().in_order(),
            lost_mb_seconds: row.lost_mb_seconds().in_order(),
        }
    }
    VerdictJson {
        version: VERSION,
        swept: verdict.swept.as_deref(),
        until_ms: verdict.until_ms,
        varied_workload: verdict.varies_workload,
        rows: verdict.rows.iter().map(to_json).collect(),
    }
}

fn write_text(out: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
    let head = ["Variant"].into_iter().chain(verdict.swept.as_ref().map(|_| "Value")).chain(Verdict::COLUMNS);
    let rows = verdict.rows.iter().map(|row| {
        let name = row.variant.clone().unwrap_or_else(|| row.title.clone());
        [name].into_iter().chain(row.value.clone()).chain(verdict.cells(row)).collect()
    });
    table(out, &[head.map(Into::into).collect()].into_iter().chain(rows).collect::<Vec<_>>())?;
    line(out, &format!("\n{}", verdict.legend()))?;
    verdict.swept.iter().try_for_each(|name| line(out, &format!("The value is that of {name}.")))?;
    let described = |row: &Row| Some(vec![row.variant.clone()?, row.title.clone(), row.status.clone()?]);
    let mut variants: Vec<_> = verdict.rows.iter().filter_map(described).collect();
    variants.dedup();
    variants.first().map_or(Ok(()), |_| writeln!(out))?;
    table(out, &variants)
}
