//! Internal to yarnscope: searches for the smallest changes that end an application's wait.
//!
//! `choice` picks the application and the moment. The limit that it waits at suggests `candidates`: sets of parameters
//! to change. `search` finds what each set can achieve, and then bisects for the least values that still do. Every
//! verdict is the `score` of a `trial`: a copy of the simulation at that moment, with a `plan` applied to it as an
//! operator would apply it.

mod ahead;
mod candidates;
mod choice;
mod describe;
mod guesses;
mod losers;
mod model;
mod parameter;
mod plan;
mod report;
mod runner;
mod score;
mod search;
mod trial;
mod values;

use yarnscope_core::{App, AppId, Millis};
use yarnscope_explain::json::waiting_of;
use yarnscope_formats::Loaded;
use yarnscope_player::Run;
use yarnscope_sim::{Scenario, Wait};
use yarnscope_view::Failure;
use yarnscope_view::units::clock;
use yarnscope_workbench::edit::Editor;
use yarnscope_workbench::setting::reloads;
use yarnscope_workbench::{Draft, Result};

use crate::ahead::Ahead;
use crate::choice::Choice;
use crate::describe::{Baseline, describe, outcome, wait_cause};
pub use crate::model::*;
use crate::plan::{Plan, When};
pub use crate::report::report;
use crate::runner::{Budget, TrialRunner};
use crate::score::{Progress, Score};
use crate::search::{Search, Solution};
use crate::trial::{ObservedWait, Trial};

const DEFAULT_WORK: u64 = 1_000_000;
const MOST_FIXES: usize = 4;
const MOST_FOR_NEXT_TIME: usize = 2;
const MOST_OTHERS: usize = 10;

pub fn advise(draft: &Draft, goal: &Goal) -> Result<Advice> {
    advise_on(draft, &draft.load()?, goal)
}

/// As [`advise`], for a caller that has loaded the draft already.
pub fn advise_on(draft: &Draft, loaded: &Loaded, goal: &Goal) -> Result<Advice> {
    let (scenario, work) = (&*loaded.scenario, goal.work.unwrap_or(DEFAULT_WORK));
    let find = |name: &String| {
        let exact = scenario.apps.iter().position(|app| *app.name == **name).map(AppId::from_index);
        let in_reply = || Run::new(loaded.clone(), draft.options()).find_app(name).map(AppId);
        exact.or_else(in_reply).ok_or_else(|| Failure::new(format!("There is no application named \"{name}\".")))
    };
    let named = goal.app.as_ref().map(find).transpose()?;
    let mut advice = Advice { app: goal.app.clone(), assumptions: loaded.assumptions.clone(), ..Advice::default() };
    match choice::choose(scenario, named, goal, work / 8) {
        Choice::Help { app, moment } => advise_app(draft, loaded, goal, app, moment, &mut advice)?,
        Choice::Nobody { until, is_out_of_work } => {
            let who = goal.app.as_ref().map_or("No application waits".into(), |name| format!("{name} does not wait"));
            let when = if goal.at_ms.is_some() && !is_out_of_work { "at" } else { "up to" };
            advice.summary = format!("{who} {when} {}, so there is nothing to fix.", clock(until));
            (advice.time_ms, advice.cut_short) = (until, is_out_of_work);
        }
    }
    Ok(advice)
}

