//! Clears room for reservations at the cost of queues with lower priority
//! (`QueuePriorityContainerCandidateSelector`).

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::over_share::counts_as_leaf;
use super::selection::Selector;
use super::{Round, nodes_in_java_order, reservations};
use crate::capacity::CapacityScheduler;
use crate::config::QueuePriorityPreemption;
use crate::java_order::insertion_sort;
use crate::{
    Container, ContainerInfo, Event, Node, NodeId, PartitionId, PreemptionReason, QueueId, Resource, UnreserveCause,
};

impl CapacityScheduler {
    /// Two leaves are ranked by their ancestors just below the one that they share.
    fn rank(&self, a: QueueId, b: QueueId) -> Ordering {
        let depth = |leaf| self.tree.ancestry(leaf).count();
        let (depth_a, depth_b) = (depth(a), depth(b));
        let from_a = self.tree.ancestry(a).skip(depth_a.saturating_sub(depth_b));
        let from_b = self.tree.ancestry(b).skip(depth_b.saturating_sub(depth_a));
        let siblings = from_a.zip(from_b).take_while(|(a, b)| a != b).last();
        siblings.map_or(Ordering::Equal, |(a, b)| self.priority_among_siblings(a).cmp(&self.priority_among_siblings(b)))
    }

    fn outranks_any(&self, leaf: QueueId) -> bool {
        let tree = &self.tree;
        tree.ancestry(leaf).zip(tree.ancestry(leaf).skip(1)).any(|(id, parent)| {
            let priority = self.priority_among_siblings(id);
            let mut lower =
                tree[parent].children.iter().filter(|&&other| self.priority_among_siblings(other) < priority);
            lower.any(|&other| tree.subtree(other).into_iter().any(|below| counts_as_leaf(&tree[below])))
        })
    }

    /// Higher queues first, then the oldest. With three levels of priority this is not transitive.
    fn sort_by_rank(&self, containers: &mut [&Container]) {
        insertion_sort(containers, |a, b| self.rank(b.owner.queue, a.owner.queue).then(a.created.cmp(&b.created)));
    }
}

impl Round<'_, '_> {
    pub(super) fn select_for_queue_priority(&mut self, settings: &QueuePriorityPreemption) {
        self.selection.selector = Selector::QueuePriority;
        let mut waiting = reservations(self.cx.rm);
        let existing: BTreeSet<_> = waiting.iter().map(|reservation| reservation.info.id).collect();
        self.scheduler.monitor.moved_reservations.retain(|moved| existing.contains(moved));
        waiting.retain(|reservation| self.scheduler.outranks_any(reservation.owner.queue));
        self.scheduler.sort_by_rank(&mut waiting);
        waiting.retain(|reservation| self.cx.now - reservation.created >= settings.reserved_container_delay);

        // One reservation for each node in a round.
        let mut claimed = BTreeSet::new();
        let mut promised = BTreeMap::<(QueueId, PartitionId), Resource>::new();
        for reservation in waiting.into_iter().cloned().collect::<Vec<_>>() {
            let (rm, queue) = (&*self.cx.rm, reservation.owner.queue);
            let node = &rm.cluster[reservation.info.node];
            let share = &self.scheduler.tree[queue].shares[node.partition];
            let promised = promised.entry((queue, node.partition)).or_default();
            let guarantee = self.scheduler.monitored_guarantee(rm, queue, node.partition);
            if !self.cluster.less(share.used - share.reserved + *promised, guarantee) {
                continue;
            }
            if !claimed.contains(&node.id)
                && let Some(victims) = self.make_room(&reservation, node)
            {
                claimed.insert(node.id);
                *promised += reservation.info.size;
                for victim in victims {
                    self.selection.budget -= victim.info.size;
                    self.selection.add(victim, PreemptionReason::ForQueuePriority(reservation.info.id));
                }
            } else if settings.allow_move_reservation
                && let Some(better) = self.better_node(&reservation, &claimed)
            {
                claimed.insert(better);
                self.move_reservation(reservation.info, better);
            }
        }
    }

    /// The victims, perhaps none, that would let the reservation fit on this node.
    fn make_room<'n>(&self, reservation: &Container, node: &'n Node) -> Option<Vec<&'n Container>> {
        let fits = |room| self.cluster.calculator.fits(reservation.info.size, room);
        let (mut room, mut budget, mut victims) = (node.free(), self.selection.budget, Vec::new());
        let mut containers = self.cx.rm.containers_in_java_order(node);
        self.scheduler.sort_by_rank(&mut containers);
        for container in containers {
            if fits(room) {
                break;
            }
            let size = container.info.size;
            let outranked = self.scheduler.rank(reservation.owner.queue, container.owner.queue).is_gt();
            if outranked && !container.info.is_am && !self.cluster.less(budget, size) {
                budget -= size;
                room += size;
                victims.push(container);
            }
        }
        fits(room).then_some(victims)
    }

    /// The first unreserved node on which room could be made.
    fn better_node(&self, reservation: &Container, claimed: &BTreeSet<NodeId>) -> Option<NodeId> {
        let (rm, ContainerInfo { id, node, key, .. }) = (&*self.cx.rm, reservation.info);
        let ask = rm.apps.attempt(id.app()).asks.row(key)?.total;
        let partition = rm.cluster[node].partition;
        let pinned = (ask.count > 0 && !ask.relax) || self.scheduler.monitor.moved_reservations.contains(&id);
        if pinned || reservation.requested_partition != partition {
            return None;
        }
        let open =
            rm.cluster.members(partition).filter(|node| node.reservation.is_none() && !claimed.contains(&node.id));
        let mut nodes = nodes_in_java_order(rm, open).into_iter();
        nodes.find(|node| self.make_room(reservation, node).is_some()).map(|node| node.id)
    }

    /// The reservation keeps its id, its age and its count of retries.
    fn move_reservation(&mut self, from: ContainerInfo, to: NodeId) {
        let (cx, app) = (&mut *self.cx, from.id.app());
        let retries = cx.rm.apps.attempt_mut(app).asks.row_mut(from.key).re_reservations;
        let Some(mut reservation) = cx.take_reservation(from.node) else { return };
        reservation.info.node = to;
        cx.journal.record(Event::Unreserved { container: from, cause: UnreserveCause::TradedFor(to) });
        cx.journal.record(Event::Reserved { container: reservation.info });
        cx.put_reservation(reservation);
        cx.rm.apps.attempt_mut(app).asks.row_mut(from.key).re_reservations = retries;
        self.scheduler.monitor.moved_reservations.insert(from.id);
    }
}
