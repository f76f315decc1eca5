//! Snapshots from the ResourceManager's replies.

use serde_json::{Value, json};
use yarnscope_formats::Options;
use yarnscope_player::Run;
use yarnscope_view::{Answer, Position, Subject};

use crate::{assert_wait, run_all, setting, why};

/// GB, vcores and GPUs.
type Size = (i64, i64, i64);

fn size((gb, vcores, gpus): Size) -> Value {
    let further = json!({"resourceInformation": [{"name": "yarn.io/gpu", "value": gpus}]});
    json!({"memory": gb * 1024, "vCores": vcores, "resourceInformations": further})
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn node(name: &str, total: Size, used: Size) -> Value {
    json!({"id": format!("{name}:8041"), "nodeHostName": name, "state": "RUNNING", "totalResource": size(total), "usedResource": size(used)})
}

fn id(number: u32) -> String {
    format!("application_1_{number:04}")
}

fn app(number: u32, queue: &str, state: &str) -> Value {
    json!({"id": id(number), "name": format!("job{number}"), "user": "ann", "queue": queue, "state": state, "startedTime": 1000 + number})
}

/// With an AM of 1 GB on `am_node`.
fn running(number: u32, queue: &str, am_node: &str, containers: u32, used: Size) -> Value {
    let usage = json!([{"partitionName": "", "used": size(used), "amUsed": size((1, 1, 0))}]);
    let held = json!({"masterNodeId": format!("{am_node}:8041"), "runningContainers": containers, "allocatedMB": used.0 * 1024,
        "allocatedVCores": used.1, "resourceInfo": {"resourceUsagesByPartition": usage}});
    with(app(number, queue, "RUNNING"), held)
}

fn ask(count: u32, each: Size) -> Value {
    json!({"resourceName": "*", "priority": 1, "numContainers": count, "capability": size(each), "relaxLocality": true})
}

fn asking(app: Value, asks: &[Value]) -> Value {
    with(app, json!({"resourceRequests": asks}))
}

fn accepted(number: u32, queue: &str, am: Size, diagnostic: &str) -> Value {
    asking(
        with(app(number, queue, "ACCEPTED"), json!({"diagnostics": diagnostic, "runningContainers": 0})),
        &[ask(1, am)],
    )
}

const ACTIVATED: &str = "Application is Activated, waiting for resources to be assigned for AM.";

fn at_am_limit(limit: u32) -> String {
    format!(
        "Application is added to the scheduler and is not yet activated. Queue's AM resource limit exceeded. Details : AM Resource \
         Request = <memory:2048, vCores:1>; Queue Resource Limit for AM = <memory:{limit}, vCores:1>; Queue AM Resource Usage = \
         <memory:1024, vCores:1>;"
    )
}

/// Queues a and b with half each, and these further settings.
fn settings(more: &str) -> String {
    let all = format!("root.queues=a,b root.a.capacity=50 root.b.capacity=50 {more}");
    let property = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap();
        format!("<property><name>yarn.scheduler.capacity.{name}</name><value>{value}</value></property>")
    };
    format!("<configuration>{}</configuration>", all.split_whitespace().map(property).collect::<String>())
}

fn replies(nodes: &[Value], apps: &[Value]) -> [String; 2] {
    [json!({"nodes": {"node": nodes}}).to_string(), json!({"apps": {"app": apps}}).to_string()]
}

/// Every figure of the replies must be the model's too.
fn snapshot(files: &[&str], nodes: &[Value], apps: &[Value]) -> Run {
    let replies = replies(nodes, apps);
    let run = run_all(&[files, &[&replies[0], &replies[1]]].concat(), Options::default());
    let differing: Vec<_> = run.reconcile().into_iter().filter(|row| !row.agrees).collect();
    assert!(differing.is_empty(), "{differing:#?}");
    run
}

fn about(run: &mut Run, name: &str) -> Answer {
    run.ask(&Position::Time(0), &Subject::Named(name.into())).unwrap()
}

