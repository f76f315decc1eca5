//! A queue's figures, for display.

use super::FairScheduler;
use super::queues::Queue;
use crate::rm_state::RmState;
use crate::{FairShares, PartitionId, QueueId, QueueState, QueueView, StarvationTimer};

impl FairScheduler {
    /// Only usage differs between partitions. Limits and shares are of the whole cluster.
    pub(super) fn view(&self, rm: &RmState, id: QueueId, partition: PartitionId) -> QueueView {
        let (queue, cluster) = (&self.queues[id], rm.cluster.total);
        let am_limit = queue.am_limit(cluster, self.available(rm)).filter(|_| queue.leaf);
        let timed = queue.leaf && self.settings.preemption.enabled;
        QueueView {
            id,
            path: queue.path.clone(),
            parent: queue.parent,
            leaf: queue.leaf,
            state: QueueState::Running,
            used: queue.usage[partition].used,
            reserved: queue.usage[partition].reserved,
            pending: queue.usage[partition].pending,
            guarantee: queue.settings.min_resources,
            maximum: queue.maximum(cluster).componentwise_min(cluster),
            am_used: queue.am_used,
            am_limit: am_limit.map(|am| am.limit),
            active_apps: queue.runnable_count,
            pending_apps: queue.held_back_count,
            fair: Some(FairShares {
                weight: queue.settings.weight,
                instantaneous: queue.share,
                steady: self.steady_share(rm, id),
                demand: queue.demand,
                min_share_timer: self.min_share_shortfall(queue).filter(|_| timed).map(|(_, timer)| timer),
                fair_share_timer: timed.then(|| self.earliest_fair_share_timer(rm, queue)).flatten(),
            }),
        }
    }

    fn earliest_fair_share_timer(&self, rm: &RmState, leaf: &Queue) -> Option<StarvationTimer> {
        let shortfalls = leaf.waiting.apps().filter_map(|app| self.fair_share_shortfall(rm, &self.apps[app]));
        shortfalls.map(|(_, timer)| timer).min_by_key(|timer| timer.since)
    }
}
