//! `growth`: what the command takes for ten times the input, along one axis at a time.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use wait4::Wait4;

const MOST_TIME: f64 = 15.0;
const MOST_MEMORY: f64 = 12.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The command to measure
    yarnscope: PathBuf,
    /// Where the scenario is written
    file: PathBuf,
    /// Only these axes
    axes: Vec<String>,
}

/// A name, the smaller size, and what that size changes in [`base`].
type Axis = (&'static str, usize, fn(usize) -> Value);

const AXES: [Axis; 12] = [
    ("pending", 1000, |n| json!({"until": "3m", "apps": each(n, job)})),
    ("users", 500, |n| json!({"until": "3m", "apps": each(n, |i| with(job(i), json!({"user": format!("u{i}")})))})),
    ("backlog", 500, |n| json!({"apps": each(n, |i| with(job(i), json!({"tasks": [{"duration": 5}]})))})),
    ("running", 1000, |n| {
        json!({"nodes": [{"name": "n", "count": n / 10, "memory": "32GB"}], "apps": each(n, small_job),
            "queues": {"a": {"capacity": 100, "maximum-am-resource-percent": 1}}})
    }),
    ("flat-queues", 200, |n| {
        let queues: Map<_, _> = (0..n).map(|i| (format!("q{i}"), json!({"capacity": "1w"}))).collect();
        json!({"until": "2m", "queues": queues, "apps": each(n, |i| with(job(i), json!({"queue": format!("q{i}")})))})
    }),
    ("deep-queues", 2, |n| {
        let nest = |below, level| json!({format!("d{level}"): {"capacity": 100, "queues": below}});
        json!({"queues": (1..n).fold(json!({"a": {"capacity": 100}}), nest)})
    }),
    ("created-queues", 200, |n| {
        let own = |i| with(small_job(i), json!({"queue": format!("root.p.u{i}"), "at": 5 * i}));
        let parent =
            json!({"capacity": "1w", "auto-queue-creation-v2.enabled": true, "auto-queue-creation-v2.max-queues": n});
        json!({"queues": {"a": {"capacity": "1w"}, "p": parent}, "apps": each(n, own)})
    }),
    ("labels", 100, |n| {
        let labelled = (0..n).map(|i| json!({"name": format!("l{i}x"), "memory": "32GB", "label": format!("l{i}")}));
        let shares = |queue: &'static str| {
            (0..n).map(move |i| {
                (format!("yarn.scheduler.capacity.{queue}.accessible-node-labels.l{i}.capacity"), 100.into())
            })
        };
        let conf: Map<_, _> = shares("root").chain(shares("root.a")).collect();
        json!({"nodes": labelled.chain([json!({"name": "n", "count": 20, "memory": "32GB"})]).collect::<Value>(), "conf": conf})
    }),
    ("task-groups", 500, |n| json!({"apps": [with(job(0), json!({"tasks": each(n, |_| json!({"duration": 5}))}))]})),
    ("stages", 300, |n| {
        let stage = |i: usize| json!({"name": format!("t{i}"), "duration": 1, "after": each(i.min(1), |_| format!("t{}", i - 1).into())});
        json!({"apps": [with(job(0), json!({"tasks": each(n, stage)}))]})
    }),
    ("expect-lines", 200, |n| {
        json!({"apps": each(n, |i| with(small_job(i), json!({"at": 10 * i}))),
            "expect": each(n, |i| json!({"at": 10 * i + 8, "app": format!("j{i}"), "state": "RUNNING"}))})
    }),
    (
        "variants",
        200,
        |n| json!({"variants": (0..n).map(|i| (format!("v{i}"), json!({"seed": i}))).collect::<Map<_, _>>()}),
    ),
];

const COMMANDS: [&[&str]; 6] = [
    &["run", "--json"],
    &["run"],
    &["why"],
    &["fix"],
    &["compare", "--change", "yarn.scheduler.capacity.maximum-am-resource-percent=0.2"],
    &["check"],
];

/// 20 nodes of 32 GB and 40 applications, some of which wait at the AM limit.
fn base() -> Value {
    json!({"version": 1, "nodes": [{"name": "n", "count": 20, "memory": "32GB"}], "queues": {"a": {"capacity": 100}},
        "apps": each(40, job)})
}

fn job(index: usize) -> Value {
    json!({"name": format!("j{index}"), "queue": "a", "at": index % 40, "am": {"memory": "4GB"},
        "tasks": [{"count": 10, "memory": "2GB", "duration": 30}]})
}

fn small_job(index: usize) -> Value {
    with(job(index), json!({"am": {"memory": "1GB"}, "tasks": [{"duration": 30}]}))
}

fn each(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn with(mut value: Value, changes: Value) -> Value {
    changes.as_object().into_iter().flatten().for_each(|(key, own)| value[key] = own.clone());
    value
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut over = Vec::new();
    println!("{:16}{:12}{:>16}{:>22}{:>14}", "axis", "command", "sizes", "CPU time", "memory");
    for (name, size, grow) in
        AXES.iter().filter(|axis| arguments.axes.is_empty() || arguments.axes.iter().any(|own| own == axis.0))
    {
        for command in COMMANDS {
            let [small, large] = [*size, 10 * size].map(|size| measure(arguments, command, &with(base(), grow(size))));
            let ((seconds, bytes), (most_seconds, most_bytes)) = (small?, large?);
            let (time, memory) = (most_seconds / seconds, most_bytes / bytes);
            let command = if command.len() > 2 { command[0].to_owned() } else { command.join(" ") };
            let sizes = format!("{size}, {}", 10 * size);
            println!("{name:16}{command:12}{sizes:>16}{most_seconds:>8.2} s, {time:4.1} times{memory:>8.1} times");
            over.extend((time > MOST_TIME || memory > MOST_MEMORY).then(|| format!("{name} ({command})")));
        }
    }
    ensure!(
        over.is_empty(),
        "beyond {MOST_TIME} times the time or {MOST_MEMORY} times the memory: {}",
        over.join(", ")
    );
    Ok(())
}

/// CPU seconds, and peak resident bytes. A short run counts with the least of three times.
fn measure(Arguments { yarnscope, file, .. }: &Arguments, command: &[&str], scenario: &Value) -> Result<(f64, f64)> {
    fs::write(file, scenario.to_string())?;
    let run = || usage(&[&[&*yarnscope.to_string_lossy()], command, &[&*file.to_string_lossy()]].concat());
    let (seconds, bytes) = run()?;
    Ok((if seconds < 2.0 { seconds.min(run()?.0).min(run()?.0) } else { seconds }, bytes))
}

/// A command's CPU seconds, and its peak memory in bytes. A child's peak begins at its parent's, so a small process
/// stands between.
pub fn usage(command: &[&str]) -> Result<(f64, f64)> {
    let output = Command::new(std::env::current_exe()?).args(["usage", "--"]).args(command).output()?;
    ensure!(output.status.success(), "`{}` failed", command.join(" "));
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn print_usage(command: &[String]) -> Result<()> {
    let used = Command::new(&command[0]).args(&command[1..]).stdout(Stdio::null()).spawn()?.wait4()?;
    let found_no_fix = used.status.code() == Some(1) && command.get(1).is_some_and(|name| name == "fix");
    ensure!(used.status.success() || found_no_fix, "{command:?} failed");
    println!("{}", json!([(used.rusage.utime + used.rusage.stime).as_secs_f64(), used.rusage.maxrss]));
    Ok(())
}
