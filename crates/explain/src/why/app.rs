//! Questions about an application.

use yarnscope_core::{
    App, AppId, AttemptState, Diagnosis, Event, Input, Journal, PreemptionRound, QueueId, Resource, Rule, Timer, Trace,
};
use yarnscope_sim::{Arrival, Breach, Wait};
use yarnscope_view::Section;
use yarnscope_view::units::{clock, count, duration};

use super::{section, waits_for_nodes};
use crate::describe::{Describer, app_state, list, reason_phrase};

const PREEMPTION: &str = "yarn.resourcemanager.monitor.capacity.preemption.";
const MAX_HOLDERS: usize = 5;

/// `waiting_at_start` are those that wait in a snapshot.
pub fn about_app(describer: Describer, id: AppId, waiting_at_start: &[AppId]) -> Vec<Section> {
    let Some(app) = describer.rm.app(id) else {
        let line = describer.sim.wait(id).is_none().then(|| "It has not been submitted yet.".into());
        return vec![section("Where does it stand?", line.into_iter().collect())];
    };
    let mut sections = vec![section("Where does it stand?", standing(describer, app))];
    if let Some(diagnosis) = describer.sim.wait(id).as_ref().and_then(Wait::diagnosis) {
        sections.push(section("Who holds the room?", holders(describer, id, diagnosis)));
        sections.push(section("Is it a deadlock?", deadlock(describer, id)));
        sections.extend(preemption(describer, id, diagnosis));
    }
    if describer.scenario.is_snapshot() {
        let others = waiting_at_start.iter().copied().filter(|&other| other != id);
        sections.push(section("Who else waits?", other_waiters(describer, others)));
    }
    let waited = describer.sim.waited(id).into_iter().filter(|&(_, length)| length > 0);
    let waited = waited.map(|(reason, length)| format!("{} {}.", duration(length), reason_phrase(reason)));
    sections.push(section("How long has it waited?", waited.collect()));
    sections
}

fn standing(describer: Describer, app: &App) -> Vec<String> {
    let (state, queue) = (app_state(app.state), describer.path_of(app.id));
    let is_older = matches!(describer.scenario.apps[app.id.index()].arrival, Arrival::AtStart { .. });
    let when = if is_older { String::new() } else { format!(" at {}", clock(app.submitted)) };
    let mut lines = vec![format!("{state} in {queue}, submitted by {}{when}.", app.user)];
    if describer.attempt(app.id).is_some_and(|attempt| attempt.state == AttemptState::Submitted) {
        lines.push("It will never start: when this attempt began, its queue's maxResources was zero in a type that its AM needs. \
                Hadoop does not ask again, so kill it and submit it anew.".into());
    }
    if let Some(attempt) = describer.attempt(app.id).filter(|attempt| attempt.container_count() > 0) {
        let containers = count(attempt.container_count() as i64, "container");
        lines.push(format!("It holds {} in {containers}.", describer.size(attempt.used())));
    }
    for node in describer.attempt(app.id).into_iter().flat_map(|attempt| attempt.reserved_nodes()).take(MAX_HOLDERS) {
        lines.push(
            format!("It has reserved {}. {} {}", describer.node(node), describer.room(node), describer.exiting(node))
                .trim_end()
                .into(),
        );
    }
    if app.preempted > 0 {
        let ams = if app.am_preempted > 0 {
            format!(", {} among them", count(app.am_preempted.into(), "AM"))
        } else {
            String::new()
        };
        lines.push(format!("Preemption has taken {}{ams}.", count(app.preempted.into(), "container")));
    }
    lines
}

