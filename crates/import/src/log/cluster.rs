//! A log's nodes, as they join and leave.

use std::collections::BTreeMap;

use yarnscope_core::Resource;
use yarnscope_formats::findings::counted;
use yarnscope_formats::format_time;
use yarnscope_formats::yaml::Map;
use yarnscope_log::History;
use yarnscope_log::history::{NEVER, Presence, Step};

use super::{Derived, label, rounded, size};
use crate::NodeEntry;

impl Derived {
    /// The nodes at `from`, and the changes up to `to`.
    pub(super) fn add_nodes(&mut self, history: &History, from: Step, to: Step) {
        let first_app = history.shown_apps().next().map_or(from, |(_, app)| app.appeared).clamp(from, to);
        let event = |step| Map::new().with("at", format_time(rounded(history.time(step) - history.time(from))));
        for node in &history.nodes {
            let (mut name, mut stays) = (None, 0);
            let later = node.presence.changes().iter().filter(|&&(step, _)| step > from && step <= to);
            for (step, presence) in node.presence.at(from).map(|&own| (from, own)).into_iter().chain(later.copied()) {
                match (presence, node.capacity.at(step)) {
                    (Presence::Removed(_), _) => {
                        let leave = |name| match node
                            .decommissioning
                            .filter(|since| stays == 1 && (from..step).contains(since))
                        {
                            Some(since) => {
                                let timeout = format_time(rounded(history.time(step) - history.time(since)));
                                event(since).with("decommission-node", name).with("timeout", timeout).node()
                            }
                            None => event(step).with("lose-node", name).with("at-once", true).node(),
                        };
                        self.events.extend(name.take().map(leave));
                    }
                    (_, Some(&capacity)) if name.is_none() => {
                        // A scenario's node joins only once.
                        stays += 1;
                        let own = if stays == 1 { node.name.clone() } else { format!("{}-{stays}", node.name) };
                        self.events.extend((step > first_app).then(|| event(step).with("add-node", &own).node()));
                        let (size, label) = (size(history, capacity), label(history, node.label));
                        self.nodes.push(NodeEntry { name: own.clone(), size, label, ..NodeEntry::default() });
                        name = Some(own);
                    }
                    _ => {}
                }
            }
        }
        self.add_unnamed_nodes(history, from);
    }

    /// A log that starts late names only the nodes on which something happens.
    fn add_unnamed_nodes(&mut self, history: &History, step: Step) {
        let moment = history.moment(step);
        let present =
            moment.nodes.iter().filter(|node| matches!(node.presence, Some(Presence::Registered | Presence::Awaited)));
        let mut counts = BTreeMap::<Resource, u32>::new();
        present.clone().filter_map(|node| node.capacity).for_each(|capacity| *counts.entry(capacity).or_default() += 1);
        let missing = moment.total.unwrap_or_default().memory()
            - present.filter_map(|node| node.capacity).sum::<Resource>().memory();
        let usual = counts.into_iter().max_by_key(|&(_, count)| count).map(|(capacity, _)| capacity);
        let was_added =
            |node: &yarnscope_log::history::Node| node.presence.changes().first().is_some_and(|&(since, _)| since > 0);
        self.has_all_nodes =
            missing == 0 && history.nodes.iter().all(was_added) && history.moment(NEVER - 1).total.is_some();
        let Some(usual) = usual.filter(|usual| usual.memory() > 0 && missing >= usual.memory()) else { return };
        let count = (missing / usual.memory()).min(yarnscope_formats::limits::NODES as i64 / 2);
        let name = "unnamed-node".to_owned();
        self.nodes.push(NodeEntry { name, count: Some(count), size: size(history, usual), ..NodeEntry::default() });
        self.assumptions.push(format!(
            "The cluster is larger than the nodes that the log names, so {} of the commonest size make up the rest.",
            counted(count as usize, "node")
        ));
    }
}
