//! Sums up the seeds of a search. The result does not depend on the order in which they finish.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yarnscope_core::{AppId, Millis};
use yarnscope_sim::{Breach, Simulation, Stop, Violation};

/// The result of one seed's run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeedResult {
    pub seed: u64,
    /// Each failure is listed once. Excesses that Hadoop allows by design are left out.
    pub failures: Vec<BrokenInvariant>,
    /// The most that any application waited, over all reasons.
    pub longest_wait_ms: Millis,
    pub longest_waiter: Option<String>,
    /// The applications that starved beside room, or can never go on.
    pub starved: BTreeSet<String>,
    pub has_am_preempted: bool,
    pub lost_mb_seconds: u64,
    /// The scenario's `budget` ran out before the end.
    pub is_cut_short: bool,
}

impl SeedResult {
    pub(crate) fn of(seed: u64, simulation: &Simulation) -> Self {
        let apps = &simulation.scenario().apps;
        let name = |app: AppId| apps[app.index()].name.to_string();
        let waited = |app| simulation.waited(app).iter().map(|&(_, waited)| waited).sum::<Millis>();
        let longest = (0..apps.len()).map(AppId::from_index).map(|app| (waited(app), app)).max();
        let faults = || simulation.violations().iter().filter(|violation| !violation.by_design());
        let starved = faults().flat_map(|violation| match &violation.breach {
            Breach::StarvedDespiteRoom { app, .. } => std::slice::from_ref(app),
            Breach::Deadlocked { apps, .. } => apps,
            _ => &[],
        });
        Self {
            seed,
            failures: faults().map(BrokenInvariant::of).collect::<BTreeSet<_>>().into_iter().collect(),
            longest_wait_ms: longest.map_or(0, |(waited, _)| waited),
            longest_waiter: longest.filter(|&(waited, _)| waited > 0).map(|(_, app)| name(app)),
            starved: starved.copied().map(name).collect(),
            has_am_preempted: simulation.totals().ams_preempted > 0,
            is_cut_short: simulation.stopped() == Some(Stop::Limit),
            lost_mb_seconds: simulation.totals().work_lost.memory().unsigned_abs(),
        }
    }
}

/// An invariant, broken for one cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BrokenInvariant {
    pub invariant: String,
    pub cause: String,
}

impl BrokenInvariant {
    pub(crate) fn of(violation: &Violation) -> Self {
        Self { invariant: violation.invariant().into(), cause: violation.cause.into_str().into() }
    }

    pub(crate) fn matches(&self, violation: &Violation) -> bool {
        self.invariant == violation.invariant() && self.cause == violation.cause.into_str()
    }
}

impl std::fmt::Display for BrokenInvariant {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.invariant, self.cause)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics {
    runs: u64,
    cut_short: u64,
    clean: Runs,
    by_failure: BTreeMap<BrokenInvariant, Runs>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Runs {
    first_seed: Option<u64>,
    waits: Vec<u64>,
    losses: Vec<u64>,
}

/// The runs that share a failure, or those that have none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunGroup {
    pub runs: u64,
    /// The lowest seed among the runs.
    pub seed: u64,
    pub longest_wait_ms: Quartiles,
    pub lost_mb_seconds: Quartiles,
}

/// The five numbers of a box plot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quartiles {
    pub min: u64,
    pub p25: u64,
    pub median: u64,
    pub p75: u64,
    pub max: u64,
}

impl Statistics {
    pub fn add(&mut self, result: &SeedResult) {
        self.runs += 1;
        self.cut_short += u64::from(result.is_cut_short);
        if result.failures.is_empty() {
            self.clean.add(result);
        }
        for failure in &result.failures {
            self.by_failure.entry(failure.clone()).or_default().add(result);
        }
    }

    pub fn runs(&self) -> u64 {
        self.runs
    }

    pub fn cut_short(&self) -> u64 {
        self.cut_short
    }

    /// A sentence on the runs that stopped early, if any did.
    pub fn caveat(&self) -> Option<String> {
        let advice = "Raise the scenario's `budget` to search them to the end.";
        (self.cut_short > 0).then(|| format!("{} of the runs stopped early, out of work. {advice}", self.cut_short))
    }

    pub fn clean(&self) -> Option<RunGroup> {
        self.clean.summary()
    }

    /// The most frequent first.
    pub fn failures(&self) -> Vec<(BrokenInvariant, RunGroup)> {
        let mut groups: Vec<_> =
            self.by_failure.iter().filter_map(|(failure, runs)| Some((failure.clone(), runs.summary()?))).collect();
        groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.runs));
        groups
    }
}

impl Runs {
    fn add(&mut self, result: &SeedResult) {
        self.first_seed = Some(self.first_seed.map_or(result.seed, |first| first.min(result.seed)));
        self.waits.push(result.longest_wait_ms);
        self.losses.push(result.lost_mb_seconds);
    }

    fn summary(&self) -> Option<RunGroup> {
        let seed = self.first_seed?;
        Some(RunGroup {
            runs: self.waits.len() as u64,
            seed,
            longest_wait_ms: Quartiles::of(&self.waits),
            lost_mb_seconds: Quartiles::of(&self.losses),
        })
    }
}

impl Quartiles {
    pub fn in_order(self) -> [u64; 5] {
        [self.min, self.p25, self.median, self.p75, self.max]
    }

    pub(crate) fn of(values: &[u64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable();
        let quartile =
            |quarters: usize| sorted.get(sorted.len().saturating_sub(1) * quarters / 4).map_or(0, |&value| value);
        Self { min: quartile(0), p25: quartile(1), median: quartile(2), p75: quartile(3), max: quartile(4) }
    }
}
