//! How much of a leaf queue one user may hold, and the headroom that AMs are told.

use super::users::Among;
use super::{CapacityScheduler, Mode};
use crate::books::Books;
use crate::container::Owner;
use crate::{AppId, PartitionId, QueueId, Resource, Rule, UserLimitBasis, UserLimitBound};

impl CapacityScheduler {
    /// `UsersManager.computeUserLimit`, before the user's weight.
    #[inline(never)]
    fn compute_user_limit(
        &self,
        books: &Books,
        id: QueueId,
        partition: PartitionId,
        mode: Mode,
        among: Among,
    ) -> (Resource, UserLimitBound) {
        let (queue, measure) = (&self.tree[id], self.partition_measure(books, partition));
        let (calculator, step) = (measure.calculator, books.config.minimum_allocation);
        let (share, users) = (&queue.shares[partition], &queue.leaf.users);

        // The queue's working size is its guarantee until that is used up, then a step ahead of use.
        let guarantee = measure.max(share.guarantee, step);
        let consumed = calculator.scale_up(measure.total, users.consumption[partition].into(), step);
        let working_size = if measure.less(consumed, guarantee) { guarantee } else { consumed + step };

        let equal_share = match among {
            Among::ActiveUsers => calculator.divide_up(users.active_used[partition] + step, users.active_weight),
            Among::AllUsers => calculator.divide_up(working_size, users.total_weight),
        };
        let percent = f64::from(queue.config.minimum_user_limit_percent);
        let minimum = calculator
            .per_type(working_size, step, |amount, _| ((amount as f64 * percent) as i64).saturating_add(99) / 100);
        let offer = if measure.less(equal_share, minimum) {
            (minimum, UserLimitBound::MinimumPercent)
        } else {
            (equal_share, UserLimitBound::EqualShare)
        };

        let factor = queue.config.user_limit_factor;
        let ceiling = match mode {
            Mode::Lend => (measure.total, UserLimitBound::QueueMaximum),
            Mode::Own if factor == -1.0 || share.guarantee.is_zero() => {
                (calculator.round_down(share.maximum, step), UserLimitBound::QueueMaximum)
            }
            Mode::Own => (guarantee.scale(factor.into()), UserLimitBound::Factor),
        };
        let order = measure.compare(offer.0, ceiling.0);
        let limit = if order.is_gt() { ceiling.0 } else { offer.0 };
        // On a tie it is the ceiling that would have to move.
        (calculator.round_up(limit, step), if order.is_ge() { ceiling.1 } else { offer.1 })
    }

    /// Cached until usage or the set of active users changes. Hadoop refreshes its count of
    /// waiting users only on a miss, so calls are made exactly where Hadoop makes them.
    pub(super) fn base_user_limit(
        &mut self,
        books: &Books,
        queue: QueueId,
        partition: PartitionId,
        mode: Mode,
        among: Among,
    ) -> Resource {
        let key = (partition, mode, among);
        self.tree[queue].leaf.users.cached_limit(key).unwrap_or_else(|| {
            let (limit, _) = self.compute_user_limit(books, queue, partition, mode, among);
            self.tree[queue].leaf.users.cache_limit(key, limit);
            limit
        })
    }

    #[inline]
    pub(super) fn user_limit(
        &mut self,
        books: &Books,
        owner: Owner,
        partition: PartitionId,
        mode: Mode,
        among: Among,
    ) -> Resource {
        let base = self.base_user_limit(books, owner.queue, partition, mode, among);
        self.weighted(books, owner, base)
    }

    #[inline]
    fn weighted(&self, books: &Books, owner: Owner, limit: Resource) -> Resource {
        let weight = self.tree[owner.queue].leaf.users.weight(owner.user);
        self.config.calculator.scale_down(limit, weight.into(), books.config.minimum_allocation)
    }

