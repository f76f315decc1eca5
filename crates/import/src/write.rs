//! Writes a resolved [`Scenario`] as YAML that stands alone, and loads as the same scenario.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::config::PartitionConfig;
use yarnscope_core::{AppId, Config, ExitStatus, NodeId, PartitionId, Place, Release, Resource};
use yarnscope_formats::hadoop::properties::Properties;
use yarnscope_formats::scenario::{STAGES, behaviour};
use yarnscope_formats::yaml::{Map, list, literal, null, scalar, write};
use yarnscope_formats::{format_size, format_time};
use yarnscope_sim::{
    Action, AppSpec, Arrival, AskTable, Delays, GroupKind, NodeSpec, NodeState, Pool, ReportedQueue, RmDiagnostic,
    Role, Scenario, Shortage, Snapshot, TaskGroup, TimedEvent,
};

/// Everything but `version` and the keys that are meant for readers, such as `title` and `notes`.
/// What is at its default is left out.
pub fn write_scenario(scenario: &Scenario) -> String {
    let (writer, defaults) = (Writer { scenario }, Scenario::default());
    let mut top = Map::default();
    top.maybe("until", scenario.until.map(format_time));
    top.unless("seed", scenario.seed, 0);
    top.unless("budget", scenario.budget, defaults.budget);
    top.time("starved-after", scenario.starved_after, defaults.starved_after);
    top.time("wedged-after", scenario.deadlocked_after, defaults.deadlocked_after);
    let label =
        |label: &PartitionConfig| (label.name.to_string(), Map::new().with("exclusive", label.exclusive).node());
    top.nested("labels", Map(scenario.config.partitions.iter().skip(1).map(label).collect()));
    top.unless("hadoop", <&str>::from(scenario.config.release), Release::default().into());
    top.nested("behaviour", behaviour::write(&scenario.config.behaviour));
    top.0.push(("nodes".into(), list(scenario.nodes.iter().map(|node| writer.node(node).node()))));
    let stock = Properties::stock().iter().map(|property| (property.name.clone(), property.value.clone())).collect();
    top.nested("conf", changed_properties(&stock, &scenario.config.properties));
    top.nested("files", files(allocation_file(&scenario.config)));
    top.0.push(("apps".into(), list(scenario.apps.iter().map(|app| writer.app(app).node()))));
    let mut events: Vec<_> = scenario.events.iter().collect();
    events.sort_by_key(|event| event.at);
    let mut config = &*scenario.config;
    top.items("events", events.into_iter().map(|event| writer.event(event, &mut config).node()));
    top.nested("snapshot", scenario.snapshot.as_ref().map_or(Map::new(), |snapshot| writer.snapshot(snapshot)));
    write::document(&top.node())
}

fn files(allocations: Option<&str>) -> Map {
    let file = |text: &str| ("fair-scheduler.xml".into(), literal(text));
    Map(allocations.map(file).into_iter().collect())
}

fn allocation_file(config: &Config) -> Option<&str> {
    config.fair()?.allocations.text.as_deref()
}

/// A null removes a property.
fn changed_properties(before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) -> Map {
    let names: BTreeSet<_> =
        before.keys().chain(after.keys()).filter(|&name| before.get(name) != after.get(name)).collect();
    Map(names.into_iter().map(|name| (name.clone(), after.get(name).map_or(null(), scalar))).collect())
}

fn put_delays(map: &mut Map, delays: Delays) {
    map.time("launch-delay", delays.launch, 0);
    map.maybe("exit-delay", delays.exit.map(format_time));
}

struct Writer<'a> {
    scenario: &'a Scenario,
}

impl<'a> Writer<'a> {
    fn node(&self, node: &NodeSpec) -> Map {
        let mut map = Map::from_iter([("name", &node.name)]);
        self.size(&mut map, node.capacity, 8);
        map.unless("rack", self.scenario.racks[node.rack.index()].to_string(), "default-rack".into());
        map.maybe("label", self.label(Some(node.partition).filter(|&partition| partition != PartitionId::DEFAULT)));
        map.maybe("on-shortage", (node.on_shortage != Shortage::Fail).then_some(<&str>::from(node.on_shortage)));
        map.unless("state", node.state.into_str(), NodeState::Running.into_str());
        map.maybe("health-report", node.health_report.as_ref());
        map
    }

