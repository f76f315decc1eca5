//! A packed copy of a simulation, from which a timeline replays.

use yarnscope_core::{Millis, Packed};

use crate::Simulation;

/// What a step costs, beside other work. Most of that is heartbeats that are absorbed, and where
/// there are many of those, the cluster is full and steps are dearer too.
pub(crate) const STEP_COST: u64 = 4;

/// How far a state has come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Milestone {
    pub steps: u64,
    /// Nothing has moved since the last step, not even the clock.
    pub at_step: bool,
    pub now: Millis,
    /// Roughly in proportion to the time that it takes to get there.
    pub cost: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Checkpoint {
    pub milestone: Milestone,
    pub bytes: usize,
    state: Packed,
}

impl Checkpoint {
    pub fn of(sim: &Simulation) -> Self {
        let state = sim.packed();
        Self { milestone: sim.milestone(), bytes: state.size_in_bytes(), state }
    }

    pub fn restore(&self) -> Simulation {
        Simulation::unpacked(&self.state)
    }
}
