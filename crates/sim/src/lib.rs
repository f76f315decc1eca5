//! Internal to yarnscope: the cluster around the ResourceManager, in virtual time.
//!
//! A [`Simulation`] plays a [`Scenario`] one [`Step`] at a time. NodeManagers and
//! ApplicationMasters keep their own books and learn of the RM's only by message, so the books can
//! disagree as they do in a real cluster. A [`Timeline`] rewinds by replaying from checkpoints.

/// An enum whose variants have stable names for JSON output and `expect` lines.
macro_rules! named_enum {
    ($(#[$doc:meta])* pub enum $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

mod api;
mod scenario;
mod step;
mod violation;

pub use api::*;
pub use scenario::*;
pub use step::*;
pub use violation::*;
