//! Internal to yarnscope: geometry. Where everything in a [`Frame`] is drawn, and how it moves.
//!
//! The page and [`svg`] draw the same [`Scene`]s, so neither makes a choice of its own.

pub mod report;
pub mod svg;
pub mod text;

mod blocks;
mod chart;
mod handles;
mod heat_layout;
mod heat_pixels;
mod lifecycle;
mod nodes;
mod queues;
mod scene;
mod sequence;
mod stage;
mod step_timing;
mod thumbnail;
mod transition;
mod victims;

#[cfg(test)]
pub(crate) mod tests;

pub use blocks::owner;
pub use chart::{TimeScale, chart};
pub use handles::{Handle, handles};
pub use heat_layout::{HeatBlock, HeatLayout};
pub use heat_pixels::{HeatPixels, heat_colour};
pub use lifecycle::state_diagram;
pub use scene::{Action, Item, Layer, Rect, Scene, Shape, TimeSpan};
pub use sequence::{lane_heads, sequence};
pub use stage::{StageOptions, stage};
pub use thumbnail::thumbnail;
pub use transition::{AnimatedItem, EASING, Keyframe, Transition};
use yarnscope_view::{Frame, Step, StepKind};

/// The colour class for a kind of step.
pub fn tone(kind: StepKind) -> &'static str {
    use StepKind::*;
    match kind {
        Allocate | Launch | Complete | Finish | Confirm | Activate => "is-good",
        Reserve | Unreserve | Wait | Warn => "is-warn",
        Reject | Mark | Preempt | Kill | Stop | Fail | Violation => "is-bad",
        Start | Submit | Register | Ask | Acquire | Learn | Release | Node | Refresh | Note | End => "is-ink",
    }
}

/// How long the motion of a frame's step takes.
pub fn motion_ms(frame: &Frame) -> u32 {
    step_timing::StepTiming::of(frame).settle.end
}

/// When that motion arrives, and the amounts begin to change.
pub fn arrival_ms(frame: &Frame) -> u32 {
    step_timing::StepTiming::of(frame).settle.start
}

/// How long playback rests on a step after its motion: 300 words a minute, or no time for a routine step.
pub fn reading_ms(step: &Step) -> u32 {
    let words = |text: &str| text.split(' ').count() as u32;
    match step.notes.iter().map(|note| words(&note.text)).sum() {
        0 if step.kind.is_routine() => 0,
        noted => 200 * (words(&step.headline) + noted),
    }
}

/// `amount` of `total`, as a part of `length`.
pub fn portion(amount: i64, total: i64, length: i32) -> i32 {
    (i128::from(amount.clamp(0, total.max(0))) * i128::from(length) / i128::from(total.max(1))) as i32
}
