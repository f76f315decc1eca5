//! What has just happened and why, and the story's guided note.

use yarnscope_draw::tone;
use yarnscope_view::units::duration;
use yarnscope_view::{Frame, HeatMap, Step};
use yew::prelude::*;

use crate::session::Side;
use crate::widgets::annotated;

/// While time is `passing` too fast for steps, it tells of the cluster as a whole.
pub fn caption(side: &Side, passing: Option<&HeatMap>) -> Html {
    let step = &side.frame.step;
    // A note tells of its own step, and may be false by the next.
    let note_of = |frame: &Frame| match &frame.step {
        Step { number: 0, notes, .. } if notes.is_empty() => side.overview.summary.clone(),
        step => notes(step),
    };
    let note = note_of(&side.frame);
    let (badge, headline, detail) = match passing {
        Some(heat) => ("cluster", heat.headline(), heat.detail()),
        None => (step.kind.into_str(), step.headline.clone(), step.detail.clone()),
    };
    let longest_note = longest(side, &note_of);
    let is_step = passing.is_none();
    let ago = match (side.frame.time_ms - step.time_ms) / 1000 {
        seconds @ 1.. if is_step => format!(" · {} ago", duration(seconds * 1000)),
        _ => String::new(),
    };
    html! {
        <div class={classes!("plate", "caption", (!side.overview.notes.is_empty()).then_some("noted"))}
            data-kind={step.kind.into_str()} data-step={step.number.to_string()} part="caption">
            <div class="happening">
                <span class={classes!("badge", is_step.then(|| tone(step.kind)))}>{badge}</span>
                <div class="words">
                    <p class="headline" aria-live={is_step.then_some("polite")} aria-atomic="true" data-longest={longest(side, &|frame| frame.step.headline.clone())}>
                        <span>{annotated(&headline)}</span>
                    </p>
                    <details open={!is_step} class={detail.is_empty().then_some("empty")}>
                        <summary>{"Details"}{ago}</summary>
                        <p class="detail">{annotated(&detail)}</p>
                    </details>
                </div>
            </div>
            if !note.is_empty() || longest_note.is_some() {
                <p class={classes!("note", note.is_empty().then_some("blank"))} aria-live="polite" data-longest={longest_note}><span>{annotated(&note)}</span></p>
            }
        </div>
    }
}

/// The writer's latest note, or else the engine's headline.
pub fn own_words(side: &Side) -> Html {
    let words = |frame: &Frame| {
        let latest =
            side.overview.notes.iter().filter(|note| note.step <= frame.step.number).max_by_key(|note| note.step);
        match latest {
            None if side.overview.notes.is_empty() => frame.step.headline.clone(),
            _ => latest.map_or(&side.overview.summary, |note| &note.text).clone(),
        }
    };
    html! { <p class="own-words" part="caption" aria-live="polite" data-longest={longest(side, &words)}><span>{annotated(&words(&side.frame))}</span></p> }
}

fn notes(step: &Step) -> String {
    step.notes.iter().map(|note| note.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// The text that a figure keeps room for at every step. The style sheet lays it out unseen.
pub fn longest(side: &Side, text: &dyn Fn(&Frame) -> String) -> Option<String> {
    side.samples.iter().map(|frame| text(frame)).max_by_key(String::len).filter(|text| !text.is_empty())
}
