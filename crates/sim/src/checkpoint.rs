//! A packed copy of a simulation, from which a timeline replays.

use yarnscope_core::Millis;
use yarnscope_pack::Packed;

use crate::Simulation;

/// The cost of a step, in units of work that makes no step. Most of that work is skipped heartbeats, and where there
/// are many of those the cluster is full and steps cost more too.
pub(crate) const STEP_COST: u64 = 4;

/// How far a simulation has come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    pub steps: u64,
    /// Nothing has moved since the last step, not even the clock.
    pub at_step: bool,
    pub now: Millis,
    /// Roughly in proportion to the processor time that it takes to get there.
    pub cost: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Checkpoint {
    pub progress: Progress,
    pub bytes: usize,
    state: Packed,
}

impl Checkpoint {
    pub fn of(sim: &Simulation) -> Self {
        let state = sim.packed();
        Self { progress: sim.progress(), bytes: state.size_in_bytes(), state }
    }

    pub fn restore(&self) -> Simulation {
        Simulation::unpacked(&self.state)
    }
}
