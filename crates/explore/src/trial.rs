//! One seed's version of a scenario: shifted timing, and faults aimed at the run's own windows.

use std::sync::Arc;

use fastrand::Rng;
use yarnscope_core::Config;
use yarnscope_sim::{Delays, Scenario, Simulation, Step, Violation};

use crate::windows::WindowSampler;
use crate::{Fault, pick};

const MOST_FAULTS: u32 = 3;

/// What a search may do to a scenario.
#[derive(Clone, Debug)]
pub(crate) struct FaultInjector {
    pub faults: Vec<Fault>,
    /// The configuration, each time with one queue made smaller.
    pub shrunk_configs: Vec<Arc<Config>>,
}

impl FaultInjector {
    /// The result holds the faults as ordinary timed events, after the scenario's own.
    pub fn inject(&self, base: &Scenario, rng: &mut Rng) -> Scenario {
        let mut scenario = base.clone();
        // Seed 0 would be lock step.
        scenario.seed = rng.u64(1..1_000_000);
        for app in &mut scenario.apps {
            lengthen(&mut app.am_delays, rng);
            app.groups.iter_mut().for_each(|group| lengthen(&mut group.delays, rng));
        }
        // Each fault changes the run, so the next is aimed at a window of the changed run.
        let mut from = 0;
        for _ in 0..rng.u32(0..=MOST_FAULTS) {
            let Some(&fault) = pick(rng, &self.faults) else { break };
            let mut sampler = WindowSampler::new(rng.fork(), from);
            let end = run(&scenario, |step| sampler.observe(step)).now();
            let Some(window) = sampler.finish(end) else { break };
            if let Some(event) = fault.event_in(&window, &scenario, &self.shrunk_configs, rng) {
                from = event.at;
                scenario.events.push(event);
            }
        }
        scenario
    }
}

/// Half of all launches and exits take up to a few heartbeats longer.
fn lengthen(delays: &mut Delays, rng: &mut Rng) {
    if rng.bool() {
        delays.launch += 100 * rng.u64(1..=15);
    }
    if rng.bool() {
        delays.exit = Some(delays.exit.unwrap_or(0) + 500 * rng.u64(1..=8));
    }
}

pub(crate) fn run(scenario: &Scenario, mut observe: impl FnMut(&Step)) -> Simulation {
    let mut simulation = Simulation::new(Arc::new(scenario.clone()));
    while let Some(step) = simulation.step() {
        observe(&step);
    }
    simulation
}

/// Runs only as far as the first violation that `wanted` accepts.
pub(crate) fn first_violation(scenario: &Scenario, wanted: impl Fn(&Violation) -> bool) -> Option<Violation> {
    let mut simulation = Simulation::new(Arc::new(scenario.clone()));
    std::iter::from_fn(|| simulation.step()).flat_map(|step| step.violations).find(wanted)
}
