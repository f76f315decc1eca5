//! The queue tree: `CapacitySchedulerQueueManager.parseQueue` and each queue's `setupQueueConfigs`.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::config::{AppOrdering, Capacity, ConfiguredState, LabelAccess, QueueConfig};
use yarnscope_core::{Calculator, Config, Name, Release, Resource};

use super::labels::default_label;
use super::scope::{Scope, prefix};
use super::{amounts, missing_sorting_class};
use crate::findings::quote;
use crate::hadoop::reader::{FromProperty, Reader, Untrimmed, count, last_part, trim};
use crate::settings::queue::*;
use crate::settings::{ROOT_QUEUES, Setting, capacity as global};
use crate::{Location, limits};

pub(super) struct Tree<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub cluster: &'r Config,
    pub calculator: Calculator,
    /// Whether a node sorting policy is started.
    sorting_started: bool,
    queues_read: usize,
}

/// A queue, with what its children need to know about it.
pub(super) struct Parent<'p> {
    pub queue: &'p QueueConfig,
    pub path: &'p str,
    pub stopped: bool,
}

pub(super) fn read(
    cluster: &Config,
    calculator: Calculator,
    sorting_started: bool,
    reader: &mut Reader,
) -> QueueConfig {
    let listed_at = reader.properties.get(ROOT_QUEUES).map(|property| property.location.clone()).unwrap_or_default();
    let mut tree = Tree { reader, cluster, calculator, sorting_started, queues_read: 0 };
    let mut root = tree.configured("root".into(), None, &listed_at);
    if root.is_leaf() {
        tree.reader.report.refuse(&listed_at, format!("root has no child queues: list them in `{ROOT_QUEUES}`"));
    }
    for label in root.capacities.values_mut() {
        label.capacity = Capacity::Fraction(1.0);
    }
    root
}

