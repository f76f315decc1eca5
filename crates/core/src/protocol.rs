//! What a ResourceManager is told, and what it answers. This stays close to YARN's protocols.

use std::sync::Arc;

use yarnscope_pack::Pack;

use crate::{
    AppId, AttemptId, Config, ContainerId, ContainerInfo, ExitStatus, Millis, Name, NodeId, PartitionId, QueueId,
    RackId, Recovery, RequestKey, Resource,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    RegisterNode(NodeRegistration),
    NodeHeartbeat(NodeHeartbeat),
    /// The node has missed enough heartbeats for multi-node placement to pass it over.
    NodeSilent(NodeId),
    /// The node's liveness timer ran out.
    ExpireNode(NodeId),
    /// `yarn rmadmin -refreshNodes -g`. Without a timeout the node may wait for ever.
    Decommission {
        node: NodeId,
        timeout: Option<Millis>,
    },
    Submit(Box<Submission>),
    KillApp(AppId),
    /// The attempt's AM has started. An unmanaged AM may register as soon as it is accepted.
    RegisterAm(AttemptId),
    Allocate(AllocateRequest),
    /// The AM unregisters. A managed attempt then finishes when its container exits.
    FinishAm(AttemptId),
    /// The AM's liveness timer ran out.
    ExpireAttempt(AttemptId),
    /// A container was collected, but never reported running.
    ExpireContainer(ContainerId),
    Tick(Timer),
    /// `yarn rmadmin -refreshQueues`, or a reload of the allocation file.
    Refresh(Arc<Config>),
    /// A work-preserving restart that takes no time. Beyond a refresh, it forgets the reservations, and
    /// reads the settings of multi-node placement and those of the FairScheduler in `yarn-site.xml`.
    Restart(Arc<Config>),
    /// Follows the registration of the nodes.
    Recover(Box<Recovery>),
}

/// A thread of the ResourceManager that wakes by itself. Ticks due in one instant run in this
/// order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub enum Timer {
    /// Something is due: see [`ResourceManager::next_deadline`](crate::ResourceManager::next_deadline).
    Deadline,
    /// The multi-node sorting policy re-sorts the nodes.
    SortNodes,
    /// The CapacityScheduler's preemption monitor.
    PreemptionMonitor,
    /// The FairScheduler refreshes demand and shares, and looks for starved applications.
    FairUpdate,
    /// The watcher of the FairScheduler's allocation file removes empty dynamic queues.
    AllocationCheck,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeRegistration {
    pub node: NodeId,
    /// Decides ties, as Hadoop's `NodeId` does. The port is always [`Self::PORT`].
    pub host: Name,
    pub rack: RackId,
    pub partition: PartitionId,
    pub capacity: Resource,
    /// Only then does the RM keep the applications that have run on it, for which a decommissioning node waits.
    pub may_decommission: bool,
}

impl NodeRegistration {
    pub const PORT: i32 = 8041;
}

/// A real NodeManager lists all its containers every time; this holds what changed in that list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeHeartbeat {
    pub node: NodeId,
    /// Listed as running for the first time.
    pub started: Vec<ContainerId>,
    pub completed: Vec<(ContainerId, ExitStatus)>,
    /// Listed as running before, and now missing without a word.
    pub vanished: Vec<ContainerId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Submission {
    pub app: AppId,
    pub name: Name,
    pub user: Name,
    /// The primary group first.
    pub groups: Vec<Name>,
    /// A leaf's name or a full path. `default` counts as naming none.
    pub queue: Name,
    /// `None` takes the queue's default.
    pub priority: Option<i32>,
    /// The label of the AM and of asks that name none. `None` takes the queue's default.
    pub partition: Option<PartitionId>,
    /// `None` for an unmanaged AM.
    pub am: Option<Resource>,
    pub max_attempts: Option<u32>,
}

/// An AM's heartbeat.
#[derive(Clone, Debug, PartialEq)]
pub struct AllocateRequest {
    pub attempt: AttemptId,
    pub asks: Vec<Ask>,
    pub release: Vec<ContainerId>,
    pub blacklist_additions: Vec<Place>,
    pub blacklist_removals: Vec<Place>,
}

/// A `ResourceRequest`. Its count replaces the RM's count for the same key and place, and the
/// count for [`Place::Any`] is the total.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ask {
    pub key: RequestKey,
    pub place: Place,
    pub size: Resource,
    pub count: u32,
    /// Whether a container may be placed at this level when the narrower ones cannot be met.
    pub relax_locality: bool,
    /// Read on [`Place::Any`] only.
    pub partition: Option<PartitionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub enum Place {
    Node(NodeId),
    Rack(RackId),
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Done,
    Heartbeat(HeartbeatReply),
    Allocate(AllocateReply),
    /// The input had no effect, other than failing a submitted application.
    Refused(Refusal),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeartbeatReply {
    /// Containers to stop. A NodeManager ignores those that it does not know.
    pub kill: Vec<ContainerId>,
    /// Containers that must never be launched, under `revoke-token`.
    pub revoke: Vec<ContainerId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AllocateReply {
    pub allocated: Vec<ContainerInfo>,
    /// Includes containers that were killed before this AM collected them.
    pub completed: Vec<(ContainerId, ExitStatus)>,
    /// Containers that will be preempted unless the AM releases them.
    pub preemption_warnings: Vec<ContainerId>,
    pub headroom: Resource,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// The node is not registered, or was lost.
    UnknownNode,
    /// The application or attempt does not exist, or is in no state for this input.
    UnknownAttempt,
    /// The node or application id is taken.
    Duplicate,
    AboveMaximumAllocation {
        request: Resource,
        maximum: Resource,
    },
    LabelNotAccessible {
        queue: QueueId,
        partition: PartitionId,
    },
    UnknownQueue {
        name: Name,
    },
    /// Several queues have this short name.
    AmbiguousQueue {
        name: Name,
    },
    NotALeaf {
        queue: QueueId,
    },
    QueueStopped {
        queue: QueueId,
    },
    /// FairScheduler: no ACL of the queue or above it names the user.
    AccessDenied {
        queue: QueueId,
    },
    /// FairScheduler: the queue's maximum is zero in a type that is requested.
    ZeroQueueMaximum {
        queue: QueueId,
        request: Resource,
        maximum: Resource,
    },
    ClusterApplicationLimit {
        limit: u32,
    },
    QueueApplicationLimit {
        queue: QueueId,
        limit: u32,
    },
    UserApplicationLimit {
        queue: QueueId,
        limit: u32,
    },
    /// A mapping or placement rule rejected the application, or none placed it.
    RejectedByPlacement,
    /// The parent may create no more queues.
    QueueNotCreated {
        parent: QueueId,
    },
    /// A refresh tried to remove, or turn into a parent, a queue that is not stopped and empty.
    QueueInUse {
        queue: QueueId,
    },
    /// A refresh tried to lower a queue's maximum allocation.
    MaximumAllocationLowered {
        queue: QueueId,
    },
    /// A refresh tried to start a queue under a stopped parent.
    ParentStopped {
        queue: QueueId,
    },
    /// A refresh found a managed parent's leaves holding more than it may promise.
    ManagedLeavesExceedParent {
        queue: QueueId,
    },
    /// A refresh tried to change the scheduler.
    SchedulerChanged,
    /// An earlier refresh added this queue and was then refused. Hadoop still takes it for running.
    OrphanedQueue {
        path: Name,
    },
}
