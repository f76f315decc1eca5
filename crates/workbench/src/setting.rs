//! Hadoop's properties and the allocation file's elements, under one kind of name.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::{Config, Millis};
use yarnscope_formats::{ReloadKind, is_refreshable, settings};
use yarnscope_sim::{Action, Scenario};

use crate::text::{AllocationFile, EMPTY_ALLOCATIONS};

/// Starts the name that an edit gives a key of `behaviour`.
pub const BEHAVIOUR: &str = "behaviour.";
pub const CAPACITY: &str = "yarn.scheduler.capacity.";
pub const CALCULATOR: &str = "yarn.scheduler.capacity.resource-calculator";
pub const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor.enable";
pub const POLICIES: &str = "yarn.resourcemanager.scheduler.monitor.policies";
pub const PREEMPTION: &str = "yarn.resourcemanager.monitor.capacity.preemption.";
pub const FAIR_PREEMPTION: &str = "yarn.scheduler.fair.preemption";
pub const LABELS: &str = ".accessible-node-labels.";
const STORE: &str = "yarn.scheduler.configuration.store.class";
const PREEMPTION_POLICY: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy";

/// The settings that a scenario's configuration gives explicitly.
#[derive(Clone)]
pub struct Settings {
    values: BTreeMap<String, String>,
    /// The allocation file's text, under the FairScheduler.
    allocations: Option<String>,
}

/// One refresh or restart.
pub struct Reload {
    pub reload_kind: ReloadKind,
    /// `None` removes a property.
    pub set: Vec<(String, Option<String>)>,
    pub allocations: Option<String>,
}

/// The configurations that the scenario's events bring, with their times.
pub fn reloads(scenario: &Scenario) -> impl Iterator<Item = (Millis, &Config)> {
    scenario.events.iter().filter_map(|event| match &event.action {
        Action::Refresh(config) | Action::Restart(config) => Some((event.at, &**config)),
        _ => None,
    })
}

/// The configuration after the scenario's events up to and including `time`.
pub fn config_at(scenario: &Scenario, time: Millis) -> &Config {
    let last = reloads(scenario).filter(|&(at, _)| at <= time).max_by_key(|&(at, _)| at);
    last.map_or(&scenario.config, |(_, config)| config)
}

impl Settings {
    pub fn of(config: &Config) -> Self {
        let allocations = config.fair().map(|fair| fair.allocations.text.as_deref().unwrap_or(EMPTY_ALLOCATIONS));
        let elements = allocations.and_then(AllocationFile::parse).map(|file| file.settings()).unwrap_or_default();
        let properties = config.properties.iter().map(|(name, value)| (name.clone(), value.trim().to_owned()));
        Self { values: properties.chain(elements).collect(), allocations: allocations.map(Into::into) }
    }

    /// The settings after the scenario's events up to and including `time`.
    pub fn at(scenario: &Scenario, time: Millis) -> Self {
        Self::of(config_at(scenario, time))
    }

    pub fn is_fair(&self) -> bool {
        self.allocations.is_some()
    }

    /// Whether the queues are kept in a store that is changed by PUT, where Hadoop refuses `refreshQueues`.
    pub fn is_mutable(&self) -> bool {
        !self.is_fair() && self.written(STORE).is_some_and(|store| store != "file")
    }

    /// Whether the setting is kept in that store, and in no file.
    pub fn is_stored(&self, name: &str) -> bool {
        self.is_mutable() && name.starts_with(CAPACITY)
    }

