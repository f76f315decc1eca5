//! Serves runs to a viewer, one bounded request at a time.

use std::ops::ControlFlow;

use yarnscope_formats::{self as formats, LoadError, Loaded, Options};
use yarnscope_sim::Storage;
use yarnscope_view::request::{Advance, Ask, Compare, GetFrame, GetOverview, GetPreview, GetRecent, GetSteps, Load};
use yarnscope_view::{Answer, Comparison, Failure, Frame, FrameSource, Reply, Request, RunId, Source, Step};

use crate::outcomes::outcomes_of;
use crate::recent::DecisionOf;
use crate::run::MAX_SEARCH;
use crate::{Run, compare};

/// The steps that one request may replay.
const REPLAY: u64 = 2000;

/// Reads files into a scenario. A host gives the one that reads what its users bring, and so carries no other.
pub type Loader = fn(&[formats::Source], &Options) -> Result<Loaded, LoadError>;

type FindStory = fn(&str) -> Result<formats::Source, Failure>;

pub struct Player {
    loader: Loader,
    start: fn(Loaded, Options) -> Run,
    story: FindStory,
    decision: DecisionOf,
    runs: Vec<Option<Run>>,
    /// The last comparison, if no further simulation can change where its runs first differ.
    settled: Option<([RunId; 2], Comparison)>,
}

impl FrameSource for Player {
    fn can_answer(&self, _: &Request) -> bool {
        true
    }

    fn answer(&mut self, request: Request) -> Reply {
        match request {
            Request::Load(call) => Reply::to(call, |Load { run, source }| Ok(self.load(run, source)?.overview())),
            Request::Advance(call) => Reply::to(call, |Advance { run, work }| Ok(self.run(run)?.advance(work.into()))),
            Request::GetOverview(call) => Reply::to(call, |GetOverview { run }| Ok(self.run(run)?.overview())),
            Request::GetFrame(call) => Reply::in_slices(call, |call| self.frame(call)),
            Request::GetPreview(call) => Reply::to(call, |GetPreview { run, time, view }| {
                self.run(run)?.preview(time, &view).ok_or_else(|| Failure::new("This run has no heat map."))
            }),
            Request::GetSteps(call) => Reply::in_slices(call, |call| self.steps(call)),
            Request::GetRecent(call) => Reply::to(call, |GetRecent { run, at, steps }| {
                let decision = self.decision;
                self.run(run)?.recent(&at, steps, decision)
            }),
            Request::Ask(call) => Reply::in_slices(call, |call| self.ask(call)),
            Request::Compare(call) => Reply::to(call, |Compare { left, right }| self.compare([left, right])),
        }
    }
}

impl Player {
    pub fn new(loader: Loader) -> Self {
        let start = |loaded, options| Run::new(loaded, options).with_previews();
        Self { loader, start, story, decision: Run::decision, runs: Vec::new(), settled: None }
    }

    /// The smallest program that plays. It reads only scenarios, does not pack its checkpoints, is given a story as a file,
    /// and shows no heat map and no decision's working.
    pub fn for_embeds() -> Self {
        let story: FindStory = |_| Err(Failure::new("This program holds no stories."));
        let start = |loaded, options| Run::with_parts(loaded, options, Storage::COPIED, |_, _| None);
        Self { loader: formats::load, start, story, decision: |_, _| None, runs: Vec::new(), settled: None }
    }

    pub fn run(&mut self, run: RunId) -> Result<&mut Run, Failure> {
        self.runs.get_mut(usize::from(run)).and_then(Option::as_mut).ok_or_else(|| Failure::new("Nothing is loaded."))
    }

    pub fn load(&mut self, id: RunId, source: Source) -> Result<&mut Run, Failure> {
        let (sources, options) = resolve_with(source, self.story)?;
        let (mut run, slot) = ((self.start)((self.loader)(&sources, &options)?, options), usize::from(id));
        run.draw_plots()?;
        self.settled = None;
        self.runs.resize_with(self.runs.len().max(slot + 1), || None);
        Ok(self.runs[slot].insert(run))
    }

    fn frame(&mut self, GetFrame { run, at, view }: GetFrame) -> Result<Option<Frame>, Failure> {
        let run = self.run(run)?;
        run.approach(&at, run.known_app(view.follow), &mut { REPLAY })?.then(|| run.frame(&at, &view)).transpose()
    }

    fn steps(&mut self, GetSteps { run, from, count, by }: GetSteps) -> Result<Option<Vec<Step>>, Failure> {
        let (run, mut steps) = (self.run(run)?, Vec::new());
        if !run.approach_step(from, &mut { REPLAY }) {
            return Ok(None);
        }
        run.each_step(from, (by, None), if count == 0 { 0 } else { MAX_SEARCH }, &mut |step| {
            steps.push(step);
            if steps.len() < count as usize { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        Ok(Some(steps))
    }

    fn ask(&mut self, Ask { run, at, subject }: Ask) -> Result<Option<Answer>, Failure> {
        let run = self.run(run)?;
        let is_prepared = run.prepare(&at, &subject, &mut { REPLAY })?;
        is_prepared.then(|| run.answer(&at, &subject, run.is_quick_to_replay())).transpose()
    }

    fn compare(&mut self, pair: [RunId; 2]) -> Result<Comparison, Failure> {
        let Ok([Some(left), Some(right)]) = self.runs.get_disjoint_mut(pair.map(usize::from)) else {
            return Err(Failure::new("A comparison needs two runs."));
        };
        let comparison = match self.settled.take() {
            Some((known, comparison)) if known == pair => {
                let (until_ms, outcomes) = outcomes_of(left, right);
                Comparison { until_ms, outcomes, ..comparison }
            }
            _ => compare(left, right, MAX_SEARCH),
        };
        if comparison.divergence.is_some() || left.progress().steps.min(right.progress().steps) > MAX_SEARCH {
            self.settled = Some((pair, comparison.clone()));
        }
        Ok(comparison)
    }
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
    resolve_with(source, story)
}

fn resolve_with(source: Source, story: FindStory) -> Result<(Vec<formats::Source>, Options), Failure> {
    let Source { story: id, files, variant, set, until, seed, controls } = source;
    let mut sources: Vec<_> = id.as_deref().map(story).transpose()?.into_iter().collect();
    sources.extend(files.into_iter().map(|file| formats::Source::from_text(file.name, file.text)));
    Ok((sources, Options { variant, set, until, seed, controls }))
}
