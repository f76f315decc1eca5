//! The playground: the page around the viewer, with the gallery, the reader's files, the workbench, links and pictures.
//!
//! What the page does is decided in [`state`], which needs no browser. [`page`] carries out those decisions, and draws.

mod clipboard;
mod compared;
mod curl;
mod dialog;
mod download;
mod embed;
mod explore;
mod export;
mod files;
mod folder;
mod gallery;
mod header;
mod job;
mod latest;
mod listeners;
mod log;
mod mend;
mod page;
mod services;
mod share;
mod shareable;
mod state;
mod storage;
mod workbench;
mod worker;

use gloo::utils::document;
use page::Playground;
use worker::serve;

fn main() {
    if serve::<services::PlayerService>() || serve::<services::WorkbenchService>() || serve::<explore::SearchService>()
    {
        return;
    }
    // After a panic no Rust runs, so the notice is plain HTML that waits in the page.
    yew::set_custom_panic_hook(Box::new(|panic| {
        if let [Some(notice), Some(cause)] = ["crash", "crash-cause"].map(|id| document().get_element_by_id(id)) {
            cause.set_text_content(Some(&panic.to_string()));
            let _ = notice.remove_attribute("hidden");
        }
    }));
    let root = document().get_element_by_id("app").expect("index.html has #app");
    yew::Renderer::<Playground>::with_root(root).render();
}
