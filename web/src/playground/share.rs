//! A link to this moment, and pictures of it.

use std::rc::Rc;

use gloo::utils::window;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yarnscope_explain::view::Frame;
use yew::prelude::*;

use super::clipboard::copier;
use super::dialog::Modal;
use super::export::{self, FILM_STEPS, Format};
use super::shareable::{WHAT_IS_SHARED, shareable};
use crate::client::failure;
use crate::widgets::failure_notice;
use crate::{Handle, Theme};
use yarnscope_explain::Link;

#[derive(PartialEq, Properties)]
pub struct ShareProps {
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
    let address = use_memo(props.link.clone(), |link| {
        let too_large = || failure("This scenario is too large for a link. Send its files instead.");
        shareable(link)?.address(&page).ok_or_else(too_large)
    });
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
            if let Ok(address) = &*address {
                <div class="actions">
                    <input type="text" readonly=true value={address.clone()} aria-label="Link to this moment" onfocus={select} />
                    <button type="button" class="button primary" onclick={copier(address.clone(), status.setter())}>{"Copy link"}</button>
                </div>
                if !props.link.files.is_empty() { <p class="sum">{WHAT_IS_SHARED}</p> }
            }
            {for (*address).as_ref().err().map(|failure| failure_notice(failure, None))}
            <p>{"For places that run nothing, such as a ticket or a slide, save a picture."}</p>
            <div class="actions">
                {saver("SVG", Format::Svg)}{saver("PNG", Format::Png)}
                {saver(&format!("Animated SVG, up to {FILM_STEPS} steps"), Format::Film)}
            </div>
            <p class="sum" role="status">{&*status}</p>
        </Modal>
    }
}
