//! The AM limits, which decide when an application may start to compete for nodes (Hadoop's
//! `AbstractLeafQueue.activateApplications`).

use super::CapacityScheduler;
use super::leaf::{CapacityApp, fifo_order};
use super::pending::Am;
use crate::container::Owner;
use crate::event::TRACED_APPS;
use crate::rm_state::{Context, RmState};
use crate::{AppId, Check, PartitionId, QueueId, Release, Resource, Rule, Trace};

/// A user's AM limit, and the fraction of the queue that it assumes for the user.
#[derive(Clone, Copy)]
pub(super) struct UserAmLimit {
    limit: Resource,
    user_share: f32,
}

impl CapacityScheduler {
    /// Adds a runnable attempt to its queue's pending applications, and applies the AM limits to all of them.
    pub(super) fn await_activation(&mut self, cx: &mut Context, app: AppId) {
        self.add_pending(cx.rm, app);
        if self.comparator(cx.rm).positive(cx.rm.cluster.total) {
            self.activate_apps(cx, self.apps[app.index()].queue);
        }
    }

    pub(super) fn add_pending(&mut self, rm: &RmState, app: AppId) {
        let (owner, am) = (rm.apps.attempt(app).owner, self.am_of(rm, app));
        let queue = self.tree.edit(owner.queue);
        queue.leaf.users.get_or_add(owner.user, rm, &queue.config).pending_apps += 1;
        let at = queue.leaf.pending.apps().partition_point(|&other| fifo_order(rm, other, app).is_lt());
        queue.leaf.pending.insert(at, app, am);
    }

    pub(super) fn am_of(&self, rm: &RmState, app: AppId) -> Am {
        let CapacityApp { am_partition, am_size, .. } = self.apps[app.index()];
        Am { partition: am_partition, size: am_size, user: rm.apps[app].user_id }
    }

    /// `calculateAndGetAMResourceLimitPerPartition`. The limit is a fraction of the guarantee or, in the default
    /// partition, of the queue's `current_limit` if that is more.
    pub(super) fn update_am_limits(&mut self, rm: &RmState, id: QueueId) {
        let calculator = self.config.calculator;
        for partition in self.tree.partitions() {
            if self.tree[id].shares[partition].configured.is_none() || !self.tree.may_use(id, partition) {
                continue;
            }
            let (leaf, share) = (&self.tree[id].leaf, &self.tree[id].shares[partition]);
            let reach = if partition == PartitionId::DEFAULT { leaf.current_limit } else { Resource::ZERO };
            let base = if calculator.fits(share.guarantee, reach) { reach } else { share.guarantee };
            let limit = calculator.scale_up(base, share.am_fraction().into(), rm.config.minimum_allocation);
            if (base, limit) != (share.am_limit_base, share.am_limit) {
                let share = &mut self.tree.edit(id).shares[partition];
                (share.am_limit_base, share.am_limit) = (base, limit);
            }
        }
    }

    /// Activates every pending application that fits, skipping those that do not.
    pub(super) fn activate_apps(&mut self, cx: &mut Context, id: QueueId) {
        self.update_am_limits(cx.rm, id);
        self.activate_within_limits(cx, id);
    }

    pub(super) fn activate_within_limits(&mut self, cx: &mut Context, id: QueueId) {
        // Hadoop computes one user's limit in each partition, and applies it to all for the pass.
        let mut user_limits: Vec<(PartitionId, UserAmLimit)> = Vec::new();
        let mut pending = std::mem::take(&mut self.tree.edit(id).leaf.pending);
        let mut at = 0;
        while let Some(&app) = pending.apps().get(at)
            && (pending.may_any_pass() || (cx.journal.explain && at < TRACED_APPS))
        {
            let am = self.am_of(cx.rm, app);
            let (owner, partition) = (Owner { queue: id, user: am.user }, am.partition);
            let mut check = self.queue_am_check(cx.rm, app);
            let is_at_queue_limit = !check.passed;
            if check.passed {
                let queue = self.tree.edit(id);
                queue.leaf.users.get_or_add(owner.user, cx.rm, &queue.config);
                let known = user_limits.iter().find(|(known, _)| *known == partition).map(|&(_, limit)| limit);
                let limit = known.unwrap_or_else(|| self.user_am_limit(cx.rm, owner, partition));
                user_limits.extend(known.is_none().then_some((partition, limit)));
                check = self.user_am_check(cx.rm, app, limit);
            }
            if check.passed {
                self.activate(cx, app, owner);
                pending.remove(at, am);
            } else {
                cx.journal.trace(|| Trace::Skipped { app: Some(app), node: None, rule: check.rule });
                pending.note_failure(am, is_at_queue_limit);
                at += 1;
            }
        }
        pending.end_pass();
        self.tree.edit(id).leaf.pending = pending;
    }

