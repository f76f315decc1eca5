//! A kept state of a simulation, from which a timeline replays.

use yarnscope_core::Millis;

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

/// How a timeline keeps a state. It is a function, so that a program links only the way that it uses.
#[derive(Clone, Copy)]
pub struct Storage(pub(crate) fn(&Simulation) -> Checkpoint);

impl Storage {
    /// In a small part of the room, so that a large run can keep many.
    pub const PACKED: Self = Self(|sim| {
        let packed = sim.packed();
        Checkpoint::new(sim, packed.size_in_bytes(), move || Simulation::unpacked(&packed))
    });

    pub const COPIED: Self = Self(|sim| {
        let copy = sim.clone();
        Checkpoint::new(sim, sim.footprint(), move || copy.clone())
    });
}

pub(crate) struct Checkpoint {
    pub progress: Progress,
    pub bytes: usize,
    restore: Box<dyn Fn() -> Simulation + Send + Sync>,
}

impl Checkpoint {
    fn new(sim: &Simulation, bytes: usize, restore: impl Fn() -> Simulation + Send + Sync + 'static) -> Self {
        Self { progress: sim.progress(), bytes, restore: Box::new(restore) }
    }

    pub fn restore(&self) -> Simulation {
        (self.restore)()
    }
}
