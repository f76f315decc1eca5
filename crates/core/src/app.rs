//! The ResourceManager's books for one application and its current attempt.

use crate::{AppId, AttemptId, ContainerId, Millis, Name, NodeId, PartitionId, QueueId, RequestKey, Resource};

/// Hadoop's states that last beyond one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AppState {
    /// Until its AM registers, and again between attempts.
    Accepted,
    Running,
    /// The AM has unregistered, and its container has yet to exit.
    Finishing,
    Finished,
    Failed,
    Killed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttemptState {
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

#[derive(Clone, Debug, PartialEq)]
pub struct App {
    pub id: AppId,
    /// Hadoop's application number: from 1, in order of submission, refused ones included.
    pub sequence: u32,
    pub user: Name,
    /// `None` if it was rejected.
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
    /// Until the application ends.
    pub attempt: Option<Box<Attempt>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub id: AttemptId,
    pub state: AttemptState,
    /// Past the limits on AMs and running applications.
    pub active: bool,
    pub am_container: Option<ContainerId>,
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
    /// Held by live containers, the AM's included.
    pub fn used(&self) -> Resource {
        unimplemented!()
    }
    pub fn reserved(&self) -> Resource {
        unimplemented!()
    }
    /// Live containers, oldest first.
    pub fn containers(&self) -> impl ExactSizeIterator<Item = (ContainerId, NodeId)> + '_ {
        std::iter::empty()
    }
    pub fn reserved_nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::empty()
    }
    /// In the order served.
    pub fn outstanding(&self) -> impl Iterator<Item = Outstanding> + '_ {
        std::iter::empty()
    }
    /// Whether the AM's next heartbeat would bring it containers, completions or warnings.
    pub fn has_news(&self) -> bool {
        unimplemented!()
    }
}
