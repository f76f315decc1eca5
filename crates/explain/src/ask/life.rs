//! A container's life, read by replay and kept for the next question about it.

use std::ops::Range;

use yarnscope_core::{ContainerId, Event};

use super::section;
use crate::Run;
use crate::happening::{Happening, happenings};
use crate::run::{MAX_SEARCH, Told};
use crate::units::clock;
use crate::view::{Section, StepKind};
use crate::words::{Words, container_state};

pub(crate) struct Life {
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
    pub(super) fn open_life(&mut self, id: ContainerId) {
        let words = self.cursor.words();
        let submitted = words.rm.app(id.app()).map(|app| app.submitted);
        let born = words.booked(id).map(|container| container.created).or(submitted).unwrap_or(self.cursor.time);
        let first = born.checked_sub(1).map_or(0, |before| self.index.mark_by_time(before).number);
        let known = self.life.take().filter(|life| life.id == id && (life.first == first || !life.entries.is_empty()));
        let life = self.life.insert(known.unwrap_or(Life { id, first, unread: first..first, entries: Vec::new() }));
        life.unread.end = (self.cursor.number + 1).min(life.first + MAX_SEARCH);
    }

    /// Reads about `work` steps of what was planned, which moves the cursor. True once nothing is left.
    pub(super) fn read_life(&mut self, work: &mut u64) -> bool {
        let Some(mut life) = self.life.take() else { return true };
        while !life.unread.is_empty() && self.approach_step(life.unread.start, work) {
            life.unread.start += 1;
            let (Told::Step(step), words) = (&self.cursor.told, self.cursor.words()) else { continue };
            for happening in happenings(step).filter(|happening| happening.container_id() == Some(life.id)) {
                let Some((kind, _)) = happening.weight() else { continue };
                let caption = words.caption_of(step, happening);
                let line = format!("{}: {}", clock(step.time), caption.headline);
                let reason = match (kind, happening) {
                    (StepKind::Allocate, _) => {
                        Some(section("Why did it go there?", vec![line.clone(), caption.detail]))
                    }
                    (_, Happening::Rm(Event::MarkedForPreemption { .. })) => {
                        let lines = vec![line.clone(), caption.detail, victim_order(words).into()];
                        Some(section("Why was it the victim?", lines))
                    }
                    _ => None,
                };
                life.entries.push(Entry { step: self.cursor.number, line, reason });
            }
        }
        self.life.insert(life).unread.is_empty()
    }

    /// Its life up to the cursor, which must have been read. `None` if there was no such container.
    pub(super) fn about_container(&self, words: Words, id: ContainerId) -> Option<Vec<Section>> {
        let now = self.cursor.number;
        let standing = words.booked(id).map(|container| {
            let (size, node) = (words.size(container.info.size), words.node(container.info.node));
            format!("{}, with {size} on {node}.", container_state(container.state))
        });
        let entries = || self.life.iter().flat_map(|life| &life.entries).filter(|entry| entry.step <= now);
        let mut sections = vec![section("Where does it stand?", standing.into_iter().collect())];
        sections
            .extend(entries().filter_map(|entry| Some(Section { step: Some(entry.step), ..entry.reason.clone()? })));
        sections.push(section("What has happened to it?", entries().map(|entry| entry.line.clone()).collect()));
        sections.iter().any(|section| !section.lines.is_empty()).then_some(sections)
    }
}

fn victim_order(words: Words) -> &'static str {
    match words.rm.config().fair() {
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
