//! The monitor's figures for the queues in one partition: what each has, should have, and is to give up (Hadoop's
//! `PreemptableResourceCalculator`).

use std::ops::Range;

use super::ideal::{IdealShareCalculator, IdealShareOptions};
use crate::capacity::users::UserLimitScope;
use crate::capacity::{CapacityScheduler, ResourceComparator, SchedulingMode};
use crate::config::{Config, PreemptionConfig};
use crate::container::Owner;
use crate::rm_state::RmState;
use crate::{IdealShare, PartitionId, QueueId, Resource, UserId};

/// Hadoop's `TempQueuePerPartition`.
#[derive(Default)]
pub(super) struct TempQueue {
    pub id: QueueId,
    /// Indices into [`TempQueues::queues`].
    pub children: Range<usize>,
    /// Its absolute capacity.
    pub capacity: f32,
    pub priority: i32,
    pub guarantee: Resource,
    pub maximum: Resource,
    pub used: Resource,
    /// What active applications ask for, within their user limits.
    pub demand: Resource,
    pub unreserved_demand: Resource,
    /// Use beyond the guarantee that `disable_preemption` protects.
    pub untouchable: Resource,
    pub ideal: Resource,
    pub to_reclaim: Resource,
    killable: Resource,
    /// Use beyond the guarantee that may be preempted.
    preemptable: Resource,
    /// Whether the queue is, or has below it, a preemptable leaf that exceeds its guarantee by more than
    /// `max_ignored_over_capacity`.
    past_dead_zone: bool,
}

/// Whose ideal shares a round needs. Leaving the others out changes no decision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SharesNeeded {
    /// Leaves that may lose containers, their ancestors, and the siblings of both.
    PastDeadZone,
    Everything,
}

pub(super) struct TempQueues {
    pub partition: PartitionId,
    pub comparator: ResourceComparator,
    /// Breadth first, so that siblings are adjacent.
    queues: Vec<TempQueue>,
    /// The ids of `queues`, in one array for quick scans.
    ids: Vec<QueueId>,
    /// Each queue's index in `queues`, by id; `None` for one that was removed.
    slots: Vec<Option<usize>>,
    /// The slots of the leaves past the dead zone, once ideal shares are computed.
    leaves_past_dead_zone: Vec<usize>,
    /// Whether this round has yet to compute ideal shares.
    fresh: bool,
    /// Queues in the order in which they were found underserved, with repeats.
    pub underserved: Vec<QueueId>,
    cluster: ResourceComparator,
}

impl CapacityScheduler {
    /// Hadoop falls back on the fraction where the effective amount is zero.
    pub(super) fn monitored_guarantee(&self, rm: &RmState, id: QueueId, partition: PartitionId) -> Resource {
        let share = &self.tree[id].shares[partition];
        or_fraction(share.guarantee, rm.cluster.partitions[partition].total, share.absolute_capacity)
    }

    /// Whether a leaf may lose containers. The dead zone is measured from its guarantee, not its
    /// ideal share.
    pub(super) fn past_dead_zone(
        &self,
        rm: &RmState,
        policy: &PreemptionConfig,
        id: QueueId,
        partition: PartitionId,
    ) -> bool {
        let queue = &self.tree[id];
        // Spares most leaves the floating-point arithmetic.
        if policy.max_ignored_over_capacity >= 0.0
            && queue.shares[partition].used.fits_in(queue.shares[partition].guarantee)
        {
            return false;
        }
        let tolerated = self.monitored_guarantee(rm, id, partition).scale(1.0 + policy.max_ignored_over_capacity);
        self.comparator(rm).greater(queue.shares[partition].used, tolerated) && !queue.config.preemption_disabled
    }

    /// A queue's priority counts only under a parent that orders by it.
    pub(super) fn priority_among_siblings(&self, id: QueueId) -> i32 {
        let counts = self.tree[id].parent.is_some_and(|parent| self.tree[parent].config.respect_queue_priority);
        if counts { self.tree[id].config.priority } else { 0 }
    }

    /// A leaf's demand: all of it, and that which holds no reservation.
    fn demand(&mut self, rm: &RmState, id: QueueId, partition: PartitionId) -> [Resource; 2] {
        if self.tree[id].shares[partition].pending.is_zero() {
            return [Resource::ZERO; 2];
        }
        let mut by_user = Vec::<(UserId, [Resource; 2])>::new();
        for &app in self.tree[id].leaf.to_visit.iter().filter(|app| self.idle_app_users[app.index()].is_none()) {
            let attempt = rm.apps.attempt(app);
            let usage = &attempt.usage[partition];
            if !usage.pending.is_zero() {
                let at = by_user.iter().position(|&(user, _)| user == attempt.owner.user).unwrap_or_else(|| {
                    by_user.push((attempt.owner.user, Default::default()));
                    by_user.len() - 1
                });
                let [all, unreserved] = &mut by_user[at].1;
                *all += usage.pending;
                *unreserved += usage.pending.saturating_sub(usage.reserved);
            }
        }
        by_user.into_iter().fold([Resource::ZERO; 2], |sums, (user, asked)| {
            let limit = self.user_limit(
                rm,
                Owner { queue: id, user },
                partition,
                SchedulingMode::RespectExclusivity,
                UserLimitScope::ActiveUsers,
            );
            let room = limit.saturating_sub(self.tree[id].leaf.users.used(user, partition));
            [0, 1].map(|kind| sums[kind] + asked[kind].componentwise_min(room))
        })
    }

