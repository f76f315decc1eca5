//! Checks a proposal against the books once more, and enters it.

use super::allocator::{Action, Proposal};
use super::users::Among;
use super::{CapacityScheduler, Mode};
use crate::asks::Row;
use crate::books::{Books, Context};
use crate::cluster::Claim;
use crate::{
    Calculator, Config, ContainerInfo, EndCause, NodeId, PartitionId, QueueId, Resource, Rule, Trace, UnreserveCause,
};

impl CapacityScheduler {
    /// Returns whether the proposal was accepted. It can fail even in synchronous scheduling,
    /// because the search ranks by dominant share and overlooks other applications' reservations.
    pub(super) fn commit(&mut self, cx: &mut Context, proposal: &Proposal, mode: Mode) -> bool {
        if proposal.action == Action::Renew {
            self.renew(cx, proposal);
            return true;
        }
        let victims = self.lazy_victims(cx.books, proposal);
        if let Some(rule) = self.objection(cx.books, proposal, mode, &victims) {
            let Proposal { app, node, size, .. } = *proposal;
            cx.journal.trace(|| Trace::ProposalRefused { app, node, size, rule });
            return false;
        }
        self.apply(cx, proposal, &victims);
        true
    }

    fn objection(&mut self, books: &Books, proposal: &Proposal, mode: Mode, victims: &[ContainerInfo]) -> Option<Rule> {
        let (node, request) = (&books.cluster[proposal.node], proposal.size);
        match (proposal.retried, &node.reservation) {
            (Some(own), _) if own != node.id => return Some(Rule::NodeReserved { node: own, holder: proposal.app }),
            (None, Some(other)) => return Some(Rule::NodeReserved { node: node.id, holder: other.info.id.app() }),
            _ => {}
        }
        let mut released: Resource = victims.iter().map(|victim| victim.size).sum();
        let already_dying = victims.iter().any(|victim| books.container(victim.id).is_none());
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
            released += books.cluster[traded].reservation.as_ref().map_or(Resource::ZERO, |held| held.info.size);
        }
        let (owner, partition) = (books.apps.attempt(proposal.app).owner, node.partition);
        let limit = self.user_limit(books, owner, partition, mode, Among::ActiveUsers);
        if self.measure(books).greater(self.tree[owner.queue].leaf.users.used(owner.user, partition) - released, limit)
        {
            return Some(self.user_limit_rule(books, owner, partition, mode));
        }
        self.exceeded_maximum(books, owner.queue, partition, mode, request, released)
    }

    /// The lowest queue whose maximum one more container would overstep, in any counted type.
    pub(super) fn exceeded_maximum(
        &self,
        books: &Books,
        leaf: QueueId,
        partition: PartitionId,
        mode: Mode,
        request: Resource,
        released: Resource,
    ) -> Option<Rule> {
        self.tree.ancestry(leaf).find_map(|queue| {
            let share = &self.tree[queue].shares[partition];
            let maximum = if mode == Mode::Own { share.maximum } else { books.cluster.partitions[partition].total };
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
        let (owner, partition) = (cx.books.apps.attempt(app).owner, cx.books.cluster[node].partition);
        if let Action::Allocate { trade, .. } = action {
            let container = cx.allocate(self, app, key, node, locality);
            self.inherit_mark(cx.books, container.id);
            for victim in victims {
                // Hadoop counts on a killable container of the same queue, but does not kill it.
                if self.entrants[victim.id.app().index()].queue != owner.queue {
                    cx.end_without_restoring(self, victim.id, EndCause::Preempted);
                }
            }
            if let Some(traded) = trade {
                cx.drop_reservation(self, traded, UnreserveCause::TradedFor(node));
            }
        } else {
            cx.reserve(app, key, node, locality);
            self.tree.for_ancestry(owner.queue, |queue| queue.shares[partition].reserved += size);
        }
        if retried.is_some() {
            self.tree.for_ancestry(owner.queue, |queue| queue.shares[partition].reserved -= size);
        } else {
            self.charge(cx.books, app, owner, partition, size);
            if !self.killable.is_empty() {
                self.enforce_maximums(cx, owner.queue, partition);
            }
        }
    }

    fn renew(&mut self, cx: &mut Context, proposal: &Proposal) {
        let attempt = cx.books.apps.attempt_mut(proposal.app);
        let (queue, row) = (attempt.owner.queue, attempt.asks.row_mut(proposal.key));
        if self.retry_lifts_bar(&cx.books.config, queue, row) {
            self.end_lulls(queue);
        }
        row.re_reservations = row.re_reservations.saturating_add(1);
        let node = &cx.books.cluster[proposal.retried.unwrap_or(proposal.node)];
        if let Some(reservation) = &node.reservation {
            cx.journal.trace(|| Trace::ReservationRenewed { container: reservation.info, free: node.free() });
        }
    }

    /// The usual retry of a reservation, which changes two counters. Returns false, with nothing
    /// changed, if this one could go otherwise.
    pub(super) fn renew_in_place(&mut self, books: &mut Books, id: NodeId, claim: Claim) -> bool {
        let (calculator, cluster) = (self.config.calculator, &books.cluster);
        let attempt = books.apps.attempt_mut(claim.app);
        let queue = attempt.owner.queue;
        let has_victims = !(self.killable_by_node.is_empty() || cluster[id].killable.is_zero());
        if has_victims || (!attempt.blacklist.is_empty() && attempt.blacklists(&cluster[id])) {
            return false;
        }
        let row = attempt.asks.row_mut(claim.key);
        // The memory calculator's sizes differ in nothing else, which spares a visit to the node.
        let lacks_room = match calculator {
            Calculator::Memory => row.size.memory() == claim.memory && claim.memory > cluster.free_memory(id),
            Calculator::Dominant => {
                let node = &cluster[id];
                node.reservation.as_ref().is_some_and(|held| (held.info.size - row.size).is_zero())
                    && !calculator.holds_one(node.free(), row.size)
            }
        };
        let usual = lacks_room
            && row.total.count > 0
            && row.is_location_free()
            && !self.retry_lifts_bar(&books.config, queue, row);
        row.offers = row.offers.saturating_add(usual.into());
        row.re_reservations = row.re_reservations.saturating_add(usual.into());
        usual
    }

    /// Whether one more failed retry would let the ask have another reservation.
    fn retry_lifts_bar(&self, config: &Config, queue: QueueId, row: &Row) -> bool {
        !self.may_add_container(config, queue, row, row.re_reservations)
            && self.may_add_container(config, queue, row, row.re_reservations.saturating_add(1))
    }
}
