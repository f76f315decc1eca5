//! What a snapshot only guesses at, and a fix must not depend on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use yarnscope_core::{AppId, Millis, NodeId};
use yarnscope_formats::random::Rng;
use yarnscope_formats::{Loaded, Subject, Value};
use yarnscope_sim::{AppSpec, Arrival, Held, Scenario, TaskGroup};

use crate::trial::SECOND;

/// With few nodes the order of their heartbeats can decide a trial, so a snapshot is tried in `OTHER_ORDERS` further
/// orders. A larger snapshot is tried in one further order.
const FEW_NODES: usize = 200;
const OTHER_ORDERS: u64 = 3;

/// Other clusters that would give the same replies, each with how much later a change is made to it.
pub fn alternatives(snapshot: &Scenario) -> Vec<(Scenario, Millis)> {
    let orders = 1..=if snapshot.nodes.len() <= FEW_NODES { OTHER_ORDERS } else { 1 };
    let other = |order: u64| (rearranged(snapshot, snapshot.seed.wrapping_add(order)), (order + 1) * SECOND);
    let mut all: Vec<_> = orders.map(other).collect();
    spread_newest(&mut all[0].0);
    if snapshot.config.fair().is_some() && snapshot.nodes.len() <= FEW_NODES {
        // In lock step and just before a heartbeat, every node is offered before the shares follow the change.
        all.push((Scenario { seed: 0, ..snapshot.clone() }, 2 * SECOND - 1));
    }
    all
}

/// Tasks of one size change places at random within their partition, so every total stays as it is. That also changes
/// where an application's newest containers are, which preemption takes first.
fn rearranged(snapshot: &Scenario, seed: u64) -> Scenario {
    let (mut scenario, mut random) = (Scenario { seed, ..snapshot.clone() }, Rng::with_seed(seed));
    let kind = |group: &TaskGroup, node: NodeId| (group.size, snapshot.nodes[node.index()].partition);
    let mut places: BTreeMap<_, Vec<NodeId>> = BTreeMap::new();
    for group in snapshot.apps.iter().flat_map(|app| &app.groups) {
        nodes_of(group).into_iter().flatten().for_each(|node| places.entry(kind(group, node)).or_default().push(node));
    }
    for group in scenario.apps.iter_mut().flat_map(|app| &mut app.groups) {
        let Some(nodes) = nodes_of(group) else { continue };
        let draw = |node| {
            let left = places.get_mut(&kind(group, node))?;
            Some(Held { node: Some(left.swap_remove(random.index(left.len()))), count: 1 })
        };
        group.held = nodes.into_iter().filter_map(draw).collect();
    }
    scenario
}

/// The worst case for preemption: an application's newest tasks are each on another node, the fullest first.
fn spread_newest(scenario: &mut Scenario) {
    let mut free: Vec<i64> = scenario.nodes.iter().map(|node| node.capacity.memory()).collect();
    for app in &scenario.apps {
        if let (Arrival::AtStart { am_node: Some(node), .. }, Some(am)) = (&app.arrival, app.am) {
            free[node.index()] -= am.memory();
        }
        for group in &app.groups {
            nodes_of(group).into_iter().flatten().for_each(|node| free[node.index()] -= group.size.memory());
        }
    }
    for group in scenario.apps.iter_mut().flat_map(|app| &mut app.groups) {
        let Some(mut nodes) = nodes_of(group) else { continue };
        nodes.sort();
        let mut turns: Vec<_> = nodes.chunk_by(|a, b| a == b).flat_map(|same| same.iter().enumerate()).collect();
        turns.sort_by_key(|&(turn, node)| Reverse((turn, free[node.index()])));
        group.held = turns.into_iter().map(|(_, &node)| Held { node: Some(node), count: 1 }).collect();
    }
}

/// The node of each task that is held, the oldest first. `None` unless all are named.
fn nodes_of(group: &TaskGroup) -> Option<Vec<NodeId>> {
    group.held.iter().flat_map(|held| std::iter::repeat_n(held.node, held.count as usize)).collect()
}

/// A reply gives only the sum of an application's containers. Unless that divides evenly, their sizes are a guess.
pub fn has_guessed_sizes(app: &AppSpec) -> bool {
    let mut sizes = app.groups.iter().filter(|group| !group.held.is_empty()).map(|group| group.size);
    sizes.next().is_some_and(|first| sizes.any(|size| size != first))
}

/// The number in the reply. The snapshot may have more, where it took that to match the nodes' loads.
pub fn reported_containers(loaded: &Loaded, app: AppId) -> Option<u32> {
    let subject = Subject::App(loaded.scenario.apps[app.index()].name.to_string());
    let fields = &loaded.reported.iter().find(|reported| reported.subject == subject)?.fields;
    fields.iter().find_map(|(key, value)| match value {
        Value::Number(count) if key == "containers" => Some(*count as u32),
        _ => None,
    })
}
