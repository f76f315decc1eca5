//! What is kept of a run while it is simulated: enough to number its steps, find any of them again by replay, and
//! draw the timeline.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::{AppId, Event, Input, Millis, NodeId, Timer, Trace};
use yarnscope_formats::{Anchor, Note as Authored};
use yarnscope_sim::{Cause, Scenario, Simulation, Step, Stop, Violation, WaitReason};

use super::Told;
use super::glimpses::Glimpses;
use super::grants::Grants;
use super::overview::horizon;
use super::series::Series;
use crate::ATLAS;
use crate::happening::{input, is_start_up, lead, traces};
use crate::json::{self, matches_event};
use crate::view::{self, KeyMoment, Note, Severity, StepKind};
use crate::words::{INVARIANTS, Words};

/// The most steps between two marks, and the most of the simulator's. They bound a replay with the reasoning on.
const MARK_EVERY: (u64, u64) = (128, 2048);
const MAX_KEY_MOMENTS: usize = 120;
const MAX_VIOLATIONS: usize = 500;
/// Beyond this many, repeats of waits and fruitless searches get no step.
const MAX_NEWS: usize = 20_000;

/// Where a step is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub number: u64,
    /// How many steps the simulator has taken by then.
    pub position: u64,
    pub time: Millis,
    /// The time of the next step, once that is known.
    pub until: Millis,
}

pub(crate) struct Index {
    /// Whether the run is small enough to look at every waiting application after every step.
    pub detailed: bool,
    /// See [`Overview::large`](view::Overview::large).
    pub large: bool,
    pub last: Mark,
    /// The steps that a replay alone would not find, from the start on.
    pub asides: Vec<(Mark, Told)>,
    /// Some of the steps, the last by each whole second among them.
    marks: Vec<Mark>,
    pub notes: Vec<Note>,
    pub key_moments: Vec<KeyMoment>,
    pub violations: Vec<view::Violation>,
    pub series: Series,
    pub grants: Grants,
    pub glimpses: Option<Glimpses>,
    pub ended: bool,
    /// In a long run, what would fill the timeline in its first minutes is spread over this much time.
    span: Millis,
    unplaced: Vec<Authored>,
    firsts: BTreeSet<(StepKind, Option<AppId>, bool)>,
    /// The last reason told for each application, and whether it was its AM's.
    reasons: BTreeMap<AppId, (WaitReason, bool)>,
    fruitless: BTreeSet<(u8, Option<AppId>, Option<NodeId>)>,
}

impl Index {
    pub fn new(start: &Simulation, notes: Vec<Authored>, resource: usize) -> Self {
        let detailed = is_small(start.scenario());
        let mark = Mark { position: start.steps(), ..Mark::default() };
        let mut series = Series::new(resource, detailed);
        series.sample(Words::new(start), true);
        let (scenario, horizon) = (start.scenario(), horizon(start.scenario()));
        let mut index = Self {
            detailed,
            large: has_heat_map(scenario)
                || ATLAS && (start.rm().queues().len() > 13 || scenario.apps.len() > view::MANY_APPS),
            glimpses: has_heat_map(scenario).then(|| Glimpses::new(resource, horizon)),
            span: if detailed { 0 } else { horizon },
            last: mark,
            asides: vec![(mark, Told::Start)],
            marks: vec![mark],
            notes: Vec::new(),
            key_moments: Vec::new(),
            violations: Vec::new(),
            series,
            grants: Grants::new(start.scenario().apps.len()),
            ended: false,
            unplaced: notes,
            firsts: BTreeSet::new(),
            reasons: BTreeMap::new(),
            fruitless: BTreeSet::new(),
        };
        // No step leads up to the waits of a snapshot.
        for app in start.waiting_apps().filter(|_| detailed && scenario.is_snapshot()) {
            index.add_wait(Words::new(start), app);
        }
        index
    }

    /// `sim` is the state after `step`.
    pub fn observe(&mut self, step: &Step, sim: &Simulation) {
        let words = Words::new(sim);
        if is_start_up(step) && self.last.number == 0 {
            self.last.position = sim.steps();
            (self.asides[0].0, self.marks[0]) = (self.last, self.last);
            return self.series.sample(words, false);
        }
        self.place_timed_notes(step.time, step.index);
        let lead = lead(step);
        if let Some((happening, kind)) = lead {
            self.count(sim.steps(), step.time);
            self.grants.observe(words, step, self.last.number);
            self.series.sample(words, false);
            self.glimpses.iter_mut().filter(|_| ATLAS).for_each(|glimpses| glimpses.observe(words));
            self.mark_first(words, kind, happening.app(), step);
        }
        self.place_event_notes(sim, lead.is_some(), &|| words.events(step));
        for violation in step.violations.iter().filter(|violation| is_notable(violation)) {
            self.add_violation(words, violation);
        }
        if self.asides.len() < MAX_NEWS {
            self.add_fruitless(words, step);
            // Until the FairScheduler's next update, a newcomer has neither share nor demand.
            let fair = words.rm.config().fair().is_some();
            let updated = matches!(input(step), Some(Input::Tick(Timer::FairUpdate)));
            match lead {
                Some((_, StepKind::Submit | StepKind::Ask)) if fair && self.detailed => {}
                _ if self.detailed && (updated || lead.is_some()) => {
                    words.rm.apps().for_each(|app| self.add_wait(words, app.id))
                }
                Some((happening, StepKind::Submit)) => {
                    happening.app().into_iter().for_each(|app| self.add_wait(words, app))
                }
                _ => {}
            }
        }
    }

