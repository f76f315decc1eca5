//! A scenario's applications and their task groups.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::{AppId, Config, Resource, Stage};
use yarnscope_sim::{AppSpec, Arrival, AskTable, Batch, Delays, GroupKind, Held, Placement, Pool, TaskGroup};

use super::{Builder, DEFAULT_APP, time};
use crate::Severity;
use crate::findings::{Findings, quote, suggestion};
use crate::hadoop::reader::last_part;
use crate::settings::queue::LABEL_CAPACITY;
use crate::yaml::Node;
use crate::{CheckedQueue, Location, limits, parse_time};

/// The values of `accepted`.
pub const STAGES: [(&str, Stage); 4] = [
    ("submitted", Stage::Submitted),
    ("inactive", Stage::Inactive),
    ("activated", Stage::Activated),
    ("launched", Stage::Launched),
];

impl Builder<'_> {
    pub fn add_apps(&mut self, entries: &[Node]) {
        let names: Vec<Vec<String>> =
            entries.iter().map(|entry| self.apps.add(entry, DEFAULT_APP, "-", self.report)).collect();
        let mut locations = Vec::new();
        for (entry, names) in entries.iter().zip(names) {
            let template = self.app(entry);
            let parts = template.groups.iter().map(|group| {
                1 + group.placement.nodes.len() + group.held.len() + group.reserved.len() + group.after.len()
            });
            let cost = parts.sum::<usize>() + template.blacklist.len() + template.user_groups.len();
            if !self.count_parts(cost.saturating_mul(names.len()), &entry.location) {
                return;
            }
            let every = time(entry, "every").unwrap_or(0);
            if every.saturating_mul(names.len() as u64) > limits::TIME {
                return self
                    .report
                    .malformed(entry.location_of("every"), "the last submission is beyond the limit of ten years");
            }
            let launchers =
                entry.names_of("launched-by").next().map(|(name, location)| self.apps.all(name, location, self.report));
            if launchers.as_ref().is_some_and(|launchers| launchers.len() > 1 && launchers.len() != names.len()) {
                self.report.malformed(
                    entry.location_of("launched-by"),
                    "name one launcher, or as many as there are applications here",
                );
            }
            for (name, position) in names.iter().zip(0..) {
                let launcher =
                    launchers.clone().and_then(|launchers| launchers.clone().nth(position).or(launchers.min()));
                let arrival = match (launcher, template.arrival) {
                    (Some(launcher), _) => Arrival::LaunchedBy(AppId::from_index(launcher)),
                    (None, Arrival::At(first)) => Arrival::At(first + every * position as u64),
                    (None, other) => other,
                };
                self.scenario.apps.push(AppSpec { name: name.as_str().into(), arrival, ..template.clone() });
                locations.push(entry.location_of("launched-by"));
            }
        }
        let launcher = |app: &AppSpec| {
            if let Arrival::LaunchedBy(launcher) = app.arrival { vec![launcher.index()] } else { Vec::new() }
        };
        if let Some(stuck) = waits_for_ever(&self.scenario.apps.iter().map(launcher).collect::<Vec<_>>()) {
            self.report.malformed(locations[stuck], "these applications launch each other in a circle");
        }
    }

    fn app(&mut self, entry: &Node) -> AppSpec {
        let mut app = AppSpec::new("");
        app.user = entry.text_of("user").map_or(app.user, Into::into);
        app.queue = entry.text_of("queue").map_or(app.queue, Into::into);
        app.user_groups = entry.names_of("groups").map(|(group, _)| group.into()).collect();
        app.priority = entry.integer_of("priority");
        app.partition = self.partition(entry);
        app.max_attempts = entry.integer_of("max-attempts");
        app.retry = entry.get("retry").and_then(Node::boolean).unwrap_or(true);
        if entry.text_of("ask-table") == Some("never-remove") {
            app.ask_table = AskTable::NeverRemove;
        }
        app.blacklist = self.places(entry, "blacklist");
        app.groups = self.groups(entry.items_of("tasks"));

        let mut am_node = None;
        if let Some(am) = entry.get("am") {
            app.am = (am.is_map() && !am.flag("unmanaged")).then(|| self.container_size(am));
            app.am_delays = delays(am);
            app.am_heartbeat = time(am, "heartbeat").unwrap_or(app.am_heartbeat);
            if app.am_heartbeat == 0 {
                self.report.malformed(am.location_of("heartbeat"), "`heartbeat` must be at least 1ms");
            }
            am_node = self.node(am, "node");
            app.am_reserved = self.node(am, "reserved");
        }
        app.diagnostic = entry.get("diagnostic").map(|diagnostic| self.diagnostic(diagnostic).into());
        let accepted = entry.text_of("accepted").and_then(|name| STAGES.iter().find(|(known, _)| *known == name));
        let accepted = accepted.map(|&(_, stage)| stage).or(app.am_reserved.map(|_| Stage::Activated));
        let running = entry.flag("running")
            || (am_node.is_some() && accepted != Some(Stage::Launched))
            || app.groups.iter().any(|group| !(group.held.is_empty() && group.reserved.is_empty()));
        let at = time(entry, "at").unwrap_or(0);
        let ways = [running, accepted.is_some(), at > 0, entry.get("launched-by").is_some()];
        if ways.into_iter().filter(|&given| given).count() > 1 {
            let message = "an application starts in one way only: `at` a time, `launched-by` another, `accepted` already, or already running (`running`, `held`, `reserved`, `am.node`)";
            self.report.malformed(&entry.location, message);
        } else if app.am_reserved.is_some() && accepted != Some(Stage::Activated) {
            self.report
                .malformed(entry.location_of("accepted"), "a node is reserved only for an AM that is `activated`");
        }
        let stage = accepted.or(running.then_some(Stage::Registered));
        app.arrival = stage.map_or(Arrival::At(at), |stage| Arrival::AtStart { stage, am_node });
        app
    }

    fn container_size(&self, holder: &Node) -> Resource {
        self.resource(holder, 1024, 1)
    }

    fn groups(&mut self, entries: &[Node]) -> Vec<TaskGroup> {
        let mut groups: Vec<TaskGroup> = entries.iter().map(|entry| self.group(entry)).collect();
        let mut by_name: BTreeMap<String, usize> = BTreeMap::new();
        for (index, group) in groups.iter().enumerate().rev() {
            if let Some(name) = &group.name {
                by_name.insert(name.to_string(), index);
            }
        }
        for (index, entry) in entries.iter().enumerate() {
            if let Some(name) = entry.text_of("name").filter(|&name| by_name.get(name) != Some(&index)) {
                self.report.malformed(entry.location_of("name"), format!("two task groups are named {}", quote(name)));
            }
            for (name, location) in entry.names_of("after") {
                match (by_name.get(name), parse_time(name)) {
                    (Some(&earlier), _) => groups[index].after.push(earlier),
                    (None, Ok(delay)) => groups[index].delay += delay,
                    (None, Err(_)) => self.report_unknown_group(&groups, name, location),
                }
            }
        }
        if let Some(stuck) = waits_for_ever(&groups.iter().map(|group| group.after.clone()).collect::<Vec<_>>()) {
            self.report
                .malformed(entries[stuck].location_of("after"), "these task groups wait for each other in a circle");
        }
        groups
    }

    pub fn group_named(&mut self, groups: &[TaskGroup], name: &str, location: &Location) -> Option<usize> {
        let found = groups.iter().position(|group| group.name.as_deref() == Some(name));
        if found.is_none() {
            self.report_unknown_group(groups, name, location);
        }
        found
    }

    fn report_unknown_group(&mut self, groups: &[TaskGroup], name: &str, location: &Location) {
        let hint = suggestion(name, groups.iter().filter_map(|group| group.name.as_deref()));
        self.report.malformed(location, format!("the application has no task group named {}{hint}", quote(name)));
    }

    fn group(&mut self, entry: &Node) -> TaskGroup {
        let held = self.held(entry);
        let held_count = held.iter().fold(0, |sum: u32, held| sum.saturating_add(held.count));
        let count = entry.integer_of("count").unwrap_or(held_count.clamp(1, limits::TASKS));
        if held_count > count {
            self.report
                .malformed(entry.location_of("held"), format!("`held` is part of `count`, which is only {count}"));
        }
        let mut group = TaskGroup::new(count, self.container_size(entry));
        group.name = entry.text_of("name").map(Into::into);
        group.priority = entry.integer_of("priority").unwrap_or(group.priority);
        group.partition = self.partition(entry);
        group.duration = time(entry, "duration");
        group.at = time(entry, "at");
        group.delay = time(entry, "delay").unwrap_or(0);
        group.placement = self.placement(entry);
        group.delays = delays(entry);
        group.timeout = time(entry, "timeout");
        if group.timeout == Some(0) {
            self.report.malformed(entry.location_of("timeout"), "`timeout` must be at least 1ms");
        }
        group.held = held;
        group.reserved =
            entry.names_of("reserved").flat_map(|(name, location)| self.node_ids(name, location)).collect();
        group.kind = match (entry.flag("service"), entry.get("pool")) {
            (false, None) => GroupKind::Tasks,
            (true, None) => GroupKind::Service,
            (is_service, Some(pool)) => {
                if is_service {
                    self.report.malformed(&pool.location, "a group is a service or a pool, not both");
                }
                GroupKind::Pool(self.pool(pool, &group))
            }
        };
        group
    }

    fn held(&mut self, entry: &Node) -> Vec<Held> {
        let mut held: Vec<Held> =
            entry.integer_of("held").map(|count| Held { count, node: None }).into_iter().collect();
        for (name, count) in entry.entries_of("held") {
            let nodes = self.node_ids(name, &count.location);
            held.extend(nodes.into_iter().map(|node| Held { count: count.integer().unwrap_or(0), node: Some(node) }));
        }
        held
    }

    fn placement(&mut self, entry: &Node) -> Placement {
        let placement = Placement {
            nodes: entry.names_of("nodes").flat_map(|(name, location)| self.node_ids(name, location)).collect(),
            racks: entry.names_of("racks").filter_map(|(name, location)| self.rack(name, location)).collect(),
            strict: entry.flag("strict"),
        };
        if placement.strict && entry.names_of("nodes").chain(entry.names_of("racks")).next().is_none() {
            self.report.malformed(entry.location_of("strict"), "`strict` needs `nodes` or `racks`");
        }
        placement
    }

    fn pool(&mut self, entry: &Node, group: &TaskGroup) -> Pool {
        let batch = |batch: &Node| Batch {
            after: time(batch, "after").unwrap_or(0),
            tasks: batch.integer_of("tasks").unwrap_or(0),
            duration: time(batch, "duration").unwrap_or(0),
        };
        let mut pool = Pool {
            min: entry.integer_of("min").unwrap_or(0),
            max: entry.integer_of("max").unwrap_or(limits::TASKS),
            idle_timeout: time(entry, "idle-timeout").unwrap_or(60_000),
            batches: entry.items_of("batches").iter().map(batch).collect(),
            session: entry.flag("session"),
        };
        if entry.get("batches").is_none() {
            pool.batches.extend(group.duration.map(|duration| Batch { after: 0, tasks: group.count, duration }));
        }
        if pool.min > pool.max {
            self.report.malformed(entry.location_of("min"), "a pool's `min` cannot exceed its `max`");
        }
        pool
    }
}

