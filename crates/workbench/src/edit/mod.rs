//! Edits on a scenario's text.

mod intervene;
mod reload;
mod settings;

use std::collections::BTreeSet;
use std::sync::Arc;

use yarnscope_core::Millis;
use yarnscope_formats::yaml::{self, Map, Node};
use yarnscope_formats::{Loaded, Options, Source, format_size, format_time, parse_time};
use yarnscope_import::MADE_UP_WORKLOAD;
use yarnscope_sim::Scenario;
use yarnscope_view::Intervention;

use crate::setting::Settings;
use crate::text::{Document, Path};
use crate::{Action, Draft, Edit, Job, Nodes, Result, job, refuse};

pub(crate) const GPU: &str = "yarn.io/gpu";

/// The text with all the edits, if that still loads.
pub fn edit(draft: &Draft, edits: &[Edit]) -> Result<String> {
    let text = Editor::open(draft, &draft.load()?)?.edited(edits)?;
    crate::refresh::check_start(&draft.with_text(text.clone()).load()?)?;
    Ok(text)
}

/// The text with the command line's `--set`, `--until` and `--seed` written into it, exactly as given.
pub fn with_options(draft: &Draft, options: &Options) -> Result<String> {
    if *options == draft.options() {
        return Ok(draft.text.clone());
    }
    // Without the options, the text may be one that Hadoop refuses.
    let loaded = yarnscope_import::load(&[Source::new(crate::DRAFT_NAME, draft.text.as_str())], options)?;
    let running = loaded.scenario.is_snapshot().then(|| draft.load().ok()).flatten();
    let mut editor = Editor::open(draft, running.as_ref().unwrap_or(&loaded))?;
    if running.is_none() {
        options.set.iter().try_for_each(|(name, value)| editor.write(name, Some(value)))?;
    } else if !options.set.is_empty() {
        options.set.iter().for_each(|(name, value)| editor.settings.record(name, Some(value)));
        editor.reload_at_start()?;
    }
    for (key, value) in [("until", options.until.map(format_time)), ("seed", options.seed.map(|seed| seed.to_string()))]
    {
        value.into_iter().try_for_each(|value| editor.document.set(&editor.place_of(key), yaml::scalar(value)))?;
    }
    Ok(editor.document.text)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Nodes,
    Apps,
}

impl Section {
    fn key(self) -> &'static str {
        if self == Self::Nodes { "nodes" } else { "apps" }
    }

    /// The keys under which an event names an entry.
    fn event_keys(self) -> &'static [&'static str] {
        match self {
            Self::Nodes => &["lose-node", "decommission-node", "add-node", "node"],
            Self::Apps => {
                &["kill-app", "finish-app", "fail-container", "finish-container", "flex", "pause-am", "drop-completion"]
            }
        }
    }

    pub fn name_of(self, entry: &Node) -> &str {
        entry.text_of("name").unwrap_or(if self == Self::Nodes { "n" } else { "app" })
    }

    /// Whether `name` is the entry's own, or that of one of its `count`.
    pub fn includes(self, entry: &str, name: &str) -> bool {
        let separator = if self == Self::Nodes { "" } else { "-" };
        let number = name.strip_prefix(entry).and_then(|rest| rest.strip_prefix(separator));
        entry == name || number.is_some_and(|number| number.parse::<u32>().is_ok())
    }
}

#[derive(Clone)]
pub struct Editor {
    pub document: Document,
    /// Where keys are looked for: the variant in view, and then the scenario itself.
    layers: Vec<Path>,
    /// The settings as edited so far.
    pub settings: Settings,
    /// The settings that a snapshot was taken with. An edit cannot change these, only reload them at time zero.
    running: Option<Settings>,
    pub is_fair: bool,
    /// The names of nodes and applications that are in use.
    taken: BTreeSet<String>,
    /// As it was before the edits.
    scenario: Arc<Scenario>,
}

