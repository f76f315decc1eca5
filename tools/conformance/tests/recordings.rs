//! The core against real Hadoop's recorded answers. None of this needs Java.

use std::sync::Arc;

use yarnscope_conformance::generate::{Recipe, Scheduler};
use yarnscope_conformance::recording::{self, Recording};
use yarnscope_conformance::{Answer, Case, Coverage, Script, compare};
use yarnscope_core::config::SchedulerConfig;
use yarnscope_core::{Config, Input};
use yarnscope_formats::settings::{self, Setting, Support};
use yarnscope_sim::Action;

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
    let features = ["reservation", "multi-node placement", "preemption", "labels", "node loss", "refresh", "AM retry"];
    for feature in features.into_iter().chain(["starting state"]) {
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
fn a_claim_that_hadoop_hangs_must_be_true() {
    let mut recording = recordings().find(|recording| recording.transcript.hung).unwrap();
    let log = recording.log().unwrap();
    recording.transcript.hung = false;
    assert!(compare(&log, &recording.transcript, &[]).is_err(), "an exception is no hang");
    recording.transcript.answers.push(Answer { changes: Default::default(), remark: None });
    let divergence = compare(&log, &recording.transcript, &[]).unwrap_err();
    assert_eq!(divergence.differences, ["ours says that Hadoop never returns, but it does"]);
}

/// Whether some recording tells the core from one that misreads its configuration so.
fn catches(fault: fn(&mut Config)) -> bool {
    recordings().any(|recording| {
        let mut log = recording.log().unwrap();
        fault(Arc::make_mut(&mut log.config));
        compare(&log, &recording.transcript, &[]).is_err()
    })
}

#[test]
fn the_recordings_catch_what_few_scenarios_reach() {
    let one_more_attempt = |config: &mut Config| {
        config.am.max_attempts += 1;
        config.am.global_max_attempts += 1;
    };
    assert!(catches(one_more_attempt), "one AM attempt too many");
    let skip_natural_termination = |config: &mut Config| {
        if let SchedulerConfig::Capacity(capacity) = &mut config.scheduler {
            capacity.preemption.iter_mut().for_each(|policy| policy.natural_termination_factor = 1.0);
        }
    };
    assert!(catches(skip_natural_termination), "natural termination skipped");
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

/// The settings that a scenario's ResourceManager is ever given.
fn settings_of(case: &Case) -> Vec<&'static Setting> {
    let scenario = case.load(None).unwrap().scenario;
    let refreshed = scenario.events.iter().filter_map(|event| match &event.action {
        Action::Refresh(config) => Some(config),
        _ => None,
    });
    let names = refreshed.chain([&scenario.config]).flat_map(|config| config.properties.keys());
    names.flat_map(|name| settings::candidates(name)).collect()
}

#[test]
fn every_modelled_setting_occurs_in_a_recording() {
    let compared: Vec<_> = recordings().flat_map(|recording| settings_of(&recording.case)).collect();
    let all = settings::SECTIONS.iter().flat_map(|(_, settings)| settings.iter().copied());
    let missing: Vec<_> =
        all.filter(|setting| setting.support == Support::Modelled && !compared.contains(setting)).collect();
    // A node's own settings only give a scenario its nodes, and the store says where its settings are read from.
    let never_reach_the_scheduler = [
        "yarn.nodemanager.resource.memory-mb",
        "yarn.nodemanager.resource.cpu-vcores",
        "yarn.nodemanager.resource-type.*",
        "yarn.scheduler.configuration.store.class",
    ];
    assert_eq!(missing.iter().map(|setting| setting.name).collect::<Vec<_>>(), never_reach_the_scheduler);
}
