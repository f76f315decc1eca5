//! The way to a position, in stages that can be left and taken up again.

use std::ops::Range;

use yarnscope_core::{AppId, Millis};
use yarnscope_view::{Failure, Granularity, Position};

use crate::run::{MAX_SEARCH, Run};

pub(super) struct Seek {
    to: Position,
    follow: Option<AppId>,
    phase: SeekPhase,
}

#[derive(Clone)]
enum SeekPhase {
    To(u64),
    /// To the last step by `time`, which is `from` or soon after it.
    LookAhead {
        from: u64,
        time: Millis,
    },
    /// To `next` if it counts, and else on.
    Ahead {
        next: u64,
        by: Granularity,
        tries: u64,
    },
    /// To the last step of `stretch` that counts, and else to a longer stretch before it.
    Behind {
        stretch: Range<u64>,
        next: u64,
        found: Option<u64>,
        by: Granularity,
        floor: u64,
    },
}

impl Run {
    /// Moves the cursor, and gives the time to show.
    pub(crate) fn go(&mut self, at: &Position, follow: Option<AppId>) -> Result<Millis, Failure> {
        while !self.approach(at, follow, &mut { u64::MAX })? {}
        self.seek = None;
        Ok(match *at {
            // The frontier's own instant may be incomplete.
            Position::Time(time) => time.min(self.progress().time_ms.saturating_sub((!self.index.ended).into())),
            _ => 0,
        }
        .max(self.cursor.time))
    }

    /// Does about `work` steps of what [`go`](Self::go) would do. True once nothing is left.
    pub(crate) fn approach(&mut self, at: &Position, follow: Option<AppId>, work: &mut u64) -> Result<bool, Failure> {
        let mut phase = match self.seek.take() {
            Some(seek) if seek.to == *at && seek.follow == follow => seek.phase,
            _ => self.first_phase(at)?,
        };
        let arrived = loop {
            let (SeekPhase::To(next)
            | SeekPhase::LookAhead { from: next, .. }
            | SeekPhase::Ahead { next, .. }
            | SeekPhase::Behind { next, .. }) = phase;
            if !self.approach_step(next, work) {
                break false;
            }
            match self.next_phase(&phase, follow) {
                Some(next) => phase = next,
                None => break true,
            }
        };
        self.seek = Some(Seek { to: at.clone(), follow, phase });
        Ok(arrived)
    }

    fn first_phase(&self, at: &Position) -> Result<SeekPhase, Failure> {
        let last = self.index.last;
        Ok(match *at {
            Position::Step(number) => SeekPhase::To(number.min(last.number)),
            Position::End => SeekPhase::To(last.number),
            Position::Note(ref id) => SeekPhase::To(self.note_step(id)?),
            Position::Time(time) if time >= last.time => SeekPhase::To(last.number),
            Position::Time(time) => match self.index.locate_time(time) {
                location if time < location.until => SeekPhase::To(location.number),
                location
                    if self.cursor.time <= time && (location.number..=last.number).contains(&self.cursor.number) =>
                {
                    SeekPhase::LookAhead { from: self.cursor.number, time }
                }
                location => SeekPhase::LookAhead { from: location.number, time },
            },
            Position::After { step, by } => self.ahead_of(step, by, MAX_SEARCH),
            Position::Before { step, by } => {
                let end = step.min(last.number + 1);
                let length = if by == Granularity::Message { 1 } else { 32 };
                self.behind(end, length, by, end.saturating_sub(MAX_SEARCH))
            }
        })
    }

    /// The cursor stands where `phase` has led it.
    fn next_phase(&self, phase: &SeekPhase, follow: Option<AppId>) -> Option<SeekPhase> {
        let counts = |by| self.cursor.counts(&self.index, by, follow);
        Some(match phase.clone() {
            SeekPhase::To(_) => return None,
            SeekPhase::LookAhead { time, .. } => SeekPhase::To(self.cursor.last_step_by(&self.index, time)),
            SeekPhase::Ahead { next, by, tries } if tries == 1 || next == self.index.last.number || counts(by) => {
                SeekPhase::To(next)
            }
            SeekPhase::Ahead { next, by, tries } => self.ahead_of(next, by, tries - 1),
            SeekPhase::Behind { stretch, next, found, by, floor } => match counts(by).then_some(next).or(found) {
                found if next + 1 < stretch.end => SeekPhase::Behind { stretch, next: next + 1, found, by, floor },
                Some(found) => SeekPhase::To(found),
                None => self.behind(stretch.start, 8 * (stretch.end - stretch.start), by, floor),
            },
        })
    }

    fn ahead_of(&self, step: u64, by: Granularity, tries: u64) -> SeekPhase {
        let last = self.index.last.number;
        let next = self.index.first_candidate(step.saturating_add(1), by).map_or(last, |next| next.min(last));
        SeekPhase::Ahead { next, by, tries }
    }

    /// Looks at the `length` steps before `end`, unless the search has come down to `floor`.
    fn behind(&self, end: u64, length: u64, by: Granularity, floor: u64) -> SeekPhase {
        let stretch = match by {
            _ if end <= floor.max(1) => return SeekPhase::To(end.saturating_sub(1)),
            Granularity::KeyMoment => {
                let key = self.index.key_steps().filter(|&key| key < end).max().unwrap_or(0);
                key..key + 1
            }
            _ => end.saturating_sub(length).max(floor).max(1)..end,
        };
        SeekPhase::Behind { next: stretch.start, stretch, found: None, by, floor }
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
}
