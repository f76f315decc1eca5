//! `scaling`: the whole simulator on 1,000 nodes, and on 10,000 with ten times the queues and the work.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use yarnscope_bench::MULTI_NODE;
use yarnscope_core::Millis;
use yarnscope_sim::{Simulation, Step};

use crate::process::{peak_megabytes, timed};

const SMALL: u32 = 1000;

#[derive(clap::Args)]
pub struct Run {
    placement: String,
    nodes: u32,
}

pub fn run() -> Result<()> {
    println!("{:12}{:>20}{:>20}{:>20}", "placement", "1,000 nodes", "10,000 nodes", "ratio");
    for placement in ["one-node", "multi-node"] {
        let (small, large) = (measure(placement, SMALL)?, measure(placement, 10 * SMALL)?);
        let cell = |(seconds, megabytes): (f64, f64)| format!("{seconds:.2} s, {megabytes:.0} MB");
        let ratios = format!("{:.1}, {:.1}", large.0 / small.0, large.1 / small.1);
        println!("{placement:12}{:>20}{:>20}{ratios:>20}", cell(small), cell(large));
    }
    Ok(())
}

/// CPU seconds and megabytes.
fn measure(placement: &str, nodes: u32) -> Result<(f64, f64)> {
    let mut child = Command::new(std::env::current_exe()?);
    let output = child.args(["simulate", placement, &nodes.to_string()]).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the run on {nodes} nodes failed");
    let text = String::from_utf8(output.stdout)?;
    let (seconds, megabytes) = text.trim().split_once(' ').context("the run printed no figures")?;
    Ok((seconds.parse()?, megabytes.parse()?))
}

pub fn simulate(Run { placement, nodes }: &Run) -> Result<()> {
    let before = peak_megabytes()?;
    // Single-node placement is half full and then saturated. Multi-node placement stays half full.
    let (conf, minutes, tasks, load) = match placement.as_str() {
        "multi-node" => (MULTI_NODE, 2, 2 * nodes, "10"),
        _ => ("", 60, 40 * nodes, "50, 200"),
    };
    let scenario = yarnscope_bench::scenario(&format!(
        "version: 1\nseed: 1\nuntil: {minutes}m\n\
         conf:\n  yarn.resourcemanager.scheduler.monitor.enable: true\n  \
         yarn.scheduler.capacity.maximum-am-resource-percent: 0.5{conf}\n\
         generate: {{nodes: {nodes}, queues: {}, apps: {}, tasks: {tasks}, over: {minutes}m, load: [{load}]}}",
        nodes / 10,
        tasks / 100
    ));
    let (seconds, ()) = timed(|| {
        let (mut sim, mut step) = (Simulation::new(scenario.into()), Step::default());
        while sim.step_into(Millis::MAX, &mut step) {}
    })?;
    println!("{seconds} {}", peak_megabytes()? - before);
    Ok(())
}