    fn temp_queue(
        &mut self,
        rm: &RmState,
        policy: &PreemptionConfig,
        id: QueueId,
        partition: PartitionId,
    ) -> TempQueue {
        let is_leaf = self.tree[id].is_leaf;
        let [demand, unreserved_demand] = if is_leaf { self.demand(rm, id, partition) } else { Default::default() };
        let share = &self.tree[id].shares[partition];
        let lends = !rm.config.partitions[partition.index()].exclusive;
        let maximum_fraction = if lends { 1.0 } else { share.absolute_maximum };
        TempQueue {
            id,
            capacity: share.absolute_capacity,
            priority: self.priority_among_siblings(id),
            guarantee: self.monitored_guarantee(rm, id, partition),
            maximum: or_fraction(share.maximum, rm.cluster.partitions[partition].total, maximum_fraction),
            used: share.used,
            killable: share.killable,
            demand,
            unreserved_demand,
            past_dead_zone: is_leaf && self.past_dead_zone(rm, policy, id, partition),
            ..TempQueue::default()
        }
    }
}

fn or_fraction(amount: Resource, total: Resource, fraction: f32) -> Resource {
    if amount.is_zero() { total.scale(fraction.into()) } else { amount }
}

impl TempQueues {
    /// The queues have no figures until [`update`](Self::update).
    pub fn new(scheduler: &CapacityScheduler, rm: &RmState, partition: PartitionId) -> Self {
        let (mut ids, mut queues) = (vec![QueueId::ROOT], Vec::new());
        let mut slots = vec![None; scheduler.tree.ids().len()];
        while let Some(&id) = ids.get(queues.len()) {
            let first = ids.len();
            ids.extend(&scheduler.tree[id].children);
            slots[id.index()] = Some(queues.len());
            queues.push(TempQueue { children: first..ids.len(), ..TempQueue::default() });
        }
        let (comparator, cluster) = (scheduler.partition_comparator(rm, partition), scheduler.comparator(rm));
        Self {
            partition,
            comparator,
            queues,
            ids,
            slots,
            leaves_past_dead_zone: Vec::new(),
            fresh: true,
            underserved: Vec::new(),
            cluster,
        }
    }

    /// Begins a round. `changed` is by queue id.
    pub fn update(
        &mut self,
        scheduler: &mut CapacityScheduler,
        rm: &RmState,
        policy: &PreemptionConfig,
        changed: &[bool],
    ) {
        for slot in (0..self.ids.len()).rev() {
            let id = self.ids[slot];
            if changed[id.index()] {
                let children = self.queues[slot].children.clone();
                self.queues[slot] = TempQueue { children, ..scheduler.temp_queue(rm, policy, id, self.partition) };
                self.sum_up(slot, scheduler.tree[id].config.preemption_disabled);
            }
        }
        self.leaves_past_dead_zone.clear();
        self.underserved.clear();
        self.fresh = true;
    }

    /// Splits a queue's use beyond its guarantee, and gathers its children's figures.
    fn sum_up(&mut self, slot: usize, preemption_disabled: bool) {
        let comparator = self.comparator;
        let (queue, children) = self.with_children(slot);
        let extra = comparator.max(queue.used - queue.guarantee, Resource::ZERO);
        if children.is_empty() {
            *(if preemption_disabled { &mut queue.untouchable } else { &mut queue.preemptable }) = extra;
            return;
        }
        let mut preemptable = Resource::ZERO;
        for child in children {
            queue.demand += child.demand;
            queue.unreserved_demand += child.unreserved_demand;
            queue.past_dead_zone |= child.past_dead_zone;
            preemptable += child.preemptable;
        }
        if comparator.less(preemptable, extra) {
            queue.untouchable = extra - preemptable;
        }
        queue.preemptable = comparator.min(preemptable, extra);
    }

    fn with_children(&mut self, slot: usize) -> (&mut TempQueue, &mut [TempQueue]) {
        let children = self.queues[slot].children.clone();
        let (earlier, later) = self.queues.split_at_mut(children.start);
        (&mut earlier[slot], &mut later[..children.len()])
    }

