//! Explains a wait by applying the scheduler's own rules to one application, without changing anything.
//!
//! A real pass leaves a full node before it looks at any application, so the reason for a wait
//! cannot be read from its trace alone.

use super::heartbeat::{Pass, first_candidate};
use super::search::Limits;
use super::{CapacityScheduler, SchedulingMode};
use crate::container::Owner;
use crate::rm_state::RmState;
use crate::{
    AppId, Attempt, Check, Competitor, Locality, Node, Outstanding, PartitionId, Place, QueueId, Resource, Rule,
};

fn failed(rule: Rule) -> Check {
    Check { rule, passed: false }
}

impl CapacityScheduler {
    pub(super) fn checks(&self, rm: &RmState, app: AppId, ask: Outstanding) -> Vec<Check> {
        let attempt = rm.apps.attempt(app);
        if !attempt.active {
            return self.activation_checks(rm, app);
        }
        let mut checks = Vec::new();
        let (owner, partition) = (attempt.owner, ask.partition);
        if partition != PartitionId::DEFAULT {
            let rule = Rule::PartitionAccess { queue: owner.queue, partition };
            checks.push(Check { rule, passed: self.tree.may_use(owner.queue, partition) });
        }
        checks.push(rm.any_node_fits(self.config.calculator, attempt, ask, partition));

        let reservations = attempt.asks.row(ask.key).map_or(&[][..], |row| &row.reservations);
        // A reservation was charged when it was made, and is fulfilled without a check of any limit.
        if reservations.iter().any(|&node| self.config.calculator.holds_one(rm.cluster[node].free(), ask.size)) {
            return checks;
        }
        // Without continue-looking, reservations for all that is asked bar every other node. The invariant
        // `starved-despite-room` reports that.
        let is_covered = attempt.asks.row(ask.key).is_some_and(|row| {
            !self.config.reservations_continue_looking
                && !self.may_add_container(&rm.config, owner.queue, row, row.re_reservations)
        });
        // A reservation for this ask is charged already, and would be given up for the container.
        let trades = !reservations.is_empty() && (self.config.reservations_continue_looking || is_covered);
        let charged = if trades { ask.size } else { Resource::ZERO };
        let share = &self.tree[owner.queue].shares[partition];
        let maximum = self.binding_maximum(rm, owner.queue, partition, ask.size, charged).map(failed);
        let maximum = maximum.unwrap_or_else(|| {
            let (queue, used, request, maximum) = (owner.queue, share.used - charged, ask.size, share.maximum);
            Check { rule: Rule::QueueMaximum { queue, used, request, maximum }, passed: true }
        });
        let user = self.user_check(rm, attempt, Pass::new(partition, None), charged);
        // Hadoop asks whether the queue is full, then about the user, and only then whether the ask fits.
        let is_full = matches!(maximum.rule, Rule::QueueMaximum { used, maximum, .. } if !self.comparator(rm).less(used, maximum));
        let user_first =
            !(user.passed || maximum.passed || is_full || matches!(maximum.rule, Rule::ClusterRoom { .. }));
        checks.extend(if user_first { [user, maximum] } else { [maximum, user] });

        if checks.iter().all(|check| check.passed) {
            if !is_covered {
                let rule = self.withheld_from(rm, app, ask, charged).or_else(|| self.delay(rm, app, ask));
                checks.extend(rule.or_else(|| self.only_candidate_rule(rm, attempt, ask)).map(failed));
            }
        } else if let Some(borrowing) = self.borrowing_checks(rm, app, ask) {
            return borrowing;
        }
        checks
    }

    /// What rules out the one node that multi-node placement tries for a queue without a sorting policy.
    fn only_candidate_rule(&self, rm: &RmState, attempt: &Attempt, ask: Outstanding) -> Option<Rule> {
        let tries_one = self.config.multi_node_placement && !self.apps[attempt.id.app.index()].sorts_nodes;
        let node = tries_one.then(|| first_candidate(&rm.config, &rm.cluster, ask.partition))??;
        let (request, free) = (ask.size, node.free());
        let lacks_room =
            (!self.config.calculator.holds_one(free, request)).then_some(Rule::NodeHasRoom { request, free });
        attempt.blacklists(node).then_some(Rule::NodeBlacklisted).or(lacks_room)
    }

