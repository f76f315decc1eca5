//! Finds a step again by replay.

use yarnscope_core::{AppId, Millis};
use yarnscope_sim::{Moment, Simulation, Step, Timeline};

use super::Told;
use super::index::{Index, Mark};
use crate::happening::{happenings, lead};
use crate::view::{Granularity, StepKind};
use crate::words::Words;

/// A step, and the state just after it.
#[derive(Clone)]
pub(crate) struct Cursor {
    pub sim: Simulation,
    pub number: u64,
    pub time: Millis,
    pub told: Told,
}

impl Cursor {
    pub fn new(timeline: &Timeline) -> Self {
        Self { sim: timeline.checkpoint(Moment::Step(0)), number: u64::MAX, time: 0, told: Told::Start }
    }

    pub fn words(&self) -> Words<'_> {
        Words::new(&self.sim)
    }

    /// `number` must not be past the index's last.
    pub fn seek(&mut self, timeline: &Timeline, index: &Index, number: u64) {
        let mark = index.marks[index.marks.partition_point(|mark| mark.number < number).saturating_sub(1)];
        // The start moves on while nodes register.
        if number == 0 || !(mark.number..=number).contains(&self.number) {
            self.restore(timeline, mark);
        }
        while self.number < number {
            self.forward(index, &mut |_, _| {});
        }
    }

    /// Leaves `told` right only at the start.
    pub fn restore(&mut self, timeline: &Timeline, mark: Mark) {
        self.sim.set_explain(false);
        timeline.seek(&mut self.sim, Moment::Step(mark.position), u64::MAX);
        self.sim.set_explain(true);
        (self.number, self.time, self.told) = (mark.number, mark.time, Told::Start);
    }

    /// Moves to the next step, which must exist. `observe` sees each step of the simulator on the way.
    pub fn forward(&mut self, index: &Index, observe: &mut dyn FnMut(&Step, &Simulation)) {
        self.number += 1;
        if let Some((mark, told)) = index.aside(self.number) {
            let ends = matches!(told, Told::End(_));
            while (ends || self.sim.steps() < mark.position)
                && let Some(step) = self.sim.step()
            {
                observe(&step, &self.sim);
            }
            (self.time, self.told) = (mark.time, told.clone());
            return;
        }
        while let Some(step) = self.sim.step() {
            observe(&step, &self.sim);
            if lead(&step).is_some() {
                (self.time, self.told) = (step.time, Told::Step(step));
                return;
            }
        }
    }

    /// Whether a person stepping in this way stops here.
    pub fn counts(&self, index: &Index, by: Granularity, follow: Option<AppId>) -> bool {
        let kind = self.told.kind();
        let coarse_enough = kind.granularity() >= by || index.key_steps().any(|step| step == self.number);
        coarse_enough && follow.is_none_or(|app| self.bears_on(app, kind))
    }

    /// An application's own steps and, while it waits, those that take or free room that it could have.
    fn bears_on(&self, app: AppId, kind: StepKind) -> bool {
        use StepKind as K;
        let (subject, _) = self.told.parties();
        let involved = matches!(&self.told, Told::Step(step) if happenings(step).any(|event| event.app() == Some(app)));
        if involved || subject == Some(app) || matches!(kind, K::Start | K::End | K::Node | K::Refresh) {
            return true;
        }
        let words = self.words();
        if words.attempt(app).is_none_or(|attempt| attempt.outstanding().next().is_none()) {
            return false;
        }
        match kind {
            K::Mark | K::Preempt | K::Confirm => true,
            K::Allocate | K::Reserve | K::Unreserve | K::Complete | K::Release | K::Kill | K::Finish | K::Activate => {
                subject.is_some_and(|other| words.queue_id(other) == words.queue_id(app))
                    || words.rm.diagnose(app).is_some_and(|diagnosis| crate::ask::waits_for_nodes(&diagnosis))
            }
            _ => false,
        }
    }
}
