//! The job and node files of Hadoop's Scheduler Load Simulator (SLS), and Rumen traces.

use std::collections::BTreeMap;

use yarnscope_core::Millis;
use yarnscope_formats::findings::{counted, quote};
use yarnscope_formats::yaml::Node;

use super::{AppEntry, Facts, NodeEntry, ReadResult, Size, Start, TaskGroupEntry, amount, each, millis, number};

/// Refuses a figure that is no number and a queue that cannot be one, rather than take a default for them.
pub(super) fn check_values(holder: &Node) -> Result<(), (yarnscope_formats::Location, String)> {
    const FIGURES: [&str; 13] = [
        "count",
        "val",
        "std",
        "weight",
        "priority",
        "memory",
        "memory-mb",
        "vcores",
        "ms",
        "delay",
        "avg",
        "stddev",
        "seed",
    ];
    for (key, value) in holder.entries().iter().filter(|(key, _)| !matches!(key.as_str(), "jobProperties" | "params")) {
        let (text, last_word) = (value.text().map(str::trim), key.rsplit(['.', '_']).next().unwrap_or_default());
        // Rumen's priorities are words.
        let is_figure = key.starts_with("num")
            || key.ends_with("Time")
            || key == "nodes_per_rack"
            || FIGURES.contains(&last_word) && holder.get("jobID").is_none();
        let is_bad_part = |part: &str| part.is_empty() || part.contains(|c: char| c == ',' || c.is_control());
        let problem = match text {
            Some(_) if is_figure && number(holder, key).is_none() => "a number",
            Some(path)
                if matches!(key.as_str(), "queue" | "queue_name" | "job.queue.name")
                    && path.split('.').any(is_bad_part) =>
            {
                "a queue's name or path"
            }
            _ => {
                check_values(value)?;
                continue;
            }
        };
        return Err((
            value.location.clone(),
            format!("{} is {}, which is not {problem}", quote(key), quote(text.unwrap_or_default())),
        ));
    }
    holder.items().iter().try_for_each(check_values)
}

/// SLS's default node size. Using it is stated as an assumption.
pub(super) fn sls_node(facts: &mut Facts) -> Size {
    facts.assume("A node whose size is not given has 10 GB and 10 vcores, as in SLS.");
    Size::new(10_240, 10)
}

/// `count` nodes, `per_rack` to a rack.
pub(super) fn add_racks(count: i64, per_rack: i64, facts: &mut Facts) {
    let (size, count) = (sls_node(facts), count.min(yarnscope_formats::limits::NODES as i64 + 1));
    for (first, rack) in (0..count).step_by(per_rack.max(1) as usize).zip(1..) {
        let (name, count) = (format!("r{rack}n"), Some(per_rack.max(1).min(count - first)));
        facts.node_entries.push(NodeEntry {
            name,
            count,
            rack: Some(format!("r{rack}")),
            size: size.clone(),
            ..NodeEntry::default()
        });
    }
}

pub(super) fn sls_nodes(racks: &[&Node], facts: &mut Facts) -> ReadResult {
    let before = facts.node_entries.len();
    for rack in racks {
        for node in rack.items_of("nodes") {
            let (memory, vcores) = (amount(node, "memory-mb"), amount(node, "vcores"));
            let default = if memory.and(vcores).is_some() { Size::default() } else { sls_node(facts) };
            let name =
                node.text_of("node").map_or_else(|| format!("unnamed{}", facts.node_entries.len() + 1), str::to_owned);
            let (label, size) =
                (label(node, facts), Size::new(memory.unwrap_or(default.memory), vcores.unwrap_or(default.vcores)));
            let size = Size { further: further(node, ""), ..size };
            facts.node_entries.push(NodeEntry {
                name,
                count: None,
                rack: rack.text_of("rack").map(str::to_owned),
                label,
                size,
                ..NodeEntry::default()
            });
        }
    }
    Ok(format!("SLS nodes: {} in {}", counted(facts.node_entries.len() - before, "node"), counted(racks.len(), "rack")))
}

/// SLS reads an amount for each of the cluster's resource types, under the type's name after `prefix`.
fn further(holder: &Node, prefix: &str) -> Vec<(String, i64)> {
    const OTHERS: [&str; 15] = [
        "memory",
        "memory-mb",
        "vcores",
        "node",
        "labels",
        "type",
        "host",
        "priority",
        "start.ms",
        "end.ms",
        "duration.ms",
        "request.delay",
        "allocation.id",
        "execution.type",
        "vcore",
    ];
    let resource = |(key, _): &(String, Node)| {
        let name = key.strip_prefix(prefix).filter(|name| !OTHERS.contains(name))?;
        Some((name.to_owned(), amount(holder, key).filter(|&amount| amount > 0)?))
    };
    holder.entries().iter().filter_map(resource).collect()
}

