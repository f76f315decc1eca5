//! Proves a fix with the values that will be written, and puts it into words.

use std::collections::BTreeSet;

use yarnscope_core::{AppId, Millis};
use yarnscope_explain::json::{Waiting, state_of, waiting_of};
use yarnscope_sim::{Arrival, Breach, Simulation, Violation};
use yarnscope_view::units::{clock, count, duration, memory};

use super::losers;
use super::plan::{Plan, When};
use super::runner::Runner;
use super::score::{Score, Stage};
use super::search::{Found, Search};
use super::trial::{SECOND, Trial, Wait};
use crate::setting::{PREEMPTION, home};
use crate::{Change, Edit, Fix, Limit, Outcome, Takes, put};

/// How long those behind the application get to follow it.
const FOLLOWING: Millis = 10 * SECOND;

/// The cluster as it is, to which each fix is compared.
pub struct Present<'a> {
    pub wait: &'a Wait,
    /// At the end of the run. `None` if that is too far.
    pub end: Option<&'a Simulation>,
    /// Those that wait behind it in its queue.
    pub behind: &'a [AppId],
    /// For each run to the end.
    pub work: u64,
}

pub fn limit(sim: &Simulation, app: AppId, Waiting { reason, mut message, properties, .. }: Waiting) -> Limit {
    let apps = &sim.scenario().apps;
    if let Arrival::LaunchedBy(launcher) = apps[app.index()].arrival {
        message += &format!(" Its launcher, {}, waits for it.", apps[launcher.index()].name);
    }
    Limit { app: apps[app.index()].name.to_string(), reason, message, properties }
}

/// The deadlock in which the application ends, if any. The limit that it waits at does not show that.
pub fn deadlock(end: &Simulation, app: AppId) -> Option<String> {
    let is_own = |found: &&Violation| matches!(&found.breach, Breach::Deadlocked { apps, .. } if apps.contains(&app));
    let found = end.violations().iter().rfind(is_own).filter(|found| end.is_ongoing(found))?;
    let mut worded = state_of(end).violations.into_iter();
    worded.find(|own| own.time_ms == found.time && own.invariant == found.invariant()).map(|own| own.message)
}

pub fn outcome(trial: &Trial) -> Outcome {
    let (score, app) = (trial.score(), trial.sim.rm().app(trial.family[0]));
    Outcome { started_ms: score.own_start, finished_ms: app.and_then(|app| app.finished), containers: score.containers }
}

/// `None` if the fix does not hold up to the end of the run.
pub fn describe(search: &mut Search, found: &Found, present: &Present) -> Option<(Fix, Score)> {
    let [least, ample] = [false, true].map(|has_margins| found.turns.plan(&search.runner.settings, has_margins));
    let (plan, mut trial) = [&ample, &least].into_iter().find_map(|plan| {
        search.runner.work = present.work;
        let is_proved = std::ptr::eq(plan, &least) || search.runner.meets(plan, &found.target);
        let trial = is_proved.then(|| search.follow(plan))?;
        Some((plan, trial.filter(|trial| search.helps(&trial.score()))?))
    })?;
    let mut score = trial.score();
    if search.runner.base.is_snapshot() && score.stage == Stage::Waits {
        // Others take part of the room, and how much is a race that the replies do not settle.
        let before = search.base.score().containers;
        score.containers = before + score.containers.saturating_sub(before).div_ceil(2);
        trial.worst = Some(score);
    }
    let caution = match search.is_doubtful(&score) {
        true if score.is_restless => " Preemption then goes on killing without end.",
        true => " How many it gets depends on where containers run, which the replies do not say.",
        false => "",
    };
    let runner = &mut *search.runner;
    runner.work = present.work;
    let mut end = runner.start(plan)?;
    let served = score.started.filter(|_| search.is_for_am).unwrap_or(score.time);
    end.run_to(served.max(present.wait.from).next_multiple_of(SECOND) + FOLLOWING, &mut runner.work);
    let next = next_wait(&trial, search.base, present.wait).or_else(|| still_behind(&end.sim, present.behind));
    end.run_to(runner.horizon, &mut runner.work);

    let mut changes = changes(runner, &least, plan);
    // The siblings that make up for a queue's new percentage come last, as there may be many.
    changes.sort_by_key(|change| change.name.ends_with(".capacity") && !found.turns.names().contains(&*change.name));
    let stored =
        plan.settings.as_ref().filter(|_| runner.settings.is_mutable()).map(|after| runner.settings.changes_to(after));
    let fix = Fix {
        takes: found.turns.takes(&runner.settings),
        steps: steps(runner, plan, &changes),
        changes,
        put: stored.map(|mut changes| {
            changes.retain(|(name, _)| runner.settings.is_stored(name));
            put::body(&changes)
        }),
        ends_wait: runner.when != When::FromStart,
        prevents: (runner.when == When::FromStart).then_some(true),
        effect: effect(runner, search.base, &trial) + caution,
        after: outcome(&trial),
        by_ms: score.time,
        next,
        losers: match present.end.filter(|_| !end.is_cut) {
            Some(before) => losers::between(before, &end.sim, &search.base.family),
            None => vec!["Not known: the run is too long to finish here.".into()],
        },
        text: text(runner, plan, score.time)?,
    };
    Some((fix, score))
}