impl<'a> Tree<'_, 'a> {
    fn configured(&mut self, path: String, parent: Option<&Parent>, listed_at: &Location) -> QueueConfig {
        let scope = Scope::new(path.clone(), vec![prefix(&path)], self.reader.properties, listed_at);
        let names = self.child_names(&scope);
        let creates_queues = self.value::<bool>(&scope, MANAGED) || self.value::<bool>(&scope, FLEXIBLE);
        let is_leaf = names.is_empty() && !creates_queues;
        let mut queue = self.queue(&scope, parent, is_leaf);
        if let Some(parent) = parent.filter(|_| self.cluster.release < Release::V3_4) {
            self.check_zero_amounts(&scope, &mut queue, parent);
        }
        if !is_leaf && self.value::<bool>(&scope, RESERVABLE) {
            self.refuse(&scope, RESERVABLE, format!("only a leaf can be reservable, and {path} is a parent"));
        }

        let inherited_stop = parent.is_some_and(|parent| parent.stopped);
        let stopped = queue.state.map_or(inherited_stop, |state| state == ConfiguredState::Stopped);
        let this = Parent { queue: &queue, path: &path, stopped };
        let listed_at = scope.location(scope.get(QUEUES));
        let children: Vec<_> =
            names.iter().map(|name| self.configured(format!("{path}.{name}"), Some(&this), &listed_at)).collect();
        let auto_create = creates_queues.then(|| Box::new(self.auto_create(&scope, &this, &children)));
        (queue.children, queue.auto_create) = (children, auto_create);
        self.check_children(&scope, &queue);
        queue
    }

    fn child_names(&mut self, scope: &Scope<'a>) -> Vec<&'a str> {
        let Some(property) = scope.get(QUEUES) else { return Vec::new() };
        let (report, location) = (&mut self.reader.report, &property.location);
        let mut names: Vec<&str> = property.value.split(',').filter(|name| !name.is_empty()).map(trim).collect();
        let mut seen = BTreeSet::new();
        names.retain(|name| {
            let problem = match name {
                &"" => "a queue without a name",
                _ if name.contains('.') => "a name with a dot",
                _ if !seen.insert(*name) => "a name twice",
                _ => return true,
            };
            report.refuse(location, format!("{} lists {problem}: {}", quote(&property.name), quote(&property.value)));
            false
        });
        self.queues_read += names.len();
        if self.queues_read > limits::QUEUES
            || !names.is_empty() && scope.path.matches('.').count() >= limits::QUEUE_DEPTH
        {
            report.malformed(
                location,
                format!("the limit is {} queues on {} levels", limits::QUEUES, limits::QUEUE_DEPTH),
            );
            names.clear();
        }
        names
    }

    /// One queue or template, without children.
    pub fn queue(&mut self, scope: &Scope<'a>, parent: Option<&Parent>, is_leaf: bool) -> QueueConfig {
        let above = parent.map(|parent| parent.queue);
        let max_am_fraction = self.or_global(scope, AM_PERCENT, global::AM_PERCENT);
        let accessible_labels = parent.map_or(LabelAccess::Any, |parent| self.accessible_labels(scope, parent));
        let mut queue = QueueConfig {
            capacities: self.capacities(scope, above, max_am_fraction),
            vectors: self.vectors(scope),
            max_am_fraction,
            default_label: default_label(scope, &accessible_labels, above),
            accessible_labels,
            state: self.state(scope, parent),
            priority: self.value(scope, PRIORITY),
            user_weights: self.user_weights(scope, above),
            max_parallel_apps: count(self.max_parallel_apps(scope)),
            maximum_allocation: self.maximum_allocation(scope, above),
            sorts_nodes: self.sorts_nodes(scope),
            preemption_disabled: self
                .find(scope, DISABLE_PREEMPTION)
                .unwrap_or(above.is_some_and(|queue| queue.preemption_disabled)),
            intra_queue_preemption_disabled: (self.find(scope, DISABLE_INTRA_QUEUE_PREEMPTION))
                .unwrap_or(above.is_some_and(|queue| queue.intra_queue_preemption_disabled)),
            ..QueueConfig::new(if scope.is_template() { "" } else { last_part(&scope.path) }, Capacity::Fraction(0.0))
        };
        let (longest, usual): (i64, i64) = (self.value(scope, MAXIMUM_LIFETIME), self.value(scope, DEFAULT_LIFETIME));
        if longest > 0 && usual > longest {
            self.refuse(
                scope,
                DEFAULT_LIFETIME,
                format!("the default lifetime of {usual} s exceeds the maximum of {longest} s"),
            );
        }
        if is_leaf {
            self.leaf_settings(scope, &mut queue);
        } else {
            let inherited = above.is_some_and(|queue| queue.respect_queue_priority);
            let policy = self.ordering_policy(scope, "parent", &["utilization", "priority-utilization"]);
            queue.respect_queue_priority = policy.map_or(inherited, |policy| policy == "priority-utilization");
        }
        queue
    }

    fn leaf_settings(&mut self, scope: &Scope<'a>, queue: &mut QueueConfig) {
        let path = &scope.path;
        queue.minimum_user_limit_percent = self.or_global(scope, USER_LIMIT_PERCENT, global::USER_LIMIT_PERCENT);
        queue.user_limit_factor = self.or_global(scope, USER_LIMIT_FACTOR, global::USER_LIMIT_FACTOR);
        queue.maximum_applications = self.value::<i32>(scope, MAXIMUM_APPLICATIONS).try_into().ok();
        queue.default_application_priority = self.value(scope, APPLICATION_PRIORITY);
        match self.ordering_policy(scope, "leaf", &["fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps"]) {
            None | Some("fifo") => {}
            Some("fair") => {
                queue.app_ordering = AppOrdering::Fair { size_based_weight: self.value(scope, SIZE_BASED_WEIGHT) }
            }
            Some(other) => self.warn(
                scope,
                ORDERING_POLICY,
                format!("the ordering policy `{other}` is not modelled; this run uses fifo"),
            ),
        }
        if let Some(label) = queue.default_label.as_ref().filter(|label| !queue.accessible_labels.allows(label)) {
            let message =
                format!("invalid default label expression: {path} has no access to the label {}", quote(label));
            self.refuse(scope, DEFAULT_LABEL, message);
        }
        let heaviest = 100.0 / queue.minimum_user_limit_percent.min(100.0);
        for (user, weight) in queue.user_weights.iter().filter(|(_, weight)| !(0.0..=heaviest).contains(*weight)) {
            let location = scope.location(scope.labelled([USER_WEIGHT; 2], user));
            let bound = format!("between 0 and {heaviest}, which is 100 / minimum-user-limit-percent");
            self.reader
                .report
                .refuse(&location, format!("the weight of {weight} for {} in {path} must lie {bound}", quote(user)));
        }
        if queue.max_am_fraction > 1.0 {
            let location =
                scope.location(scope.get(AM_PERCENT).or(self.reader.properties.get(global::AM_PERCENT.name)));
            let percent = queue.max_am_fraction * 100.0;
            self.reader.report.warn(
                &location,
                format!("`{}` is a fraction despite its name: this means {percent}%", AM_PERCENT.name),
            );
        }
    }

    /// Parents and leaves share the key, but not its values.
    fn ordering_policy(&mut self, scope: &Scope<'a>, kind: &str, known: &[&'static str]) -> Option<&'static str> {
        let property = scope.get(ORDERING_POLICY)?;
        let policy = match trim(&property.value) {
            "org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy" => "fifo",
            "org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy" => "fair",
            other => other,
        };
        let found = known.iter().copied().find(|known| *known == policy);
        if found.is_none() && policy.contains('.') {
            self.reader.parse_class(property, known);
        } else if found.is_none() {
            let (path, choices) = (&scope.path, known[..2].join("` or `"));
            let message = format!(
                "unable to construct the ordering policy {} for {path}: a {kind} queue takes `{choices}`",
                quote(policy)
            );
            self.reader.report.refuse(&property.location, message);
            if ["fifo", "fair", "utilization", "priority-utilization"].contains(&policy) {
                self.reader.omittable.insert(property.name.clone());
            }
        }
        found
    }

    /// `QueueStateHelper`. Hadoop does not trim this value.
    fn state(&mut self, scope: &Scope<'a>, parent: Option<&Parent>) -> Option<ConfiguredState> {
        let value = &scope.get(STATE)?.value;
        let problem = match (value.to_ascii_uppercase().as_str(), parent.filter(|parent| parent.stopped)) {
            ("STOPPED", _) => return Some(ConfiguredState::Stopped),
            ("RUNNING", Some(parent)) if !self.reader.is_refresh && !scope.is_template() => {
                format!("{} is RUNNING, so its parent {} cannot be STOPPED", scope.path, parent.path)
            }
            ("RUNNING", _) => return Some(ConfiguredState::Running),
            _ => format!("the state {} is neither RUNNING nor STOPPED, written without spaces", quote(value)),
        };
        self.refuse(scope, STATE, problem);
        None
    }

    fn user_weights(&mut self, scope: &Scope<'a>, parent: Option<&QueueConfig>) -> BTreeMap<Name, f32> {
        let mut weights = parent.map(|parent| parent.user_weights.clone()).unwrap_or_default();
        for (key, property) in scope.under("user-settings.") {
            if let Some(user) = key.strip_suffix(".weight") {
                weights.extend(self.reader.parse(property).map(|weight| (user.into(), weight)));
            }
        }
        weights
    }

    /// `QueueAllocationSettings.setupMaximumAllocation`.
    fn maximum_allocation(&mut self, scope: &Scope<'a>, parent: Option<&QueueConfig>) -> Option<Resource> {
        let mut maximum = parent.and_then(|parent| parent.maximum_allocation);
        let cluster_maximum = self.cluster.maximum_allocation;
        let mut blamed = scope.get(MAXIMUM_ALLOCATION).filter(|property| !property.value.is_empty());
        if let Some(property) = blamed {
            maximum = amounts::maximum_allocation(property, self.cluster, self.reader);
        } else {
            for (kind, setting) in [MAXIMUM_ALLOCATION_MB, MAXIMUM_ALLOCATION_VCORES].into_iter().enumerate() {
                if let Some(amount) = self.find::<i32>(scope, setting).map(i64::from).filter(|&amount| amount != -1) {
                    maximum.get_or_insert(cluster_maximum)[kind] = amount;
                    blamed = if amount > cluster_maximum[kind] { scope.get(setting) } else { blamed };
                }
            }
        }
        if let (Some(property), Some(own)) = (blamed, maximum)
            && let Some(kind) = (0..self.cluster.resource_types.len()).find(|&kind| own[kind] > cluster_maximum[kind])
        {
            let (path, name) = (&scope.path, &self.cluster.resource_types[kind]);
            let message = format!(
                "the maximum allocation of {path}, {} {name}, cannot be larger than the cluster's, {}, which yarn-site.xml sets",
                own[kind], cluster_maximum[kind]
            );
            self.reader.report.refuse(&property.location, message);
        }
        maximum
    }

    /// `getMultiNodesSortingAlgorithmPolicy`.
    fn sorts_nodes(&mut self, scope: &Scope<'a>) -> bool {
        let properties = self.reader.properties;
        let policy =
            scope.get(SORTING_POLICY).or(properties.get(global::SORTING_POLICY.name).filter(|_| scope.sees_globals));
        let Some(policy) = policy.filter(|policy| !policy.value.is_empty()) else { return false };
        match properties.get(&global::SORTING_CLASS.named(trim(&policy.value))) {
            Some(class) => drop(self.reader.parse_class(class, &[super::USAGE_SORTING])),
            None => self.reader.report.refuse(&policy.location, missing_sorting_class(trim(&policy.value))),
        }
        self.sorting_started
    }

    pub fn find<T: FromProperty>(&mut self, scope: &Scope<'a>, setting: &Setting) -> Option<T> {
        self.reader.parse(scope.get(setting)?)
    }

    pub fn value<T: FromProperty>(&mut self, scope: &Scope<'a>, setting: &Setting) -> T {
        self.find(scope, setting).unwrap_or_else(|| setting.default_value())
    }

    pub fn or_global<T: FromProperty>(&mut self, scope: &Scope<'a>, setting: &Setting, global: &Setting) -> T {
        let default = self.global(scope, global);
        self.find(scope, setting).unwrap_or(default)
    }

    fn global<T: FromProperty>(&mut self, scope: &Scope<'a>, setting: &Setting) -> T {
        if scope.sees_globals { self.reader.get(setting) } else { setting.default_value() }
    }

    fn max_parallel_apps(&mut self, scope: &Scope<'a>) -> i32 {
        let global = self.global(scope, global::MAX_PARALLEL_APPS);
        self.find(scope, MAX_PARALLEL_APPS).map_or(global, |Untrimmed(own)| own)
    }

    pub fn refuse(&mut self, scope: &Scope<'a>, setting: &Setting, message: String) {
        self.reader.report.refuse(&scope.location(scope.get(setting)), message);
    }

    pub fn warn(&mut self, scope: &Scope<'a>, setting: &Setting, message: String) {
        self.reader.report.warn(&scope.location(scope.get(setting)), message);
    }
}
