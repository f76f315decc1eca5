//! Workloads for a configuration that came without one, to find out whether its queues can deadlock.

use std::sync::Arc;

use fastrand::Rng;
use yarnscope_core::{AppId, Resource};
use yarnscope_sim::{AppSpec, Arrival, GroupKind, Scenario, TaskGroup};

use crate::pick;

/// Replaces the applications with a burst in one to three of the queues that they used. Each new
/// application copies the queue, user and label of an old one, which are known to be accepted.
pub(crate) fn vary(base: &Scenario, rng: &mut Rng) -> Scenario {
    let mut scenario = Scenario { apps: Vec::new(), events: Vec::new(), ..base.clone() };
    for _ in 0..rng.u32(1..=3) {
        let Some(model) = pick(rng, &base.apps) else { break };
        let mut at = 1000 * rng.u64(0..30);
        for _ in 0..rng.u32(2..=8) {
            at += 1000 * rng.u64(0..4);
            let launcher = (rng.u32(..5) == 0).then(|| AppId::from_index(scenario.apps.len()));
            if launcher.is_some() {
                let mut app = job(base, model, scenario.apps.len(), Arrival::At(at), rng);
                app.groups =
                    vec![TaskGroup { kind: GroupKind::Tasks, ..TaskGroup::new(1, base.config.minimum_allocation) }];
                scenario.apps.push(app);
            }
            let arrival = launcher.map_or(Arrival::At(at), Arrival::LaunchedBy);
            scenario.apps.push(job(base, model, scenario.apps.len(), arrival, rng));
        }
    }
    scenario
}

fn job(base: &Scenario, model: &AppSpec, index: usize, arrival: Arrival, rng: &mut Rng) -> AppSpec {
    let largest = base.nodes.iter().map(|node| node.capacity.memory()).max().unwrap_or(0);
    let (step, maximum) = (base.config.minimum_allocation, base.config.maximum_allocation.memory().min(largest));
    let mut size =
        |most: i64| Resource::new((step.memory().max(512) * rng.i64(1..=most)).min(maximum), step.vcores().max(1));
    let (am, task) = (size(4), size(8));
    let tasks = TaskGroup { duration: Some(1000 * rng.u64(10..60)), ..TaskGroup::new(rng.u32(1..=12), task) };
    AppSpec {
        name: Arc::from(format!("job-{}", index + 1)),
        arrival,
        am: Some(am),
        groups: vec![tasks],
        ..model.clone()
    }
}
