//! Finds a step again by replay.

use std::sync::Arc;

use yarnscope_core::{AppId, Millis};
use yarnscope_explain::StepContent;
use yarnscope_explain::describe::Describer;
use yarnscope_explain::step_event::{headline_event, step_events};
use yarnscope_sim::{Moment, Simulation, Step, Timeline};
use yarnscope_view::{Granularity, StepKind};

use super::index::Index;

/// The number of a cursor that is on its way, and stands at no step.
const BETWEEN_STEPS: u64 = u64::MAX;
/// Up to this many of the simulator's steps short of a located step, it is simpler to walk there.
const NEAR: u64 = 16;
/// How far behind a short step back a local checkpoint is made, in the simulator's steps.
const CHECKPOINT_LEAD: u64 = 8192;

/// A step, and the state just after it.
#[derive(Clone)]
pub(crate) struct Cursor {
    pub sim: Simulation,
    pub number: u64,
    pub time: Millis,
    /// See [`Step::place`](yarnscope_view::Step::place).
    pub place: u64,
    pub content: StepContent,
    /// Whether `content` was found with the reasoning off.
    lacks_reasons: bool,
    local_checkpoint: LocalCheckpoint,
}

/// Whoever steps back once will do so again, and in a long run the last checkpoint is seconds of replay away.
#[derive(Clone)]
enum LocalCheckpoint {
    None,
    WantedAt(u64),
    Kept(Arc<Simulation>),
}

impl Cursor {
    /// At step 0, before any node has registered.
    pub fn new(timeline: &Timeline) -> Self {
        let mut sim = timeline.checkpoint(Moment::Step(0));
        sim.set_explain(true);
        Self {
            sim,
            number: 0,
            time: 0,
            place: 1,
            content: StepContent::Start,
            lacks_reasons: false,
            local_checkpoint: LocalCheckpoint::None,
        }
    }

