//! A scenario as sliders and fields.

use std::collections::BTreeMap;

use yarnscope_core::behaviour::Behaviour;
use yarnscope_core::{PartitionId, ResourceManager};
use yarnscope_formats::scenario::behaviour;
use yarnscope_formats::schema::Type;
use yarnscope_formats::yaml::Node;
use yarnscope_formats::{parse_size, parse_time, settings};

use crate::edit::{Editor, GPU, Section};
use crate::setting::{BEHAVIOUR, CALCULATOR, CAPACITY, FAIR_PREEMPTION, MONITOR, Settings};
use crate::{AppForm, Control, Draft, EventForm, Field, Form, Nodes, QueueForm, Result};

pub fn form(draft: &Draft) -> Result<Form> {
    let loaded = draft.load()?;
    let editor = Editor::open(draft, &loaded)?;
    let rm = ResourceManager::new(loaded.scenario.config.clone());
    let queues = rm.queues().into_iter().skip(1).map(|queue| {
        let view = rm.queue(queue, PartitionId::DEFAULT);
        let fields =
            if editor.is_fair { fair_fields } else { capacity_fields }(&editor.settings, &view.path, view.leaf);
        QueueForm { path: view.path.to_string(), leaf: view.leaf, fields }
    });
    let events = editor.document.get(&editor.place_of("events")).map_or(&[][..], Node::items);
    Ok(Form {
        is_fair: editor.is_fair,
        until_ms: loaded.scenario.until,
        nodes: nodes(&editor),
        settings: cluster_fields(&editor),
        behaviour: behaviour_fields(&loaded.scenario.config.behaviour).collect(),
        queues: queues.collect(),
        apps: merged(&editor, Section::Apps).iter().map(app).collect(),
        events: events.iter().map(event).collect(),
    })
}

/// An entry's name, and its scalars with the variant's laid over them.
type Merged<'a> = (&'a str, BTreeMap<&'a str, &'a str>);

fn merged(editor: &Editor, section: Section) -> Vec<Merged<'_>> {
    let (mut entries, mut positions): (Vec<Merged>, _) = (Vec::new(), BTreeMap::new());
    for entry in editor.entries(section) {
        let name = section.name_of(entry);
        let position = *positions.entry(name).or_insert_with(|| {
            entries.push((name, BTreeMap::new()));
            entries.len() - 1
        });
        let keys = &mut entries[position].1;
        keys.extend(entry.fields().filter_map(|(key, value)| Some((key, value.text()?))));
        keys.extend(entry.get("resources").and_then(|resources| Some((GPU, resources.text_of(GPU)?))));
        keys.extend(
            entry
                .items_of("tasks")
                .first()
                .map(|group| ("exit-delay", group.text_of("exit-delay").unwrap_or_default())),
        );
    }
    entries
}

pub fn nodes(editor: &Editor) -> Vec<Nodes> {
    let nodes = |(name, keys): Merged| Nodes {
        name: name.into(),
        count: keys.get("count").and_then(|count| count.parse().ok()).unwrap_or(1),
        memory_mb: keys.get("memory").and_then(|size| parse_size(size).ok()).unwrap_or(0),
        vcores: keys.get("vcores").and_then(|vcores| vcores.parse().ok()).unwrap_or(8),
        gpus: keys.get(GPU).and_then(|gpus| gpus.parse().ok()).unwrap_or(0),
        label: keys.get("label").map(ToString::to_string),
    };
    merged(editor, Section::Nodes).into_iter().map(nodes).collect()
}

fn app((name, keys): &Merged) -> AppForm {
    let or = |key, default| keys.get(key).copied().unwrap_or(default);
    let copies = keys.get("count").map(|count| format!("{count} × ")).unwrap_or_default();
    let start = match keys.get("launched-by") {
        Some(launcher) => format!("launched by {launcher}"),
        None if or("running", "") == "true" => "already running".into(),
        None => format!("at {}", or("at", "0s")),
    };
    AppForm {
        name: name.to_string(),
        summary: format!("{copies}in {} as {}, {start}", or("queue", "default"), or("user", "user")),
        exit_delay: keys.get("exit-delay").map(ToString::to_string),
    }
}

fn event(event: &Node) -> EventForm {
    let words = event.fields().filter(|(key, _)| *key != "at").map(|(key, value)| {
        let names: Vec<&str> =
            value.items().iter().chain([value]).filter_map(Node::text).chain(value.text_of("name")).collect();
        if names == ["true"] { key.into() } else { format!("{key} {}", names.join(", ")).trim_end().to_owned() }
    });
    let at_ms = event.text_of("at").and_then(|at| parse_time(at).ok()).unwrap_or(0);
    EventForm { at_ms, summary: words.collect::<Vec<_>>().join(", ") }
}

