//! One or two runs on one clock, and the ways of moving through them.

use std::rc::Rc;
use std::time::Duration;

use web_time::Instant;
use yarnscope_view::request::{Ask, Compare, GetSteps};
use yarnscope_view::units::parse_time;
use yarnscope_view::{
    Answer, Comparison, Failure, Frame, Granularity, Millis, Overview, Position, Progress, RunId, Source, Step,
    Subject, View,
};

use crate::Client;

/// How long a run is simulated before it is shown, and between updates of its timeline.
const PATIENCE: Duration = Duration::from_millis(400);
/// How many steps of one instant are searched for the kind that a link names.
const STEPS_IN_AN_INSTANT: u32 = 500;

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Start,
    End,
    Next(Granularity),
    Previous(Granularity),
    /// As `Next`, but a second at a time while a countdown runs.
    Play(Granularity),
    Time(Millis),
    /// A time or a note's id.
    Moment(String),
    /// To a step of one side. The other keeps to its clock.
    Step(RunId, u64),
    FirstDifference,
    /// To the same place, because the view has changed.
    Stay,
}

/// How a frame was reached, which decides how it is animated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
    Jump,
}

#[derive(Clone)]
pub struct Side {
    pub overview: Rc<Overview>,
    pub frame: Rc<Frame>,
    pub previous: Option<(Rc<Frame>, Direction)>,
}

#[derive(Clone)]
pub struct Session {
    pub client: Client,
    /// One, or two in a comparison.
    pub sides: Vec<Side>,
    pub comparison: Option<Rc<Comparison>>,
    /// About the subject that was chosen, if one was.
    pub answer: Option<Rc<Answer>>,
    /// Where each side's stretch begins and ends, if it is confined.
    from: Vec<Step>,
    to: Vec<Step>,
}

/// The moment of a frame as links store it. It survives a release that adds or removes steps.
pub fn position_of(frame: &Frame) -> String {
    let fraction = format!(".{:03}", frame.time_ms % 1000);
    let time = format!("{}{}s", frame.time_ms / 1000, fraction.trim_end_matches('0').trim_end_matches('.'));
    match frame.step.notes.first() {
        _ if frame.time_ms != frame.step.time_ms => time,
        Some(note) => note.id.clone(),
        None => format!("{time}/{}", frame.step.kind.into_str()),
    }
}

fn time_of(moment: &str) -> Option<(Millis, Option<&str>)> {
    let (time, kind) = moment.split_once('/').map_or((moment, None), |(time, kind)| (time, Some(kind)));
    Some((parse_time(time).ok()?, kind))
}

impl Session {
    /// Simulates far enough to show the moments named, or until `watch` has had enough, and stands at the start.
    pub async fn open(
        client: Client,
        sources: Vec<Source>,
        [at, from, to]: [Option<String>; 3],
        watch: impl Fn(Progress) -> bool,
    ) -> Result<Self, Failure> {
        let mut sides = Vec::new();
        for (run, source) in (0..).zip(sources) {
            client.load(run, source).await?;
            let overview = loop {
                let deadline = Instant::now() + PATIENCE;
                let overview = client.simulate(run, &|progress| watch(progress) || Instant::now() > deadline).await?;
                let reached = |moment: &String| match time_of(moment) {
                    Some((time, _)) => overview.progress.time_ms > time,
                    None => overview.notes.iter().any(|note| note.id == *moment),
                };
                // Until the first step, nodes are still registering.
                let shown = overview.progress.steps > 0 && [&at, &from, &to].into_iter().flatten().all(reached);
                let ready = shown || overview.progress.stopped.is_some();
                if ready || watch(overview.progress) {
                    break overview.into();
                }
            };
            sides.push(Side {
                overview,
                frame: client.frame(run, Position::Step(0), &View::default()).await?,
                previous: None,
            });
        }
        let mut session = Self { client, sides, comparison: None, answer: None, from: Vec::new(), to: Vec::new() };
        for (moment, is_start) in [(from, true), (to, false)] {
            let Some(moment) = moment else { continue };
            let frames = session.frames_after(Move::Moment(moment), &View::default()).await?;
            *if is_start { &mut session.from } else { &mut session.to } =
                frames.iter().map(|frame| Step { time_ms: frame.time_ms, ..frame.step.clone() }).collect();
        }
        session.compare().await?;
        Ok(session)
    }

    pub fn starting_view(&self, is_paged: bool) -> View {
        View { paged: is_paged && self.sides.iter().any(|side| side.overview.large), ..View::default() }
    }

    pub fn is_simulated(&self) -> bool {
        self.sides.iter().all(|side| side.overview.progress.stopped.is_some())
    }

