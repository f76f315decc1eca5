//! The behaviour switches, each in the scenario of its ticket.

use std::sync::Arc;

use yarnscope_core::behaviour::*;
use yarnscope_core::config::*;
use yarnscope_core::*;

use crate::cluster::*;

/// YARN-2022. n1 holds J1 (an AM and four maps) and J3's AM; n2 holds J2 (likewise) and J3's two
/// maps. Then J4 enters the other queue. `later_maps` is the priority of J2's and J3's maps.
fn four_jobs(behaviour: Behaviour, policy: PreemptionConfig, later_maps: i32) -> Cluster {
    let a = QueueConfig { user_limit_factor: 2.0, ..with_am_fraction(queue("a", 50.0), 0.5) };
    let mut cluster =
        Cluster::new(Config { behaviour, ..config(capacity([a, queue("b", 50.0)], policy)) }, &[gb(8); 2]);
    let managed = |queue, tasks, task_priority| Job { am: Some(gb(2)), task_priority, ..job(queue, tasks) };
    cluster.submit(managed("a", 4, 20));
    cluster.fill(0, 5);
    cluster.submit(managed("a", 4, later_maps));
    cluster.fill(1, 5);
    cluster.submit(managed("a", 2, later_maps));
    cluster.fill(0, 1);
    cluster.fill(1, 3);
    cluster.submit(managed("b", 2, 20));
    cluster.run_until(40);
    cluster
}

fn losses_under(am_protection: AmProtection, later_maps: i32) -> Vec<(u32, u32)> {
    four_jobs(Behaviour { am_protection, ..Behaviour::default() }, eager(), later_maps).losses()
}

#[test]
fn without_protection_the_newest_job_loses_its_am() {
    for later_maps in [20, 0] {
        assert_eq!(losses_under(AmProtection::None, later_maps), [(0, 0), (0, 0), (2, 1), (0, 0)]);
    }
}

#[test]
fn a_flagged_am_is_passed_over_for_an_older_jobs_maps() {
    for later_maps in [20, 0] {
        assert_eq!(losses_under(AmProtection::AmFlag, later_maps), [(0, 0), (2, 0), (2, 0), (0, 0)]);
    }
}

#[test]
fn protecting_priority_zero_punishes_the_honest_job() {
    assert_eq!(losses_under(AmProtection::PriorityZero, 20), [(0, 0), (2, 0), (2, 0), (0, 0)]);
    assert_eq!(losses_under(AmProtection::PriorityZero, 0), [(4, 0), (0, 0), (0, 0), (0, 0)]);
}

#[test]
fn a_quota_protects_the_same_whatever_the_priorities() {
    for later_maps in [20, 0] {
        let quota = AmProtection::Quota(Resource::new(3072, 0));
        assert_eq!(losses_under(quota, later_maps), [(0, 0), (3, 0), (1, 0), (0, 0)]);
    }
}

#[test]
fn room_comes_in_two_waves_because_an_am_must_run_before_it_asks() {
    let cluster = four_jobs(Behaviour::default(), eager(), 20);
    assert_eq!(cluster.marks().iter().map(|mark| mark.0).collect::<Vec<_>>(), [3, 3, 21, 21]);
    assert_eq!(cluster.kills(), [18, 18, 36, 36]);
    let j4 = |event: &Event| matches!(event, Event::Allocated { container, .. } if container.id.app() == AppId(3));
    assert_eq!(cluster.times(j4), [20, 38, 39]);
}

#[test]
fn default_damping_never_reaches_an_am_larger_than_the_budget() {
    for am_protection in [AmProtection::None, AmProtection::AmFlag] {
        let mut cluster =
            four_jobs(Behaviour { am_protection, ..Behaviour::default() }, PreemptionConfig::default(), 20);
        assert_eq!(cluster.kills(), [18, 36]);
        cluster.run_until(90);
        assert_eq!(cluster.losses(), [(0, 0), (2, 0), (2, 0), (0, 0)]);
    }
}

