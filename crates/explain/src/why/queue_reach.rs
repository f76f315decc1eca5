//! What a queue allows on an otherwise empty cluster, found by trying it.

use std::sync::Arc;

use yarnscope_core::{AppId, Event, Input, PartitionId, QueueId, Resource};
use yarnscope_sim::{AppSpec, Arrival, NodeSpec, Scenario, Simulation, TaskGroup};
use yarnscope_view::Section;
use yarnscope_view::units::count;

use super::section;
use crate::describe::Describer;
use crate::step_event::input;

/// The most steps of one trial.
const BUDGET: u64 = 400_000;
const MAX_JOBS: u32 = 300;

pub(super) fn probe(describer: Describer, queue: QueueId, partition: PartitionId) -> [Section; 2] {
    let job = typical_job(describer, queue, partition);
    let place = if describer.partitions().count() == 1 {
        String::new()
    } else {
        format!(" in {}", describer.partition(partition))
    };
    [
        one_user(describer, &job, &format!("What can one user reach{place}?")),
        jobs_at_once(describer, &job, &format!("How many jobs run at once{place}?")),
    ]
}

/// The queue's first application, as one wave of tasks that never end. Without one, the smallest job there is.
fn typical_job(describer: Describer, queue: QueueId, partition: PartitionId) -> AppSpec {
    let example =
        describer.rm.apps().find(|app| app.queue == Some(queue)).map(|app| &describer.scenario.apps[app.id.index()]);
    let smallest = describer.rm.config().minimum_allocation;
    let tasks = example.and_then(|app| app.groups.first()).map(|group| TaskGroup::new(group.count.max(1), group.size));
    let blank = AppSpec { am: Some(smallest), ..AppSpec::new("a job") };
    let like = example.unwrap_or(&blank);
    AppSpec {
        user: like.user.clone(),
        user_groups: like.user_groups.clone(),
        am: like.am,
        queue: describer.path(queue),
        partition: Some(partition),
        groups: vec![tasks.unwrap_or_else(|| TaskGroup::new(1, smallest))],
        ..AppSpec::new(&like.name)
    }
}

fn one_user(describer: Describer, job: &AppSpec, question: &str) -> Section {
    let size = describer.rm.normalise(job.groups[0].size);
    let total = describer.rm.partition_total(job.partition.unwrap_or_default());
    let more_than_fit = u32::try_from(total.memory() / size.memory().max(1) + 1).unwrap_or(u32::MAX);
    let greedy = AppSpec { groups: vec![TaskGroup::new(more_than_fit, job.groups[0].size)], ..job.clone() };
    trial(describer, vec![greedy], question, &|end| {
        let used = end.attempt(AppId(0)).map_or(Resource::ZERO, |attempt| attempt.used());
        format!(
            "{} of {}, in tasks of {}, with the cluster to themselves.",
            end.size(used),
            end.size(total),
            end.size(size)
        )
    })
}

fn jobs_at_once(describer: Describer, job: &AppSpec, question: &str) -> Section {
    let tasks = &job.groups[0];
    let am = job
        .am
        .map_or("an unmanaged AM".into(), |am| format!("an AM of {}", describer.size(describer.rm.normalise(am))));
    let shape = format!("{am} and {}", describer.sizes(tasks.count, describer.rm.normalise(tasks.size)));
    // They come one by one, so that each can take its tasks before the next one's AM arrives.
    let gap = (u64::from(tasks.count) + 3) * describer.rm.config().liveness.node_heartbeat_interval;
    let copies = (0..MAX_JOBS).map(|number| AppSpec { arrival: Arrival::At(u64::from(number) * gap), ..job.clone() });
    trial(describer, copies.collect(), question, &|end| {
        let started = end
            .rm
            .apps()
            .filter_map(|app| end.attempt(app.id))
            .filter(|attempt| attempt.active && attempt.container_count() > 0);
        let (whole, partly): (Vec<_>, Vec<_>) = started.partition(|attempt| attempt.outstanding().next().is_none());
        let at_least = if whole.len() == MAX_JOBS as usize { "At least " } else { "" };
        let mut line = format!("{at_least}{} of one user, each with {shape}.", count(whole.len() as i64, "job"));
        if !partly.is_empty() {
            line += &format!(" {} more can start, but not get all the tasks.", partly.len());
        }
        line
    })
}

/// Runs the applications on the present nodes and settings until nothing more happens.
fn trial(describer: Describer, apps: Vec<AppSpec>, question: &str, result: &dyn Fn(Describer) -> String) -> Section {
    let nodes = describer
        .rm
        .nodes()
        .map(|node| NodeSpec { joins_later: false, ..describer.scenario.nodes[node.id.index()].clone() });
    let mut sim = Simulation::new(Arc::new(Scenario {
        config: describer.rm.config().clone(),
        racks: describer.scenario.racks.clone(),
        nodes: nodes.collect(),
        apps,
        budget: BUDGET,
        ..Scenario::default()
    }));
    while let Some(step) = sim.step() {
        // Once a job has failed to start in two jobs' time, so will all that follow.
        if let Some(Input::Submit(next)) = input(&step)
            && let Some(earlier) = next.app.0.checked_sub(2)
            && Describer::new(&sim).attempt(AppId(earlier)).is_none_or(|attempt| attempt.container_count() == 0)
        {
            break;
        }
        if let Some(Event::AppRejected { refusal, .. }) =
            step.events.iter().find(|event| matches!(event, Event::AppRejected { app: AppId(0), .. }))
        {
            return section(question, vec![format!("A job is rejected: {}.", Describer::new(&sim).refusal(refusal))]);
        }
    }
    let end = Describer::new(&sim);
    let mut answer = section(question, vec![result(end)]);
    if end.path_of(AppId(0)) != *end.scenario.apps[0].queue {
        answer.lines.push(format!("A placement rule sends these to {} instead.", end.path_of(AppId(0))));
    }
    if sim.steps() >= BUDGET {
        answer.lines.push("The trial was cut short on a cluster this large, so more may fit.".into());
    } else if let Some((app, diagnosis)) = sim.waiting_apps().min().and_then(|app| Some((app, end.rm.diagnose(app)?))) {
        let (message, properties) = end.binding(app, &diagnosis);
        answer.lines.push(message);
        answer.properties = properties;
    }
    answer
}