    fn user_check(&self, rm: &RmState, attempt: &Attempt, pass: Pass, charged: Resource) -> Check {
        let (owner, Pass { partition, mode, .. }) = (attempt.owner, pass);
        let (limit, basis) = self.explain_user_limit(rm, owner, partition, mode);
        let (users, reserved) = (&self.tree[owner.queue].leaf.users, attempt.usage[PartitionId::DEFAULT].reserved);
        // The one reservation that is given up must cover the excess in every type.
        let excess = self.within_user_limit(rm, owner, reserved, partition, limit);
        let may_trade = excess.is_some_and(|excess| self.config.calculator.fits(excess, charged));
        let used = users.used(owner.user, partition) - if may_trade { charged } else { Resource::ZERO };
        Check {
            rule: Rule::UserLimit { queue: owner.queue, used, limit, basis },
            passed: !self.comparator(rm).greater(used, limit),
        }
    }

    /// A maximum that is no lower than the partition is not what binds.
    fn binding_maximum(
        &self,
        rm: &RmState,
        leaf: QueueId,
        partition: PartitionId,
        request: Resource,
        charged: Resource,
    ) -> Option<Rule> {
        let (root, total) = (&self.tree[QueueId::ROOT].shares[partition], rm.cluster.partitions[partition].total);
        Some(
            match self.exceeded_maximum(rm, leaf, partition, SchedulingMode::RespectExclusivity, request, charged)? {
                Rule::QueueMaximum { maximum, .. } if self.config.calculator.fits(total, maximum) => {
                    Rule::ClusterRoom { used: root.used - charged, reserved: root.reserved - charged, request, total }
                }
                rule => rule,
            },
        )
    }

    /// The locality delay that holds the ask back, unless a node that it may take by now has the room.
    fn delay(&self, rm: &RmState, app: AppId, ask: Outstanding) -> Option<Rule> {
        let attempt = rm.apps.attempt(app);
        let row = attempt.asks.row(ask.key).filter(|row| !row.places.is_empty())?;
        let open =
            rm.cluster.members(ask.partition).filter(|node| node.reservation.is_none() && !attempt.blacklists(node));
        let level = |node: &Node| match row.wanted_at(Place::Rack(node.rack)) {
            Some(_) if row.wanted_at(Place::Node(node.id)).is_some() => Some(Locality::NodeLocal),
            Some(rack) => rack.relax.then_some(Locality::RackLocal),
            None => row.total.relax.then_some(Locality::OffSwitch),
        };
        let levels = open.filter(|node| self.config.calculator.holds_one(node.free(), ask.size)).filter_map(level);
        let level = levels.min_by_key(|&level| level as u8).filter(|&level| level != Locality::NodeLocal)?;
        let (missed, needed) = (row.offers, self.locality_delay(row, level, rm.cluster.node_count));
        (i64::from(missed) < needed).then_some(Rule::LocalityDelay { level, missed, needed: needed as u32 })
    }

    /// The first other application that a pass would come to, and that asks for something in this partition.
    pub(super) fn first_competitor(&self, rm: &RmState, app: AppId, partition: PartitionId) -> Option<Competitor> {
        let mut is_ahead = true;
        let pass = Pass::new(partition, None);
        let mut queues = vec![QueueId::ROOT];
        while let Some(id) = queues.pop() {
            queues.extend(self.children_in_order(rm, pass, id).into_iter().rev());
            for &other in &self.tree[id].leaf.active {
                let ask = rm.apps.attempt(other).outstanding().find(|ask| ask.partition == partition);
                // An application that only the commit check refuses, for another type than memory, still uses up the
                // heartbeat.
                let is_barred = |check: &Check| match check.rule {
                    _ if check.passed => false,
                    Rule::QueueMaximum { used, request, maximum, .. } => (used + request).memory() > maximum.memory(),
                    ref rule => matches!(rule, Rule::UserLimit { .. } | Rule::PartitionAccess { .. }),
                };
                if other == app {
                    is_ahead = false;
                } else if ask.is_some_and(|ask| !self.checks(rm, other, ask).iter().any(is_barred)) {
                    return Some(Competitor { app: other, is_ahead });
                }
            }
        }
        None
    }

