//! Puts an application to the scheduler's own rules, without changing anything.
//!
//! A real pass leaves a full node before it looks at any application, so the reason for a wait
//! cannot be read from its trace alone.

use super::heartbeat::Pass;
use super::search::Limits;
use super::{CapacityScheduler, Mode};
use crate::books::Books;
use crate::{AppId, Check, Outstanding, PartitionId, QueueId, Resource, Rule};

fn failed(rule: Rule) -> Check {
    Check { rule, passed: false }
}

impl CapacityScheduler {
    pub(super) fn checks(&self, books: &Books, app: AppId, ask: Outstanding) -> Vec<Check> {
        let (attempt, entrant) = (books.apps.attempt(app), &self.entrants[app.index()]);
        if !attempt.active {
            return self.activation_checks(books, app);
        }
        let mut checks = Vec::new();
        let (owner, partition) = (attempt.owner, ask.partition);
        if partition != PartitionId::DEFAULT {
            let rule = Rule::PartitionAccess { queue: owner.queue, partition };
            checks.push(Check { rule, passed: self.tree.may_use(owner.queue, partition) });
        }
        checks.push(books.any_node_fits(self.config.calculator, attempt, ask, partition));

        // A reservation for this ask is already charged, and will turn into the container.
        let reserved = attempt.asks.row(ask.key).is_some_and(|row| !row.reservations.is_empty());
        let charged = if reserved { ask.size } else { Resource::ZERO };
        let share = &self.tree[owner.queue].shares[partition];
        checks.push(match self.exceeded_maximum(books, owner.queue, partition, Mode::Own, ask.size, charged) {
            Some(rule) => failed(rule),
            None => {
                let rule = Rule::QueueMaximum {
                    queue: owner.queue,
                    used: share.used - charged,
                    request: ask.size,
                    maximum: share.maximum,
                };
                Check { rule, passed: true }
            }
        });
        let (limit, basis) = self.explain_user_limit(books, owner, partition, Mode::Own);
        let used = self.tree[entrant.queue].leaf.users.used(owner.user, partition) - charged;
        let passed = !self.measure(books).greater(used, limit);
        checks.push(Check { rule: Rule::UserLimit { queue: owner.queue, used, limit, basis }, passed });

        if checks.iter().all(|check| check.passed) {
            checks.extend(self.withheld_from(books, app, ask).filter(|_| !reserved).map(failed));
        } else if let Some(borrowing) = self.borrowing_checks(books, app, ask) {
            return borrowing;
        }
        checks
    }

    fn activation_checks(&self, books: &Books, app: AppId) -> Vec<Check> {
        let entrant = &self.entrants[app.index()];
        let mut checks = Vec::new();
        if !entrant.runnable {
            checks.extend(self.parallel_limit_reached(books, app).map(failed));
        }
        let user_limit = self.user_am_limit(books, books.apps.attempt(app).owner, entrant.am_partition);
        checks.extend([self.queue_am_check(books, app), self.user_am_check(books, app, user_limit)]);
        if checks.iter().all(|check| check.passed) {
            checks.push(failed(Rule::AwaitingActivation { queue: entrant.queue }));
        }
        checks
    }

    /// An ask that its own partition cannot serve, but a node of a non-exclusive one could.
    fn borrowing_checks(&self, books: &Books, app: AppId, ask: Outstanding) -> Option<Vec<Check>> {
        let attempt = books.apps.attempt(app);
        if ask.partition != PartitionId::DEFAULT
            || (attempt.waits_for_am() && !books.config.am.allow_non_exclusive_allocation)
        {
            return None;
        }
        let lenders = books.config.partitions.iter().enumerate().skip(1).filter(|(_, partition)| !partition.exclusive);
        let mut fits = lenders.map(|(index, _)| {
            books.any_node_fits(self.config.calculator, attempt, ask, PartitionId::from_index(index))
        });
        let fits = fits.find(|check| check.passed)?;
        let unsettled = self.unsettled_misses(attempt.owner.queue, attempt.id, ask.key);
        let missed = attempt.asks.row(ask.key)?.unlabelled_misses.saturating_add(unsettled);
        let needed = books.cluster.node_count;
        Some(vec![fits, Check { rule: Rule::BorrowingDelay { missed, needed }, passed: missed >= needed }])
    }

    /// Follows a pass down to the application's leaf, to see what needier queues leave for it.
    fn withheld_from(&self, books: &Books, app: AppId, ask: Outstanding) -> Option<Rule> {
        let pass = Pass::new(ask.partition, None);
        let attempt = books.apps.attempt(app);
        let mut path: Vec<_> = self.tree.ancestry(attempt.owner.queue).collect();
        path.reverse();
        let mut limits = Limits::new(books.cluster.partitions[ask.partition].total);
        let mut blocker = None;
        for pair in path.windows(2) {
            let (parent, child) = (pair[0], pair[1]);
            for sibling in self.children_in_order(books, pass, parent).take_while(|&sibling| sibling != child) {
                let withheld = self.withhold_if_blocked(books, pass, parent, sibling, &mut limits);
                blocker = blocker.or(withheld.map(|withheld| Rule::RoomWithheld { by: sibling, withheld }));
            }
            limits = self.limits_of_child(books, pass, parent, child, &limits);
        }
        self.has_room(books, pass, attempt.owner.queue, &mut limits, Resource::ZERO);
        let fits = self.fits_headroom(attempt, ask.partition, ask.size, &limits);
        (!fits).then(|| blocker.unwrap_or_else(|| self.room_rule(pass, attempt.owner.queue, ask.size, &limits)))
    }

    fn withhold_if_blocked(
        &self,
        books: &Books,
        pass: Pass,
        parent: QueueId,
        id: QueueId,
        limits: &mut Limits,
    ) -> Option<Resource> {
        let mut own = self.limits_of_child(books, pass, parent, id, limits);
        let blocked = if self.tree[id].is_leaf {
            self.has_room(books, pass, id, &mut own, Resource::ZERO)
                && self.next_ask_is_too_large(books, pass, id, &own)
        } else if self.parent_has_room(books, pass, id, &mut own) {
            let children = self.children_in_order(books, pass, id);
            children.filter_map(|child| self.withhold_if_blocked(books, pass, id, child, &mut own)).count() > 0
        } else {
            false
        };
        let withheld = blocked.then(|| self.room_to_withhold(books, id, &own))?;
        limits.withheld += withheld;
        Some(withheld)
    }

    fn next_ask_is_too_large(&self, books: &Books, pass: Pass, leaf: QueueId, limits: &Limits) -> bool {
        let mut asks =
            self.tree[leaf].leaf.active.iter().filter(|app| self.bystanders[app.index()].is_none()).filter_map(
                |&app| {
                    let attempt = books.apps.attempt(app);
                    let ask = attempt.outstanding().find(|ask| ask.partition == pass.partition)?;
                    let (limit, _) = self.explain_user_limit(books, attempt.owner, pass.partition, pass.mode);
                    let reserved = attempt.usage[PartitionId::DEFAULT].reserved;
                    self.within_user_limit(books, attempt.owner, reserved, pass.partition, limit)
                        .map(|_| (attempt, ask))
                },
            );
        asks.next().is_some_and(|(attempt, ask)| !self.fits_headroom(attempt, pass.partition, ask.size, limits))
    }
}
