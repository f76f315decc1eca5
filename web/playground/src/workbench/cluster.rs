//! The Cluster tab: nodes, queues and settings as sliders and fields.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yarnscope_formats::{format_size, format_time, parse_size};
use yarnscope_viewer::widgets::{choice, icon_button, icons};
use yarnscope_workbench::{AppForm, Control, Edit, Field, Form, Nodes, QueueForm};
use yew::prelude::*;

use super::entry::{Entry, optional_time, value_of, whole_number};
use super::{Tools, and_more, section};
use crate::state::Act;

const MOST_ROWS: usize = 20;
/// So many queues are all unfolded.
const FEW_QUEUES: usize = 3;

#[derive(PartialEq, Properties)]
pub struct ClusterProps {
    pub tools: Tools,
    pub form: Rc<Form>,
}

#[component]
pub fn Cluster(ClusterProps { tools, form }: &ClusterProps) -> Html {
    let search = use_state(String::new);
    let found: Vec<_> = form.queues.iter().filter(|queue| queue.path.contains(search.trim())).collect();
    let unfolded = found.len() <= FEW_QUEUES;
    let (value, setter) = (String::clone(&search), search.setter());
    let queues = html! {
        <>
            if form.queues.len() > MOST_ROWS {
                <input type="search" {value} placeholder="Find queues" aria-label="Find queues to adjust"
                    oninput={move |event: InputEvent| setter.set(value_of(&event))} />
            }
            <div>{for found.iter().take(MOST_ROWS).map(|own| queue(tools, own, unfolded))}</div>
            {and_more(found.len(), MOST_ROWS)}
        </>
    };
    let until = committing(tools, "Run until", |text| Ok(Edit::Until { time_ms: optional_time(text)? }));
    let settings = html! {
        <div class="rows">
            {for form.settings.iter().map(|field| setting(tools, field, ""))}
            {for form.apps.iter().take(MOST_ROWS).filter_map(|app| exit_delay(tools, app))}
            <div class="row">
                <span>{"Run until"}</span>
                <Entry label="Run until" value={form.until_ms.map(format_time).unwrap_or_default()} placeholder="idle" on_commit={until} />
            </div>
        </div>
    };
    let behaviour =
        html! { <div class="rows behaviour">{for form.behaviour.iter().map(|field| setting(tools, field, ""))}</div> };
    html! {
        <>
            {section("Nodes", nodes(tools, &form.nodes))}{section("Queues", queues)}{section("Whole cluster", settings)}
            {section("Old releases and proposals", behaviour)}
        </>
    }
}

fn exit_delay(tools: &Tools, app: &AppForm) -> Option<Html> {
    let (name, label) = (app.name.clone(), format!("Exit delay of {}", app.name));
    let on_commit = committing(tools, &label, move |text| {
        Ok(Edit::ExitDelay { name: name.clone(), delay_ms: optional_time(text)? })
    });
    Some(html! {
        <div class="row">
            <span title="From a kill order until a task's process is gone.">{&label}</span>
            <Entry {label} value={app.exit_delay.clone()?} placeholder="1 heartbeat" {on_commit} />
        </div>
    })
}

/// A handler that makes a field's text into an edit, or says why it cannot.
fn committing(tools: &Tools, label: &str, edit: impl Fn(&str) -> Result<Edit, String> + 'static) -> Callback<String> {
    let label = label.to_owned();
    tools.act.reform(move |text: String| match edit(&text) {
        Ok(edit) => Act::Edit(vec![edit]),
        Err(cause) => Act::Refuse(format!("{label}: {cause}.")),
    })
}

