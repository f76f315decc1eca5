//! The queue tree and the applications of a large run.

use yarnscope_draw::{owner, portion};
use yarnscope_view::units::{grouped, rough_amount};
use yarnscope_view::{AppRow, Listing, Page, QueueRow, Subject, View, Window};
use yew::prelude::*;

use super::list::List;
use super::{adjust, search_box};
use crate::Intent;
use crate::session::Side;
use crate::widgets::{choice, icon, icons};

const LISTINGS: [(Listing, &str); 3] = [(Listing::Live, "Live"), (Listing::Waiting, "Waiting"), (Listing::All, "All")];

pub fn queues_and_apps(side: &Side, view: &View, act: &Callback<Intent>) -> Html {
    let (lists, frame) = (Lists { side, view, act }, &side.frame);
    let extent = |window: &Window| (window.first, window.count);
    let queues: Html = positions(&frame.queues).map(|(place, queue)| lists.queue(queue, place)).collect();
    let apps: Html = positions(&frame.apps).map(|(place, app)| lists.app(app, place)).collect();
    let listing = LISTINGS.iter().position(|&(listing, _)| listing == view.filter.listing).unwrap_or(0);
    let listings = LISTINGS.map(|(_, name)| name.to_owned()).to_vec();
    let no_apps = if view.filter.queue.is_some() { "None in this queue." } else { "None at this moment." };
    html! {
        <div class="plate lists">
            <div class="bar">
                <b class="title">{"Queues"}</b><span class="count" />
                {search_box("Find queues", &view.queues.search, &adjust(act, |view, text| view.queues.search = text))}
            </div>
            <List role="tree" label="Queues" first={frame.queues.first} total={frame.queues.total} rows={queues}
                empty="No queue has such a name." window={extent(&view.queues)}
                on_window={adjust(act, |view, extent| (view.queues.first, view.queues.count) = extent)} />
            <div class="bar">
                <b class="title">{"Apps"}</b><span class="count">{grouped(frame.apps.total.into())}</span>
                {choice("Applications listed", listings, listing, adjust(act, |view, index: usize| view.filter.listing = LISTINGS[index].0))}
                {search_box("Find applications", &view.apps.search, &adjust(act, |view, text| view.apps.search = text))}
            </div>
            <List role="listbox" label="Applications" first={frame.apps.first} total={frame.apps.total} rows={apps}
                empty={no_apps} window={extent(&view.apps)}
                on_window={adjust(act, |view, extent| (view.apps.first, view.apps.count) = extent)} />
        </div>
    }
}

/// Where a row is in its list, for the keyboard and for screen readers.
struct RowPosition {
    tabindex: &'static str,
    number: String,
    total: String,
}

fn positions<T>(page: &Page<T>) -> impl Iterator<Item = (RowPosition, &T)> {
    let place = |index: u32| RowPosition {
        tabindex: if index == page.first { "0" } else { "-1" },
        number: (index + 1).to_string(),
        total: page.total.to_string(),
    };
    (page.first..).map(place).zip(&page.items)
}

struct Lists<'a> {
    side: &'a Side,
    view: &'a View,
    act: &'a Callback<Intent>,
}