/// The run must go on long enough to show the effect.
fn text(runner: &Runner, plan: &Plan, by: Millis) -> Option<String> {
    const DAY: Millis = 24 * 3600 * SECOND;
    let (mut editor, needed) = (runner.write(plan).ok()?, (by + FOLLOWING).next_multiple_of(60 * SECOND));
    if runner.base.until.unwrap_or(DAY) < by + SECOND {
        editor.apply(&Edit::Until { time_ms: Some(needed) }).ok()?;
    }
    Some(editor.document.text)
}

/// The rest of the wait that is being ended does not count, if it is short.
fn next_wait(trial: &Trial, base: &Trial, ended: &Wait) -> Option<Limit> {
    let before = base.waits().find(|wait| wait.is_like(ended)).map_or(0, |wait| wait.length);
    let is_ending = |wait: &Wait| !wait.is_open && wait.from <= ended.from && wait.length <= before / 4;
    let waits = trial.waits().filter(|wait| !is_ending(wait) && wait.length >= FOLLOWING);
    let wait = waits.max_by_key(|wait| wait.length)?;
    let next = limit(&trial.sim, wait.app, wait.waiting.clone());
    let span = match wait.is_open {
        true => format!("from {} on", clock(wait.from)),
        false => format!("for {}", duration(wait.length)),
    };
    Some(Limit { message: format!("{} waits {span}. {}", next.app, next.message), ..next })
}

fn still_behind(sim: &Simulation, behind: &[AppId]) -> Option<Limit> {
    let asks = |app: &&AppId| sim.rm().app(**app).and_then(|app| app.attempt.as_ref()?.outstanding().next()).is_some();
    let mut left = behind.iter().filter(asks);
    let &app = left.next()?;
    let next = limit(sim, app, waiting_of(sim, app)?);
    let who = match left.count() {
        0 => format!("{}, in its queue, still waits", next.app),
        more => format!("{} and {more} more in its queue still wait", next.app),
    };
    Some(Limit { message: format!("{who} at {}. {}", clock(sim.now()), next.message), ..next })
}

fn changes(runner: &Runner, least: &Plan, written: &Plan) -> Vec<Change> {
    let (old, shown) =
        (&runner.settings, |value: &str| if value.is_empty() { "none".into() } else { value.to_owned() });
    let mut changes = Vec::new();
    if let Some((least, written)) = least.settings.as_ref().zip(written.settings.as_ref()) {
        let names = old.changes_to(least).into_iter().chain(old.changes_to(written)).map(|(name, _)| name);
        changes.extend(names.collect::<BTreeSet<_>>().into_iter().map(|name| Change {
            name: name.into(),
            from: shown(if name == crate::setting::POLICIES {
                old.written(name).unwrap_or_default()
            } else {
                old.in_force(name)
            }),
            to: shown(least.in_force(name)),
            with_margin: (written.in_force(name) != least.in_force(name)).then(|| shown(written.in_force(name))),
            takes: old.takes(name),
        }));
    }
    if let Some(smaller) = &least.smaller {
        let app = &runner.base.apps[smaller.app.index()];
        let group = smaller.group.map(|group| &app.groups[group]);
        let part = group.map_or("AM", |group| group.name.as_deref().unwrap_or("task"));
        let name = smaller.entry.as_deref().filter(|_| runner.when == When::FromStart).unwrap_or(&app.name);
        changes.push(Change {
            name: format!("{name}: {part} memory, with overhead"),
            from: memory(group.map(|group| group.size).or(app.am).unwrap_or_default().memory()),
            to: memory(smaller.memory),
            with_margin: None,
            takes: Takes::Resubmission,
        });
    }
    if let Some(nodes) = &least.nodes {
        let (config, like) = (&runner.base.config, &nodes.like);
        let present = runner.fork.sim.rm().nodes().filter(|node| node.partition == like.partition).count();
        let amounts = config.resource_types.iter().zip(like.capacity.0).filter(|&(_, amount)| amount > 0);
        let size: Vec<_> = amounts.map(|(kind, amount)| yarnscope_view::units::amount(kind, amount)).collect();
        let total = |more: u32| format!("{} ({more} more, of {})", present + more as usize, size.join(", "));
        changes.push(Change {
            name: match &*config.partitions[like.partition.index()].name {
                "" => "nodes".into(),
                label => format!("nodes with the label {label}"),
            },
            from: present.to_string(),
            to: total(nodes.count),
            with_margin: written
                .nodes
                .as_ref()
                .filter(|ample| ample.count != nodes.count)
                .map(|ample| total(ample.count)),
            takes: Takes::Hardware,
        });
    }
    changes
}

