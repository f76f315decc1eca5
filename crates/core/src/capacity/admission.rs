//! Whether a queue accepts an application at all, and the arrival and departure of attempts.

use super::CapacityScheduler;
use super::leaf::CapacityApp;
use crate::behaviour::ReleaseAccounting;
use crate::config::{Capacity, LabelCapacity};
use crate::java_order::{HashTable, string_hash};
use crate::rm_state::{Context, RmState};
use crate::scheduler::Placement;
use crate::{AppId, PartitionId, QueueId, QueueState, Refusal, Release};

impl CapacityScheduler {
    /// `CapacityScheduler.addApplication` and `AbstractLeafQueue.validateSubmitApplication`.
    pub(super) fn admit(&mut self, cx: &mut Context, app: AppId, placement: &Placement) -> Result<QueueId, Refusal> {
        let limit = self.config.maximum_applications;
        if self.tree[QueueId::ROOT].app_count >= limit {
            return Err(Refusal::ClusterApplicationLimit { limit });
        }
        let queue = match placement.queue {
            Some(queue) => queue,
            None if !placement.by_rule && cx.rm.config.release == Release::V3_3 => self.tree.find(&placement.path)?,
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
        let is_exempt = managed && cx.rm.config.release >= Release::V3_4;
        let (limit, user_limit) =
            if is_exempt { (u32::MAX, u32::MAX) } else { self.tree[queue].leaf.application_limits };
        let leaf = self.tree.edit(queue);
        if leaf.leaf.app_count() >= limit as usize {
            return Err(Refusal::QueueApplicationLimit { queue, limit });
        }
        let user = leaf.leaf.users.get_or_add(cx.rm.apps[app].user_id, cx.rm, &leaf.config);
        if i64::from(user.pending_apps + user.active_apps) >= user_limit.into() {
            return Err(Refusal::UserApplicationLimit { queue, limit: user_limit });
        }
        self.enter_app(app, queue);
        Ok(queue)
    }

    pub(super) fn enter_app(&mut self, app: AppId, queue: QueueId) {
        self.tree.edit_ancestry(queue, |queue| queue.app_count += 1);
        if self.apps.len() <= app.index() {
            self.apps.resize(app.index() + 1, CapacityApp::default());
            self.idle_app_users.resize(app.index() + 1, None);
        }
        self.apps[app.index()].queue = queue;
    }

    /// The most applications that the queue may hold, in all and for one user.
    pub(super) fn application_limits(&self, rm: &RmState, id: QueueId) -> (u32, u32) {
        let (queue, system) = (&self.tree[id], self.config.maximum_applications);
        let is_3_3 = rm.config.release == Release::V3_3;
        let per_queue =
            self.config.global_queue_max_applications.map(|limit| if is_3_3 { limit } else { limit.min(system) });
        // Without `legacy-queue-mode` labels may differ in kind, and the default partition decides.
        let in_amounts =
            || matches!(queue.config.capacities.get(""), Some(LabelCapacity { capacity: Capacity::Amounts(_), .. }));
        let limit = queue.config.maximum_applications.or(per_queue.filter(|_| !in_amounts()));
        let limit = limit.unwrap_or_else(|| {
            let base = per_queue.unwrap_or(system) as f32;
            match is_3_3 {
                true => (base * self.fraction_for_limits(rm, id)) as u32,
                false => queue.shares.values().map(|share| (base * share.absolute_capacity) as u32).max().unwrap_or(0),
            }
        });
        let (percent, factor) = (queue.config.minimum_user_limit_percent, queue.config.user_limit_factor);
        let per_user = if factor == -1.0 && !is_3_3 {
            limit
        } else {
            limit.min((limit as f32 * (percent / 100.0) * factor) as u32)
        };
        (limit, per_user)
    }

    /// Hadoop 3.3 goes by one partition: the default or, with amounts, the parent's last. A managed leaf goes by its
    /// template.
    fn fraction_for_limits(&self, rm: &RmState, id: QueueId) -> f32 {
        let queue = &self.tree[id];
        let (parent, default) = (queue.parent.unwrap_or(id), PartitionId::DEFAULT);
        let above = &self.tree[parent].shares;
        if queue.has_absolute_capacity {
            let mut partitions: Vec<_> = self.tree.partitions().filter(|&id| above[id].configured.is_some()).collect();
            HashTable::holding(partitions.len()).sort(&mut partitions, |&id| string_hash(self.tree.label(id)));
            queue.shares[partitions.pop().unwrap_or(default)].absolute_capacity
        } else if self.is_managed_parent(parent) {
            self.template_fraction(rm, parent, default) * above[default].absolute_capacity
        } else {
            queue.shares[default].absolute_capacity
        }
    }

    pub(super) fn attempt_arrived(&mut self, cx: &mut Context, app: AppId) {
        self.enter_attempt(cx, app);
        if self.run_or_hold_back(cx, app) {
            self.await_activation(cx, app);
        }
    }

    pub(super) fn enter_attempt(&mut self, cx: &Context, app: AppId) {
        let (record, capacity_app) = (&cx.rm.apps[app], &mut self.apps[app.index()]);
        let queue = self.tree.edit(capacity_app.queue);
        *capacity_app = CapacityApp {
            queue: capacity_app.queue,
            demanding: capacity_app.demanding,
            sorts_nodes: queue.config.sorts_nodes,
            // An unmanaged AM counts as one minimum allocation.
            am_size: record.am_size.unwrap_or(cx.rm.config.minimum_allocation),
            am_partition: record.am_partition.unwrap_or_default(),
            ..CapacityApp::default()
        };
        queue.leaf.users.get_or_add(record.user_id, cx.rm, &queue.config);
    }

    pub(super) fn attempt_left(&mut self, cx: &mut Context, app: AppId) {
        let (attempt, capacity_app) = (cx.rm.apps.attempt(app), self.apps[app.index()]);
        let (owner, am) = (attempt.owner, self.am_of(cx.rm, app));
        self.remove_active(cx.rm, capacity_app.queue, app);
        let queue = self.tree.edit(capacity_app.queue);
        let leaf = &mut queue.leaf;
        // An application that `reorder_apps` activated is on both lists, and Hadoop leaves it on the pending one.
        while !attempt.active
            && let Some(at) = leaf.pending.apps().iter().position(|&other| other == app)
        {
            leaf.pending.remove(at, am);
        }
        if !capacity_app.runnable {
            leaf.held_back.retain(|&other| other != app);
        }
        leaf.moved.retain(|&other| other != app);
        self.last_seen_usage.remove(&app);
        let user = leaf.users.get_or_add(owner.user, cx.rm, &queue.config);
        if attempt.active {
            user.active_apps -= 1;
            user.am_used[capacity_app.am_partition] -= capacity_app.am_size;
            queue.shares[capacity_app.am_partition].am_used -= capacity_app.am_size;
        } else {
            user.pending_apps -= 1;
        }
        let waits_for_exits = cx.rm.config.behaviour.release_accounting == ReleaseAccounting::WaitEverywhere
            && user.used.values().any(|used| !used.is_zero());
        if user.pending_apps + user.active_apps == 0 && !waits_for_exits {
            let used = user.used.clone();
            for &other in leaf.active.iter().filter(|&&other| cx.rm.apps[other].user_id == owner.user) {
                self.last_seen_usage.entry(other).or_insert_with(|| used.clone());
                leaf.lacks_users = true;
            }
            leaf.users.remove(owner.user);
        }
        self.activate_apps(cx, owner.queue);
        self.release_parallel_slot(cx, app);
    }

    /// The preemption monitor adds the user of every active application again, with nothing in use.
    pub(super) fn restore_removed_users(&mut self, rm: &RmState, id: QueueId) {
        if self.tree[id].leaf.lacks_users {
            let queue = self.tree.edit(id);
            queue.leaf.lacks_users = false;
            for &app in &queue.leaf.active {
                queue.leaf.users.get_or_add(rm.apps[app].user_id, rm, &queue.config);
            }
        }
    }

    pub(super) fn app_left(&mut self, rm: &RmState, app: AppId) {
        let capacity_app = &mut self.apps[app.index()];
        if std::mem::take(&mut capacity_app.demanding) {
            self.tree.edit(capacity_app.queue).leaf.users.remove_demand(rm.apps[app].user_id);
        }
        self.tree.edit_ancestry(capacity_app.queue, |queue| {
            queue.app_count -= 1;
            if queue.state == QueueState::Draining && queue.app_count == 0 {
                queue.state = QueueState::Stopped;
            }
        });
    }
}
