//! `yarnscope explore`.

use serde_json::Value;

use crate::yarnscope;

const SEARCH: &str = "explore --story yarn-4148 --variant before --json";

fn runs_with_the_race(report: &Value) -> u64 {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["cause"] == "freed-before-exit").filter_map(|race| race["runs"].as_u64()).sum()
}

#[test]
fn each_findings_scenario_shows_its_violation() {
    let outcome = yarnscope(&format!("{SEARCH} --seeds 0..20"), "");
    let report = outcome.json();
    assert_eq!((outcome.status, report["runs"].as_u64()), (Some(1), Some(20)));
    assert!(runs_with_the_race(&report) > 0);
    for finding in report["findings"].as_array().unwrap() {
        let run = yarnscope("run - --json", finding["scenario"].as_str().unwrap());
        assert_eq!(run.status, Some(0), "{}", run.err);
        let same = |shown: &Value| ["invariant", "cause", "time_ms"].iter().all(|key| shown[key] == finding[key]);
        assert!(run.json()["violations"].as_array().unwrap().iter().any(same), "{finding}");
    }
}

#[test]
fn neither_threads_nor_ranges_change_the_result() {
    let search = |more: &str| yarnscope(&format!("{SEARCH} {more}"), "").json();
    let whole = search("--seeds 0..20 --threads 1");
    assert_eq!(whole, search("--seeds 0..20 --threads 3"));
    let parts = runs_with_the_race(&search("--seeds 0..7")) + runs_with_the_race(&search("--seeds 7..20"));
    assert_eq!(parts, runs_with_the_race(&whole));
}

#[test]
fn a_mistaken_range_or_fault_is_named() {
    for (argument, words) in [("--seeds 9..3", "A below B"), ("--faults flood", "`flood` is not one of kill-app")] {
        let outcome = yarnscope(&format!("{SEARCH} {argument}"), "");
        assert_eq!(outcome.status, Some(2));
        assert!(outcome.err.contains(words), "{}", outcome.err);
    }
}

const LATE_WEDGE: &str = "
nodes: [{memory: 8GB}]
apps: [{name: early, tasks: [{duration: 10s}]}, {name: flow, at: 3h}, {name: query, launched-by: flow}]";

#[test]
fn a_search_covers_the_whole_scenario_or_says_where_it_stopped() {
    let whole = yarnscope("explore - --json --seeds 0..2 --faults none", LATE_WEDGE).json();
    assert_eq!((&whole["findings"][0]["invariant"], &whole["cut_short"]), (&"wedged".into(), &false.into()));

    let part = yarnscope("explore - --seeds 0..2 --faults none --until 1h", LATE_WEDGE).out;
    assert!(part.starts_with("0 of 2") && part.contains("ended at 1:00:00. The scenario goes on"), "{part}");

    let starved = yarnscope("explore - --seeds 0..2 --faults none --until 4h", &format!("budget: 50{LATE_WEDGE}")).out;
    assert!(starved.contains("2 of the runs stopped early"), "{starved}");
}

#[test]
fn saving_overwrites_nothing() {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("explore-twice");
    _ = std::fs::remove_dir_all(&directory);
    std::fs::create_dir_all(&directory).unwrap();
    let taken = directory.join("wedged.launcher-deadlock.yaml");
    std::fs::write(&taken, "mine").unwrap();
    let outcome =
        yarnscope(&format!("explore - --seeds 0..1 --faults none --save {}", directory.display()), LATE_WEDGE);
    assert!(outcome.out.contains("wedged.launcher-deadlock.2.yaml"), "{}", outcome.out);
    assert_eq!(std::fs::read_to_string(taken).unwrap(), "mine");
    assert_eq!(std::fs::read_dir(directory).unwrap().count(), 2);
}
