//! What holds for every generated scenario, and what some of them must reach.

use std::collections::BTreeMap;
use std::sync::Arc;

use yarnscope_core::{EndCause, Event, NodeId, PartitionId};
use yarnscope_sim::*;

use crate::generate::scenario;

const SEEDS: u64 = 120;

fn all(seeds: u64) -> impl Iterator<Item = (u64, Arc<Scenario>)> {
    (1..=seeds).map(|seed| (seed, scenario(seed, seed % 2 == 0)))
}

fn play(mut sim: Simulation) -> (Vec<Step>, Simulation) {
    (std::iter::from_fn(|| sim.step()).collect(), sim)
}

/// What a person would be told, without the numbering.
fn reportable(steps: Vec<Step>) -> Vec<Step> {
    let loud = steps.into_iter().filter(|step| !step.is_quiet());
    loud.map(|mut step| {
        step.events.retain(|event| !matches!(event, Event::Trace(_)));
        step.violations.iter_mut().for_each(|violation| violation.step = 0);
        Step { index: 0, exchange: None, ..step }
    })
    .collect()
}

fn assert_same(seed: u64, left: &[Step], right: &[Step]) {
    left.iter().zip(right).for_each(|(left, right)| assert_eq!(left, right, "seed {seed}"));
    assert_eq!(left.len(), right.len(), "seed {seed}");
}

/// Compares the state of the RM, the NodeManagers and the AMs, as far as anyone can read it.
fn assert_same_state(seed: u64, left: &Simulation, right: &Simulation) {
    let state = |sim: &Simulation| {
        let (rm, scenario) = (sim.rm(), sim.scenario());
        let nodes = (0..scenario.nodes.len()).map(NodeId::from_index).map(|id| (rm.node(id), sim.node_manager(id)));
        let partitions = (0..rm.config().partitions.len()).map(PartitionId::from_index);
        let queues = partitions.flat_map(|partition| rm.queues().into_iter().map(move |id| rm.queue(id, partition)));
        let apps = rm.apps().map(|app| {
            let attempt = app.attempt.as_ref().map(|attempt| (attempt.state, attempt.used(), attempt.pending()));
            (app.state, attempt, rm.diagnose(app.id), sim.master(app.id), sim.waited(app.id))
        });
        format!("{:?}", (Vec::from_iter(nodes), Vec::from_iter(queues), Vec::from_iter(apps), sim.totals(), sim.now()))
    };
    assert_eq!(state(left), state(right), "seed {seed}");
}

#[test]
fn sums_match_their_parts_after_every_input() {
    for (seed, scenario) in all(SEEDS) {
        let audit = |step: &Step, sim: &Simulation| assert_eq!(sim.rm().audit(), Ok(()), "seed {seed}: {step:?}");
        Simulation::observing_start(scenario.clone(), &mut |step, sim| audit(step, sim));
        let mut sim = Simulation::new(scenario);
        while let Some(step) = sim.step() {
            audit(&step, &sim);
        }
    }
}

#[test]
fn leaving_out_idle_heartbeats_changes_no_event_or_state() {
    for (seed, scenario) in all(SEEDS) {
        let (every, whole) = play(Simulation::observing_start(scenario.clone(), &mut |_, _| {}));
        let (some, skipping) = play(Simulation::new(scenario));
        assert!(some.len() < every.len(), "seed {seed}");
        assert_same(seed, &reportable(some), &reportable(every));
        assert_same_state(seed, &skipping, &whole);
    }
}

#[test]
fn explaining_changes_no_step() {
    for (seed, scenario) in all(SEEDS) {
        let mut explaining = Simulation::new(scenario.clone());
        explaining.set_explain(true);
        let (mut explained, _) = play(explaining);
        explained.iter_mut().for_each(|step| step.events.retain(|event| !matches!(event, Event::Trace(_))));
        assert_same(seed, &explained, &play(Simulation::new(scenario)).0);
    }
}

#[test]
fn seeking_equals_playing_straight_through() {
    let mut later_checkpoints = 0;
    for (seed, scenario) in all(SEEDS / 4) {
        let budget = 12 * Timeline::new(scenario.clone(), Storage::PACKED).checkpoint_bytes();
        let mut timeline = Timeline::with_budget(scenario.clone(), Storage::PACKED, budget).spaced(20);
        while !timeline.extend(100, |_, _| {}) {}
        assert!(timeline.checkpoint_bytes() <= budget, "seed {seed}");
        later_checkpoints += timeline.checkpoint_count() as u64 - 1;
        let (steps, mut cursor) = (timeline.frontier().steps(), timeline.checkpoint(Moment::Step(0)));
        let times = [150_000, 40_250, 0, 97_000].map(Moment::Time);
        for moment in times.into_iter().chain([steps, steps / 3, steps / 3 - 1, 0].map(Moment::Step)) {
            while !timeline.seek(&mut cursor, moment, 7) {}
            let mut straight = Simulation::new(scenario.clone());
            match moment {
                Moment::Time(time) => while straight.step_until(time).is_some() {},
                Moment::Step(steps) => (0..steps).for_each(|_| drop(straight.step())),
            }
            assert!(cursor == straight, "seed {seed}: {moment:?}");
        }
    }
    assert!(later_checkpoints >= SEEDS / 4, "{later_checkpoints}");
}

