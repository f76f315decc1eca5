//! Seeded streams of inputs, sensible or not, fed straight to the ResourceManager.

use std::sync::Arc;

use fastrand::Rng;
use yarnscope_core::behaviour::*;
use yarnscope_core::config::*;
use yarnscope_core::*;

const NODES: u32 = 6;
const APPS: u32 = 10;

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn queue(rng: &mut Rng, name: &str, fraction: f32, children: Vec<QueueConfig>) -> QueueConfig {
    let mut queue = QueueConfig { children, ..QueueConfig::new(name, Capacity::Fraction(fraction)) };
    let maximum_fraction = if name == "root" { 1.0 } else { pick(rng, &[1.0, 1.0, 0.7]) };
    for label in ["", "x"] {
        let capacity = LabelCapacity {
            maximum_fraction,
            max_am_fraction: 0.5,
            ..LabelCapacity::new(Capacity::Fraction(fraction))
        };
        queue.capacities.insert(label.into(), capacity);
    }
    queue.user_limit_factor = pick(rng, &[1.0, 2.0, -1.0]);
    queue.minimum_user_limit_percent = pick(rng, &[100.0, 30.0]);
    queue.app_ordering = pick(rng, &[AppOrdering::Fifo, AppOrdering::Fair { size_based_weight: true }]);
    queue.max_parallel_apps = pick(rng, &[u32::MAX, u32::MAX, u32::MAX, 2]);
    queue.sorts_nodes = true;
    queue
}

fn config(rng: &mut Rng, multi_node_placement: bool) -> Config {
    let under_b = vec![queue(rng, "b1", 0.5, Vec::new()), queue(rng, "b2", 0.5, Vec::new())];
    let under_root = vec![queue(rng, "a", 0.4, Vec::new()), queue(rng, "b", 0.6, under_b)];
    let capacity = CapacityConfig {
        root: queue(rng, "root", 1.0, under_root),
        calculator: pick(rng, &[Calculator::Memory, Calculator::Dominant]),
        reservations_continue_looking: rng.u32(..4) > 0,
        node_locality_delay: 3,
        multi_node_placement,
        node_sorting_interval: Some(0),
        preemption: Some(PreemptionConfig {
            max_wait_before_kill: 1000,
            total_preemption_per_round: 1.0,
            ..Default::default()
        }),
        lazy_preemption: rng.u32(..4) == 0,
        ..Default::default()
    };
    let mut config = Config { scheduler: SchedulerConfig::Capacity(Box::new(capacity)), ..Config::default() };
    config.partitions.push(PartitionConfig { name: "x".into(), exclusive: rng.bool() });
    let behaviour = &mut config.behaviour;
    behaviour.release_accounting =
        pick(rng, &[ReleaseAccounting::Immediate, ReleaseAccounting::NodeConfirmed, ReleaseAccounting::WaitEverywhere]);
    behaviour.unseen_container_release =
        pick(rng, &[UnseenContainerRelease::Immediate, UnseenContainerRelease::RevokeToken]);
    behaviour.killed_before_acquired =
        pick(rng, &[KilledBeforeAcquired::DeliverDead, KilledBeforeAcquired::Drop, KilledBeforeAcquired::Restore]);
    use MultiNodeReservation::*;
    behaviour.multi_node_reservation = pick(rng, &[Legacy, SkipRenewal, OwnNodeFirst, TryAllNodes]);
    config
}

fn size(rng: &mut Rng) -> Resource {
    Resource::new(pick(rng, &[500, 1024, 2048, 3072, 5000]), rng.i64(1..=2))
}

