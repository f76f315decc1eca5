//! Internal to yarnscope: geometry. Where everything in a [`Frame`] is drawn, and how it moves.
//!
//! The page and [`svg`] draw the same [`Scene`]s, so neither makes a choice of its own.

pub mod svg;

mod blocks;
mod chart;
mod heat_layout;
mod heat_pixels;
mod lifecycle;
mod nodes;
mod queues;
mod scene;
mod stage;
mod step_timing;
pub(crate) mod text;
mod thumbnail;
mod transition;

#[cfg(test)]
pub(crate) mod tests;

pub use blocks::owner;
pub use chart::{TimeScale, chart};
pub use heat_layout::{HeatBlock, HeatLayout};
pub use heat_pixels::{HeatPixels, heat_colour};
pub use lifecycle::state_diagram;
pub use scene::{Action, Item, Layer, Rect, Scene, Shape, TimeSpan};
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

/// How long playback rests on a step after its motion, for the caption to be read.
pub fn reading_ms(step: &Step) -> u32 {
    let notes: usize = step.notes.iter().map(|note| note.text.len()).sum();
    (500 + 14 * (step.headline.len() + step.detail.len() / 2) + 35 * notes).min(9000) as u32
}

/// `amount` of `total`, as a part of `length`.
pub fn portion(amount: i64, total: i64, length: i32) -> i32 {
    (i128::from(amount.clamp(0, total.max(0))) * i128::from(length) / i128::from(total.max(1))) as i32
}
