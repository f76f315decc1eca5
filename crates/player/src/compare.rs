//! Two runs side by side.

use yarnscope_core::{AppId, EndCause, Event, Millis};
use yarnscope_explain::StepContent;
use yarnscope_explain::describe::{Describer, INVARIANTS, is_notable};
use yarnscope_explain::step_event::{StepEvent, step_events};
use yarnscope_sim::Totals;
use yarnscope_view::units::{clock, duration};
use yarnscope_view::{Comparison, Divergence, Measure, Outcome};

use crate::Run;

/// Applications beyond this many get a row only if they fare differently.
const FEW_APPS: usize = 8;
const MAX_APPS: usize = 20;

/// Looks through at most `limit` steps of each run for the first decision that differs.
pub fn compare(left: &mut Run, right: &mut Run, limit: u64) -> Comparison {
    let (divergence, alike_until_ms) = diverge(left, right, limit);
    let name = |run: &Run, otherwise: &str| {
        let chosen = run.loaded().variants.iter().find(|variant| Some(&variant.name) == run.options().variant.as_ref());
        chosen.map_or(otherwise.into(), |variant| variant.label.clone())
    };
    Comparison {
        left: name(left, "Left"),
        right: name(right, "Right"),
        divergence,
        alike_until_ms,
        outcomes: outcomes_of(left, right),
    }
}

pub(crate) fn outcomes_of(left: &Run, right: &Run) -> Vec<Outcome> {
    outcomes([Describer::new(left.frontier()), Describer::new(right.frontier())])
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

/// Only a run in which nothing more can happen shows that, and a snapshot's containers end when nobody knows.
fn never(describer: Describer) -> String {
    match describer.sim.is_settled() && !describer.scenario.is_snapshot() {
        true => "never".into(),
        false => format!("not by {}", clock(describer.sim.now())),
    }
}

fn outcomes(sides: [Describer; 2]) -> Vec<Outcome> {
    let row = |id: &str, subject: Option<&str>, label: String, text: fn(u64) -> String, values: [Option<u64>; 2]| {
        let measure =
            |side: usize| Measure { value: values[side], text: values[side].map_or_else(|| never(sides[side]), text) };
        let [left, right] = [0, 1].map(measure);
        Outcome { id: id.into(), subject: subject.map(Into::into), label, left, right }
    };
    let number: fn(u64) -> String = |value| value.to_string();
    let total = |id, label: &str, text, figure: fn(Totals) -> u64| {
        row(id, None, label.into(), text, sides.map(|describer| Some(figure(describer.sim.totals()))))
    };
    let mut rows = Vec::new();
    for (name, app_outcomes) in app_outcomes(sides) {
        rows.push(row(
            "started",
            Some(name),
            format!("{name} starts"),
            clock,
            app_outcomes.map(|outcome| outcome.started),
        ));
        rows.push(row(
            "waited",
            Some(name),
            format!("{name} waits"),
            duration,
            app_outcomes.map(|outcome| Some(outcome.waited)),
        ));
        rows.push(row(
            "finished",
            Some(name),
            format!("{name} ends"),
            clock,
            app_outcomes.map(|outcome| outcome.finished),
        ));
        rows.push(row(
            "preempted",
            Some(name),
            format!("Containers of {name} preempted"),
            number,
            app_outcomes.map(|outcome| Some(outcome.preempted)),
        ));
    }
    // A row that says nothing of either side is left out.
    rows.retain(|row| [&row.left, &row.right].iter().any(|side| side.value.is_some_and(|value| value > 0)));
    let waited = sides.map(|describer| Some(describer.rm.apps().map(|app| describer.waited(app.id)).sum()));
    rows.extend([
        row("waited", None, "All waits together".into(), duration, waited),
        total("containers-preempted", "Containers preempted", number, |totals| totals.containers_preempted),
        total("ams-preempted", "AMs preempted", number, |totals| totals.ams_preempted),
        total("launches-failed", "Launches failed", number, |totals| totals.launches_failed),
        total("surplus-released", "Surplus containers released", number, |totals| totals.surplus_released),
        total("work-lost", "Work lost", memory_time, |totals| totals.work_lost.memory() as u64),
        total("idle-while-waiting", "Idle while some waited", memory_time, |totals| {
            totals.idle_while_waiting.memory() as u64
        }),
    ]);
    rows.retain(|row| {
        !matches!(&*row.id, "launches-failed" | "surplus-released")
            || (row.left.value, row.right.value) != (Some(0), Some(0))
    });
    for (name, ..) in INVARIANTS {
        let episodes = sides.map(|describer| {
            Some(
                describer.sim.violations().iter().filter(|found| found.invariant() == name && is_notable(found)).count()
                    as u64,
            )
        });
        if episodes != [Some(0); 2] {
            rows.push(row("violations", Some(name), format!("Episodes of {name}"), number, episodes));
        }
    }
    rows
}

#[derive(Clone, Copy, Default, PartialEq)]
struct AppOutcome {
    started: Option<Millis>,
    finished: Option<Millis>,
    waited: Millis,
    preempted: u64,
}

/// The applications of both sides, joined by name.
fn app_outcomes<'a>(sides: [Describer<'a>; 2]) -> Vec<(&'a str, [AppOutcome; 2])> {
    let mut joined = std::collections::BTreeMap::new();
    for (side, describer) in sides.into_iter().enumerate() {
        for app in describer.rm.apps() {
            let outcome = AppOutcome {
                started: app.started,
                finished: app.finished,
                waited: describer.waited(app.id),
                preempted: app.preempted.into(),
            };
            joined.entry(describer.app(app.id)).or_insert((app.id, [AppOutcome::default(); 2])).1[side] = outcome;
        }
    }
    let few = joined.len() <= FEW_APPS;
    let mut apps: Vec<(&str, (AppId, [AppOutcome; 2]))> =
        joined.into_iter().filter(|(_, (_, [left, right]))| few || left != right).collect();
    apps.sort_by_key(|(_, (id, [left, right]))| {
        (if few { 0 } else { Millis::MAX - left.waited.abs_diff(right.waited) }, *id)
    });
    apps.into_iter().take(MAX_APPS).map(|(name, (_, app_outcomes))| (name, app_outcomes)).collect()
}

fn memory_time(mb_seconds: u64) -> String {
    match mb_seconds.div_ceil(1024) {
        gb_seconds @ ..100_000 => format!("{gb_seconds} GB·s"),
        gb_seconds => format!("{} GB·h", gb_seconds / 3600),
    }
}
