//! Builds the frame for the cursor's step.

pub(crate) mod heat;
mod motion;
mod nodes;
mod queues;

use yarnscope_core::{AppId, Event, Input, Resource, Timer};

use crate::happening::{Happening, happenings, input, lead};
use crate::run::index::{has_heat_map, is_notable};
use crate::run::{Told, resource_kind};
use crate::units::rough_amount;
use crate::view::{Failure, Frame, InvariantRow, Lifecycle, Page, Position, Severity, StepKind, View, Window};
use crate::words::{INVARIANTS, Words, container_state};
use crate::{ATLAS, Run};

/// The invariants that are listed even while they hold.
const ALWAYS_LISTED: usize = 5;
/// The most rows that a window may ask for.
const MAX_ROWS: u32 = 20_000;

/// What the parts of a frame are drawn from.
struct Scene<'a> {
    words: Words<'a>,
    told: &'a Told,
    view: &'a View,
    follow: Option<AppId>,
    selected: Option<AppId>,
    large: bool,
    /// The type of resource shown.
    kind: usize,
}

impl Run {
    pub fn frame(&mut self, at: &Position, view: &View) -> Result<Frame, Failure> {
        let follow = self.known_app(view.follow);
        let time_ms = self.go(at, follow)?;
        let (words, told, number) = (self.cursor.words(), &self.cursor.told, self.cursor.number);
        let chosen = view.resource.map(usize::from).filter(|&kind| kind < words.rm.config().resource_types.len());
        let (selected, large) = (self.known_app(view.selected).or(follow), ATLAS && self.index.large);
        let scene = Scene { words, told, view, follow, selected, large, kind: chosen.unwrap_or(self.resource) };
        let heat = has_heat_map(words.scenario).then(|| scene.heat(time_ms).into());
        let nodes = scene.nodes();
        let apps = scene.apps(&nodes.items);
        let queues = scene.queues(&apps.items);
        let wait = match selected {
            Some(app) => self.wait(words, app),
            // Among thousands of steps a second, the oldest wait stays long enough to be read.
            None if heat.is_some() => words.sim.waiting_apps().find_map(|app| self.wait(words, app)),
            None => {
                // A wait in a queue that is below its guarantee is the more telling one.
                let (owed, others): (Vec<_>, Vec<_>) =
                    apps.items.iter().filter(|row| row.asks.iter().any(|ask| ask.outstanding > 0)).partition(|row| {
                        queues.items.iter().any(|queue| Some(queue.id) == row.queue && queue.used < queue.guarantee)
                    });
                let listed = owed.into_iter().chain(others);
                told.parties()
                    .0
                    .into_iter()
                    .chain(self.first_waiters.first().copied())
                    .chain(listed.map(|row| AppId(row.id)))
                    .chain(words.sim.waiting_apps())
                    .find_map(|app| self.wait(words, app))
            }
        };
        Ok(Frame {
            step: self.step(),
            time_ms,
            last: number == self.index.last.number,
            note: self.index.notes.iter().rfind(|note| note.step <= number).cloned(),
            resource: resource_kind(words, scene.kind),
            activity: scene.activity(),
            queues,
            apps,
            nodes,
            heat,
            scan: scene.scan(),
            victims: scene
                .round()
                .map_or(Vec::new(), |round| round.victims.iter().map(|&id| words.container_id(id)).collect()),
            motions: scene.motions(),
            lifecycle: scene.lifecycle(),
            wait,
            invariants: scene.invariants(),
        })
    }
}

