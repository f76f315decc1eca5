//! Internal to yarnscope: what a person sees of a run.
//!
//! A [`Run`] numbers the steps of one simulation and finds any of them again by replay. A [`Player`] serves runs
//! through [`Request`](view::Request)s, with plain data. All wording is chosen here, so the page and the command
//! line say the same things.

pub mod glossary;
pub mod json;
pub mod layout;
pub mod svg;
pub mod units;
pub mod view;

mod ask;
mod compare;
mod frame;
mod happening;
mod link;
mod player;
mod run;
mod words;

/// Code that tests this is left out of a build without the feature.
const ATLAS: bool = cfg!(feature = "atlas");

pub use compare::compare;
pub use link::{Link, Rival};
pub use player::{Player, resolve, story};
pub use run::Run;
