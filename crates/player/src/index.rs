//! What is kept of a run while it is simulated: enough to number its steps, find any of them again by replay, and
//! draw the timeline.

use std::collections::BTreeSet;

use yarnscope_core::{AppId, Event, Input, Millis, NodeId, PreemptionRound, Timer, Trace};
use yarnscope_explain::describe::{Describer, INVARIANTS, is_notable};
use yarnscope_explain::frame::has_heat_map;
use yarnscope_explain::json::EventType;
use yarnscope_explain::step_event::{headline_event, input, is_start_up, preemption_round, traces};
use yarnscope_explain::{StepContent, json};
use yarnscope_formats::{Anchor, Loaded, Note as AuthoredNote};
use yarnscope_sim::{Arrival, Scenario, Simulation, Step, Stop, Violation, WaitReason};
use yarnscope_view::{self as view, Granularity, KeyMoment, Note, Severity, StepKind};

use super::grants::Grants;
use super::overview::horizon;
use super::series::Series;
use crate::matching::matches_event;

/// The most steps between two located steps, and the most of the simulator's. They bound a replay with the reasoning on.
const LOCATE_EVERY: (u64, u64) = (128, 2048);
const MAX_KEY_MOMENTS: usize = 120;
const MAX_VIOLATIONS: usize = 500;
/// Beyond this many, repeats of waits and failed searches get no step.
const MAX_SYNTHETIC_STEPS: usize = 20_000;

/// Where a step is in the simulation. Only some steps are located, and the rest are found by replay from those.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepLocation {
    pub number: u64,
    /// How many steps the simulator has taken by then.
    pub position: u64,
    pub time: Millis,
    /// Its place among the steps of its instant, from 1.
    pub place: u64,
    /// The time of the next step, once that is known.
    pub until: Millis,
}

pub(crate) struct Index {
    /// Whether the run is small enough to look at every waiting application after every step.
    pub detailed: bool,
    /// See [`Overview::large`](view::Overview::large).
    pub large: bool,
    pub last: StepLocation,
    /// The steps that a replay alone would not find, from the start on.
    pub synthetic_steps: Vec<(StepLocation, StepContent)>,
    /// Some of the steps, the last by each whole second among them.
    locations: Vec<StepLocation>,
    pub notes: Vec<Note>,
    pub key_moments: Vec<KeyMoment>,
    pub violations: Vec<view::Violation>,
    pub series: Series,
    pub grants: Grants,
    pub ended: bool,
    /// In a long run, what would fill the timeline in its first minutes is spread over this much time.
    span: Millis,
    unplaced: Vec<AuthoredNote>,
    notes_until: Millis,
    /// Each change in the preemption monitor's latest round with victims, by the first step that follows it.
    rounds: Vec<(u64, Option<PreemptionRound>)>,
    firsts: Vec<(StepKind, Option<AppId>, bool)>,
    /// The last reason shown for each application, and whether it was its AM's.
    reasons: Vec<Option<(WaitReason, bool)>>,
    /// Those that have had a step already.
    failed_search: BTreeSet<(EventType, Option<AppId>, Option<NodeId>)>,
}

impl Index {
    pub fn new(start: &Simulation, loaded: &Loaded, resource: usize) -> Self {
        let crowd = crowd(start.scenario());
        let detailed = start.scenario().nodes.len() <= 64 && crowd <= 64;
        let location = StepLocation { position: start.steps(), place: 1, ..StepLocation::default() };
        let mut series = Series::new(resource, detailed && start.rm().queue_count() <= 64);
        series.sample(Describer::new(start), true);
        let (scenario, horizon) = (start.scenario(), horizon(start.scenario()));
        let mut index = Self {
            detailed,
            large: has_heat_map(scenario) || (start.rm().queues().len() > 13 || crowd > view::MANY_APPS),
            span: if detailed { 0 } else { horizon },
            last: location,
            synthetic_steps: vec![(location, StepContent::Start)],
            locations: vec![location],
            notes: Vec::new(),
            key_moments: Vec::new(),
            violations: Vec::new(),
            series,
            grants: Grants::new(start.scenario().apps.len()),
            ended: false,
            unplaced: loaded.notes.clone(),
            notes_until: loaded.notes_until.unwrap_or(Millis::MAX),
            rounds: Vec::new(),
            firsts: Vec::new(),
            reasons: vec![None; scenario.apps.len()],
            failed_search: BTreeSet::new(),
        };
        // No step leads up to the waits of a snapshot.
        for app in start.waiting_apps().filter(|_| detailed && scenario.is_snapshot()) {
            index.add_wait(Describer::new(start), app);
        }
        index
    }

