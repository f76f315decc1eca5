//! `growth`: what the command takes for ten times the input, along one axis at a time.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde_json::json;
use wait4::Wait4;

const MOST_TIME: f64 = 15.0;
const MOST_MEMORY: f64 = 12.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The command to measure
    yarnscope: PathBuf,
    /// Where the scenarios of each axis are
    folder: PathBuf,
    /// Only these axes
    axes: Vec<String>,
}

const COMMANDS: [&[&str]; 6] = [
    &["run", "--json"],
    &["run"],
    &["why"],
    &["fix"],
    &["compare", "--change", "yarn.scheduler.minimum-allocation-mb=2048"],
    &["check"],
];

pub fn run(arguments: &Arguments) -> Result<()> {
    let files = fs::read_dir(&arguments.folder)?.map(|file| Ok(file?.file_name())).collect::<Result<Vec<_>>>()?;
    let names: BTreeSet<_> = files.iter().filter_map(|file| file.to_str()?.strip_suffix(".small.json")).collect();
    let mut over = Vec::new();
    println!("{:24}{:12}{:>22}{:>14}", "axis", "command", "CPU time", "memory");
    for name in
        names.into_iter().filter(|name| arguments.axes.is_empty() || arguments.axes.iter().any(|own| own == name))
    {
        for command in COMMANDS {
            let file = |which| arguments.folder.join(format!("{name}.{which}.json"));
            let [small, large] = ["small", "large"].map(|which| measure(&arguments.yarnscope, command, &file(which)));
            let ((seconds, bytes), (most_seconds, most_bytes)) = (small?, large?);
            let (time, memory) = (most_seconds / seconds, most_bytes / bytes);
            let command = if command.len() > 2 { command[0].to_owned() } else { command.join(" ") };
            println!("{name:24}{command:12}{most_seconds:>8.2} s, {time:4.1} times{memory:>8.1} times");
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
fn measure(yarnscope: &Path, command: &[&str], file: &Path) -> Result<(f64, f64)> {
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
