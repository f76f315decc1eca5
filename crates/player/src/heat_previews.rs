//! Surveys of the nodes at even intervals, so that a heat map can follow a drag along the timeline at once.

use yarnscope_core::Millis;
use yarnscope_explain::describe::Describer;
use yarnscope_explain::frame::ClusterLoad;

/// About one for every other pixel of a timeline. Each takes two bytes a node.
const MOST: usize = 750;

pub(crate) struct HeatPreviews {
    kind: usize,
    gap: Millis,
    due: Millis,
    loads: Vec<ClusterLoad>,
}

impl HeatPreviews {
    pub fn new(kind: usize, horizon: Millis) -> Self {
        Self { kind, gap: (horizon / 720_000).max(1) * 1000, due: 0, loads: Vec::new() }
    }

    pub fn observe(&mut self, describer: Describer) {
        let now = describer.sim.now();
        if now < self.due {
            return;
        }
        if self.loads.len() == MOST {
            self.loads = std::mem::take(&mut self.loads).into_iter().step_by(2).collect();
            self.gap *= 2;
        }
        self.loads.push(ClusterLoad::of(describer, self.kind, now));
        self.due = (now / self.gap + 1).saturating_mul(self.gap);
    }

    pub fn by(&self, time: Millis) -> Option<&ClusterLoad> {
        self.loads.get(self.loads.partition_point(|load| load.time <= time).saturating_sub(1))
    }
}
