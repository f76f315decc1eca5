//! The CapacityScheduler's reply for `/ws/v1/cluster/scheduler`.

use std::collections::BTreeMap;

use yarnscope_formats::Location;
use yarnscope_formats::findings::counted;
use yarnscope_formats::hadoop::properties::{Property, PropertyFile, Role};
use yarnscope_formats::settings::{self, CAPACITY_PREFIX, cluster, preemption, queue};
use yarnscope_formats::yaml::Node;

use super::{LiveQueue, LiveUser, Share, Usage, partition_name, size, tidy, usage_by_partition};
use crate::compose::short_name;
use crate::{Facts, Size, amount, each, number};

/// Fields of a queue that are a setting under another name.
const COPIED: [(&str, &settings::Setting); 8] = [
    ("userLimit", queue::USER_LIMIT_PERCENT),
    ("userLimitFactor", queue::USER_LIMIT_FACTOR),
    ("configuredMaxAMResourceLimit", queue::AM_PERCENT),
    ("maxApplications", queue::MAXIMUM_APPLICATIONS),
    ("maxParallelApps", queue::MAX_PARALLEL_APPS),
    ("queuePriority", queue::PRIORITY),
    ("defaultPriority", queue::APPLICATION_PRIORITY),
    ("defaultNodeLabelExpression", queue::DEFAULT_LABEL),
];

/// Fields that list a parent's templates for the queues that it creates, and the start of their keys.
const TEMPLATES: [(&str, &str); 4] = [
    ("leafQueueTemplate", ""),
    ("autoQueueTemplateProperties", "auto-queue-creation-v2.template."),
    ("autoQueueParentTemplateProperties", "auto-queue-creation-v2.parent-template."),
    ("autoQueueLeafTemplateProperties", "auto-queue-creation-v2.leaf-template."),
];

pub(super) fn read(info: &Node, facts: &mut Facts) -> String {
    let mut tree = CapacityTree {
        properties: Vec::new(),
        preempts: any_queue(info, &|queue| is_enabled(queue, "preemptionDisabled")),
        preempts_within: any_queue(info, &|queue| is_enabled(queue, "intraQueuePreemptionDisabled")),
        mixes_modes: mixes_modes(info),
        maximum_allocation: Size::default(),
    };
    if tree.preempts_within {
        tree.properties.push(Property::new(preemption::INTRA_QUEUE.name, "true", &info.location));
    }
    if tree.preempts || tree.preempts_within {
        tree.properties.push(Property::new(preemption::ENABLED.name, "true", &info.location));
    }
    let mut largest = Size::default();
    each_queue(info, "root", &mut |queue, path| {
        largest = largest.at_least(&size(queue, "maximumAllocation").unwrap_or_default());
        facts.replies.queues.push(live_queue(queue, path));
    });
    if largest.memory > 0 {
        tree.properties.push(Property::new(cluster::MAXIMUM_MB.name, largest.memory.to_string(), &info.location));
        tree.properties.push(Property::new(cluster::MAXIMUM_VCORES.name, largest.vcores.to_string(), &info.location));
    }
    tree.maximum_allocation = largest;
    tree.queue(info, "root");
    facts.totals.extend(totals(info));
    facts.replies.last_reservation = last_reservation(info);
    facts.reported_queues = Some(PropertyFile { role: Role::Scheduler, properties: tree.properties });
    let leaves = facts.replies.queues.iter().filter(|queue| queue.is_leaf).count();
    format!("REST reply of the CapacityScheduler, with {}", counted(leaves, "leaf queue"))
}

fn last_reservation(info: &Node) -> Option<(String, String)> {
    let operations = each(info, &["health", "operationsInfo"]);
    let last = operations.iter().find(|entry| entry.text_of("operation") == Some("last-reservation"))?;
    Some((last.text_of("nodeId")?.to_owned(), last.text_of("queue")?.to_owned()))
}

fn children(queue: &Node) -> &[Node] {
    each(queue, &["queues", "queue"])
}

fn named_children(queue: &Node) -> impl Iterator<Item = (&str, &Node)> {
    children(queue).iter().filter_map(|child| Some((short_name(child.text_of("queueName")?), child)))
}

fn partitions(queue: &Node) -> &[Node] {
    Some(each(queue, &["capacities", "queueCapacitiesByPartition"]))
        .filter(|list| !list.is_empty())
        .unwrap_or(std::slice::from_ref(queue))
}

fn each_queue(queue: &Node, path: &str, visit: &mut dyn FnMut(&Node, &str)) {
    visit(queue, path);
    named_children(queue).for_each(|(name, child)| each_queue(child, &format!("{path}.{name}"), visit));
}

fn any_queue(queue: &Node, test: &dyn Fn(&Node) -> bool) -> bool {
    test(queue) || children(queue).iter().any(|child| any_queue(child, test))
}

/// With the monitor off, every queue reports that preemption is disabled.
fn is_enabled(queue: &Node, disabled: &str) -> bool {
    queue.get(disabled).and_then(Node::boolean) == Some(false)
}

fn has_amounts(partition: &Node) -> bool {
    size(partition, "configuredMinResource").is_some_and(|size| size.memory > 0)
}

