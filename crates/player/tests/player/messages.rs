//! Messages that are pasted alone.

use yarnscope_formats::{Options, Source};
use yarnscope_import::load;

use crate::{assert_wait, run, run_all, why};

fn inactive(whose: &str, partition: &str, [request, limit, used]: [&str; 3]) -> String {
    format!(
        "[Mon Jan 05 08:00:00 +0000 2026] Application is added to the scheduler and is not yet activated. {whose}'s AM resource \
         limit exceeded.  Details : AM Partition = {partition}; AM Resource Request = <{request}>; Queue Resource Limit for AM = \
         <{limit}>; User AM Resource Limit of the queue = <{limit}>; Queue AM Resource Usage = <{used}>; "
    )
}

fn at_queue_limit(figures: [&str; 3]) -> String {
    inactive("Queue", "<DEFAULT_PARTITION>", figures)
}

fn activated(remark: &str, [used, maximum]: [&str; 2], rest: &str) -> String {
    format!(
        "Application is Activated, waiting for resources to be assigned for AM. {remark} Details : AM Partition = \
         <DEFAULT_PARTITION> ; Partition Resource = <memory:81920, vCores:40> ; Queue's Absolute capacity = 25.0 % ; \
         Queue's Absolute used capacity = {used} % ; Queue's Absolute max capacity = {maximum} % ; {rest}"
    )
}

const SMALL_AMS: [&str; 3] = ["memory:1408, vCores:1", "memory:3200, vCores:1", "memory:2816, vCores:2"];

#[test]
fn an_am_limit_gets_its_own_arithmetic_in_the_type_that_binds() {
    for (figures, words) in [
        (SMALL_AMS, "The limit must reach 4,224 MB, 1.32 times the present setting"),
        (["memory:1024, vCores:1", "memory:2048, vCores:1", "memory:9216, vCores:1"], "10,240 MB, 5 times"),
        (["memory:1024, vCores:2", "memory:9000, vCores:4", "memory:2048, vCores:4"], "6 vcores, 1.5 times"),
        (
            [
                "memory:1, vCores:1, yarn.io/gpu: 1",
                "memory:9, vCores:9, yarn.io/gpu: 2",
                "memory:1, vCores:1, yarn.io/gpu: 2",
            ],
            "3 GPUs",
        ),
        (
            ["memory:2048, max memory:8192, vCores:1, max vCores:4", "memory:3072, vCores:1", "memory:2048, vCores:1"],
            "4,096 MB",
        ),
    ] {
        let mut run = run(&at_queue_limit(figures));
        assert_wait(&why(&mut run), "queue-am-limit", &[words, "maximum-am-resource-percent", "curl"]);
        assert_eq!(run.final_state().apps.len(), 1, "nothing stands in for the other applications");
    }
    assert_wait(&why(&mut run(&inactive("User", "ssd", SMALL_AMS))), "user-am-limit", &["user-limit-factor"]);
}

#[test]
fn a_value_is_given_only_where_the_present_one_is_known() {
    let log = format!("INFO Client:\n\t diagnostics: {}\n\t queue: etl\n\t user: kim", at_queue_limit(SMALL_AMS));
    let alone = why(&mut run(&log));
    assert_wait(&alone, "queue-am-limit", &["root.etl.maximum-am-resource-percent", "submitted by kim"]);
    assert!(!alone.wait.unwrap().message.contains("0.1"));
    let settings = "yarn.scheduler.capacity.root.queues=etl\nyarn.scheduler.capacity.root.etl.capacity=100\n\
                    yarn.scheduler.capacity.root.default.capacity=0\nyarn.scheduler.capacity.maximum-am-resource-percent=0.5";
    assert_wait(&why(&mut run_all(&[&log, settings], Options::default())), "queue-am-limit", &["from 0.5 to 0.66"]);
}

#[test]
fn a_limit_of_zero_points_to_the_capacity_on_the_label() {
    let text = inactive("Queue", "ssd", ["memory:1024, vCores:1", "memory:0, vCores:0", "memory:1024, vCores:1"]);
    assert_wait(
        &why(&mut run(&text)),
        "queue-am-limit",
        &["no capacity on the label ssd, or no node", "labels.ssd.capacity"],
    );
}

#[test]
fn an_activated_application_gets_no_more_of_a_cause_than_the_figures_show() {
    let vcores = "Queue's used capacity (absolute resource) = <memory:8192, vCores:40> ; Queue's max capacity (absolute \
                  resource) = <memory:81920, vCores:40> ;";
    for (text, reason, words) in [
        (
            activated("User capacity has reached its maximum limit.", ["30.0", "100.0"], ""),
            "user-limit",
            "user-limit-factor",
        ),
        (activated("", ["50.0", "50.0"], ""), "queue-maximum", "maximum-capacity"),
        (activated("", ["100.0", "100.0"], vcores), "no-node-fits", "40 vcores of its maximum of 40 vcores"),
        (activated("", ["47.5", "50.0"], ""), "unknown", "leaves 2,048 MB"),
        (activated("", ["1.25E-3", "1.0"], ""), "unknown", "holds 1 MB"),
    ] {
        assert_wait(&why(&mut run(&text)), reason, &[words]);
    }
}

#[test]
fn every_other_message_gets_its_cause_and_a_next_step() {
    let added = "Application is added to the scheduler and is not yet activated.";
    let fair = |why: &str| format!("{added}  (Resource request: <memory:3072, vCores:1> exceeds {why}");
    for (text, reason, words) in [
        (fair("maximum AM resource allowed)."), "queue-am-limit", "AM of 3 GB would take the queue's AMs past maxAMShare"),
        (fair("current queue or its parents maximum resource allowed)."), "queue-maximum", "maxResources"),
        (fair("the available resources of the node and the request is reserved)"), "no-node-fits", "lack the room"),
        (format!("{added} The queue \"root.bi\" has reached the maximum limit of runnable applications."), "max-running-apps", "root.bi.maxRunningApps"),
        (format!("{added} Skipping AM assignment as cluster resource is empty."), "no-nodes", "yarn node -list"),
        ("INFO Client: Requesting a new application from cluster with 0 NodeManagers".into(), "no-nodes", "yarn node -list"),
        ("AM container is launched, waiting for AM container to Register with RM".into(), "am-not-registered", "yarn logs"),
        ("Application application_1_0002 submitted by user al to unknown queue: x".into(), "rejected", "leaf queue"),
        (
            "Cannot allocate containers as requested resource is greater than maximum allowed allocation. Requested resource \
             type=[vcores], Requested resource=<memory:1024, vCores:6>, maximum allowed allocation=<memory:8192, vCores:2>, \
             please note that it might be less than configured maximum allocation=<memory:8192, vCores:8>".into(),
            "ask-refused",
            "yarn.nodemanager.resource.cpu-vcores",
        ),
        (
            "Required executor memory (8192), overhead (819 MB), and PySpark memory (0 MB) is above the max threshold (8192 MB) of this cluster!".into(),
            "ask-refused",
            "9,011 MB in one container, and the most allowed is 8,192 MB",
        ),
    ] {
        assert_wait(&why(&mut run(&text)), reason, &[words]);
    }
}

#[test]
fn what_is_about_no_application_is_answered_as_an_error() {
    for (text, words) in [
        ("refreshQueues: Failed to re-init queues : root.x is not yet in stopped state.", "Set its state to STOPPED"),
        (
            "Application is added to the scheduler and is not yet activated. Queue's AM resource limit exceeded.",
            "cut short",
        ),
    ] {
        let error = load(&[Source::new("pasted", text)], &Options::default()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
