//! Internal to yarnscope: scenarios and Hadoop's files, in and out.
#![allow(dead_code)]

pub mod limits;

mod diagnostic;
mod document;
mod fair;
mod hadoop;
mod model;
mod report;
mod tree;
mod units;
mod xml;
mod yaml;

pub use diagnostic::*;
pub use hadoop::settings;
pub use model::*;
pub use units::*;

/// Reads sources of any kind, in any order, into one scenario.
pub fn load(_sources: &[Source], _options: &Options) -> Result<Loaded, LoadError> {
    unimplemented!()
}

/// Reports all that Hadoop would refuse or ignore in the sources.
pub fn check(_sources: &[Source]) -> Checked {
    unimplemented!()
}
