//! A change to settings, nodes and a job: as a scenario to simulate, and as text.

use std::sync::Arc;

use yarnscope_core::{AppId, Config, Millis, NodeId};
use yarnscope_formats::yaml::{self, Map, Node};
use yarnscope_formats::{ReloadKind, format_size, reconfigured};
use yarnscope_import::write_scenario;
use yarnscope_sim::{Action, AppSpec, Arrival, NodeSpec, Scenario, TimedEvent};
use yarnscope_workbench::edit::{Editor, Section};
use yarnscope_workbench::setting::{Reload, Settings};
use yarnscope_workbench::text::{Document, Path};
use yarnscope_workbench::{Edit, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    /// On the cluster as it stands at this moment.
    At(Millis),
    FromStart,
}

#[derive(Clone)]
pub struct AddedNodes {
    /// The pattern for the nodes. Each is named after it, with a number.
    pub like: NodeSpec,
    pub count: u32,
}

#[derive(Clone)]
pub struct Downsize {
    pub app: AppId,
    /// The entry of `apps` that describes the application.
    pub entry: Option<String>,
    /// The application's name when it is submitted again.
    pub new_name: String,
    /// `None` for the AM.
    pub group: Option<usize>,
    pub memory: i64,
}

#[derive(Clone, Default)]
pub struct Plan {
    /// All settings as they are to be. `None` leaves the ResourceManager alone.
    pub settings: Option<Settings>,
    pub nodes: Option<AddedNodes>,
    pub downsize: Option<Downsize>,
}

impl Plan {
    fn reloads(&self, before: &Settings) -> Vec<Reload> {
        self.settings.iter().flat_map(|after| before.reloads_to(after)).collect()
    }

    /// What is done to a ResourceManager that runs with `running`. `None` if Hadoop could not read the result.
    fn actions(&self, running: &Arc<Config>, before: &Settings) -> Option<Vec<Action>> {
        let mut config = running.clone();
        let action = |Reload { reload_kind, set, allocations }| {
            config = Arc::new(reconfigured(&config, &set, allocations.as_deref(), reload_kind).ok()?);
            Some(if reload_kind == ReloadKind::Restart { Action::Restart } else { Action::Refresh }(config.clone()))
        };
        self.reloads(before).into_iter().map(action).collect()
    }

    /// The scenario with the change. `running` and `before` are the configuration in force just before it.
    pub fn scenario(&self, base: &Scenario, when: When, running: &Arc<Config>, before: &Settings) -> Option<Scenario> {
        let (mut scenario, mut actions) = (base.clone(), self.actions(running, before)?);
        if when == When::FromStart {
            for reload in self.reloads(before) {
                let config =
                    reconfigured(&scenario.config, &reload.set, reload.allocations.as_deref(), ReloadKind::Start);
                scenario.config = Arc::new(config.ok()?);
            }
        }
        if let Some(AddedNodes { like, count }) = &self.nodes {
            for number in 1..=*count {
                actions.push(Action::AddNode(NodeId::from_index(scenario.nodes.len())));
                let (name, joins_later) = (format!("{}{number}", like.name).into(), when != When::FromStart);
                scenario.nodes.push(NodeSpec { name, joins_later, ..like.clone() });
            }
        }
        match (&self.downsize, when) {
            (None, _) => {}
            (Some(downsize), When::At(at)) => {
                actions.push(Action::KillApp(downsize.app));
                scenario.apps.push(downsize.resubmitted(base, at));
            }
            (Some(downsize), When::FromStart) => {
                let entry = downsize.entry.as_deref()?;
                let alike = scenario.apps.iter_mut().filter(|app| Section::Apps.includes(entry, &app.name));
                alike.for_each(|app| downsize.resize(app));
            }
        }
        if let When::At(at) = when {
            scenario.events.extend(actions.into_iter().map(|action| TimedEvent { at, action }));
        }
        Some(scenario)
    }

    /// Writes what [`Self::scenario`] makes.
    pub fn write(&self, editor: &mut Editor, base: &Scenario, when: When, before: &Settings) -> Result {
        let nodes = self.nodes.as_ref().map(|nodes| nodes.entry(base));
        let When::At(at) = when else {
            let mut changes = self.settings.iter().flat_map(|after| before.changes_to(after));
            changes.try_for_each(|(name, value)| editor.write(name, value))?;
            nodes.into_iter().try_for_each(|nodes| editor.document.push(&Path::default().to("nodes"), nodes))?;
            let Some(Downsize { entry: Some(name), group, memory, .. }) = self.downsize.clone() else { return Ok(()) };
            return editor.apply(&Edit::Resize { name, group, memory_mb: memory });
        };
        self.reloads(before).into_iter().try_for_each(|reload| editor.add_reload(at, reload))?;
        nodes.into_iter().try_for_each(|nodes| editor.add_event(at, vec![("add-node", nodes)]))?;
        let Some(downsize) = &self.downsize else { return Ok(()) };
        editor.add_event(at, vec![("kill-app", yaml::scalar(&base.apps[downsize.app.index()].name))])?;
        editor.document.push(&Path::default().to("apps"), downsize.entry(base, at)?)
    }
}

impl AddedNodes {
    fn entry(&self, base: &Scenario) -> Node {
        let NodeSpec { name, rack, partition, capacity, .. } = &self.like;
        let further = base.config.resource_types.iter().zip(capacity.0).skip(2).filter(|&(_, amount)| amount > 0);
        let further: Vec<_> = further.map(|(kind, amount)| (kind.to_string(), yaml::scalar(amount))).collect();
        let entry = match self.count {
            1 => Map::new().with("name", format!("{name}1")),
            count => Map::new().with("name", name).with("count", count),
        };
        let entry = (entry.with("memory", format_size(capacity.memory())).with("vcores", capacity.vcores()))
            .with_some("rack", base.racks.get(rack.index()).filter(|rack| &***rack != "default-rack"))
            .with_some("label", Some(&base.config.partitions[partition.index()].name).filter(|name| !name.is_empty()));
        entry.with_nonempty("resources", Map(further).node()).node()
    }
}

impl Downsize {
    fn resize(&self, app: &mut AppSpec) {
        let size = match self.group {
            Some(group) => app.groups.get_mut(group).map(|group| &mut group.size),
            None => app.am.as_mut(),
        };
        size.into_iter().for_each(|size| size.0[0] = self.memory);
    }

    fn resubmitted(&self, base: &Scenario, at: Millis) -> AppSpec {
        let old = &base.apps[self.app.index()];
        let mut app = AppSpec { name: self.new_name.as_str().into(), arrival: Arrival::At(at), ..old.clone() };
        (app.am_reserved, app.diagnostic) = (None, None);
        app.groups.iter_mut().for_each(|group| (group.held, group.reserved) = Default::default());
        self.resize(&mut app);
        app
    }

    fn entry(&self, base: &Scenario, at: Millis) -> Result<Node> {
        let (config, racks, nodes) = (base.config.clone(), base.racks.clone(), base.nodes.clone());
        let alone = Scenario { config, racks, nodes, apps: vec![self.resubmitted(base, at)], ..Scenario::default() };
        let written = Document::parse(write_scenario(&alone))?;
        Ok(written.root.items_of("apps").first().cloned().unwrap_or_else(yaml::null))
    }
}
