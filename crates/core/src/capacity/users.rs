//! The users of one leaf queue (Hadoop's `UsersManager`).

use std::collections::BTreeMap;

use yarnscope_pack::Pack;

use super::{ResourceComparator, SchedulingMode};
use crate::config::QueueConfig;
use crate::java_order::{HashTable, string_hash};
use crate::per_partition::PerPartition;
use crate::rm_state::RmState;
use crate::{PartitionId, Resource, UserId};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct LeafUsers {
    /// In the order of their ids.
    users: Vec<User>,
    arrivals: u32,
    /// How many weigh other than 1, and how many are `counted_active`.
    weighted: u32,
    active: u32,
    table: HashTable,
    /// How many of each user's applications have an outstanding ask. These users are "active".
    /// An entry outlives its [`User`] while the user's only application is between attempts.
    demanding: BTreeMap<UserId, u32>,
    /// The use and the weights of the users that are `counted_active`.
    pub active_used: PerPartition<Resource>,
    pub active_weight: f32,
    pub total_weight: f32,
    /// The sum of the users' fractions of the partition (`usageRatio`). It is updated by differences in `f32`, and
    /// drifts as Hadoop's does.
    pub consumption: PerPartition<f32>,
    /// Users with no activated application, as of the last time that a limit was computed.
    only_pending: u32,
    /// The cached limit under [`USUAL`], and the others.
    usual_limit: Option<Resource>,
    limits: Vec<(LimitKey, Resource)>,
    /// Users whom a pass has refused since the limits last changed, with what they had reserved (`CachedUserLimit`).
    /// Hadoop keeps to a refusal even if it removes the user and adds it again in the meantime.
    refusals: Vec<(RefusalKey, Resource)>,
}

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct User {
    pub id: UserId,
    pub weight: f32,
    /// Includes reservations.
    pub used: PerPartition<Resource>,
    pub am_used: PerPartition<Resource>,
    /// Signed, because Hadoop also counts off an application that `max-parallel-apps` held back.
    pub pending_apps: i32,
    pub active_apps: i32,
    share: PerPartition<f32>,
    counted_active: bool,
    name_hash: i32,
    arrival: u32,
}

/// Whom a user limit divides the queue among. Intra-queue preemption counts idle users too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack)]
pub(super) enum UserLimitScope {
    ActiveUsers,
    AllUsers,
}

pub(super) type LimitKey = (PartitionId, SchedulingMode, UserLimitScope);
const USUAL: LimitKey = (PartitionId::DEFAULT, SchedulingMode::RespectExclusivity, UserLimitScope::ActiveUsers);
type RefusalKey = (UserId, PartitionId, SchedulingMode);

impl LeafUsers {
    fn position(&self, id: UserId) -> Result<usize, usize> {
        self.users.binary_search_by_key(&id, |user| user.id)
    }

    pub fn get(&self, id: UserId) -> Option<&User> {
        self.position(id).ok().map(|at| &self.users[at])
    }

    pub fn get_mut(&mut self, id: UserId) -> Option<&mut User> {
        self.position(id).ok().map(|at| &mut self.users[at])
    }

    pub fn used(&self, id: UserId, partition: PartitionId) -> Resource {
        self.get(id).map_or(Resource::ZERO, |user| user.used[partition])
    }

    pub fn weight(&self, id: UserId) -> f32 {
        self.get(id).map_or(1.0, |user| user.weight)
    }

    /// Whether there is nothing to recompute.
    pub fn is_unused(&self) -> bool {
        self.users.is_empty()
            && self.usual_limit.is_none()
            && self.limits.is_empty()
            && self.refusals.is_empty()
            && self.consumption.values().all(|&share| share == 0.0)
    }

    /// `getUserAndAddIfAbsent`.
    pub fn get_or_add(&mut self, id: UserId, rm: &RmState, config: &QueueConfig) -> &mut User {
        let at = self.position(id).unwrap_or_else(|at| {
            let name = rm.users.name(id);
            self.users.insert(
                at,
                User {
                    id,
                    weight: config.user_weights.get(name).copied().unwrap_or(1.0),
                    used: PerPartition::default(),
                    am_used: PerPartition::default(),
                    pending_apps: 0,
                    active_apps: 0,
                    share: PerPartition::default(),
                    counted_active: false,
                    name_hash: string_hash(name),
                    arrival: self.arrivals,
                },
            );
            self.arrivals += 1;
            self.weighted += u32::from(self.users[at].weight != 1.0);
            self.table.grow_concurrent(self.users.len());
            self.sum_weights();
            at
        });
        &mut self.users[at]
    }

    pub fn remove(&mut self, id: UserId) {
        if let Ok(at) = self.position(id) {
            let user = self.users.remove(at);
            self.weighted -= u32::from(user.weight != 1.0);
            self.active -= u32::from(user.counted_active);
        }
        self.sum_weights();
    }