fn delays(holder: &Node) -> Delays {
    Delays { launch: time(holder, "launch-delay").unwrap_or(0), exit: time(holder, "exit-delay") }
}

/// Given what each item waits for, finds an item that is in a cycle or waits for one.
fn waits_for_ever(awaited: &[Vec<usize>]) -> Option<usize> {
    let mut remaining: Vec<usize> = awaited.iter().map(Vec::len).collect();
    let mut waiters = vec![Vec::new(); awaited.len()];
    for (item, others) in awaited.iter().enumerate() {
        others.iter().for_each(|&other| waiters[other].push(item));
    }
    let mut ready: Vec<usize> = (0..awaited.len()).filter(|&item| remaining[item] == 0).collect();
    while let Some(item) = ready.pop() {
        for &waiter in &waiters[item] {
            remaining[waiter] -= 1;
            ready.extend((remaining[waiter] == 0).then_some(waiter));
        }
    }
    remaining.iter().position(|&count| count > 0)
}

/// Warns of queues that do not exist, or have no capacity on the label that is asked for. It does so
/// only where nothing could make the queue or send the application elsewhere: no mapping, no refresh, and no
/// parent that might create it. Queues from other sources have no line, and are reported with their source.
pub(super) fn warn_of_closed_queues(root: &Node, config: &Config, queues: &[CheckedQueue], report: &mut Findings) {
    let refreshes = root.items_of("events").iter().any(|event| event.get("set").or(event.get("refresh")).is_some());
    if refreshes || config.capacity().is_none_or(|capacity| !capacity.mappings.is_empty()) {
        return;
    }
    let leaves: BTreeMap<_, _> =
        queues.iter().flat_map(|queue| [last_part(&queue.path), &queue.path].map(|name| (name, &queue.path))).collect();
    for app in root.items_of("apps") {
        let path = leaves.get(app.text_of("queue").unwrap_or("default"));
        let Some((path, queue)) = path.and_then(|path| Some((path, config.capacity()?.root.find(path)?))) else {
            continue;
        };
        let labels = [app].into_iter().chain(app.items_of("tasks")).flat_map(|holder| holder.names_of("label"));
        for (label, location) in
            labels.filter(|(label, location)| location.line > 0 && !queue.capacities.contains_key(*label))
        {
            if queue.accessible_labels.allows(label) {
                let key = quote(&LABEL_CAPACITY.named(label));
                report.warn(
                    location,
                    format!("{path} has no capacity on this label, so this will wait for ever: set its {key}"),
                );
            }
        }
    }
    let known: BTreeSet<&str> = queues.iter().map(|queue| last_part(&queue.path)).collect();
    for (name, location) in root.items_of("apps").iter().flat_map(|app| app.names_of("queue")) {
        if location.line > 0 && !name.contains('.') && !known.contains(name) {
            let is_hinted = report.is_worth_a_hint(Severity::Warning);
            let hint = suggestion(name, known.iter().copied().take_while(|_| is_hinted));
            report.warn(
                location,
                format!("there is no queue {}, so the application will be rejected{hint}", quote(name)),
            );
        }
    }
}