    pub fn written(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn record(&mut self, name: &str, value: Option<&str>) {
        match value {
            Some(value) => self.values.insert(name.into(), value.into()),
            None => self.values.remove(name),
        };
        if let Some(file) = self.allocations.as_deref().filter(|_| is_element(name)).and_then(AllocationFile::parse) {
            self.allocations = Some(file.with(name, value));
        }
    }

    /// Turns the CapacityScheduler's preemption on, in a way that a refresh takes up too.
    pub fn start_monitor(&mut self) {
        self.name_monitor();
        self.record(MONITOR, Some("true"));
    }

    /// A refresh neither starts nor stops a monitor that `yarn-site.xml` does not name.
    pub fn name_monitor(&mut self) {
        let others = self.written(POLICIES).unwrap_or_default().split(',').map(str::trim);
        let others = others.filter(|policy| !policy.is_empty() && *policy != PREEMPTION_POLICY);
        let policies = others.chain([PREEMPTION_POLICY]).collect::<Vec<_>>().join(",");
        self.record(POLICIES, Some(&policies));
    }

    /// The reloads that take a running ResourceManager from here to `after`. With no difference, a plain refresh.
    pub fn reloads_to(&self, after: &Self) -> Vec<Reload> {
        let properties = self.changes_to(after).into_iter().filter(|(name, _)| !is_element(name));
        let set: Vec<_> = properties.map(|(name, value)| (name.to_owned(), value.map(Into::into))).collect();
        let reload_kind =
            if set.iter().all(|(name, _)| is_refreshable(name)) { ReloadKind::Refresh } else { ReloadKind::Restart };
        let allocations = after.allocations.clone().filter(|_| self.allocations != after.allocations);
        let file = allocations.map(|text| Reload {
            reload_kind: ReloadKind::Refresh,
            set: Vec::new(),
            allocations: Some(text),
        });
        let properties = (file.is_none() || !set.is_empty()).then_some(Reload { reload_kind, set, allocations: None });
        file.into_iter().chain(properties).collect()
    }

    /// The value that is written, inherited or Hadoop's default. Empty where there is no limit.
    pub fn in_force(&self, name: &str) -> &str {
        let (owner, key) = name.rsplit_once('.').unwrap_or(("", name));
        let (fallbacks, default) =
            if is_element(name) { element_fallbacks(owner, key) } else { fallbacks(name, owner, key) };
        let value =
            self.written(name).or_else(|| fallbacks.iter().find_map(|name| self.written(name))).unwrap_or(default);
        if value == "2147483647" { "" } else { value }
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.in_force(name).parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Each setting that differs in `after`, with its value there.
    pub fn changes_to<'a>(&'a self, after: &'a Self) -> Vec<(&'a str, Option<&'a str>)> {
        let names: BTreeSet<&str> = self.values.keys().chain(after.values.keys()).map(String::as_str).collect();
        let changed = names.into_iter().filter(|name| self.written(name) != after.written(name));
        changed.map(|name| (name, after.written(name))).collect()
    }
}

/// Whether this names an element of the allocation file.
pub fn is_element(name: &str) -> bool {
    let tag = name.rsplit('.').next().unwrap_or(name);
    (tag == name || name.starts_with("root.") || name.starts_with("user."))
        && !tag.is_empty()
        && tag.chars().all(|c| c.is_ascii_alphabetic())
}

fn fallbacks(name: &str, owner: &str, key: &str) -> (Vec<String>, &'static str) {
    const TEMPLATES: [&str; 3] =
        ["leaf-queue-template", "auto-queue-creation-v2.leaf-template", "auto-queue-creation-v2.template"];
    if let Some(setting) = settings::find(name) {
        let for_all_users = setting.name.contains(".user.*.").then(|| setting.name.replace(".*", ""));
        return (for_all_users.into_iter().collect(), setting.default);
    }
    if key == "ordering-policy" {
        return (Vec::new(), "fifo");
    }
    let unlabelled = owner.split_once(LABELS).filter(|_| key == "maximum-am-resource-percent");
    let parent = owner.rsplit_once('.').map_or(owner, |(parent, _)| parent);
    let names = (unlabelled.map(|(queue, _)| format!("{queue}.{key}")).into_iter())
        .chain(TEMPLATES.map(|template| format!("{parent}.{template}.{key}")))
        .chain([format!("{CAPACITY}{key}")]);
    (names.collect(), settings::find_for_queue(key).map_or("", |setting| setting.default))
}

fn element_fallbacks(owner: &str, tag: &str) -> (Vec<String>, &'static str) {
    let (top, default) = match tag {
        "weight" => return (Vec::new(), "1"),
        "maxRunningApps" if owner.starts_with("user.") => ("userMaxAppsDefault", ""),
        "maxRunningApps" => ("queueMaxAppsDefault", ""),
        "maxAMShare" => ("queueMaxAMShareDefault", "0.5"),
        "fairSharePreemptionThreshold" => ("defaultFairSharePreemptionThreshold", "0.5"),
        "maxResources" => ("queueMaxResourcesDefault", ""),
        "schedulingPolicy" => ("defaultQueueSchedulingPolicy", "fair"),
        "fairSharePreemptionTimeout" => {
            let ancestors = owner.rmatch_indices('.').map(|(end, _)| format!("{}.{tag}", &owner[..end]));
            return (ancestors.chain(["defaultFairSharePreemptionTimeout".into(), tag.into()]).collect(), "");
        }
        _ => return (Vec::new(), ""),
    };
    (vec![top.into()], default)
}

/// The file of Hadoop's that a setting belongs in.
pub fn file_of(name: &str) -> &'static str {
    match name {
        _ if is_element(name) => "fair-scheduler.xml",
        _ if name.starts_with(CAPACITY) => "capacity-scheduler.xml",
        _ if name.starts_with("yarn.resource-types") => "resource-types.xml",
        _ => "yarn-site.xml",
    }
}
