//! Internal to yarnscope: the cluster around the ResourceManager, in virtual time.
//!
//! A [`Simulation`] plays a [`Scenario`] one [`Step`] at a time. NodeManagers and
//! ApplicationMasters keep their own books and learn of the RM's only by message, so the books can
//! disagree as they do in a real cluster. A [`Timeline`] rewinds by replaying from checkpoints.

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

mod agenda;
mod checkpoint;

mod jitter;
mod master;
mod node_manager;
mod roll;
mod scenario;
mod simulation;
mod snapshot;
mod step;
mod timeline;
mod timetable;
mod violation;
mod wait;
mod watch;

pub use master::{Master, Row};
pub use node_manager::{NodeManager, Process, ProcessState};
pub use scenario::*;
pub use simulation::{Shortfall, Simulation, Stop};
pub use snapshot::*;
pub use step::{Exchange, LaunchFailure, ReleaseReason, Step, WorldEvent};
pub use timeline::{Moment, Timeline};
pub use violation::*;
pub use wait::{Wait, WaitReason};
pub use watch::Totals;
