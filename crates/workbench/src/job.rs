//! What each framework asks of YARN for a job, and what that comes to.

use yarnscope_core::{Resource, ResourceManager};
use yarnscope_formats::yaml::{self, Map};
use yarnscope_formats::{format_size, format_time, limits};
use yarnscope_view::units::{count, memory};

use crate::edit::with_gpus;
use crate::{Cost, CostPart, Draft, Job, Result, Template, refuse};

/// Where containers are reused, the work is this many tasks for each.
const WAVES: u32 = 4;
const LAUNCHER_TASK_MB: i64 = 1024;
/// `tez.am.container.idle.release-timeout-max.millis`.
const TEZ_CONTAINER_IDLE: u64 = 10_000;
/// `tez.session.am.dag.submit.timeout.secs`.
const TEZ_SESSION_IDLE: u64 = 300_000;
const DAY: u64 = 86_400_000;

/// `spark.executor.memoryOverhead` and the driver's: a tenth, and at least 384 MB.
fn overhead(job: &Job, memory: i64) -> i64 {
    if matches!(job.template, Template::Spark | Template::SparkDynamic) { (memory / 10).max(384) } else { 0 }
}

fn validate(job: &Job) -> Result {
    let amounts = [job.am_memory_mb, job.worker_memory_mb, job.worker_vcores, job.copies.into()];
    match amounts.iter().all(|amount| (1..=limits::AMOUNT).contains(amount)) {
        true => Ok(()),
        false => refuse(format!("A job's memory, vcores and copies must be from 1 to {}.", limits::AMOUNT)),
    }
}

/// The entries of `apps` for a job.
pub fn entries(name: &str, job: &Job) -> Result<Vec<Map>> {
    validate(job)?;
    let size = |memory| format_size(memory + overhead(job, memory));
    let app = |name: &str, (key, start): (&str, String), tasks: Vec<Map>| {
        (Map::new().with("name", name).with_some("count", (job.copies > 1).then_some(job.copies)))
            .with("queue", &job.queue)
            .with("user", &job.user)
            .with(key, start)
            .with_node("am", Map::new().with("memory", size(job.am_memory_mb)))
            .with_node("tasks", yaml::list(tasks))
    };
    let group = |role: &str, count: u32, duration: Option<u64>| {
        let group = (Map::new().with("name", role).with("count", count).with("memory", size(job.worker_memory_mb)))
            .with_some("vcores", (job.worker_vcores > 1).then_some(job.worker_vcores))
            .with_some("duration", duration.map(format_time));
        with_gpus(group, job.worker_gpus)
    };
    let (role, at) = (job.template.roles().1, ("at", format_time(job.at_ms)));
    let workers = group(role, job.workers, job.duration_ms);
    let tasks = match job.template {
        _ if job.workers == 0 && job.template != Template::OozieLauncher => Vec::new(),
        Template::Plain | Template::Spark => vec![workers],
        Template::MapReduce => {
            vec![workers, group("reduce", 1, job.duration_ms).with("priority", 10).with("after", role)]
        }
        Template::SparkDynamic => {
            let tasks = group(role, job.workers.saturating_mul(WAVES), job.duration_ms.or(Some(DAY)));
            vec![tasks.with_node("pool", Map::new().with("max", job.workers))]
        }
        Template::TezSession => {
            let held = job
                .duration_ms
                .map(|each| (each.min(limits::TIME) * u64::from(WAVES) + TEZ_CONTAINER_IDLE).min(limits::TIME));
            let idle = Map::new().with("name", "idle-session").with("count", 0).with("after", role);
            vec![group(role, job.workers, held), idle.with("delay", format_time(TEZ_SESSION_IDLE - TEZ_CONTAINER_IDLE))]
        }
        Template::OozieLauncher => {
            let launcher = Map::new().with("name", "launcher").with("memory", format_size(LAUNCHER_TASK_MB));
            let action = app(&format!("{name}-action"), ("launched-by", name.into()), vec![workers]);
            return Ok(vec![app(name, at, vec![launcher]), action]);
        }
    };
    Ok(vec![app(name, at, tasks)])
}

pub fn cost(draft: &Draft, job: &Job) -> Result<Cost> {
    validate(job)?;
    let config = draft.load()?.scenario.config.clone();
    let rm = ResourceManager::new(config.clone());
    let (am, worker) = job.template.roles();
    let mut roles = vec![(am, 1, job.am_memory_mb, 1), (worker, job.workers, job.worker_memory_mb, job.worker_vcores)];
    if job.template == Template::OozieLauncher {
        roles.splice(..0, [("launcher's AM", 1, job.am_memory_mb, 1), ("launcher's map", 1, LAUNCHER_TASK_MB, 1)]);
    }
    let mut cost = Cost { parts: Vec::new(), asked_mb: 0, granted_mb: 0, remarks: Vec::new() };
    for (role, number, asked, vcores) in roles.into_iter().filter(|&(_, number, ..)| number > 0) {
        let (extra, most) = (overhead(job, asked), config.maximum_allocation);
        let (request, mut arithmetic) = (Resource::new(asked + extra, vcores), memory(asked));
        let mut granted = rm.normalise(request);
        if request.memory() > most.memory() || vcores > most.vcores() {
            let most = format!("{} and {}", memory(most.memory()), count(most.vcores(), "vcore"));
            cost.remarks.push(format!("Hadoop refuses the {role}: the maximum allocation is {most}."));
            granted = request;
        } else if granted.vcores() < vcores {
            cost.remarks.push(format!(
                "Each {role} is booked with 1 vcore, not {vcores}: the DefaultResourceCalculator counts only memory."
            ));
        }
        if extra > 0 {
            arithmetic += &format!(" + {} overhead", memory(extra));
        }
        if granted.memory() > request.memory() {
            arithmetic += &format!(", rounded up to {}", memory(granted.memory()));
        }
        cost.asked_mb = cost.asked_mb.saturating_add(asked * i64::from(number));
        cost.granted_mb = cost.granted_mb.saturating_add(granted.memory().saturating_mul(number.into()));
        let (granted_mb, granted_vcores) = (granted.memory(), granted.vcores());
        cost.parts.push(CostPart { role: role.into(), count: number, granted_mb, granted_vcores, arithmetic });
    }
    Ok(cost)
}