    fn app(&self, app: &AppSpec) -> Map {
        let (mut map, mut am, defaults) = (Map::default(), Map::default(), AppSpec::new(""));
        map.put("name", &app.name);
        map.unless("queue", &app.queue, &defaults.queue);
        map.unless("user", &app.user, &defaults.user);
        map.names("groups", app.user_groups.iter());
        match app.am {
            Some(size) => self.size(&mut am, size, 1),
            None => am.put("unmanaged", true),
        }
        match app.arrival {
            Arrival::At(time) => map.time("at", time, 0),
            Arrival::LaunchedBy(launcher) => map.put("launched-by", self.app_name(launcher)),
            Arrival::AtStart { stage, am_node } => {
                match STAGES.iter().find(|(_, known)| *known == stage) {
                    Some((name, _)) => map.put("accepted", name),
                    None => map.put("running", true),
                }
                am.maybe("reserved", app.am_reserved.map(|node| self.node_name(node)));
                am.maybe("node", am_node.map(|node| self.node_name(node)));
            }
        }
        map.maybe("priority", app.priority);
        map.maybe("label", self.label(app.partition));
        am.time("heartbeat", app.am_heartbeat, defaults.am_heartbeat);
        put_delays(&mut am, app.am_delays);
        map.nested("am", am);
        map.nested(
            "diagnostic",
            app.diagnostic.as_deref().map_or(Map::new(), |diagnostic| self.diagnostic(diagnostic)),
        );
        map.maybe("max-attempts", app.max_attempts);
        map.unless("retry", app.retry, true);
        map.maybe("ask-table", (app.ask_table == AskTable::NeverRemove).then_some("never-remove"));
        map.names("blacklist", app.blacklist.iter().filter_map(|&place| self.place(place)));
        map.items("tasks", (0..app.groups.len()).map(|group| self.group(app, group).node()));
        map
    }

    fn group(&self, app: &AppSpec, index: usize) -> Map {
        let (mut map, group) = (Map::default(), &app.groups[index]);
        if group.name.is_some() || app.groups.len() > 1 {
            map.put("name", group_name(app, index));
        }
        map.put("count", group.count);
        self.size(&mut map, group.size, 1);
        map.unless("priority", group.priority, TaskGroup::new(0, Resource::ZERO).priority);
        map.maybe("label", self.label(group.partition));
        map.maybe("duration", group.duration.map(format_time));
        map.maybe("at", group.at.map(format_time));
        map.names("after", group.after.iter().map(|&other| group_name(app, other)));
        map.time("delay", group.delay, 0);
        map.names("nodes", group.placement.nodes.iter().map(|&node| self.node_name(node)));
        map.names("racks", group.placement.racks.iter().filter_map(|&rack| self.place(Place::Rack(rack))));
        map.unless("strict", group.placement.strict, false);
        put_delays(&mut map, group.delays);
        map.maybe("timeout", group.timeout.map(format_time));
        match &group.kind {
            GroupKind::Tasks => {}
            GroupKind::Service => map.put("service", true),
            GroupKind::Pool(settings) => map.nested("pool", pool(settings)),
        }
        map.names("reserved", group.reserved.iter().map(|&node| self.node_name(node)));
        // The format takes one count, or a count for each node.
        let by_node = group.held.iter().map(|held| Some((&*self.scenario.nodes[held.node?.index()].name, held.count)));
        match by_node.collect::<Option<Map>>() {
            Some(by_node) => map.nested("held", by_node),
            None => map.put("held", group.held.iter().map(|held| held.count).sum::<u32>()),
        }
        map
    }

    /// `config` is what is in force before the event, and becomes what is in force after it.
    fn event(&self, event: &'a TimedEvent, config: &mut &'a Config) -> Map {
        let mut map = Map::from_iter([("at", format_time(event.at))]);
        let group = |app: AppId, group| {
            let app = &self.scenario.apps[app.index()];
            (app.groups.len() > 1).then(|| group_name(app, group))
        };
        match &event.action {
            Action::KillApp(app) => map.put("kill-app", self.app_name(*app)),
            Action::FinishApp(app) => map.put("finish-app", self.app_name(*app)),
            Action::LoseNodes { nodes, at_once } => {
                map.names("lose-node", nodes.iter().map(|&node| self.node_name(node)));
                map.unless("at-once", *at_once, false);
            }
            Action::Decommission { nodes, timeout } => {
                map.names("decommission-node", nodes.iter().map(|&node| self.node_name(node)));
                map.put("timeout", format_time(*timeout));
            }
            Action::AddNode(node) => map.put("add-node", self.node_name(*node)),
            &Action::EndContainers { app, role, node, count, status } => {
                map.put(
                    if status == ExitStatus::Success { "finish-container" } else { "fail-container" },
                    self.app_name(app),
                );
                match role {
                    Role::Am => map.put("am", true),
                    Role::Group(index) => map.maybe("group", group(app, index)),
                    Role::Number(number) => map.put("number", number),
                    Role::AnyTask => {}
                }
                map.maybe("node", node.map(|node| self.node_name(node)));
                map.unless("count", count, 1);
            }
            &Action::Flex { app, group: index, count } => {
                map.put("flex", self.app_name(app));
                map.maybe("group", group(app, index));
                map.put("count", count);
            }
            &Action::PauseAm { app, duration } => {
                map.put("pause-am", self.app_name(app));
                map.maybe("for", duration.map(format_time));
            }
            Action::DropCompletion { app, node } => {
                let mut names =
                    app.map(|app| self.app_name(app)).into_iter().chain(node.map(|node| self.node_name(node)));
                map.maybe("drop-completion", names.next());
                map.maybe("node", names.next());
            }
            Action::Refresh(new) | Action::Restart(new) => {
                let properties = changed_properties(&config.properties, &new.properties);
                match allocation_file(new).filter(|&text| Some(text) != allocation_file(config)) {
                    Some(text) => map.nested(
                        "refresh",
                        Map::new()
                            .with_nonempty("conf", properties.node())
                            .with_nonempty("files", files(Some(text)).node()),
                    ),
                    None => map.0.push(("set".into(), properties.node())),
                }
                map.unless("restart", matches!(event.action, Action::Restart(_)), false);
                *config = new;
            }
        }
        map
    }