fn advise_app(draft: &Draft, loaded: &Loaded, goal: &Goal, app: AppId, moment: Millis, advice: &mut Advice) -> Result {
    let (scenario, work) = (&*loaded.scenario, goal.work.unwrap_or(DEFAULT_WORK));
    let name = &scenario.apps[app.index()].name;
    (advice.app, advice.time_ms) = (Some(name.to_string()), moment);
    let until = choice::horizon(scenario, moment);
    let reported = guesses::reported_containers(loaded, app).filter(|_| scenario.is_snapshot());
    let fork_at = |scenario: Scenario, time: Millis| {
        let mut fork = Trial::new(scenario, until, Some(app));
        fork.surplus = reported.map_or(0, |reported| fork.score().containers.saturating_sub(reported));
        time.checked_sub(1).into_iter().for_each(|before| fork.run_to(before, &mut (work / 8)));
        fork
    };
    let fork = fork_at(scenario.clone(), moment);
    let mut now = fork.clone();
    now.run_to(moment, &mut (work / 8));
    if now.is_out_of_work {
        advice.summary = format!("The run is too long to search at {}. Ask about an earlier moment.", clock(moment));
        advice.cut_short = true;
        return Ok(());
    }
    let mut others = choice::waiting(&now, &mut (work / 8));
    others.retain(|other| !now.family.contains(other));
    let cause_of = |&app: &AppId| Some(wait_cause(&now.sim, app, waiting_of(&now.sim, app)?));
    advice.others = others.iter().filter_map(cause_of).take(MOST_OTHERS).collect();
    advice.others_count = others.len() as u32;

    if choice::is_beyond_fixing(&now.sim, app) {
        (advice.cause, advice.before) = (cause_of(&app), outcome(&now));
        advice.summary = match now.sim.wait(app) {
            Some(Wait::Reported { .. } | Wait::Unknown(_)) => "No fix can be proved on what was brought.",
            _ => "No change to the queues ends this, so none was tried.",
        }
        .into();
        return Ok(());
    }

    let (base, horizon) = unchanged_run(&fork, moment, work / 8);
    (advice.before, advice.cut_short) = (outcome(&base), horizon < until);
    let current = now.waits_now().find(|wait| base.waits().any(|notable| notable.is_like(wait)));
    let wait = current.or_else(|| base.longest_wait().cloned());
    if let Some(summary) = reason_to_skip(&now, &base, wait.as_ref(), goal) {
        advice.summary = format!("{name} {summary}");
        return Ok(());
    }
    let Some(wait) = wait else { return Ok(()) };
    advice.cause = now.family.iter().find_map(cause_of).or(Some(wait_cause(&base.sim, wait.app, wait.waiting.clone())));
    if let Some((cause, deadlock)) = advice.cause.as_mut().zip(describe::deadlock(&base.sim, wait.app)) {
        cause.message += &format!(" {deadlock}");
    }

    let (editor, threads) = (Editor::open(draft, loaded)?, goal.threads.unwrap_or_else(ahead::cores));
    let runner = |when, work| TrialRunner {
        horizon,
        threads,
        ..TrialRunner::new(draft, &editor, scenario, fork.clone(), when, work)
    };
    let mut runners = [runner(When::At(moment), work / 2), runner(When::FromStart, work / 4)];
    if scenario.is_snapshot() {
        let is_steady = reloads(scenario).all(|(at, _)| at < moment);
        let alternative = |(other, delay)| {
            let delay = if is_steady { delay } else { 0 };
            let mut fork = fork_at(other, moment + delay);
            fork.sim.ignore_waits();
            (fork, delay)
        };
        runners[0].alternatives = guesses::alternatives(scenario).into_iter().map(alternative).collect();
    }
    let mut end = base.clone();
    end.sim.ignore_waits();
    end.run_to(horizon, &mut (work / 8));
    let is_behind = |(own, other): (&App, &App)| {
        other.queue == own.queue && (other.started.is_none() || other.sequence > own.sequence)
    };
    others.retain(|&other| now.sim.rm().app(wait.app).zip(now.sim.rm().app(other)).is_some_and(is_behind));
    let baseline =
        Baseline { wait: &wait, end: (!end.is_out_of_work).then_some(&end.sim), behind: &others, work: work / 8 };
    find_fixes(&mut runners, &base, &baseline, goal, advice);
    advice.runs = runners.iter().map(|runner| runner.budget.runs).sum();
    advice.summary = summary(name, advice);
    Ok(())
}

/// The run without a change, and how far trials can go. A run that never settles is cut short, to leave work for
/// the trials.
fn unchanged_run(fork: &Trial, moment: Millis, work: u64) -> (Trial, Millis) {
    let follow = |horizon| {
        let mut base = fork.clone();
        base.follow(horizon, &mut { work });
        (base, horizon)
    };
    match follow(choice::horizon(fork.sim.scenario(), moment)) {
        (base, _) if base.is_out_of_work => follow(moment + base.sim.now().saturating_sub(moment) / 8),
        whole => whole,
    }
}

/// Completes a sentence that starts with the application's name.
fn reason_to_skip(now: &Trial, base: &Trial, wait: Option<&ObservedWait>, goal: &Goal) -> Option<String> {
    let (moment, score) = (clock(now.sim.now()), base.score());
    Some(match score.own_start.filter(|&started| goal.start_by_ms.is_some_and(|by| started <= by)) {
        Some(started) => format!("starts at {} as it is.", clock(started)),
        None if now.sim.rm().app(now.family[0]).is_none() => format!("is not submitted by {moment}."),
        None if wait.is_some() => return None,
        None if now.waits_now().next().is_some() => {
            format!("has all that it asks for by {}, so there is nothing to fix.", clock(score.time))
        }
        None => format!("waits for nothing at {moment}."),
    })
}

