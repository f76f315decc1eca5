//! Lazy preemption: a victim is killed only when an allocation needs its room.

use yarnscope_pack::Pack;

use super::CapacityScheduler;
use super::allocator::{Action, Proposal};
use crate::rm_state::{Context, RmState};
use crate::{ContainerInfo, EndCause, Event, PartitionId, QueueId, Resource};

/// A container that lazy preemption may kill, as the queues record it.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) struct Killable {
    info: ContainerInfo,
    /// For a container on a borrowed node, Hadoop records the reservation even once that is fulfilled. Killing the
    /// reservation misses the container.
    as_reservation: bool,
}

impl CapacityScheduler {
    /// As many of the node's killable containers as the proposal needs.
    pub(super) fn lazy_victims(&self, rm: &RmState, proposal: &Proposal) -> Vec<ContainerInfo> {
        if !matches!(proposal.action, Action::Allocate { kills: true, .. }) {
            return Vec::new();
        }
        let node = &rm.cluster[proposal.node];
        let Some((entries, table)) = self.killable_by_node.get(&node.id) else { return Vec::new() };
        let held = entries.iter().filter_map(|&id| node.container(id));
        let mut victims: Vec<_> = held.filter(|held| held.killable).map(|held| held.info).collect();
        table.sort(&mut victims, |victim| rm.container_hash(victim.id));
        let mut room = node.free();
        victims.retain(|victim| {
            let needed = !self.config.calculator.fits(proposal.size, room);
            room += victim.size;
            needed
        });
        victims
    }

    /// `killContainersToEnforceMaxQueueCapacity`: a parent may exceed its maximum by what is killable, and then kills
    /// that.
    pub(super) fn enforce_maximums(&mut self, cx: &mut Context, leaf: QueueId, partition: PartitionId) {
        let comparator = self.partition_comparator(cx.rm, partition);
        for parent in self.tree.ancestry(leaf).skip(1).collect::<Vec<_>>() {
            // Hadoop first compares by the whole cluster's dominant type, and only then by the partition's.
            let share = &self.tree[parent].shares[partition];
            if !self.comparator(cx.rm).less(share.maximum, share.used) {
                continue;
            }
            while comparator
                .greater(self.tree[parent].shares[partition].used, self.tree[parent].shares[partition].maximum)
            {
                let queue_of = |victim: &Killable| self.apps[victim.info.id.app().index()].queue;
                let below = self.killable.iter().filter(|victim| {
                    cx.rm.cluster.get(victim.info.node).is_some_and(|node| node.partition == partition)
                        && self.tree.ancestry(queue_of(victim)).any(|queue| queue == parent)
                        && (victim.as_reservation || cx.rm.container(victim.info.id).is_some())
                });
                let age = |victim: &&Killable| (cx.rm.apps[victim.info.id.app()].sequence, victim.info.id);
                let Some(&victim) = below.min_by_key(age) else { break };
                if victim.as_reservation {
                    self.forget_killable(victim.info, queue_of(&victim), partition);
                    self.preempt_reservation(cx, victim.info);
                    cx.rm.container_mut(victim.info.id).into_iter().for_each(|live| live.killable_in_queue = false);
                } else {
                    cx.end_without_restoring(self, victim.info.id, EndCause::Preempted);
                }
            }
        }
    }

    /// Offers a victim to whichever allocation needs its room.
    pub(super) fn make_killable(&mut self, cx: &mut Context, victim: ContainerInfo, as_reservation: bool) {
        let (queue, node) = (self.apps[victim.id.app().index()].queue, &mut cx.rm.cluster[victim.node]);
        let in_queue = !self.tree[queue].dynamic || self.tree[queue].leaf.saw_refresh;
        // Hadoop's queues count a borrower each time that it is chosen, even if it is only a
        // reservation, and take it off once.
        let counted = if in_queue { victim.size } else { Resource::ZERO };
        self.tree.edit_ancestry(queue, |queue| queue.shares[node.partition].killable += counted);
        if in_queue {
            self.killable.retain(|other| other.info.id != victim.id);
            self.killable.push(Killable { info: victim, as_reservation });
        }
        if let Some(reservation) = node.reservation.as_mut().filter(|held| held.info.id == victim.id) {
            reservation.killable_in_queue = in_queue;
        }
        let Some(container) = cx.rm.container_mut(victim.id) else { return };
        (container.kill_at, container.killable_in_queue) = (None, in_queue);
        if !std::mem::replace(&mut container.killable, true) {
            let node = &mut cx.rm.cluster[victim.node];
            node.killable += victim.size;
            let (entries, table) = self.killable_by_node.entry(victim.node).or_default();
            entries.retain(|&entry| entry != victim.id && node.container(entry).is_some_and(|held| held.killable));
            entries.push(victim.id);
            table.grow(entries.len());
            cx.journal.record(Event::MarkedKillable { container: victim });
        }
    }

    pub(super) fn forget_killable(&mut self, container: ContainerInfo, queue: QueueId, partition: PartitionId) {
        if let Some(at) = self.killable.iter().position(|other| other.info.id == container.id) {
            self.killable.remove(at);
            self.tree.edit_ancestry(queue, |queue| queue.shares[partition].killable -= container.size);
        }
    }
}
