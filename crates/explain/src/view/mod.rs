//! Plain, serialisable data: what a [`Player`](crate::Player) is asked, and what it answers.
//!
//! Times are virtual milliseconds. Applications, nodes and queues are known by dense numbers that hold for a whole
//! run, so an application's number can choose its colour.

/// Declares data that crosses a worker's boundary.
#[macro_export]
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}

/// Declares an enum without fields, whose `as_str` gives the name that it is serialised under.
macro_rules! names {
    ($($(#[$doc:meta])* pub enum $name:ident { $($(#[$note:meta])* $variant:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$note])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    )*};
}

mod answer;
mod failure;
mod frame;
mod heat;
mod overview;
mod request;

pub use answer::*;
pub use frame::*;
pub use heat::*;
pub use overview::*;
pub use request::*;
pub use yarnscope_core::Millis;
