//! Writes what a reader does on the picture as the event that the real command would be.

use yarnscope_core::{Millis, Resource};
use yarnscope_formats::yaml::{self, Map, Node};
use yarnscope_formats::{Severity, format_time, reconfigured};
use yarnscope_view::{Failure, Intervention};

use super::{Editor, GPU, Section};
use crate::setting::{CAPACITY, FAIR_PREEMPTION, LABELS, MONITOR, Settings, config_at, reloads};
use crate::{Action, Job, Nodes, Result, Template, refuse};

/// A run lasts at least this long after an intervention, so that its effects can be seen.
const AFTERMATH: Millis = 60_000;
const RUN_ON: Millis = 300_000;
const TASK_DURATION: Millis = 30_000;
const SORTING: &str = "yarn.scheduler.capacity.multi-node-sorting.policy";
const LEAST_USED: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy";

impl Editor {
    pub(super) fn intervene(&mut self, at: Millis, intervention: &Intervention) -> Result {
        let end = at + if *intervention == Intervention::RunOn { RUN_ON } else { AFTERMATH };
        if self.scenario.until.is_some_and(|until| until < end) {
            self.document.set(&self.place_of("until"), yaml::scalar(format_time(end / 1000 * 1000)))?;
        }
        let named = |key, name: &str| vec![(key, yaml::scalar(name))];
        match intervention {
            Intervention::RunOn => Ok(()),
            Intervention::AddJob { queue } => self.submit(&self.small_job(at, queue)),
            Intervention::AddNode => {
                let event =
                    self.event(Map::new().with("at", format_time(at)), &Action::AddNodes(self.one_more_node()?));
                self.document.push(&self.place_of("events"), event)
            }
            Intervention::FailNode(node) => {
                self.add_event(at, vec![("lose-node", yaml::scalar(node)), ("at-once", yaml::scalar(true))])
            }
            Intervention::KillApp(app) => self.add_event(at, named("kill-app", app)),
            Intervention::FinishApp(app) => self.add_event(at, named("finish-app", app)),
            Intervention::KillContainer(id) => self.add_event(at, container_event("fail-container", id)?),
            Intervention::FinishContainer(id) => self.add_event(at, container_event("finish-container", id)?),
            Intervention::SetGuarantee { queue, partition, percent } => {
                let siblings = self.siblings_of(at, queue);
                self.reload(at, |settings| set_guarantee(settings, (queue, partition), &siblings, *percent))
            }
            Intervention::SetMaximum { queue, partition, percent } => self.reload(at, |settings| {
                let (name, value) = match settings.is_fair() {
                    true => (format!("{queue}.maxResources"), format!("{percent}%")),
                    false => (queue_property(queue, partition, "maximum-capacity"), percent.to_string()),
                };
                settings.record(&name, Some(&value));
                Ok(())
            }),
            &Intervention::Preemption(is_on) => self.reload(at, |settings| {
                settings.record(if settings.is_fair() { FAIR_PREEMPTION } else { MONITOR }, Some(&is_on.to_string()));
                if !settings.is_fair() {
                    settings.name_monitor();
                }
                Ok(())
            }),
            &Intervention::MultiNodePlacement(is_on) => self.reload(at, |settings| {
                settings.record(&format!("{CAPACITY}multi-node-placement-enabled"), Some(&is_on.to_string()));
                if is_on && settings.written(&format!("{SORTING}.names")).is_none() {
                    for (key, value) in
                        [("", "least-used"), (".names", "least-used"), (".least-used.class", LEAST_USED)]
                    {
                        settings.record(&format!("{SORTING}{key}"), Some(value));
                    }
                }
                Ok(())
            }),
        }
    }

    /// A refresh or, where Hadoop reads a setting only at start-up, a restart. What Hadoop would refuse is not written.
    fn reload(&mut self, at: Millis, change: impl FnOnce(&mut Settings) -> Result) -> Result {
        let scenario = self.scenario.clone();
        let (running, before) = (config_at(&scenario, at), Settings::at(&scenario, at));
        let mut after = before.clone();
        change(&mut after)?;
        if before.is_fair() && reloads(&scenario).any(|(time, _)| time > at) {
            return refuse("A later event writes the whole allocation file again. Undo it, or change it in the YAML.");
        }
        for reload in before.reloads_to(&after) {
            if let Err(error) = reconfigured(running, &reload.set, reload.allocations.as_deref(), reload.reload_kind) {
                let mut causes = error.diagnostics.iter().filter(|found| Severity::is_error(found.severity));
                let cause = causes.next().map_or("", |found| &found.message);
                return refuse(format!("Hadoop would refuse this refresh, and keep its settings: {cause}."));
            }
            self.add_reload(at, reload)?;
        }
        Ok(())
    }

