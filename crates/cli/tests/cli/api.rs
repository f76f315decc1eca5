//! The Rust API gives what the command prints.

use std::time::Duration;

use yarnscope::{Run, Scenario};

use super::*;

const LATE_JOB: &str = "nodes: [{name: n1, memory: 16GB}]
apps: [{name: J, at: 5s, tasks: [{duration: 10s}]}]
";

fn run(text: &str) -> Run {
    Scenario::new().file("test.yaml", text).run().unwrap()
}

#[test]
fn a_run_looks_back_to_any_time() {
    let mut run = run(LATE_JOB);
    let during = run.state_at(Duration::from_secs(12));
    assert_eq!((during.time_ms, &*during.apps[0].state, during.apps[0].containers), (12_000, "RUNNING", 2));
    let after = run.state_at(Duration::MAX);
    assert_eq!((&*after.apps[0].state, after.apps[0].finished_ms), ("FINISHED", run.state().apps[0].finished_ms));
}

#[test]
fn events_are_those_that_the_command_prints() {
    let mut events = Vec::new();
    run(LATE_JOB).for_each_event(|event| events.push(serde_json::to_value(event).unwrap()));
    let printed = yarnscope("run - --events", LATE_JOB).out;
    assert!(events.len() > 5);
    assert_eq!(events, printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>());
}

#[test]
fn only_the_expectation_that_fails_is_named() {
    let text = format!("{LATE_JOB}expect:\n  - {{app: J, state: FINISHED}}\n  - {{app: J, state: KILLED}}\n");
    let failed = run(&text).failed_expectations();
    assert!(matches!(&failed[..], [only] if only.starts_with("test.yaml:5:") && only.contains("KILLED")), "{failed:?}");
}

#[test]
fn warnings_name_an_approximated_setting() {
    assert_eq!(run(LATE_JOB).warnings(), [""; 0]);
    let text = format!("{LATE_JOB}conf: {{yarn.scheduler.capacity.schedule-asynchronously.enable: true}}");
    assert!(matches!(&run(&text).warnings()[..], [only] if only.contains("warning: asynchronous scheduling")));
}

#[test]
fn an_error_tells_a_refusal_from_malformed_input() {
    let error = |text: &str| Scenario::new().file("test.yaml", text).run().unwrap_err();
    assert!(error(&format!("{LATE_JOB}queues: {{a: {{capacity: 60}}, b: {{capacity: 60}}}}")).is_refused_by_hadoop());
    assert!(!error("nodes: [").is_refused_by_hadoop());
    assert!(!Scenario::story("no-such-story").unwrap_err().is_refused_by_hadoop());
}
