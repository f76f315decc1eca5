//! Checks a proposal once more, and applies it (Hadoop's `CapacityScheduler.tryCommit`).

use super::allocator::{Action, Proposal};
use super::users::UserLimitScope;
use super::{CapacityScheduler, SchedulingMode};
use crate::asks::AskRow;
use crate::cluster::ReservationSummary;
use crate::rm_state::{Context, RmState};
use crate::{
    Calculator, Config, ContainerInfo, EndCause, NodeId, PartitionId, QueueId, Resource, Rule, Trace, UnreserveCause,
};

impl CapacityScheduler {
    /// Returns whether the proposal was accepted. It can fail even in synchronous scheduling,
    /// because the search ranks by dominant share and overlooks other applications' reservations.
    pub(super) fn commit(&mut self, cx: &mut Context, proposal: &Proposal, mode: SchedulingMode) -> bool {
        // Of a proposal for a node that has gone, Hadoop carries out only what is to be given up.
        if let (None, Action::Allocate { trade: Some(traded), .. }) =
            (cx.rm.cluster.get(proposal.node), proposal.action)
        {
            cx.drop_reservation(self, traded, UnreserveCause::TradedFor(proposal.node));
        }
        let node = cx.rm.cluster.get(proposal.node);
        let leaves = node.is_none_or(|node| node.decommissioning.is_some()).then_some(Rule::NodeDecommissioning);
        if proposal.action == Action::Renew && leaves.is_none() {
            self.renew(cx, proposal);
            return true;
        }
        let victims = self.lazy_victims(cx.rm, proposal);
        if let Some(rule) = leaves.or_else(|| self.violated_rule(cx.rm, proposal, mode, &victims)) {
            let Proposal { app, node, size, .. } = *proposal;
            cx.journal.trace(|| Trace::ProposalRefused { app, node, size, rule });
            return false;
        }
        if proposal.retried.is_none() {
            let rm = &*cx.rm;
            cx.journal.trace(|| {
                let (owner, partition) = (rm.apps.attempt(proposal.app).owner, rm.cluster[proposal.node].partition);
                Trace::WithinUserLimit(self.user_limit_rule(rm, owner, partition, mode))
            });
        }
        self.apply(cx, proposal, &victims);
        true
    }

    /// The `accept` methods of the application, its leaf and each parent, in that order.
    fn violated_rule(
        &mut self,
        rm: &RmState,
        proposal: &Proposal,
        mode: SchedulingMode,
        victims: &[ContainerInfo],
    ) -> Option<Rule> {
        let (node, request) = (&rm.cluster[proposal.node], proposal.size);
        match (proposal.retried, &node.reservation) {
            (Some(own), _) if own != node.id => return Some(Rule::NodeReserved { node: own, holder: proposal.app }),
            (None, Some(other)) => return Some(Rule::NodeReserved { node: node.id, holder: other.info.id.app() }),
            _ => {}
        }
        let mut released: Resource = victims.iter().map(|victim| victim.size).sum();
        let already_dying = victims.iter().any(|victim| rm.container(victim.id).is_none());
        if proposal.action != Action::Reserve
            && (already_dying || !self.config.calculator.fits(request, node.free() + released))
        {
            return Some(Rule::NodeHasRoom { request, free: node.free() });
        }
        // A reservation was charged to its user and queues when it was made.
        if proposal.retried.is_some() {
            return None;
        }
        if let Action::Allocate { trade: Some(traded), .. } = proposal.action {
            released += rm.cluster[traded].reservation.as_ref().map_or(Resource::ZERO, |held| held.info.size);
        }
        let (owner, partition) = (rm.apps.attempt(proposal.app).owner, node.partition);
        let limit = self.user_limit(rm, owner, partition, mode, UserLimitScope::ActiveUsers);
        if self.comparator(rm).greater(self.tree[owner.queue].leaf.users.used(owner.user, partition) - released, limit)
        {
            return Some(self.user_limit_rule(rm, owner, partition, mode));
        }
        self.exceeded_maximum(rm, owner.queue, partition, mode, request, released)
    }