    /// The AM is charged now, before it is placed.
    pub(super) fn activate(&mut self, cx: &mut Context, app: AppId, owner: Owner) {
        let capacity_app = self.apps[app.index()];
        let queue = self.tree.edit(owner.queue);
        queue.shares[capacity_app.am_partition].am_used += capacity_app.am_size;
        if let Some(user) = queue.leaf.users.get_mut(owner.user) {
            user.pending_apps -= 1;
            user.active_apps += 1;
            user.am_used[capacity_app.am_partition] += capacity_app.am_size;
        }
        if cx.rm.apps[app].attempt.as_ref().is_none_or(|attempt| attempt.active) {
            // `reorder_apps` has activated the application already, and it may have ended since.
            queue.leaf.ended_active_apps += usize::from(!queue.leaf.active.contains(&app));
            return;
        }
        self.insert_active(cx.rm, owner.queue, app);
        cx.activate(app);
    }

    /// Both limits are waived while the queue has no AM in the partition.
    fn am_passes(&self, rm: &RmState, app: AppId, used: Resource, limit: Resource) -> bool {
        let capacity_app = &self.apps[app.index()];
        let queue = &self.tree[capacity_app.queue];
        self.config.calculator.fits(used + capacity_app.am_size, limit)
            || queue.leaf.active_count() == 0
            || !self.comparator(rm).positive(queue.shares[capacity_app.am_partition].am_used)
    }

    pub(super) fn queue_am_check(&self, rm: &RmState, app: AppId) -> Check {
        let capacity_app = &self.apps[app.index()];
        let share = &self.tree[capacity_app.queue].shares[capacity_app.am_partition];
        let (used, limit) = (share.am_used, share.am_limit);
        let rule = Rule::QueueAmLimit {
            queue: capacity_app.queue,
            am: capacity_app.am_size,
            used,
            limit,
            base: share.am_limit_base,
            fraction: share.am_fraction(),
        };
        Check { rule, passed: self.am_passes(rm, app, used, limit) }
    }

    /// `getUserAMResourceLimitPerPartition`.
    pub(super) fn user_am_limit(&self, rm: &RmState, owner: Owner, partition: PartitionId) -> UserAmLimit {
        let queue = &self.tree[owner.queue];
        let (share, users, factor) = (&queue.shares[partition], &queue.leaf.users, queue.config.user_limit_factor);
        let equal_split = 1.0 / users.users_for_am_limit().max(1) as f32;
        let user_share =
            ((queue.config.minimum_user_limit_percent / 100.0).max(equal_split) * users.weight(owner.user)).min(1.0);
        let is_unlimited = factor == -1.0 && rm.config.release >= Release::V3_4;
        let fraction = if is_unlimited { share.am_fraction() } else { share.am_fraction() * user_share * factor };
        let limit = self.config.calculator.scale_up(share.guarantee, fraction.into(), rm.config.minimum_allocation);
        UserAmLimit { limit: self.comparator(rm).min(limit, share.am_limit), user_share }
    }

    pub(super) fn user_am_check(
        &self,
        rm: &RmState,
        app: AppId,
        UserAmLimit { limit, user_share }: UserAmLimit,
    ) -> Check {
        let capacity_app = &self.apps[app.index()];
        let queue = &self.tree[capacity_app.queue];
        let share = &queue.shares[capacity_app.am_partition];
        let user = queue.leaf.users.get(rm.apps[app].user_id);
        let used = user.map_or(Resource::ZERO, |user| user.am_used[capacity_app.am_partition]);
        let rule = Rule::UserAmLimit {
            queue: capacity_app.queue,
            am: capacity_app.am_size,
            used,
            limit,
            guarantee: share.guarantee,
            fraction: share.am_fraction(),
            user_share,
            factor: queue.config.user_limit_factor,
        };
        Check { rule, passed: self.am_passes(rm, app, used, limit) }
    }
}
