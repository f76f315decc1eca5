//! Every node of a large cluster at one moment. A log names no racks.

use std::collections::BTreeMap;

use yarnscope_core::Millis;
use yarnscope_explain::frame::is_found;
use yarnscope_log::AppState;
use yarnscope_log::history::{NodeUse, Presence, Use};
use yarnscope_view::{Cell, ClusterTotals, Group, Grouping, HeatMap, NodeFlag, NodeLoad};

use crate::frame::FrameBuilder;

impl FrameBuilder<'_> {
    pub(crate) fn heat(&self, time_ms: Millis) -> HeatMap {
        let (history, moment, search) = (self.moment.history, &self.moment, &self.view.nodes);
        let chosen_queue = self.view.filter.queue.and_then(|queue| history.queues.get(queue as usize));
        // Nothing would be lit for an application that waits for its first container.
        let selected = self.selected.filter(|&app| moment.use_of(app) != Use::default());
        let holder = selected.map(|app| self.incident.app_name(app)).or(chosen_queue.map(|queue| queue.path.clone()));
        let is_holder =
            |app: u32| selected.map_or_else(|| self.is_in_chosen_queue(history.app(app)), |chosen| chosen == app);
        let mut groups = BTreeMap::<&str, Vec<Cell>>::new();
        for ((id, node), own) in (0..).zip(&history.nodes).zip(&moment.nodes) {
            let group = match (self.view.filter.grouping, node.label) {
                (Grouping::Rack, _) => "rack not logged",
                (Grouping::Label, label) => label.map_or("no label", |label| &history.labels[label as usize].name),
            };
            let mut apps = own
                .containers
                .iter()
                .map(|container| container.app)
                .chain(own.reservation.map(|reservation| reservation.app));
            let lit = (holder.is_none() || apps.any(is_holder)) && is_found(search, &node.name);
            groups.entry(group).or_default().push(Cell {
                node: id,
                name: node.name.as_str().into(),
                load: self.load(own),
                lit,
            });
        }
        groups
            .values_mut()
            .for_each(|cells| cells.sort_by(|a, b| (a.name.len(), &a.name).cmp(&(b.name.len(), &b.name))));
        let matching = (!search.search.is_empty()).then(|| format!("matching \"{}\"", search.search));
        let highlight = matching.into_iter().chain(holder.map(|name| format!("used by {name}")));
        let apps = || moment.live_apps().map(|(_, app, _)| app);
        HeatMap {
            time_ms,
            resource: self.incident.resource_kind(self.kind),
            totals: ClusterTotals {
                booked: moment.used.size[self.kind],
                total: self.total(),
                containers: moment.used.containers,
                running: apps().filter(|app| app.state_at(moment.step) == Some(AppState::Running)).count() as u32,
                waiting: apps().filter(|app| app.wait_at(moment.step).is_some()).count() as u32,
                reserved_nodes: moment.used.reservations,
                marked: moment.live().filter(|container| container.marked <= moment.step).count() as u32,
            },
            groups: groups.into_iter().map(|(name, cells)| Group { name: name.into(), cells }).collect(),
            highlight: highlight.reduce(|first, second| format!("{first} and {second}")),
            zoom: self.zoom(),
        }
    }

    fn load(&self, node: &NodeUse) -> NodeLoad {
        let step = self.moment.step;
        let figures = node.booked.zip(node.capacity).map(|(booked, capacity)| (booked[self.kind], capacity[self.kind]));
        let flag = match node.presence {
            None => NodeFlag::Absent,
            Some(Presence::Removed(_)) => NodeFlag::Down,
            _ if figures.is_none() => NodeFlag::Unknown,
            _ if node.containers.iter().any(|own| (own.marked..own.ended).contains(&step)) => NodeFlag::Preempting,
            _ if node.reservation.is_some() => NodeFlag::Reserved,
            _ => NodeFlag::None,
        };
        let per_cent =
            |(booked, capacity): (i64, i64)| (booked * 100 / capacity.max(1)).clamp((booked > 0).into(), 100) as u8;
        NodeLoad { booked: figures.map_or(0, per_cent), flag }
    }
}
