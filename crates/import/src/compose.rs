//! Joins what the sources say into one scenario, and states every guess that fills a gap.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::Release;
use yarnscope_core::config::QueueConfig;
use yarnscope_formats::findings::{Findings, quote};
use yarnscope_formats::hadoop::capacity::DOMINANT_CALCULATOR;
use yarnscope_formats::hadoop::conf_file::ConfFile;
use yarnscope_formats::hadoop::files::Files;
use yarnscope_formats::hadoop::properties::{FALLBACK, Properties, Property, PropertyFile, Role, STOCK};
pub(crate) use yarnscope_formats::hadoop::reader::last_part as short_name;
use yarnscope_formats::hadoop::{FAIR_SCHEDULER, Resolved, Setup, Strictness, Version};
use yarnscope_formats::settings::{self, CAPACITY_PREFIX, ROOT_QUEUES, capacity, cluster};
use yarnscope_formats::yaml::{self, Content, Map, Node};
use yarnscope_formats::{Location, Options, scenario};
use yarnscope_sim::Source;

use super::diagnostics::PastedDiagnostic;
use super::{AppEntry, Facts, NodeEntry, demo, rest, traces};
use crate::inputs::{Inputs, context};

const HADOOP_FLAG: &str = "--hadoop";

/// A source that names the release, as the cluster's `info` reply does. Given last, it outranks that reply.
pub fn hadoop_version(version: &str) -> yarnscope_formats::Source {
    let reply = serde_json::json!({"clusterInfo": {"resourceManagerVersion": version}});
    yarnscope_formats::Source::new(HADOOP_FLAG, reply.to_string())
}

pub(super) fn value<'a>(files: &'a Files, name: &str) -> Option<&'a str> {
    let mut properties = files.properties.iter().flat_map(|file| &file.properties);
    properties
        .rfind(|property| property.name == name && !property.value.trim().is_empty())
        .map(|property| property.value.as_str())
}

fn has_queues(files: &Files) -> bool {
    files.allocations.is_some() || value(files, ROOT_QUEUES).is_some()
}

/// Whether a whole `yarn-site.xml` was given, as opposed to changes to one.
pub(super) fn has_site_file(files: &Files) -> bool {
    let whole = files.properties.iter().filter(|file| file.role != Role::Overlay);
    whole.flat_map(|file| &file.properties).any(|property| property.conf_file == Some(ConfFile::Site))
}

fn is_fair(files: &Files) -> bool {
    value(files, cluster::SCHEDULER_CLASS.name)
        .map_or(files.allocations.is_some(), |class| class.contains("FairScheduler"))
}

/// Adds properties that every given one outranks.
pub(super) fn add_default_properties(files: &mut Files, properties: impl IntoIterator<Item = (String, String)>) {
    let properties =
        properties.into_iter().map(|(name, value)| Property::new(name, value, &Location::whole("assumed")));
    files.properties.insert(0, PropertyFile { role: Role::Site, properties: properties.collect() });
}

/// Joins the replies, and supplies what missing files would have said, where the other sources imply it.
pub(crate) fn complete_files(inputs: &mut Inputs) {
    let Inputs { files, facts, scenario, .. } = inputs;
    if std::mem::replace(&mut facts.is_complete, true) {
        return;
    }
    rest::assemble(facts);
    facts.log.take().into_iter().for_each(|log| log.replace(facts));
    choose_scheduler(files, facts);
    let has_settings = has_queues(files)
        || scenario.as_ref().is_some_and(|(_, root)| root.get("queues").or(root.get("files")).is_some());
    if let Some(pasted) = facts.pasted.take().filter(|_| facts.jobs.is_empty() && scenario.is_none()) {
        add_pasted_diagnostic(pasted, files, facts);
    } else if let Some(snapshot) = facts.snapshot.as_mut().filter(|_| has_settings) {
        snapshot.sources.insert(0, Source::Settings);
    }
    assume_minimum_allocation(files, facts);
    if has_queues(files) {
        return;
    }
    if let Some(allocations) = facts.reported_allocations.take() {
        files.allocations = Some(allocations);
        facts.assume("Queues are rebuilt from the scheduler's reply, with weights worked back from the steady shares. Bring fair-scheduler.xml for the real ones.");
    } else if let Some(mut reported) = facts.reported_queues.take() {
        reported.properties.retain(|property| value(files, &property.name).is_none());
        files.properties.push(reported);
        facts.assume("Queues are rebuilt from the scheduler's reply, which lacks mappings and the cluster-wide settings. Those have their defaults.");
    }
    let has_further = value(files, cluster::RESOURCE_TYPES.name).is_some()
        || facts
            .node_entries
            .iter()
            .map(|entry| &entry.size)
            .chain(facts.jobs.iter().flat_map(AppEntry::sizes))
            .any(|size| !size.further.is_empty());
    let is_shown = facts.snapshot.as_ref().is_some_and(|snapshot| snapshot.counts_vcores);
    if (has_further || is_shown)
        && scenario.is_none()
        && !is_fair(files)
        && value(files, capacity::CALCULATOR.name).is_none()
    {
        add_default_properties(files, [(capacity::CALCULATOR.name.to_owned(), DOMINANT_CALCULATOR.to_owned())]);
        facts.assume(
            "The figures count more than memory, so the calculator is taken to be the DominantResourceCalculator.",
        );
    }
}

