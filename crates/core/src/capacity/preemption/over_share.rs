//! Takes containers from leaves that hold more than their ideal share (`FifoCandidatesSelector`).

use std::collections::BTreeMap;

use super::Round;
use super::ideal::Aim;
use super::selection::{Debt, Selection, Selector, in_java_order, least_urgent_first, sort_newest_first};
use super::survey::Survey;
use crate::behaviour::AmProtection;
use crate::books::Books;
use crate::capacity::leaf::Leaf;
use crate::capacity::tree::Queue;
use crate::config::AutoCreateStyle;
use crate::java_order::{HashTable, request_key_hash};
use crate::{
    Abandoned, AppId, Attempt, Container, ContainerId, ContainerInfo, PartitionId, PreemptionReason, QueueId,
    RequestKey, Resource, Spared,
};

impl Round<'_, '_> {
    pub(super) fn select_over_share(&mut self, selector: Selector, aim: Aim) -> Result<(), Abandoned> {
        self.selection.selector = selector;
        self.assess(aim);
        self.credit_earlier_victims();
        let mut debts = self.debts();
        if self.cx.journal.explain && (selector == Selector::OverShare || !debts.is_empty()) {
            self.shares =
                self.survey.partitions.iter().flat_map(|standings| standings.describe(self.scheduler)).collect();
        }
        let tree = &self.scheduler.tree;
        let Survey { leaves, childless, .. } = &self.survey;
        let mut concerned = vec![false; tree.ids().len()];
        debts.keys().chain(childless).for_each(|id| concerned[id.index()] = true);
        for &leaf in leaves.iter().filter(|leaf| concerned[leaf.index()]) {
            let debt = debts.remove(&leaf).ok_or(Abandoned::ChildlessParent(leaf))?;
            let queue = &tree[leaf];
            let am_floor = queue.shares[PartitionId::DEFAULT].guarantee.scale(queue.config.max_am_fraction.into());
            let mut collector =
                Collector { books: self.cx.books, selection: &mut self.selection, debt, protected: Vec::new() };
            collector.take_borrowers(leaf, &queue.leaf)?;
            for &app in queue.leaf.active.iter().rev() {
                if collector.debt.is_settled() {
                    break;
                }
                collector.take_reservations(app);
                collector.take_unprotected(app);
            }
            collector.take_protected(|held| self.cluster.greater(held, am_floor));
        }
        Ok(())
    }

    fn credit_earlier_victims(&mut self) {
        for victim in in_java_order(self.cx.books, &self.selection.victims) {
            let partition = self.cx.books.cluster[victim.container.node].partition;
            if let Some(standings) =
                self.survey.partitions.iter_mut().find(|standings| standings.partition == partition)
            {
                standings.credit(victim.queue, victim.container.size);
            }
        }
    }

    fn debts(&self) -> BTreeMap<QueueId, Debt> {
        let mut debts = BTreeMap::new();
        for standings in &self.survey.partitions {
            for leaf in standings.debtors() {
                let debt = Debt { owed: Vec::new(), conservative: self.policy.conservative_drf };
                debts.entry(leaf.id).or_insert(debt).owed.push((standings.partition, leaf.to_reclaim));
            }
        }
        debts
    }
}

/// The monitor also takes a managed parent for a leaf, for as long as it has no children.
pub(super) fn passes_for_leaf(queue: &Queue) -> bool {
    let style = || queue.config.auto_create.as_ref().map(|auto_create| &auto_create.style);
    queue.is_leaf || (queue.children.is_empty() && matches!(style(), Some(AutoCreateStyle::Managed { .. })))
}

/// Collects one leaf's debt.
struct Collector<'a> {
    books: &'a Books,
    selection: &'a mut Selection,
    debt: Debt,
    /// Passed over so far, in the order met.
    protected: Vec<&'a Container>,
}

impl<'a> Collector<'a> {
    fn take(&mut self, container: &Container, reason: PreemptionReason) -> bool {
        let balancing = self.selection.selector == Selector::Balancing;
        let reason = if balancing { PreemptionReason::Balancing } else { reason };
        self.selection.collect(self.books, &mut self.debt, container, reason)
    }

    /// Unlabelled containers on labelled nodes go first, newest first, AMs among them.
    fn take_borrowers(&mut self, id: QueueId, leaf: &Leaf) -> Result<(), Abandoned> {
        let partitions: Vec<_> = self.debt.owed.iter().map(|&(partition, _)| partition).collect();
        for &partition in partitions.iter().filter(|&&partition| partition != PartitionId::DEFAULT) {
            if !self.selection.worth_searching() {
                break;
            }
            for container in borrowers(self.books, leaf, partition) {
                self.take(container, PreemptionReason::BorrowedPartition);
            }
            if !self.debt.owes_in(partition) && partitions.last() != Some(&partition) {
                return Err(Abandoned::SeveralPartitions(id));
            }
        }
        Ok(())
    }

