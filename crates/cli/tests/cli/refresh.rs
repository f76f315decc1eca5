//! `check --from` and `compare`, on a running cluster.

use std::fs;
use std::path::Path;

use super::*;

const RUNNING: &str = "until: 1m
snapshot: {from: [settings, scheduler, nodes, apps]}
nodes: [{name: n, memory: 16GB}]
queues: {a: {capacity: 50}, b: {capacity: 50}}
apps: [{name: J, queue: a, running: true, tasks: [{count: 12, held: 8}]}]";

/// Runs in a directory that holds `new.xml`, with the cluster on standard input.
fn with_change(name: &str, new: &str, arguments: &str) -> Outcome {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&directory).unwrap();
    fs::write(directory.join("new.xml"), new).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarnscope"));
    command.args(arguments.split(' ')).current_dir(&directory);
    finish(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(), RUNNING)
}

#[test]
fn a_change_that_a_refresh_refuses_exits_with_1() {
    let renamed = queues(50, 50).replace("a,b", "c,b").replace("root.a.", "root.c.");
    for arguments in ["check new.xml --from -", "compare - --right new.xml"] {
        let outcome = with_change("refused", &renamed, arguments);
        assert_eq!(
            (outcome.status, outcome.err.contains("queue a must be stopped")),
            (Some(1), true),
            "{}",
            outcome.err
        );
    }
    assert_eq!(with_change("refused", &renamed, "check new.xml").status, Some(0));
}

#[test]
fn an_accepted_change_is_made_to_the_cluster_as_it_stands() {
    assert_eq!(with_change("accepted", &queues(10, 90), "check new.xml --from -").status, Some(0));
    let smaller = with_change("accepted", &queues(10, 90), "compare - --right new.xml --json").json();
    assert!(smaller["first_difference"].is_null() && smaller["at_refresh"].as_str().unwrap().contains("accept"));
    let larger = with_change("accepted", &queues(90, 10), "compare - --right new.xml --json").json();
    assert!(larger["first_difference"]["right"]["message"].as_str().unwrap().contains('J'));
}

#[test]
fn a_run_that_stops_after_a_day_does_not_say_never() {
    let jobs = "nodes: [{memory: 8GB}]\napps: [{name: long, tasks: [{duration: 30h}]}, {name: next}]";
    let outcome = yarnscope(&format!("compare - --change {AM_PERCENT}=0.5"), jobs);
    assert!(outcome.out.contains("not by 24:00:00") && !outcome.out.contains("never"), "{}", outcome.out);
    assert!(outcome.err.contains("--until"));
}

#[test]
fn a_change_is_judged_by_the_running_release() {
    let weights = queues(50, 50).replace(">50<", ">1w<");
    assert_eq!(with_change("release", &weights, "check new.xml --from -").status, Some(0));
    let outcome = with_change("release", &weights, "check new.xml --hadoop 3.3.6 --from -");
    assert!(outcome.status == Some(1) && outcome.err.contains("Hadoop 3.3 cannot read"), "{}", outcome.err);
}
