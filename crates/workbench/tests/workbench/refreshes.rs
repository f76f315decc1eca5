//! Changes to a running ResourceManager.

use super::*;

fn scheduler(settings: &[(&str, &str)]) -> File {
    let property = |(name, value): &(&str, &str)| {
        format!("<property><name>yarn.scheduler.capacity.{name}</name><value>{value}</value></property>")
    };
    file("new.xml", &format!("<configuration>{}</configuration>", settings.iter().map(property).collect::<String>()))
}

const SAME: [(&str, &str); 3] = [("root.queues", "a,b"), ("root.a.capacity", "25"), ("root.b.capacity", "75")];

#[test]
fn a_refresh_starts_a_monitor_only_if_it_is_named_and_leaves_a_running_one() {
    let policy = "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy";
    let preempts = |rest: String| app(&format!("{SNAPSHOT}{rest}"), "borrower").preempted > 0;
    assert!(!preempts(format!("events: [{{at: 0s, set: {{{MONITOR}: true}}}}]")));
    assert!(preempts(format!("events: [{{at: 0s, set: {{{MONITOR}: true, {POLICIES}: {policy}}}}}]")));
    assert!(preempts(format!(
        "events: [{{at: 0s, set: {{{MONITOR}: true}}}}, {{at: 9s, set: {{{POLICIES}: {policy}}}}}]"
    )));
    assert!(preempts(format!("events: [{{at: 0s, restart: true, set: {{{MONITOR}: true}}}}, {{at: 1s, set: {{}}}}]")));
    assert!(preempts(format!("conf: {{{MONITOR}: true}}\nevents: [{{at: 0s, set: {{}}}}]")));
}

#[test]
fn a_refused_event_is_named_and_the_run_goes_on() {
    let text = "nodes: [{memory: 8GB}]\nqueues: {a: {capacity: 50}, b: {capacity: 50}}\napps: [{name: J, queue: a}]
events:\n  - {at: 5s, set: {yarn.scheduler.capacity.root.a.capacity: 60}}";
    let problems = check(&Draft::new(text));
    assert!(
        problems[0].line == Some(5) && problems[0].message.starts_with("Hadoop refuses this change"),
        "{problems:?}"
    );
    assert_eq!(run(text).queues[1].guarantee["memory-mb"], 4096);
}

#[test]
fn edits_of_a_snapshot_are_one_event_at_time_zero() {
    let share = "yarn.scheduler.capacity.root.a.capacity";
    let text = edited(&edited(SNAPSHOT, &[set(share, "10")]), &[set(MONITOR, "true")]);
    assert!(text.starts_with(SNAPSHOT) && text.matches("at: 0s").count() == 1, "{text}");
    assert_eq!(form(&Draft::new(&text)).unwrap().queues[1].fields[0].value, "90");
    assert!(app(&text, "borrower").preempted > 0);
    assert!(!edited(&edited(SNAPSHOT, &[set(share, "10")]), &[set(share, "25")]).contains("at: 0s"));
    for refused in
        [set("yarn.scheduler.maximum-allocation-mb", "4096"), set("yarn.scheduler.capacity.root.a.state", "ODD")]
    {
        assert!(edit(&Draft::new(SNAPSHOT), &[refused]).unwrap_err().message.contains("refuse"));
    }
}

#[test]
fn a_change_is_checked_against_the_queues_that_run() {
    let with = |more: &[(&'static str, &'static str)]| scheduler(&[&SAME, more].concat());
    let parent = [("root.a.queues", "x"), ("root.a.x.capacity", "100")];
    for (new, reason) in [
        (scheduler(&[("root.queues", "b"), ("root.b.capacity", "100")]), "queue a must be stopped"),
        (with(&parent), "queue a must be stopped"),
        (with(&[("root.b.maximum-allocation-mb", "4096")]), "may not lower the maximum allocation"),
    ] {
        let verdict = try_refresh(&Draft::new(SNAPSHOT), std::slice::from_ref(&new)).unwrap();
        assert!(
            verdict.summary.contains("would refuse") && verdict.problems[0].message.contains(reason),
            "{verdict:?}"
        );
        assert!(reconfigure(&Draft::new(SNAPSHOT), &[new]).is_err());
    }
    let summary = |more| try_refresh(&Draft::new(SNAPSHOT), &[with(more)]).unwrap().summary;
    assert!(summary(&[("root.a.maximum-capacity", "30")]).ends_with("accept this change at a refresh."));
    assert!(summary(&[("multi-node-placement-enabled", "false")]).ends_with("only at a restart."));
}

#[test]
fn another_configuration_reaches_a_snapshot_at_a_refresh() {
    let new = scheduler(
        &[&SAME[..], &[("root.a.maximum-capacity", "30"), ("root.a.acl_submit_applications", "eve")]].concat(),
    );
    let text = reconfigure(&Draft::new(SNAPSHOT), &[new]).unwrap();
    assert!(text.starts_with(SNAPSHOT) && !text.contains("eve\n") && !text.contains("acl"), "{text}");
    let state = run(&text);
    assert_eq!((state.apps[0].containers, state.queues[1].maximum["memory-mb"]), (31, 9830));
}
