//! The scenario format.

mod annotations;
mod apps;
pub mod behaviour;
mod cluster;
mod controls;
mod events;
mod generate;
mod lesson;
mod names;
pub mod schema;
pub mod setup;
mod snapshot;
mod validate;
mod variants;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use yarnscope_core::{Config, Millis, NodeId};
use yarnscope_sim::Scenario;

pub use self::apps::STAGES;
use self::names::Names;
use crate::document::Document;
use crate::findings::{Findings, quote};
use crate::hadoop::conf_file::ConfFile;
use crate::hadoop::files::Files;
use crate::hadoop::{Resolved, Strictness};
use crate::yaml::Node;
use crate::{CheckedQueue, Loaded, Location, Options, Severity, limits, parse_size, parse_time};

const DEFAULT_NODE: &str = "n";
const DEFAULT_APP: &str = "app";

/// Adds one entry of a scenario's `files`.
pub type ReadFile = fn(&mut Files, Document, Option<ConfFile>, &mut Findings);

/// What a scenario is read with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Files that were given beside the scenario.
    pub beside: &'a Files,
    pub options: &'a Options,
    pub read_file: ReadFile,
}

/// Gives nothing if the scenario is malformed, and something incomplete after any other error.
/// The caller supplies what [`Loaded`] says about the sources.
pub fn read(
    base: &Node,
    context: Context,
    strictness: Strictness,
    report: &mut Findings,
) -> Option<(Loaded, Vec<CheckedQueue>)> {
    validate::scenario(base, report);
    annotations::check_variant_names(base, report);
    let variant = context.options.variant.as_deref().and_then(|name| find_variant(base, name, report));
    let (loaded, queues) = read_variant(base, variant, context, strictness, report)?;
    Some((Loaded { variants: variants::list(base), ..loaded }, queues))
}

/// Reads every variant as Hadoop would, and gives the queues of the scenario without one.
pub fn check(base: &Node, context: Context, report: &mut Findings) -> Vec<CheckedQueue> {
    let mut findings = Findings::default();
    validate::scenario(base, &mut findings);
    let variants = if findings.has(Severity::Malformed) { &[] } else { base.entries_of("variants") };
    annotations::check_variant_names(base, &mut findings);
    for (name, variant) in variants {
        let options = Options { variant: Some(name.clone()), ..Options::default() };
        let (context, mut own) = (Context { options: &options, ..context }, Findings::default());
        read_variant(base, Some(variant), context, Strictness::AsHadoop, &mut own);
        report.extend(own);
    }
    let read = read_variant(base, None, context, Strictness::AsHadoop, &mut findings);
    report.extend(findings);
    read.map(|(_, queues)| queues).unwrap_or_default()
}

/// Leaves out the list of variants, and all else whose time grows with their number.
fn read_variant(
    base: &Node,
    variant: Option<&Node>,
    context: Context,
    strictness: Strictness,
    report: &mut Findings,
) -> Option<(Loaded, Vec<CheckedQueue>)> {
    let options = context.options;
    let chosen = options.variant.as_deref();
    let merged = variant.map(|variant| variants::apply(base, variant));
    let controls = controls::read(merged.as_ref().unwrap_or(base), report);
    let is_moved = !options.controls.is_empty();
    let mut merged = is_moved.then(|| controls::apply(merged.as_ref().unwrap_or(base), &options.controls)).or(merged);
    for (path, value) in options.set.iter().filter(|(name, _)| controls::is_path(name)) {
        controls::set(merged.get_or_insert_with(|| base.clone()), path, value, report);
    }
    merged.iter().for_each(|merged| validate::scenario(merged, report));
    if report.has(Severity::Malformed) {
        return None;
    }
    let root = merged.as_ref().unwrap_or(base);

    let setup = setup::read(root, variant, context, report);
    let Resolved { config, queues } = setup.resolve(strictness, report);
    apps::warn_of_closed_queues(root, &config, &queues, report);
    let mut builder = Builder::new(root, config, context, report);
    root.get("generate").into_iter().for_each(|entry| builder.add_generated_nodes(entry));
    for entry in root.items_of("nodes") {
        builder.add_nodes(entry);
    }
    let joining = builder.declare_joining_nodes(root.items_of("events"));
    builder.add_apps(root.items_of("apps"));
    root.get("generate").into_iter().for_each(|entry| builder.add_generated_apps(entry));
    builder.add_events(root.items_of("events"), joining, setup, strictness);
    let is_what_if = variant.is_some() || !options.set.is_empty();
    builder.scenario.snapshot = root.get("snapshot").map(|entry| builder.snapshot(entry, is_what_if));
    let scenario = builder.scenario.into();

    let text = |key| root.text_of(key).map(|text| text.trim().to_owned());
    let (lesson, checks) = lesson::read(root, controls, report);
    let loaded = Loaded {
        scenario,
        text: String::new(),
        title: text("title"),
        summary: text("summary"),
        ticket: ticket(root, report),
        variants: Vec::new(),
        kind: behaviour::read(&[base]).1,
        notes: annotations::notes(root, chosen, report),
        notes_until: is_moved.then_some(0).or(time(root, "notes-until")),
        lesson,
        checks,
        expectations: annotations::expectations(root, chosen, report),
        diagnostics: Vec::new(),
        readings: Vec::new(),
        assumptions: root.names_of("assumptions").map(|(assumption, _)| assumption.to_owned()).collect(),
        is_workload_made_up: false,
        app_names: Vec::new(),
        reported: root.items_of("reported").iter().map(annotations::figures).collect(),
    };
    Some((loaded, queues))
}

