//! The order in which a parent offers a node to its children.

use std::cmp::Ordering;

use super::CapacityScheduler;
use super::heartbeat::Pass;
use crate::rm_state::RmState;
use crate::{PartitionId, QueueId, Release};

impl CapacityScheduler {
    /// The children that have asks, least served first.
    pub(super) fn children_in_order(
        &self,
        rm: &RmState,
        pass: Pass,
        id: QueueId,
    ) -> impl Iterator<Item = QueueId> + use<> {
        let parent = &self.tree[id];
        let by_priority = parent.config.respect_queue_priority;
        let mut children: Vec<(u64, QueueId)> = Vec::with_capacity(parent.children.len().min(16));
        for &child in &parent.children {
            if self.tree.is_asking(child) && self.wants(rm, pass, child) {
                children.push((if by_priority { 0 } else { self.order_key(pass.partition, child) }, child));
            }
        }
        children
            .sort_by(|a, b| a.0.cmp(&b.0).then_with(|| self.queue_order(rm, pass.partition, by_priority, a.1, b.1)));
        children.into_iter().map(|(_, child)| child)
    }

    /// Where [`queue_order`](Self::queue_order) puts a queue, but for priorities and ties.
    #[inline]
    fn order_key(&self, partition: PartitionId, id: QueueId) -> u64 {
        let share = &self.tree[id].shares[partition];
        let (has_access, has_capacity) = (self.tree.may_use(id, partition), share.absolute_capacity > 0.0);
        // These bits sort as `total_cmp` does.
        let bits = share.utilisation.to_bits();
        let utilisation = if share.utilisation.is_sign_negative() { !bits } else { bits | 1 << 31 };
        u64::from(!has_access) << 33 | u64::from(!has_capacity) << 32 | u64::from(utilisation)
    }

    /// `PriorityUtilizationQueueOrderingPolicy`.
    #[inline(never)]
    fn queue_order(&self, rm: &RmState, partition: PartitionId, by_priority: bool, a: QueueId, b: QueueId) -> Ordering {
        let (x, y) = (&self.tree[a].shares[partition], &self.tree[b].shares[partition]);
        let priority = || match by_priority && (x.utilisation < 1.0) == (y.utilisation < 1.0) {
            true => self.tree[b].config.priority.cmp(&self.tree[a].config.priority),
            false => Ordering::Equal,
        };
        let larger_first = || {
            let amounts = [x, y].map(|share| share.configured_minimum());
            match (amounts.iter().filter(|amounts| !amounts.is_zero()).count(), rm.config.release) {
                (0, _) | (1, Release::V3_3) => y.absolute_capacity.total_cmp(&x.absolute_capacity),
                _ => amounts[1].cmp(&amounts[0]),
            }
        };
        self.tree
            .may_use(b, partition)
            .cmp(&self.tree.may_use(a, partition))
            .then_with(|| (y.absolute_capacity > 0.0).cmp(&(x.absolute_capacity > 0.0)))
            .then_with(priority)
            .then_with(|| x.utilisation.total_cmp(&y.utilisation))
            .then_with(larger_first)
    }
}
