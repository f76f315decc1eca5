//! The applications of a leaf queue, and the order in which they are served.

use std::cmp::{Ordering, Reverse};

use super::CapacityScheduler;
use super::users::LeafUsers;
use crate::books::{Books, Context};
use crate::config::AppOrdering;
use crate::{AppId, Attempt, Container, Pack, PartitionId, QueueId, Resource};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Leaf {
    /// In scheduling order, as of the last [`CapacityScheduler::reorder_apps`].
    pub active: Vec<AppId>,
    /// Kept out by an AM limit, in order of activation.
    pub pending: Vec<AppId>,
    /// Kept out by `max-parallel-apps`, oldest first.
    pub held_back: Vec<AppId>,
    pub users: LeafUsers,
    /// What the queue could reach when a pass last looked at one of its applications.
    pub current_limit: Resource,
    /// The most applications, in all and of one user, as of when the shares were last computed.
    pub application_limits: (u32, u32),
    /// Hadoop's `PreemptionManager` learns of a created queue only at the next refresh.
    pub saw_refresh: bool,
    /// Applications whose place in the fair order is out of date.
    pub moved: Vec<AppId>,
    /// Applications that were activated after their end. Hadoop counts them for ever.
    pub ghosts: usize,
    /// Whether Hadoop may have forgotten the user of an active application.
    pub lacks_users: bool,
    /// Ended containers that Hadoop still lists as borrowers, because their ask got a label while
    /// it was reserved, or because it dropped them in place of another.
    pub stale_borrowers: Vec<Container>,
}

/// The scheduler's notes on an application.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pack)]
pub(super) struct Entrant {
    pub queue: QueueId,
    /// Whether it makes its user count as active.
    pub demanding: bool,
    /// Past `max-parallel-apps`.
    pub runnable: bool,
    pub knows_headroom: bool,
    /// Whether its queue named a node sorting policy when the attempt began.
    pub sorts_nodes: bool,
    /// What the attempt counts against the AM limits once it is activated.
    pub am_size: Resource,
    pub am_partition: PartitionId,
    /// Memory as of its last move in the fair order.
    pub ordered_used: i64,
    pub ordered_demand: i64,
}

impl Leaf {
    pub fn app_count(&self) -> usize {
        self.active_count() + self.pending.len() + self.held_back.len()
    }

    pub fn active_count(&self) -> usize {
        self.active.len() + self.ghosts
    }

    /// The pending and the active, each once.
    pub fn attempts<'a>(&'a self, books: &'a Books) -> impl Iterator<Item = &'a Attempt> {
        let pending = self.pending.iter().filter_map(|&app| books.apps[app].attempt.as_deref());
        pending.filter(|attempt| !attempt.active).chain(self.active.iter().map(|&app| books.apps.attempt(app)))
    }

    pub fn usage_moved(&mut self, ordering: AppOrdering, app: AppId) {
        if ordering != AppOrdering::Fifo && !self.moved.contains(&app) {
            self.moved.push(app);
        }
    }

    pub fn demand_moved(&mut self, ordering: AppOrdering, app: AppId) {
        if ordering == (AppOrdering::Fair { size_based_weight: true }) {
            self.usage_moved(ordering, app);
        }
    }
}

impl Entrant {
    fn fair_magnitude(&self, size_based_weight: bool) -> f64 {
        let used = self.ordered_used as f64;
        if size_based_weight && self.ordered_used != 0 && self.ordered_demand != 0 {
            used / (libm::log1p(self.ordered_demand as f64) / std::f64::consts::LN_2)
        } else {
            used
        }
    }
}

pub(super) fn fifo_order(books: &Books, a: AppId, b: AppId) -> Ordering {
    let key = |app| (Reverse(books.apps[app].priority), books.apps[app].sequence);
    key(a).cmp(&key(b))
}

impl CapacityScheduler {
    /// The fair order goes by memory alone: vcores and priority play no part.
    pub(super) fn app_order(&self, books: &Books, ordering: AppOrdering, a: AppId, b: AppId) -> Ordering {
        let AppOrdering::Fair { size_based_weight } = ordering else { return fifo_order(books, a, b) };
        let magnitude = |app: AppId| self.entrants[app.index()].fair_magnitude(size_based_weight);
        let tie = |app: AppId| {
            (books.apps.attempt(app).started, self.entrants[app.index()].ordered_demand == 0, books.apps[app].sequence)
        };
        magnitude(a).total_cmp(&magnitude(b)).then_with(|| tie(a).cmp(&tie(b)))
    }

    pub(super) fn insert_active(&mut self, books: &Books, id: QueueId, app: AppId) {
        let queue = &self.tree[id];
        let at = queue
            .leaf
            .active
            .partition_point(|&other| self.app_order(books, queue.config.app_ordering, other, app).is_lt());
        self.tree[id].leaf.active.insert(at, app);
    }

    /// Brings the fair order up to date. Hadoop does so whenever it walks the applications.
    pub(super) fn reorder_apps(&mut self, cx: &mut Context, id: QueueId) {
        while let Some(app) = self.tree[id].leaf.moved.pop() {
            let active = &mut self.tree[id].leaf.active;
            match active.iter().position(|&other| other == app) {
                Some(at) => drop(active.remove(at)),
                None if cx.books.apps[app].attempt.is_none() => continue,
                // Hadoop files it without asking whether it was there. So an unmanaged AM that asks
                // while it waits for activation slips past the limits, and goes on waiting too.
                None => {
                    self.end_lulls(id);
                    self.tree[id].leaf.lacks_users = true;
                    cx.activate(app);
                }
            }
            let books = &*cx.books;
            let (attempt, entrant) = (books.apps.attempt(app), &mut self.entrants[app.index()]);
            entrant.ordered_used = attempt.used().memory();
            entrant.ordered_demand = entrant.ordered_used + attempt.pending().memory();
            self.insert_active(books, id, app);
        }
    }
}
