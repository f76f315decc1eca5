use crate::fixture::*;

/// After Hadoop's `testFairShareWithLowMaxResources`.
fn low_maxima(max_am_share: f32) -> (Fixture, [AppId; 2]) {
    let limited = |weight, most| {
        move |queue: &mut FairQueueSettings| {
            (queue.weight, queue.max_resources) = (weight, ResourceLimit::Amount(square(most)))
        }
    };
    let plan = Plan::default().with(|plan| plan.file.undeclared.max_am_share = max_am_share);
    let mut fixture = plan.queue("a", limited(0.75, 1)).queue("b", limited(0.25, 3)).start(&[square(8)]);
    let apps = [fixture.submit("a"), fixture.submit("b")];
    fixture.run(2);
    fixture.ask(apps[0], vec![ask(Place::Any, 1, gb(1))]);
    fixture.ask(apps[1], vec![ask(Place::Any, 3, gb(1))]);
    fixture.run(10);
    assert_eq!(["a", "b"].map(|name| fixture.shares(name).instantaneous.memory()), [1024, 3072]);
    (fixture, apps)
}

#[test]
fn low_maxima_bind_before_weights() {
    let (fixture, apps) = low_maxima(-1.0);
    assert_eq!(fixture.held_gb(apps), [1, 3]);
    assert!(matches!(fixture.obstacle(apps[1]), Some(Rule::QueueMaximum { maximum, .. }) if maximum == square(3)));
}

#[test]
fn the_first_am_of_a_small_queue_is_not_exempt() {
    let (fixture, apps) = low_maxima(0.5);
    assert_eq!(fixture.held_gb(apps), [0, 3]);
    assert_eq!(fixture.rm.app(apps[0]).unwrap().state, AppState::Accepted);
    assert!(matches!(fixture.obstacle(apps[0]), Some(Rule::QueueAmLimit { limit, .. }) if limit.memory() == 512));
}

/// After Hadoop's `testQueueMaxAMShare`.
#[test]
fn max_am_share_holds_an_am_back_until_another_ends() {
    let mut fixture = Plan::default().queue("one", |one| one.max_am_share = 0.2).start(&[square(20)]);
    let apps = ["other", "one", "one", "one"].map(|queue| fixture.submit(queue));
    fixture.run(5);
    fixture.ask(apps[1], vec![ask(Place::Any, 1, gb(1))]);
    fixture.run(5);
    assert_eq!(fixture.held_gb(apps), [1, 2, 1, 0]);
    let one = fixture.view("one");
    assert_eq!((one.am_used.memory(), one.am_limit.unwrap().memory()), (2048, 2049));
    assert_eq!(["one", "other"].map(|name| fixture.shares(name).instantaneous.memory()), [10_240; 2]);

    fixture.send(Input::KillApp(apps[1]));
    fixture.run(2);
    assert_eq!(fixture.held_gb([apps[0], apps[2], apps[3]]), [1, 1, 1]);
}

#[test]
fn under_fair_the_am_limit_in_vcores_follows_what_is_unused() {
    let mut fixture = Plan::default().start(&[Resource::new(65_536, 4)]);
    let apps = [(); 3].map(|()| fixture.submit("a"));
    fixture.run(5);
    assert_eq!(fixture.held_gb(apps), [1, 1, 0]);
    assert_eq!(fixture.view("a").am_limit, Some(Resource::new(32_768, 1)));
}

#[test]
fn a_parent_caps_its_children_together_in_vcores_too() {
    let plan = Plan::default().queue("p", |p| p.max_resources = ResourceLimit::Amount(Resource::new(99_999, 3)));
    let mut fixture = plan.plain(&["p.a", "p.b"]).start(&[square(8)]);
    let apps = [fixture.job("p.a", 5, gb(1)), fixture.job("p.b", 5, gb(1))];
    fixture.run(8);
    assert_eq!(fixture.held_gb(apps), [2, 1]);
    assert!(
        matches!(fixture.obstacle(apps[0]), Some(Rule::QueueMaximum { queue, .. }) if queue == fixture.view("p").id)
    );
}

#[test]
fn max_running_apps_of_a_parent_admits_the_oldest_next() {
    let mut fixture = Plan::default().queue("p", |p| p.max_running_apps = 1).plain(&["p.a", "p.b"]).start(&[square(8)]);
    let apps = ["p.a", "p.b", "p.a"].map(|queue| {
        fixture.run(1);
        fixture.submit(queue)
    });
    let queue = Some(fixture.view("p").id);
    assert_eq!(fixture.obstacle(apps[1]), Some(Rule::MaxRunningApps { queue, running: 1, limit: 1 }));
    fixture.send(Input::KillApp(apps[0]));
    assert_eq!([apps[1], apps[2]].map(|app| fixture.attempt(app).active), [true, false]);
}

#[test]
fn a_users_limit_spans_queues_and_spares_others() {
    let mut fixture = Plan::default().with(|plan| plan.file.user_max_apps_default = 1).start(&[square(8)]);
    let apps = [fixture.submit("a"), fixture.submit("b"), fixture.try_submit("bob", "b", None).unwrap()];
    assert_eq!(apps.map(|app| fixture.attempt(app).active), [true, false, true]);
    fixture.send(Input::KillApp(apps[0]));
    assert!(fixture.attempt(apps[1]).active);
}

#[test]
fn a_maximum_of_zero_refuses_the_application() {
    let mut fixture =
        Plan::default().queue("a", |a| a.max_resources = ResourceLimit::Amount(Resource::ZERO)).start(&[square(8)]);
    assert!(matches!(fixture.try_submit("ann", "a", Some(gb(1))), Err(Refusal::ZeroQueueMaximum { .. })));
}

#[test]
fn max_container_allocation_caps_rounding_and_refuses_more() {
    let most = Resource::new(1500, 2);
    let plan = Plan::default().queue("p", |p| p.max_container_allocation = Some(most)).plain(&["p.a"]);
    let mut fixture = plan.start(&[square(8)]);
    let app = fixture.job("p.a", 1, Resource::new(1100, 1));
    assert_eq!(fixture.attempt(app).pending(), Resource::new(1500, 1));
    let refusal = Refusal::AboveMaximumAllocation { request: gb(2), maximum: most };
    assert_eq!(fixture.ask(app, vec![ask(Place::Any, 1, gb(2))]), Reply::Refused(refusal));
}
