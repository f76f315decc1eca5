//! What an operator does with the files that `fix --write` leaves.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use yarnscope_core::PartitionId;
use yarnscope_sim::{AppSpec, Scenario};

use super::{Cluster, Files, site};
use crate::Case;
use crate::wire::Amounts;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Remedy {
    /// They replace those of the same name.
    files: Files,
    refreshes: bool,
    restarts: bool,
    machines: Vec<Machine>,
    /// It takes the place of the application that waits.
    job: Option<Job>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Machine {
    pub host: String,
    pub label: String,
    pub capacity: Amounts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Job {
    pub am: Option<Amounts>,
    pub tasks: Vec<Tasks>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tasks {
    count: u32,
    size: Amounts,
    priority: i32,
    label: Option<String>,
}

impl Remedy {
    /// Only what the fix says that it takes is done: `means` holds each `takes`.
    pub fn read(written: &Path, means: &[&str], given: &Files) -> Result<Self> {
        let known = ["refresh", "restart", "hardware", "resubmission"];
        ensure!(means.iter().all(|means| known.contains(means)), "this cluster's queues are kept in files");
        let restarts = means.contains(&"restart");
        let mut remedy = Self { restarts, refreshes: !restarts && means.contains(&"refresh"), ..Self::default() };
        for entry in written.read_dir().context("nothing was written")? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if name.ends_with(".xml") {
                ensure!(given.contains_key(&name), "Hadoop does not read {name}");
                remedy.files.insert(name.clone(), fs::read_to_string(written.join(name))?);
            }
        }
        let scenario = Case::from_file(&written.join("fixed-scenario.yaml"), None)?.load(None)?.scenario;
        let is_new = |name: &str, reply: &str| !given[reply].contains(&format!("\"{name}\""));
        if means.contains(&"hardware") {
            let added = scenario.nodes.iter().filter(|node| is_new(&node.name, "nodes.json")).map(|node| Machine {
                host: node.name.to_string(),
                label: label(&scenario, node.partition),
                capacity: node.capacity.0,
            });
            remedy.machines = added.collect();
        }
        if means.contains(&"resubmission") {
            let app = scenario.apps.iter().find(|app| is_new(&app.name, "apps.json"));
            remedy.job = Some(Job::of(app.context("the scenario submits no application")?, &scenario));
        }
        Ok(remedy)
    }

    /// Gives the id of the application to watch from now on.
    pub fn apply(&self, app: &str, cluster: &mut Cluster, site: &Path) -> Result<String> {
        site::write(&self.files, site)?;
        if self.refreshes {
            cluster.refresh()?;
        }
        if self.restarts {
            cluster.restart()?;
        }
        self.machines.iter().try_for_each(|machine| cluster.add_node(machine))?;
        self.job.as_ref().map_or(Ok(app.into()), |job| cluster.resubmit(app, job))
    }
}

impl Job {
    fn of(app: &AppSpec, scenario: &Scenario) -> Self {
        let tasks = app.groups.iter().map(|group| Tasks {
            count: group.count,
            size: group.size.0,
            priority: group.priority,
            label: group.partition.map(|partition| label(scenario, partition)),
        });
        Self { am: app.am.map(|size| size.0), tasks: tasks.collect() }
    }
}

fn label(scenario: &Scenario, partition: PartitionId) -> String {
    scenario.config.partitions[partition.index()].name.to_string()
}
