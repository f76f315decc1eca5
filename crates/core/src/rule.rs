//! The rules that can keep an application waiting, with the numbers that they compared.

use crate::{AppId, FairRule, Locality, NodeId, PartitionId, QueueId, RequestKey, Resource};

/// Where a waiting application stands: see [`ResourceManager::diagnose`](crate::ResourceManager::diagnose).
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    /// The ask that is served first.
    pub key: RequestKey,
    pub size: Resource,
    pub count: u32,
    pub partition: PartitionId,
    pub for_am: bool,
    /// In order of precedence: the first that failed is the reason.
    pub checks: Vec<Check>,
}

impl Diagnosis {
    /// `None` means that nothing is in the way: the application waits for a heartbeat or its turn.
    pub fn obstacle(&self) -> Option<&Rule> {
        self.checks.iter().find(|check| !check.passed).map(|check| &check.rule)
    }
}

/// An application that competes with another for nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Competitor {
    pub app: AppId,
    /// Whether it is offered a node first.
    pub is_ahead: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub rule: Rule,
    pub passed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// Nodes that the ask may use must exist.
    HasNodes {
        partition: PartitionId,
        nodes: u32,
    },
    /// `max-parallel-apps` or `maxRunningApps` of a queue or, without one, of the user.
    MaxRunningApps {
        queue: Option<QueueId>,
        running: u32,
        limit: u32,
    },
    /// `used + am` must fit `limit`, which is `fraction` of `base`.
    QueueAmLimit {
        queue: QueueId,
        am: Resource,
        used: Resource,
        limit: Resource,
        base: Resource,
        fraction: f32,
    },
    /// `used + am` must fit `limit`, which is `guarantee × fraction × user_share × factor`.
    UserAmLimit {
        queue: QueueId,
        am: Resource,
        used: Resource,
        limit: Resource,
        guarantee: Resource,
        fraction: f32,
        user_share: f32,
        factor: f32,
    },
    /// The AM limits would pass now, but Hadoop applies them only when an attempt arrives or
    /// leaves, the cluster changes size, or the queues are refreshed.
    AwaitingActivation {
        queue: QueueId,
    },
    PartitionAccess {
        queue: QueueId,
        partition: PartitionId,
    },
    /// Some node that is open to the application must have `request` free. `roomiest` is the
    /// best of those; `reserved` counts nodes that have the room but are reserved for other asks.
    AnyNodeFits {
        request: Resource,
        roomiest: Option<(NodeId, Resource)>,
        reserved: u32,
        first_reserved: Option<NodeId>,
    },
    /// One of the nodes and racks that a strict ask names must have the room.
    NamedPlacesFit,
    /// `used + request` must fit the partition. Reservations count as used, though their nodes may have room.
    ClusterRoom {
        used: Resource,
        reserved: Resource,
        request: Resource,
        total: Resource,
    },
    /// An ask that is too large for the queue's room ends the queue's turn, so those behind it are never tried.
    AskAhead {
        app: AppId,
        limit: Box<Rule>,
    },
    /// `used + request` must fit the maximum of this queue, which may be an ancestor.
    QueueMaximum {
        queue: QueueId,
        used: Resource,
        request: Resource,
        maximum: Resource,
    },
    /// What the queue may reach just now: its maximum, or less when its parent has less left.
    QueueRoom {
        queue: QueueId,
        used: Resource,
        request: Resource,
        limit: Resource,
    },
    /// A less served queue is waiting for more than is left, and the rest is withheld for it.
    RoomWithheld {
        by: QueueId,
        withheld: Resource,
    },
    /// The user must not be above `limit` already. The size of the request plays no part.
    UserLimit {
        queue: QueueId,
        used: Resource,
        limit: Resource,
        basis: UserLimitBasis,
    },
    NodeHasRoom {
        request: Resource,
        free: Resource,
    },
    NodeLargeEnough {
        request: Resource,
        capacity: Resource,
    },
    NodeReserved {
        node: NodeId,
        holder: AppId,
    },
    NodeBlacklisted,
    NodeDecommissioning,
    /// The ask is for another partition than the node's.
    PartitionMatches {
        requested: PartitionId,
    },
    /// Delay scheduling: `level` is allowed only after more than `needed` missed offers.
    LocalityDelay {
        level: Locality,
        missed: u32,
        needed: u32,
    },
    /// The ask does not relax to this node.
    StrictLocality,
    /// A non-exclusive partition lends a node only after `needed` missed offers, and not to AMs.
    BorrowingDelay {
        missed: u32,
        needed: u32,
    },
    /// The application holds as many reservations as it may.
    EnoughReservations {
        reserved: u32,
        outstanding: u32,
    },
    /// Placing here means giving up a reservation of at least `needed`, and there is none.
    ReservationToTrade {
        needed: Resource,
    },
    Fair(FairRule),
}

/// How a user limit came about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UserLimitBasis {
    pub bound: UserLimitBound,
    pub guarantee: Resource,
    pub factor: f32,
    pub minimum_percent: f32,
    pub active_users: u32,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserLimitBound {
    /// The guarantee times `user-limit-factor`.
    Factor,
    /// The queue's maximum, as the factor is -1 or the guarantee is zero.
    QueueMaximum,
    /// An equal share among the active users.
    EqualShare,
    /// `minimum-user-limit-percent` of the queue's working size.
    MinimumPercent,
}
