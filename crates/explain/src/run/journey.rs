//! The way to a position, in stages that can be left and taken up again.

use std::ops::Range;

use yarnscope_core::{AppId, Millis};

use super::{MAX_SEARCH, Run};
use crate::view::{Failure, Granularity, Position};

pub(super) struct Journey {
    to: Position,
    follow: Option<AppId>,
    leg: Leg,
}

#[derive(Clone)]
enum Leg {
    To(u64),
    /// To the last step by `time`, which is `from` or soon after it.
    Scout {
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
        self.journey = None;
        Ok(match *at {
            // The frontier's own instant may be incomplete.
            Position::Time(time) => time.min(self.progress().time_ms.saturating_sub((!self.index.ended).into())),
            _ => 0,
        }
        .max(self.cursor.time))
    }

    /// Does about `work` steps of what [`go`](Self::go) would do. True once nothing is left.
    pub(crate) fn approach(&mut self, at: &Position, follow: Option<AppId>, work: &mut u64) -> Result<bool, Failure> {
        let mut leg = match self.journey.take() {
            Some(journey) if journey.to == *at && journey.follow == follow => journey.leg,
            _ => self.first_leg(at)?,
        };
        let arrived = loop {
            let (Leg::To(next) | Leg::Scout { from: next, .. } | Leg::Ahead { next, .. } | Leg::Behind { next, .. }) =
                leg;
            if !self.approach_step(next, work) {
                break false;
            }
            match self.next_leg(&leg, follow) {
                Some(next) => leg = next,
                None => break true,
            }
        };
        self.journey = Some(Journey { to: at.clone(), follow, leg });
        Ok(arrived)
    }

    fn first_leg(&self, at: &Position) -> Result<Leg, Failure> {
        let last = self.index.last;
        Ok(match *at {
            Position::Step(number) => Leg::To(number.min(last.number)),
            Position::End => Leg::To(last.number),
            Position::Note(ref id) => Leg::To(self.note_step(id)?),
            Position::Time(time) if time >= last.time => Leg::To(last.number),
            Position::Time(time) => match self.index.mark_by_time(time) {
                mark if time < mark.until => Leg::To(mark.number),
                mark if self.cursor.time <= time && (mark.number..=last.number).contains(&self.cursor.number) => {
                    Leg::Scout { from: self.cursor.number, time }
                }
                mark => Leg::Scout { from: mark.number, time },
            },
            Position::After { step, by } => self.ahead_of(step, by, MAX_SEARCH),
            Position::Before { step, by } => {
                let end = step.min(last.number + 1);
                let length = if by == Granularity::Message { 1 } else { 32 };
                self.behind(end, length, by, end.saturating_sub(MAX_SEARCH))
            }
        })
    }

    /// The cursor stands where `leg` has led it.
    fn next_leg(&self, leg: &Leg, follow: Option<AppId>) -> Option<Leg> {
        let counts = |by| self.cursor.counts(&self.index, by, follow);
        Some(match leg.clone() {
            Leg::To(_) => return None,
            Leg::Scout { time, .. } => Leg::To(self.cursor.last_step_by(&self.index, time)),
            Leg::Ahead { next, by, tries } if tries == 1 || next == self.index.last.number || counts(by) => {
                Leg::To(next)
            }
            Leg::Ahead { next, by, tries } => self.ahead_of(next, by, tries - 1),
            Leg::Behind { stretch, next, found, by, floor } => match counts(by).then_some(next).or(found) {
                found if next + 1 < stretch.end => Leg::Behind { stretch, next: next + 1, found, by, floor },
                Some(found) => Leg::To(found),
                None => self.behind(stretch.start, 8 * (stretch.end - stretch.start), by, floor),
            },
        })
    }

    fn ahead_of(&self, step: u64, by: Granularity, tries: u64) -> Leg {
        let last = self.index.last.number;
        let next = match by {
            Granularity::KeyMoment => self.index.key_steps().filter(|&key| key > step).min().unwrap_or(last),
            _ => last.min(step.saturating_add(1)),
        };
        Leg::Ahead { next, by, tries }
    }

    /// Looks at the `length` steps before `end`, unless the search has come down to `floor`.
    fn behind(&self, end: u64, length: u64, by: Granularity, floor: u64) -> Leg {
        let stretch = match by {
            _ if end <= floor.max(1) => return Leg::To(end.saturating_sub(1)),
            Granularity::KeyMoment => {
                let key = self.index.key_steps().filter(|&key| key < end).max().unwrap_or(0);
                key..key + 1
            }
            _ => end.saturating_sub(length).max(floor).max(1)..end,
        };
        Leg::Behind { next: stretch.start, stretch, found: None, by, floor }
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
