//! The state of a run at one moment.

use serde::Serialize;
use yarnscope_core::{AppId, NodeId, QueueId, Resource};

use super::{Amounts, VERSION};
use crate::describe::{Describer, app_state};

/// Everything about a run at one moment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct State {
    /// Of this format.
    pub version: u32,
    /// Virtual time.
    pub time_ms: u64,
    /// `idle`, `until` or `limit`; `None` before the end.
    pub stopped: Option<String>,
    /// In the order listed.
    pub apps: Vec<App>,
    /// Each parent before its children.
    pub queues: Vec<Queue>,
    /// In the order listed.
    pub nodes: Vec<Node>,
    /// Faults, one for each episode.
    pub violations: Vec<Violation>,
    /// Limits that were passed in a way that Hadoop allows by design.
    pub excesses: Vec<Violation>,
}

/// An application.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct App {
    /// As in the scenario.
    pub name: String,
    /// The full path or, while it is in no queue, the name that it gives.
    pub queue: String,
    /// Who submits it.
    pub user: String,
    /// Hadoop's word. `NEW` until it is submitted.
    pub state: String,
    /// The number of the current attempt.
    pub attempt: Option<u32>,
    /// Live containers, the AM's included.
    pub containers: u32,
    /// Containers that the ResourceManager counts as asked for.
    pub pending: u32,
    /// Held by `containers`.
    pub used: Amounts,
    /// Held by reservations.
    pub reserved: Amounts,
    /// Containers killed by preemption, AMs included.
    pub preempted: u32,
    /// AMs killed by preemption.
    pub am_preempted: u32,
    /// When it was submitted.
    pub submitted_ms: Option<u64>,
    /// When its AM first registered.
    pub started_ms: Option<u64>,
    /// When it finished, failed or was killed.
    pub finished_ms: Option<u64>,
    /// Why its first outstanding ask is not met, or what else keeps it from running.
    pub waiting: Option<Waiting>,
    /// Time spent waiting so far, by reason.
    pub waited: Vec<Waited>,
}

/// Why an application waits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Waiting {
    /// A stable name, such as `queue-am-limit`.
    pub reason: String,
    /// The limit and its arithmetic. The wording may change.
    pub message: String,
    /// The settings that bind.
    pub properties: Vec<String>,
}

/// Time spent waiting for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Waited {
    /// As in [`Waiting`].
    pub reason: String,
    /// How long.
    pub ms: u64,
}

/// A queue, over all partitions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Queue {
    /// Such as `root.etl`.
    pub path: String,
    /// Whether it takes applications.
    pub leaf: bool,
    /// Held by containers.
    pub used: Amounts,
    /// Held by reservations.
    pub reserved: Amounts,
    /// Asked for.
    pub pending: Amounts,
    /// The effective capacity, or `minResources`.
    pub guarantee: Amounts,
    /// The most that it may hold.
    pub maximum: Amounts,
    /// Charged to AMs.
    pub am_used: Amounts,
    /// The most that its AMs may hold in the default partition, if it has such a limit.
    pub am_limit: Option<Amounts>,
    /// The instantaneous share. Zero under the CapacityScheduler.
    pub fair_share: Amounts,
}

/// A node.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Node {
    /// As in the scenario.
    pub name: String,
    /// Whether the ResourceManager counts it as part of the cluster.
    pub registered: bool,
    /// How many containers the ResourceManager charges to it.
    pub containers: u32,
    /// What those hold.
    pub booked: Amounts,
    /// What its NodeManager really runs.
    pub running: Amounts,
    /// The application that has reserved it.
    pub reserved_for: Option<String>,
}

/// The start of an episode in which an invariant does not hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Violation {
    /// A stable name, such as `node-overcommitted`.
    pub invariant: String,
    /// A stable name, such as `freed-before-exit`.
    pub cause: String,
    /// When it began.
    pub time_ms: u64,
    /// What is wrong, with the numbers. The wording may change.
    pub message: String,
}