    /// `sim` is the state after `step`.
    pub fn observe(&mut self, step: &Step, sim: &Simulation) {
        let describer = Describer::new(sim);
        if is_start_up(step) && self.last.number == 0 {
            self.last.position = sim.steps();
            (self.synthetic_steps[0].0, self.locations[0]) = (self.last, self.last);
            return self.series.sample(describer, false);
        }
        self.place_timed_notes(step.time, step.index);
        if step.time >= self.notes_until {
            self.unplaced.clear();
        }
        self.keep_round(step);
        let headline_event = headline_event(step);
        if let Some((step_event, kind)) = headline_event {
            self.count(sim.steps(), step.time);
            self.grants.observe(describer, step, self.last.number);
            self.series.sample(describer, false);
            self.add_if_first(describer, kind, step_event.app(), step);
        }
        self.place_event_notes(sim, headline_event.is_some(), &|| describer.events(step));
        for violation in step.violations.iter().filter(|violation| is_notable(violation)) {
            self.add_violation(describer, violation);
        }
        if self.synthetic_steps.len() < MAX_SYNTHETIC_STEPS {
            self.add_failed_searches(describer, step);
            // Until the FairScheduler's next update, a newcomer has neither share nor demand.
            let fair = describer.rm.config().fair().is_some();
            let updated = matches!(input(step), Some(Input::Tick(Timer::FairUpdate)));
            match headline_event {
                Some((_, StepKind::Submit | StepKind::Ask)) if fair && self.detailed => {}
                _ if self.detailed && (updated || headline_event.is_some()) => {
                    describer.rm.apps().for_each(|app| self.add_wait(describer, app.id))
                }
                Some((step_event, StepKind::Submit)) => {
                    step_event.app().into_iter().for_each(|app| self.add_wait(describer, app))
                }
                _ => {}
            }
        }
    }

    pub fn end(&mut self, sim: &Simulation, stop: Stop) {
        self.place_timed_notes(if stop == Stop::Idle { Millis::MAX } else { sim.now() }, sim.steps());
        self.add_synthetic_step(sim.steps(), sim.now().max(self.last.time), StepContent::End(stop));
        // A note on the last moment goes with the end.
        self.place_timed_notes(sim.now().saturating_add(1), sim.steps());
        self.series.sample(Describer::new(sim), true);
        self.ended = true;
    }

    fn keep_round(&mut self, step: &Step) {
        let round = match preemption_round(step) {
            Some(round) => Some(round).filter(|round| !round.victims.is_empty()),
            // A refresh may have stopped the monitor.
            None if step.events.iter().any(|event| matches!(event, Event::QueuesRefreshed)) => None,
            None => return,
        };
        if round != self.round_at(u64::MAX) {
            self.rounds
                .push((self.last.number + 1, round.filter(|_| self.rounds.len() < MAX_SYNTHETIC_STEPS).cloned()));
        }
    }

    pub fn round_at(&self, number: u64) -> Option<&PreemptionRound> {
        self.rounds.iter().rfind(|&&(first, _)| first <= number)?.1.as_ref()
    }

    pub fn synthetic_step(&self, number: u64) -> Option<&(StepLocation, StepContent)> {
        self.synthetic_steps
            .binary_search_by_key(&number, |(location, _)| location.number)
            .ok()
            .map(|found| &self.synthetic_steps[found])
    }

    /// The numbers of the key moments, the first and last steps among them, in no order.
    pub fn key_steps(&self) -> impl Iterator<Item = u64> {
        let notes = self.notes.iter().map(|note| note.step);
        self.key_moments.iter().map(|moment| moment.step).chain(notes).chain([0, self.last.number])
    }