    pub fn reload_weights(&mut self, rm: &RmState, config: &QueueConfig) {
        for user in &mut self.users {
            user.weight = config.user_weights.get(rm.users.name(user.id)).copied().unwrap_or(1.0);
        }
        self.weighted = self.users.iter().filter(|user| user.weight != 1.0).count() as u32;
        self.sum_weights();
        self.forget_limits();
    }

    /// Counts one more application with asks, unless its user has none that is activated.
    pub fn add_demand(&mut self, id: UserId) -> bool {
        if self.get(id).is_some_and(|user| user.active_apps <= 0) {
            return false;
        }
        let apps = self.demanding.entry(id).or_default();
        *apps += 1;
        if *apps == 1 {
            self.count_active(id, true);
        }
        true
    }

    pub fn remove_demand(&mut self, id: UserId) {
        match self.demanding.get_mut(&id) {
            Some(apps) if *apps > 1 => *apps -= 1,
            _ => {
                self.demanding.remove(&id);
                self.count_active(id, false);
            }
        }
    }

    fn count_active(&mut self, id: UserId, active: bool) {
        self.forget_limits();
        let found = self.position(id).ok().map(|at| &mut self.users[at]);
        let Some(user) = found.filter(|user| user.counted_active != active) else { return };
        self.active = if active { self.active + 1 } else { self.active - 1 };
        user.counted_active = active;
        for (partition, &used) in user.used.iter() {
            self.active_used[partition] += if active { used } else { Resource::ZERO - used };
        }
        self.sum_weights();
    }

    pub fn demanding_users(&self) -> u32 {
        self.demanding.len() as u32
    }

    /// The head count for the user AM limit, which includes users whose applications all wait.
    pub fn users_for_am_limit(&self) -> u32 {
        self.demanding_users() + self.only_pending
    }

    pub fn charge(&mut self, id: UserId, partition: PartitionId, amount: Resource, comparator: &ResourceComparator) {
        self.forget_limits();
        let Ok(user) = self.position(id).map(|at| &mut self.users[at]) else { return };
        user.used[partition] += amount;
        if user.counted_active {
            self.active_used[partition] += amount;
        }
        let share = comparator.calculator.ratio(user.used[partition], comparator.total);
        self.consumption[partition] += share - std::mem::replace(&mut user.share[partition], share);
    }

    pub fn recount_usage(&mut self, partition: PartitionId, comparator: &ResourceComparator) {
        for user in &mut self.users {
            user.share[partition] = comparator.calculator.ratio(user.used[partition], comparator.total);
        }
        self.consumption[partition] = self.sum_in_java_order(|user| user.share[partition]);
    }

    fn sum_weights(&mut self) {
        // A sum of ones is the same in any order.
        if self.weighted == 0 {
            return (self.total_weight, self.active_weight) = (self.users.len() as f32, self.active as f32);
        }
        self.total_weight = self.sum_in_java_order(|user| user.weight);
        self.active_weight = self.sum_in_java_order(|user| if user.counted_active { user.weight } else { 0.0 });
    }

    fn sum_in_java_order(&self, term: impl Fn(&User) -> f32) -> f32 {
        let mut users: Vec<_> = self.users.iter().collect();
        users.sort_by_cached_key(|user| u64::from(self.table.bucket(user.name_hash)) << 32 | u64::from(user.arrival));
        users.into_iter().fold(0.0, |sum, user| sum + term(user))
    }

    #[inline]
    pub fn cached_limit(&self, key: LimitKey) -> Option<Resource> {
        if key == USUAL {
            return self.usual_limit;
        }
        self.limits.iter().find(|(cached, _)| *cached == key).map(|&(_, limit)| limit)
    }

    pub fn cache_limit(&mut self, key: LimitKey, limit: Resource) {
        if key == USUAL {
            self.usual_limit = Some(limit);
        } else {
            self.limits.push((key, limit));
        }
        self.only_pending =
            self.users.iter().filter(|user| user.pending_apps > 0 && user.active_apps <= 0).count() as u32;
    }

    pub fn refuse(&mut self, key: RefusalKey, reserved: Resource) {
        match self.refusals.iter_mut().find(|(refused, _)| *refused == key) {
            Some((_, most)) if most.fits_in(reserved) => *most = reserved,
            Some(_) => {}
            None => self.refusals.push((key, reserved)),
        }
    }

    pub fn has_refused(&self, key: RefusalKey, reserved: Resource) -> bool {
        self.refusals.iter().any(|&(refused, most)| refused == key && reserved.fits_in(most))
    }

    pub fn forget_limits(&mut self) {
        self.usual_limit = None;
        self.limits.clear();
        self.refusals.clear();
    }
}
