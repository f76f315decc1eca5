//! `core`: one log of inputs into the core, the core in Chrome, and Hadoop.

use std::ops::Range;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use yarnscope_bench::{Case, Log, Workload};
use yarnscope_conformance::{Hadoop, InputLog, Script};
use yarnscope_core::Journal;

const CORE_REPEATS: usize = 3;
/// Replays of each workload at its smallest, for the JVM's compiler.
const WARM_UP_REPEATS: u8 = 3;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this workload
    #[arg(long, value_parser = PossibleValuesParser::new(Workload::ALL.map(Workload::name)))]
    workload: Option<String>,
    /// Only this many nodes: 1000 or 10000
    #[arg(long)]
    nodes: Option<u32>,
    /// Only this many queues: 100 or 1000
    #[arg(long)]
    queues: Option<u32>,
    /// How often Hadoop replays each log
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(2..))]
    repeats: u8,
    /// Leave Hadoop out
    #[arg(long)]
    no_hadoop: bool,
    /// Leave Chrome out
    #[arg(long)]
    no_chrome: bool,
}

impl Arguments {
    fn includes(&self, case: Case) -> bool {
        self.workload.as_ref().is_none_or(|name| name == case.workload.name())
            && self.nodes.is_none_or(|nodes| nodes == case.nodes)
            && self.queues.is_none_or(|queues| queues == case.queues)
    }
}

/// Microseconds for one input of each kind.
#[derive(Clone, Copy)]
struct Means {
    deciding: f64,
    idle: f64,
}

impl Means {
    /// `nanos` has the time of each input after the opening.
    fn of(log: &Log, nanos: &[u64]) -> Self {
        let mean = |kind| {
            let times = nanos.iter().zip(&log.decides[log.opening..]).filter(|&(_, &decides)| decides == kind);
            times.clone().map(|(&nanos, _)| nanos as f64 / 1e3).sum::<f64>() / times.count() as f64
        };
        Self { deciding: mean(true), idle: mean(false) }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let cases: Vec<_> = Case::all().enumerate().filter(|&(_, case)| arguments.includes(case)).collect();
    ensure!(!cases.is_empty(), "no case has that size: there are 1000 or 10000 nodes, and 100 or 1000 queues");
    let mut hadoop = (!arguments.no_hadoop).then(Hadoop::build).transpose()?;
    let chrome = (!arguments.no_chrome).then(|| time_in_chrome(&cases)).transpose()?;
    println!("{:24}{:^26}{:^34}{:^26}{:^18}", "", "containers", "deciding inputs", "idle inputs", "Chrome");
    let headings = ["placed", "reserved", "preempted", "count", "core µs", "Hadoop µs", "ratio"];
    let headings = [&headings[..], &["core µs", "Hadoop µs", "ratio", "/ native", "Hadoop /"]].concat();
    print_row("workload   nodes queues", headings.into_iter().map(String::from));
    if let Some(hadoop) = &mut hadoop {
        let mut warm_ups: Vec<_> = cases.iter().map(|&(_, case)| Case { nodes: 1000, queues: 100, ..case }).collect();
        warm_ups.dedup_by_key(|case| case.workload);
        warm_ups.into_iter().try_for_each(|case| time_hadoop(hadoop, &Log::of(case), WARM_UP_REPEATS).map(drop))?;
    }
    let (mut ratios, mut single_node_ratios, mut slowdowns) = (Vec::new(), Vec::new(), Vec::new());
    for (row, &(_, case)) in cases.iter().enumerate() {
        let log = Log::of(case);
        let each_input: Vec<_> = (log.opening..log.inputs.len()).map(|at| at..at + 1).collect();
        let core = Means::of(&log, &time_natively(&log, &each_input));
        let real_nanos = hadoop.as_mut().map(|hadoop| time_hadoop(hadoop, &log, arguments.repeats)).transpose()?;
        let real = real_nanos.as_ref().map(|nanos| Means::of(&log, nanos));
        let wasm_nanos = chrome.as_ref().map(|nanos| nanos[row]);
        let batches: Vec<_> = (0..log.batch_count()).map(|index| log.batch(index)).collect();
        let slowdown = wasm_nanos.map(|nanos| nanos / time_natively(&log, &batches).iter().sum::<u64>() as f64);
        let ratio = real.map(|real| real.deciding / core.deciding);
        let deciding = log.decides[log.opening..].iter().filter(|&&decides| decides).count() as u64;
        let counts = [log.allocated, log.reserved, log.preempted, deciding].map(|count| count.to_string());
        let figures = [
            (Some(core.deciding), 2),
            (real.map(|real| real.deciding), 1),
            (ratio, 0),
            (Some(core.idle), 2),
            (real.map(|real| real.idle), 1),
            (real.map(|real| real.idle / core.idle), 0),
            (slowdown, 2),
            (real_nanos.zip(wasm_nanos).map(|(real, wasm)| real.iter().sum::<u64>() as f64 / wasm), 0),
        ];
        let figures = figures.map(|(figure, places)| figure.map_or("-".into(), |figure| format!("{figure:.places$}")));
        let name = format!("{:10} {:5} {:6}", case.workload.name(), case.nodes, case.queues);
        print_row(&name, counts.into_iter().chain(figures));
        ratios.extend(ratio);
        single_node_ratios.extend(ratio.filter(|_| case.workload != Workload::MultiNode));
        slowdowns.extend(slowdown);
    }
    summarise("Hadoop's time over the core's, on deciding inputs", &ratios);
    summarise("The same without multi-node", &single_node_ratios);
    summarise("Chrome's time over native, on all inputs", &slowdowns);
    Ok(())
}

fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    let widths = [8, 9, 10, 8, 9, 10, 7, 9, 10, 7, 9, 9];
    println!("{name}{}", cells.zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect::<String>());
}