/// A reply or a diagnostic shows which scheduler runs, and outranks the configuration files.
fn choose_scheduler(files: &mut Files, facts: &mut Facts) {
    let Some(runs_fair) = facts.replies.is_fair else { return };
    let had_others = if runs_fair { value(files, ROOT_QUEUES).is_some() } else { is_fair(files) };
    let is_of_other =
        |name: &str| name == cluster::SCHEDULER_CLASS.name || (runs_fair && name.starts_with(CAPACITY_PREFIX));
    if had_others || runs_fair != is_fair(files) {
        files.properties.iter_mut().for_each(|file| file.properties.retain(|property| !is_of_other(&property.name)));
        files.properties.retain(|file| !file.properties.is_empty());
        files.allocations.take_if(|_| !runs_fair);
        add_default_properties(
            files,
            runs_fair.then(|| (cluster::SCHEDULER_CLASS.name.to_owned(), FAIR_SCHEDULER.to_owned())),
        );
    }
    if had_others {
        let [runs, other] = if runs_fair { ["Fair", "Capacity"] } else { ["Capacity", "Fair"] };
        facts.assume(format!(
            "The ResourceManager runs the {runs}Scheduler, so the {other}Scheduler's settings are passed over."
        ));
    }
}

/// Adds the application of a pasted diagnostic. The settings count as known only if its queue is certain.
fn add_pasted_diagnostic(pasted: PastedDiagnostic, files: &Files, facts: &mut Facts) {
    let queues = if has_queues(files) { resolve(&Map::new().node(), files).1.queues } else { Vec::new() };
    let leaves: Vec<_> = queues.iter().filter(|queue| queue.leaf).map(|queue| queue.path.as_str()).collect();
    let named = |name: &str| leaves.iter().find(|&&path| path == name || short_name(path) == name).copied();
    let certain = pasted.queue.as_deref().map_or(leaves.first().copied().filter(|_| leaves.len() == 1), named);
    let guess = named("default").or(leaves.first().copied()).unwrap_or("your-queue");
    let queue = certain.or(pasted.queue.as_deref()).unwrap_or(guess).to_owned();
    if pasted.queue.is_none() && certain.is_none() {
        facts.assume(format!("The message does not name the queue, so {queue} stands for it."));
    }
    (facts.reported_queues, facts.reported_allocations) = (None, None);
    pasted.add_to(&queue, facts);
    facts.snapshot.iter_mut().for_each(|snapshot| snapshot.sources.extend(certain.map(|_| Source::Settings)));
}

/// The minimum allocation divides every container's size.
fn assume_minimum_allocation(files: &mut Files, facts: &mut Facts) {
    let (setting, step) =
        (cluster::MINIMUM_MB, facts.snapshot.as_ref().map_or(i64::MAX, |snapshot| snapshot.memory_step));
    // A `yarn-site.xml` that does not set it leaves the default.
    if step < setting.default_value() && value(files, setting.name).is_none() && !has_site_file(files) {
        add_default_properties(files, [(setting.name.to_owned(), step.to_string())]);
        facts
            .assume(format!("No source sets {}, so it is taken to be {step}, which divides every size.", setting.name));
    }
}

