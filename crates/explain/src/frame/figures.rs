//! The numbers behind the rows of queues and applications, without names or words, so that they can be kept.

use serde::{Deserialize, Serialize};
use yarnscope_core::{App, Attempt, PartitionId, QueueState, QueueView, RequestKey, Resource};
use yarnscope_view::AppState;

use crate::describe::{Describer, app_state};

/// One queue in one partition. Amounts are of the type of resource that is shown.
#[derive(Serialize, Deserialize)]
pub(super) struct QueueFigures {
    pub id: u32,
    pub parent: u32,
    pub partition: usize,
    pub is_leaf: bool,
    pub is_stopped: bool,
    pub used: i64,
    pub reserved: i64,
    pub pending: i64,
    pub guarantee: i64,
    pub maximum: i64,
    pub fair_share: Option<i64>,
}

/// The queue tree at one moment.
#[derive(Serialize, Deserialize)]
pub(super) struct TreeFigures {
    /// How many queues there are, root among them.
    pub count: usize,
    /// By partition.
    pub totals: Vec<i64>,
    /// Each parent before its children, in every partition in which it has or uses room. Root is left out.
    pub queues: Vec<QueueFigures>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct AppFigures {
    pub id: u32,
    pub state: AppState,
    pub has_ended: bool,
    pub queue: Option<u32>,
    pub containers: u32,
    pub used: i64,
    pub reserved: i64,
    pub preempted: u32,
    pub first_ask: Option<AskFigures>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct AskFigures {
    pub priority: i32,
    pub is_am: bool,
    pub count: u32,
    pub size: [i64; Resource::MAX_TYPES],
}

impl TreeFigures {
    pub fn of(describer: Describer, kind: usize) -> Self {
        let ids = describer.rm.queues();
        let (mut totals, mut queues) = (Vec::new(), Vec::new());
        for partition in describer.partitions() {
            let total = describer.rm.partition_total(partition);
            let lists_all =
                partition == PartitionId::DEFAULT && (!total.is_zero() || describer.partitions().count() == 1);
            let has_room = |view: &QueueView| !(view.used + view.reserved + view.pending + view.guarantee).is_zero();
            let views = ids.iter().skip(1).map(|&queue| describer.rm.queue(queue, partition));
            queues.extend(views.filter(|view| lists_all || has_room(view)).map(|view| QueueFigures {
                id: view.id.0,
                parent: view.parent.map_or(0, |parent| parent.0),
                partition: partition.index(),
                is_leaf: view.leaf,
                is_stopped: view.state != QueueState::Running,
                used: view.used[kind],
                reserved: view.reserved[kind],
                pending: view.pending[kind],
                guarantee: view.guarantee[kind],
                maximum: view.maximum[kind],
                fair_share: view.fair.map(|fair| fair.instantaneous[kind]),
            }));
            totals.push(total[kind]);
        }
        Self { count: ids.len(), totals, queues }
    }
}

impl AppFigures {
    pub fn of(app: &App, kind: usize) -> Self {
        let attempt = app.attempt.as_deref();
        Self {
            id: app.id.0,
            state: app_state(app.state),
            has_ended: app.state.is_final(),
            queue: app.queue.map(|queue| queue.0),
            containers: attempt.map_or(0, |attempt| attempt.container_count() as u32),
            used: attempt.map_or(Resource::ZERO, Attempt::used)[kind],
            reserved: attempt.map_or(Resource::ZERO, Attempt::reserved)[kind],
            preempted: app.preempted,
            first_ask: attempt
                .and_then(|attempt| attempt.outstanding().next())
                .map(|ask| AskFigures::new(ask.key, ask.count, ask.size)),
        }
    }
}

impl AskFigures {
    pub fn new(key: RequestKey, count: u32, size: Resource) -> Self {
        Self { priority: key.priority, is_am: key == RequestKey::AM, count, size: size.0 }
    }
}