    /// Simulates for a while longer, which changes only the overviews and the comparison.
    pub async fn simulate_more(&mut self) -> Result<(), Failure> {
        for (run, side) in (0..).zip(&mut self.sides) {
            // An overview looks at every application.
            let deadline = Instant::now() + PATIENCE + Duration::from_millis((side.overview.app_count / 100).into());
            side.overview = self.client.simulate(run, &|_| Instant::now() > deadline).await?.into();
        }
        self.compare().await
    }

    /// Takes what `other` knows of the runs as a whole.
    pub fn take_overviews_of(&mut self, other: &Self) {
        self.sides.iter_mut().zip(&other.sides).for_each(|(side, other)| side.overview = other.overview.clone());
        self.comparison = other.comparison.clone();
    }

    async fn compare(&mut self) -> Result<(), Failure> {
        if self.sides.len() == 2 {
            self.comparison = Some(self.client.call(Compare { left: 0, right: 1 }).await?.into());
        }
        Ok(())
    }

    pub fn time(&self) -> Millis {
        self.sides.iter().map(|side| side.frame.time_ms).max().unwrap_or(0)
    }

    /// The progress of the side that is furthest behind, until all is simulated.
    pub fn unfinished(&self) -> Option<Progress> {
        let sides = self.sides.iter().map(|side| side.overview.progress);
        sides.filter(|progress| progress.stopped.is_none()).min_by_key(|progress| progress.time_ms)
    }

    /// `time`, or else the last whole second that is simulated, or the end.
    pub fn clamp_to_simulated(&self, time: Millis) -> Millis {
        time.min(
            self.unfinished().map_or(self.stretch().1, |progress| progress.time_ms.saturating_sub(1) / 1000 * 1000),
        )
    }

    /// The times that the timeline spans.
    pub fn stretch(&self) -> (Millis, Millis) {
        let end = |run: &Overview| if run.runs_evenly() { run.progress.horizon_ms } else { run.progress.time_ms };
        let simulated = self.sides.iter().map(|side| end(&side.overview)).max().unwrap_or(0);
        let from = self.from.first().map_or(0, |step| step.time_ms);
        (from, self.to.first().map_or(simulated, |step| step.time_ms).max(from))
    }

    fn last_step(&self, side: usize) -> u64 {
        self.to.get(side).map_or(self.sides[side].overview.progress.steps, |step| step.number)
    }

    pub fn is_at_end(&self) -> bool {
        let at_last =
            self.sides.iter().enumerate().all(|(index, side)| side.frame.step.number >= self.last_step(index));
        at_last && (self.is_simulated() || !self.to.is_empty())
    }

    pub async fn go(&mut self, step: Move, view: &View, subject: Option<Subject>) -> Result<(), Failure> {
        let direction = match step {
            Move::Next(Granularity::Message | Granularity::Decision) | Move::Play(_) => Direction::Forwards,
            Move::Previous(Granularity::Message | Granularity::Decision) => Direction::Backwards,
            _ => Direction::Jump,
        };
        let answered = step == Move::Stay && self.answer.as_ref().map(|answer| &answer.subject) == subject.as_ref();
        let frames = self.frames_after(step, view).await?;
        for (index, (side, mut frame)) in self.sides.iter_mut().zip(frames).enumerate() {
            let (first, last) = (
                self.from.get(index).map_or(0, |step| step.number),
                self.to.get(index).map_or(u64::MAX, |step| step.number),
            );
            let within = frame.step.number.min(last).max(first);
            if within != frame.step.number {
                frame = self.client.frame(index as RunId, Position::Step(within), view).await?;
            }
            let direction = if frame.step.number == side.frame.step.number { Direction::Jump } else { direction };
            side.previous = Some((std::mem::replace(&mut side.frame, frame), direction));
        }
        self.answer.take_if(|_| !answered);
        if let Some(subject) = subject.filter(|_| !answered) {
            // A subject that does not exist at this moment has no answer.
            let request = Ask { run: 0, at: exact_position(&self.sides[0].frame), subject };
            self.answer = self.client.call(request).await.ok().map(Rc::from);
        }
        Ok(())
    }

