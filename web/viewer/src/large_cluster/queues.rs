//! The queue tree of a large run.

use yarnscope_draw::{owner, portion};
use yarnscope_view::units::listed_amount;
use yarnscope_view::{QueueRow, Subject, View};
use yew::prelude::*;

use super::list::{List, RowPosition, positions};
use super::{adjust, is_within, long_name, search_box};
use crate::Intent;
use crate::body::BodyProps;
use crate::session::Side;
use crate::widgets::{icon, icons};

pub fn queues(props: &BodyProps) -> Html {
    let (view, act, queues) = (&props.view, &props.act, &props.pictured(0).queues);
    let tree = Tree { side: &props.sides[0], view, act };
    let rows: Html = positions(queues).map(|(place, queue)| tree.queue(queue, place)).collect();
    html! {
        <>
            <div class="bar">
                <b class="title">{"Queues"}</b><span class="count" />
                {search_box("Find queues", &view.queues.search, &adjust(act, |view, text| view.queues.search = text))}
            </div>
            <List role="tree" label="Queues" first={queues.first} total={queues.total} {rows}
                empty="No queue has such a name." window={(view.queues.first, view.queues.count)}
                on_window={adjust(act, |view, extent| (view.queues.first, view.queues.count) = extent)} />
        </>
    }
}

struct Tree<'a> {
    side: &'a Side,
    view: &'a View,
    act: &'a Callback<Intent>,
}

impl Tree<'_> {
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
                <b>{long_name(name.unwrap_or_default(), &self.view.queues.search)}if !queue.partition.is_empty() { <small>{&queue.partition}</small> }</b>
                <span class="sum">{&queue.summary}</span>
                {gauge(queue)}
            </div>
        }
    }

    /// That of the timeline's band which holds it.
    fn colour_of(&self, queue: &QueueRow) -> &'static str {
        let band = self.side.overview.series.iter().position(|series| is_within(&queue.path, &series.path));
        band.map_or("", |band| owner(band as u32))
    }

    fn figures(&self, queue: &QueueRow) -> String {
        let (term, promised) = promise(queue);
        let [used, pending, promised, maximum] = [queue.used, queue.pending, promised, queue.maximum]
            .map(|amount| listed_amount(&self.side.frame.resource.name, amount));
        let asks = if self.side.frame.is_logged { String::new() } else { format!(" and asks for {pending} more") };
        let limits = format!(" Its {term} is {promised}, and its maximum {maximum}.");
        format!("{} holds {used}{asks}.{}", queue.path, if queue.are_limits_unknown { "" } else { &limits })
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
