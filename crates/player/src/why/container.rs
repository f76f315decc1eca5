//! A container's life, read by replay and kept for the next question about it.

use std::ops::Range;

use yarnscope_core::{ContainerId, Event};
use yarnscope_explain::StepContent;
use yarnscope_explain::describe::{Describer, container_state};
use yarnscope_explain::step_event::{StepEvent, step_events};
use yarnscope_explain::why::section;
use yarnscope_view::units::clock;
use yarnscope_view::{Section, StepKind};

use crate::Run;
use crate::run::MAX_SEARCH;

pub(crate) struct ContainerHistory {
    id: ContainerId,
    /// A step from before it was allocated.
    first: u64,
    unread: Range<u64>,
    entries: Vec<Entry>,
}

struct Entry {
    step: u64,
    line: String,
    /// For a decision that has a reason.
    reason: Option<Section>,
}

impl Run {
    /// Plans to read the container's life up to the cursor.
    pub(super) fn plan_history(&mut self, id: ContainerId) {
        let describer = self.cursor.describer();
        let submitted = describer.rm.app(id.app()).map(|app| app.submitted);
        let born = describer.booked(id).map(|container| container.created).or(submitted).unwrap_or(self.cursor.time);
        let first = born.checked_sub(1).map_or(0, |before| self.index.locate_time(before).number);
        let known = self
            .history
            .take()
            .filter(|history| history.id == id && (history.first == first || !history.entries.is_empty()));
        let history = self.history.insert(known.unwrap_or(ContainerHistory {
            id,
            first,
            unread: first..first,
            entries: Vec::new(),
        }));
        history.unread.end = (self.cursor.number + 1).min(history.first + MAX_SEARCH);
    }

    /// Reads about `work` steps of what was planned, which moves the cursor. True once nothing is left.
    pub(super) fn read_history(&mut self, work: &mut u64) -> bool {
        let Some(mut history) = self.history.take() else { return true };
        while !history.unread.is_empty() && self.approach_step(history.unread.start, work) {
            history.unread.start += 1;
            let (StepContent::Step(step), describer) = (&self.cursor.content, self.cursor.describer()) else {
                continue;
            };
            for step_event in step_events(step).filter(|step_event| step_event.container_id() == Some(history.id)) {
                let Some((kind, _)) = step_event.importance() else { continue };
                let caption = describer.caption_of(step, step_event);
                let line = format!("{}: {}", clock(step.time), caption.headline);
                let reason = match (kind, step_event) {
                    (StepKind::Allocate, _) => {
                        Some(section("Why did it go there?", vec![line.clone(), caption.detail]))
                    }
                    (_, StepEvent::Rm(Event::MarkedForPreemption { .. })) => {
                        let lines = vec![line.clone(), caption.detail, victim_order(describer).into()];
                        Some(section("Why was it the victim?", lines))
                    }
                    _ => None,
                };
                history.entries.push(Entry { step: self.cursor.number, line, reason });
            }
        }
        self.history.insert(history).unread.is_empty()
    }

    /// Its life up to the cursor, which must have been read. `None` if there was no such container.
    pub(super) fn about_container(&self, describer: Describer, id: ContainerId) -> Option<Vec<Section>> {
        let now = self.cursor.number;
        let standing = describer.booked(id).map(|container| {
            let (size, node) = (describer.size(container.info.size), describer.node(container.info.node));
            format!("{}, with {size} on {node}.", container_state(container.state))
        });
        let entries = || self.history.iter().flat_map(|history| &history.entries).filter(|entry| entry.step <= now);
        let mut sections = vec![section("Where does it stand?", standing.into_iter().collect())];
        sections
            .extend(entries().filter_map(|entry| Some(Section { step: Some(entry.step), ..entry.reason.clone()? })));
        sections.push(section("What has happened to it?", entries().map(|entry| entry.line.clone()).collect()));
        sections.iter().any(|section| !section.lines.is_empty()).then_some(sections)
    }
}

fn victim_order(describer: Describer) -> &'static str {
    match describer.rm.config().fair() {
        Some(_) => {
            "The FairScheduler takes the first node on which the fewest AMs must die, and no more from an \
            application than leaves it its fair share."
        }
        None => {
            "Within a queue, the application that would be served last gives first: its least urgent priority, \
            and then its newest container."
        }
    }
}
