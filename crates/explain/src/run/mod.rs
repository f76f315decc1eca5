//! One scenario, simulated and indexed by steps that a person can follow.

mod cursor;
pub(crate) mod grants;
pub(crate) mod index;
mod overview;
mod series;
mod told;

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::sync::Arc;

pub(crate) use cursor::Cursor;
use index::Index;
pub(crate) use overview::{problem, resource_kind};
pub(crate) use told::Told;
use yarnscope_core::{AppId, Millis};
use yarnscope_formats::{LoadError, Loaded, Options, Source};
use yarnscope_sim::{Moment, Simulation, Stop, Timeline};

use crate::ask::Sequel;
use crate::json;
use crate::view::{Failure, Granularity, Position, Progress, Step, Stopped};
use crate::words::Words;

/// The most steps that one request looks through for the next that counts.
pub(crate) const MAX_SEARCH: u64 = 50_000;

pub struct Run {
    loaded: Loaded,
    options: Options,
    timeline: Timeline,
    pub(crate) index: Index,
    pub(crate) cursor: Cursor,
    /// The type of resource that matters.
    pub(crate) resource: usize,
    pub(crate) sequel: OnceCell<Sequel>,
}

impl Run {
    /// Simulates nothing yet.
    pub fn load(sources: &[Source], options: Options) -> Result<Self, LoadError> {
        Ok(Self::new(yarnscope_formats::load(sources, &options)?, options))
    }

    /// `options` are those that `loaded` was read with.
    pub fn new(loaded: Loaded, options: Options) -> Self {
        let mut timeline = Timeline::new(Arc::new(loaded.scenario.clone()));
        let resource = overview::resource_that_matters(Words::new(timeline.frontier()));
        let index = Index::new(timeline.frontier(), loaded.notes.clone(), resource);
        timeline.set_explain(index.detailed);
        Self { cursor: Cursor::new(&timeline), loaded, options, timeline, index, resource, sequel: OnceCell::new() }
    }