/// Takes from the scenario whatever the other sources give anew. Its `conf` would otherwise outrank them.
pub(crate) fn drop_overridden_sections(inputs: &mut Inputs) {
    complete_files(inputs);
    let Inputs { files, facts, scenario: Some((_, root)), .. } = inputs else { return };
    embed_configuration(root, &Files::default());
    let has_queues = has_queues(files);
    let is_replaced = |name: &str| {
        let is_of_scheduler = name.starts_with(CAPACITY_PREFIX) || name == cluster::SCHEDULER_CLASS.name;
        has_queues && is_of_scheduler || value(files, name).is_some()
    };
    let conf = root.entries_of("conf").iter().filter(|(name, _)| !is_replaced(name)).cloned().collect();
    root.set("conf", Map(conf).node());
    let (has_nodes, has_jobs) = (!facts.node_entries.is_empty(), !facts.lacks_workload());
    let of_the_moment = [("snapshot", has_jobs), ("reported", has_jobs), ("events", facts.has_all_apps)];
    let given = [("queues", has_queues), ("files", has_queues), ("nodes", has_nodes), ("apps", has_jobs)];
    for (key, is_given) in given.into_iter().chain(of_the_moment) {
        if is_given {
            root.remove(key);
        }
    }
}

/// The scenario to read beside `inputs.files`, and the text of one that includes those.
pub(crate) fn compose(inputs: &mut Inputs, report: &mut Findings) -> (Node, String) {
    complete_files(inputs);
    let Inputs { files, facts, scenario, readings, is_workload_made_up } = inputs;
    let mut root = match scenario.take() {
        Some((_, root)) => root,
        None => {
            *is_workload_made_up = facts.lacks_workload();
            fill_gaps(files, facts, report);
            let names: Vec<&str> = readings
                .iter()
                .filter_map(|reading| reading.file.rsplit(['/', '\\']).next())
                .filter(|&name| name != HADOOP_FLAG)
                .collect();
            let title = if names == ["-"] { "Your files".to_owned() } else { names.join(", ") };
            let never_ends =
                |job: &AppEntry| job.groups.is_empty() || job.groups.iter().any(|group| group.duration.is_none());
            let until = facts.jobs.iter().all(never_ends).then_some("5m");
            Map::new().with("version", 1).with("title", title).with_some("until", until).node()
        }
    };
    facts.hadoop.iter().for_each(|version| root.set("hadoop", version.clone()));
    facts.seed.iter().for_each(|seed| root.set("seed", yaml::scalar(seed)));
    assume_fallbacks(&root, files, facts);
    append(&mut root, "assumptions", facts.assumptions.iter().map(yaml::scalar), false);
    for label in &facts.non_exclusive_labels {
        let mut labels = root.remove("labels").unwrap_or(Map::new().node());
        labels.set(label, Map::new().with("exclusive", false).node());
        root.set("labels", labels);
    }
    // A reply of half a million applications is held in one form at a time.
    let Facts { node_entries, jobs, events, reported, snapshot, lists_nodes, app_names, .. } = std::mem::take(facts);
    facts.app_names = app_names;
    append(&mut root, "nodes", node_entries.into_iter().map(|entry| entry.node()), lists_nodes);
    append(&mut root, "apps", jobs.into_iter().map(|job| job.node()), lists_nodes);
    append(&mut root, "events", events.into_iter(), false);
    append(&mut root, "reported", reported.into_iter(), false);
    snapshot.iter().for_each(|snapshot| root.set("snapshot", snapshot.node()));
    let given = embed_configuration(&mut root, files);
    let text = yaml::write::document(&root);
    CONFIGURATION.iter().for_each(|key| drop(root.remove(key)));
    given.into_iter().for_each(|(key, value)| root.set(key, value));
    (root, text)
}

/// States each `${env.…}` that took its default, since the written scenario holds only the resulting value.
fn assume_fallbacks(root: &Node, files: &Files, facts: &mut Facts) {
    let mut properties = files.properties.iter().flat_map(|file| &file.properties);
    if properties.any(|property| property.value.contains("${env.")) {
        let mut findings = Findings::default();
        resolve(root, files).0.properties.substituted(settings::bears_on_scheduling, &mut findings);
        for note in findings.into_diagnostics().iter().filter(|finding| finding.message.starts_with(FALLBACK)) {
            facts.assume(format!("T{}.", &note.message[1..]));
        }
    }
}

fn append(root: &mut Node, key: &str, items: impl Iterator<Item = Node>, even_if_empty: bool) {
    let mut items = items.peekable();
    if items.peek().is_some() || even_if_empty {
        let present = match root.remove(key).map(|list| list.content) {
            Some(Content::List(present)) => present.into_vec(),
            _ => Vec::new(),
        };
        root.set(key, yaml::list(present.into_iter().chain(items)));
    }
}

