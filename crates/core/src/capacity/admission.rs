//! Whether a queue accepts an application at all, and the arrival and departure of attempts.

use super::CapacityScheduler;
use super::leaf::Entrant;
use crate::behaviour::ReleaseAccounting;
use crate::books::{Books, Context};
use crate::scheduler::Placement;
use crate::{AppId, QueueId, QueueState, Refusal};

impl CapacityScheduler {
    pub(super) fn admit(&mut self, cx: &mut Context, app: AppId, placement: &Placement) -> Result<QueueId, Refusal> {
        let limit = self.config.maximum_applications;
        if self.tree[QueueId::ROOT].app_count >= limit {
            return Err(Refusal::ClusterApplicationLimit { limit });
        }
        let queue = match placement.queue {
            Some(queue) => queue,
            None => self.create_queue(cx, &placement.path)?,
        };
        if !self.tree[queue].is_leaf {
            return Err(Refusal::NotALeaf { queue });
        }
        let managed = self.is_managed_leaf(queue);
        if managed && !placement.by_rule {
            return Err(Refusal::RejectedByPlacement);
        }
        if let Some(queue) = self.tree.ancestry(queue).find(|&id| self.tree[id].state != QueueState::Running) {
            return Err(Refusal::QueueStopped { queue });
        }
        let (limit, user_limit) = if managed { (u32::MAX, u32::MAX) } else { self.tree[queue].leaf.application_limits };
        self.end_lulls(queue);
        let leaf = &mut self.tree[queue];
        if leaf.leaf.app_count() >= limit as usize {
            return Err(Refusal::QueueApplicationLimit { queue, limit });
        }
        let user = leaf.leaf.users.enrol(cx.books.apps[app].user_id, cx.books, &leaf.config);
        if i64::from(user.pending_apps + user.active_apps) >= user_limit.into() {
            return Err(Refusal::UserApplicationLimit { queue, limit: user_limit });
        }
        self.enter_app(app, queue);
        Ok(queue)
    }

    pub(super) fn enter_app(&mut self, app: AppId, queue: QueueId) {
        self.tree.for_ancestry(queue, |queue| queue.app_count += 1);
        if self.entrants.len() <= app.index() {
            self.entrants.resize(app.index() + 1, Entrant::default());
            self.bystanders.resize(app.index() + 1, None);
        }
        self.entrants[app.index()].queue = queue;
    }

    /// For the queue, and for one of its users.
    pub(super) fn application_limits(&self, id: QueueId) -> (u32, u32) {
        let (queue, system) = (&self.tree[id], self.config.maximum_applications);
        let per_queue = self.config.global_queue_max_applications.map(|limit| limit.min(system));
        let limit = queue.config.maximum_applications.or(per_queue.filter(|_| !queue.has_absolute_capacity()));
        let limit = limit.unwrap_or_else(|| {
            let base = per_queue.unwrap_or(system) as f32;
            queue.shares.values().map(|share| (base * share.absolute_capacity) as u32).max().unwrap_or(0)
        });
        let (percent, factor) = (queue.config.minimum_user_limit_percent, queue.config.user_limit_factor);
        let per_user =
            if factor == -1.0 { limit } else { limit.min((limit as f32 * (percent / 100.0) * factor) as u32) };
        (limit, per_user)
    }

    pub(super) fn attempt_arrived(&mut self, cx: &mut Context, app: AppId) {
        self.enter_attempt(cx, app);
        if self.run_or_hold_back(cx, app) {
            self.await_activation(cx, app);
        }
    }

    pub(super) fn enter_attempt(&mut self, cx: &Context, app: AppId) {
        let (record, entrant) = (&cx.books.apps[app], &mut self.entrants[app.index()]);
        let queue = &mut self.tree[entrant.queue];
        *entrant = Entrant {
            queue: entrant.queue,
            demanding: entrant.demanding,
            sorts_nodes: queue.config.sorts_nodes,
            // An unmanaged AM counts as one step.
            am_size: record.am_size.unwrap_or(cx.books.config.minimum_allocation),
            am_partition: record.am_partition.unwrap_or_default(),
            ..Entrant::default()
        };
        queue.leaf.users.enrol(record.user_id, cx.books, &queue.config);
    }

    pub(super) fn attempt_left(&mut self, cx: &mut Context, app: AppId) {
        let (attempt, entrant) = (cx.books.apps.attempt(app), self.entrants[app.index()]);
        let (owner, queue) = (attempt.owner, &mut self.tree[entrant.queue]);
        let leaf = &mut queue.leaf;
        // One that slipped in among the active (`reorder_apps`) is left among the pending.
        let own_list = if attempt.active { &mut leaf.active } else { &mut leaf.pending };
        for list in [own_list, &mut leaf.held_back, &mut leaf.moved] {
            list.retain(|&other| other != app);
        }
        self.last_seen_usage.remove(&app);
        let user = leaf.users.enrol(owner.user, cx.books, &queue.config);
        if attempt.active {
            user.active_apps -= 1;
            user.am_used[entrant.am_partition] -= entrant.am_size;
            queue.shares[entrant.am_partition].am_used -= entrant.am_size;
        } else {
            user.pending_apps -= 1;
        }
        let waits_for_exits = cx.books.config.behaviour.release_accounting == ReleaseAccounting::WaitEverywhere
            && user.used.values().any(|used| !used.is_zero());
        if user.pending_apps + user.active_apps == 0 && !waits_for_exits {
            let used = user.used.clone();
            for &other in leaf.active.iter().filter(|&&other| cx.books.apps[other].user_id == owner.user) {
                self.last_seen_usage.entry(other).or_insert_with(|| used.clone());
                leaf.lacks_users = true;
            }
            leaf.users.remove(owner.user);
        }
        self.activate_apps(cx, owner.queue);
        self.release_parallel_slot(cx, app);
    }

    /// The preemption monitor enrols the user of every active application, with nothing in use.
    pub(super) fn recall_forgotten_users(&mut self, books: &Books, id: QueueId) {
        let queue = &mut self.tree[id];
        if std::mem::take(&mut queue.leaf.lacks_users) {
            for &app in &queue.leaf.active {
                queue.leaf.users.enrol(books.apps[app].user_id, books, &queue.config);
            }
            self.end_lulls(id);
        }
    }

    pub(super) fn app_left(&mut self, books: &Books, app: AppId) {
        let entrant = &mut self.entrants[app.index()];
        if std::mem::take(&mut entrant.demanding) {
            self.tree[entrant.queue].leaf.users.remove_demand(books.apps[app].user_id);
        }
        self.tree.for_ancestry(entrant.queue, |queue| {
            queue.app_count -= 1;
            if queue.state == QueueState::Draining && queue.app_count == 0 {
                queue.state = QueueState::Stopped;
            }
        });
    }
}