    /// The lowest queue whose maximum one more container would overstep, in any counted type.
    pub(super) fn exceeded_maximum(
        &self,
        rm: &RmState,
        leaf: QueueId,
        partition: PartitionId,
        mode: SchedulingMode,
        request: Resource,
        released: Resource,
    ) -> Option<Rule> {
        self.tree.ancestry(leaf).find_map(|queue| {
            let share = &self.tree[queue].shares[partition];
            let maximum = if mode == SchedulingMode::RespectExclusivity {
                share.maximum
            } else {
                rm.cluster.partitions[partition].total
            };
            let used = share.used - released;
            (!self.config.calculator.fits(used + request, maximum)).then_some(Rule::QueueMaximum {
                queue,
                used,
                request,
                maximum,
            })
        })
    }

    fn apply(&mut self, cx: &mut Context, proposal: &Proposal, victims: &[ContainerInfo]) {
        let Proposal { app, key, size, node, locality, action, retried } = *proposal;
        let (owner, partition) = (cx.rm.apps.attempt(app).owner, cx.rm.cluster[node].partition);
        if let Action::Allocate { trade, .. } = action {
            let container = cx.allocate(self, app, key, node, locality);
            self.inherit_mark(cx.rm, container.id);
            for victim in victims {
                // Hadoop counts on a killable container of the same queue, but does not kill it.
                if self.apps[victim.id.app().index()].queue != owner.queue {
                    cx.end_without_restoring(self, victim.id, EndCause::Preempted);
                }
            }
            if let Some(traded) = trade {
                cx.drop_reservation(self, traded, UnreserveCause::TradedFor(node));
            }
        } else {
            cx.reserve(app, key, node, locality);
            self.tree.edit_ancestry(owner.queue, |queue| queue.shares[partition].reserved += size);
        }
        if retried.is_some() {
            self.tree.edit_ancestry(owner.queue, |queue| queue.shares[partition].reserved -= size);
        } else {
            self.charge(cx.rm, app, owner, partition, size);
            if !self.killable.is_empty() {
                self.enforce_maximums(cx, owner.queue, partition);
            }
        }
    }

    /// Keeps a reservation whose node still lacks the room, and counts the retry.
    fn renew(&mut self, cx: &mut Context, proposal: &Proposal) {
        let attempt = cx.rm.apps.attempt_mut(proposal.app);
        let (queue, row) = (attempt.owner.queue, attempt.asks.row_mut(proposal.key));
        if self.retry_allows_reservation(&cx.rm.config, queue, row) {
            self.tree.invalidate(queue);
        }
        row.re_reservations = row.re_reservations.saturating_add(1);
        let node = &cx.rm.cluster[proposal.retried.unwrap_or(proposal.node)];
        if let Some(reservation) = &node.reservation {
            cx.journal.trace(|| Trace::ReservationRenewed { container: reservation.info, free: node.free() });
        }
    }

    /// A short cut for the usual retry of a reservation, which fails and changes two counters. Returns false, with
    /// nothing changed, if this retry could go otherwise.
    pub(super) fn renew_in_place(&mut self, rm: &mut RmState, id: NodeId, reserved: ReservationSummary) -> bool {
        let (calculator, cluster) = (self.config.calculator, &rm.cluster);
        let attempt = rm.apps.attempt_mut(reserved.app);
        let queue = attempt.owner.queue;
        let has_victims = !(self.killable_by_node.is_empty() || cluster[id].killable.is_zero());
        if has_victims || (!attempt.blacklist.is_empty() && attempt.blacklists(&cluster[id])) {
            return false;
        }
        let row = attempt.asks.row_mut(reserved.key);
        // Under the memory calculator, sizes differ only in memory, so the node itself need not be read.
        let lacks_room = match calculator {
            Calculator::Memory => row.size.memory() == reserved.memory && reserved.memory > cluster.free_memory(id),
            Calculator::Dominant => {
                let node = &cluster[id];
                node.reservation.as_ref().is_some_and(|held| held.info.size == row.size)
                    && !calculator.holds_one(node.free(), row.size)
            }
        };
        let usual = lacks_room
            && row.total.count > 0
            && row.is_location_free()
            && !self.retry_allows_reservation(&rm.config, queue, row);
        row.offers = row.offers.saturating_add(usual.into());
        row.re_reservations = row.re_reservations.saturating_add(usual.into());
        usual
    }

    /// Whether one more failed retry would let the ask have another reservation.
    fn retry_allows_reservation(&self, config: &Config, queue: QueueId, row: &AskRow) -> bool {
        !self.may_add_container(config, queue, row, row.re_reservations)
            && self.may_add_container(config, queue, row, row.re_reservations.saturating_add(1))
    }
}