fn fill_gaps(files: &mut Files, facts: &mut Facts, report: &mut Findings) {
    if !has_queues(files) && !is_fair(files) {
        assume_queues(files, facts);
    }
    assume_maximum_allocation(files, facts);
    let resolved = resolve(&Map::new().node(), files).1;
    let leaves = demo::leaves(&resolved);
    if facts.node_entries.is_empty() && !facts.lists_nodes && !facts.hosts.is_empty() {
        let size = traces::sls_node(facts);
        facts.node_entries =
            facts.hosts.values().map(|host| NodeEntry { size: size.clone(), ..host.clone() }).collect();
        facts.assume("No source lists the nodes, so the cluster is the hosts on which the tasks ran.");
    } else if facts.node_entries.is_empty() && !facts.lists_nodes {
        demo::cluster(&resolved.config, &leaves, facts);
    }
    if facts.lacks_workload() {
        demo::workload(&resolved.config, &leaves, facts);
        files.allocations.iter_mut().for_each(|file| demo::admit_users(file, facts));
    } else if resolved.config.capacity().is_some_and(|capacity| capacity.mappings.is_empty()) {
        warn_of_unknown_queues(&resolved, &facts.jobs, report);
    }
    facts.lists_nodes = true;
}

/// The queues that the applications name, with a share of every label.
fn assume_queues(files: &mut Files, facts: &mut Facts) {
    let mut own: Vec<(String, String)> = Vec::new();
    let mut shares: BTreeMap<String, Vec<(String, f64)>> = BTreeMap::new();
    let mut labels: BTreeSet<&String> = facts.node_entries.iter().filter_map(|entry| entry.label.as_ref()).collect();
    labels.extend(facts.jobs.iter().filter_map(|job| job.label.as_ref()).filter(|label| !label.is_empty()));
    let assumption = if !facts.jobs.is_empty() {
        let paths: BTreeSet<&str> = facts.jobs.iter().map(|job| job.queue.trim_start_matches("root.")).collect();
        for path in paths {
            let mut parent = "root".to_owned();
            for name in path.split('.').take(yarnscope_formats::limits::QUEUE_DEPTH) {
                let siblings = shares.entry(parent.clone()).or_default();
                siblings.extend(siblings.iter().all(|(known, _)| known != name).then(|| (name.to_owned(), 0.0)));
                parent = format!("{parent}.{name}");
            }
        }
        for siblings in shares.values_mut() {
            let share = 100.0 / siblings.len() as f64;
            siblings.iter_mut().for_each(|(_, own)| *own = share);
        }
        let version = facts.hadoop.as_ref().and_then(|version| Version::read(version, &mut Findings::default()));
        let unlimited = if version.unwrap_or_default().release() >= Release::V3_4 { "-1" } else { "100000" };
        own.extend([
            ("user-limit-factor".into(), unlimited.into()),
            ("maximum-am-resource-percent".into(), "0.5".into()),
        ]);
        "No source configures the queues, so those that the applications name get equal guarantees, no user limit, and half for AMs."
    } else {
        shares.insert("root".into(), vec![("default".into(), 100.0)]);
        "No source configures the queues, so there is only Hadoop's stock one, root.default."
    };
    for (parent, children) in &shares {
        own.push((
            format!("{parent}.queues"),
            children.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(","),
        ));
        for (name, share) in children {
            let keys =
                labels.iter().map(|label| settings::queue::LABEL_CAPACITY.named(label)).chain(["capacity".to_owned()]);
            own.extend(keys.map(|key| (format!("{parent}.{name}.{key}"), (*share as f32).to_string())));
        }
    }
    add_default_properties(files, own.into_iter().map(|(key, value)| (format!("{CAPACITY_PREFIX}{key}"), value)));
    // The answer to a pasted diagnostic does not depend on these queues.
    if facts.snapshot.as_ref().is_none_or(|snapshot| !snapshot.sources.is_empty()) {
        facts.assume(assumption);
    }
}

