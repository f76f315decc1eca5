//! What a running ResourceManager makes of changed settings.

use yarnscope_core::Config;
use yarnscope_core::config::SchedulerConfig;

use crate::document::Document;
use crate::findings::{Findings, quote};
use crate::hadoop::files::Files;
use crate::hadoop::properties::{Properties, Property};
use crate::hadoop::{Resolved, Setup, Strictness, Version};
use crate::settings::CAPACITY_PREFIX;
use crate::settings::preemption::{ENABLED, POLICIES};
use crate::{LoadError, Location};

/// What diagnostics call the settings that a change leaves alone.
pub const RUNNING: &str = "the running configuration";

/// The start of the warning about an event that a run leaves out.
pub const REFUSED_CHANGE: &str = "Hadoop refuses this change, and keeps its settings";

/// How changed settings reach the ResourceManager.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReloadKind {
    Refresh,
    /// A work-preserving restart.
    Restart,
    /// The settings are in force from the start.
    Start,
}

/// Whether Hadoop reads the property again when its queues are refreshed: the scheduler's file, and from
/// `yarn-site.xml` the maximum allocation and the scheduling monitors (`AbstractYarnScheduler.reinitialize`).
pub fn is_refreshable(name: &str) -> bool {
    const AT_START_UP: [&str; 4] = [
        "resource-calculator",
        "multi-node-placement-enabled",
        "multi-node-sorting.policy.",
        "schedule-asynchronously.",
    ];
    const IN_YARN_SITE: [&str; 3] =
        ["scheduler.maximum-allocation-", "resourcemanager.scheduler.monitor.", "resourcemanager.monitor.capacity."];
    match (name.strip_prefix(CAPACITY_PREFIX), name.strip_prefix("yarn.")) {
        (Some(key), _) => !AT_START_UP.iter().any(|start| key.starts_with(start)),
        (_, Some(key)) => {
            IN_YARN_SITE.iter().any(|start| key.starts_with(start)) || key.ends_with(".maximum-allocation")
        }
        _ => true,
    }
}

impl ReloadKind {
    /// Whether the property reaches the scheduler in this way. Beyond a refresh, the model's restart takes up only
    /// multi-node placement and the FairScheduler's properties: its containers were sized and counted by the rest.
    pub fn applies(self, name: &str) -> bool {
        let restart_reads = ["yarn.scheduler.fair.", "yarn.scheduler.capacity.multi-node-"];
        self == Self::Start
            || is_refreshable(name)
            || self == Self::Restart && restart_reads.iter().any(|start| name.starts_with(start))
    }
}

/// `running` with these properties set or, for `None`, removed, and perhaps with another allocation file.
pub fn reconfigured(
    running: &Config,
    set: &[(String, Option<String>)],
    allocations: Option<&str>,
    reload_kind: ReloadKind,
) -> Result<Config, LoadError> {
    let (mut report, location) = (Findings::default(), Location::whole("the change"));
    let mut setup = Setup::of(running, allocations, &mut report);
    let before = setup.properties.clone();
    for (name, value) in set {
        match value {
            Some(value) => setup.properties.set(Property::new(name, value, &location)),
            None => setup.properties.remove(name),
        }
    }
    let config =
        setup.resolve_change(&before, running, reload_kind, &location, Strictness::AsHadoop, &mut report).config;
    if report.has_errors() { Err(LoadError { diagnostics: report.into_diagnostics() }) } else { Ok(config) }
}

impl Setup {
    /// The settings that `config` was read from, with `allocations` in place of its own file.
    pub fn of(config: &Config, allocations: Option<&str>, report: &mut Findings) -> Self {
        let (labels, location) = (config.partitions[1..].to_vec(), Location::whole(RUNNING));
        let version = Version::of(config.release);
        let mut setup = Self { labels, behaviour: config.behaviour, version, ..Self::default() };
        config.properties.iter().for_each(|(name, value)| setup.properties.set(Property::new(name, value, &location)));
        if let Some(text) = allocations.or_else(|| config.fair()?.allocations.text.as_deref()) {
            let mut files = Files::default();
            files.add_inline(Document { text: text.into(), start: location }, None, report);
            setup.allocations = files.allocations;
        }
        setup
    }

    /// Reads these settings as a ResourceManager does that runs with `running`, which came from `before`.
    pub fn resolve_change(
        &mut self,
        before: &Properties,
        running: &Config,
        reload_kind: ReloadKind,
        location: &Location,
        strictness: Strictness,
        report: &mut Findings,
    ) -> Resolved {
        self.is_refresh = reload_kind == ReloadKind::Refresh;
        self.undo_unread(before, reload_kind, location, report);
        let mut resolved = self.resolve(strictness, report);
        // `AdminService.loadNewConfiguration` leaves out yarn-default.xml, which names the monitor. Without a name,
        // `SchedulingMonitorManager` neither starts nor stops one.
        if self.is_refresh
            && self.properties.get(POLICIES.name).is_none()
            && running.capacity().is_some_and(|capacity| capacity.preemption.is_none())
            && let SchedulerConfig::Capacity(capacity) = &mut resolved.config.scheduler
            && capacity.preemption.take().is_some()
        {
            let message = format!(
                "a refresh starts no monitor unless yarn-site.xml also sets `{}`: set it, or restart",
                POLICIES.name
            );
            report.warn(self.properties.get(ENABLED.name).map_or(location, |property| &property.location), message);
        }
        resolved
    }

    /// Takes back, with a warning, each change that does not reach the scheduler.
    fn undo_unread(&mut self, before: &Properties, reload_kind: ReloadKind, event: &Location, report: &mut Findings) {
        let after = &mut self.properties;
        let added = after.iter().filter(|property| before.get(&property.name).is_none());
        let names = before.iter().chain(added).map(|property| &property.name);
        let unnoticed = names.filter(|name| after.value(name) != before.value(name) && !reload_kind.applies(name));
        for name in unnoticed.cloned().collect::<Vec<_>>() {
            let why = match reload_kind {
                ReloadKind::Refresh => "a refresh of the queues does not read it",
                _ => "changing it at a restart is not modelled",
            };
            let message = format!("{} has no effect here: {why}", quote(&name));
            report.warn(after.get(&name).map_or(event, |property| &property.location), message);
            match before.get(&name) {
                Some(property) => after.set(property.clone()),
                None => after.remove(&name),
            }
        }
    }
}
