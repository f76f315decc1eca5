//! Containers, as the ResourceManager knows them.

use yarnscope_pack::Pack;

use crate::asks::Relax;
use crate::{ContainerId, ContainerRecord, Millis, NodeId, PartitionId, QueueId, RequestKey, Resource, UserId};

/// What never changes about a container.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub struct ContainerInfo {
    pub id: ContainerId,
    pub node: NodeId,
    pub key: RequestKey,
    pub size: Resource,
    pub is_am: bool,
}

/// A container that is charged to a node.
#[derive(Clone, Debug, PartialEq, Pack)]
pub struct Container {
    pub info: ContainerInfo,
    /// A final state means that the RM has ended the container, and waits for the node to confirm the exit.
    pub state: ContainerState,
    /// When it was allocated or, before that, reserved.
    pub created: Millis,
    /// The label that was asked for, which differs from the node's when that is borrowed.
    pub requested_partition: PartitionId,
    pub locality: Locality,
    /// When preemption may kill it at the earliest, while it is marked.
    pub kill_at: Option<Millis>,
    /// Lazy preemption will kill it when another container needs the room.
    pub killable: bool,
    /// Whether its node has reported it running.
    pub seen_running: bool,
    pub(crate) owner: Owner,
    pub(crate) relax: Relax,
    /// Whether it still counts against its queue and user.
    pub(crate) charged_to_queue: bool,
    pub(crate) from_reservation: bool,
    /// Whether it, or the reservation that it came from, borrowed a labelled node for an unlabelled ask.
    pub(crate) borrows: bool,
    /// Whether its queues and the monitor know it as killable, and not just its node.
    pub(crate) killable_in_queue: bool,
}

impl ContainerRecord for Container {
    fn id(&self) -> ContainerId {
        self.info.id
    }
}

/// Who is charged for a container. Under `wait-everywhere` the charge outlives the application.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) struct Owner {
    pub queue: QueueId,
    pub user: UserId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack)]
pub enum ContainerState {
    Reserved,
    Allocated,
    /// Collected by its AM.
    Acquired,
    /// Reported running by its node.
    Running,
    Completed,
    Released,
    Killed,
    Expired,
}

impl ContainerState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Completed | Self::Released | Self::Killed | Self::Expired)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack)]
pub enum Locality {
    NodeLocal,
    RackLocal,
    OffSwitch,
}

/// Hadoop's `ContainerExitStatus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pack)]
pub enum ExitStatus {
    /// 0.
    Success,
    /// 1: the process failed, or could not be launched.
    Failed,
    /// -100: released, expired or lost.
    Aborted,
    /// -102.
    Preempted,
    /// -106: stopped by its NodeManager on the RM's order.
    KilledByResourceManager,
}

/// Why the RM ended a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EndCause {
    /// Its node reported the exit.
    Exited(ExitStatus),
    /// It vanished from its node's heartbeats.
    Vanished,
    ReleasedByAm,
    Preempted,
    /// Its attempt finished, failed or was killed.
    AttemptEnded,
    NodeLost,
    NeverLaunched,
}

impl EndCause {
    pub fn state(self) -> ContainerState {
        match self {
            Self::Exited(_) | Self::Vanished => ContainerState::Completed,
            Self::ReleasedByAm => ContainerState::Released,
            Self::Preempted | Self::AttemptEnded | Self::NodeLost => ContainerState::Killed,
            Self::NeverLaunched => ContainerState::Expired,
        }
    }

    /// What the AM is told.
    pub fn exit_status(self) -> ExitStatus {
        match self {
            Self::Exited(status) => status,
            Self::Preempted => ExitStatus::Preempted,
            _ => ExitStatus::Aborted,
        }
    }
}
