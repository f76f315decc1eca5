//! Rewinding, by replay from checkpoints.

use std::sync::Arc;

use yarnscope_core::Millis;

use crate::checkpoint::{Checkpoint, Progress, STEP_COST, Storage};
use crate::{Scenario, Simulation, Step};

const MOST_CHECKPOINTS: usize = 256;
/// A tab has less room than a command.
const DEFAULT_BUDGET_BYTES: usize = if cfg!(target_family = "wasm") { 176 << 20 } else { 384 << 20 };

/// A place in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// When this many steps have been taken.
    Step(u64),
    /// The end of this instant.
    Time(Millis),
}

impl Moment {
    /// Whether playing on from `state` reaches this moment.
    fn lies_ahead_of(self, state: Progress) -> bool {
        match self {
            Self::Step(steps) => state.steps < steps || (state.steps == steps && state.at_step),
            Self::Time(time) => state.now <= time,
        }
    }
}

/// A run that can be rewound.
pub struct Timeline {
    frontier: Simulation,
    /// In order, from the start of the run.
    checkpoints: Vec<Checkpoint>,
    /// The cost between checkpoints. It grows with the run once they are thinned.
    spacing: u64,
    budget_bytes: usize,
    storage: Storage,
}

impl Timeline {
    pub fn new(scenario: Arc<Scenario>, storage: Storage) -> Self {
        Self::with_budget(scenario, storage, DEFAULT_BUDGET_BYTES)
    }

    /// The checkpoints stay within about `budget_bytes`. The start of the run is always kept.
    pub fn with_budget(scenario: Arc<Scenario>, storage: Storage, budget_bytes: usize) -> Self {
        let frontier = Simulation::new(scenario);
        // Making a checkpoint should cost little beside the steps between two.
        let spacing = (frontier.footprint() as u64 / 8).max(256 * STEP_COST);
        Self { checkpoints: vec![storage.0(&frontier)], frontier, spacing, budget_bytes, storage }
    }

    /// Starts with a checkpoint about every so many steps, whatever the size of the cluster.
    pub fn spaced(self, steps: u64) -> Self {
        Self { spacing: STEP_COST * steps, ..self }
    }

    /// Keeps only the start, from which every seek then replays.
    pub fn without_checkpoints(self) -> Self {
        Self { spacing: u64::MAX / 2, ..self }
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

    pub fn checkpoint_bytes(&self) -> usize {
        self.checkpoints.iter().map(|checkpoint| checkpoint.bytes).sum()
    }

    /// Takes at most `work` further steps, showing each with the state after it. True once the run
    /// has stopped.
    pub fn extend(&mut self, work: u64, observe: impl FnMut(&Step, &Simulation)) -> bool {
        self.extend_until(Millis::MAX, work, observe)
    }

    /// As [`extend`](Self::extend), but no further than the end of the instant `time`, at which it is true too.
    pub fn extend_until(&mut self, time: Millis, work: u64, mut observe: impl FnMut(&Step, &Simulation)) -> bool {
        let (limit, mut step) = (WorkLimit::new(&self.frontier, work), Step::default());
        while limit.lasts(&self.frontier) {
            if !self.frontier.step_into(time, &mut step) {
                return true;
            }
            observe(&step, &self.frontier);
            let cost = self.frontier.progress().cost;
            if self.checkpoints.last().is_some_and(|last| cost >= last.progress.cost + self.spacing) {
                self.keep_checkpoint();
            }
        }
        self.frontier.stopped().is_some()
    }

    fn keep_checkpoint(&mut self) {
        self.checkpoints.push(self.storage.0(&self.frontier));
        let latest = self.frontier.progress().cost;
        while self.checkpoints.len() > 1
            && (self.checkpoint_bytes() > self.budget_bytes || self.checkpoints.len() > MOST_CHECKPOINTS)
        {
            let cost = |at: usize| self.checkpoints[at].progress.cost;
            let least_missed = (1..self.checkpoints.len() - 1).min_by_key(|&at| cost(at + 1) - cost(at - 1));
            self.checkpoints.remove(least_missed.unwrap_or(1));
            // Thinning merges neighbouring gaps, so the gaps range from some length to twice that, and their mean is 1
            // / ln 4 of the longest. New gaps get the longest length: 1.39 times the mean.
            self.spacing = self.spacing.max(latest / self.checkpoints.len() as u64 * 139 / 100);
        }
    }

    /// The latest checkpoint that is not past `moment`; `None` if the frontier is not past it either.
    fn nearest(&self, moment: Moment) -> Option<&Checkpoint> {
        let usable = self.checkpoints.partition_point(|checkpoint| moment.lies_ahead_of(checkpoint.progress));
        (!moment.lies_ahead_of(self.frontier.progress())).then(|| &self.checkpoints[usable.saturating_sub(1)])
    }

    /// A copy of the latest checkpoint that is not past `moment`.
    pub fn checkpoint(&self, moment: Moment) -> Simulation {
        let mut sim = self.nearest(moment).map_or_else(|| self.frontier.clone(), Checkpoint::restore);
        sim.set_explain(false);
        sim
    }

    /// Moves `cursor` toward `moment` by at most `work` steps, from a checkpoint if that is nearer.
    /// True once it is there, or at the end of the run.
    pub fn seek(&self, cursor: &mut Simulation, moment: Moment, work: u64) -> bool {
        let nearest = self.nearest(moment).map_or(self.frontier.progress(), |checkpoint| checkpoint.progress);
        if !moment.lies_ahead_of(cursor.progress()) || nearest.cost > cursor.progress().cost + self.spacing / 4 {
            let explain = cursor.explains();
            // The start of the run is small, and a large state is better freed before another is made.
            if cursor.footprint() > self.budget_bytes / 8 {
                *cursor = self.checkpoints[0].restore();
            }
            *cursor = self.checkpoint(moment);
            cursor.set_explain(explain);
        }
        let (limit, mut step) = (WorkLimit::new(cursor, work), Step::default());
        loop {
            let until = match moment {
                Moment::Step(steps) if cursor.steps() == steps => return true,
                _ if !limit.lasts(cursor) => return false,
                Moment::Step(_) => Millis::MAX,
                Moment::Time(time) => time,
            };
            if !cursor.step_into(until, &mut step) {
                return true;
            }
        }
    }
}

/// Bounds one call in steps, and in the far cheaper items that make none.
struct WorkLimit {
    steps: u64,
    work: u64,
}

impl WorkLimit {
    fn new(sim: &Simulation, steps: u64) -> Self {
        Self { steps: sim.steps().saturating_add(steps), work: sim.work().saturating_add(steps.saturating_mul(16)) }
    }

    fn lasts(&self, sim: &Simulation) -> bool {
        sim.steps() < self.steps && sim.work() < self.work
    }
}