/// Without `yarn-site.xml`, a container that really ran or a queue's own maximum shows that the
/// cluster's maximum is above Hadoop's default.
fn assume_maximum_allocation(files: &mut Files, facts: &mut Facts) {
    let sizes = || facts.jobs.iter().flat_map(AppEntry::sizes);
    let largest = [sizes().map(|size| size.memory).max(), sizes().map(|size| size.vcores).max()];
    for (setting, largest) in [cluster::MAXIMUM_MB, cluster::MAXIMUM_VCORES].into_iter().zip(largest) {
        let of_queues = (files.properties.iter().flat_map(|file| &file.properties))
            .filter(|property| {
                property.name.starts_with(CAPACITY_PREFIX) && short_name(&property.name) == short_name(setting.name)
            })
            .filter_map(|property| property.value.trim().parse::<i32>().ok().map(i64::from));
        let needed = of_queues.chain(largest).max().filter(|&needed| needed > setting.default_value());
        if let Some(needed) = needed.filter(|_| value(files, setting.name).is_none()) {
            add_default_properties(files, [(setting.name.to_owned(), needed.to_string())]);
            facts.assume(format!(
                "No source sets {}, so it is taken to be {needed}, the largest that occurs.",
                setting.name
            ));
        }
    }
}

fn warn_of_unknown_queues(resolved: &Resolved, jobs: &[AppEntry], report: &mut Findings) {
    let mut known: BTreeSet<&str> =
        resolved.queues.iter().flat_map(|queue| [queue.path.as_str(), short_name(&queue.path)]).collect();
    for job in jobs.iter().filter(|job| job.location.line > 0) {
        let parent_is_known =
            job.queue.rsplit_once('.').is_some_and(|(parent, _)| parent != "root" && known.contains(parent));
        if !parent_is_known && known.insert(&job.queue) {
            report.warn(
                &job.location,
                format!("the configuration has no queue {}, so its applications will be rejected", quote(&job.queue)),
            );
        }
    }
}

/// Reads the configuration and drops the findings, which are reported when the scenario is read.
fn resolve(root: &Node, files: &Files) -> (Setup, Resolved) {
    let setup = scenario::setup::read(root, None, context(files, &Options::default()), &mut Findings::default());
    let resolved = setup.resolve(Strictness::Lenient, &mut Findings::default());
    (setup, resolved)
}

const CONFIGURATION: [&str; 3] = ["queues", "conf", "files"];

/// Makes the files' scheduling properties the scenario's own `queues` and `conf`, and gives the keys that it replaced.
fn embed_configuration(root: &mut Node, files: &Files) -> Vec<(&'static str, Node)> {
    let (setup, resolved) = resolve(root, files);
    let mut properties = setup.properties.substituted(settings::bears_on_scheduling, &mut Findings::default());
    properties.retain(|property| super::needed_value(&property.name, &property.value).is_some());
    let tree =
        resolved.config.capacity().map_or(Map::new(), |capacity| queues(&capacity.root, "root", &mut properties));
    let own = properties.iter().filter(|property| *property.location.file != *STOCK);
    let conf = own.fold(Map::new(), |conf, property| conf.with(&property.name, &property.value));
    let allocations = setup.allocations.map(|file| yaml::literal(file.document.text));
    let inline =
        allocations.into_iter().fold(Map::new(), |inline, text| inline.with_nonempty("fair-scheduler.xml", text));

    let written = Map::new()
        .with_nonempty("queues", tree.node())
        .with_nonempty("conf", conf.node())
        .with_nonempty("files", inline.node());
    let given = CONFIGURATION.iter().filter_map(|&key| Some((key, root.remove(key)?))).collect();
    if let Content::Map(entries) = &mut root.content {
        entries.extend(written.0);
        entries.sort_by_key(|(key, _)| scenario::schema::SCENARIO.keys.iter().position(|known| known.name == key));
    }
    given
}

/// Moves the settings of a parent's children out of `properties`.
fn queues(parent: &QueueConfig, path: &str, properties: &mut Properties) -> Map {
    let mut children = Map::new();
    for child in &parent.children {
        properties.remove(&format!("{CAPACITY_PREFIX}{path}.queues"));
        let path = format!("{path}.{}", child.name);
        let below = queues(child, &path, properties);
        let own = properties
            .under(&format!("{CAPACITY_PREFIX}{path}."))
            .into_iter()
            .filter(|(key, _)| *key != "queues" && settings::find_for_queue(key).is_some());
        let mut own: Vec<(String, Property)> = own.map(|(key, property)| (key.to_owned(), property.clone())).collect();
        own.sort_by_key(|(key, _)| {
            settings::queue::SETTINGS.iter().position(|setting| setting.capture(key).is_some()).unwrap_or(usize::MAX)
        });
        own.iter().for_each(|(_, property)| properties.remove(&property.name));
        let settings = own.iter().fold(Map::new(), |settings, (key, property)| settings.with(key, &property.value));
        children.0.push((child.name.to_string(), settings.with_nonempty("queues", below.node()).node()));
    }
    children
}
