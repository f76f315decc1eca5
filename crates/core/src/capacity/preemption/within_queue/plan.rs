//! How much each application of one leaf is to give up for the others (`FifoIntraQueuePreemptionPlugin`).

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use crate::capacity::preemption::Round;
use crate::capacity::preemption::selection::Victim;
use crate::capacity::users::UserLimitScope;
use crate::capacity::{CapacityScheduler, ResourceComparator, SchedulingMode};
use crate::config::{AppOrdering, IntraQueuePreemption};
use crate::container::Owner;
use crate::java_order::{HashTable, Heap, attempt_hash};
use crate::rm_state::RmState;
use crate::{AppId, PartitionId, QueueId, Resource, UserId};

pub(super) struct Plan {
    /// The applications, in the order in which they should be served.
    apps: Vec<TempApp>,
    users: BTreeMap<UserId, TempUser>,
    cluster: ResourceComparator,
    priority_first: bool,
}

/// Hadoop's `TempAppPerPartition`.
#[derive(Default)]
struct TempApp {
    id: AppId,
    user: UserId,
    priority: i32,
    used: Resource,
    am: Resource,
    pending: Resource,
    /// What earlier selectors have chosen of its containers.
    chosen: Resource,
    ideal: Resource,
    /// What it should have from the others.
    to_receive: Resource,
    /// The most that it could be made to give.
    surplus: Resource,
    to_preempt: Resource,
}

/// Hadoop's `TempUserPerPartition`. Every field but `ams` leaves out the user's AMs.
#[derive(Default)]
struct TempUser {
    ams: Resource,
    used: Resource,
    limit: Resource,
    chosen: Resource,
    ideal: Resource,
    /// Whether all of the user's use above the limit is to be preempted already.
    cut_to_limit: bool,
}

impl Plan {
    /// `earlier` are the leaf's victims so far.
    pub fn new(
        round: &mut Round,
        settings: &IntraQueuePreemption,
        at: usize,
        leaf: QueueId,
        earlier: &[Victim],
    ) -> Self {
        let (rm, cluster, temp_queues) = (&*round.cx.rm, round.cluster, &round.snapshot.partitions[at]);
        let (partition, temp_queue) = (temp_queues.partition, temp_queues.get(leaf));
        let mut plan =
            Self { apps: Vec::new(), users: BTreeMap::new(), cluster, priority_first: settings.priority_first };
        plan.add_apps(round.scheduler, rm, leaf, partition, earlier);
        plan.rank(round.scheduler, rm, leaf);

        let ams: Resource = plan.users.values().map(|user| user.ams).sum();
        let exhausted =
            |left| !cluster.positive(left) || (settings.conservative_drf && !round.selection.all_positive(left));
        plan.share_out(temp_queue.used - temp_queue.to_reclaim - ams, exhausted);

        let cap = temp_queue.guarantee.scale(settings.max_allowable_limit.into());
        let cap =
            if cluster.greater(cap, temp_queue.to_reclaim) { cap - temp_queue.to_reclaim } else { Resource::ZERO };
        plan.find_surpluses(cluster.min(cap, round.selection.budget), rm.config.minimum_allocation);
        plan.match_demands();

        // Hadoop credits every application of the leaf with each earlier victim, whoever owns it.
        for victim in earlier.iter().filter(|victim| rm.cluster[victim.container.node].partition == partition) {
            for app in
                plan.apps.iter_mut().filter(|app| temp_queues.comparator.greater(app.to_preempt, victim.container.size))
            {
                app.to_preempt -= victim.container.size;
            }
        }
        plan
    }

    /// The applications that are to give something up, the last to be served first.
    pub fn to_preempt_from(&self) -> impl Iterator<Item = (AppId, Resource)> {
        self.apps.iter().rev().filter(|app| !app.to_preempt.is_zero()).map(|app| (app.id, app.to_preempt))
    }

    /// The user's limit with idle users counted, and AMs included.
    pub fn user_limit(&self, user: UserId) -> Option<Resource> {
        self.users.get(&user).map(|user| user.limit + user.ams)
    }

    fn add_apps(
        &mut self,
        scheduler: &mut CapacityScheduler,
        rm: &RmState,
        leaf: QueueId,
        partition: PartitionId,
        earlier: &[Victim],
    ) {
        let mut chosen = BTreeMap::<AppId, Resource>::new();
        for victim in earlier.iter().filter(|victim| victim.requested_partition == partition) {
            *chosen.entry(victim.container.id.app()).or_default() += victim.container.size;
        }
        for attempt in scheduler.tree[leaf].leaf.attempts(rm) {
            let (id, capacity_app) = (attempt.id.app, &scheduler.apps[attempt.id.app.index()]);
            let am = if capacity_app.am_partition == partition { capacity_app.am_size } else { Resource::ZERO };
            self.users.entry(attempt.owner.user).or_default();
            self.apps.push(TempApp {
                id,
                user: attempt.owner.user,
                priority: rm.apps[id].priority,
                used: attempt.usage[partition].used,
                am: if attempt.waits_for_am() { Resource::ZERO } else { am },
                pending: attempt.usage[partition].pending,
                chosen: chosen.get(&id).copied().unwrap_or_default(),
                ..TempApp::default()
            });
        }
        for (&user, temp_user) in &mut self.users {
            if scheduler.tree[leaf].leaf.users.get(user).is_none() {
                let queue = scheduler.tree.edit(leaf);
                queue.leaf.users.get_or_add(user, rm, &queue.config);
            }
            temp_user.ams =
                scheduler.tree[leaf].leaf.users.get(user).map_or(Resource::ZERO, |user| user.am_used[partition]);
            let limit = scheduler.user_limit(
                rm,
                Owner { queue: leaf, user },
                partition,
                SchedulingMode::RespectExclusivity,
                UserLimitScope::AllUsers,
            );
            temp_user.limit = limit - temp_user.ams;
            temp_user.used = scheduler.tree[leaf].leaf.users.used(user, partition) - temp_user.ams;
        }
    }