    /// While anything is owed, a reservation is dropped even if that pays nothing off.
    fn take_reservations(&mut self, app: AppId) {
        for reservation in reservations_in_java_order(self.books, self.books.apps.attempt(app)) {
            if !self.debt.is_settled() && !self.selection.contains(reservation) {
                self.take(reservation, PreemptionReason::OverIdealShare);
                self.selection.doomed_reservations.push(reservation.info);
            }
        }
    }

    fn take_unprotected(&mut self, app: AppId) {
        if self.debt.is_settled() || !self.selection.worth_searching() {
            return;
        }
        let is_protected = protection(self.books, app);
        for container in least_urgent_first(self.books, app) {
            if !self.selection.is_candidate(container) {
                continue;
            }
            if is_protected(&container.info) {
                self.protected.push(container);
            } else if self.take(container, PreemptionReason::OverIdealShare) && self.debt.is_settled() {
                break;
            }
        }
    }

    /// The last resort, for as long as the protected containers together are above the queue's AM share.
    fn take_protected(&mut self, above_am_share: impl Fn(Resource) -> bool) {
        let mut held = self.protected.iter().map(|container| container.info.size).sum();
        for container in std::mem::take(&mut self.protected) {
            if self.debt.is_settled() || !above_am_share(held) {
                self.selection.spare(container, Spared::Protected);
            } else if self.take(container, PreemptionReason::AmAsLastResort) {
                held -= container.info.size;
            }
        }
    }
}

/// Tells which of an application's containers are taken last (YARN-2022).
fn protection(books: &Books, app: AppId) -> impl Fn(&ContainerInfo) -> bool {
    let protection = books.config.behaviour.am_protection;
    let last_in_quota =
        if let AmProtection::Quota(quota) = protection { last_in_quota(books, app, quota) } else { None };
    move |container| match protection {
        AmProtection::None => false,
        AmProtection::PriorityZero => container.key.priority == 0,
        AmProtection::AmFlag => container.is_am,
        AmProtection::Quota(_) => Some((container.key, container.id)) <= last_in_quota,
    }
}

/// A quota is filled with the most urgent, oldest containers, and binds only the types that it names.
fn last_in_quota(books: &Books, app: AppId, quota: Resource) -> Option<(RequestKey, ContainerId)> {
    let containers: Vec<_> = least_urgent_first(books, app).collect();
    let mut held = Resource::ZERO;
    let within = containers.into_iter().rev().take_while(|container| {
        held += container.info.size;
        !quota.is_zero() && held.0.iter().zip(quota.0).all(|(&held, most)| most == 0 || held <= most)
    });
    within.last().map(|container| (container.info.key, container.info.id))
}

fn borrowers<'a>(books: &'a Books, leaf: &'a Leaf, partition: PartitionId) -> Vec<&'a Container> {
    let borrows = |container: &&Container| {
        container.borrows && books.cluster.get(container.info.node).is_some_and(|node| node.partition == partition)
    };
    let mut borrowers: Vec<_> = leaf.stale_borrowers.iter().filter(borrows).collect();
    for attempt in leaf.active.iter().map(|&app| books.apps.attempt(app)) {
        let usage = &attempt.usage[partition];
        if (usage.used + usage.reserved).is_zero() {
            continue;
        }
        let live = attempt.containers().filter_map(|(id, node)| books.cluster[node].container(id));
        borrowers.extend(live.chain(reservations_in_java_order(books, attempt)).filter(borrows));
    }
    sort_newest_first(books, &mut borrowers);
    borrowers
}

fn reservations_in_java_order<'a>(books: &'a Books, attempt: &Attempt) -> Vec<&'a Container> {
    let mut rows: Vec<_> = attempt.asks.rows().iter().filter(|row| !row.reservations.is_empty()).collect();
    HashTable::holding(rows.len()).sort(&mut rows, |row| request_key_hash(row.key));
    let nodes = rows.into_iter().flat_map(|row| {
        let mut nodes: Vec<_> = row.reservations.iter().map(|&node| &books.cluster[node]).collect();
        row.reservation_table.sort(&mut nodes, |node| node.java_hash);
        nodes
    });
    nodes.filter_map(|node| node.reservation.as_deref()).collect()
}
