//! What the ResourceManager did with an input, in the order in which it did it.

use crate::{
    AppId, AppState, AttemptId, AttemptState, ContainerId, ContainerInfo, ContainerState, EndCause, Locality, Millis,
    NodeId, PartitionId, QueueId, Refusal, RequestKey, Resource, Rule,
};

/// A pass that explains itself names at most this many of a queue's applications that it is sure to pass over.
pub(crate) const TRACED_APPS: usize = 64;

/// Collects events. The caller drains it.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    pub events: Vec<Event>,
    /// Also record [`Event::Trace`]s. This changes no decision.
    pub explain: bool,
}

impl Journal {
    pub fn explaining() -> Self {
        Self { events: Vec::new(), explain: true }
    }

    pub(crate) fn record(&mut self, event: Event) {
        self.events.push(event);
    }

    #[inline]
    pub(crate) fn trace(&mut self, trace: impl FnOnce() -> Trace) {
        if self.explain {
            self.events.push(Event::Trace(Box::new(trace())));
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    NodeAdded {
        node: NodeId,
    },
    /// It is lost, unless `decommissioned`.
    NodeRemoved {
        node: NodeId,
        capacity: Resource,
        decommissioned: bool,
    },
    NodeDecommissioning {
        node: NodeId,
    },
    /// A decommissioning node's capacity has followed what it holds.
    NodeResized {
        node: NodeId,
        before: Resource,
        capacity: Resource,
    },
    QueueCreated {
        queue: QueueId,
    },
    /// FairScheduler: the queue was empty, and either undeclared or declared anew as the other kind.
    QueueRemoved {
        queue: QueueId,
    },
    QueuesRefreshed,
    AppState {
        app: AppId,
        state: AppState,
    },
    /// Followed by [`AppState::Failed`].
    AppRejected {
        app: AppId,
        refusal: Refusal,
    },
    /// The limits on AMs and running applications let the attempt compete for nodes.
    AppActivated {
        app: AppId,
    },
    AttemptState {
        attempt: AttemptId,
        state: AttemptState,
    },
    /// Followed by [`AttemptState::Failed`]. `counted` is whether it uses up one of the attempts.
    AttemptFailed {
        attempt: AttemptId,
        cause: AttemptFailure,
        counted: bool,
    },
    /// The total for a key was replaced. `size` is `asked` after normalisation.
    AskChanged {
        app: AppId,
        key: RequestKey,
        asked: Resource,
        size: Resource,
        before: u32,
        count: u32,
    },
    /// An AM's container is then acquired in the same input, and the RM launches it.
    Allocated {
        container: ContainerInfo,
        locality: Locality,
        from_reservation: bool,
    },
    Reserved {
        container: ContainerInfo,
    },
    Unreserved {
        container: ContainerInfo,
        cause: UnreserveCause,
    },
    Acquired {
        container: ContainerInfo,
    },
    /// The AM was handed a container that was already killed: "ACQUIRED at KILLED".
    DeadContainerDelivered {
        container: ContainerInfo,
    },
    /// Its node reported it running.
    Launched {
        container: ContainerInfo,
    },
    /// `node_freed` is false when the node stays charged until [`Event::NodeFreed`].
    Ended {
        container: ContainerInfo,
        from: ContainerState,
        cause: EndCause,
        node_freed: bool,
    },
    /// The node confirmed the exit of a container that the RM had ended earlier.
    NodeFreed {
        container: ContainerInfo,
    },
    /// The container ended before its AM collected it, so its ask counts again.
    RequestRestored {
        container: ContainerInfo,
    },
    /// The AM will be warned at its next heartbeat.
    MarkedForPreemption {
        container: ContainerInfo,
        kill_at: Millis,
        reason: PreemptionReason,
    },
    /// The mark lapsed, or the kill missed the container.
    Unmarked {
        container: ContainerInfo,
    },
    /// Lazy preemption will kill it when another container needs the room.
    MarkedKillable {
        container: ContainerInfo,
    },
    /// Hadoop would repeat this refused proposal for ever, and schedule nothing again. The model
    /// says so once, and carries on.
    SchedulerStuck {
        app: AppId,
        node: NodeId,
        size: Resource,
    },
    Trace(Box<Trace>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptFailure {
    AmContainerEnded(EndCause),
    /// The AM stopped heartbeating.
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnreserveCause {
    /// Nothing is asked for under its key any more.
    NoLongerNeeded,
    /// FairScheduler: a queue maximum, `maxAMShare` or strict locality now rules it out.
    OverLimit,
    /// Given up for room on this other node.
    TradedFor(NodeId),
    Preempted,
    AttemptEnded,
    NodeLost,
    /// CapacityScheduler: the node is being decommissioned, and has shrunk.
    NodeResized,
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PreemptionReason {
    /// Its queue holds more than its ideal share.
    OverIdealShare,
    /// Its queue holds more than its ideal share, and the queue's other containers were not enough.
    AmAsLastResort,
    /// It borrows a labelled node that is wanted by those with access to the label.
    BorrowedPartition,
    /// It stands in the way of this reservation.
    ForReservation(ContainerId),
    /// It stands in the way of this reservation of a queue with higher priority.
    ForQueuePriority(ContainerId),
    /// Another application or user of its own queue should have the room.
    WithinQueue,
    /// Balancing queues that already have their guarantees.
    Balancing,
    /// `am-share-after-preemption: enforce`.
    AmShare,
    /// `user-limit-after-shrink: repair`.
    UserLimitRepair,
    /// FairScheduler: this application is starved.
    Starved(AppId),
}

/// The reasoning behind the events around it.
#[derive(Clone, Debug, PartialEq)]
pub enum Trace {
    /// A scan for one ask begins, over these nodes in this order. Only with several candidates.
    Candidates {
        app: AppId,
        key: RequestKey,
        size: Resource,
        nodes: Vec<NodeId>,
    },
    /// A rule stopped the search. Without an application it stopped a whole queue or node.
    Skipped {
        app: Option<AppId>,
        node: Option<NodeId>,
        rule: Rule,
    },
    /// CapacityScheduler: the user limit that the next container or reservation has passed.
    WithinUserLimit(Rule),
    /// A proposal failed the check at commit. It still counts against the heartbeat's limits.
    ProposalRefused {
        app: AppId,
        node: NodeId,
        size: Resource,
        rule: Rule,
    },
    /// The reserved node still lacks the room.
    ReservationRenewed {
        container: ContainerInfo,
        free: Resource,
    },
    /// Trying this reservation gave nothing, and that ended its queue's turn (YARN-9598).
    TurnEnded {
        reservation: ContainerInfo,
    },
    PreemptionRound(PreemptionRound),
    /// FairScheduler: preemption sets out to make up these two deficits. Its marks follow.
    Starved {
        app: AppId,
        used: Resource,
        share: Resource,
        of_fair_share: Resource,
        of_min_share: Resource,
    },
}

/// One run of the CapacityScheduler's preemption monitor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PreemptionRound {
    /// `total_preemption_per_round` of the cluster.
    pub budget: Resource,
    pub shares: Vec<IdealShare>,
    /// In the order chosen, including those marked in earlier rounds.
    pub victims: Vec<ContainerId>,
    pub spared: Vec<(ContainerId, Spared)>,
    /// The first containers of each queue that must give room back, in the order of their turns, each with whether it is
    /// protected. The protected ones are moved behind all the others.
    pub line: Vec<(ContainerInfo, bool)>,
    /// Why the round ended early, without victims.
    pub abandoned: Option<RoundAborted>,
}

/// A fault in Hadoop 3.4 that ends a preemption round with an exception, before it warns or kills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoundAborted {
    /// `NullPointerException`: this parent has `auto-create-child-queue` and no child yet.
    ChildlessParent(QueueId),
    /// `ConcurrentModificationException`: borrowed containers made up all that this leaf had to give up in one
    /// partition, while it had more to give up in a later one.
    SeveralPartitions(QueueId),
}

/// A leaf queue's part in a preemption round.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IdealShare {
    pub queue: QueueId,
    pub partition: PartitionId,
    pub guarantee: Resource,
    pub used: Resource,
    /// What its active applications ask for, within their user limits.
    pub demand: Resource,
    pub ideal: Resource,
    /// What this round sets out to take, after the round cap and natural termination.
    pub to_reclaim: Resource,
    /// Above its ideal share, but within `max_ignored_over_capacity` of its guarantee.
    pub in_dead_zone: bool,
    pub preemption_disabled: bool,
}

/// Why a container was passed over although its turn had come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spared {
    /// `am-protection` covers the container.
    Protected,
    LargerThanBudget,
}
