//! What is made of an operator's files.

use yarnscope_view::Severity;

use super::*;

fn scheduler(properties: &[(&str, &str)]) -> File {
    let property = |(name, value): &(&str, &str)| {
        format!("<property><name>yarn.scheduler.capacity.{name}</name><value>{value}</value></property>\n")
    };
    file(
        "capacity-scheduler.xml",
        &format!("<configuration>\n{}</configuration>", String::from_iter(properties.iter().map(property))),
    )
}

const ONE_QUEUE: [(&str, &str); 2] = [("root.queues", "default"), ("root.default.capacity", "100")];
const PRESENT: &str = "\
until: 20s
nodes: [{memory: 16GB}]
conf:
  yarn.scheduler.capacity.maximum-am-resource-percent: 0.25
  yarn.scheduler.minimum-allocation-mb: 2048
apps: [{name: J, count: 6}]
";

/// How many of the applications run beside each other under these files.
fn running_under(files: &[File]) -> usize {
    let text = reconfigure(&Draft::new(PRESENT), files).unwrap();
    run(&text).apps.iter().filter(|app| app.state == "RUNNING").count()
}

#[test]
fn another_configuration_replaces_only_what_it_speaks_of() {
    assert_eq!(running_under(&[]), 2);
    assert_eq!(running_under(&[file("half", "yarn.scheduler.capacity.maximum-am-resource-percent=0.5")]), 4);
    // A whole scheduler file that is silent on the share for AMs has Hadoop's tenth.
    assert_eq!(running_under(&[scheduler(&ONE_QUEUE)]), 1);
    let fair = "<allocations><queue name='default'><maxRunningApps>3</maxRunningApps></queue></allocations>";
    assert_eq!(running_under(&[file("fair.xml", fair)]), 3);
    assert_eq!(running_under(&[file("other.yaml", "until: 9s\nnodes: [{memory: 64GB}]\napps: [{count: 5}]")]), 5);
}

#[test]
fn a_review_names_lines_of_the_files_and_what_was_guessed() {
    let review = review(&[scheduler(&[ONE_QUEUE[0], ONE_QUEUE[1], ("root.default.user-limit-facter", "2")])]);
    assert_eq!(review.readings[0].1, "Hadoop configuration: 3 properties, 3 about scheduling");
    let places: Vec<_> = review.problems.iter().map(|problem| (problem.severity, problem.line)).collect();
    assert_eq!(places, [(Severity::Warning, Some(4))]);
    assert!(review.assumptions.iter().any(|assumption| assumption.contains("cluster is made up")));
}

#[test]
fn a_made_up_workload_is_removed_with_its_assumption_and_events() {
    let text = open(None, &[scheduler(&ONE_QUEUE)]).unwrap();
    let kill = Edit::Event { at_ms: 5000, action: Action::KillApp { app: run(&text).apps[0].name.clone() } };
    let emptied = edited(&edited(&text, &[kill]), &[Edit::RemoveAllApps]);
    assert!(text.contains("workload is made up") && !emptied.contains("workload is made up"), "{emptied}");
    let names = run(&edited(&emptied, &[Edit::Submit(Job::new(Template::Spark))])).apps.into_iter().map(|app| app.name);
    assert_eq!(Vec::from_iter(names), ["spark"]);
}

#[test]
fn an_export_is_in_the_encoding_that_it_declares() {
    let bytes = |text: &str| Exported { name: "a.xml".into(), text: text.into(), is_snippet: false }.bytes();
    assert_eq!(bytes("<?xml version='1.0' encoding='utf-16'?><a/>")[..4], [0xff, 0xfe, b'<', 0]);
    assert_eq!(bytes("<?xml version='1.0'?><!-- UTF-16 -->")[..2], *b"<?");
}
