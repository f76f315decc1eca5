//! The ResourceManager's reply for `/ws/v1/cluster/scheduler`.

use std::fmt::Write;

use super::emit::Map;
use super::rest::{figures, size};
use super::{Facts, Group, Job, Outcome, Size, Start, amount, each, number};
use crate::document::Document;
use crate::hadoop::AllocationFile;
use crate::hadoop::properties::{Property, PropertyFile, Role};
use crate::report::{Report, counted};
use crate::settings::{self, CAPACITY_PREFIX, cluster, preemption, queue};
use crate::tree::Node;
use crate::{Location, xml};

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

pub(super) fn read(info: &Node, facts: &mut Facts, report: &mut Report) -> Outcome {
    if let Some(root) = info.get("rootQueue") {
        return fair(root, facts, report);
    } else if info.get("queues").is_none() {
        return Err((
            info.location.clone(),
            "this reply is from neither the CapacityScheduler nor the FairScheduler".into(),
        ));
    }
    let mut tree = CapacityTree { properties: Vec::new(), leaves: 0, preempts: preempts(info), facts };
    if tree.preempts {
        tree.properties.push(Property::new(preemption::ENABLED.name, "true", &info.location));
    }
    if let Some(maximum) = size(info, "maximumAllocation").filter(|maximum| maximum.memory > 0) {
        tree.properties.push(Property::new(cluster::MAXIMUM_MB.name, maximum.memory.to_string(), &info.location));
        tree.properties.push(Property::new(cluster::MAXIMUM_VCORES.name, maximum.vcores.to_string(), &info.location));
    }
    tree.queue(info, "root");
    let (properties, leaves) = (tree.properties, tree.leaves);
    facts.reported_queues = Some(PropertyFile { role: Role::Scheduler, properties });
    Ok(format!("REST reply of the CapacityScheduler, with {}", counted(leaves, "leaf queue")))
}

fn children(queue: &Node) -> &[Node] {
    each(queue, &["queues", "queue"])
}

/// With the monitor off, every queue reports that preemption is disabled.
fn preempts(queue: &Node) -> bool {
    queue.get("preemptionDisabled").and_then(Node::boolean) == Some(false) || children(queue).iter().any(preempts)
}

/// Without the noise of `f32`, as in 60.000004.
fn tidy(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

struct CapacityTree<'a> {
    properties: Vec<Property>,
    leaves: usize,
    preempts: bool,
    facts: &'a mut Facts,
}