impl Editor {
    /// `loaded` is the loaded draft.
    pub fn open(draft: &Draft, loaded: &Loaded) -> Result<Self> {
        let document = Document::parse(loaded.text.clone())?;
        let variant = draft.variant.as_ref().map(|name| Path::default().to("variants").to(name));
        let layers = variant.filter(|path| document.get(path).is_some()).into_iter().chain([Path::default()]).collect();
        let scenario = &loaded.scenario;
        let names = scenario.nodes.iter().map(|node| &node.name).chain(scenario.apps.iter().map(|app| &app.name));
        let running = scenario.is_snapshot().then(|| Settings::of(&scenario.config));
        let settings = if running.is_some() { Settings::at(scenario, 0) } else { Settings::of(&scenario.config) };
        let (is_fair, taken) = (settings.is_fair(), names.map(ToString::to_string).collect());
        Ok(Self { document, layers, settings, running, is_fair, taken, scenario: scenario.clone() })
    }

    pub fn edited(mut self, edits: &[Edit]) -> Result<String> {
        edits.iter().try_for_each(|edit| self.apply(edit))?;
        Ok(self.document.text)
    }

    pub fn apply(&mut self, edit: &Edit) -> Result {
        match edit {
            Edit::Until { .. } | Edit::Intervene { intervention: Intervention::RunOn, .. } => {}
            Edit::Event { at_ms, .. } | Edit::Intervene { at_ms, .. } | Edit::Submit(Job { at_ms, .. }) => {
                self.end_notes(*at_ms)?
            }
            _ => self.end_notes(0)?,
        }
        match edit {
            Edit::Intervene { at_ms, intervention } => self.intervene(*at_ms, intervention),
            Edit::ExitDelay { name, delay_ms } => self.set_exit_delay(name, *delay_ms),
            Edit::Set { property, value } => self.set(property.trim(), value.as_deref()),
            Edit::Nodes(nodes) => self.set_nodes(nodes),
            Edit::RemoveNodes { name } => self.remove_entry(Section::Nodes, name),
            Edit::Submit(job) => self.submit(job),
            Edit::RemoveApp { name } => self.remove_entry(Section::Apps, name),
            Edit::RemoveAllApps => self.remove_all_apps(),
            Edit::Resize { name, group, memory_mb } => self.resize(name, *group, *memory_mb),
            Edit::Event { at_ms, action } => {
                let event = self.event(Map::new().with("at", format_time(*at_ms)), action);
                self.document.push(&self.place_of("events"), event)
            }
            Edit::RemoveEvent { index } => match self.place_of("events").to(index) {
                path if self.document.get(&path).is_some() => self.document.remove(&path),
                _ => refuse("There is no such event."),
            },
            Edit::Until { time_ms: Some(time) } => {
                self.document.set(&self.place_of("until"), yaml::scalar(format_time(*time)))
            }
            Edit::Until { time_ms: None } => {
                self.layers.clone().iter().try_for_each(|layer| self.document.remove(&layer.to("until")))
            }
        }
    }

    /// The author's notes tell of the run as it was, so none is shown from the time of a change on.
    fn end_notes(&mut self, at: Millis) -> Result {
        let path = self.place_of("notes-until");
        let end = self.document.get(&path).and_then(Node::text).and_then(|time| parse_time(time).ok());
        if self.first_with(&self.layers, "notes").is_none() || end.is_some_and(|end| end <= at) {
            return Ok(());
        }
        self.document.set(&path, yaml::scalar(format_time(at)))
    }

    /// The path of a top-level key: in the variant if that replaces it, and otherwise in the scenario.
    pub fn place_of(&self, key: &str) -> Path {
        self.first_with(&self.layers, key).unwrap_or(Path::default().to(key))
    }

    fn first_with(&self, holders: &[Path], key: &str) -> Option<Path> {
        holders.iter().map(|holder| holder.to(key)).find(|path| self.document.get(path).is_some())
    }

