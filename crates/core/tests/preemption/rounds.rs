//! Ideal shares, damping, and the life of a mark.

use yarnscope_core::config::*;
use yarnscope_core::*;

use crate::cluster::*;

fn halves() -> [QueueConfig; 2] {
    [queue("a", 50.0), queue("b", 50.0)]
}

/// Queue a fills a node of 10 GB, and then b asks for `wanted` GB.
fn a_full_b_asks(capacity: CapacityConfig, wanted: u32) -> Cluster {
    let mut cluster = Cluster::new(config(capacity), &[gb(10)]);
    cluster.start(job("a", 10));
    cluster.submit(job("b", wanted));
    cluster
}

#[test]
fn default_preemption_stops_in_the_dead_zone() {
    let mut cluster = Cluster::new(config(capacity(halves(), PreemptionConfig::default())), &[gb(100)]);
    let a = cluster.start(Job { am: Some(gb(1)), ..job("a", 99) });
    let b = cluster.submit(Job { am: Some(gb(1)), ..job("b", 99) });
    cluster.run_until(500);
    assert_eq!((cluster.holds(a), cluster.holds(b), cluster.losses()[0]), (55, 45, (45, 0)));
    let share = &cluster.last_round().shares[0];
    assert_eq!((share.in_dead_zone, share.ideal.memory(), share.to_reclaim), (true, 51_200, Resource::ZERO));
}

#[test]
fn the_newest_containers_are_warned_once_and_killed_after_the_wait() {
    let mut cluster = a_full_b_asks(capacity(halves(), eager()), 2);
    cluster.run_until(30);
    let mut marks: Vec<_> =
        cluster.marks().iter().map(|&(second, held, reason)| (second, held.id.serial, reason)).collect();
    marks.sort_by_key(|mark| mark.1);
    assert_eq!(marks, [9, 10].map(|serial| (3, serial, PreemptionReason::OverIdealShare)));
    assert_eq!(cluster.kills(), [18, 18]);
}

#[test]
fn a_mark_lapses_when_the_demand_goes_away() {
    let mut cluster = a_full_b_asks(capacity(halves(), eager()), 1);
    cluster.run_until(4);
    let victim = cluster.marks()[0].1.id;
    assert_eq!(cluster.rm.container(victim).unwrap().kill_at, Some(18_000));
    cluster.ask(AppId(1), 0);
    cluster.run_until(40);
    assert_eq!(cluster.times(|event| matches!(event, Event::Unmarked { .. })), [36]);
    assert_eq!(cluster.rm.container(victim).unwrap().kill_at, None);
}

#[test]
fn a_mark_that_has_not_lapsed_kills_without_a_second_warning() {
    let mut cluster = a_full_b_asks(capacity(halves(), eager()), 1);
    cluster.run_until(4);
    cluster.ask(AppId(1), 0);
    cluster.run_until(25);
    cluster.ask(AppId(1), 1);
    cluster.run_until(30);
    assert_eq!((cluster.marks().len(), cluster.kills()), (1, vec![27]));
}

#[test]
fn observing_chooses_victims_but_touches_none() {
    let mut cluster = a_full_b_asks(capacity(halves(), PreemptionConfig { observe_only: true, ..eager() }), 2);
    cluster.run_until(30);
    assert_eq!(cluster.last_round().victims.len(), 2);
    assert_eq!((cluster.marks(), cluster.kills()), (vec![], vec![]));
}

#[test]
fn lazy_preemption_kills_only_when_the_room_is_taken() {
    let mut cluster = a_full_b_asks(CapacityConfig { lazy_preemption: true, ..capacity(halves(), eager()) }, 2);
    cluster.run_until(18);
    assert_eq!(cluster.times(|event| matches!(event, Event::MarkedKillable { .. })), [18, 18]);
    assert_eq!(cluster.kills(), []);
    cluster.run_until(40);
    assert_eq!((cluster.holds(AppId(0)), cluster.holds(AppId(1)), cluster.marks().len()), (8, 2, 2));
}

#[test]
fn a_container_larger_than_the_budget_is_never_chosen() {
    let mut cluster = Cluster::new(config(capacity(halves(), PreemptionConfig::default())), &[gb(16)]);
    cluster.start(Job { task_size: gb(2), ..job("a", 8) });
    cluster.submit(job("b", 8));
    cluster.run_until(60);
    let round = cluster.last_round();
    assert_eq!((round.budget.memory(), round.victims.len()), (1638, 0));
    assert_eq!(round.spared.iter().map(|spared| spared.1).collect::<Vec<_>>(), [Spared::LargerThanBudget; 8]);
}

#[test]
fn demand_counts_only_as_far_as_the_user_limit() {
    let b = QueueConfig { user_limit_factor: 0.4, ..queue("b", 50.0) };
    let mut cluster = a_full_b_asks(capacity([queue("a", 50.0), b], eager()), 5);
    cluster.run_until(3);
    assert_eq!(cluster.ideals(), [8192, 2048]);
}

