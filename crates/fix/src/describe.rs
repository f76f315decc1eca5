//! Proves a fix with the values that will be written, and puts it into words.

use std::collections::BTreeSet;

use yarnscope_core::{AppId, Millis};
use yarnscope_explain::json::{Waiting, state_of, waiting_of};
use yarnscope_sim::{Arrival, Breach, Simulation, Violation};
use yarnscope_view::units::{clock, count, duration, memory};
use yarnscope_workbench::setting::{POLICIES, PREEMPTION, file_of};
use yarnscope_workbench::{Edit, put};

use crate::plan::{Plan, When};
use crate::runner::TrialRunner;
use crate::score::{Progress, Score};
use crate::search::{Search, Solution};
use crate::trial::{ObservedWait, SECOND, Trial};
use crate::{AppOutcome, ApplyBy, Change, Fix, WaitCause, losers};

/// How long the applications behind the helped one get to receive their containers too.
const TIME_TO_FOLLOW: Millis = 10 * SECOND;

/// The run without any change, to which each fix is compared.
pub struct Baseline<'a> {
    pub wait: &'a ObservedWait,
    /// The simulation at the end of the run. `None` if the work ran out first.
    pub end: Option<&'a Simulation>,
    /// The applications that wait behind the helped one in its queue.
    pub behind: &'a [AppId],
    /// The most steps for each run to the end.
    pub work: u64,
}

pub fn wait_cause(sim: &Simulation, app: AppId, Waiting { reason, mut message, properties, .. }: Waiting) -> WaitCause {
    let apps = &sim.scenario().apps;
    if let Arrival::LaunchedBy(launcher) = apps[app.index()].arrival {
        message += &format!(" Its launcher, {}, waits for it.", apps[launcher.index()].name);
    }
    WaitCause { app: apps[app.index()].name.to_string(), reason, message, properties }
}

/// The deadlock in which the application ends, if any. The limit that it waits at does not show that.
pub fn deadlock(end: &Simulation, app: AppId) -> Option<String> {
    let is_own = |found: &&Violation| matches!(&found.breach, Breach::Deadlocked { apps, .. } if apps.contains(&app));
    let found = end.violations().iter().rfind(is_own).filter(|found| end.is_ongoing(found))?;
    let mut worded = state_of(end).violations.into_iter();
    worded.find(|own| own.time_ms == found.time && own.invariant == found.invariant()).map(|own| own.message)
}

pub fn outcome(trial: &Trial) -> AppOutcome {
    let (score, app) = (trial.score(), trial.sim.rm().app(trial.family[0]));
    AppOutcome {
        started_ms: score.own_start,
        finished_ms: app.and_then(|app| app.finished),
        containers: score.containers,
    }
}

/// `None` if the fix does not hold up to the end of the run.
pub fn describe(search: &mut Search, found: &Solution, baseline: &Baseline) -> Option<(Fix, Score)> {
    let [least, with_margins] =
        [false, true].map(|has_margins| found.adjustment.plan(&search.runner.settings, has_margins));
    let (plan, mut trial) = [&with_margins, &least].into_iter().find_map(|plan| {
        search.runner.budget.work = baseline.work;
        let is_proved = std::ptr::eq(plan, &least) || search.runner.meets(plan, &found.target);
        let trial = is_proved.then(|| search.follow(plan))?;
        Some((plan, trial.filter(|trial| search.helps(&trial.score()))?))
    })?;
    let mut score = trial.score();
    if search.runner.base.is_snapshot() && score.progress == Progress::Waits {
        // Others take part of the room, and how much is a race that the replies do not settle.
        let before = search.base.score().containers.max(search.runner.fork.score().containers);
        score.containers = before + score.containers.saturating_sub(before).div_ceil(2);
        trial.worst = Some(score);
    }
    let caution = match search.is_doubtful(&score) {
        true if score.has_endless_kills => " Preemption then goes on killing without end.",
        true if score.progress > Progress::Waits => {
            " That depends on the sizes of the containers that are preempted, which the replies do not give."
        }
        true => " How many it gets depends on where containers run, which the replies do not say.",
        false => "",
    };
    let runner = &mut *search.runner;
    runner.budget.work = baseline.work;
    let mut end = runner.start(plan)?;
    let served = score.started.filter(|_| search.is_for_am).unwrap_or(score.time);
    end.run_to(served.max(baseline.wait.from).next_multiple_of(SECOND) + TIME_TO_FOLLOW, &mut runner.budget.work);
    let next = next_wait(&trial, search.base, baseline.wait).or_else(|| still_behind(&end.sim, baseline.behind));
    end.run_to(runner.horizon, &mut runner.budget.work);

    let mut changes = changes(runner, &least, plan);
    // The siblings that make up for a queue's new percentage come last, as there may be many.
    changes
        .sort_by_key(|change| change.name.ends_with(".capacity") && !found.adjustment.names().contains(&*change.name));
    let stored =
        plan.settings.as_ref().filter(|_| runner.settings.is_mutable()).map(|after| runner.settings.changes_to(after));
    let fix = Fix {
        apply_by: found.adjustment.apply_by(&runner.settings),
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
        losers: match baseline.end.filter(|_| !end.is_out_of_work) {
            Some(before) => losers::between(before, &end.sim, &search.base.family),
            None => vec!["Not known: the run is too long to finish here.".into()],
        },
        text: text(runner, plan, score.time)?,
    };
    Some((fix, score))
}

