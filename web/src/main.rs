//! Starts the playground in `index.html`.

use gloo::utils::document;
use yarnscope_web::playground::{Playground, serve_as_clerk, serve_as_worker};

fn main() {
    if yarnscope_web::client::serve_as_worker() || serve_as_worker() || serve_as_clerk() {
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
