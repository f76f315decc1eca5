//! What has just happened and why, and the story's guided note.

use yarnscope_draw::tone;
use yarnscope_view::HeatMap;
use yarnscope_view::units::duration;
use yew::prelude::*;

use crate::session::Side;
use crate::widgets::annotated;

/// While time is `passing` too fast for steps, it tells of the cluster as a whole.
pub fn caption(side: &Side, passing: Option<&HeatMap>) -> Html {
    let step = &side.frame.step;
    let notes: Vec<_> = step.notes.iter().map(|note| note.text.as_str()).collect();
    // A note tells of its own step, and may be false by the next.
    let note = if notes.is_empty() && step.number == 0 { side.overview.summary.clone() } else { notes.join(" ") };
    let (badge, headline, detail) = match passing {
        Some(heat) => ("cluster", heat.headline(), heat.detail()),
        None => (step.kind.into_str(), step.headline.clone(), step.detail.clone()),
    };
    let is_step = passing.is_none();
    let ago = match (side.frame.time_ms - step.time_ms) / 1000 {
        seconds @ 1.. if is_step => format!(" · {} ago", duration(seconds * 1000)),
        _ => String::new(),
    };
    html! {
        <div class={classes!("plate", "caption", (!side.overview.notes.is_empty()).then_some("noted"))}
            data-kind={step.kind.into_str()} data-step={step.number.to_string()}>
            <div class="happening">
                <span class={classes!("badge", is_step.then(|| tone(step.kind)))}>{badge}</span>
                <div class="words">
                    <p class="headline" aria-live={is_step.then_some("polite")} aria-atomic="true">{annotated(&headline)}</p>
                    <details open={!is_step} class={detail.is_empty().then_some("empty")}>
                        <summary>{"Details"}{ago}</summary>
                        <p class="detail">{annotated(&detail)}</p>
                    </details>
                </div>
            </div>
            if !note.is_empty() { <p class="note" aria-live="polite">{annotated(&note)}</p> }
        </div>
    }
}
