//! The `behaviour` key. One table gives its schema, its reader and its writer.

use strum::VariantNames;
use yarnscope_core::Resource;
use yarnscope_core::behaviour::*;

use super::schema::{Key, Shape, Type};
use super::size;
use crate::findings::Findings;
use crate::yaml::{Map, Node};
use crate::{VariantKind, format_size};

const QUOTA: &str = "protected-quota";
const DEFAULT_QUOTA_MB: i64 = 3072;

/// One field of [`Behaviour`], with its values by name.
struct Switch {
    key: &'static str,
    get: fn(&Behaviour) -> &'static str,
    set: fn(&mut Behaviour, &str),
    /// What an old release did. Any other value but the default is a proposal.
    old_release: Option<&'static str>,
}

/// A row reads `key => field: Type, the value of an old release, help;`.
macro_rules! switches {
    ($($key:literal => $field:ident: $type:ident, $old_release:expr, $help:literal;)*) => {
        const SWITCHES: &[Switch] = &[$(Switch {
            key: $key,
            get: |behaviour| behaviour.$field.into(),
            set: |behaviour, name| behaviour.$field = name.parse().unwrap_or_default(),
            old_release: $old_release,
        }),*];

        pub static BEHAVIOUR: Shape = Shape {
            name: "`behaviour`",
            required: &[],
            keys: &[
                $(Key { name: $key, value: Type::Choice($type::VARIANTS), help: crate::help($help) },)*
                Key {
                    name: QUOTA,
                    value: Type::Size,
                    help: "How much of each application `quota` protects. The default is 3GB.",
                },
            ],
        };
    };
}

switches! {
    "release-accounting" => release_accounting: ReleaseAccounting, Some("immediate"),
        "When a killed container's resources are free again (YARN-4148).";
    "lost-completion" => lost_completion: LostCompletion, Some("leak"),
        "A container that vanishes from heartbeats (YARN-5197).";
    "unseen-container-release" => unseen_container_release: UnseenContainerRelease, None,
        "A container killed before its node reported it running.";
    "am-protection" => am_protection: AmProtection, Some("none"),
        "Which containers preemption takes last (YARN-2022).";
    "am-share-after-preemption" => am_share_after_preemption: AmShareAfterPreemption, None,
        "Whether AMs beyond their percentage are evicted.";
    "user-limit-after-shrink" => user_limit_after_shrink: UserLimitAfterShrink, None,
        "Whether a user left above the limit is preempted.";
    "ideal-shares" => ideal_shares: IdealShares, Some("legacy"),
        "Whether ideal shares respect maximums (YARN-1957).";
    "killed-before-acquired" => killed_before_acquired: KilledBeforeAcquired, Some("deliver-dead"),
        "A container killed before its AM collected it (YARN-1408).";
    "multi-node-reservation" => multi_node_reservation: MultiNodeReservation, Some("legacy"),
        "Reservations under multi-node placement (YARN-9598).";
    "patch-renewal" => patch_renewal: PatchRenewal, None,
        "Under `skip-renewal`, the patch's first change: a retry that lacks room is skipped.";
    "patch-fulfilment" => patch_fulfilment: PatchFulfilment, None,
        "Under `skip-renewal`, its second: where a reservation is retried, and whether that ends its queue's turn.";
    "patch-reserved-nodes" => patch_reserved_nodes: PatchReservedNodes, None,
        "Under `skip-renewal`, its third: a scan passes over reserved nodes.";
}

/// The switches, each from the first of `scenarios` that sets it, and the Hadoop that they describe.
pub(super) fn read(scenarios: &[&Node]) -> (Behaviour, VariantKind) {
    let find = |key: &str| {
        scenarios.iter().filter_map(|scenario| scenario.get("behaviour")).find(|map| map.get(key).is_some())
    };
    let mut behaviour = Behaviour::default();
    for switch in SWITCHES {
        if let Some(name) = find(switch.key).and_then(|map| map.text_of(switch.key)) {
            (switch.set)(&mut behaviour, name);
        }
    }
    if let AmProtection::Quota(quota) = &mut behaviour.am_protection {
        let memory = find(QUOTA).and_then(|map| size(map, QUOTA)).unwrap_or(DEFAULT_QUOTA_MB);
        *quota = Resource::new(memory, (memory + 1023) / 1024);
    }
    let kind = |(switch, name): (&Switch, &str)| {
        if switch.old_release == Some(name) { VariantKind::OldRelease } else { VariantKind::Proposal }
    };
    (behaviour, changed(&behaviour).map(kind).max().unwrap_or(VariantKind::Current))
}

/// A change of the patch would do nothing without the patch.
pub(super) fn check(root: &Node, report: &mut Findings) {
    let behaviour = read(&[root]).0;
    let idle = changed(&behaviour).find(|(switch, _)| switch.key.starts_with("patch-"));
    if let Some((switch, _)) = idle.filter(|_| behaviour.multi_node_reservation != MultiNodeReservation::SkipRenewal) {
        let message = format!("`{}` needs `multi-node-reservation: skip-renewal`", switch.key);
        report.malformed(root.location_of("behaviour"), message);
    }
}

/// Leaves out the switches that are at their defaults.
pub fn write(behaviour: &Behaviour) -> Map {
    let mut map: Map = changed(behaviour).map(|(switch, name)| (switch.key, name)).collect();
    if let AmProtection::Quota(quota) = behaviour.am_protection {
        map.put(QUOTA, format_size(quota.memory()));
    }
    map
}

/// Each switch, with its value.
pub fn switches(behaviour: &Behaviour) -> impl Iterator<Item = (&'static Key, &'static str)> {
    BEHAVIOUR.keys.iter().zip(SWITCHES.iter().map(|switch| (switch.get)(behaviour)))
}

/// Each switch that differs from Hadoop 3.4, with its value.
fn changed(behaviour: &Behaviour) -> impl Iterator<Item = (&'static Switch, &'static str)> {
    let values = SWITCHES.iter().map(|switch| (switch, (switch.get)(behaviour)));
    values.filter(|&(switch, name)| name != (switch.get)(&Behaviour::default()))
}