impl Lists<'_> {
    fn queue(&self, queue: &QueueRow, place: RowPosition) -> Html {
        let (id, folded, chosen) = (queue.id, queue.folded, self.view.filter.queue == Some(queue.id));
        // A search and following list queues without their parents.
        let flat = !self.view.queues.search.is_empty() || self.view.follow.is_some();
        let name = if flat { queue.path.strip_prefix("root.") } else { queue.path.rsplit('.').next() };
        let depth = if flat { 0 } else { queue.depth };
        let branches = !queue.leaf && !flat;
        let toggle = adjust(self.act, toggle).reform(move |()| id);
        let select = match chosen {
            true => adjust(self.act, |view, ()| view.filter.queue = None),
            false => self.act.reform(move |()| Intent::Select(Some(Subject::Queue(id)))),
        };
        let (unfold, fold) = (toggle.clone(), toggle.clone());
        let onclick = move |_| {
            if folded && !chosen {
                unfold.emit(());
            }
            select.emit(());
        };
        let onkeydown = move |event: KeyboardEvent| {
            if branches && matches!(event.key().as_str(), "ArrowRight" | "ArrowLeft") {
                event.prevent_default();
                if folded == (event.key() == "ArrowRight") {
                    fold.emit(());
                }
            }
        };
        html! {
            <div key={format!("{id}/{}", queue.partition)} class={classes!("row", "queue", self.colour_of(queue))} role="treeitem"
                tabindex={place.tabindex} aria-level={(depth + 1).to_string()} aria-selected={chosen.to_string()}
                aria-expanded={branches.then(|| (!folded).to_string())} ~style={format!("--depth:{}", depth.min(6))}
                title={self.figures(queue)} {onclick} {onkeydown}>
                if branches {
                    <span class="twist" onclick={toggle.reform(|event: MouseEvent| event.stop_propagation())}>{icon(icons::NEXT)}</span>
                }
                <b>{name.unwrap_or_default()}if !queue.partition.is_empty() { <small>{&queue.partition}</small> }</b>
                <span class="sum">{&queue.summary}</span>
                {gauge(queue)}
            </div>
        }
    }

    /// That of the timeline's band which holds it.
    fn colour_of(&self, queue: &QueueRow) -> &'static str {
        let holds =
            |path: &str| queue.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let band = self.side.overview.series.iter().position(|series| holds(&series.path));
        band.map_or("", |band| owner(band as u32))
    }

    fn figures(&self, queue: &QueueRow) -> String {
        let (term, promised) = promise(queue);
        let [used, pending, promised, maximum] = [queue.used, queue.pending, promised, queue.maximum]
            .map(|amount| rough_amount(&self.side.frame.resource.name, amount));
        let asks = if self.side.frame.is_logged { String::new() } else { format!(" and asks for {pending} more") };
        let limits = format!(" Its {term} is {promised}, and its maximum {maximum}.");
        format!("{} holds {used}{asks}.{}", queue.path, if queue.are_limits_unknown { "" } else { &limits })
    }

    fn app(&self, app: &AppRow, place: RowPosition) -> Html {
        let (id, chosen) = (app.id, self.view.selected == Some(app.id));
        let waits = app.hang.is_some() || app.asks.iter().any(|ask| ask.outstanding > 0);
        html! {
            <div key={id} class={classes!("row", "app", owner(id), waits.then_some("waits"))} role="option" tabindex={place.tabindex}
                aria-selected={chosen.to_string()} aria-posinset={place.number} aria-setsize={place.total}
                title={format!("{}, of {}: {}", app.name, app.user, app.summary)}
                onclick={self.act.reform(move |_| Intent::Select((!chosen).then_some(Subject::App(id))))}>
                <b>{&app.name}</b><span class="state" data-state={app.state.into_str()}>{app.state.into_str()}</span>
                <span class="sum">{&app.summary}</span>
            </div>
        }
    }
}

fn toggle(view: &mut View, queue: u32) {
    let toggled = &mut view.filter.toggled;
    if toggled.extract_if(.., |other| *other == queue).count() == 0 {
        toggled.push(queue);
    }
}

fn promise(queue: &QueueRow) -> (&'static str, i64) {
    queue.fair.as_ref().map_or(("guarantee", queue.guarantee), |fair| ("fair share", fair.instantaneous))
}

/// Use, reservations and asks, against a mark for what the queue is promised. Most queues would be a speck of the
/// cluster, so the scale is twice the promise.
fn gauge(queue: &QueueRow) -> Html {
    let (promised, held) = (promise(queue).1, queue.used + queue.reserved);
    let full = if queue.are_limits_unknown { queue.total } else { (2 * promised).max(held).min(queue.total) }.max(1);
    let part = |class: &'static str, amount| {
        let per_mille = portion(amount, full, 1000);
        html! { <i {class} ~style={format!("width:{}.{}%", per_mille / 10, per_mille % 10)} /> }
    };
    html! {
        <span class="gauge">
            {part("asked", held.max(queue.used + queue.pending))}{part("reserved", held)}{part("used", queue.used)}{part("promise", promised)}
        </span>
    }
}