    pub fn loaded(&self) -> &Loaded {
        &self.loaded
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The furthest state simulated.
    pub fn frontier(&self) -> &Simulation {
        self.timeline.frontier()
    }

    /// Simulates at most `work` more messages.
    pub fn advance(&mut self, work: u64) -> Progress {
        let Self { timeline, index, .. } = self;
        if !index.ended {
            timeline.extend(work, |step, sim| index.observe(step, sim));
            if let Some(stop) = timeline.frontier().stopped() {
                index.end(timeline.frontier(), stop);
            }
        }
        self.progress()
    }

    pub fn finish(&mut self) {
        while self.advance(1 << 20).stopped.is_none() {}
    }

    pub fn progress(&self) -> Progress {
        let sim = self.frontier();
        let time_ms = sim.now().max(self.index.last.time);
        let stopped = sim.stopped().filter(|_| self.index.ended).map(|stop| match stop {
            Stop::Idle => Stopped::Idle,
            Stop::Until => Stopped::Until,
            Stop::Limit => Stopped::Limit,
        });
        let horizon_ms = if stopped.is_some() { time_ms } else { overview::horizon(sim.scenario()).max(time_ms) };
        Progress { time_ms, horizon_ms, steps: self.index.last.number, stopped }
    }

    /// Shows the steps from `from` on that count, until `visit` breaks or `limit` steps were looked at.
    pub fn each_step(
        &mut self,
        from: u64,
        (by, follow): (Granularity, Option<AppId>),
        limit: u64,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) {
        for number in (from..=self.index.last.number).take(usize::try_from(limit).unwrap_or(usize::MAX)) {
            self.seek(number);
            if self.cursor.counts(&self.index, by, follow) && visit(self.step()).is_break() {
                return;
            }
        }
    }

    /// Shows the simulated events of these times, both included, until `visit` breaks.
    pub fn each_event(&mut self, from: Millis, to: Millis, visit: &mut dyn FnMut(json::Event) -> ControlFlow<()>) {
        let Self { timeline, index, cursor, .. } = self;
        let before = index.marks.partition_point(|mark| mark.time < from).checked_sub(1);
        cursor.restore(timeline, before.map(|found| index.marks[found]).unwrap_or_default());
        while cursor.number < index.last.number && cursor.time <= to {
            let mut events = Vec::new();
            cursor.forward(index, &mut |step, sim| events.extend(Words::new(sim).events(step)));
            events.extend(cursor.words().aside_json(cursor.time, &cursor.told));
            if events
                .into_iter()
                .filter(|event| (from..=to).contains(&event.time_ms))
                .try_for_each(&mut *visit)
                .is_break()
            {
                return;
            }
        }
    }

    /// The JSON state as far as is simulated.
    pub fn final_state(&self) -> json::State {
        Words::new(self.frontier()).state()
    }

    pub fn state(&mut self, at: &Position) -> Result<json::State, Failure> {
        if *at == Position::End {
            return Ok(self.final_state());
        }
        Ok(Words::new(&self.exactly_at(at)?).state())
    }

    /// Moves the cursor, and gives the state with the clock at the very time asked for.
    pub(crate) fn exactly_at(&mut self, at: &Position) -> Result<Simulation, Failure> {
        let time = self.go(at, None)?;
        let mut sim = self.cursor.sim.clone();
        while time > self.cursor.sim.now() && sim.step_until(time).is_some() {}
        Ok(sim)
    }

    pub(crate) fn simulation_at(&self, moment: Moment) -> Simulation {
        let mut sim = self.timeline.checkpoint(moment);
        self.timeline.seek(&mut sim, moment, u64::MAX);
        sim
    }

    pub(crate) fn seek(&mut self, number: u64) {
        self.cursor.seek(&self.timeline, &self.index, number.min(self.index.last.number));
    }

    /// Moves the cursor, and gives the time to show.
    pub(crate) fn go(&mut self, at: &Position, follow: Option<AppId>) -> Result<Millis, Failure> {
        let number = match *at {
            Position::Step(number) => number,
            Position::End => self.index.last.number,
            Position::Note(ref id) => self.note_step(id)?,
            Position::Time(time) => self.last_step_by(time),
            Position::After { step, by } => self.after(step, by, follow),
            Position::Before { step, by } => self.before(step, by, follow),
        };
        self.seek(number);
        Ok(match *at {
            // The frontier's own instant may be incomplete.
            Position::Time(time) => time.min(self.progress().time_ms.saturating_sub((!self.index.ended).into())),
            _ => 0,
        }
        .max(self.cursor.time))
    }

    fn note_step(&self, id: &str) -> Result<u64, Failure> {
        if let Some(note) = self.index.notes.iter().find(|note| note.id == id) {
            return Ok(note.step);
        }
        match self.index.unplaced().iter().any(|note| note.id == id) {
            true if !self.index.ended => Ok(self.index.last.number),
            true => Err(Failure::new(format!("The moment of the note \"{id}\" never comes in this run."))),
            false => Err(Failure::new(format!("There is no note with the id \"{id}\"."))),
        }
    }

    /// Works on a copy for the last stretch, so that the cursor never overshoots and has to be rewound.
    pub(crate) fn last_step_by(&mut self, time: Millis) -> u64 {
        let marks = &self.index.marks;
        let mark = marks[marks.partition_point(|mark| mark.time <= time).saturating_sub(1)];
        if !(mark.number..=self.index.last.number).contains(&self.cursor.number) || self.cursor.time > time {
            self.seek(mark.number);
        }
        let mut scout = self.cursor.clone();
        while scout.number < self.index.last.number {
            scout.forward(&self.index, &mut |_, _| {});
            if scout.time > time {
                return scout.number - 1;
            }
        }
        scout.number
    }

    fn after(&mut self, step: u64, by: Granularity, follow: Option<AppId>) -> u64 {
        let last = self.index.last.number;
        let mut number = step.min(last);
        for _ in 0..MAX_SEARCH {
            number = match by {
                Granularity::KeyMoment => self.index.key_steps().filter(|&key| key > number).min().unwrap_or(last),
                _ => last.min(number + 1),
            };
            self.seek(number);
            if number == last || self.cursor.counts(&self.index, by, follow) {
                break;
            }
        }
        number
    }

    /// Replays one stretch between marks at a time, from the nearest back.
    fn before(&mut self, step: u64, by: Granularity, follow: Option<AppId>) -> u64 {
        let mut end = step.min(self.index.last.number + 1);
        while end > 1 && step.min(self.index.last.number).saturating_sub(end) < MAX_SEARCH {
            let stretch = if by == Granularity::KeyMoment {
                let key = self.index.key_steps().filter(|&key| key < end).max().unwrap_or(0);
                key..key + 1
            } else {
                let marks = &self.index.marks;
                marks[marks.partition_point(|mark| mark.number + 1 < end) - 1].number + 1..end
            };
            end = stretch.start;
            let mut found = None;
            for number in stretch {
                self.seek(number);
                found = self.cursor.counts(&self.index, by, follow).then_some(number).or(found);
            }
            if let Some(found) = found {
                return found;
            }
        }
        end.saturating_sub(1)
    }

    /// The cursor's step in words.
    pub(crate) fn step(&self) -> Step {
        let Cursor { number, time, ref told, .. } = self.cursor;
        let (caption, (app, node)) = (told.caption(self.cursor.words()), told.parties());
        Step {
            number,
            time_ms: time,
            kind: told.kind(),
            headline: caption.headline,
            detail: caption.detail,
            app: app.map(|app| app.0),
            node: node.map(|node| node.0),
            notes: self.index.notes.iter().filter(|note| note.step == number).cloned().collect(),
        }
    }

    /// Guards the arenas against a number from outside.
    pub fn known_app(&self, app: Option<u32>) -> Option<AppId> {
        app.map(AppId).filter(|app| app.index() < self.loaded.scenario.apps.len())
    }
}
