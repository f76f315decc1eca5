//! The walk down the queue tree, least served child first, to an application that can use a node (Hadoop's
//! `assignContainers`, in `AbstractParentQueue` and `AbstractLeafQueue`).

use super::allocator::{Action, Proposal, Verdict};
use super::failed_search::FailedSearch;
use super::heartbeat::{Pass, reserved_candidates};
use super::users::UserLimitScope;
use super::{CapacityScheduler, SchedulingMode};
use crate::behaviour::{MultiNodeReservation, PatchFulfilment};
use crate::container::Owner;
use crate::rm_state::{Context, RmState};
use crate::{AppId, Attempt, PartitionId, QueueId, Release, Resource, Rule, Trace, UserId};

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
    /// Room that later children may not use, because earlier ones are blocked (`blockedHeadroom`).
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
        failed_search: &mut FailedSearch,
    ) -> Outcome {
        if self.tree[id].is_leaf {
            return self.search_leaf(cx, pass, id, limits, failed_search);
        }
        if id == QueueId::ROOT && !self.node_is_open(cx.rm, pass) {
            failed_search.is_valid = false;
            return Outcome::Nothing;
        }
        if id == QueueId::ROOT && !self.wants(cx.rm, pass, id) {
            return Outcome::Nothing;
        }
        if !self.parent_has_room(cx.rm, pass, id, limits) {
            self.trace_no_room(cx, pass, id, limits);
            return Outcome::Nothing;
        }
        let mut outcome = Outcome::Nothing;
        for child in self.children_in_order(cx.rm, pass, id) {
            let mut child_limits = self.limits_of_child(cx.rm, pass, id, child, limits);
            match self.search_child(cx, pass, child, &mut child_limits, failed_search) {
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

    /// Searches a child, or reuses its [`FailedSearch`]. The error is the room to withhold if the child is blocked.
    fn search_child(
        &mut self,
        cx: &mut Context,
        pass: Pass,
        id: QueueId,
        limits: &mut Limits,
        above: &mut FailedSearch,
    ) -> Result<Proposal, Option<Resource>> {
        let conclude = |this: &Self, rm: &RmState, outcome, limits: &Limits| match outcome {
            Outcome::Proposal(proposal) => Ok(proposal),
            Outcome::Nothing => Err(None),
            Outcome::Blocked => Err(Some(this.room_to_withhold(rm, id, limits))),
        };
        // The search for borrowers follows the partition's own search, and must leave that one's records as they are.
        if pass.mode == SchedulingMode::IgnoreExclusivity {
            self.flush_counts(cx.rm, id);
            let outcome = self.search(cx, pass, id, limits, above);
            return conclude(self, cx.rm, outcome, limits);
        }
        let (last, node) =
            (self.tree.failed_search_mut(id, pass.partition), pass.node.map(|node| &cx.rm.cluster[node]));
        if pass.repeatable && last.limit == limits.limit && last.covers(self.config.calculator, node) {
            if cx.journal.explain {
                // The record stays as it is, or explaining would change which later heartbeats are skipped.
                self.flush_counts(cx.rm, id);
                self.search(cx, pass, id, limits, &mut FailedSearch::default());
            } else {
                last.count_skipped(1);
            }
            let last = &self.tree.failed_searches(id)[pass.partition];
            above.include(id, last);
            return Err(last.blocked);
        }
        let mut failed_search = self.begin_record(cx.rm, id, pass.partition, pass.repeatable);
        let outcome = self.search(cx, pass, id, limits, &mut failed_search);
        let result = conclude(self, cx.rm, outcome, limits);
        failed_search.is_valid &= result.is_err();
        (failed_search.limit, failed_search.blocked) = (limits.limit, result.err().flatten());
        above.include(id, &failed_search);
        *self.tree.failed_search_mut(id, pass.partition) = failed_search;
        result
    }

    /// Tries the leaf's applications in order. For each: the queue's maximum, the user limit, and then the allocator.
    fn search_leaf(
        &mut self,
        cx: &mut Context,
        pass: Pass,
        id: QueueId,
        limits: &mut Limits,
        failed_search: &mut FailedSearch,
    ) -> Outcome {
        if let Some(outcome) = self.legacy_reservation_search(cx, pass, id) {
            return outcome;
        }
        self.reorder_apps(cx, id);
        let mut room_is_certain = false;
        let limit = self.capped_limit(cx.rm, id, limits.limit);
        if !self.last_seen_usage.is_empty() {
            let leaf = self.tree.leaf_mut_keeping_caches(id);
            leaf.to_visit.clone_from(&leaf.active);
        }
        let (mut passed_users, mut at) = ([None; 8], 0);
        while let Some(&app) = self.tree[id].leaf.to_visit.get(at) {
            let idle_user = self.idle_app_users[app.index()].filter(|_| self.last_seen_usage.is_empty());
            let (user, reserved, asks) = match idle_user {
                Some(user) if passed_users[user.index() % passed_users.len()].replace(user) == Some(user) => {
                    self.tree.leaf_mut_keeping_caches(id).to_visit.remove(at);
                    continue;
                }
                Some(user) => (user, Resource::ZERO, false),
                None => self.inspect_app(cx.rm, app, pass),
            };
            at += 1;
            let owner = Owner { queue: id, user };
            if !room_is_certain {
                if !self.has_room(cx.rm, pass, id, limits, reserved) {
                    self.trace_no_room(cx, pass, id, limits);
                    return Outcome::Nothing;
                }
                room_is_certain = !self.config.reservations_continue_looking || reserved.is_zero();
            }
            let users = &mut self.tree.leaf_mut_keeping_caches(id).users;
            if users.get(owner.user).is_none() {
                users.refuse((owner.user, pass.partition, pass.mode), reserved);
                continue;
            }
            // A search in another partition would set `current_limit` back, so it cannot be skipped after a change.
            if self.tree[id].leaf.current_limit != limit {
                self.tree.edit(id).leaf.current_limit = limit;
            }
            if self.idle_app_users[app.index()].is_none() {
                self.apps[app.index()].knows_headroom = true;
            }
            if !self.last_seen_usage.is_empty() {
                self.last_seen_usage.remove(&app);
            }
            let user_limit = self.user_limit(cx.rm, owner, pass.partition, pass.mode, UserLimitScope::ActiveUsers);
            let excess = self.within_user_limit(cx.rm, owner, reserved, pass.partition, user_limit);
            let (users, key) =
                (&mut self.tree.leaf_mut_keeping_caches(id).users, (owner.user, pass.partition, pass.mode));
            if excess.is_none() {
                users.refuse(key, reserved);
            }
            if !asks {
                continue;
            }
            let Some(excess) = excess.filter(|_| !users.has_refused(key, reserved)) else {
                // The cache keeps no arithmetic, so the rule computes the limit afresh, which a stale cache may not match.
                let rule = || self.user_limit_rule(cx.rm, owner, pass.partition, pass.mode);
                cx.journal.trace(|| Trace::Skipped { app: Some(app), node: pass.node, rule: rule() });
                continue;
            };
            limits.user_excess = excess;
            match self.allocator(cx, pass, app, limits, failed_search).propose() {
                Verdict::Propose(proposal) => {
                    if matches!(proposal.action, Action::Allocate { trade: Some(_), .. }) {
                        // Hadoop reads the headroom when it picks a reservation to give up.
                        self.app_headroom(cx.rm, app);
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
    fn inspect_app(&mut self, rm: &RmState, app: AppId, pass: Pass) -> (UserId, Resource, bool) {
        let Attempt { owner, usage, .. } = rm.apps.attempt(app);
        let is_idle = usage.values().all(|usage| usage.pending.is_zero() && usage.reserved.is_zero());
        if is_idle && self.apps[app.index()].knows_headroom {
            self.idle_app_users[app.index()] = Some(owner.user);
        }
        let asks = !usage[pass.mode.asks_for(pass.partition)].pending.is_zero();
        (owner.user, usage[PartitionId::DEFAULT].reserved, asks)
    }

    /// Until YARN-10259, a leaf began by looking for its reservations among all the candidates.
    fn legacy_reservation_search(&mut self, cx: &mut Context, pass: Pass, id: QueueId) -> Option<Outcome> {
        let behaviour = &cx.rm.config.behaviour;
        let fulfilment = match behaviour.multi_node_reservation {
            MultiNodeReservation::Legacy => PatchFulfilment::AnyNode,
            MultiNodeReservation::SkipRenewal => behaviour.patch_fulfilment,
            MultiNodeReservation::TryAllNodes | MultiNodeReservation::OwnNodeFirst => return None,
        };
        for node in if pass.node.is_none() { reserved_candidates(cx.rm, pass.partition) } else { Vec::new() } {
            if cx.rm.cluster[node].reservation.as_ref().is_none_or(|reservation| reservation.owner.queue != id) {
                continue;
            }
            let only = (fulfilment != PatchFulfilment::AnyNode).then_some(node);
            match self.propose_for_reservation(cx, Pass { node: only, ..pass }, node) {
                Some(proposal) => return Some(Outcome::Proposal(proposal)),
                None if fulfilment == PatchFulfilment::ReservedNode => {}
                None => {
                    if let Some(held) = &cx.rm.cluster[node].reservation {
                        cx.journal.trace(|| Trace::TurnEnded { reservation: held.info });
                    }
                    return Some(Outcome::Nothing);
                }
            }
        }
        None
    }

    /// Whether the queue has asks that this pass could serve.
    #[inline]
    pub(super) fn wants(&self, rm: &RmState, pass: Pass, id: QueueId) -> bool {
        let pending = self.tree[id].shares[pass.mode.asks_for(pass.partition)].pending;
        !pending.is_zero()
            && self.comparator(rm).positive(pending)
            && (pass.mode == SchedulingMode::IgnoreExclusivity || self.tree.may_use(id, pass.partition))
    }

    fn node_is_open(&self, rm: &RmState, pass: Pass) -> bool {
        pass.node.map(|node| &rm.cluster[node]).is_none_or(|node| {
            let (free, minimum) = (node.free() + node.killable, rm.config.minimum_allocation);
            node.reservation.is_none()
                && match rm.config.release {
                    Release::V3_3 => !self.comparator(rm).less(free, minimum),
                    Release::V3_4 => self.config.calculator.fits(minimum, free),
                }
        })
    }

    pub(super) fn parent_has_room(&self, rm: &RmState, pass: Pass, id: QueueId, limits: &mut Limits) -> bool {
        // Hadoop takes this from its metrics, which know only the default partition's memory and vcores.
        let reserved = self.tree[id].shares[PartitionId::DEFAULT].reserved;
        self.has_room(rm, pass, id, limits, Resource::new(reserved.memory(), reserved.vcores()))
    }

    /// `canAssignToThisQueue`. A queue at its limit may go on if giving up `reserved` would bring it under.
    #[inline]
    pub(super) fn has_room(
        &self,
        rm: &RmState,
        pass: Pass,
        id: QueueId,
        limits: &mut Limits,
        reserved: Resource,
    ) -> bool {
        let (queue, comparator) = (&self.tree[id], self.comparator(rm));
        let share = &queue.shares[pass.partition];
        let limit = match pass.mode {
            SchedulingMode::RespectExclusivity => comparator.min(share.maximum, limits.limit),
            SchedulingMode::IgnoreExclusivity => rm.cluster.partitions[pass.partition].total,
        };
        let used = if queue.is_leaf { share.used } else { share.used - share.killable };
        limits.headroom = limit - used;
        comparator.less(used, limit)
            || (self.config.reservations_continue_looking
                && comparator.positive(reserved)
                && comparator.less(used - reserved, limit))
    }

    fn trace_no_room(&self, cx: &mut Context, pass: Pass, queue: QueueId, limits: &Limits) {
        let request = cx.rm.config.minimum_allocation;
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

    /// `getResourceLimitsOfChild`.
    #[inline]
    pub(super) fn limits_of_child(
        &self,
        rm: &RmState,
        pass: Pass,
        parent: QueueId,
        child: QueueId,
        limits: &Limits,
    ) -> Limits {
        let limit = self.limit_to_share_out(rm, parent, pass.partition, limits.limit);
        Limits::new(self.child_limit(rm, parent, child, pass.partition, limit - limits.withheld))
    }

    /// A blocked child's room is kept from its later siblings, so that small asks cannot starve it.
    pub(super) fn room_to_withhold(&self, rm: &RmState, child: QueueId, limits: &Limits) -> Resource {
        let room = if self.tree[child].is_leaf { limits.headroom } else { limits.withheld };
        self.comparator(rm).max(room, Resource::ZERO)
    }
}