/// The scenario's text with the plan, and with an `until` late enough to show its effect.
fn text(runner: &TrialRunner, plan: &Plan, by: Millis) -> Option<String> {
    const DAY: Millis = 24 * 3600 * SECOND;
    let (mut editor, needed) = (runner.write(plan).ok()?, (by + TIME_TO_FOLLOW).next_multiple_of(60 * SECOND));
    if runner.base.until.unwrap_or(DAY) < by + SECOND {
        editor.apply(&Edit::Until { time_ms: Some(needed) }).ok()?;
    }
    Some(editor.document.text)
}

/// The longest wait that is left. A short remainder of the `ended` wait does not count.
fn next_wait(trial: &Trial, base: &Trial, ended: &ObservedWait) -> Option<WaitCause> {
    let before = base.waits().find(|wait| wait.is_like(ended)).map_or(0, |wait| wait.length);
    let is_ending = |wait: &ObservedWait| !wait.is_open && wait.from <= ended.from && wait.length <= before / 4;
    let waits = trial.waits().filter(|wait| !is_ending(wait) && wait.length >= TIME_TO_FOLLOW);
    let wait = waits.max_by_key(|wait| wait.length)?;
    let next = wait_cause(&trial.sim, wait.app, wait.waiting.clone());
    let span = match wait.is_open {
        true => format!("from {} on", clock(wait.from)),
        false => format!("for {}", duration(wait.length)),
    };
    Some(WaitCause { message: format!("{} waits {span}. {}", next.app, next.message), ..next })
}

fn still_behind(sim: &Simulation, behind: &[AppId]) -> Option<WaitCause> {
    let asks = |app: &&AppId| sim.rm().app(**app).and_then(|app| app.attempt.as_ref()?.outstanding().next()).is_some();
    let mut left = behind.iter().filter(asks);
    let &app = left.next()?;
    let next = wait_cause(sim, app, waiting_of(sim, app)?);
    let who = match left.count() {
        0 => format!("{}, in its queue, still waits", next.app),
        more => format!("{} and {more} more in its queue still wait", next.app),
    };
    Some(WaitCause { message: format!("{who} at {}. {}", clock(sim.now()), next.message), ..next })
}

fn changes(runner: &TrialRunner, least: &Plan, written: &Plan) -> Vec<Change> {
    let (old, shown) =
        (&runner.settings, |value: &str| if value.is_empty() { "none".into() } else { value.to_owned() });
    let mut changes = Vec::new();
    if let Some((least, written)) = least.settings.as_ref().zip(written.settings.as_ref()) {
        let names = old.changes_to(least).into_iter().chain(old.changes_to(written)).map(|(name, _)| name);
        changes.extend(names.collect::<BTreeSet<_>>().into_iter().map(|name| Change {
            name: name.into(),
            from: shown(if name == POLICIES { old.written(name).unwrap_or_default() } else { old.in_force(name) }),
            to: shown(least.in_force(name)),
            with_margin: (written.in_force(name) != least.in_force(name)).then(|| shown(written.in_force(name))),
            apply_by: ApplyBy::of_setting(name, old),
        }));
    }
    if let Some(downsize) = &least.downsize {
        let app = &runner.base.apps[downsize.app.index()];
        let group = downsize.group.map(|group| &app.groups[group]);
        let part = group.map_or("AM", |group| group.name.as_deref().unwrap_or("task"));
        let name = downsize.entry.as_deref().filter(|_| runner.when == When::FromStart).unwrap_or(&app.name);
        changes.push(Change {
            name: format!("{name}: {part} memory, with overhead"),
            from: memory(group.map(|group| group.size).or(app.am).unwrap_or_default().memory()),
            to: memory(downsize.memory),
            with_margin: None,
            apply_by: ApplyBy::Resubmission,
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
                .filter(|with_margins| with_margins.count != nodes.count)
                .map(|with_margins| total(with_margins.count)),
            apply_by: ApplyBy::Hardware,
        });
    }
    changes
}

