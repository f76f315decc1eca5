//! What a running ResourceManager makes of changed settings.

use yarnscope_core::Config;
use yarnscope_core::config::SchedulerConfig;

use crate::document::Document;
use crate::hadoop::properties::{Properties, Property};
use crate::hadoop::{Resolved, Setup, Strictness};
use crate::inputs::Files;
use crate::report::{Report, quote};
use crate::settings::CAPACITY_PREFIX;
use crate::settings::preemption::{ENABLED, POLICIES};
use crate::{LoadError, Location};

/// What diagnostics call the settings that a change leaves alone.
const RUNNING: &str = "the running configuration";

/// The start of the warning about an event that a run leaves out.
pub const REFUSED_CHANGE: &str = "Hadoop refuses this change, and keeps its settings";

/// How changed settings reach the ResourceManager.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Means {
    Refresh,
    /// One that preserves work.
    Restart,
    /// They are there from the start.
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

impl Means {
    /// Whether the property reaches the scheduler in this way. Beyond a refresh, the model's restart takes up only the
    /// FairScheduler's properties: its containers were sized and counted by the rest.
    pub fn carries(self, name: &str) -> bool {
        self == Self::Start || is_refreshable(name) || self == Self::Restart && name.starts_with("yarn.scheduler.fair.")
    }
}

/// Changed files, read over a running configuration. The configurations mean something only if there is no error.
#[cfg(feature = "import")]
pub struct Proposal {
    /// What a refresh finds in the settings themselves. The scheduler may still refuse them.
    pub checked: crate::Checked,
    /// All that the files ask for.
    pub wanted: Config,
    /// What a refresh takes of that.
    pub refreshed: Config,
}

/// Whether the source is one of Hadoop's configuration files, in any form.
#[cfg(feature = "import")]
pub fn is_configuration(source: &crate::Source) -> bool {
    crate::inputs::Inputs::gather(std::slice::from_ref(source), &mut Report::default()).files.count() > 0
}

/// Lays configuration files, and then `set`, over `running`. A whole file takes the place of the one of its kind.
#[cfg(feature = "import")]
pub fn propose(running: &Config, sources: &[crate::Source], set: &[(String, String)]) -> Proposal {
    use crate::hadoop::properties::Role;
    let mut report = Report::default();
    let inputs =
        if sources.is_empty() { Default::default() } else { crate::inputs::Inputs::gather(sources, &mut report) };
    let location = Location::whole(sources.first().map_or("--change", |source| &source.name));
    if !sources.is_empty() && inputs.files.count() == 0 && !report.has_errors() {
        report.malformed(&location, "this holds no configuration: give the changed capacity-scheduler.xml or the like");
    }
    let mut setup = Setup::of(running, None, &mut report);
    let before = setup.properties.clone();
    for file in &inputs.files.properties {
        let is_site = || file.properties.iter().any(|property| !property.name.starts_with("yarn.resource-types"));
        let is_replaced = |name: &str| match file.role {
            Role::Scheduler => name.starts_with(CAPACITY_PREFIX),
            Role::Site => is_site() && !name.starts_with(CAPACITY_PREFIX) && !name.starts_with("yarn.resource-types"),
            _ => false,
        };
        setup.properties.retain(|property| !(is_replaced(&property.name) && is_refreshable(&property.name)));
    }
    inputs.files.apply(&mut setup, &mut report);
    set.iter().for_each(|(name, value)| setup.properties.set(Property::new(name, value, &Location::whole("--change"))));
    let wanted = setup.resolve(Strictness::AsHadoop, &mut Report::default()).config;
    let taken = setup.take_over(&before, running, Means::Refresh, &location, Strictness::AsHadoop, &mut report);
    let mut diagnostics = report.into_diagnostics();
    diagnostics.retain(|found| found.severity.is_error() || *found.location.file != *RUNNING);
    let checked = crate::Checked { queues: taken.queues, diagnostics, readings: inputs.readings, ..Default::default() };
    Proposal { checked, wanted, refreshed: taken.config }
}

/// `running` with these properties set or, for `None`, removed, and perhaps with another allocation file.
pub fn reconfigured(
    running: &Config,
    set: &[(String, Option<String>)],
    allocations: Option<&str>,
    means: Means,
) -> Result<Config, LoadError> {
    let (mut report, location) = (Report::default(), Location::whole("the change"));
    let mut setup = Setup::of(running, allocations, &mut report);
    let before = setup.properties.clone();
    for (name, value) in set {
        match value {
            Some(value) => setup.properties.set(Property::new(name, value, &location)),
            None => setup.properties.remove(name),
        }
    }
    let config = setup.take_over(&before, running, means, &location, Strictness::AsHadoop, &mut report).config;
    if report.has_errors() { Err(LoadError { diagnostics: report.into_diagnostics() }) } else { Ok(config) }
}

impl Setup {
    /// What `config` was read from, with `allocations` in place of its own file.
    fn of(config: &Config, allocations: Option<&str>, report: &mut Report) -> Self {
        let (labels, location) = (config.partitions[1..].to_vec(), Location::whole(RUNNING));
        let mut setup = Self { labels, behaviour: config.behaviour, ..Self::default() };
        config.properties.iter().for_each(|(name, value)| setup.properties.set(Property::new(name, value, &location)));
        if let Some(text) = allocations.or_else(|| config.fair()?.allocations.text.as_deref()) {
            let mut files = Files::default();
            files.add_inline(Document { text: text.into(), start: location }, report);
            setup.allocations = files.allocations;
        }
        setup
    }

    /// Reads these settings as a ResourceManager does that runs with `running`, which came from `before`.
    pub(crate) fn take_over(
        &mut self,
        before: &Properties,
        running: &Config,
        means: Means,
        location: &Location,
        strictness: Strictness,
        report: &mut Report,
    ) -> Resolved {
        self.is_refresh = means == Means::Refresh;
        self.undo_unread(before, means, location, report);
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
    fn undo_unread(&mut self, before: &Properties, means: Means, event: &Location, report: &mut Report) {
        let after = &mut self.properties;
        let added = after.iter().filter(|property| before.get(&property.name).is_none());
        let names = before.iter().chain(added).map(|property| &property.name);
        let unnoticed = names.filter(|name| after.value(name) != before.value(name) && !means.carries(name));
        for name in unnoticed.cloned().collect::<Vec<_>>() {
            let why = match means {
                Means::Refresh => "a refresh of the queues does not read it",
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
