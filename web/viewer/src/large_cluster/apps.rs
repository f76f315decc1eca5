//! The applications of a large run: those of the moment, or those that wait longest in the whole run.

use yarnscope_draw::owner;
use yarnscope_view::units::{clock, grouped};
use yarnscope_view::{AppRow, AppSpan, Listing, Page, Subject, View};
use yew::prelude::*;

use super::list::{List, RowPosition, positions};
use super::name::find;
use super::{adjust, is_within, long_name, search_box};
use crate::Intent;
use crate::body::BodyProps;
use crate::session::Move;

const LISTINGS: [(Listing, &str); 4] = [
    (Listing::Live, "Live"),
    (Listing::Waiting, "Waiting"),
    (Listing::All, "All"),
    (Listing::LongestWaits, "Longest waits"),
];

pub fn apps(props: &BodyProps) -> Html {
    let (view, act) = (&props.view, &props.act);
    let (first, total, rows, empty) = if view.filter.listing == Listing::LongestWaits {
        let waits = longest_waits(props);
        let rows = positions(&waits).map(|(place, span)| wait_row(span, place, view, act)).collect::<Html>();
        (waits.first, waits.total, rows, "None has waited.")
    } else {
        let apps = &props.pictured(0).apps;
        let rows = positions(apps).map(|(place, app)| app_row(app, place, view, act)).collect::<Html>();
        (apps.first, apps.total, rows, "None at this moment.")
    };
    let empty = match () {
        () if !view.apps.search.is_empty() => "None so far has such a name or user.",
        () if view.filter.queue.is_some() => "None in this queue.",
        () => empty,
    };
    let choose = adjust(act, |view, listing| view.filter.listing = listing);
    let listing = |(listing, name): (Listing, &str)| {
        html! {
            <button type="button" aria-pressed={(view.filter.listing == listing).to_string()} onclick={choose.reform(move |_| listing)}>{name}</button>
        }
    };
    html! {
        <>
            <div class="bar">
                <b class="title">{"Apps"}</b><span class="count">{grouped(total.into())}</span>
                {search_box("Find applications", &view.apps.search, &adjust(act, |view, text| view.apps.search = text))}
            </div>
            <div class="switch listings" role="group" aria-label="Applications listed">{for LISTINGS.map(listing)}</div>
            <List role="listbox" label="Applications" {first} {total} {rows} {empty} window={(view.apps.first, view.apps.count)}
                on_window={adjust(act, |view, extent| (view.apps.first, view.apps.count) = extent)} />
        </>
    }
}

fn longest_waits(props: &BodyProps) -> Page<&AppSpan> {
    let (view, side) = (&props.view, &props.sides[0]);
    let chosen = side.frame.queues.items.iter().find(|queue| Some(queue.id) == view.filter.queue);
    let is_listed = |span: &&AppSpan| {
        span.waited_ms > 0
            && find(&span.name, &view.apps.search).is_some()
            && chosen.is_none_or(|queue| is_within(&span.queue, &queue.path))
    };
    let mut items: Vec<_> = side.overview.spans.iter().filter(is_listed).collect();
    items.sort_by_key(|span| std::cmp::Reverse(span.waited_ms));
    Page { first: 0, total: items.len() as u32, items }
}

fn app_row(app: &AppRow, place: RowPosition, view: &View, act: &Callback<Intent>) -> Html {
    let (id, chosen, search) = (app.id, view.selected == Some(app.id), &view.apps.search);
    let waits = app.hang.is_some() || app.asks.iter().any(|ask| ask.outstanding > 0);
    let is_found_by_user = find(&app.name, search).is_none() && find(&app.user, search).is_some();
    html! {
        <div key={id} class={classes!("row", "app", owner(id), waits.then_some("waits"))} role="option" tabindex={place.tabindex}
            aria-selected={chosen.to_string()} aria-posinset={place.number} aria-setsize={place.total}
            title={format!("{}, of {}: {}", app.name, app.user, app.summary)}
            onclick={act.reform(move |_| Intent::Select((!chosen).then_some(Subject::App(id))))}>
            <b>{long_name(&app.name, search)}if is_found_by_user { <small>{long_name(&app.user, search)}</small> }</b>
            <span class="state" data-state={app.state.into_str()}>{app.state.into_str()}</span>
            <span class="sum">{&app.summary}</span>
        </div>
    }
}

/// Choosing it goes to its longest wait.
fn wait_row(span: &AppSpan, place: RowPosition, view: &View, act: &Callback<Intent>) -> Html {
    let address = format!("{}ms;app={}", span.waits_at_ms.unwrap_or(span.submitted_ms), span.app);
    let queue = span.queue.strip_prefix("root.").unwrap_or(&span.queue);
    html! {
        <div key={span.app} class={classes!("row", "app", owner(span.app))} role="option" tabindex={place.tabindex}
            aria-selected={(view.selected == Some(span.app)).to_string()} aria-posinset={place.number} aria-setsize={place.total}
            title={format!("Go to the longest wait of {}", span.name)}
            onclick={act.reform(move |_| Intent::Go(Move::Moment(address.clone())))}>
            <b>{long_name(&span.name, &view.apps.search)}</b><span class="waited">{clock(span.waited_ms / 1000 * 1000)}</span>
            <span class="sum">{format!("submitted at {} to {queue}", clock(span.submitted_ms / 1000 * 1000))}</span>
        </div>
    }
}
