//! The nodes' panel of a large cluster: its totals, the heat map, and one node in full.

use std::sync::Arc;

use yarnscope_draw::{StageOptions, heat_colour};
use yarnscope_view::units::grouped;
use yarnscope_view::{Grouping, HeatMap, NodeFlag, NodeLoad, View};
use yew::prelude::*;

use super::map::HeatMapView;
use super::{adjust, search_box};
use crate::body::Stage;
use crate::session::Side;
use crate::size::use_size;
use crate::widgets::{icon, icons};
use crate::{Intent, Theme};

/// The height that a node in full has, with its key.
const DETAIL: i32 = 250;

#[derive(PartialEq, Properties)]
pub struct ClusterProps {
    pub side: Side,
    /// The frame's, or a preview of another moment.
    pub heat: Arc<HeatMap>,
    pub view: View,
    pub speed: u32,
    /// Whether single steps are being shown, and not time in leaps.
    pub stepping: bool,
    pub act: Callback<Intent>,
}

#[component]
pub fn Cluster(ClusterProps { side, heat, view, speed, stepping, act }: &ClusterProps) -> Html {
    let node = use_node_ref();
    let size = use_size(&node);
    let on_zoom = adjust(act, |view, node| (view.filter.node, view.container) = (node, None));
    let height = if heat.zoom.is_some() { (size.1 - DETAIL).clamp(64, 200) } else { size.1 };
    let options = StageOptions {
        queues: false,
        height: size.1 - height + 40,
        selected: view.selected,
        ..StageOptions::default()
    };
    html! {
        <div class="plate cluster">
            {bar(heat, view, &on_zoom, act)}
            {totals(heat)}
            <div ref={node} class="field">
                if size.0 > 0 {
                    <HeatMapView heat={heat.clone()} {size} {height} active={side.frame.step.node.filter(|_| *stepping)} {on_zoom} />
                }
                if heat.zoom.is_some() {
                    <div class="detail" ~style={format!("top:{height}px")}><Stage side={side.clone()} {options} speed={*speed} {act} /></div>
                }
            </div>
            {legend(heat)}
        </div>
    }
}

fn bar(heat: &Arc<HeatMap>, view: &View, on_zoom: &Callback<Option<u32>>, act: &Callback<Intent>) -> Html {
    let grouping = |grouping: Grouping| {
        let choose = adjust(act, |view, grouping| view.filter.grouping = grouping);
        html! {
            <button type="button" aria-pressed={(view.filter.grouping == grouping).to_string()} onclick={choose.reform(move |_| grouping)}>
                {"By "}{grouping.into_str()}
            </button>
        }
    };
    let onsubmit = {
        let (heat, wanted, on_zoom) = (heat.clone(), view.nodes.search.to_ascii_lowercase(), on_zoom.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            let named = heat.cells().find(|cell| cell.name.eq_ignore_ascii_case(&wanted));
            on_zoom.emit(named.or_else(|| heat.cells().find(|cell| cell.lit)).map(|cell| cell.node).or(heat.zoom));
        }
    };
    html! {
        <div class="bar">
            if let Some((group, cell)) = heat.zoom.and_then(|node| heat.find(node)) {
                <button type="button" class="link" onclick={on_zoom.reform(|_| None)}>{icon(icons::BACK)}{"All nodes"}</button>
                <span class="count crumbs">{&*group.name}{icon(icons::NEXT)}<b>{&*cell.name}</b></span>
            } else {
                <b class="title">{"Nodes"}</b><span class="count">{grouped(heat.cells().count() as u64)}</span>
            }
            <form {onsubmit}>{search_box("Find nodes", &view.nodes.search, &adjust(act, |view, text| view.nodes.search = text))}</form>
            <div class="switch" role="group" aria-label="Blocks">{grouping(Grouping::Rack)}{grouping(Grouping::Label)}</div>
        </div>
    }
}

fn totals(heat: &HeatMap) -> Html {
    let totals = heat.totals;
    let count = |label: &'static str, number: u32, tone: &'static str| {
        html! { <div class={(number > 0).then_some(tone)}><dt>{label}</dt><dd>{grouped(number.into())}</dd></div> }
    };
    html! {
        <dl class="totals">
            <div><dt>{&heat.resource.label}{" booked"}</dt><dd>{heat.per_cent_booked()}{"%"}</dd></div>
            {count("Containers", totals.containers, "plain")}
            {count("Apps running", totals.running, "plain")}
            {count("Apps waiting", totals.waiting, "plain")}
            {count("Nodes reserved", totals.reserved_nodes, "is-warn")}
            {count("To be preempted", totals.marked, "is-bad")}
        </dl>
    }
}

fn legend(heat: &HeatMap) -> Html {
    let colour = |load| {
        let [[a, b, c], [d, e, f]] = [Theme::Light, Theme::Dark].map(|theme| heat_colour(load, theme));
        format!("light-dark(rgb({a} {b} {c}),rgb({d} {e} {f}))")
    };
    let ramp = [0, 25, 50, 75, 100].map(|booked| colour(NodeLoad { booked, flag: NodeFlag::None })).join(",");
    let swatch = |flag: NodeFlag| {
        html! { <span><i ~style={format!("background:{}", colour(NodeLoad { booked: 0, flag }))} />{flag.into_str()}</span> }
    };
    let rare = [NodeFlag::Overcommitted, NodeFlag::Down, NodeFlag::Unknown]
        .into_iter()
        .filter(|&flag| heat.cells().any(|cell| cell.load.flag == flag));
    html! {
        <div class="legend">
            <span>{"empty"}<i class="ramp" ~style={format!("background:linear-gradient(90deg,{ramp})")} />{"full"}</span>
            {for [NodeFlag::Reserved, NodeFlag::Preempting].into_iter().chain(rare).map(swatch)}
            <span class="lit">{heat.lit_nodes().unwrap_or_else(|| "Choose a node to zoom in".into())}</span>
        </div>
    }
}
