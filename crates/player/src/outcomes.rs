//! How two runs end: the table of outcomes, and which side does better in each row.

use std::collections::BTreeMap;
use std::sync::Arc;

use yarnscope_core::{AppId, Millis};
use yarnscope_explain::describe::{Describer, INVARIANTS, is_notable};
use yarnscope_sim::{Scenario, Simulation, Stop, Totals};
use yarnscope_view::units::{clock, duration};
use yarnscope_view::{Measure, Outcome};

use crate::Run;

/// Beyond this many, only the applications and queues whose waits differ most get rows.
const FEW_APPS: usize = 8;
const MOST_CHANGED: usize = 20;
/// So many that wait less, and so many that wait longer, are listed even if others differ more.
const LEAST_OF_EACH: usize = 5;

/// The rows, and the time at which both runs were cut off, if they were.
pub(crate) fn outcomes_of(left: &Run, right: &Run) -> (Option<Millis>, Vec<Outcome>) {
    let ends = [left.frontier(), right.frontier()];
    let until = ends[0].now().max(ends[1].now());
    // A shorter `until` would hide what that side does later.
    let longer = ends.map(|end| (end.stopped() == Some(Stop::Until) && end.now() < until).then(|| run_on(end, until)));
    let sides = [0, 1].map(|side| Describer::new(longer[side].as_ref().unwrap_or(ends[side])));
    let mut rows = outcomes(sides);
    judge(&mut rows, sides);
    (sides.iter().any(|side| side.sim.stopped() != Some(Stop::Idle)).then_some(until), rows)
}

fn run_on(end: &Simulation, until: Millis) -> Simulation {
    let mut sim = end.clone();
    sim.set_explain(false);
    sim.continue_as(Arc::new(Scenario { until: Some(until), ..Scenario::clone(end.scenario()) }));
    while sim.step().is_some() {}
    sim
}

