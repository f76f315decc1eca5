//! The victims of one round, and the budget that its selectors share.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::books::{Books, Context};
use crate::capacity::Measure;
use crate::java_order::{HashTable, attempt_hash};
use crate::{AppId, Container, ContainerId, ContainerInfo, PartitionId, PreemptionReason, QueueId, Resource, Spared};

pub(super) struct Selection {
    /// What is left of `total_preemption_per_round`.
    pub budget: Resource,
    /// The one that is choosing now.
    pub selector: Selector,
    /// In the order chosen.
    pub victims: Vec<Victim>,
    /// Dropped at once, without warning.
    pub doomed_reservations: Vec<ContainerInfo>,
    /// Kept only for the trace.
    pub spared: Vec<(ContainerId, Spared)>,
    chosen: BTreeSet<ContainerId>,
    cluster: Measure,
    resource_types: usize,
    smallest_container: Resource,
    explain: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Victim {
    pub container: ContainerInfo,
    pub queue: QueueId,
    pub requested_partition: PartitionId,
    pub selector: Selector,
    pub reason: PreemptionReason,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selector {
    QueuePriority,
    Reserved,
    OverShare,
    Balancing,
    WithinQueue,
    Proposal,
}

/// What one leaf has yet to give up, by partition. A settled partition is removed.
pub(super) struct Debt {
    pub owed: Vec<(PartitionId, Resource)>,
    /// Stop as soon as any one resource type is settled.
    pub conservative: bool,
}

impl Debt {
    pub fn is_settled(&self) -> bool {
        self.owed.is_empty()
    }

    pub fn owes_in(&self, partition: PartitionId) -> bool {
        self.owed.iter().any(|&(owed_in, _)| owed_in == partition)
    }
}

impl Selection {
    pub fn new(cx: &Context, cluster: Measure, budget: Resource) -> Self {
        Self {
            budget,
            selector: Selector::OverShare,
            victims: Vec::new(),
            doomed_reservations: Vec::new(),
            spared: Vec::new(),
            chosen: BTreeSet::new(),
            cluster,
            resource_types: cx.books.config.resource_types.len(),
            smallest_container: cx.books.config.minimum_allocation,
            explain: cx.journal.explain,
        }
    }

    pub fn contains(&self, container: &Container) -> bool {
        self.chosen.contains(&container.info.id)
    }

    /// Neither chosen in this round nor handed to lazy preemption in an earlier one.
    pub fn is_candidate(&self, container: &Container) -> bool {
        !container.killable_in_queue && !self.contains(container)
    }

    pub fn affords(&self, size: Resource) -> bool {
        self.cluster.calculator.fits(size, self.budget)
    }

    /// Whether looking through containers could still choose one, or explain why none was chosen.
    pub fn worth_searching(&self) -> bool {
        self.affords(self.smallest_container) || (self.explain && self.victims.is_empty())
    }

    /// Paying from the budget is left to the caller.
    pub fn add(&mut self, container: &Container, reason: PreemptionReason) {
        let Container { info, owner, requested_partition, .. } = *container;
        self.chosen.insert(info.id);
        self.victims.push(Victim {
            container: info,
            queue: owner.queue,
            requested_partition,
            selector: self.selector,
            reason,
        });
    }

    pub fn spare(&mut self, container: &Container, why: Spared) {
        if self.explain {
            self.spared.push((container.info.id, why));
        }
    }

    /// Chooses the container if the budget allows.
    pub fn buy(&mut self, container: &Container, reason: PreemptionReason) -> bool {
        let affordable = self.affords(container.info.size);
        if affordable {
            self.budget -= container.info.size;
            self.add(container, reason);
        } else {
            self.spare(container, Spared::LargerThanBudget);
        }
        affordable
    }

    /// Chooses the container if that lessens the debt. Any remainder costs a whole container.
    pub fn collect(&mut self, books: &Books, debt: &mut Debt, container: &Container, reason: PreemptionReason) -> bool {
        let partition = books.cluster[container.info.node].partition;
        let Some(at) = debt.owed.iter().position(|&(owed_in, _)| owed_in == partition) else { return false };
        if self.contains(container) {
            return false;
        }
        let (owed, size) = (&mut debt.owed[at].1, container.info.size);
        // Hadoop turns a settled type's 0 into -1, which can tip a dominant comparison.
        owed.0.iter_mut().take(self.resource_types).filter(|amount| **amount == 0).for_each(|amount| *amount = -1);
        let helps = if debt.conservative {
            self.all_positive(*owed)
        } else {
            self.cluster.less(owed.saturating_sub(size), owed.componentwise_max(Resource::ZERO))
        };
        if !(helps && self.buy(container, reason)) {
            return false;
        }
        *owed -= size;
        if !self.cluster.positive(*owed) {
            debt.owed.remove(at);
        }
        true
    }

    /// Whether every declared type that the calculator counts is above zero.
    pub fn all_positive(&self, amount: Resource) -> bool {
        (0..self.resource_types).all(|kind| amount[kind] > 0 || !self.cluster.calculator.counts(kind))
    }
}

/// An application's live containers: the largest priority number first, and then the newest.
///
/// Most debts are settled by a few containers of the least urgent ask, so those are looked up one
/// by one, and the others are sorted only if they are reached.
pub(super) fn least_urgent_first(books: &Books, app: AppId) -> impl Iterator<Item = &Container> {
    let attempt = books.apps.attempt(app);
    let last_key = attempt.asks.rows().last().map(|row| row.key);
    let mut unvisited = attempt.containers().rev().filter_map(|(id, node)| books.cluster[node].container(id));
    let (mut others, mut sorted) = (Vec::new(), false);
    std::iter::from_fn(move || {
        for container in unvisited.by_ref() {
            if Some(container.info.key) == last_key {
                return Some(container);
            }
            others.push(container);
        }
        if !std::mem::replace(&mut sorted, true) {
            others.sort_by_cached_key(|container| (container.info.key, container.info.id));
        }
        others.pop()
    })
}

/// Sorts by Hadoop's container id, highest first.
pub(super) fn sort_newest_first(books: &Books, containers: &mut [&Container]) {
    containers.sort_by_cached_key(|held| Reverse((books.apps[held.info.id.app()].sequence, held.info.id)));
}

/// Hadoop keeps victims in a hash set for each attempt, in a hash map.
pub(super) fn in_java_order(books: &Books, victims: &[Victim]) -> Vec<Victim> {
    let mut slots = BTreeMap::new();
    let mut attempts: Vec<Vec<Victim>> = Vec::new();
    for &victim in victims {
        let slot = *slots.entry(victim.container.id.attempt).or_insert_with(|| {
            attempts.push(Vec::new());
            attempts.len() - 1
        });
        attempts[slot].push(victim);
    }
    HashTable::holding(attempts.len()).sort(&mut attempts, |victims| {
        let attempt = victims[0].container.id.attempt;
        attempt_hash(attempt, books.apps[attempt.app].sequence)
    });
    for victims in &mut attempts {
        HashTable::holding(victims.len()).sort(victims, |victim| books.container_hash(victim.container.id));
    }
    attempts.concat()
}
