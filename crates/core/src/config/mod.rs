//! The ResourceManager's settings, already parsed and validated. `Default` is Hadoop 3.4's.

mod capacity;
mod fair;
mod mapping;
mod preemption;

use std::collections::BTreeMap;

pub use capacity::*;
pub use fair::*;
pub use mapping::*;
pub use preemption::*;

use crate::{Behaviour, Millis, Name, PartitionId, Release, Resource};

/// A refresh may change `scheduler` and `maximum_allocation`; the rest holds from start-up.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// `memory-mb`, `vcores`, then the declared types, indexed as in a [`Resource`].
    pub resource_types: Vec<Name>,
    /// The default partition, whose name is empty, then the cluster's node labels.
    pub partitions: Vec<PartitionConfig>,
    pub minimum_allocation: Resource,
    /// `i64::MAX` for a declared type without a maximum; zero for undeclared ones.
    pub maximum_allocation: Resource,
    pub max_application_priority: i32,
    pub am: AmConfig,
    pub liveness: LivenessConfig,
    pub release: Release,
    pub behaviour: Behaviour,
    pub scheduler: SchedulerConfig,
    /// The Hadoop properties that this was read from. No decision reads them.
    pub properties: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SchedulerConfig {
    Capacity(Box<CapacityConfig>),
    Fair(Box<FairConfig>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionConfig {
    pub name: Name,
    pub exclusive: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AmConfig {
    pub max_attempts: u32,
    /// The most attempts that a submission may ask for.
    pub global_max_attempts: u32,
    /// Whether a retry avoids nodes on which the application's AM crashed.
    pub node_blacklisting: bool,
    /// The blacklist is ignored once it holds this fraction of the nodes.
    pub blacklisting_disable_threshold: f32,
    /// `yarn.resourcemanager.node-labels.am.default-node-label-expression`.
    pub default_partition: Option<PartitionId>,
    /// Whether an AM may borrow a node of a non-exclusive partition.
    pub allow_non_exclusive_allocation: bool,
}

/// The RM keeps no timers: its caller turns these into expiry [`Input`](crate::Input)s.
#[derive(Clone, Debug, PartialEq)]
pub struct LivenessConfig {
    pub node_heartbeat_interval: Millis,
    /// Multi-node placement passes over a node that has been silent for this many heartbeats.
    pub skip_node_multiplier: u32,
    pub node_expiry: Millis,
    pub am_expiry: Millis,
    pub container_allocation_expiry: Millis,
}

impl Config {
    pub fn capacity(&self) -> Option<&CapacityConfig> {
        match &self.scheduler {
            SchedulerConfig::Capacity(capacity) => Some(capacity),
            SchedulerConfig::Fair(_) => None,
        }
    }

    pub fn fair(&self) -> Option<&FairConfig> {
        match &self.scheduler {
            SchedulerConfig::Capacity(_) => None,
            SchedulerConfig::Fair(fair) => Some(fair),
        }
    }

    pub fn partition(&self, label: &str) -> Option<PartitionId> {
        self.partitions.iter().position(|partition| *partition.name == *label).map(PartitionId::from_index)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            resource_types: vec!["memory-mb".into(), "vcores".into()],
            partitions: vec![PartitionConfig { name: "".into(), exclusive: true }],
            minimum_allocation: Resource::new(1024, 1),
            maximum_allocation: Resource::new(8192, 4),
            max_application_priority: 0,
            am: AmConfig {
                max_attempts: 2,
                global_max_attempts: 2,
                node_blacklisting: false,
                blacklisting_disable_threshold: 0.2,
                default_partition: None,
                allow_non_exclusive_allocation: false,
            },
            liveness: LivenessConfig {
                node_heartbeat_interval: 1000,
                skip_node_multiplier: 2,
                node_expiry: 600_000,
                am_expiry: 900_000,
                container_allocation_expiry: 600_000,
            },
            release: Release::default(),
            behaviour: Behaviour::default(),
            scheduler: SchedulerConfig::Capacity(Box::default()),
            properties: BTreeMap::new(),
        }
    }
}
