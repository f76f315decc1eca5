//! One or two runs on one clock.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use web_time::Instant;
use yarnscope_view::request::{Ask, Compare};
use yarnscope_view::{
    Answer, Comparison, Failure, Figure, Frame, Granularity, Millis, Overview, Position, Positions, Progress, RunId,
    Source, Step, Subject, View, address,
};

use crate::Client;

/// How long a run is simulated before it is shown, and between updates of its timeline.
const PATIENCE: Duration = Duration::from_millis(400);
/// After an edit, the effect must show at once.
const PATIENCE_AFTER_EDIT: Duration = Duration::from_millis(10);

/// The frames of a longer run are sampled evenly.
const MOST_SAMPLES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Start,
    End,
    Next(Granularity),
    Previous(Granularity),
    /// As `Next`, but a second at a time while a countdown runs.
    Play(Granularity),
    Time(Millis),
    /// An address or a note's id.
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
    /// The frames that a figure must have room for, if it [fits](Figure::fits).
    pub samples: Rc<[Rc<Frame>]>,
}

/// What to open, and how.
pub struct Opening {
    pub sources: Vec<Source>,
    /// `at`, `from` and `to`.
    pub moments: [Option<String>; 3],
    pub figure: Rc<Figure>,
    pub is_edit: bool,
    /// The reader has changed the run, which may so have lost a note that `from` or `to` names.
    pub is_changed: bool,
    /// It ends at the scenario's guess.
    pub hides_future: bool,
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

impl Session {
    /// Simulates far enough to show the moments named, or until `watch` has had enough, and stands at the start.
    pub async fn open(client: Client, opening: Opening, watch: impl Fn(Progress) -> bool) -> Result<Self, Failure> {
        let Opening { sources, moments: [at, from, to], figure, is_edit, is_changed, hides_future } = opening;
        let mut sides = Vec::new();
        for (run, source) in (0..).zip(sources) {
            client.load(run, source).await?;
            let overview = loop {
                let deadline = Instant::now() + if is_edit { PATIENCE_AFTER_EDIT } else { PATIENCE };
                let overview = client.simulate(run, &|progress| watch(progress) || Instant::now() > deadline).await?;
                let mut wanted = [&at, &from, &to].into_iter().flatten();
                // Until the first step, nodes are still registering.
                let shown =
                    overview.progress.steps > 0 && !wanted.any(|moment| overview.has_yet_to_reach(moment, run.into()));
                let ready = shown || overview.progress.stopped.is_some();
                if ready || watch(overview.progress) {
                    break overview.into();
                }
            };
            sides.push(Side {
                overview,
                frame: client.frame(run, Position::Step(0), &View::default()).await?,
                previous: None,
                samples: Rc::new([]),
            });
        }
        let mut session = Self { client, sides, comparison: None, answer: None, from: Vec::new(), to: Vec::new() };
        let guess = session.sides[0].overview.lesson.guess.as_ref().filter(|_| hides_future);
        for (moment, is_start) in [(from, true), (guess.map(|guess| format!("{}ms", guess.time_ms)).or(to), false)] {
            let Some(moment) = moment else { continue };
            let frames = match session.frames_after(Move::Moment(moment), &View::default()).await {
                Err(_) if is_changed => continue,
                frames => frames?,
            };
            *if is_start { &mut session.from } else { &mut session.to } =
                frames.iter().map(|frame| Step { time_ms: frame.time_ms, ..frame.step.clone() }).collect();
        }
        session.compare().await?;
        if !figure.only.is_empty() {
            figure
                .check_names(&*session.client.frame(0, Position::End, &View::default()).await?)
                .map_err(Failure::new)?;
        }
        if figure.fits {
            session.sample().await?;
        }
        Ok(session)
    }

    async fn sample(&mut self) -> Result<(), Failure> {
        let view = self.starting_view(true, None);
        for side in 0..self.sides.len() {
            let (first, last) = (self.from.get(side).map_or(0, |step| step.number), self.last_step(side));
            let most = if self.sides[side].overview.large { 4 } else { MOST_SAMPLES };
            let mut samples = Vec::new();
            for step in (first..last).step_by(1 + last.saturating_sub(first) as usize / most).chain([last]) {
                samples.push(self.client.frame(side as RunId, Position::Step(step), &view).await?);
            }
            self.sides[side].samples = samples.into();
        }
        Ok(())
    }

    /// With the choices that the address `at` names.
    pub fn starting_view(&self, is_paged: bool, at: Option<&str>) -> View {
        let mut view = View { paged: is_paged && self.sides.iter().any(|side| side.overview.large), ..View::default() };
        address::choose(at.unwrap_or_default(), &mut view);
        view
    }

    pub fn is_simulated(&self) -> bool {
        self.sides.iter().all(|side| side.overview.progress.stopped.is_some())
    }

    pub fn has_yet_to_reach(&self, moment: &str) -> bool {
        self.sides.iter().enumerate().any(|(index, side)| side.overview.has_yet_to_reach(moment, index))
    }

    /// Simulates for a while longer, or until it is `halted`. That changes only the overviews and the comparison.
    pub async fn simulate_more(&mut self, halted: &Cell<bool>) -> Result<(), Failure> {
        for (run, side) in (0..).zip(&mut self.sides) {
            // An overview looks at every application.
            let deadline = Instant::now() + PATIENCE + Duration::from_millis((side.overview.app_count / 100).into());
            side.overview = self.client.simulate(run, &|_| halted.get() || Instant::now() > deadline).await?.into();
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

    pub fn address(&self, view: &View, controls: &Positions) -> String {
        address::of(&self.sides.iter().map(|side| &*side.frame).collect::<Vec<_>>(), view, controls)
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
        let from = self.from.first().map_or(self.sides[0].overview.start_ms, |step| step.time_ms);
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

    /// Has each side's frame follow from that of a session that this one replaces.
    pub fn follow(&mut self, old: &Self, is_edit: bool) {
        for (side, old) in self.sides.iter_mut().zip(&old.sides) {
            let is_next = side.frame.step.number > old.frame.step.number;
            side.previous =
                Some((old.frame.clone(), if is_next && is_edit { Direction::Forwards } else { Direction::Jump }));
            // A figure that shrank would take its slider from under the reader's hand.
            side.samples = old.samples.iter().take(2 * MOST_SAMPLES).chain(&*side.samples).cloned().collect();
        }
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
}

pub fn exact_position(frame: &Frame) -> Position {
    if frame.time_ms == frame.step.time_ms { Position::Step(frame.step.number) } else { Position::Time(frame.time_ms) }
}
