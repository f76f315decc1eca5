//! Internal to yarnscope: moves through a run.
//!
//! A [`Run`] numbers the steps of one simulation and finds any of them again by replay. A [`Player`] serves runs to a
//! viewer, or records them for a viewer that has no player.

mod compare;
mod cursor;
mod expect;
mod frame;
mod grants;
mod index;
mod lesson;
mod matching;
mod outcomes;
mod overview;
mod player;
mod previews;
mod recent;
mod reconcile;
mod record;
mod run;
mod seek;
mod series;
mod why;

pub use compare::compare;
pub use expect::{Expectations, Mismatch};
pub use overview::variants;
pub use player::{Loader, Player, resolve, story};
pub use reconcile::Reconciliation;
pub use run::Run;