fn steps(runner: &Runner, plan: &Plan, changes: &[Change]) -> Vec<String> {
    let settings = || changes.iter().filter(|change| change.takes <= Takes::Restart);
    // Preemption's tuning is read from either file, so it is changed where it stands.
    let has_home = |name: &&str| {
        !runner.settings.is_stored(name) && (!name.starts_with(PREEMPTION) || runner.settings.written(name).is_none())
    };
    let files: BTreeSet<_> = settings().map(|change| change.name.as_str()).filter(has_home).map(home).collect();
    let edit = (!files.is_empty()).then(|| format!("Edit {}.", Vec::from_iter(files).join(" and ")));
    let reload = plan.settings.as_ref().map(|_| {
        match settings().map(|change| change.takes).max().unwrap_or(runner.settings.refresh()) {
            Takes::Put => format!(
                "The configuration store is mutable, so Hadoop refuses a refresh. Send a PUT: {}",
                put::command()
            ),
            Takes::Restart => {
                "Restart the ResourceManager; a refresh is not enough. Running applications survive that only \
            with yarn.resourcemanager.recovery.enabled."
                    .into()
            }
            _ if changes.is_empty() => "Change nothing, and refresh the queues: yarn rmadmin -refreshQueues".into(),
            _ => "Refresh the queues: yarn rmadmin -refreshQueues".into(),
        }
    });
    let nodes = plan.nodes.as_ref().map(|_| "Let the new NodeManagers join the cluster.".into());
    let job = plan.smaller.as_ref().map(|_| match runner.when {
        When::At(_) => "Kill the application and submit it again. It must be able to work in less memory.".into(),
        When::FromStart => "Submit the job with that size. It must be able to work in less memory.".into(),
    });
    [edit, reload, nodes, job].into_iter().flatten().collect()
}

/// What stands for a time that the run as it is does not reach.
pub fn never(base: &Trial) -> String {
    match () {
        // Nothing says when a snapshot's containers end.
        _ if base.sim.scenario().is_snapshot() => "when others end".into(),
        _ if base.sim.is_settled() => "never".into(),
        _ => format!("later than {}", clock(base.sim.now())),
    }
}

fn effect(runner: &Runner, base: &Trial, trial: &Trial) -> String {
    let (before, after) = (base.score(), trial.score());
    let moved = |verb: &str, before: Option<Millis>, after: Option<Millis>| {
        let instead = before.map_or_else(|| never(base), |time| format!("at {}", clock(time)));
        after.filter(|_| after != before).map(|time| format!("{verb} at {} instead of {instead}", clock(time)))
    };
    let finish = |score: &Score| (score.stage == Stage::Finished).then_some(score.time);
    let start = moved("starts", before.own_start, after.own_start)
        .filter(|_| before.own_start.is_none() || after.own_start < before.own_start);
    let (containers, by) = (count(after.containers.into(), "container"), clock(after.time));
    let has_more = after.containers > before.containers.max(start.is_some().into());
    let least = if runner.base.is_snapshot() { "at least " } else { "" };
    let rest = match after.stage {
        Stage::Finished => moved("finishes", finish(&before), finish(&after)),
        Stage::HoldsAll if has_more => {
            Some(format!("has all that it asks for by {by}: {containers} instead of {}", before.containers))
        }
        Stage::HoldsAll if start.is_none() => moved("has all that it asks for", Some(before.time), Some(after.time)),
        _ => has_more.then(|| format!("has had {least}{containers} by {by} instead of {}", before.containers)),
    };
    let (name, again) = (&runner.base.apps[base.family[0].index()].name, trial.family[0] != base.family[0]);
    let who = match () {
        _ if again => format!("{name}, submitted again,"),
        _ if base.family.len() > 1 => format!("{name}, with what it launches,"),
        _ => name.to_string(),
    };
    format!("{who} {}.", start.into_iter().chain(rest).collect::<Vec<_>>().join(", and "))
}
