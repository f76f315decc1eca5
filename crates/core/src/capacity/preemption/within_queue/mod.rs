//! Preemption between the users and applications of one leaf (`IntraQueueCandidatesSelector`).

mod plan;

use std::collections::{BTreeMap, BTreeSet};

use self::plan::Plan;
use super::Round;
use super::selection::{Debt, Selector, Victim, in_java_order, least_urgent_first};
use crate::config::IntraQueuePreemption;
use crate::{PartitionId, PreemptionReason, QueueId, Resource, UserId};

impl Round<'_, '_> {
    pub(super) fn select_within_queues(&mut self, settings: &IntraQueuePreemption) {
        self.selection.selector = Selector::WithinQueue;
        let mut earlier = BTreeMap::<QueueId, Vec<Victim>>::new();
        for victim in in_java_order(self.cx.books, &self.selection.victims) {
            earlier.entry(victim.queue).or_default().push(victim);
        }
        // Every plan is made against the same remaining budget.
        let (mut order, mut plans) = (Vec::new(), BTreeMap::new());
        for at in 0..self.survey.partitions.len() {
            let partition = self.survey.partitions[at].partition;
            for leaf in self.contested_leaves(at, settings) {
                let earlier = earlier.get(&leaf).map_or(&[][..], Vec::as_slice);
                plans.insert((leaf, partition), Plan::new(self, settings, at, leaf, earlier));
                order.push((leaf, partition));
            }
        }
        for (leaf, partition) in order {
            let config = &self.scheduler.tree[leaf].config;
            if !(config.preemption_disabled || config.intra_queue_preemption_disabled) {
                self.carry_out(settings, &plans, leaf, partition);
            }
        }
    }

    /// The leaves that were found wanting, use enough of their guarantee and have several applications.
    fn contested_leaves(&self, at: usize, settings: &IntraQueuePreemption) -> Vec<QueueId> {
        let (standings, step) = (&self.survey.partitions[at], self.cx.books.config.minimum_allocation);
        let mut seen = BTreeSet::new();
        let contested = standings.underserved.iter().copied().filter(|&id| {
            let queue = &self.scheduler.tree[id];
            queue.leaf.attempts(self.cx.books).nth(1).is_some()
                && seen.insert(id)
                && queue.shares[standings.partition].used_capacity(&standings.measure, step)
                    >= settings.minimum_threshold
        });
        contested.collect()
    }

    /// The applications' debts are pooled, so the first in line may pay for all.
    fn carry_out(
        &mut self,
        settings: &IntraQueuePreemption,
        plans: &BTreeMap<(QueueId, PartitionId), Plan>,
        leaf: QueueId,
        partition: PartitionId,
    ) {
        let (books, users) = (&*self.cx.books, &self.scheduler.tree[leaf].leaf.users);
        let debtors = || plans[&(leaf, partition)].debtors();
        let owed = debtors().map(|(_, owed)| owed).sum();
        let mut debt = Debt { owed: vec![(partition, owed)], conservative: settings.conservative_drf };
        let mut used_by = BTreeMap::<UserId, Resource>::new();
        for (app, _) in debtors() {
            if !self.selection.worth_searching() {
                return;
            }
            let user = books.apps.attempt(app).owner.user;
            let used = used_by.entry(user).or_insert_with(|| users.used(user, partition));
            for container in least_urgent_first(books, app) {
                if container.info.is_am || !self.selection.is_candidate(container) {
                    continue;
                }
                // Hadoop takes the limit from the container's partition, whichever is being served.
                let plan = plans.get(&(leaf, books.cluster[container.info.node].partition));
                let limit = plan.and_then(|plan| plan.user_limit(user)).filter(|_| !settings.priority_first);
                if limit.is_some_and(|limit| !self.cluster.greater(*used - container.info.size, limit)) {
                    break;
                }
                if self.selection.collect(books, &mut debt, container, PreemptionReason::WithinQueue) {
                    *used -= container.info.size;
                }
                if debt.is_settled() {
                    return;
                }
            }
        }
    }
}
