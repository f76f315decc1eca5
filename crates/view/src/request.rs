//! What a viewer asks of the source of its frames.

use crate::{
    Answer, Call, Comparison, Failure, Frame, Granularity, Millis, Overview, Position, Progress, Recent, Reply, RunId,
    Source, Step, Subject, View,
};

/// A live run or a recording.
pub trait FrameSource {
    fn can_answer(&self, request: &Request) -> bool;

    /// Does a bounded amount of work. A request that needs a longer replay gives [`Reply::Unfinished`].
    fn answer(&mut self, request: Request) -> Reply;

    /// Repeats the call until it is done.
    fn call<C: Call<Request = Request>>(&mut self, call: C) -> Result<C::Output, Failure> {
        loop {
            if let Some(output) = self.answer(call.clone().into()).output::<C>()? {
                return Ok(output);
            }
        }
    }
}

crate::calls! {
    pub enum Request;

    /// Replaces the run, and simulates nothing yet. On failure the old run stays.
    Load { run: RunId, source: Source } -> Overview;
    /// Simulates about `work` more messages. What is simulated can be shown at once.
    Advance { run: RunId, work: u32 } -> Progress;
    /// Describes what has been simulated so far.
    GetOverview { run: RunId } -> Overview;
    /// Going forward from the last frame is cheapest.
    GetFrame { run: RunId, at: Position, view: View } -> Frame;
    /// The heat map and the lists of the nearest moment that needs no replay. Other parts of the frame may be empty.
    GetPreview { run: RunId, time: Millis, view: View } -> Frame;
    /// Up to `count` steps, from the number `from` on.
    GetSteps { run: RunId, from: u64, count: u32, by: Granularity } -> Vec<Step>;
    /// What led up to a position, within so many steps.
    GetRecent { run: RunId, at: Position, steps: u32 } -> Recent;
    /// Why an application, container, node or queue stands as it does.
    Ask { run: RunId, at: Position, subject: Subject } -> Answer;
    /// Compares what both runs have simulated so far.
    Compare { left: RunId, right: RunId } -> Comparison;
}
