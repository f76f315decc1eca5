//! How much of a leaf queue one user may hold, and the headroom that AMs are told.

use super::users::UserLimitScope;
use super::{CapacityScheduler, SchedulingMode};
use crate::container::Owner;
use crate::rm_state::RmState;
use crate::{AppId, PartitionId, QueueId, Release, Resource, Rule, UserLimitBasis, UserLimitBound};

impl CapacityScheduler {
    /// `UsersManager.computeUserLimit`, before the user's weight: what the active users hold, plus one minimum
    /// allocation, divided by their weights. It is at least `minimum-user-limit-percent` of the queue, and at most
    /// `user-limit-factor` times the queue's guarantee.
    #[inline(never)]
    fn compute_user_limit(
        &self,
        rm: &RmState,
        id: QueueId,
        partition: PartitionId,
        mode: SchedulingMode,
        scope: UserLimitScope,
    ) -> (Resource, UserLimitBound) {
        let (queue, comparator) = (&self.tree[id], self.partition_comparator(rm, partition));
        let (calculator, step) = (comparator.calculator, rm.config.minimum_allocation);
        let (share, users) = (&queue.shares[partition], &queue.leaf.users);

        // The queue's working size (`currentCapacity`) is its guarantee until that is used up, and then its use plus
        // one minimum allocation.
        let guarantee = comparator.max(share.guarantee, step);
        let consumed = calculator.scale_up(comparator.total, users.consumption[partition].into(), step);
        let working_size = if comparator.less(consumed, guarantee) { guarantee } else { consumed + step };

        let equal_share = match scope {
            UserLimitScope::ActiveUsers => {
                calculator.divide_up(users.active_used[partition] + step, users.active_weight)
            }
            UserLimitScope::AllUsers => calculator.divide_up(working_size, users.total_weight),
        };
        let percent = f64::from(queue.config.minimum_user_limit_percent);
        let minimum = calculator
            .per_type(working_size, step, |amount, _| ((amount as f64 * percent) as i64).saturating_add(99) / 100);
        let offer = if comparator.less(equal_share, minimum) {
            (minimum, UserLimitBound::MinimumPercent)
        } else {
            (equal_share, UserLimitBound::EqualShare)
        };

        let (factor, lifts_ceiling) = (queue.config.user_limit_factor, rm.config.release >= Release::V3_4);
        let ceiling = match mode {
            SchedulingMode::IgnoreExclusivity => (comparator.total, UserLimitBound::QueueMaximum),
            SchedulingMode::RespectExclusivity if lifts_ceiling && (factor == -1.0 || share.guarantee.is_zero()) => {
                (calculator.round_down(share.maximum, step), UserLimitBound::QueueMaximum)
            }
            SchedulingMode::RespectExclusivity => (guarantee.scale(factor.into()), UserLimitBound::Factor),
        };
        let order = comparator.compare(offer.0, ceiling.0);
        let limit = if order.is_gt() { ceiling.0 } else { offer.0 };
        // On a tie the ceiling is reported, since raising the other bound would not help.
        (calculator.round_up(limit, step), if order.is_ge() { ceiling.1 } else { offer.1 })
    }

    /// `getComputedResourceLimitForActiveUsers`. The limit is cached until usage or the set of active users changes.
    /// Hadoop refreshes its count of waiting users only on a miss, so calls are made exactly where Hadoop makes them.
    pub(super) fn base_user_limit(
        &mut self,
        rm: &RmState,
        queue: QueueId,
        partition: PartitionId,
        mode: SchedulingMode,
        scope: UserLimitScope,
    ) -> Resource {
        let key = (partition, mode, scope);
        self.tree[queue].leaf.users.cached_limit(key).unwrap_or_else(|| {
            let (limit, _) = self.compute_user_limit(rm, queue, partition, mode, scope);
            self.tree.leaf_mut_keeping_caches(queue).users.cache_limit(key, limit);
            limit
        })
    }

    #[inline]
    pub(super) fn user_limit(
        &mut self,
        rm: &RmState,
        owner: Owner,
        partition: PartitionId,
        mode: SchedulingMode,
        scope: UserLimitScope,
    ) -> Resource {
        let base = self.base_user_limit(rm, owner.queue, partition, mode, scope);
        self.weighted(rm, owner, base)
    }

