//! What people have reported from real clusters: the cause must be named, and a fix must work when it is run afresh.

use super::*;

const DOMINANT: &str =
    "yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";

#[test]
fn one_job_at_a_time_on_three_nodes() {
    let text = "until: 1m
nodes: [{count: 3, memory: 8GB}]
apps: [{name: sqoop, count: 2, am: {memory: 2GB}, tasks: [{count: 1}]}]";
    let advice = advise(&Draft::new(text), &Goal::default()).unwrap();
    assert_eq!((advice.app.as_deref(), cause(&advice)), (Some("sqoop-2"), "queue-am-limit"));
    assert!(advice.cause.as_ref().unwrap().message.contains("2 GB + 2 GB > AM limit 3 GB"));
    // 24 GB × 0.13 rounds up to 4 GB; × 0.12 only to 3 GB.
    assert_eq!(offers(&advice)[0], "maximum-am-resource-percent=0.13");
    assert_eq!(app(&advice.fixes[0].text, "sqoop-2").containers, 2);
    assert_eq!(app(&edited(text, &[set(AM_PERCENT, "0.12")]), "sqoop-2").containers, 0);

    let nodes = Nodes { name: "n".into(), count: 3, memory_mb: 6144, vcores: 8, gpus: 0, label: None };
    let smaller_am = Edit::Resize { name: "sqoop".into(), group: None, memory_mb: 1024 };
    let the_writers =
        edited(text, &[Edit::Nodes(nodes), set("yarn.scheduler.minimum-allocation-mb", "2048"), smaller_am]);
    assert_eq!(cause(&super::advice(&the_writers, "sqoop-2")), "queue-am-limit");
}

#[test]
fn the_am_limit_on_a_label_ignores_idle_nodes_elsewhere() {
    let text = "until: 1m
nodes: [{name: idle, memory: 512GB}, {name: own, memory: 30GB, label: etl}]
conf:
  yarn.scheduler.minimum-allocation-mb: 512
  yarn.scheduler.capacity.root.accessible-node-labels.etl.capacity: 100
queues: {default: {capacity: 100, accessible-node-labels: etl, accessible-node-labels.etl.capacity: 100}}
apps: [{name: other, label: etl, am: {memory: 1536}}, {name: engine, label: etl, am: {memory: 2GB}}]";
    let advice = advice(text, "engine");
    assert!(advice.cause.as_ref().unwrap().message.contains("1.5 GB + 2 GB > AM limit 3 GB"), "{:?}", advice.cause);
    let raised = offer(&advice, "maximum-am-resource-percent=0.11");
    assert!(raised.changes[0].name.contains("accessible-node-labels.etl."));
    assert_eq!(app(&raised.text, "engine").state, "RUNNING");
    assert_eq!(app(&offer(&advice, "engine: AM memory, with overhead=1.5 GB").text, "engine-again").state, "RUNNING");
}

#[test]
fn no_node_manager_has_registered() {
    let advice = advice("nodes: []\napps: [{name: spark, tasks: [{count: 2}]}]", "spark");
    assert_eq!(cause(&advice), "no-nodes");
    assert_eq!(offers(&advice), ["nodes=1 (1 more, of 8 GB, 8 vcores)"]);
    assert_eq!((advice.fixes[0].apply_by, app(&advice.fixes[0].text, "spark").containers), (ApplyBy::Hardware, 3));
}

#[test]
fn one_user_stops_at_the_guarantee() {
    let text = "until: 1m
nodes: [{count: 10, memory: 10GB}]
queues: {default: {capacity: 90, maximum-capacity: 100}, dev: {capacity: 10}}
apps: [{name: job, tasks: [{count: 120}]}]";
    let advice = advice(text, "job");
    assert_eq!((cause(&advice), advice.before.containers), ("user-limit", 91));
    // 90 GB × 1.09 rounds up to 99 GB, and a user may pass the limit by one container.
    assert_eq!(offers(&advice)[0], "user-limit-factor=1.09");
    assert_eq!(app(&advice.fixes[0].text, "job").containers, 100);
    assert_eq!(advice.fixes[0].next.as_ref().unwrap().reason, "no-node-fits");
}