/// Those whose use counts toward the limit that binds, the largest first.
pub fn holders(describer: Describer, waiter: AppId, diagnosis: &Diagnosis) -> Vec<String> {
    let user = &describer.scenario.apps[waiter.index()].user;
    let obstacle = diagnosis.obstacle().map(|rule| if let Rule::AskAhead { limit, .. } = rule { limit } else { rule });
    let (scope, same_user, ams_only) = match obstacle {
        Some(&Rule::QueueAmLimit { queue, .. }) => (queue, false, true),
        Some(&Rule::UserAmLimit { queue, .. }) => (queue, true, true),
        Some(&Rule::UserLimit { queue, .. }) => (queue, true, false),
        Some(&Rule::QueueMaximum { queue, .. }) => (queue, false, false),
        Some(&Rule::MaxRunningApps { queue, .. }) => (queue.unwrap_or(QueueId::ROOT), queue.is_none(), false),
        Some(
            Rule::AnyNodeFits { .. } | Rule::ClusterRoom { .. } | Rule::QueueRoom { .. } | Rule::RoomWithheld { .. },
        ) => (QueueId::ROOT, false, false),
        _ => return Vec::new(),
    };
    let is_labelled = describer.rm.config().capacity().is_some() && describer.partitions().count() > 1;
    let held = |app: &App| match (describer.attempt(app.id), ams_only) {
        // The FairScheduler charges an AM once it is placed.
        (Some(attempt), true) if describer.rm.config().fair().is_some() => {
            attempt.am_container.and_then(|id| describer.rm.container(id)).map_or(Resource::ZERO, |am| am.info.size)
        }
        // The CapacityScheduler does from its activation, and counts an unmanaged one as one minimum allocation.
        (Some(attempt), true) if attempt.active => {
            describer.rm.normalise(describer.scenario.apps[app.id.index()].am.unwrap_or_default())
        }
        (Some(attempt), false) if is_labelled => attempt.used_in(diagnosis.partition),
        (Some(attempt), false) => attempt.used(),
        _ => Resource::ZERO,
    };
    let apps: Vec<_> = apps_under(describer, scope).filter(|app| !same_user || app.user == *user).collect();
    let mut lines =
        largest(describer, apps.iter().map(|app| (app.id, held(app))).collect(), if ams_only { "'s AM" } else { "" });
    let reserving =
        apps.iter().filter(|_| !ams_only).filter_map(|app| Some((app.id, describer.attempt(app.id)?.reserved())));
    let reserving = reserving.filter(|(_, reserved)| !reserved.is_zero());
    let reserved =
        list(reserving.map(|(app, reserved)| format!("{} for {}", describer.size(reserved), describer.app(app))));
    lines.extend((!reserved.is_empty()).then(|| format!("Reserved, and not yet held: {reserved}.")));
    lines
}

/// A launcher gives up its room only when its child has run.
fn deadlock(describer: Describer, app: AppId) -> Vec<String> {
    let mut wedges = describer.sim.violations().iter().filter(|violation| {
        matches!(&violation.breach, Breach::Deadlocked { apps, .. } if apps.contains(&app))
            && describer.sim.is_ongoing(violation)
    });
    let launchers =
        describer.sim.waiting_apps().filter_map(|child| match describer.scenario.apps[child.index()].arrival {
            Arrival::LaunchedBy(launcher) => Some(format!(
                "{} is a launcher: it keeps its room until {} has run, which waits too.",
                describer.app(launcher),
                describer.app(child)
            )),
            _ => None,
        });
    let Some(wedge) = wedges.next_back() else { return Vec::new() };
    [format!("Yes. {}", describer.violation_message(wedge))].into_iter().chain(launchers.take(MAX_HOLDERS)).collect()
}

fn other_waiters(describer: Describer, apps: impl Iterator<Item = AppId>) -> Vec<String> {
    let mut apps = apps.filter(|&app| describer.attempt(app).is_some());
    let line = |app: AppId| {
        let (state, why) = (app_state(describer.rm.app(app)?.state), reason_phrase(describer.sim.wait(app)?.reason()));
        Some(format!("{} ({state} in {}) waits {why}.", describer.app(app), describer.queue_of(app)))
    };
    let mut lines: Vec<_> = apps.by_ref().filter_map(line).take(MAX_HOLDERS).collect();
    lines.extend(Some(apps.count()).filter(|&more| more > 0).map(|more| format!("{more} more wait.")));
    lines
}

pub(super) fn apps_under<'a>(describer: Describer<'a>, queue: QueueId) -> impl Iterator<Item = &'a App> {
    let prefix = format!("{}.", describer.path(queue));
    let live = describer.rm.apps().filter(|app| app.attempt.is_some());
    live.filter(move |app| app.queue.is_some_and(|own| own == queue || describer.path(own).starts_with(&prefix)))
}

pub(super) fn largest(describer: Describer, mut held: Vec<(AppId, Resource)>, part: &str) -> Vec<String> {
    held.retain(|(_, amount)| !amount.is_zero());
    held.sort_by_key(|&(app, amount)| (std::cmp::Reverse(amount), app));
    let rest = held.split_off(held.len().min(MAX_HOLDERS));
    let named = held.into_iter().map(|(app, amount)| {
        let user = &describer.scenario.apps[app.index()].user;
        format!(
            "{}{part} ({user}, queue {}) holds {}.",
            describer.app(app),
            describer.queue_of(app),
            describer.size(amount)
        )
    });
    let others = (!rest.is_empty())
        .then(|| format!("{} more hold {}.", rest.len(), describer.size(rest.iter().map(|&(_, amount)| amount).sum())));
    named.chain(others).collect()
}

