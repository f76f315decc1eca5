//! Templates for queues that are created on demand.

use std::collections::BTreeSet;

use yarnscope_core::Release;
use yarnscope_core::config::{AutoCreate, AutoCreateStyle, Capacity, QueueConfig};

use super::queues::{Parent, Tree};
use super::scope::{Scope, prefix};
use super::siblings::{Mode, mode};
use crate::findings::quote;
use crate::hadoop::reader::count;
use crate::limits;
use crate::settings::queue::*;
use crate::settings::{self, capacity as global};

impl<'a> Tree<'_, 'a> {
    pub fn auto_create(&mut self, scope: &Scope<'a>, parent: &Parent, children: &[QueueConfig]) -> AutoCreate {
        if self.value::<bool>(scope, MANAGED) {
            return self.managed(scope, parent, children);
        }
        let weighted = children.is_empty() || mode(children, parent.queue) == Some(Mode::Weights);
        if !weighted && self.reader.get::<bool>(global::LEGACY_QUEUE_MODE) {
            self.warn(
                scope,
                FLEXIBLE,
                format!("Hadoop creates no queue under {} until all its children have weights", scope.path),
            );
        }
        let depth = count(self.or_global(scope, FLEXIBLE_DEPTH, global::AUTO_QUEUE_DEPTH));
        self.flexible(scope, parent, children, depth.min(limits::QUEUE_DEPTH as u32))
    }

    /// `ManagedParentQueue`, whose template overrides a leaf's own properties. Before 3.4, a leaf reads nothing else.
    fn managed(&mut self, scope: &Scope<'a>, parent: &Parent, children: &[QueueConfig]) -> AutoCreate {
        let template = format!("{}leaf-queue-template.", prefix(&scope.path));
        let listed_at = scope.location(scope.get(MANAGED));
        let mut leaf_named = |name: &str| {
            let path = format!("{}.{name}", scope.path);
            let sees_all = self.cluster.release >= Release::V3_4;
            let prefixes = [template.clone()].into_iter().chain(sees_all.then(|| prefix(&path))).collect();
            let mut own = Scope::new(path, prefixes, self.reader.properties, &listed_at);
            own.sees_globals = sees_all;
            self.queue(&own, Some(parent), true)
        };
        let leaf = leaf_named("*");
        let named_leaves = unlisted_names(scope, children).into_iter().map(leaf_named).collect();

        let uses_amounts =
            |queue: &QueueConfig| queue.capacities.values().any(|label| matches!(label.capacity, Capacity::Amounts(_)));
        if uses_amounts(&leaf) && !uses_amounts(parent.queue) {
            self.refuse(
                scope,
                MANAGED,
                format!("the leaf template of {} uses amounts, so the parent must too", scope.path),
            );
        }
        let is_known = |label: &str| match &parent.queue.accessible_labels {
            yarnscope_core::config::LabelAccess::Any => parent.queue.capacities.contains_key(label),
            listed => listed.allows(label),
        };
        for label in leaf.capacities.keys().filter(|label| !is_known(label)) {
            self.refuse(
                scope,
                MANAGED,
                format!("the leaf template of {} has the label {}, which the parent lacks", scope.path, quote(label)),
            );
        }
        AutoCreate {
            style: AutoCreateStyle::Managed {
                fail_on_exceeding_parent_capacity: self.value(scope, MANAGED_FAIL_ON_EXCESS),
            },
            max_queues: count(self.value(scope, MANAGED_MAX_QUEUES)),
            leaf,
            named_leaves,
        }
    }

    /// `auto-queue-creation-v2`, with `depth` levels left to create.
    fn flexible(&mut self, scope: &Scope<'a>, parent: &Parent, children: &[QueueConfig], depth: u32) -> AutoCreate {
        let mut leaf_named = |name: &str| {
            let own = self.flexible_scope(scope, name, "leaf");
            self.flexible_queue(&own, parent, true)
        };
        let leaf = leaf_named("*");
        let named_leaves = unlisted_names(scope, children).into_iter().map(leaf_named).collect();
        let created_parent = (depth > 1).then(|| {
            let own = self.flexible_scope(scope, "*", "parent");
            let mut queue = self.flexible_queue(&own, parent, false);
            let below = self.flexible(&own, &Parent { queue: &queue, path: &own.path, stopped: false }, &[], depth - 1);
            queue.auto_create = Some(Box::new(below));
            Box::new(queue)
        });
        AutoCreate {
            style: AutoCreateStyle::Flexible { parent: created_parent },
            max_queues: count(self.value(scope, FLEXIBLE_MAX_QUEUES)),
            leaf,
            named_leaves,
        }
    }

    /// `AutoCreatedQueueTemplate`: a queue's own properties, then the template for its kind, then
    /// the common one. A template may be written for a path that ends in wildcards.
    fn flexible_scope(&mut self, parent: &Scope<'a>, name: &str, kind: &str) -> Scope<'a> {
        let mut parts: Vec<&str> = parent.path.split('.').collect();
        let wildcards = count(self.or_global(parent, FLEXIBLE_DEPTH, global::AUTO_QUEUE_DEPTH)) as usize;
        let mut owners = vec![prefix(&parent.path)];
        for level in (1..parts.len()).rev().take(wildcards) {
            parts[level] = "*";
            owners.push(prefix(&parts.join(".")));
        }
        let path = format!("{}.{name}", parent.path);
        let mut prefixes = if name == "*" { Vec::new() } else { vec![prefix(&path)] };
        for template in [format!("{kind}-template"), "template".into()] {
            prefixes.extend(owners.iter().map(|owner| format!("{owner}auto-queue-creation-v2.{template}.")));
        }
        Scope::new(path, prefixes, self.reader.properties, &parent.location(parent.get(FLEXIBLE)))
    }

    /// A created queue weighs 1. A leaf has no user limit and no AM limit, unless a template sets
    /// them: `AbstractLeafQueue.parseAndSetDynamicTemplates` overwrites the queue's own values.
    fn flexible_queue(&mut self, scope: &Scope<'a>, parent: &Parent, is_leaf: bool) -> QueueConfig {
        let mut queue = self.queue(scope, Some(parent), is_leaf);
        let from_template =
            |setting| scope.get(setting).is_some_and(|property| !property.name.starts_with(&prefix(&scope.path)));
        if is_leaf && !from_template(USER_LIMIT_FACTOR) {
            queue.user_limit_factor = -1.0;
        }
        if is_leaf && !from_template(AM_PERCENT) {
            queue.max_am_fraction = 1.0;
            for (label, capacity) in &mut queue.capacities {
                if label.is_empty() || scope.labelled([AM_PERCENT, LABEL_AM_PERCENT], label).is_none() {
                    capacity.max_am_fraction = 1.0;
                }
            }
        }
        for (label, own) in &mut queue.capacities {
            if parent.queue.capacities.contains_key(label) && !matches!(own.capacity, Capacity::Weight(_)) {
                own.capacity = Capacity::Weight(1.0);
            }
        }
        queue
    }
}

/// Names under a parent that have properties of their own, but are not among its children.
fn unlisted_names<'a>(scope: &Scope<'a>, children: &[QueueConfig]) -> BTreeSet<&'a str> {
    let keys = scope.under("").into_keys().filter(|key| settings::find_for_queue(key).is_none());
    let mut names: BTreeSet<&str> = keys
        .filter_map(|key| key.split_once('.'))
        .filter(|(_, key)| settings::find_for_queue(key).is_some())
        .map(|(name, _)| name)
        .collect();
    for name in children.iter().map(|child| &*child.name).chain(["*"]) {
        names.remove(name);
    }
    names
}