fn capacity_reply(total: Size, leaves: &[Value]) -> String {
    let capacities =
        json!({"queueCapacitiesByPartition": [{"partitionName": "", "effectiveMinResource": size(total)}]});
    json!({"scheduler": {"schedulerInfo": {"queueName": "root", "capacities": capacities, "queues": {"queue": leaves}}}}).to_string()
}

#[test]
fn what_runs_stays_where_it_is_whatever_the_rules_say_today() {
    let files = settings(
        "root.a.maximum-capacity=50 root.a.state=STOPPED queue-mappings=u:ann:b queue-mappings-override.enable=true",
    );
    let apps = [asking(running(1, "root.a", "n1", 4, (13, 4, 0)), &[ask(1, (1, 1, 0))])];
    let mut run = snapshot(&[&files], &[node("n1", (16, 8, 0), (13, 4, 0))], &apps);
    assert_wait(&why(&mut run), "queue-maximum", &["13 GB + 1 GB > maximum 8 GB", "RUNNING in root.a"]);
}

#[test]
fn containers_are_placed_to_match_the_nodes_and_no_wait_behind_them_is_for_good() {
    let nodes = [node("n1", (16, 8, 0), (11, 4, 0)), node("n2", (16, 8, 0), (16, 2, 0))];
    let apps = [
        running(1, "a", "n1", 4, (25, 4, 0)),
        running(2, "a", "n1", 2, (2, 2, 0)),
        accepted(3, "b", (6, 1, 0), ACTIVATED),
    ];
    let mut run = snapshot(&[&settings("")], &nodes, &apps);
    let answer = why(&mut run);
    assert_wait(&answer, "no-node-fits", &["the roomiest, n1, has 5 GB", "do not say when they end"]);
    assert!(!answer.wait.unwrap().next.stuck);
}

#[test]
fn reservations_are_kept_on_the_nodes_that_the_activities_name() {
    let nodes = [node("n1", (16, 8, 0), (9, 2, 0)), node("n2", (16, 8, 0), (10, 2, 0))];
    let mut big = asking(running(2, "b", "n2", 1, (1, 1, 0)), &[ask(1, (8, 1, 0))]);
    big["resourceInfo"]["resourceUsagesByPartition"][0]["reserved"] = size((8, 1, 0));
    let apps = [running(1, "a", "n1", 3, (18, 3, 0)), big];
    let activity = json!({"nodeId": "n2:8041", "allocations": [{"root": {"children": [{"name": id(2), "allocationState": "RE_RESERVED"}]}}]});
    let activities = json!({"bulkActivities": {"activities": [activity]}}).to_string();
    for (files, reserved) in [(vec![&*settings("")], 0), (vec![&*settings(""), &activities], 1)] {
        let state = snapshot(&files, &nodes, &apps).state(&Position::Time(0)).unwrap();
        assert_eq!(state.nodes[reserved].reserved_for, Some(id(2)));
    }
}

