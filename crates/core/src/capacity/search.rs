//! The walk down the queue tree, neediest child first, to an application that can use a node.

use super::allocator::{Action, Proposal, Verdict};
use super::heartbeat::{Pass, reserved_candidates};
use super::lull::Lull;
use super::users::Among;
use super::{CapacityScheduler, Mode};
use crate::behaviour::MultiNodeReservation;
use crate::books::{Books, Context};
use crate::container::Owner;
use crate::{AppId, Attempt, PartitionId, QueueId, Resource, Rule, Trace, UserId};

pub(super) enum Outcome {
    Proposal(Proposal),
    Nothing,
    /// An ask was larger than its queue's remaining room.
    Blocked,
}

/// What a queue may use in this pass (Hadoop's `ResourceLimits`).
pub(super) struct Limits {
    pub limit: Resource,
    /// What is left of the limit, once [`CapacityScheduler::has_room`] has been asked.
    pub headroom: Resource,
    /// Kept from later children for the sake of blocked ones.
    pub withheld: Resource,
    /// By how much the user is over the limit, counting reservations that could be given up.
    pub user_excess: Resource,
}

impl Limits {
    pub fn new(limit: Resource) -> Self {
        Self { limit, headroom: limit, withheld: Resource::ZERO, user_excess: Resource::ZERO }
    }
}

impl CapacityScheduler {
    pub(super) fn search(
        &mut self,
        cx: &mut Context,
        pass: Pass,
        id: QueueId,
        limits: &mut Limits,
        lull: &mut Lull,
    ) -> Outcome {
        if self.tree[id].is_leaf {
            return self.search_leaf(cx, pass, id, limits, lull);
        }
        if id == QueueId::ROOT && !self.node_is_open(cx.books, pass) {
            lull.holds = false;
            return Outcome::Nothing;
        }
        if id == QueueId::ROOT && !self.wants(cx.books, pass, id) {
            return Outcome::Nothing;
        }
        if !self.parent_has_room(cx.books, pass, id, limits) {
            self.trace_no_room(cx, pass, id, limits);
            return Outcome::Nothing;
        }
        let mut outcome = Outcome::Nothing;
        for child in self.children_in_order(cx.books, pass, id) {
            let mut child_limits = self.limits_of_child(cx.books, pass, id, child, limits);
            match self.search_child(cx, pass, child, &mut child_limits, lull) {
                Ok(proposal) => return Outcome::Proposal(proposal),
                Err(None) => {}
                Err(Some(withheld)) => {
                    limits.withheld += withheld;
                    let rule = || Rule::RoomWithheld { by: child, withheld };
                    cx.journal.trace(|| Trace::Skipped { app: None, node: pass.node, rule: rule() });
                    outcome = Outcome::Blocked;
                }
            }
        }
        outcome
    }

    /// Without a proposal, gives the room to withhold if the child is blocked.
    fn search_child(
        &mut self,
        cx: &mut Context,
        pass: Pass,
        id: QueueId,
        limits: &mut Limits,
        above: &mut Lull,
    ) -> Result<Proposal, Option<Resource>> {
        let conclude = |this: &Self, books: &Books, outcome, limits: &Limits| match outcome {
            Outcome::Proposal(proposal) => Ok(proposal),
            Outcome::Nothing => Err(None),
            Outcome::Blocked => Err(Some(this.room_to_withhold(books, id, limits))),
        };
        // Lending follows the partition's own search, whose lulls must stay as they are.
        if pass.mode == Mode::Lend {
            self.settle_lulls(cx.books, id);
            let outcome = self.search(cx, pass, id, limits, above);
            return conclude(self, cx.books, outcome, limits);
        }
        let (last, node) = (&mut self.tree[id].lulls[pass.partition], pass.node.map(|node| &cx.books.cluster[node]));
        if pass.repeatable && (last.limit - limits.limit).is_zero() && last.covers(self.config.calculator, node) {
            if cx.journal.explain {
                // The lull stays as it is, or explaining would change which later heartbeats are left out.
                self.settle_lulls(cx.books, id);
                self.search(cx, pass, id, limits, &mut Lull::default());
            } else {
                last.stand_in_for(1);
            }
            let last = &self.tree[id].lulls[pass.partition];
            above.include(id, last);
            return Err(last.blocked);
        }
        let mut lull = self.begin_lull(cx.books, id, pass.partition, pass.repeatable);
        let outcome = self.search(cx, pass, id, limits, &mut lull);
        let result = conclude(self, cx.books, outcome, limits);
        lull.holds &= result.is_err();
        (lull.limit, lull.blocked) = (limits.limit, result.err().flatten());
        above.include(id, &lull);
        self.tree[id].lulls[pass.partition] = lull;
        result
    }