    /// The entries of the scenario, and then those of the variant.
    pub fn entries(&self, section: Section) -> impl Iterator<Item = &Node> {
        self.layers
            .iter()
            .rev()
            .filter_map(move |layer| self.document.get(&layer.to(section.key())))
            .flat_map(Node::items)
    }

    /// The variant's entry of this name, and then the scenario's.
    fn places(&self, section: Section, name: &str) -> Vec<Path> {
        let place = |layer: &Path| {
            let list = layer.to(section.key());
            let index = self.document.get(&list)?.items().iter().position(|entry| section.name_of(entry) == name)?;
            Some(list.to(index))
        };
        self.layers.iter().filter_map(place).collect()
    }

    fn existing(&self, section: Section, name: &str) -> Result<Vec<Path>> {
        match self.places(section, name) {
            places if places.is_empty() => refuse(format!("`{}` has no entry named \"{name}\".", section.key())),
            places => Ok(places),
        }
    }

    fn set_nodes(&mut self, nodes: &Nodes) -> Result {
        let places = self.places(Section::Nodes, &nodes.name);
        let Some(lowest) = places.last() else {
            return self.document.push(&Path::default().to("nodes"), nodes_entry(&nodes.name, nodes));
        };
        let present = crate::form::nodes(self).into_iter().find(|present| present.name == nodes.name);
        let fields = |nodes: &Nodes| {
            let [count, vcores] = [nodes.count.into(), nodes.vcores].map(|number: i64| Some(number.to_string()));
            [
                ("count", count),
                ("memory", Some(format_size(nodes.memory_mb))),
                ("vcores", vcores),
                ("label", nodes.label.clone()),
                (GPU, (nodes.gpus > 0).then(|| nodes.gpus.to_string())),
            ]
        };
        for (key, value) in
            fields(nodes).into_iter().filter(|field| !present.iter().flat_map(fields).any(|old| old == *field))
        {
            let holder = if key == GPU { "resources" } else { key };
            let path = self.first_with(&places, holder).unwrap_or(lowest.to(holder));
            let path = if key == GPU { path.to(GPU) } else { path };
            match value {
                Some(value) => self.document.set(&path, yaml::scalar(value))?,
                None => self.document.remove(&path)?,
            }
        }
        Ok(())
    }

    fn remove_entry(&mut self, section: Section, name: &str) -> Result {
        self.existing(section, name)?.iter().try_for_each(|place| self.document.remove(place))?;
        let remaining: BTreeSet<String> = self.entries(section).map(|entry| section.name_of(entry).into()).collect();
        let names_it = |holder: &Node, keys: &[&str]| {
            let mut named = keys.iter().filter_map(|key| holder.text_of(key));
            named.any(|named| section.includes(name, named) && !remaining.contains(named))
        };
        self.remove_events(|event| names_it(event, section.event_keys()))?;
        let children = self.entries(section).filter(|entry| names_it(entry, &["launched-by"]));
        let children: Vec<String> = children.map(|entry| section.name_of(entry).into()).collect();
        children.iter().try_for_each(|child| self.remove_entry(section, child))
    }

    /// Also removes the expectations, notes, reported figures and assumptions about the applications.
    fn remove_all_apps(&mut self) -> Result {
        let base = Path::default();
        for layer in self.layers.clone() {
            ["apps", "expect", "notes", "notes-until", "reported"]
                .iter()
                .try_for_each(|key| self.document.remove(&layer.to(key)))?;
        }
        self.document.set(&base.to("apps"), yaml::empty_list())?;
        self.remove_items(&base.to("assumptions"), |item| {
            item.text().is_some_and(|text| text.starts_with(MADE_UP_WORKLOAD))
        })?;
        self.remove_events(|event| Section::Apps.event_keys().iter().any(|key| event.get(key).is_some()))
    }

