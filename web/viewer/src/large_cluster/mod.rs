//! The stage of a large run: lists that scroll, beside a heat map of the nodes.

mod apps;
mod canvas;
mod cluster;
mod gains;
mod list;
mod map;
mod name;
mod queues;

use std::rc::Rc;
use std::sync::Arc;

pub use canvas::HeatCanvas;
use cluster::Cluster;
pub use name::long_name;
use web_sys::HtmlInputElement;
use yarnscope_view::{Comparison, HeatMap, Millis, View};
use yew::prelude::*;

use crate::Intent;
use crate::body::BodyProps;
use crate::session::{Move, Session, Side};
use crate::state::time_of;

/// The components for a large run. The viewer reaches them only through this, so a host that gives none links none.
#[derive(Clone, Copy)]
pub struct LargeCluster {
    pub(crate) queues_and_apps: fn(&BodyProps) -> Html,
    pub(crate) nodes: fn(&BodyProps, &Side, Arc<HeatMap>) -> Html,
    pub(crate) gains: fn(&Comparison, &str) -> Html,
    pub(crate) time_of: fn(&Session, &Move) -> Option<Millis>,
}

impl Default for LargeCluster {
    fn default() -> Self {
        Self { queues_and_apps, nodes, gains: gains::gains, time_of }
    }
}

/// There is only the one.
impl PartialEq for LargeCluster {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn queues_and_apps(props: &BodyProps) -> Html {
    html! { <div class={classes!("plate", "lists", (!props.previews.is_empty()).then_some("previewed"))}>{queues::queues(props)}{apps::apps(props)}</div> }
}

fn nodes(props: &BodyProps, side: &Side, heat: Arc<HeatMap>) -> Html {
    let stepping = !props.is_passing();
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

/// Whether the queue with this path is `top`, or below it.
fn is_within(path: &str, top: &str) -> bool {
    path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
