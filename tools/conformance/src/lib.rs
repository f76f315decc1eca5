//! Internal to yarnscope: compares the core with real Hadoop, input by input.
//!
//! A scenario is simulated to get its [`InputLog`]. That goes as a [`Script`] to the Java harness in
//! tests/hadoop, which answers with a [`Transcript`] of what the real ResourceManager's state was
//! after each input. [`compare`] then replays the log into the core, and looks for the first fact
//! that differs. [`live`] judges the command's answers about such a ResourceManager.

pub mod corpus;
pub mod generate;
pub mod live;
pub mod logs;
pub mod recording;
pub mod tickets;

mod cases;
mod compare;
mod coverage;
mod facts;
mod hadoop;
mod log;
mod script;
mod transcript;
mod wire;

pub use cases::{Case, is_todays};
pub use compare::{Divergence, compare};
pub use coverage::Coverage;
pub use hadoop::{Hadoop, RELEASE};
pub use log::InputLog;
pub use script::Script;
pub use transcript::{Answer, Timing, Transcript};
