//! A link to this moment, and pictures and text of it.

use gloo::utils::window;
use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yarnscope_draw::report::{Markup, mermaid};
use yarnscope_view::Link;
use yarnscope_viewer::widgets::failure_notice;
use yarnscope_viewer::{Handle, Theme};
use yarnscope_workbench::{DRAFT_NAME, link_to_file};
use yew::prelude::*;

use crate::clipboard::copier;
use crate::dialog::Modal;
use crate::download::download;
use crate::export::{self, ANIMATED_STEPS, Format};
use crate::latest::use_latest;
use crate::services::WorkbenchClient;
use crate::shareable::use_shareable;

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub workbench: WorkbenchClient,
    pub link: Link,
    pub theme: Theme,
    pub handle: Handle,
    pub on_close: Callback<()>,
}

#[component]
pub fn Share(props: &ShareProps) -> Html {
    let status = use_state(String::new);
    let page = window().location().href().unwrap_or_default();
    let (shared, anonymity) = use_shareable(&props.workbench, &props.link);
    let (handle, copied) = (props.handle.clone(), use_state(String::new));
    let diagram = use_latest(props.link.clone(), |_| async move {
        export::messages(&handle.session()?).await.map(|rows| mermaid(&rows))
    });
    let diagram = diagram.value.as_deref().cloned().flatten();
    // An address on this computer means nothing to a ticket's readers.
    let is_public = !matches!(window().location().hostname().as_deref(), Ok("127.0.0.1" | "localhost"));
    let address = shared.iter().flatten().find_map(|link| link.address(&page)).filter(|_| is_public);
    let report = props
        .handle
        .session()
        .map(|session| export::report(&session, props.link.compared.as_ref()))
        .unwrap_or_default();
    let copy = |label: &str, text: String| {
        let (copy, copied) = (copier(text.clone(), status.setter()), copied.setter());
        let onclick = move |event| {
            copied.set(text.clone());
            copy.emit(event);
        };
        html! { <button type="button" class="button" {onclick}>{label}</button> }
    };
    let saver = |label: &str, format: Format| {
        let (link, theme, handle, status) = (props.link.clone(), props.theme, props.handle.clone(), status.clone());
        let onclick = move |_| {
            let (link, session, status) = (link.clone(), handle.session(), status.clone());
            spawn_local(async move {
                let saved = async { export::save(format, &link, session?, theme).await }.await;
                status.set(
                    saved.map_or_else(|| "The picture could not be made.".to_owned(), |file| format!("Saved {file}.")),
                );
            });
        };
        html! { <button type="button" class="button" {onclick}>{label}</button> }
    };
    let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <Modal title="Share this moment" on_close={&props.on_close}>
            {match shared.map(|shared| shared.map(|link| (link.address(&page), link))) {
                Some(Ok((Some(address), _))) => html! {
                    <div class="actions">
                        <input type="text" readonly=true value={address.clone()} aria-label="Link to this moment" onfocus={select} />
                        <button type="button" class="button primary" onclick={copier(address, status.setter())}>{"Copy link"}</button>
                    </div>
                },
                Some(Ok((None, link))) => as_file(link, status.setter()),
                Some(Err(failure)) => failure_notice(&failure, None),
                None => html! { <p class="sum pending">{"Making the link…"}</p> },
            }}
            {anonymity}
            <p>{"For places that run nothing, such as a ticket or a slide, take a picture or text. They show the names as they are."}</p>
            <div class="actions">
                {saver("SVG", Format::Svg)}{saver("PNG", Format::Png)}
                {saver(&format!("Animated SVG, up to {ANIMATED_STEPS} steps"), Format::AnimatedSvg)}
                if diagram.is_some() { {saver("Messages as SVG", Format::Messages)} }
            </div>
            <div class="actions">
                {copy("Copy as Markdown", report.text(Markup::Markdown, address.as_deref()))}
                {copy("Copy for Jira", report.text(Markup::Jira, address.as_deref()))}
                {for diagram.map(|diagram| copy("Copy messages as Mermaid", diagram))}
            </div>
            if !copied.is_empty() {
                <textarea readonly=true rows="6" value={String::clone(&copied)} aria-label="Copied text"
                    onfocus={|event: FocusEvent| event.target_unchecked_into::<HtmlTextAreaElement>().select()} />
            }
            <p class="sum" role="status">{&*status}</p>
        </Modal>
    }
}

fn as_file(link: Link, status: UseStateSetter<String>) -> Html {
    let onclick = move |_| status.set(download(DRAFT_NAME, link_to_file(&link).as_bytes()));
    html! {
        <>
            <p>{"This is too large for a link, so send it as a file. Dropped on the playground, it opens at this moment."}</p>
            <div class="actions"><button type="button" class="button primary" {onclick}>{"Save as a file"}</button></div>
        </>
    }
}
