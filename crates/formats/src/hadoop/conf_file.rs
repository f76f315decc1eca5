//! Which of Hadoop's files a property stands in, and whether the ResourceManager reads it there.

use super::properties::Property;
use super::settings::{self, CAPACITY_PREFIX, ROOT_QUEUES};
use crate::findings::{Findings, quote};

/// One of Hadoop's configuration files. Each outranks those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConfFile {
    /// Such as `mapred-site.xml`, which the ResourceManager does not load.
    Foreign,
    Core,
    Site,
    NodeResources,
    ResourceTypes,
    Scheduler,
}

impl ConfFile {
    /// Which of Hadoop's files this is, if its name says.
    pub fn of_file(name: &str) -> Option<Self> {
        Self::named(name).filter(|_| name.contains(".xml"))
    }

    /// From a file's name, or from what a management tool calls the file.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.rsplit(['/', '\\']).next()?.to_ascii_lowercase().replace('_', "-");
        let known = [
            ("capacity-scheduler", Self::Scheduler),
            ("resource-types", Self::ResourceTypes),
            ("node-resources", Self::NodeResources),
            ("yarn-site", Self::Site),
            ("core-site", Self::Core),
        ];
        let is_foreign = |tool: &&str| name.contains(&format!("{tool}-site"));
        let foreign = ["mapred", "hdfs", "hive", "tez"].into_iter().find(is_foreign).map(|_| Self::Foreign);
        known.into_iter().find(|(stem, _)| name.contains(stem)).map(|(_, conf_file)| conf_file).or(foreign)
    }

    /// Tells from its properties which file this is, where the name does not.
    pub fn of_content(properties: &[Property]) -> Option<Self> {
        let is_of_site = |Property { name, .. }: &Property| {
            name.starts_with("yarn.nodemanager.") || name.starts_with("yarn.") && !settings::bears_on_scheduling(name)
        };
        let has_queues = properties.iter().any(|property| property.name == ROOT_QUEUES);
        if properties.iter().any(is_of_site) { Some(Self::Site) } else { has_queues.then_some(Self::Scheduler) }
    }

    pub fn file(self) -> &'static str {
        match self {
            Self::Foreign => "another service's file",
            Self::Core => "core-site.xml",
            Self::Site => "yarn-site.xml",
            Self::NodeResources => "node-resources.xml",
            Self::ResourceTypes => "resource-types.xml",
            Self::Scheduler => "capacity-scheduler.xml",
        }
    }

    /// `CapacityScheduler.serviceInit` and `ResourceUtils` each add their file to a copy of the ResourceManager's
    /// configuration, so only what is read from that copy counts.
    fn is_read_for(self, name: &str) -> bool {
        let families: &[&str] = match self {
            Self::Core | Self::Site => return true,
            Self::Foreign => &[],
            Self::NodeResources => &["yarn.nodemanager.resource-type."],
            Self::ResourceTypes => {
                &["yarn.resource-types", "yarn.scheduler.minimum-allocation-", "yarn.scheduler.maximum-allocation-"]
            }
            Self::Scheduler => {
                &[CAPACITY_PREFIX, "yarn.resourcemanager.monitor.capacity.", "yarn.scheduler.queue-placement-rules"]
            }
        };
        families.iter().any(|family| name.starts_with(family))
    }
}

/// Takes out, with a warning, each setting that stands in a file from which Hadoop does not read it.
pub fn drop_misplaced(properties: &mut Vec<Property>, report: &mut Findings) {
    properties.retain(|Property { name, location, conf_file, .. }| {
        // A name that Hadoop does not know gets its own warning, and may be in use as a variable.
        let is_known = || name.starts_with(CAPACITY_PREFIX) || settings::find(name).is_some();
        let is_misplaced =
            |conf_file: &ConfFile| !conf_file.is_read_for(name) && settings::bears_on_scheduling(name) && is_known();
        let Some(conf_file) = conf_file.filter(is_misplaced) else { return true };
        let proper = if name.starts_with(CAPACITY_PREFIX) { ConfFile::Scheduler } else { ConfFile::Site };
        report.warn(
            location,
            format!("Hadoop ignores {} in {}: it belongs in {}", quote(name), conf_file.file(), proper.file()),
        );
        false
    });
}
