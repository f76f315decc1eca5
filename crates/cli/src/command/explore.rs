//! `yarnscope explore`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;
use yarnscope_explain::json::VERSION;
use yarnscope_explore::{
    BrokenInvariant, Coverage, Explorer, Fault, Quartiles, Reproduction, RunGroup, SearchOptions, Statistics,
};
use yarnscope_view::units::clock;

use crate::Exit;
use crate::input::{OneRun, refusal};
use crate::output::{json, line, table, tell, write_new};
use crate::seeds::{self, in_parallel, show_progress};

const PLOT_WIDTH: u64 = 40;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: OneRun,
    /// The seeds to try, without B. Each gives the same run in any range
    #[arg(long, value_name = "A..B", default_value = "0..200", value_parser = seeds::range)]
    seeds: Range<u64>,
    /// Inject only these: kill-app, lose-node, lose-rack, pause-am, fail-container, drop-completion, shrink-queue, or none
    #[arg(long, value_name = "LIST", value_parser = faults)]
    faults: Option<FaultList>,
    /// Give each seed applications of its own, as for a configuration without a scenario
    #[arg(long)]
    vary_workload: bool,
    /// How many seeds run at once [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Write each shrunk scenario into this directory; no file is overwritten
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
struct FaultList(Vec<Fault>);

struct Finding {
    failure: BrokenInvariant,
    group: RunGroup,
    reproduction: Option<Reproduction>,
    /// Where `--save` puts it.
    path: Option<PathBuf>,
}

#[derive(Serialize)]
struct SearchJson<'a> {
    version: u32,
    runs: u64,
    until_ms: u64,
    cut_short: bool,
    varied_workload: bool,
    findings: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    invariant: &'a str,
    cause: &'a str,
    runs: u64,
    seed: u64,
    scenario: Option<&'a str>,
    time_ms: Option<u64>,
    longest_wait_ms: [u64; 5],
    lost_mb_seconds: [u64; 5],
}

fn faults(text: &str) -> Result<FaultList, String> {
    let fault = |name: &str| {
        let names = || <Fault as strum::VariantNames>::VARIANTS.join(", ");
        name.trim().parse::<Fault>().map_err(|_| format!("`{name}` is not one of {}, or none", names()))
    };
    text.split(',').filter(|&name| name != "none").map(fault).collect::<Result<_, _>>().map(FaultList)
}

pub fn explore(arguments: Arguments, out: &mut dyn Write) -> Result<(), Exit> {
    let (sources, options) = arguments.input.read()?;
    let faults = arguments.faults.map_or(Fault::ALL.into(), |chosen| chosen.0);
    let plan = SearchOptions { faults, vary_workload: arguments.vary_workload.then_some(true) };
    let explorer = Explorer::new(&sources, &options, &plan);
    let explorer = explorer.map_err(|error| refusal(&error, &sources))?;
    explorer.remarks().iter().for_each(|remark| tell(remark));
    let threads = arguments.threads;

    let (mut statistics, total) = (Statistics::default(), arguments.seeds.end - arguments.seeds.start);
    in_parallel(
        threads,
        arguments.seeds,
        |seed| explorer.run_seed(seed),
        |outcome| {
            statistics.add(&outcome);
            show_progress(&format!("exploring: {} of {total} seeds", statistics.runs()));
        },
    );
    let mut findings = Vec::new();
    let shrink = |(rank, (failure, group)): (usize, (BrokenInvariant, RunGroup))| {
        let path = arguments.save.as_deref().map(|directory| free_path(directory, &failure));
        (rank, Finding { reproduction: explorer.reproduce(group.seed, &failure), failure, group, path })
    };
    show_progress("shrinking");
    in_parallel(threads, statistics.failures().into_iter().enumerate(), shrink, |finding| findings.push(finding));
    show_progress("");
    findings.sort_by_key(|&(rank, _)| rank);
    let findings: Vec<_> = findings.into_iter().map(|(_, finding)| finding).collect();

    let saved = arguments.save.as_deref().map_or(Ok(()), |directory| save(directory, &findings));
    let scope = explorer.coverage();
    if arguments.json {
        let report = SearchJson {
            version: VERSION,
            runs: statistics.runs(),
            until_ms: scope.until_ms,
            cut_short: scope.is_cut || statistics.cut_short() > 0,
            varied_workload: scope.varies_workload,
            findings: findings.iter().map(to_json).collect(),
        };
        json(out, &report)?;
    } else {
        write_text(out, &statistics, scope, &findings, arguments.save.is_some() && saved.is_ok())?;
    }
    saved?;
    if findings.is_empty() { Ok(()) } else { Err(Exit::Failed) }
}

