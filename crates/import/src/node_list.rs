//! What `yarn node -list -showDetails` prints, turned into the reply of `/ws/v1/cluster/nodes`.

use yarnscope_formats::Location;
use yarnscope_formats::document::Document;
use yarnscope_formats::yaml::{Map, Node, list, scalar};

const STATES: [&str; 8] =
    ["NEW", "RUNNING", "UNHEALTHY", "DECOMMISSIONING", "DECOMMISSIONED", "LOST", "REBOOTED", "SHUTDOWN"];

pub(super) fn is_one(text: &str) -> bool {
    text.lines().take(200).any(|line| line.trim_start().starts_with("Node-Id") && line.contains("Node-State"))
}

pub(super) fn as_reply(document: &Document) -> Result<Node, (Location, String)> {
    let mut nodes: Vec<Node> = Vec::new();
    for (line, number) in document.text.lines().zip(1..) {
        if let [id, state, _, containers] = line.split_whitespace().collect::<Vec<_>>()[..]
            && STATES.contains(&state)
        {
            let host = id.rsplit_once(':').map_or(id, |(host, _)| host);
            let node = Map::new().with("id", id).with("nodeHostName", host).with("state", state);
            nodes.push(Node {
                location: document.start.within(number, 0),
                ..node.with("numContainers", containers).node()
            });
        } else if let Some(((label, value), node)) = line.split_once(':').zip(nodes.last_mut()) {
            add_detail(label.trim(), value.trim(), node);
        }
    }
    if let Some(node) = nodes.iter().find(|node| node.get("totalResource").is_none()) {
        let message = "this list of nodes does not give their sizes: run `yarn node -list -all -showDetails`";
        return Err((node.location.clone(), message.into()));
    }
    let total =
        document.text.split_once("Total Nodes:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    if let Some(total) = total.filter(|&total: &usize| total != nodes.len()) {
        let message = format!("this list is of {total} nodes, but {} are there: paste all of it", nodes.len());
        return Err((Location::whole(&document.start.file), message));
    }
    Ok(Map(vec![("nodes".into(), Map(vec![("node".into(), list(nodes))]).node())]).node())
}

fn add_detail(label: &str, value: &str, node: &mut Node) {
    match (label, resource(value)) {
        ("Configured Resources", Some(total)) => node.set("totalResource", total),
        ("Allocated Resources", Some(used)) => {
            for (key, own) in [("usedMemoryMB", "memory"), ("usedVirtualCores", "vCores")] {
                node.set(key, scalar(used.text_of(own).unwrap_or("0")));
            }
            node.set("usedResource", used);
        }
        ("Node-Labels", _) if !value.is_empty() => {
            node.set("nodeLabels", list(value.split(',').map(str::trim).map(scalar)))
        }
        _ => {}
    }
}

/// From `<memory:2048, vCores:1, yarn.io/gpu: 2>`.
fn resource(text: &str) -> Option<Node> {
    let (mut info, mut further) = (Map::new(), Vec::new());
    for part in text.strip_prefix('<')?.strip_suffix('>')?.split(',') {
        let (name, amount) = part.split_once(':')?;
        match (name.trim(), amount.trim().trim_end_matches(char::is_alphabetic)) {
            (name @ ("memory" | "vCores"), amount) => info = info.with(name, amount),
            (name, amount) => further.push(Map::new().with("name", name).with("value", amount).node()),
        }
    }
    Some(
        info.with_nonempty(
            "resourceInformations",
            Map::new().with_nonempty("resourceInformation", list(further)).node(),
        )
        .node(),
    )
}
