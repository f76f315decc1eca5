//! The Files tab: what was read and guessed, the model beside the real cluster, and what can be saved.

use web_sys::HtmlInputElement;
use yarnscope_player::Reconciliation;
use yarnscope_view::{Failure, File};
use yarnscope_workbench::{DRAFT_NAME, Draft, Request, ResultsFormat, Review};
use yew::prelude::*;

use super::{Act, Clerk, Tools, ask, section, use_latest};
use crate::playground::curl::Curl;
use crate::playground::download::{download, use_errands};
use crate::playground::files;
use crate::playground::keeping::{self, Kept};
use crate::widgets::{failure_notice, problem_list};

const MOST_FIGURES: usize = 200;

#[derive(PartialEq, Properties)]
pub struct FilesProps {
    pub tools: Tools,
    pub kept: Kept,
}

#[component]
pub fn Files(FilesProps { tools, kept }: &FilesProps) -> Html {
    let review = use_latest(tools.brought.clone(), |files| async move {
        ask!(Clerk::default(), Request::Review { files: files.to_vec() }, Review)
    });
    let errands = use_errands();
    let results = |label, name: &'static str, format| {
        let tools = tools.clone();
        errands.button(label, move || {
            let request = Request::Results { draft: tools.draft(), format };
            async move { Ok(download(name, ask!(Clerk::default(), request, Text)?.as_bytes())) }
        })
    };
    let (own, sharing) = (tools.clone(), tools.clone());
    let saving = html! {
        <>
            <div class="actions">
                {errands.button("Your files, changed", move || export(own.clone()))}
                {errands.button("The scenario", move || save_scenario(sharing.clone()))}
                {results("Results as JSON", "results.json", ResultsFormat::Json)}
                {results("Results as CSV", "results.csv", ResultsFormat::Csv)}
            </div>
            {errands.status()}
            {keeping::choices(*kept, &tools.act)}
        </>
    };
    let more = html! {
        <>
            <button type="button" class="link" onclick={tools.act.reform(|_| Act::ChooseRival)}>{"Compare with another configuration"}</button>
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
    let (chosen, clerk) = (use_state(|| None::<Result<Vec<File>, Failure>>), tools.clerk.clone());
    let verdict = use_latest((*chosen).clone().map(|files| (files, tools.draft.clone())), |asked| async move {
        let (files, draft) = asked?;
        Some(async { ask!(clerk, Request::TryRefresh { draft: Draft::clone(&draft), files: files? }, Verdict) }.await)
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
    let text = ask!(tools.clerk, Request::Share { draft: tools.draft(), anonymise: false }, Text)?;
    Ok(download(DRAFT_NAME, text.as_bytes()))
}

/// Saves the reader's own files with only the changed values changed.
pub async fn export(tools: Tools) -> Result<String, Failure> {
    let files = ask!(tools.clerk, Request::Export { files: tools.brought.to_vec(), draft: tools.draft() }, Exported)?;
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
