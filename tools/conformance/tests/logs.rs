//! What is read from the logs that Hadoop wrote, against the state that it had. None of this needs Java.

use yarnscope_conformance::logs::LoggedRun;

#[test]
fn every_recorded_log_gives_hadoops_state_after_every_input() {
    for (name, run) in LoggedRun::recorded().unwrap() {
        run.judge().unwrap_or_else(|difference| panic!("{name}: {difference:#}"));
    }
}

#[test]
fn a_line_that_is_misread_is_noticed() {
    let (_, sample) = LoggedRun::recorded().unwrap().pop().unwrap();
    for (line, misread) in [
        ("completed with event", "completed by event"),
        (" container preempted, ", " container taken, "),
        (" unreserved ", " freed "),
    ] {
        let mut run = sample.clone();
        run.log = sample.log.replace(line, misread);
        assert!(run.log != sample.log && run.judge().is_err(), "{line}");
    }
}
