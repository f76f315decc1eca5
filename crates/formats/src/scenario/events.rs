//! A scenario's timed events.

use std::ops::Range;
use std::sync::Arc;

use yarnscope_core::{AppId, Config, ExitStatus, Millis, NodeId, Place};
use yarnscope_sim::{Action, Role, TimedEvent};

use super::{Builder, setup, time};
use crate::findings::Findings;
use crate::hadoop::capacity::walk;
use crate::hadoop::{Setup, Strictness};
use crate::yaml::Node;
use crate::{REFUSED_CHANGE, ReloadKind, Severity, limits};

/// `yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs`. Hadoop counts in whole seconds.
const DECOMMISSION_TIMEOUT: Millis = 3_600_000;

/// Each action, with the further keys that it takes.
const ACTIONS: [(&str, &[&str]); 12] = [
    ("kill-app", &[]),
    ("finish-app", &[]),
    ("lose-node", &["at-once"]),
    ("decommission-node", &["timeout"]),
    ("add-node", &[]),
    ("fail-container", &["group", "am", "number", "node", "count"]),
    ("finish-container", &["group", "number", "node", "count"]),
    ("flex", &["group", "count"]),
    ("pause-am", &["for"]),
    ("drop-completion", &["node"]),
    ("set", &["restart"]),
    ("refresh", &["restart"]),
];

