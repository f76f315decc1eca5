//! Internal to yarnscope: one state of a simulation, in words, as a frame and as JSON.
//!
//! All wording about a run is chosen here, so the page and the command line say the same things. Nothing here moves
//! through time: that is the player's job.

pub mod describe;
pub mod frame;
pub mod json;
pub mod sequence;
pub mod step_event;
pub mod why;

mod importance;
mod step_content;

pub use step_content::StepContent;
