//! An input log as the Java harness reads it. Ids are the core's numbers.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use yarnscope_core::{self as core, Config, Input, Millis, Name, Timer};

use crate::InputLog;
use crate::wire::{Amounts, Ask, Attempt, Container, Exit, Place, RecoveredApp, Submission, Wire};

const SCHEDULER_CLASS: &str = "yarn.resourcemanager.scheduler.class";
const ALLOCATION_FILE: &str = "yarn.scheduler.fair.allocation.file";
const FAIR_SCHEDULER: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    pub(crate) types: Vec<Name>,
    partitions: Vec<Partition>,
    pub(crate) settings: Settings,
    /// The scenario's own XML files, for Hadoop to parse. What it finds there outranks `settings`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub xml: Vec<String>,
    steps: Vec<Step>,
    /// For the tickets' adapter: the applications whose AMs never remove a request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) never_remove: Vec<u32>,
    /// The state is read after every so many steps.
    #[serde(default)]
    pub(crate) stride: usize,
    /// Hadoop writes its debug log for this step to standard error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    logged_step: Option<usize>,
    /// Hadoop answers with a [`LoggedRun`](crate::logs::LoggedRun) instead of a transcript.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<crate::logs::Level>,
    /// Hadoop answers with a [`Timing`](crate::Timing) instead of a transcript.
    #[serde(default)]
    pub(crate) timed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Partition {
    name: Name,
    exclusive: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// Configuration files for Hadoop to parse itself. `properties` outrank them.
    files: Vec<PathBuf>,
    pub properties: BTreeMap<String, String>,
    /// The text of the FairScheduler's allocation file.
    pub allocations: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Step {
    at: Millis,
    #[serde(flatten)]
    input: Message,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "input", rename_all = "kebab-case")]
enum Message {
    RegisterNode {
        node: u32,
        host: Name,
        rack: u32,
        partition: u32,
        capacity: Amounts,
        #[serde(default)]
        may_decommission: bool,
    },
    NodeHeartbeat {
        node: u32,
        started: Vec<Container>,
        completed: Vec<Exit>,
        vanished: Vec<Container>,
    },
    NodeSilent {
        node: u32,
    },
    ExpireNode {
        node: u32,
    },
    Decommission {
        node: u32,
        timeout: Option<Millis>,
    },
    Submit(Submission),
    Recover {
        apps: Vec<RecoveredApp>,
    },
    KillApp {
        app: u32,
    },
    RegisterAm {
        attempt: Attempt,
    },
    Allocate {
        attempt: Attempt,
        asks: Vec<Ask>,
        release: Vec<Container>,
        blacklist_additions: Vec<Place>,
        blacklist_removals: Vec<Place>,
    },
    FinishAm {
        attempt: Attempt,
    },
    ExpireAttempt {
        attempt: Attempt,
    },
    ExpireContainer {
        container: Container,
    },
    Deadline,
    SortNodes,
    PreemptionMonitor,
    FairUpdate,
    AllocationCheck,
    Refresh {
        settings: Settings,
    },
}

impl Script {
    pub fn of(log: &InputLog) -> Self {
        let partition = |config: &core::config::PartitionConfig| Partition {
            name: config.name.clone(),
            exclusive: config.exclusive,
        };
        Self {
            types: log.config.resource_types.clone(),
            partitions: log.config.partitions.iter().map(partition).collect(),
            settings: Settings::of(&log.config),
            steps: log.inputs.iter().map(|(at, input)| Step { at: *at, input: Message::of(input) }).collect(),
            xml: Vec::new(),
            never_remove: Vec::new(),
            stride: log.stride(),
            logged_step: None,
            log: None,
            timed: false,
        }
    }

    /// The log that this was written from, given every configuration that its scenario has.
    pub fn to_log(&self, configs: &[Arc<Config>]) -> Result<InputLog> {
        let inputs = self.steps.iter().map(|step| Ok((step.at, step.input.clone().into_input(configs)?)));
        Ok(InputLog { config: self.settings.find_in(configs)?, inputs: inputs.collect::<Result<_>>()? })
    }

    /// Ends with this step, and has Hadoop log it.
    pub fn logging(mut self, step: usize) -> Self {
        self.steps.truncate(step + 1);
        self.logged_step = Some(step);
        self
    }
}

impl Settings {
    fn of(config: &Config) -> Self {
        let mut settings = Self { properties: config.properties.clone(), ..Self::default() };
        // A scenario declares these by using them.
        if config.partitions.len() > 1 {
            settings.set("yarn.node-labels.enabled", "true");
        }
        if config.resource_types.len() > 2 {
            settings.set("yarn.resource-types", &config.resource_types[2..].join(","));
        }
        if let Some(fair) = config.fair() {
            settings.set(SCHEDULER_CLASS, FAIR_SCHEDULER);
            settings.properties.remove(ALLOCATION_FILE);
            settings.allocations = fair.allocations.text.clone();
        }
        settings
    }

    /// Leaves the reading of a file to Hadoop: its allocation file if `fair`, or else its properties.
    pub fn of_file(path: PathBuf, fair: bool) -> Self {
        let mut settings = Self::default();
        if fair {
            settings.set(SCHEDULER_CLASS, FAIR_SCHEDULER);
            settings.set(ALLOCATION_FILE, &path.to_string_lossy());
        } else {
            settings.files.push(path);
        }
        settings
    }

