//! Recovers the applications and containers of a running cluster, without applying limits to them.

use std::collections::BTreeSet;

use super::users::UserLimitScope;
use super::{CapacityScheduler, SchedulingMode};
use crate::rm_state::{Context, RmState};
use crate::{AppId, Container, ContainerState, PartitionId, QueueId, QueueState, Recovery, Refusal, Resource, Stage};

impl CapacityScheduler {
    /// A stopped queue that still has applications is draining.
    pub(super) fn readmit(&mut self, cx: &mut Context, app: AppId, path: &str) -> Result<QueueId, Refusal> {
        let queue = self.tree.find(path).or_else(|_| self.create_queue(cx, path))?;
        if !self.tree[queue].is_leaf {
            return Err(Refusal::NotALeaf { queue });
        }
        self.tree.edit_ancestry(queue, |queue| {
            if queue.state == QueueState::Stopped {
                queue.state = QueueState::Draining;
            }
        });
        self.enter_app(app, queue);
        Ok(queue)
    }

    pub(super) fn resume_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage) {
        let owner = cx.rm.apps.attempt(app).owner;
        self.enter_attempt(cx, app);
        if stage >= Stage::Activated {
            self.make_runnable(cx, app);
            self.add_pending(cx.rm, app);
            self.tree.edit(owner.queue).leaf.pending = Default::default();
            self.activate(cx, app, owner);
        } else if self.run_or_hold_back(cx, app) {
            self.add_pending(cx.rm, app);
        }
    }

    pub(super) fn charge_recovered(&mut self, rm: &RmState, container: &Container) {
        let (info, owner) = (container.info, container.owner);
        let partition = rm.cluster[info.node].partition;
        self.charge(rm, info.id.app(), owner, partition, info.size);
        if container.state == ContainerState::Reserved {
            self.tree.edit_ancestry(owner.queue, |queue| queue.shares[partition].reserved += info.size);
        }
    }

    /// Restores the reported AM limits, and applies them only in queues with an application that may or may not have
    /// passed them.
    pub(super) fn restore_am_limits(&mut self, cx: &mut Context, recovery: &Recovery) {
        if !recovery.am_limits.is_empty() {
            self.compute_shares(cx.rm, QueueId::ROOT);
        }
        for (path, partition, limit) in &recovery.am_limits {
            if let Ok(queue) = self.tree.find(path) {
                self.restore_am_limit(cx.rm, queue, *partition, *limit);
            }
        }
        // A running cluster has put its applications in order. It has also worked out user limits, which counts the
        // users who only wait.
        for id in self.tree.subtree(QueueId::ROOT).into_iter().filter(|_| recovery.placed) {
            if !self.tree[id].leaf.active.is_empty() {
                self.reorder_apps(cx, id);
                self.base_user_limit(
                    cx.rm,
                    id,
                    PartitionId::DEFAULT,
                    SchedulingMode::RespectExclusivity,
                    UserLimitScope::ActiveUsers,
                );
            }
        }
        let undecided = recovery.apps.iter().filter(|app| app.stage == Stage::Submitted);
        let undecided = undecided.map(|app| app.submission.app).filter(|&app| cx.rm.apps[app].queue.is_some());
        let apps = undecided.map(|app| self.apps[app.index()]).filter(|capacity_app| capacity_app.runnable);
        let queues: BTreeSet<_> = apps.map(|capacity_app| capacity_app.queue).collect();
        if self.comparator(cx.rm).positive(cx.rm.cluster.total) {
            queues.into_iter().for_each(|queue| self.activate_within_limits(cx, queue));
        }
    }

    /// Sets the AM limit, and works back from it the amount of which it is a fraction.
    fn restore_am_limit(&mut self, rm: &RmState, queue: QueueId, partition: PartitionId, limit: Resource) {
        let calculator = self.config.calculator;
        let share = &mut self.tree.reshape(queue).shares[partition];
        let fraction = f64::from(share.am_fraction());
        let gives_it = |base: &Resource| {
            let own = calculator.scale_up(*base, fraction, rm.config.minimum_allocation);
            calculator.fits(own, limit) && calculator.fits(limit, own)
        };
        let known = [share.am_limit_base, share.guarantee, share.maximum].into_iter().find(gives_it);
        let worked_back = || limit.map(|amount| (amount as f64 / fraction.max(1e-6)) as i64);
        share.am_limit_base = known.unwrap_or_else(|| worked_back().componentwise_min(share.maximum));
        share.am_limit = limit;
    }
}
