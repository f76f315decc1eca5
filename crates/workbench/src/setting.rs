//! Hadoop's properties and the allocation file's elements, under one kind of name.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::Config;
use yarnscope_formats::settings;

use crate::Takes;
use crate::text::AllocationFile;

pub const CAPACITY: &str = "yarn.scheduler.capacity.";
pub const CALCULATOR: &str = "yarn.scheduler.capacity.resource-calculator";
pub const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor.enable";
pub const PREEMPTION: &str = "yarn.resourcemanager.monitor.capacity.preemption.";
pub const FAIR_PREEMPTION: &str = "yarn.scheduler.fair.preemption";
pub const LABELS: &str = ".accessible-node-labels.";

/// What a scenario's configuration spells out.
#[derive(Clone)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn of(config: &Config) -> Self {
        let file = config.fair().and_then(|fair| AllocationFile::parse(fair.allocations.text.as_deref()?));
        let properties = config.properties.iter().map(|(name, value)| (name.clone(), value.trim().to_owned()));
        Self(properties.chain(file.iter().flat_map(AllocationFile::settings)).collect())
    }

    pub fn written(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn record(&mut self, name: &str, value: Option<&str>) {
        match value {
            Some(value) => self.0.insert(name.into(), value.into()),
            None => self.0.remove(name),
        };
    }

    /// Written, inherited or Hadoop's default. Empty where there is no limit.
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

    /// Each setting that `after` has otherwise, with its value there.
    pub fn changes_to<'a>(&'a self, after: &'a Self) -> Vec<(&'a str, Option<&'a str>)> {
        let names: BTreeSet<&str> = self.0.keys().chain(after.0.keys()).map(String::as_str).collect();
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

/// `refreshQueues` reads the scheduler's file again, and from `yarn-site.xml` the maximum allocation and the
/// scheduling monitors (`AbstractYarnScheduler.reinitialize`). All else is read at start-up.
pub fn takes(name: &str) -> Takes {
    let is_refreshed = is_element(name)
        || name == MONITOR
        || [CAPACITY, PREEMPTION, "yarn.scheduler.maximum-allocation"].iter().any(|family| name.starts_with(family));
    if is_refreshed && name != CALCULATOR && !name.contains("schedule-asynchronously") {
        Takes::Refresh
    } else {
        Takes::Restart
    }
}

/// The file of Hadoop's that a setting belongs in.
pub fn home(name: &str) -> &'static str {
    match name {
        _ if is_element(name) => "fair-scheduler.xml",
        _ if name.starts_with(CAPACITY) => "capacity-scheduler.xml",
        _ if name.starts_with("yarn.resource-types") => "resource-types.xml",
        _ => "yarn-site.xml",
    }
}
