//! Every node in a few bytes: for the heat map of a frame, and for glimpses of a run without replay.

use yarnscope_core::{AppState, Attempt, NodeId, QueueId};

use super::{Scene, is_found};
use crate::run::resource_kind;
use crate::view::{Cell, Group, Grouping, Heat, Millis, Sign, Vitals, Warmth};
use crate::words::Words;

pub(crate) struct Survey {
    pub time: Millis,
    /// The type of resource.
    kind: usize,
    vitals: Vitals,
    nodes: Vec<Warmth>,
}

impl Survey {
    pub fn of(words: Words, kind: usize, time: Millis) -> Self {
        let mut vitals = Vitals {
            running: words.rm.apps().filter(|app| app.state == AppState::Running).count() as u32,
            waiting: words.sim.waiting_apps().count() as u32,
            ..Vitals::default()
        };
        let ids = (0..words.scenario.nodes.len()).map(NodeId::from_index);
        let nodes = ids.map(|id| survey_node(words, id, kind, &mut vitals)).collect();
        Self { time, kind, vitals, nodes }
    }

    /// Only names are taken from `words`, so it may be of any moment.
    pub fn heat(&self, words: Words, grouping: Grouping) -> Heat {
        let names = match grouping {
            Grouping::Rack => words.scenario.racks.iter().map(|rack| rack.trim_start_matches('/')).collect(),
            Grouping::Label => words.partitions().map(|partition| words.label(partition)).collect::<Vec<_>>(),
        };
        let group =
            |name: &str| Group { name: if name.is_empty() { "no label" } else { name }.into(), cells: Vec::new() };
        let mut groups: Vec<_> = names.into_iter().map(group).collect();
        for ((node, spec), &warmth) in (0..).zip(&words.scenario.nodes).zip(&self.nodes) {
            let group = if grouping == Grouping::Rack { spec.rack.index() } else { spec.partition.index() };
            groups[group].cells.push(Cell { node, name: spec.name.clone(), warmth, lit: true });
        }
        groups.retain(|group| !group.cells.is_empty());
        let resource = resource_kind(words, self.kind);
        Heat { time_ms: self.time, resource, vitals: self.vitals, groups, highlight: None, zoom: None }
    }
}

fn survey_node(words: Words, id: NodeId, kind: usize, vitals: &mut Vitals) -> Warmth {
    let manager = words.sim.node_manager(id);
    let Some(node) = words.rm.node(id) else {
        let later = words.scenario.nodes[id.index()].joins_later;
        return Warmth { booked: 0, sign: if later { Sign::Absent } else { Sign::Down } };
    };
    let (booked, capacity) = (node.booked[kind], node.capacity[kind]);
    let live = || node.containers.iter().filter(|container| !container.state.is_final());
    let marked = live().filter(|container| container.kill_at.is_some() || container.killable).count();
    vitals.booked += booked;
    vitals.total += capacity;
    vitals.containers += live().count() as u32;
    vitals.reserved_nodes += u32::from(node.reservation.is_some());
    vitals.marked += marked as u32;
    let counted = words.rm.calculator().counts(kind);
    let sign = match () {
        () if !manager.is_up() => Sign::Down,
        () if counted && booked.max(manager.running()[kind]) > capacity => Sign::Overcommitted,
        () if marked > 0 => Sign::Preempting,
        () if node.reservation.is_some() => Sign::Reserved,
        () => Sign::None,
    };
    let per_cent = (booked.saturating_mul(100) / capacity.max(1)).clamp((booked > 0).into(), 100);
    Warmth { booked: per_cent as u8, sign }
}

impl Scene<'_> {
    pub(super) fn heat(&self, time: Millis) -> Heat {
        let mut heat = Survey::of(self.words, self.kind, time).heat(self.words, self.view.lens.grouping);
        heat.zoom = self.zoom().map(|node| node.0);
        let (search, holders) = (&self.view.nodes, self.holders());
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
        heat
    }

    pub(super) fn zoom(&self) -> Option<NodeId> {
        self.view.lens.node.map(NodeId).filter(|node| node.index() < self.words.scenario.nodes.len())
    }

    /// The chosen application or queue, and whether each node holds or is reserved for a container of it.
    fn holders(&self) -> Option<(String, Vec<bool>)> {
        let words = self.words;
        let mut held = vec![false; words.scenario.nodes.len()];
        let light = |attempt: &Attempt| {
            let nodes = attempt.containers().map(|(_, node)| node).chain(attempt.reserved_nodes());
            nodes.for_each(|node| held[node.index()] = true);
        };
        let name = match self.selected {
            Some(app) => {
                words.attempt(app).into_iter().for_each(light);
                words.app(app).into()
            }
            None => {
                let (queue, within) = self.subtree()?;
                let apps = words.rm.apps().filter(|app| within(app.queue));
                apps.filter_map(|app| app.attempt.as_deref()).for_each(light);
                words.path(queue).to_string()
            }
        };
        Some((name, held))
    }

    /// The chosen queue, if it exists at this moment, and a test for being it or below it.
    pub(super) fn subtree(&self) -> Option<(QueueId, impl Fn(Option<QueueId>) -> bool)> {
        let (chosen, queues) = (QueueId(self.view.lens.queue?), self.words.rm.queues());
        let path = self.words.path(*queues.iter().find(|&&queue| queue == chosen)?);
        let mut within = vec![false; queues.iter().map(|queue| queue.index() + 1).max()?];
        for queue in queues {
            let rest = self.words.path(queue).strip_prefix(&*path).map(|rest| rest.is_empty() || rest.starts_with('.'));
            within[queue.index()] = rest == Some(true);
        }
        Some((chosen, move |queue: Option<QueueId>| queue.and_then(|queue| within.get(queue.index())) == Some(&true)))
    }
}