    async fn frames_after(&self, step: Move, view: &View) -> Result<Vec<Rc<Frame>>, Failure> {
        let each = |position: &dyn Fn(usize, &Side) -> Position| -> Vec<_> {
            self.sides.iter().enumerate().map(|(index, side)| position(index, side)).collect()
        };
        let positions = match step {
            Move::Start => each(&|_, _| Position::Step(0)),
            Move::End => each(&|_, _| Position::End),
            Move::Stay => each(&|_, side| exact_position(&side.frame)),
            Move::Time(time) => each(&|_, _| Position::Time(time)),
            Move::Next(by) => return self.next_frames(by, false, view).await,
            Move::Play(by) => return self.next_frames(by, true, view).await,
            Move::Previous(by) => {
                let latest = self.sides.iter().map(|side| side.frame.step.time_ms).max();
                each(&|_, Side { frame, .. }| match frame.step.number {
                    step if Some(frame.step.time_ms) == latest => Position::Before { step, by },
                    step => Position::Step(step),
                })
            }
            Move::Step(run, number) => {
                let time = self.client.frame(run, Position::Step(number), view).await?.time_ms;
                each(&|index, _| if index == usize::from(run) { Position::Step(number) } else { Position::Time(time) })
            }
            Move::FirstDifference => {
                match self.comparison.as_ref().and_then(|comparison| comparison.divergence.as_ref()) {
                    Some(divergence) => each(&|index, _| match [&divergence.left, &divergence.right][index] {
                        Some(step) if step.time_ms == divergence.time_ms => Position::Step(step.number),
                        _ => Position::Time(divergence.time_ms),
                    }),
                    None => each(&|_, side| exact_position(&side.frame)),
                }
            }
            Move::Moment(moment) => self.find(&moment).await?,
        };
        self.frames(positions, view).await
    }

    async fn frames(&self, positions: Vec<Position>, view: &View) -> Result<Vec<Rc<Frame>>, Failure> {
        let mut frames = Vec::new();
        for (run, position) in (0..).zip(positions) {
            frames.push(self.client.frame(run, position, view).await?);
        }
        Ok(frames)
    }

    /// The side whose next step comes first takes it, and the other only keeps time.
    async fn next_frames(&self, by: Granularity, count_down: bool, view: &View) -> Result<Vec<Rc<Frame>>, Failure> {
        let after = self.sides.iter().map(|side| Position::After { step: side.frame.step.number, by }).collect();
        let mut frames = self.frames(after, view).await?;
        let advanced = frames.iter().zip(&self.sides).filter(|(next, side)| next.step.number > side.frame.step.number);
        let Some(mut time) = advanced.map(|(next, _)| next.time_ms).min() else {
            return Ok(self.sides.iter().map(|side| side.frame.clone()).collect());
        };
        if count_down && self.sides.iter().any(|side| is_counting_down(&side.frame)) {
            let left = time.saturating_sub(self.time());
            time = time.min(self.time() + (left / 15_000 + 1) * 1000);
        }
        for (run, frame) in (0..).zip(&mut frames) {
            if frame.time_ms != time {
                *frame = self.client.frame(run, Position::Time(time), view).await?;
            }
        }
        Ok(frames)
    }

    async fn find(&self, moment: &str) -> Result<Vec<Position>, Failure> {
        let note_in = |side: &Side| side.overview.notes.iter().find(|note| note.id == moment).cloned();
        if let Some(note) = self.sides.iter().find_map(note_in) {
            let place = |side| note_in(side).map_or(Position::Time(note.time_ms), |note| Position::Step(note.step));
            return Ok(self.sides.iter().map(place).collect());
        }
        let Some((time, kind)) = time_of(moment) else {
            let notes: Vec<_> = self.sides[0].overview.notes.iter().map(|note| note.id.as_str()).collect();
            let known = if notes.is_empty() {
                "This run has no notes".to_owned()
            } else {
                format!("Its notes are {}", notes.join(", "))
            };
            return Err(Failure::new(format!(
                "`{moment}` is neither a time, such as 18s, nor a note of this run. {known}."
            )));
        };
        let mut positions = vec![Position::Time(time); self.sides.len()];
        for (run, position) in (0..).zip(&mut positions).filter(|_| kind.is_some()) {
            let before = time.checked_sub(1).map_or(Position::Step(0), Position::Time);
            let from = self.client.frame(run, before, &View::default()).await?.step.number;
            let request = GetSteps { run, from, count: STEPS_IN_AN_INSTANT, by: Granularity::Message };
            let steps = self.client.call(request).await?;
            if let Some(step) = steps.iter().find(|step| step.time_ms == time && Some(step.kind.into_str()) == kind) {
                *position = Position::Step(step.number);
            }
        }
        Ok(positions)
    }
}

pub fn exact_position(frame: &Frame) -> Position {
    if frame.time_ms == frame.step.time_ms { Position::Step(frame.step.number) } else { Position::Time(frame.time_ms) }
}

fn is_counting_down(frame: &Frame) -> bool {
    let kills = frame.nodes.items.iter().flat_map(|node| &node.containers).map(|block| block.kill_ms);
    let timers = frame.queues.items.iter().flat_map(|queue| &queue.fair).flat_map(|fair| &fair.timers);
    kills.chain(timers.map(|timer| timer.fires_ms)).flatten().any(|due| due > frame.time_ms)
}