    /// Orders the applications by priority and age or, in a fair queue that puts user limits first, by what each user
    /// holds.
    fn rank(&mut self, scheduler: &CapacityScheduler, rm: &RmState, leaf: QueueId) {
        let ordering = scheduler.tree[leaf].config.app_ordering;
        let sequence = |app: &TempApp| rm.apps[app.id].sequence;
        if ordering == AppOrdering::Fifo || self.priority_first {
            self.apps.sort_by_cached_key(|app| (Reverse(app.priority), sequence(app)));
            return;
        }
        let compare = |a: &TempApp, b: &TempApp| {
            let (used_a, used_b) = (self.users[&a.user].used, self.users[&b.user].used);
            if a.user == b.user {
                scheduler.app_order(rm, ordering, a.id, b.id)
            } else if used_a == used_b {
                sequence(a).cmp(&sequence(b))
            } else if self.cluster.less(used_a, used_b) {
                Ordering::Less
            } else {
                Ordering::Greater
            }
        };
        // Between users who hold the same this is not transitive, so the heap's own order shows.
        let hash = |app: &TempApp| attempt_hash(rm.apps.attempt(app.id).id, sequence(app));
        HashTable::holding(self.apps.len()).sort(&mut self.apps, hash);
        let mut heap = Heap::default();
        self.apps.drain(..).for_each(|app| heap.push(app, compare));
        self.apps.extend(std::iter::from_fn(|| heap.pop(compare)));
    }

    /// Hands out what the leaf will keep, in order, to each application as far as its user limit goes.
    fn share_out(&mut self, mut left: Resource, exhausted: impl Fn(Resource) -> bool) {
        let cluster = self.cluster;
        for app in &mut self.apps {
            if exhausted(left) {
                app.chosen = Resource::ZERO;
                continue;
            }
            let user = self.users.entry(app.user).or_default();
            user.chosen += app.chosen;
            if !cluster.less(user.ideal, user.limit) {
                continue;
            }
            let keeps = app.used - app.am - app.chosen;
            app.ideal = cluster.min(left, cluster.min(keeps + app.pending, user.limit - user.ideal));
            user.ideal += app.ideal;
            if cluster.greater(app.ideal, keeps) {
                app.to_receive = app.ideal - keeps;
            }
            left = left.sub_non_negative(app.ideal);
        }
    }

    /// Sets each application's `surplus`, from the last to be served, until `cap` is reached.
    fn find_surpluses(&mut self, mut cap: Resource, step: Resource) {
        let cluster = self.cluster;
        for app in self.apps.iter_mut().rev().filter(|app| cluster.positive(app.used)) {
            if !cluster.positive(cap) {
                break;
            }
            let mut surplus = (app.used - app.ideal).sub_non_negative(app.chosen).sub_non_negative(app.am);
            if !self.priority_first {
                // The scheduler would hand one container past the user limit straight back.
                surplus = surplus.sub_non_negative(step);
            }
            app.surplus = cluster.min(cluster.max(surplus, Resource::ZERO), cap);
            cap = cap.sub_non_negative(app.surplus);
        }
    }

    /// Meets the demands of the first applications from the surpluses of the last.
    fn match_demands(&mut self) {
        let cluster = self.cluster;
        let givers: Vec<_> = (0..self.apps.len()).rev().filter(|&at| cluster.positive(self.apps[at].surplus)).collect();
        for taker in 0..self.apps.len() {
            if !cluster.positive(self.apps[taker].to_receive) {
                continue;
            }
            for &giver in &givers {
                if self.apps[taker].to_receive.is_zero() {
                    break;
                }
                if let Some(available) = self.available(giver, taker).filter(|&amount| cluster.positive(amount)) {
                    let amount = cluster.min(self.apps[taker].to_receive, available);
                    self.apps[taker].to_receive -= amount;
                    self.apps[giver].to_preempt += amount;
                }
            }
        }
    }

    /// What one application may still be made to give another.
    fn available(&mut self, giver: usize, taker: usize) -> Option<Resource> {
        let (cluster, giver, taker) = (self.cluster, &self.apps[giver], &self.apps[taker]);
        let left = cluster.greater(giver.surplus, giver.to_preempt).then_some(giver.surplus - giver.to_preempt)?;
        if giver.user == taker.user {
            return (giver.priority < taker.priority).then_some(left);
        }
        let user = self.users.get_mut(&giver.user)?;
        if !cluster.greater(user.used, user.limit) {
            return self.priority_first.then_some(left);
        }
        // Between equal priorities only what the user holds above the limit changes hands.
        let above_limit = if user.cut_to_limit { Resource::ZERO } else { user.used - user.chosen - user.limit };
        let capped = giver.priority == taker.priority && cluster.less(above_limit, left);
        user.cut_to_limit |= capped;
        Some(if capped { above_limit } else { left })
    }
}
