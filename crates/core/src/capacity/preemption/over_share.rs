//! Takes containers from leaves that hold more than their ideal share (`FifoCandidatesSelector`).

use std::collections::BTreeMap;

use super::Round;
use super::ideal::IdealShareOptions;
use super::selection::{Selection, Selector, ToPreempt, in_java_order, least_urgent_first, sort_newest_first};
use super::snapshot::QueueSnapshot;
use crate::behaviour::AmProtection;
use crate::capacity::leaf::Leaf;
use crate::capacity::tree::Queue;
use crate::config::AutoCreateStyle;
use crate::java_order::{HashTable, request_key_hash};
use crate::rm_state::RmState;
use crate::{
    AppId, Attempt, Container, ContainerId, ContainerInfo, PartitionId, PreemptionReason, QueueId, RequestKey,
    Resource, RoundAborted, Spared,
};

/// How many of a leaf's containers the trace lists.
const LONGEST_LINE: usize = 64;

impl Round<'_, '_> {
    pub(super) fn select_over_share(
        &mut self,
        selector: Selector,
        options: IdealShareOptions,
    ) -> Result<(), RoundAborted> {
        self.selection.selector = selector;
        self.compute_ideal_shares(options);
        self.deduct_earlier_victims();
        let mut by_leaf = self.amounts_to_preempt();
        if self.cx.journal.explain && (selector == Selector::OverShare || !by_leaf.is_empty()) {
            self.shares =
                self.snapshot.partitions.iter().flat_map(|temp_queues| temp_queues.describe(self.scheduler)).collect();
        }
        let tree = &self.scheduler.tree;
        let QueueSnapshot { leaves, childless, .. } = &self.snapshot;
        let mut concerned = vec![false; tree.ids().len()];
        by_leaf.keys().chain(childless).for_each(|id| concerned[id.index()] = true);
        for &leaf in leaves.iter().filter(|leaf| concerned[leaf.index()]) {
            let to_preempt = by_leaf.remove(&leaf).ok_or(RoundAborted::ChildlessParent(leaf))?;
            let queue = &tree[leaf];
            if self.cx.journal.explain && selector == Selector::OverShare {
                self.selection.line.extend(line(self.cx.rm, &queue.leaf).take(LONGEST_LINE));
            }
            let am_floor = queue.shares[PartitionId::DEFAULT].guarantee.scale(queue.config.max_am_fraction.into());
            let mut victim_selector =
                VictimSelector { rm: self.cx.rm, selection: &mut self.selection, to_preempt, protected: Vec::new() };
            victim_selector.take_borrowers(leaf, &queue.leaf)?;
            for &app in queue.leaf.active.iter().rev() {
                if victim_selector.to_preempt.is_met() {
                    break;
                }
                victim_selector.take_reservations(app);
                victim_selector.take_unprotected(app);
            }
            victim_selector.take_protected(|held| self.cluster.greater(held, am_floor));
        }
        Ok(())
    }

    fn deduct_earlier_victims(&mut self) {
        for victim in in_java_order(self.cx.rm, &self.selection.victims) {
            let partition = self.cx.rm.cluster[victim.container.node].partition;
            if let Some(temp_queues) =
                self.snapshot.partitions.iter_mut().find(|temp_queues| temp_queues.partition == partition)
            {
                temp_queues.deduct_victim(victim.queue, victim.container.size);
            }
        }
    }

    fn amounts_to_preempt(&self) -> BTreeMap<QueueId, ToPreempt> {
        let mut by_leaf = BTreeMap::new();
        for temp_queues in &self.snapshot.partitions {
            for leaf in temp_queues.to_preempt_from() {
                let to_preempt = ToPreempt { remaining: Vec::new(), conservative: self.policy.conservative_drf };
                by_leaf.entry(leaf.id).or_insert(to_preempt).remaining.push((temp_queues.partition, leaf.to_reclaim));
            }
        }
        by_leaf
    }
}

/// The monitor also takes a managed parent for a leaf, for as long as it has no children.
pub(super) fn counts_as_leaf(queue: &Queue) -> bool {
    let style = || queue.config.auto_create.as_ref().map(|auto_create| &auto_create.style);
    queue.is_leaf || (queue.children.is_empty() && matches!(style(), Some(AutoCreateStyle::Managed { .. })))
}

/// Selects one leaf's victims: borrowers of labelled nodes, then each application's reservations and containers, from
/// the last application in scheduling order, and AMs last.
struct VictimSelector<'a> {
    rm: &'a RmState,
    selection: &'a mut Selection,
    to_preempt: ToPreempt,
    /// The protected containers that were passed over, in the order met.
    protected: Vec<&'a Container>,
}

impl<'a> VictimSelector<'a> {
    fn take(&mut self, container: &Container, reason: PreemptionReason) -> bool {
        let balancing = self.selection.selector == Selector::Balancing;
        let reason = if balancing { PreemptionReason::Balancing } else { reason };
        self.selection.try_preempt(self.rm, &mut self.to_preempt, container, reason)
    }