#[test]
fn activated_but_the_queues_own_applications_fill_the_cluster() {
    let text = "until: 2m
nodes: [{count: 2, memory: 50GB, vcores: 15}]
conf: {yarn.scheduler.minimum-allocation-mb: 512}
queues: {default: {capacity: 50, user-limit-factor: 10, maximum-am-resource-percent: 0.33}, other: {capacity: 50}}
apps:
  - {name: busy, am: {memory: 512}, tasks: [{count: 24, memory: 4GB}]}
  - {name: new, at: 1m, am: {memory: 4GB}}";
    assert_eq!(app(text, "busy").used["memory-mb"], 98816);
    let advice = advice(text, "new");
    assert_eq!(cause(&advice), "no-node-fits");
    assert_eq!(offers(&advice), ["new: AM memory, with overhead=2 GB", "nodes=3 (1 more, of 50 GB, 15 vcores)"]);
    assert!(advice.fixes.iter().all(|fix| run(&fix.text).apps.last().unwrap().state == "RUNNING"));
}

#[test]
fn several_vcores_are_requested_and_one_is_shown() {
    let text = "until: 10m\nnodes: [{memory: 778240, vcores: 96}]\napps: []\n";
    let job =
        Job { workers: 400, worker_memory_mb: 2048, worker_vcores: 4, duration_ms: None, ..Job::new(Template::Plain) };
    let booked = cost(&Draft::new(text), &job).unwrap();
    assert_eq!(booked.parts[1].granted_vcores, 1);
    assert!(booked.remarks[0].contains("DefaultResourceCalculator"));

    let (name, class) = DOMINANT.split_once(": ").unwrap();
    let dominant = edited(text, &[set(name, class)]);
    let booked = cost(&Draft::new(&dominant), &job).unwrap();
    assert_eq!((booked.parts[1].granted_vcores, booked.remarks.len()), (4, 0));
    // 380 and 24 such containers fit, one of which gives way to the AM.
    let containers = |text: &str| app(&edited(text, &[Edit::Submit(job.clone())]), "job").containers;
    assert_eq!([containers(text), containers(&dominant)], [380, 24]);
}

#[test]
fn two_spark_applications_of_22_gb_do_not_fit_in_48() {
    let text = "until: 1m\nnodes: [{memory: 48GB}]\nconf: {yarn.scheduler.maximum-allocation-mb: 24576}\napps: []\n";
    let job = Job { am_memory_mb: 4096, workers: 1, worker_memory_mb: 18432, ..Job::new(Template::Spark) };
    let cost = cost(&Draft::new(text), &job).unwrap();
    assert_eq!((cost.asked_mb, cost.granted_mb), (22 * 1024, 25 * 1024));
    assert_eq!(cost.parts[1].arithmetic, "18 GB + 1843 MB overhead, rounded up to 20 GB");

    let advice = advice(&edited(text, &[Edit::Submit(Job { copies: 2, ..job })]), "spark-2");
    assert_eq!(cause(&advice), "queue-am-limit");
    assert_eq!(offer(&advice, "maximum-am-resource-percent=0.19").next.as_ref().unwrap().reason, "no-node-fits");
    assert_eq!(offers(&advice)[0], "maximum-am-resource-percent=0.19 spark-2: executor memory, with overhead=18 GB");
    assert!(app(&advice.fixes[0].text, "spark-2-again").finished_ms.unwrap() < 160_000);
}