    /// The user's limit, computed afresh and without touching the cache.
    pub(super) fn explain_user_limit(
        &self,
        books: &Books,
        owner: Owner,
        partition: PartitionId,
        mode: Mode,
    ) -> (Resource, UserLimitBasis) {
        let queue = &self.tree[owner.queue];
        let (base, bound) = self.compute_user_limit(books, owner.queue, partition, mode, Among::ActiveUsers);
        let basis = UserLimitBasis {
            bound,
            guarantee: queue.shares[partition].guarantee,
            factor: queue.config.user_limit_factor,
            minimum_percent: queue.config.minimum_user_limit_percent,
            active_users: queue.leaf.users.demanding_users(),
            weight: queue.leaf.users.weight(owner.user),
        };
        (self.weighted(books, owner, base), basis)
    }

    pub(super) fn user_limit_rule(&self, books: &Books, owner: Owner, partition: PartitionId, mode: Mode) -> Rule {
        let (limit, basis) = self.explain_user_limit(books, owner, partition, mode);
        Rule::UserLimit {
            queue: owner.queue,
            used: self.tree[owner.queue].leaf.users.used(owner.user, partition),
            limit,
            basis,
        }
    }

    /// A user is refused only when already above the limit, so one container passes it however
    /// large. Returns how much of what it has `reserved` an application must give up to go on.
    #[inline]
    pub(super) fn within_user_limit(
        &self,
        books: &Books,
        owner: Owner,
        reserved: Resource,
        partition: PartitionId,
        limit: Resource,
    ) -> Option<Resource> {
        let (measure, user) = (self.measure(books), self.tree[owner.queue].leaf.users.get(owner.user)?);
        if !measure.greater(user.used[partition], limit) {
            return Some(Resource::ZERO);
        }
        // Hadoop looks at the default partition here, whichever is being scheduled.
        let without_reservations = user.used[PartitionId::DEFAULT] - reserved;
        let may_trade = self.config.reservations_continue_looking && !measure.greater(without_reservations, limit);
        may_trade.then(|| user.used[partition] - limit)
    }

    /// Summed over the partitions that the attempt has asked for, and zero until a pass reaches it.
    pub(super) fn app_headroom(&mut self, books: &Books, app: AppId) -> Resource {
        if !self.entrants[app.index()].knows_headroom {
            return Resource::ZERO;
        }
        let attempt = books.apps.attempt(app);
        let partitions = attempt.asks.requested_partitions();
        let mut headroom: Resource =
            partitions.iter().map(|&partition| self.partition_headroom(books, app, partition)).sum();
        headroom[Resource::MEMORY] = headroom.memory().max(0);
        headroom
    }

    /// Whether [`Self::app_headroom`] would find every user limit in the cache.
    pub(super) fn has_cached_headroom(&self, books: &Books, app: AppId) -> bool {
        let (entrant, asks) = (&self.entrants[app.index()], &books.apps.attempt(app).asks);
        let cached = |&partition| {
            self.tree[entrant.queue].leaf.users.cached_limit((partition, Mode::Own, Among::ActiveUsers)).is_some()
        };
        asks.requested_partitions().iter().all(cached)
    }

    fn partition_headroom(&mut self, books: &Books, app: AppId, partition: PartitionId) -> Resource {
        let owner = books.apps.attempt(app).owner;
        let user_limit = self.user_limit(books, owner, partition, Mode::Own, Among::ActiveUsers);
        let (queue, measure) = (&self.tree[owner.queue], self.partition_measure(books, partition));
        let share = &queue.shares[partition];
        let queue_limit = if partition == PartitionId::DEFAULT { queue.leaf.current_limit } else { share.maximum };
        let last_seen = self.last_seen_usage.get(&app).map(|used| used[partition]);
        let user_room =
            user_limit.sub_non_negative(last_seen.unwrap_or_else(|| queue.leaf.users.used(owner.user, partition)));
        let room = user_room.componentwise_min(queue_limit.sub_non_negative(share.used));
        let unused = measure.total - self.tree[QueueId::ROOT].shares[partition].used;
        measure.min(unused, measure.calculator.round_down(room, books.config.minimum_allocation))
    }
}
