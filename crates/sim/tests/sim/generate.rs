//! Small, contended scenarios that use everything a scenario can say.

use std::sync::Arc;

use yarnscope_core::behaviour::*;
use yarnscope_core::config::*;
use yarnscope_core::{AppId, Calculator, Millis, NodeId, Place, RackId, Resource};
use yarnscope_sim::{Batch, *};

const QUEUES: [&str; 3] = ["a", "b", "c"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % bound
    }

    fn one_in(&mut self, odds: u64) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn time(&mut self, seconds: u64) -> Millis {
        self.below(seconds * 2) * 500
    }

    fn node(&mut self, nodes: usize) -> NodeId {
        NodeId(self.below(nodes as u64) as u32)
    }
}

/// With `history`, behaviours other than Hadoop 3.4's are drawn too.
pub fn scenario(seed: u64, history: bool) -> Arc<Scenario> {
    let dice = &mut Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let config = config(dice, history);
    let mut nodes: Vec<_> = (0..2 + dice.below(4)).map(|index| node(dice, index)).collect();
    let apps: Vec<_> = (0..3 + dice.below(5)).map(|index| app(dice, index, nodes.len(), history)).collect();
    let mut events: Vec<_> = (0..dice.below(5)).map(|_| event(dice, &apps, nodes.len())).collect();
    if dice.one_in(4) {
        events.push(TimedEvent { at: dice.time(60), action: Action::AddNode(NodeId::from_index(nodes.len())) });
        nodes.push(NodeSpec { joins_later: true, ..node(dice, nodes.len() as u64) });
    }
    Arc::new(Scenario {
        config: Arc::new(config),
        racks: vec!["r1".into(), "r2".into()],
        nodes,
        apps,
        events,
        seed: dice.pick(&[0, seed]),
        until: Some(150_000),
        ..Scenario::default()
    })
}

fn config(dice: &mut Dice, history: bool) -> Config {
    let mut config = Config::default();
    (config.liveness.node_expiry, config.liveness.am_expiry) = (20_000, 30_000);
    config.liveness.container_allocation_expiry = 15_000;
    config.scheduler = if dice.one_in(4) { fair(dice) } else { capacity(dice) };
    if history {
        use MultiNodeReservation::*;
        use ReleaseAccounting::*;
        let behaviour = &mut config.behaviour;
        behaviour.release_accounting = dice.pick(&[Immediate, NodeConfirmed, WaitEverywhere]);
        behaviour.lost_completion = dice.pick(&[LostCompletion::Leak, LostCompletion::Reconcile]);
        behaviour.unseen_container_release =
            dice.pick(&[UnseenContainerRelease::Immediate, UnseenContainerRelease::RevokeToken]);
        behaviour.killed_before_acquired = dice.pick(&[KilledBeforeAcquired::DeliverDead, KilledBeforeAcquired::Drop]);
        behaviour.multi_node_reservation = dice.pick(&[Legacy, SkipRenewal, OwnNodeFirst]);
    }
    config
}

fn capacity(dice: &mut Dice) -> SchedulerConfig {
    let mut capacity = CapacityConfig {
        calculator: dice.pick(&[Calculator::Memory, Calculator::Dominant]),
        multi_node_placement: dice.one_in(3),
        node_sorting_interval: dice.pick(&[0, 1000]),
        preemption: (!dice.one_in(4)).then(|| PreemptionConfig {
            max_wait_before_kill: dice.pick(&[1000, 6000]),
            total_preemption_per_round: 1.0,
            natural_termination_factor: dice.pick(&[0.2, 1.0]),
            ..PreemptionConfig::default()
        }),
        ..CapacityConfig::default()
    };
    let queues = QUEUES.into_iter().zip([0.5, 0.25, 0.25]).map(|(name, share)| {
        let mut queue = QueueConfig::new(name, Capacity::Fraction(share));
        (queue.user_limit_factor, queue.sorts_nodes) = (dice.pick(&[1.0, 4.0, 4.0]), true);
        queue.max_am_fraction = dice.pick(&[0.1, 0.5, 1.0]);
        queue.capacities.values_mut().for_each(|label| label.max_am_fraction = queue.max_am_fraction);
        queue
    });
    capacity.root.children = queues.collect();
    SchedulerConfig::Capacity(Box::new(capacity))
}

