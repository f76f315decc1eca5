//! Seeded inputs, on which the scheduler's short cuts must agree with taking none.

use fastrand::Rng;
use yarnscope_core::behaviour::ReleaseAccounting;

use crate::fixture::*;

const APPS: u32 = 12;

fn plan(rng: &mut Rng) -> Plan {
    let mut plan = Plan::default();
    plan.file.undeclared.policy = [SchedulingPolicy::Fair, SchedulingPolicy::Drf][rng.usize(..2)];
    plan.file.starvation =
        StarvationSettings { min_share_timeout: 2000, fair_share_timeout: 3000, fair_share_threshold: 0.9 };
    plan.settings.batch = [Batch::AtMost(1), Batch::HalfOfFree][rng.usize(..2)];
    plan.settings.locality = (rng.u32(..4) == 0).then_some(LocalityThresholds { node: 0.5, rack: 0.5 });
    plan.settings.size_based_weight = rng.bool();
    plan.settings.preemption.enabled = true;
    (plan.settings.preemption.wait_before_kill, plan.settings.preemption.wait_before_next_check) = (1000, 0);
    plan.behaviour.release_accounting =
        [ReleaseAccounting::NodeConfirmed, ReleaseAccounting::WaitEverywhere][rng.usize(..2)];
    let names = if rng.bool() { &["a", "p", "p.b", "p.c"][..] } else { &["a", "a.x", "p"] };
    names.iter().fold(plan, |plan, name| {
        plan.queue(name, |queue| {
            queue.weight = rng.u8(..4).into();
            queue.min_resources = square(rng.i64(0..6));
            queue.max_resources = ResourceLimit::Fraction([rng.f64() + 0.3; Resource::MAX_TYPES]);
            queue.max_running_apps = rng.u32(2..8);
        })
    })
}

fn input(rng: &mut Rng, rm: &ResourceManager) -> Input {
    let (node, app) = (NodeId(rng.u32(..4)), AppId(rng.u32(..APPS)));
    let attempt = rm.app(app).and_then(|app| app.attempt.as_ref()).map_or(AttemptId { app, number: 1 }, |now| now.id);
    let held: Vec<_> = rm.node(node).iter().flat_map(|node| node.containers.iter()).map(|held| held.info.id).collect();
    let size = Resource::new(1024 * rng.i64(1..4), rng.i64(1..3));
    let heartbeat = NodeHeartbeat { node, ..NodeHeartbeat::default() };
    match rng.u32(..200) {
        0..10 => register(node, square(8)),
        10..16 => submission(app, "ann", ["a", "p.b", "p.c", "new"][rng.usize(..4)], rng.bool().then_some(size)),
        16..30 => Input::RegisterAm(attempt),
        30..45 => {
            let places = [Place::Any, Place::Rack(RackId(0)), Place::Node(NodeId(0))];
            allocate(attempt, places[..rng.usize(..4)].iter().map(|&place| ask(place, 6, size)).collect(), Vec::new())
        }
        45..50 => Input::NodeHeartbeat(NodeHeartbeat { started: held, ..heartbeat }),
        50..55 => {
            let completed = rng.choice(held).map(|id| (id, ExitStatus::Success)).into_iter().collect();
            Input::NodeHeartbeat(NodeHeartbeat { completed, ..heartbeat })
        }
        55..85 => Input::Tick(Timer::FairUpdate),
        85..95 => Input::Tick(Timer::Deadline),
        95..97 => Input::Tick(Timer::AllocationCheck),
        97 => Input::KillApp(app),
        98 if rng.u32(..3) == 0 => Input::ExpireNode(node),
        99 => Input::Refresh(plan(rng).config()),
        _ => Input::NodeHeartbeat(heartbeat),
    }
}

fn decisions(rm: &mut ResourceManager, now: Millis, input: &Input, mut journal: Journal) -> (Reply, Vec<Event>) {
    let reply = rm.handle(now, input, &mut journal);
    journal.events.retain(|event| !matches!(event, Event::Trace(_)));
    (reply, journal.events)
}

fn skips(mut skipper: HeartbeatSkipper, node: NodeId) -> bool {
    let need = skipper.need(node);
    need < skipper.threshold() || skipper.try_skip(node, need)
}

/// An explaining search rules out nobody in advance.
#[test]
fn ruling_out_queues_and_heartbeats_changes_no_decision() {
    let (mut left_out, mut marked, mut reserved) = (0, 0, 0);
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut quick = ResourceManager::new(plan(&mut rng).config());
        let mut thorough = quick.clone();
        for now in (0..800).map(|step| step * 100) {
            let input = input(&mut rng, &thorough);
            let expected = decisions(&mut thorough, now, &input, Journal::explaining());
            if let Input::NodeHeartbeat(NodeHeartbeat { node, started, completed, .. }) = &input
                && started.is_empty()
                && completed.is_empty()
                && quick.node(*node).is_some()
                && skips(quick.heartbeat_skipper(), *node)
            {
                assert_eq!(expected.1, [], "seed {seed} at {now}");
                left_out += 1;
                continue;
            }
            assert_eq!(decisions(&mut quick, now, &input, Journal::default()), expected, "seed {seed} at {now}");
            marked += expected.1.iter().filter(|event| matches!(event, Event::MarkedForPreemption { .. })).count();
            reserved += expected.1.iter().filter(|event| matches!(event, Event::Reserved { .. })).count();
            if !expected.1.is_empty() {
                assert_eq!(quick.audit(), Ok(()), "seed {seed} at {now}");
                (0..APPS).for_each(|app| drop(quick.diagnose(AppId(app))));
            }
        }
        assert!(quick == thorough, "seed {seed}");
    }
    assert!(
        left_out > 3000 && marked > 25 && reserved > 25,
        "{left_out} left out, {marked} marked, {reserved} reserved"
    );
}
