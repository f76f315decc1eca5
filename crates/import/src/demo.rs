//! A cluster and a workload for a configuration that comes without them.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::config::{Capacity, ConfiguredState, QueueConfig};
use yarnscope_core::{Config, Resource};
use yarnscope_formats::findings::counted;
use yarnscope_formats::hadoop::{AllocationFile, Resolved};
use yarnscope_formats::settings::cluster::{NODE_MEMORY, NODE_RESOURCE, NODE_VCORES, TYPE_UNITS};
use yarnscope_formats::{format_size, limits};

use super::compose::short_name;
use super::{AppEntry, Facts, NodeEntry, Size, Start, TaskGroupEntry};
use crate::needed;

/// How the assumption about the applications begins, so that it can be removed with them.
pub const MADE_UP_WORKLOAD: &str = "The workload is made up";

/// A run with more would be too busy to watch.
const MOST_QUEUES: usize = 24;

const USERS: [&str; 2] = ["alice", "bob"];

/// A queue that applications can be submitted to.
pub(super) struct Leaf {
    pub path: String,
    /// Fractions of each partition on which the queue has a guarantee.
    pub shares: BTreeMap<String, f64>,
    /// The fraction of the default partition that the queue may reach.
    pub maximum: f64,
    default_label: Option<String>,
    largest_container: i64,
    stopped: bool,
}

pub(super) fn leaves(resolved: &Resolved) -> Vec<Leaf> {
    let config = &resolved.config;
    let plain = |path: &str, shares| Leaf {
        path: path.to_owned(),
        shares,
        maximum: 1.0,
        default_label: None,
        largest_container: config.maximum_allocation.memory(),
        stopped: false,
    };
    let mut leaves = Vec::new();
    if let Some(capacity) = config.capacity() {
        let whole = capacity.root.capacities.keys().map(|label| (label.to_string(), 1.0)).collect();
        descend(&capacity.root, plain("root", whole), &mut leaves);
    } else {
        let declared = resolved.queues.iter().filter(|queue| queue.leaf).map(|queue| queue.path.as_str());
        let paths = Some(declared.collect::<Vec<_>>())
            .filter(|paths| !paths.is_empty())
            .unwrap_or(vec!["root.first", "root.second"]);
        leaves
            .extend(paths.iter().map(|path| plain(path, BTreeMap::from([(String::new(), 1.0 / paths.len() as f64)]))));
    }
    leaves
}

fn descend(queue: &QueueConfig, this: Leaf, leaves: &mut Vec<Leaf>) {
    if queue.is_leaf() {
        return leaves.push(this);
    }
    let weight = |queue: &QueueConfig, label: &str| match queue.capacities.get(label).map(|own| own.capacity) {
        Some(Capacity::Fraction(share) | Capacity::Weight(share)) if queue.accessible_labels.allows(label) => {
            f64::from(share)
        }
        Some(Capacity::Amounts(amounts)) => amounts.memory() as f64,
        _ => 0.0,
    };
    let children = queue.children.iter().chain(queue.auto_create.iter().map(|auto| &auto.leaf));
    let sums: Vec<f64> =
        this.shares.keys().map(|label| children.clone().map(|child| weight(child, label)).sum()).collect();
    for child in children {
        let shares = this
            .shares
            .iter()
            .zip(&sums)
            .map(|((label, share), sum)| (label.clone(), share * weight(child, label) / sum.max(1e-9)));
        let leaf = Leaf {
            path: format!("{}.{}", this.path, if child.name.is_empty() { "alice" } else { &child.name }),
            shares: shares.filter(|&(_, share)| share > 0.0).collect(),
            maximum: this.maximum * child.capacities.get("").map_or(1.0, |own| f64::from(own.maximum_fraction)),
            default_label: child.default_label.as_ref().map(ToString::to_string),
            largest_container: child.maximum_allocation.map_or(this.largest_container, Resource::memory),
            stopped: child.state.map_or(this.stopped, |state| state == ConfiguredState::Stopped),
        };
        descend(child, leaf, leaves);
    }
}

/// The size that `yarn-site.xml` gives a node, or else one that holds the largest container.
fn node_size(config: &Config, facts: &Facts) -> (Size, &'static str) {
    let stated = |name: &str| {
        config.properties.get(name)?.trim().parse().ok().filter(|amount| (1..=limits::AMOUNT).contains(amount))
    };
    let largest = facts.jobs.iter().flat_map(AppEntry::sizes).map(|size| size.memory).max().unwrap_or(0);
    let guess =
        (largest.max(config.minimum_allocation.memory() * 4) as u64).next_power_of_two().clamp(32_768, 1 << 30) as i64;
    let memory = stated(NODE_MEMORY.name).unwrap_or(guess);
    let further =
        config.resource_types[2..].iter().map(|name| (name.to_string(), node_amount(config, name).unwrap_or(4)));
    let vcores = stated(NODE_VCORES.name).unwrap_or((memory / 1024).max(config.minimum_allocation.vcores()));
    (
        Size { memory, vcores, further: further.collect() },
        if stated(NODE_MEMORY.name).is_some() { ", the size that the files give" } else { "" },
    )
}

