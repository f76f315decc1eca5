//! Serves runs to a page, one bounded request at a time.

use std::ops::ControlFlow;

use yarnscope_core::Millis;
use yarnscope_formats::{self as formats, Options};

use crate::compare::outcomes_of;
use crate::run::{MAX_SEARCH, problem};
use crate::view::{Comparison, Failure, Position, Reply, Request, RunId, Source};
use crate::{Run, compare, json};

/// The steps that one request may replay.
const REPLAY: u64 = 2000;

#[derive(Default)]
pub struct Player {
    runs: Vec<Option<Run>>,
    /// The last comparison, if no further simulation can change where its runs first differ.
    settled: Option<([RunId; 2], Comparison)>,
}

impl Player {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn handle(&mut self, request: Request) -> Reply {
        self.answer(request).unwrap_or_else(Reply::Failed)
    }

    /// What is not a [`Request`] costs nothing in a build that does not call it.
    pub fn run(&mut self, run: RunId) -> Result<&mut Run, Failure> {
        self.runs.get_mut(usize::from(run)).and_then(Option::as_mut).ok_or_else(nothing_loaded)
    }

    /// Holds a run that was loaded by other means.
    pub fn insert(&mut self, id: RunId, run: Run) -> &mut Run {
        let slot = usize::from(id);
        self.settled = None;
        self.runs.resize_with(self.runs.len().max(slot + 1), || None);
        self.runs[slot].insert(run)
    }

    pub fn state(&mut self, run: RunId, at: &Position) -> Result<json::State, Failure> {
        self.run(run)?.state(at)
    }

    /// The events of these times, both included.
    pub fn events(&mut self, run: RunId, from: Millis, to: Millis) -> Result<Vec<json::Event>, Failure> {
        let mut events = Vec::new();
        self.run(run)?.each_event(from, to, &mut |event| {
            events.push(event);
            ControlFlow::Continue(())
        });
        Ok(events)
    }

    fn answer(&mut self, request: Request) -> Result<Reply, Failure> {
        Ok(match request {
            Request::Load { run, source } => Reply::Overview(Box::new(self.insert(run, load(source)?).overview())),
            Request::Advance { run, work } => Reply::Progress(self.run(run)?.advance(work.into())),
            Request::Overview { run } => Reply::Overview(Box::new(self.run(run)?.overview())),
            Request::Frame { run, at, view } => {
                let run = self.run(run)?;
                match run.approach(&at, run.known_app(view.follow), &mut { REPLAY })? {
                    true => Reply::Frame(Box::new(run.frame(&at, &view)?)),
                    false => Reply::Seeking,
                }
            }
            Request::Glimpse { run, time, grouping } => match self.run(run)?.glimpse(time, grouping) {
                Some(heat) => Reply::Glimpse(Box::new(heat)),
                None => return Err(Failure::new("This run has no heat map.".into())),
            },
            Request::Steps { run, from, count, by, follow } => {
                let (run, mut steps) = (self.run(run)?, Vec::new());
                if !run.approach_step(from, &mut { REPLAY }) {
                    return Ok(Reply::Seeking);
                }
                let limit = if count == 0 { 0 } else { MAX_SEARCH };
                run.each_step(from, (by, run.known_app(follow)), limit, &mut |step| {
                    steps.push(step);
                    if steps.len() < count as usize { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                });
                Reply::Steps(steps)
            }
            Request::Ask { run, at, subject } => {
                let run = self.run(run)?;
                match run.prepare(&at, &subject, &mut { REPLAY })? {
                    true => Reply::Answer(Box::new(run.answer(&at, &subject, run.is_quick_to_replay())?)),
                    false => Reply::Seeking,
                }
            }
            Request::Compare { left, right } => Reply::Comparison(Box::new(self.compare([left, right])?)),
        })
    }

    fn compare(&mut self, pair: [RunId; 2]) -> Result<Comparison, Failure> {
        let Ok([Some(left), Some(right)]) = self.runs.get_disjoint_mut(pair.map(usize::from)) else {
            return Err(Failure::new("A comparison needs two runs.".into()));
        };
        let comparison = match self.settled.take() {
            Some((known, comparison)) if known == pair => {
                Comparison { outcomes: outcomes_of(left, right), ..comparison }
            }
            _ => compare(left, right, MAX_SEARCH),
        };
        if comparison.divergence.is_some() || left.progress().steps.min(right.progress().steps) > MAX_SEARCH {
            self.settled = Some((pair, comparison.clone()));
        }
        Ok(comparison)
    }
}

fn nothing_loaded() -> Failure {
    Failure::new("Nothing is loaded.".into())
}

/// A built-in story, as a file.
pub fn story(id: &str) -> Result<formats::Source, Failure> {
    let story = yarnscope_stories::find(id).ok_or_else(|| {
        let known: Vec<_> = yarnscope_stories::listed().map(|story| story.id).collect();
        Failure::new(format!("There is no story \"{id}\". The stories are: {}.", known.join(", ")))
    })?;
    Ok(formats::Source::new(format!("{id}.yaml"), story.yaml))
}

/// The files that a source names, and the options to load them with.
pub fn resolve(source: Source) -> Result<(Vec<formats::Source>, Options), Failure> {
    let Source { story: id, files, variant, set, until, seed } = source;
    let mut sources: Vec<_> = id.as_deref().map(story).transpose()?.into_iter().collect();
    sources.extend(files.into_iter().map(|file| formats::Source::from_text(file.name, file.text)));
    Ok((sources, Options { variant, set, until, seed }))
}

fn load(source: Source) -> Result<Run, Failure> {
    let (sources, options) = resolve(source)?;
    Ok(Run::load(&sources, options)?)
}

impl Failure {
    pub fn new(message: String) -> Self {
        Self { message, problems: Vec::new() }
    }
}

impl From<formats::LoadError> for Failure {
    fn from(error: formats::LoadError) -> Self {
        let message =
            if error.is_malformed() { "This cannot be read." } else { "Hadoop would refuse this configuration." };
        Self { message: message.into(), problems: error.diagnostics.iter().map(problem).collect() }
    }
}