fn find_fixes(runners: &mut [TrialRunner; 2], base: &Trial, baseline: &Baseline, goal: &Goal, advice: &mut Advice) {
    let [now, from_start] = runners;
    let is_snapshot = now.base.is_snapshot();
    let search = |runner, base, since| Search {
        runner,
        base,
        since,
        start_by: goal.start_by_ms,
        is_for_am: baseline.wait.diagnosis.for_am,
    };
    let mut fixes = proved(&mut search(now, base, advice.time_ms), baseline, MOST_FIXES, advice);
    let Some(base) = (!is_snapshot).then(|| from_start.follow(&Plan::default(), |_| false)).flatten() else {
        advice.fixes = fixes.into_iter().map(|(fix, _)| fix).collect();
        return;
    };
    let submitted = base.sim.rm().app(base.family[0]).map_or(0, |app| app.submitted);
    let mut from_start = search(from_start, &base, submitted);
    for (fix, found) in &mut fixes {
        let plan =
            found.adjustment.plan(&from_start.runner.settings, fix.changes.iter().any(|own| own.with_margin.is_some()));
        fix.prevents = Some(from_start.runner.meets(&plan, &found.target));
    }
    let is_lasting = |(fix, found): &(Fix, Solution)| {
        fix.prevents == Some(true) && fix.apply_by < ApplyBy::Restart && !found.adjustment.is_costly()
    };
    if !fixes.first().is_some_and(|first| advice.cut_short || is_lasting(first)) {
        let mut later = proved(&mut from_start, baseline, MOST_FIXES, advice);
        later.retain(|(_, new)| {
            !fixes.iter().any(|(fix, found)| fix.prevents == Some(true) && found.adjustment.is_within(&new.adjustment))
        });
        fixes.extend(later.into_iter().take(MOST_FOR_NEXT_TIME));
    }
    advice.fixes = fixes.into_iter().map(|(fix, _)| fix).collect();
}

/// The fixes that hold, the best first: by their outcome, then by how they are applied, then by the cost to others.
fn proved(search: &mut Search, baseline: &Baseline, most: usize, advice: &mut Advice) -> Vec<(Fix, Solution)> {
    let found = search.run(baseline.wait, most);
    advice.cut_short |= search.runner.budget.is_exhausted() || search.runner.is_cut_short;
    let (described, mut fixes) =
        (search.run_ahead(&found, |search, found| describe(search, found, baseline)), Vec::new());
    for (found, ahead) in found.into_iter().zip(described) {
        // It sets a budget of work of its own.
        let ahead = ahead.map(|Ahead { result, before, after }| {
            search.runner.budget = Budget { runs: search.runner.budget.runs + after.runs - before.runs, ..after };
            result
        });
        fixes.extend(
            ahead.unwrap_or_else(|| describe(search, &found, baseline)).map(|(fix, score)| (fix, found, score)),
        );
    }
    let best = search.best(fixes.iter().map(|(_, found, score)| (&found.adjustment, *score)));
    // A start is no help to an application that then never finishes, where another fix lets it.
    fixes.retain(|(.., score)| {
        score.progress == Progress::Finished || best.is_none_or(|best| best.progress < Progress::Finished)
    });
    // Nor is a small gain worth a cost.
    let is_near = |score: &Score| best.is_none_or(|best| score.is_near(&best, &search.base.score()));
    fixes.retain(|(_, found, score)| is_near(score) || !found.adjustment.is_costly());
    fixes.sort_by_key(|(fix, found, score)| {
        (search.rank(&found.adjustment, score, best), fix.losers.len(), std::cmp::Reverse(score.progress))
    });
    fixes.into_iter().map(|(fix, found, _)| (fix, found)).collect()
}

fn summary(name: &str, advice: &Advice) -> String {
    let ending = advice.fixes.iter().filter(|fix| fix.ends_wait).count();
    let applied = format!("applying it to the cluster as it stands at {}", clock(advice.time_ms));
    let now = match ending {
        0 if advice.cut_short => format!("No change that ends this wait of {name} was found before the work ran out."),
        0 => format!("None of the changes that were tried ends this wait of {name}."),
        1 => format!("One fix for {name}, proved by {applied}."),
        _ => format!("{ending} fixes for {name}, each proved by {applied}."),
    };
    match advice.fixes.len() - ending {
        0 => now,
        later => format!(
            "{now} {}{} would prevent it next time.",
            if later == 1 { "One".into() } else { later.to_string() },
            if ending > 0 { " more" } else { "" }
        ),
    }
}
