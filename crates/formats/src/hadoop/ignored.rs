//! Properties that Hadoop passes over in silence, and those that yarnscope does not model.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::Config;
use yarnscope_core::config::{Capacity, QueueConfig};

use super::capacity::walk;
use super::properties::{Properties, Property, STOCK};
use super::reader::{FromProperty, Reader, last_part};
use super::settings::{self, CAPACITY_PREFIX, ROOT_PREFIX, ROOT_QUEUES, Scope, Setting, Support, cluster, queue};
use crate::Severity;
use crate::findings::{Findings, nearest, quote, suggestion};

/// Warns of a property that seems unrelated to scheduling, but whose name is a typing error away from a setting.
pub(super) fn misspelt_elsewhere(properties: &Properties, report: &mut Findings) {
    for property in properties.iter().filter(|property| !settings::bears_on_scheduling(&property.name)) {
        let name = &property.name;
        let similar =
            settings::cluster_wide().map(|setting| setting.name).filter(|known| known.len().abs_diff(name.len()) <= 2);
        if name.contains("scheduler.capacity.root.") {
            report.warn(
                &property.location,
                format!("Hadoop ignores {}: queue settings start with `{ROOT_PREFIX}`", quote(name)),
            );
        } else if let Some((meant, 0..=2)) = nearest(name, similar).filter(|(meant, _)| meant != name) {
            report.warn(&property.location, format!("Hadoop ignores {}; did you mean `{meant}`?", quote(name)));
        }
    }
}

/// Checks every property but the CapacityScheduler's own.
pub(super) fn cluster_properties(config: &Config, reader: &mut Reader) {
    for property in reader.properties.iter().filter(|property| !property.name.starts_with(CAPACITY_PREFIX)) {
        let Some(setting) = settings::find(&property.name) else {
            unknown(property, &property.name, settings::cluster_wide().map(|setting| setting.name), &mut reader.report);
            continue;
        };
        let bounded_type =
            [cluster::TYPE_MINIMUM, cluster::TYPE_MAXIMUM].iter().find_map(|bound| bound.capture(&property.name));
        if let Some(name) =
            bounded_type.filter(|name| !config.resource_types.iter().any(|declared| **declared == **name))
        {
            let message =
                format!("Hadoop ignores this limit: `{}` does not list {}", cluster::RESOURCE_TYPES.name, quote(name));
            reader.report.warn(&property.location, message);
        }
        // The FairScheduler's ACLs are modelled, and its other settings matter only to it.
        let applies = if config.fair().is_some() {
            setting != cluster::ACLS
        } else {
            !property.name.starts_with("yarn.scheduler.fair.")
        };
        if applies {
            not_modelled(property, setting, &mut reader.report);
        }
    }
}

pub(super) fn capacity_queues_under_fair(reader: &mut Reader) {
    if let Some(queues) = reader.properties.get(ROOT_QUEUES).filter(|queues| *queues.location.file != *STOCK) {
        reader.report.warn(&queues.location, "these are CapacityScheduler queues, which the FairScheduler ignores");
    }
}

pub(super) fn capacity_properties(root: &QueueConfig, reader: &mut Reader) {
    let mut audit = UnreadCheck {
        queues: walk(root).into_iter().collect(),
        unknown_paths: BTreeSet::new(),
        report: &mut reader.report,
    };
    for (key, property) in reader.properties.under(CAPACITY_PREFIX) {
        match settings::find(&property.name) {
            Some(setting) => not_modelled(property, setting, audit.report),
            None if *property.location.file == *STOCK => {}
            None => audit.queue_property(key, property),
        }
    }
    for (path, queue) in audit.queues.iter().filter(|(_, queue)| queue.is_leaf()) {
        let Some(label) = queue.default_label.as_deref().filter(|label| !has_share(queue, label)) else { continue };
        let name = format!("{CAPACITY_PREFIX}{path}.{}", queue::DEFAULT_LABEL.name);
        let location = reader.properties.get(&name).map(|property| property.location.clone()).unwrap_or_default();
        let capacity = quote(&queue::LABEL_CAPACITY.named(label));
        let message = format!(
            "{path} sends its applications to the label {}, where it has no capacity: set {capacity}",
            quote(label)
        );
        audit.report.warn(&location, message);
    }
}

struct UnreadCheck<'a> {
    queues: BTreeMap<String, &'a QueueConfig>,
    /// Paths that were reported already.
    unknown_paths: BTreeSet<&'a str>,
    report: &'a mut Findings,
}

