//! The FairScheduler's properties and its allocation file.

use yarnscope_core::config::{Config, FairConfig};

use crate::CheckedQueue;
use crate::document::Document;
use crate::hadoop::reader::Reader;
use crate::xml::Element;

crate::settings::settings! {}

/// `cluster` holds everything but the scheduler. Findings go to `reader.report`.
pub(crate) fn read(_file: Option<(&Document, &Element)>, _cluster: &Config, _reader: &mut Reader) -> FairConfig {
    FairConfig::default()
}

/// Parents before their children, from root.
pub(crate) fn queues(_config: &FairConfig) -> Vec<CheckedQueue> {
    Vec::new()
}