    /// The first step from `from` on that may count for one who steps in this way.
    pub fn first_candidate(&self, from: u64, by: Granularity) -> Option<u64> {
        if by == Granularity::KeyMoment { self.key_steps().filter(|&key| key >= from).min() } else { Some(from) }
    }

    /// The last located step that is not after this step.
    pub fn locate_step(&self, number: u64) -> StepLocation {
        self.locations[self.locations.partition_point(|location| location.number <= number) - 1]
    }

    pub fn locate_time(&self, time: Millis) -> StepLocation {
        self.locations[self.locations.partition_point(|location| location.time <= time) - 1]
    }

    fn count(&mut self, position: u64, time: Millis) {
        let (before, located) = (StepLocation { until: time, ..self.last }, self.locations[self.locations.len() - 1]);
        if located.number == before.number {
            self.locations.pop();
        }
        if located.number == before.number || before.time.div_ceil(1000) < time.div_ceil(1000) {
            self.locations.push(before);
        }
        let place = if time == before.time { before.place + 1 } else { 1 };
        self.last = StepLocation { number: before.number + 1, position, time, place, until: time };
        if self.last.number >= located.number + LOCATE_EVERY.0 || position >= located.position + LOCATE_EVERY.1 {
            self.locations.push(self.last);
        }
    }

    fn add_synthetic_step(&mut self, position: u64, time: Millis, content: StepContent) {
        self.count(position, time);
        self.synthetic_steps.push((self.last, content));
    }

    fn add_first_occurrence(&mut self, describer: Describer, content: StepContent) {
        self.add_synthetic_step(describer.sim.steps(), describer.sim.now(), content.clone());
        self.place_event_notes(describer.sim, true, &|| {
            describer.synthetic_step_json(describer.sim.now(), &content).into_iter().collect()
        });
    }

    fn add_wait(&mut self, describer: Describer, app: AppId) {
        let Some(wait) = describer.sim.wait(app).filter(|wait| !wait.reason().is_refusal()) else { return };
        let reason = (wait.reason(), wait.diagnosis().is_some_and(|diagnosis| diagnosis.for_am));
        // A reservation's own step has said why.
        let reserving =
            describer.sim.steps() > 0 && describer.attempt(app).is_some_and(|attempt| !attempt.reserved().is_zero());
        if reason.0 != WaitReason::Turn && self.reasons[app.index()].replace(reason) != Some(reason) && !reserving {
            self.add_first_occurrence(describer, StepContent::Waiting(app));
        }
    }

    fn add_failed_searches(&mut self, describer: Describer, step: &Step) {
        // A renewal matters only where it can keep a scan from other nodes.
        let scans = describer.rm.config().capacity().is_some_and(|capacity| capacity.multi_node_placement);
        for trace in traces(step) {
            let key = match *trace {
                Trace::ProposalRefused { app, node, .. } => (EventType::ProposalRefused, Some(app), Some(node)),
                Trace::ReservationRenewed { container, .. } if scans => {
                    (EventType::ReservationRenewed, Some(container.id.app()), Some(container.node))
                }
                Trace::PreemptionRound(ref round) if describer.disappoints(round) => {
                    (EventType::PreemptionIdle, None, None)
                }
                _ => continue,
            };
            if self.failed_search.insert(key) {
                self.add_first_occurrence(describer, StepContent::FailedSearch(trace.clone(), Box::new(step.clone())));
            }
        }
    }

    fn add_violation(&mut self, describer: Describer, violation: &Violation) {
        let crowding = |last: &view::Violation| violation.time < last.time_ms + self.span / 400;
        let listed = self.violations.len();
        if listed >= MAX_VIOLATIONS || listed >= MAX_VIOLATIONS / 5 && self.violations.last().is_some_and(crowding) {
            return;
        }
        self.add_synthetic_step(describer.sim.steps(), violation.time, StepContent::Violation(violation.clone()));
        let invariant = violation.invariant();
        let label = INVARIANTS.iter().find(|(name, ..)| *name == invariant).map_or(invariant, |(.., label)| label);
        self.add_key_moment(StepKind::Violation, label.into());
        self.violations.push(view::Violation {
            invariant: invariant.into(),
            cause: violation.cause.into_str().into(),
            severity: if violation.by_design() { Severity::Warning } else { Severity::Error },
            step: self.last.number,
            time_ms: violation.time,
            message: describer.violation_message(violation),
        });
        self.place_notes(describer.sim, true, &[describer.violation_json(violation)]);
    }

