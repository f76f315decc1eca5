//! Internal to yarnscope: the only code that knows the browser.
//!
//! [`Viewer`] shows one scenario, and is all that an embed needs. The `playground` feature adds the page around it.

pub mod client;
#[cfg(feature = "playground")]
pub mod playground;
#[cfg(feature = "playground")]
pub mod worker;

mod viewer;
mod widgets;

pub use viewer::{Command, Handle, Panel, Panels, Theme, Viewer, ViewerEvent, ViewerProps};

/// Whether a large run gets a heat map and scrolling lists. Code that tests this is left out of an embed.
const ATLAS: bool = cfg!(feature = "playground");

/// The viewer's style sheets, for a document or a shadow root to adopt.
pub const STYLE: [&str; 3] =
    [yarnscope_draw::svg::THEME, yarnscope_draw::svg::STYLE, include_str!("../style/viewer.css")];
