//! The search starts from an ordinary workload, with no placed event, and must find what production found.

use yarnscope_explore::{BrokenInvariant, Explorer, Reproduction, SearchOptions};
use yarnscope_formats::{Options, Source};
use yarnscope_player::Run;

const CAPACITY: &str = include_str!("workloads/capacity.yaml");
const FAIR: &str = include_str!("workloads/fair.yaml");
const SEEDS: u64 = 1000;

fn explorer(workload: &str, variant: &str) -> Explorer {
    let options = Options { variant: Some(variant.into()), ..Options::default() };
    Explorer::new(&[Source::new("workload.yaml", workload)], &options, &SearchOptions::default()).unwrap()
}

fn failure(name: &str) -> BrokenInvariant {
    let (invariant, cause) = name.split_once(": ").unwrap();
    BrokenInvariant { invariant: invariant.into(), cause: cause.into() }
}

#[track_caller]
fn find(explorer: &Explorer, wanted: &BrokenInvariant) -> (u64, Reproduction) {
    let seed = (0..SEEDS).find(|&seed| explorer.run_seed(seed).failures.contains(wanted)).expect("no seed finds it");
    let shrunk = explorer.reproduce(seed, wanted).unwrap();
    let loaded = yarnscope_import::load(&[Source::new("shrunk.yaml", shrunk.scenario.as_str())], &Options::default());
    let mut run = Run::new(loaded.unwrap(), Options::default());
    run.finish();
    let shown = run.overview().violations.into_iter().any(|told| {
        (told.invariant, told.cause, told.time_ms) == (wanted.invariant.clone(), wanted.cause.clone(), shrunk.time_ms)
    });
    assert!(shown, "{}", shrunk.scenario);
    assert!(shrunk.chain.len() > 1, "nothing leads to the violation:\n{}", shrunk.scenario);
    assert_eq!(shrunk.chain.last().map(|link| link.0), Some(shrunk.time_ms));
    (seed, shrunk)
}

#[track_caller]
fn finds_only_without_the_fix(workload: &str, ticket: &str, name: &str) {
    let wanted = failure(name);
    let (seed, shrunk) = find(&explorer(workload, ticket), &wanted);
    assert!(shrunk.nodes <= 3 && shrunk.apps <= 4, "{}", shrunk.scenario);
    let fixed = explorer(workload, "today");
    assert_eq!((0..=seed).find(|&seed| fixed.run_seed(seed).failures.contains(&wanted)), None);
}

macro_rules! tickets {
    ($($test:ident: $workload:ident, $ticket:literal, $failure:literal;)*) => {$(
        #[test]
        fn $test() {
            finds_only_without_the_fix($workload, $ticket, $failure);
        }
    )*};
}

tickets! {
    yarn_4148: CAPACITY, "yarn-4148", "node-overcommitted: freed-before-exit";
    yarn_4148_fair: FAIR, "yarn-4148", "node-overcommitted: freed-before-exit";
    yarn_5197: CAPACITY, "yarn-5197", "resource-leaked: completion-lost";
    yarn_5197_fair: FAIR, "yarn-5197", "resource-leaked: completion-lost";
    yarn_1408: CAPACITY, "yarn-1408", "request-lost: killed-before-acquired";
    yarn_1408_fair: FAIR, "yarn-1408", "request-lost: killed-before-acquired";
    yarn_9598: CAPACITY, "yarn-9598", "starved-despite-room: reservation-stops-scan";
    slider_828: CAPACITY, "slider-828", "demand-inflated: requests-never-removed";
    slider_828_fair: FAIR, "slider-828", "demand-inflated: requests-never-removed";
}

#[test]
fn the_faults_that_remain_in_hadoop_are_found() {
    let today = explorer(CAPACITY, "today");
    for name in [
        "node-overcommitted: acquired-never-seen-running",
        "wedged: limit-lowered",
        "starved-despite-room: proposal-on-reserved-node",
    ] {
        find(&today, &failure(name));
    }
}

#[test]
fn a_configuration_alone_gets_workloads_that_wedge_it() {
    let xml = "<configuration>
        <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
        <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>10</value></property>
        <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>90</value></property>
        </configuration>";
    let search = SearchOptions { faults: Vec::new(), vary_workload: None };
    let explorer = Explorer::new(&[Source::new("capacity-scheduler.xml", xml)], &Options::default(), &search).unwrap();
    find(&explorer, &failure("wedged: launcher-deadlock"));
}
