//! The dialog that chooses what to compare the present scenario with.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yarnscope_view::ComparedScenario;
use yarnscope_view::{Failure, File};
use yarnscope_workbench::{Draft, Request};
use yew::prelude::*;

use super::clerk::{Clerk, ask, use_latest};
use super::dialog::Modal;
use super::files;
use crate::widgets::failure_notice;

#[derive(PartialEq, Properties)]
pub struct ChooseRivalProps {
    pub clerk: Clerk,
    pub draft: Draft,
    pub brought: Rc<[File]>,
    /// Given if the scenario has two variants or more.
    pub on_variants: Option<Callback<MouseEvent>>,
    pub on_choose: Callback<ComparedScenario>,
    pub on_close: Callback<()>,
}

#[component]
pub fn ChooseRival(props: &ChooseRivalProps) -> Html {
    let (refusal, text) = (use_state(|| None), use_node_ref());
    let clerk = props.clerk.clone();
    let opened = use_latest(props.brought.clone(), |files| async move {
        ask!(clerk, Request::Open { story: None, files: files.to_vec() }, Text).ok()
    });
    let with_opened =
        opened.value.as_deref().cloned().flatten().filter(|opened| *opened != props.draft.text).map(|text| {
            let file = File { name: "As opened".to_owned(), text };
            let compared = ComparedScenario { file, variant: props.draft.variant.clone(), on_left: true };
            props.on_choose.reform(move |_| compared.clone())
        });
    let with_files = {
        let (clerk, draft, on_choose, refusal) =
            (props.clerk.clone(), props.draft.clone(), props.on_choose.clone(), refusal.setter());
        Callback::from(move |files: Result<Vec<File>, Failure>| {
            let (clerk, draft, on_choose, refusal) = (clerk.clone(), draft.clone(), on_choose.clone(), refusal.clone());
            wasm_bindgen_futures::spawn_local(async move {
                match async { reconfigured(&clerk, draft, files?).await }.await {
                    Ok(compared) => on_choose.emit(compared),
                    Err(failure) => refusal.set(Some(failure)),
                }
            });
        })
    };
    let with_text = {
        let text = text.clone();
        with_files.reform(move |_| Ok(vec![files::typed_in(&text)]))
    };
    let pick =
        move |event: Event| files::read(event.target_unchecked_into::<HtmlInputElement>().files(), with_files.clone());
    html! {
        <Modal title="Compare with" on_close={&props.on_close}>
            if with_opened.is_some() || props.on_variants.is_some() {
                <div class="actions">
                    if let Some(onclick) = with_opened { <button type="button" class="button primary" {onclick}>{"The scenario as it was opened"}</button> }
                    if let Some(onclick) = &props.on_variants { <button type="button" class="button" {onclick}>{"Another variant"}</button> }
                </div>
            }
            <p>{"Another configuration runs the same nodes and applications. Another scenario runs as it is."}</p>
            <label class="drop">
                <b>{"Choose files"}</b><span class="sum">{"such as a second capacity-scheduler.xml"}</span>
                <input type="file" multiple=true onchange={pick} />
            </label>
            <textarea ref={text} rows="3" spellcheck="false" aria-label="Settings to compare with"
                placeholder="Or type settings, such as\nyarn.scheduler.capacity.maximum-am-resource-percent=0.5" />
            {for refusal.iter().map(|refusal| failure_notice(refusal, None))}
            <div class="actions"><button type="button" class="button" onclick={with_text}>{"Compare with the text"}</button></div>
        </Modal>
    }
}

async fn reconfigured(clerk: &Clerk, draft: Draft, files: Vec<File>) -> Result<ComparedScenario, Failure> {
    let name = format!("With {}", files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", "));
    let variant = draft.variant.clone();
    let text = ask!(clerk, Request::Reconfigure { draft, files }, Text)?;
    // Another scenario need not have the variant that is in view.
    let in_variant = Draft { text: text.clone(), variant: variant.clone() };
    let has_variant = variant.is_some() && ask!(clerk, Request::Form { draft: in_variant }, Form).is_ok();
    Ok(ComparedScenario { file: File { name, text }, variant: variant.filter(|_| has_variant), on_left: false })
}
