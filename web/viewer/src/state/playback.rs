//! Playing: when the next move comes, and what it is.

use yarnscope_draw::{arrival_ms, motion_ms, reading_ms};

use super::{Activity, Effect, Intent, State, TaskKind, Timer, subject_of};
use crate::ViewerEvent;
use crate::session::{Direction, Move, Side};

/// How long playback rests on each tick of a countdown.
const COUNTDOWN_MS: u32 = 400;

impl State {
    pub(super) fn set_playing(&mut self, playing: bool) {
        if self.playing == playing || self.session.is_none() {
            return;
        }
        if self.in_time_lapse() && subject_of(&self.view).is_some() {
            self.waiting.push_back(Intent::Refresh);
        }
        self.playing = playing;
        self.emit(if playing { ViewerEvent::Play } else { ViewerEvent::Pause });
        // What plays by itself first lets its opening be read.
        if playing && !self.props.autoplay { self.play_on() } else { self.schedule_next_move() }
    }

    pub(super) fn play_on(&mut self) {
        let may_move = self.playing && !self.props.suspended && self.activity == Activity::Idle;
        let Some(session) = self.session.as_ref().filter(|_| may_move) else { return };
        let next = match self.time_lapse.pace {
            _ if session.is_at_end() => Some(Move::Start),
            Some(pace) => self.time_lapse.next_move(pace, session),
            None => Some(Move::Play(self.step_by)),
        };
        match next {
            Some(next) => self.go(next),
            None if self.is_halted() => self.set_playing(false),
            None => self.schedule_next_move(),
        }
    }

    pub(super) fn await_arrival(&mut self, side: &Side) {
        let moves = matches!(side.previous, Some((_, Direction::Forwards))) && !self.prefers_reduced_motion;
        let wait = if moves { arrival_ms(&side.frame) * 100 / self.speed } else { 0 };
        self.in_motion = wait > 0;
        self.effects.extend(self.in_motion.then_some(Effect::Wait(Timer::Arrival, wait)));
    }

    /// Plays on once the motion is over and the caption can have been read.
    pub(super) fn schedule_next_move(&mut self) {
        let rest = |side: &Side| match &side.previous {
            Some((previous, _)) if previous.step.number == side.frame.step.number => COUNTDOWN_MS,
            Some((_, Direction::Forwards)) => motion_ms(&side.frame) + reading_ms(&side.frame.step),
            _ => reading_ms(&side.frame.step).max(COUNTDOWN_MS),
        };
        let rest = match self.time_lapse.pace {
            _ if !self.playing || self.props.suspended => None,
            Some(pace) => Some(self.time_lapse.rest_ms(pace)),
            None => {
                self.session.iter().flat_map(|session| &session.sides).map(|side| rest(side) * 100 / self.speed).max()
            }
        };
        let cancel = Effect::Cancel(TaskKind::Timer(Timer::NextMove));
        self.effects.push(rest.map_or(cancel, |rest| Effect::Wait(Timer::NextMove, rest)));
    }
}
