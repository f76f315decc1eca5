//! Internal to yarnscope: what a person sees of a run, as plain, serialisable data.
//!
//! A viewer gets this data from a [`FrameSource`], and so knows no simulator and no parser. Times are virtual
//! milliseconds. Applications, nodes and queues are known by dense numbers that hold for a whole run, so an
//! application's number can choose its colour.

pub mod address;
pub mod glossary;
pub mod request;
pub mod units;

mod answer;
mod call;
mod failure;
mod figure;
mod frame;
mod heat_map;
mod heat_text;
mod intervention;
mod lesson;
mod link;
mod overview;
mod position;
mod recent;
mod recording;

pub use answer::*;
pub use call::{Call, Reply, decode, encode};
pub use failure::{Failure, Problem, Severity, quote};
pub use figure::{Figure, FigureOptions, Panel, Panels, is_path_of};
pub use frame::*;
pub use heat_map::*;
pub use intervention::Intervention;
pub use lesson::*;
pub use link::{ComparedScenario, Gallery, Link};
pub use overview::*;
pub use position::*;
pub use recent::*;
pub use recording::{RecordedRun, Recording, RecordingPlayer};
pub use request::{FrameSource, Request};

pub type Millis = u64;
