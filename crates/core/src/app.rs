//! An application and its current attempt (Hadoop's `RMAppImpl` and `SchedulerApplicationAttempt`).

use std::collections::BTreeSet;

use yarnscope_pack::Pack;

use crate::asks::AskTable;
use crate::container::Owner;
use crate::java_order::HashTable;
use crate::per_partition::{Empty, PerPartition};
use crate::{
    AppId, AttemptId, ContainerId, ContainerInfo, ExitStatus, Millis, Name, Node, NodeId, PartitionId, Place, QueueId,
    RequestKey, Resource, SerialMap, UserId,
};

/// Hadoop's states that last beyond one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack)]
pub enum AppState {
    /// The state until the AM registers, and again between attempts.
    Accepted,
    Running,
    /// The AM has unregistered, and its container has yet to exit.
    Finishing,
    Finished,
    Failed,
    Killed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack)]
pub enum AttemptState {
    /// The scheduler has refused the ask for its AM. Hadoop only logs that, so it stays here until it is killed.
    Submitted,
    /// Waiting for the AM's container.
    Scheduled,
    /// The AM has its container, or is unmanaged, and has yet to register.
    Allocated,
    Running,
    Finishing,
    Finished,
    Failed,
    Killed,
}

impl AppState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Finished | Self::Failed | Self::Killed)
    }
}

#[derive(Clone, Debug, PartialEq, Pack)]
pub struct App {
    pub id: AppId,
    /// Hadoop's application number: from 1, in order of submission, refused ones included.
    pub sequence: u32,
    pub user: Name,
    /// `None` if the application was rejected.
    pub queue: Option<QueueId>,
    pub priority: i32,
    pub state: AppState,
    pub submitted: Millis,
    /// When an AM first registered.
    pub started: Option<Millis>,
    pub finished: Option<Millis>,
    /// Containers killed by preemption over all attempts, AMs included.
    pub preempted: u32,
    pub am_preempted: u32,
    /// The current attempt; `None` once the application has ended.
    pub attempt: Option<Box<Attempt>>,
    pub(crate) user_id: UserId,
    /// The label of asks that name none.
    pub(crate) partition: Option<PartitionId>,
    /// The AM's size after normalisation. `None` for an unmanaged AM.
    pub(crate) am_size: Option<Resource>,
    /// `None` while the queue that would supply the default has yet to be created.
    pub(crate) am_partition: Option<PartitionId>,
    pub(crate) max_attempts: u32,
    pub(crate) counted_failures: u32,
    /// Nodes on which an AM of this application crashed.
    pub(crate) am_crashed_on: Vec<NodeId>,
}

#[derive(Clone, Debug, PartialEq, Pack)]
pub struct Attempt {
    pub id: AttemptId,
    pub state: AttemptState,
    /// Whether the attempt has passed the limits on AMs and on running applications.
    pub active: bool,
    pub am_container: Option<ContainerId>,
    pub(crate) started: Millis,
    /// The order among recovered attempts, which all count as started at once. Later ones share the last place.
    pub(crate) recovery_order: u32,
    pub(crate) owner: Owner,
    pub(crate) asks: AskTable,
    pub(crate) usage: PerPartition<Usage>,
    pub(crate) live: SerialMap<NodeId>,
    /// The table of Hadoop's map of the live containers.
    pub(crate) live_table: HashTable,
    pub(crate) last_serial: u32,
    pub(crate) reservation_count: u32,
    /// Set by the RM while it places the AM, and by the AM afterwards.
    pub(crate) blacklist: BTreeSet<Place>,
    /// Containers that are allocated, and that no AM heartbeat has acquired yet.
    pub(crate) uncollected: Vec<ContainerInfo>,
    pub(crate) unreported_completions: Vec<(ContainerId, ExitStatus)>,
    pub(crate) unsent_warnings: Vec<ContainerId>,
}

/// A recovered reservation counts as retried for a long time.
pub(crate) const RECOVERED_RENEWALS: u32 = 1 << 20;

pub(crate) type Age = (Millis, u32);

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) struct Usage {
    pub used: Resource,
    pub reserved: Resource,
    pub pending: Resource,
}

impl Empty for Usage {
    const EMPTY: &'static Self = &Self { used: Resource::ZERO, reserved: Resource::ZERO, pending: Resource::ZERO };
}

/// What is outstanding under one key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outstanding {
    pub key: RequestKey,
    pub size: Resource,
    pub count: u32,
    pub partition: PartitionId,
}

impl Attempt {
    pub(crate) fn new(id: AttemptId, state: AttemptState, owner: Owner, now: Millis) -> Self {
        Self {
            id,
            state,
            active: false,
            am_container: None,
            started: now,
            recovery_order: u32::MAX,
            owner,
            asks: AskTable::default(),
            usage: PerPartition::default(),
            live: SerialMap::default(),
            live_table: HashTable::default(),
            last_serial: 0,
            reservation_count: 0,
            blacklist: BTreeSet::new(),
            uncollected: Vec::new(),
            unreported_completions: Vec::new(),
            unsent_warnings: Vec::new(),
        }
    }

    /// Held-back applications are let run in this order.
    pub(crate) fn age(&self) -> Age {
        (self.started, self.recovery_order)
    }

    /// What the live containers hold, the AM's included.
    pub fn used(&self) -> Resource {
        self.usage.values().map(|usage| usage.used).sum()
    }

    pub fn used_in(&self, partition: PartitionId) -> Resource {
        self.usage[partition].used
    }

    /// What is allocated, and waits for the AM's next heartbeat.
    pub fn uncollected(&self) -> &[ContainerInfo] {
        &self.uncollected
    }

    pub fn reserved(&self) -> Resource {
        self.usage.values().map(|usage| usage.reserved).sum()
    }

    pub fn pending(&self) -> Resource {
        self.usage.values().map(|usage| usage.pending).sum()
    }

    /// Live containers, oldest first.
    pub fn containers(&self) -> impl DoubleEndedIterator<Item = (ContainerId, NodeId)> + '_ {
        self.live.iter().map(|(serial, &node)| (ContainerId { attempt: self.id, serial }, node))
    }

    pub fn container_count(&self) -> usize {
        self.live.len()
    }

    pub fn reserved_nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.asks.rows().iter().flat_map(|row| row.reservations.iter().copied()).take(self.reservation_count as usize)
    }

    /// Hadoop's count of re-reservations: how often this ask's reservations were retried since the latest was made.
    /// `None` for one that was recovered, whose past is not known.
    pub fn renewals(&self, key: RequestKey) -> Option<u32> {
        self.asks.row(key).map(|row| row.re_reservations).filter(|&count| count < RECOVERED_RENEWALS)
    }

    /// The unmet asks, in the order in which they are served.
    pub fn outstanding(&self) -> impl Iterator<Item = Outstanding> + '_ {
        self.asks.open_rows().filter_map(|row| row.outstanding())
    }

    /// Whether the AM's next heartbeat would bring it containers, completions or warnings.
    pub fn has_updates(&self) -> bool {
        !(self.uncollected.is_empty() && self.unreported_completions.is_empty() && self.unsent_warnings.is_empty())
    }

    pub(crate) fn waits_for_am(&self) -> bool {
        self.state == AttemptState::Scheduled
    }

    pub(crate) fn blacklists(&self, node: &Node) -> bool {
        !self.blacklist.is_empty()
            && (self.blacklist.contains(&Place::Node(node.id)) || self.blacklist.contains(&Place::Rack(node.rack)))
    }
}
