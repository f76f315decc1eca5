//! Internal to yarnscope: the cluster around the ResourceManager, in virtual time.
//!
//! A [`Simulation`] plays a [`Scenario`] one [`Step`] at a time. NodeManagers and ApplicationMasters keep their own
//! state and learn of the RM's only by message, so the three can disagree as they do in a real cluster. A [`Timeline`]
//! rewinds by replaying from checkpoints.

mod checkpoint;
mod event_queue;

mod bucket_queue;
mod heartbeat_schedule;
mod jitter;
mod master;
mod monitor;
mod node_manager;
mod scenario;
mod simulation;
mod snapshot;
mod step;
mod timeline;
mod violation;
mod wait;

pub use checkpoint::Storage;
pub use master::{Master, Row};
pub use monitor::Totals;
pub use node_manager::{NodeManager, Process, ProcessState};
pub use scenario::*;
pub use simulation::{Shortfall, Simulation, Stop};
pub use snapshot::*;
pub use step::{Exchange, LaunchFailure, ReleaseReason, Step, WorldEvent};
pub use timeline::{Moment, Timeline};
pub use violation::*;
pub use wait::{Wait, WaitReason};
