//! The search for fixes, and the report on one.

use super::*;

const FOUR_IN_LINE: &str = "
nodes: [{memory: 20GB}]
apps: [{name: J, count: 4, am: {memory: 2GB}, tasks: [{duration: 1m}]}]";

fn fair(queues: &str, rest: &str) -> String {
    format!(
        "until: 5m\nnodes: [{{count: 2, memory: 8GB}}]\nfiles: {{f.xml: '<allocations>{queues}</allocations>'}}\n{rest}"
    )
}

#[test]
fn a_later_deadline_takes_a_smaller_change() {
    let by = |seconds: u64| {
        let goal = Goal { app: Some("J-4".into()), start_by_ms: Some(seconds * 1000), ..Goal::default() };
        advise(&Draft::new(FOUR_IN_LINE), &goal).unwrap()
    };
    for (seconds, wanted) in [(10, "maximum-am-resource-percent=0.36"), (90, "maximum-am-resource-percent=0.16")] {
        assert!(app(&offer(&by(seconds), wanted).text, "J-4").started_ms.unwrap() <= seconds * 1000);
    }
    assert!(by(600).fixes.is_empty() && by(600).summary.ends_with("as it is."));
}

#[test]
fn a_second_limit_is_lifted_when_it_binds_next() {
    let text = "until: 1m
nodes: [{memory: 20GB}]
queues: {default: {capacity: 100, max-parallel-apps: 1}}
apps: [{name: J, count: 2, am: {memory: 2GB}}]";
    let advice = advice(text, "J-2");
    assert_eq!(cause(&advice), "max-running-apps");
    assert_eq!(offers(&advice)[0], "max-parallel-apps=2 maximum-am-resource-percent=0.16");
    assert_eq!(app(&advice.fixes[0].text, "J-2").state, "RUNNING");
}

#[test]
fn the_fair_schedulers_limits_are_lifted() {
    let two = "apps: [{name: J, count: 2, queue: q, user: al, tasks: [{count: 2}]}]";
    for (queues, wanted) in [
        (r#"<queue name="q"><maxRunningApps>1</maxRunningApps></queue>"#, "maxRunningApps=2"),
        (r#"<queue name="q"/><userMaxAppsDefault>1</userMaxAppsDefault>"#, "maxRunningApps=2"),
        (
            r#"<queue name="q"><maxResources>4096 mb, 8 vcores</maxResources></queue>"#,
            "maxResources=6144 mb, 12 vcores",
        ),
    ] {
        assert_eq!(app(&offer(&advice(&fair(queues, two), "J-2"), wanted).text, "J-2").containers, 3);
    }
}

#[test]
fn fair_preemption_takes_a_restart_and_has_a_loser() {
    let apps = "apps: [{name: A, queue: a, tasks: [{count: 15}]}, {name: B, queue: b, at: 30s, tasks: [{count: 3}]}]";
    let advice = advice(&fair(r#"<queue name="a"/><queue name="b"/>"#, apps), "B");
    let fix = offer(&advice, "fairSharePreemptionTimeout=15 preemption=true");
    assert_eq!((fix.takes, app(&fix.text, "B").state.as_str()), (Takes::Restart, "RUNNING"));
    assert!(fix.losers[0].starts_with("A (user, root.a) loses"), "{:?}", fix.losers);
}

#[test]
fn work_is_bounded_and_what_is_offered_still_works() {
    let mut offered = 0;
    for work in [0, 300, 1000, 2000, 4000, 8000] {
        let goal = Goal { app: Some("J-2".into()), at_ms: Some(30_000), work: Some(work), ..Goal::default() };
        let advice = advise(&Draft::new(FOUR_IN_LINE), &goal).unwrap();
        assert!(advice.cut_short || work > 300);
        assert!(advice.fixes.iter().all(|fix| app(&fix.text, "J-2").started_ms.unwrap() <= 30_000));
        offered += advice.fixes.len();
    }
    assert!(offered > 0);
}

#[test]
fn an_unknown_application_is_an_error() {
    let goal = Goal { app: Some("K".into()), ..Goal::default() };
    assert_eq!(advise(&Draft::new(FOUR_IN_LINE), &goal).unwrap_err().message, "There is no application named \"K\".");
}

#[test]
fn a_report_has_the_facts_and_names_stay_text() {
    let job = Job { name: HOSTILE.into(), ..Job::new(Template::Spark) };
    let advice = advice(&edited(FOUR_IN_LINE, &[Edit::Submit(job)]), HOSTILE);
    let [html, markdown] =
        [ReportFormat::Html, ReportFormat::Markdown].map(|format| report(&advice, 0, format).unwrap());
    for page in [&html, &markdown] {
        assert!(
            [AM_PERCENT, "AM limit", "refreshQueues", "Who loses"].iter().all(|fact| page.contains(fact)),
            "{page}"
        );
    }
    assert!(html.contains("&lt;img src=x onerror=&quot;") && !html.contains("<img") && !html.contains("http"));
    assert!(markdown.contains(r"\<img") && !markdown.contains("=<img") && !markdown.contains("[x]"));
    assert!(report(&advice, 9, ReportFormat::Html).is_err());
}

#[test]
fn a_user_behind_another_gets_a_turn() {
    let text = "nodes: [{count: 2, memory: 10GB}]
apps:
  - {name: long, user: al, tasks: [{count: 150, duration: 20s}]}
  - {name: short, user: bo, at: 15s, tasks: [{count: 4, duration: 20s}]}";
    let (advice, before) = (advice(text, "short"), app(text, "short").finished_ms.unwrap());
    for wanted in ["minimum-user-limit-percent=50", "ordering-policy=fair"] {
        assert!(app(&offer(&advice, wanted).text, "short").finished_ms.unwrap() < before / 2);
    }
}
