//! The Jobs tab: submissions and faults at the moment on the clock, and what the scenario holds of them.

use std::rc::Rc;

use yarnscope_view::units::{clock, duration};
use yarnscope_view::{Frame, Overview};
use yarnscope_viewer::Handle;
use yarnscope_viewer::widgets::{choice, icon, icon_button, icons};
use yarnscope_workbench::{Action, Edit, Form, Nodes};
use yew::prelude::*;

use super::submit::Submit;
use super::{Tools, and_more, section};
use crate::state::{longest_wait, why_at};

const MOST_ROWS: usize = 50;
const STALL_MS: u64 = 60_000;

#[derive(PartialEq, Properties)]
pub struct JobsProps {
    pub tools: Tools,
    pub form: Rc<Form>,
    pub frame: Rc<Frame>,
    pub overview: Rc<Overview>,
}

#[component]
pub fn Jobs(JobsProps { tools, form, frame, overview }: &JobsProps) -> Html {
    let submit = html! { <Submit tools={tools.clone()} form={form.clone()} time_ms={frame.time_ms} /> };
    let row = |name: &str, summary: &str, label, removal| {
        html! { <li><p><b>{name}</b><span class="sum">{summary}</span></p>{icon_button("quiet small", label, icons::CROSS, tools.editing(removal))}</li> }
    };
    let apps = form.apps.iter().take(MOST_ROWS);
    let apps = html! {
        <>
            {callout(overview, &tools.handle)}
            <ul class="entries">
                {for apps.map(|app| row(&app.name, &app.summary, "Remove this application", Edit::RemoveApp { name: app.name.clone() }))}
            </ul>
            {and_more(form.apps.len(), MOST_ROWS)}
            if form.apps.is_empty() {
                <p class="sum">{"The scenario lists none."}</p>
            } else {
                <button type="button" class="link" onclick={tools.editing(Edit::RemoveAllApps)}>{"Remove all"}</button>
            }
        </>
    };
    let events = form.events.iter().enumerate().take(MOST_ROWS);
    let faults = html! {
        <>
            <Faults tools={tools.clone()} form={form.clone()} frame={frame.clone()} />
            <ul class="entries">
                {for events.map(|(index, event)| row(&clock(event.at_ms), &event.summary, "Remove this event", Edit::RemoveEvent { index }))}
            </ul>
            {and_more(form.events.len(), MOST_ROWS)}
        </>
    };
    html! {
        <>
            {section("Submit a job", submit)}
            {section("Applications", apps)}
            {section(&format!("Intervene at {}", clock(frame.time_ms)), faults)}
        </>
    }
}

fn callout(overview: &Overview, handle: &Handle) -> Html {
    let Some((app, time)) = longest_wait(overview) else {
        return Html::default();
    };
    let (handle, name) = (handle.clone(), app.name.clone());
    let onclick = move |_| why_at(&name, time).into_iter().for_each(|command| handle.send(command));
    html! {
        <p class="callout">
            {format!("{} waits longest, {} in all. ", app.name, duration(app.waited_ms))}
            <button type="button" class="link" {onclick}>{"See why"}{icon(icons::ARROW)}</button>
        </p>
    }
}

#[derive(PartialEq, Properties)]
struct FaultsProps {
    tools: Tools,
    form: Rc<Form>,
    frame: Rc<Frame>,
}

/// Offers the applications and nodes that are on screen, so that the viewer's search finds any other.
#[component]
fn Faults(FaultsProps { tools, form, frame }: &FaultsProps) -> Html {
    let picks = [use_state(String::new), use_state(String::new), use_state(String::new)];
    let row = |label,
               names: Vec<String>,
               pick: &UseStateHandle<String>,
               actions: &dyn Fn(usize, String) -> Vec<(&'static str, Action)>| {
        let chosen = names.iter().position(|name| *name == **pick).unwrap_or(0);
        let Some(name) = names.get(chosen).cloned() else { return Html::default() };
        let button = |(words, action): (&str, Action)| {
            html! { <button type="button" class="button" onclick={tools.editing(Edit::Event { at_ms: frame.time_ms, action })}>{words}</button> }
        };
        let (pick, options) = (pick.setter(), names.clone());
        html! {
            <div class="actions">
                {choice(label, options, chosen, Callback::from(move |index: usize| pick.set(names[index].clone())))}
                {for actions(chosen, name).into_iter().map(button)}
            </div>
        }
    };
    let apps = frame.apps.items.iter().filter(|app| !app.state.is_final()).map(|app| app.name.clone()).collect();
    let nodes = frame.nodes.items.iter().map(|node| node.name.clone()).collect();
    let kinds = form.nodes.iter().take(MOST_ROWS).map(|nodes| format!("A node like {}", nodes.name)).collect();
    html! {
        <div class="faults">
            {row("Application to disturb", apps, &picks[0], &|_, app| vec![
                ("Kill", Action::KillApp { app: app.clone() }),
                ("Stall its AM 1 min", Action::StallAm { app, for_ms: Some(STALL_MS) }),
            ])}
            {row("Node to fail", nodes, &picks[1], &|_, node| vec![
                ("Fail", Action::FailNode { node: node.clone(), at_once: true }),
                ("Fail unnoticed", Action::FailNode { node, at_once: false }),
            ])}
            {row("Kind of node to add", kinds, &picks[2], &|index, _| vec![
                ("Add", Action::AddNodes(Nodes { name: "added".to_owned(), count: 1, ..form.nodes[index].clone() })),
            ])}
        </div>
    }
}
