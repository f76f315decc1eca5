//! Watches a run from outside: invariants, waits and totals. It sees all three sets of books and
//! changes none.

mod episodes;
mod limits;
mod messages;
mod starvation;
mod tally;
mod waits;
mod wedge;

use std::collections::BTreeMap;

use yarnscope_core::{AppId, Attempt, Millis, Pack, ResourceManager};

pub use tally::Totals;

use crate::simulation::Seat;
use crate::{Breach, Cause, NodeManager, Scenario, Step, Violation};

/// The state after a step.
pub(crate) struct Scene<'a> {
    pub scenario: &'a Scenario,
    pub rm: &'a ResourceManager,
    pub nodes: &'a [NodeManager],
    pub seats: &'a [Option<Box<Seat>>],
    pub now: Millis,
    pub step: u64,
}

impl Scene<'_> {
    pub fn attempt(&self, app: AppId) -> Option<&Attempt> {
        self.rm.app(app)?.attempt.as_deref()
    }

    fn violation(&self, cause: Cause, breach: Breach) -> Violation {
        Violation { time: self.now, step: self.step, cause, breach }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct Watch {
    pub violations: Vec<Violation>,
    pub waits: waits::Waits,
    pub tally: tally::Tally,
    messages: messages::Messages,
    limits: limits::Limits,
    starvation: starvation::Starvation,
    wedges: wedge::Wedges,
    /// Steps with events until the books are next recounted.
    audit_in: u64,
    unbalanced: bool,
}

impl Watch {
    pub fn new(scenario: &Scenario) -> Self {
        Self { waits: waits::Waits::new(scenario), ..Self::default() }
    }

    /// Whether the RM should explain its heartbeats, so that a starvation can be given its cause.
    pub fn is_probing(&self) -> bool {
        self.starvation.is_probing()
    }

    pub fn observe(&mut self, scene: &Scene, step: &mut Step) {
        self.starvation.observe(scene, step);
        if step.is_quiet() {
            return;
        }
        self.waits.note_refusal(step);
        for event in &step.events {
            self.waits.observe(scene, event);
            self.limits.observe(scene, event);
        }
        self.tally.observe(scene.scenario, step, !self.waits.current.is_empty());
        let mut found = std::mem::take(&mut step.violations);
        self.messages.check(scene, step, &mut found);
        if self.audit_in > 0 {
            self.audit_in -= 1;
        } else {
            found.extend(self.audit(scene));
        }
        if !found.is_empty() {
            self.violations.extend_from_slice(&found);
        }
        step.violations = found;
    }

    /// Once in each round of heartbeats.
    pub fn review(
        &mut self,
        scene: &Scene,
        last_change: Millis,
        children: &BTreeMap<AppId, Vec<AppId>>,
        found: &mut Vec<Violation>,
    ) {
        // Shares and counts of offers go on moving for a few rounds without any event.
        let changed = scene.now <= last_change + 4 * scene.scenario.config.liveness.node_heartbeat_interval;
        for app in self.waits.sweep(scene.nodes.len(), changed) {
            if let Some(diagnosis) = self.waits.diagnose(scene, app) {
                found.extend(self.limits.check_user(scene, app, &diagnosis));
            }
        }
        self.limits.check_queues(scene, found);
        self.starvation.review(scene, &self.waits, self.tally.reservations > 0, found);
        self.wedges.review(scene, &self.waits, children, self.limits.last_shrink, self.tally.free, found);
    }

    /// A recount visits everything, so the larger the cluster, the rarer it is.
    fn audit(&mut self, scene: &Scene) -> Option<Violation> {
        self.audit_in = 16 * (self.tally.live_containers + (scene.nodes.len() + scene.scenario.apps.len()) as u64);
        let imbalance = scene.rm.audit().err();
        let is_new = !std::mem::replace(&mut self.unbalanced, imbalance.is_some());
        imbalance
            .filter(|_| is_new)
            .map(|imbalance| scene.violation(Cause::Unknown, Breach::BooksUnbalanced(*imbalance)))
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
