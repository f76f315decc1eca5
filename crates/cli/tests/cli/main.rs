//! The command, as a shell sees it.

mod api;
mod explore;
mod fences;
mod fix;
mod logs;
mod manual;
mod refresh;
mod safety;
mod secrets;

use std::io::Write;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const JOBS: &str = "
nodes: [{name: n1, memory: 16GB}]
apps: [{name: J, count: 2, am: {memory: 2GB}}]
";
const AM_PERCENT: &str = "yarn.scheduler.capacity.maximum-am-resource-percent";

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}", self.err))
    }
}

fn spawn(arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarnscope"));
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn finish(mut child: Child, input: &str) -> Outcome {
    // A command that refuses its arguments does not read.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

fn yarnscope(arguments: &str, input: &str) -> Outcome {
    finish(spawn(arguments), input)
}

fn queues(a: u32, b: u32) -> String {
    let property = |name, value| {
        format!("<property><name>yarn.scheduler.capacity.root.{name}</name><value>{value}</value></property>\n")
    };
    let properties = [
        property("queues", "a,b".into()),
        property("a.capacity", a.to_string()),
        property("b.capacity", b.to_string()),
    ];
    format!("<configuration>\n{}</configuration>", properties.concat())
}

#[test]
fn the_state_has_the_documented_shape() {
    let state = yarnscope("run - --json --until 10s", JOBS).json();
    assert_eq!([&state["version"], &state["time_ms"], &state["stopped"]], [&json!(1), &json!(10_000), &json!("until")]);
    assert_eq!(state["apps"][0]["used"], json!({"memory-mb": 2048, "vcores": 1}));
    assert_eq!(state["apps"][1]["waiting"]["reason"], "queue-am-limit");
    assert_eq!(state["apps"][1]["waited"], json!([{"reason": "queue-am-limit", "ms": 10_000}]));
    assert_eq!(state["queues"][1]["path"], "root.default");
    assert_eq!(state["nodes"][0]["booked"], state["nodes"][0]["running"]);
    assert_eq!(state["violations"], json!([]));

    let fixed = yarnscope(&format!("run - --json --set {AM_PERCENT}=0.5"), JOBS).json();
    assert_eq!(fixed["apps"][1]["state"], "RUNNING");
}

#[test]
fn events_come_one_a_line_from_the_first_node_on() {
    let out = yarnscope("run - --events", JOBS).out;
    let events: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(events[0], json!({"time_ms": 0, "event": "node-added", "node": "n1"}));
    let allocated: Vec<_> = events.iter().filter(|event| event["event"] == "allocated").collect();
    assert_eq!((allocated.len(), &allocated[0]["container"]), (1, &json!("J-1#1")));
}

#[test]
fn exit_statuses_follow_the_contract() {
    let failing = format!("{JOBS}expect: [{{app: J-2, state: RUNNING}}]");
    let refused = format!("{JOBS}queues: {{a: {{capacity: 60}}, b: {{capacity: 60}}}}");
    for (arguments, input, status) in [
        ("run --story yarn-4148 --variant before", "", 0),
        ("check -", &queues(60, 40), 0),
        ("run -", &failing, 1),
        ("run -", &refused, 1),
        ("check -", &queues(60, 60), 1),
        ("check -", "<configuration>", 2),
        ("run -", "nodes: [", 2),
        ("run - -", JOBS, 2),
        ("run no-such-file.yaml", "", 2),
        ("run --story no-such-story", "", 2),
        ("run - --variant none", JOBS, 2),
        ("run - --set novalue", JOBS, 2),
        ("run - --until soon", JOBS, 2),
        ("run - --json --events", JOBS, 2),
        ("why - --about nobody", JOBS, 2),
        ("render - --from 2s --to 0s", JOBS, 2),
    ] {
        let outcome = yarnscope(arguments, input);
        assert_eq!(outcome.status, Some(status), "{arguments}: {}", outcome.err);
        assert!(status == 0 || !outcome.err.is_empty(), "{arguments} fails in silence");
    }
}

#[test]
fn an_error_shows_its_line() {
    let outcome = yarnscope("run -", "nodes: [{name: n1, memory: 1GB}]\napps: [{name: J, qeue: a}]");
    assert_eq!(outcome.out, "");
    assert!(outcome.err.starts_with("<stdin>:2:18: error:"), "{}", outcome.err);
    assert!(outcome.err.contains("    2 | apps: [{name: J, qeue: a}]\n      |                  ^"), "{}", outcome.err);
}

#[test]
fn a_closed_pipe_is_no_error() {
    for arguments in ["run -", "run - --json", "run - --events", "why -", "check - --json"] {
        let mut child = spawn(arguments);
        drop(child.stdout.take());
        let outcome = finish(child, JOBS);
        assert_eq!((outcome.status, &*outcome.err), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn check_lists_the_queues() {
    let report = yarnscope("check - --json", &queues(60, 40)).json();
    assert_eq!(report["queues"][1], json!({"path": "root.a", "leaf": true, "capacity": 60.0}));
}

#[test]
fn every_ticket_has_a_before_and_an_after() {
    let stories = yarnscope("stories --json", "").json();
    for id in ["yarn-4148", "yarn-2022", "yarn-1408", "yarn-9598", "slider-828"] {
        let story = stories.as_array().unwrap().iter().find(|story| story["id"] == id).unwrap();
        let variants = story["variants"].as_array().unwrap();
        assert!(variants.contains(&json!("before")) && variants.contains(&json!("after")), "{id}");
    }
}

#[test]
fn why_finds_the_application_that_is_stuck() {
    let waiting = &yarnscope("why - --json", JOBS).json()["waiting"];
    assert_eq!(
        [&waiting["app"], &waiting["reason"], &waiting["stuck"]],
        [&json!("J-2"), &json!("queue-am-limit"), &json!(true)]
    );
}

#[test]
fn compare_shows_what_a_change_does() {
    let report = yarnscope(&format!("compare - --json --change {AM_PERCENT}=0.5"), JOBS).json();
    assert_eq!(report["first_difference"]["time_ms"], 0);
    let start = json!({"measure": "started", "subject": "J-2", "left": null, "right": 2000});
    assert!(report["outcomes"].as_array().unwrap().contains(&start), "{report}");
}

#[test]
fn render_draws_a_still_or_a_film() {
    let (still, film) = (yarnscope("render - --at 1s", JOBS).out, yarnscope("render -", JOBS).out);
    assert!(still.starts_with("<svg") && still.contains("J-1"));
    assert!(film.matches("@keyframes").count() > still.matches("@keyframes").count());
}

#[test]
fn compare_gives_one_table_for_many_variants() {
    let report =
        yarnscope("compare --story yarn-9598 --variants before,skip-renewal,objection --seeds 0..5 --json", "").json();
    let row = |row: &Value| (row["variant"].clone(), row["status"].clone(), row["starved_apps"].clone());
    let rows: Vec<_> = report["rows"].as_array().unwrap().iter().map(row).collect();
    let wanted = [
        ("before", "Checked against Hadoop 3.3.0", json!({"X": 5, "Y": 5})),
        ("skip-renewal", "A model of a proposal", json!({})),
        ("objection", "A model of a proposal", json!({"X": 5})),
    ];
    assert_eq!(rows, wanted.map(|(variant, status, starved)| (json!(variant), json!(status), starved)));
    assert_eq!(yarnscope("compare --story yarn-9598 --variants before,nonesuch,after", "").status, Some(2));
}

#[test]
fn a_changed_story_claims_no_check() {
    for change in ["--sweep apps.A.tasks.exit-delay=9s", "--seeds 0..1 --set yarn.scheduler.minimum-allocation-mb=512"]
    {
        let report = yarnscope(&format!("compare --story yarn-4148 --variants before --json {change}"), "").json();
        assert_eq!(report["rows"][0]["status"], "A model of an old release", "{change}");
    }
}

#[test]
fn the_release_comes_from_the_flag_or_the_info_reply() {
    let weights = "version: 1\nnodes: [{memory: 8GB}]\napps: []\nqueues: {default: {capacity: 1w}}\n";
    assert_eq!(yarnscope("check -", weights).status, Some(0));
    let refused = yarnscope("check - --hadoop 3.3.6", weights);
    assert!(refused.status == Some(1) && refused.out.contains("Hadoop 3.3 would refuse"), "{}", refused.out);
    for info in [
        r#"{"clusterInfo": {"resourceManagerVersion": "3.1.1.7.1.9.0-387"}}"#,
        "<clusterInfo><id>1</id><resourceManagerVersion>3.1.1</resourceManagerVersion></clusterInfo>",
    ] {
        let outcome = yarnscope("run --story allocation - --json", info);
        assert!(outcome.err.contains("Hadoop 3.1 is run by the rules of 3.3"), "{}", outcome.err);
    }
}

#[test]
fn a_backlog_behind_the_am_limit_is_activated_in_order_past_what_does_not_fit() {
    let large = (0..100).map(|index| format!("  - {{name: large{index}, am: {{memory: 3GB}}, tasks: [{{}}]}}\n"));
    let small = "  - {name: small, at: 2s, am: {memory: 1GB}, tasks: [{}]}\n";
    let text = format!("version: 1\nuntil: 9s\nnodes: [{{memory: 40GB}}]\napps:\n{}{small}", large.collect::<String>());
    let state = yarnscope("run - --json", &text).json();
    let running = state["apps"].as_array().unwrap().iter().filter(|app| app["state"] == "RUNNING");
    assert_eq!(running.map(|app| app["name"].clone()).collect::<Vec<_>>(), ["large0", "small"]);
}
