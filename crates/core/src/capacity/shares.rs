//! What each queue is entitled to, and what it uses, in each partition.

use yarnscope_pack::Pack;

use super::tree::Queue;
use super::{CapacityScheduler, ResourceComparator};
use crate::config::{Capacity, LabelCapacity};
use crate::container::Owner;
use crate::per_partition::Empty;
use crate::rm_state::{Context, RmState};
use crate::{AppId, PartitionId, QueueId, Release, Resource};

/// One queue's figures in one partition (Hadoop's `QueueCapacities`, `QueueResourceQuotas` and `ResourceUsage`).
#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct QueuePartition {
    /// `None` if the queue has neither guarantee nor maximum in the partition.
    pub configured: Option<LabelCapacity>,
    /// Whether a managed leaf has been given its part of the parent.
    pub entitled: bool,
    /// Its weight over its siblings' sum, as of when that was last above zero.
    pub normalised_weight: f32,
    /// The sum of its children's configured amounts, as of when it last divided its own among them.
    pub promised: Resource,
    /// The capacity and the maximum, as fractions of the partition.
    pub absolute_capacity: f32,
    pub absolute_maximum: f32,
    /// Hadoop's effective minimum and maximum.
    pub guarantee: Resource,
    pub maximum: Resource,
    /// Includes `reserved`.
    pub used: Resource,
    pub reserved: Resource,
    pub pending: Resource,
    pub killable: Resource,
    /// `used` as a fraction of the guarantee or, without any capacity, of the partition.
    pub utilisation: f32,
    /// In Hadoop 3.3, a managed parent's template stays a fraction of what the parent had before the last refresh.
    pub template_base: Option<f32>,
    pub am_used: Resource,
    /// The AM limit as of the last activation pass, and the amount of which it is a fraction.
    pub am_limit: Resource,
    pub am_limit_base: Resource,
}

impl Empty for QueuePartition {
    const EMPTY: &'static Self = &Self {
        configured: None,
        entitled: false,
        normalised_weight: 0.0,
        promised: Resource::ZERO,
        absolute_capacity: 0.0,
        absolute_maximum: 0.0,
        guarantee: Resource::ZERO,
        maximum: Resource::ZERO,
        used: Resource::ZERO,
        reserved: Resource::ZERO,
        pending: Resource::ZERO,
        killable: Resource::ZERO,
        utilisation: 0.0,
        template_base: None,
        am_used: Resource::ZERO,
        am_limit: Resource::ZERO,
        am_limit_base: Resource::ZERO,
    };
}

impl QueuePartition {
    /// The configured amounts, or zero for a percentage or a weight.
    pub fn configured_minimum(&self) -> Resource {
        match self.configured {
            Some(LabelCapacity { capacity: Capacity::Amounts(amounts), .. }) => amounts,
            _ => Resource::ZERO,
        }
    }

    pub fn weight(&self) -> Option<f32> {
        match self.configured?.capacity {
            Capacity::Weight(weight) => Some(weight),
            _ => None,
        }
    }

    /// The capacity as a fraction of the parent's. Zero for amounts.
    pub fn fraction(&self) -> f32 {
        match self.configured.map(|configured| configured.capacity) {
            Some(Capacity::Fraction(fraction)) => fraction,
            Some(Capacity::Weight(_)) => self.normalised_weight,
            _ => 0.0,
        }
    }

    pub fn am_fraction(&self) -> f32 {
        self.configured.map_or(0.0, |configured| configured.max_am_fraction)
    }

    /// Hadoop's `usedCapacity`. A guarantee counts as at least one minimum allocation.
    pub fn used_capacity(&self, partition: &ResourceComparator, step: Resource) -> f32 {
        self.used_fraction_of(partition.max(self.guarantee, step), partition)
    }

    pub fn absolute_used_capacity(&self, partition: &ResourceComparator) -> f32 {
        self.used_fraction_of(partition.total, partition)
    }

    fn used_fraction_of(&self, whole: Resource, partition: &ResourceComparator) -> f32 {
        if partition.positive(partition.total) { finite(partition.divide(self.used, whole)) } else { 0.0 }
    }

    pub fn update_utilisation(&mut self, partition: &ResourceComparator, step: Resource) {
        self.utilisation = if self.absolute_capacity > 0.0 {
            self.used_capacity(partition, step)
        } else {
            self.absolute_used_capacity(partition)
        };
    }
}

pub(super) fn finite(fraction: f32) -> f32 {
    if fraction.is_finite() { fraction } else { 0.0 }
}

impl CapacityScheduler {
    /// Charges a queue, its ancestors and the user. A negative amount credits them.
    pub(super) fn charge(&mut self, rm: &RmState, app: AppId, owner: Owner, partition: PartitionId, amount: Resource) {
        let comparator = self.partition_comparator(rm, partition);
        self.tree.edit_ancestry(owner.queue, |queue| {
            let share = &mut queue.shares[partition];
            share.used += amount;
            share.update_utilisation(&comparator, rm.config.minimum_allocation);
        });
        self.reorder_queues(rm, owner.queue, partition);
        let queue = self.tree.edit(owner.queue);
        queue.leaf.users.get_or_add(owner.user, rm, &queue.config);
        queue.leaf.users.charge(owner.user, partition, amount, &comparator);
        queue.leaf.usage_moved(queue.config.app_ordering, app);
    }