    #[inline]
    fn weighted(&self, rm: &RmState, owner: Owner, limit: Resource) -> Resource {
        let weight = self.tree[owner.queue].leaf.users.weight(owner.user);
        self.config.calculator.scale_down(limit, weight.into(), rm.config.minimum_allocation)
    }

    /// The user's limit, computed afresh and without touching the cache.
    pub(super) fn explain_user_limit(
        &self,
        rm: &RmState,
        owner: Owner,
        partition: PartitionId,
        mode: SchedulingMode,
    ) -> (Resource, UserLimitBasis) {
        let queue = &self.tree[owner.queue];
        let (base, bound) = self.compute_user_limit(rm, owner.queue, partition, mode, UserLimitScope::ActiveUsers);
        let basis = UserLimitBasis {
            bound,
            guarantee: queue.shares[partition].guarantee,
            factor: queue.config.user_limit_factor,
            minimum_percent: queue.config.minimum_user_limit_percent,
            active_users: queue.leaf.users.demanding_users(),
            weight: queue.leaf.users.weight(owner.user),
        };
        (self.weighted(rm, owner, base), basis)
    }

    pub(super) fn user_limit_rule(
        &self,
        rm: &RmState,
        owner: Owner,
        partition: PartitionId,
        mode: SchedulingMode,
    ) -> Rule {
        let (limit, basis) = self.explain_user_limit(rm, owner, partition, mode);
        Rule::UserLimit {
            queue: owner.queue,
            used: self.tree[owner.queue].leaf.users.used(owner.user, partition),
            limit,
            basis,
        }
    }

    /// `canAssignToUser`. A user is refused only when already above the limit, so one container passes it however
    /// large. Returns how much of what it has `reserved` an application must give up to go on.
    #[inline]
    pub(super) fn within_user_limit(
        &self,
        rm: &RmState,
        owner: Owner,
        reserved: Resource,
        partition: PartitionId,
        limit: Resource,
    ) -> Option<Resource> {
        let (comparator, user) = (self.comparator(rm), self.tree[owner.queue].leaf.users.get(owner.user)?);
        if !comparator.greater(user.used[partition], limit) {
            return Some(Resource::ZERO);
        }
        // Hadoop looks at the default partition here, whichever is being scheduled.
        let without_reservations = user.used[PartitionId::DEFAULT] - reserved;
        let may_trade = self.config.reservations_continue_looking && !comparator.greater(without_reservations, limit);
        may_trade.then(|| user.used[partition] - limit)
    }

    /// `getHeadroom`, summed over the partitions that the attempt has asked for. Zero until a pass reaches the
    /// application.
    pub(super) fn app_headroom(&mut self, rm: &RmState, app: AppId) -> Resource {
        if !self.apps[app.index()].knows_headroom {
            return Resource::ZERO;
        }
        let attempt = rm.apps.attempt(app);
        let partitions = attempt.asks.requested_partitions();
        let mut headroom: Resource =
            partitions.iter().map(|&partition| self.partition_headroom(rm, app, partition)).sum();
        headroom[Resource::MEMORY] = headroom.memory().max(0);
        headroom
    }

    fn partition_headroom(&mut self, rm: &RmState, app: AppId, partition: PartitionId) -> Resource {
        let owner = rm.apps.attempt(app).owner;
        let user_limit =
            self.user_limit(rm, owner, partition, SchedulingMode::RespectExclusivity, UserLimitScope::ActiveUsers);
        let (queue, comparator) = (&self.tree[owner.queue], self.partition_comparator(rm, partition));
        let share = &queue.shares[partition];
        let queue_limit = if partition == PartitionId::DEFAULT { queue.leaf.current_limit } else { share.maximum };
        let last_seen = self.last_seen_usage.get(&app).map(|used| used[partition]);
        let user_room =
            user_limit.sub_non_negative(last_seen.unwrap_or_else(|| queue.leaf.users.used(owner.user, partition)));
        let room = user_room.componentwise_min(queue_limit.sub_non_negative(share.used));
        let unused = comparator.total - self.tree[QueueId::ROOT].shares[partition].used;
        comparator.min(unused, comparator.calculator.round_down(room, rm.config.minimum_allocation))
    }
}