    /// The first time that something notable happens to an application is a key moment.
    fn add_if_first(&mut self, describer: Describer, kind: StepKind, app: Option<AppId>, step: &Step) {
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
        // The loss of an AM is a key moment even after that of its tasks.
        let am = matches!(kind, StepKind::Mark | StepKind::Preempt)
            && headline_event(step)
                .and_then(|(headline_event, _)| headline_event.container())
                .is_some_and(|container| container.is_am);
        if room && !crowding() && (app.is_none() || !self.firsts.contains(&(kind, app, am))) {
            self.firsts.push((kind, app, am));
            let whose = if am { "'s AM" } else { "" };
            self.add_key_moment(kind, app.map_or(verb.into(), |app| format!("{}{whose} {verb}", describer.app(app))));
        }
    }

    fn add_key_moment(&mut self, kind: StepKind, label: String) {
        self.key_moments.push(KeyMoment { step: self.last.number, time_ms: self.last.time, kind, label });
    }

    /// Places the notes on instants before `now`, all of whose steps are among the first `position`.
    fn place_timed_notes(&mut self, now: Millis, position: u64) {
        loop {
            let times = self.unplaced.iter().enumerate().filter_map(|(index, note)| match note.anchor {
                Anchor::Time(time) if time < now.min(self.notes_until) => Some((time, index)),
                _ => None,
            });
            let Some((time, index)) = times.min() else { return };
            if self.last.time < time {
                self.add_synthetic_step(position, time, StepContent::Note);
            }
            self.place(index);
        }
    }

    fn place_event_notes(&mut self, sim: &Simulation, content: bool, events: &dyn Fn() -> Vec<json::Event>) {
        if self.unplaced.iter().any(|note| matches!(note.anchor, Anchor::Event { .. })) {
            // A violation's notes go with its own step.
            let events: Vec<_> = events().into_iter().filter(|event| event.invariant.is_none()).collect();
            self.place_notes(sim, content, &events);
        }
    }

    /// `content` is whether the last step is the one with these events.
    fn place_notes(&mut self, sim: &Simulation, mut content: bool, events: &[json::Event]) {
        let mut index = 0;
        while let Some(note) = self.unplaced.get_mut(index) {
            if let Anchor::Event { pattern, from, nth } = &mut note.anchor
                && sim.now() >= *from
            {
                *nth = nth.saturating_sub(events.iter().filter(|event| matches_event(pattern, event)).count() as u32);
                if *nth == 0 {
                    if !std::mem::replace(&mut content, true) {
                        self.add_synthetic_step(sim.steps(), sim.now(), StepContent::Note);
                    }
                    self.place(index);
                    continue;
                }
            }
            index += 1;
        }
    }

    fn place(&mut self, index: usize) {
        let AuthoredNote { id, text, .. } = self.unplaced.remove(index);
        self.notes.push(Note { id, text, step: self.last.number, time_ms: self.last.time });
    }

    /// Notes whose moment has not come.
    pub fn unplaced(&self) -> &[AuthoredNote] {
        &self.unplaced
    }
}

/// The most applications that arrive within ten minutes. Beyond a thousand, all count.
fn crowd(scenario: &Scenario) -> usize {
    if scenario.apps.len() > 1000 {
        return scenario.apps.len();
    }
    let times: Vec<Millis> =
        scenario.apps.iter().map(|app| if let Arrival::At(time) = app.arrival { time } else { 0 }).collect();
    times
        .iter()
        .map(|&from| times.iter().filter(|time| (from..from + 600_000).contains(time)).count())
        .max()
        .unwrap_or(0)
}