    pub(super) fn catch_up_shares(&mut self, cx: &mut Context) {
        if self.shares_due.take().is_some() {
            self.update_shares(cx, QueueId::ROOT);
        }
    }

    /// Hadoop's `updateClusterResource`: recomputes the entitlements from `top` down, then
    /// activates what they now allow.
    pub(super) fn update_shares(&mut self, cx: &mut Context, top: QueueId) {
        for id in self.compute_shares(cx.rm, top) {
            if self.tree[id].leaf.app_count() == 0 && self.tree[id].leaf.users.is_unused() {
                continue;
            }
            for partition in self.tree.partitions() {
                let comparator = self.partition_comparator(cx.rm, partition);
                self.tree.edit(id).leaf.users.recount_usage(partition, &comparator);
            }
            self.activate_apps(cx, id);
            let leaf = &mut self.tree.edit(id).leaf;
            leaf.users.forget_limits();
            for app in &leaf.active {
                self.apps[app.index()].knows_headroom = true;
                if leaf.users.get(cx.rm.apps[*app].user_id).is_some() {
                    self.last_seen_usage.remove(app);
                }
            }
            if !leaf.active.is_empty() {
                self.base_user_limit(
                    cx.rm,
                    id,
                    PartitionId::DEFAULT,
                    super::SchedulingMode::RespectExclusivity,
                    super::users::UserLimitScope::ActiveUsers,
                );
            }
        }
    }

    /// Computes guarantees and maximums from `top` down, and returns the leaves.
    pub(super) fn compute_shares(&mut self, rm: &RmState, top: QueueId) -> Vec<QueueId> {
        if let Some(parent) = self.tree[top].parent {
            // Its own share differs only if a failed refresh has left it other settings.
            for partition in self.tree.partitions() {
                self.divide_among_children(rm, parent, partition, Some(top));
            }
        } else {
            for partition in self.tree.partitions() {
                let comparator = self.partition_comparator(rm, partition);
                let share = &mut self.tree.reshape(top).shares[partition];
                if let Some(configured) = share.configured {
                    share.absolute_capacity = match configured.capacity {
                        Capacity::Fraction(fraction) => fraction,
                        Capacity::Weight(_) | Capacity::Amounts(_) => 1.0,
                    };
                    share.absolute_maximum = configured.maximum_fraction;
                    (share.guarantee, share.maximum) = (comparator.total, comparator.total);
                }
                share.update_utilisation(&comparator, rm.config.minimum_allocation);
            }
        }
        let mut leaves = Vec::new();
        self.compute_below(rm, top, rm.cluster.total, &mut leaves);
        leaves
    }

    fn compute_below(&mut self, rm: &RmState, id: QueueId, limit: Resource, leaves: &mut Vec<QueueId>) {
        if self.tree[id].is_leaf {
            self.tree.reshape(id).leaf.current_limit = self.capped_limit(rm, id, limit);
            self.tree.reshape(id).leaf.application_limits = self.application_limits(rm, id);
            self.update_am_limits(rm, id);
            leaves.push(id);
            return;
        }
        for partition in self.tree.partitions() {
            self.divide_among_children(rm, id, partition, None);
        }
        let limit = self.limit_to_share_out(rm, id, PartitionId::DEFAULT, limit);
        for at in 0..self.tree[id].children.len() {
            let child = self.tree[id].children[at];
            self.compute_below(rm, child, self.child_limit(rm, id, child, PartitionId::DEFAULT, limit), leaves);
        }
    }

