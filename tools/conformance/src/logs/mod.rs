//! Has real Hadoop write its log, and holds what is read from that against the ResourceManager's own state.

mod judge;
mod what_if;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use yarnscope_core::Millis;
use yarnscope_log::{Facts, Reader};
use yarnscope_sim::Scenario;

pub use self::what_if::{Predictions, what_if};
use crate::hadoop::project;
use crate::{Case, Hadoop, InputLog, Script};

/// Time zero on the log's clock: 2026-03-01 02:00.
const START: Millis = 1_772_330_400_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Info,
    /// With DEBUG for the one logger that names the FairScheduler's nodes.
    WithFairNodes,
}

#[derive(Clone, Debug, Deserialize)]
pub struct LoggedRun {
    #[serde(default)]
    pub log: String,
    pub truth: Truth,
    failure: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Truth {
    steps: Vec<Step>,
    /// The ResourceManager's own list, at the end.
    apps: Vec<ListedApp>,
    /// Whether the log names every container's node.
    #[serde(default)]
    names_nodes: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Step {
    /// Since [`START`], or -1 if the input logged nothing.
    at: i64,
    /// As in an [`Answer`](crate::transcript::Answer).
    changes: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ListedApp {
    id: String,
    queue: String,
    user: String,
    state: String,
    preempted: u32,
    /// Negative if it has not ended.
    lifetime: i64,
}

impl LoggedRun {
    /// `None` if Hadoop does not survive the run.
    pub fn of(hadoop: &mut Hadoop, case: &Case, scenario: Scenario, level: Level) -> Result<Option<Self>> {
        let names_nodes = level == Level::WithFairNodes || scenario.config.fair().is_none();
        let mut script = Script::of(&InputLog::of(scenario)?);
        (script.xml, script.log) = (case.xml(), Some(level));
        let mut run: Self = hadoop.ask(&script.types, &script)?;
        if run.failure.is_some() {
            hadoop.restart();
        }
        run.truth.names_nodes = names_nodes;
        run.truth.steps.retain(|step| step.at >= 0 || !step.changes.is_empty());
        Ok(Some(run).filter(|run| run.failure.is_none()))
    }

    pub fn facts(&self) -> Result<Facts> {
        let mut reader = Reader::default();
        let mut file = reader.open("resourcemanager.log", self.log.as_bytes());
        file.push(self.log.as_bytes()).map_err(|cause| anyhow!(cause))?;
        file.close();
        reader.finish().context("the log states nothing")
    }

    /// To `tests/hadoop/logs`, without the lines that name the machine on which it was written.
    pub fn record(&self, name: &str) -> Result<()> {
        let here = project().canonicalize()?.display().to_string();
        let is_local = |line: &&str| [&*here, "file:/", "/tmp/", "jar:"].iter().any(|place| line.contains(place));
        let log: String = self.log.split_inclusive('\n').filter(|line| !is_local(line)).collect();
        fs::create_dir_all(directory())?;
        for (ending, bytes) in [("log", log.into_bytes()), ("json", serde_json::to_vec(&self.truth)?)] {
            let mut file =
                GzEncoder::new(File::create(directory().join(format!("{name}.{ending}.gz")))?, Compression::best());
            file.write_all(&bytes)?;
            file.finish()?;
        }
        Ok(())
    }

    /// Each with its name.
    pub fn recorded() -> Result<Vec<(String, Self)>> {
        let mut runs = Vec::new();
        for entry in directory().read_dir()? {
            let Some(name) = entry?.file_name().to_string_lossy().strip_suffix(".log.gz").map(String::from) else {
                continue;
            };
            let text = |ending| -> Result<String> {
                let mut text = String::new();
                GzDecoder::new(File::open(directory().join(format!("{name}.{ending}.gz")))?)
                    .read_to_string(&mut text)?;
                Ok(text)
            };
            let run = Self { log: text("log")?, truth: serde_json::from_str(&text("json")?)?, failure: None };
            runs.push((name, run));
        }
        if runs.is_empty() {
            bail!("no log is recorded");
        }
        runs.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(runs)
    }
}

fn directory() -> PathBuf {
    project().join("logs")
}
