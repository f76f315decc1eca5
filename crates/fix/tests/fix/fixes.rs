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

/// The fix's text, run by itself, must do what the trial on a copy of the simulation did.
#[track_caller]
fn assert_holds(advice: &Advice, fix: &Fix) {
    let is_resubmitted = fix.ends_wait && fix.changes.iter().any(|change| change.apply_by == ApplyBy::Resubmission);
    let name = format!("{}{}", advice.app.as_ref().unwrap(), if is_resubmitted { "-again" } else { "" });
    let helped = app(&fix.text, &name);
    assert_eq!((helped.started_ms, helped.finished_ms), (fix.after.started_ms, fix.after.finished_ms), "{}", fix.text);
    assert!(helped.finished_ms.is_some() || helped.containers >= fix.after.containers, "{}", fix.text);
}

/// On the application that the search picks by itself.
#[track_caller]
fn proved(text: &str) -> Advice {
    let advice = advise(&Draft::new(text), &Goal::default()).unwrap();
    advice.fixes.iter().for_each(|fix| assert_holds(&advice, fix));
    advice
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
    let fix = offer(&advice, "fairSharePreemptionTimeout=120 preemption=true");
    assert_eq!((fix.apply_by, app(&fix.text, "B").state.as_str()), (ApplyBy::Restart, "RUNNING"));
    assert!(fix.losers[0].starts_with("A (user, root.a) loses"), "{:?}", fix.losers);
}

#[test]
fn work_is_bounded_and_what_is_offered_still_works() {
    let mut offered = 0;
    for work in [0, 300, 1000, 2000, 4000, 8000] {
        let goal = Goal { app: Some("J-2".into()), at_ms: Some(30_000), work: Some(work), ..Goal::default() };
        let advice = advise(&Draft::new(FOUR_IN_LINE), &goal).unwrap();
        assert!(advice.cut_short || work > 300);
        assert!(advice.fixes.iter().all(|fix| app(&fix.text, "J-2").started_ms == Some(30_000)));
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
        assert!(app(&offer(&advice, wanted).text, "short").finished_ms.unwrap() < before * 2 / 3);
    }
}

#[test]
fn running_containers_do_not_vanish() {
    let advice = proved(
        "until: 10m
nodes: [{count: 4, memory: 8GB}]
queues: {default: {capacity: 100, maximum-am-resource-percent: 0.5}}
apps: [{name: hog, user: al, tasks: [{count: 40}]}, {name: late, user: bo, at: 2s, tasks: [{count: 10}]}]",
    );
    assert_eq!((advice.app.as_deref(), advice.others[0].app.as_str()), (Some("late"), "hog"));
    assert_eq!(offers(&advice)[0], "enabled=true enable=true minimum-user-limit-percent=50");
    for fix in advice.fixes.iter().filter(|fix| fix.ends_wait) {
        assert!(fix.after.started_ms.unwrap() >= advice.time_ms && fix.text.contains("events:"));
        assert!(fix.apply_by == ApplyBy::Hardware || app(&fix.text, "hog").preempted > 0);
    }
}

#[test]
fn a_value_with_a_margin_is_written_beside_the_least() {
    let advice = advice(FOUR_IN_LINE, "J-2");
    let fix = offer(&advice, "maximum-am-resource-percent=0.16");
    assert_eq!((fix.changes[0].with_margin.as_deref(), fix.ends_wait, fix.prevents), (Some("0.2"), true, Some(true)));
    assert!(fix.text.contains("maximum-am-resource-percent: 0.2}"), "{}", fix.text);
    assert!(fix.next.as_ref().is_some_and(|next| next.app == "J-3" && next.reason == "queue-am-limit"));
}

#[test]
fn a_fix_is_judged_by_the_finish_and_says_what_binds_until_then() {
    let advice = proved(
        "nodes: [{memory: 32GB}]
conf: {yarn.scheduler.maximum-allocation-mb: 16384}
apps: [{name: J, count: 2, every: 10s, am: {memory: 3GB}, tasks: [{memory: 14GB, duration: 20m}]}]",
    );
    assert!(advice.fixes[0].after.finished_ms.unwrap() < 22 * 60_000);
    assert!(advice.fixes.iter().any(|fix| fix.apply_by == ApplyBy::Resubmission && fix.ends_wait));
    let next = offer(&advice, "maximum-am-resource-percent=0.16").next.as_ref().unwrap();
    assert_eq!((next.app.as_str(), next.reason.as_str()), ("J-2", "no-node-fits"));
}

