//! The FairScheduler's settings and allocation file.

use std::fmt::Display;

use serde_json::json;

use super::cluster::GPU;
use super::{Cluster, Draft, Feature, Target};

const FILE: &str = "fair-scheduler.xml";

/// Each ends in a rule that settles every application.
const PLACEMENT_POLICIES: &[&str] = &[
    r#"<rule name="specified" create="false"/><rule name="reject"/>"#,
    r#"<rule name="specified"/><rule name="primaryGroup"/>"#,
    r#"<rule name="specified" create="false"/><rule name="secondaryGroupExistingQueue"/><rule name="default"/>"#,
    r#"<rule name="user" create="false"/><rule name="specified"/><rule name="default" queue="etl"/>"#,
    r#"<rule name="specified" create="false"/><rule name="nestedUserQueue"><rule name="primaryGroup"/></rule>"#,
    r#"<rule name="nestedUserQueue"><rule name="secondaryGroupExistingQueue"/></rule><rule name="user"/>"#,
    r#"<rule name="nestedUserQueue"><rule name="specified"/></rule><rule name="default"/>"#,
    r#"<rule name="primaryGroup" create="false"/><rule name="user"><rule name="default" queue="users"/></rule>"#,
];

struct Queue {
    name: &'static str,
    leaf: bool,
    children: Vec<Queue>,
}

/// One version of the allocation file.
struct AllocationFile<'a> {
    draft: &'a mut Draft,
    cluster: &'a Cluster,
    text: String,
}

pub(super) fn configure(draft: &mut Draft, cluster: &Cluster) -> Vec<Target> {
    vary_settings(draft);
    let mut root = Queue::draw(draft, "root", 0);
    let file = AllocationFile::draw(draft, cluster, &root);
    draft.files.insert(FILE.into(), file);
    let mut queues = root.leaves("root");
    if draft.has(Feature::Preemption) {
        vary_preemption(draft, &queues);
    }
    if draft.has(Feature::Refresh) {
        for _ in 0..draft.dice.between(1, 2) {
            if draft.dice.chance(40) {
                root = Queue::draw(draft, "root", 0);
                queues.extend(root.leaves("root"));
            }
            let file = AllocationFile::draw(draft, cluster, &root);
            draft.happen(json!({"refresh": {"files": {FILE: file}}}));
        }
    }
    if draft.has(Feature::AutoQueues) || draft.has(Feature::Mappings) {
        let undeclared = ["default", "default", "new", "users.x", "staff.y.z", "etl", "root"];
        queues.extend(draft.dice.some(&undeclared, 3).into_iter().map(String::from));
    }
    queues.into_iter().map(|queue| Target { queue, labels: Vec::new() }).collect()
}

fn key(name: &str) -> String {
    format!("yarn.scheduler.fair.{name}")
}

fn vary_settings(draft: &mut Draft) {
    draft.vary(55, &key("assignmultiple"), &[true]);
    draft.vary(45, &key("dynamic.max.assign"), &[false]);
    draft.vary(40, &key("max.assign"), &[2, 3]);
    draft.vary(15, &key("sizebasedweight"), &[true]);
    draft.vary(40, &key("update-interval-ms"), &[1000, 1000, 700, 3000]);
    draft.vary(35, &key("reservable-nodes"), &[0.0, 0.4, 1.0]);
    draft.vary(25, "yarn.scheduler.reservation-threshold.increment-multiple", &[0.0, 1.0, 3.5]);
    draft.vary(25, "yarn.scheduler.increment-allocation-mb", &[128, 512, 1000]);
    draft.vary(8, "yarn.scheduler.increment-allocation-vcores", &[2]);
    if draft.has(Feature::Locality) {
        draft.vary(85, &key("locality.threshold.node"), &[0.0, 0.5, 1.0, 2.0]);
        draft.vary(85, &key("locality.threshold.rack"), &[0.0, 0.5, 1.0]);
    }
    if draft.has(Feature::AutoQueues) {
        draft.vary(25, &key("allow-undeclared-pools"), &[false]);
        draft.vary(35, &key("user-as-default-queue"), &[false]);
    }
}

