//! Copying text for the reader.

use gloo::utils::window;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

/// A button's handler, which copies `text` and says in `status` how that went.
pub fn copier(text: String, status: UseStateSetter<String>) -> Callback<MouseEvent> {
    Callback::from(move |_| {
        let (text, status) = (text.clone(), status.clone());
        spawn_local(async move {
            let copied = window().is_secure_context()
                && JsFuture::from(window().navigator().clipboard().write_text(&text)).await.is_ok();
            let outcome =
                if copied { "Copied." } else { "The browser would not copy it. Select it, and copy it yourself." };
            status.set(outcome.to_owned());
        });
    })
}