/// `ResourceUtils.addResourceTypeInformation`: an amount is converted from its own unit to the type's.
fn node_amount(config: &Config, resource: &str) -> Option<i64> {
    let factor = |unit: &str| {
        let decimal = ["p", "n", "u", "m", "", "k", "M", "G", "T", "P"].iter().position(|known| *known == unit);
        let binary = ["Ki", "Mi", "Gi", "Ti", "Pi"].iter().position(|known| *known == unit);
        decimal.map(|power| 1000_i128.pow(power as u32)).or(binary.map(|power| 1000_i128.pow(4) << (10 * (power + 1))))
    };
    let given = config.properties.get(&NODE_RESOURCE.named(resource))?.trim();
    let (digits, unit) = given.split_at(given.find(|c: char| !c.is_ascii_digit()).unwrap_or(given.len()));
    let own_unit = config.properties.get(&TYPE_UNITS.named(resource)).map_or("", |unit| unit.trim());
    let amount = digits.parse::<i128>().ok()?.checked_mul(factor(unit.trim())?)? / factor(own_unit)?;
    Some(amount.min(limits::AMOUNT.into()) as i64)
}

/// The memory that guarantees written as amounts add up to.
fn promised_memory(config: &Config, label: &str) -> i64 {
    let amounts = config.capacity().into_iter().flat_map(|capacity| &capacity.root.children).filter_map(|queue| {
        if let Capacity::Amounts(amounts) = queue.capacities.get(label)?.capacity {
            Some(amounts.memory())
        } else {
            None
        }
    });
    let fair_leaves = config
        .fair()
        .into_iter()
        .flat_map(|fair| &fair.allocations.queues)
        .filter(|queue| queue.leaf && label.is_empty());
    amounts.chain(fair_leaves.map(|queue| queue.settings.min_resources.memory())).fold(0, i64::saturating_add)
}

pub(super) fn cluster(config: &Config, leaves: &[Leaf], facts: &mut Facts) {
    let (size, source) = node_size(config, facts);
    let mut labels = BTreeSet::from([String::new()]);
    labels.extend(leaves.iter().flat_map(|leaf| leaf.shares.keys().chain(&leaf.default_label)).cloned());
    labels.extend(facts.jobs.iter().filter_map(|job| job.label.clone()).chain(facts.totals.keys().cloned()));
    for label in labels {
        let entry = NodeEntry {
            name: if label.is_empty() { "n".into() } else { format!("{label}-n") },
            label: Some(label.clone()).filter(|label| !label.is_empty()),
            ..NodeEntry::default()
        };
        let with_label = entry.label.as_ref().map(|label| format!(" with the label {label}")).unwrap_or_default();
        if let Some(total) = facts.totals.get(&label).cloned() {
            facts.assume(format!(
                "The nodes{with_label} have {} in all; how that is split among them is a guess.",
                format_size(total.memory)
            ));
            split(&total, &size, entry, facts);
            continue;
        }
        let on_label = || facts.jobs.iter().filter(|job| job.label == entry.label);
        let needed = on_label().map(AppEntry::memory).max().unwrap_or(0).max(promised_memory(config, &label));
        let least = if label.is_empty() { (leaves.len() as i64 / 2).clamp(4, 12) } else { 2 };
        let count = (needed.saturating_add(size.memory - 1) / size.memory).clamp(least, 1000);
        let further: String = size.further.iter().map(|(name, amount)| format!(", {amount} {name}")).collect();
        let each = format!("{}{further} and {} vcores each{source}", format_size(size.memory), size.vcores);
        facts.assume(format!("The cluster is made up: {count} nodes{with_label}, with {each}."));
        facts.node_entries.push(NodeEntry { count: Some(count), size: size.clone(), ..entry });
    }
}

/// Whole nodes, and one that takes the remainder too.
fn split(total: &Size, node: &Size, entry: NodeEntry, facts: &mut Facts) {
    let whole = (total.memory / node.memory - 1).max(0);
    let sized = |memory: i64| {
        let vcores = if total.vcores > 0 { total.vcores * memory / total.memory.max(1) } else { memory / 1024 };
        Size { memory, vcores: vcores.max(1), further: node.further.clone() }
    };
    facts.node_entries.extend((whole > 0).then(|| NodeEntry {
        count: Some(whole),
        size: sized(node.memory),
        ..entry.clone()
    }));
    facts.node_entries.push(NodeEntry {
        name: format!("{}{}", entry.name, whole + 1),
        size: sized(total.memory - whole * node.memory),
        ..entry
    });
}

