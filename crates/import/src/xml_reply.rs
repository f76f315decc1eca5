//! A REST reply in XML, turned into the tree that its JSON form has.

use std::collections::BTreeMap;

use yarnscope_formats::xml::{Attribute, Element};
use yarnscope_formats::yaml::{Content, Node, list};

/// JSON names these roots too, and leaves out the others.
const NAMED_ROOTS: [&str; 10] = [
    "scheduler",
    "nodes",
    "node",
    "apps",
    "app",
    "activities",
    "appActivities",
    "bulkActivities",
    "clusterInfo",
    "clusterMetrics",
];

pub(super) fn is_root(name: &str) -> bool {
    NAMED_ROOTS.contains(&name) || matches!(name, "nodeLabelsInfo" | "RemoteException")
}

pub(super) fn as_json(root: Element) -> Node {
    let (name, location) = (root.name.clone(), root.location.clone());
    let value = match convert(root) {
        empty if empty.text().is_some() => Node { content: Content::Null, ..empty },
        value => value,
    };
    match name.as_str() {
        "nodeLabelsInfo" if value.is_map() => value,
        "nodeLabelsInfo" => Node::new(Content::Map(vec![("nodeLabelInfo".into(), value)]), location),
        _ => Node::new(Content::Map(vec![(name, value)]), location),
    }
}

/// Attributes and children become keys, and children of one name a list.
fn convert(Element { attributes, text, children, location, .. }: Element) -> Node {
    if children.is_empty() {
        return Node::new(Content::Quoted(text.into()), location);
    }
    let mut named: BTreeMap<String, Vec<Node>> = BTreeMap::new();
    for Attribute { name, value, .. } in attributes {
        named.entry(name.into()).or_default().push(Node::new(Content::Quoted(value.into()), location.clone()));
    }
    for mut child in children {
        named.entry(std::mem::take(&mut child.name)).or_default().push(convert(child));
    }
    let entry = |(name, values): (String, Vec<Node>)| match <[Node; 1]>::try_from(values) {
        Ok([only]) => (name, only),
        Err(values) => (name, Node { location: values[0].location.clone(), ..list(values) }),
    };
    Node::new(Content::Map(named.into_iter().map(entry).collect()), location)
}
