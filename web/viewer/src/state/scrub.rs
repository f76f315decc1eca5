//! Seeking in a run with a heat map: the picture comes at once from a kept moment, and the step follows by replay.

use std::rc::Rc;

use yarnscope_view::{Frame, Granularity, Millis, address};

use super::{Activity, Effect, Job, Move, Session, State, TaskKind, Timer};

/// How long a drag must rest before its step is sought.
const DRAG_REST_MS: u32 = 140;

/// A seek, until its step is on screen.
#[derive(Default)]
pub struct Scrub {
    wanted: Millis,
    /// One for each side, or none yet.
    pub previews: Vec<Rc<Frame>>,
    awaits_previews: bool,
    is_replaying: bool,
}

impl Scrub {
    /// The time of what is on screen.
    pub fn time(&self) -> Millis {
        self.previews.iter().map(|preview| preview.time_ms).max().unwrap_or(self.wanted)
    }
}

impl State {
    pub(super) fn has_previews(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.sides.iter().all(|side| side.frame.heat.is_some()))
    }

    pub(super) fn drag_to(&mut self, time: Millis) {
        self.set_playing(false);
        let Some(session) = &self.session else { return };
        let wanted = session.clamp_to_simulated(time.next_multiple_of(1000));
        self.scrub = Some(Scrub { wanted, is_replaying: false, ..self.scrub.take().unwrap_or_default() });
        self.activity = Activity::Idle;
        self.effects.extend([Effect::Cancel(TaskKind::Foreground), Effect::Wait(Timer::DragRest, DRAG_REST_MS)]);
        self.ask_for_preview();
    }

    pub(super) fn preview_while_going(&mut self, to: &Move) {
        let (Some(large), Some(session)) = (self.props.large_cluster, &self.session) else { return };
        let time = (large.time_of)(session, to).filter(|_| self.has_previews());
        self.scrub = time.map(|wanted| Scrub { wanted, is_replaying: true, ..Scrub::default() });
        self.ask_for_preview();
    }

    pub(super) fn ask_for_preview(&mut self) {
        let (Some(session), Some(scrub)) = (&self.session, &mut self.scrub) else { return };
        // They are kept of one resource only.
        let are_kept = session.sides.iter().all(|side| side.frame.resource == side.overview.resource);
        if are_kept && !std::mem::replace(&mut scrub.awaits_previews, true) {
            self.effects.push(Effect::Run(Job::Preview(session.clone(), scrub.wanted, Box::new(self.view.clone()))));
        }
    }

    pub(super) fn previewed(&mut self, time: Millis, previews: Vec<Rc<Frame>>) {
        let Some(scrub) = &mut self.scrub else { return };
        (scrub.previews, scrub.awaits_previews) = (previews, false);
        if scrub.wanted != time {
            self.ask_for_preview();
        }
    }

    /// The drag ends on the kept moment, so that the picture stays as it is when the step arrives.
    pub(super) fn drag_rested(&mut self) {
        let Some(scrub) = self.scrub.as_mut().filter(|scrub| !scrub.is_replaying) else { return };
        if scrub.awaits_previews {
            return self.effects.push(Effect::Wait(Timer::DragRest, DRAG_REST_MS));
        }
        scrub.is_replaying = true;
        let time = scrub.time();
        self.go(Move::Time(time));
    }

    /// A frame has arrived, which ends a seek unless that has moved on.
    pub(super) fn end_scrub(&mut self) {
        self.scrub.take_if(|scrub| scrub.is_replaying);
    }
}

/// Where a move leads, if the overview tells that and it is not the next thing to happen.
pub fn time_of(session: &Session, to: &Move) -> Option<Millis> {
    let marks = |run: usize| {
        let overview = &session.sides[run].overview;
        let notes = overview.notes.iter().map(|note| (note.step, note.time_ms));
        overview.key_moments.iter().map(|moment| (moment.step, moment.time_ms)).chain(notes)
    };
    let (overview, present) = (&session.sides[0].overview, session.sides[0].frame.step.number);
    let time = match *to {
        Move::Start => Some(overview.start_ms),
        Move::End => Some(overview.progress.time_ms),
        Move::Moment(ref at) => {
            overview.note(at).map(|note| note.time_ms).or_else(|| Some(address::moment(at, 0)?.time_ms))
        }
        Move::Step(run, number) => marks(run.into()).find(|&(step, _)| step == number).map(|(_, time)| time),
        Move::Next(Granularity::KeyMoment) => marks(0).filter(|&(step, _)| step > present).min().map(|(_, time)| time),
        Move::Previous(Granularity::KeyMoment) => {
            marks(0).filter(|&(step, _)| step < present).max().map(|(_, time)| time)
        }
        _ => None,
    };
    // The present picture is as near as a kept one would be.
    time.filter(|time| time.abs_diff(session.time()) > (overview.progress.horizon_ms - overview.start_ms) / 720)
}