#[test]
fn a_queue_without_preemption_keeps_its_excess_and_its_sibling_loses() {
    let shielded = QueueConfig { preemption_disabled: true, ..queue("a", 20.0) };
    let mut cluster =
        Cluster::new(config(capacity([shielded, queue("b", 20.0), queue("c", 60.0)], eager())), &[gb(10)]);
    let jobs = [job("a", 5), job("b", 5), job("c", 6)].map(|job| cluster.start(job));
    cluster.run_until(60);
    assert_eq!(jobs.map(|app| cluster.holds(app)), [5, 2, 3]);
}

#[test]
fn what_a_sibling_leaves_unused_stays_within_the_parent() {
    let parent = QueueConfig { children: halves().into(), ..queue("p", 60.0) };
    let mut cluster = Cluster::new(config(capacity([parent, queue("c", 40.0)], eager())), &[gb(10)]);
    let jobs = [job("a", 10), job("c", 10)].map(|job| cluster.start(job));
    cluster.run_until(60);
    assert_eq!(jobs.map(|app| cluster.holds(app)), [6, 4]);
}

#[test]
fn spare_capacity_goes_to_the_borrower_with_higher_priority() {
    let queues = [queue("a", 20.0), QueueConfig { priority: 1, ..queue("b", 20.0) }, queue("c", 60.0)];
    let kept = [false, true].map(|respect_queue_priority| {
        let mut capacity = capacity(queues.clone(), eager());
        capacity.root.respect_queue_priority = respect_queue_priority;
        let mut cluster = Cluster::new(config(capacity), &[gb(10)]);
        let jobs = [job("a", 5), job("b", 5), job("c", 2)].map(|job| cluster.start(job));
        cluster.run_until(60);
        jobs.map(|app| cluster.holds(app))
    });
    assert_eq!(kept, [[4, 4, 2], [3, 5, 2]]);
}

#[test]
fn a_queue_without_guarantee_is_promised_all_but_the_first_offer() {
    let z = QueueConfig { maximum_applications: Some(1), ..queue("z", 0.0) };
    let mut cluster = Cluster::new(config(capacity([queue("a", 50.0), queue("b", 50.0), z], eager())), &[gb(10)]);
    cluster.start(job("z", 10));
    cluster.submit(job("a", 5));
    cluster.submit(job("b", 5));
    cluster.run_until(3);
    assert_eq!(cluster.ideals(), [5120; 3]);
}

#[test]
fn hadoops_rounds_die_while_a_managed_parent_has_no_children() {
    let style = AutoCreateStyle::Managed { fail_on_exceeding_parent_capacity: false };
    let auto_create = AutoCreate { style, max_queues: 10, leaf: queue("", 50.0), named_leaves: Vec::new() };
    let parent = QueueConfig { auto_create: Some(auto_create.into()), ..queue("p", 20.0) };
    let mut cluster = a_full_b_asks(capacity([queue("a", 40.0), queue("b", 40.0), parent], eager()), 2);
    cluster.run_until(30);
    assert_eq!(cluster.last_round().abandoned, Some(RoundAborted::ChildlessParent(QueueId(3))));
    assert_eq!(cluster.marks(), []);
}

#[test]
fn ams_go_last_and_only_down_to_the_am_share() {
    let run = |am_fraction| {
        let a = with_am_fraction(queue("a", 20.0), am_fraction);
        let mut cluster = Cluster::new(config(capacity([queue("a", 20.0), queue("b", 80.0)], eager())), &[gb(10)]);
        (0..5).for_each(|_| _ = cluster.start(Job { am: Some(gb(1)), ..job("a", 1) }));
        cluster.send(Input::Refresh(config(capacity([a, queue("b", 80.0)], eager())).into()));
        cluster.submit(job("b", 8));
        cluster.run_until(3);
        let last_resort = cluster.marks().iter().filter(|mark| mark.2 == PreemptionReason::AmAsLastResort).count();
        (cluster.marks().len(), last_resort)
    };
    assert_eq!(run(0.1), (8, 3));
    assert_eq!(run(2.0), (6, 1));
}

#[test]
fn a_guarantee_truncated_to_no_vcores_is_not_preempted_for_nobody() {
    let queues = [queue("a", 1.0), queue("b", 19.0), queue("c", 80.0)];
    let capacity = CapacityConfig { calculator: Calculator::Dominant, ..capacity(queues, eager()) };
    let mut cluster = Cluster::new(config(capacity), &[Resource::new(172_032, 48)]);
    let app = cluster.start(job("a", 10));
    cluster.run_until(30);
    assert_eq!((cluster.holds(app), cluster.marks()), (10, vec![]));
}

#[test]
fn conservative_drf_stops_once_any_type_is_met() {
    let marked = [false, true].map(|conservative_drf| {
        let policy = PreemptionConfig { conservative_drf, ..eager() };
        let capacity = CapacityConfig { calculator: Calculator::Dominant, ..capacity(halves(), policy) };
        let mut cluster = Cluster::new(config(capacity), &[Resource::new(10_240, 100)]);
        cluster.start(job("a", 10));
        cluster.submit(job("b", 3));
        cluster.run_until(3);
        cluster.marks().len()
    });
    assert_eq!(marked, [3, 0]);
}
