//! The workbench beside the viewer: the reader's files, forms, the editor, questions and fixes.

mod ask;
mod charts;
mod cluster;
mod editor;
mod entry;
mod fix;
mod jobs;
mod review;
mod submit;

use std::rc::Rc;

use web_sys::HtmlElement;
use yarnscope_view::{Failure, File, Frame, Overview, RunId};
use yarnscope_viewer::Handle;
use yarnscope_viewer::widgets::{failure_notice, icon_button, icons};
use yarnscope_workbench::{Draft, Edit, Form};
use yew::prelude::*;

use crate::latest::use_latest;
use crate::services::{GetForm, WorkbenchClient};
use crate::state::{Act, Kept};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Files,
    Cluster,
    Jobs,
    Yaml,
    Ask,
    Fix,
}

const TABS: [(Tab, &str); 6] = [
    (Tab::Files, "Files"),
    (Tab::Cluster, "Cluster"),
    (Tab::Jobs, "Jobs"),
    (Tab::Yaml, "YAML"),
    (Tab::Ask, "Ask"),
    (Tab::Fix, "Fix"),
];

/// What every tab works with.
#[derive(Clone, PartialEq)]
pub struct Tools {
    pub draft: Rc<Draft>,
    pub opened_files: Rc<[File]>,
    pub workbench: WorkbenchClient,
    pub handle: Handle,
    /// Which of the viewer's runs is the draft's.
    pub run: RunId,
    pub act: Callback<Act>,
}

impl Tools {
    fn draft(&self) -> Draft {
        Draft::clone(&self.draft)
    }

    /// A handler that makes this edit.
    fn editing<E: 'static>(&self, edit: Edit) -> Callback<E> {
        self.act.reform(move |_| Act::Edit(vec![edit.clone()]))
    }
}

#[derive(PartialEq, Properties)]
pub struct WorkbenchProps {
    pub tools: Tools,
    /// It stays mounted while closed, so that half-filled forms and found fixes stay too.
    pub tab: Option<Tab>,
    pub frame: Rc<Frame>,
    pub overview: Rc<Overview>,
    pub refusal: Option<Failure>,
    pub refusals: u32,
    /// An application to fix, with a number that is new each time.
    pub to_fix: Option<(u32, String)>,
    pub kept: Kept,
}

#[component]
pub fn Workbench(props: &WorkbenchProps) -> Html {
    let WorkbenchProps { tools, frame, overview, tab, .. } = props;
    let visited = use_mut_ref(Vec::new);
    let is_new = tab.filter(|tab| !visited.borrow().contains(tab));
    visited.borrow_mut().extend(is_new);
    let in_use = !visited.borrow().is_empty();
    let workbench = tools.workbench.clone();
    let form = use_latest(in_use.then(|| tools.draft.clone()), |draft| async move {
        Some(workbench.call(GetForm { draft: Draft::clone(&*draft?) }).await.map(Rc::<Form>::from))
    });
    let form = form.value.as_deref().cloned().flatten();
    let strip = use_node_ref();
    use_effect_with((strip.clone(), *tab), |(strip, _)| {
        let chosen = strip.cast::<HtmlElement>().and_then(|strip| strip.query_selector("[aria-selected=true]").ok()?);
        let _ = chosen.map(|chosen| wasm_bindgen::JsCast::unchecked_into::<HtmlElement>(chosen).focus());
    });

    let revision = entry::Revision { form: form.clone().and_then(Result::ok), refusals: props.refusals };
    let content = |own: Tab| {
        let (tools, frame, overview) = (tools.clone(), frame.clone(), overview.clone());
        match (own, form.clone()) {
            (Tab::Files, _) => html! { <review::Files {tools} kept={props.kept} /> },
            (Tab::Yaml, _) => html! { <editor::Yaml {tools} /> },
            (Tab::Ask, _) => html! { if *tab == Some(own) { <ask::Ask {tools} {frame} {overview} /> } },
            (Tab::Fix, _) => html! { <fix::Fixes {tools} {overview} to_fix={props.to_fix.clone()} /> },
            (Tab::Cluster, Some(Ok(form))) => html! { <cluster::Cluster {tools} {form} /> },
            (Tab::Jobs, Some(Ok(form))) => html! { <jobs::Jobs {tools} {form} {frame} {overview} /> },
            (_, Some(Err(failure))) => failure_notice(&failure, None),
            (_, None) => html! { <p class="sum">{"Reading the scenario…"}</p> },
        }
    };
    let panel = |(own, name): (Tab, &'static str)| {
        html! {
            <div id={format!("workbench-{name}")} class="panel" role="tabpanel" aria-label={name} hidden={*tab != Some(own)}>
                if visited.borrow().contains(&own) { {content(own)} }
            </div>
        }
    };
    html! {
        <div class="plate workbench" role="region" aria-label="Workbench" hidden={tab.is_none()}>
            <div class="strip" ref={strip}>
                {tab_list(*tab, &tools.act)}
                {icon_button("quiet", "Close the workbench", icons::CROSS, tools.act.reform(|_| Act::Show(None)))}
            </div>
            {for props.refusal.iter().map(|refusal| failure_notice(refusal, None))}
            <ContextProvider<entry::Revision> context={revision}>{for TABS.map(panel)}</ContextProvider<entry::Revision>>
        </div>
    }
}

fn tab_list(chosen: Option<Tab>, act: &Callback<Act>) -> Html {
    let tab = |(own, name): (Tab, &'static str)| {
        let selected = chosen == Some(own);
        html! {
            <button type="button" role="tab" aria-selected={selected.to_string()} aria-controls={format!("workbench-{name}")}
                tabindex={if selected { "0" } else { "-1" }} onclick={act.reform(move |_| Act::Show(Some(own)))}>{name}</button>
        }
    };
    let onkeydown = act.filter_reform(move |event: KeyboardEvent| {
        let by = match event.key().as_str() {
            "ArrowRight" => 1,
            "ArrowLeft" => TABS.len() - 1,
            _ => return None,
        };
        Some(Act::Show(Some(TABS[(chosen? as usize + by) % TABS.len()].0)))
    });
    html! { <div role="tablist" aria-label="Workbench" onkeydown={move |event| { onkeydown.emit(event); }}>{for TABS.map(tab)}</div> }
}

fn section(heading: &str, content: Html) -> Html {
    html! { <section><h2>{heading}</h2>{content}</section> }
}

/// A list too long to show whole says so.
fn and_more(total: usize, shown: usize) -> Html {
    html! { if total > shown { <p class="sum">{format!("And {} more, which are in the YAML.", total - shown)}</p> } }
}
