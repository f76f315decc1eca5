//! Cuts a failing scenario down to what the failure needs.
//!
//! A race depends on timing, and removing a node or an application shifts all of it. So when a
//! smaller scenario no longer fails as it stands, it is searched afresh before it is given up.

use std::ops::Range;

use fastrand::Rng;
use yarnscope_core::{AppId, Millis};
use yarnscope_sim::{Arrival, Delays, Scenario};

use crate::BrokenInvariant;
use crate::subset::{without_apps, without_group, without_nodes};
use crate::trial::{FaultInjector, first_violation};

/// Fresh seeds tried on a smaller scenario that no longer fails.
const SECOND_CHANCES: u32 = 40;
/// Bounds the whole effort, in applications simulated, so that large scenarios end too.
const BUDGET: u64 = 200_000;
/// How long the shrunk scenario runs on after the violation.
const AFTERMATH: Millis = 5000;

pub(crate) struct Shrinker<'a> {
    failure: &'a BrokenInvariant,
    injector: &'a FaultInjector,
    rng: Rng,
    best: Scenario,
    fails_at: Millis,
    spent: u64,
}

impl<'a> Shrinker<'a> {
    /// `None` if the scenario does not show the failure.
    pub fn new(
        scenario: Scenario,
        failure: &'a BrokenInvariant,
        injector: &'a FaultInjector,
        rng: Rng,
    ) -> Option<Self> {
        let fails_at = first_violation(&scenario, |violation| failure.matches(violation))?.time;
        Some(Self { failure, injector, rng, best: scenario, fails_at, spent: 0 })
    }

    pub fn run(mut self) -> Scenario {
        // The cheap cuts come first, because they make every later trial faster.
        for second_chances in [0, SECOND_CHANCES] {
            while self.drop_chunks(|scenario| scenario.apps.len(), without_apps, second_chances)
                | self.drop_chunks(|scenario| scenario.nodes.len(), without_nodes, second_chances)
            {}
        }
        while self.simplify() {}
        self.best.until = Some((self.fails_at + AFTERMATH).next_multiple_of(1000));
        self.best
    }

    /// Tries halves, then quarters, and so on down to single items. One item always stays.
    fn drop_chunks(
        &mut self,
        count: fn(&Scenario) -> usize,
        without: fn(&Scenario, Range<usize>) -> Scenario,
        second_chances: u32,
    ) -> bool {
        let before = count(&self.best);
        let mut size = before / 2;
        while size > 0 {
            let mut end = count(&self.best);
            while end >= size && size < count(&self.best) && self.spent < BUDGET {
                let smaller = without(&self.best, end - size..end);
                let _ = self.adopt(smaller.clone()) || self.search_afresh(smaller, second_chances);
                end -= size;
            }
            size /= 2;
        }
        count(&self.best) < before
    }

    fn search_afresh(&mut self, mut smaller: Scenario, chances: u32) -> bool {
        (0..chances).any(|chance| {
            // The first retries keep the faults and only shift the heartbeats. Later ones inject new faults.
            if chance < chances / 4 {
                smaller.seed = self.rng.u64(1..1_000_000);
                return self.adopt(smaller.clone());
            }
            smaller.events.clear();
            let disturbed = self.injector.inject(&smaller, &mut self.rng);
            self.adopt(disturbed)
        })
    }

    /// One round of small simplifications that make the scenario easier to read.
    fn simplify(&mut self) -> bool {
        let mut simpler = self.edit(|scenario| scenario.seed = 0);
        for event in (0..self.best.events.len()).rev() {
            simpler |= self.edit(|scenario| drop(scenario.events.remove(event)));
            for unit in [1000, 100] {
                let round = |scenario: &mut Scenario| {
                    scenario.events.get_mut(event).map_or((), |event| event.at = event.at.next_multiple_of(unit))
                };
                simpler |= self.edit(round);
            }
        }
        for app in 0..self.best.apps.len() {
            simpler |= self.simplify_app(app);
        }
        simpler | self.drop_chunks(|scenario| scenario.apps.len(), without_apps, 0)
    }

    fn simplify_app(&mut self, app: usize) -> bool {
        let mut simpler = self.edit(|scenario| scenario.apps[app].am_delays = Delays::default());
        if matches!(self.best.apps[app].arrival, Arrival::At(_)) {
            simpler |= self.edit(|scenario| scenario.apps[app].arrival = Arrival::At(0));
        }
        for group in (0..self.best.apps[app].groups.len()).rev() {
            if self.adopt(without_group(&self.best, AppId::from_index(app), group)) {
                simpler = true;
                continue;
            }
            simpler |= self.edit(|scenario| scenario.apps[app].groups[group].delays.launch = 0);
            simpler |= self.edit(|scenario| scenario.apps[app].groups[group].delays.exit = None);
            for fewer in [|count: u32| count.div_ceil(2), |count: u32| count.max(2) - 1] {
                simpler |= self.edit(|scenario| {
                    let group = &mut scenario.apps[app].groups[group];
                    group.count =
                        fewer(group.count).max(group.held.iter().map(|held| held.count).sum()).min(group.count);
                });
            }
        }
        simpler
    }

    fn edit(&mut self, change: impl FnOnce(&mut Scenario)) -> bool {
        let mut changed = self.best.clone();
        change(&mut changed);
        changed != self.best && self.adopt(changed)
    }

    fn adopt(&mut self, candidate: Scenario) -> bool {
        if self.spent >= BUDGET {
            return false;
        }
        self.spent += candidate.apps.len() as u64;
        let Some(violation) = first_violation(&candidate, |violation| self.failure.matches(violation)) else {
            return false;
        };
        (self.best, self.fails_at) = (candidate, violation.time);
        true
    }
}
