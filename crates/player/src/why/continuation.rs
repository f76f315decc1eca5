//! Tells slow from stuck, by running a scenario on past its end.

use std::collections::BTreeMap;
use std::sync::Arc;

use yarnscope_core::{AppId, Event, Millis};
use yarnscope_sim::{Scenario, Simulation, Stop};

/// The most steps, those up to the end included.
const BUDGET: u64 = 50_000;

pub(crate) struct Continuation {
    /// Each application's first container after the end.
    pub first_grants: BTreeMap<AppId, Millis>,
    /// Those that still wait when nothing more can happen.
    pub stuck: Vec<AppId>,
}

impl Continuation {
    pub fn of(end: &Simulation) -> Self {
        let scenario = Scenario { until: None, budget: BUDGET, ..Scenario::clone(end.scenario()) };
        let (mut sim, mut first_grants) = (Simulation::new(Arc::new(scenario)), BTreeMap::new());
        while let Some(step) = sim.step() {
            for event in step.events.iter().filter(|_| step.time > end.now()) {
                if let Event::Allocated { container, .. } = event {
                    first_grants.entry(container.id.app()).or_insert(step.time);
                }
            }
        }
        let stuck = sim.waiting_apps().filter(|_| sim.stopped() == Some(Stop::Idle)).collect();
        Self { first_grants, stuck }
    }
}