/// Correctness outranks waiting, so a side that breaks an invariant or loses more AMs is better in nothing. Where one
/// application's gain is another's loss, or Hadoop allows an excess by design, it is a matter of taste.
fn judge(rows: &mut [Outcome], sides: [Describer; 2]) {
    let is_sound = [0, 1].map(|side| {
        let [own, other] = [sides[side].sim, sides[1 - side].sim];
        own.violations().iter().all(|violation| violation.by_design())
            && own.totals().ams_preempted <= other.totals().ams_preempted
    });
    // What never came about is worst.
    let is_less = |row: &Outcome, side: usize| {
        let values = [&row.left, &row.right].map(|measure| measure.value.unwrap_or(u64::MAX));
        values[side] < values[1 - side]
    };
    for index in 0..rows.len() {
        let row = &rows[index];
        let is_by_design = |side: usize| row.id == "violations" && is_sound[side];
        let is_better = |&side: &usize| {
            let is_traded = rows.iter().any(|other| other.id == row.id && !row.is_fault() && is_less(other, 1 - side));
            is_sound[side] && is_less(row, side) && !is_traded && !is_by_design(1 - side)
        };
        rows[index].better = (0..2).find(is_better).map(|side| side as u8);
    }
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
        Outcome { id: id.into(), subject: subject.map(Into::into), label, left, right, better: None }
    };
    let number: fn(u64) -> String = |value| value.to_string();
    let total = |id, label: &str, text, figure: fn(Totals) -> u64| {
        row(id, None, label.into(), text, sides.map(|describer| Some(figure(describer.sim.totals()))))
    };
    let [work_lost, idle]: [fn(Totals) -> u64; 2] =
        [|totals| totals.work_lost.memory() as u64, |totals| totals.idle_while_waiting.memory() as u64];
    // One unit for the whole table.
    let is_long = sides.iter().any(|side| work_lost(side.sim.totals()).max(idle(side.sim.totals())) >= 100_000 * 1024);
    let memory_time = if is_long { gb_hours } else { gb_seconds };
    let mut rows = Vec::new();
    let are_few = sides.iter().all(|side| side.rm.apps().nth(FEW_APPS).is_none());
    for (name, fates) in fates_by(sides, |side, app| side.app(app).into(), are_few) {
        let subject = Some(&*name);
        rows.extend([
            row("started", subject, format!("{name} starts"), clock, fates.map(|fate| fate.started)),
            row("waited", subject, format!("{name} waits"), duration, fates.map(|fate| Some(fate.waited))),
            row("finished", subject, format!("{name} ends"), clock, fates.map(|fate| fate.finished)),
            row(
                "preempted",
                subject,
                format!("Containers of {name} preempted"),
                number,
                fates.map(|fate| Some(fate.preempted)),
            ),
        ]);
    }
    for (path, fates) in if are_few { Vec::new() } else { fates_by(sides, |side, app| side.path_of(app), false) } {
        let waited = fates.map(|fate| Some(fate.waited));
        rows.push(row("queue-waited", Some(&path), format!("Waits in {path} together"), duration, waited));
    }
    // A row that says nothing of either side is left out.
    rows.retain(|row| [&row.left, &row.right].iter().any(|side| side.value.is_some_and(|value| value > 0)));
    // Among many applications the totals say more, and come first.
    let of_many = rows.split_off(if are_few { rows.len() } else { 0 });
    let waited = sides.map(|describer| Some(describer.rm.apps().map(|app| describer.waited(app.id)).sum()));
    rows.extend([
        row("waited", None, "All waits together".into(), duration, waited),
        total("containers-preempted", "Containers preempted", number, |totals| totals.containers_preempted),
        total("ams-preempted", "AMs preempted", number, |totals| totals.ams_preempted),
        total("launches-failed", "Launches failed", number, |totals| totals.launches_failed),
        total("surplus-released", "Surplus containers released", number, |totals| totals.surplus_released),
        total("work-lost", "Work lost", memory_time, work_lost),
        total("idle-while-waiting", "Idle while some waited", memory_time, idle),
    ]);
    rows.extend(of_many);
    rows.retain(|row| {
        !matches!(&*row.id, "launches-failed" | "surplus-released")
            || (row.left.value, row.right.value) != (Some(0), Some(0))
    });
    for (name, _, label) in INVARIANTS {
        let episodes = sides.map(|describer| {
            Some(
                describer.sim.violations().iter().filter(|found| found.invariant() == name && is_notable(found)).count()
                    as u64,
            )
        });
        if episodes != [Some(0); 2] {
            rows.push(row("violations", Some(name), format!("Alarms: {label}"), number, episodes));
        }
    }
    rows
}

/// How an application fared, or the applications of a queue together.
#[derive(Clone, Copy, Default, PartialEq)]
struct Fate {
    started: Option<Millis>,
    finished: Option<Millis>,
    waited: Millis,
    preempted: u64,
}

/// The applications of both sides, joined by a name: all in their order, or those whose waits differ most.
fn fates_by(sides: [Describer; 2], name: fn(&Describer, AppId) -> String, all: bool) -> Vec<(String, [Fate; 2])> {
    let (mut places, mut listed) = (BTreeMap::<String, usize>::new(), Vec::new());
    for (side, describer) in sides.iter().enumerate() {
        for app in describer.rm.apps() {
            let at = *places.entry(name(describer, app.id)).or_insert_with_key(|name| {
                listed.push((name.clone(), [Fate::default(); 2]));
                listed.len() - 1
            });
            let fate = &mut listed[at].1[side];
            (fate.started, fate.finished) = (app.started, app.finished);
            fate.waited += describer.waited(app.id);
            fate.preempted += u64::from(app.preempted);
        }
    }
    if !all {
        listed.sort_by_key(|(_, [left, right])| Millis::MAX - left.waited.abs_diff(right.waited));
        let mut counts = [0; 2];
        listed.retain(|(_, [left, right])| {
            let way = usize::from(left.waited < right.waited);
            counts[way] += usize::from(left != right);
            left != right && (counts[0] + counts[1] <= MOST_CHANGED || counts[way] <= LEAST_OF_EACH)
        });
    }
    listed
}

fn gb_seconds(mb_seconds: u64) -> String {
    format!("{} GB·s", mb_seconds.div_ceil(1024))
}

fn gb_hours(mb_seconds: u64) -> String {
    format!("{} GB·h", mb_seconds.div_ceil(1024) / 3600)
}
