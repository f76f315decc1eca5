//! The smallest changes that end a wait.
//!
//! The limit that binds suggests `knobs`. The `search` turns them all the way to see what they can achieve, and then
//! back as far as that still holds. Every verdict comes from a `trial`: a run of the edited text.

mod knobs;
mod losers;
mod search;
mod trial;

use yarnscope_core::{AppId, Millis};
use yarnscope_explain::Run;
use yarnscope_explain::json::{App, State};
use yarnscope_explain::units::{clock, count};
use yarnscope_explain::view::Stopped;

use self::search::Found;
use self::trial::{Bench, Trial};
use crate::edit::Editor;
use crate::setting::{self, Settings};
use crate::{Advice, Attempt, Change, Draft, Fix, Goal, Outcome, Takes, refuse};

const DEFAULT_WORK: u64 = 1_000_000;
const MOST_FIXES: usize = 4;
/// How long a fix gets to end a wait that nothing else would: enough for the slowest of preemption's timers.
const PATIENCE: Millis = 15 * 60_000;

pub fn advise(draft: &Draft, goal: &Goal) -> Attempt<Advice> {
    let (loaded, work) = (draft.load()?, goal.work.unwrap_or(DEFAULT_WORK));
    let editor = Editor::open(draft, &loaded)?;
    let mut run = Run::new(loaded, draft.options());
    let progress = run.advance(work / 8);
    let (end, is_complete) = (run.final_state(), matches!(progress.stopped, Some(Stopped::Idle | Stopped::Until)));
    let mut advice = Advice {
        app: None,
        time_ms: end.time_ms,
        summary: format!("No application waits up to {}.", clock(end.time_ms)),
        cause: None,
        before: Outcome::default(),
        fixes: Vec::new(),
        assumptions: run.assumptions(),
        runs: 1,
        cut_short: !is_complete,
    };
    let named = goal.app.as_ref().map(|name| run.find_app(name).ok_or(name)).transpose();
    let named = named.or_else(|name| refuse(format!("There is no application named \"{name}\".")))?;
    let wait = run.longest_wait(named);
    let Some(app) = named.or(wait.map(|(app, _)| app)) else { return Ok(advice) };
    let record = &end.apps[app as usize];
    advice.time_ms = match goal.start_by_ms.or(goal.at_ms).or(wait.map(|(_, time)| time)).unwrap_or(end.time_ms) {
        time if goal.start_by_ms.or(goal.at_ms).is_none()
            && time == end.time_ms
            && progress.stopped == Some(Stopped::Idle) =>
        {
            (time + PATIENCE).next_multiple_of(60_000)
        }
        time => time,
    };
    advice.app = Some(record.name.clone());

    let mut bench = Bench::new(draft, editor, AppId(app), advice.time_ms, work - work / 8);
    let Some(present) = bench.try_out(&[]) else {
        let summary =
            format!("The run is too long to search up to {}. Ask about an earlier moment.", clock(advice.time_ms));
        return Ok(Advice { summary, cut_short: true, ..advice });
    };
    (advice.cause, advice.before) = (present.limit(), outcome(record, &present));
    if let Some(summary) = needless(record, &present, goal, advice.time_ms) {
        return Ok(Advice { summary, ..advice });
    }
    // Both sides of a comparison run to the same end: that of the scenario, or as far as the work reached.
    let ending = Ending { until: (!is_complete).then_some(end.time_ms), work: (work / 4).max(1) };
    let found = search::search(&mut bench, present, goal.start_by_ms);
    advice.fixes =
        found.into_iter().take(MOST_FIXES).map(|found| describe(&bench, found, &advice, &end, ending)).collect();
    advice.runs += bench.runs + advice.fixes.len() as u32;
    advice.cut_short |= bench.is_spent();
    advice.summary = match (advice.fixes.len(), advice.cut_short) {
        (0, true) => format!("No change that helps {} was found before the work ran out.", record.name),
        (0, false) => {
            format!("None of the changes that were tried helps {} by {}.", record.name, clock(advice.time_ms))
        }
        (1, _) => format!("One fix for {}, proved by running it.", record.name),
        (fixes, _) => format!("{fixes} fixes for {}, each proved by running it.", record.name),
    };
    Ok(advice)
}

#[derive(Clone, Copy)]
struct Ending {
    until: Option<Millis>,
    work: u64,
}

/// Why there is nothing to search for.
fn needless(app: &App, present: &Trial, goal: &Goal, time: Millis) -> Option<String> {
    let (name, moment) = (&app.name, clock(time));
    Some(match present.started().filter(|_| goal.start_by_ms.is_some()) {
        Some(started) => format!("{name} starts at {} as it is.", clock(started)),
        None if present.limit().is_some() => return None,
        None if app.submitted_ms.is_none_or(|submitted| submitted > time) => {
            format!("{name} is not submitted by {moment}.")
        }
        None if app.state == "FAILED" && app.started_ms.is_none() => {
            format!("{name} does not wait: it fails before it starts. The steps of the run say why.")
        }
        None => format!("{name} waits for nothing at {moment}."),
    })
}

fn outcome(at_end: &App, trial: &Trial) -> Outcome {
    Outcome {
        started_ms: at_end.started_ms.or(trial.started()),
        finished_ms: at_end.finished_ms,
        containers: trial.containers(),
    }
}

fn describe(
    bench: &Bench,
    Found { trial, other_changes, .. }: Found,
    advice: &Advice,
    before: &State,
    ending: Ending,
) -> Fix {
    let (old, new) = (&bench.editor.settings, Settings::of(trial.sim.rm().config()));
    let shown = |value: &str| if value.is_empty() { "none".into() } else { value.to_owned() };
    let settings = old.changes_to(&new).into_iter().map(|(name, _)| Change {
        name: name.into(),
        from: shown(old.in_force(name)),
        to: shown(new.in_force(name)),
        takes: setting::takes(name),
    });
    let changes: Vec<Change> = settings.chain(other_changes).collect();
    let (end, is_complete) = trial.end(ending.until, ending.work);
    let after = outcome(&end.apps[bench.app.index()], &trial);
    Fix {
        takes: changes.iter().map(|change| change.takes).max().unwrap_or(Takes::Refresh),
        changes,
        effect: effect(advice, &after),
        after,
        next: trial.limit(),
        losers: match is_complete {
            true => losers::between(before, &end, bench.app.index()),
            false => vec!["Not known: with this change the run is too long to finish here.".into()],
        },
        text: trial.text,
    }
}

fn effect(advice: &Advice, after: &Outcome) -> String {
    let before = &advice.before;
    let moved = |verb: &str, before: Option<Millis>, after: Option<Millis>| {
        let instead = before.map_or("not at all".into(), |time| format!("at {}", clock(time)));
        after.filter(|_| after != before).map(|time| format!("{verb} at {} instead of {instead}", clock(time)))
    };
    let gets = format!(
        "has had {} by {} instead of {}",
        count(after.containers.into(), "container"),
        clock(advice.time_ms),
        before.containers
    );
    let waits_for_am = before.started_ms.is_none_or(|started| started > advice.time_ms);
    let first = moved("starts", before.started_ms, after.started_ms).filter(|_| waits_for_am).unwrap_or(gets);
    let second = moved("finishes", before.finished_ms, after.finished_ms).map(|finish| format!(", and {finish}"));
    format!("{} {first}{}.", advice.app.as_deref().unwrap_or_default(), second.unwrap_or_default())
}
