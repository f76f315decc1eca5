//! The stage of a large run: lists that scroll, beside a heat map of the nodes.

mod canvas;
mod cluster;
mod list;
mod map;
mod queues_and_apps;

use std::rc::Rc;
use std::sync::Arc;

pub use canvas::HeatCanvas;
use cluster::Cluster;
use web_sys::HtmlInputElement;
use yarnscope_view::{HeatMap, View};
use yew::prelude::*;

use crate::Intent;
use crate::body::BodyProps;
use crate::session::Side;

/// The components for a large run. The viewer reaches them only through this, so a host that gives none links none.
#[derive(Clone, Copy)]
pub struct LargeCluster {
    pub(crate) queues_and_apps: fn(&Side, &View, &Callback<Intent>) -> Html,
    pub(crate) nodes: fn(&BodyProps, &Side, Arc<HeatMap>) -> Html,
}

impl Default for LargeCluster {
    fn default() -> Self {
        Self { queues_and_apps: queues_and_apps::queues_and_apps, nodes }
    }
}

/// There is only the one.
impl PartialEq for LargeCluster {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn nodes(props: &BodyProps, side: &Side, heat: Arc<HeatMap>) -> Html {
    let stepping = !props.in_time_lapse && props.preview.is_none();
    html! { <Cluster side={side.clone()} {heat} view={props.view.clone()} speed={props.speed} {stepping} act={&props.act} /> }
}

/// A callback that changes one thing about the view, as that is by then.
fn adjust<T: Clone + 'static>(act: &Callback<Intent>, change: fn(&mut View, T)) -> Callback<T> {
    act.reform(move |value: T| Intent::Adjust(Rc::new(move |view| change(view, value.clone()))))
}

fn search_box(label: &'static str, text: &str, on_change: &Callback<String>) -> Html {
    let oninput = on_change.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! { <input type="search" placeholder="Find" aria-label={label} value={text.to_owned()} {oninput} /> }
}
