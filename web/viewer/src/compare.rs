//! Two variants or scenarios side by side, where they first differ, and how each ends.

use std::cmp::Ordering;

use yarnscope_view::units::clock;
use yarnscope_view::{AppRow, Comparison, Measure, Outcome};
use yew::prelude::*;

use crate::body::BodyProps;
use crate::session::{Move, Side};
use crate::widgets::{icon, icons, variant_choice};
use crate::{Intent, Panel, caption, inspector};

const PRESENT: &str = "Present";

pub fn comparison(props: &BodyProps, comparison: &Comparison, stage: &dyn Fn(&Side) -> Html) -> Html {
    let shows = |panel| props.panels.shows(panel);
    let names = match props.compared.as_deref() {
        Some(compared) if compared.on_left => [&compared.file.name, PRESENT],
        Some(compared) => [PRESENT, &compared.file.name],
        None => [comparison.left.as_str(), &comparison.right],
    };
    let column = |(index, side): (usize, &Side)| {
        let label = ["Variant on the left", "Variant on the right"][index];
        let choose = props.act.reform(move |name| Intent::Variant(index, name));
        html! {
            <div class="side">
                if props.compared.is_some() {
                    <b>{names[index]}</b>
                } else {
                    {variant_choice(label, &side.overview.variants, side.overview.variant.as_deref(), &choose)}
                }
                <div class="captioned">if shows(Panel::Caption) { {caption::caption(side, side.frame.heat.as_deref().filter(|_| props.in_time_lapse))} }</div>
                <div>{stage(side)}</div>
                <div class="findings">
                    if shows(Panel::Invariants) { {inspector::violations(&side.frame)} }
                    if shows(Panel::Asks) { {for side.frame.apps.items.iter().filter(tables_differ).take(1).map(inspector::ask_tables)} }
                </div>
            </div>
        }
    };
    html! {
        <>
            {for props.sides.iter().enumerate().map(column)}
            if shows(Panel::Outcomes) { {outcomes(comparison, names)} }
        </>
    }
}

/// Whether its client and the ResourceManager disagree on what it asks for.
fn tables_differ(app: &&AppRow) -> bool {
    app.asks.iter().any(|ask| ask.client.is_some_and(|client| client != ask.outstanding))
}

pub fn divergence(comparison: &Comparison, act: &Callback<Intent>) -> Html {
    let Some(divergence) = &comparison.divergence else {
        let extent = comparison.alike_until_ms.map_or("throughout".into(), |time| format!("up to {}", clock(time)));
        return html! { <span class="sum">{format!("Both decide alike {extent}.")}</span> };
    };
    html! {
        <button type="button" class="button chip" onclick={act.reform(|_| Intent::Go(Move::FirstDifference))}>
            {format!("First difference, at {}", clock(divergence.time_ms))}{icon(icons::ARROW)}
        </button>
    }
}

fn outcomes(comparison: &Comparison, [left, right]: [&str; 2]) -> Html {
    let cell = |own: &Measure, other: &Measure| {
        // Less is better, and what never came about is worst.
        let better = own.value.unwrap_or(u64::MAX).cmp(&other.value.unwrap_or(u64::MAX)) == Ordering::Less;
        html! { <td class={better.then_some("better")}>if better { <span role="img" aria-label="Less:">{icon(icons::TICK)}</span> }{&own.text}</td> }
    };
    let row = |outcome: &Outcome| {
        html! {
            <tr class={(outcome.left == outcome.right).then_some("alike")}>
                <th scope="row">{&outcome.label}</th>{cell(&outcome.left, &outcome.right)}{cell(&outcome.right, &outcome.left)}
            </tr>
        }
    };
    let mut rows: Vec<_> = comparison.outcomes.iter().collect();
    // A broken invariant or a lost AM outweighs a second of waiting.
    rows.sort_by_key(|row| (row.left == row.right, !matches!(&*row.id, "violations" | "ams-preempted")));
    html! {
        <div class="plate outcomes">
            <table>
                <thead><tr><th>{"Outcome of the whole run"}</th><th>{left}</th><th>{right}</th></tr></thead>
                <tbody>{for rows.into_iter().map(row)}</tbody>
            </table>
        </div>
    }
}
