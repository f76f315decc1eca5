//! Names stay text, a write is all or nothing, and a folder is read.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{JOBS, queues, yarnscope};

pub fn scratch(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    directory
}

#[test]
fn no_name_commands_the_terminal_or_starts_a_line() {
    let name = r#""x\nFORGED\r\e[2J\u009b31m\u007f\u202e\u2028""#;
    let scenario = format!(
        "title: {name}\nassumptions: [{name}]\nuntil: 1m\nnodes: [{{name: {name}, memory: 16GB}}]\n\
         apps: [{{name: {name}, count: 2, user: {name}, am: {{memory: 2GB}}}}, {{queue: {name}}}]"
    );
    for command in [
        "run",
        "run --json",
        "run --events",
        "why",
        "why --json",
        "fix",
        "check",
        "render --at 5s",
        "explore --seeds 0..3",
    ] {
        let outcome = yarnscope(&format!("{command} -"), &scenario);
        let text = outcome.out + &outcome.err;
        assert!(text.contains("FORGED") && !text.contains("\nFORGED"), "{command}: {text}");
        assert!(!text.contains(['\r', '\x1b', '\u{9b}', '\x7f']), "{command}: {text}");
        assert!(command.starts_with("render") || !text.contains(['\u{202e}', '\u{2028}']), "{command}: {text}");
    }
    let state = yarnscope("run - --json", &scenario).json();
    assert_eq!(state["nodes"][0]["name"], "x\nFORGED\r\x1b[2J\u{9b}31m\x7f\u{202e}\u{2028}");
}

#[test]
#[cfg(unix)]
fn a_failed_write_leaves_nothing() {
    let directory = scratch("full-disk");
    let scenario = directory.join("jobs.yaml");
    fs::write(&scenario, format!("{JOBS}until: 1m")).unwrap();
    for command in ["fix \"$1\" --write", "explore --story yarn-4148 --variant before --seeds 0..20 --save"] {
        let script = format!("trap '' XFSZ; ulimit -f 1; \"$0\" {command} \"$2\"");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_yarnscope")]).arg(&scenario).arg(directory.join("out"));
        let output = shell.output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"), "{output:?}");
        assert_eq!(
            (output.status.code(), fs::read_dir(directory.join("out")).unwrap().count()),
            (Some(2), 0),
            "{command}"
        );
    }
}

#[test]
fn a_folder_is_read_and_the_rest_of_it_listed() {
    let directory = scratch("conf");
    fs::create_dir(directory.join("old")).unwrap();
    fs::write(directory.join("hadoop-env.sh"), "export A=b").unwrap();
    let check = || yarnscope(&format!("check {} --json", directory.display()), "");
    assert!(check().err.contains("holds no scenario, reply or configuration file"));

    fs::write(directory.join("capacity-scheduler.xml"), queues(60, 40)).unwrap();
    fs::write(directory.join("capacity-scheduler.xml.bak"), queues(10, 10)).unwrap();
    let outcome = check();
    assert_eq!((outcome.status, outcome.json()["queues"][1]["capacity"].as_f64()), (Some(0), Some(60.0)));
    assert!(outcome.err.contains("scheduling: capacity-scheduler.xml.bak, hadoop-env.sh, old/"), "{}", outcome.err);
}
