//! The labels that a queue may use, and its capacities on each.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::config::{Capacity, CapacityVectors, LabelAccess, LabelCapacity, QueueConfig};
use yarnscope_core::{Name, Resource};

use super::amounts;
use super::queues::{Parent, Tree};
use super::scope::{LABEL_KEY, Scope};
use crate::findings::quote;
use crate::hadoop::properties::Property;
use crate::hadoop::reader::{split_list, trim};
use crate::settings::queue::*;
use crate::settings::{CAPACITY_PREFIX, capacity as global};

impl<'a> Tree<'_, 'a> {
    pub fn capacities(
        &mut self,
        scope: &Scope<'a>,
        parent: Option<&QueueConfig>,
        am_fraction: f32,
    ) -> BTreeMap<Name, LabelCapacity> {
        let labels = if scope.is_root() { self.all_labels() } else { scope.labels() };
        let capacities: BTreeMap<Name, LabelCapacity> = labels
            .into_iter()
            .map(|label| (label.into(), self.label_capacity(scope, label, parent, am_fraction)))
            .collect();
        let absolute = capacities.values().filter(|label| matches!(label.capacity, Capacity::Amounts(_))).count();
        if !scope.is_root()
            && absolute != 0
            && absolute != capacities.len()
            && self.reader.get::<bool>(global::LEGACY_QUEUE_MODE)
        {
            self.refuse(scope, CAPACITY, format!("{} must use amounts for all of its labels, or for none", scope.path));
        }
        capacities
    }

    pub fn vectors(&mut self, scope: &Scope<'a>) -> BTreeMap<Name, CapacityVectors> {
        if self.reader.get(global::LEGACY_QUEUE_MODE) {
            return BTreeMap::new();
        }
        let vectors = |label: &str| {
            let [minimum, maximum] =
                [[CAPACITY, LABEL_CAPACITY], [MAXIMUM_CAPACITY, LABEL_MAXIMUM_CAPACITY]].map(|settings| {
                    scope.labelled(settings, label).and_then(|own| amounts::vector(&own.value, self.cluster))
                });
            Some((label.into(), CapacityVectors { minimum: minimum?, maximum: maximum.unwrap_or_default() }))
        };
        scope.labels().into_iter().filter_map(vectors).collect()
    }

    /// `getConfiguredNodeLabelsByQueue`, which looks at every key, whether or not its queue exists.
    fn all_labels(&mut self) -> BTreeSet<&'a str> {
        let mut labels = BTreeSet::from([""]);
        for (key, property) in self.reader.properties.under(CAPACITY_PREFIX) {
            match key.split_once(LABEL_KEY).map(|(_, rest)| rest.split_once('.')) {
                Some(Some((label, _))) => drop(labels.insert(label)),
                Some(None) => {
                    let message =
                        format!("{} stops at the label; add `.capacity` or `.maximum-capacity`", quote(&property.name));
                    self.reader.report.refuse(&property.location, message);
                }
                None => {}
            }
        }
        labels
    }

    fn label_capacity(
        &mut self,
        scope: &Scope<'a>,
        label: &str,
        parent: Option<&QueueConfig>,
        am_fraction: f32,
    ) -> LabelCapacity {
        // Root has all of every partition, whatever percentage is written.
        let is_read = |property: &&Property| !scope.is_root() || property.value.starts_with('[');
        let guarantee = scope.labelled([CAPACITY, LABEL_CAPACITY], label).filter(is_read);
        let ceiling = scope
            .labelled([MAXIMUM_CAPACITY, LABEL_MAXIMUM_CAPACITY], label)
            .filter(|property| label.is_empty() || is_read(property));
        let unset = Capacity::Fraction(if scope.is_root() { 1.0 } else { 0.0 });
        let capacity = guarantee.map_or(unset, |property| amounts::capacity(property, self.cluster, self.reader));
        let (maximum_fraction, mut maximum) = ceiling.map_or((1.0, Resource::ZERO), |property| {
            amounts::maximum(property, !label.is_empty(), self.cluster, self.reader)
        });

        let (path, location) = (&scope.path, scope.location(ceiling.or(guarantee)));
        let exceeds = |amounts, maximum: Resource| {
            !maximum.is_zero() && self.calculator.greater(Resource::ZERO, amounts, maximum)
        };
        let parent_maximum = parent
            .and_then(|parent| parent.capacities.get(label))
            .map_or(Resource::ZERO, |label| label.maximum_amounts);
        if exceeds(maximum, parent_maximum) {
            self.reader
                .report
                .refuse(&location, format!("the maximum amounts of {path} are greater than its parent's"));
        }
        match capacity {
            Capacity::Amounts(minimum) if !minimum.is_zero() => {
                maximum = if maximum.is_zero() { parent_maximum } else { maximum };
                if exceeds(minimum, maximum) {
                    self.reader
                        .report
                        .refuse(&location, format!("the guaranteed amounts of {path} are greater than its maximum"));
                }
            }
            Capacity::Fraction(fraction)
                if maximum_fraction < fraction && parent.is_some_and(|parent| &*parent.name == "root") =>
            {
                self.reader
                    .report
                    .warn(&location, format!("{path} can never reach its guarantee, because its maximum is lower"));
            }
            _ => {}
        }
        let own_am_fraction =
            scope.labelled([AM_PERCENT, LABEL_AM_PERCENT], label).and_then(|property| self.reader.parse(property));
        LabelCapacity {
            capacity,
            maximum_fraction,
            maximum_amounts: maximum,
            max_am_fraction: own_am_fraction.unwrap_or(am_fraction),
        }
    }

    /// `QueueNodeLabelsSettings`.
    pub fn accessible_labels(&mut self, scope: &Scope<'a>, parent: &Parent) -> LabelAccess {
        let Some(property) = scope.get(LABELS) else { return parent.queue.accessible_labels.clone() };
        let labels: BTreeSet<&str> = split_list(&property.value).collect();
        if let Some(label) = labels.iter().find(|label| !parent.queue.accessible_labels.allows(label)) {
            let message =
                format!("{} may use the label {}, but its parent {} may not", scope.path, quote(label), parent.path);
            self.reader.report.refuse(&property.location, message);
        }
        if labels.contains("*") {
            LabelAccess::Any
        } else {
            LabelAccess::Only(labels.into_iter().map(Name::from).collect())
        }
    }
}

/// A queue inherits the default label only if it may use every label that its parent may.
pub(super) fn default_label(scope: &Scope, access: &LabelAccess, parent: Option<&QueueConfig>) -> Option<Name> {
    if let Some(property) = scope.get(DEFAULT_LABEL) {
        return Some(trim(&property.value)).filter(|label| !label.is_empty()).map(Name::from);
    }
    parent.filter(|parent| parent.accessible_labels == *access)?.default_label.clone()
}
