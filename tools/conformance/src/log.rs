//! Everything that a ResourceManager was told in one run.

use std::sync::Arc;

use anyhow::{Result, ensure};
use yarnscope_core::{Config, Input, Millis};
use yarnscope_sim::{Scenario, Simulation, Step};

use crate::wire::RecoveredApp;

/// A longer log would take Hadoop too long.
const MAX_INPUTS: usize = 500_000;

#[derive(Clone, Debug, PartialEq)]
pub struct InputLog {
    pub config: Arc<Config>,
    pub inputs: Vec<(Millis, Input)>,
}

impl InputLog {
    /// Runs the scenario to its end, from its starting state.
    pub fn of(scenario: Scenario) -> Result<Self> {
        Self::of_steps(scenario.config.clone(), &every_step(&scenario.into())?)
    }

    /// After how many inputs the whole state is compared. Replies are compared after each.
    pub(crate) fn stride(&self) -> usize {
        let nodes = self.inputs.iter().filter(|(_, input)| matches!(input, Input::RegisterNode(_))).count();
        if nodes > 50 { nodes } else { 1 }
    }

    pub(crate) fn of_steps(config: Arc<Config>, steps: &[Step]) -> Result<Self> {
        let input = |step: &Step| step.exchange.as_ref().map(|exchange| (step.time, exchange.input.clone()));
        let inputs: Vec<_> = steps.iter().filter_map(input).collect();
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

/// The steps of a run in which every heartbeat is sent. It panics unless a run as users have it, which leaves most
/// heartbeats out, makes the same decisions at the same times.
pub(crate) fn every_step(scenario: &Arc<Scenario>) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let mut whole = Simulation::observing_start(scenario.clone(), &mut |step, _| steps.push(step.clone()));
    let mut usual = Simulation::new(scenario.clone());
    while let Some(step) = whole.step() {
        if !step.events.is_empty() {
            let same = std::iter::from_fn(|| usual.step()).find(|step| !step.events.is_empty());
            assert_eq!(same.as_ref().map(|same| (same.time, &same.events)), Some((step.time, &step.events)));
        }
        steps.push(step);
        ensure!(steps.len() <= MAX_INPUTS, "the run has over {MAX_INPUTS} inputs; shorten it with --until");
    }
    Ok(steps)
}
