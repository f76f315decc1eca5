use yarnscope_core::behaviour::KilledBeforeAcquired;

use crate::fixture::*;

fn preempting() -> Plan {
    Plan::default().with(|plan| {
        (plan.settings.preemption.enabled, plan.settings.preemption.wait_before_kill) = (true, 2000);
        plan.settings.batch = Batch::AtMost(u32::MAX);
        plan.file.starvation.fair_share_timeout = 5000;
    })
}

/// One application fills an 8 GB node, and at 2 s another arrives in queue `b`.
fn contest(plan: Plan, count: u32, size: Resource) -> (Fixture, [AppId; 2]) {
    let mut fixture = plan.start(&[square(8)]);
    let first = fixture.job("a", 8, gb(1));
    fixture.run(2);
    let second = fixture.job("b", count, size);
    (fixture, [first, second])
}

fn outcome(plan: Plan, size: Resource) -> ([i64; 2], Check) {
    let (mut fixture, apps) = contest(plan, 8, size);
    fixture.run(60);
    (fixture.held_gb(apps), fixture.last_check(apps[1]))
}

fn failed(rule: FairRule) -> Check {
    Check { rule: Rule::Fair(rule), passed: false }
}

#[test]
fn starvation_marks_at_the_timeout_and_kills_after_the_wait() {
    let (mut fixture, apps) = contest(preempting(), 8, gb(1));
    fixture.run(4);
    assert_eq!(fixture.shares("b").fair_share_timer, Some(StarvationTimer { since: 2000, fires_at: Some(7000) }));
    assert_eq!(fixture.rm.next_deadline(), None);
    fixture.run(1);
    assert_eq!(fixture.rm.next_deadline(), Some(9000));
    let Reply::Allocate(reply) = fixture.ask(apps[0], Vec::new()) else { panic!() };
    assert_eq!(reply.preemption_warnings.len(), 2);
    fixture.run(2);
    assert_eq!(fixture.held_gb(apps), [6, 2]);
}

#[test]
fn preemption_restores_only_the_threshold_of_the_share() {
    assert_eq!(outcome(preempting(), gb(1)).0, [6, 2]);
    assert_eq!(outcome(preempting().with(|plan| plan.file.starvation.fair_share_threshold = 1.0), gb(1)).0, [4, 4]);
}

#[test]
fn the_diagnosis_says_why_preemption_does_nothing() {
    let why = |plan, size| {
        let (held, check) = outcome(plan, size);
        assert_eq!(held, [8, 0]);
        check
    };
    let off = preempting().with(|plan| plan.settings.preemption.enabled = false);
    assert_eq!(why(off, gb(1)), failed(FairRule::PreemptionEnabled));
    let never_full = preempting().with(|plan| plan.settings.preemption.utilisation_threshold = 1.0);
    assert_eq!(why(never_full, gb(1)), failed(FairRule::PreemptionUtilisation { utilisation: 1.0, threshold: 1.0 }));
    let no_timeout = preempting().with(|plan| plan.file.starvation.fair_share_timeout = StarvationSettings::NEVER);
    let endless = Some(StarvationTimer { since: 2000, fires_at: None });
    assert!(
        matches!(why(no_timeout, gb(1)).rule, Rule::Fair(FairRule::StarvedLongEnough { timer, .. }) if timer == endless)
    );
    let deficit = Resource::new(2048, 0);
    assert_eq!(why(preempting(), gb(3)), failed(FairRule::DeficitHoldsRequest { request: gb(3), deficit }));
    let shielded = preempting().queue("a", |a| a.allow_preemption_from = false);
    assert_eq!(why(shielded, gb(1)), failed(FairRule::VictimsExist { request: gb(1) }));
}

#[test]
fn the_next_check_comes_ten_seconds_after_the_kill() {
    let (mut fixture, _) = contest(preempting().queue("a", |a| a.allow_preemption_from = false), 8, gb(1));
    let mut checks = Vec::new();
    while fixture.now < 35_000 {
        fixture.events.clear();
        fixture.run(1);
        checks.extend(
            fixture.skipped(|rule| matches!(rule, Rule::Fair(FairRule::VictimsExist { .. }))).then_some(fixture.now),
        );
    }
    assert_eq!(checks, [7000, 19_000, 31_000]);
}

#[test]
fn no_victim_is_pushed_below_its_share() {
    let plan = preempting().with(|plan| plan.file.starvation.fair_share_threshold = 1.0);
    let mut fixture = plan.start(&[square(8)]);
    let first = fixture.job("a", 1, gb(8));
    fixture.run(2);
    let second = fixture.job("b", 4, gb(1));
    fixture.run(60);
    assert_eq!(fixture.held_gb([first, second]), [8, 0]);
}

#[test]
fn a_kill_goes_ahead_although_the_starved_application_has_left() {
    let (mut fixture, [first, second]) = contest(preempting(), 8, gb(1));
    fixture.run(5);
    fixture.send(Input::KillApp(second));
    fixture.run(2);
    assert_eq!(fixture.rm.app(first).unwrap().preempted, 2);
}

#[test]
fn tasks_are_taken_before_ams_and_ams_only_if_allowed() {
    let killed_ams = |tasks: i64, of_ams| {
        let plan = preempting()
            .with(|plan| (plan.settings.preemption.of_ams, plan.file.starvation.fair_share_threshold) = (of_ams, 1.0));
        let mut fixture = plan.queue("a", |a| (a.weight, a.max_am_share) = (0.0, -1.0)).start(&[square(1 + tasks)]);
        let first = fixture.submit("a");
        fixture.run(1);
        fixture.ask(first, vec![ask(Place::Any, tasks as u32, gb(1))]);
        fixture.run(1);
        fixture.job("b", 1, gb(1));
        fixture.run(10);
        let app = fixture.rm.app(first).unwrap();
        (app.preempted, app.am_preempted)
    };
    assert_eq!([killed_ams(3, true), killed_ams(0, true), killed_ams(0, false)], [(1, 0), (1, 1), (0, 0)]);
}

fn with_minimum(gigabytes: i64) -> Plan {
    let plan = preempting().with(|plan| plan.file.starvation.fair_share_timeout = StarvationSettings::NEVER);
    plan.queue("b", |b| (b.min_resources, b.min_share_timeout) = (square(gigabytes), Some(1000)))
}

#[test]
fn a_queue_below_its_minimum_preempts_for_its_demand() {
    let (mut fixture, apps) = contest(with_minimum(4), 3, gb(1));
    fixture.run(4);
    assert_eq!(fixture.held_gb(apps), [5, 3]);
}

#[test]
fn an_application_that_wants_more_than_the_minimum_preempts_for_the_excess() {
    let (mut fixture, apps) = contest(with_minimum(1), 4, gb(1));
    fixture.run(4);
    assert_eq!(fixture.rm.app(apps[0]).unwrap().preempted, 3);
}

/// YARN-1408: the first application's AM has collected none of its containers.
#[test]
fn a_container_killed_before_collection_is_delivered_dropped_or_asked_for_again() {
    use KilledBeforeAcquired::*;
    for (behaviour, delivered, asked_again) in [(DeliverDead, 8, 0), (Drop, 7, 0), (Restore, 7, 1024)] {
        let plan = with_minimum(2).with(|plan| plan.behaviour.killed_before_acquired = behaviour);
        let (mut fixture, [first, _]) = contest(plan, 1, gb(1));
        fixture.run(4);
        let Reply::Allocate(reply) = fixture.ask(first, Vec::new()) else { panic!() };
        assert_eq!((reply.allocated.len(), fixture.attempt(first).pending().memory()), (delivered, asked_again));
    }
}
