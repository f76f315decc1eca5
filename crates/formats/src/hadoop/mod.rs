//! Hadoop's properties, read into a [`Config`] as Hadoop reads them.

pub mod capacity;
mod cluster;
pub mod conf_file;
pub mod fair;
pub mod files;
mod ignored;
pub mod properties;
pub mod reader;
pub mod settings;
mod version;

use yarnscope_core::config::{PartitionConfig, SchedulerConfig};
use yarnscope_core::{Behaviour, Config};

use self::properties::{Properties, Property};
use self::reader::{Reader, split_list};
use self::settings::cluster::{LABELS_ENABLED, RESOURCE_TYPES, SCHEDULER_CLASS};
pub use self::version::Version;
use crate::document::Document;
use crate::findings::Findings;
use crate::xml::Element;
use crate::{CheckedQueue, Location, Severity};

const CAPACITY_SCHEDULER: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler";
pub const FAIR_SCHEDULER: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";
const FIFO_SCHEDULER: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler";

/// A `fair-scheduler.xml`.
#[derive(Clone, Debug)]
pub struct AllocationFile {
    pub document: Document,
    pub root: Element,
}

/// All that a ResourceManager starts with.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub properties: Properties,
    pub allocations: Option<AllocationFile>,
    /// Resource types that a scenario declares by naming them.
    pub resources: Vec<(String, Location)>,
    pub labels: Vec<PartitionConfig>,
    pub behaviour: Behaviour,
    pub version: Version,
    /// Whether this is for `refreshQueues` rather than start-up.
    pub is_refresh: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    AsHadoop,
    /// Leaves out a refused property, with a warning, where its author's intent is plain.
    Lenient,
}

/// Meaningful as a whole only if no error was reported.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub config: Config,
    pub queues: Vec<CheckedQueue>,
}

impl Setup {
    pub fn resolve(&self, strictness: Strictness, report: &mut Findings) -> Resolved {
        let mut properties = self.effective_properties(report);
        ignored::misspelt_elsewhere(&self.properties, report);
        let mut reader = Reader::new(&properties);
        let resolved = self.read(&mut reader);
        let Reader { report: findings, omittable, .. } = reader;

        if strictness == Strictness::Lenient && !omittable.is_empty() && !findings.has(Severity::Malformed) {
            properties.retain(|property| !omittable.contains(&property.name));
            let mut reader = Reader { is_lenient: true, ..Reader::new(&properties) };
            let lenient = self.read(&mut reader);
            if !reader.report.has_errors() {
                for refusal in findings.into_diagnostics().iter().filter(|finding| finding.severity.is_error()) {
                    let message =
                        format!("{}. Hadoop would not start; this run leaves the setting out", refusal.message);
                    report.warn(&refusal.location, message);
                }
                report.extend(reader.report);
                return lenient;
            }
        }
        report.extend(findings);
        resolved
    }

    /// The properties with what the scenario implies spelled out, so that real Hadoop would do the same.
    fn effective_properties(&self, report: &mut Findings) -> Properties {
        let mut properties = self.properties.substituted(settings::bears_on_scheduling, report);
        self.version.check_templates(&self.properties, report);
        self.version.adapt(&mut properties, report);
        if let Some(file) = &self.allocations
            && properties.get(SCHEDULER_CLASS.name).is_none()
        {
            properties.set(Property::new(SCHEDULER_CLASS.name, FAIR_SCHEDULER, &file.root.location));
        }
        for (name, location) in &self.resources {
            let mut declared: Vec<&str> =
                split_list(properties.value(RESOURCE_TYPES.name).unwrap_or_default()).collect();
            if !declared.contains(&name.as_str()) {
                declared.push(name);
                properties.set(Property::new(RESOURCE_TYPES.name, declared.join(","), location));
            }
        }
        properties
    }

    fn read(&self, reader: &mut Reader) -> Resolved {
        reader.is_refresh = self.is_refresh;
        let is_fair = match reader.class(SCHEDULER_CLASS, &[CAPACITY_SCHEDULER, FAIR_SCHEDULER, FIFO_SCHEDULER]) {
            Some(FIFO_SCHEDULER) => {
                reader.warn(SCHEDULER_CLASS, "the FifoScheduler is not modelled; this run uses the CapacityScheduler");
                false
            }
            class => class == Some(FAIR_SCHEDULER),
        };
        let mut config = Config { behaviour: self.behaviour, ..cluster::read(&self.labels, is_fair, reader) };
        self.version.apply(&mut config);
        let queues;
        if is_fair {
            let file = self.allocations.as_ref().map(|file| (&file.document, &file.root));
            let fair = fair::read(file, &config, reader);
            queues = fair::queues(&fair);
            config.scheduler = SchedulerConfig::Fair(Box::new(fair));
            ignored::capacity_queues_under_fair(reader);
        } else {
            if let Some(file) = &self.allocations {
                let message =
                    format!("this file is not read, because `{}` is not the FairScheduler", SCHEDULER_CLASS.name);
                reader.report.warn(&file.root.location, message);
            }
            let capacity = capacity::read(&config, reader);
            queues = capacity::list(&capacity.root, reader.properties);
            capacity::declare_default_labels(&capacity.root, &mut config);
            // Past a limit the tree is incomplete, and every setting would seem to lack its queue.
            if !reader.report.has(Severity::Malformed) {
                ignored::capacity_properties(&capacity.root, reader);
            }
            config.scheduler = SchedulerConfig::Capacity(Box::new(capacity));
        }
        ignored::cluster_properties(&config, reader);

        config.properties =
            reader.properties.iter().map(|property| (property.name.clone(), property.value.clone())).collect();
        if config.partitions.len() > 1 {
            if reader.find(LABELS_ENABLED.name) == Some(false) {
                reader.warn(LABELS_ENABLED, "node labels are turned off here, but in use; this run turns them on");
            }
            config.properties.insert(LABELS_ENABLED.name.into(), "true".into());
        }
        Resolved { config, queues }
    }
}
