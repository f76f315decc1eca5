//! Builds the frame for one step.

mod apps;
mod decision;
mod figures;
mod heat_map;
mod kept;
mod motion;
mod nodes;
mod queues;
mod victims;

pub use kept::KeptMoment;
pub use queues::LONG_TREE;
use yarnscope_core::{AppId, Event, Input, Millis, PreemptionRound, Resource, Timer};
use yarnscope_sim::Scenario;
use yarnscope_view::units::{clock, listed_amount};
use yarnscope_view::{ContainerState, Frame, InvariantRow, Lifecycle, Page, Severity, StepKind, View, Window};

use crate::StepContent;
use crate::describe::{Describer, INVARIANTS, container_state, is_notable};
use crate::step_event::{StepEvent, headline_event, input, step_events};

/// The invariants that are listed even while they hold.
const ALWAYS_LISTED: usize = 5;
/// The most rows that a window may ask for.
const MAX_ROWS: u32 = 20_000;

/// What the parts of a frame are drawn from.
pub struct FrameBuilder<'a> {
    pub describer: Describer<'a>,
    pub content: &'a StepContent,
    pub view: &'a View,
    pub follow: Option<AppId>,
    pub selected: Option<AppId>,
    /// See [`Overview::large`](yarnscope_view::Overview::large).
    pub large: bool,
    /// The type of resource shown.
    pub kind: usize,
    /// The preemption monitor's latest round, if that chose victims.
    pub standing_round: Option<&'a PreemptionRound>,
}

/// Whether the scenario has more nodes than a stage holds.
pub fn has_heat_map(scenario: &Scenario) -> bool {
    scenario.nodes.len() > Window::ROWS as usize
}

impl FrameBuilder<'_> {
    /// Leaves out the [heat map](Self::heat), and what takes the rest of the run to know: the step's number, the notes and the wait.
    pub fn build(&self, time_ms: Millis) -> Frame {
        let describer = self.describer;
        let mut nodes = self.nodes();
        let is_order_stale = self.add_turns(&mut nodes.items);
        let apps = self.apps(&nodes.items);
        let config = describer.rm.config();
        Frame {
            time_ms,
            resource: describer.resource_kind(self.kind),
            activity: self.activity(),
            queues: self.queues(&apps.items),
            apps,
            nodes,
            scan: self.scan(),
            is_order_stale,
            victims: self.victims(),
            preempts: config.fair().is_some_and(|fair| fair.settings.preemption.enabled)
                || config.capacity().is_some_and(|capacity| capacity.preemption.is_some()),
            multi_node: config.capacity().map(|capacity| capacity.multi_node_placement),
            motions: self.motions(),
            lifecycle: self.lifecycle(),
            invariants: self.invariants(),
            ..Frame::default()
        }
    }

    fn amount(&self, amounts: Resource) -> i64 {
        amounts[self.kind]
    }

    fn text(&self, amount: i64) -> String {
        match self.large {
            true => listed_amount(&self.describer.rm.config().resource_types[self.kind], amount),
            false => self.describer.amount(self.kind, amount),
        }
    }

    fn activity(&self) -> String {
        let Some(input) = self.content.step().and_then(input) else { return String::new() };
        match (self.content.kind(), self.content.subjects().0, input) {
            (_, _, Input::Tick(Timer::PreemptionMonitor)) => "preemption monitor".into(),
            (StepKind::Allocate | StepKind::Reserve | StepKind::Wait, Some(app), _) => {
                format!("placing {}", self.describer.app(app))
            }
            (_, _, Input::NodeHeartbeat(beat)) => format!("heartbeat from {}", self.describer.node(beat.node)),
            (_, _, Input::Allocate(call)) => format!("heartbeat from {}", self.describer.app(call.attempt.app)),
            (_, _, Input::Submit(submission)) => format!("admitting {}", self.describer.app(submission.app)),
            _ => String::new(),
        }
    }

    fn lifecycle(&self) -> Option<Lifecycle> {
        use ContainerState::*;
        let step = if let StepContent::Step(step) = self.content { Some(step) } else { None };
        let chosen = self.view.container.as_deref().and_then(|id| self.describer.find_container(id));
        let id = chosen.or_else(|| headline_event(step?)?.0.container_id())?;
        let present = self.describer.booked(id).map(|container| container.state);
        let (mut state, mut from, mut invalid) = (present.map(container_state), None, None);
        for step_event in
            step.into_iter().flat_map(step_events).filter(|step_event| step_event.container_id() == Some(id))
        {
            let (left, reached) = match step_event {
                StepEvent::Rm(Event::Reserved { .. }) => (New, Reserved),
                StepEvent::Rm(Event::Unreserved { .. }) => (Reserved, Released),
                StepEvent::Rm(Event::Allocated { from_reservation: true, .. }) => (Reserved, Allocated),
                StepEvent::Rm(Event::Allocated { .. }) => (New, Allocated),
                StepEvent::Rm(Event::Acquired { .. }) => (Allocated, Acquired),
                StepEvent::Rm(Event::Launched { .. }) => (Acquired, Running),
                StepEvent::Rm(Event::Ended { from, cause, .. }) => {
                    (container_state(*from), container_state(cause.state()))
                }
                StepEvent::Rm(Event::DeadContainerDelivered { .. }) => {
                    (state, invalid) = (Some(Killed), Some(Acquired));
                    continue;
                }
                _ => continue,
            };
            (from, state) = (Some(left), Some(reached));
        }
        let container = self.describer.container_id(id);
        Some(Lifecycle { container, app: id.app().0, state: state?, from, invalid_event: invalid })
    }

    fn invariants(&self) -> Vec<InvariantRow> {
        let sim = self.describer.sim;
        let notable = sim.violations().iter().filter(|found| is_notable(found));
        let notable: Vec<_> = notable.map(|found| (found.invariant(), found)).collect();
        let rows = INVARIANTS.iter().enumerate().filter_map(|(place, &(id, title, _))| {
            let episodes = || notable.iter().filter(|(invariant, _)| *invariant == id).map(|&(_, found)| found);
            let latest = episodes().next_back();
            let ongoing = episodes().rev().take(100).find(|violation| sim.is_ongoing(violation));
            (place < ALWAYS_LISTED || latest.is_some()).then(|| InvariantRow {
                id: id.into(),
                title: title.into(),
                broken: ongoing.map(|violation| {
                    format!("Since {}: {}", clock(violation.time), self.describer.violation(violation).headline)
                }),
                severity: if latest.is_some_and(|found| found.by_design()) {
                    Severity::Warning
                } else {
                    Severity::Error
                },
                episodes: episodes().count() as u32,
            })
        });
        rows.collect()
    }
}

/// Builds rows only for the part of the list that is in the window.
pub fn page<Id, Row>(window: &Window, ids: Vec<Id>, row: impl FnMut(Id) -> Row) -> Page<Row> {
    let total = ids.len() as u32;
    let first = window.first.min(total);
    let items = ids.into_iter().skip(first as usize).take(window.count.min(MAX_ROWS) as usize).map(row).collect();
    Page { first, total, items }
}

pub fn is_found(window: &Window, name: &str) -> bool {
    let wanted = window.search.as_bytes();
    wanted.is_empty() || name.as_bytes().windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(wanted))
}