fn nodes(tools: &Tools, all: &[Nodes]) -> Html {
    type Change = fn(Nodes, &str) -> Result<Nodes, String>;
    let row = |nodes: &Nodes| {
        let cell = |what: &str, value: String, change: Change| {
            let (label, nodes) = (format!("{what} of {}", nodes.name), nodes.clone());
            let on_commit = committing(tools, &label, move |text| change(nodes.clone(), text).map(Edit::Nodes));
            html! { <td><Entry {label} {value} {on_commit} /></td> }
        };
        html! {
            <tr key={nodes.name.as_str()}>
                <th scope="row">{&nodes.name}</th>
                {cell("Count", nodes.count.to_string(), |nodes, text| Ok(Nodes { count: whole_number(text)?, ..nodes }))}
                {cell("Memory", format_size(nodes.memory_mb), |nodes, text| Ok(Nodes { memory_mb: parse_size(text)?, ..nodes }))}
                {cell("Vcores", nodes.vcores.to_string(), |nodes, text| Ok(Nodes { vcores: whole_number(text)?, ..nodes }))}
                {cell("GPUs", nodes.gpus.to_string(), |nodes, text| Ok(Nodes { gpus: whole_number(text)?, ..nodes }))}
                {cell("Label", nodes.label.clone().unwrap_or_default(), |nodes, text| {
                    Ok(Nodes { label: (!text.is_empty()).then(|| text.to_owned()), ..nodes })
                })}
                <td>{icon_button("quiet small", "Remove these nodes", icons::CROSS, tools.editing(Edit::RemoveNodes { name: nodes.name.clone() }))}</td>
            </tr>
        }
    };
    let mut names = (all.len() + 1..).map(|number| format!("kind{number}-"));
    let name = names.find(|name| all.iter().all(|nodes| nodes.name != *name)).unwrap_or_default();
    let more = Edit::Nodes(Nodes { name, count: 2, memory_mb: 16 << 10, vcores: 8, gpus: 0, label: None });
    html! {
        <>
            <table class="nodes">
                <thead><tr>{for ["Name", "Count", "Memory", "Vcores", "GPUs", "Label"].map(|name| html! { <th>{name}</th> })}<td /></tr></thead>
                <tbody>{for all.iter().take(MOST_ROWS).map(row)}</tbody>
            </table>
            {and_more(all.len(), MOST_ROWS)}
            <button type="button" class="link" onclick={tools.editing(more)}>{"Add another kind of node"}</button>
        </>
    }
}

fn queue(tools: &Tools, queue: &QueueForm, open: bool) -> Html {
    let first = queue.fields.first().map(|field| match field.label.strip_suffix(", %") {
        Some(name) if field.value.parse::<f64>().is_ok() => format!("{name} {}%", field.value),
        name => format!("{} {}", name.unwrap_or(&field.label), field.value),
    });
    html! {
        <details key={queue.path.as_str()} class="queue" {open}>
            <summary><b>{&queue.path}</b><span class="sum">{first}</span></summary>
            <div class="rows">{for queue.fields.iter().map(|field| setting(tools, field, &queue.path))}</div>
        </details>
    }
}

fn setting(tools: &Tools, field: &Field, owner: &str) -> Html {
    let property = field.property.clone();
    let set = tools.act.reform(move |value: String| {
        Act::Edit(vec![Edit::Set { property: property.clone(), value: (!value.is_empty()).then_some(value) }])
    });
    let label = if owner.is_empty() { field.label.clone() } else { format!("{} of {owner}", field.label) };
    let value = field.value.clone();
    let control = match &field.control {
        &Control::Slider { min, max, step } => {
            html! { <Entry {label} {value} slider={[min, max, step]} on_commit={set} /> }
        }
        Control::Text => html! { <Entry {label} {value} placeholder="none" on_commit={set} /> },
        Control::Switch => {
            let onchange =
                set.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked().to_string());
            html! { <input type="checkbox" role="switch" aria-label={label} checked={value.eq_ignore_ascii_case("true")} {onchange} /> }
        }
        Control::Choice(choices) => {
            let (values, labels): (Vec<_>, Vec<_>) = choices.iter().cloned().unzip();
            let chosen = values.iter().position(|own| *own == value).unwrap_or(0);
            choice(label, labels, chosen, set.reform(move |index: usize| values[index].clone()))
        }
    };
    html! {
        <div class={classes!("row", field.is_set.then_some("is-set"))}>
            <span title={format!("{}\n{}", field.property, field.help)}>{&field.label}</span>{control}
        </div>
    }
}
