//! Runs that were simulated earlier, and a source of frames that plays them without a simulator.
//!
//! A recording is one YAML comment, at the end of the scenario that it was made from. So the file is still that
//! scenario, and wherever the recording does not apply it is simulated as any other.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::{Deserialize, Serialize};

use crate::request::{Advance, Compare, GetFrame, GetOverview, GetSteps, Load};
use crate::{
    Comparison, Failure, Frame, FrameSource, Granularity, Overview, Position, Reply, Request, RunId, Source, View,
    decode, encode,
};

/// Starts the comment. The format's version and a colon follow.
const HEADING: &str = "# yarnscope recording ";
/// Raise it when a type in a recording changes, which a test notices.
const VERSION: &str = "1";
/// After decompression.
const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The text that was simulated. Empty for a built-in story.
    pub scenario: String,
    pub runs: Vec<RecordedRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedRun {
    pub overview: Overview,
    /// One for each step, in the default [`View`].
    pub frames: Vec<Frame>,
    /// With this run on the left, by the variant on the right.
    pub comparisons: Vec<(String, Comparison)>,
}

impl Recording {
    pub fn to_text(&self) -> String {
        let packed = STANDARD_NO_PAD.encode(compress_to_vec_zlib(&encode(self), 9));
        let separator = if self.scenario.is_empty() || self.scenario.ends_with('\n') { "" } else { "\n" };
        format!("{}{separator}{HEADING}{VERSION}: {packed}\n", self.scenario)
    }

    /// Parts a file into its scenario and its recording. There is no recording if that is of another version, is
    /// damaged, or was made before the scenario was last edited.
    pub fn split(text: &str) -> (&str, Option<Self>) {
        let (before, last_line) = text.trim_end().split_at(text.trim_end().rfind('\n').map_or(0, |end| end + 1));
        let Some(comment) = last_line.strip_prefix(HEADING) else { return (text, None) };
        let is_current = |recording: &Self| recording.scenario.trim().lines().eq(before.trim().lines());
        (before, Self::unpack(comment).filter(is_current))
    }

    fn unpack(comment: &str) -> Option<Self> {
        let packed = STANDARD_NO_PAD.decode(comment.strip_prefix(VERSION)?.strip_prefix(": ")?).ok()?;
        let recording: Self = decode(&decompress_to_vec_zlib_with_limit(&packed, MOST_BYTES).ok()?).ok()?;
        recording.runs.iter().all(|run| !run.frames.is_empty()).then_some(recording)
    }
}

impl RecordedRun {
    fn counts(&self, frame: &Frame, by: Granularity) -> bool {
        let (step, overview) = (&frame.step, &self.overview);
        let is_key_moment = || overview.key_moments.iter().any(|moment| moment.step == step.number);
        step.kind.granularity() >= by || !step.notes.is_empty() || is_key_moment()
    }

    /// `None` for a note that the run does not have.
    fn frame(&self, at: &Position) -> Option<Frame> {
        let (frames, last) = (self.frames.iter(), self.frames.last()?);
        let found = match *at {
            Position::Step(number) => frames.rev().find(|frame| frame.step.number <= number),
            Position::End => Some(last),
            Position::Note(ref id) => frames.rev().find(|frame| frame.step.notes.iter().any(|note| note.id == *id)),
            Position::After { step, by } => {
                frames.filter(|frame| frame.step.number > step).find(|frame| self.counts(frame, by)).or(Some(last))
            }
            Position::Before { step, by } => {
                frames.rev().find(|frame| frame.step.number < step && self.counts(frame, by)).or(self.frames.first())
            }
            Position::Time(time) => {
                let frame = frames.rev().find(|frame| frame.time_ms <= time)?;
                return Some(Frame { time_ms: time.min(self.overview.progress.time_ms), ..frame.clone() });
            }
        };
        found.cloned()
    }
}

/// Answers what its recordings hold: whole runs in the default [`View`], and no "why" about a chosen subject.
#[derive(Default)]
pub struct RecordingPlayer {
    /// Each with the source that would simulate to it.
    runs: Vec<(Source, RecordedRun)>,
    /// Indexes into `runs`, the latest last.
    loaded: Vec<(RunId, usize)>,
}

impl RecordingPlayer {
    /// `source` names the scenario, in any variant.
    pub fn add(&mut self, source: &Source, recording: Recording) {
        let with_source = |run: RecordedRun| (Source { variant: run.overview.variant.clone(), ..source.clone() }, run);
        self.runs.extend(recording.runs.into_iter().map(with_source));
    }

    /// The calls that give another player the same runs.
    pub fn loads(&self) -> Vec<Load> {
        self.loaded.iter().map(|&(run, index)| Load { run, source: self.runs[index].0.clone() }).collect()
    }

    fn find(&self, source: &Source) -> Option<usize> {
        self.runs.iter().position(|(own, _)| own == source)
    }

    fn run(&self, run: RunId) -> Option<&(Source, RecordedRun)> {
        self.loaded.iter().rfind(|(id, _)| *id == run).map(|&(_, index)| &self.runs[index])
    }

    fn comparison(&self, left: RunId, right: RunId) -> Option<&Comparison> {
        let ((source, left), (other, _)) = (self.run(left)?, self.run(right)?);
        let is_other = |variant: &String| *other == Source { variant: Some(variant.clone()), ..source.clone() };
        left.comparisons.iter().find(|(variant, _)| is_other(variant)).map(|(_, comparison)| comparison)
    }

    /// `None` for what is not recorded.
    fn reply(&self, request: &Request) -> Option<Reply> {
        let run = |id| self.run(id).map(|(_, run)| run);
        Some(match request {
            Request::Load(Load { source, .. }) => Reply::done::<Load>(&self.runs[self.find(source)?].1.overview),
            Request::Advance(call) => Reply::done::<Advance>(&run(call.run)?.overview.progress),
            Request::GetOverview(call) => Reply::done::<GetOverview>(&run(call.run)?.overview),
            Request::GetFrame(GetFrame { run: id, at, view }) => {
                Reply::done::<GetFrame>(&run(*id).filter(|_| *view == View::default())?.frame(at)?)
            }
            &Request::GetSteps(GetSteps { run: id, from, count, by }) => {
                let run = run(id)?;
                let frames = run.frames.iter().filter(|frame| frame.step.number >= from && run.counts(frame, by));
                Reply::done::<GetSteps>(&frames.take(count as usize).map(|frame| frame.step.clone()).collect())
            }
            Request::Compare(call) => Reply::done::<Compare>(self.comparison(call.left, call.right)?),
            Request::Ask(_) | Request::GetRecent(_) | Request::GetHeatPreview(_) => return None,
        })
    }
}

impl FrameSource for RecordingPlayer {
    fn can_answer(&self, request: &Request) -> bool {
        self.reply(request).is_some()
    }

    fn answer(&mut self, request: Request) -> Reply {
        if let Request::Load(Load { run, source }) = &request {
            self.loaded.extend(self.find(source).map(|index| (*run, index)));
        }
        self.reply(&request).unwrap_or_else(|| Reply::Failed(Failure::new("The recording does not hold this.")))
    }
}