    fn search_leaf(
        &mut self,
        cx: &mut Context,
        pass: Pass,
        id: QueueId,
        limits: &mut Limits,
        lull: &mut Lull,
    ) -> Outcome {
        if let Some(outcome) = self.search_reservations_as_of_old(cx, pass, id) {
            return outcome;
        }
        self.reorder_apps(cx, id);
        let mut room_is_certain = false;
        let limit = self.capped_limit(cx.books, id, limits.limit);
        // A second bystander of one user would leave nothing behind that the first has not.
        let mut passed_users = [None; 8];
        for at in 0..self.tree[id].leaf.active.len() {
            let app = self.tree[id].leaf.active[at];
            let bystander = self.bystanders[app.index()].filter(|_| self.last_seen_usage.is_empty());
            let (user, reserved, asks) = match bystander {
                Some(user) if passed_users[user.index() % passed_users.len()].replace(user) == Some(user) => continue,
                Some(user) => (user, Resource::ZERO, false),
                None => self.look_at(cx.books, app, pass),
            };
            let owner = Owner { queue: id, user };
            if !room_is_certain {
                if !self.has_room(cx.books, pass, id, limits, reserved) {
                    self.trace_no_room(cx, pass, id, limits);
                    return Outcome::Nothing;
                }
                room_is_certain = !self.config.reservations_continue_looking || reserved.is_zero();
            }
            let users = &mut self.tree[id].leaf.users;
            if users.get(owner.user).is_none() {
                users.refuse((owner.user, pass.partition, pass.mode), reserved);
                continue;
            }
            // A search in another partition would move the limit back.
            if !(std::mem::replace(&mut self.tree[id].leaf.current_limit, limit) - limit).is_zero() {
                self.end_lulls(id);
            }
            if self.bystanders[app.index()].is_none() {
                self.entrants[app.index()].knows_headroom = true;
            }
            if !self.last_seen_usage.is_empty() {
                self.last_seen_usage.remove(&app);
            }
            let user_limit = self.user_limit(cx.books, owner, pass.partition, pass.mode, Among::ActiveUsers);
            let excess = self.within_user_limit(cx.books, owner, reserved, pass.partition, user_limit);
            let (users, key) = (&mut self.tree[id].leaf.users, (owner.user, pass.partition, pass.mode));
            if excess.is_none() {
                users.refuse(key, reserved);
            }
            if !asks {
                continue;
            }
            let Some(excess) = excess.filter(|_| !users.has_refused(key, reserved)) else {
                let rule = || self.user_limit_rule(cx.books, owner, pass.partition, pass.mode);
                cx.journal.trace(|| Trace::Skipped { app: Some(app), node: pass.node, rule: rule() });
                continue;
            };
            limits.user_excess = excess;
            match self.allocator(cx, pass, app, limits, lull).propose() {
                Verdict::Propose(proposal) => {
                    if matches!(proposal.action, Action::Allocate { trade: Some(_), .. }) {
                        // Hadoop reads the headroom when it picks a reservation to give up.
                        self.app_headroom(cx.books, app);
                    }
                    return Outcome::Proposal(proposal);
                }
                Verdict::SkipQueue => return Outcome::Blocked,
                Verdict::SkipApp | Verdict::SkipKey => {}
            }
        }
        Outcome::Nothing
    }

    /// An application's user, what it has reserved, and whether it asks for what this pass serves.
    #[inline]
    fn look_at(&mut self, books: &Books, app: AppId, pass: Pass) -> (UserId, Resource, bool) {
        let Attempt { owner, usage, .. } = books.apps.attempt(app);
        let is_idle = usage.values().all(|usage| usage.pending.is_zero() && usage.reserved.is_zero());
        if is_idle && self.entrants[app.index()].knows_headroom {
            self.bystanders[app.index()] = Some(owner.user);
        }
        let asks = !usage[pass.mode.asks_for(pass.partition)].pending.is_zero();
        (owner.user, usage[PartitionId::DEFAULT].reserved, asks)
    }

