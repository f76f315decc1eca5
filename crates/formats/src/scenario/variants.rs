//! Variants, and the behaviour switches that tell what kind each one is.

use std::collections::BTreeMap;

use yarnscope_core::Resource;
use yarnscope_core::behaviour::*;

use super::{DEFAULT_APP, DEFAULT_NODE, size};
use crate::yaml::{Content, Node};
use crate::{Variant, VariantKind};

pub(super) fn list(root: &Node) -> Vec<Variant> {
    let describe = |(name, variant): &(String, Node)| Variant {
        name: name.clone(),
        label: variant.text_of("label").unwrap_or(name).to_owned(),
        kind: match variant.text_of("kind") {
            Some("current") => VariantKind::Current,
            Some("old-release") => VariantKind::OldRelease,
            Some(_) => VariantKind::Proposal,
            None => behaviour(&[variant, root]).1,
        },
    };
    root.entries_of("variants").iter().map(describe).collect()
}

/// The scenario with a variant's overrides, except for Hadoop's properties, which are layered.
pub(super) fn apply(root: &Node, variant: &Node) -> Node {
    let mut merged = root.clone();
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

/// The switches, each from the first of `scenarios` that sets it, and the Hadoop that they describe.
pub(super) fn behaviour(scenarios: &[&Node]) -> (Behaviour, VariantKind) {
    use VariantKind::{OldRelease, Proposal};
    let find = |key: &str| {
        scenarios.iter().filter_map(|scenario| scenario.get("behaviour")).find(|map| map.get(key).is_some())
    };
    let quota = find("protected-quota").and_then(|map| size(map, "protected-quota")).unwrap_or(3072);
    let (mut behaviour, mut kind) = (Behaviour::default(), VariantKind::Current);
    macro_rules! switches {
        ($($field:ident $key:literal { $($name:literal => $value:expr, $kind:expr;)* })*) => {$(
            match find($key).and_then(|map| map.text_of($key)) {
                $(Some($name) => (behaviour.$field, kind) = ($value, kind.max($kind)),)*
                _ => {}
            }
        )*};
    }
    switches! {
        release_accounting "release-accounting" {
            "immediate" => ReleaseAccounting::Immediate, OldRelease;
            "wait-everywhere" => ReleaseAccounting::WaitEverywhere, Proposal;
        }
        lost_completion "lost-completion" { "leak" => LostCompletion::Leak, OldRelease; }
        unseen_container_release "unseen-container-release" {
            "revoke-token" => UnseenContainerRelease::RevokeToken, Proposal;
        }
        am_protection "am-protection" {
            "none" => AmProtection::None, OldRelease;
            "priority-zero" => AmProtection::PriorityZero, Proposal;
            "quota" => AmProtection::Quota(Resource::new(quota, (quota + 1023) / 1024)), Proposal;
        }
        am_share_after_preemption "am-share-after-preemption" { "enforce" => AmShareAfterPreemption::Enforce, Proposal; }
        user_limit_after_shrink "user-limit-after-shrink" { "repair" => UserLimitAfterShrink::Repair, Proposal; }
        ideal_shares "ideal-shares" { "legacy" => IdealShares::Legacy, OldRelease; }
        killed_before_acquired "killed-before-acquired" {
            "deliver-dead" => KilledBeforeAcquired::DeliverDead, OldRelease;
            "drop" => KilledBeforeAcquired::Drop, Proposal;
        }
        multi_node_reservation "multi-node-reservation" {
            "legacy" => MultiNodeReservation::Legacy, OldRelease;
            "skip-renewal" => MultiNodeReservation::SkipRenewal, Proposal;
            "own-node-first" => MultiNodeReservation::OwnNodeFirst, Proposal;
        }
    }
    (behaviour, kind)
}
