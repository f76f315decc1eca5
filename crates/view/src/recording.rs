//! Runs that were simulated earlier, and a source of frames that plays them without a simulator.
//!
//! A recording is one YAML comment, at the end of the scenario that it was made from. So the file is still that
//! scenario, and wherever the recording does not apply it is simulated as any other.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::{Deserialize, Serialize};

use crate::request::{Advance, GetFrame, GetSteps, Load};
use crate::{
    Comparison, Failure, Frame, FrameSource, Granularity, Overview, Position, Progress, Reply, Request, RunId, Source,
    Step, View, decode, encode,
};

/// Starts the comment. The format's version and a colon follow.
const HEADING: &str = "# yarnscope recording ";
/// Raise it when a type in a recording changes, which a test notices.
const VERSION: &str = "2";
/// After decompression.
const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The text that was simulated. Empty for a built-in story.
    pub scenario: String,
    pub runs: Vec<RecordedRun>,
}

/// What was answered stays encoded, so that a viewer needs no code to encode it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedRun {
    pub variant: Option<String>,
    pub progress: Progress,
    overview: Vec<u8>,
    /// One for each step, in the default [`View`].
    frames: Vec<RecordedFrame>,
    /// With this run on the left, by the variant on the right.
    comparisons: Vec<(String, Vec<u8>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RecordedFrame {
    step: Step,
    /// The coarsest at which it is a step.
    granularity: Granularity,
    /// What follows the step and the time in an encoded [`Frame`].
    rest: Vec<u8>,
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
        let (scenario, packed) = Self::parts(text);
        let unpack = |packed| decompress_to_vec_zlib_with_limit(&STANDARD_NO_PAD.decode(packed).ok()?, MOST_BYTES).ok();
        (scenario, packed.and_then(unpack).and_then(|bytes| Self::of(scenario, &bytes)))
    }

    /// The first half of [`split`](Self::split), for a host that has the browser decompress.
    pub fn parts(text: &str) -> (&str, Option<&str>) {
        let (before, last_line) = text.trim_end().split_at(text.trim_end().rfind('\n').map_or(0, |end| end + 1));
        let Some(comment) = last_line.strip_prefix(HEADING) else { return (text, None) };
        (before, comment.strip_prefix(VERSION).and_then(|rest| rest.strip_prefix(": ")))
    }

    /// The second half.
    pub fn of(scenario: &str, bytes: &[u8]) -> Option<Self> {
        let recording: Self = decode(bytes).ok()?;
        let is_current = recording.scenario.trim().lines().eq(scenario.trim().lines());
        (is_current && recording.runs.iter().all(|run| !run.frames.is_empty())).then_some(recording)
    }
}

impl RecordedRun {
    pub fn new(overview: &Overview, frames: Vec<Frame>) -> Self {
        let record = |frame: Frame| {
            let rest = encode(&frame).split_off(encode(&(&frame.step, frame.time_ms)).len());
            let step = frame.step;
            let is_key = !step.notes.is_empty() || overview.key_moments.iter().any(|moment| moment.step == step.number);
            RecordedFrame {
                granularity: if is_key { Granularity::KeyMoment } else { step.kind.granularity() },
                step,
                rest,
            }
        };
        let (variant, frames) = (overview.variant.clone(), frames.into_iter().map(record).collect());
        Self { variant, progress: overview.progress, overview: encode(overview), frames, comparisons: Vec::new() }
    }

    pub fn add_comparison(&mut self, right: String, comparison: &Comparison) {
        self.comparisons.push((right, encode(comparison)));
    }

    /// Encoded. `None` for a note that the run does not have.
    fn frame(&self, at: &Position) -> Option<Vec<u8>> {
        let (mut frames, last) = (self.frames.iter(), self.frames.last()?);
        let found = match *at {
            Position::Step(number) => frames.rfind(|frame| frame.step.number <= number),
            Position::End => Some(last),
            Position::Note(ref id) => frames.rfind(|frame| frame.step.notes.iter().any(|note| note.id == *id)),
            Position::After { step, by } => {
                frames.find(|frame| frame.step.number > step && frame.granularity >= by).or(Some(last))
            }
            Position::Before { step, by } => {
                frames.rfind(|frame| frame.step.number < step && frame.granularity >= by).or(self.frames.first())
            }
            Position::Time(time) => frames.rfind(|frame| frame.step.time_ms <= time),
        }?;
        let time = if let Position::Time(time) = *at { time.min(self.progress.time_ms) } else { found.step.time_ms };
        Some([&encode(&(&found.step, time))[..], &found.rest].concat())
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
        let with_source = |run: RecordedRun| (Source { variant: run.variant.clone(), ..source.clone() }, run);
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

    fn comparison(&self, left: RunId, right: RunId) -> Option<&Vec<u8>> {
        let ((source, left), (other, _)) = (self.run(left)?, self.run(right)?);
        let is_other = |variant: &String| *other == Source { variant: Some(variant.clone()), ..source.clone() };
        left.comparisons.iter().find(|(variant, _)| is_other(variant)).map(|(_, comparison)| comparison)
    }

    /// `None` for what is not recorded.
    fn reply(&self, request: &Request) -> Option<Reply> {
        let run = |id| self.run(id).map(|(_, run)| run);
        Some(match request {
            Request::Load(Load { source, .. }) => Reply::Done(self.runs[self.find(source)?].1.overview.clone()),
            Request::Advance(call) => Reply::done::<Advance>(&run(call.run)?.progress),
            Request::GetOverview(call) => Reply::Done(run(call.run)?.overview.clone()),
            Request::GetFrame(GetFrame { run: id, at, view }) => {
                Reply::Done(run(*id).filter(|_| *view == View::default())?.frame(at)?)
            }
            &Request::GetSteps(GetSteps { run: id, from, count, by }) => {
                let run = run(id)?;
                let frames = run.frames.iter().filter(|frame| frame.step.number >= from && frame.granularity >= by);
                Reply::done::<GetSteps>(&frames.take(count as usize).map(|frame| frame.step.clone()).collect())
            }
            Request::Compare(call) => Reply::Done(self.comparison(call.left, call.right)?.clone()),
            Request::Ask(_) | Request::GetRecent(_) | Request::GetPreview(_) => return None,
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
