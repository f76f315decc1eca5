//! Internal to yarnscope: editing, fixing and sharing an operator's scenario.

mod model;

pub use model::*;
