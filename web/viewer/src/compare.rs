//! Two variants or scenarios side by side, where they first differ, and how each ends.

use yarnscope_view::units::clock;
use yarnscope_view::{ComparedScenario, Comparison, Measure, Outcome, RunId};
use yew::prelude::*;

use crate::body::BodyProps;
use crate::session::{Move, Side};
use crate::widgets::{icon, icons, variant_choice};
use crate::{Intent, Panel, caption, inspector};

const PRESENT: &str = "Present";
/// The other outcomes are a click away.
const ROWS_IN_SIGHT: usize = 3;

/// The headings of the sides, where another scenario plays beside the present one.
pub fn side_names(compared: Option<&ComparedScenario>) -> Option<[&str; 2]> {
    compared
        .map(|compared| if compared.on_left { [&compared.file.name, PRESENT] } else { [PRESENT, &compared.file.name] })
}

pub fn comparison(props: &BodyProps, comparison: &Comparison, stage: &dyn Fn(usize) -> Html) -> Html {
    let shows = |panel| props.figure.panels.shows(panel);
    let names = side_names(props.compared.as_deref()).unwrap_or([&comparison.left, &comparison.right]);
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
                <div class="captioned">if shows(Panel::Caption) { {caption::caption(side, props.pictured(index).heat.as_deref().filter(|_| props.is_passing()))} }</div>
                <div>{stage(index)}</div>
                <div class="findings">
                    if shows(Panel::Invariants) || shows(Panel::Alarms) {
                        {if props.figure.fits { inspector::alarm_line(side) } else { inspector::violations(&side.frame) }}
                    }
                </div>
            </div>
        }
    };
    html! {
        <>
            {for props.sides.iter().enumerate().map(column)}
            if shows(Panel::Outcomes) { {outcomes(comparison, names)} }
            if let Some(large) = props.large_cluster.filter(|_| shows(Panel::Outcomes) && props.sides[0].overview.large) {
                {(large.gains)(comparison, names[1])}
            }
        </>
    }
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
    let cell = |outcome: &Outcome, side: RunId, measure: &Measure| {
        let better = outcome.better == Some(side);
        html! { <td class={better.then_some("better")}>if better { <span role="img" aria-label="Better:">{icon(icons::TICK)}</span> }{&measure.text}</td> }
    };
    let row = |outcome: &Outcome| {
        html! {
            <tr class={(outcome.left == outcome.right).then_some("alike")}>
                <th scope="row">{&outcome.label}</th>{cell(outcome, 0, &outcome.left)}{cell(outcome, 1, &outcome.right)}
            </tr>
        }
    };
    let mut rows: Vec<_> = comparison.telling_first().map(row).collect();
    let rest = rows.split_off(ROWS_IN_SIGHT.min(rows.len()));
    html! {
        <div class="plate outcomes">
            <table>
                <thead><tr><th>{comparison.heading()}</th><th>{left}</th><th>{right}</th></tr></thead>
                <tbody>{for rows}</tbody>
            </table>
            <details><summary>{format!("{} more", rest.len())}</summary><table><tbody>{for rest}</tbody></table></details>
        </div>
    }
}