/// From `gpu(exclusive=false), other`.
fn label(node: &Node, facts: &mut Facts) -> Option<String> {
    let mut labels = node.text_of("labels")?.split(',').map(str::trim).filter(|label| !label.is_empty());
    let first = labels.next()?;
    if labels.next().is_some() {
        facts.assume("A node is in one partition only, so of several labels the first is taken.");
    }
    let (name, options) = first.split_once('(').unwrap_or((first, ""));
    facts.non_exclusive_labels.extend(options.contains("false").then(|| name.trim().to_owned()));
    Some(name.trim().to_owned())
}

/// Tasks by kind, so that a job of thousands has few groups.
#[derive(Default)]
pub(super) struct Tasks(BTreeMap<TaskKind, i64>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TaskKind {
    pub is_reduce: bool,
    pub priority: i64,
    pub size: Size,
    pub delay: Millis,
    pub duration: Millis,
}

/// The assumption about stream jobs. `StreamAMSimulator` replaces each container that ends.
pub(super) const STREAMS: &str = "A stream job holds its containers until its end, where SLS replaces each as it ends.";

impl Tasks {
    pub fn add(&mut self, kind: TaskKind, count: i64) {
        *self.0.entry(TaskKind { duration: kind.duration.div_ceil(1000) * 1000, ..kind }).or_default() += count;
    }

    fn count(&self) -> usize {
        self.0.values().sum::<i64>() as usize
    }

    pub fn into_groups(self, facts: &mut Facts) -> Vec<TaskGroupEntry> {
        facts.assume("Task times are rounded up to whole seconds, tasks may run on any node, and reduces start after the last map.");
        let has_reduces = self.0.keys().any(|kind| kind.is_reduce);
        let mut maps = Vec::new();
        let group = |(kind, count): (TaskKind, i64)| {
            let name = (has_reduces && !kind.is_reduce).then(|| format!("map{}", maps.len() + 1));
            maps.extend(name.clone());
            let after = if kind.is_reduce { maps.clone() } else { Vec::new() };
            let TaskKind { priority, size, delay, duration, .. } = kind;
            TaskGroupEntry {
                name,
                count,
                size,
                priority: Some(priority).filter(|&priority| priority != 20),
                duration: Some(duration),
                delay,
                after,
                ..TaskGroupEntry::default()
            }
        };
        self.0.into_iter().map(group).collect()
    }
}

/// From `/rack/host`.
fn note_host(path: Option<&str>, facts: &mut Facts) {
    if let Some((rack, name)) = path.and_then(|path| path.trim_start_matches('/').rsplit_once('/')) {
        let entry = || NodeEntry { name: name.to_owned(), rack: Some(rack.to_owned()), ..NodeEntry::default() };
        facts.hosts.entry(name.to_owned()).or_insert_with(entry);
    }
}

fn elapsed(holder: &Node, start: &str, end: &str) -> Option<Millis> {
    millis(holder, end)?.checked_sub(millis(holder, start)?)
}

pub(super) fn sls_jobs(objects: &[&Node], facts: &mut Facts) -> ReadResult {
    let (mut jobs, mut containers) = (0, 0);
    for object in objects {
        if let Some(nodes) = amount(object, "num.nodes") {
            let racks = amount(object, "num.racks").unwrap_or(1).max(1);
            add_racks(nodes, (nodes + racks - 1) / racks, facts);
            continue;
        }
        let Some(start) = millis(object, "job.start.ms") else {
            return Err((object.location.clone(), "this SLS job lacks `job.start.ms`".into()));
        };
        let tasks = sls_tasks(object, facts)?;
        let count = amount(object, "job.count").filter(|&count| count != 1);
        (jobs, containers) = (jobs + count.unwrap_or(1) as usize, containers + tasks.count());
        let name = object.text_of("job.id").map_or_else(|| format!("job{}", facts.jobs.len() + 1), str::to_owned);
        let [queue, user] = ["job.queue.name", "job.user"].map(|key| object.text_of(key).unwrap_or("default"));
        let job = AppEntry {
            count,
            label: object.text_of("job.label.expression").map(str::to_owned),
            am: Some(Size {
                memory: amount(object, "am.memory-mb").unwrap_or(1024),
                vcores: amount(object, "am.vcores").unwrap_or(1),
                further: further(object, "am."),
            }),
            groups: tasks.into_groups(facts),
            location: object.location.clone(),
            ..AppEntry::new(&name, queue, user, Start::At(start))
        };
        facts.jobs.push(job);
    }
    Ok(format!("SLS trace: {} with {}", counted(jobs, "job"), counted(containers, "container")))
}

fn sls_tasks(job: &Node, facts: &mut Facts) -> Result<Tasks, (yarnscope_formats::Location, String)> {
    let (mut tasks, mut stream) = (Tasks::default(), None);
    if job.text_of("am.type") == Some("stream") {
        let endless = || (job.location.clone(), "this stream job needs a `job.end.ms` after its start".to_owned());
        stream = Some(elapsed(job, "job.start.ms", "job.end.ms").ok_or_else(endless)?);
        facts.assume(STREAMS);
    }
    for task in job.items_of("job.tasks") {
        let stated = stream.or(millis(task, "container.duration.ms")).or(millis(task, "duration.ms"));
        let Some(duration) = stated.or(elapsed(task, "container.start.ms", "container.end.ms")) else {
            return Err((
                task.location.clone(),
                "this task needs `container.duration.ms`, or a start and a later end".into(),
            ));
        };
        let memory = amount(task, "container.memory-mb").or(amount(task, "container.memory"));
        if memory.is_none() {
            facts.assume("A container whose size is not given has 1 GB and 1 vcore, as in SLS.");
        }
        note_host(task.text_of("container.host"), facts);
        let kind = TaskKind {
            is_reduce: task.text_of("container.type") == Some("reduce"),
            priority: amount(task, "container.priority").unwrap_or(20),
            size: Size {
                memory: memory.unwrap_or(1024),
                vcores: amount(task, "container.vcores").unwrap_or(1),
                further: further(task, "container."),
            },
            delay: millis(task, "container.request.delay").unwrap_or(0),
            duration,
        };
        tasks.add(kind, amount(task, "count").unwrap_or(1));
    }
    Ok(tasks)
}

pub(super) fn rumen(jobs: &[&Node], facts: &mut Facts) -> ReadResult {
    let first = jobs.iter().filter_map(|job| millis(job, "submitTime")).min().unwrap_or(0);
    // As seconds since 1970, these are the years from 2001 to 2096.
    if (1_000_000_000..4_000_000_000).contains(&first) {
        facts.assume("The trace's times look like seconds, but are read as milliseconds, as Rumen writes them.");
    }
    let mut task_count = 0;
    for job in jobs {
        let (Some(id), Some(submitted)) = (job.text_of("jobID"), millis(job, "submitTime")) else {
            return Err((job.location.clone(), "this Rumen job lacks `jobID` or `submitTime`".into()));
        };
        let property = |name: &str| job.get("jobProperties").and_then(|properties| amount(properties, name));
        let mut tasks = Tasks::default();
        for (list, phase, priority) in [("mapTasks", "map", 20), ("reduceTasks", "reduce", 10)] {
            let memory = task_memory(job, phase);
            let size = Size::new(memory, property(&format!("mapreduce.{phase}.cpu.vcores")).unwrap_or(1));
            for attempt in job.items_of(list).iter().flat_map(|task| each(task, &["attempts"])) {
                note_host(attempt.text_of("hostName"), facts);
                if let Some(duration) = elapsed(attempt, "startTime", "finishTime") {
                    tasks.add(
                        TaskKind { is_reduce: phase == "reduce", priority, size: size.clone(), delay: 0, duration },
                        1,
                    );
                }
            }
        }
        task_count += tasks.count();
        let [queue, user] = ["queue", "user"].map(|key| job.text_of(key).unwrap_or("default"));
        let job = AppEntry {
            am: Some(Size::new(property("yarn.app.mapreduce.am.resource.mb").unwrap_or(1536), 1)),
            groups: tasks.into_groups(facts),
            location: job.location.clone(),
            ..AppEntry::new(id, queue, user, Start::At(submitted - first))
        };
        facts.jobs.push(job);
    }
    facts.assume(
        "Every attempt in the trace is a task. Sizes are the job's own settings, or else MapReduce's defaults.",
    );
    Ok(format!("Rumen trace: {} with {}", counted(jobs.len(), "job"), counted(task_count, "task attempt")))
}

/// `JobConf.getMemoryRequired`: without a size of its own, a task gets what its heap needs.
fn task_memory(job: &Node, phase: &str) -> i64 {
    let settings = job.get("jobProperties").unwrap_or(job);
    let options = [&format!("mapreduce.{phase}.java.opts"), "mapred.child.java.opts"].map(|key| settings.text_of(key));
    let heap = options.into_iter().flatten().next().and_then(|options| {
        let size = options.split_whitespace().filter_map(|option| option.strip_prefix("-Xmx")).next_back()?;
        let (digits, unit) = size.split_at(size.find(|c: char| !c.is_ascii_digit()).unwrap_or(size.len()));
        let shift = 10 * ["", "k", "m", "g"].iter().position(|known| unit.eq_ignore_ascii_case(known))?;
        Some(digits.parse::<i64>().ok()?.checked_mul(1 << shift)? >> 20)
    });
    let ratio = number(settings, "mapreduce.job.heap.memory-mb.ratio").filter(|ratio| (0.01..=1.0).contains(ratio));
    let for_heap = heap
        .map(|heap| ((heap as f32 / ratio.unwrap_or(0.8) as f32).ceil() as i64).min(yarnscope_formats::limits::AMOUNT));
    let logged = amount(job, if phase == "map" { "jobMapMB" } else { "jobReduceMB" });
    [amount(settings, &format!("mapreduce.{phase}.memory.mb")), for_heap, logged]
        .into_iter()
        .flatten()
        .find(|&memory| memory > 0)
        .unwrap_or(1024)
}
