//! One step of a run, and what happened in it outside the ResourceManager.

use yarnscope_core::{
    AppId, AttemptId, ContainerId, ContainerInfo, Event, ExitStatus, Input, Millis, NodeId, Reply, Resource,
};

use crate::Violation;

/// One input to the RM with its immediate consequences, or one act of a NodeManager, an AM or the
/// world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// From 0: how many steps came before.
    pub index: u64,
    pub time: Millis,
    pub exchange: Option<Exchange>,
    /// What the RM did with the input.
    pub events: Vec<Event>,
    /// What NodeManagers and AMs did; with an exchange, on reading the reply.
    pub world: Vec<WorldEvent>,
    /// Violations that begin with this step.
    pub violations: Vec<Violation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub input: Input,
    pub reply: Reply,
}

impl Step {
    pub(crate) fn clear(&mut self) {
        self.exchange = None;
        self.events.clear();
        self.world.clear();
        self.violations.clear();
    }

    /// Whether there is nothing to tell, as in most heartbeats. Traces do not count.
    pub fn is_quiet(&self) -> bool {
        self.world.is_empty()
            && self.violations.is_empty()
            && self.events.iter().all(|event| matches!(event, Event::Trace(_)))
            && !matches!(self.exchange, Some(Exchange { reply: Reply::Refused(_), .. }))
    }
}

/// The node whose allocations or reservation an event changes.
pub(crate) fn node_of(event: &Event) -> Option<NodeId> {
    match *event {
        Event::NodeAdded { node }
        | Event::NodeRemoved { node, .. }
        | Event::NodeDecommissioning { node }
        | Event::NodeResized { node, .. } => Some(node),
        Event::Allocated { container, .. }
        | Event::Reserved { container }
        | Event::Unreserved { container, .. }
        | Event::Ended { container, .. }
        | Event::NodeFreed { container }
        | Event::Unmarked { container }
        | Event::MarkedKillable { container } => Some(container.node),
        _ => None,
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum WorldEvent {
    /// The NodeManager started the process.
    Launched {
        container: ContainerInfo,
    },
    /// The launch waits for devices; `free` is what the running processes leave.
    LaunchQueued {
        container: ContainerInfo,
        free: Resource,
    },
    LaunchFailed {
        container: ContainerInfo,
        cause: LaunchFailure,
    },
    /// The processes need `running`, which is more memory than the node has, so its kernel kills this one.
    OutOfMemory {
        container: ContainerInfo,
        running: Resource,
    },
    KillDelivered {
        container: ContainerInfo,
        exit_at: Millis,
    },
    TokenRevoked {
        node: NodeId,
        container: ContainerId,
    },
    /// The process is gone, and its node reports that at once.
    Exited {
        container: ContainerInfo,
        status: ExitStatus,
        ran: Millis,
    },
    /// The heartbeat left out this exit.
    CompletionDropped {
        container: ContainerInfo,
    },
    /// The machine stopped, and these processes with it.
    NodeDown {
        node: NodeId,
        containers: Vec<ContainerInfo>,
    },
    /// The AM sent its table's total for a group, while it lacked `needed` containers.
    AskSent {
        app: AppId,
        group: usize,
        count: u32,
        needed: u32,
    },
    /// The AM learnt that a task succeeded.
    TaskFinished {
        container: ContainerInfo,
    },
    /// The AM learnt that a container ended before its work was done.
    TaskLost {
        container: ContainerInfo,
        status: ExitStatus,
        retry: bool,
    },
    /// The AM heard nothing from the task for this long, and gives it up.
    TaskTimedOut {
        container: ContainerInfo,
        silent: Millis,
        retry: bool,
    },
    /// The AM will hand the container back in its next call.
    Releasing {
        container: ContainerInfo,
        reason: ReleaseReason,
    },
    /// A batch of tasks reached a pool.
    BatchArrived {
        app: AppId,
        group: usize,
        tasks: u32,
    },
    Flexed {
        app: AppId,
        group: usize,
        from: u32,
        to: u32,
    },
    AmPaused {
        app: AppId,
        until: Option<Millis>,
    },
    AmResumed {
        attempt: AttemptId,
    },
    /// Accompanies the child's submission.
    ChildSubmitted {
        launcher: AppId,
        child: AppId,
    },
    /// This one of the scenario's events found nothing to act on.
    EventMissed {
        event: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchFailure {
    /// The running processes leave only this much.
    NoDevices {
        free: Resource,
    },
    TokenRevoked,
    NodeDown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReleaseReason {
    /// It was granted beyond what the AM needs.
    Surplus,
    /// A pool had no task for it.
    Idle,
    FlexedDown,
}
