//! What has just happened and why, and the story's guided note.

use yarnscope_draw::tone;
use yarnscope_view::HeatMap;
use yew::prelude::*;

use crate::session::Side;
use crate::widgets::annotated;

/// While time is `passing` too fast for steps, it tells of the cluster as a whole.
pub fn caption(side: &Side, passing: Option<&HeatMap>) -> Html {
    let step = &side.frame.step;
    let notes: Vec<_> = step.notes.iter().map(|note| note.text.as_str()).collect();
    let standing = side.frame.note.as_ref().map_or(&side.overview.summary, |note| &note.text);
    let fresh = !notes.is_empty() || step.number == 0;
    let note = if notes.is_empty() { standing.clone() } else { notes.join(" ") };
    html! {
        <div class="plate caption" data-kind={step.kind.into_str()} data-step={step.number.to_string()}>
            if let Some(heat) = passing {
                <div class="happening">
                    <span class="badge">{"Cluster"}</span>
                    <div class="words"><p class="headline">{heat.headline()}</p><p class="detail">{heat.detail()}</p></div>
                </div>
            } else {
                <div class="happening" aria-live="polite" aria-atomic="true">
                    <span key="badge" class={classes!("badge", tone(step.kind))}>{step.kind.into_str()}</span>
                    <div key={step.number} class="words">
                        <p class="headline">{annotated(&step.headline)}</p>
                        <p class="detail">{annotated(&step.detail)}</p>
                    </div>
                </div>
            }
            if !note.is_empty() && note != step.detail {
                <p class={classes!("note", fresh.then_some("fresh"))} aria-live="polite">{annotated(&note)}</p>
            }
        </div>
    }
}
