//! When an AM asked for its containers, which no log says.
//!
//! A container that comes just after room was made is taken to have been waited for. One that comes while room lay idle
//! was asked for only then. Containers that were asked for together are a wave.

use std::collections::BTreeMap;

use yarnscope_core::Millis;
use yarnscope_log::History;
use yarnscope_log::history::{App, BEFORE, Container, Ending, NEVER, Step, WaitKind};

use super::asked_label;
use super::room::{REACTION, Room};

/// Later asks join the last wave of their size.
const MOST_WAVES: usize = 32;

pub(super) struct Wave<'a> {
    pub containers: Vec<&'a Container>,
    /// It is asked for so long after these earlier waves have ended or, if there are none, after the AM has registered.
    pub after: Vec<usize>,
    pub delay: Millis,
    /// When the first and the last of its containers so far end.
    first_end: Millis,
    end: Millis,
    /// When its containers were lost, for those that have not been replaced.
    lost: Vec<Step>,
}

/// One application's waves, as they are found.
pub(super) struct Waves<'a> {
    history: &'a History,
    app: &'a App,
    /// When its AM could first ask.
    started: Millis,
    /// The AM's.
    heartbeat: Millis,
    found: Vec<Wave<'a>>,
    /// By size and label.
    latest: BTreeMap<(Option<yarnscope_core::Resource>, Option<u32>), usize>,
    last_grant: Millis,
}

/// In a log that starts after the AM did, only its number tells it.
pub(super) fn is_master(app: &App, container: &Container) -> bool {
    container.is_am || app.appeared == BEFORE && container.name.number == 1
}

/// Whether its work had to be done again.
pub(super) fn is_lost(app: &App, container: &Container) -> bool {
    match container.ending {
        Ending::AttemptEnded => app.attempts.last().is_some_and(|last| last.number > container.name.attempt),
        ending => matches!(ending, Ending::Preempted | Ending::NodeLost | Ending::NeverLaunched),
    }
}

impl<'a> Waves<'a> {
    pub fn new(history: &'a History, app: &'a App, started: Millis, heartbeat: Millis) -> Self {
        Self { history, app, started, heartbeat, found: Vec::new(), latest: BTreeMap::new(), last_grant: started }
    }

    /// Takes the application's tasks in order.
    pub fn add(&mut self, container: &'a Container, room: Room) {
        let came = self.history.time(container.allocated).max(self.started);
        let wait = self.app.wait_at(container.allocated.saturating_sub(1));
        let reserved_since =
            wait.filter(|wait| wait.kind == WaitKind::Reserved).map(|wait| self.history.time(wait.from));
        // Allocations that follow each other serve one ask.
        let follows = self.last_grant + REACTION + self.heartbeat >= came;
        // A new attempt asks at once for all that is left.
        let follows = follows
            || self
                .found
                .iter()
                .any(|wave| wave.containers.last().is_some_and(|last| last.name.attempt < container.name.attempt));
        let was_waited_for = room > Room::Spare || reserved_since.is_some() || follows;
        let kind = (self.history.size(container), asked_label(self.history, self.app, container));
        let latest = self.latest.get(&kind).copied();
        let joined = latest.filter(|&wave| self.continues(wave, container, came, was_waited_for));
        let wave = joined.unwrap_or_else(|| {
            let asked_by = reserved_since.unwrap_or(came).max(self.started);
            let is_held_up = room == Room::Full || follows || asked_by < came && asked_by <= self.last_grant + REACTION;
            // An ask that lets the room of earlier tasks go, and shows only when all have ended, is the next stage's.
            let has_let_go =
                self.found.last().is_some_and(|last| room < Room::Full || last.end - last.first_end > REACTION);
            let is_earlier = is_held_up && !(has_let_go && self.is_idle(asked_by));
            self.found.push(self.next_wave(asked_by, is_earlier, room > Room::Spare && asked_by == came));
            self.found.len() - 1
        });
        self.latest.insert(kind, wave);
        self.last_grant = came;
        let wave = &mut self.found[wave];
        let end = if container.ended == NEVER { Millis::MAX } else { self.history.time(container.ended) };
        (wave.first_end, wave.end) = (wave.first_end.min(end), wave.end.max(end));
        wave.lost.extend(is_lost(self.app, container).then_some(container.ended));
        wave.containers.push(container);
    }

    pub fn finish(mut self) -> Vec<Wave<'a>> {
        // A wave that went on after all was not awaited.
        for later in 0..self.found.len() {
            let first = self.history.time(self.found[later].containers[0].allocated);
            let mut after = std::mem::take(&mut self.found[later].after);
            after.retain(|&earlier| self.found[earlier].end <= first);
            self.found[later].after = after;
        }
        self.found
    }

    fn is_idle(&self, time: Millis) -> bool {
        self.found.iter().all(|wave| wave.end <= time)
    }

    fn continues(&mut self, wave: usize, container: &Container, came: Millis, was_waited_for: bool) -> bool {
        let lost = &mut self.found[wave].lost;
        if let Some(place) = lost.iter().take(100).position(|&ended| ended < container.allocated) {
            lost.swap_remove(place);
            return true;
        }
        let length = |own: &Container| {
            let is_whole = matches!(own.ending, Ending::Exited | Ending::Released);
            is_whole.then(|| self.history.time(own.ended) - self.history.time(own.acquired.min(own.ended)))
        };
        let lengths = self.found[wave].containers.last().and_then(|last| length(last)).zip(length(container));
        let is_next_stage =
            self.is_idle(came) && lengths.is_some_and(|(a, b)| a.abs_diff(b) > REACTION.max(a.max(b) / 4));
        self.found.len() >= MOST_WAVES || was_waited_for && !is_next_stage
    }

    /// `is_earlier` if nothing speaks against its having been asked for with the last wave.
    fn next_wave(&self, asked_by: Millis, is_earlier: bool, was_waited_for: bool) -> Wave<'a> {
        let ended: Vec<usize> = (0..self.found.len()).filter(|&wave| self.found[wave].end <= asked_by).collect();
        let since = ended.iter().map(|&wave| self.found[wave].end).fold(self.started, Millis::max);
        let is_prompt = since + REACTION + self.heartbeat >= asked_by;
        let (after, delay) = match self.found.last() {
            Some(last) if is_earlier || was_waited_for && !is_prompt && ended.len() < self.found.len() => {
                (last.after.clone(), last.delay)
            }
            _ if is_earlier || was_waited_for || is_prompt => (ended, 0),
            _ => (ended, asked_by - since - self.heartbeat),
        };
        Wave { containers: Vec::new(), after, delay, first_end: Millis::MAX, end: 0, lost: Vec::new() }
    }
}
