//! Two runs side by side.

use yarnscope_core::{EndCause, Event, Millis};
use yarnscope_explain::StepContent;
use yarnscope_explain::describe::Describer;
use yarnscope_explain::step_event::{StepEvent, step_events};
use yarnscope_view::{Comparison, Divergence};

use crate::Run;
use crate::outcomes::outcomes_of;

/// Looks through at most `limit` steps of each run for the first decision that differs.
pub fn compare(left: &mut Run, right: &mut Run, limit: u64) -> Comparison {
    let (divergence, alike_until_ms) = diverge(left, right, limit);
    let name = |run: &Run, otherwise: &str| {
        let chosen = run.loaded().variants.iter().find(|variant| Some(&variant.name) == run.options().variant.as_ref());
        chosen.map_or(otherwise.into(), |variant| variant.label.clone())
    };
    let (until_ms, outcomes) = outcomes_of(left, right);
    Comparison { left: name(left, "Left"), right: name(right, "Right"), divergence, alike_until_ms, until_ms, outcomes }
}

/// A step's decisions, by names, since the two scenarios may number things differently.
#[derive(PartialEq)]
struct Decisions {
    time: Millis,
    made: Vec<String>,
}

fn diverge(left: &mut Run, right: &mut Run, limit: u64) -> (Option<Divergence>, Option<Millis>) {
    let mut runs = [left, right];
    runs.iter_mut().for_each(|run| run.seek(0));
    loop {
        let next = runs.each_mut().map(|run| next_decisions(run, limit));
        let exhausted = |side: usize| {
            next[side].is_none() && (!runs[side].index.ended || runs[side].cursor.number < runs[side].index.last.number)
        };
        if let Some(side) = (0..2).find(|&side| exhausted(side)) {
            return (None, Some(runs[side].cursor.time));
        }
        let Some(time_ms) = next.iter().flatten().map(|decisions| decisions.time).min() else { return (None, None) };
        if next[0] != next[1] {
            let [left, right] = [0, 1].map(|side| next[side].is_some().then(|| runs[side].step()));
            return (Some(Divergence { time_ms, left, right }), None);
        }
    }
}

fn next_decisions(run: &mut Run, limit: u64) -> Option<Decisions> {
    while run.cursor.number < run.index.last.number.min(limit) {
        run.seek(run.cursor.number + 1);
        let StepContent::Step(step) = &run.cursor.content else { continue };
        let made: Vec<_> =
            step_events(step).filter_map(|step_event| decision(run.cursor.describer(), step_event)).collect();
        if !made.is_empty() {
            return Some(Decisions { time: step.time, made });
        }
    }
    None
}

fn decision(describer: Describer, step_event: StepEvent) -> Option<String> {
    let StepEvent::Rm(event) = step_event else { return None };
    let verb = match event {
        Event::AppRejected { .. } => "reject",
        Event::AppActivated { .. } => "activate",
        Event::Allocated { .. } => "allocate",
        Event::Reserved { .. } => "reserve",
        Event::Unreserved { .. } => "unreserve",
        Event::MarkedForPreemption { .. } => "mark",
        Event::Ended { cause: EndCause::Preempted, .. } => "preempt",
        Event::RequestRestored { .. } => "restore",
        Event::DeadContainerDelivered { .. } => "deliver",
        _ => return None,
    };
    let (node, size) = (
        step_event.node().map_or("", |node| describer.node(node)),
        step_event.container().map(|found| describer.size(found.size)),
    );
    let am = if step_event.container().is_some_and(|container| container.is_am) { "AM" } else { "" };
    Some(format!("{verb}\n{}\n{am}\n{node}\n{}", describer.app(step_event.app()?), size.unwrap_or_default()))
}
