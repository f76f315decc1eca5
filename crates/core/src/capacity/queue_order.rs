//! The order in which a parent offers a node to its children.
//!
//! Hadoop sorts them for every offer. Here each parent keeps its asking children in order, and one moves when its use
//! or its asks change. After a change to the shares they are all sorted again, once a search needs them.

use std::cmp::Ordering;
use std::mem::take;

use super::heartbeat::Pass;
use super::{CapacityScheduler, SchedulingMode};
use crate::rm_state::RmState;
use crate::{PartitionId, QueueId, Release};

impl CapacityScheduler {
    /// The children that have asks, least served first.
    pub(super) fn children_in_order(&self, rm: &RmState, pass: Pass, id: QueueId) -> Vec<QueueId> {
        if self.tree.are_orders_kept && pass.mode == SchedulingMode::RespectExclusivity {
            let kept = &self.tree[id].asking_children[pass.partition];
            debug_assert!(self.tree[id].children.len() > 32 || *kept == self.sorted_children(rm, pass, id));
            return kept.clone();
        }
        self.sorted_children(rm, pass, id)
    }

    fn sorted_children(&self, rm: &RmState, pass: Pass, id: QueueId) -> Vec<QueueId> {
        let mut children = self.tree[id].children.clone();
        children.retain(|&child| self.wants(rm, pass, child));
        let by_priority = self.tree[id].config.respect_queue_priority;
        children.sort_by(|&a, &b| self.queue_order(rm, pass.partition, by_priority, a, b));
        children
    }

    pub(super) fn keep_orders(&mut self, rm: &RmState) {
        if self.tree.are_orders_kept {
            return;
        }
        for id in self.tree.ids() {
            if self.tree[id].is_leaf {
                continue;
            }
            for at in 0..self.tree[id].children.len() {
                *self.tree.place_mut(self.tree[id].children[at]) = at as u32;
            }
            for partition in self.tree.partitions() {
                let pass = Pass::new(partition, None);
                if !self.tree[id].shares[partition].pending.is_zero() {
                    *self.tree.asking_children_mut(id, partition) = self.sorted_children(rm, pass, id);
                } else if !self.tree[id].asking_children[partition].is_empty() {
                    self.tree.asking_children_mut(id, partition).clear();
                }
            }
        }
        self.tree.are_orders_kept = true;
    }

    /// Moves a leaf and its ancestors to their places among their siblings.
    pub(super) fn reorder_queues(&mut self, rm: &RmState, mut id: QueueId, partition: PartitionId) {
        while let Some(parent) = self.tree[id].parent.filter(|_| self.tree.are_orders_kept) {
            let mut order = take(self.tree.asking_children_mut(parent, partition));
            if let Some(at) = order.iter().position(|&child| child == id) {
                order.remove(at);
            }
            if self.wants(rm, Pass::new(partition, None), id) {
                let by_priority = self.tree[parent].config.respect_queue_priority;
                let at = order.partition_point(|&other| {
                    let in_configuration = || self.tree[other].place.cmp(&self.tree[id].place);
                    self.queue_order(rm, partition, by_priority, other, id).then_with(in_configuration).is_lt()
                });
                order.insert(at, id);
            }
            *self.tree.asking_children_mut(parent, partition) = order;
            id = parent;
        }
    }

    /// `PriorityUtilizationQueueOrderingPolicy`.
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
