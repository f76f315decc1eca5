//! The Java harness's `LiveCluster`. It is told what an operator does, and never what we expect of it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use yarnscope_core::Name;

use super::Files;
use super::remedy::{Job, Machine};
use crate::{Hadoop, Script};

pub(super) struct Cluster<'a> {
    hadoop: &'a mut Hadoop,
    script: &'a Script,
}

/// An application with an outstanding ask.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Wait {
    pub app: String,
    pub holds: u32,
    /// Under each reason that would be a true answer, Hadoop's words or figures for it.
    pub causes: BTreeMap<String, String>,
    /// Likewise for limits that bind too, though Hadoop's search may have ended before it came to them.
    pub further: BTreeMap<String, String>,
}

/// Hadoop threw, or never returned.
#[derive(Debug)]
pub(super) struct Failure(pub String);

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    result: serde_json::Value,
    failure: Option<String>,
    #[serde(default)]
    hung: bool,
}

impl<'a> Cluster<'a> {
    /// Starts a ResourceManager on the files in `site`, and replays the script into it.
    pub fn start(hadoop: &'a mut Hadoop, script: &'a Script, site: &Path) -> Result<Self> {
        let mut cluster = Self { hadoop, script };
        cluster.tell::<()>(json!({"command": "start", "script": script, "files": std::path::absolute(site)?}))?;
        Ok(cluster)
    }

    /// For each application, the containers that it holds at the end of each second.
    pub fn run(&mut self, seconds: usize) -> Result<BTreeMap<String, Vec<u32>>> {
        self.tell(json!({"command": "run", "seconds": seconds}))
    }

    pub fn replies(&mut self) -> Result<Files> {
        self.tell(json!({"command": "replies"}))
    }

    /// Takes one second.
    pub fn waits(&mut self) -> Result<Vec<Wait>> {
        self.tell(json!({"command": "waits"}))
    }

    /// `yarn rmadmin -refreshQueues`.
    pub fn refresh(&mut self) -> Result<()> {
        self.tell(json!({"command": "refresh"}))
    }

    pub fn restart(&mut self) -> Result<()> {
        self.tell(json!({"command": "restart"}))
    }

    pub fn add_node(&mut self, Machine { host, label, capacity }: &Machine) -> Result<()> {
        self.tell(json!({"command": "add-node", "host": host, "label": label, "capacity": capacity}))
    }

    /// Kills `app`, and gives the id of the one that takes its place.
    pub fn resubmit(&mut self, app: &str, job: &Job) -> Result<String> {
        self.tell(json!({"command": "resubmit", "app": app, "am": job.am, "tasks": job.tasks}))
    }

    fn tell<T: DeserializeOwned>(&mut self, command: serde_json::Value) -> Result<T> {
        let types: &[Name] = &self.script.types;
        let answer: Answer = self.hadoop.ask(types, &command)?;
        if answer.hung {
            self.hadoop.restart();
        }
        match answer.failure {
            Some(trace) => Err(Failure(trace.lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ")).into()),
            None => Ok(serde_json::from_value(answer.result)?),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Hadoop failed: {}", self.0)
    }
}

impl std::error::Error for Failure {}
