//! What a log states, line by line, without its text.
//!
//! These types are a stored format, in which order is all that names a field or a variant. Only add variants, and only
//! at the end: any other change needs a new version in `stored.rs`.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use yarnscope_core::{Millis, Resource};

use crate::calendar::{date_and_time, parse_moment};

/// An index into the table of [`Facts`] that the field's name stands for.
pub(crate) type Index = u32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub lines: u64,
    /// How many lines gave a statement.
    pub understood: u64,
    /// Sentences on what was wrong with the files.
    pub remarks: Vec<String>,
    /// The stretch that is shown. What was stated before it gives its starting state.
    pub(crate) start: Millis,
    pub(crate) end: Millis,
    /// The names of the resource types after memory and vcores.
    pub(crate) types: Vec<String>,
    pub(crate) sizes: Vec<[i64; 6]>,
    pub(crate) users: Vec<String>,
    pub(crate) queues: Vec<String>,
    pub(crate) hosts: Vec<String>,
    pub(crate) labels: Vec<String>,
    pub(crate) titles: Vec<String>,
    /// A host and a port.
    pub(crate) nodes: Vec<(Index, u16)>,
    /// The ResourceManager's start time, and a number.
    pub(crate) apps: Vec<(u64, u32)>,
    pub(crate) containers: Vec<ContainerId>,
    /// In order of time.
    pub(crate) statements: Vec<(Millis, Statement)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ContainerId {
    pub app: Index,
    pub epoch: u32,
    pub attempt: u32,
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Statement {
    /// A ResourceManager starts, or takes over.
    Active,
    Scheduler(Scheduler),
    Refreshed,
    ClusterSize {
        size: Index,
    },
    Queue {
        queue: Index,
    },
    /// In millionths of the default partition.
    QueueShares {
        queue: Index,
        guarantee: u32,
        maximum: u32,
    },
    NodeCapacity {
        node: Index,
        size: Index,
    },
    NodeAdded {
        node: Index,
        cluster_size: Index,
    },
    NodeRemoved {
        node: Index,
        cluster_size: Index,
    },
    NodeLeaves {
        node: Index,
        departure: Departure,
    },
    HostLabel {
        host: Index,
        label: Option<Index>,
    },
    LabelShared {
        label: Index,
    },
    Submitted {
        app: Index,
    },
    /// The queue is the one that the client named, which placement rules may overrule.
    Requested {
        app: Index,
        user: Index,
        queue: Option<Index>,
    },
    Placed {
        app: Index,
        user: Index,
        queue: Option<Index>,
    },
    Moved {
        app: Index,
        queue: Index,
    },
    Priority {
        app: Index,
        priority: i32,
    },
    Activated {
        app: Index,
    },
    OverParallelLimit {
        app: Index,
    },
    KillRequested {
        app: Index,
        user: Index,
    },
    /// The moment that the ResourceManager keeps as the application's finishing time.
    Ending {
        app: Index,
    },
    AppState {
        app: Index,
        state: AppState,
    },
    AttemptState {
        app: Index,
        attempt: u32,
        state: AttemptState,
    },
    Summary {
        app: Index,
        title: Index,
        user: Index,
        queue: Index,
    },
    /// More of the summary. The lifetime is in tenths of a second.
    Totals {
        app: Index,
        lifetime: u32,
        ams_preempted: u32,
        tasks_preempted: u32,
    },
    ContainerState {
        container: Index,
        from: ContainerState,
        to: ContainerState,
    },
    /// The audit log's word on a container that is allocated or released.
    Audited {
        container: Index,
        size: Index,
        user: Index,
        queue: Option<Index>,
    },
    ContainerLabel {
        container: Index,
        label: Index,
    },
    /// `used` is all that the node then holds.
    Assigned {
        container: Index,
        node: Index,
        size: Index,
        used: Index,
    },
    Master {
        container: Index,
        node: Index,
        size: Index,
    },
    Marked {
        container: Index,
    },
    Preempted {
        container: Index,
        is_am: bool,
        size: Index,
    },
    /// A node reports the exit of a container that the ResourceManager has ended already.
    ExitReported {
        container: Index,
    },
    AcquiredWhenDead {
        container: Index,
    },
    Reserved {
        container: Index,
        node: Index,
        size: Option<Index>,
    },
    Unreserved {
        app: Index,
        node: Index,
    },
    /// A node tells a new ResourceManager of a container that it runs.
    Recovered {
        container: Index,
        size: Index,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
pub enum Scheduler {
    #[strum(serialize = "CapacityScheduler")]
    Capacity,
    #[strum(serialize = "FairScheduler")]
    Fair,
}

/// The states of Hadoop's `RMNodeImpl` in which a node takes no containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Departure {
    Lost,
    Unhealthy,
    Decommissioning,
    Decommissioned,
    Rebooted,
    Shutdown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum AppState {
    Accepted,
    Running,
    Finishing,
    Finished,
    Failed,
    Killed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum AttemptState {
    Submitted,
    Scheduled,
    LaunchedUnmanagedSaving,
    Running,
    FinalSaving,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum ContainerState {
    New,
    Reserved,
    Allocated,
    Acquired,
    Running,
    Completed,
    Released,
    Killed,
    Expired,
}

impl AppState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Finished | Self::Failed | Self::Killed)
    }
}

impl Facts {
    /// Confines what is shown to a stretch, whose ends are written as [`parse_moment`] reads them.
    pub fn confine(&mut self, since: Option<&str>, until: Option<&str>) -> Result<(), String> {
        let moment = |text: Option<&str>, from| text.map(|text| parse_moment(text, from, self.end)).transpose();
        let start = moment(since, self.start)?.map_or(self.start, |since| since.max(self.start));
        let end = moment(until, start)?.map_or(self.end, |until| until.min(self.end));
        if start > end {
            let [start, end] = [self.start, self.end].map(date_and_time);
            return Err(format!("nothing of the log lies in this stretch: it runs from {start} to {end}"));
        }
        self.statements.truncate(self.statements.partition_point(|&(time, _)| time <= end));
        (self.start, self.end) = (start, end);
        Ok(())
    }

    /// Confines what is shown to the stretch from this time on.
    pub fn start_at(&mut self, time: Millis) {
        self.start = time.clamp(self.start, self.end);
    }

    pub(crate) fn size(&self, size: Index) -> Option<Resource> {
        self.sizes.get(size as usize).copied().map(Resource)
    }
}
