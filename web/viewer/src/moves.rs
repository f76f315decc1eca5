//! Which frames a move leads to, on one side or on two that share a clock.

use std::rc::Rc;

use yarnscope_view::address::{self, Moment};
use yarnscope_view::request::GetSteps;
use yarnscope_view::{Failure, Frame, Granularity, Millis, Position, RunId, View};

use crate::session::{Move, Session, Side, exact_position};

/// How many steps of one instant are searched.
const STEPS_IN_AN_INSTANT: u32 = 500;
/// Playing shows a countdown in at most this many ticks.
const MOST_TICKS: u64 = 15;

type Frames = Vec<Rc<Frame>>;

fn clock_of(frames: &[Rc<Frame>]) -> Millis {
    frames.iter().map(|frame| frame.time_ms).max().unwrap_or(0)
}

/// Where the step before this time's first one is.
fn just_before(time: Millis) -> Position {
    time.checked_sub(1).map_or(Position::Step(0), Position::Time)
}

impl Session {
    pub(crate) async fn frames_after(&self, step: Move, view: &View) -> Result<Frames, Failure> {
        let present: Frames = self.sides.iter().map(|side| side.frame.clone()).collect();
        let each = |position: &dyn Fn(usize, &Frame) -> Position| -> Vec<_> {
            present.iter().enumerate().map(|(index, frame)| position(index, frame)).collect()
        };
        let divergence = self.comparison.as_ref().and_then(|comparison| comparison.divergence.as_ref());
        let positions = match step {
            Move::Start => each(&|_, _| Position::Step(0)),
            Move::End => each(&|_, _| Position::End),
            Move::Time(time) => each(&|_, _| Position::Time(time)),
            Move::Next(by) | Move::Play(by) => {
                return self.next_frames(&present, by, step == Move::Play(by), view).await;
            }
            Move::Previous(by) if present.len() > 1 => return self.previous_pair(&present, by, view).await,
            Move::Previous(by) => each(&|_, frame| Position::Before { step: counted_from(frame, frame.time_ms), by }),
            Move::Step(run, number) => {
                let time = self.client.frame(run, Position::Step(number), view).await?.time_ms;
                each(&|index, _| if index == usize::from(run) { Position::Step(number) } else { Position::Time(time) })
            }
            Move::FirstDifference if let Some(divergence) = divergence => {
                each(&|index, _| match [&divergence.left, &divergence.right][index] {
                    Some(step) if step.time_ms == divergence.time_ms => Position::Step(step.number),
                    _ => Position::Time(divergence.time_ms),
                })
            }
            Move::Stay | Move::FirstDifference => each(&|_, frame| exact_position(frame)),
            Move::Moment(moment) => self.find(&moment, view).await?,
        };
        self.frames(positions, view).await
    }

    async fn frames(&self, positions: Vec<Position>, view: &View) -> Result<Frames, Failure> {
        let mut frames = Vec::new();
        for (run, position) in (0..).zip(positions) {
            frames.push(self.client.frame(run, position, view).await?);
        }
        Ok(frames)
    }

    /// The side whose next step comes first takes it, and the other only keeps time.
    async fn next_frames(
        &self,
        from: &[Rc<Frame>],
        by: Granularity,
        count_down: bool,
        view: &View,
    ) -> Result<Frames, Failure> {
        let after = from.iter().map(|frame| Position::After { step: frame.step.number, by }).collect();
        let mut frames = self.frames(after, view).await?;
        let advanced = frames.iter().zip(from).filter(|(next, frame)| next.step.number > frame.step.number);
        let Some(mut time) = advanced.map(|(next, _)| next.time_ms).min() else { return Ok(from.to_vec()) };
        if count_down && from.iter().any(|frame| is_counting_down(frame)) {
            let silence = time - from.iter().map(|frame| frame.step.time_ms).max().unwrap_or(0).min(time);
            time = time.min(clock_of(from) + silence.div_ceil(MOST_TICKS * 1000).max(1) * 1000);
        }
        for (run, (frame, old)) in (0..).zip(frames.iter_mut().zip(from)) {
            if frame.time_ms != time {
                // Within its instant, a side that has nothing more to show stays where it is.
                let stays = old.time_ms == time;
                *frame = if stays { old.clone() } else { self.client.frame(run, Position::Time(time), view).await? };
            }
        }
        Ok(frames)
    }