    fn siblings_of(&self, at: Millis, queue: &str) -> Vec<String> {
        let rm = yarnscope_core::ResourceManager::new(config_at(&self.scenario, at).clone().into());
        let paths = rm.queues().into_iter().map(|id| rm.queue(id, Default::default()).path.to_string());
        let parent = |path: &str| path.rsplit_once('.').map(|(parent, _)| parent.to_owned());
        paths.filter(|path| path != queue && parent(path) == parent(queue)).collect()
    }

    /// Four tasks, each a quarter of the largest node.
    fn small_job(&self, at_ms: Millis, queue: &str) -> Job {
        let config = &self.scenario.config;
        let largest = self.scenario.nodes.iter().map(|node| node.capacity.memory()).max().unwrap_or(0);
        let (least, most) = (config.minimum_allocation.memory().max(1), config.maximum_allocation.memory());
        let worker_memory_mb = (largest / 4).min(most).max(least);
        Job {
            queue: queue.into(),
            at_ms,
            worker_memory_mb,
            duration_ms: Some(TASK_DURATION),
            ..Job::new(Template::Plain)
        }
    }

    fn one_more_node(&self) -> Result<Nodes> {
        let (nodes, config) = (&self.scenario.nodes, &self.scenario.config);
        let last = nodes.last().ok_or_else(|| Failure::new("There is no node to copy."))?;
        let stem = last.name.trim_end_matches(|c: char| c.is_ascii_digit());
        let mut names = (nodes.len() + 1..).map(|number| format!("{stem}{number}"));
        let gpu = config.resource_types.iter().position(|name| **name == *GPU);
        Ok(Nodes {
            name: names.find(|name| self.free_name(Section::Nodes, name) == *name).unwrap_or_default(),
            count: 1,
            memory_mb: last.capacity.memory(),
            vcores: last.capacity[Resource::VCORES],
            gpus: gpu.map_or(0, |kind| last.capacity[kind]),
            label: Some(config.partitions[last.partition.index()].name.to_string()).filter(|label| !label.is_empty()),
        })
    }
}

fn container_event(key: &'static str, id: &str) -> Result<Vec<(&'static str, Node)>> {
    let (app, numbers) = id.rsplit_once('#').ok_or_else(|| Failure::new("There is no such container."))?;
    Ok(vec![(key, yaml::scalar(app)), ("number", yaml::scalar(numbers.rsplit('.').next().unwrap_or(numbers)))])
}

fn queue_property(queue: &str, partition: &str, key: &str) -> String {
    let place = if partition.is_empty() { ".".to_owned() } else { format!("{LABELS}{partition}.") };
    format!("{CAPACITY}{queue}{place}{key}")
}

/// A percentage is taken from the siblings. A weight is set so that it makes this part of all of theirs.
fn set_guarantee(
    settings: &mut Settings,
    (queue, partition): (&str, &str),
    siblings: &[String],
    percent: u32,
) -> Result {
    let is_fair = settings.is_fair();
    let name =
        |queue: &str| if is_fair { format!("{queue}.weight") } else { queue_property(queue, partition, "capacity") };
    let (own, unit) = (name(queue), if is_fair { "" } else { "w" });
    let weight = |name: &str| settings.in_force(name).strip_suffix(unit)?.parse::<f64>().ok();
    if weight(&own).is_some() {
        let others: f64 = siblings.iter().filter_map(|sibling| weight(&name(sibling))).sum();
        if others == 0.0 {
            return refuse("No queue beside it has a weight, so it has all of its parent's room whatever its own.");
        }
        let part = f64::from(percent.min(99));
        settings.record(&own, Some(&format!("{}{unit}", (others * part / (100.0 - part) * 100.0).round() / 100.0)));
        return Ok(());
    }
    if settings.in_force(&own).starts_with('[') {
        return refuse("This queue's capacity is written as amounts, not as a share. Change it under Edit.");
    }
    let value = percent.to_string();
    for (name, value) in settings.rebalanced_siblings(&own, &value)? {
        settings.record(&name, Some(&value));
    }
    settings.record(&own, Some(&value));
    Ok(())
}
