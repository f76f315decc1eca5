//! The stage of a large run: lists that scroll, beside a heat map of the nodes.

mod canvas;
mod cluster;
mod list;
mod map;
mod queues_and_apps;

use std::rc::Rc;

pub use canvas::HeatCanvas;
pub(super) use cluster::Cluster;
pub(super) use queues_and_apps::queues_and_apps;
use web_sys::HtmlInputElement;
use yarnscope_view::View;
use yew::prelude::*;

use super::Intent;

/// A callback that changes one thing about the view, as that is by then.
fn adjust<T: Clone + 'static>(act: &Callback<Intent>, change: fn(&mut View, T)) -> Callback<T> {
    act.reform(move |value: T| Intent::Adjust(Rc::new(move |view| change(view, value.clone()))))
}

fn search_box(label: &'static str, text: &str, on_change: &Callback<String>) -> Html {
    let oninput = on_change.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! { <input type="search" placeholder="Find" aria-label={label} value={text.to_owned()} {oninput} /> }
}
