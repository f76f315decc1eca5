//! Finding starved applications (Hadoop's `FSLeafQueue.updateStarvedApps`).
//!
//! Hadoop checks every leaf at every update, mostly just to restart timers. Here a leaf's checks are skipped until
//! something in it changes or a timer is due, and the restarts that it missed are then made up.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::mem::take;

use yarnscope_pack::Pack;

use super::FairScheduler;
use super::apps::FairApp;
use super::queues::Queue;
use crate::config::StarvationSettings;
use crate::java_order::Heap;
use crate::rm_state::RmState;
use crate::{AppId, AttemptId, Millis, QueueId, Resource, StarvationTimer};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct StarvationChecks {
    last_check: Millis,
    /// The leaves that the next check must visit, in order of creation as in Hadoop.
    due: BTreeSet<(u32, QueueId)>,
    /// Skipped leaves, by the time at which they must be checked again.
    due_later: BTreeSet<(Millis, QueueId)>,
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct LeafChecks {
    last_at_min_share: Millis,
    /// `None` while the leaf is due for a check.
    skipped: Option<SkippedChecks>,
}

/// Which timers each skipped check would restart, and until when the checks would do nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pack)]
struct SkippedChecks {
    at_min_share: bool,
    at_fair_share: Option<AttemptId>,
    until: Option<Millis>,
}

impl LeafChecks {
    pub fn new(now: Millis) -> Self {
        Self { last_at_min_share: now, skipped: Some(SkippedChecks { at_min_share: true, ..SkippedChecks::default() }) }
    }
}

impl StarvationChecks {
    pub fn forget(&mut self, leaf: &Queue) {
        self.due.remove(&(leaf.creation_order, leaf.id));
        if let Some(until) = leaf.starvation_checks.skipped.and_then(|skipped| skipped.until) {
            self.due_later.remove(&(until, leaf.id));
        }
    }
}

impl SkippedChecks {
    fn end_by(&mut self, time: Option<Millis>) {
        self.until = self.until.into_iter().chain(time).min();
    }
}

fn timer(since: Millis, timeout: Millis) -> StarvationTimer {
    StarvationTimer { since, fires_at: (timeout != StarvationSettings::NEVER).then(|| since.saturating_add(timeout)) }
}

pub(super) fn has_fired(timer: StarvationTimer, now: Millis) -> bool {
    timer.fires_at.is_some_and(|time| time <= now)
}

/// The applications that one check finds starved (Hadoop's `FSStarvedApps`).
#[derive(Default)]
struct Starved {
    heap: Heap<AppId>,
    members: BTreeSet<AppId>,
}

impl FairScheduler {
    /// The larger of the fractions of memory and of vcores in use.
    pub(super) fn utilisation(&self, rm: &RmState) -> f32 {
        let used = self.queues[QueueId::ROOT].used;
        let [memory, vcores] =
            [Resource::MEMORY, Resource::VCORES].map(|kind| used[kind] as f32 / rm.cluster.total[kind] as f32);
        memory.max(vcores).max(0.0)
    }

    pub(super) fn last_starvation_check(&self) -> Millis {
        self.starvation_checks.last_check
    }

    /// What the leaf lacks of its minimum share, and since when.
    pub(super) fn min_share_shortfall(&self, leaf: &Queue) -> Option<(Resource, StarvationTimer)> {
        let lack = leaf.settings.min_resources.componentwise_min(leaf.demand).sub_non_negative(leaf.used);
        let restarted = leaf.starvation_checks.skipped.is_some_and(|skipped| skipped.at_min_share);
        let since =
            leaf.starvation_checks.last_at_min_share.max(if restarted { self.starvation_checks.last_check } else { 0 });
        (!lack.is_zero()).then(|| (lack, timer(since, leaf.starvation.min_share_timeout)))
    }

    /// What the application lacks of the protected part of its share, and since when.
    pub(super) fn fair_share_shortfall(&self, rm: &RmState, app: &FairApp) -> Option<(Resource, StarvationTimer)> {
        let leaf = &self.queues[app.queue];
        let due = app.share.scale(leaf.starvation.fair_share_threshold.into()).componentwise_min(app.demand);
        let restarted =
            leaf.starvation_checks.skipped.is_some_and(|skipped| skipped.at_fair_share == Some(app.attempt));
        let since = if restarted { self.starvation_checks.last_check } else { app.starvation.last_at_fair_share };
        let below = leaf.is_below(rm.cluster.total, app.used, due);
        below.then(|| (due.sub_non_negative(app.used), timer(since, leaf.starvation.fair_share_timeout)))
    }

    pub(super) fn restart_starvation_timers(&mut self, now: Millis) {
        for id in self.queues.subtree(QueueId::ROOT) {
            self.resume_checks(id);
            self.queues[id].starvation_checks.last_at_min_share = now;
            for &app in &self.queues[id].runnable {
                self.apps[app].starvation.last_at_fair_share = now;
            }
        }
    }

    /// Has the next check look at this queue, if it is a leaf.
    pub(super) fn resume_checks(&mut self, id: QueueId) {
        let leaf = &mut self.queues[id];
        let Some(skipped) = leaf.starvation_checks.skipped.filter(|_| leaf.leaf && self.settings.preemption.enabled)
        else {
            return;
        };
        self.starvation_checks.forget(leaf);
        self.starvation_checks.due.insert((leaf.creation_order, id));
        leaf.starvation_checks.skipped = None;
        if skipped.at_min_share {
            leaf.starvation_checks.last_at_min_share =
                leaf.starvation_checks.last_at_min_share.max(self.starvation_checks.last_check);
        }
        if let Some(app) = skipped.at_fair_share.and_then(|attempt| self.apps.current_mut(attempt)) {
            app.starvation.last_at_fair_share = self.starvation_checks.last_check;
        }
    }

    /// The starved applications, in the order in which Hadoop's preemption thread takes them. No timer restarts while
    /// the cluster is at or below the utilisation threshold, so they may fire as soon as it is above.
    pub(super) fn find_starved(&mut self, rm: &RmState, now: Millis) -> Vec<AppId> {
        let preemption = &self.settings.preemption;
        if !preemption.enabled || self.utilisation(rm) <= preemption.utilisation_threshold {
            return Vec::new();
        }
        while let Some(&(_, leaf)) = self.starvation_checks.due_later.first().filter(|&&(until, _)| until <= now) {
            self.resume_checks(leaf);
        }
        self.starvation_checks.last_check = now;
        let mut starved = Starved::default();
        for (_, leaf) in take(&mut self.starvation_checks.due) {
            self.check_leaf(rm, now, leaf, &mut starved);
        }
        std::iter::from_fn(|| starved.heap.pop(|a, b| self.compare_deficits(*a, *b))).collect()
    }

    fn check_leaf(&mut self, rm: &RmState, now: Millis, id: QueueId, starved: &mut Starved) {
        let (mut skipped, starved_before) = (SkippedChecks::default(), starved.members.len());
        let mut apps: Vec<_> = self.queues[id].waiting.apps().collect();
        apps.retain(|&app| {
            let next_check = self.apps[app].starvation.next_check;
            skipped.end_by((next_check > now).then_some(next_check));
            next_check <= now
        });

        let of_fair_shares = self.check_fair_shares(rm, now, &apps, starved, &mut skipped);
        let mut of_min_share = Resource::ZERO;
        match self.min_share_shortfall(&self.queues[id]) {
            Some((lack, timer)) if has_fired(timer, now) => of_min_share = lack,
            Some((_, timer)) => skipped.end_by(timer.fires_at),
            None => skipped.at_min_share = true,
        }
        self.hand_out_min_share(rm, &apps, of_min_share.sub_non_negative(of_fair_shares), starved);

        if starved.members.len() > starved_before {
            skipped.end_by(Some(now));
        }
        self.queues[id].starvation_checks.skipped = Some(skipped);
        self.starvation_checks.due_later.extend(skipped.until.map(|until| (until, id)));
    }

    /// Stops at the first application that is not starved, so the timers of the rest never restart.
    fn check_fair_shares(
        &mut self,
        rm: &RmState,
        now: Millis,
        apps: &[AppId],
        starved: &mut Starved,
        skipped: &mut SkippedChecks,
    ) -> Resource {
        let mut sum = Resource::ZERO;
        for &id in apps {
            let mut deficit = Resource::ZERO;
            match self.fair_share_shortfall(rm, &self.apps[id]) {
                Some((lack, timer)) if has_fired(timer, now) => deficit = lack,
                Some((_, timer)) => skipped.end_by(timer.fires_at),
                None => skipped.at_fair_share = Some(self.apps[id].attempt),
            }
            self.apps[id].starvation.of_fair_share = deficit;
            if deficit.is_zero() {
                break;
            }
            self.add_starved(id, starved);
            sum += deficit;
        }
        sum
    }

    fn hand_out_min_share(&mut self, rm: &RmState, apps: &[AppId], mut left: Resource, starved: &mut Starved) {
        for &id in apps {
            let app = &mut self.apps[id];
            if left.is_zero() {
                app.starvation.of_min_share = Resource::ZERO;
            } else {
                let wanted = (app.demand - app.used).sub_non_negative(app.starvation.of_fair_share);
                let wants_more = self.queues[app.queue].policy.calculator().greater(rm.cluster.total, wanted, left);
                // In Hadoop, an application that wants more than is left is starved of the excess, not of what is left.
                (app.starvation.of_min_share, left) = if wants_more {
                    (wanted.sub_non_negative(left), Resource::ZERO)
                } else {
                    (wanted, left.sub_non_negative(wanted))
                };
                self.add_starved(id, starved);
            }
            self.reindex_if_reserving_changed(rm, id);
        }
    }

    fn add_starved(&self, app: AppId, starved: &mut Starved) {
        if starved.members.insert(app) {
            starved.heap.push(app, |a, b| self.compare_deficits(*a, *b));
        }
    }

    /// The smaller deficit goes first, and no two are ever equal.
    fn compare_deficits(&self, a: AppId, b: AppId) -> Ordering {
        let [a, b] = [a, b].map(|app| self.apps[app].starvation.deficit());
        if a.fits_in(b) { Ordering::Less } else { Ordering::Greater }
    }
}