#[test]
fn enforcing_the_am_share_also_evicts_the_newest_am() {
    let enforce = Behaviour { am_share_after_preemption: AmShareAfterPreemption::Enforce, ..Behaviour::default() };
    let cluster = four_jobs(enforce, eager(), 20);
    let evicted = cluster.marks().into_iter().find(|mark| mark.2 == PreemptionReason::AmShare).unwrap();
    assert_eq!((evicted.0, evicted.1.id.app(), evicted.1.is_am), (3, AppId(2), true));
    assert_eq!(cluster.losses().iter().map(|&(_, ams)| ams > 0).collect::<Vec<_>>(), [false, false, true, false]);
    assert_eq!(cluster.holds(AppId(3)), 4);
}

/// Two AMs sit exactly at their user's limit, which halves when a node is lost.
fn deadlock(user_limit_after_shrink: UserLimitAfterShrink) -> Cluster {
    let a = QueueConfig { user_limit_factor: 2.0, ..with_maximum(queue("a", 10.0), 50.0) };
    let behaviour = Behaviour { user_limit_after_shrink, ..Behaviour::default() };
    let mut cluster =
        Cluster::new(Config { behaviour, ..config(capacity([a, queue("b", 90.0)], eager())) }, &[gb(10); 2]);
    let jobs = [(); 2].map(|()| {
        let app = cluster.submit(Job { am: Some(gb(2)), ..job("a", 0) });
        cluster.fill(0, 2);
        app
    });
    cluster.run_until(5);
    cluster.send(Input::ExpireNode(NodeId(1)));
    jobs.into_iter().for_each(|app| cluster.ask(app, 3));
    cluster.run_until(90);
    cluster
}

#[test]
fn a_user_deadlocked_by_a_shrinking_cluster_stays_deadlocked() {
    let cluster = deadlock(UserLimitAfterShrink::Skip);
    assert_eq!((cluster.holds(AppId(0)), cluster.holds(AppId(1))), (2, 2));
    assert_eq!(cluster.marks(), []);
}

#[test]
fn repair_evicts_the_newer_am_so_that_the_older_job_runs() {
    let cluster = deadlock(UserLimitAfterShrink::Repair);
    assert_eq!((cluster.holds(AppId(0)), cluster.holds(AppId(1))), (3, 0));
    assert_eq!(cluster.losses(), [(0, 0), (0, 1)]);
    assert_eq!(cluster.marks()[0].2, PreemptionReason::UserLimitRepair);
}

fn with_shares(ideal_shares: IdealShares, queues: [QueueConfig; 2]) -> Config {
    Config { behaviour: Behaviour { ideal_shares, ..Behaviour::default() }, ..config(capacity(queues, eager())) }
}

#[test]
fn only_bounded_shares_enforce_a_lowered_maximum() {
    for (shares, ideal, kills) in [(IdealShares::Legacy, 10_240, &[][..]), (IdealShares::Bounded, 5120, &[18; 5])] {
        let mut cluster = Cluster::new(with_shares(shares, [queue("a", 50.0), queue("b", 50.0)]), &[gb(10)]);
        cluster.start(job("a", 10));
        let lowered = with_shares(shares, [with_maximum(queue("a", 50.0), 50.0), queue("b", 50.0)]);
        cluster.send(Input::Refresh(Arc::new(lowered)));
        cluster.run_until(30);
        assert_eq!((cluster.ideals()[0], &cluster.kills()[..]), (ideal, kills));
    }
}

#[test]
fn legacy_shares_empty_a_queue_without_guarantee_for_nobody() {
    for (shares, kept) in [(IdealShares::Legacy, 0), (IdealShares::Bounded, 4)] {
        let z = QueueConfig { maximum_applications: Some(1), ..queue("z", 0.0) };
        let mut cluster = Cluster::new(with_shares(shares, [z, queue("a", 100.0)]), &[gb(10)]);
        let app = cluster.start(job("z", 4));
        assert_eq!(cluster.holds(app), 4);
        cluster.run_until(30);
        assert_eq!(cluster.holds(app), kept);
    }
}
