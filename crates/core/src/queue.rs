//! A queue as either scheduler shows it.

use yarnscope_pack::Pack;

use crate::{Millis, Name, QueueId, Resource};

/// One queue's figures for one partition.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueueView {
    pub id: QueueId,
    pub path: Name,
    pub parent: Option<QueueId>,
    pub leaf: bool,
    pub state: QueueState,
    /// What containers hold. Hadoop's CapacityScheduler adds `reserved` to this in every limit.
    pub used: Resource,
    pub reserved: Resource,
    pub pending: Resource,
    /// The effective capacity, or `minResources`.
    pub guarantee: Resource,
    /// At most the partition's total.
    pub maximum: Resource,
    pub am_used: Resource,
    /// `None` for a parent, or a leaf without an AM limit.
    pub am_limit: Option<Resource>,
    /// Applications that may compete for nodes, and those that may not yet.
    pub active_apps: u32,
    pub pending_apps: u32,
    pub fair: Option<FairShares>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pack)]
pub enum QueueState {
    #[default]
    Running,
    /// Stopped, with applications left.
    Draining,
    Stopped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FairShares {
    pub weight: f32,
    pub instantaneous: Resource,
    pub steady: Resource,
    /// As of the last update.
    pub demand: Resource,
    /// Running while the queue is below its minimum share.
    pub min_share_timer: Option<StarvationTimer>,
    /// The earliest timer among the queue's applications that are below their fair-share threshold.
    pub fair_share_timer: Option<StarvationTimer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StarvationTimer {
    pub since: Millis,
    /// When the timer allows preemption; `None` for never.
    pub fires_at: Option<Millis>,
}
