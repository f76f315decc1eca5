//! The core against real Hadoop's recorded answers. None of this needs Java.

use yarnscope_conformance::generate::{Recipe, Scheduler};
use yarnscope_conformance::recording::{self, Recording};
use yarnscope_conformance::{Case, Coverage, Script, compare};
use yarnscope_core::Input;

fn recordings() -> impl Iterator<Item = Recording> {
    recording::paths().unwrap().into_iter().map(|path| Recording::read(&path).unwrap())
}

fn first_recording() -> Recording {
    recordings().next().unwrap()
}

#[test]
fn the_core_agrees_with_every_recording() {
    let mut coverage = Coverage::default();
    for recording in recordings() {
        let log = recording.log().unwrap();
        if let Err(divergence) = compare(&log, &recording.transcript, &[]) {
            panic!("{}: {}\n{divergence}", recording.case.name, divergence.summary());
        }
        coverage.add(&log);
    }
    for feature in ["reservation", "multi-node placement", "preemption", "labels", "node loss", "refresh", "AM retry"] {
        assert!(coverage.runs.contains_key(feature), "no recording reaches {feature}");
    }
}

#[test]
fn a_script_reads_back_as_its_log() {
    let recording = first_recording();
    assert_eq!(Script::of(&recording.log().unwrap()), recording.script);
}

#[test]
fn a_changed_input_is_found_at_its_step() {
    let recording = first_recording();
    let mut log = recording.log().unwrap();
    let (step, request) = (log.inputs.iter_mut().enumerate())
        .find_map(|(step, (_, input))| match input {
            Input::Allocate(request) if !request.asks.is_empty() => Some((step, request)),
            _ => None,
        })
        .unwrap();
    request.asks.iter_mut().for_each(|ask| ask.count += 1);
    assert_eq!(compare(&log, &recording.transcript, &[]).unwrap_err().step, step);
}

#[test]
fn a_failure_of_hadoop_is_a_difference() {
    let mut recording = first_recording();
    recording.transcript.answers.truncate(3);
    recording.transcript.failure = Some("java.lang.NullPointerException".into());
    let divergence = compare(&recording.log().unwrap(), &recording.transcript, &[]).unwrap_err();
    assert_eq!(divergence.step, 3);
    assert_eq!(divergence.differences, ["Hadoop failed: java.lang.NullPointerException"]);
}

#[test]
fn generated_scenarios_load() {
    for scheduler in [Scheduler::Capacity, Scheduler::Fair] {
        for case in Case::generated(0..100, &Recipe { scheduler, ..Recipe::default() }) {
            let loaded = case.load(None).unwrap_or_else(|error| panic!("{error}\n{}", case.text));
            assert_eq!(loaded.scenario.config.fair().is_some(), scheduler == Scheduler::Fair);
        }
    }
}