impl Scene<'_> {
    fn amount(&self, amounts: Resource) -> i64 {
        amounts[self.kind]
    }

    fn text(&self, amount: i64) -> String {
        match ATLAS && self.large {
            true => rough_amount(&self.words.rm.config().resource_types[self.kind], amount),
            false => self.words.amount(self.kind, amount),
        }
    }

    fn activity(&self) -> String {
        let Some(input) = self.told.step().and_then(input) else { return String::new() };
        match (self.told.kind(), self.told.parties().0, input) {
            (_, _, Input::Tick(Timer::PreemptionMonitor)) => "preemption monitor".into(),
            (StepKind::Allocate | StepKind::Reserve | StepKind::Wait, Some(app), _) => {
                format!("placing {}", self.words.app(app))
            }
            (_, _, Input::NodeHeartbeat(beat)) => format!("heartbeat from {}", self.words.node(beat.node)),
            (_, _, Input::Allocate(call)) => format!("heartbeat from {}", self.words.app(call.attempt.app)),
            (_, _, Input::Submit(submission)) => format!("admitting {}", self.words.app(submission.app)),
            _ => String::new(),
        }
    }

    fn lifecycle(&self) -> Option<Lifecycle> {
        let step = if let Told::Step(step) = self.told { Some(step) } else { None };
        let chosen = self.view.container.as_deref().and_then(|id| self.words.find_container(id));
        let id = chosen.or_else(|| lead(step?)?.0.container_id())?;
        let books = self.words.booked(id).map(|container| container.state);
        let (mut state, mut from, mut invalid) = (books.map(container_state), None, None);
        for happening in step.into_iter().flat_map(happenings).filter(|happening| happening.container_id() == Some(id))
        {
            let (left, reached) = match happening {
                Happening::Rm(Event::Reserved { .. }) => ("NEW", "RESERVED"),
                Happening::Rm(Event::Unreserved { .. }) => ("RESERVED", "RELEASED"),
                Happening::Rm(Event::Allocated { from_reservation: true, .. }) => ("RESERVED", "ALLOCATED"),
                Happening::Rm(Event::Allocated { .. }) => ("NEW", "ALLOCATED"),
                Happening::Rm(Event::Acquired { .. }) => ("ALLOCATED", "ACQUIRED"),
                Happening::Rm(Event::Launched { .. }) => ("ACQUIRED", "RUNNING"),
                Happening::Rm(Event::Ended { from, cause, .. }) => {
                    (container_state(*from), container_state(cause.state()))
                }
                Happening::Rm(Event::DeadContainerDelivered { .. }) => {
                    (state, invalid) = (Some("KILLED"), Some("ACQUIRED".into()));
                    continue;
                }
                _ => continue,
            };
            (from, state) = (Some(left.into()), Some(reached));
        }
        let container = self.words.container_id(id);
        Some(Lifecycle { container, app: id.app().0, state: state?.into(), from, invalid_event: invalid })
    }

    fn invariants(&self) -> Vec<InvariantRow> {
        let sim = self.words.sim;
        let notable = sim.violations().iter().filter(|found| is_notable(found));
        let notable: Vec<_> = notable.map(|found| (found.invariant(), found)).collect();
        let rows = INVARIANTS.iter().enumerate().filter_map(|(place, &(id, title, _))| {
            let episodes = || notable.iter().filter(|(invariant, _)| *invariant == id).map(|&(_, found)| found);
            let latest = episodes().next_back();
            let ongoing = episodes().rev().take(100).find(|violation| sim.is_ongoing(violation));
            (place < ALWAYS_LISTED || latest.is_some()).then(|| InvariantRow {
                id: id.into(),
                title: title.into(),
                broken: ongoing.map(|violation| self.words.violation(violation).headline),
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
fn page<Id, Row>(window: &Window, ids: Vec<Id>, row: impl FnMut(Id) -> Row) -> Page<Row> {
    let total = ids.len() as u32;
    let first = window.first.min(total);
    let items = ids.into_iter().skip(first as usize).take(window.count.min(MAX_ROWS) as usize).map(row).collect();
    Page { first, total, items }
}

fn is_found(window: &Window, name: &str) -> bool {
    let wanted = window.search.as_bytes();
    wanted.is_empty() || name.as_bytes().windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(wanted))
}
