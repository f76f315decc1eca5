//! When a run is over.

use strum::IntoStaticStr;
use yarnscope_core::{HeartbeatNeed, Millis, PartitionId};
use yarnscope_pack::Pack;

use super::Simulation;
use crate::{Arrival, Scenario};

const DAY: Millis = 24 * 60 * 60 * 1000;

/// Rounds of heartbeats after which counts of offers and re-reservations have passed their thresholds.
const QUIET_ROUNDS: Millis = 300;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Stop {
    /// Without `until`: nothing more can happen.
    Idle,
    Until,
    /// The work budget ran out or, without `until`, a day passed since the last submission or event.
    Limit,
}

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct Ending {
    pub stop: Option<Stop>,
    /// The last instant of the run.
    pub horizon: Millis,
    /// Nothing more can happen, so the clock may go straight to the horizon.
    pub settled: bool,
    pub last_change: Millis,
    pub live_apps: u32,
    /// The time until which the RM may still act by itself.
    change_expected: Millis,
}

impl Ending {
    pub fn new(scenario: &Scenario) -> Self {
        let arrivals = scenario.apps.iter().filter_map(|app| match app.arrival {
            Arrival::At(time) => Some(time),
            _ => None,
        });
        let last = arrivals.chain(scenario.events.iter().map(|event| event.at)).max().unwrap_or(0);
        let horizon = scenario.until.unwrap_or(last + DAY);
        Self { stop: None, horizon, settled: false, last_change: 0, live_apps: 0, change_expected: 0 }
    }

    pub fn reopen(&mut self, now: Millis, scenario: &Scenario) {
        let horizon = scenario.until.unwrap_or(Self::new(scenario).horizon.max(now + DAY));
        (self.stop, self.horizon, self.settled) = (None, horizon, false);
        self.expect_change(now);
    }

    pub fn submitted(&mut self, now: Millis, scenario: &Scenario) {
        self.live_apps += 1;
        self.horizon = scenario.until.unwrap_or(self.horizon.max(now + DAY));
    }

    pub fn expect_change(&mut self, time: Millis) {
        self.change_expected = self.change_expected.max(time);
    }

    /// Everything due up to `now` is done.
    pub fn reach(&mut self, now: Millis, scenario: &Scenario) {
        if now >= self.horizon {
            self.stop = Some(if scenario.until.is_some() { Stop::Until } else { Stop::Limit });
        }
    }

    pub fn settle(&mut self, scenario: &Scenario) {
        self.settled = true;
        self.stop = scenario.until.is_none().then_some(Stop::Idle);
    }
}

impl Simulation {
    /// Whether nothing is planned, and everything that recurs has had time to act and has not.
    pub(super) fn has_settled(&self) -> bool {
        let pending = || self.rm.next_deadline().is_some() || self.heartbeats.any_needs(HeartbeatNeed::Orders);
        if self.event_queue.has_plans() || !self.unlaunched.is_empty() || pending() {
            return false;
        }
        let quiet_since = |time: Millis| self.now >= time.saturating_add(self.quiet_period());
        self.ending.live_apps == 0
            || (quiet_since(self.ending.last_change.max(self.ending.change_expected))
                && quiet_since(self.last_starvation_timeout())
                && self.masters_have_heard_all())
    }

    /// How long nothing must have happened for the run to count as settled.
    fn quiet_period(&self) -> Millis {
        let ticks = 2 * self.timers.iter().map(|&(_, interval, _)| interval).max().unwrap_or(0);
        if self.waiting_apps().next().is_none() {
            return ticks;
        }
        let capacity = self.rm.config().capacity();
        let locality = capacity.map_or(0, |config| config.rack_locality_additional_delay.max(0).unsigned_abs());
        let priority = capacity.and_then(|config| config.preemption.as_ref()?.queue_priority.as_ref());
        let thresholds = 2 * self.scenario.starved_after.max(self.scenario.deadlocked_after);
        let rounds = (QUIET_ROUNDS + Millis::from(locality)) * self.interval();
        ticks + rounds.max(thresholds) + priority.map_or(0, |priority| priority.reserved_container_delay)
    }

    fn masters_have_heard_all(&self) -> bool {
        !self.rm.apps().any(|app| app.attempt.as_ref().is_some_and(|attempt| attempt.has_updates()))
    }

    /// When the last of the FairScheduler's running starvation timers fires.
    fn last_starvation_timeout(&self) -> Millis {
        let shares = self.rm.queues().into_iter().filter_map(|queue| self.rm.queue(queue, PartitionId::DEFAULT).fair);
        let timers = shares.flat_map(|shares| [shares.min_share_timer, shares.fair_share_timer]).flatten();
        timers.filter_map(|timer| timer.fires_at).max().unwrap_or(0)
    }
}