    /// Until YARN-10259, a leaf began by looking for its reservations among all the candidates.
    fn search_reservations_as_of_old(&mut self, cx: &mut Context, pass: Pass, id: QueueId) -> Option<Outcome> {
        let behaviour = cx.books.config.behaviour.multi_node_reservation;
        if pass.node.is_some()
            || matches!(behaviour, MultiNodeReservation::TryAllNodes | MultiNodeReservation::OwnNodeFirst)
        {
            return None;
        }
        for node in reserved_candidates(cx.books, pass.partition) {
            if cx.books.cluster[node].reservation.as_ref().is_none_or(|reservation| reservation.owner.queue != id) {
                continue;
            }
            if behaviour == MultiNodeReservation::Legacy {
                // It tried the first on every node, and the queue's turn ended whatever came of it.
                return Some(self.propose_for_reservation(cx, pass, node).map_or(Outcome::Nothing, Outcome::Proposal));
            }
            let proposal = self.propose_for_reservation(cx, Pass { node: Some(node), ..pass }, node);
            if let Some(fulfilment) = proposal.filter(|proposal| proposal.action != Action::Renew) {
                return Some(Outcome::Proposal(fulfilment));
            }
        }
        None
    }

    /// Whether the queue has asks that this pass could serve.
    #[inline]
    pub(super) fn wants(&self, books: &Books, pass: Pass, id: QueueId) -> bool {
        let pending = self.tree[id].shares[pass.mode.asks_for(pass.partition)].pending;
        self.measure(books).positive(pending) && (pass.mode == Mode::Lend || self.tree.may_use(id, pass.partition))
    }

    fn node_is_open(&self, books: &Books, pass: Pass) -> bool {
        pass.node.map(|node| &books.cluster[node]).is_none_or(|node| {
            node.reservation.is_none()
                && self.config.calculator.fits(books.config.minimum_allocation, node.free() + node.killable)
        })
    }

    pub(super) fn parent_has_room(&self, books: &Books, pass: Pass, id: QueueId, limits: &mut Limits) -> bool {
        // Hadoop takes this from its metrics, which know only the default partition's memory and vcores.
        let reserved = self.tree[id].shares[PartitionId::DEFAULT].reserved;
        self.has_room(books, pass, id, limits, Resource::new(reserved.memory(), reserved.vcores()))
    }

    /// `canAssignToThisQueue`. A queue at its limit may go on if giving up `reserved` would bring it under.
    #[inline]
    pub(super) fn has_room(
        &self,
        books: &Books,
        pass: Pass,
        id: QueueId,
        limits: &mut Limits,
        reserved: Resource,
    ) -> bool {
        let (queue, measure) = (&self.tree[id], self.measure(books));
        let share = &queue.shares[pass.partition];
        let limit = match pass.mode {
            Mode::Own => measure.min(share.maximum, limits.limit),
            Mode::Lend => books.cluster.partitions[pass.partition].total,
        };
        let used = if queue.is_leaf { share.used } else { share.used - share.killable };
        limits.headroom = limit - used;
        measure.less(used, limit)
            || (self.config.reservations_continue_looking
                && measure.positive(reserved)
                && measure.less(used - reserved, limit))
    }

    fn trace_no_room(&self, cx: &mut Context, pass: Pass, queue: QueueId, limits: &Limits) {
        let request = cx.books.config.minimum_allocation;
        cx.journal.trace(|| Trace::Skipped {
            app: None,
            node: pass.node,
            rule: self.room_rule(pass, queue, request, limits),
        });
    }

    /// Tells a queue's own maximum from a lack of room above it.
    pub(super) fn room_rule(&self, pass: Pass, queue: QueueId, request: Resource, limits: &Limits) -> Rule {
        let share = &self.tree[queue].shares[pass.partition];
        let (used, limit) = (share.used, share.used + limits.headroom);
        if limit == share.maximum && queue != QueueId::ROOT {
            Rule::QueueMaximum { queue, used, request, maximum: limit }
        } else {
            Rule::QueueRoom { queue, used, request, limit }
        }
    }

    #[inline]
    pub(super) fn limits_of_child(
        &self,
        books: &Books,
        pass: Pass,
        parent: QueueId,
        child: QueueId,
        limits: &Limits,
    ) -> Limits {
        let limit = self.measure(books).min(limits.limit, self.tree[parent].shares[pass.partition].maximum);
        Limits::new(self.child_limit(books, parent, child, pass.partition, limit - limits.withheld))
    }

    /// A blocked child's room is kept from its later siblings, so that small asks cannot starve it.
    pub(super) fn room_to_withhold(&self, books: &Books, child: QueueId, limits: &Limits) -> Resource {
        let room = if self.tree[child].is_leaf { limits.headroom } else { limits.withheld };
        self.measure(books).max(room, Resource::ZERO)
    }
}
