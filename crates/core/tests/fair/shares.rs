use crate::fixture::*;

#[test]
fn five_equal_queues_overshoot_the_cluster_together() {
    let fixture = Plan::default().plain(&["a", "b", "c", "d", "e"]).start(&[square(8)]);
    assert_eq!(fixture.shares("c").steady, Resource::new(1639, 0));
}

#[test]
fn instantaneous_shares_leave_out_idle_queues_and_ignore_demand() {
    let mut fixture = Plan::default().plain(&["a", "idle"]).queue("b", |b| b.weight = 2.0).start(&[square(12)]);
    fixture.job("a", 100, gb(1));
    fixture.job("b", 1, gb(1));
    fixture.update();
    assert_eq!(["a", "b", "idle"].map(|name| fixture.shares(name).instantaneous.memory()), [4096, 8192, 0]);
    assert_eq!(["a", "b", "idle"].map(|name| fixture.shares(name).steady.memory()), [3072, 6144, 3072]);
}

#[test]
fn a_minimum_lifts_a_share_and_a_percentage_caps_one() {
    let quarter = ResourceLimit::Fraction([0.25; Resource::MAX_TYPES]);
    let plan = Plan::default().queue("low", |low| low.max_resources = quarter).plain(&["rest"]);
    let mut fixture = plan.queue("high", |high| high.min_resources = square(7)).start(&[square(16)]);
    assert_eq!(["low", "rest", "high"].map(|name| fixture.shares(name).steady.memory()), [4096, 5120, 7168]);
    fixture.send(register(NodeId(1), square(16)));
    assert_eq!(fixture.view("low").maximum, square(8));
}

#[test]
fn contended_memory_is_held_in_proportion_to_weight() {
    let mut fixture = Plan::default().plain(&["a"]).queue("b", |b| b.weight = 3.0).start(&[square(12)]);
    let apps = [fixture.job("a", 20, gb(1)), fixture.job("b", 20, gb(1))];
    fixture.run(15);
    assert_eq!(fixture.held_gb(apps), [3, 9]);
}

#[test]
fn a_queue_below_its_minimum_goes_first_whatever_the_weights() {
    let plan = Plan::default().queue("a", |a| a.weight = 100.0).queue("b", |b| b.min_resources = square(4));
    let mut fixture = plan.start(&[square(8)]);
    let apps = [fixture.job("a", 20, gb(1)), fixture.job("b", 20, gb(1))];
    fixture.run(4);
    assert_eq!(fixture.held_gb(apps), [0, 4]);
}

#[test]
fn a_queue_of_weight_zero_gets_only_what_nobody_else_wants() {
    let mut fixture = Plan::default().queue("a", |a| a.weight = 0.0).plain(&["b"]).start(&[square(8)]);
    let apps = [fixture.job("a", 20, gb(1)), fixture.job("b", 6, gb(1))];
    fixture.run(10);
    assert_eq!(fixture.held_gb(apps), [2, 6]);
}

/// The example of the paper that introduced Dominant Resource Fairness.
#[test]
fn drf_equalises_dominant_shares() {
    let plan = Plan::default().with(|plan| plan.file.undeclared.policy = SchedulingPolicy::Drf);
    let mut fixture = plan.start(&[Resource::new(18 * 1024, 9)]);
    let apps = [fixture.job("a", 9, Resource::new(4096, 1)), fixture.job("b", 9, Resource::new(1024, 3))];
    fixture.run(10);
    assert_eq!(apps.map(|app| fixture.attempt(app).container_count()), [3, 2]);
}

#[test]
fn fifo_serves_the_oldest_application_in_full() {
    let mut fixture = Plan::default().queue("a", |a| a.policy = SchedulingPolicy::Fifo).start(&[square(8)]);
    let apps = [fixture.job("a", 6, gb(1)), fixture.job("a", 6, gb(1))];
    fixture.run(10);
    assert_eq!(fixture.held_gb(apps), [6, 2]);
}

#[test]
fn size_based_weights_favour_the_larger_demand() {
    let mut fixture = Plan::default().with(|plan| plan.settings.size_based_weight = true).start(&[square(40)]);
    let apps = [fixture.job("a", 32, gb(1)), fixture.job("a", 1 << 15, gb(1))];
    fixture.run(40);
    assert_eq!(fixture.held_gb(apps), [15, 25]);
}

#[test]
fn a_blacklisted_node_still_lowers_the_headroom_after_it_is_lost() {
    let mut fixture = Plan::default().start(&[square(8), square(2)]);
    let app = fixture.job("a", 0, gb(1));
    let Input::Allocate(request) = allocate(fixture.attempt(app).id, Vec::new(), Vec::new()) else { panic!() };
    fixture.send(Input::Allocate(AllocateRequest { blacklist_additions: vec![Place::Node(NodeId(1))], ..request }));
    fixture.send(Input::ExpireNode(NodeId(1)));
    fixture.update();
    let Reply::Allocate(reply) = fixture.ask(app, Vec::new()) else { panic!() };
    assert_eq!(reply.headroom, square(6));
}

#[test]
fn headroom_is_what_is_left_of_the_share() {
    let mut fixture = Plan::default().start(&[square(8)]);
    let [app, _] = [fixture.job("a", 1, gb(1)), fixture.job("b", 0, gb(1))];
    fixture.run(1);
    let Reply::Allocate(reply) = fixture.ask(app, Vec::new()) else { panic!() };
    assert_eq!(reply.headroom, Resource::new(3072, 7));
}