    /// Comes forward from an earlier instant, so that going back shows the same pairs as going forward.
    async fn previous_pair(&self, present: &[Rc<Frame>], by: Granularity, view: &View) -> Result<Frames, Failure> {
        let now = clock_of(present);
        let earlier = present.iter().map(|frame| Position::Before { step: counted_from(frame, now), by }).collect();
        let start = just_before(clock_of(&self.frames(earlier, view).await?));
        let mut pair = self.frames(vec![start; present.len()], view).await?;
        let order =
            |frames: &[Rc<Frame>]| (clock_of(frames), frames.iter().map(|frame| frame.step.number).sum::<u64>());
        for _ in 0..STEPS_IN_AN_INSTANT {
            let next = self.next_frames(&pair, by, false, view).await?;
            if order(&next) >= order(present) {
                break;
            }
            pair = next;
        }
        Ok(pair)
    }

    async fn find(&self, wanted: &str, view: &View) -> Result<Vec<Position>, Failure> {
        let note_in = |side: &Side| side.overview.note(wanted).cloned();
        if let Some(note) = self.sides.iter().find_map(note_in) {
            let place = |side| note_in(side).map_or(Position::Time(note.time_ms), |note| Position::Step(note.step));
            return Ok(self.sides.iter().map(place).collect());
        }
        let mut positions = Vec::new();
        for run in 0..self.sides.len() {
            let moment = address::moment(wanted, run).ok_or_else(|| self.no_such_moment(wanted))?;
            positions.push(self.find_step(run as RunId, moment, view).await?);
        }
        Ok(positions)
    }

    async fn find_step(
        &self,
        run: RunId,
        Moment { time_ms, kind, place }: Moment<'_>,
        view: &View,
    ) -> Result<Position, Failure> {
        if kind.is_none() && place.is_none() {
            return Ok(Position::Time(time_ms));
        }
        let first = self.client.frame(run, just_before(time_ms), view).await?.step.number + u64::from(time_ms > 0);
        let placed = first.saturating_add(place.unwrap_or(1).saturating_sub(1));
        let Some(kind) = kind else { return Ok(Position::Step(placed)) };
        for (from, count) in [(placed, 1), (first, STEPS_IN_AN_INSTANT)] {
            let steps = self.client.call(GetSteps { run, from, count, by: Granularity::Message }).await?;
            if let Some(step) = steps.iter().find(|step| step.time_ms == time_ms && step.kind.into_str() == kind) {
                return Ok(Position::Step(step.number));
            }
        }
        Ok(Position::Time(time_ms))
    }

    fn no_such_moment(&self, moment: &str) -> Failure {
        let notes: Vec<_> = self.sides[0]
            .overview
            .notes
            .iter()
            .map(|note| &note.id)
            .chain(&self.sides[0].overview.notes_to_come)
            .map(String::as_str)
            .collect();
        let known = if notes.is_empty() {
            "This run has no notes".to_owned()
        } else {
            format!("Its notes are {}", notes.join(", "))
        };
        Failure::new(format!("`{moment}` is neither a time, such as 18s, nor a note of this run. {known}."))
    }
}

/// The step to count back from. One whose time lies behind the clock is itself a step back.
fn counted_from(frame: &Frame, now: Millis) -> u64 {
    frame.step.number + u64::from(frame.step.time_ms < now)
}

fn is_counting_down(frame: &Frame) -> bool {
    let blocks = frame.nodes.items.iter().flat_map(|node| node.containers.iter().chain(&node.processes));
    let timers = frame.queues.items.iter().flat_map(|queue| &queue.fair).flat_map(|fair| &fair.timers);
    let timers = timers.chain(frame.apps.items.iter().flat_map(|app| &app.hang));
    blocks.map(|block| block.due_ms).chain(timers.map(|timer| timer.fires_ms)).flatten().any(|due| due > frame.time_ms)
}