#[test]
fn thinning_keeps_the_checkpoints_even() {
    let scenario = all(SEEDS)
        .map(|(_, scenario)| scenario)
        .max_by_key(|scenario| play(Simulation::new(scenario.clone())).0.len())
        .unwrap();
    let budget = 40 * Timeline::new(scenario.clone(), Storage::PACKED).checkpoint_bytes();
    let mut timeline = Timeline::with_budget(scenario, Storage::PACKED, budget).spaced(2);
    while !timeline.extend(100, |_, _| {}) {}
    let (steps, count) = (timeline.frontier().steps(), timeline.checkpoint_count() as u64);
    assert!((8..steps / 8).contains(&count), "{count} checkpoints in {steps} steps");
    let replay = |step| step - timeline.checkpoint(Moment::Step(step)).steps();
    let longest = (0..steps).step_by(3).map(replay).max().unwrap();
    assert!(longest < 4 * steps / count, "{longest} of {steps} steps, with {count} checkpoints");
}

#[test]
fn hadoop_3_4_has_only_its_known_faults() {
    let known = [
        Cause::AcquiredNeverSeenRunning,
        Cause::ProposalOnReservedNode,
        Cause::ClusterShrank,
        Cause::LauncherDeadlock,
        Cause::AmsHoldTheRoom,
    ];
    for seed in 1..=SEEDS {
        let (_, sim) = play(Simulation::new(scenario(seed, false)));
        for fault in sim.violations().iter().filter(|violation| !violation.by_design()) {
            assert!(known.contains(&fault.cause), "seed {seed}: {fault:?}");
        }
    }
}

#[test]
fn the_generator_reaches_contention_and_faults() {
    let mut runs = BTreeMap::<&str, u64>::new();
    for (_, scenario) in all(SEEDS) {
        let (steps, sim) = play(Simulation::new(scenario));
        let events = steps.iter().flat_map(|step| &step.events).filter_map(|event| match event {
            Event::Reserved { .. } => Some("reserved"),
            Event::Allocated { from_reservation: true, .. } => Some("fulfilled"),
            Event::Ended { cause: EndCause::Preempted, .. } => Some("preempted"),
            Event::NodeFreed { .. } => Some("node-freed"),
            Event::AttemptFailed { .. } => Some("attempt-failed"),
            _ => None,
        });
        let reached: std::collections::BTreeSet<_> =
            events.chain(sim.violations().iter().map(Violation::invariant)).collect();
        reached.into_iter().for_each(|name| *runs.entry(name).or_default() += 1);
    }
    let reached = |name, least| assert!(runs.get(name).is_some_and(|&count| count >= least), "{name}: {runs:?}");
    for name in ["reserved", "fulfilled", "preempted", "node-freed"] {
        reached(name, SEEDS / 4);
    }
    for name in ["attempt-failed", "node-overcommitted", "resource-leaked", "demand-inflated", "starved-despite-room"] {
        reached(name, 1);
    }
}

#[test]
fn going_on_with_more_is_the_same_as_starting_with_it() {
    let mut settled = 0;
    for (seed, scenario) in all(SEEDS) {
        let at = [0, 1000, 7321, 30_000, 3_000_000][seed as usize % 5];
        let scenario = Scenario { until: Some(at + 60_000), ..Scenario::clone(&scenario) };
        let mut more = scenario.clone();
        let added = Action::AddNode(NodeId::from_index(more.nodes.len()));
        more.nodes.push(NodeSpec { name: "added".into(), joins_later: true, ..more.nodes[0].clone() });
        more.apps.push(AppSpec {
            arrival: Arrival::At(at),
            queue: more.apps[0].queue.clone(),
            ..AppSpec::new("again")
        });
        let actions = [Action::Refresh(more.config.clone()), added];
        more.events.extend(actions.map(|action| TimedEvent { at, action }));
        let more = Arc::new(more);

        let mut fork = Simulation::new(Arc::new(scenario));
        while at > 0 && fork.step_until(at - 1).is_some() {}
        settled += u32::from(fork.is_settled());
        fork.continue_as(more.clone());
        let (mut whole, _) = play(Simulation::new(more));
        whole.retain(|step| step.time >= at);
        assert_same(seed, &reportable(play(fork).0), &reportable(whole));
    }
    assert!(settled > 0);
}
