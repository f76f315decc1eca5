//! Internal to yarnscope: reads a ResourceManager's log into a history of facts.
//!
//! A [`Reader`] streams the files, and keeps each line that it understands as a statement. Those are the [`Facts`],
//! which are small enough to store and share. A [`History`] joins them into the lives of nodes, applications and
//! containers. Nothing here knows a scheduling rule, and nothing is guessed.
//!
//! A time is the log's own clock, in milliseconds since 1970, whatever its time zone.

pub mod calendar;
mod facts;
pub mod history;
mod layout;
mod message;
mod reader;
mod scan;
mod stored;

pub use facts::{AppState, ContainerState, Departure, Facts, Scheduler};
pub use history::History;
pub use reader::{HEAD_BYTES, LogFile, Reader, WHAT_IS_PLAYED, looks_like_log};
pub use stored::is_stored;