    pub fn end(&mut self, sim: &Simulation, stop: Stop) {
        let limit = if stop == Stop::Idle { Millis::MAX } else { sim.now().saturating_add(1) };
        self.place_timed_notes(limit, sim.steps());
        self.add_aside(sim.steps(), sim.now().max(self.last.time), Told::End(stop));
        self.series.sample(Words::new(sim), true);
        self.ended = true;
    }

    pub fn aside(&self, number: u64) -> Option<&(Mark, Told)> {
        self.asides.binary_search_by_key(&number, |(mark, _)| mark.number).ok().map(|found| &self.asides[found])
    }

    /// The numbers of the key moments, the first and last steps among them, in no order.
    pub fn key_steps(&self) -> impl Iterator<Item = u64> {
        let notes = self.notes.iter().map(|note| note.step);
        self.key_moments.iter().map(|moment| moment.step).chain(notes).chain([0, self.last.number])
    }

    /// The last mark that is not after this step.
    pub fn mark_by_number(&self, number: u64) -> Mark {
        self.marks[self.marks.partition_point(|mark| mark.number <= number) - 1]
    }

    pub fn mark_by_time(&self, time: Millis) -> Mark {
        self.marks[self.marks.partition_point(|mark| mark.time <= time) - 1]
    }

    fn count(&mut self, position: u64, time: Millis) {
        let (before, marked) = (Mark { until: time, ..self.last }, self.marks[self.marks.len() - 1]);
        if marked.number == before.number {
            self.marks.pop();
        }
        if marked.number == before.number || before.time.div_ceil(1000) < time.div_ceil(1000) {
            self.marks.push(before);
        }
        self.last = Mark { number: before.number + 1, position, time, until: time };
        if self.last.number >= marked.number + MARK_EVERY.0 || position >= marked.position + MARK_EVERY.1 {
            self.marks.push(self.last);
        }
    }

    fn add_aside(&mut self, position: u64, time: Millis, told: Told) {
        self.count(position, time);
        self.asides.push((self.last, told));
    }

    fn add_news(&mut self, words: Words, told: Told) {
        self.add_aside(words.sim.steps(), words.sim.now(), told.clone());
        self.place_event_notes(words.sim, true, &|| words.aside_json(words.sim.now(), &told).into_iter().collect());
    }

    fn add_wait(&mut self, words: Words, app: AppId) {
        let Some(wait) = words.sim.wait(app).filter(|wait| !wait.reason().is_refusal()) else { return };
        let reason = (wait.reason(), wait.diagnosis().is_some_and(|diagnosis| diagnosis.for_am));
        // A reservation's own step has said why.
        let reserving =
            words.sim.steps() > 0 && words.attempt(app).is_some_and(|attempt| !attempt.reserved().is_zero());
        if reason.0 != WaitReason::Turn && self.reasons.insert(app, reason) != Some(reason) && !reserving {
            self.add_news(words, Told::Waiting(app));
        }
    }

    fn add_fruitless(&mut self, words: Words, step: &Step) {
        // A renewal matters only where it can keep a scan from other nodes.
        let scans = words.rm.config().capacity().is_some_and(|capacity| capacity.multi_node_placement);
        for trace in traces(step) {
            let key = match *trace {
                Trace::ProposalRefused { app, node, .. } => (0, Some(app), Some(node)),
                Trace::ReservationRenewed { container, .. } if scans => {
                    (1, Some(container.id.app()), Some(container.node))
                }
                Trace::PreemptionRound(ref round) if words.disappoints(round) => (2, None, None),
                _ => continue,
            };
            if self.fruitless.insert(key) {
                self.add_news(words, Told::Fruitless(trace.clone(), Box::new(step.clone())));
            }
        }
    }

    fn add_violation(&mut self, words: Words, violation: &Violation) {
        let crowding = |last: &view::Violation| violation.time < last.time_ms + self.span / 400;
        let listed = self.violations.len();
        if listed >= MAX_VIOLATIONS || listed >= MAX_VIOLATIONS / 5 && self.violations.last().is_some_and(crowding) {
            return;
        }
        self.add_aside(words.sim.steps(), violation.time, Told::Violation(violation.clone()));
        let invariant = violation.invariant();
        let label = INVARIANTS.iter().find(|(name, ..)| *name == invariant).map_or(invariant, |(.., label)| label);
        self.add_key_moment(StepKind::Violation, label.into());
        self.violations.push(view::Violation {
            invariant: invariant.into(),
            cause: violation.cause.name().into(),
            severity: if violation.by_design() { Severity::Warning } else { Severity::Error },
            step: self.last.number,
            time_ms: violation.time,
            message: words.violation_message(violation),
        });
        self.place_notes(words.sim, true, &[words.violation_json(violation)]);
    }

