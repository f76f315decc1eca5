//! Hadoop's properties, read into a [`Config`](yarnscope_core::Config) as Hadoop 3.4 reads them.

pub(crate) mod properties;
pub(crate) mod reader;
pub mod settings;
