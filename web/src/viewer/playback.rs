//! Playing: when the next move comes, and what it is.

use gloo::timers::callback::Timeout;
use yarnscope_explain::layout;
use yew::prelude::*;

use super::session::{Direction, Move, Side};
use super::{Intent, Message, Viewer, ViewerEvent};
use crate::ATLAS;

/// How long playback rests on each second of a countdown.
const COUNTDOWN_MS: u32 = 320;

impl Viewer {
    pub(super) fn set_playing(&mut self, context: &Context<Self>, playing: bool) {
        if self.playing != playing && self.session.is_some() {
            if self.is_lapsing() && self.subject().is_some() {
                self.waiting.push_back(Intent::Refresh);
            }
            (self.playing, self.tick) = (playing, None);
            context.props().on_event.emit(if playing { ViewerEvent::Play } else { ViewerEvent::Pause });
            if playing && context.props().autoplay {
                self.schedule_tick(context);
            } else {
                self.play_on(context);
            }
        }
    }

    pub(super) fn play_on(&mut self, context: &Context<Self>) {
        if self.playing && !context.props().suspended && self.moving.is_none() && self.loading.is_none() {
            let Some(session) = &self.session else { return };
            let next = match self.drive.pace.filter(|_| ATLAS) {
                _ if session.is_at_end() => Some(Move::Start),
                Some(pace) => self.drive.lapse(pace, session),
                None => Some(Move::Play(self.step_by)),
            };
            match next {
                Some(next) => self.go(context, next),
                None if self.halted.get() => self.set_playing(context, false),
                None => self.schedule_tick(context),
            }
        }
    }

    /// Plays on once the motion is over and the caption can have been read.
    pub(super) fn schedule_tick(&mut self, context: &Context<Self>) {
        let rest = |side: &Side| match &side.previous {
            Some((previous, _)) if previous.step.number == side.frame.step.number => COUNTDOWN_MS,
            Some((_, Direction::Forwards)) => layout::motion_ms(&side.frame) + layout::reading_ms(&side.frame.step),
            _ => layout::reading_ms(&side.frame.step),
        };
        let rest = self.session.iter().flat_map(|session| &session.sides).map(rest).max();
        let rest = match self.drive.pace.filter(|_| ATLAS) {
            Some(pace) => Some(self.drive.rest_ms(pace)),
            None => rest.map(|rest| rest * 100 / self.speed),
        };
        let link = context.link().clone();
        self.tick = rest
            .filter(|_| self.playing && !context.props().suspended)
            .map(|rest| Timeout::new(rest, move || link.send_message(Message::Tick)));
    }
}