fn vary_preemption(draft: &mut Draft, leaves: &[String]) {
    draft.set(&key("preemption"), true);
    draft.vary(90, &key("waitTimeBeforeKill"), &[0, 1000, 2500, 5000]);
    draft.vary(70, &key("waitTimeBeforeNextStarvationCheck"), &[0, 2000]);
    draft.vary(60, &key("preemption.cluster-utilization-threshold"), &[0.0, 0.5, 0.7]);
    draft.vary(15, &key("am.preemption"), &[false]);
    if let Some(leaf) = leaves.first() {
        draft.vary(15, &key(&format!("am.preemption.{leaf}")), &[true, false]);
    }
}

impl Queue {
    fn draw(draft: &mut Draft, name: &'static str, depth: u32) -> Self {
        let leaf = depth > 0 && (depth == 3 || draft.dice.chance(75));
        let names = match depth {
            0 => draft.dice.some(&["etl", "adhoc", "prod", "default", "staff", "users"], 5),
            _ if leaf || draft.dice.chance(15) => Vec::new(),
            _ => draft.dice.some(&["a", "b", "etl", "alice"], 3),
        };
        Self { name, leaf, children: names.into_iter().map(|name| Self::draw(draft, name, depth + 1)).collect() }
    }

    /// A parent without children stands for one that is created on demand.
    fn leaves(&self, path: &str) -> Vec<String> {
        if self.children.is_empty() {
            return vec![if self.leaf { path.into() } else { format!("{path}.dynamic") }];
        }
        self.children.iter().flat_map(|child| child.leaves(&format!("{path}.{}", child.name))).collect()
    }
}

impl<'a> AllocationFile<'a> {
    fn draw(draft: &'a mut Draft, cluster: &'a Cluster, root: &Queue) -> String {
        let drf = draft.has(Feature::Dominant) || draft.has(Feature::Gpus) && draft.dice.chance(70);
        let mut file = Self { draft, cluster, text: "<allocations>\n".into() };
        file.queue(root, drf);
        file.defaults(drf);
        file.text + "</allocations>\n"
    }

    /// Writes the element in `percent` of cases.
    fn vary(&mut self, percent: u32, name: &str, values: &[impl Display + Clone]) {
        if self.draft.dice.chance(percent) {
            self.text += &format!("  <{name}>{}</{name}>\n", self.draft.dice.pick(values));
        }
    }

    fn defaults(&mut self, drf: bool) {
        self.vary(if drf { 70 } else { 0 }, "defaultQueueSchedulingPolicy", &["drf"]);
        self.vary(60, "queueMaxAMShareDefault", &[-1.0, -1.0, 0.3, 1.0]);
        self.resources(5, "queueMaxResourcesDefault", 60);
        if self.draft.has(Feature::AppLimits) {
            self.vary(30, "queueMaxAppsDefault", &[2, 4]);
            self.vary(40, "userMaxAppsDefault", &[1, 2]);
            if self.draft.dice.chance(30) {
                self.text += "  <user name=\"alice\"><maxRunningApps>1</maxRunningApps></user>\n";
            }
        }
        if self.draft.has(Feature::Preemption) {
            self.vary(80, "defaultFairSharePreemptionTimeout", &[0, 1, 3, 6]);
            self.vary(70, "defaultMinSharePreemptionTimeout", &[0, 1, 4]);
            self.vary(60, "defaultFairSharePreemptionThreshold", &[0.3, 0.8, 1.0, 1.0]);
        }
        if self.draft.has(Feature::Mappings) {
            self.vary(100, "queuePlacementPolicy", PLACEMENT_POLICIES);
        }
    }

