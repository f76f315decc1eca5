use crate::fixture::*;

#[test]
fn asks_are_served_only_once_an_update_has_counted_them() {
    let mut fixture = Plan::default().start(&[square(8)]);
    let app = fixture.job("a", 1, gb(1));
    fixture.heartbeat(0);
    assert_eq!(fixture.obstacle(app), Some(Rule::Fair(FairRule::DemandCounted)));
    fixture.run(1);
    assert_eq!(fixture.held_gb([app]), [1]);
}

#[test]
fn a_heartbeat_grants_as_many_as_the_batch_allows() {
    for (batch, granted) in
        [(Batch::AtMost(1), 1), (Batch::AtMost(3), 3), (Batch::HalfOfFree, 5), (Batch::AtMost(99), 8)]
    {
        let mut fixture = Plan::default().with(|plan| plan.settings.batch = batch).start(&[square(8)]);
        let app = fixture.job("a", 20, gb(1));
        fixture.run(1);
        assert_eq!(fixture.held_gb([app]), [granted], "{batch:?}");
    }
}

/// Asks for one container on node 0 of four, and returns how many offers of `node` it takes.
fn offers_until_placed(locality: Option<LocalityThresholds>, relax_locality: bool, node: u32) -> Option<u32> {
    let mut fixture = Plan::default().with(|plan| plan.settings.locality = locality).start(&[square(8); 4]);
    let app = fixture.job("a", 0, gb(1));
    let places = [Place::Node(NodeId(0)), Place::Rack(RackId(0)), Place::Any];
    fixture.ask(app, places.map(|place| Ask { relax_locality, ..ask(place, 1, gb(1)) }).into());
    fixture.update();
    (1..20).find(|_| {
        fixture.heartbeat(node);
        fixture.held_gb([app]) == [1]
    })
}

#[test]
fn delay_scheduling_widens_from_node_to_rack_to_anywhere() {
    let thresholds = Some(LocalityThresholds { node: 0.5, rack: 1.0 });
    assert_eq!([0, 2, 1].map(|node| offers_until_placed(thresholds, true, node)), [Some(1), Some(3), Some(8)]);
    assert_eq!(offers_until_placed(None, true, 1), Some(1));
}

#[test]
fn a_strict_ask_never_leaves_its_node() {
    assert_eq!([0, 2, 1].map(|node| offers_until_placed(None, false, node)), [Some(1), None, None]);
}

/// Two full nodes, and a second application that asks for two containers of this size.
fn latecomer(size: Resource) -> (Fixture, AppId, AppId) {
    let mut fixture = Plan::default().start(&[square(4); 2]);
    let first = fixture.job("a", 8, gb(1));
    fixture.run(4);
    let second = fixture.job("b", 2, size);
    fixture.run(1);
    (fixture, first, second)
}

#[test]
fn a_starved_application_reserves_its_fraction_of_the_nodes() {
    let (mut fixture, first, second) = latecomer(gb(2));
    assert_eq!(fixture.attempt(second).reserved_nodes().collect::<Vec<_>>(), [NodeId(0)]);
    assert!(fixture.skipped(|rule| *rule == Rule::Fair(FairRule::ReservableNodes { reserved: 1, limit: 1 })));
    assert_eq!(fixture.view("b").used, Resource::ZERO);

    fixture.release(first, 4);
    fixture.heartbeat(0);
    assert!(matches!(fixture.events.last(), Some(Event::Allocated { from_reservation: true, .. })));
}

#[test]
fn a_request_below_the_threshold_does_not_reserve() {
    let (fixture, _, second) = latecomer(gb(1));
    assert_eq!(fixture.attempt(second).reserved(), Resource::ZERO);
    assert!(fixture.skipped(|rule| matches!(rule, Rule::Fair(FairRule::ReservationThreshold { .. }))));
}

#[test]
fn an_application_at_its_share_does_not_reserve() {
    let mut fixture = Plan::default().start(&[square(4)]);
    let app = fixture.job("a", 3, gb(2));
    fixture.run(3);
    assert_eq!(fixture.attempt(app).reserved(), Resource::ZERO);
    assert!(fixture.skipped(|rule| matches!(rule, Rule::Fair(FairRule::ReservesBelowShare { .. }))));
}

#[test]
fn a_reservation_is_dropped_once_the_ask_is_withdrawn() {
    let (mut fixture, _, second) = latecomer(gb(2));
    fixture.ask(second, vec![ask(Place::Any, 0, gb(2))]);
    fixture.heartbeat(0);
    assert!(matches!(fixture.events.last(), Some(Event::Unreserved { cause: UnreserveCause::NoLongerNeeded, .. })));
}