    fn activation_checks(&self, rm: &RmState, app: AppId) -> Vec<Check> {
        let capacity_app = &self.apps[app.index()];
        let mut checks = Vec::new();
        if !capacity_app.runnable {
            checks.extend(self.parallel_limit_reached(rm, app).map(failed));
        }
        // An activation pass applies to every user the AM limit of the first user who passes the queue's AM limit.
        let of_queue = self.queue_am_check(rm, app);
        let mut pending =
            self.tree[capacity_app.queue].leaf.pending.apps().iter().copied().take_while(|_| of_queue.passed);
        let is_first = |&other: &AppId| {
            self.apps[other.index()].am_partition == capacity_app.am_partition && self.queue_am_check(rm, other).passed
        };
        let owner = Owner { queue: capacity_app.queue, user: rm.apps[pending.find(is_first).unwrap_or(app)].user_id };
        let user_limit = self.user_am_limit(rm, owner, capacity_app.am_partition);
        checks.extend([of_queue, self.user_am_check(rm, app, user_limit)]);
        if checks.iter().all(|check| check.passed) {
            checks.push(failed(Rule::AwaitingActivation { queue: capacity_app.queue }));
        }
        checks
    }

    /// The checks for an ask that its own partition cannot serve, but a node of a non-exclusive one could.
    fn borrowing_checks(&self, rm: &RmState, app: AppId, ask: Outstanding) -> Option<Vec<Check>> {
        let attempt = rm.apps.attempt(app);
        if ask.partition != PartitionId::DEFAULT
            || (attempt.waits_for_am() && !rm.config.am.allow_non_exclusive_allocation)
        {
            return None;
        }
        let lenders = rm.config.partitions.iter().enumerate().skip(1).filter(|(_, partition)| !partition.exclusive);
        let fits = lenders.map(|(index, _)| PartitionId::from_index(index)).find_map(|partition| {
            let pass = Pass { mode: SchedulingMode::IgnoreExclusivity, ..Pass::new(partition, None) };
            let may_borrow = self.user_check(rm, attempt, pass, Resource::ZERO).passed
                && self
                    .exceeded_maximum(
                        rm,
                        attempt.owner.queue,
                        partition,
                        SchedulingMode::IgnoreExclusivity,
                        ask.size,
                        Resource::ZERO,
                    )
                    .is_none();
            may_borrow
                .then(|| rm.any_node_fits(self.config.calculator, attempt, ask, partition))
                .filter(|fit| fit.passed)
        })?;
        let unflushed = self.unflushed_misses(attempt.owner.queue, attempt.id, ask.key);
        let missed = attempt.asks.row(ask.key)?.unlabelled_misses.saturating_add(unflushed);
        let needed = rm.cluster.node_count;
        Some(vec![fits, Check { rule: Rule::BorrowingDelay { missed, needed }, passed: missed >= needed }])
    }