    fn set(&mut self, property: &str, value: &str) {
        self.properties.insert(property.into(), value.into());
    }

    fn find_in(&self, configs: &[Arc<Config>]) -> Result<Arc<Config>> {
        let config = configs.iter().find(|config| Self::of(config) == *self);
        config.cloned().context("the scenario no longer gives the properties that Hadoop was given")
    }
}

impl Message {
    fn of(input: &Input) -> Self {
        match input.clone() {
            Input::RegisterNode(core::NodeRegistration { node, host, rack, partition, capacity, may_decommission }) => {
                Self::RegisterNode {
                    node: node.0,
                    host,
                    rack: rack.0,
                    partition: partition.0,
                    capacity: capacity.0,
                    may_decommission,
                }
            }
            Input::NodeHeartbeat(beat) => Self::NodeHeartbeat {
                node: beat.node.0,
                started: Wire::write(beat.started),
                completed: Wire::write(beat.completed),
                vanished: Wire::write(beat.vanished),
            },
            Input::NodeSilent(node) => Self::NodeSilent { node: node.0 },
            Input::ExpireNode(node) => Self::ExpireNode { node: node.0 },
            Input::Decommission { node, timeout } => Self::Decommission { node: node.0, timeout },
            Input::Submit(submission) => Self::Submit(Wire::write(*submission)),
            Input::Recover(recovery) => Self::Recover { apps: Wire::write(recovery.apps) },
            Input::KillApp(app) => Self::KillApp { app: app.0 },
            Input::RegisterAm(attempt) => Self::RegisterAm { attempt: Wire::write(attempt) },
            Input::Allocate(request) => Self::Allocate {
                attempt: Wire::write(request.attempt),
                asks: Wire::write(request.asks),
                release: Wire::write(request.release),
                blacklist_additions: Wire::write(request.blacklist_additions),
                blacklist_removals: Wire::write(request.blacklist_removals),
            },
            Input::FinishAm(attempt) => Self::FinishAm { attempt: Wire::write(attempt) },
            Input::ExpireAttempt(attempt) => Self::ExpireAttempt { attempt: Wire::write(attempt) },
            Input::ExpireContainer(container) => Self::ExpireContainer { container: Wire::write(container) },
            Input::Tick(Timer::Deadline) => Self::Deadline,
            Input::Tick(Timer::SortNodes) => Self::SortNodes,
            Input::Tick(Timer::PreemptionMonitor) => Self::PreemptionMonitor,
            Input::Tick(Timer::FairUpdate) => Self::FairUpdate,
            Input::Tick(Timer::AllocationCheck) => Self::AllocationCheck,
            Input::Refresh(config) => Self::Refresh { settings: Settings::of(&config) },
            Input::Restart(_) => unreachable!("`InputLog::of` refuses it"),
        }
    }

    fn into_input(self, configs: &[Arc<Config>]) -> Result<Input> {
        Ok(match self {
            Self::RegisterNode { node, host, rack, partition, capacity, may_decommission } => {
                Input::RegisterNode(core::NodeRegistration {
                    node: core::NodeId(node),
                    host,
                    rack: core::RackId(rack),
                    partition: core::PartitionId(partition),
                    capacity: core::Resource(capacity),
                    may_decommission,
                })
            }
            Self::NodeHeartbeat { node, started, completed, vanished } => Input::NodeHeartbeat(core::NodeHeartbeat {
                node: core::NodeId(node),
                started: started.read(),
                completed: completed.read(),
                vanished: vanished.read(),
            }),
            Self::NodeSilent { node } => Input::NodeSilent(core::NodeId(node)),
            Self::ExpireNode { node } => Input::ExpireNode(core::NodeId(node)),
            Self::Decommission { node, timeout } => Input::Decommission { node: core::NodeId(node), timeout },
            Self::Submit(submission) => Input::Submit(Box::new(submission.read())),
            Self::Recover { apps } => {
                Input::Recover(Box::new(core::Recovery { apps: apps.read(), ..Default::default() }))
            }
            Self::KillApp { app } => Input::KillApp(core::AppId(app)),
            Self::RegisterAm { attempt } => Input::RegisterAm(attempt.read()),
            Self::Allocate { attempt, asks, release, blacklist_additions, blacklist_removals } => {
                Input::Allocate(core::AllocateRequest {
                    attempt: attempt.read(),
                    asks: asks.read(),
                    release: release.read(),
                    blacklist_additions: blacklist_additions.read(),
                    blacklist_removals: blacklist_removals.read(),
                })
            }
            Self::FinishAm { attempt } => Input::FinishAm(attempt.read()),
            Self::ExpireAttempt { attempt } => Input::ExpireAttempt(attempt.read()),
            Self::ExpireContainer { container } => Input::ExpireContainer(container.read()),
            Self::Deadline => Input::Tick(Timer::Deadline),
            Self::SortNodes => Input::Tick(Timer::SortNodes),
            Self::PreemptionMonitor => Input::Tick(Timer::PreemptionMonitor),
            Self::FairUpdate => Input::Tick(Timer::FairUpdate),
            Self::AllocationCheck => Input::Tick(Timer::AllocationCheck),
            Self::Refresh { settings } => Input::Refresh(settings.find_in(configs)?),
        })
    }
}