    fn snapshot(&self, snapshot: &Snapshot) -> Map {
        let queue = |queue: &ReportedQueue| {
            let mut map = Map::from_iter([("queue", &queue.path)]);
            map.maybe("label", self.label(Some(queue.partition).filter(|&label| label != PartitionId::DEFAULT)));
            let ReportedQueue { guarantee, maximum, used, am_used, .. } = *queue;
            for (key, size) in [("guarantee", guarantee), ("maximum", maximum), ("used", used), ("am-used", am_used)] {
                map.maybe(key, size.map(format_size));
            }
            self.amounts(&mut map, "am-limit", queue.am_limit);
            map.maybe("maximum-am-resource-percent", queue.am_fraction);
            map.maybe("user-limit-factor", queue.user_limit_factor);
            map.node()
        };
        let mut map = Map(vec![("from".into(), list(snapshot.sources.iter().map(|source| scalar(source.into_str()))))]);
        map.items("queues", snapshot.queues.iter().map(queue));
        map
    }

    fn diagnostic(&self, diagnostic: &RmDiagnostic) -> Map {
        let RmDiagnostic { reason, request, used, limit, total } = *diagnostic;
        let mut map = Map::from_iter([("reason", reason.into_str())]);
        for (key, amounts) in [("request", request), ("used", used), ("limit", limit), ("total", total)] {
            self.amounts(&mut map, key, amounts);
        }
        map
    }

    fn amounts(&self, holder: &mut Map, key: &str, amounts: Option<Resource>) {
        let mut map = Map::default();
        amounts.into_iter().for_each(|amounts| self.size(&mut map, amounts, 1));
        holder.nested(key, map);
    }

    fn size(&self, map: &mut Map, size: Resource, default_vcores: i64) {
        map.put("memory", format_size(size.memory()));
        map.unless("vcores", size.vcores(), default_vcores);
        let further = self.scenario.config.resource_types.iter().zip(size.0).skip(Resource::VCORES + 1);
        map.nested(
            "resources",
            further.filter(|&(_, amount)| amount != 0).map(|(name, amount)| (&**name, amount)).collect(),
        );
    }

    fn label(&self, partition: Option<PartitionId>) -> Option<String> {
        partition.map(|partition| self.scenario.config.partitions[partition.index()].name.to_string())
    }

    fn place(&self, place: Place) -> Option<String> {
        match place {
            Place::Node(node) => Some(self.node_name(node)),
            // A rack exists only through its nodes.
            Place::Rack(rack) if self.scenario.nodes.iter().any(|node| node.rack == rack) => {
                Some(self.scenario.racks[rack.index()].to_string())
            }
            Place::Rack(_) | Place::Any => None,
        }
    }

    fn node_name(&self, node: NodeId) -> String {
        self.scenario.nodes[node.index()].name.to_string()
    }

    fn app_name(&self, app: AppId) -> String {
        self.scenario.apps[app.index()].name.to_string()
    }
}

fn group_name(app: &AppSpec, index: usize) -> String {
    app.groups[index].name.as_ref().map_or_else(|| format!("group-{}", index + 1), |name| name.to_string())
}

fn pool(pool: &Pool) -> Map {
    let mut map = Map::default();
    map.unless("min", pool.min, 0);
    map.unless("max", pool.max, u32::MAX);
    map.put("idle-timeout", format_time(pool.idle_timeout));
    map.unless("session", pool.session, false);
    let batches = pool.batches.iter().map(|batch| {
        Map::from_iter([
            ("after", format_time(batch.after)),
            ("tasks", batch.tasks.to_string()),
            ("duration", format_time(batch.duration)),
        ])
    });
    map.items("batches", batches.map(Map::node));
    map
}
