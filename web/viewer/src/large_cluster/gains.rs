//! Which queues and applications wait less on the second side of a comparison, and which longer.

use yarnscope_view::units::clock;
use yarnscope_view::{Comparison, Millis, Outcome};
use yew::prelude::*;

use super::long_name;

const MOST_QUEUES: usize = 2;
const MOST_ROWS: usize = 5;

pub fn gains(comparison: &Comparison, second: &str) -> Html {
    let list = |title: &str, class: &'static str, change: fn(&Outcome) -> Option<Millis>| {
        let rows = |id: &'static str, kind: &'static str| {
            let waits = comparison.outcomes.iter().filter(move |row| row.id == id);
            let changed =
                waits.filter_map(move |row| Some((row.subject.as_deref()?, change(row).filter(|&by| by >= 1000)?)));
            changed.map(move |(name, by)| {
                html! { <li><b>{long_name(name, "")}</b><span class="sum">{kind}</span><span>{clock(by / 1000 * 1000)}</span></li> }
            })
        };
        let rows: Vec<_> = rows("queue-waited", "queue")
            .take(MOST_QUEUES)
            .chain(rows("waited", "application"))
            .take(MOST_ROWS)
            .collect();
        html! {
            <section {class}>
                <b class="title">{format!("{second}: {title} by")}</b>
                if rows.is_empty() { <p class="hint">{"None."}</p> } else { <ul>{for rows}</ul> }
            </section>
        }
    };
    html! {
        <div class="plate gains">
            {list("these wait less,", "gain", |row| row.left.value?.checked_sub(row.right.value?))}
            {list("these wait longer,", "loss", |row| row.right.value?.checked_sub(row.left.value?))}
        </div>
    }
}