impl<'a> UnreadCheck<'a> {
    /// `rest` is what follows `yarn.scheduler.capacity.`.
    fn queue_property(&mut self, rest: &'a str, property: &Property) {
        // A queue may be named like a setting, so every dot may be the one that ends the path.
        let splits: Vec<(&str, &str)> =
            rest.match_indices('.').map(|(dot, _)| (&rest[..dot], &rest[dot + 1..])).collect();
        let readings: Vec<_> =
            splits.iter().filter_map(|&(path, key)| Some((path, key, settings::find_for_queue(key)?))).collect();
        if let Some(&(path, key, setting)) = readings.iter().rfind(|(path, ..)| self.queues.contains_key(*path)) {
            self.misplaced(path, key, setting, property);
            return not_modelled(property, setting, self.report);
        }
        match (readings.first(), splits.iter().rfind(|(path, _)| self.queues.contains_key(*path))) {
            (Some(&(path, _, setting)), _) if self.may_be_created(path) => not_modelled(property, setting, self.report),
            (Some(_), Some((path, key))) if key.starts_with("accessible-node-labels.") => {
                let rule = "only capacity, maximum-capacity and maximum-am-resource-percent can be set for one label";
                self.report.warn(&property.location, format!("Hadoop ignores {} on {path}: {rule}", quote(key)));
            }
            (Some(&(path, ..)), _) => self.report_unknown_path(path, rest, property),
            (None, Some((_, key))) => {
                unknown(
                    property,
                    settings::in_template(key).unwrap_or(key),
                    queue::SETTINGS.iter().map(|known| known.name),
                    self.report,
                );
            }
            (None, None) => {
                unknown(
                    property,
                    rest,
                    settings::cluster_wide().filter_map(|known| known.name.strip_prefix(CAPACITY_PREFIX)),
                    self.report,
                );
            }
        }
    }

    fn may_be_created(&self, path: &str) -> bool {
        let parent = path.rsplit_once('.').and_then(|(parent, _)| self.queues.get(parent));
        path.ends_with(".*") || parent.is_some_and(|parent| parent.auto_create.is_some())
    }

    fn misplaced(&mut self, path: &str, key: &str, setting: &Setting, property: &Property) {
        let (queue, value) = (self.queues[path], &property.value);
        let reason = match setting.scope {
            _ if settings::in_template(key).is_some() && queue.auto_create.is_none() => "it creates no queues",
            _ if settings::in_template(key).is_some() || setting.is_default(value) => return,
            Scope::Leaf if !queue.is_leaf() => "it is a parent, and leaves do not inherit this setting",
            Scope::Parent if queue.is_leaf() => "it is a leaf",
            _ if setting == queue::LABEL_CAPACITY && is_wasted(queue, setting.capture(key).unwrap_or_default()) => {
                let message = format!(
                    "{path} can never use {}: its `accessible-node-labels` does not list that label",
                    quote(key)
                );
                return self.report.warn(&property.location, message);
            }
            _ if path != "root" => return,
            _ if setting == queue::CAPACITY && f32::from_property(value).is_some_and(|percent| percent != 100.0) => {
                "it always has 100"
            }
            _ if setting == queue::LABELS && value.trim() != "*" => "it may always use every label",
            _ => return,
        };
        self.report.warn(&property.location, format!("Hadoop ignores {} on {path}: {reason}", quote(key)));
    }

    fn report_unknown_path(&mut self, path: &'a str, rest: &str, property: &Property) {
        if !self.unknown_paths.insert(path) {
            return;
        }
        let most = if self.report.is_worth_a_hint(Severity::Warning) { usize::MAX } else { 0 };
        let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
        let namesake = self.queues.keys().take(most).find(|known| last_part(known) == name);
        let message = if self.queues.contains_key(&format!("root.{path}")) {
            let meant = quote(&format!("{ROOT_PREFIX}{rest}"));
            format!("Hadoop ignores {}, which lacks `root.`; did you mean {meant}?", quote(&property.name))
        } else if let Some(parent_queue) = self.queues.get(parent) {
            let hint = match namesake {
                Some(known) => format!("; did you mean `{known}`?"),
                None => suggestion(name, parent_queue.children.iter().take(most).map(|child| &*child.name)),
            };
            format!("Hadoop ignores the settings of {}, because `{parent}.queues` does not list it{hint}", quote(path))
        } else {
            let hint = namesake.map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
            format!("Hadoop ignores the settings of {}, because there is no such queue{hint}", quote(path))
        };
        self.report.warn(&property.location, message);
    }
}

fn has_share(queue: &QueueConfig, label: &str) -> bool {
    queue.capacities.get(label).is_some_and(|own| match own.capacity {
        Capacity::Fraction(share) | Capacity::Weight(share) => share > 0.0,
        Capacity::Amounts(amounts) => !amounts.is_zero(),
    })
}

fn is_wasted(queue: &QueueConfig, label: &str) -> bool {
    !queue.accessible_labels.allows(label) && has_share(queue, label)
}

fn unknown<'a>(property: &Property, key: &str, known: impl IntoIterator<Item = &'a str>, report: &mut Findings) {
    let message =
        format!("Hadoop 3.4 has no setting {} and ignores it{}", quote(&property.name), suggestion(key, known));
    report.warn(&property.location, message);
}

fn not_modelled(property: &Property, setting: &Setting, report: &mut Findings) {
    if setting.support == Support::NotModelled && !setting.is_default(&property.value) {
        report.warn(
            &property.location,
            format!("{} is not modelled, and could change the result. {}", quote(&property.name), setting.help),
        );
    }
}
