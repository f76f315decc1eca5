//! Every node in two bytes, and the heat map that is drawn from those.

use std::sync::Arc;

use yarnscope_core::{AppState, Attempt, NodeId, QueueId};
use yarnscope_view::{Cell, ClusterTotals, Group, Grouping, HeatMap, Millis, NodeFlag, NodeLoad};

use super::{FrameBuilder, has_heat_map, is_found};
use crate::describe::Describer;

pub(super) struct ClusterLoad {
    /// The type of resource.
    pub kind: usize,
    totals: ClusterTotals,
    nodes: Vec<NodeLoad>,
}

impl ClusterLoad {
    pub fn of(describer: Describer, kind: usize) -> Self {
        let mut totals = ClusterTotals {
            running: describer.rm.apps().filter(|app| app.state == AppState::Running).count() as u32,
            waiting: describer.sim.waiting_apps().count() as u32,
            ..ClusterTotals::default()
        };
        let ids = (0..describer.scenario.nodes.len()).map(NodeId::from_index);
        let nodes = ids.map(|id| node_load(describer, id, kind, &mut totals)).collect();
        Self { kind, totals, nodes }
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.nodes[..])
    }

    /// Only names are taken from `describer`, so it may be of any moment.
    pub fn heat(&self, describer: Describer, grouping: Grouping, time_ms: Millis) -> HeatMap {
        let names = match grouping {
            Grouping::Rack => describer.scenario.racks.iter().map(|rack| rack.trim_start_matches('/')).collect(),
            Grouping::Label => describer.partitions().map(|partition| describer.label(partition)).collect::<Vec<_>>(),
        };
        let group =
            |name: &str| Group { name: if name.is_empty() { "no label" } else { name }.into(), cells: Vec::new() };
        let mut groups: Vec<_> = names.into_iter().map(group).collect();
        for ((node, spec), &load) in (0..).zip(&describer.scenario.nodes).zip(&self.nodes) {
            let group = if grouping == Grouping::Rack { spec.rack.index() } else { spec.partition.index() };
            groups[group].cells.push(Cell { node, name: spec.name.clone(), load, lit: true });
        }
        groups.retain(|group| !group.cells.is_empty());
        let resource = describer.resource_kind(self.kind);
        HeatMap { time_ms, resource, totals: self.totals, groups, highlight: None, zoom: None }
    }
}

fn node_load(describer: Describer, id: NodeId, kind: usize, totals: &mut ClusterTotals) -> NodeLoad {
    let manager = describer.sim.node_manager(id);
    let Some(node) = describer.rm.node(id) else {
        let later = describer.scenario.nodes[id.index()].joins_later;
        return NodeLoad { booked: 0, flag: if later { NodeFlag::Absent } else { NodeFlag::Down } };
    };
    let (booked, capacity) = (node.allocated[kind], node.capacity[kind]);
    let live = || node.containers.iter().filter(|container| !container.state.is_final());
    let marked = live().filter(|container| container.kill_at.is_some() || container.killable).count();
    totals.booked += booked;
    totals.total += capacity;
    totals.containers += live().count() as u32;
    totals.reserved_nodes += u32::from(node.reservation.is_some());
    totals.marked += marked as u32;
    let counted = describer.rm.calculator().counts(kind);
    let flag = match () {
        () if !manager.is_up() => NodeFlag::Down,
        () if counted && booked.max(manager.running()[kind]) > capacity => NodeFlag::Overcommitted,
        () if marked > 0 => NodeFlag::Preempting,
        () if node.reservation.is_some() => NodeFlag::Reserved,
        () => NodeFlag::None,
    };
    let per_cent = (booked.saturating_mul(100) / capacity.max(1)).clamp((booked > 0).into(), 100);
    NodeLoad { booked: per_cent as u8, flag }
}

impl FrameBuilder<'_> {
    pub fn heat(&self, time: Millis) -> Option<Arc<HeatMap>> {
        if !(self.large && has_heat_map(self.describer.scenario)) {
            return None;
        }
        let mut heat = ClusterLoad::of(self.describer, self.kind).heat(self.describer, self.view.filter.grouping, time);
        self.light(&mut heat, self.holders());
        Some(heat.into())
    }

    /// Marks the node that is zoomed into, and those that the search finds among the [holders](Self::holders).
    pub(super) fn light(&self, heat: &mut HeatMap, holders: Option<(String, Vec<bool>)>) {
        heat.zoom = self.zoom().map(|node| node.0);
        let search = &self.view.nodes;
        for group in &mut heat.groups {
            let whole = is_found(search, &group.name);
            for cell in &mut group.cells {
                let holds = holders.as_ref().is_none_or(|(_, held)| held[cell.node as usize]);
                cell.lit = holds && (whole || is_found(search, &cell.name));
            }
        }
        let matching = (!search.search.is_empty()).then(|| format!("matching \"{}\"", search.search));
        let holding = holders.map(|(name, _)| format!("used by {name}"));
        heat.highlight = matching.into_iter().chain(holding).reduce(|first, second| format!("{first} and {second}"));
    }

    pub(super) fn zoom(&self) -> Option<NodeId> {
        self.view.filter.node.map(NodeId).filter(|node| node.index() < self.describer.scenario.nodes.len())
    }

    /// The chosen application or queue, and whether each node holds or is reserved for a container of it.
    fn holders(&self) -> Option<(String, Vec<bool>)> {
        let describer = self.describer;
        let mut held = vec![false; describer.scenario.nodes.len()];
        let light = |attempt: &Attempt| {
            let nodes = attempt.containers().map(|(_, node)| node).chain(attempt.reserved_nodes());
            nodes.for_each(|node| held[node.index()] = true);
        };
        let name = match self.selected {
            Some(app) => {
                describer.attempt(app).into_iter().for_each(light);
                describer.app(app).into()
            }
            None => {
                let (queue, within) = self.subtree()?;
                let apps = describer.rm.apps().filter(|app| within(app.queue));
                apps.filter_map(|app| app.attempt.as_deref()).for_each(light);
                describer.path(queue).to_string()
            }
        };
        Some((name, held))
    }

    /// The chosen queue, if it exists at this moment, and a test for being it or below it.
    pub(super) fn subtree(&self) -> Option<(QueueId, impl Fn(Option<QueueId>) -> bool)> {
        let (chosen, queues) = (QueueId(self.view.filter.queue?), self.describer.rm.queues());
        let path = self.describer.path(*queues.iter().find(|&&queue| queue == chosen)?);
        let mut within = vec![false; queues.iter().map(|queue| queue.index() + 1).max()?];
        for queue in queues {
            let rest =
                self.describer.path(queue).strip_prefix(&*path).map(|rest| rest.is_empty() || rest.starts_with('.'));
            within[queue.index()] = rest == Some(true);
        }
        Some((chosen, move |queue: Option<QueueId>| queue.and_then(|queue| within.get(queue.index())) == Some(&true)))
    }
}
