//! The victims of one round, and the budget that its selectors share.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::capacity::ResourceComparator;
use crate::java_order::{HashTable, attempt_hash};
use crate::rm_state::{Context, RmState};
use crate::{AppId, Container, ContainerId, ContainerInfo, PartitionId, PreemptionReason, QueueId, Resource, Spared};

pub(super) struct Selection {
    /// What is left of `total_preemption_per_round`.
    pub budget: Resource,
    /// The selector that is choosing now.
    pub selector: Selector,
    /// In the order chosen.
    pub victims: Vec<Victim>,
    /// Reservations that are dropped at once, without warning.
    pub reservations_to_drop: Vec<ContainerInfo>,
    /// Kept only for the trace.
    pub spared: Vec<(ContainerId, Spared)>,
    /// Likewise.
    pub line: Vec<(ContainerInfo, bool)>,
    chosen: BTreeSet<ContainerId>,
    cluster: ResourceComparator,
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
    UnreleasedEviction,
}

/// What one leaf has yet to give up, by partition (`resToObtainByPartition`). A partition is removed once its amount is
/// met.
pub(super) struct ToPreempt {
    pub remaining: Vec<(PartitionId, Resource)>,
    /// `conservative-drf`: stop as soon as any one resource type is met.
    pub conservative: bool,
}

impl ToPreempt {
    pub fn is_met(&self) -> bool {
        self.remaining.is_empty()
    }

    pub fn remains_in(&self, partition: PartitionId) -> bool {
        self.remaining.iter().any(|&(own, _)| own == partition)
    }
}

impl Selection {
    pub fn new(cx: &Context, cluster: ResourceComparator, budget: Resource) -> Self {
        Self {
            budget,
            selector: Selector::OverShare,
            victims: Vec::new(),
            reservations_to_drop: Vec::new(),
            spared: Vec::new(),
            line: Vec::new(),
            chosen: BTreeSet::new(),
            cluster,
            resource_types: cx.rm.config.resource_types.len(),
            smallest_container: cx.rm.config.minimum_allocation,
            explain: cx.journal.explain,
        }
    }

    pub fn contains(&self, container: &Container) -> bool {
        self.chosen.contains(&container.info.id)
    }

    /// Whether the container was neither chosen in this round nor handed to lazy preemption in an earlier one.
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

    /// Adds a victim. The caller deducts it from the budget.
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
    pub fn add_within_budget(&mut self, container: &Container, reason: PreemptionReason) -> bool {
        let affordable = self.affords(container.info.size);
        if affordable {
            self.budget -= container.info.size;
            self.add(container, reason);
        } else {
            self.spare(container, Spared::LargerThanBudget);
        }
        affordable
    }

    /// `tryPreemptContainerAndDeductResToObtain`: chooses the container if that lessens what is left to preempt. Any
    /// remainder costs a whole container.
    pub fn try_preempt(
        &mut self,
        rm: &RmState,
        to_preempt: &mut ToPreempt,
        container: &Container,
        reason: PreemptionReason,
    ) -> bool {
        let partition = rm.cluster[container.info.node].partition;
        let Some(at) = to_preempt.remaining.iter().position(|&(own, _)| own == partition) else { return false };
        if self.contains(container) {
            return false;
        }
        let (remaining, size) = (&mut to_preempt.remaining[at].1, container.info.size);
        // Hadoop turns a type's 0 into -1, which can tip a dominant comparison.
        remaining.0.iter_mut().take(self.resource_types).filter(|amount| **amount == 0).for_each(|amount| *amount = -1);
        let helps = if to_preempt.conservative {
            self.all_positive(*remaining)
        } else {
            self.cluster.less(remaining.saturating_sub(size), remaining.componentwise_max(Resource::ZERO))
        };
        if !(helps && self.add_within_budget(container, reason)) {
            return false;
        }
        *remaining -= size;
        if !self.cluster.positive(*remaining) {
            to_preempt.remaining.remove(at);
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
/// Most rounds need only a few containers of the least urgent ask, so those are looked up one by one, and the others
/// are sorted only if they are reached.
pub(super) fn least_urgent_first(rm: &RmState, app: AppId) -> impl Iterator<Item = &Container> {
    let attempt = rm.apps.attempt(app);
    let last_key = attempt.asks.rows().last().map(|row| row.key);
    let mut unvisited = attempt.containers().rev().filter_map(|(id, node)| rm.cluster[node].container(id));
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
pub(super) fn sort_newest_first(rm: &RmState, containers: &mut [&Container]) {
    containers.sort_by_cached_key(|held| Reverse((rm.apps[held.info.id.app()].sequence, held.info.id)));
}

/// Hadoop keeps victims in a hash set for each attempt, in a hash map.
pub(super) fn in_java_order(rm: &RmState, victims: &[Victim]) -> Vec<Victim> {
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
        attempt_hash(attempt, rm.apps[attempt.app].sequence)
    });
    for victims in &mut attempts {
        HashTable::holding(victims.len()).sort(victims, |victim| rm.container_hash(victim.container.id));
    }
    attempts.concat()
}
