//! `log`: reading a ResourceManager's log, against `grep -c`, at two sizes.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::growth::usage;

const SAMPLE: &[u8] = include_bytes!("../../../../tests/hadoop/logs/sample.log.gz");
/// The sample has four nodes, and lasts under this many minutes.
const COPIES_AT_ONCE: usize = 250;
const MINUTES: usize = 7;
const MB: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The command to measure
    yarnscope: PathBuf,
    /// Where the logs are written
    directory: PathBuf,
}

pub fn run(Arguments { yarnscope, directory }: &Arguments) -> Result<()> {
    fs::create_dir_all(directory)?;
    // For the page's part.
    write(&directory.join("200.log"), 200 * MB)?;
    println!("{:>8}{:>10}{:>10}{:>12}{:>14}", "log", "seconds", "MB/s", "memory", "grep -c MB/s");
    let mut times = Vec::new();
    for size in [100, 1000] {
        let path = directory.join(format!("{size}.log"));
        write(&path, size * MB)?;
        let file = path.display().to_string();
        let (seconds, bytes) = usage(&[&yarnscope.display().to_string(), "run", "--json", &file])?;
        // With its output thrown away, grep would stop at the first match.
        let (grep, _) = usage(&["sh", "-c", r#"grep -c "Container Transitioned" "$0" | cat"#, &file])?;
        let megabytes = bytes / MB as f64;
        let [speed, of_grep] = [seconds, grep].map(|seconds| size as f64 / seconds);
        println!("{size:>5} MB{seconds:>10.2}{speed:>10.0}{megabytes:>9.0} MB{of_grep:>14.0}");
        fs::remove_file(path)?;
        ensure!(
            (speed >= 100.0 || 4.0 * speed >= of_grep) && megabytes < 500.0,
            "that is too slow, or takes too much memory"
        );
        times.push(seconds);
    }
    println!("Ten times the log takes {:.1} times as long.", times[1] / times[0]);
    ensure!(times[1] <= 12.0 * times[0], "the bound is 12");
    Ok(())
}

/// The sample that Hadoop wrote, side by side on 1,000 nodes, and over and over.
fn write(path: &Path, bytes: u64) -> Result<()> {
    let mut sample = String::new();
    flate2::read::GzDecoder::new(SAMPLE).read_to_string(&mut sample)?;
    let first = sample.lines().position(|line| line.contains("worker1")).context("the sample has no node")?;
    let (mut file, mut written) = (BufWriter::new(File::create(path)?), 0);
    sample.lines().take(first).try_for_each(|line| writeln!(file, "{line}"))?;
    for round in 0.. {
        for line in sample.lines().skip(first).filter(|line| line.starts_with("2026-")) {
            let minute = 120 + MINUTES * round + line[14..16].parse::<usize>()?;
            let line = format!("{}{:02}:{:02}{}\n", &line[..11], minute / 60, minute % 60, &line[16..]);
            for copy in 0..COPIES_AT_ONCE {
                let ids = format!("_1772330400000_{:03}", round * COPIES_AT_ONCE + copy);
                let line = line.replace("_0_000", &ids).replace("worker", &format!("worker{copy}-"));
                file.write_all(line.as_bytes())?;
                written += line.len() as u64;
            }
            if written >= bytes {
                return Ok(file.flush()?);
            }
        }
    }
    Ok(())
}
