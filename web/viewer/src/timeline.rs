//! The chart of each run under one playhead, which can be dragged.

use std::rc::Rc;

use web_sys::Element;
use yarnscope_draw::{Action, TimeScale, chart};
use yarnscope_view::units::clock;
use yarnscope_view::{Millis, Overview};
use yew::prelude::*;

use crate::Intent;
use crate::scene::{Animation, SceneView};
use crate::session::Move;
use crate::size::use_size;

/// They never change, so they equal only themselves.
#[derive(Clone)]
pub struct Overviews(pub Vec<Rc<Overview>>);

impl PartialEq for Overviews {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().map(Rc::as_ptr).eq(other.0.iter().map(Rc::as_ptr))
    }
}

#[derive(PartialEq, Properties)]
pub struct TimelineProps {
    pub overviews: Overviews,
    pub stretch: (Millis, Millis),
    pub time: Millis,
    pub compact: bool,
    pub act: Callback<Intent>,
}

#[component]
pub fn Timeline(props: &TimelineProps) -> Html {
    let node = use_node_ref();
    let (width, _) = use_size(&node);
    let height = if props.compact || width < 600 || props.overviews.0.len() > 1 {
        52
    } else if props.overviews.0[0].runs_evenly() {
        92
    } else {
        80
    };
    let drawn = use_memo((props.overviews.clone(), props.stretch, width, height), |(overviews, (from, to), ..)| {
        let runs: Vec<_> = overviews.0.iter().map(|overview| &**overview).collect();
        let scale = TimeScale::new(&runs, *from, *to, width);
        let charts: Vec<_> =
            runs.iter().map(|run| Rc::new(Animation::still(&chart(run, &scale, width, height)))).collect();
        (scale, charts)
    });
    let (scale, charts) = &*drawn;

    let scrub = {
        let (node, drawn, act) = (node.clone(), drawn.clone(), props.act.clone());
        Callback::from(move |event: PointerEvent| {
            let Some(area) = node.cast::<Element>() else { return };
            let on_marker = event
                .target_dyn_into::<Element>()
                .is_some_and(|target| matches!(target.closest("[role=button]"), Ok(Some(_))));
            if event.type_() == "pointerdown" && event.button() == 0 && !on_marker {
                let _ = area.set_pointer_capture(event.pointer_id());
            }
            if area.has_pointer_capture(event.pointer_id()) {
                act.emit(Intent::Go(Move::Time(
                    drawn.0.time(event.client_x() - area.get_bounding_client_rect().left() as i32),
                )));
            }
        })
    };
    let chart = |(run, animation): (u8, &Rc<Animation>)| {
        let act = props.act.clone();
        let on_action = move |action| {
            if let Action::GoToStep(step) = action {
                act.emit(Intent::Go(Move::Step(run, step)));
            }
        };
        html! { <SceneView animation={animation.clone()} label="Use of each queue over time, with key moments" {on_action} /> }
    };
    let full_height = height * charts.len() as i32;
    html! {
        <div ref={node} class="timeline" onpointerdown={&scrub} onpointermove={&scrub}>
            {for (0..).zip(charts).map(chart)}
            <svg class="playhead" width={width.to_string()} height={full_height.to_string()}>
                <g transform={format!("translate({} 0)", scale.x(props.time))} role="slider" tabindex="0" aria-label="Time"
                    aria-valuemin={props.stretch.0.to_string()} aria-valuemax={props.stretch.1.to_string()}
                    aria-valuenow={props.time.to_string()} aria-valuetext={clock(props.time)}>
                    <path d={format!("M0 0V{}", full_height - 30)} />
                    <circle r="5" />
                </g>
            </svg>
        </div>
    }
}