/// A name that an earlier search has taken gets a number.
fn free_path(directory: &Path, BrokenInvariant { invariant, cause }: &BrokenInvariant) -> PathBuf {
    let mut path = directory.join(format!("{invariant}.{cause}.yaml"));
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path.set_file_name(format!("{invariant}.{cause}.{number}.yaml"));
    }
    path
}

fn save(directory: &Path, findings: &[Finding]) -> Result<(), Exit> {
    let file = |finding: &Finding| {
        let name = finding.path.as_ref()?.file_name()?.to_string_lossy().into_owned();
        Some((name, finding.reproduction.as_ref()?.scenario.clone().into_bytes()))
    };
    write_new(directory, &findings.iter().filter_map(file).collect::<Vec<_>>())
}

fn to_json(finding: &Finding) -> FindingJson<'_> {
    FindingJson {
        invariant: &finding.failure.invariant,
        cause: &finding.failure.cause,
        runs: finding.group.runs,
        seed: finding.group.seed,
        scenario: finding.reproduction.as_ref().map(|shrunk| shrunk.scenario.as_str()),
        time_ms: finding.reproduction.as_ref().map(|shrunk| shrunk.time_ms),
        longest_wait_ms: finding.group.longest_wait_ms.in_order(),
        lost_mb_seconds: finding.group.lost_mb_seconds.in_order(),
    }
}

fn write_text(
    out: &mut dyn Write,
    statistics: &Statistics,
    scope: Coverage,
    findings: &[Finding],
    is_saved: bool,
) -> io::Result<()> {
    let clean = statistics.clean();
    let broken = statistics.runs() - clean.as_ref().map_or(0, |clean| clean.runs);
    writeln!(out, "{broken} of {} runs broke an invariant.\n{scope}", statistics.runs())?;
    statistics.caveat().iter().try_for_each(|caveat| line(out, caveat))?;
    for Finding { failure, group, reproduction, path } in findings {
        writeln!(out, "\n{failure}\n  in {} of them, first with seed {}", group.runs, group.seed)?;
        let Some(Reproduction { nodes, apps, chain, .. }) = reproduction else { continue };
        writeln!(out, "  shrunk to nodes: {nodes}, applications: {apps}")?;
        for (time, headline) in chain {
            line(out, &format!("    {}  {headline}", clock(*time)))?;
        }
        if let Some(path) = path.as_ref().filter(|_| is_saved) {
            line(out, &format!("  yarnscope run {}", path.display()))?;
        }
    }
    let groups = findings.iter().map(|finding| (finding.failure.to_string(), &finding.group));
    let groups: Vec<_> = clean.iter().map(|clean| ("nothing broken".into(), clean)).chain(groups).collect();
    plot(out, "Longest wait", &groups, |group| group.longest_wait_ms, |ms| format!("{} s", ms / 1000))?;
    plot(out, "Work lost", &groups, |group| group.lost_mb_seconds, |lost| format!("{} GB·s", lost / 1024))?;
    if !findings.is_empty() && !is_saved {
        writeln!(out, "\nAdd --save DIR to write the shrunk scenarios.")?;
    }
    Ok(())
}

/// A box plot for each group, on one scale.
fn plot(
    out: &mut dyn Write,
    title: &str,
    groups: &[(String, &RunGroup)],
    spread: fn(&RunGroup) -> Quartiles,
    unit: fn(u64) -> String,
) -> io::Result<()> {
    let most = groups.iter().map(|(_, group)| spread(group).max).max().unwrap_or(0);
    let column = |value: u64| (u128::from(value) * u128::from(PLOT_WIDTH - 1) / u128::from(most.max(1))) as u64;
    let row = |(name, group): &(String, &RunGroup)| {
        let Quartiles { min, p25, median, p75, max } = spread(group);
        let cell = |at: u64| match at {
            _ if at == column(median) => '█',
            _ if (column(p25)..=column(p75)).contains(&at) => '▒',
            _ if (column(min)..=column(max)).contains(&at) => '─',
            _ => ' ',
        };
        vec![format!("  {name}"), (0..PLOT_WIDTH).map(cell).collect(), format!("median {}", unit(median))]
    };
    writeln!(out, "\n{title} in a run, from 0 to {}", unit(most))?;
    table(out, &groups.iter().map(row).collect::<Vec<_>>())
}