impl Builder<'_> {
    /// Nodes that events describe must have their ids before applications name them.
    pub fn declare_joining_nodes(&mut self, events: &[Node]) -> Vec<Option<Range<usize>>> {
        events
            .iter()
            .map(|event| event.get("add-node").filter(|node| node.is_map()).map(|node| self.add_nodes(node)))
            .collect()
    }

    /// In order of time, because each refresh builds on the one before.
    pub fn add_events(
        &mut self,
        events: &[Node],
        joining: Vec<Option<Range<usize>>>,
        mut setup: Setup,
        strictness: Strictness,
    ) {
        if !self.check_refresh_limits(events) {
            return;
        }
        let mut events: Vec<_> = events.iter().zip(joining).collect();
        events.sort_by_cached_key(|(event, _)| time(event, "at"));
        let mut running = self.scenario.config.clone();
        for (event, joining) in events {
            let Some(key) = self.action_key(event) else { continue };
            let actions = match key {
                "set" | "refresh" => self.reload(event, &mut setup, &mut running, strictness).into_iter().collect(),
                "add-node" => self.add_node(event, joining),
                "lose-node" => {
                    vec![Action::LoseNodes { nodes: self.leaving(event, key), at_once: event.flag("at-once") }]
                }
                "decommission-node" => vec![self.decommission(event, key)],
                _ => self.app_actions(event, key),
            };
            let at = time(event, "at").unwrap_or(0);
            if self.count_parts(actions.len(), &event.location) {
                self.scenario.events.extend(actions.into_iter().map(|action| TimedEvent { at, action }));
            }
        }
    }

    /// Checks the number of refreshes against the limits, before any is built.
    fn check_refresh_limits(&mut self, events: &[Node]) -> bool {
        let config = &self.scenario.config;
        let queues = config.fair().map_or(0, |fair| fair.allocations.queues.len())
            + config.capacity().map_or(0, |capacity| walk(&capacity.root).len() - 1);
        let most = limits::REFRESHES.min(limits::REFRESHED_QUEUES / queues.max(1));
        let mut refreshes = events.iter().filter(|event| event.get("set").or(event.get("refresh")).is_some());
        let Some(excess) = refreshes.nth(most) else { return true };
        let of = if most < limits::REFRESHES { format!(" of {queues} queues") } else { String::new() };
        self.report.malformed(&excess.location, format!("the limit is {most} refreshes{of}"));
        false
    }

    /// The configuration after the event. `None` if Hadoop would refuse the settings, and keep its present ones.
    fn reload(
        &mut self,
        event: &Node,
        setup: &mut Setup,
        running: &mut Arc<Config>,
        strictness: Strictness,
    ) -> Option<Action> {
        let (mut new, mut findings) = (setup.clone(), Findings::default());
        setup::conf(event.entries_of("set"), &mut new, self.report);
        event.get("refresh").into_iter().for_each(|layer| setup::overlay(layer, &mut new, self.read_file, self.report));
        let reload_kind = if event.flag("restart") { ReloadKind::Restart } else { ReloadKind::Refresh };
        let config = new
            .resolve_change(&setup.properties, running, reload_kind, &event.location, strictness, &mut findings)
            .config;
        if findings.has(Severity::Refused) && !findings.has(Severity::Malformed) {
            let severity = if strictness == Strictness::AsHadoop { Severity::Refused } else { Severity::Warning };
            for refusal in findings.into_diagnostics().iter().filter(|finding| finding.severity.is_error()) {
                self.report.add(severity, &event.location, format!("{REFUSED_CHANGE}: {}", refusal.message));
            }
            return None;
        }
        self.report.extend(findings);
        (*setup, *running) = (new, Arc::new(config));
        Some(if reload_kind == ReloadKind::Restart { Action::Restart } else { Action::Refresh }(running.clone()))
    }

    fn action_key(&mut self, event: &Node) -> Option<&'static str> {
        let Some(&(action, options)) = ACTIONS.iter().find(|(action, _)| event.get(action).is_some()) else {
            let actions = ACTIONS.map(|(action, _)| action).join("`, `");
            self.report.malformed(&event.location, format!("an event needs one of `{actions}`"));
            return None;
        };
        for (key, value) in
            event.entries().iter().filter(|(key, _)| key != "at" && key != action && !options.contains(&key.as_str()))
        {
            self.report
                .malformed(&value.location, format!("`{key}` does not go with `{action}`: an event does one thing"));
        }
        Some(action)
    }

    fn add_node(&mut self, event: &Node, described: Option<Range<usize>>) -> Vec<Action> {
        let (name, location) = (event.text_of("add-node").unwrap_or_default(), event.location_of("add-node"));
        let nodes = described.unwrap_or_else(|| self.nodes.all(name, location, self.report));
        for index in nodes.clone() {
            if std::mem::replace(&mut self.scenario.nodes[index].joins_later, true)
                || self.lost.contains(&NodeId::from_index(index))
            {
                self.report.malformed(location, "a node joins only once: describe a new one, with a name of its own");
            }
        }
        nodes.map(|index| Action::AddNode(NodeId::from_index(index))).collect()
    }

    fn decommission(&mut self, event: &Node, key: &str) -> Action {
        let nodes = self.leaving(event, key);
        nodes.iter().for_each(|node| self.scenario.nodes[node.index()].leaves_later = true);
        let timeout = time(event, "timeout").unwrap_or(DECOMMISSION_TIMEOUT);
        Action::Decommission { nodes, timeout: timeout.next_multiple_of(1000) }
    }

    fn leaving(&mut self, event: &Node, key: &str) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        for place in self.places(event, key) {
            match place {
                Place::Node(node) => nodes.push(node),
                Place::Rack(rack) if self.count_parts(self.scenario.nodes.len(), &event.location) => {
                    let all = self.scenario.nodes.iter().enumerate();
                    nodes.extend(all.filter(|(_, node)| node.rack == rack).map(|(index, _)| NodeId::from_index(index)));
                }
                Place::Rack(_) | Place::Any => {}
            }
        }
        self.lost.extend(nodes.iter().copied());
        nodes
    }

    fn app_actions(&mut self, event: &Node, key: &str) -> Vec<Action> {
        let (name, location) = (event.text_of(key).unwrap_or_default(), event.location_of(key));
        if key == "drop-completion" && self.apps.find(name).is_none() && self.nodes.find(name).is_some() {
            let nodes = self.node_ids(name, location);
            return nodes.into_iter().map(|node| Action::DropCompletion { app: None, node: Some(node) }).collect();
        }
        let apps = self.apps.all(name, location, self.report);
        // Applications that share a name are alike.
        let Some(groups) =
            self.scenario.apps.get(apps.start).filter(|_| !apps.is_empty()).map(|app| app.groups.clone())
        else {
            return Vec::new();
        };
        let group =
            event.names_of("group").next().and_then(|(group, location)| self.group_named(&groups, group, location));
        let (node, count) = (self.node(event, "node"), event.integer_of("count"));
        if key == "flex" && (count.is_none() || event.get("group").is_none() && groups.len() != 1) {
            self.report.malformed(location, "`flex` needs `count`, and `group` unless the application has exactly one");
        }
        let role = if event.flag("am") { Role::Am } else { group.map_or(Role::AnyTask, Role::Group) };
        let role = event.integer_of("number").map_or(role, Role::Number);
        let end = |app, status| Action::EndContainers { app, role, node, count: count.unwrap_or(1), status };
        let action = |app| match key {
            "kill-app" => Action::KillApp(app),
            "finish-app" => Action::FinishApp(app),
            "fail-container" => end(app, ExitStatus::Failed),
            "finish-container" => end(app, ExitStatus::Success),
            "flex" => Action::Flex { app, group: group.unwrap_or(0), count: count.unwrap_or(0) },
            "pause-am" => Action::PauseAm { app, duration: time(event, "for") },
            _ => Action::DropCompletion { app: Some(app), node },
        };
        apps.map(AppId::from_index).map(action).collect()
    }
}