    pub fn describer(&self) -> Describer<'_> {
        Describer::new(&self.sim)
    }

    /// Moves toward step `number`, which must exist, and takes what that cost off `work`. True once it is there.
    pub fn approach(&mut self, timeline: &Timeline, index: &Index, number: u64, work: &mut u64) -> bool {
        let (location, start) = (index.locate_step(number), self.sim.steps());
        // The start moves on while nodes register.
        let far = self.number > number
            || (self.number == number && self.lacks_reasons)
            || start + if number == 0 { 0 } else { NEAR } < location.position;
        if *work == 0 {
            return !far && self.number == number;
        }
        if far {
            // The located step itself is taken with the reasoning on.
            if !self.replay(timeline, location.position.saturating_sub(1), std::mem::take(work)) {
                return false;
            }
            self.number = location.number.wrapping_sub(1);
            self.forward(index, &mut |_, _| {});
            self.place = location.place;
        }
        while self.number < number {
            self.forward(index, &mut |_, _| {});
        }
        *work = work.saturating_sub(1 + self.sim.steps().saturating_sub(start));
        true
    }

    /// Moves the simulation toward `position` by at most `work` steps. True once it is there.
    fn replay(&mut self, timeline: &Timeline, position: u64, work: u64) -> bool {
        let back = self.sim.steps().saturating_sub(position);
        let serves =
            |local_checkpoint: u64| (local_checkpoint..local_checkpoint + 4 * CHECKPOINT_LEAD).contains(&position);
        match self.local_checkpoint {
            LocalCheckpoint::Kept(ref kept) if serves(kept.steps()) && back > 0 => self.sim.clone_from(kept),
            LocalCheckpoint::Kept(ref kept) if serves(kept.steps()) => {}
            LocalCheckpoint::WantedAt(wanted) if serves(wanted) => {}
            _ if (1..CHECKPOINT_LEAD).contains(&back) && position > 2 * CHECKPOINT_LEAD => {
                self.local_checkpoint = LocalCheckpoint::WantedAt(position - CHECKPOINT_LEAD);
            }
            _ => self.local_checkpoint = LocalCheckpoint::None,
        }
        self.number = BETWEEN_STEPS;
        self.sim.set_explain(false);
        if let LocalCheckpoint::WantedAt(wanted) = self.local_checkpoint {
            if timeline.seek(&mut self.sim, Moment::Step(wanted), work) {
                self.local_checkpoint = LocalCheckpoint::Kept(Arc::new(self.sim.clone()));
            }
            return false;
        }
        let arrived = timeline.seek(&mut self.sim, Moment::Step(position), work);
        self.sim.set_explain(true);
        arrived
    }

    /// Looks ahead on a copy, so that the cursor never overshoots and has to be rewound.
    pub fn last_step_by(&self, index: &Index, time: Millis) -> u64 {
        let mut copy = self.clone();
        while copy.number < index.last.number {
            copy.forward(index, &mut |_, _| {});
            if copy.time > time {
                return copy.number - 1;
            }
        }
        copy.number
    }

    /// Moves to the next step, which must exist. `observe` sees each step of the simulator on the way.
    pub fn forward(&mut self, index: &Index, observe: &mut dyn FnMut(&Step, &Simulation)) {
        (self.number, self.lacks_reasons) = (self.number.wrapping_add(1), false);
        if let Some((location, content)) = index.synthetic_step(self.number) {
            let ends = matches!(content, StepContent::End(_));
            while (ends || self.sim.steps() < location.position)
                && let Some(step) = self.sim.step()
            {
                observe(&step, &self.sim);
            }
            (self.time, self.place, self.content) = (location.time, location.place, content.clone());
            return;
        }
        while let Some(step) = self.sim.step() {
            observe(&step, &self.sim);
            if headline_event(&step).is_some() {
                self.place = if step.time == self.time { self.place + 1 } else { 1 };
                (self.time, self.content) = (step.time, StepContent::Step(step));
                return;
            }
        }
    }

    /// As [`forward`](Self::forward), and far quicker in a large cluster, for those who need no caption.
    pub fn forward_without_reasons(&mut self, index: &Index, observe: &mut dyn FnMut(&Step, &Simulation)) {
        self.sim.set_explain(false);
        self.forward(index, observe);
        self.sim.set_explain(true);
        self.lacks_reasons = true;
    }

    /// Whether a person stepping in this way stops here.
    pub fn counts(&self, index: &Index, by: Granularity, follow: Option<AppId>) -> bool {
        let kind = self.content.kind();
        let coarse_enough = kind.granularity() >= by || index.key_steps().any(|step| step == self.number);
        coarse_enough && follow.is_none_or(|app| self.is_relevant_to(app, kind))
    }

    /// An application's own steps and, while it waits, those that take or free room that it could have.
    fn is_relevant_to(&self, app: AppId, kind: StepKind) -> bool {
        use StepKind as K;
        let (subject, _) = self.content.subjects();
        let involved =
            matches!(&self.content, StepContent::Step(step) if step_events(step).any(|event| event.app() == Some(app)));
        if involved || subject == Some(app) || matches!(kind, K::Start | K::End | K::Node | K::Refresh) {
            return true;
        }
        let describer = self.describer();
        if describer.attempt(app).is_none_or(|attempt| attempt.outstanding().next().is_none()) {
            return false;
        }
        match kind {
            K::Mark | K::Preempt | K::Confirm => true,
            K::Allocate | K::Reserve | K::Unreserve | K::Complete | K::Release | K::Kill | K::Finish | K::Activate => {
                subject.is_some_and(|other| describer.queue_id(other) == describer.queue_id(app))
                    || describer
                        .rm
                        .diagnose(app)
                        .is_some_and(|diagnosis| yarnscope_explain::why::waits_for_nodes(&diagnosis))
            }
            _ => false,
        }
    }
}
