//! Which application to help, and at which moment.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use yarnscope_core::{App, AppId, Millis};
use yarnscope_explain::json::by_need;
use yarnscope_formats::limits;
use yarnscope_sim::{Scenario, Simulation, WaitReason};

use crate::Goal;
use crate::trial::{ObservedWait, SECOND, Trial, is_notable};

/// How long a fix gets to end a wait: enough for the slowest of preemption's timers.
const TIME_TO_TAKE_EFFECT: Millis = 15 * 60 * SECOND;
/// How long an operator takes to notice a wait.
const TIME_TO_NOTICE: Millis = 30 * SECOND;
/// An application that has all that it asks for by then was only waiting for heartbeats.
const A_FEW_HEARTBEATS: Millis = 5 * SECOND;

pub enum Choice {
    Help {
        app: AppId,
        moment: Millis,
    },
    /// No application waits, or the one that was named does not.
    Nobody {
        until: Millis,
        is_out_of_work: bool,
    },
}

/// How far a run has to go to judge a change at `moment`. Without `until` that is to its end, however late.
pub fn horizon(scenario: &Scenario, moment: Millis) -> Millis {
    scenario.until.map_or(limits::TIME, |until| until.max(moment + TIME_TO_TAKE_EFFECT))
}

pub fn choose(scenario: &Scenario, named: Option<AppId>, goal: &Goal, work: u64) -> Choice {
    if let Some(moment) = goal.at_ms.or(scenario.is_snapshot().then_some(0)) {
        let (mut trial, mut work) = (Trial::new(scenario.clone(), horizon(scenario, moment), None), work);
        trial.run_to(moment, &mut work);
        let named_now = named.filter(|&app| goal.at_ms.is_some() || trial.sim.rm().app(app).is_some());
        match if named.is_some() { named_now } else { waiting(&trial, &mut work).first().copied() } {
            Some(app) => return Choice::Help { app, moment },
            None if goal.at_ms.is_some() => {
                return Choice::Nobody { until: trial.sim.now(), is_out_of_work: trial.is_out_of_work };
            }
            None => {}
        }
    }
    over_the_run(scenario, named, goal.start_by_ms.is_some(), work)
}

/// Whether the application waits for something that no change to the scheduler could be proved to end.
pub fn is_beyond_fixing(sim: &Simulation, app: AppId) -> bool {
    sim.wait(app).is_some_and(|wait| !matches!(wait, yarnscope_sim::Wait::Scheduler(_)))
}

/// The applications that wait at the trial's moment for more than heartbeats. Those that have not started come first.
pub fn waiting(trial: &Trial, work: &mut u64) -> Vec<AppId> {
    let (sim, mut later) = (&trial.sim, trial.clone());
    later.run_to(sim.now() + A_FEW_HEARTBEATS, work);
    let mut apps = if sim.scenario().is_snapshot() { by_need(sim) } else { sim.waiting_apps().collect() };
    let still: BTreeSet<_> = later.sim.waiting_apps().collect();
    apps.retain(|&app| still.contains(&app) || is_beyond_fixing(sim, app));
    apps.sort_by_key(|&app| sim.rm().app(app).is_some_and(|app| app.started.is_some()));
    apps
}

fn over_the_run(scenario: &Scenario, named: Option<AppId>, is_urgent: bool, work: u64) -> Choice {
    let end = scenario.until.unwrap_or(limits::TIME);
    let mut whole = Trial::new(scenario.clone(), end, None);
    whole.run_to(end, &mut { work });
    let until =
        if whole.sim.is_settled() && scenario.until.is_none() { whole.sim.last_change() } else { whole.sim.now() };
    let nobody = Choice::Nobody { until, is_out_of_work: whole.is_out_of_work };
    let is_lost = |app: &&App| named.is_none_or(|named| named == app.id) && is_beyond_fixing(&whole.sim, app.id);
    if let Some(app) = whole.sim.rm().apps().find(is_lost) {
        return Choice::Help { app: app.id, moment: app.finished.unwrap_or(until) };
    }
    let Some(app) = named.or_else(|| worst_off(&whole.sim)) else { return nobody };

    let mut trial = Trial::new(scenario.clone(), horizon(scenario, end), Some(app));
    trial.sim.ignore_waits();
    trial.follow(if whole.is_out_of_work { until } else { horizon(scenario, end) }, &mut { work });
    let waits = || trial.waits().filter(|wait| wait.from <= end);
    // A wait for the AM comes first, unless it is much shorter than the longest wait.
    let longest = waits().map(|wait| wait.length).max().unwrap_or(0);
    let is_first = |wait: &ObservedWait| wait.diagnosis.for_am && (is_urgent || wait.length >= longest / 4);
    let Some(wait) = waits().max_by_key(|wait| (is_first(wait), wait.length, Reverse(wait.from))) else {
        return nobody;
    };
    let moment = match () {
        _ if is_urgent => wait.from + SECOND,
        _ if wait.is_open && trial.sim.is_settled() && trial.sim.last_change() <= end => {
            (trial.sim.last_change() + TIME_TO_NOTICE).next_multiple_of(10 * SECOND)
        }
        _ => wait.from + TIME_TO_NOTICE.min((wait.until - wait.from) / 4).max(SECOND) / SECOND * SECOND,
    };
    Choice::Help { app, moment: moment.min(end).min(wait.until.saturating_sub(SECOND)).max(wait.from) }
}

/// The application that waits longest: among those that never start, else among those that start late, else of all.
fn worst_off(sim: &Simulation) -> Option<AppId> {
    let order = |app: &App| {
        let waits = sim
            .waited(app.id)
            .into_iter()
            .filter(|&(reason, length)| reason != WaitReason::AmNotRegistered && is_notable(reason.into_str(), length));
        let length = waits.map(|(_, length)| length).reduce(|a, b| a + b)?;
        let is_late = app.started.is_none_or(|started| started >= app.submitted + TIME_TO_NOTICE);
        Some((app.started.is_none(), is_late, length, Reverse(app.id)))
    };
    sim.rm().apps().filter_map(order).max().map(|(.., Reverse(app))| app)
}
