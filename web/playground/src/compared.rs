//! The dialog that chooses what to compare the present scenario with.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yarnscope_view::{ComparedScenario, Failure, File};
use yarnscope_viewer::widgets::failure_notice;
use yarnscope_workbench::Draft;
use yew::prelude::*;

use crate::dialog::Modal;
use crate::files;
use crate::latest::use_latest;
use crate::services::{GetForm, Open, Reconfigure, WorkbenchClient};

#[derive(PartialEq, Properties)]
pub struct ChooseComparedProps {
    pub workbench: WorkbenchClient,
    pub draft: Draft,
    pub opened_files: Rc<[File]>,
    /// Given if the scenario has two variants or more.
    pub on_variants: Option<Callback<MouseEvent>>,
    pub on_choose: Callback<ComparedScenario>,
    pub on_close: Callback<()>,
}

#[component]
pub fn ChooseCompared(props: &ChooseComparedProps) -> Html {
    let (refusal, text) = (use_state(|| None), use_node_ref());
    let workbench = props.workbench.clone();
    let opened = use_latest(props.opened_files.clone(), |files| async move {
        workbench.call(Open { story: None, files: files.to_vec() }).await.ok()
    });
    let with_opened =
        opened.value.as_deref().cloned().flatten().filter(|opened| *opened != props.draft.text).map(|text| {
            let file = File { name: "As opened".to_owned(), text };
            let compared = ComparedScenario { file, variant: props.draft.variant.clone(), on_left: true };
            props.on_choose.reform(move |_| compared.clone())
        });
    let with_files = {
        let (workbench, draft, on_choose, refusal) =
            (props.workbench.clone(), props.draft.clone(), props.on_choose.clone(), refusal.setter());
        Callback::from(move |files: Result<Vec<File>, Failure>| {
            let (workbench, draft, on_choose, refusal) =
                (workbench.clone(), draft.clone(), on_choose.clone(), refusal.clone());
            wasm_bindgen_futures::spawn_local(async move {
                match async { reconfigured(&workbench, draft, files?).await }.await {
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

async fn reconfigured(
    workbench: &WorkbenchClient,
    draft: Draft,
    files: Vec<File>,
) -> Result<ComparedScenario, Failure> {
    let name = format!("With {}", files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", "));
    let variant = draft.variant.clone();
    let text = workbench.call(Reconfigure { draft, files }).await?;
    // Another scenario need not have the variant that is in view.
    let in_variant = Draft { text: text.clone(), variant: variant.clone() };
    let has_variant = variant.is_some() && workbench.call(GetForm { draft: in_variant }).await.is_ok();
    Ok(ComparedScenario { file: File { name, text }, variant: variant.filter(|_| has_variant), on_left: false })
}
