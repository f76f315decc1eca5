//! Settings that few clusters change, laid over a scenario that is complete without them.

use serde_json::json;

use super::capacity::PREFIX;
use super::cluster::GPU;
use super::{Cluster, Draft, Feature, Recipe, Scheduler};

pub(super) fn vary(draft: &mut Draft, cluster: &Cluster, recipe: &Recipe) {
    draft.vary(20, "yarn.scheduler.minimum-allocation-vcores", &[2]);
    draft.vary(20, "yarn.scheduler.maximum-allocation-vcores", &[8]);
    draft.vary(20, "yarn.scheduler.maximum-allocation-mb", &[12_288]);
    draft.vary(30, "yarn.resourcemanager.am.global.max-attempts", &[4]);
    draft.vary(30, "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", &[500, 2000]);
    draft.vary(30, "yarn.scheduler.skip.node.multiplier", &[3]);
    if draft.has(Feature::Gpus) {
        draft.vary(40, &format!("yarn.resource-types.{GPU}.minimum-allocation"), &[0]);
        draft.vary(40, &format!("yarn.resource-types.{GPU}.maximum-allocation"), &[1, 2]);
        draft.vary(40, &format!("yarn.resource-types.{GPU}.units"), &[""]);
    }
    if recipe.scheduler == Scheduler::Fair {
        draft.vary(40, "yarn.resource-types.memory-mb.increment-allocation", &[512]);
        return draft.vary(30, "yarn.scheduler.increment-allocation-vcores", &[2]);
    }
    if let Some(&(label, _)) = cluster.labels.first().filter(|_| !draft.has(Feature::AppKinds)) {
        draft.vary(25, "yarn.resourcemanager.node-labels.am.default-node-label-expression", &[label]);
    }
    let policy = "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy";
    draft.vary(30, "yarn.resourcemanager.scheduler.monitor.policies", &[policy]);
    vary_queues(draft);
    // Hadoop 3.3 has other classes for these rules.
    if recipe.release() >= "3.4" && !draft.has(Feature::AppKinds) {
        vary_mappings(draft);
    }
}

fn vary_queues(draft: &mut Draft) {
    let key = |name: &str| format!("{PREFIX}{name}");
    draft.vary(30, &key("user-limit-factor"), &[3]);
    draft.vary(30, &key("minimum-user-limit-percent"), &[20]);
    draft.vary(20, &key("root.allow-zero-capacity-sum"), &[true]);
    draft.vary(20, &key("root.default.maximum-allocation-vcores"), &[3]);
    if !draft.has(Feature::AppKinds) {
        draft.vary(20, &key("max-parallel-apps"), &[4]);
    }
    if !draft.has(Feature::Gpus) && !draft.has(Feature::Refresh) {
        draft.vary(20, &key("root.default.maximum-allocation"), &["memory-mb=6144,vcores=4"]);
    }
    if draft.conf.remove(&key("multi-node-sorting.policy")).is_some() {
        draft.set(&key("root.default.multi-node-sorting.policy"), "usage");
    }
    if draft.conf.contains_key(&key("root.users.auto-create-child-queue.enabled")) {
        draft.vary(60, &key("root.users.auto-create-child-queue.max-queues"), &[2]);
    } else if draft.has(Feature::AutoQueues) {
        draft.vary(50, &key("auto-queue-creation-v2.maximum-queue-depth"), &[1, 3]);
        draft.vary(50, &key("root.users.auto-queue-creation-v2.maximum-queue-depth"), &[1, 2]);
    }
}

fn vary_mappings(draft: &mut Draft) {
    if draft.dice.chance(30) {
        draft.set("yarn.scheduler.queue-placement-rules", "user-group,app-name");
        draft.set("yarn.scheduler.queue-placement-rules.app-name", "J2:default");
    } else if !draft.has(Feature::AutoQueues) && draft.dice.chance(40) {
        let fallback = draft.dice.pick(&["skip", "placeDefault", "reject"]);
        let rules = json!([
            {"type": "user", "matches": "bob", "policy": "custom", "customPlacement": "root.%user", "fallbackResult": fallback},
            {"type": "group", "matches": "guests", "policy": "reject"},
            {"type": "application", "matches": "J3", "policy": "defaultQueue"},
            {"type": "user", "matches": "*", "policy": "specified", "fallbackResult": "skip"},
        ]);
        draft.set(&format!("{PREFIX}mapping-rule-format"), "json");
        draft.set(&format!("{PREFIX}mapping-rule-json"), json!({"rules": rules}).to_string());
        draft.set(&format!("{PREFIX}queue-mappings-override.enable"), true);
    }
}