    fn queue(&mut self, queue: &Queue, mut drf: bool) {
        let kind = if queue.leaf { "" } else { " type=\"parent\"" };
        self.text += &format!("<queue name=\"{}\"{kind}>\n", queue.name);
        if queue.name == "root" {
            self.vary(if drf { 100 } else { 0 }, "schedulingPolicy", &["drf"]);
            self.resources(8, "maxResources", 70);
        } else {
            // A policy is seldom one that Hadoop forbids in its place.
            let is_under_drf = drf;
            drf = drf && self.draft.dice.chance(85) || self.draft.dice.chance(2);
            let fifo = self.draft.dice.chance(if queue.leaf { 15 } else { 2 });
            let forbids_children = !queue.leaf && (fifo || is_under_drf && !drf);
            self.draft.may_start_running &= !forbids_children && (is_under_drf || !drf);
            self.vary(
                if drf { 90 } else { 100 },
                "schedulingPolicy",
                &[if fifo {
                    "fifo"
                } else if drf {
                    "drf"
                } else {
                    "fair"
                }],
            );
            self.limits(queue.leaf);
        }
        if !queue.leaf {
            self.resources(30, "maxChildResources", 20);
        }
        if self.draft.has(Feature::Mappings) && self.draft.dice.chance(if queue.name == "root" { 25 } else { 70 }) {
            self.vary(100, "aclSubmitApps", &[" ", "alice,dave", " staff", "bob ops", "*"]);
            self.vary(90, "aclAdministerApps", &[" ", " ", "carol"]);
        }
        queue.children.iter().for_each(|child| self.queue(child, drf));
        self.text += "</queue>\n";
    }

    fn limits(&mut self, leaf: bool) {
        self.vary(
            if self.draft.has(Feature::Weights) { 90 } else { 30 },
            "weight",
            &[0.0, 0.3, 0.5, 2.0, 2.0, 3.0, 10.0],
        );
        self.resources(45, "minResources", 0);
        self.resources(25, "maxResources", 20);
        self.vary(5, "maxContainerAllocation", &["3500 mb, 4 vcores", "memory-mb=6144, vcores=3"]);
        self.vary(if leaf { 25 } else { 0 }, "maxAMShare", &[-1.0, 0.1, 0.2, 0.7, 1.0]);
        if self.draft.has(Feature::AppLimits) {
            self.vary(50, "maxRunningApps", &[0, 1, 1, 2, 2, 3]);
        }
        if self.draft.has(Feature::Preemption) {
            self.vary(20, "minSharePreemptionTimeout", &[0, 2, 8]);
            self.vary(20, "fairSharePreemptionTimeout", &[0, 2, 8]);
            self.vary(15, "fairSharePreemptionThreshold", &[0.0, 0.6, 1.0]);
            self.vary(8, "allowPreemptionFrom", &[false]);
        }
    }

    /// At least `least` per cent of the cluster, in any of Hadoop's notations.
    fn resources(&mut self, percent: u32, name: &str, least: u32) {
        let [memory_part, cpu_part] = [(); 2].map(|()| self.draft.dice.between(least, least.max(35) + 30));
        let (memory, vcores) = (self.cluster.memory * memory_part / 100, self.cluster.vcores * cpu_part / 100);
        let mut forms = vec![format!("memory-mb={memory}, vcores={vcores}"); 2];
        if self.draft.has(Feature::Gpus) {
            forms.push(format!("vcores={vcores}, memory-mb={memory}, {GPU}={}", self.draft.dice.between(1, 4)));
        }
        if !self.draft.has(Feature::Gpus) || self.draft.dice.chance(20) {
            forms.extend([format!("{memory} mb, {vcores} vcores"), format!("{memory_part}% memory, {cpu_part}% cpu")]);
        }
        forms.push(if least == 0 { format!("{memory}mb,0vcores") } else { format!("{memory_part}.5%") });
        if self.draft.dice.chance(15) {
            forms.extend([format!("memory-mb={memory}"), format!("memory-mb={memory_part}%")]);
        }
        self.vary(percent, name, &forms);
    }
}
