//! A link to this moment, and pictures of it.

use std::rc::Rc;

use gloo::utils::window;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yarnscope_view::{Frame, Link};
use yarnscope_viewer::widgets::failure_notice;
use yarnscope_viewer::{Handle, Theme};
use yarnscope_workbench::{DRAFT_NAME, link_to_file};
use yew::prelude::*;

use crate::clipboard::copier;
use crate::dialog::Modal;
use crate::download::download;
use crate::export::{self, ANIMATED_STEPS, Format};
use crate::services::WorkbenchClient;
use crate::shareable::use_shareable;

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub workbench: WorkbenchClient,
    pub link: Link,
    pub frame: Rc<Frame>,
    pub theme: Theme,
    pub handle: Handle,
    pub on_close: Callback<()>,
}

#[component]
pub fn Share(props: &ShareProps) -> Html {
    let status = use_state(String::new);
    let page = window().location().href().unwrap_or_default();
    let (shared, anonymity) = use_shareable(&props.workbench, &props.link, props.frame.time_ms);
    let saver = |label: &str, format: Format| {
        let (frame, theme, handle, status) = (props.frame.clone(), props.theme, props.handle.clone(), status.clone());
        let name = props.link.story.clone().unwrap_or_else(|| "yarnscope".to_owned());
        let onclick = move |_| {
            let (frame, name, client, status) = (frame.clone(), name.clone(), handle.client(), status.clone());
            spawn_local(async move {
                let saved = export::save(format, &name, &frame, theme, client).await;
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
            <p>{"For places that run nothing, such as a ticket or a slide, save a picture. It shows the names as they are."}</p>
            <div class="actions">
                {saver("SVG", Format::Svg)}{saver("PNG", Format::Png)}
                {saver(&format!("Animated SVG, up to {ANIMATED_STEPS} steps"), Format::AnimatedSvg)}
            </div>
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
