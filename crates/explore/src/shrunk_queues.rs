//! Configurations that a refresh could bring, each with one busy queue made smaller.

use std::collections::BTreeSet;
use std::sync::Arc;

use yarnscope_core::config::{Capacity, SchedulerConfig};
use yarnscope_core::{Config, PartitionId};
use yarnscope_formats::{Loaded, Options, xml};
use yarnscope_import::write_scenario;
use yarnscope_sim::Scenario;

use crate::reload;
use crate::trial::run;

const MOST_QUEUES: usize = 8;
/// What is left of a shrunk queue.
const REMAINDER: f32 = 0.25;

/// They go through the readers of Hadoop's files, so each is one that Hadoop would accept.
pub(crate) fn configs(base: &Scenario) -> Vec<Arc<Config>> {
    let simulation = run(base, |_| {});
    let rm = simulation.rm();
    let busy: BTreeSet<_> = rm.apps().filter_map(|app| app.queue).collect();
    let bare = Scenario { apps: Vec::new(), events: Vec::new(), ..base.clone() };
    let shrink = |path: &str| match base.config.fair() {
        Some(_) => with_smaller_maximum(&bare, path),
        None => reload(
            &write_scenario(&bare),
            &Options { set: smaller_capacity(&base.config, path)?, ..Options::default() },
        ),
    };
    let shrunk = busy.into_iter().filter_map(|queue| shrink(&rm.queue(queue, PartitionId::DEFAULT).path));
    shrunk.map(|loaded| loaded.scenario.config.clone()).take(MOST_QUEUES).collect()
}

/// Percentages must go on adding up, so a sibling takes what the queue gives up.
fn smaller_capacity(config: &Config, path: &str) -> Option<Vec<(String, String)>> {
    let (parent_path, name) = path.rsplit_once('.')?;
    let parent = config.capacity()?.root.find(parent_path)?;
    let capacity = |own: bool| {
        let child = parent.children.iter().find(|child| (*child.name == *name) == own)?;
        Some((
            format!("yarn.scheduler.capacity.{parent_path}.{}.capacity", child.name),
            child.capacities.get("")?.capacity,
        ))
    };
    match (capacity(true)?, capacity(false)?) {
        ((key, Capacity::Fraction(own)), (sibling_key, Capacity::Fraction(sibling))) => {
            let percent = |fraction: f32| (f64::from(fraction) * 100_000.0).round() / 1000.0;
            let kept = own * REMAINDER;
            Some(vec![(key, percent(kept).to_string()), (sibling_key, percent(sibling + own - kept).to_string())])
        }
        ((key, Capacity::Weight(own)), _) => Some(vec![(key, format!("{}w", own * REMAINDER))]),
        _ => None,
    }
}

/// The FairScheduler takes a queue's last `maxResources`, so one more at the end lowers it.
fn with_smaller_maximum(scenario: &Scenario, path: &str) -> Option<Loaded> {
    let mut config = (*scenario.config).clone();
    let SchedulerConfig::Fair(fair) = &mut config.scheduler else { return None };
    let text = fair.allocations.text.clone()?;
    let root = xml::parse_for_editing(&text)?;
    // The file may leave root out.
    let queue = path.split('.').try_fold(&root, |parent, name| {
        parent
            .children
            .iter()
            .find(|child| child.attribute("name") == Some(name))
            .or((name == "root").then_some(parent))
    })?;
    queue.inside(&text).filter(|inside| !inside.is_empty())?;
    let maximum = format!("<maxResources>{}%</maxResources>", REMAINDER * 100.0);
    Arc::make_mut(&mut fair.allocations).text = Some(queue.with_child(&text, &[maximum]).into());
    reload(&write_scenario(&Scenario { config: Arc::new(config), ..scenario.clone() }), &Options::default())
}