#[test]
fn a_launcher_is_helped_only_when_its_child_runs() {
    let text = "nodes: [{count: 2, memory: 8GB}]
apps:
  - {name: flow, count: 2, am: {memory: 2GB}}
  - {name: query, count: 2, launched-by: flow, am: {memory: 2GB}, tasks: [{count: 2, duration: 30s}]}";
    for launcher in ["flow-1", "flow-2"] {
        let advice = advice(text, launcher);
        assert!(app(&advice.fixes[0].text, launcher).finished_ms.is_some());
        assert!(advice.cause.iter().chain(&advice.others).any(|limit| limit.message.contains("launcher, flow-1")));
    }
}

#[test]
fn a_lower_am_limit_prevents_a_deadlock_but_does_not_end_it() {
    let advice = proved(
        "nodes: [{count: 2, memory: 12GB}]
conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 1}
apps: [{name: J, count: 10, am: {memory: 3GB, launch-delay: 20s}, tasks: [{memory: 3GB, duration: 1m}]}]",
    );
    assert!(advice.cause.as_ref().unwrap().message.contains("The AMs hold the room"));
    let fix = advice.fixes.iter().find(|fix| fix.changes[0].name == AM_PERCENT).unwrap();
    assert_eq!((advice.fixes[0].apply_by, fix.ends_wait, fix.prevents), (ApplyBy::Hardware, false, Some(true)));
    assert!(run(&fix.text).apps.iter().all(|app| app.state == "FINISHED"));
}

#[test]
fn a_stale_am_limit_takes_a_plain_refresh() {
    let advice = proved(
        "until: 1m
nodes: [{memory: 100GB}]
queues: {default: {capacity: 100, minimum-user-limit-percent: 10, maximum-am-resource-percent: 0.06}}
apps: [{name: a, user: u1}, {name: b, user: u2}, {name: c, user: u3}, {name: d, user: u1, count: 3}]",
    );
    assert_eq!((cause(&advice), offers(&advice)), ("awaiting-activation", vec![String::new()]));
    assert_eq!((advice.fixes[0].apply_by, advice.fixes[0].prevents), (ApplyBy::Refresh, Some(false)));
}

#[test]
fn a_queue_and_its_parent_get_capacity_on_a_label() {
    let advice = proved(
        "nodes: [{name: big, count: 2, memory: 12GB, label: L}, {name: n, memory: 12GB}]
queues:
  other: {capacity: 50, accessible-node-labels.L.capacity: 100}
  team: {capacity: 50, queues: {etl: {capacity: 100}}}
conf: {yarn.scheduler.capacity.root.accessible-node-labels.L.capacity: 100}
apps: [{name: J, queue: etl, label: L, tasks: [{count: 5}]}]",
    );
    assert_eq!((advice.fixes[0].apply_by, advice.fixes[0].after.containers), (ApplyBy::Refresh, 6));
}

#[test]
fn a_new_node_has_the_gpus_that_are_asked_for() {
    let advice = proved(
        "nodes: [{name: n, count: 2, memory: 32GB, resources: {yarn.io/gpu: 2}}, {name: plain, memory: 64GB}]
conf: {yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator}
apps:
  - {name: small, tasks: [{count: 2, resources: {yarn.io/gpu: 1}, held: {n1: 1, n2: 1}}]}
  - {name: large, at: 30s, tasks: [{resources: {yarn.io/gpu: 2}, duration: 5m}]}",
    );
    assert!(
        advice.fixes[0].after.finished_ms.is_some() && offers(&advice)[0].contains("2 GPUs"),
        "{:?}",
        offers(&advice)
    );
}

#[test]
fn a_higher_maximum_helps_an_application_behind_one_that_is_at_it() {
    let advice = proved(
        "nodes: [{count: 4, memory: 16GB}]
queues: {a: {capacity: 50, maximum-capacity: 50}, b: {capacity: 50}}
apps:
  - {name: first, queue: a, user: al, tasks: [{count: 20, memory: 4GB, duration: 10m}]}
  - {name: second, queue: a, user: bo, at: 30s, tasks: [{duration: 1m}]}",
    );
    assert!(offer(&advice, "maximum-capacity=55").after.finished_ms.unwrap() < 3 * 60_000);
}