/// YARN-8379.
#[test]
fn preemption_only_restores_a_guarantee() {
    let text = "until: 15m
nodes: [{count: 10, memory: 10GB}]
conf: {yarn.resourcemanager.scheduler.monitor.enable: true, yarn.scheduler.capacity.user-limit-factor: 10}
queues: {a: {capacity: 30}, b: {capacity: 30}, c: {capacity: 40}}
apps:
  - {name: B, queue: b, tasks: [{count: 69}]}
  - {name: A, queue: a, at: 20s, tasks: [{count: 69}]}";
    assert_eq!((app(text, "A").containers, app(text, "B").preempted), (30, 0));
    let advice = advice(text, "A");
    assert_eq!(cause(&advice), "no-node-fits");
    let fix = &advice.fixes[0];
    // The switch alone does nothing: Hadoop forgets each mark after 30 s, long before its default wait of 300 s.
    assert_eq!(offers(&advice)[0], "enabled=true max-wait-before-kill=30000");
    assert!(fix.changes[0].name.contains("preemption-to-balance-queue-after-satisfied"));
    assert_eq!(app(&fix.text, "A").containers, 50);
    assert!(fix.losers[0].starts_with("B (user, root.b) loses"), "{:?}", fix.losers);
}

/// YARN-11073, which Hadoop 3.4 has fixed.
#[test]
fn a_queue_of_one_percent_is_not_preempted_on_an_idle_cluster() {
    let text = format!(
        "until: 5m
nodes: [{{count: 3, memory: 56GB, vcores: 16}}]
conf: {{yarn.resourcemanager.scheduler.monitor.enable: true, {DOMINANT}}}
queues: {{low: {{capacity: 1, user-limit-factor: 100}}, mid: {{capacity: 19}}, high: {{capacity: 80}}}}
apps: [{{name: hive, queue: low, tasks: [{{count: 20, memory: 4GB}}]}}]"
    );
    let (hive, advice) = (app(&text, "hive"), advice(&text, "hive"));
    assert_eq!((hive.containers, hive.preempted, advice.fixes.len()), (21, 0, 0));
}

/// YARN-11082, with a tenth of the label's figures.
#[test]
fn a_labelled_queue_with_memory_left_is_out_of_vcores() {
    let text = format!(
        "until: 2m
nodes: [{{name: rest, count: 2, memory: 8000GB, vcores: 1942}}, {{name: own, count: 2, memory: 334GB, vcores: 69, label: x}}]
conf: {{{DOMINANT}, yarn.scheduler.capacity.root.accessible-node-labels.x.capacity: 100}}
queues:
  a:
    capacity: 50
    user-limit-factor: 10
    accessible-node-labels.x.capacity: 50
    accessible-node-labels.x.maximum-capacity: 50
  b: {{capacity: 50, accessible-node-labels.x.capacity: 50}}
apps: [{{name: job, queue: a, label: x, tasks: [{{count: 40, memory: 5GB}}, {{count: 40, memory: 4GB, priority: 21}}]}}]"
    );
    let advice = advice(&text, "job");
    assert_eq!(cause(&advice), "queue-maximum");
    assert!(
        advice.cause.as_ref().unwrap().message.contains("69 vcores + 1 vcore > maximum 69 vcores"),
        "{:?}",
        advice.cause
    );
    assert_eq!(app(&offer(&advice, "maximum-capacity=59").text, "job").containers, 81);
}

#[test]
fn an_oozie_launcher_holds_the_only_room_for_an_am() {
    let text = edited("nodes: [{memory: 8GB}]\napps: []\n", &[Edit::Submit(Job::new(Template::OozieLauncher))]);
    let advice = advice(&text, "oozie-action");
    assert_eq!((cause(&advice), offers(&advice)[0].as_str()), ("queue-am-limit", "maximum-am-resource-percent=0.38"));
    assert!(run(&advice.fixes[0].text).apps.iter().all(|app| app.state == "FINISHED"));
}

#[test]
fn max_am_share_makes_no_exception_for_the_first_am() {
    let text = "nodes: [{memory: 3GB}]
files:
  fair-scheduler.xml: |
    <allocations>
      <queue name=\"q\"/>
    </allocations>
apps: [{name: job, queue: q, am: {memory: 2GB}}]";
    let advice = advice(text, "job");
    assert_eq!((cause(&advice), offers(&advice)[0].as_str()), ("queue-am-limit", "maxAMShare=0.67"));
    assert_eq!(
        (advice.fixes[0].apply_by, app(&advice.fixes[0].text, "job").state.as_str()),
        (ApplyBy::Refresh, "RUNNING")
    );
}
