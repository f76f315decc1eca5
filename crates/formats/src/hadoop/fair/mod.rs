//! The FairScheduler's properties and its allocation file.

mod allocations;
mod placement;
mod properties;
mod queue;
mod resources;
mod value;
mod warnings;

use std::sync::Arc;

pub use allocations::TOP_LEVEL;
pub(crate) use properties::SETTINGS;
pub(super) use properties::{AM_PREEMPTION, QUEUE_AM_PREEMPTION};
pub use queue::ELEMENTS;
use yarnscope_core::config::{Config, FairConfig, SchedulerConfig};
use yarnscope_core::{PartitionId, ResourceManager};

use crate::CheckedQueue;
use crate::document::Document;
use crate::hadoop::reader::Reader;
use crate::xml::Element;

/// `cluster` holds everything but the scheduler. Findings go to `reader.report`.
pub(crate) fn read(file: Option<(&Document, &Element)>, cluster: &Config, reader: &mut Reader) -> FairConfig {
    let settings = properties::read(&cluster.resource_types, reader);
    let (mut allocations, places) = match file {
        Some((_, root)) => allocations::read(root, &cluster.resource_types, &mut reader.report),
        None => Default::default(),
    };
    allocations.text = file.map(|(document, _)| document.text.as_str().into());
    let config = FairConfig { settings, allocations: Arc::new(allocations) };
    warnings::check(&config, &places, cluster, reader);
    if places.unreachable_rules.has_errors() && !reader.is_lenient {
        reader.omittable.insert("queuePlacementPolicy".into());
        reader.report.extend(places.unreachable_rules);
    }
    config
}

/// The queues that Hadoop creates at start-up, parents before their children.
pub(crate) fn queues(config: &FairConfig) -> Vec<CheckedQueue> {
    let scheduler = SchedulerConfig::Fair(Box::new(config.clone()));
    let rm = ResourceManager::new(Arc::new(Config { scheduler, ..Config::default() }));
    let views = rm.queues().into_iter().map(|queue| rm.queue(queue, PartitionId::DEFAULT));
    views.map(|view| CheckedQueue { path: view.path.to_string(), leaf: view.leaf, capacity: None }).collect()
}
