//! The Files tab: what was read and guessed, the model beside the real cluster, and what can be saved.

use web_sys::HtmlInputElement;
use yarnscope_player::Reconciliation;
use yarnscope_view::{Failure, File};
use yarnscope_viewer::widgets::{failure_notice, problem_list};
use yarnscope_workbench::{DRAFT_NAME, Draft, ResultsFormat, Review};
use yew::prelude::*;

use super::{Tools, section};
use crate::curl::Curl;
use crate::download::{download, use_button_tasks};
use crate::files;
use crate::latest::use_latest;
use crate::services::{Export, MakeShareable, Results, ReviewFiles, TryRefresh, WorkbenchClient};
use crate::state::{Act, Kept};

const MOST_FIGURES: usize = 200;

#[derive(PartialEq, Properties)]
pub struct FilesProps {
    pub tools: Tools,
    pub kept: Kept,
}

#[component]
pub fn Files(FilesProps { tools, kept }: &FilesProps) -> Html {
    let review = use_latest(tools.opened_files.clone(), |files| async move {
        WorkbenchClient::default().call(ReviewFiles { files: files.to_vec() }).await
    });
    let tasks = use_button_tasks();
    let results = |label, name: &'static str, format| {
        let tools = tools.clone();
        tasks.button(label, move || {
            let request = Results { draft: tools.draft(), format };
            async move { Ok(download(name, WorkbenchClient::default().call(request).await?.as_bytes())) }
        })
    };
    let (own, sharing) = (tools.clone(), tools.clone());
    let saving = html! {
        <>
            <div class="actions">
                {tasks.button("Your files, changed", move || export(own.clone()))}
                {tasks.button("The scenario", move || save_scenario(sharing.clone()))}
                {results("Results as JSON", "results.json", ResultsFormat::Json)}
                {results("Results as CSV", "results.csv", ResultsFormat::Csv)}
            </div>
            {tasks.status()}
            {keeping_choices(*kept, &tools.act)}
        </>
    };
    let more = html! {
        <>
            <button type="button" class="link" onclick={tools.act.reform(|_| Act::ChooseCompared)}>{"Compare with another configuration"}</button>
            <Curl />
        </>
    };
    html! {
        <>
            {match review.value.as_deref() {
                Some(Ok(review)) => findings(review),
                Some(Err(failure)) => failure_notice(failure, None),
                None => html! { <p class="sum">{"Reading the files…"}</p> },
            }}
            {section("Save", saving)}
            {section("Check a change", html! { <RefreshCheck tools={tools.clone()} /> })}
            {section("Bring more", more)}
        </>
    }
}

#[derive(PartialEq, Properties)]
struct RefreshCheckProps {
    tools: Tools,
}

/// Whether the ResourceManager on screen would accept a changed file.
#[component]
fn RefreshCheck(RefreshCheckProps { tools }: &RefreshCheckProps) -> Html {
    let (chosen, workbench) = (use_state(|| None::<Result<Vec<File>, Failure>>), tools.workbench.clone());
    let verdict = use_latest((*chosen).clone().map(|files| (files, tools.draft.clone())), |asked| async move {
        let (files, draft) = asked?;
        Some(async { workbench.call(TryRefresh { draft: Draft::clone(&draft), files: files? }).await }.await)
    });
    let choose = Callback::from(move |files| chosen.set(Some(files)));
    let onchange =
        move |event: Event| files::read(event.target_unchecked_into::<HtmlInputElement>().files(), choose.clone());
    html! {
        <>
            <label class="drop">
                <b>{"Choose a changed file"}</b>
                <span class="sum">{"to see whether this ResourceManager would accept it at a refresh"}</span>
                <input type="file" multiple=true {onchange} />
            </label>
            <div role="status">
                {match verdict.value.as_deref() {
                    Some(Some(Ok(verdict))) => html! { <><p><b>{&verdict.summary}</b></p>{problem_list(&verdict.problems)}</> },
                    Some(Some(Err(failure))) => failure_notice(failure, None),
                    _ => Html::default(),
                }}
            </div>
        </>
    }
}

async fn save_scenario(tools: Tools) -> Result<String, Failure> {
    let text = tools.workbench.call(MakeShareable { draft: tools.draft(), anonymise: false }).await?;
    Ok(download(DRAFT_NAME, text.as_bytes()))
}

/// Saves the reader's own files with only the changed values changed.
pub async fn export(tools: Tools) -> Result<String, Failure> {
    let files = tools.workbench.call(Export { files: tools.opened_files.to_vec(), draft: tools.draft() }).await?;
    let saved: Vec<_> = files.iter().map(|file| download(&file.file_name(), &file.bytes())).collect();
    Ok(if saved.is_empty() { "No setting differs from your files.".to_owned() } else { saved.join(" ") })
}

fn findings(Review { readings, problems, assumptions, figures }: &Review) -> Html {
    let reading =
        |(file, description): &(String, String)| html! { <li><b>{file}</b><p class="sum">{description}</p></li> };
    let checked = html! {
        if problems.is_empty() { <p class="sum">{"Nothing that Hadoop would refuse or ignore."}</p> } else { {problem_list(problems)} }
    };
    html! {
        <>
            {section("What was read", html! { <ul class="readings">{for readings.iter().map(reading)}</ul> })}
            {section("What is wrong with it", checked)}
            if !assumptions.is_empty() {
                {section("What was guessed", html! { <ul class="guesses">{for assumptions.iter().map(|guess| html! { <li>{guess}</li> })}</ul> })}
            }
            if !figures.is_empty() { {section("Beside the ResourceManager's figures", reconciliation(figures))} }
        </>
    }
}

fn reconciliation(figures: &[Reconciliation]) -> Html {
    let (agreeing, differing): (Vec<_>, Vec<_>) = figures.iter().partition(|figure| figure.agrees);
    let row = |figure: &&Reconciliation| {
        html! {
            <tr class={(!figure.agrees).then_some("differs")}>
                <th scope="row">{&figure.subject}<code>{&figure.field}</code></th><td>{&figure.reported}</td><td>{&figure.modelled}</td>
            </tr>
        }
    };
    html! {
        <details class="figures" open={!differing.is_empty()}>
            <summary>{format!("{} of {} figures agree", agreeing.len(), figures.len())}</summary>
            <div tabindex="0">
                <table>
                    <thead><tr><th>{"Figure"}</th><th>{"Reported"}</th><th>{"Modelled"}</th></tr></thead>
                    <tbody>{for differing.iter().chain(&agreeing).take(MOST_FIGURES).map(row)}</tbody>
                </table>
            </div>
        </details>
    }
}

/// What is kept, and the ways to change that.
fn keeping_choices(kept: Kept, act: &Callback<Act>) -> Html {
    let onchange =
        act.reform(|event: Event| Act::KeepWhole(event.target_unchecked_into::<HtmlInputElement>().checked()));
    let what = match kept {
        Kept::Nothing => return Html::default(),
        Kept::Needed => "This browser keeps your changes, and of your files what scheduling needs. ",
        Kept::Whole => "This browser keeps your changes, and your files as they came. ",
    };
    html! {
        <>
            <p class="sum">{what}<button type="button" class="link" onclick={act.reform(|_| Act::Forget)}>{"Forget them"}</button></p>
            <label class="tick">
                <input type="checkbox" checked={kept == Kept::Whole} {onchange} />
                {"Keep whole files, with their comments and any passwords, to save them with my changes after a reload"}
            </label>
        </>
    }
}