#[test]
fn held_gpus_stay_held() {
    let apps = [running(1, "a", "n1", 3, (3, 3, 2)), asking(running(2, "b", "n1", 1, (1, 1, 0)), &[ask(1, (1, 1, 1))])];
    let files = settings("resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    let mut run = snapshot(&[&files], &[node("n1", (16, 8, 2), (4, 4, 2))], &apps);
    assert_wait(&why(&mut run), "no-node-fits", &["No node has 1 GPU free"]);
}

#[test]
fn tasks_follow_their_own_label_and_not_their_ams() {
    let nodes =
        [node("n1", (16, 8, 0), (1, 1, 0)), with(node("n2", (32, 8, 0), (16, 2, 0)), json!({"nodeLabels": ["big"]}))];
    let mut app =
        asking(running(1, "a", "n1", 3, (1, 1, 0)), &[with(ask(1, (8, 1, 0)), json!({"nodeLabelExpression": "big"}))]);
    app["resourceInfo"]["resourceUsagesByPartition"]
        .as_array_mut()
        .unwrap()
        .push(json!({"partitionName": "big", "used": size((16, 2, 0))}));
    let on_label = ["", "a.", "b."].map(|queue| {
        format!("root.{queue}accessible-node-labels.big.capacity={}", if queue.is_empty() { 100 } else { 50 })
    });
    let files = settings(&format!("{} root.a.accessible-node-labels.big.maximum-capacity=60", on_label.join(" ")));
    assert_wait(&why(&mut snapshot(&[&files], &nodes, &[app])), "queue-maximum", &["labels.big.maximum-capacity"]);
}

#[test]
fn nodes_that_are_out_of_service_are_the_reason() {
    let sick = json!({"id": "n1:8041", "state": "UNHEALTHY", "healthReport": "1/1 local-dirs are bad"});
    let mut run = snapshot(&[&settings("")], &[sick], &[accepted(1, "a", (1, 1, 0), "")]);
    assert_wait(&why(&mut run), "nodes-unavailable", &["UNHEALTHY", "\"1/1 local-dirs are bad\""]);

    let nodes =
        [node("n1", (4, 8, 0), (1, 1, 0)), with(node("n2", (8, 8, 0), (4, 2, 0)), json!({"state": "DECOMMISSIONING"}))];
    let apps = [running(1, "a", "n1", 3, (5, 3, 0)), accepted(2, "b", (4, 1, 0), ACTIVATED)];
    assert_wait(&why(&mut snapshot(&[&settings("")], &nodes, &apps)), "nodes-unavailable", &["DECOMMISSIONING", "n2"]);
}

#[test]
fn an_am_with_a_container_or_without_need_of_one_has_only_to_register() {
    let launched = with(running(1, "a", "n1", 1, (1, 1, 0)), json!({"state": "ACCEPTED"}));
    let unmanaged = with(app(2, "a", "ACCEPTED"), json!({"unmanagedApplication": true}));
    let mut run = snapshot(&[&settings("")], &[node("n1", (16, 8, 0), (1, 1, 0))], &[launched, unmanaged]);
    assert_wait(&why(&mut run), "am-not-registered", &["on n1", "yarn logs -applicationId application_1_0001"]);
    assert_wait(&about(&mut run, "job2"), "am-not-registered", &["outside the cluster"]);
}

#[test]
fn one_that_has_not_started_comes_first_and_the_others_are_listed() {
    let apps =
        [asking(running(1, "a", "n1", 8, (8, 8, 0)), &[ask(9, (1, 1, 0))]), accepted(2, "b", (1, 1, 0), ACTIVATED)];
    let mut run = snapshot(&[&settings("")], &[node("n1", (8, 8, 0), (8, 8, 0))], &apps);
    assert_wait(&why(&mut run), "no-node-fits", &["ACCEPTED in root.b", "application_1_0001 (RUNNING in a) waits"]);
    assert_eq!(["job1", "0002", "job3"].map(|name| run.find_app(name)), [Some(0), Some(1), None]);
    assert!(!run.loaded().text.contains("job1"), "names stay out of what is shared");
}

#[test]
fn asks_are_read_in_all_their_forms() {
    let nodes = [node("n1", (64, 8, 0), (33, 5, 0))];
    let holder = || running(1, "a", "n1", 5, (33, 5, 0));
    let mut constrained = with(ask(3, (2, 1, 0)), json!({"relaxLocality": false}));
    constrained.as_object_mut().unwrap().remove("resourceName");
    let mut deselected = holder();
    deselected["resourceInfo"]["resourceUsagesByPartition"][0]["pending"] = size((6, 3, 0));
    for app in [asking(holder(), &[constrained]), deselected] {
        let answer = why(&mut snapshot(&[&settings("")], &nodes, &[app]));
        assert_wait(&answer, "user-limit", &[]);
        assert_eq!(answer.wait.unwrap().wants, "3 × 2 GB");
    }
    let strict = [
        with(ask(1, (1, 1, 0)), json!({"resourceName": "gone"})),
        with(ask(1, (1, 1, 0)), json!({"relaxLocality": false})),
    ];
    let mut run = snapshot(&[&settings("root.a.user-limit-factor=2")], &nodes, &[asking(holder(), &strict)]);
    assert_wait(&why(&mut run), "locality", &["does not relax"]);
}

#[test]
fn a_reply_that_hides_the_applications_is_said_to_and_still_used() {
    let hidden = json!({"startedTime": 0, "allocatedMB": 0, "allocatedVCores": 0, "runningContainers": 0});
    let apps = [accepted(2, "a", (2, 1, 0), &at_am_limit(2048)), with(running(1, "a", "", 4, (7, 4, 0)), hidden)];
    let mut run = snapshot(&[&settings("")], &[node("n1", (16, 8, 0), (7, 4, 0))], &apps);
    assert_wait(&why(&mut run), "queue-am-limit", &["1 GB + 2 GB > AM limit 2 GB"]);
    assert!(run.assumptions().iter().any(|assumption| assumption.contains("yarn.admin.acl")));
}

#[test]
fn settings_that_the_reply_contradicts_give_no_cause() {
    let nodes = [node("n1", (16, 8, 0), (1, 1, 0))];
    let apps = [running(1, "a", "n1", 1, (1, 1, 0)), accepted(2, "a", (2, 1, 0), &at_am_limit(2048))];
    let mut run = snapshot(&[&settings("maximum-am-resource-percent=0.9")], &nodes, &apps);
    assert_wait(&why(&mut run), "unknown", &["AM limit of queue a as 2 GB", "1,024 MB + 2,048 MB > 2,048 MB", "curl"]);
    let mut run = snapshot(&[&settings("")], &nodes, &[running(1, "a", "n1", 1, (1, 1, 0))]);
    assert!(run.most_in_need(None).is_none() && run.state(&Position::Time(0)).unwrap().apps[0].waiting.is_none());
    let [nodes, apps] = replies(&nodes, &[accepted(1, "root.c", (1, 1, 0), ACTIVATED)]);
    assert_wait(
        &why(&mut run_all(&[&settings(""), &nodes, &apps], Options::default())),
        "unknown",
        &["root.c, which these settings do not have"],
    );
}

#[test]
fn a_setting_given_beside_the_replies_acts_as_a_refresh() {
    let apps = [running(1, "a", "n1", 1, (1, 1, 0)), accepted(2, "a", (2, 1, 0), &at_am_limit(2048))];
    let [nodes, apps] = replies(&[node("n1", (16, 8, 0), (1, 1, 0))], &apps);
    let state = |options| run_all(&[&settings(""), &nodes, &apps], options).final_state().apps.remove(1).state;
    assert_eq!(state(Options::default()), "ACCEPTED");
    assert_eq!(state(setting("yarn.scheduler.capacity.maximum-am-resource-percent", "0.4")), "RUNNING");
}

#[test]
fn without_settings_only_the_resource_managers_own_word_is_a_cause() {
    let waiters = [accepted(2, "a", (2, 1, 0), &at_am_limit(2048)), accepted(3, "b", (1, 1, 0), ACTIVATED)];
    let [_, apps] = replies(&[], &[&[running(1, "a", "n1", 1, (1, 1, 0))], &waiters[..]].concat());
    let mut run = run_all(&[&apps], Options::default());
    assert_wait(&about(&mut run, "job2"), "queue-am-limit", &["must reach 3,072 MB, 1.5 times"]);
    assert_wait(&about(&mut run, "job3"), "unknown", &["cluster/{scheduler,nodes}"]);
}

#[test]
fn a_wait_that_the_model_would_end_at_once_is_left_to_the_activities() {
    let leaves = ["a", "b"].map(|name| json!({"queueName": name, "capacity": 50}));
    let (files, scheduler) = (settings(""), capacity_reply((16, 8, 0), &leaves));
    let (nodes, apps) =
        ([node("n1", (16, 8, 0), (1, 1, 0))], [asking(running(1, "a", "n1", 1, (1, 1, 0)), &[ask(1, (1, 1, 0))])]);
    assert_wait(
        &why(&mut snapshot(&[&files, &scheduler], &nodes, &apps)),
        "unknown",
        &["app-activities/application_1_0001"],
    );
    let skipped = json!({"children": [{"allocationState": "SKIPPED", "diagnostic": "Node is blacklisted"}]});
    let activities = json!({"appActivities": {"applicationId": id(1), "allocations": [skipped]}}).to_string();
    assert_wait(&why(&mut snapshot(&[&files, &scheduler, &activities], &nodes, &apps)), "locality", &[]);
}

#[test]
fn the_schedulers_reply_alone_gives_a_cause_only_where_any_ask_would_meet_it() {
    let reply = |used: i64| {
        let usage = |pending| json!({"resourceUsagesByPartition": [{"partitionName": "", "used": size((used, 3, 0)), "amUsed": size((1, 1, 0)), "pending": size(pending)}]});
        let user =
            json!({"username": "ann", "numActiveApplications": 1, "userWeight": 0.5, "resources": usage((0, 0, 0))});
        let busy = json!({"queueName": "a", "capacity": 50, "maxCapacity": 50, "pendingContainers": 1, "resources": usage((16, 1, 0)), "users": {"user": [user]}});
        capacity_reply((32, 32, 0), &[busy, json!({"queueName": "b", "capacity": 50})])
    };
    assert_wait(&why(&mut run_all(&[&reply(16)], Options::default())), "queue-maximum", &[]);
    assert_wait(&why(&mut run_all(&[&reply(5)], Options::default())), "unknown", &["cluster/{nodes,apps"]);
}

#[test]
fn the_calculator_and_mixed_capacities_are_read_from_the_schedulers_reply() {
    let leaf = |name: &str, configured: Size, effective: Size| {
        let share = json!({"partitionName": "", "capacity": 25, "configuredMinResource": size(configured),
            "effectiveMinResource": size(effective), "effectiveMaxResource": size((32, 4, 0))});
        json!({"queueName": name, "userLimitFactor": 9, "capacities": {"queueCapacitiesByPartition": [share]}})
    };
    let scheduler = capacity_reply((32, 4, 0), &[leaf("a", (8, 1, 0), (8, 1, 0)), leaf("b", (0, 0, 0), (6, 1, 0))]);
    let apps = [asking(running(1, "a", "n1", 2, (2, 4, 0)), &[ask(1, (1, 3, 0))])];
    let mut run = snapshot(&[&scheduler], &[node("n1", (32, 4, 0), (2, 4, 0))], &apps);
    assert_wait(&why(&mut run), "no-node-fits", &["3 vcores"]);
    assert_eq!(serde_json::to_value(&run.final_state().queues[2].guarantee).unwrap()["memory-mb"], 6144);
}

#[test]
fn a_reservation_is_on_the_node_that_would_otherwise_serve_someone() {
    let files = settings("resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    let reserving = json!({"reservedMB": 2048, "reservedVCores": 4, "resourceInfo": null});
    let apps = [
        with(asking(running(1, "root.a", "n1", 2, (2, 6, 0)), &[ask(1, (2, 4, 0))]), reserving),
        asking(running(2, "root.b", "n2", 2, (4, 4, 0)), &[ask(1, (1, 1, 0))]),
    ];
    // The first has more memory free, but no vcore.
    let nodes = [node("n1", (16, 6, 0), (2, 6, 0)), node("n2", (16, 6, 0), (4, 4, 0))];
    assert_wait(&about(&mut snapshot(&[&files], &nodes, &apps), "job2"), "no-node-fits", &["n2", "reserved"]);
}

#[test]
fn vcores_do_not_tell_where_a_reservation_is_when_only_memory_counts() {
    let reserving = json!({"reservedMB": 2048, "reservedVCores": 1, "resourceInfo": null});
    let apps = [with(asking(running(1, "root.a", "n1", 7, (7, 7, 0)), &[ask(1, (2, 1, 0))]), reserving)];
    let nodes = [node("n1", (8, 2, 0), (4, 4, 0)), node("n2", (4, 8, 0), (3, 3, 0))];
    let [nodes, apps] = replies(&nodes, &apps);
    let state = run_all(&["until: 0", &settings(""), &nodes, &apps], Options::default()).final_state();
    assert_eq!(state.nodes.iter().map(|node| node.reserved_for.is_some()).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn where_both_am_limits_bind_the_cause_is_the_one_that_is_reported() {
    let nodes = [node("n1", (16, 8, 0), (1, 1, 0))];
    for (whose, reason) in [("Queue's", "queue-am-limit"), ("User's", "user-am-limit")] {
        let waiting = accepted(2, "root.a", (2, 1, 0), &at_am_limit(2048).replace("Queue's", whose));
        let mut run = snapshot(&[&settings("")], &nodes, &[running(1, "root.a", "n1", 1, (1, 1, 0)), waiting]);
        assert_wait(&why(&mut run), reason, &["1 GB + 2 GB"]);
    }
}

/// Those that have started, once the limit on running applications has gone from 1 to 2.
fn let_run(apps: &[Value]) -> Vec<String> {
    let allocations = |most: u32| {
        let leaves = ["a", "b", "c", "d"].map(|name| format!("<queue name='{name}'/>")).concat();
        format!("<allocations><queue name='root'><maxRunningApps>{most}</maxRunningApps>{leaves}</queue></allocations>")
    };
    let change = json!({"events": [{"at": 1, "refresh": {"files": {"fair-scheduler.xml": allocations(2)}}}]});
    let root = json!({"queueName": "root", "clusterResources": size((32, 32, 0)), "usedResources": size((1, 1, 0))});
    let scheduler = json!({"scheduler": {"schedulerInfo": {"rootQueue": root}}}).to_string();
    let apps = [&[running(1, "root.a", "n1", 1, (1, 1, 0))], apps].concat();
    let [nodes, apps] = replies(&[node("n1", (32, 32, 0), (1, 1, 0))], &apps);
    let run = run_all(&[&change.to_string(), &allocations(1), &scheduler, &nodes, &apps], Options::default());
    run.final_state().apps.into_iter().filter(|app| app.state == "RUNNING").map(|app| app.name).collect()
}

#[test]
fn the_fair_scheduler_lets_the_oldest_attempt_run_first() {
    let held_back = |number, queue| accepted(number, queue, (1, 1, 0), "");
    assert_eq!(let_run(&[held_back(2, "root.d"), held_back(3, "root.b"), held_back(4, "root.c")]), [id(1), id(2)]);
    for trace in [json!({"numAMContainerPreempted": 1}), json!({"memorySeconds": 4096})] {
        assert_eq!(let_run(&[with(held_back(2, "root.b"), trace), held_back(3, "root.c")]), [id(1), id(3)]);
    }
}

#[test]
fn the_fair_schedulers_reply_gives_am_sizes_and_limits_and_outranks_a_left_over_file() {
    let leaf = |name: &str, used: Size, more: Value| {
        with(
            json!({"queueName": name, "usedResources": size(used), "steadyFairResources": size((16, 0, 0)), "fairResources": size((16, 0, 0))}),
            more,
        )
    };
    let etl = leaf(
        "root.etl",
        (10, 3, 0),
        json!({"amUsedResources": size((2, 1, 0)), "amMaxResources": {"memory": 3277, "vCores": 4}}),
    );
    let capped =
        leaf("root.bi", (2, 2, 0), json!({"amUsedResources": size((1, 1, 0)), "maxResources": size((32, 2, 0))}));
    let root = leaf(
        "root",
        (12, 5, 0),
        json!({"clusterResources": size((32, 32, 0)), "childQueues": {"queue": [etl, capped]}}),
    );
    let scheduler = json!({"scheduler": {"schedulerInfo": {"rootQueue": root}}}).to_string();
    let without_usage = |app| with(app, json!({"resourceInfo": null}));
    let diagnostic = "Application is added to the scheduler and is not yet activated. (Resource request: <memory:2048, vCores:1> exceeds maximum AM resource allowed).";
    let apps = [
        without_usage(running(1, "root.etl", "n1", 3, (10, 3, 0))),
        without_usage(asking(running(2, "root.bi", "n1", 2, (2, 2, 0)), &[ask(1, (1, 1, 0))])),
        with(app(3, "root.etl", "ACCEPTED"), json!({"diagnostics": diagnostic})),
    ];
    let mut run = snapshot(&[&scheduler, &settings("")], &[node("n1", (32, 32, 0), (12, 5, 0))], &apps);
    assert_wait(&why(&mut run), "queue-am-limit", &["2 GB + 2 GB > AM limit 3277 MB (16 GB × 0.2"]);
    assert_wait(&about(&mut run, "job2"), "queue-maximum", &["maximum 2 vcores"]);
}

#[test]
fn no_workload_is_made_up_for_a_reply_that_lists_nothing_that_ran() {
    let never_ran = with(app(1, "a", "KILLED"), json!({"memorySeconds": 0, "finishedTime": 9_000_000}));
    for apps in [r#"{"apps": null}"#.to_owned(), replies(&[], &[never_ran])[1].clone()] {
        assert!(run_all(&[&settings(""), &apps], Options::default()).final_state().apps.is_empty());
    }
}

#[test]
fn a_saved_snapshot_opens_as_it_was() {
    let apps = [running(1, "a", "n1", 3, (7, 3, 0)), accepted(2, "a", (2, 1, 0), &at_am_limit(2048))];
    let run = snapshot(&[&settings("")], &[node("n1", (16, 8, 0), (7, 3, 0))], &apps);
    let written = yarnscope_import::write_scenario(&run.loaded().scenario);
    for text in [&run.loaded().text, &written] {
        let again = crate::run(text);
        assert_eq!(
            (again.final_state(), &again.loaded().scenario.snapshot),
            (run.final_state(), &run.loaded().scenario.snapshot)
        );
    }
}

#[test]
fn a_created_queue_keeps_its_share_while_it_is_idle() {
    let leaf = |name: &str| {
        let share = json!([{"partitionName": "", "effectiveMinResource": size((8, 4, 0))}]);
        json!({"queueName": name, "creationMethod": "dynamicFlexible", "resourcesUsed": size((if name == "ann" { 9 } else { 0 }, 2, 0)),
            "usedAMResource": size((i64::from(name == "ann"), 1, 0)), "capacities": {"queueCapacitiesByPartition": share}})
    };
    let parent = json!({"queueName": "a", "queues": {"queue": [leaf("bob"), leaf("ann")]}});
    let files = settings(
        "root.a.auto-queue-creation-v2.enabled=true root.a.auto-queue-creation-v2.leaf-template.user-limit-factor=1",
    );
    let apps = [asking(running(1, "root.a.ann", "n1", 2, (9, 2, 0)), &[ask(1, (1, 1, 0))])];
    let replies = replies(&[node("n1", (32, 16, 0), (9, 2, 0))], &apps);
    let mut run =
        run_all(&[&files, &capacity_reply((32, 16, 0), &[parent]), &replies[0], &replies[1]], Options::default());
    assert_wait(&why(&mut run), "user-limit", &["9 GB > limit 8 GB"]);
}