impl Describer<'_> {
    pub fn state(&self) -> State {
        let violations = |by_design| {
            let chosen = self.sim.violations().iter().filter(|violation| violation.by_design() == by_design);
            chosen.map(|violation| self.violation_state(violation)).collect()
        };
        State {
            version: VERSION,
            time_ms: self.sim.now(),
            stopped: self.sim.stopped().map(|stop| stop.into_str().into()),
            apps: (0..self.scenario.apps.len()).map(|index| self.app_json(AppId::from_index(index))).collect(),
            queues: self.rm.queues().into_iter().map(|queue| self.queue_json(queue)).collect(),
            nodes: (0..self.scenario.nodes.len()).map(|index| self.node_json(NodeId::from_index(index))).collect(),
            violations: violations(false),
            excesses: violations(true),
        }
    }

    pub fn app_json(&self, id: AppId) -> App {
        let app = self.rm.app(id);
        let attempt = app.and_then(|app| app.attempt.as_deref());
        let waited = self.sim.waited(id).into_iter();
        App {
            name: self.app(id).into(),
            queue: self.path_of(id),
            user: self.scenario.apps[id.index()].user.to_string(),
            state: app.map_or("NEW", |app| app_state(app.state).into()).into(),
            attempt: attempt.map(|attempt| attempt.id.number),
            containers: attempt.map_or(0, |attempt| attempt.container_count() as u32),
            pending: attempt
                .map_or(0, |attempt| attempt.outstanding().fold(0, |sum, ask| ask.count.saturating_add(sum))),
            used: self.amounts(attempt.map_or(Resource::ZERO, |attempt| attempt.used())),
            reserved: self.amounts(attempt.map_or(Resource::ZERO, |attempt| attempt.reserved())),
            preempted: app.map_or(0, |app| app.preempted),
            am_preempted: app.map_or(0, |app| app.am_preempted),
            submitted_ms: app.map(|app| app.submitted),
            started_ms: app.and_then(|app| app.started),
            finished_ms: app.and_then(|app| app.finished),
            waiting: self.sim.wait(id).map(|wait| {
                let (message, properties) = self.cause_of(id, &wait);
                Waiting { reason: wait.reason().into_str().into(), message, properties }
            }),
            waited: waited.map(|(reason, ms)| Waited { reason: reason.into_str().into(), ms }).collect(),
        }
    }

    pub fn queue_json(&self, id: QueueId) -> Queue {
        let view = self.rm.queue(id, Default::default());
        let figure = |figure| self.amounts(self.across_partitions(id, figure));
        Queue {
            path: view.path.to_string(),
            leaf: view.leaf,
            used: figure(|view| view.used),
            reserved: figure(|view| view.reserved),
            pending: figure(|view| view.pending),
            guarantee: figure(|view| view.guarantee),
            maximum: figure(|view| view.maximum),
            am_used: figure(|view| view.am_used),
            am_limit: view.am_limit.map(|limit| self.amounts(limit)),
            fair_share: self.amounts(view.fair.map_or(Resource::ZERO, |fair| fair.instantaneous)),
        }
    }

    pub fn node_json(&self, id: NodeId) -> Node {
        let node = self.rm.node(id);
        let reservation = node.and_then(|node| node.reservation.as_ref());
        Node {
            name: self.node(id).into(),
            registered: node.is_some(),
            containers: node.map_or(0, |node| node.containers.len() as u32),
            booked: self.amounts(node.map_or(Resource::ZERO, |node| node.allocated)),
            running: self.amounts(self.sim.node_manager(id).running()),
            reserved_for: reservation.map(|reservation| self.app(reservation.info.id.app()).into()),
        }
    }

    fn violation_state(&self, violation: &yarnscope_sim::Violation) -> Violation {
        Violation {
            invariant: violation.invariant().into(),
            cause: violation.cause.into_str().into(),
            time_ms: violation.time,
            message: self.violation_message(violation),
        }
    }
}
