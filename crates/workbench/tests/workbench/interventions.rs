//! What a reader does on the picture.

use std::ops::ControlFlow;

use yarnscope_view::Intervention::{self, *};
use yarnscope_view::Severity;

use super::*;

const NOW: u64 = 10_500;
const CLUSTER: &str = "until: 20s
nodes: [{name: n, count: 2, memory: 8GB}]
queues: {a: {capacity: 50, user-limit-factor: 2}, b: {capacity: 50}}
apps: [{name: J, queue: a, tasks: [{count: 3, memory: 4GB}]}]
";
const FAIR: &str = "until: 20s
nodes: [{name: n, count: 2, memory: 8GB}]
files:
  fair-scheduler.xml: |
    <allocations>
      <queue name='a'/><queue name='b'/>
      <defaultFairSharePreemptionTimeout>5</defaultFairSharePreemptionTimeout>
    </allocations>
apps: [{name: J, queue: a, tasks: [{count: 3, memory: 4GB}]}]
";

fn intervene(text: &str, intervention: Intervention) -> std::result::Result<String, String> {
    edit(&Draft::new(text), &[Edit::Intervene { at_ms: NOW, intervention }]).map_err(|failure| failure.message)
}

fn guarantee(queue: &str, percent: u32) -> Intervention {
    SetGuarantee { queue: queue.into(), partition: String::new(), percent }
}

fn maximum(queue: &str, percent: u32) -> Intervention {
    SetMaximum { queue: queue.into(), partition: String::new(), percent }
}

/// The events before [`NOW`], and those at that very time.
fn events(text: &str) -> [Vec<yarnscope_explain::json::Event>; 2] {
    let loaded = yarnscope_import::load(&[Source::new("test.yaml", text)], &Options::default()).unwrap();
    let mut run = yarnscope_player::Run::new(loaded, Options::default());
    run.finish();
    let mut events = [Vec::new(), Vec::new()];
    run.each_event(0, NOW, &mut |event| {
        events[usize::from(event.time_ms == NOW)].push(event);
        ControlFlow::Continue(())
    });
    events
}

#[test]
fn each_acts_now_and_leaves_the_past() {
    let common = [
        AddJob { queue: "root.b".into() },
        AddNode,
        FailNode("n1".into()),
        KillApp("J".into()),
        FinishApp("J".into()),
        KillContainer("J#2".into()),
        FinishContainer("J#3".into()),
        guarantee("root.a", 25),
        maximum("root.a", 75),
        Preemption(true),
    ];
    let cases = [CLUSTER, FAIR].into_iter().flat_map(|text| common.clone().map(|intervention| (text, intervention)));
    for (text, intervention) in cases.chain([(CLUSTER, MultiNodePlacement(true))]) {
        let changed = intervene(text, intervention.clone()).unwrap();
        let [past, present] = events(&changed);
        assert!(past == events(text)[0] && !present.is_empty(), "{intervention:?} in\n{changed}");
        assert!(check(&Draft::new(&changed)).iter().all(|problem| problem.severity == Severity::Note), "{changed}");
    }
}

#[test]
fn a_guarantee_is_taken_from_the_siblings_and_a_maximum_kills_nothing() {
    let end = run(&intervene(CLUSTER, guarantee("root.a", 25)).unwrap());
    assert_eq!([1, 2].map(|queue| end.queues[queue].guarantee["memory-mb"]), [4096, 12_288]);
    let end = run(&intervene(CLUSTER, maximum("root.a", 50)).unwrap());
    assert_eq!((end.queues[1].maximum["memory-mb"], end.apps[0].containers), (8192, 4));
}

#[test]
fn a_killed_task_is_asked_for_again_and_a_finished_one_is_not() {
    let containers = |intervention| app(&intervene(CLUSTER, intervention).unwrap(), "J").containers;
    assert_eq!([KillContainer("J#2".into()), FinishContainer("J#2".into())].map(containers), [4, 3]);
}

#[test]
fn preemption_that_is_switched_on_wins_room_back() {
    let crowded = CLUSTER.replace("count: 3, memory: 4GB}]}", "count: 15}]}, {name: K, queue: b, at: 10s}");
    let preempted = |intervention| app(&intervene(&crowded, intervention).unwrap(), "J").preempted;
    assert!(preempted(Preemption(true)) > 0 && preempted(RunOn) == 0);
}

#[test]
fn what_needs_a_restart_gets_one_and_what_hadoop_refuses_is_not_written() {
    let restarted = intervene(CLUSTER, MultiNodePlacement(true)).unwrap();
    assert!(restarted.contains("restart: true") && app(&restarted, "J").containers == 4, "{restarted}");
    let refusal = intervene("{nodes: [{memory: 8GB}], apps: [{name: J}]}", guarantee("root.default", 20)).unwrap_err();
    assert!(refusal.contains("100"), "{refusal}");
}
