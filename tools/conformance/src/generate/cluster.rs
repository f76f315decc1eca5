//! Nodes, their faults, and the settings that both schedulers share.

use serde_json::{Map, Value, json};

use super::{Draft, Feature};

pub(super) const GPU: &str = "yarn.io/gpu";

pub(super) struct Cluster {
    pub nodes: Vec<Value>,
    pub hosts: Vec<String>,
    pub racks: Vec<String>,
    /// Each with whether it is exclusive.
    pub labels: Vec<(&'static str, bool)>,
    /// Of all nodes together, in MB.
    pub memory: u32,
    pub vcores: u32,
    /// The most memory of any node, within the maximum allocation.
    pub largest_container: u32,
}

impl Cluster {
    pub fn draw(draft: &mut Draft) -> Self {
        let mut cluster = Self {
            nodes: Vec::new(),
            hosts: Vec::new(),
            racks: Vec::new(),
            labels: Vec::new(),
            memory: 0,
            vcores: 0,
            largest_container: 0,
        };
        if draft.has(Feature::Labels) {
            cluster.labels =
                draft.dice.some(&["x", "y"], 2).into_iter().map(|name| (name, draft.dice.chance(50))).collect();
        }
        // Past 12 entries, Java's hash maps grow and change their order.
        let count = if draft.dice.chance(6) { 14 } else { draft.dice.between(2, 6) } as usize + cluster.labels.len();
        let count = if draft.is_large { 200 } else { count };
        let sizes = draft.dice.some(&[4096, 6144, 8192, 8192, 10_000, 12_288, 16_384], 3);
        let prefix = draft.dice.pick(&["n", "host-", "worker"]);
        for index in 0..count {
            let memory = draft.dice.pick(&sizes);
            cluster.add_node(draft, format!("{prefix}{}", index + 1), memory);
        }
        cluster.add_faults(draft);
        vary_settings(draft);
        cluster
    }

    fn add_node(&mut self, draft: &mut Draft, host: String, memory: u32) {
        let vcores = draft.dice.pick(&[4, 6, 8, 8, 16]);
        let rack = format!("r{}", draft.dice.between(1, 3));
        let mut node = json!({"name": host, "memory": memory, "vcores": vcores, "rack": rack});
        if draft.has(Feature::Gpus) && (self.nodes.is_empty() || draft.dice.chance(60)) {
            node["resources"] = json!({GPU: draft.dice.pick(&[2, 4, 6])});
        }
        // The first node has no label, and each label has a node.
        if let Some(after_first) = self.nodes.len().checked_sub(1) {
            if let Some((label, _)) = self.labels.get(after_first) {
                node["label"] = json!(label);
            } else if !self.labels.is_empty() && draft.dice.chance(25) {
                node["label"] = json!(draft.dice.pick(&self.labels).0);
            }
        }
        self.nodes.push(node);
        self.hosts.push(host);
        if !self.racks.contains(&rack) {
            self.racks.push(rack);
        }
        self.memory += memory;
        self.vcores += vcores;
        self.largest_container = self.largest_container.max(memory.min(8192));
    }

    fn add_faults(&self, draft: &mut Draft) {
        if !draft.has(Feature::NodeLoss) {
            return;
        }
        draft.set("yarn.nm.liveness-monitor.expiry-interval-ms", 6000);
        let places =
            if draft.dice.chance(20) { draft.dice.some(&self.racks, 1) } else { draft.dice.some(&self.hosts, 2) };
        for place in places {
            let at_once = draft.dice.chance(50);
            draft.happen(json!({"lose-node": place, "at-once": at_once}));
        }
        if draft.dice.chance(50) {
            let memory = draft.dice.pick(&[4096, 8192, 16_384]);
            draft.happen(json!({"add-node": {"name": "late", "memory": memory, "rack": "r4"}}));
        }
    }

    /// The first node stays.
    pub fn decommission(&self, draft: &mut Draft) {
        for host in draft.dice.some(&self.hosts[1..], 2) {
            let timeout = draft.dice.pick(&[0, 5, 15, 3600]);
            draft.happen(json!({"decommission-node": host, "timeout": timeout}));
        }
    }

    pub fn label_section(&self) -> Value {
        let entry = |&(name, exclusive): &(&str, bool)| (name.into(), json!({"exclusive": exclusive}));
        self.labels.iter().map(entry).collect::<Map<_, _>>().into()
    }
}

fn vary_settings(draft: &mut Draft) {
    draft.vary(25, "yarn.scheduler.minimum-allocation-mb", &[256, 512, 1000, 2048]);
    if draft.has(Feature::Priorities) {
        draft.vary(90, "yarn.cluster.max-application-priority", &[2, 10]);
    }
    if draft.has(Feature::Failures) {
        draft.vary(50, "yarn.resourcemanager.am.max-attempts", &[1, 3, 4]);
        draft.vary(50, "yarn.resourcemanager.am-scheduling.node-blacklisting-enabled", &[true, false]);
        draft.vary(50, "yarn.resourcemanager.am-scheduling.node-blacklisting-disable-threshold", &[0.5, 0.8]);
    }
    if draft.has(Feature::Expiry) {
        draft.set("yarn.am.liveness-monitor.expiry-interval-ms", 9000);
        draft.set("yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", 6000);
    }
}