fn find_variant<'a>(root: &'a Node, name: &str, report: &mut Findings) -> Option<&'a Node> {
    let variants = root.entries_of("variants");
    let found = variants.iter().find(|(known, _)| known == name).map(|(_, variant)| variant);
    if found.is_none() && name != "base" {
        let names: Vec<String> = variants.iter().map(|(known, _)| quote(known)).collect();
        let choice = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        report.malformed(
            root.location_of("variants"),
            format!("there is no variant named {}; the scenario has {choice}", quote(name)),
        );
    }
    found
}

/// The ticket's id becomes part of a link, so any other text is refused.
fn ticket(root: &Node, report: &mut Findings) -> Option<String> {
    let id = root.text_of("ticket")?.trim_start_matches("https://issues.apache.org/jira/browse/");
    let is_id = |(project, number): (&str, &str)| {
        project.chars().all(|c| c.is_ascii_uppercase()) && number.parse::<u32>().is_ok()
    };
    if !id.split_once('-').is_some_and(is_id) {
        report.malformed(
            root.location_of("ticket"),
            format!("{} is not an Apache ticket id, such as YARN-4148", quote(id)),
        );
    }
    Some(id.to_owned())
}

/// Turns a validated tree into a [`Scenario`], resolving names to ids.
struct Builder<'a> {
    scenario: Scenario,
    report: &'a mut Findings,
    read_file: ReadFile,
    nodes: Names,
    apps: Names,
    racks: BTreeMap<String, usize>,
    /// Nodes that the events so far have stopped.
    lost: BTreeSet<NodeId>,
    parts: usize,
}

impl<'a> Builder<'a> {
    fn new(root: &Node, config: Config, Context { options, read_file, .. }: Context, report: &'a mut Findings) -> Self {
        let defaults = Scenario::default();
        let scenario = Scenario {
            config: Arc::new(config),
            racks: Vec::new(),
            seed: options.seed.or(root.integer_of("seed")).unwrap_or(0),
            until: options.until.or(time(root, "until")),
            budget: root.integer_of("budget").unwrap_or(defaults.budget),
            starved_after: time(root, "starved-after").unwrap_or(defaults.starved_after),
            deadlocked_after: time(root, "wedged-after").unwrap_or(defaults.deadlocked_after),
            ..defaults
        };
        let (nodes, apps) = (Names::new("node", limits::NODES), Names::new("application", limits::APPS));
        Self { scenario, report, read_file, nodes, apps, racks: BTreeMap::new(), lost: BTreeSet::new(), parts: 0 }
    }

    /// Gives false beyond `limits::PARTS`. Counts multiply, so a short text could otherwise fill the memory.
    fn count_parts(&mut self, parts: usize, location: &Location) -> bool {
        let was_within = self.parts <= limits::PARTS;
        self.parts = self.parts.saturating_add(parts);
        if was_within && self.parts > limits::PARTS {
            self.report.malformed(
                location,
                format!("the limit is {} task groups, events and mentions of nodes in all", limits::PARTS),
            );
        }
        self.parts <= limits::PARTS
    }
}

/// The entries of `nodes`, and those that events add.
fn node_entries(root: &Node) -> impl Iterator<Item = &Node> {
    root.items_of("nodes").iter().chain(root.items_of("events").iter().filter_map(|event| event.get("add-node")))
}

fn time(holder: &Node, key: &str) -> Option<Millis> {
    parse_time(holder.text_of(key)?).ok()
}

fn size(holder: &Node, key: &str) -> Option<i64> {
    parse_size(holder.text_of(key)?).ok()
}