fn fair(dice: &mut Dice) -> SchedulerConfig {
    let mut fair = FairConfig::default();
    fair.settings.preemption.enabled = true;
    fair.settings.preemption.wait_before_kill = dice.pick(&[1000, 6000]);
    Arc::make_mut(&mut fair.allocations).starvation.fair_share_timeout = 3000;
    SchedulerConfig::Fair(Box::new(fair))
}

fn node(dice: &mut Dice, index: u64) -> NodeSpec {
    let capacity = Resource::new(dice.pick(&[4096, 6144, 8192]), 8);
    NodeSpec { rack: RackId(dice.pick(&[0, 1])), ..NodeSpec::new(&format!("n{index}"), capacity) }
}

fn app(dice: &mut Dice, index: u64, nodes: usize, history: bool) -> AppSpec {
    let arrival = match dice.below(8) {
        0 => Arrival::AtStart { stage: yarnscope_core::Stage::Registered, am_node: None },
        1 if index > 0 => Arrival::LaunchedBy(AppId(index as u32 - 1)),
        _ => Arrival::At(dice.time(50)),
    };
    let warm = matches!(arrival, Arrival::AtStart { .. });
    AppSpec {
        user: dice.pick(&["ann", "bob"]).into(),
        queue: dice.pick(&QUEUES).into(),
        arrival,
        am: (!dice.one_in(5)).then_some(Resource::new(1024, 1)),
        am_heartbeat: dice.pick(&[1000, 1000, 3000, 8000]),
        retry: !dice.one_in(6),
        ask_table: if history && dice.one_in(4) { AskTable::NeverRemove } else { AskTable::RemoveOnAllocate },
        blacklist: dice.one_in(8).then(|| Place::Node(dice.node(nodes))).into_iter().collect(),
        groups: (0..1 + dice.below(2) as usize).map(|index| group(dice, index, nodes, warm)).collect(),
        ..AppSpec::new(&format!("app{index}"))
    }
}

fn group(dice: &mut Dice, index: usize, nodes: usize, warm: bool) -> TaskGroup {
    let batch = Batch { after: dice.time(10), tasks: 12, duration: 1000 + dice.time(8) };
    let pool =
        Pool { min: dice.pick(&[0, 1]), max: 6, idle_timeout: 4000, batches: vec![batch], session: dice.one_in(2) };
    TaskGroup {
        kind: [GroupKind::Service, GroupKind::Pool(pool)]
            .into_iter()
            .nth(dice.below(6) as usize)
            .unwrap_or(GroupKind::Tasks),
        duration: (!dice.one_in(4)).then(|| dice.time(60)),
        after: (0..index).filter(|_| dice.one_in(3)).collect(),
        placement: Placement {
            nodes: dice.one_in(5).then(|| dice.node(nodes)).into_iter().collect(),
            ..Placement::default()
        },
        delays: Delays { launch: dice.pick(&[0, 0, 300, 2500]), exit: dice.pick(&[None, Some(0), Some(3000)]) },
        timeout: dice.one_in(2).then_some(25_000),
        held: warm.then(|| Held { count: 1, node: dice.one_in(2).then(|| dice.node(nodes)) }).into_iter().collect(),
        ..TaskGroup::new(1 + dice.below(10) as u32, Resource::new(dice.pick(&[1024, 1024, 2048, 3072]), 1))
    }
}

fn event(dice: &mut Dice, apps: &[AppSpec], nodes: usize) -> TimedEvent {
    let app = AppId(dice.below(apps.len() as u64) as u32);
    let action = match dice.below(8) {
        0 => Action::KillApp(app),
        1 => Action::FinishApp(app),
        2 => Action::LoseNodes { nodes: vec![dice.node(nodes)], at_once: dice.one_in(2) },
        3 | 4 => Action::FailContainers { app, role: dice.pick(&[Role::Am, Role::AnyTask]), node: None, count: 2 },
        5 => Action::Flex { app, group: 0, count: dice.below(8) as u32 },
        6 => Action::PauseAm { app, duration: (!dice.one_in(4)).then(|| dice.time(25)) },
        _ => Action::DropCompletion { app: None, node: None },
    };
    TimedEvent { at: dice.time(90), action }
}
