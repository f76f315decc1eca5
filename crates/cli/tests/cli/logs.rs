//! A ResourceManager's log in place of a scenario.

use serde_json::{Value, json};

use crate::{AM_PERCENT, yarnscope};

const LOG: &str = "../../tests/hadoop/logs/sample.log.gz";
const SETTINGS: &str = "../../tests/hadoop/logs/sample.xml ../../tests/hadoop/logs/sample-site.xml";

#[test]
fn a_log_is_played_in_its_own_times_and_names() {
    let told = yarnscope(&format!("run {LOG}"), "");
    assert!(
        told.out.contains("02:00:30      ben submits orders 0002 to root.etl.")
            && told.out.contains("node-1: At 02:03:35")
    );
    assert!(told.err.contains(" lines were understood"), "{}", told.err);
    let state = yarnscope(&format!("run {LOG} --json --until 02:01"), "").json();
    let app = &state["apps"][4];
    assert_eq!(
        (&app["name"], &app["user"], &app["waiting"]["reason"]),
        (&json!("application_0_0005"), &json!("eli"), &json!("not-activated"))
    );
    let events = yarnscope(&format!("run {LOG} --events --since 02:03:35 --until 1s"), "").out;
    let lost = events
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .filter(|event| event["cause"] == "node-lost");
    assert_eq!(lost.count(), 8);
    assert!(yarnscope(&format!("render {LOG} --at preemption-1"), "").out.contains("is preempted"));
}

#[test]
fn why_names_the_limit() {
    let answer = yarnscope(&format!("why {LOG} {SETTINGS} --json"), "").json();
    assert_eq!(
        (&answer["title"], &answer["waiting"]["reason"]),
        (&json!("Application application_0_0005"), &json!("queue-am-limit"))
    );
    assert!(yarnscope(&format!("why {LOG} --about worker3 --at 02:04"), "").out.contains("At 02:03:35 it is lost"));
    let outside = yarnscope(&format!("why {LOG} --at 09:00"), "");
    assert!(outside.status == Some(2) && outside.err.contains("runs from 02:00:00 to 02:06:07"), "{}", outside.err);
}

#[test]
fn a_what_if_needs_the_settings_and_a_near_replay() {
    let compared = yarnscope(&format!("compare {LOG} {SETTINGS} --change {AM_PERCENT}=0.5"), "");
    assert!(compared.status == Some(0) && compared.err.contains("6 of 6 applications come within"), "{}", compared.err);
    assert!(
        yarnscope(&format!("fix {LOG} {SETTINGS} --app report --work 300000"), "")
            .out
            .contains("maximum-am-resource-percent")
    );
    let alone = yarnscope(&format!("fix {LOG}"), "");
    assert!(alone.status == Some(2) && alone.err.contains("Give the cluster's own"), "{}", alone.err);
    let wrong = yarnscope(
        &format!("compare {LOG} {SETTINGS} - --change {AM_PERCENT}=0.5"),
        "yarn.scheduler.minimum-allocation-mb=8192\n",
    );
    assert!(
        wrong.status == Some(1) && wrong.out.is_empty() && wrong.err.contains("too far for a prediction"),
        "{}",
        wrong.err
    );
}

#[test]
fn a_log_with_nothing_usable_names_what_is_needed() {
    let outcome = yarnscope("run -", "2026-03-01 02:00:00,000 WARN org.apache.hadoop.ipc.Server: Auth failed\n");
    assert!(
        outcome.status == Some(2) && ["INFO", "RMContainerImpl"].iter().all(|word| outcome.err.contains(word)),
        "{}",
        outcome.err
    );
    assert!(yarnscope("run --story allocation --since 1s", "").err.contains("--since needs a ResourceManager's log"));
}
