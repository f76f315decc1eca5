//! The CapacityScheduler's own settings, its mappings and its refreshes.

use serde_json::json;

use super::queues::Queue;
use super::{Cluster, Draft, Feature, Properties, Target};

pub(super) const PREFIX: &str = "yarn.scheduler.capacity.";

pub(super) fn configure(draft: &mut Draft, cluster: &Cluster) -> Vec<Target> {
    let mut root = Queue::draw_root(draft, cluster);
    root.configure_root(draft, cluster);
    vary_limits(draft);
    vary_placement(draft);
    if draft.has(Feature::Preemption) {
        vary_preemption(draft);
    }
    let mut targets = add_mappings(draft, &root);
    if draft.has(Feature::Refresh) {
        add_refreshes(draft, cluster, &mut root);
    }
    targets.extend(root.leaves().iter().map(|leaf| leaf.target(draft)));
    if draft.has(Feature::AppLimits) && draft.dice.chance(30) {
        targets.push(Target { queue: draft.dice.pick(&["root", "nowhere"]).into(), labels: Vec::new() });
    }
    targets
}

fn key(name: &str) -> String {
    format!("{PREFIX}{name}")
}

fn vary_limits(draft: &mut Draft) {
    if draft.has(Feature::Dominant) || draft.has(Feature::Gpus) {
        draft.set(&key("resource-calculator"), "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    }
    draft.vary(75, &key("maximum-am-resource-percent"), &[0.2, 0.35, 0.5, 1.0]);
    if draft.has(Feature::AppLimits) {
        draft.vary(30, &key("maximum-applications"), &[4, 8, 20]);
        draft.vary(15, &key("global-queue-max-application"), &[2, 3]);
        draft.vary(30, &key("user.max-parallel-apps"), &[1, 2]);
        draft.vary(20, &key("user.alice.max-parallel-apps"), &[1, 3]);
    }
    if draft.has(Feature::Labels) {
        draft.vary(20, "yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation", &[true]);
    }
}

fn vary_placement(draft: &mut Draft) {
    draft.vary(55, &key("per-node-heartbeat.maximum-offswitch-assignments"), &[2, 4, 100]);
    draft.vary(15, &key("per-node-heartbeat.maximum-container-assignments"), &[-1, 2, 3]);
    draft.vary(10, &key("per-node-heartbeat.multiple-assignments-enabled"), &[false]);
    draft.vary(20, &key("reservations-continue-look-all-nodes"), &[false]);
    if draft.has(Feature::Locality) {
        draft.vary(60, &key("node-locality-delay"), &[-1, 0, 1, 3]);
        draft.vary(50, &key("rack-locality-additional-delay"), &[0, 2, 5]);
        draft.vary(30, &key("rack-locality-full-reset"), &[false]);
    }
    if draft.has(Feature::MultiNode) {
        draft.set(&key("multi-node-placement-enabled"), true);
        draft.vary(25, &key("skip-allocate-on-nodes-with-reserved-containers"), &[true]);
        if draft.dice.chance(90) {
            let class =
                "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy";
            draft.set(&key("multi-node-sorting.policy.names"), "usage");
            draft.set(&key("multi-node-sorting.policy"), "usage");
            draft.set(&key("multi-node-sorting.policy.usage.class"), class);
            draft.vary(70, &key("multi-node-sorting.policy.usage.sorting-interval.ms"), &[0, 0, 2500]);
        }
    }
}

fn vary_preemption(draft: &mut Draft) {
    let monitor = |name: &str| format!("yarn.resourcemanager.monitor.capacity.preemption.{name}");
    draft.set("yarn.resourcemanager.scheduler.monitor.enable", true);
    draft.vary(50, &monitor("monitoring_interval"), &[1000, 2000]);
    draft.vary(90, &monitor("max_wait_before_kill"), &[0, 2000, 3000, 6000]);
    draft.vary(85, &monitor("total_preemption_per_round"), &[0.25, 0.5, 1.0]);
    draft.vary(60, &monitor("natural_termination_factor"), &[0.5, 1.0]);
    draft.vary(40, &monitor("max_ignored_over_capacity"), &[0.0, 0.3]);
    draft.vary(20, &monitor("conservative-drf"), &[true]);
    draft.vary(2, &monitor("observe_only"), &[true]);
    if draft.has(Feature::Lazy) {
        draft.set(&key("lazy-preemption-enabled"), true);
    }
    if draft.has(Feature::ForReservations) {
        draft.set(&monitor("select_based_on_reserved_containers"), true);
        draft.vary(40, &monitor("additional_res_balance_based_on_reserved_containers"), &[true]);
    }
    if draft.has(Feature::Balancing) {
        draft.set(&monitor("preemption-to-balance-queue-after-satisfied.enabled"), true);
        draft.vary(90, &monitor("preemption-to-balance-queue-after-satisfied.max-wait-before-kill"), &[2000, 5000]);
    }
    if draft.has(Feature::IntraQueue) {
        draft.set(&monitor("intra-queue-preemption.enabled"), true);
        draft.vary(40, &monitor("intra-queue-preemption.minimum-threshold"), &[0.1, 0.9]);
        draft.vary(70, &monitor("intra-queue-preemption.max-allowable-limit"), &[0.5, 1.0]);
        draft.vary(40, &monitor("intra-queue-preemption.preemption-order-policy"), &["priority_first"]);
        draft.vary(25, &monitor("intra-queue-preemption.conservative-drf"), &[false]);
    }
    if draft.has(Feature::QueuePriority) {
        let underutilized =
            |name: &str| key(&format!("ordering-policy.priority-utilization.underutilized-preemption.{name}"));
        draft.set(&underutilized("enabled"), true);
        draft.vary(95, &underutilized("reserved-container-delay-ms"), &[0, 3000]);
        draft.vary(40, &underutilized("allow-move-reservation"), &[true]);
    }
}

/// Gives the further queue names that the mappings make worth submitting to.
fn add_mappings(draft: &mut Draft, root: &Queue) -> Vec<Target> {
    let mut rules = Vec::new();
    let mut queues = Vec::new();
    if draft.has(Feature::Mappings) {
        for source in draft.dice.some(&["u:alice", "u:bob", "g:ops", "g:staff", "u:%user"], 3) {
            rules.push(format!("{source}:{}", draft.dice.pick(&root.leaves()).target(draft).queue));
        }
        draft.vary(25, &key("queue-mappings-override.enable"), &[true]);
        queues.push("default");
    }
    if draft.has(Feature::AutoQueues) {
        let rule =
            draft.dice.pick(&["u:%user:users.%user", "u:%user:root.users.%primary_group", "g:staff:users.%user"]);
        rules.insert(draft.dice.between(0, rules.len() as u32) as usize, rule.into());
        queues.extend(["default", "default", "root.users.named"]);
    }
    if !rules.is_empty() {
        draft.set(&key("queue-mappings"), rules.join(","));
    }
    queues.into_iter().map(|queue| Target { queue: queue.into(), labels: Vec::new() }).collect()
}

fn add_refreshes(draft: &mut Draft, cluster: &Cluster, root: &mut Queue) {
    let at_start = draft.conf.clone();
    let mut at = 0;
    for round in 0..draft.dice.between(1, 3) {
        let before = draft.conf.clone();
        let grows = draft.dice.chance(30);
        if grows {
            root.add_child(draft, &format!("new{round}"));
        }
        if grows || draft.dice.chance(70) {
            root.configure_root(draft, cluster);
        }
        let state = draft.dice.pick(&root.leaves()).property("state");
        draft.vary(35, &state, &["STOPPED", "STOPPED", "RUNNING"]);
        draft.vary(30, &key("maximum-am-resource-percent"), &[0.1, 0.6]);
        draft.vary(30, &key("per-node-heartbeat.maximum-offswitch-assignments"), &[1, 3]);
        let mut changes: Properties = draft.conf.clone();
        changes.retain(|property, value| before.get(property) != Some(value));
        at += draft.dice.between(4, draft.until / 4);
        if !changes.is_empty() {
            draft.happen_at(at, json!({"set": changes}));
        }
    }
    draft.conf = at_start;
}
