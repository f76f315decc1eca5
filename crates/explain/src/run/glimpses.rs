//! Surveys of the nodes at even intervals, so that a heat map can follow a drag along the timeline at once.

use yarnscope_core::Millis;

use crate::frame::heat::Survey;
use crate::words::Words;

/// About one for every other pixel of a timeline. Each takes two bytes a node.
const MOST: usize = 750;

pub(crate) struct Glimpses {
    kind: usize,
    gap: Millis,
    due: Millis,
    surveys: Vec<Survey>,
}

impl Glimpses {
    pub fn new(kind: usize, horizon: Millis) -> Self {
        Self { kind, gap: (horizon / 720_000).max(1) * 1000, due: 0, surveys: Vec::new() }
    }

    pub fn observe(&mut self, words: Words) {
        let now = words.sim.now();
        if now < self.due {
            return;
        }
        if self.surveys.len() == MOST {
            self.surveys = std::mem::take(&mut self.surveys).into_iter().step_by(2).collect();
            self.gap *= 2;
        }
        self.surveys.push(Survey::of(words, self.kind, now));
        self.due = (now / self.gap + 1).saturating_mul(self.gap);
    }

    pub fn by(&self, time: Millis) -> Option<&Survey> {
        self.surveys.get(self.surveys.partition_point(|survey| survey.time <= time).saturating_sub(1))
    }
}