    fn remove_events(&mut self, should_remove: impl Fn(&Node) -> bool) -> Result {
        self.remove_items(&self.place_of("events"), should_remove)
    }

    fn remove_items(&mut self, list: &Path, should_remove: impl Fn(&Node) -> bool) -> Result {
        while let Some(index) = self.document.get(list).and_then(|list| list.items().iter().position(&should_remove)) {
            self.document.remove(&list.to(index))?;
        }
        Ok(())
    }

    fn submit(&mut self, job: &Job) -> Result {
        let name = self.take_name(Section::Apps, &job.name);
        job::entries(&name, job)?
            .into_iter()
            .try_for_each(|entry| self.document.push(&Path::default().to("apps"), entry))
    }

    fn resize(&mut self, name: &str, group: Option<usize>, memory: i64) -> Result {
        let (places, key) = (self.existing(Section::Apps, name)?, if group.is_some() { "tasks" } else { "am" });
        let holder = self.first_with(&places, key).unwrap_or(places[0].to(key));
        let container = group.map_or(holder.clone(), |group| holder.to(group));
        if group.is_some() && self.document.get(&container).is_none() {
            return refuse(format!("\"{name}\" has no such task group."));
        }
        self.document.set(&container.to("memory"), yaml::scalar(format_size(memory)))
    }

    fn set_exit_delay(&mut self, name: &str, delay: Option<Millis>) -> Result {
        let Some(groups) = self.first_with(&self.existing(Section::Apps, name)?, "tasks") else { return Ok(()) };
        (0..self.document.get(&groups).map_or(0, |list| list.items().len())).try_for_each(|index| {
            let path = groups.to(index).to("exit-delay");
            match delay {
                Some(delay) => self.document.set(&path, yaml::scalar(format_time(delay))),
                None => self.document.remove(&path),
            }
        })
    }

    fn event(&mut self, event: Map, action: &Action) -> Map {
        match action {
            Action::KillApp { app } => event.with("kill-app", app),
            Action::FailNode { node, at_once } => {
                event.with("lose-node", node).with_some("at-once", at_once.then_some(true))
            }
            Action::AddNodes(nodes) => {
                event.with_node("add-node", nodes_entry(&self.take_name(Section::Nodes, &nodes.name), nodes))
            }
            Action::StallAm { app, for_ms } => event.with("pause-am", app).with_some("for", for_ms.map(format_time)),
        }
    }

    /// A name that no entry has, and from which `count` makes no name that is taken.
    pub fn free_name(&self, section: Section, wanted: &str) -> String {
        let is_free = |name: &String| {
            let mut alike = self.taken.range(name.clone()..).take_while(|taken| taken.starts_with(name.as_str()));
            !alike.any(|taken| section.includes(name, taken)) && !self.taken.contains(name.trim_end_matches('-'))
        };
        let numbered = (2_u32..).map(|number| match section {
            Section::Nodes => format!("{wanted}-{number}-"),
            Section::Apps => format!("{wanted}{number}"),
        });
        [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    fn take_name(&mut self, section: Section, wanted: &str) -> String {
        let name = self.free_name(section, wanted);
        self.taken.insert(name.clone());
        name
    }
}

fn nodes_entry(name: &str, nodes: &Nodes) -> Map {
    // A numbered name ends in a dash for the sake of `count`.
    let count = (nodes.count != 1).then_some(nodes.count);
    let name = if count.is_none() { name.trim_end_matches('-') } else { name };
    let entry = (Map::new().with("name", name).with_some("count", count))
        .with("memory", format_size(nodes.memory_mb))
        .with("vcores", nodes.vcores)
        .with_some("label", nodes.label.as_ref());
    with_gpus(entry, nodes.gpus)
}

pub(crate) fn with_gpus(entry: Map, gpus: i64) -> Map {
    if gpus > 0 { entry.with_node("resources", Map::new().with(GPU, gpus)) } else { entry }
}
