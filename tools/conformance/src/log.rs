//! Everything that a ResourceManager was told in one run.

use std::sync::Arc;

use anyhow::{Result, ensure};
use yarnscope_core::{Config, Input, Millis};
use yarnscope_sim::{Scenario, Simulation, Step};

use crate::wire::RecoveredApp;

/// Hadoop's state is read after every input, which a longer log would make too slow.
const MAX_INPUTS: usize = 500_000;

#[derive(Clone, Debug, PartialEq)]
pub struct InputLog {
    pub config: Arc<Config>,
    pub inputs: Vec<(Millis, Input)>,
}

impl InputLog {
    /// Runs the scenario to its end, from its starting state.
    pub fn of(scenario: Scenario) -> Result<Self> {
        let input = |step: &Step| step.exchange.as_ref().map(|exchange| (step.time, exchange.input.clone()));
        let config = scenario.config.clone();
        let mut inputs = Vec::new();
        let mut simulation = Simulation::observing_start(scenario.into(), &mut |step, _| inputs.extend(input(step)));
        while let Some(step) = simulation.step() {
            inputs.extend(input(&step));
            ensure!(inputs.len() <= MAX_INPUTS, "the run has over {MAX_INPUTS} inputs; shorten it with --until");
        }
        for (_, input) in &inputs {
            ensure!(!matches!(input, Input::Restart(_)), "a restart cannot be compared input by input");
            if let Input::Recover(recovery) = input {
                ensure!(
                    !recovery.placed && recovery.apps.iter().all(RecoveredApp::can_hold),
                    "Hadoop's recovery restores running containers, but no snapshot, reservation or AM that has yet to register"
                );
            }
        }
        Ok(Self { config, inputs })
    }
}
