//! Rewinding, by replay from checkpoints.

use std::sync::Arc;

use yarnscope_core::Millis;

use crate::{Scenario, Simulation, Step};

const DEFAULT_BUDGET_BYTES: usize = 256 << 20;
const MOST_CHECKPOINTS: usize = 256;

/// A place in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// When this many steps have been taken.
    Step(u64),
    /// The end of this instant.
    Time(Millis),
}

impl Moment {
    /// Whether playing on from `sim` reaches this moment.
    fn lies_ahead_of(self, sim: &Simulation) -> bool {
        match self {
            Self::Step(steps) => sim.steps() < steps || (sim.steps() == steps && sim.is_at_step()),
            Self::Time(time) => sim.now() <= time,
        }
    }
}

/// A run that can be rewound.
#[derive(Clone, Debug)]
pub struct Timeline {
    frontier: Simulation,
    /// In order, from the start of the run, each with its size in bytes.
    checkpoints: Vec<(Simulation, usize)>,
    /// The work between checkpoints. It doubles whenever they are thinned.
    spacing: u64,
    budget_bytes: usize,
}

impl Timeline {
    pub fn new(scenario: Arc<Scenario>) -> Self {
        Self::with_budget(scenario, DEFAULT_BUDGET_BYTES)
    }

    /// The checkpoints stay within about `budget_bytes`. The start of the run is always kept.
    pub fn with_budget(scenario: Arc<Scenario>, budget_bytes: usize) -> Self {
        let frontier = Simulation::new(scenario);
        let size = frontier.footprint();
        // Copying a state should cost little beside the work between two copies.
        let spacing = (size as u64 / 64).max(256);
        Self { checkpoints: vec![(frontier.clone(), size)], frontier, spacing, budget_bytes }
    }

    /// The furthest state computed.
    pub fn frontier(&self) -> &Simulation {
        &self.frontier
    }

    /// Whether the steps that [`extend`](Self::extend) shows carry traces.
    pub fn set_explain(&mut self, explain: bool) {
        self.frontier.set_explain(explain);
    }

    pub fn checkpoint_count(&self) -> usize {
        self.checkpoints.len()
    }

    /// Takes at most `work` further steps, showing each with the state after it. True once the run
    /// has stopped.
    pub fn extend(&mut self, work: u64, mut observe: impl FnMut(&Step, &Simulation)) -> bool {
        let allowance = Allowance::new(&self.frontier, work);
        while allowance.lasts(&self.frontier) {
            let Some(step) = self.frontier.step() else { break };
            observe(&step, &self.frontier);
            if self.checkpoints.last().is_some_and(|(last, _)| self.frontier.work() >= last.work() + self.spacing) {
                self.keep_checkpoint();
            }
        }
        self.frontier.stopped().is_some()
    }

    fn keep_checkpoint(&mut self) {
        self.checkpoints.push((self.frontier.clone(), self.frontier.footprint()));
        let bytes: usize = self.checkpoints.iter().map(|&(_, bytes)| bytes).sum();
        if bytes > self.budget_bytes || self.checkpoints.len() > MOST_CHECKPOINTS {
            self.checkpoints = std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
            self.spacing *= 2;
        }
    }

    fn nearest(&self, moment: Moment) -> &Simulation {
        if moment.lies_ahead_of(&self.frontier) {
            return &self.frontier;
        }
        let usable = self.checkpoints.partition_point(|(sim, _)| moment.lies_ahead_of(sim));
        &self.checkpoints[usable.saturating_sub(1)].0
    }

    /// A copy of the latest checkpoint that is not past `moment`.
    pub fn checkpoint(&self, moment: Moment) -> Simulation {
        let mut sim = self.nearest(moment).clone();
        sim.set_explain(false);
        sim
    }

    /// Moves `cursor` toward `moment` by at most `work` steps, from a checkpoint if that is nearer.
    /// True once it is there, or at the end of the run.
    pub fn seek(&self, cursor: &mut Simulation, moment: Moment, work: u64) -> bool {
        let nearest = self.nearest(moment);
        if !moment.lies_ahead_of(cursor) || nearest.work() > cursor.work() + self.spacing / 4 {
            let explain = cursor.explains();
            cursor.clone_from(nearest);
            cursor.set_explain(explain);
        }
        let allowance = Allowance::new(cursor, work);
        loop {
            let step = match moment {
                Moment::Step(steps) if cursor.steps() == steps => return true,
                _ if !allowance.lasts(cursor) => return false,
                Moment::Step(_) => cursor.step(),
                Moment::Time(time) => cursor.step_until(time),
            };
            if step.is_none() {
                return true;
            }
        }
    }
}

/// Bounds one call in steps, and in the far cheaper jobs that make none.
struct Allowance {
    steps: u64,
    work: u64,
}

impl Allowance {
    fn new(sim: &Simulation, steps: u64) -> Self {
        Self { steps: sim.steps().saturating_add(steps), work: sim.work().saturating_add(steps.saturating_mul(16)) }
    }

    fn lasts(&self, sim: &Simulation) -> bool {
        sim.steps() < self.steps && sim.work() < self.work
    }
}
