//! The tickets' stories against what the real releases did. None of this needs Java.

use std::sync::Arc;

use yarnscope_conformance::tickets::{Check, checks};
use yarnscope_core::Behaviour;
use yarnscope_sim::AskTable;

fn find(name: &str) -> Check {
    checks().unwrap().into_iter().find(|check| check.case.name == name).unwrap()
}

#[test]
fn every_story_agrees_with_its_releases() {
    let checks = checks().unwrap();
    for check in &checks {
        let verdict = check.recorded().and_then(|recording| check.judge(&check.told()?, &recording));
        verdict.unwrap_or_else(|error| panic!("{check}: {error}"));
    }
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/hadoop/tickets")).unwrap();
    assert_eq!(files.count(), checks.len(), "a recording that is not checked would still mark its story");
}

#[test]
fn a_wrong_switch_differs_from_the_release() {
    for story in ["yarn-4148", "yarn-2022", "yarn-1957", "yarn-1408", "yarn-9598"] {
        let [before, after] = ["before", "after"].map(|variant| find(&format!("{story} {variant}")));
        let old = before.told().unwrap().config.behaviour;
        for (check, wrong) in [(before, Behaviour::default()), (after, old)] {
            let mut told = check.told().unwrap();
            let scenario = Arc::make_mut(&mut told);
            Arc::make_mut(&mut scenario.config).behaviour = wrong;
            for event in &mut scenario.events {
                if let yarnscope_sim::Action::Refresh(config) = &mut event.action {
                    Arc::make_mut(config).behaviour = wrong;
                }
            }
            let (log, _) = check.inputs(&told).unwrap();
            assert!(check.recorded().unwrap().compare(&log).is_err(), "{check}");
        }
    }
}

#[test]
fn the_growing_ask_is_that_of_hadoops_own_client() {
    let check = find("slider-828 before");
    let mut told = check.told().unwrap();
    Arc::make_mut(&mut told).apps.iter_mut().for_each(|app| app.ask_table = AskTable::RemoveOnAllocate);
    let (log, _) = check.inputs(&told).unwrap();
    assert!(check.recorded().unwrap().compare(&log).is_err());
}
