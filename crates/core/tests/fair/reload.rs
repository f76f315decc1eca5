use crate::fixture::*;

const CHECK: Input = Input::Tick(Timer::AllocationCheck);

#[test]
fn a_reload_changes_weights_and_starts_those_held_back() {
    let mut fixture = Plan::default().plain(&["a"]).queue("b", |b| b.max_running_apps = 0).start(&[square(8)]);
    let apps = [fixture.job("a", 9, gb(1)), fixture.job("b", 9, gb(1))];
    fixture.update();
    fixture.send(Input::Refresh(Plan::default().plain(&["a"]).queue("b", |b| b.weight = 3.0).config()));
    fixture.run(8);
    assert_eq!(fixture.held_gb(apps), [2, 6]);
}

#[test]
fn a_reload_does_not_read_the_properties() {
    let mut fixture = Plan::default().start(&[square(8)]);
    fixture.send(Input::Refresh(Plan::default().with(|plan| plan.settings.batch = Batch::HalfOfFree).config()));
    let app = fixture.job("a", 9, gb(1));
    fixture.run(1);
    assert_eq!(fixture.held_gb([app]), [1]);
}

#[test]
fn undeclared_queues_go_once_they_are_empty() {
    let mut fixture = Plan::default().plain(&["kept", "dropped"]).start(&[square(8)]);
    let app = fixture.submit("x.y");
    fixture.send(Input::Refresh(Plan::default().plain(&["kept"]).config()));
    fixture.send(CHECK);
    assert_eq!(fixture.paths(), ["root", "root.kept", "root.x", "root.x.y"]);
    fixture.send(Input::KillApp(app));
    fixture.send(CHECK);
    assert_eq!(fixture.paths(), ["root", "root.kept"]);
}

#[test]
fn a_busy_leaf_becomes_a_parent_only_after_it_empties() {
    let mut fixture = Plan::default().plain(&["a"]).start(&[square(8)]);
    let app = fixture.submit("a");
    fixture.send(Input::Refresh(Plan::default().plain(&["a", "a.b"]).config()));
    fixture.send(CHECK);
    assert_eq!(fixture.paths(), ["root", "root.a"]);
    fixture.send(Input::KillApp(app));
    fixture.send(CHECK);
    assert_eq!(fixture.paths(), ["root", "root.a", "root.a.b"]);
}

#[test]
fn removing_a_queue_leaves_the_steady_shares_as_they_were() {
    let mut fixture = Plan::default().plain(&["a"]).start(&[square(8)]);
    let app = fixture.submit("x");
    fixture.send(Input::KillApp(app));
    fixture.send(CHECK);
    assert_eq!((fixture.paths().len(), fixture.shares("a").steady.memory()), (2, 4096));
}

#[test]
fn a_reload_that_drops_a_queue_that_never_existed_starts_nobody() {
    let plan = Plan::default().queue("ghost", |ghost| ghost.policy = SchedulingPolicy::Drf);
    let mut fixture = plan.queue("a", |a| a.max_running_apps = 0).start(&[square(8)]);
    let app = fixture.submit("a");
    fixture.send(Input::Refresh(Plan::default().plain(&["a"]).config()));
    assert_eq!(fixture.obstacle(app), Some(Rule::AwaitingActivation { queue: fixture.view("a").id }));
}

#[test]
fn a_drf_queue_below_a_fair_one_is_never_created() {
    let fixture = Plan::default().queue("a", |a| a.policy = SchedulingPolicy::Drf).plain(&["b"]).start(&[]);
    assert_eq!(fixture.paths(), ["root", "root.b"]);
}

#[test]
fn an_acl_outlives_the_declaration_of_its_queue() {
    let nobody = Some(Acl::Only { users: vec![], groups: vec![] });
    let closed = Plan::default().queue("root", |root| root.acls = [nobody.clone(), nobody]);
    let mut fixture = closed.clone().queue("a", |a| a.acls[0] = Some(Acl::Everybody)).start(&[square(8)]);
    fixture.send(Input::Refresh(closed.config()));
    assert_eq!(["a", "b"].map(|queue| fixture.try_submit("ann", queue, None).is_ok()), [true, false]);
}

#[test]
fn a_postponed_change_of_kind_survives_a_reload_that_takes_it_back() {
    let as_parent = Plan::default().plain(&["a", "a.b"]);
    let mut fixture = as_parent.clone().start(&[square(8)]);
    let app = fixture.submit("a.b");
    fixture.send(Input::Refresh(Plan::default().plain(&["a"]).config()));
    fixture.send(Input::Refresh(as_parent.config()));
    fixture.send(Input::KillApp(app));
    fixture.send(CHECK);
    assert_eq!(fixture.paths(), ["root", "root.a"]);
}
