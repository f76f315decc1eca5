//! Keeps the frames of whole runs, for a viewer that has no simulator.

use yarnscope_view::request::{Compare, GetFrame};
use yarnscope_view::{Failure, File, FrameSource, Position, RecordedRun, Recording, RunId, Source, View};

use crate::Player;

/// A longer recording would be a larger download than the simulator.
const MAX_STEPS: u64 = 3000;

impl Player {
    /// Records the base scenario and each of its variants.
    pub fn record_scenario(&mut self, scenario: String) -> Result<Recording, Failure> {
        let files = vec![File { name: "scenario.yaml".into(), text: scenario.clone() }];
        Ok(Recording { scenario, runs: self.record(&Source { files, ..Source::default() })? })
    }

    /// Each run of each story that is short enough, by [`Source::recording_name`].
    pub fn record_stories(&mut self) -> Result<Vec<(String, Recording)>, Failure> {
        let mut recordings = Vec::new();
        for story in yarnscope_stories::ALL.iter().chain(yarnscope_stories::LESSONS) {
            let source = Source { story: Some(story.id.into()), ..Source::default() };
            for run in self.record(&source)? {
                let name = Source { variant: run.variant.clone(), ..source.clone() }.recording_name();
                recordings.extend(name.map(|name| (name, Recording { scenario: String::new(), runs: vec![run] })));
            }
        }
        Ok(recordings)
    }

    fn record(&mut self, source: &Source) -> Result<Vec<RecordedRun>, Failure> {
        let variants = self.load(0, source.clone())?.loaded().variants.iter().map(|variant| Some(variant.name.clone()));
        let variants: Vec<_> = variants.chain([None]).collect();
        if variants.len() > usize::from(RunId::MAX) {
            return Err(Failure::new(format!("A recording holds fewer than {} variants.", RunId::MAX)));
        }
        let mut runs = Vec::new();
        for (run, variant) in (0..).zip(&variants) {
            runs.push(self.record_run(run, Source { variant: variant.clone(), ..source.clone() })?);
        }
        for (left, run) in (0..).zip(&mut runs).filter(|(_, run)| run.variant.is_some()) {
            for (right, name) in (0..).zip(variants.iter().flatten()).filter(|&(right, _)| right != left) {
                run.add_comparison(name.clone(), &self.call(Compare { left, right })?);
            }
        }
        Ok(runs)
    }

    fn record_run(&mut self, id: RunId, source: Source) -> Result<RecordedRun, Failure> {
        let run = self.load(id, source)?;
        while !run.index.large && run.advance(1000).stopped.is_none() && run.progress().steps <= MAX_STEPS {}
        let overview = run.overview();
        if overview.large {
            return Err(Failure::new("This cluster is too large to record. Embed the scenario itself."));
        }
        if overview.progress.steps > MAX_STEPS {
            let advice = "Give it an earlier `until`, or embed the scenario itself.";
            return Err(Failure::new(format!("This run has more than {MAX_STEPS} steps to record. {advice}")));
        }
        let frame = |step| self.call(GetFrame { run: id, at: Position::Step(step), view: View::default() });
        let frames = (0..=overview.progress.steps).map(frame).collect::<Result<_, _>>()?;
        Ok(RecordedRun::new(&overview, frames))
    }
}