#[test]
fn a_default_that_binds_root_too_is_raised() {
    let apps = "apps: [{name: J, count: 2, queue: q}]";
    let advice = proved(&fair(r#"<queueMaxAppsDefault>1</queueMaxAppsDefault><queue name="q"/>"#, apps));
    assert_eq!(offers(&advice)[0], "queueMaxAppsDefault=2");
}

#[test]
fn a_later_refresh_does_not_undo_a_fix() {
    let events = "\nevents: [{at: 20s, set: {yarn.scheduler.capacity.maximum-applications: 99}}]";
    let advice = advice(&(FOUR_IN_LINE.to_owned() + events), "J-2");
    assert_holds(&advice, offer(&advice, "maximum-am-resource-percent=0.16"));
}

#[test]
fn a_wait_is_followed_beyond_a_day() {
    let text = "nodes: [{memory: 8GB}]\napps: [{name: long, tasks: [{duration: 30h}]}, {name: next, at: 1m}]";
    let advice = advice(text, "next");
    assert_eq!((advice.before.started_ms.map(|ms| ms / 3_600_000), advice.cut_short), (Some(30), false));
}

#[test]
fn a_wait_for_a_heartbeat_needs_no_fix() {
    let advice = proved("nodes: [{count: 4, memory: 64GB}]\napps: [{name: J}]");
    assert!(advice.cause.is_none() && !advice.cut_short && advice.summary.starts_with("No application waits"));
}

#[test]
fn a_percentage_beside_amounts_is_of_what_they_leave() {
    let advice = proved(
        "nodes: [{count: 2, memory: 16GB}]
conf: {yarn.scheduler.capacity.legacy-queue-mode.enabled: false}
queues: {a: {capacity: '[memory=8192,vcores=4]'}, b: {capacity: '[memory=25%,vcores=1w]'}, c: {capacity: 3w}}
apps: [{name: J, count: 2, queue: b, am: {memory: 2GB}}]",
    );
    let changes = advice.fixes.iter().flat_map(|fix| &fix.changes);
    let factors: Vec<_> = changes.filter(|change| change.name.ends_with("user-limit-factor")).collect();
    assert_eq!(factors[0].to, "5.1");
}

#[test]
fn on_a_snapshot_the_queue_below_its_guarantee_is_helped_from_now() {
    let advice = proved(SNAPSHOT);
    assert_eq!((advice.app.as_deref(), advice.time_ms, advice.others_count), (Some("owner"), 0, 1));
    let fix = &advice.fixes[0];
    assert_eq!(fix.changes.iter().map(|change| change.name.as_str()).collect::<Vec<_>>(), [MONITOR, POLICIES]);
    assert_eq!((fix.apply_by, fix.prevents, fix.after.containers), (ApplyBy::Refresh, None, 5));
    assert!(fix.losers[0].starts_with("borrower (al, root.a) loses"));
}

#[test]
fn no_fix_rests_on_what_was_not_brought() {
    let without = |source: &str| proved(&SNAPSHOT.replace(source, "")).fixes;
    let changes = |fixes: Vec<Fix>| fixes.into_iter().flat_map(|fix| fix.changes);
    assert!(changes(without("settings, ")).all(|change| !change.name.contains("monitor")));
    assert!(changes(without("nodes, ")).all(|change| change.apply_by != ApplyBy::Hardware));
    assert!(changes(proved(SNAPSHOT).fixes).any(|change| change.apply_by == ApplyBy::Hardware));
}

#[test]
fn a_mutable_store_takes_a_put() {
    let files =
        [file("cluster.yaml", &format!("conf: {{yarn.scheduler.configuration.store.class: zk}}{FOUR_IN_LINE}"))];
    let advice = advice(&files[0].text, "J-2");
    let (fix, entry) = (&advice.fixes[0], "<key>maximum-am-resource-percent</key><value>0.2</value>");
    let body = fix.put.as_ref().unwrap();
    assert!(body.contains(&format!("<queue-name>root.default</queue-name><params><entry>{entry}")), "{body}");
    assert!(fix.apply_by == ApplyBy::Put && fix.steps.len() == 1 && fix.steps[0].contains("curl -X PUT"));
    let [written] = &export(&files, &Draft::new(&fix.text)).unwrap()[..] else { panic!("not one file") };
    assert!(written.text == *body && fix.steps[0].contains(&written.file_name()));
}

#[test]
fn what_is_promised_on_a_snapshot_holds_in_other_orders_of_heartbeats() {
    let advice = proved(&SNAPSHOT.replace("count: 4, memory: 2GB", "count: 9, memory: 5GB"));
    assert!(!advice.fixes.is_empty());
    for (fix, seed) in advice.fixes.iter().flat_map(|fix| (1..=3).map(move |seed| (fix, seed))) {
        let text = edited(&format!("seed: {seed}\n{}", fix.text), &[Edit::Until { time_ms: Some(fix.by_ms) }]);
        assert!(run(&text).apps.last().unwrap().containers >= fix.after.containers, "{text}");
    }
}

#[test]
fn preemption_of_a_few_containers_whose_sizes_are_a_guess_comes_last() {
    let advice = proved(&SNAPSHOT.replace("{count: 34, held: 30}", "{count: 32, held: 28}, {memory: 2GB, held: 1}"));
    let preempts = |fix: &&Fix| fix.changes.iter().any(|change| change.name == MONITOR);
    assert_eq!(advice.fixes[0].apply_by, ApplyBy::Hardware);
    assert!(advice.fixes.iter().find(preempts).unwrap().effect.contains("depends on the sizes"));
}

#[test]
fn no_more_containers_are_promised_than_the_reply_and_the_asks_add_up_to() {
    let split = SNAPSHOT.replace("[{count: 4, memory: 2GB}]", "[{count: 6, held: 2}]").replace("held: 30", "held: 28");
    let advice = advice(&format!("{split}reported: [{{app: owner, containers: 2}}]"), "owner");
    assert_eq!((advice.before.containers, advice.fixes[0].after.containers), (2, 6));
}

#[test]
fn a_created_leaf_is_changed_through_its_parents_template() {
    let advice = proved(
        "nodes: [{name: n, memory: 16GB}]
conf:
  yarn.scheduler.capacity.root.queues: users
  yarn.scheduler.capacity.root.users.capacity: 100
  yarn.scheduler.capacity.root.users.auto-create-child-queue.enabled: true
  yarn.scheduler.capacity.root.users.leaf-queue-template.capacity: 25
  yarn.scheduler.capacity.root.users.leaf-queue-template.user-limit-factor: 1
  yarn.scheduler.capacity.queue-mappings: u:%user:users.%user
apps: [{name: J, user: al, tasks: [{count: 10}]}]",
    );
    assert!(advice.fixes[0].changes[0].name.ends_with("root.users.leaf-queue-template.user-limit-factor"));
}

#[test]
fn keeping_what_preemption_would_take_is_no_fix() {
    let text = format!("conf: {{{MONITOR}: true}}\n{SNAPSHOT}").replace("count: 4, memory", "count: 10, memory");
    let advice = advice(&text, "borrower");
    assert!(advice.before.containers < 31 && !advice.fixes.is_empty());
    assert!(advice.fixes.iter().all(|fix| fix.after.containers > 31), "{:?}", offers(&advice));
}

#[test]
fn nodes_come_with_the_limits_that_do_not_grow_with_them() {
    let queues = r#"<queue name="a"/><queue name="b"><maxResources>2048 mb, 8 vcores</maxResources></queue>"#;
    let apps = "apps: [{name: A, queue: a, tasks: [{count: 15}]}, {name: B, queue: b, at: 30s, tasks: [{count: 5}]}]";
    let advice = proved(&fair(queues, apps));
    let fix = advice.fixes.iter().find(|fix| fix.apply_by == ApplyBy::Hardware).unwrap();
    assert_eq!((fix.changes[0].name.as_str(), fix.after.containers), ("root.b.maxResources", 6));
}

#[test]
fn no_restart_is_offered_that_would_fail_a_waiting_application() {
    let apps = "apps: [{name: A, queue: a, tasks: [{count: 15}]}, {name: B, queue: b, at: 30s}]";
    for (maximum, is_offered) in [("50%", false), ("8192 mb, 8 vcores", true)] {
        let queues = format!(r#"<queue name="a"/><queue name="b"><maxResources>{maximum}</maxResources></queue>"#);
        let fixes = proved(&fair(&queues, apps)).fixes;
        assert_eq!(fixes.iter().any(|fix| fix.ends_wait && fix.apply_by == ApplyBy::Restart), is_offered);
    }
}

#[test]
fn what_is_not_the_schedulers_doing_gets_its_reason_and_no_fix() {
    for (rest, reason) in [
        ("apps: [{name: J, am: {memory: 6GB}}]", "rejected"),
        ("apps: [{name: J, tasks: [{vcores: 6}]}]", "ask-refused"),
        ("until: 1m\napps: [{name: J, am: {launch-delay: 5m}}]", "am-not-registered"),
    ] {
        let advice = proved(&format!("nodes: [{{memory: 4GB}}]\n{rest}"));
        assert_eq!((cause(&advice), advice.fixes.len()), (reason, 0));
    }
}

#[test]
fn more_threads_find_the_same_under_any_budget() {
    for (text, app) in [(FOUR_IN_LINE, "J-4"), (SNAPSHOT, "owner")] {
        for work in [1000, 2500, 4000, 8000, 20_000, 1_000_000] {
            let [one, several] = [1, 3].map(|threads| {
                let goal = Goal { app: Some(app.into()), work: Some(work), threads: Some(threads), ..Goal::default() };
                advise(&Draft::new(text), &goal).unwrap()
            });
            assert_eq!(one, several, "{app} with {work} steps");
        }
    }
}