fn input(rng: &mut Rng, rm: &ResourceManager) -> Input {
    let (node, app) = (NodeId(rng.u32(..NODES)), AppId(rng.u32(..APPS)));
    let attempt =
        rm.app(app).and_then(|app| app.attempt.as_ref()).map_or(AttemptId { app, number: 1 }, |attempt| attempt.id);
    let held: Vec<_> =
        rm.node(node).map_or(Vec::new(), |node| node.containers.iter().map(|held| held.info.id).collect());
    let container = rng.choice(&held).copied().unwrap_or(ContainerId { attempt, serial: 1 });
    let heartbeat = NodeHeartbeat { node, ..Default::default() };
    match rng.u32(..400) {
        0..20 => Input::RegisterNode(NodeRegistration {
            may_decommission: true,
            node,
            host: format!("n{}", node.0).into(),
            rack: RackId(node.0 % 2),
            partition: PartitionId((node.0 == 5).into()),
            capacity: Resource::new(pick(rng, &[4096, 8192]), 8),
        }),
        20..35 => Input::Submit(Box::new(Submission {
            app,
            name: "app".into(),
            user: pick(rng, &["u", "v"]).into(),
            groups: Vec::new(),
            queue: pick(rng, &["a", "a", "b1", "b1", "b2", "b"]).into(),
            priority: None,
            partition: (app.0 == 9).then_some(PartitionId(1)),
            am: rng.bool().then(|| size(rng)),
            max_attempts: None,
        })),
        35..60 => Input::RegisterAm(attempt),
        60..100 => {
            let key = RequestKey { priority: rng.i32(1..=2), request_id: 0 };
            let total = Ask {
                key,
                place: Place::Any,
                size: size(rng),
                count: rng.u32(..6),
                relax_locality: true,
                partition: None,
            };
            let places = pick(
                rng,
                &[&[Place::Any][..], &[Place::Any], &[Place::Any, Place::Rack(RackId(0)), Place::Node(NodeId(0))], &[]],
            );
            Input::Allocate(AllocateRequest {
                attempt,
                asks: places.iter().map(|&place| Ask { place, ..total }).collect(),
                release: Vec::from_iter((rng.u32(..4) == 0).then_some(container)),
                blacklist_additions: Vec::from_iter((rng.u32(..30) == 0).then_some(Place::Node(node))),
                blacklist_removals: Vec::new(),
            })
        }
        100..115 => Input::NodeHeartbeat(NodeHeartbeat { started: held, ..heartbeat }),
        115..123 => {
            Input::NodeHeartbeat(NodeHeartbeat { completed: vec![(container, ExitStatus::Failed)], ..heartbeat })
        }
        123..135 => Input::Tick(Timer::PreemptionMonitor),
        135 => Input::KillApp(app),
        136 => Input::ExpireNode(node),
        137 => Input::ExpireAttempt(attempt),
        138 => Input::FinishAm(attempt),
        139 => Input::ExpireContainer(container),
        140 => Input::NodeSilent(node),
        141 => Input::Refresh(rm.config().clone()),
        142 => Input::Decommission { node, timeout: rng.bool().then_some(5000) },
        _ => Input::NodeHeartbeat(heartbeat),
    }
}

fn step(rm: &mut ResourceManager, now: Millis, input: &Input) -> (Reply, Vec<Event>) {
    let mut journal = Journal::default();
    (rm.handle(now, input, &mut journal), journal.events)
}

fn start(seed: u64) -> (Rng, ResourceManager) {
    let mut rng = Rng::with_seed(seed);
    let rm = ResourceManager::new(Arc::new(config(&mut rng, seed.is_multiple_of(3))));
    (rng, rm)
}

#[test]
fn no_input_makes_a_sum_differ_from_its_parts() {
    let mut reservations = 0;
    for seed in 0..40 {
        let (mut rng, mut rm) = start(seed);
        for now in (0..600).map(|tick| tick * 100) {
            let input = input(&mut rng, &rm);
            let (_, events) = step(&mut rm, now, &input);
            reservations += events.iter().filter(|event| matches!(event, Event::Reserved { .. })).count();
            if !events.is_empty() {
                assert_eq!(rm.audit(), Ok(()), "seed {seed}, after {input:?}");
                (0..APPS).for_each(|app| drop(rm.diagnose(AppId(app))));
            }
        }
    }
    assert!(reservations > 50, "only {reservations} reservations were made");
}

/// One RM takes every short cut. The other is made to forget its last search before each input.
#[test]
fn short_cuts_change_no_decision() {
    let (mut left_out, mut skipped) = (0, 0);
    for seed in 0..100 {
        let (mut rng, mut quick) = start(seed);
        let mut thorough = quick.clone();
        for now in (0..1000).map(|tick| tick * 100) {
            let input = input(&mut rng, &thorough);
            step(&mut thorough, now, &Input::Tick(Timer::SortNodes));
            let expected = step(&mut thorough, now, &input);
            let idle = (Reply::Heartbeat(HeartbeatReply::default()), Vec::new());
            let actual = match input {
                Input::NodeHeartbeat(NodeHeartbeat { node, ref started, ref completed, .. })
                    if started.is_empty() && completed.is_empty() && quick.node(node).is_some() =>
                {
                    let mut skipper = quick.heartbeat_skipper();
                    let need = skipper.need(node);
                    if need < skipper.threshold() {
                        left_out += 1;
                        idle
                    } else if skipper.try_skip(node, need) {
                        skipped += 1;
                        idle
                    } else {
                        drop(skipper);
                        step(&mut quick, now, &input)
                    }
                }
                _ => step(&mut quick, now, &input),
            };
            assert_eq!(actual, expected, "seed {seed} at {now}: {input:?}");
        }
    }
    assert!(left_out > 1000 && skipped > 1000, "left out {left_out}, skipped {skipped}");
}
