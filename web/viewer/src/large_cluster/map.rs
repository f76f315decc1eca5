//! The heat map as something to point at, and to zoom into.

use std::rc::Rc;
use std::sync::Arc;

use web_sys::Element;
use yarnscope_draw::{HeatLayout, Rect};
use yarnscope_view::HeatMap;
use yew::prelude::*;

use super::canvas::HeatCanvas;
use crate::scene::{Animation, SceneView};

const HELP: &str = "Arrow keys move from node to node, and with Shift from block to block. Enter zooms in, Escape out.";

#[derive(PartialEq, Properties)]
pub struct HeatMapViewProps {
    pub heat: Arc<HeatMap>,
    /// Of the canvas. A zoom passes over all of it, and ends in the top `height`.
    pub size: (i32, i32),
    pub height: i32,
    /// The node that the step is about.
    pub active: Option<u32>,
    pub on_zoom: Callback<Option<u32>>,
}

#[component]
pub fn HeatMapView(HeatMapViewProps { heat, size, height, active, on_zoom }: &HeatMapViewProps) -> Html {
    let (node, pointed) = (use_node_ref(), use_state_eq(|| None::<u32>));
    let sizes: Vec<_> = heat.groups.iter().map(|group| group.cells.len()).collect();
    let map = use_memo((sizes, heat.zoom, size.0, *height), |_| HeatLayout::new(heat, size.0, *height));
    let node_at = {
        let (node, map, heat) = (node.clone(), map.clone(), heat.clone());
        Callback::from(move |event: MouseEvent| {
            let area = node.cast::<Element>()?.get_bounding_client_rect();
            map.node_at(&heat, event.client_x() - area.left() as i32, event.client_y() - area.top() as i32)
        })
    };
    let point = {
        let pointed = pointed.setter();
        Callback::from(move |node| pointed.set(node))
    };
    let onmousemove = {
        let node_at = node_at.clone();
        point.reform(move |event| node_at.emit(event))
    };
    let onclick = {
        let (on_zoom, point) = (on_zoom.clone(), point.clone());
        move |event| {
            if let Some(node) = node_at.emit(event) {
                point.emit(None);
                on_zoom.emit(Some(node));
            }
        }
    };
    let onkeydown = steering(map.clone(), heat.clone(), heat.zoom.or(*pointed), point.clone(), on_zoom.clone());
    let ring = |class: &'static str, node: Option<u32>| {
        let tile = node.and_then(|node| map.tile_of(heat, node));
        html! { if let Some(tile) = tile { <i class={classes!("ring", class)} ~style={place(tile)} /> } }
    };
    html! {
        <>
            <HeatCanvas heat={heat.clone()} map={map.clone()} size={*size} />
            <div ref={node} class={classes!("map", pointed.is_some().then_some("pointing"))} ~style={format!("height:{height}px")}
                tabindex="0" role="application" aria-label="Heat map of the nodes" aria-description={HELP}
                {onmousemove} {onclick} {onkeydown} onmouseleave={point.reform(|_| None)} onblur={point.reform(|_| None)}>
                <div key={if heat.zoom.is_some() { "near" } else { "far" }} class="marks" aria-hidden="true">
                    <SceneView animation={Rc::new(Animation::still(&map.labels(heat, size.0)))} label="Names" />
                    {ring("active", *active)}{ring("chosen", heat.zoom)}{ring("pointed", *pointed)}
                </div>
                <div key="tip" role="status">{for pointed.and_then(|node| tip(&map, heat, node, size.0))}</div>
            </div>
        </>
    }
}

fn steering(
    map: Rc<HeatLayout>,
    heat: Arc<HeatMap>,
    from: Option<u32>,
    point: Callback<Option<u32>>,
    zoom: Callback<Option<u32>>,
) -> impl Fn(KeyboardEvent) {
    move |event| {
        let first = || heat.cells().find(|cell| cell.lit).or(heat.cells().next()).map(|cell| cell.node);
        let go = |way| {
            let next = from.map_or_else(first, |from| map.neighbour(&heat, from, way, event.shift_key())).or(from);
            if heat.zoom.is_some() { zoom.emit(next) } else { point.emit(next) }
        };
        match event.key().as_str() {
            _ if event.alt_key() || event.ctrl_key() || event.meta_key() => return,
            "ArrowLeft" => go((-1, 0)),
            "ArrowRight" => go((1, 0)),
            "ArrowUp" => go((0, -1)),
            "ArrowDown" => go((0, 1)),
            "Enter" => {
                point.emit(None);
                zoom.emit(from.or_else(first));
            }
            "Escape" => {
                point.emit(heat.zoom);
                zoom.emit(None);
            }
            _ => return,
        }
        event.prevent_default();
    }
}

fn place(Rect { x, y, width, height }: Rect) -> String {
    format!("left:{x}px;top:{y}px;width:{width}px;height:{height}px")
}

/// An outline round the node's block, and a few words on the side that has room.
fn tip(map: &HeatLayout, heat: &HeatMap, node: u32, width: i32) -> Option<Html> {
    let (tile, (group, cell)) = (map.tile_of(heat, node)?, heat.find(node)?);
    let block = map.blocks.iter().find(|block| block.rect.holds(tile))?.rect;
    let side =
        if 2 * tile.x < width { format!("left:{}px", tile.x) } else { format!("right:{}px", width - tile.right()) };
    Some(html! {
        <>
            if heat.zoom.is_none() { <i class="ring block" ~style={place(block)} /> }
            <div class="tip" ~style={format!("top:{}px;{side}", tile.bottom() + 12)}>
                <p><b>{&*cell.name}</b>{" "}{cell.summary()}</p><p>{group.summary()}</p>
            </div>
        </>
    })
}