    /// Computes the children's guarantees and maximums. With `only`, just that child's, from its weight as last
    /// normalised or its amounts as last scaled.
    fn divide_among_children(&mut self, rm: &RmState, id: QueueId, partition: PartitionId, only: Option<QueueId>) {
        if !self.config.legacy_queue_mode {
            return self.divide_by_vectors(rm, id, partition);
        }
        let (cluster, comparator) = (self.comparator(rm), self.partition_comparator(rm, partition));
        let parent = self.tree[id].shares[partition].clone();
        let shares = || self.tree[id].children.iter().map(|&child| &self.tree[child].shares[partition]);
        // A created queue weighs 1 even in a partition that its template leaves out, where it gets nothing.
        let implied_weight = (parent.configured.is_some() && !self.is_managed_parent(id)).then_some(1.0);
        let weight_of = |queue: &Queue| queue.shares[partition].weight().or(implied_weight.filter(|_| queue.dynamic));
        let weights = self.tree[id].children.iter().filter_map(|&child| weight_of(&self.tree[child]));
        let total_weight: f32 = weights.map(|weight| weight.max(0.0)).sum();
        let promised =
            if only.is_some() { parent.promised } else { shares().map(QueuePartition::configured_minimum).sum() };
        self.tree.reshape(id).shares[partition].promised = promised;
        // Amounts that add up to more than the parent has are scaled to fit, type by type.
        let oversubscribed =
            cluster.less(parent.guarantee, promised) && !(id == QueueId::ROOT && comparator.total.is_zero());

        for at in 0..self.tree[id].children.len() {
            let child = self.tree[id].children[at];
            let in_amounts = self.tree[child].has_absolute_capacity;
            let weight = weight_of(&self.tree[child]);
            let inherits_maximum = in_amounts && parent.configured.is_some() && rm.config.release == Release::V3_3;
            let absent = partition != PartitionId::DEFAULT
                && weight.is_none()
                && !inherits_maximum
                && *QueuePartition::EMPTY == self.tree[child].shares[partition];
            if absent || only.is_some_and(|only| only != child) {
                continue;
            }
            let share = &mut self.tree.reshape(child).shares[partition];
            if let Some(weight) = weight.filter(|_| total_weight > 1e-6 && only.is_none()) {
                share.normalised_weight = weight / total_weight;
            }
            match share.configured {
                None if weight.is_some() => {
                    share.absolute_capacity = share.normalised_weight * parent.absolute_capacity
                }
                None if inherits_maximum => share.maximum = inherited_maximum(&parent, Resource::ZERO, &comparator),
                // What a refresh no longer names keeps its last amounts in Hadoop.
                None => (share.absolute_capacity, share.absolute_maximum) = (0.0, 0.0),
                Some(configured) if in_amounts => {
                    share.guarantee = share.configured_minimum();
                    if oversubscribed {
                        share.guarantee = scale_to_fit(share.guarantee, parent.guarantee, promised);
                    }
                    share.maximum = inherited_maximum(&parent, configured.maximum_amounts, &comparator);
                    share.absolute_capacity =
                        finite(cluster.divide(share.guarantee, parent.guarantee)) * parent.absolute_capacity;
                    share.absolute_maximum =
                        finite(cluster.divide(share.maximum, parent.maximum)) * parent.absolute_maximum;
                }
                Some(configured) => {
                    // `updateAbsoluteCapacitiesByNodeLabels` skips a zero, so a queue whose weight a
                    // refresh has set to 0 keeps the share that it had.
                    if weight.is_none() || share.fraction() > 0.0 {
                        share.absolute_capacity = share.fraction() * parent.absolute_capacity;
                    }
                    share.absolute_maximum = configured.maximum_fraction * parent.absolute_maximum;
                    share.guarantee = comparator.total.scale(share.absolute_capacity.into());
                    share.maximum = comparator.total.scale(share.absolute_maximum.into());
                }
            }
            share.update_utilisation(&comparator, rm.config.minimum_allocation);
        }
    }

    /// Hadoop 3.4 applies a parent's maximum here. Hadoop 3.3 has applied it in [`child_limit`](Self::child_limit).
    #[inline]
    pub(super) fn limit_to_share_out(
        &self,
        rm: &RmState,
        id: QueueId,
        partition: PartitionId,
        limit: Resource,
    ) -> Resource {
        match rm.config.release {
            Release::V3_3 => limit,
            Release::V3_4 => self.comparator(rm).min(limit, self.tree[id].shares[partition].maximum),
        }
    }

    /// A child may reach its own usage plus what its parent has left, rounded down to the minimum allocation.
    #[inline(always)]
    pub(super) fn child_limit(
        &self,
        rm: &RmState,
        parent: QueueId,
        child: QueueId,
        partition: PartitionId,
        parent_limit: Resource,
    ) -> Resource {
        let (parent, child) = (&self.tree[parent].shares[partition], &self.tree[child].shares[partition]);
        let round_down = |amount| self.config.calculator.round_down(amount, rm.config.minimum_allocation);
        let reach = parent_limit - parent.used + parent.killable + child.used;
        round_down(match rm.config.release {
            Release::V3_3 => self.comparator(rm).min(reach, round_down(child.maximum)),
            Release::V3_4 => reach,
        })
    }

    /// What a leaf remembers of the limit that it was offered. Hadoop caps it by the maximum in
    /// the default partition, whichever partition the offer was for.
    pub(super) fn capped_limit(&self, rm: &RmState, leaf: QueueId, offered: Resource) -> Resource {
        let maximum = self.tree[leaf].shares[PartitionId::DEFAULT].maximum;
        self.comparator(rm).min(self.config.calculator.round_down(maximum, rm.config.minimum_allocation), offered)
    }
}

fn scale_to_fit(amounts: Resource, available: Resource, promised: Resource) -> Resource {
    Resource(std::array::from_fn(|kind| match promised[kind] {
        0 => amounts[kind],
        promised => (amounts[kind] as f32 * (available[kind] as f32 / promised as f32)) as i64,
    }))
}

fn inherited_maximum(parent: &QueuePartition, own: Resource, partition: &ResourceComparator) -> Resource {
    let configured =
        parent.configured.map(|configured| configured.maximum_amounts).filter(|amounts| !amounts.is_zero());
    let ceiling = configured.unwrap_or(parent.maximum);
    if own.is_zero() { ceiling } else { partition.min(own, ceiling) }
}
