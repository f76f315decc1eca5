//! Hands files to the reader.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::HtmlAnchorElement;
use yarnscope_view::Failure;
use yarnscope_viewer::Task;
use yew::prelude::*;

/// A download reads its address a little after the click.
const ADDRESS_LIFE_MS: u32 = 30_000;

/// `blob` is kept for as long as the download may need it.
pub fn download_address(name: &str, address: &str, blob: ObjectUrl) {
    let Ok(anchor) = document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>) else { return };
    anchor.set_href(address);
    anchor.set_download(name);
    anchor.click();
    Timeout::new(ADDRESS_LIFE_MS, move || drop(blob)).forget();
}

/// Gives a sentence that says so.
pub fn download(name: &str, bytes: &[u8]) -> String {
    let address = ObjectUrl::from(Blob::new_with_options(bytes, Some("application/octet-stream")));
    download_address(name, &address.clone(), address);
    format!("Saved {name}.")
}

/// Work behind a button that ends in a sentence, such as what was saved. It is cancelled with its component.
#[derive(Clone)]
pub struct ButtonTasks {
    status: UseStateHandle<String>,
    task: Rc<RefCell<Option<Task>>>,
}

#[hook]
pub fn use_button_tasks() -> ButtonTasks {
    ButtonTasks { status: use_state(String::new), task: use_mut_ref(|| None) }
}

impl ButtonTasks {
    pub fn button<W>(&self, label: &str, work: impl Fn() -> W + 'static) -> Html
    where
        W: Future<Output = Result<String, Failure>> + 'static,
    {
        let Self { status, task } = self.clone();
        let onclick = move |_| {
            let (status, outcome) = (status.setter(), work());
            status.set("Working…".to_owned());
            task.replace(Some(Task::spawn(async move {
                status.set(outcome.await.unwrap_or_else(|failure| failure.to_string()));
            })));
        };
        html! { <button type="button" class="button" {onclick}>{label}</button> }
    }

    pub fn status(&self) -> Html {
        html! { <p class="sum status" role="status">{&*self.status}</p> }
    }
}