    /// Unlabelled containers on labelled nodes go first, newest first, AMs among them.
    fn take_borrowers(&mut self, id: QueueId, leaf: &Leaf) -> Result<(), RoundAborted> {
        let partitions: Vec<_> = self.to_preempt.remaining.iter().map(|&(partition, _)| partition).collect();
        for &partition in partitions.iter().filter(|&&partition| partition != PartitionId::DEFAULT) {
            if !self.selection.worth_searching() {
                break;
            }
            for container in borrowers(self.rm, leaf, partition) {
                self.take(container, PreemptionReason::BorrowedPartition);
            }
            if !self.to_preempt.remains_in(partition) && partitions.last() != Some(&partition) {
                return Err(RoundAborted::SeveralPartitions(id));
            }
        }
        Ok(())
    }

    /// While anything is left to preempt, a reservation is dropped even if that does not lessen the amount.
    fn take_reservations(&mut self, app: AppId) {
        for reservation in reservations_in_java_order(self.rm, self.rm.apps.attempt(app)) {
            if !self.to_preempt.is_met() && !self.selection.contains(reservation) {
                self.take(reservation, PreemptionReason::OverIdealShare);
                self.selection.reservations_to_drop.push(reservation.info);
            }
        }
    }

    fn take_unprotected(&mut self, app: AppId) {
        if self.to_preempt.is_met() || !self.selection.worth_searching() {
            return;
        }
        let is_protected = protection(self.rm, app);
        for container in least_urgent_first(self.rm, app) {
            if !self.selection.is_candidate(container) {
                continue;
            }
            if is_protected(&container.info) {
                self.protected.push(container);
            } else if self.take(container, PreemptionReason::OverIdealShare) && self.to_preempt.is_met() {
                break;
            }
        }
    }

    /// `preemptAMContainers`: the last resort, for as long as the protected containers together are above the queue's
    /// AM share.
    fn take_protected(&mut self, above_am_share: impl Fn(Resource) -> bool) {
        let mut held = self.protected.iter().map(|container| container.info.size).sum();
        for container in std::mem::take(&mut self.protected) {
            if self.to_preempt.is_met() || !above_am_share(held) {
                self.selection.spare(container, Spared::Protected);
            } else if self.take(container, PreemptionReason::AmAsLastResort) {
                held -= container.info.size;
            }
        }
    }
}

/// A leaf's containers as [`VictimSelector`] comes to them, each with whether it is protected.
fn line<'a>(rm: &'a RmState, leaf: &'a Leaf) -> impl Iterator<Item = (ContainerInfo, bool)> + 'a {
    leaf.active.iter().rev().flat_map(|&app| {
        let is_protected = protection(rm, app);
        least_urgent_first(rm, app).map(move |container| (container.info, is_protected(&container.info)))
    })
}

/// Tells which of an application's containers are taken last (YARN-2022).
fn protection(rm: &RmState, app: AppId) -> impl Fn(&ContainerInfo) -> bool {
    let protection = rm.config.behaviour.am_protection;
    let last_in_quota = if let AmProtection::Quota(quota) = protection { last_in_quota(rm, app, quota) } else { None };
    move |container| match protection {
        AmProtection::None => false,
        AmProtection::PriorityZero => container.key.priority == 0,
        AmProtection::AmFlag => container.is_am,
        AmProtection::Quota(_) => Some((container.key, container.id)) <= last_in_quota,
    }
}

/// A quota is filled with the most urgent, oldest containers, and binds only the types that it names.
fn last_in_quota(rm: &RmState, app: AppId, quota: Resource) -> Option<(RequestKey, ContainerId)> {
    let containers: Vec<_> = least_urgent_first(rm, app).collect();
    let mut held = Resource::ZERO;
    let within = containers.into_iter().rev().take_while(|container| {
        held += container.info.size;
        !quota.is_zero() && held.0.iter().zip(quota.0).all(|(&held, most)| most == 0 || held <= most)
    });
    within.last().map(|container| (container.info.key, container.info.id))
}

fn borrowers<'a>(rm: &'a RmState, leaf: &'a Leaf, partition: PartitionId) -> Vec<&'a Container> {
    let borrows = |container: &&Container| {
        container.borrows && rm.cluster.get(container.info.node).is_some_and(|node| node.partition == partition)
    };
    let mut borrowers: Vec<_> = leaf.stale_borrowers.iter().filter(borrows).collect();
    for attempt in leaf.active.iter().map(|&app| rm.apps.attempt(app)) {
        let usage = &attempt.usage[partition];
        if (usage.used + usage.reserved).is_zero() {
            continue;
        }
        let live = attempt.containers().filter_map(|(id, node)| rm.cluster[node].container(id));
        borrowers.extend(live.chain(reservations_in_java_order(rm, attempt)).filter(borrows));
    }
    sort_newest_first(rm, &mut borrowers);
    borrowers
}

fn reservations_in_java_order<'a>(rm: &'a RmState, attempt: &Attempt) -> Vec<&'a Container> {
    let mut rows: Vec<_> = attempt.asks.rows().iter().filter(|row| !row.reservations.is_empty()).collect();
    HashTable::holding(rows.len()).sort(&mut rows, |row| request_key_hash(row.key));
    let nodes = rows.into_iter().flat_map(|row| {
        let mut nodes: Vec<_> = row.reservations.iter().map(|&node| &rm.cluster[node]).collect();
        row.reservation_table.sort(&mut nodes, |node| node.java_hash);
        nodes
    });
    nodes.filter_map(|node| node.reservation.as_deref()).collect()
}