pub(super) fn workload(config: &Config, leaves: &[Leaf], facts: &mut Facts) {
    let mut partitions: BTreeMap<String, i64> = BTreeMap::new();
    for entry in facts.node_entries.iter().filter(|entry| entry.state.is_none()) {
        let memory = partitions.entry(entry.label.clone().unwrap_or_default()).or_default();
        *memory = memory.saturating_add(entry.size.memory.saturating_mul(entry.count.unwrap_or(1)));
    }
    let (closed, open): (Vec<&Leaf>, Vec<&Leaf>) =
        leaves.iter().partition(|leaf| leaf.stopped || leaf.maximum <= 0.0 && leaf.shares.is_empty());
    let mut targets: Vec<(&Leaf, String)> = Vec::new();
    for leaf in &open {
        let guaranteed = leaf.shares.keys().filter(|label| leaf.default_label.is_none() || !label.is_empty());
        let usable: BTreeSet<String> =
            guaranteed.chain(&leaf.default_label).filter(|label| partitions.contains_key(*label)).cloned().collect();
        targets.extend(
            if usable.is_empty() { BTreeSet::from([String::new()]) } else { usable }
                .into_iter()
                .map(|label| (*leaf, label)),
        );
    }
    let chosen = targets.len().min(MOST_QUEUES);
    let users = &USERS[..if chosen <= 6 { 2 } else { 1 }];
    let smallest_node =
        facts.node_entries.iter().map(|entry| entry.size.memory).filter(|&memory| memory > 0).min().unwrap_or(1024);
    let mut names = BTreeSet::new();
    for user in users {
        for (leaf, label) in &targets[..chosen] {
            let wanted = format!("{}-{user}", short_name(&leaf.path));
            let name = (1..)
                .map(|n| if n == 1 { wanted.clone() } else { format!("{wanted}{n}") })
                .find(|name| names.insert(name.clone()));
            let mut job =
                AppEntry::new(&name.unwrap_or(wanted), &leaf.path, user, Start::At(facts.jobs.len() as u64 * 5000));
            job.label = Some(label.clone()).filter(|label| !label.is_empty());
            let share = if facts.jobs.is_empty() { 1.0 } else { leaf.shares.get(label).copied().unwrap_or(0.0) };
            fill(
                &mut job,
                share,
                partitions.get(label).copied().unwrap_or(0),
                leaf.largest_container.min(smallest_node),
                config,
            );
            facts.jobs.push(job);
        }
    }
    facts.assume(format!(
        "{MADE_UP_WORKLOAD}: {} arrive 5 s apart, with tasks of one minute. The first asks for a whole \
         partition, and each of the others for its queue's guarantee.",
        counted(facts.jobs.len(), "application")
    ));
    if chosen < targets.len() {
        facts.assume(format!("Of the {} open leaf queues, only the first get applications.", open.len()));
    }
    if !closed.is_empty() {
        let names: Vec<&str> = closed.iter().take(10).map(|leaf| leaf.path.as_str()).collect();
        facts.assume(format!(
            "Queues that are stopped or have a maximum of zero get no applications: {}.",
            names.join(", ")
        ));
    }
}

/// Adds the made-up users to root's ACL. To submit as a user whom an ACL names would give that name away.
pub(super) fn admit_users(file: &mut AllocationFile, facts: &mut Facts) {
    if let Some(acl) = needed::closed_root(&mut file.root) {
        acl.text = format!("{},{}", USERS.join(","), acl.text);
        file.document.text = needed::write_allocations(&file.root, &|_| true);
        facts.assume("The made-up users are added to root's aclSubmitApps, so that every queue admits them.");
    }
}

/// Gives a job tasks for a share of its partition, sized so that the partition holds about 64.
fn fill(job: &mut AppEntry, share: f64, partition_memory: i64, largest: i64, config: &Config) {
    let step = Some(config.minimum_allocation.memory()).filter(|&step| step > 0).unwrap_or(1024);
    let rounded = |memory: i64| (memory.min(largest) / step * step).max(step);
    let (memory, vcores) =
        (rounded((partition_memory / 64).min(largest / 2)), config.minimum_allocation.vcores().max(1));
    let count = ((partition_memory as f64 * share / memory as f64).ceil() as i64).clamp(2, 10_000);
    let tasks =
        TaskGroupEntry { count, size: Size::new(memory, vcores), duration: Some(60_000), ..TaskGroupEntry::default() };
    let further: Vec<_> = config.resource_types[2..].iter().map(|name| (name.to_string(), 1)).collect();
    job.am = Some(Size::new(rounded(1024), vcores));
    job.groups.extend((!further.is_empty()).then(|| TaskGroupEntry {
        count: 4,
        size: Size { further, ..tasks.size.clone() },
        ..tasks.clone()
    }));
    job.groups.push(tasks);
}
