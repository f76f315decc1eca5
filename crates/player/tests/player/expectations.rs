use yarnscope_formats::Options;

use crate::{AM_LIMIT, run_with};

/// How many lines passed, were skipped and failed.
fn judge(line: &str, until: Option<u64>) -> [usize; 3] {
    let yaml = format!("{AM_LIMIT}expect: [{{{line}}}]");
    let tally = run_with(&yaml, Options { until, ..Options::default() }).expectations();
    [tally.passed as usize, tally.skipped as usize, tally.failed.len()]
}

#[test]
fn true_lines_pass() {
    for line in [
        "at: 10s, app: second, waiting: queue-am-limit, used: {memory-mb: 0}",
        "at: 10s, app: second, waited: [{reason: queue-am-limit, ms: 5000}]",
        "at: 10s, queue: default, used: {memory-mb: 4GB}",
        "at: 10h, app: second, state: FINISHED",
        "stopped: idle",
        "event: allocated, app: first, times: 3",
        "at: 5s, event: waiting, reason: queue-am-limit",
        "violation: wedged, never: true",
    ] {
        assert_eq!(judge(line, None), [1, 0, 0], "{line}");
    }
}

#[test]
fn false_lines_and_lines_that_match_nothing_fail() {
    for line in [
        "at: 10s, app: second, state: RUNNING",
        "at: 10s, app: second, waiting: null",
        "at: 10s, app: second, colour: blue",
        "app: third, state: FINISHED",
        "node: n9, containers: 0",
        "at: 4s, event: waiting",
        "event: allocated, app: first, times: 2",
        "event: alocated, never: true",
        "event: allocated, app: third, never: true",
        "event: allocated, colour: blue, never: true",
        "violation: allocated, never: true",
        "violation: wedged, cause: gremlins, never: true",
    ] {
        assert_eq!(judge(line, None), [0, 0, 1], "{line}");
    }
}

#[test]
fn until_skips_only_what_it_cannot_decide() {
    assert_eq!(judge("at: 30s, app: first, state: KILLED", Some(10_000)), [0, 1, 0]);
    assert_eq!(judge("event: task-finished", Some(10_000)), [0, 1, 0]);
    assert_eq!(judge("event: allocated, never: true", Some(10_000)), [0, 0, 1]);
}
