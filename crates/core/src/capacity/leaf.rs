//! The applications of a leaf queue, and the order in which they are served.

use std::cmp::{Ordering, Reverse};

use yarnscope_pack::Pack;

use super::CapacityScheduler;
use super::pending::PendingApps;
use super::users::LeafUsers;
use crate::config::AppOrdering;
use crate::rm_state::{Context, RmState};
use crate::{AppId, Attempt, Container, PartitionId, QueueId, Resource};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Leaf {
    /// The activated applications, in scheduling order as of the last [`CapacityScheduler::reorder_apps`].
    pub active: Vec<AppId>,
    /// `active`, less idle applications that a search has found behind an idle one of the same user. A visit to such
    /// a one would only refresh that user's cached limit again.
    pub to_visit: Vec<AppId>,
    pub pending: PendingApps,
    /// Applications that `max-parallel-apps` holds back (Hadoop's `nonRunnableApps`), oldest first.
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
    pub ended_active_apps: usize,
    /// Whether Hadoop may have forgotten the user of an active application.
    pub lacks_users: bool,
    /// Ended containers that Hadoop still lists as borrowers, because their ask got a label while
    /// it was reserved, or because it dropped them in place of another.
    pub stale_borrowers: Vec<Container>,
}

/// What the CapacityScheduler keeps for each application (Hadoop's `FiCaSchedulerApp`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Pack)]
pub(super) struct CapacityApp {
    pub queue: QueueId,
    /// Whether the application has asks that make its user count as active.
    pub demanding: bool,
    /// Whether `max-parallel-apps` lets the application run.
    pub runnable: bool,
    /// Whether a pass has reached the application. Its headroom is zero until then.
    pub knows_headroom: bool,
    /// Whether its queue named a node sorting policy when the attempt began.
    pub sorts_nodes: bool,
    /// What the attempt counts against the AM limits once it is activated.
    pub am_size: Resource,
    pub am_partition: PartitionId,
    /// The memory used, and that plus the memory asked for, when the fair order last placed the application.
    pub ordered_used: i64,
    pub ordered_demand: i64,
}

impl Leaf {
    pub fn app_count(&self) -> usize {
        self.active_count() + self.pending.apps().len() + self.held_back.len()
    }

    pub fn active_count(&self) -> usize {
        self.active.len() + self.ended_active_apps
    }

    /// The attempts of the pending and the active applications, each once.
    pub fn attempts<'a>(&'a self, rm: &'a RmState) -> impl Iterator<Item = &'a Attempt> {
        let pending = self.pending.apps().iter().filter_map(|&app| rm.apps[app].attempt.as_deref());
        pending.filter(|attempt| !attempt.active).chain(self.active.iter().map(|&app| rm.apps.attempt(app)))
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

impl CapacityApp {
    fn fair_magnitude(&self, size_based_weight: bool) -> f64 {
        let used = self.ordered_used as f64;
        if size_based_weight && self.ordered_used != 0 && self.ordered_demand != 0 {
            used / (libm::log1p(self.ordered_demand as f64) / std::f64::consts::LN_2)
        } else {
            used
        }
    }
}

pub(super) fn fifo_order(rm: &RmState, a: AppId, b: AppId) -> Ordering {
    let key = |app| (Reverse(rm.apps[app].priority), rm.apps[app].sequence);
    key(a).cmp(&key(b))
}

impl CapacityScheduler {
    /// `FifoOrderingPolicy` or `FairOrderingPolicy`. The fair order goes by memory alone: vcores and priority play no
    /// part.
    pub(super) fn app_order(&self, rm: &RmState, ordering: AppOrdering, a: AppId, b: AppId) -> Ordering {
        let AppOrdering::Fair { size_based_weight } = ordering else { return fifo_order(rm, a, b) };
        let magnitude = |app: AppId| self.apps[app.index()].fair_magnitude(size_based_weight);
        let tie = |app: AppId| {
            (rm.apps.attempt(app).started, self.apps[app.index()].ordered_demand == 0, rm.apps[app].sequence)
        };
        magnitude(a).total_cmp(&magnitude(b)).then_with(|| tie(a).cmp(&tie(b)))
    }

    /// Where an application is, or belongs, in one of a leaf's ordered lists.
    fn place_in(&self, rm: &RmState, id: QueueId, list: &[AppId], app: AppId) -> Result<usize, usize> {
        list.binary_search_by(|&other| self.app_order(rm, self.tree[id].config.app_ordering, other, app))
    }

    pub(super) fn insert_active(&mut self, rm: &RmState, id: QueueId, app: AppId) {
        let (Ok(at) | Err(at)) = self.place_in(rm, id, &self.tree[id].leaf.active, app);
        self.tree.leaf_mut_keeping_caches(id).active.insert(at, app);
        self.visit_again(rm, id, app);
    }

    /// Returns whether the application was active.
    pub(super) fn remove_active(&mut self, rm: &RmState, id: QueueId, app: AppId) -> bool {
        self.end_idleness(rm, id, app);
        let Ok(at) = self.place_in(rm, id, &self.tree[id].leaf.active, app) else { return false };
        self.tree.leaf_mut_keeping_caches(id).active.remove(at);
        if let Ok(at) = self.place_in(rm, id, &self.tree[id].leaf.to_visit, app) {
            self.tree.leaf_mut_keeping_caches(id).to_visit.remove(at);
        }
        true
    }

    /// Has searches visit the application again, and the next idle one of its user, for which it may have stood.
    pub(super) fn end_idleness(&mut self, rm: &RmState, id: QueueId, app: AppId) {
        let Some(user) = self.idle_app_users[app.index()].take() else { return };
        let active = &self.tree[id].leaf.active;
        let Ok(at) = self.place_in(rm, id, active, app) else { return };
        let next = active[at + 1..].iter().find(|other| self.idle_app_users[other.index()] == Some(user)).copied();
        next.into_iter().chain([app]).for_each(|app| self.visit_again(rm, id, app));
    }

    fn visit_again(&mut self, rm: &RmState, id: QueueId, app: AppId) {
        if let Err(at) = self.place_in(rm, id, &self.tree[id].leaf.to_visit, app) {
            self.tree.leaf_mut_keeping_caches(id).to_visit.insert(at, app);
        }
    }

    /// Brings the fair order up to date. Hadoop does so whenever it walks the applications.
    pub(super) fn reorder_apps(&mut self, cx: &mut Context, id: QueueId) {
        while let Some(app) = self.tree.leaf_mut_keeping_caches(id).moved.pop() {
            if cx.rm.apps[app].attempt.is_none() {
                continue;
            }
            // Hadoop reinserts the application without checking that it was active. So an unmanaged AM that asks
            // while it is pending becomes active despite the AM limits, and stays on the pending list too.
            if !self.remove_active(cx.rm, id, app) {
                self.tree.edit(id).leaf.lacks_users = true;
                cx.activate(app);
            }
            let rm = &*cx.rm;
            let (attempt, capacity_app) = (rm.apps.attempt(app), &mut self.apps[app.index()]);
            capacity_app.ordered_used = attempt.used().memory();
            capacity_app.ordered_demand = capacity_app.ordered_used + attempt.pending().memory();
            self.insert_active(rm, id, app);
        }
    }
}
