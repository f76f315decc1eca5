//! The replies for `/ws/v1/cluster/nodes` and `/get-rm-node-labels`.

use std::collections::BTreeMap;

use yarnscope_formats::findings::counted;
use yarnscope_formats::yaml::Node;
use yarnscope_sim::NodeState;

use super::{LiveNode, label, second, size};
use crate::{Facts, NodeEntry, ReadResult, Size, amount, each, number};

/// A health report is cut to this length, which holds its cause and the first directories.
const LONGEST_HEALTH_REPORT: usize = 300;

pub(crate) fn nodes(reply: &Node, facts: &mut Facts) -> ReadResult {
    let all = each(reply, &["node"]);
    let present: Vec<(&Node, NodeState)> = all.iter().filter_map(|node| Some((node, state(node)?))).collect();
    let mut on_host = BTreeMap::new();
    for (node, _) in &present {
        *on_host.entry(node.text_of("nodeHostName")).or_insert(0) += 1;
    }
    let mut nodes = Vec::new();
    for &(node, state) in &present {
        let host = node.text_of("nodeHostName");
        let name = host.filter(|_| on_host[&host] == 1).or(node.text_of("id"));
        // The scheduler has no figures for a node that it does not count.
        let capacity = capacity(node).or((state == NodeState::Unhealthy).then(Size::default));
        let (Some(name), Some(capacity)) = (name, capacity) else {
            return Err((node.location.clone(), "this node lacks `id`, or `usedMemoryMB` and `availMemoryMB`".into()));
        };
        let [memory, vcores] = ["usedMemoryMB", "usedVirtualCores"].map(|key| amount(node, key).unwrap_or(0));
        let used = size(node, "usedResource").unwrap_or(Size::new(memory, vcores));
        let health_report = node.text_of("healthReport").map(str::trim).filter(|_| state == NodeState::Unhealthy);
        let entry = NodeEntry {
            name: name.to_owned(),
            count: None,
            rack: node.text_of("rack").map(|rack| rack.trim_start_matches('/').to_owned()),
            label: node.names_of("nodeLabels").map(|(label, _)| label.to_owned()).find(|label| !label.is_empty()),
            size: if state == NodeState::Decommissioning { used.clone() } else { capacity },
            state: Some(state).filter(|&state| state != NodeState::Running),
            health_report: health_report.map(|report| report.chars().take(LONGEST_HEALTH_REPORT).collect()),
        };
        let aliases = ["id", "nodeHTTPAddress"].iter().filter_map(|key| node.text_of(key)).chain([name]);
        let aliases = aliases.map(str::to_owned).collect();
        nodes.push(LiveNode { entry, aliases, used, containers: amount(node, "numContainers") });
    }
    if present.len() < all.len() {
        let gone = counted(all.len() - present.len(), "node");
        facts.assume(format!("Left out, because they are lost, shut down or decommissioned: {gone}."));
    }
    let known = facts.replies.nodes.get_or_insert_default();
    if known.iter().any(|known| nodes.first().is_some_and(|node| node.entry.name == known.entry.name)) {
        return Err(second("these nodes", reply));
    }
    known.append(&mut nodes);
    Ok(format!("REST reply with {}", counted(all.len(), "node")))
}

/// `None` for a node that has left the cluster.
fn state(node: &Node) -> Option<NodeState> {
    match node.text_of("state").map(str::to_ascii_uppercase).as_deref() {
        None | Some("RUNNING" | "NEW") => Some(NodeState::Running),
        Some("DECOMMISSIONING") => Some(NodeState::Decommissioning),
        Some("UNHEALTHY") => Some(NodeState::Unhealthy),
        _ => None,
    }
}

/// What is available is negative on an overcommitted node.
fn capacity(node: &Node) -> Option<Size> {
    let sum = |used, available| Some(((number(node, used)? + number(node, available)?) as i64).max(0));
    size(node, "totalResource").or_else(|| {
        let mut further = BTreeMap::new();
        for (name, amount) in
            ["usedResource", "availableResource"].iter().filter_map(|key| size(node, key)).flat_map(|size| size.further)
        {
            *further.entry(name).or_insert(0) += amount;
        }
        let vcores = sum("usedVirtualCores", "availableVirtualCores").unwrap_or(8);
        Some(Size { memory: sum("usedMemoryMB", "availMemoryMB")?, vcores, further: further.into_iter().collect() })
    })
}

pub(crate) fn labels(reply: &Node, facts: &mut Facts) -> ReadResult {
    let all = each(reply, &["nodeLabelInfo"]);
    let lending = all.iter().filter(|entry| entry.get("exclusivity").and_then(Node::boolean) == Some(false));
    facts.non_exclusive_labels.extend(lending.filter_map(|entry| label(entry, "name")));
    facts.replies.knows_exclusivity = true;
    let named = all.iter().filter_map(|entry| label(entry, "name")).count();
    Ok(format!("REST reply with {}", counted(named, "node label")))
}
