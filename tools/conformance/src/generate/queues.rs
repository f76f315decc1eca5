//! A CapacityScheduler's queue tree, and the properties of each queue.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::capacity::PREFIX;
use super::workload::USERS;
use super::{Cluster, Draft, Feature, Target};

pub(super) struct Queue {
    pub path: String,
    pub labels: Vec<&'static str>,
    pub children: Vec<Queue>,
    /// A parent of queues that are created on demand.
    pub dynamic: bool,
}

/// What a parent has to share out, in absolute mode.
#[derive(Clone, Copy)]
struct Amounts {
    memory: u32,
    vcores: u32,
}

impl Amounts {
    fn percent(self, percent: u32) -> Self {
        Self { memory: self.memory * percent / 100, vcores: self.vcores * percent / 100 }
    }

    fn text(self) -> Value {
        json!(format!("[memory={},vcores={}]", self.memory, self.vcores))
    }
}

impl Queue {
    pub fn draw_root(draft: &mut Draft, cluster: &Cluster) -> Self {
        let labels = cluster.labels.iter().map(|&(label, _)| label).collect();
        let mut root = Self { path: "root".into(), labels, children: Vec::new(), dynamic: false };
        let names = ["default", "etl", "adhoc", "prod"];
        for name in &names[..draft.dice.pick(&[1, 2, 2, 2, 3, 3, 4])] {
            root.add_child(draft, name);
        }
        // `default` stays a leaf, for the mappings that fall back to it.
        root.children[1..].iter_mut().for_each(|child| child.grow(draft, 2));
        if draft.has(Feature::AutoQueues) {
            root.add_child(draft, "users").dynamic = true;
        }
        root
    }

    fn grow(&mut self, draft: &mut Draft, levels: u32) {
        if levels > 0 && draft.dice.chance(15 * levels) {
            for number in 1..=draft.dice.between(1, 3) {
                let name = format!("{}{number}", self.name());
                self.add_child(draft, &name).grow(draft, levels - 1);
            }
        }
    }

