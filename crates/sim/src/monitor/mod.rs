//! Monitors a run from outside: invariants, waits and totals. It reads the state of the RM, the NodeManagers and the
//! AMs, and changes none.

mod consistency;
mod deadlock;
mod episodes;
mod limits;
mod starvation;
mod totals;
mod waits;

use std::collections::BTreeMap;

use yarnscope_core::{AppId, Attempt, Millis, ResourceManager};
use yarnscope_pack::Pack;

pub use totals::Totals;

use crate::simulation::AmState;
use crate::{Breach, Cause, NodeManager, Scenario, Step, Violation};

/// The state after a step.
pub(crate) struct RunState<'a> {
    pub scenario: &'a Scenario,
    pub rm: &'a ResourceManager,
    pub nodes: &'a [NodeManager],
    pub ams: &'a [Option<Box<AmState>>],
    pub now: Millis,
    pub step: u64,
}

impl RunState<'_> {
    pub fn attempt(&self, app: AppId) -> Option<&Attempt> {
        self.rm.app(app)?.attempt.as_deref()
    }

    fn violation(&self, cause: Cause, breach: Breach) -> Violation {
        Violation { time: self.now, step: self.step, cause, breach }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct RunMonitor {
    pub violations: Vec<Violation>,
    pub waits: waits::Waits,
    pub totals: totals::RunningTotals,
    consistency: consistency::Consistency,
    limits: limits::Limits,
    starvation: starvation::Starvation,
    deadlocks: deadlock::Deadlocks,
    /// Steps with events until the RM's sums are next recounted.
    audit_in: u64,
    unbalanced: bool,
    ignores_waits: bool,
}

impl RunMonitor {
    pub fn new(scenario: &Scenario) -> Self {
        Self { waits: waits::Waits::new(scenario), ..Self::default() }
    }

    pub fn ignore_waits(&mut self) {
        (self.ignores_waits, self.starvation) = (true, starvation::Starvation::default());
    }

    /// Whether the RM should explain its heartbeats, so that a starvation can be given its cause.
    pub fn is_probing(&self) -> bool {
        self.starvation.is_probing()
    }

    pub fn observe(&mut self, run: &RunState, step: &mut Step) {
        self.starvation.observe(run, step);
        if step.is_quiet() {
            return;
        }
        self.waits.note_refusal(step);
        for event in &step.events {
            self.waits.observe(run, event);
            self.limits.observe(run, event);
        }
        self.totals.observe(run.scenario, step, !self.waits.current.is_empty());
        let mut found = std::mem::take(&mut step.violations);
        self.consistency.check(run, step, &mut found);
        if self.audit_in > 0 {
            self.audit_in -= 1;
        } else {
            found.extend(self.audit(run));
        }
        if !found.is_empty() {
            self.violations.extend_from_slice(&found);
        }
        step.violations = found;
    }

    /// The checks that run once in each round of heartbeats.
    pub fn review(
        &mut self,
        run: &RunState,
        last_change: Millis,
        children: &BTreeMap<AppId, Vec<AppId>>,
        found: &mut Vec<Violation>,
    ) {
        if self.ignores_waits {
            return self.limits.check_queues(run, found);
        }
        // Shares and counts of offers go on moving for a few rounds without any event.
        let changed = run.now <= last_change + 4 * run.scenario.config.liveness.node_heartbeat_interval;
        for app in self.waits.sweep(run, changed) {
            if let Some(diagnosis) = self.waits.diagnose(run, app) {
                found.extend(self.limits.check_user(run, app, &diagnosis));
            }
        }
        self.limits.check_queues(run, found);
        self.starvation.review(run, &self.waits, self.totals.reservations > 0, found);
        self.deadlocks.review(run, &self.waits, children, self.limits.last_shrink, self.totals.free, found);
    }

    /// A recount visits everything, so the larger the cluster, the rarer it is.
    fn audit(&mut self, run: &RunState) -> Option<Violation> {
        self.audit_in = 16 * (self.totals.live_containers + (run.nodes.len() + run.scenario.apps.len()) as u64);
        let imbalance = run.rm.audit().err();
        let is_new = !std::mem::replace(&mut self.unbalanced, imbalance.is_some());
        imbalance
            .filter(|_| is_new)
            .map(|imbalance| run.violation(Cause::Unknown, Breach::AccountingMismatch(*imbalance)))
    }
}

/// Records whether `key` is in an episode, and returns true if one begins.
fn begins<K: Ord>(episodes: &mut std::collections::BTreeSet<K>, key: K, broken: bool) -> bool {
    if broken {
        episodes.insert(key)
    } else {
        if !episodes.is_empty() {
            episodes.remove(&key);
        }
        false
    }
}
