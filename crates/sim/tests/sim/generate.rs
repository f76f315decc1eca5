//! Small, contended scenarios that use most of what a scenario can say, apart from labels and nested queues.

use std::sync::Arc;

use fastrand::Rng;
use yarnscope_core::behaviour::*;
use yarnscope_core::config::*;
use yarnscope_core::{AppId, Calculator, ExitStatus, Millis, NodeId, Place, RackId, Resource};
use yarnscope_sim::{Batch, *};

const QUEUES: [&str; 3] = ["a", "b", "c"];

fn one_in(rng: &mut Rng, odds: u64) -> bool {
    rng.u64(..odds) == 0
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn time(rng: &mut Rng, seconds: u64) -> Millis {
    rng.u64(..seconds * 2) * 500
}

fn any_node(rng: &mut Rng, nodes: usize) -> NodeId {
    NodeId::from_index(rng.usize(..nodes))
}

/// With `history`, behaviours other than Hadoop 3.4's are drawn too.
pub fn scenario(seed: u64, history: bool) -> Arc<Scenario> {
    let rng = &mut Rng::with_seed(seed);
    let config = config(rng, history);
    let mut nodes: Vec<_> = (0..2 + rng.u64(..4)).map(|index| node(rng, index)).collect();
    let apps: Vec<_> = (0..3 + rng.u64(..5)).map(|index| app(rng, index, nodes.len(), history)).collect();
    let mut events: Vec<_> = (0..rng.u64(..5)).map(|_| event(rng, &apps, nodes.len())).collect();
    if one_in(rng, 4) {
        events.push(TimedEvent { at: time(rng, 60), action: Action::AddNode(NodeId::from_index(nodes.len())) });
        nodes.push(NodeSpec { joins_later: true, ..node(rng, nodes.len() as u64) });
    }
    Arc::new(Scenario {
        config: Arc::new(config),
        racks: vec!["r1".into(), "r2".into()],
        nodes,
        apps,
        events,
        seed: pick(rng, &[0, seed]),
        until: Some(150_000),
        ..Scenario::default()
    })
}

fn config(rng: &mut Rng, history: bool) -> Config {
    let mut config = Config::default();
    (config.liveness.node_expiry, config.liveness.am_expiry) = (20_000, 30_000);
    config.liveness.container_allocation_expiry = 15_000;
    config.scheduler = if one_in(rng, 4) { fair(rng) } else { capacity(rng) };
    if history {
        use MultiNodeReservation::*;
        use ReleaseAccounting::*;
        let behaviour = &mut config.behaviour;
        behaviour.release_accounting = pick(rng, &[Immediate, NodeConfirmed, WaitEverywhere]);
        behaviour.lost_completion = pick(rng, &[LostCompletion::Leak, LostCompletion::Reconcile]);
        behaviour.unseen_container_release =
            pick(rng, &[UnseenContainerRelease::Immediate, UnseenContainerRelease::RevokeToken]);
        behaviour.killed_before_acquired = pick(rng, &[KilledBeforeAcquired::DeliverDead, KilledBeforeAcquired::Drop]);
        behaviour.multi_node_reservation = pick(rng, &[Legacy, SkipRenewal, OwnNodeFirst]);
    }
    config
}

fn capacity(rng: &mut Rng) -> SchedulerConfig {
    let mut capacity = CapacityConfig {
        calculator: pick(rng, &[Calculator::Memory, Calculator::Dominant]),
        multi_node_placement: one_in(rng, 3),
        node_sorting_interval: Some(pick(rng, &[0, 1000])),
        preemption: (!one_in(rng, 4)).then(|| PreemptionConfig {
            max_wait_before_kill: pick(rng, &[1000, 6000]),
            total_preemption_per_round: 1.0,
            natural_termination_factor: pick(rng, &[0.2, 1.0]),
            ..PreemptionConfig::default()
        }),
        ..CapacityConfig::default()
    };
    let queues = QUEUES.into_iter().zip([0.5, 0.25, 0.25]).map(|(name, share)| {
        let mut queue = QueueConfig::new(name, Capacity::Fraction(share));
        (queue.user_limit_factor, queue.sorts_nodes) = (pick(rng, &[1.0, 4.0, 4.0]), true);
        queue.max_am_fraction = pick(rng, &[0.1, 0.5, 1.0]);
        queue.capacities.values_mut().for_each(|label| label.max_am_fraction = queue.max_am_fraction);
        queue
    });
    capacity.root.children = queues.collect();
    SchedulerConfig::Capacity(Box::new(capacity))
}

fn fair(rng: &mut Rng) -> SchedulerConfig {
    let mut fair = FairConfig::default();
    fair.settings.preemption.enabled = true;
    fair.settings.preemption.wait_before_kill = pick(rng, &[1000, 6000]);
    Arc::make_mut(&mut fair.allocations).starvation.fair_share_timeout = 3000;
    SchedulerConfig::Fair(Box::new(fair))
}

fn node(rng: &mut Rng, index: u64) -> NodeSpec {
    let capacity = Resource::new(pick(rng, &[4096, 6144, 8192]), 8);
    NodeSpec { rack: RackId(pick(rng, &[0, 1])), ..NodeSpec::new(&format!("n{index}"), capacity) }
}

fn app(rng: &mut Rng, index: u64, nodes: usize, history: bool) -> AppSpec {
    let arrival = match rng.u64(..8) {
        0 => Arrival::AtStart { stage: yarnscope_core::Stage::Registered, am_node: None },
        1 if index > 0 => Arrival::LaunchedBy(AppId(index as u32 - 1)),
        _ => Arrival::At(time(rng, 50)),
    };
    let warm = matches!(arrival, Arrival::AtStart { .. });
    AppSpec {
        user: pick(rng, &["ann", "bob"]).into(),
        queue: pick(rng, &QUEUES).into(),
        arrival,
        am: (!one_in(rng, 5)).then_some(Resource::new(1024, 1)),
        am_heartbeat: pick(rng, &[1000, 1000, 3000, 8000]),
        retry: !one_in(rng, 6),
        ask_table: if history && one_in(rng, 4) { AskTable::NeverRemove } else { AskTable::RemoveOnAllocate },
        blacklist: one_in(rng, 8).then(|| Place::Node(any_node(rng, nodes))).into_iter().collect(),
        groups: (0..1 + rng.usize(..2)).map(|index| group(rng, index, nodes, warm)).collect(),
        ..AppSpec::new(&format!("app{index}"))
    }
}

fn group(rng: &mut Rng, index: usize, nodes: usize, warm: bool) -> TaskGroup {
    let batch = Batch { after: time(rng, 10), tasks: 12, duration: 1000 + time(rng, 8) };
    let pool =
        Pool { min: pick(rng, &[0, 1]), max: 6, idle_timeout: 4000, batches: vec![batch], session: one_in(rng, 2) };
    TaskGroup {
        kind: [GroupKind::Service, GroupKind::Pool(pool)].into_iter().nth(rng.usize(..6)).unwrap_or(GroupKind::Tasks),
        duration: (!one_in(rng, 4)).then(|| time(rng, 60)),
        after: (0..index).filter(|_| one_in(rng, 3)).collect(),
        placement: Placement {
            nodes: one_in(rng, 5).then(|| any_node(rng, nodes)).into_iter().collect(),
            ..Placement::default()
        },
        delays: Delays { launch: pick(rng, &[0, 0, 300, 2500]), exit: pick(rng, &[None, Some(0), Some(3000)]) },
        timeout: one_in(rng, 2).then_some(25_000),
        held: warm.then(|| Held { count: 1, node: one_in(rng, 2).then(|| any_node(rng, nodes)) }).into_iter().collect(),
        ..TaskGroup::new(1 + rng.u32(..10), Resource::new(pick(rng, &[1024, 1024, 2048, 3072]), 1))
    }
}

fn event(rng: &mut Rng, apps: &[AppSpec], nodes: usize) -> TimedEvent {
    let app = AppId::from_index(rng.usize(..apps.len()));
    let action = match rng.u64(..8) {
        0 => Action::KillApp(app),
        1 => Action::FinishApp(app),
        2 => Action::LoseNodes { nodes: vec![any_node(rng, nodes)], at_once: one_in(rng, 2) },
        3 | 4 => Action::EndContainers {
            app,
            role: pick(rng, &[Role::Am, Role::AnyTask]),
            node: None,
            count: 2,
            status: ExitStatus::Failed,
        },
        5 => Action::Flex { app, group: 0, count: rng.u32(..8) },
        6 => Action::PauseAm { app, duration: (!one_in(rng, 4)).then(|| time(rng, 25)) },
        _ => Action::DropCompletion { app: None, node: None },
    };
    TimedEvent { at: time(rng, 90), action }
}
