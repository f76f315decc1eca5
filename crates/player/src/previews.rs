//! A large cluster at even intervals of its run, so that the picture of any part can be shown at once.

use std::sync::Arc;

use yarnscope_core::Millis;
use yarnscope_explain::describe::Describer;
use yarnscope_explain::frame::{KeptMoment, has_heat_map};
use yarnscope_sim::Simulation;
use yarnscope_view::{Frame, View};

use crate::Run;
use crate::overview::horizon;

/// About one for every other pixel of a timeline.
const MOST_MOMENTS: usize = 750;
const MOST_BYTES: usize = 96 << 20;

/// A trait, so that a program that keeps none links none of this.
pub(crate) trait Previews: Send + Sync {
    /// The instant at whose end the next must be kept.
    fn due(&self) -> Millis;
    fn keep(&mut self, sim: &Simulation);
    fn nearest(&self, time: Millis, frontier: &Simulation, view: &View) -> Frame;
}

struct EvenPreviews {
    /// The type of resource.
    kind: usize,
    gap: Millis,
    due: Millis,
    /// Those between which nothing happened share their contents.
    moments: Vec<(Millis, Arc<KeptMoment>)>,
    /// The simulator's count of steps at the last of them.
    steps: u64,
}

impl Run {
    /// Has a run with a heat map keep previews from here on.
    pub(crate) fn with_previews(mut self) -> Self {
        if has_heat_map(&self.loaded.scenario) {
            let gap = (horizon(&self.loaded.scenario) / 720_000).max(1) * 1000;
            self.previews =
                Some(Box::new(EvenPreviews { kind: self.resource, gap, due: 0, moments: Vec::new(), steps: 0 }));
        }
        self
    }

    /// The heat map and the lists at the kept moment that is nearest to `time`.
    pub fn preview(&self, time: Millis, view: &View) -> Option<Frame> {
        Some(self.previews.as_ref()?.nearest(time, self.frontier(), view))
    }
}

impl Previews for EvenPreviews {
    fn due(&self) -> Millis {
        self.due
    }

    fn keep(&mut self, sim: &Simulation) {
        let bytes: usize = self.moments.iter().map(|(_, moment)| moment.size_in_bytes()).sum();
        if self.moments.len() >= MOST_MOMENTS || bytes > MOST_BYTES {
            self.gap *= 2;
            self.moments.retain(|(time, _)| time % self.gap == 0);
            self.steps = u64::MAX;
        }
        let unchanged = self.moments.last().filter(|_| self.steps == sim.steps()).map(|(_, moment)| moment.clone());
        let moment = unchanged.unwrap_or_else(|| KeptMoment::of(Describer::new(sim), self.kind).into());
        self.moments.push((sim.now(), moment));
        (self.steps, self.due) = (sim.steps(), (sim.now() / self.gap + 1).saturating_mul(self.gap));
    }

    fn nearest(&self, time: Millis, frontier: &Simulation, view: &View) -> Frame {
        let latest = Describer::new(frontier);
        match self.moments.iter().min_by_key(|(own, _)| own.abs_diff(time)) {
            Some((time, moment)) => moment.frame(*time, latest, view),
            None => KeptMoment::of(latest, self.kind).frame(0, latest, view),
        }
    }
}