    /// The first time that something of note befalls an application is a key moment.
    fn mark_first(&mut self, words: Words, kind: StepKind, app: Option<AppId>, step: &Step) {
        let fulfils = |event: &Event| matches!(event, Event::Allocated { from_reservation: true, .. });
        let verb = match kind {
            StepKind::Submit if self.detailed => "submitted",
            StepKind::Finish if self.detailed => "done",
            StepKind::Allocate if self.detailed && step.events.iter().any(fulfils) => "fulfilled",
            StepKind::Reserve if self.detailed => "reserves",
            StepKind::Reject => "rejected",
            StepKind::Mark => "marked",
            StepKind::Preempt => "preempted",
            StepKind::Kill => "killed",
            StepKind::Fail => "failure",
            StepKind::Node => "cluster changes",
            StepKind::Refresh => "refresh",
            _ => return,
        };
        let crowding = || {
            let mut recent = self.key_moments.iter().rev().take_while(|last| step.time < last.time_ms + self.span / 24);
            app.is_some() && recent.any(|last| last.kind == kind)
        };
        let room = self.key_moments.len() < MAX_KEY_MOMENTS + self.violations.len();
        // To lose an AM is news even after its tasks.
        let am = matches!(kind, StepKind::Mark | StepKind::Preempt)
            && lead(step).and_then(|(lead, _)| lead.container()).is_some_and(|container| container.is_am);
        if room && !crowding() && (app.is_none() || self.firsts.insert((kind, app, am))) {
            let whose = if am { "'s AM" } else { "" };
            self.add_key_moment(kind, app.map_or(verb.into(), |app| format!("{}{whose} {verb}", words.app(app))));
        }
    }

    fn add_key_moment(&mut self, kind: StepKind, label: String) {
        self.key_moments.push(KeyMoment { step: self.last.number, time_ms: self.last.time, kind, label });
    }

    /// Places the notes on instants before `now`, all of whose steps are among the first `position`.
    fn place_timed_notes(&mut self, now: Millis, position: u64) {
        loop {
            let times = self.unplaced.iter().enumerate().filter_map(|(index, note)| match note.anchor {
                Anchor::Time(time) if time < now => Some((time, index)),
                _ => None,
            });
            let Some((time, index)) = times.min() else { return };
            if self.last.time < time {
                self.add_aside(position, time, Told::Note);
            }
            self.place(index);
        }
    }

    fn place_event_notes(&mut self, sim: &Simulation, told: bool, events: &dyn Fn() -> Vec<json::Event>) {
        if self.unplaced.iter().any(|note| matches!(note.anchor, Anchor::Event { .. })) {
            // A violation's notes go with its own step.
            let events: Vec<_> = events().into_iter().filter(|event| event.invariant.is_none()).collect();
            self.place_notes(sim, told, &events);
        }
    }

    /// `told` is whether the last step is the one with these events.
    fn place_notes(&mut self, sim: &Simulation, mut told: bool, events: &[json::Event]) {
        let mut index = 0;
        while let Some(note) = self.unplaced.get_mut(index) {
            if let Anchor::Event { pattern, from, nth } = &mut note.anchor
                && sim.now() >= *from
            {
                *nth = nth.saturating_sub(events.iter().filter(|event| matches_event(pattern, event)).count() as u32);
                if *nth == 0 {
                    if !std::mem::replace(&mut told, true) {
                        self.add_aside(sim.steps(), sim.now(), Told::Note);
                    }
                    self.place(index);
                    continue;
                }
            }
            index += 1;
        }
    }

    fn place(&mut self, index: usize) {
        let Authored { id, text, .. } = self.unplaced.remove(index);
        self.notes.push(Note { id, text, step: self.last.number, time_ms: self.last.time });
    }

    /// Notes whose moment has not come.
    pub fn unplaced(&self) -> &[Authored] {
        &self.unplaced
    }
}

/// Whether its nodes are more than a stage holds.
pub(crate) fn has_heat_map(scenario: &Scenario) -> bool {
    ATLAS && scenario.nodes.len() > view::Window::ROWS as usize
}

fn is_small(scenario: &Scenario) -> bool {
    scenario.nodes.len() <= 64 && scenario.apps.len() <= 64
}

/// Some excesses come with every busy queue, and are not worth a step.
pub(crate) fn is_notable(violation: &Violation) -> bool {
    !matches!(violation.cause, Cause::FirstAmAlwaysStarts | Cause::LastGrantOvershoots | Cause::ShareShrank)
}
