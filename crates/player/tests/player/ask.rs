use yarnscope_formats::Options;
use yarnscope_player::Run;
use yarnscope_view::{Answer, Position, Subject};

use crate::{AM_LIMIT, PREEMPTION, run, run_with, setting};

const MONITOR: &str = "yarn.resourcemanager.monitor.capacity.preemption.";

fn ask(run: &mut Run, name: &str, seconds: u64) -> Answer {
    run.ask(&Position::Time(seconds * 1000), &Subject::Named(name.into())).unwrap()
}

#[track_caller]
fn assert_says(answer: &Answer, question: &str, words: &str) {
    let section = answer.sections.iter().find(|section| section.question.contains(question));
    let text = section.map(|section| [&section.lines[..], &section.properties].concat().join("\n")).unwrap_or_default();
    assert!(text.contains(words), "{question}: {text}");
}

#[test]
fn the_named_property_ends_the_wait() {
    let answer = ask(&mut run(AM_LIMIT), "second", 10);
    assert_says(&answer, "Who holds", "first's AM (user, queue default) holds 2 GB.");
    assert_says(&answer, "How long", "5 s at the queue's AM limit.");
    let wait = answer.wait.unwrap();
    assert_eq!(
        wait.message,
        "Queue default is at its AM limit: 2 GB + 2 GB > AM limit 3 GB (24 GB × 0.1, rounded up)."
    );
    assert_eq!(wait.properties.len(), 2);
    for property in &wait.properties {
        assert_eq!(ask(&mut run_with(AM_LIMIT, setting(property, "0.2")), "second", 10).wait, None);
    }
}

#[test]
fn slow_is_told_from_stuck_even_past_the_end() {
    let next = |yaml: &str| {
        let mut run = run_with(yaml, Options { until: Some(20_000), ..Options::default() });
        ask(&mut run, "second", 10).wait.unwrap().next
    };
    let slow = next(AM_LIMIT);
    assert!(!slow.stuck && slow.text.ends_with("after the end of this run."), "{slow:?}");
    assert!(next(&AM_LIMIT.replace(", duration: 60s", "")).stuck);
}

#[test]
fn it_says_why_preemption_acts_or_not() {
    let cases = [
        (Options::default(), "It is at work: a round now chooses 2 containers, to be killed from 0:18."),
        (setting("yarn.resourcemanager.scheduler.monitor.enable", "false"), "No. Preemption is off."),
        (setting(&format!("{MONITOR}total_preemption_per_round"), "0.1"), "total_preemption_per_round"),
        (setting(&format!("{MONITOR}max_ignored_over_capacity"), "1"), "8 GB is within 100% of its guarantee of 4 GB"),
        (setting("yarn.scheduler.capacity.root.a.disable_preemption", "true"), "may not be preempted"),
    ];
    for (options, words) in cases {
        assert_says(&ask(&mut run_with(PREEMPTION, options), "late", 10), "preemption", words);
    }
    assert_says(&ask(&mut run(PREEMPTION), "late", 19), "preemption", "n1 stays charged for hog#7 and hog#8");
}

#[test]
fn a_container_that_is_gone_still_has_its_reasons() {
    let mut run = run(PREEMPTION);
    assert_says(&ask(&mut run, "hog#8", 30), "victim", "It holds 8 GB against an ideal 6 GB");
    assert_says(&ask(&mut run, "late#1", 30), "go there", "n1 had 2 GB free");
    assert!(run.ask(&Position::End, &Subject::Named("hog#99".into())).is_err());
}

#[test]
fn one_user_reaches_the_limit_plus_one_container() {
    let yaml = "{nodes: [{name: n, count: 2, memory: 10GB}], queues: {a: {capacity: 50}, b: {capacity: 50}}, apps: []}";
    let answer = ask(&mut run(yaml), "a", 0);
    assert_says(&answer, "one user", "11 GB of 20 GB");
    assert_says(&answer, "one user", "yarn.scheduler.capacity.root.a.user-limit-factor");
}

#[test]
fn the_am_limit_decides_how_many_jobs_run() {
    assert_says(&ask(&mut run(AM_LIMIT), "default", 1), "How many", "1 job of one user");
    let wider = setting("yarn.scheduler.capacity.maximum-am-resource-percent", "0.2");
    assert_says(&ask(&mut run_with(AM_LIMIT, wider), "default", 1), "How many", "2 jobs of one user");
}

#[test]
fn a_retry_that_the_fair_scheduler_refuses_says_that_it_is_stuck() {
    let mut run = run(r#"
nodes: [{name: n1, memory: 8GB}]
files: {fair-scheduler.xml: "<allocations><queue name='a'/></allocations>"}
apps: [{name: J, queue: a, tasks: [{count: 1}]}]
events:
  - at: 5s
    refresh:
      files: {fair-scheduler.xml: "<allocations><queue name='a'><maxResources>4096 mb, 0 vcores</maxResources></queue></allocations>"}
  - {at: 8s, fail-container: J, am: true}
"#);
    assert_says(&ask(&mut run, "J", 30), "Where does it stand", "It will never start");
}