fn steps(runner: &TrialRunner, plan: &Plan, changes: &[Change]) -> Vec<String> {
    let settings = || changes.iter().filter(|change| change.apply_by <= ApplyBy::Restart);
    // Preemption's tuning is read from either file, so it is changed where it stands.
    let is_in_a_file = |name: &&str| {
        !runner.settings.is_stored(name) && (!name.starts_with(PREEMPTION) || runner.settings.written(name).is_none())
    };
    let files: BTreeSet<_> = settings().map(|change| change.name.as_str()).filter(is_in_a_file).map(file_of).collect();
    let edit = (!files.is_empty()).then(|| format!("Edit {}.", Vec::from_iter(files).join(" and ")));
    let reload = plan.settings.as_ref().map(|_| {
        match settings().map(|change| change.apply_by).max().unwrap_or(ApplyBy::of_refresh(&runner.settings)) {
            ApplyBy::Put => format!(
                "The configuration store is mutable, so Hadoop refuses a refresh. Send a PUT: {}",
                put::command()
            ),
            ApplyBy::Restart => {
                "Restart the ResourceManager; a refresh is not enough. Running applications survive that only \
            with yarn.resourcemanager.recovery.enabled."
                    .into()
            }
            _ if changes.is_empty() => "Change nothing, and refresh the queues: yarn rmadmin -refreshQueues".into(),
            _ => "Refresh the queues: yarn rmadmin -refreshQueues".into(),
        }
    });
    let nodes = plan.nodes.as_ref().map(|_| "Let the new NodeManagers join the cluster.".into());
    let job = plan.downsize.as_ref().map(|_| match runner.when {
        When::At(_) => "Kill the application and submit it again. It must be able to work in less memory.".into(),
        When::FromStart => "Submit the job with that size. It must be able to work in less memory.".into(),
    });
    [edit, reload, nodes, job].into_iter().flatten().collect()
}

/// The words for a time that the unchanged run does not reach.
pub fn never(base: &Trial) -> String {
    match () {
        // Nothing says when a snapshot's containers end.
        _ if base.sim.scenario().is_snapshot() => "when others end".into(),
        _ if base.sim.is_settled() => "never".into(),
        _ => format!("later than {}", clock(base.sim.now())),
    }
}

fn effect(runner: &TrialRunner, base: &Trial, trial: &Trial) -> String {
    let (before, after) = (base.score(), trial.score());
    let moved = |verb: &str, before: Option<Millis>, after: Option<Millis>| {
        let instead = before.map_or_else(|| never(base), |time| format!("at {}", clock(time)));
        after.filter(|_| after != before).map(|time| format!("{verb} at {} instead of {instead}", clock(time)))
    };
    let finish = |score: &Score| (score.progress == Progress::Finished).then_some(score.time);
    let start = moved("starts", before.own_start, after.own_start)
        .filter(|_| before.own_start.is_none() || after.own_start < before.own_start);
    let (containers, by) = (count(after.containers.into(), "container"), clock(after.time));
    let has_more = after.containers > before.containers.max(start.is_some().into());
    let least = if runner.base.is_snapshot() { "at least " } else { "" };
    let rest = match after.progress {
        Progress::Finished => moved("finishes", finish(&before), finish(&after)),
        Progress::HoldsAll if has_more => {
            Some(format!("has all that it asks for by {by}: {containers} instead of {}", before.containers))
        }
        Progress::HoldsAll if start.is_none() => moved("has all that it asks for", Some(before.time), Some(after.time)),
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
