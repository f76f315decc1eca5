//! What a ResourceManager is told of the applications that it finds when it starts.

use yarnscope_pack::Pack;

use crate::{Ask, ContainerInfo, Name, PartitionId, RequestKey, Resource, Submission};

/// The applications and containers of a running cluster. As in Hadoop's work-preserving recovery, no limit is applied
/// to them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recovery {
    /// In order of submission.
    pub apps: Vec<RecoveredApp>,
    /// Whether this is a real cluster, where each submission names the queue that it is in, so that no placement rule applies.
    pub placed: bool,
    /// Leaves that have a guarantee, with or without applications, by path.
    pub queues: Vec<Name>,
    /// The CapacityScheduler's AM limits as of its last activation pass, by queue path.
    pub am_limits: Vec<(Name, PartitionId, Resource)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecoveredApp {
    /// Sizes are normalised already, here and below.
    pub submission: Submission,
    pub stage: Stage,
    /// The containers of its first attempt, on registered nodes, each with a serial of its own.
    pub containers: Vec<ContainerInfo>,
    /// The keys under which it holds labelled nodes for asks without a label.
    pub borrowing: Vec<RequestKey>,
    /// Its reservations: at most one on a node.
    pub reservations: Vec<ContainerInfo>,
    /// What a registered AM has sent.
    pub asks: Vec<Ask>,
}

/// How far an application's AM has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub enum Stage {
    /// It waits for its AM, and the scheduler's limits decide whether it is active.
    Submitted,
    /// The CapacityScheduler left it inactive when it last applied the AM limits.
    Inactive,
    /// It is past the limits on AMs and applications, and waits for its AM's container.
    Activated,
    /// The AM has its container, or needs none, and has not registered.
    Launched,
    Registered,
}