/// A value that a slider cannot show, such as a weight or -1, gets a text field.
fn field(settings: &Settings, property: String, label: &str, help: &str, control: Control) -> Field {
    let value = settings.in_force(&property).to_owned();
    let control = match control {
        Control::Slider { min, max, .. }
            if !settings.number(&property).is_some_and(|value| (min..=max).contains(&value)) =>
        {
            Control::Text
        }
        control => control,
    };
    Field {
        is_set: settings.written(&property).is_some(),
        property,
        label: label.into(),
        help: help.into(),
        value,
        control,
    }
}

fn slider(min: f64, max: f64, step: f64) -> Control {
    Control::Slider { min, max, step }
}

fn capacity_fields(settings: &Settings, path: &str, is_leaf: bool) -> Vec<Field> {
    let keys = [
        ("capacity", "Guarantee, %", slider(0.0, 100.0, 1.0)),
        ("maximum-capacity", "Maximum, %", slider(0.0, 100.0, 1.0)),
        ("user-limit-factor", "User limit factor", slider(0.1, 10.0, 0.1)),
        ("minimum-user-limit-percent", "Least for a user, %", slider(1.0, 100.0, 1.0)),
        ("maximum-am-resource-percent", "Share for AMs", slider(0.0, 1.0, 0.01)),
        ("max-parallel-apps", "Most running applications", Control::Text),
    ];
    let fields = keys.into_iter().filter_map(|(key, label, control)| {
        let setting =
            settings::find_for_queue(key).filter(|setting| is_leaf || setting.scope != settings::Scope::Leaf)?;
        Some(field(settings, format!("{CAPACITY}{path}.{key}"), label, setting.help, control))
    });
    fields.collect()
}

fn fair_fields(settings: &Settings, path: &str, is_leaf: bool) -> Vec<Field> {
    let tags = [
        ("weight", "Weight", "Its share of the parent, against its siblings' weights.", slider(0.0, 10.0, 0.1)),
        ("minResources", "Minimum", "Served first up to this, such as 4096 mb, 4 vcores.", Control::Text),
        ("maxResources", "Maximum", "Such as 8192 mb, 8 vcores, or 50%.", Control::Text),
        ("maxRunningApps", "Most running applications", "Further ones wait in ACCEPTED.", Control::Text),
        ("maxAMShare", "Share for AMs", "Of the queue's fair share. -1 is no limit.", slider(0.0, 1.0, 0.01)),
        ("fairSharePreemptionTimeout", "Preempt after, s", "How long it may starve before it preempts.", Control::Text),
    ];
    let tags = tags.into_iter().filter(|(tag, ..)| is_leaf || !matches!(*tag, "maxAMShare" | "minResources"));
    tags.map(|(tag, label, help, control)| field(settings, format!("{path}.{tag}"), label, help, control)).collect()
}

fn cluster_fields(editor: &Editor) -> Vec<Field> {
    let class = |name| format!("org.apache.hadoop.yarn.util.resource.{name}ResourceCalculator");
    let calculators = vec![(class("Default"), "Memory only".into()), (class("Dominant"), "Memory and vcores".into())];
    let names = [
        Some((if editor.is_fair { FAIR_PREEMPTION } else { MONITOR }, "Preemption", Control::Switch)),
        (!editor.is_fair).then_some((CALCULATOR, "What counts", Control::Choice(calculators))),
        Some(("yarn.scheduler.minimum-allocation-mb", "Smallest container, MB", Control::Text)),
        Some(("yarn.scheduler.maximum-allocation-mb", "Largest container, MB", Control::Text)),
        Some(("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "Node heartbeat, ms", Control::Text)),
    ];
    let fields = names.into_iter().flatten().map(|(name, label, control)| {
        let help = settings::find(name).map_or("", |setting| setting.help);
        let field = field(&editor.settings, name.into(), label, help, control);
        if name == CALCULATOR && !field.is_set { Field { value: class("Default"), ..field } } else { field }
    });
    fields.collect()
}

/// The switches that the tickets turn on.
fn behaviour_fields(present: &Behaviour) -> impl Iterator<Item = Field> {
    behaviour::switches(present).zip(behaviour::switches(&Behaviour::default()).collect::<Vec<_>>()).map(
        |((key, value), (_, default))| {
            let names = if let Type::Choice(names) = key.value { names } else { &[] };
            let label = |name: &str| if name == default { format!("{name} (3.4)") } else { name.into() };
            Field {
                property: format!("{BEHAVIOUR}{}", key.name),
                label: key.help.trim_end_matches('.').into(),
                help: String::new(),
                value: value.into(),
                is_set: value != default,
                control: Control::Choice(names.iter().map(|&name| (name.into(), label(name))).collect()),
            }
        },
    )
}
