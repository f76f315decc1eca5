//! Invariants, and the episodes in which they do not hold.

use strum::{IntoStaticStr, VariantArray};
use yarnscope_core::{AppId, ContainerInfo, Imbalance, Millis, NodeId, PartitionId, QueueId, Resource};
use yarnscope_pack::Pack;

use crate::WaitReason;

/// The start of one episode.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub time: Millis,
    /// The index of the step that reported it.
    pub step: u64,
    pub cause: Cause,
    pub breach: Breach,
}

yarnscope_pack::pack_by_copy!(Violation);

impl Violation {
    /// The invariant's stable name.
    pub fn invariant(&self) -> &'static str {
        match self.breach {
            Breach::AccountingMismatch(_) => "books-unbalanced",
            Breach::NodeOvercommitted { .. } => "node-overcommitted",
            Breach::ResourceLeaked { .. } => "resource-leaked",
            Breach::RequestLost { .. } => "request-lost",
            Breach::DeadContainerDelivered { .. } => "dead-container-delivered",
            Breach::DemandInflated { .. } => "demand-inflated",
            Breach::StarvedDespiteRoom { .. } => "starved-despite-room",
            Breach::Deadlocked { .. } => "wedged",
            Breach::SchedulerStuck { .. } => "scheduler-stuck",
            Breach::QueueOverMaximum { .. } => "queue-over-maximum",
            Breach::AmShareExceeded { .. } => "am-share-exceeded",
            Breach::UserOverLimit { .. } => "user-over-limit",
        }
    }

    /// Whether this is an excess that Hadoop allows on purpose, rather than a fault. Hadoop applies
    /// its limits when it grants, and takes nothing back when they fall.
    pub fn by_design(&self) -> bool {
        matches!(
            self.breach,
            Breach::QueueOverMaximum { .. } | Breach::AmShareExceeded { .. } | Breach::UserOverLimit { .. }
        )
    }
}

/// What does not hold, with the numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum Breach {
    AccountingMismatch(Imbalance),
    /// `allocated + unaccounted` exceeds `capacity` in the resource type `kind`. `culprit` runs although the RM has
    /// freed its room.
    NodeOvercommitted {
        node: NodeId,
        kind: usize,
        capacity: Resource,
        allocated: Resource,
        unaccounted: Resource,
        culprit: Option<ContainerInfo>,
    },
    /// The RM still counts a container that its node will never report again.
    ResourceLeaked {
        container: ContainerInfo,
    },
    /// The AM never got this container, and the RM no longer counts its request.
    RequestLost {
        container: ContainerInfo,
    },
    DeadContainerDelivered {
        container: ContainerInfo,
    },
    DemandInflated {
        app: AppId,
        group: usize,
        asked: u32,
        needed: u32,
    },
    /// No limit has been in the way for `threshold`, and `node` has `free`.
    StarvedDespiteRoom {
        app: AppId,
        request: Resource,
        node: NodeId,
        free: Resource,
        threshold: Millis,
    },
    /// For `threshold`, these applications have run no task: they hold `held`, and wait for each
    /// other to let go of it. `reason` is why the first of them waits.
    Deadlocked {
        apps: Vec<AppId>,
        reason: WaitReason,
        held: Resource,
        idle: Resource,
        threshold: Millis,
    },
    /// Hadoop would never get past this proposal.
    SchedulerStuck {
        app: AppId,
        node: NodeId,
        size: Resource,
    },
    QueueOverMaximum {
        queue: QueueId,
        partition: PartitionId,
        used: Resource,
        maximum: Resource,
    },
    AmShareExceeded {
        queue: QueueId,
        partition: PartitionId,
        used: Resource,
        limit: Resource,
    },
    /// The user is `app`'s.
    UserOverLimit {
        app: AppId,
        queue: QueueId,
        used: Resource,
        limit: Resource,
    },
}

/// Why an invariant broke, as the events show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Cause {
    /// The model is at fault, or the events show no known pattern.
    Unknown,
    /// The RM freed the node while a container that it had seen running was still alive.
    FreedBeforeExit,
    /// The RM freed the node of a container that was collected, but not yet reported running.
    AcquiredNeverSeenRunning,
    /// Lazy preemption granted a victim's room while the victim was still allocated.
    GrantedBeforeExit,
    /// A container vanished from its node's heartbeats.
    CompletionLost,
    /// A container was killed before its AM collected it.
    KilledBeforeAcquired,
    /// The AM's table still counts requests that were granted.
    RequestsNeverRemoved,
    /// The application's reservation renews itself, and the scan goes no further.
    ReservationStopsScan,
    /// The scan finds room for a reservation elsewhere, and the commit check refuses it.
    FulfilmentRefused,
    /// Another application's reservation uses up the queue's turn.
    ReservationEndsTurn,
    /// The scan proposes a node that is reserved, and the commit check refuses it.
    ProposalOnReservedNode,
    /// The application holds as many reservations as it may, which bars it from nodes with room too.
    ReservationBarsOtherNodes,
    /// A heartbeat may make any number of proposals, and the same one is refused every time.
    RefusedWithoutLimit,
    /// A limit fell below what was held, because the cluster shrank.
    ClusterShrank,
    /// A limit fell below what was held, because of a refresh.
    LimitLowered,
    /// Launchers hold what their children need.
    LauncherDeadlock,
    /// AMs hold what their own tasks need.
    AmsHoldTheRoom,
    /// The limit is checked before a grant, whatever its size.
    LastGrantOvershoots,
    /// A queue's first AM starts whatever the limit.
    FirstAmAlwaysStarts,
    /// A limit that follows the others' use or demand has fallen.
    ShareShrank,
    /// Preemption took the queue's tasks and left its AMs.
    KeptAfterPreemption,
}
