//! Preemption between the users and applications of one leaf (`IntraQueueCandidatesSelector`).

mod plan;

use std::collections::{BTreeMap, BTreeSet};

use self::plan::Plan;
use super::Round;
use super::selection::{Selector, ToPreempt, Victim, in_java_order, least_urgent_first};
use crate::config::IntraQueuePreemption;
use crate::{PartitionId, PreemptionReason, QueueId, Resource, UserId};

impl Round<'_, '_> {
    pub(super) fn select_within_queues(&mut self, settings: &IntraQueuePreemption) {
        self.selection.selector = Selector::WithinQueue;
        let mut earlier = BTreeMap::<QueueId, Vec<Victim>>::new();
        for victim in in_java_order(self.cx.rm, &self.selection.victims) {
            earlier.entry(victim.queue).or_default().push(victim);
        }
        // Every plan is made against the same remaining budget.
        let (mut order, mut plans) = (Vec::new(), BTreeMap::new());
        for at in 0..self.snapshot.partitions.len() {
            let partition = self.snapshot.partitions[at].partition;
            for leaf in self.contested_leaves(at, settings) {
                let earlier = earlier.get(&leaf).map_or(&[][..], Vec::as_slice);
                plans.insert((leaf, partition), Plan::new(self, settings, at, leaf, earlier));
                order.push((leaf, partition));
            }
        }
        for (leaf, partition) in order {
            let config = &self.scheduler.tree[leaf].config;
            if !(config.preemption_disabled || config.intra_queue_preemption_disabled) {
                self.select_by_plan(settings, &plans, leaf, partition);
            }
        }
    }

    /// The leaves that are underserved, use enough of their guarantee and have several applications.
    fn contested_leaves(&self, at: usize, settings: &IntraQueuePreemption) -> Vec<QueueId> {
        let (temp_queues, step) = (&self.snapshot.partitions[at], self.cx.rm.config.minimum_allocation);
        let mut seen = BTreeSet::new();
        let contested = temp_queues.underserved.iter().copied().filter(|&id| {
            let queue = &self.scheduler.tree[id];
            queue.leaf.attempts(self.cx.rm).nth(1).is_some()
                && seen.insert(id)
                && queue.shares[temp_queues.partition].used_capacity(&temp_queues.comparator, step)
                    >= settings.minimum_threshold
        });
        contested.collect()
    }

    /// Hadoop adds up the applications' amounts, so the first application may lose containers for all of them.
    fn select_by_plan(
        &mut self,
        settings: &IntraQueuePreemption,
        plans: &BTreeMap<(QueueId, PartitionId), Plan>,
        leaf: QueueId,
        partition: PartitionId,
    ) {
        let (rm, users) = (&*self.cx.rm, &self.scheduler.tree[leaf].leaf.users);
        let to_preempt_from = || plans[&(leaf, partition)].to_preempt_from();
        let remaining = to_preempt_from().map(|(_, remaining)| remaining).sum();
        let mut to_preempt =
            ToPreempt { remaining: vec![(partition, remaining)], conservative: settings.conservative_drf };
        let mut used_by = BTreeMap::<UserId, Resource>::new();
        for (app, _) in to_preempt_from() {
            if !self.selection.worth_searching() {
                return;
            }
            let user = rm.apps.attempt(app).owner.user;
            let used = used_by.entry(user).or_insert_with(|| users.used(user, partition));
            for container in least_urgent_first(rm, app) {
                if container.info.is_am || !self.selection.is_candidate(container) {
                    continue;
                }
                // Hadoop takes the limit from the container's partition, whichever is being served.
                let plan = plans.get(&(leaf, rm.cluster[container.info.node].partition));
                let limit = plan.and_then(|plan| plan.user_limit(user)).filter(|_| !settings.priority_first);
                if limit.is_some_and(|limit| !self.cluster.greater(*used - container.info.size, limit)) {
                    break;
                }
                if self.selection.try_preempt(rm, &mut to_preempt, container, PreemptionReason::WithinQueue) {
                    *used -= container.info.size;
                }
                if to_preempt.is_met() {
                    return;
                }
            }
        }
    }
}