fn summarise(title: &str, ratios: &[f64]) {
    let (least, most) = (ratios.iter().copied().reduce(f64::min), ratios.iter().copied().reduce(f64::max));
    if let (Some(least), Some(most)) = (least, most) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("{title}: {mean:.2} (geometric mean), from {least:.2} to {most:.2}");
    }
}

/// The least nanoseconds of each part. A replay is the same every time, so any more is interruption.
fn time_natively(log: &Log, parts: &[Range<usize>]) -> Vec<u64> {
    let (mut least, mut journal) = (vec![u64::MAX; parts.len()], Journal::default());
    for _ in 0..CORE_REPEATS {
        let mut rm = log.start();
        for (part, least) in parts.iter().zip(&mut least) {
            let start = Instant::now();
            log.play(&mut rm, part.clone(), &mut journal);
            *least = (start.elapsed().as_nanos() as u64).min(*least);
        }
    }
    least
}

fn time_hadoop(hadoop: &mut Hadoop, log: &Log, repeats: u8) -> Result<Vec<u64>> {
    let script = Script::of(&InputLog { config: log.config.clone(), inputs: log.inputs.clone() });
    let mut timing = hadoop.time(&script, repeats.into())?;
    if timing.allocated != log.allocated {
        eprintln!("note: in the next row Hadoop placed {} containers", timing.allocated);
    }
    Ok(timing.nanos.split_off(log.opening))
}

/// Nanoseconds for each case's whole log.
fn time_in_chrome(cases: &[(usize, Case)]) -> Result<Vec<f64>> {
    let path = |name| std::env::var_os(name).context("Chrome's part is built by `cargo xtask bench`");
    let mut node = Command::new("node");
    node.args([path("BENCH_SCRIPT")?, path("BENCH_WASM")?]).arg(CORE_REPEATS.to_string());
    node.args(cases.iter().map(|(index, _)| index.to_string())).stderr(Stdio::inherit());
    let output = node.output().context("cannot run node")?;
    ensure!(output.status.success(), "the benchmark failed in Chrome");
    String::from_utf8(output.stdout)?.lines().map(|millis| Ok(millis.parse::<f64>()? * 1e6)).collect()
}