    /// Follows a pass down to the application's leaf, to see what less served queues leave for it.
    fn withheld_from(&self, rm: &RmState, app: AppId, ask: Outstanding, tradable: Resource) -> Option<Rule> {
        let pass = Pass::new(ask.partition, None);
        let attempt = rm.apps.attempt(app);
        let mut path: Vec<_> = self.tree.ancestry(attempt.owner.queue).collect();
        path.reverse();
        let mut limits = Limits::new(rm.cluster.partitions[ask.partition].total);
        let mut blocker = None;
        for pair in path.windows(2) {
            let (parent, child) = (pair[0], pair[1]);
            if !self.parent_has_room(rm, pass, parent, &mut limits) {
                return blocker.or(Some(self.no_room_rule(rm, pass, parent, ask.size, &limits)));
            }
            for sibling in self.children_in_order(rm, pass, parent).into_iter().take_while(|&sibling| sibling != child)
            {
                let withheld = self.withhold_if_blocked(rm, pass, parent, sibling, &mut limits);
                blocker = blocker.or(withheld.map(|withheld| Rule::RoomWithheld { by: sibling, withheld }));
            }
            limits = self.limits_of_child(rm, pass, parent, child, &limits);
        }
        let leaf = attempt.owner.queue;
        // A full queue goes on only while each application in turn has reservations that it could give up.
        let ahead = self.tree[leaf].leaf.to_visit.iter().copied().take_while(|&other| other != app);
        let mut reserved =
            ahead.clone().chain([app]).map(|app| rm.apps.attempt(app).usage[PartitionId::DEFAULT].reserved);
        let has_room = self.has_room(rm, pass, leaf, &mut limits, Resource::ZERO)
            || reserved.all(|reserved| self.has_room(rm, pass, leaf, &mut limits, reserved));
        let limit = |size| blocker.clone().unwrap_or_else(|| self.no_room_rule(rm, pass, leaf, size, &limits));
        // What exceeds the room is given only for one reservation, which must cover the excess.
        if !(has_room && self.config.calculator.fits(ask.size, limits.headroom + tradable)) {
            return Some(limit(ask.size));
        }
        if let Some((ahead, size)) = self.first_too_large(rm, pass, ahead, &limits) {
            return Some(Rule::AskAhead { app: ahead, limit: Box::new(limit(size)) });
        }
        // A search that sees no excess gives up no reservation, though the commit check may count more types.
        let row = attempt.asks.row(ask.key).filter(|_| !tradable.is_zero())?;
        let keeps_reservations = self.config.calculator.fits(ask.size, limits.headroom)
            && self.user_check(rm, attempt, pass, Resource::ZERO).passed
            && self.may_add_container(&rm.config, leaf, row, row.re_reservations);
        self.binding_maximum(rm, leaf, ask.partition, ask.size, Resource::ZERO).filter(|_| keeps_reservations)
    }

    fn no_room_rule(&self, rm: &RmState, pass: Pass, queue: QueueId, request: Resource, limits: &Limits) -> Rule {
        let maximum = self.binding_maximum(rm, queue, pass.partition, request, Resource::ZERO);
        maximum.unwrap_or_else(|| self.room_rule(pass, queue, request, limits))
    }

    fn withhold_if_blocked(
        &self,
        rm: &RmState,
        pass: Pass,
        parent: QueueId,
        id: QueueId,
        limits: &mut Limits,
    ) -> Option<Resource> {
        let mut own = self.limits_of_child(rm, pass, parent, id, limits);
        let blocked = if self.tree[id].is_leaf {
            let apps = self.tree[id].leaf.to_visit.iter().copied();
            self.has_room(rm, pass, id, &mut own, Resource::ZERO)
                && self.first_too_large(rm, pass, apps, &own).is_some()
        } else if self.parent_has_room(rm, pass, id, &mut own) {
            let children = self.children_in_order(rm, pass, id).into_iter();
            children.filter_map(|child| self.withhold_if_blocked(rm, pass, id, child, &mut own)).count() > 0
        } else {
            false
        };
        let withheld = blocked.then(|| self.room_to_withhold(rm, id, &own))?;
        limits.withheld += withheld;
        Some(withheld)
    }

    /// The first of these applications that is within its user limit, and whose next ask exceeds the queue's room.
    fn first_too_large(
        &self,
        rm: &RmState,
        pass: Pass,
        apps: impl Iterator<Item = AppId>,
        limits: &Limits,
    ) -> Option<(AppId, Resource)> {
        if rm.largest_ask.fits_in(limits.headroom) {
            return None;
        }
        apps.filter(|app| self.idle_app_users[app.index()].is_none()).find_map(|app| {
            let attempt = rm.apps.attempt(app);
            let ask = attempt.outstanding().find(|ask| ask.partition == pass.partition);
            let ask = ask.filter(|ask| {
                !self.fits_headroom((&rm.config, &rm.cluster), attempt, pass.partition, ask.size, limits)
            })?;
            let (limit, _) = self.explain_user_limit(rm, attempt.owner, pass.partition, pass.mode);
            let reserved = attempt.usage[PartitionId::DEFAULT].reserved;
            self.within_user_limit(rm, attempt.owner, reserved, pass.partition, limit).map(|_| (app, ask.size))
        })
    }
}
