//! The CapacityScheduler's configuration: `CapacitySchedulerConfiguration` and the queues' own checks.

mod amounts;
mod auto_create;
mod labels;
mod mappings;
mod preemption;
mod queues;
mod scope;
mod siblings;

use yarnscope_core::config::{Capacity, CapacityConfig, QueueConfig};
use yarnscope_core::{Calculator, Config, Millis};

use super::cluster::declare_label;
use super::properties::Properties;
use super::reader::{FromProperty, Reader, Untrimmed, count, split_list};
use super::settings::capacity::*;
use super::settings::cluster::RESOURCE_TYPES;
use super::settings::{CAPACITY_PREFIX, preemption::LAZY};
use crate::CheckedQueue;
use crate::findings::quote;

const MEMORY_CALCULATOR: &str = "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator";
pub const DOMINANT_CALCULATOR: &str = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
const USAGE_SORTING: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy";

pub(super) fn read(cluster: &Config, reader: &mut Reader) -> CapacityConfig {
    let calculator = calculator(cluster, reader);
    let node_sorting_interval = node_sorting_interval(reader);
    let root = queues::read(cluster, calculator, node_sorting_interval.is_some(), reader);
    let by_user =
        reader.properties.under(&format!("{CAPACITY_PREFIX}user.")).into_iter().filter_map(|(_, property)| {
            let user = NAMED_USER_MAX_PARALLEL_APPS.capture(&property.name)?;
            Some((user.into(), count(reader.parse::<Untrimmed>(property)?.0)))
        });
    let config = CapacityConfig {
        max_parallel_apps_by_user: by_user.collect(),
        calculator,
        legacy_queue_mode: reader.get(LEGACY_QUEUE_MODE),
        maximum_applications: count(reader.get(MAXIMUM_APPLICATIONS)),
        global_queue_max_applications: Some(count(reader.get(GLOBAL_QUEUE_MAX_APPLICATIONS)))
            .filter(|&limit| limit > 0),
        user_max_parallel_apps: count(reader.get(USER_MAX_PARALLEL_APPS)),
        reservations_continue_looking: reader.get(CONTINUE_LOOKING),
        skip_nodes_with_reservations: reader.get(SKIP_RESERVED_NODES),
        node_locality_delay: reader.get(NODE_LOCALITY_DELAY),
        rack_locality_additional_delay: reader.get(RACK_LOCALITY_DELAY),
        rack_locality_full_reset: reader.get(RACK_FULL_RESET),
        max_assignments_per_heartbeat: match (reader.get(MULTIPLE_ASSIGNMENTS), reader.get(MAX_ASSIGNMENTS)) {
            (false, _) => 1,
            (true, -1) => u32::MAX,
            (true, limit) => count(limit).max(1),
        },
        max_offswitch_per_heartbeat: count(reader.get(MAX_OFFSWITCH)).max(1),
        multi_node_placement: reader.get(MULTI_NODE),
        node_sorting_interval,
        schedule_asynchronously: reader.get(ASYNCHRONOUS),
        mappings: mappings::read(&root, reader),
        mappings_override: reader.get(MAPPINGS_OVERRIDE),
        preemption: preemption::read(reader),
        lazy_preemption: reader.get(LAZY),
        root,
    };
    if config.schedule_asynchronously {
        let message = "asynchronous scheduling is approximated by lifting the limits on containers per heartbeat: \
                       limits and shares hold, but exact times and nodes may differ";
        reader.warn(ASYNCHRONOUS, message);
    }
    if config.multi_node_placement && !walk(&config.root).iter().any(|(_, queue)| queue.sorts_nodes) {
        let (policy, names) = (SORTING_POLICY.name, SORTING_POLICY_NAMES.name);
        reader.warn(
            MULTI_NODE,
            format!("Hadoop tries a single node, until `{policy}` names a policy that `{names}` lists"),
        );
    }
    config
}

fn calculator(cluster: &Config, reader: &mut Reader) -> Calculator {
    if reader.class(CALCULATOR, &[MEMORY_CALCULATOR, DOMINANT_CALCULATOR]) == Some(DOMINANT_CALCULATOR) {
        return Calculator::Dominant;
    }
    if let Some(further) = cluster.resource_types.get(2) {
        let message = format!(
            "the resource type {} is declared, but the DefaultResourceCalculator counts only memory: set `{}` to `{DOMINANT_CALCULATOR}`",
            quote(further),
            CALCULATOR.name
        );
        reader.refuse(&[CALCULATOR, RESOURCE_TYPES], message);
    }
    Calculator::Memory
}

/// The interval of the sorting policy, if one is started. `getMultiNodePlacementPolicies`.
fn node_sorting_interval(reader: &mut Reader) -> Option<Millis> {
    let mut started = None;
    for name in split_list(&reader.get::<String>(SORTING_POLICY_NAMES)) {
        match reader.properties.get(&SORTING_CLASS.named(name)) {
            Some(class) => drop(reader.parse_class(class, &[USAGE_SORTING])),
            None if name == "default" => {}
            None => reader.refuse(&[SORTING_POLICY_NAMES], missing_sorting_class(name)),
        }
        let property = reader.properties.get(&SORTING_INTERVAL.named(name));
        let interval: i64 =
            property.and_then(|property| reader.parse(property)).unwrap_or(SORTING_INTERVAL.default_value());
        if let Some(property) = property.filter(|_| interval < 0) {
            reader.report.refuse(&property.location, "a sorting interval cannot be negative");
        }
        started.get_or_insert(interval.clamp(0, crate::limits::TIME as i64) as Millis);
    }
    started
}

fn missing_sorting_class(policy: &str) -> String {
    format!(
        "the node sorting policy {} has no class: set {} to `{USAGE_SORTING}`",
        quote(policy),
        quote(&SORTING_CLASS.named(policy))
    )
}

/// Every configured queue with its path, parents before their children.
pub(crate) fn walk(root: &QueueConfig) -> Vec<(String, &QueueConfig)> {
    let (mut found, mut pending) = (Vec::new(), vec![(root.name.to_string(), root)]);
    while let Some((path, queue)) = pending.pop() {
        pending.extend(queue.children.iter().rev().map(|child| (format!("{path}.{}", child.name), child)));
        found.push((path, queue));
    }
    found
}

pub(super) fn list(root: &QueueConfig, properties: &Properties) -> Vec<CheckedQueue> {
    let checked = |(path, queue): (String, &QueueConfig)| {
        // The percentage as written, without the error of `f32`.
        let written = properties.value(&format!("{CAPACITY_PREFIX}{path}.capacity")).and_then(f64::from_property);
        let capacity = match queue.capacities.get("").map(|label| label.capacity) {
            _ if path == "root" => Some(100.0),
            Some(Capacity::Fraction(fraction)) => Some(written.unwrap_or(f64::from(fraction) * 100.0)),
            _ => None,
        };
        CheckedQueue { leaf: queue.is_leaf(), path, capacity }
    };
    walk(root).into_iter().map(checked).collect()
}

/// A queue's default label must be one of the cluster's, even while no node has it.
pub(super) fn declare_default_labels(root: &QueueConfig, config: &mut Config) {
    for (_, queue) in walk(root) {
        let templates = queue.auto_create.iter().flat_map(|auto| auto.named_leaves.iter().chain([&auto.leaf]));
        for label in templates.chain([queue]).filter_map(|queue| queue.default_label.as_ref()) {
            declare_label(config, label);
        }
    }
}
