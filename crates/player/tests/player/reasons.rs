//! The reason for a wait, in scenarios.

use std::ops::ControlFlow;

use yarnscope_view::{Answer, Position, Subject};

use crate::{assert_wait, run, why};

fn ask(yaml: &str, name: &str, seconds: u64) -> Answer {
    run(yaml).ask(&Position::Time(seconds * 1000), &Subject::Named(name.into())).unwrap()
}

const RESERVED_NODE: &str = "
until: 1m
nodes: [{name: n, memory: 8GB}]
conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 1}
apps:
  - {name: holder, tasks: [{held: 3}]}
  - {name: big, tasks: [{count: 1, memory: 6GB, reserved: n}]}
  - {name: small, at: 5s}
";

#[test]
fn the_starting_state_is_entered_whatever_the_limits_allow() {
    let yaml = "
until: 0s
nodes: [{name: n, count: 4, memory: 8GB}]
queues: {a: {capacity: 25, maximum-capacity: 25, state: STOPPED}, b: {capacity: 75}}
apps:
  - {name: big, queue: a, tasks: [{held: 20}, {count: 1, memory: 7GB, reserved: n2}]}
  - {name: second, queue: a, running: true, am: {memory: 2GB}}
  - {name: idle, queue: b, accepted: inactive}
  - {name: mute, queue: b, accepted: launched}
";
    let run = run(yaml);
    let apps = run.final_state().apps.into_iter();
    let apps: Vec<_> = apps.map(|app| (app.state, app.containers, app.waiting.map(|waiting| waiting.reason))).collect();
    let app = |state: &str, containers, reason: Option<&str>| (state.to_owned(), containers, reason.map(str::to_owned));
    let expected = [
        app("RUNNING", 21, Some("no-node-fits")),
        app("RUNNING", 1, None),
        app("ACCEPTED", 0, Some("awaiting-activation")),
        app("ACCEPTED", 1, Some("am-not-registered")),
    ];
    assert_eq!(apps, expected);
    assert_eq!(run.final_state().nodes[1].reserved_for.as_deref(), Some("big"));
    assert_eq!(run.assumptions(), [""; 0]);
}

#[test]
fn only_what_fits_on_no_node_is_left_out_of_the_starting_state() {
    let run = run("{until: 0s, nodes: [{memory: 4GB}], apps: [{name: big, tasks: [{held: 5}]}]}");
    assert_eq!(run.assumptions(), ["big starts without 2 containers, for which no node has the room."]);
}

#[test]
fn an_ask_ahead_that_is_too_large_is_named_with_its_limit() {
    let yaml = "
until: 2m
nodes: [{name: n, count: 4, memory: 8GB}]
queues: {a: {capacity: 50, maximum-capacity: 50, maximum-am-resource-percent: 0.5}, b: {capacity: 50}}
apps:
  - {name: first, queue: a, tasks: [{count: 5, memory: 4GB}]}
  - {name: second, queue: a, at: 30s}
";
    let words =
        ["first is ahead of it", "13 GB + 4 GB > maximum 16 GB", "root.a.maximum-capacity", "root.a.ordering-policy"];
    assert_wait(&ask(yaml, "second", 60), "queue-maximum", &words);
}

#[test]
fn a_cluster_that_is_full_with_reservations_is_not_the_queue_at_its_maximum() {
    let yaml = "
until: 1m
nodes: [{name: n, count: 2, memory: 8GB}]
conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 1}
apps:
  - {name: holder, am: {node: n1}, tasks: [{held: {n1: 4, n2: 3}}]}
  - {name: big, am: {node: n2}, tasks: [{count: 1, memory: 7GB, reserved: n1}]}
  - {name: small, user: bob, at: 5s}
";
    assert_wait(
        &ask(yaml, "small", 30),
        "no-node-fits",
        &["The cluster is full: 9 GB held + 7 GB reserved + 1 GB > 16 GB"],
    );
}

#[test]
fn reserved_is_shown_apart_from_held() {
    let words = ["n has 3 GB free, held for big", "big (user, queue default) holds 1 GB.", "6 GB for big"];
    assert_wait(&ask(RESERVED_NODE, "small", 30), "no-node-fits", &words);
    let unused = ask(RESERVED_NODE, "n", 30).sections.pop().unwrap();
    assert_eq!(unused.lines, ["n has 3 GB free. It is kept for the reservation of big."]);
}

#[test]
fn waits_that_are_not_the_schedulers_have_reasons_of_their_own() {
    let nodes = "nodes: [{memory: 4GB}]";
    for (rest, reason, words) in [
        ("apps: [{am: {memory: 6GB}}]", "rejected", "yarn.nodemanager.resource.memory-mb"),
        ("apps: [{queue: root.nowhere}]", "rejected", "no queue named root.nowhere"),
        ("apps: [{tasks: [{vcores: 6}]}]", "ask-refused", "maximum-allocation-vcores"),
        ("until: 1m, apps: [{am: {launch-delay: 5m}}]", "am-not-registered", "has not registered"),
    ] {
        let mut run = run(&format!("{{{nodes}, {rest}}}"));
        assert_wait(&why(&mut run), reason, &[words]);
        assert_eq!(run.final_state().apps[0].waiting.as_ref().unwrap().reason, reason);
    }
}

#[test]
fn a_deadlock_is_called_one() {
    let yaml = "
nodes: [{memory: 16GB}]
apps: [{name: flow, am: {memory: 2GB}}, {name: query, launched-by: flow, tasks: [{duration: 5s}]}]
";
    assert_wait(
        &why(&mut run(yaml)),
        "queue-am-limit",
        &["are wedged", "flow is a launcher: it keeps its room until query has run"],
    );
}

#[test]
fn one_moment_has_one_reason() {
    let yaml = "
until: 40s
files: {fair-scheduler.xml: '<allocations><queue name=\"a\"/></allocations>'}
nodes: [{memory: 16GB}]
apps:
  - {name: hog, queue: a, am: {memory: 2GB}, tasks: [{count: 12, memory: 3GB, duration: 25s}]}
  - {name: late, queue: d, at: 26750ms, am: {memory: 2GB}}
";
    let mut run = run(yaml);
    let mut told = Vec::new();
    run.each_event(0, u64::MAX, &mut |event| {
        told.extend(
            event
                .reason
                .zip(event.app)
                .map(|(reason, app)| (event.time_ms, app, reason))
                .filter(|_| event.event == "waiting"),
        );
        ControlFlow::Continue(())
    });
    assert!(told.len() > 1, "{told:?}");
    for time in (0..40_000).step_by(250) {
        let options = yarnscope_formats::Options { until: Some(time), ..Default::default() };
        for app in crate::run_with(yaml, options).final_state().apps {
            let answer = run.ask(&Position::Time(time), &Subject::Named(app.name.clone())).unwrap();
            let reason = app.waiting.map(|waiting| waiting.reason);
            assert_eq!(answer.wait.map(|wait| wait.reason), reason, "{} at {time}", app.name);
        }
    }
}