impl CapacityTree<'_> {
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
        let named: Vec<(&str, &Node)> = children(queue)
            .iter()
            .filter_map(|child| Some((super::compose::short_name(child.text_of("queueName")?), child)))
            .collect();
        let creation = queue.text_of("autoCreationEligibility");
        let is_managed = creation == Some("legacy") || queue.flag("autoCreateChildQueueEnabled");
        // Queues that were created on demand are listed like any other, unless the template makes them again.
        if is_managed {
            self.set(path, queue::MANAGED.name, true, location);
            for entry in each(queue, &["leafQueueTemplate", "property"]) {
                if let (Some(key), Some(value)) = (entry.text_of("name"), entry.text_of("value")) {
                    self.properties.push(Property::new(
                        format!("{CAPACITY_PREFIX}{path}.{key}"),
                        value,
                        &entry.location,
                    ));
                }
            }
            named.iter().for_each(|(name, child)| self.usage(child, &format!("{path}.{name}")));
        } else {
            self.set(path, queue::FLEXIBLE.name, creation == Some("flexible"), location);
            self.set(
                path,
                queue::QUEUES.name,
                named.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(","),
                location,
            );
            self.leaves += usize::from(named.is_empty() && creation != Some("flexible"));
            named.iter().for_each(|(name, child)| self.queue(child, &format!("{path}.{name}")));
        }
        self.capacities(queue, path);
        self.settings(queue, path);
        self.usage(queue, path);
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
        let labels: Vec<&str> = queue.names_of("nodeLabels").map(|(label, _)| label).collect();
        if !labels.is_empty() && labels != ["*"] {
            self.set(path, queue::LABELS.name, labels.join(","), location);
        }
    }

    fn capacities(&mut self, queue: &Node, path: &str) {
        let by_partition = each(queue, &["capacities", "queueCapacitiesByPartition"]);
        for partition in if by_partition.is_empty() { std::slice::from_ref(queue) } else { by_partition } {
            let label = partition.text_of("partitionName").unwrap_or_default();
            if path == "root" {
                let total = size(partition, "effectiveMinResource").filter(|total| total.memory > 0);
                self.facts.totals.extend(total.map(|total| (label.to_owned(), total)));
                continue;
            }
            let amounts = |key| {
                let size = size(partition, key).filter(|size| size.memory > 0)?;
                Some(format!("[memory={},vcores={}]", size.memory, size.vcores))
            };
            let percent = |key| number(partition, key).map(|percent| tidy(percent).to_string());
            let weight =
                number(partition, "weight").filter(|&weight| weight > 0.0).map(|weight| format!("{}w", tidy(weight)));
            let am_fraction = number(partition, "maxAMLimitPercentage")
                .filter(|&percent| percent > 0.0)
                .map(|percent| tidy(percent / 100.0));
            for (key, value) in [
                (queue::CAPACITY, weight.or(amounts("configuredMinResource")).or(percent("capacity"))),
                (queue::MAXIMUM_CAPACITY, amounts("configuredMaxResource").or(percent("maxCapacity"))),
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

    fn usage(&mut self, queue: &Node, path: &str) {
        let Some(used) = size(queue, "resourcesUsed") else { return };
        let mut report = Map::new().with("queue", path).with_node("used", figures(&used));
        for (field, name) in
            [("AMResourceLimit", "am_limit"), ("usedAMResource", "am_used"), ("userAMResourceLimit", "user_am_limit")]
        {
            report = size(queue, field).iter().fold(report, |report, size| report.with_node(name, figures(size)));
        }
        self.facts.reported.push(report.node());
        for user in each(queue, &["users", "user"]) {
            let [active, pending] =
                ["numActiveApplications", "numPendingApplications"].map(|key| amount(user, key).unwrap_or(0));
            let (name, held) =
                (user.text_of("username").unwrap_or("user"), size(user, "resourcesUsed").unwrap_or_default());
            let ams = size(user, "AMResourceUsed").filter(|ams| ams.memory > 0);
            let owner = (super::compose::short_name(path).to_owned(), name.to_owned());
            self.facts.ams.extend(ams.as_ref().map(|ams| (owner, (ams.memory, active))));
            let ams = ams.unwrap_or(Size::new(1024 * active, active));
            self.facts.usage.extend(stand_ins(path, name, active, pending, &ams, &held));
        }
    }
}

/// Applications that add up to what a reply says of one user or queue.
fn stand_ins(path: &str, user: &str, active: i64, pending: i64, ams: &Size, held: &Size) -> Vec<Job> {
    let am = Some(if active > 0 { Size::new(ams.memory / active, 1) } else { Size::new(1024, 1) });
    let job = |suffix: &str, count: i64, start| Job {
        count: Some(count).filter(|&count| count != 1),
        am: am.clone(),
        ..Job::new(&format!("{}-{user}-{suffix}", path.trim_start_matches("root.")), path, user, start)
    };
    let tasks = Size::new(held.memory - ams.memory, held.vcores - ams.vcores);
    let groups = Group::holding(&tasks, tasks.vcores.clamp(1, (tasks.memory / 1024).max(1)));
    let jobs = [
        Job { groups, ..job("running", active.min(1), Start::Running) },
        job("idle", active - 1, Start::Running),
        job("waiting", pending, Start::At(0)),
    ];
    jobs.into_iter().filter(|job| job.count.is_none_or(|count| count > 0)).collect()
}

fn fair(root: &Node, facts: &mut Facts, report: &mut Report) -> Outcome {
    let total = size(root, "clusterResources").unwrap_or_default();
    let mut text = "<allocations>\n".to_owned();
    let leaves = fair_queue(root, 1, &total, &mut text, facts);
    text.push_str("</allocations>\n");
    facts.totals.extend((total.memory > 0).then(|| (String::new(), total)));
    let document = Document { text, start: Location::whole(&root.location.file) };
    facts.reported_allocations = xml::parse(&document, report).map(|root| AllocationFile { document, root });
    Ok(format!("REST reply of the FairScheduler, with {}", counted(leaves, "leaf queue")))
}

/// Writes a `<queue>`, and gives the number of its leaves.
fn fair_queue(queue: &Node, depth: usize, total: &Size, text: &mut String, facts: &mut Facts) -> usize {
    let escape = |value: &str| value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    let (path, indent) = (queue.text_of("queueName").unwrap_or("root"), "  ".repeat(depth));
    let amounts = |size: Size| format!("{} mb, {} vcores", size.memory, size.vcores);
    let share = size(queue, "steadyFairResources").filter(|share| share.memory > 0 && depth > 1);
    let _ = writeln!(text, "{indent}<queue name=\"{}\">", escape(super::compose::short_name(path)));
    for (element, value) in [
        ("weight", share.map(|share| tidy(share.memory as f64 * 100.0 / total.memory.max(1) as f64).to_string())),
        ("minResources", size(queue, "minResources").filter(|size| size.memory > 0).map(amounts)),
        ("maxResources", size(queue, "maxResources").filter(|size| size.memory < total.memory).map(amounts)),
        (
            "maxRunningApps",
            amount(queue, "maxApps").filter(|&limit| limit < i32::MAX.into()).map(|limit| limit.to_string()),
        ),
        ("schedulingPolicy", queue.text_of("schedulingPolicy").map(|policy| escape(&policy.to_ascii_lowercase()))),
    ] {
        text.extend(value.map(|value| format!("{indent}  <{element}>{value}</{element}>\n")));
    }
    let children = Some(each(queue, &["childQueues", "queue"]))
        .filter(|list| !list.is_empty())
        .unwrap_or(queue.items_of("childQueues"));
    let leaves: usize = children.iter().map(|child| fair_queue(child, depth + 1, total, text, facts)).sum();
    let _ = writeln!(text, "{indent}</queue>");

    let used = size(queue, "usedResources").unwrap_or_default();
    facts.reported.push(Map::new().with("queue", path).with_node("used", figures(&used)).node());
    if children.is_empty() {
        let [active, pending] = ["numActiveApps", "numPendingApps"].map(|key| amount(queue, key).unwrap_or(0));
        let ams =
            size(queue, "amUsedResources").filter(|ams| ams.memory > 0).unwrap_or(Size::new(1024 * active, active));
        facts.usage.extend(stand_ins(path, "user", active, pending, &ams, &used));
    }
    leaves.max(1)
}
