use PlacementTarget::*;

use crate::fixture::*;

fn rule(target: PlacementTarget, create: bool) -> PlacementRule {
    PlacementRule { target, create, parent: None }
}

fn place(plan: Plan, user: &str, queue: &str) -> Result<String, Refusal> {
    let mut fixture = plan.start(&[square(8)]);
    let app = fixture.try_submit(user, queue, None)?;
    Ok(fixture.rm.queue(fixture.rm.app(app).unwrap().queue.unwrap(), PartitionId::DEFAULT).path.to_string())
}

fn with_rules(rules: impl Into<Vec<PlacementRule>>) -> Plan {
    Plan::default().with(|plan| plan.file.placement = rules.into())
}

#[test]
fn without_rules_default_means_the_users_own_queue() {
    assert_eq!(place(Plan::default().plain(&["default"]), "ann.lee", "default").unwrap(), "root.ann_dot_lee");
    assert_eq!(place(Plan::default(), "ann", "root.default").unwrap(), "root.default");
    assert_eq!(place(Plan::default(), "ann", "x.y").unwrap(), "root.x.y");
}

#[test]
fn undeclared_pools_fall_to_default_when_forbidden() {
    let plan = Plan::default().with(|plan| plan.settings.allow_undeclared_pools = false);
    assert_eq!(place(plan, "ann", "x").unwrap(), "root.default");
}

#[test]
fn the_first_rule_that_names_a_queue_wins() {
    let plan = with_rules([rule(Specified, false), rule(SecondaryGroupExistingQueue, true), rule(Reject, true)]);
    assert_eq!(place(plan.clone().plain(&["x", "ops"]), "ann", "x").unwrap(), "root.x");
    assert_eq!(place(plan.clone().plain(&["ops"]), "ann", "x").unwrap(), "root.ops");
    assert_eq!(place(plan, "ann", "x"), Err(Refusal::RejectedByPlacement));
}

#[test]
fn a_nested_rule_is_passed_over_if_its_parent_is_a_leaf() {
    let nested = PlacementRule { parent: Some(Box::new(rule(PrimaryGroup, true))), ..rule(User, true) };
    let plan = with_rules([nested, rule(Default("spare".into()), true)]);
    assert_eq!(place(plan.clone(), "ann", "x").unwrap(), "root.staff.ann");
    assert_eq!(place(plan.plain(&["staff"]), "ann", "x").unwrap(), "root.spare");
}

#[test]
fn only_a_well_named_leaf_takes_applications() {
    let plan = Plan::default().plain(&["p", "p.a"]);
    assert!(matches!(place(plan.clone(), "ann", "p"), Err(Refusal::NotALeaf { .. })));
    assert!(matches!(place(plan.clone(), "ann", "p.a.b"), Err(Refusal::QueueNotCreated { .. })));
    assert!(matches!(place(plan.clone(), "ann", &["q"; 500].join(".")), Err(Refusal::QueueNotCreated { .. })));
    for name in ["", ".a", "a..b", "a. b"] {
        assert!(matches!(place(plan.clone(), "ann", name), Err(Refusal::UnknownQueue { .. })), "{name:?}");
    }
}

#[test]
fn acls_bind_only_once_root_is_closed() {
    let only =
        |users: &[&str]| Some(Acl::Only { users: users.iter().map(|&user| user.into()).collect(), groups: vec![] });
    let open = Plan::default().queue("a", |a| a.acls = [only(&["ann"]), None]);
    let closed = open.clone().queue("root", |root| root.acls = [only(&[]), only(&[])]);
    assert!(place(open, "bob", "a").is_ok() && place(closed.clone(), "ann", "a").is_ok());
    assert!(matches!(place(closed, "bob", "a"), Err(Refusal::AccessDenied { .. })));
}

#[test]
fn max_child_resources_bind_only_undeclared_children() {
    let plan = Plan::default().queue("p", |p| p.max_child_resources = Some(ResourceLimit::Amount(square(2))));
    let mut fixture = plan.plain(&["p.declared"]).start(&[square(8)]);
    fixture.submit("p.dynamic");
    assert_eq!(["p.declared", "p.dynamic"].map(|name| fixture.view(name).maximum), [square(8), square(2)]);
}
