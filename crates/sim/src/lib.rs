//! Internal to yarnscope: the cluster around the ResourceManager, in virtual time.
//!
//! A [`Simulation`] plays a [`Scenario`] one [`Step`] at a time. NodeManagers and ApplicationMasters keep their own
//! state and learn of the RM's only by message, so the three can disagree as they do in a real cluster. A [`Timeline`]
//! rewinds by replaying from checkpoints.

/// An enum whose variants have stable names for JSON output and `expect` lines.
macro_rules! named_enum {
    ($(#[$doc:meta])* pub enum $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, yarnscope_core::Pack)]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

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
