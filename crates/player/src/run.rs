//! One scenario, simulated and indexed by steps that a person can follow.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use yarnscope_core::{AppId, Millis};
use yarnscope_explain::describe::Describer;
use yarnscope_explain::json;
use yarnscope_formats::{Claim, Loaded, Options};
use yarnscope_sim::{Moment, Simulation, Stop, Storage, Timeline};
use yarnscope_view::{Failure, Granularity, Position, Progress, Step, Stopped};

use crate::cursor::Cursor;
use crate::frame::HeatMapOf;
use crate::index::Index;
use crate::overview;
use crate::previews::Previews;
use crate::seek::Seek;
use crate::why::{ContainerHistory, Continuation};

/// The most steps that one request looks through for the next that counts.
pub(crate) const MAX_SEARCH: u64 = 50_000;

pub struct Run {
    pub(crate) loaded: Loaded,
    pub(crate) options: Options,
    pub(crate) timeline: Timeline,
    pub(crate) index: Index,
    pub(crate) cursor: Cursor,
    /// Some steps behind `cursor`, where the sequence diagram starts.
    pub(crate) trailing: Option<Cursor>,
    pub(crate) seek: Option<Seek>,
    pub(crate) history: Option<ContainerHistory>,
    /// The type of resource that matters.
    pub(crate) resource: usize,
    pub(crate) continuation: OnceCell<Continuation>,
    /// In a snapshot, those that wait at time zero, the one most in need first.
    pub(crate) waiting_at_start: Vec<AppId>,
    pub(crate) previews: Option<Box<dyn Previews>>,
    pub(crate) heat_map: HeatMapOf,
    is_indexed: bool,
}

impl Run {
    /// Simulates nothing yet. `options` are those that `loaded` was read with.
    pub fn new(loaded: Loaded, options: Options) -> Self {
        Self::with_parts(loaded, options, Storage::PACKED, |builder, time| builder.heat(time))
    }

    pub(crate) fn with_parts(loaded: Loaded, options: Options, storage: Storage, heat_map: HeatMapOf) -> Self {
        let mut timeline = Timeline::new(loaded.scenario.clone(), storage);
        let resource = overview::resource_that_matters(Describer::new(timeline.frontier()));
        let index = Index::new(timeline.frontier(), &loaded, resource);
        timeline.set_explain(index.detailed);
        let (cursor, continuation) = (Cursor::new(&timeline), OnceCell::new());
        let waiting_at_start = yarnscope_explain::why::by_need(Describer::new(timeline.frontier()));
        Self {
            loaded,
            options,
            timeline,
            index,
            cursor,
            trailing: None,
            seek: None,
            history: None,
            resource,
            continuation,
            waiting_at_start,
            previews: None,
            heat_map,
            is_indexed: true,
        }
    }

    /// For a caller that wants only the final state and the expectations: leaves out the steps and the checkpoints,
    /// unless an expectation needs them.
    pub fn for_final_state(mut self) -> Self {
        let lines = || self.loaded.expectations.iter().chain(&self.loaded.checks);
        self.is_indexed = lines().any(|line| matches!(line.claim, Claim::Event { .. }));
        if !self.is_indexed && lines().all(|line| line.at.is_none()) {
            self.timeline = self.timeline.without_checkpoints();
        }
        self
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
        let Self { timeline, index, previews, is_indexed, .. } = self;
        if !index.ended {
            let due = previews.as_ref().map_or(Millis::MAX, |previews| previews.due());
            let is_due = timeline.extend_until(due, work, |step, sim| {
                if *is_indexed {
                    index.observe(step, sim)
                }
            });
            previews.iter_mut().filter(|_| is_due).for_each(|previews| previews.keep(timeline.frontier()));
            if let Some(stop) = timeline.frontier().stopped() {
                index.end(timeline.frontier(), stop);
                if !self.loaded.checks.is_empty() {
                    self.judge_challenge();
                }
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
        let (mut next, end) = (from, from.saturating_add(limit).min(self.index.last.number + 1));
        while let Some(number) = self.index.first_candidate(next, by).filter(|&number| number < end) {
            self.seek(number);
            if self.cursor.counts(&self.index, by, follow) && visit(self.step()).is_break() {
                return;
            }
            next = number + 1;
        }
    }

    /// Shows the simulated events of these times, both included, until `visit` breaks.
    pub fn each_event(&mut self, from: Millis, to: Millis, visit: &mut dyn FnMut(json::Event) -> ControlFlow<()>) {
        match from.checked_sub(1) {
            Some(before) => self.seek(self.index.locate_time(before).number),
            // The nodes register before step 0 is complete.
            None => self.cursor = Cursor::new(&self.timeline),
        }
        let Self { index, cursor, .. } = self;
        while cursor.number < index.last.number && cursor.time <= to {
            let mut events = Vec::new();
            cursor.forward_without_reasons(index, &mut |step, sim| events.extend(Describer::new(sim).events(step)));
            events.extend(cursor.describer().synthetic_step_json(cursor.time, &cursor.content));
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
        Describer::new(self.frontier()).state()
    }

    pub fn state(&mut self, at: &Position) -> Result<json::State, Failure> {
        if *at == Position::End {
            return Ok(self.final_state());
        }
        Ok(Describer::new(&self.exactly_at(at)?).state())
    }

    /// Moves the cursor, and gives the state with the clock at the very time asked for.
    pub(crate) fn exactly_at(&mut self, at: &Position) -> Result<Simulation, Failure> {
        let time = self.go(at, None)?;
        let mut sim = self.cursor.sim.clone();
        // A time stands for the end of its instant, where the FairScheduler's update may follow the last step.
        let goes_on = time > self.cursor.sim.now() || matches!(at, Position::Time(_));
        while goes_on && sim.step_until(time).is_some() {}
        Ok(sim)
    }

    pub(crate) fn simulation_at(&self, moment: Moment) -> Simulation {
        let mut sim = self.timeline.checkpoint(moment);
        self.timeline.seek(&mut sim, moment, u64::MAX);
        sim
    }

    pub(crate) fn seek(&mut self, number: u64) {
        while !self.approach_step(number, &mut { u64::MAX }) {}
    }

    /// Moves the cursor by about `work` steps. True once it is there.
    pub(crate) fn approach_step(&mut self, number: u64, work: &mut u64) -> bool {
        self.cursor.approach(&self.timeline, &self.index, number.min(self.index.last.number), work)
    }

    /// Whether a replay of any part of it, or a trial on its cluster, is over in a moment.
    pub(crate) fn is_quick_to_replay(&self) -> bool {
        self.loaded.scenario.nodes.len() <= 256 && self.frontier().steps() <= 200_000
    }

    /// The cursor's step in words.
    pub(crate) fn step(&self) -> Step {
        let Cursor { number, time, place, ref content, .. } = self.cursor;
        let (caption, (app, node)) = (content.caption(self.cursor.describer()), content.subjects());
        Step {
            number,
            time_ms: time,
            place,
            kind: content.kind(),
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
