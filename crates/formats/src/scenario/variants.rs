//! A scenario's variants.

use std::collections::BTreeMap;

use super::{DEFAULT_APP, DEFAULT_NODE, behaviour};
use crate::yaml::{Content, Node};
use crate::{Variant, VariantKind};

pub(super) fn list(root: &Node) -> Vec<Variant> {
    let describe = |(name, variant): &(String, Node)| Variant {
        name: name.clone(),
        label: variant.text_of("label").unwrap_or(name).to_owned(),
        kind: variant
            .text_of("kind")
            .map_or_else(|| behaviour::read(&[variant, root]).1, |kind| kind.parse().unwrap_or(VariantKind::Proposal)),
    };
    root.entries_of("variants").iter().map(describe).collect()
}

/// The scenario with a variant's overrides, except for Hadoop's properties, which are layered.
pub(super) fn apply(root: &Node, variant: &Node) -> Node {
    let shared = root.entries().iter().filter(|(key, _)| key != "variants").cloned().collect();
    let mut merged = Node::new(Content::Map(shared), root.location.clone());
    for (key, value) in variant.entries() {
        match (key.as_str(), merged.remove(key)) {
            ("label" | "kind", _) => {}
            ("files" | "queues" | "conf", base) => base.into_iter().for_each(|base| merged.set(key, base)),
            ("nodes", Some(base)) => merged.set(key, merge_by_name(base, value, DEFAULT_NODE)),
            ("apps", Some(base)) => merged.set(key, merge_by_name(base, value, DEFAULT_APP)),
            (_, base) => merged.set(key, merge(base, value)),
        }
    }
    merged
}

fn merge(base: Option<Node>, overrides: &Node) -> Node {
    let Some(mut base) = base.filter(|base| base.is_map() && overrides.is_map()) else { return overrides.clone() };
    for (key, value) in overrides.entries() {
        base.set(key, merge(base.get(key).cloned(), value));
    }
    base
}

fn merge_by_name(base: Node, overrides: &Node, default_name: &str) -> Node {
    let name = |item: &Node| item.text_of("name").unwrap_or(default_name).to_owned();
    let positions: BTreeMap<String, usize> = base.items().iter().map(name).zip(0..).collect();
    let mut items = base.items().to_vec();
    for item in overrides.items() {
        match positions.get(&name(item)) {
            Some(&position) => items[position] = merge(Some(items[position].clone()), item),
            None => items.push(item.clone()),
        }
    }
    Node { content: Content::List(items.into()), ..base }
}