/// Without `legacy-queue-mode`, amounts, percentages and weights may stand side by side.
fn mixes_modes(root: &Node) -> bool {
    let mode = |queue: &Node| {
        let own = &partitions(queue)[0];
        let has_share = number(own, "capacity") > Some(0.0);
        has_share.then(|| (has_amounts(own), number(own, "weight") > Some(0.0)))
    };
    any_queue(root, &|parent| {
        let mut modes = children(parent).iter().filter_map(mode);
        modes.next().is_some_and(|first| modes.any(|other| other != first))
    })
}

/// Releases before 3.1 give no effective capacities, but a queue's use both as an amount and as a percentage.
fn totals(root: &Node) -> BTreeMap<String, Size> {
    let mut totals = BTreeMap::new();
    for child in children(root) {
        let usage = usage_by_partition(child, "resources");
        for partition in partitions(child) {
            let (label, percent) = (partition_name(partition), number(partition, "absoluteUsedCapacity"));
            if let (Some(usage), Some(percent)) = (usage.get(&label), percent.filter(|&percent| percent > 0.001)) {
                let memory = (usage.used.memory as f64 * 100.0 / percent).round() as i64;
                totals.insert(label, Size::new(memory.min(yarnscope_formats::limits::AMOUNT), 0));
            }
        }
    }
    let stated = |partition| Some((partition_name(partition), size(partition, "effectiveMinResource")?));
    totals.extend(partitions(root).iter().filter_map(stated).filter(|(_, total)| total.memory > 0));
    totals
}

/// A queue's and a user's `used` include what is reserved.
fn usage(holder: &Node, am_key: &str) -> BTreeMap<String, Usage> {
    let mut by_label = usage_by_partition(holder, "resources");
    if by_label.is_empty() {
        let [used, am_used] = ["resourcesUsed", am_key].map(|key| size(holder, key).unwrap_or_default());
        by_label
            .extend(holder.get("resourcesUsed").map(|_| (String::new(), Usage { used, am_used, ..Usage::default() })));
    }
    by_label.values_mut().for_each(|usage| usage.used = usage.used.minus(&usage.reserved));
    by_label
}

fn live_queue(queue: &Node, path: &str) -> LiveQueue {
    let usages = usage(queue, "usedAMResource").into_iter();
    let mut shares: BTreeMap<_, _> =
        usages.map(|(label, usage)| (label, Share { usage, ..Share::default() })).collect();
    for partition in partitions(queue) {
        if let Some(share) = shares.get_mut(&partition_name(partition)) {
            share.guarantee = size(partition, "effectiveMinResource").map(|size| size.memory);
            share.maximum = size(partition, "effectiveMaxResource").map(|size| size.memory);
            share.am_fraction = number(partition, "maxAMLimitPercentage").map(|percent| tidy(percent) / 100.0);
        }
    }
    for entry in each(queue, &["resources", "resourceUsagesByPartition"]) {
        shares.entry(partition_name(entry)).or_default().am_limit = size(entry, "amLimit");
    }
    if let Some(share) = shares.get_mut("").filter(|share| share.am_limit.is_none()) {
        share.am_limit = size(queue, "AMResourceLimit");
    }
    let user = |user: &Node| LiveUser {
        name: user.text_of("username").unwrap_or("user").to_owned(),
        active: amount(user, "numActiveApplications").unwrap_or(0),
        pending: amount(user, "numPendingApplications").unwrap_or(0),
        asks_for_more: user.get("isActive").and_then(Node::boolean) != Some(false),
        usage: usage(user, "AMResourceUsed"),
    };
    LiveQueue {
        path: path.to_owned(),
        is_leaf: children(queue).is_empty()
            && !matches!(queue.text_of("autoCreationEligibility"), Some("legacy" | "flexible")),
        is_dynamic: queue.flag("isAutoCreatedLeafQueue")
            || queue.text_of("creationMethod").is_some_and(|how| how != "static"),
        shares,
        pending_containers: amount(queue, "pendingContainers"),
        user_limit_factor: number(queue, "userLimitFactor").map(tidy),
        users: each(queue, &["users", "user"]).iter().map(user).collect(),
    }
}

/// Works out the properties that the reply implies.
struct CapacityTree {
    properties: Vec<Property>,
    preempts: bool,
    preempts_within: bool,
    /// Whether modes are mixed, in which case every queue is given its effective capacities as amounts.
    mixes_modes: bool,
    maximum_allocation: Size,
}

impl CapacityTree {
    fn set(&mut self, path: &str, key: &str, value: impl ToString, location: &Location) {
        let value = value.to_string();
        let is_default = key != queue::CAPACITY.name
            && settings::find_for_queue(key).is_some_and(|setting| setting.is_default(&value));
        if !is_default {
            self.properties.push(Property::new(format!("{CAPACITY_PREFIX}{path}.{key}"), value, location));
        }
    }

