//! Each queue's use and demand, and a Gantt chart of the applications, under one playhead.

use std::fmt::Write;
use std::rc::Rc;

use web_sys::Element;
use yarnscope_view::units::{clock, listed_amount};
use yarnscope_view::{AppSpan, Millis, Overview, QueueSeries};
use yarnscope_viewer::long_name;
use yew::prelude::*;

use super::section;

/// The colours of `theme.css` that tell owners apart.
const OWNERS: u32 = 8;

#[derive(PartialEq, Properties)]
pub struct ChartsProps {
    pub overview: Rc<Overview>,
    pub time_ms: Millis,
    /// With the name of a queue or an application.
    pub on_choose: Callback<String>,
    pub on_seek: Callback<Millis>,
}

#[component]
pub fn Charts(props: &ChartsProps) -> Html {
    let overview = &props.overview;
    let end = overview.progress.time_ms.max(1);
    let seek = props.on_seek.reform(move |event: MouseEvent| {
        let bounds = event.target_unchecked_into::<Element>().get_bounding_client_rect();
        ((f64::from(event.client_x()) - bounds.left()) / bounds.width() * end as f64) as Millis
    });
    let row = |name: &str, figure: String, drawing: Html| {
        let own = name.to_owned();
        html! {
            <li>
                <button type="button" title={own.clone()} onclick={props.on_choose.reform(move |_| own.clone())}>{long_name(name, "")}</button>
                <div class="track" onclick={&seek}>{drawing}</div>
                <span class="sum">{figure}</span>
            </li>
        }
    };
    let drawn = use_memo(overview.clone(), |overview| {
        let demands =
            overview.series.iter().flat_map(|series| (0..series.used.len()).map(|sample| demand(series, sample)));
        // One scale for all. Demand beyond the whole cluster is cut off.
        let top = demands.max().unwrap_or(0).min(overview.total).max(1);
        (top, overview.series.iter().map(|series| area_chart(overview, series, top)).collect::<Vec<_>>())
    });
    let (top, areas) = &*drawn;
    let sample = overview.times_ms.partition_point(|&time| time <= props.time_ms).saturating_sub(1);
    let queue = |(series, area): (&QueueSeries, &Html)| {
        let used = series.used.get(sample).copied().unwrap_or(0);
        row(&series.path, listed_amount(&overview.resource.name, used), area.clone())
    };
    let app = |span: &AppSpan| row(&span.name, clock(span.waited_ms / 1000 * 1000), bars(span, end));
    let chart = |class: &'static str, key: [(&'static str, &str); 2], figure: &str, rows: Html| {
        html! {
            <div class={classes!("chart", class)} style={format!("--now: {}", share(props.time_ms, end))}>
                <p class="sum key">{for key.map(|(class, words)| html! { <span {class}>{words}</span> })}<span>{figure}</span></p>
                <ul>{rows}</ul>
                <p class="sum axis"><span>{clock(0)}</span><span>{clock(end)}</span></p>
            </div>
        }
    };
    let (queues, apps) =
        (overview.series.iter().zip(areas).map(queue).collect(), overview.spans.iter().map(app).collect());
    html! {
        <>
            {section(&format!("Queues over time, each up to {}", listed_amount(&overview.resource.name, *top)), chart("areas", [("used", "in use"), ("wanted", "asked for")], "now", queues))}
            {section("Applications over time", chart("gantt", [("used", "running"), ("wanted", "accepted")], "waited", apps))}
            if overview.spans.len() < overview.app_count as usize {
                <p class="sum">{format!("{} of {} applications are shown.", overview.spans.len(), overview.app_count)}</p>
            }
        </>
    }
}

fn share(time: Millis, end: Millis) -> String {
    format!("{:.2}%", time.min(end) as f64 * 100.0 / end as f64)
}

fn demand(series: &QueueSeries, sample: usize) -> i64 {
    series.used[sample].saturating_add(series.pending[sample])
}

fn area_chart(overview: &Overview, series: &QueueSeries, top: i64) -> Html {
    let end = overview.progress.time_ms.max(1);
    let outline = |level: &dyn Fn(usize) -> i64| {
        let mut path = "M0 100".to_owned();
        for (index, time) in overview.times_ms.iter().enumerate().take(series.used.len()) {
            let (x, y) = (time * 1000 / end, 100 - level(index).min(top) * 100 / top);
            let _ = write!(path, "H{x}V{y}");
        }
        path + "H1000V100z"
    };
    html! {
        <svg viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
            <path class="wanted" d={outline(&|index| demand(series, index))} />
            <path class="used" d={outline(&|index| series.used[index])} />
        </svg>
    }
}

fn bars(span: &AppSpan, end: Millis) -> Html {
    let finished = span.finished_ms.unwrap_or(end);
    let started = span.started_ms.unwrap_or(finished);
    let place =
        |from, to: Millis| format!("left: {}; width: {}", share(from, end), share(to.saturating_sub(from), end));
    html! {
        <>
            <i class="wanted" style={place(span.submitted_ms, started)} />
            <i style={format!("{}; background: var(--ys-owner-{})", place(started, finished), span.app % OWNERS)} />
        </>
    }
}
