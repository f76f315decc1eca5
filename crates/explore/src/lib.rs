//! Internal to yarnscope: searches many seeds for broken invariants, and shrinks what it finds.
//!
//! An [`Explorer`] gives each seed's [`SeedResult`] from the seed alone, so threads, workers and
//! machines can share a range in any way. [`Statistics`] sums them up, and the lowest seed of each
//! failure is then shrunk to a [`Reproduction`]. A [`Verdict`] sets several variants side by side over the same seeds.

mod chain;
mod faults;
mod needed;
mod shrink;
mod shrunk_queues;
mod statistics;
mod subset;
mod trial;
mod verdict;
mod windows;
mod workload;

use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use yarnscope_core::Millis;
use yarnscope_formats::{LoadError, Loaded, Options, Source};
use yarnscope_import::{load, write_scenario};
use yarnscope_sim::{Arrival, Scenario, Stop};
use yarnscope_view::units::clock;

pub use faults::Fault;
pub use statistics::{BrokenInvariant, Quartiles, RunGroup, SeedResult, Statistics};
pub use verdict::{Contenders, Row, Sweep, Verdict, VerdictOptions};

use crate::shrink::Shrinker;
use crate::trial::{FaultInjector, first_violation, run};

/// The id of the note that a [`Reproduction`] has at its violating step.
pub const VIOLATION_NOTE: &str = "violation";

/// A scenario without `until` is searched for as long as it runs undisturbed, and for this much more, in which
/// the last fault can take effect.
const GRACE: Millis = 120_000;
/// A scenario that never settles is searched for this long after its last submission or event.
const ENDLESS_RUN: Millis = 3_600_000;

/// What a search may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchOptions {
    pub faults: Vec<Fault>,
    /// Gives each seed applications of its own. `None` does so for a configuration without a scenario.
    pub vary_workload: Option<bool>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { faults: Fault::ALL.into(), vary_workload: None }
    }
}

#[derive(Clone, Debug)]
pub struct Explorer {
    base: Scenario,
    injector: FaultInjector,
    coverage: Coverage,
    remarks: Vec<String>,
}

/// What a search covers. Finding nothing says nothing of the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// Where each run ends.
    pub until_ms: Millis,
    /// The scenario goes on past that.
    pub is_cut: bool,
    pub varies_workload: bool,
}

impl std::fmt::Display for Coverage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let apps = if self.varies_workload { "applications of its own" } else { "the scenario's applications" };
        write!(f, "Each run had {apps}, and ended at {}.", clock(self.until_ms))?;
        if self.is_cut { f.write_str(" The scenario goes on: set a later `until` to search the rest.") } else { Ok(()) }
    }
}

/// A small scenario with explicit events that shows a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reproduction {
    /// YAML that stands alone, with an `expect` line for the failure and a [`VIOLATION_NOTE`].
    pub scenario: String,
    /// When the invariant breaks.
    pub time_ms: Millis,
    /// The last steps that led there, each with its time. The violation ends the list.
    pub chain: Vec<(Millis, String)>,
    pub nodes: u32,
    pub apps: u32,
}

impl Explorer {
    pub fn new(sources: &[Source], options: &Options, search: &SearchOptions) -> Result<Self, LoadError> {
        let loaded = load(sources, options)?;
        let assumptions = loaded.assumptions.iter().map(|assumption| format!("assumed: {assumption}"));
        let remarks = loaded.diagnostics.iter().map(ToString::to_string).chain(assumptions).collect();
        let mut base = Arc::unwrap_or_clone(loaded.scenario);
        let (until_ms, is_cut) =
            base.until.map_or_else(|| natural_end(&base), |until| (until, last_scheduled(&base) > until));
        base.until = Some(until_ms);
        let coverage =
            Coverage { until_ms, is_cut, varies_workload: search.vary_workload.unwrap_or(loaded.is_workload_made_up) };
        let shrunk_configs =
            if search.faults.contains(&Fault::ShrinkQueue) { shrunk_queues::configs(&base) } else { Vec::new() };
        let injector = FaultInjector { faults: search.faults.clone(), shrunk_configs };
        Ok(Self { base, injector, coverage, remarks })
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage
    }

    /// Warnings about the sources, and the guesses that stand in for what they do not say.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    pub fn run_seed(&self, seed: u64) -> SeedResult {
        SeedResult::of(seed, &run(&self.trial(&mut Rng::with_seed(seed)), |_| {}))
    }

    /// `None` if the seed does not show the failure.
    pub fn reproduce(&self, seed: u64, failure: &BrokenInvariant) -> Option<Reproduction> {
        let mut rng = Rng::with_seed(seed);
        let trial = self.trial(&mut rng);
        let shrunk = Shrinker::new(trial.clone(), failure, &self.injector, rng)?.run();
        // The written text must show the failure. If the shrunk scenario's does not, the whole trial is written.
        reproduction(&shrunk, seed, failure).or_else(|| reproduction(&trial, seed, failure))
    }

    fn trial(&self, rng: &mut Rng) -> Scenario {
        match self.coverage.varies_workload {
            true => self.injector.inject(&workload::vary(&self.base, rng), rng),
            false => self.injector.inject(&self.base, rng),
        }
    }
}

/// Where the runs of a scenario without `until` end, and whether it would go on.
fn natural_end(scenario: &Scenario) -> (Millis, bool) {
    let undisturbed = run(scenario, |_| {});
    if undisturbed.stopped() == Some(Stop::Limit) {
        return (undisturbed.now().min(last_scheduled(scenario) + ENDLESS_RUN), true);
    }
    let last_violation = undisturbed.violations().last().map_or(0, |violation| violation.time);
    (undisturbed.last_change().max(last_violation) + GRACE, false)
}

/// The time of the last submission or event.
fn last_scheduled(scenario: &Scenario) -> Millis {
    let arrivals =
        scenario.apps.iter().filter_map(|app| if let Arrival::At(at) = app.arrival { Some(at) } else { None });
    arrivals.chain(scenario.events.iter().map(|event| event.at)).max().unwrap_or(0)
}

fn reproduction(scenario: &Scenario, seed: u64, failure: &BrokenInvariant) -> Option<Reproduction> {
    let BrokenInvariant { invariant, cause } = failure;
    let body = format!(
        "version: 1\ntitle: \"{failure}\"\nsummary: Found by exploring with seed {seed}, then shrunk.\n{}",
        write_scenario(&needed::only(scenario))
    );
    let written = reload(&body, &Options::default())?;
    let violation = first_violation(&written.scenario, |violation| failure.matches(violation))?;
    let (nodes, apps) = (written.scenario.nodes.len() as u32, written.scenario.apps.len() as u32);
    let chain = chain::chain(written, &violation);
    let text = format!(
        "{body}notes:\n  - id: {VIOLATION_NOTE}\n    on: {{event: violation, invariant: {invariant}, cause: {cause}}}\n    \
         text: >-\n{}expect:\n  - {{violation: {invariant}, cause: {cause}}}\n",
        chain::as_block(&chain, "      ")
    );
    Some(Reproduction { scenario: text, time_ms: violation.time, chain, nodes, apps })
}

fn reload(text: &str, options: &Options) -> Option<Loaded> {
    load(&[Source::new("scenario.yaml", text)], options).ok()
}

/// Draws a `u32`, so that the result is the same in wasm.
fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> Option<&'a T> {
    (!items.is_empty()).then(|| &items[rng.u32(..items.len() as u32) as usize])
}
