//! Internal to yarnscope: what a person sees of a run.
//!
//! A [`Player`] answers [`Request`](view::Request)s with plain data. All wording is chosen here, so the page and
//! the command line say the same things.

pub mod glossary;
pub mod layout;
pub mod svg;
pub mod units;
pub mod view;

mod player;

pub use player::Player;