    /// Sets `ideal` and `to_reclaim`, from the top down.
    pub fn compute_ideal_shares(
        &mut self,
        scope: SharesNeeded,
        options: IdealShareOptions,
        config: &Config,
        budget: Resource,
    ) {
        self.queues[0].ideal = self.queues[0].guarantee;
        let fresh = std::mem::take(&mut self.fresh);
        let in_scope = |queue: &TempQueue| {
            !queue.children.is_empty() && (scope == SharesNeeded::Everything || queue.past_dead_zone)
        };
        let mut stack = Vec::from_iter(in_scope(&self.queues[0]).then_some(0));
        while let Some(slot) = stack.pop() {
            let parent = &self.queues[slot];
            let (whole, children) =
                (ResourceComparator { total: parent.ideal, ..self.comparator }, parent.children.clone());
            let siblings = &mut self.queues[children.clone()];
            for (slot, queue) in children.zip(&mut *siblings).rev() {
                if in_scope(queue) {
                    stack.push(slot);
                } else if fresh && queue.past_dead_zone {
                    self.leaves_past_dead_zone.push(slot);
                }
                if fresh {
                    queue.ideal = Resource::ZERO;
                }
            }
            IdealShareCalculator::new(whole, options, config, &mut self.underserved).divide(siblings);
            spread_budget(whole, siblings, budget);
        }
    }

    /// `natural_termination_factor`: takes only part of each excess, since containers also end by themselves.
    pub fn apply_natural_termination(&mut self, factor: f64) {
        for &slot in &self.leaves_past_dead_zone {
            let remaining = &mut self.queues[slot].to_reclaim;
            if self.cluster.positive(*remaining) {
                *remaining = self.cluster.calculator.scale_up(*remaining, factor, Resource::new(1, 1));
            }
        }
    }

    /// Deducts an earlier selector's victim from a leaf's amount, but only if the victim is smaller than that.
    pub fn deduct_victim(&mut self, leaf: QueueId, size: Resource) {
        let Some(slot) = self.slot(leaf) else { return };
        let remaining = &mut self.queues[slot].to_reclaim;
        if self.comparator.greater(*remaining, size) {
            *remaining -= size;
        }
        *remaining = self.comparator.max(*remaining, Resource::ZERO);
    }

    fn slot(&self, id: QueueId) -> Option<usize> {
        *self.slots.get(id.index())?
    }

    /// The figures of an underserved queue.
    pub fn get(&self, id: QueueId) -> &TempQueue {
        &self.queues[self.slot(id).expect("a queue that wants anything is in the tree")]
    }

    /// The leaves that are to give something up.
    pub fn to_preempt_from(&self) -> impl Iterator<Item = &TempQueue> {
        let mut slots = self.leaves_past_dead_zone.clone();
        slots.retain(|&slot| self.cluster.positive(self.queues[slot].to_reclaim));
        slots.sort_unstable();
        slots.into_iter().map(|slot| &self.queues[slot])
    }

    /// Each leaf that has a guarantee, a use or a demand here.
    pub fn describe(&self, scheduler: &CapacityScheduler) -> impl Iterator<Item = IdealShare> {
        let takes_part = |queue: &&TempQueue| !(queue.guarantee + queue.used + queue.demand).is_zero();
        self.queues.iter().filter(|queue| scheduler.tree[queue.id].is_leaf).filter(takes_part).map(|queue| {
            let preemption_disabled = scheduler.tree[queue.id].config.preemption_disabled;
            let above = self.cluster.greater(queue.used, self.cluster.max(queue.ideal, queue.guarantee));
            IdealShare {
                queue: queue.id,
                partition: self.partition,
                guarantee: queue.guarantee,
                used: queue.used,
                demand: queue.demand,
                ideal: queue.ideal,
                to_reclaim: queue.to_reclaim.componentwise_max(Resource::ZERO),
                in_dead_zone: above && !queue.past_dead_zone && !preemption_disabled,
                preemption_disabled,
            }
        })
    }
}

/// Scales the siblings' excesses down together until they fit the budget. Each set of siblings
/// has the whole budget to itself.
fn spread_budget(whole: ResourceComparator, siblings: &mut [TempQueue], budget: Resource) {
    let over = siblings.iter().filter(|queue| whole.greater(queue.used, queue.ideal));
    let needed = over.map(|queue| queue.used - queue.ideal).sum();
    let scale = if whole.greater(needed, budget) { whole.divide(budget, needed) } else { 1.0 };
    for queue in siblings.iter_mut().filter(|queue| queue.past_dead_zone && queue.children.is_empty()) {
        let keeps = whole.max(whole.min(queue.used + queue.demand, queue.guarantee), queue.ideal);
        let holds = queue.used - queue.killable;
        queue.to_reclaim =
            if whole.greater(holds, keeps) { (holds - keeps).scale(scale.into()) } else { Resource::ZERO };
    }
}
