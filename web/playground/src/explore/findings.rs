//! What a search has found: how often, at what cost, and the way to each shrunk scenario.

use yarnscope_explore::{Quartiles, Reproduction, RunGroup, VIOLATION_NOTE};
use yarnscope_view::units::clock;
use yarnscope_view::{File, Link};
use yew::prelude::*;

use super::pool::{Finding, Results};

const PLOT_WIDTH: f64 = 140.0;

/// `subject` says which scenario was searched.
pub fn view(results: &Results, subject: &str, searching: bool, on_shrink: &Callback<usize>) -> Html {
    if results.runs == 0 {
        return Html::default();
    }
    let groups = || results.clean.iter().chain(results.findings.iter().map(|finding| &finding.group));
    let longest_wait = groups().map(|group| group.longest_wait_ms.max).max().unwrap_or(0);
    let most_lost = groups().map(|group| group.lost_mb_seconds.max).max().unwrap_or(0);
    let plots = |group: &RunGroup| {
        html! {
            <div class="plots">
                {box_plot("Longest wait", group.longest_wait_ms, longest_wait, |ms| format!("{} s", ms / 1000))}
                {box_plot("Work lost", group.lost_mb_seconds, most_lost, |lost| format!("{} GB·s", lost / 1024))}
            </div>
        }
    };
    let count =
        |group: &RunGroup| html! { <span class="sum">{format!("{} of {} runs", group.runs, results.runs)}</span> };
    let finding = |(index, Finding { failure, group, shrunk }): (usize, &Finding)| {
        html! {
            <li key={failure.to_string()} data-cause={failure.cause.clone()}>
                <h3>{failure.to_string()}{count(group)}</h3>
                {plots(group)}
                if let Some(shrunk) = shrunk {
                    {reproduction(shrunk, format!("{}.{}.yaml", failure.invariant, failure.cause))}
                } else if searching {
                    <p class="sum">{"It can be shown once it has been shrunk."}</p>
                } else {
                    <div class="actions"><button type="button" class="button" onclick={on_shrink.reform(move |_| index)}>{"Shrink it, to show it"}</button></div>
                }
            </li>
        }
    };
    let broken = results.runs - results.clean.as_ref().map_or(0, |clean| clean.runs);
    html! {
        <>
            <p role="status" aria-busy={searching.to_string()}><b>{format!("{broken} of {} runs broke an invariant.", results.runs)}</b></p>
            <p class="sum scope">{subject}{" "}{&results.scope}</p>
            <ul class="findings">
                {for results.findings.iter().enumerate().map(finding)}
                {for results.clean.iter().map(|clean| html! { <li key="clean"><h3>{"Nothing broken"}{count(clean)}</h3>{plots(clean)}</li> })}
            </ul>
        </>
    }
}

fn reproduction(shrunk: &Reproduction, name: String) -> Html {
    let file = format!("data:text/yaml;charset=utf-8,{}", js_sys::encode_uri_component(&shrunk.scenario));
    let files = vec![File { name: name.clone(), text: shrunk.scenario.clone() }];
    let link = Link { files, at: Some(VIOLATION_NOTE.into()), ..Link::default() };
    html! {
        <>
            <ol class="chain">
                {for shrunk.chain.iter().map(|(time, headline)| html! { <li><span class="sum">{clock(*time)}</span>{headline}</li> })}
            </ol>
            <div class="actions">
                <a class="button" href={format!("#{}", link.fragment())}>{"Show the violation"}</a>
                <a class="button" href={file} download={name}>{"Save the scenario"}</a>
                <span class="sum">{format!("Nodes: {}, applications: {}", shrunk.nodes, shrunk.apps)}</span>
            </div>
        </>
    }
}

/// Whiskers from the least to the most, a box over the middle half, and a line at the median.
fn box_plot(title: &str, spread: Quartiles, scale: u64, unit: fn(u64) -> String) -> Html {
    let x = |value: u64| 2.0 + (PLOT_WIDTH - 4.0) * value as f64 / scale.max(1) as f64;
    let Quartiles { min, p25, median, p75, max } = spread;
    let label = format!("From {} to {}", unit(min), unit(max));
    html! {
        <div>
            <span class="sum">{format!("{title}: median {}", unit(median))}</span>
            <svg viewBox={format!("0 0 {PLOT_WIDTH} 12")} role="img" aria-label={label.clone()}>
                <title>{label}</title>
                <path class="axis" d={format!("M0 6H{PLOT_WIDTH}")} />
                <path d={format!("M{:.1} 6H{:.1}", x(min), x(max))} />
                <path class="box" d={format!("M{0:.1} 2H{1:.1}V10H{0:.1}z", x(p25), x(p75))} />
                <path class="median" d={format!("M{:.1} 0V12", x(median))} />
            </svg>
        </div>
    }
}
