//! The scenarios whose inputs are replayed.

use std::sync::Arc;

use yarnscope_core::Resource;
use yarnscope_formats::{Options, Source, load};
use yarnscope_sim::Scenario;

/// An eighth of a generated node, so that seconds are enough to fill a cluster and Hadoop's replay stays short.
const NODE: Resource = Resource::new(8192, 8);

/// Lines for a scenario's `conf`.
pub const MULTI_NODE: &str = "
  yarn.scheduler.capacity.multi-node-placement-enabled: true
  yarn.scheduler.capacity.multi-node-sorting.policy.names: usage
  yarn.scheduler.capacity.multi-node-sorting.policy: usage
  yarn.scheduler.capacity.multi-node-sorting.policy.usage.class: \
org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy";

const AM_SHARE: &str = "
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.5";

const PROMPT_PREEMPTION: &str = "
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval: 1000
  yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill: 1000";

const FAIR: &str = "
  yarn.scheduler.fair.assignmultiple: true";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Churn,
    Saturated,
    MultiNode,
    Fair,
}

impl Workload {
    pub const ALL: [Self; 4] = [Self::Churn, Self::Saturated, Self::MultiNode, Self::Fair];

    pub fn name(self) -> &'static str {
        match self {
            Self::Churn => "churn",
            Self::Saturated => "saturated",
            Self::MultiNode => "multi-node",
            Self::Fair => "fair",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub workload: Workload,
    pub nodes: u32,
    pub queues: u32,
}

impl Case {
    pub fn all() -> impl Iterator<Item = Self> {
        let sizes = [(1000, 100), (1000, 1000), (10_000, 100), (10_000, 1000)];
        Workload::ALL
            .into_iter()
            .flat_map(move |workload| sizes.map(|(nodes, queues)| Self { workload, nodes, queues }))
    }

    pub(crate) fn scenario(self) -> Scenario {
        let Self { workload, nodes, queues } = self;
        // `load` is in percent of the generated nodes: 6 keeps the small ones about half full.
        let (scheduler, tasks, load, over, until, conf) = match workload {
            Workload::Churn => ("capacity", 3 * nodes, 6, 10, 12, AM_SHARE.to_owned()),
            Workload::Saturated => ("capacity", 5 * nodes, 40, 5, 12, format!("{AM_SHARE}{PROMPT_PREEMPTION}")),
            // Hadoop copies its map of the nodes in every pass, so a longer log would take it minutes.
            Workload::MultiNode => ("capacity", 2000, 1, 2, 5, format!("{AM_SHARE}{MULTI_NODE}")),
            Workload::Fair => ("fair", 3 * nodes, 6, 10, 12, FAIR.to_owned()),
        };
        let apps = (tasks / 50).max(queues / 4);
        let mut scenario = scenario(&format!(
            "version: 1\nseed: 1\nuntil: {until}s\nconf:{conf}\ngenerate: {{scheduler: {scheduler}, nodes: {nodes}, \
             queues: {queues}, apps: {apps}, tasks: {tasks}, over: {over}s, load: [{load}]}}"
        ));
        scenario.nodes.iter_mut().for_each(|node| node.capacity = NODE);
        scenario
    }
}

/// Reads one of the benchmarks' own scenarios.
pub fn scenario(yaml: &str) -> Scenario {
    let loaded = load(&[Source::new("bench.yaml", yaml)], &Options::default());
    Arc::unwrap_or_clone(loaded.unwrap_or_else(|error| panic!("{error}")).scenario)
}

#[cfg(test)]
mod tests {
    use yarnscope_core::Event;
    use yarnscope_sim::Simulation;

    use super::*;

    /// Explaining turns off the lulls, the kept survey and the counting of full nodes.
    #[test]
    fn short_cuts_change_no_event_of_a_busy_cluster() {
        for conf in [PROMPT_PREEMPTION, MULTI_NODE] {
            let mut busy = scenario(&format!(
                "seed: 1\nuntil: 40s\nconf:{AM_SHARE}{conf}\n\
                 generate: {{nodes: 24, queues: 30, apps: 40, tasks: 600, over: 30s, load: [10, 30]}}"
            ));
            busy.nodes.iter_mut().for_each(|node| node.capacity = NODE);
            let events = |mut sim: Simulation| -> Vec<_> {
                let steps = std::iter::from_fn(|| sim.step());
                let events = steps.flat_map(|step| step.events.into_iter().map(move |event| (step.time, event)));
                events.filter(|(_, event)| !matches!(event, Event::Trace(_))).collect()
            };
            let mut thorough = Simulation::observing_start(busy.clone().into(), &mut |_, _| {});
            thorough.set_explain(true);
            let quick = events(Simulation::new(busy.into()));
            assert!(quick == events(thorough), "{conf}");
            assert!(quick.iter().any(|(_, event)| matches!(event, Event::Reserved { .. })), "{conf}");
        }
    }
}
