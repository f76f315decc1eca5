//! From a scenario's `files`, `queues` and `conf` to what the ResourceManager starts with.

use std::collections::BTreeSet;

use yarnscope_core::config::PartitionConfig;

use super::{Context, ReadFile, behaviour, controls, generate, node_entries};
use crate::Location;
use crate::document::Document;
use crate::findings::{Findings, quote};
use crate::hadoop::conf_file::ConfFile;
use crate::hadoop::files::Files;
use crate::hadoop::properties::{Properties, Property, STOCK};
use crate::hadoop::reader::split_list;
use crate::hadoop::{Setup, Version};
use crate::settings::{self, CAPACITY_PREFIX};
use crate::yaml::{Content, Node};

/// From the lowest precedence: `files`, `queues`, files given beside the scenario, `conf`, the variant, `--set`.
pub fn read(
    root: &Node,
    variant: Option<&Node>,
    Context { beside, options, read_file }: Context,
    report: &mut Findings,
) -> Setup {
    behaviour::check(root, report);
    let version = root.get("hadoop").and_then(|version| Version::read(version, report)).unwrap_or_default();
    let mut setup =
        Setup { properties: Properties::stock(), behaviour: behaviour::read(&[root]).0, version, ..Setup::default() };
    if let Some(entry) = root.get("generate") {
        generate::add_queues(entry, &mut setup, report);
    }
    let replaced =
        |name: &str| variant.is_some_and(|variant| variant.entries_of("files").iter().any(|(own, _)| own == name));
    inline_files(root, &replaced, read_file, report).apply(&mut setup, report);
    queues(root, "root", false, &mut setup.properties);
    beside.apply(&mut setup, report);
    conf(root.entries_of("conf"), &mut setup, report);
    if let Some(variant) = variant {
        overlay(variant, &mut setup, read_file, report);
    }
    for (name, value) in options.set.iter().filter(|(name, _)| !controls::is_path(name)) {
        set(Property::new(name.trim(), value, &Location::whole("--set")), &mut setup, report);
    }
    declare_named(root, &mut setup);
    setup
}

/// Lays the `files`, `queues` and `conf` of a variant or a refresh over what is there.
pub(super) fn overlay(layer: &Node, setup: &mut Setup, read_file: ReadFile, report: &mut Findings) {
    inline_files(layer, &|_| false, read_file, report).apply(setup, report);
    queues(layer, "root", true, &mut setup.properties);
    conf(layer.entries_of("conf"), setup, report);
}

fn inline_files(layer: &Node, skip: &dyn Fn(&str) -> bool, read_file: ReadFile, report: &mut Findings) -> Files {
    let mut files = Files::default();
    for (name, node) in layer.entries_of("files").iter().filter(|(name, _)| !skip(name)) {
        let start = if let Content::Block(block) = &node.content { &block.start } else { &node.location };
        if let Some(text) = node.text() {
            let document = Document { text: text.replace("\r\n", "\n"), start: start.clone() };
            read_file(&mut files, document, ConfFile::of_file(name), report);
        }
    }
    files
}

/// Adds to the queues that are there, except to Hadoop's stock `default`. In an overlay, a queue
/// without a value is removed.
fn queues(holder: &Node, path: &str, is_overlay: bool, properties: &mut Properties) {
    let Some(children) = holder.get("queues").filter(|children| !children.entries().is_empty()) else { return };
    let list_name = format!("{CAPACITY_PREFIX}{path}.queues");
    let present = properties.get(&list_name).filter(|list| *list.location.file != *STOCK).cloned();
    let mut names: Vec<&str> = present.iter().flat_map(|list| split_list(&list.value)).collect();
    if path == "root" && !matches!(children.entries(), [(only, _)] if only == "default") {
        properties.retain(|property| *property.location.file != *STOCK);
    }
    let present_count = names.len();
    for (name, queue) in children.entries() {
        let prefix = format!("{CAPACITY_PREFIX}{path}.{name}.");
        if is_overlay && queue.is_null() {
            names.retain(|listed| listed != name);
            properties.retain(|property| !property.name.starts_with(&prefix));
            continue;
        } else if !names.iter().take(present_count).any(|listed| listed == name) {
            names.push(name);
        }
        for (key, value) in queue.entries().iter().filter(|(key, _)| key != "queues") {
            match property_value(value) {
                Some(text) => properties.set(Property::new(format!("{prefix}{key}"), text, &value.location)),
                None => properties.remove(&format!("{prefix}{key}")),
            }
        }
        queues(queue, &format!("{path}.{name}"), is_overlay, properties);
    }
    properties.set(Property::new(list_name, names.join(","), &children.location));
}

pub(super) fn conf(entries: &[(String, Node)], setup: &mut Setup, report: &mut Findings) {
    for (name, value) in entries {
        match property_value(value) {
            Some(text) => set(Property::new(name, text, &value.location), setup, report),
            None => setup.properties.remove(name),
        }
    }
}

fn set(property: Property, setup: &mut Setup, report: &mut Findings) {
    if !property.name.starts_with("yarn.") && !property.name.contains("scheduler.capacity.") {
        let suffix = format!(".{}", property.name);
        let meant = match settings::cluster_wide().find(|setting| setting.name.ends_with(&suffix)) {
            Some(setting) => Some(setting.name.to_owned()),
            None => property.name.starts_with("root.").then(|| format!("{CAPACITY_PREFIX}{}", property.name)),
        };
        if let Some(meant) = meant {
            report.warn(
                &property.location,
                format!("Hadoop ignores {}; its full name is {}", quote(&property.name), quote(&meant)),
            );
        }
    }
    setup.properties.set(property);
}

/// YAML takes `[memory=4096,vcores=4]` for a list, so its brackets are put back.
fn property_value(node: &Node) -> Option<String> {
    let Content::List(items) = &node.content else { return node.text().map(str::to_owned) };
    let joined = items.iter().filter_map(Node::text).collect::<Vec<_>>().join(",");
    Some(if joined.contains('=') { format!("[{joined}]") } else { joined })
}

/// Naming a label or a resource declares it.
fn declare_named(root: &Node, setup: &mut Setup) {
    let apps = root
        .items_of("apps")
        .iter()
        .flat_map(|app| [app].into_iter().chain(app.get("am")).chain(app.items_of("tasks")));
    let diagnosed = root.items_of("apps").iter().flat_map(|app| app.entries_of("diagnostic")).map(|(_, size)| size);
    let listed = root
        .entries_of("labels")
        .iter()
        .map(|(name, label)| (name.as_str(), label.get("exclusive").and_then(Node::boolean)));
    let mut labels: Vec<(&str, Option<bool>)> = listed.collect();
    for holder in node_entries(root).chain(apps).chain(diagnosed) {
        labels.extend(holder.text_of("label").map(|label| (label, None)));
        for (name, amount) in holder.entries_of("resources") {
            if setup.resources.len() < 16 && setup.resources.iter().all(|(declared, _)| declared != name) {
                setup.resources.push((name.clone(), amount.location.clone()));
            }
        }
    }
    let mut seen = BTreeSet::from([""]);
    labels.retain(|(name, _)| seen.insert(name));
    setup.labels = labels
        .into_iter()
        .map(|(name, exclusive)| PartitionConfig { name: name.into(), exclusive: exclusive.unwrap_or(true) })
        .collect();
}
