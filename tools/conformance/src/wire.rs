//! The parts of inputs, as they are written in a [`Script`](crate::Script).

use serde::{Deserialize, Serialize};
use yarnscope_core::{self as core, ExitStatus, Name, Resource};

/// The written form of the core's `T`.
pub(crate) trait Wire<T> {
    fn write(value: T) -> Self;
    fn read(self) -> T;
}

impl<T, W: Wire<T>> Wire<Vec<T>> for Vec<W> {
    fn write(values: Vec<T>) -> Self {
        values.into_iter().map(W::write).collect()
    }

    fn read(self) -> Vec<T> {
        self.into_iter().map(W::read).collect()
    }
}

pub(crate) type Amounts = [i64; Resource::MAX_TYPES];

/// The application, and the attempt's number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempt(u32, u32);

impl Wire<core::AttemptId> for Attempt {
    fn write(id: core::AttemptId) -> Self {
        Self(id.app.0, id.number)
    }

    fn read(self) -> core::AttemptId {
        core::AttemptId { app: core::AppId(self.0), number: self.1 }
    }
}

/// As [`Attempt`], then the serial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Container(u32, u32, u32);

impl Wire<core::ContainerId> for Container {
    fn write(id: core::ContainerId) -> Self {
        Self(id.app().0, id.attempt.number, id.serial)
    }

    fn read(self) -> core::ContainerId {
        core::ContainerId { attempt: Attempt(self.0, self.1).read(), serial: self.2 }
    }
}

/// A container and its `ContainerExitStatus`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Exit(Container, i32);

pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    match status {
        ExitStatus::Success => 0,
        ExitStatus::Failed => 1,
        ExitStatus::Aborted => -100,
        ExitStatus::Preempted => -102,
        ExitStatus::KilledByResourceManager => -106,
    }
}

impl Wire<(core::ContainerId, ExitStatus)> for Exit {
    fn write((id, status): (core::ContainerId, ExitStatus)) -> Self {
        Self(Container::write(id), exit_code(status))
    }

    fn read(self) -> (core::ContainerId, ExitStatus) {
        let named =
            [ExitStatus::Success, ExitStatus::Aborted, ExitStatus::Preempted, ExitStatus::KilledByResourceManager];
        (self.0.read(), named.into_iter().find(|&status| exit_code(status) == self.1).unwrap_or(ExitStatus::Failed))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Place {
    Node(u32),
    Rack(u32),
    Any,
}

impl Wire<core::Place> for Place {
    fn write(place: core::Place) -> Self {
        match place {
            core::Place::Node(node) => Self::Node(node.0),
            core::Place::Rack(rack) => Self::Rack(rack.0),
            core::Place::Any => Self::Any,
        }
    }

    fn read(self) -> core::Place {
        match self {
            Self::Node(node) => core::Place::Node(core::NodeId(node)),
            Self::Rack(rack) => core::Place::Rack(core::RackId(rack)),
            Self::Any => core::Place::Any,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ask {
    priority: i32,
    request_id: i32,
    place: Place,
    size: Amounts,
    count: u32,
    relax_locality: bool,
    partition: Option<u32>,
}

impl Wire<core::Ask> for Ask {
    fn write(ask: core::Ask) -> Self {
        Self {
            priority: ask.key.priority,
            request_id: ask.key.request_id,
            place: Place::write(ask.place),
            size: ask.size.0,
            count: ask.count,
            relax_locality: ask.relax_locality,
            // Hadoop refuses a label on any other row, where the core ignores it.
            partition: ask.partition.filter(|_| ask.place == core::Place::Any).map(|partition| partition.0),
        }
    }

    fn read(self) -> core::Ask {
        core::Ask {
            key: core::RequestKey { priority: self.priority, request_id: self.request_id },
            place: self.place.read(),
            size: Resource(self.size),
            count: self.count,
            relax_locality: self.relax_locality,
            partition: self.partition.map(core::PartitionId),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Submission {
    app: u32,
    name: Name,
    user: Name,
    groups: Vec<Name>,
    queue: Name,
    priority: Option<i32>,
    partition: Option<u32>,
    am: Option<Amounts>,
    max_attempts: Option<u32>,
}

impl Wire<core::Submission> for Submission {
    fn write(submission: core::Submission) -> Self {
        let core::Submission { app, name, user, groups, queue, priority, partition, am, max_attempts } = submission;
        let (partition, am) = (partition.map(|partition| partition.0), am.map(|size| size.0));
        Self { app: app.0, name, user, groups, queue, priority, partition, am, max_attempts }
    }

    fn read(self) -> core::Submission {
        let Self { app, name, user, groups, queue, priority, partition, am, max_attempts } = self;
        let (partition, am) = (partition.map(core::PartitionId), am.map(Resource));
        core::Submission { app: core::AppId(app), name, user, groups, queue, priority, partition, am, max_attempts }
    }
}

/// As much as Hadoop's recovery can restore.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecoveredApp {
    submission: Submission,
    registered: bool,
    /// The AM's comes first.
    containers: Vec<Held>,
}

impl RecoveredApp {
    pub fn can_hold(app: &core::RecoveredApp) -> bool {
        Self::write(app.clone()).read() == *app
    }
}

impl Wire<core::RecoveredApp> for RecoveredApp {
    fn write(app: core::RecoveredApp) -> Self {
        let registered = app.stage == core::Stage::Registered;
        Self { submission: Wire::write(app.submission), registered, containers: Wire::write(app.containers) }
    }

    fn read(self) -> core::RecoveredApp {
        core::RecoveredApp {
            submission: self.submission.read(),
            stage: if self.registered { core::Stage::Registered } else { core::Stage::Submitted },
            containers: self.containers.read(),
            borrowing: Vec::new(),
            reservations: Vec::new(),
            asks: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Held {
    id: Container,
    node: u32,
    priority: i32,
    request_id: i32,
    size: Amounts,
}

impl Wire<core::ContainerInfo> for Held {
    fn write(core::ContainerInfo { id, node, key, size, .. }: core::ContainerInfo) -> Self {
        Self { id: Wire::write(id), node: node.0, priority: key.priority, request_id: key.request_id, size: size.0 }
    }

    fn read(self) -> core::ContainerInfo {
        let key = core::RequestKey { priority: self.priority, request_id: self.request_id };
        let (node, size) = (core::NodeId(self.node), Resource(self.size));
        core::ContainerInfo { id: self.id.read(), node, key, size, is_am: key == core::RequestKey::AM }
    }
}
