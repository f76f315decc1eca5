//! Takes in applications and containers that were admitted, activated and placed elsewhere.

use std::collections::BTreeSet;

use super::users::Among;
use super::{CapacityScheduler, Mode};
use crate::books::{Books, Context};
use crate::{AppId, Container, ContainerState, PartitionId, QueueId, QueueState, Recovery, Refusal, Resource, Stage};

impl CapacityScheduler {
    /// A stopped queue that still has applications is draining.
    pub(super) fn readmit(&mut self, cx: &mut Context, app: AppId, path: &str) -> Result<QueueId, Refusal> {
        let queue = self.tree.find(path).or_else(|_| self.create_queue(cx, path))?;
        if !self.tree[queue].is_leaf {
            return Err(Refusal::NotALeaf { queue });
        }
        self.tree.for_ancestry(queue, |queue| {
            if queue.state == QueueState::Stopped {
                queue.state = QueueState::Draining;
            }
        });
        self.enter_app(app, queue);
        Ok(queue)
    }

    pub(super) fn resume_attempt(&mut self, cx: &mut Context, app: AppId, stage: Stage) {
        let owner = cx.books.apps.attempt(app).owner;
        self.end_lulls(owner.queue);
        self.enter_attempt(cx, app);
        if stage >= Stage::Activated {
            self.make_runnable(cx, app);
            self.line_up(cx.books, app);
            self.tree[owner.queue].leaf.pending.clear();
            self.activate(cx, app, owner);
        } else if self.run_or_hold_back(cx, app) {
            self.line_up(cx.books, app);
        }
    }

    pub(super) fn charge_recovered(&mut self, books: &Books, container: &Container) {
        let (info, owner) = (container.info, container.owner);
        let partition = books.cluster[info.node].partition;
        self.charge(books, info.id.app(), owner, partition, info.size);
        if container.state == ContainerState::Reserved {
            self.tree.for_ancestry(owner.queue, |queue| queue.shares[partition].reserved += info.size);
        }
    }

    /// Applies the limits only in queues that have an application of which it is not known whether it passed them.
    pub(super) fn restore_am_limits(&mut self, cx: &mut Context, recovery: &Recovery) {
        if !recovery.am_limits.is_empty() {
            self.queues_reshaped();
            self.compute_shares(cx.books, QueueId::ROOT);
        }
        for (path, partition, limit) in &recovery.am_limits {
            if let Ok(queue) = self.tree.find(path) {
                self.restore_am_limit(cx.books, queue, *partition, *limit);
            }
        }
        // Working out a user limit also counts the users who only wait, and a running cluster has done so.
        for id in self.tree.subtree(QueueId::ROOT).into_iter().filter(|_| recovery.placed) {
            if !self.tree[id].leaf.active.is_empty() {
                self.base_user_limit(cx.books, id, PartitionId::DEFAULT, Mode::Own, Among::ActiveUsers);
            }
        }
        let undecided = recovery.apps.iter().filter(|app| app.stage == Stage::Submitted);
        let undecided = undecided.map(|app| app.submission.app).filter(|&app| cx.books.apps[app].queue.is_some());
        let entrants = undecided.map(|app| self.entrants[app.index()]).filter(|entrant| entrant.runnable);
        let queues: BTreeSet<_> = entrants.map(|entrant| entrant.queue).collect();
        if self.measure(cx.books).positive(cx.books.cluster.total) {
            queues.into_iter().for_each(|queue| self.activate_within_limits(cx, queue));
        }
    }

    /// The limit is a fraction of what the queue could reach at the time, which is worked back from it.
    fn restore_am_limit(&mut self, books: &Books, queue: QueueId, partition: PartitionId, limit: Resource) {
        let calculator = self.config.calculator;
        let share = &mut self.tree[queue].shares[partition];
        let fraction = f64::from(share.am_fraction());
        let gives_it = |base: &Resource| {
            let own = calculator.scale_up(*base, fraction, books.config.minimum_allocation);
            calculator.fits(own, limit) && calculator.fits(limit, own)
        };
        let known = [share.am_limit_base, share.guarantee, share.maximum].into_iter().find(gives_it);
        let worked_back = || limit.map(|amount| (amount as f64 / fraction.max(1e-6)) as i64);
        share.am_limit_base = known.unwrap_or_else(|| worked_back().componentwise_min(share.maximum));
        share.am_limit = limit;
    }
}
