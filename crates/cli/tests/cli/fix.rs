//! `yarnscope fix`.

use std::fs;
use std::path::Path;

use super::*;

#[test]
fn a_fix_has_the_documented_shape() {
    let advice = yarnscope("fix - --json --until 1m", JOBS).json();
    assert_eq!(
        [&advice["version"], &advice["app"], &advice["cause"]["reason"]],
        [&json!(1), &json!("J-2"), &json!("queue-am-limit")]
    );
    let name = "yarn.scheduler.capacity.root.default.maximum-am-resource-percent";
    assert_eq!(
        advice["fixes"][0]["changes"],
        json!([{"name": name, "from": "0.1", "to": "0.19", "with_margin": "0.25", "takes": "refresh"}])
    );
}

#[test]
fn the_status_says_whether_a_wait_is_left_without_a_fix() {
    let unhindered = yarnscope(&format!("fix - --start-by 10s --set {AM_PERCENT}=0.5"), JOBS);
    assert_eq!((unhindered.status, unhindered.out.contains("nothing to fix")), (Some(0), true));
    assert_eq!(yarnscope("fix - --start-by 1ms", JOBS).status, Some(1));
    assert_eq!(yarnscope("fix - --app K", JOBS).status, Some(2));
}

#[test]
fn the_written_file_ends_the_wait_and_is_never_overwritten() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fix");
    _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    fs::write(directory.join("queues.xml"), queues(50, 50)).unwrap();
    let jobs = JOBS.replace("count: 2", "count: 2, queue: a");
    let there = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarnscope"));
        command.args(arguments.split(' ')).current_dir(&directory);
        finish(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(), &jobs)
    };
    assert_eq!(there("fix - queues.xml --write out").status, Some(0));
    assert_eq!(there("run - queues.xml --json").json()["apps"][1]["state"], "ACCEPTED");
    assert_eq!(there("run - out/queues.xml --json").json()["apps"][1]["state"], "RUNNING");
    assert_eq!(there("fix - queues.xml --write .").status, Some(2));
    assert_eq!(fs::read_to_string(directory.join("queues.xml")).unwrap(), queues(50, 50));
}