    /// The first child has every label of its parent, so that the label's capacities add up.
    pub fn add_child(&mut self, draft: &mut Draft, name: &str) -> &mut Self {
        let mut labels = self.labels.clone();
        labels.retain(|_| self.children.is_empty() || draft.dice.chance(70));
        self.children.push(Self {
            path: format!("{}.{name}", self.path),
            labels,
            children: Vec::new(),
            dynamic: false,
        });
        self.children.last_mut().expect("just added")
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    fn is_leaf(&self) -> bool {
        self.children.is_empty() && !self.dynamic
    }

    pub fn leaves(&self) -> Vec<&Self> {
        if self.is_leaf() {
            return vec![self];
        }
        self.children.iter().flat_map(Self::leaves).collect()
    }

    pub fn target(&self, draft: &mut Draft) -> Target {
        let queue = if draft.dice.chance(70) || !draft.knows_paths { self.name() } else { &self.path };
        Target { queue: queue.into(), labels: self.labels.clone() }
    }

    pub fn property(&self, key: &str) -> String {
        format!("{PREFIX}{}.{key}", self.path)
    }

    /// Writes the whole tree's properties. A second call draws other values, for a refresh.
    pub fn configure_root(&self, draft: &mut Draft, cluster: &Cluster) {
        for label in &self.labels {
            draft.set(&self.property(&format!("accessible-node-labels.{label}.capacity")), 100);
        }
        let promised = draft.dice.pick(&[70, 100, 100, 130]);
        let amounts = Amounts { memory: cluster.memory, vcores: cluster.vcores }.percent(promised);
        self.configure(draft, amounts, &self.labels.iter().map(|&label| (label, amounts.percent(40))).collect());
    }

    /// `guaranteed` holds the labels of which this queue has a share.
    fn configure(&self, draft: &mut Draft, amounts: Amounts, guaranteed: &BTreeMap<&str, Amounts>) {
        if self.path != "root" {
            self.vary_any(draft);
        }
        if self.dynamic {
            return self.configure_template(draft, amounts);
        }
        if self.children.is_empty() {
            return self.vary_leaf(draft);
        }
        draft.set(&self.property("queues"), self.children.iter().map(Self::name).collect::<Vec<_>>().join(","));
        if draft.has(Feature::QueuePriority) {
            draft.vary(80, &self.property("ordering-policy"), &["priority-utilization"]);
        }
        let shares = self.shares(draft);
        let mut labels_of = vec![BTreeMap::new(); self.children.len()];
        for &label in &self.labels {
            let holders: Vec<_> = (0..shares.len()).filter(|&at| self.children[at].labels.contains(&label)).collect();
            let (total, of) = guaranteed.get(label).map_or((0, amounts), |&of| (100, of));
            for (&at, share) in holders.iter().zip(draft.dice.split(total, holders.len())) {
                self.children[at].set_capacity(draft, &format!("accessible-node-labels.{label}."), share, of);
                labels_of[at].extend((share > 0).then_some((label, of.percent(share))));
            }
        }
        for ((child, share), labels) in self.children.iter().zip(shares).zip(labels_of) {
            child.set_capacity(draft, "", share, amounts);
            child.configure(draft, amounts.percent(share), &labels);
        }
    }

    /// Hadoop refuses shares under a parent without one, so only leaves get none.
    fn shares(&self, draft: &mut Draft) -> Vec<u32> {
        let is_strict = draft.refuses_zero_amounts;
        let may_get_none =
            |child: &Self| child.is_leaf() && (!is_strict || (self.path == "root" && child.labels.is_empty()));
        loop {
            let shares = draft.dice.split(100, self.children.len());
            if self.children.iter().zip(&shares).all(|(child, &share)| share > 0 || may_get_none(child)) {
                return shares;
            }
        }
    }

    fn set_capacity(&self, draft: &mut Draft, label: &str, share: u32, of: Amounts) {
        if share == 0 && !label.is_empty() && draft.refuses_zero_amounts {
            return draft.conf.retain(|name, _| !name.starts_with(&self.property(label)));
        }
        let ceiling = if draft.dice.chance(35) { draft.dice.between(share.max(10), 100) } else { 100 };
        let (capacity, maximum) = if draft.has(Feature::Absolute) {
            // A parent's maximum would bind its children's too.
            (of.percent(share).text(), self.children.is_empty().then(|| of.percent(ceiling).text()))
        } else if draft.has(Feature::Weights) {
            (json!(format!("{}w", f64::from(share) / 10.0)), Some(json!(ceiling)))
        } else {
            (json!(share), Some(json!(ceiling)))
        };
        draft.set(&self.property(&format!("{label}capacity")), capacity);
        let property = self.property(&format!("{label}maximum-capacity"));
        if let Some(maximum) = maximum.filter(|_| ceiling < 100 || draft.conf.contains_key(&property)) {
            draft.set(&property, maximum);
        }
    }

    fn vary_any(&self, draft: &mut Draft) {
        if draft.has(Feature::Labels) {
            let labels = if self.labels.is_empty() { " ".into() } else { self.labels.join(",") };
            draft.set(&self.property("accessible-node-labels"), labels);
        }
        if draft.has(Feature::QueuePriority) {
            draft.vary(70, &self.property("priority"), &[0, 1, 2]);
        }
        if draft.has(Feature::Preemption) {
            draft.vary(8, &self.property("disable_preemption"), &[true, true, false]);
            draft.vary(5, &self.property("intra-queue-preemption.disable_preemption"), &[true]);
        }
        if draft.has(Feature::AppLimits) {
            draft.vary(30, &self.property("max-parallel-apps"), &[1, 2, 3]);
        }
    }

    fn vary_leaf(&self, draft: &mut Draft) {
        draft.vary(80, &self.property("user-limit-factor"), &[0.5, 1.5, 2.0, 4.0, 10.0, 100.0, -1.0]);
        draft.vary(45, &self.property("minimum-user-limit-percent"), &[10, 25, 33, 50]);
        draft.vary(40, &self.property("maximum-am-resource-percent"), &[0.2, 0.5, 1.0]);
        let user = draft.dice.pick(USERS).0;
        draft.vary(15, &self.property(&format!("user-settings.{user}.weight")), &[0.5, 1.0]);
        if draft.conf.contains_key(&self.property("minimum-user-limit-percent")) {
            draft.vary(20, &self.property(&format!("user-settings.{user}.weight")), &[1.5, 2.0]);
        }
        if draft.has(Feature::FairOrdering) {
            draft.vary(70, &self.property("ordering-policy"), &["fair", "fair", "fair", "fifo"]);
            draft.vary(30, &self.property("ordering-policy.fair.enable-size-based-weight"), &[true]);
        }
        if draft.has(Feature::Priorities) {
            draft.vary(30, &self.property("default-application-priority"), &[1, 2]);
        }
        if !self.labels.is_empty() {
            draft.vary(20, &self.property("default-node-label-expression"), &self.labels);
            let am_percent = format!("accessible-node-labels.{}.maximum-am-resource-percent", self.labels[0]);
            draft.vary(if draft.refuses_zero_amounts { 0 } else { 30 }, &self.property(&am_percent), &[0.3, 1.0]);
        }
        if draft.has(Feature::AppLimits) {
            draft.vary(40, &self.property("maximum-applications"), &[1, 2, 4]);
            draft.vary(15, &self.property("maximum-allocation-mb"), &[4096, 6144]);
            draft.vary(10, &self.property("state"), &["STOPPED"]);
        }
    }

    fn configure_template(&self, draft: &mut Draft, amounts: Amounts) {
        let template = if draft.has(Feature::Weights) && !draft.has(Feature::Absolute) {
            draft.set(&self.property("auto-queue-creation-v2.enabled"), true);
            draft.vary(20, &self.property("auto-queue-creation-v2.max-queues"), &[2]);
            draft.vary(50, &self.property("auto-queue-creation-v2.leaf-template.capacity"), &["2w"]);
            "auto-queue-creation-v2.leaf-template"
        } else {
            let share = draft.dice.pick(&[25, 40, 50, 100]);
            let capacity = if draft.has(Feature::Absolute) { amounts.percent(share).text() } else { json!(share) };
            draft.set(&self.property("auto-create-child-queue.enabled"), true);
            draft.set(&self.property("leaf-queue-template.capacity"), capacity);
            draft.vary(20, &self.property("auto-create-child-queue.fail-on-exceeding-parent-capacity"), &[true]);
            "leaf-queue-template"
        };
        draft.vary(50, &self.property(&format!("{template}.user-limit-factor")), &[2, 10]);
        draft.vary(30, &self.property(&format!("{template}.maximum-am-resource-percent")), &[0.5]);
    }
}