    fn queue(&mut self, queue: &Node, path: &str) {
        let location = &queue.location;
        let creation = queue.text_of("autoCreationEligibility");
        let is_managed = creation == Some("legacy") || queue.flag("autoCreateChildQueueEnabled");
        for (field, start) in TEMPLATES {
            for entry in each(queue, &[field, "property"]) {
                if let (Some(key), Some(value)) = (entry.text_of("name"), entry.text_of("value")) {
                    let name = format!("{CAPACITY_PREFIX}{path}.{start}{key}");
                    self.properties.push(Property::new(name, value, &entry.location));
                }
            }
        }
        // Queues that were created on demand are listed like any other, unless the template makes them again.
        if is_managed {
            self.set(path, queue::MANAGED.name, true, location);
        } else {
            let names: Vec<_> = named_children(queue).map(|(name, _)| name).collect();
            self.set(path, queue::FLEXIBLE.name, creation == Some("flexible"), location);
            self.set(path, queue::QUEUES.name, names.join(","), location);
            named_children(queue).for_each(|(name, child)| self.queue(child, &format!("{path}.{name}")));
        }
        if path != "root" {
            self.capacities(queue, path);
        }
        self.settings(queue, path);
    }

    fn settings(&mut self, queue: &Node, path: &str) {
        let location = &queue.location;
        for (field, setting) in COPIED {
            if let Some(text) = queue.text_of(field).filter(|text| !text.starts_with('<')) {
                self.set(
                    path,
                    setting.name,
                    number(queue, field).map_or(text.to_owned(), |number| tidy(number).to_string()),
                    location,
                );
            }
        }
        if matches!(queue.text_of("state"), Some("STOPPED" | "DRAINING")) {
            self.set(path, queue::STATE.name, "STOPPED", location);
        }
        match queue.text_of("orderingPolicyInfo") {
            Some("priority-utilization") => {
                self.set(path, queue::ORDERING_POLICY.name, "priority-utilization", location)
            }
            Some(policy) if policy.to_ascii_lowercase().starts_with("fair") => {
                self.set(path, queue::ORDERING_POLICY.name, "fair", location)
            }
            _ => {}
        }
        if self.preempts && children(queue).is_empty() {
            self.set(path, queue::DISABLE_PREEMPTION.name, queue.flag("preemptionDisabled"), location);
        }
        if self.preempts_within && children(queue).is_empty() {
            self.set(
                path,
                queue::DISABLE_INTRA_QUEUE_PREEMPTION.name,
                queue.flag("intraQueuePreemptionDisabled"),
                location,
            );
        }
        let own_maximum = size(queue, "maximumAllocation").filter(|own| own.memory > 0 && children(queue).is_empty());
        if let Some(own) = own_maximum.filter(|own| !self.maximum_allocation.fits_in(own)) {
            self.set(path, queue::MAXIMUM_ALLOCATION_MB.name, own.memory, location);
            self.set(path, queue::MAXIMUM_ALLOCATION_VCORES.name, own.vcores, location);
        }
        for user in each(queue, &["users", "user"]) {
            if let (Some(name), Some(weight)) = (user.text_of("username"), number(user, "userWeight")) {
                self.set(path, &queue::USER_WEIGHT.named(name), tidy(weight), location);
            }
        }
        let labels: Vec<&str> = queue.names_of("nodeLabels").map(|(label, _)| label).collect();
        if !labels.is_empty() && labels != ["*"] {
            self.set(path, queue::LABELS.name, labels.join(","), location);
        }
    }

    fn capacities(&mut self, queue: &Node, path: &str) {
        for partition in partitions(queue) {
            let label = partition_name(partition);
            let amounts = |configured, effective| {
                let key = if self.mixes_modes { effective } else { configured };
                let size = size(partition, key).filter(|size| size.memory > 0 || self.mixes_modes)?;
                let further: String = size.further.iter().map(|(name, amount)| format!(",{name}={amount}")).collect();
                Some(format!("[memory={},vcores={}{further}]", size.memory, size.vcores))
            };
            let least = amounts("configuredMinResource", "effectiveMinResource");
            let most = amounts("configuredMaxResource", "effectiveMaxResource");
            let percent = |key| number(partition, key).map(|percent| tidy(percent).to_string());
            let weight =
                number(partition, "weight").filter(|&weight| weight > 0.0).map(|weight| format!("{}w", tidy(weight)));
            let am_fraction = number(partition, "maxAMLimitPercentage")
                .filter(|&percent| percent > 0.0)
                .map(|percent| tidy(percent / 100.0));
            for (key, value) in [
                (queue::CAPACITY, weight.filter(|_| !self.mixes_modes).or(least).or(percent("capacity"))),
                (queue::MAXIMUM_CAPACITY, most.or(percent("maxCapacity"))),
                (
                    queue::AM_PERCENT,
                    am_fraction
                        .filter(|_| !label.is_empty() || queue.get(COPIED[2].0).is_none())
                        .map(|fraction| fraction.to_string()),
                ),
            ] {
                let key = if label.is_empty() {
                    key.name.to_owned()
                } else {
                    format!("accessible-node-labels.{label}.{}", key.name)
                };
                value.into_iter().for_each(|value| self.set(path, &key, value, &partition.location));
            }
        }
    }
}