/// The FairScheduler's diagnosis has its preemption checks among the others.
fn preemption(describer: Describer, app: AppId, diagnosis: &Diagnosis) -> Option<Section> {
    let config = &describer.rm.config().capacity()?.preemption;
    let answer = |lines, properties| Some(Section { properties, ..section("Will preemption help?", lines) });
    if !waits_for_nodes(diagnosis) {
        let line = "No. Preemption between queues frees nodes, and this wait is for a limit of its own queue or user.";
        return config.as_ref().and_then(|_| answer(vec![line.into()], Vec::new()));
    }
    diagnosis.obstacle()?;
    let Some(config) = config else {
        return answer(
            vec!["No. Preemption is off.".into()],
            vec!["yarn.resourcemanager.scheduler.monitor.enable".into()],
        );
    };
    if config.observe_only {
        return answer(vec!["No. The monitor only observes.".into()], vec![format!("{PREEMPTION}observe_only")]);
    }
    let (round, queue) = (probe_round(describer)?, describer.queue_id(app)?);
    let share = round.shares.iter().find(|share| (share.queue, share.partition) == (queue, diagnosis.partition))?;
    let [used, ideal, guarantee] =
        describer.tightest([share.used, share.ideal, share.guarantee], share.ideal, share.used);
    let mut lines = vec![format!(
        "Queue {} holds {used}. Its guarantee is {guarantee} and its ideal share {ideal}.",
        describer.queue(queue)
    )];
    if !describer.exceeds(share.ideal, share.used) {
        let (why, property) = if share.demand.is_zero() {
            ("Only active applications count as demand, and only within their user limits", None)
        } else if describer.exceeds(share.guarantee, share.used) {
            ("What it lacks is held by queues that may not be preempted", None)
        } else if config.balance_after_satisfied.is_none() {
            (
                "Preemption only brings a queue up to its guarantee",
                Some("preemption-to-balance-queue-after-satisfied.enabled"),
            )
        } else {
            ("It already has its part of the spare room", None)
        };
        lines.insert(0, format!("No. {why}."));
        return answer(lines, property.map(|key| format!("{PREEMPTION}{key}")).into_iter().collect());
    }
    let kills = round.victims.iter().filter_map(|&victim| describer.rm.container(victim)?.kill_at);
    let victims = count(round.victims.len() as i64, "container");
    let verdict = match kills.min() {
        _ if round.victims.is_empty() => {
            match describer.rm.nodes().map(|node| describer.exiting(node.id)).find(|exiting| !exiting.is_empty()) {
                Some(exiting) => format!("No further kill is needed just now. {exiting}"),
                None if describer.hindrances(&round).is_empty()
                    && round.shares.iter().all(|other| !describer.exceeds(other.used, other.ideal)) =>
                {
                    let line = "No. What the queue is owed is free already, but on no one node.";
                    return answer(
                        vec![line.into(), lines.remove(0)],
                        vec![format!("{PREEMPTION}select_based_on_reserved_containers")],
                    );
                }
                None => "Not as things stand. A round now would choose no victim.".into(),
            }
        }
        Some(time) => format!("It is at work: a round now chooses {victims}, to be killed from {}.", clock(time)),
        None => format!(
            "It is about to: the next round chooses {victims}, to be killed {} later.",
            duration(config.max_wait_before_kill)
        ),
    };
    lines.insert(0, verdict);
    let (sentences, keys): (Vec<_>, Vec<_>) = describer.hindrances(&round).into_iter().unzip();
    lines.extend(sentences);
    answer(lines, keys.into_iter().filter(|key| !key.is_empty()).map(|key| format!("{PREEMPTION}{key}")).collect())
}

/// Runs the monitor now, on a copy.
fn probe_round(describer: Describer) -> Option<PreemptionRound> {
    let mut journal = Journal::explaining();
    describer.rm.clone().handle(describer.sim.now(), &Input::Tick(Timer::PreemptionMonitor), &mut journal);
    journal.events.into_iter().find_map(|event| match event {
        Event::Trace(trace) => {
            if let Trace::PreemptionRound(round) = *trace {
                Some(round)
            } else {
                None
            }
        }
        _ => None,
    })
}
