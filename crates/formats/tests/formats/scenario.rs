//! The scenario format.

use yarnscope_core::behaviour::AmProtection;
use yarnscope_core::config::ConfiguredState;
use yarnscope_core::{AppId, NodeId, PartitionId, Resource};
use yarnscope_formats::{
    Anchor, Claim, Loaded, Options, Severity, Subject, Times, Value, VariantKind, load, parse_size, parse_time,
};
use yarnscope_sim::{Action, Arrival};

use crate::{failed, finding, loaded, sample, sources};

fn variant(texts: &[&str], name: &str) -> Loaded {
    load(&sources(texts), &Options { variant: Some(name.into()), ..Options::default() }).unwrap()
}

#[test]
fn sizes_are_binary_and_bare_times_are_seconds() {
    assert_eq!(
        ["512MB", "2GB", "2 GiB", "2g", "1.5G", "300"].map(|text| parse_size(text).unwrap()),
        [512, 2048, 2048, 2048, 1536, 300]
    );
    assert_eq!(
        ["250ms", "10.5s", "5m", "2h", "0.3"].map(|text| parse_time(text).unwrap()),
        [250, 10_500, 300_000, 7_200_000, 300]
    );
    assert!(["-1", "1,5GB", "2 bananas", "99999999TB", "0.5", ""].iter().all(|text| parse_size(text).is_err()));
    assert!(["-1s", "0.1ms", "1e9", "9999999h"].iter().all(|text| parse_time(text).is_err()));
}

#[test]
fn names_become_ids() {
    let scenario = loaded(&[sample!("everything.yaml")]).scenario;
    assert_eq!(scenario.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["n1", "n2", "big", "late"]);
    assert_eq!(
        (scenario.nodes[2].capacity, scenario.nodes[2].partition),
        (Resource([65_536, 16, 6, 0, 0, 0]), PartitionId(1))
    );
    assert!(scenario.nodes[3].joins_later && !scenario.config.partitions[1].exclusive);
    let launched = [0, 1].map(|app| Arrival::LaunchedBy(AppId(app)));
    let arrivals = [
        Arrival::At(1000),
        Arrival::At(6000),
        launched[0],
        launched[1],
        Arrival::AtStart { stage: yarnscope_core::Stage::Registered, am_node: None },
    ];
    assert_eq!(scenario.apps.iter().map(|app| app.arrival).collect::<Vec<_>>(), arrivals);
    let reduce = &scenario.apps[1].groups[1];
    assert_eq!(
        (&reduce.after[..], reduce.delay, reduce.size, reduce.duration),
        (&[0][..], 2000, Resource::new(512, 1), Some(5000))
    );
    let actions: Vec<&Action> = scenario.events.iter().map(|event| &event.action).collect();
    let lost = Action::LoseNodes { nodes: vec![NodeId(2)], at_once: true };
    assert_eq!(actions[3..], [&lost, &Action::KillApp(AppId(0)), &Action::KillApp(AppId(1))]);
}

#[test]
fn what_a_scenario_implies_is_spelled_out_for_hadoop() {
    let config = loaded(&[sample!("everything.yaml")]).scenario.config.clone();
    assert_eq!(config.properties["yarn.resource-types"], "yarn.io/gpu");
    assert_eq!(config.properties["yarn.node-labels.enabled"], "true");
    assert_eq!(config.properties["yarn.scheduler.capacity.root.queues"], "etl,adhoc");
    assert!(!config.properties.contains_key("yarn.scheduler.capacity.root.default.capacity"));
}

#[test]
fn refreshes_build_on_each_other_in_order_of_time() {
    let scenario = loaded(&[sample!("everything.yaml")]).scenario;
    let Action::Refresh(second) = &scenario.events[1].action else { panic!("{:?}", scenario.events) };
    let etl = &second.capacity().unwrap().root.children[0];
    assert_eq!((etl.state, etl.priority), (Some(ConfiguredState::Stopped), 2));
}

#[test]
fn a_refresh_does_not_read_what_hadoop_reads_only_at_start_up() {
    let loaded = loaded(&["nodes: [{name: n1, memory: 8GB}]
files: {fair-scheduler.xml: <allocations/>}
events:
  - {at: 1s, set: {yarn.scheduler.fair.preemption: true}}
  - {at: 2s, set: {yarn.scheduler.minimum-allocation-mb: 2048, yarn.scheduler.maximum-allocation-mb: 4096}}
apps: [{name: J}]"]);
    assert_eq!(finding(&loaded.diagnostics, Severity::Warning, "fair.preemption` has no effect"), 4);
    assert_eq!(finding(&loaded.diagnostics, Severity::Warning, "minimum-allocation-mb` has no effect"), 5);
    let Action::Refresh(config) = &loaded.scenario.events[1].action else { panic!("no refresh") };
    assert_eq!((config.minimum_allocation.memory(), config.maximum_allocation.memory()), (1024, 4096));
}

#[test]
fn variants_merge_nodes_by_name_and_replace_events() {
    let idea = variant(&[sample!("everything.yaml")], "idea");
    assert_eq!(
        idea.scenario.nodes.iter().map(|node| node.capacity.memory()).collect::<Vec<_>>(),
        [8192, 8192, 8192, 65_536]
    );
    assert_eq!(idea.scenario.events, []);
    assert!(
        matches!(idea.scenario.config.behaviour.am_protection, AmProtection::Quota(quota) if quota.memory() == 3072)
    );
    let listed: Vec<_> = idea.variants.iter().map(|variant| (variant.label.as_str(), variant.kind)).collect();
    assert_eq!(listed, [("before", VariantKind::OldRelease), ("An idea", VariantKind::Proposal)]);
}

#[test]
fn notes_and_expectations_follow_the_variant() {
    let (base, before) = (loaded(&[sample!("everything.yaml")]), variant(&[sample!("everything.yaml")], "before"));
    assert_eq!(
        [base.notes.len(), base.expectations.len(), before.notes.len(), before.expectations.len()],
        [1, 2, 2, 1]
    );
    assert!(matches!(before.notes[1].anchor, Anchor::Event { nth: 2, .. }));
    assert!(matches!(base.expectations[1].claim, Claim::Violation { times: Times::Exactly(0), .. }));
    let Claim::State { subject, fields } = &base.expectations[0].claim else { panic!("{:?}", base.expectations) };
    assert_eq!(*subject, Subject::App("J-1".into()));
    let used = Value::Object(vec![("memory-mb".into(), Value::Number(6144.0))]);
    let values: Vec<Value> = fields.iter().map(|(_, value)| value.clone()).collect();
    assert_eq!(values, [Value::Text("RUNNING".into()), used, Value::Number(1000.0), Value::Null]);
}

#[test]
fn values_keep_their_source_text() {
    let text = "nodes: []\napps: []\nqueues: {a: {capacity: [memory=4096,vcores=4], user-limit-factor: 1.50}}";
    let config = loaded(&[text]).scenario.config.clone();
    assert_eq!(config.properties["yarn.scheduler.capacity.root.a.capacity"], "[memory=4096,vcores=4]");
    assert_eq!(config.properties["yarn.scheduler.capacity.root.a.user-limit-factor"], "1.50");
}

#[test]
fn json_flow_yaml_and_aliases_say_the_same() {
    let plain = loaded(&["nodes:\n- {name: a, memory: 8GB}\n- {name: b, memory: 8GB}\napps: []"]).scenario;
    for other in [
        "{\n\t\"nodes\": [{\"name\": \"a\", \"memory\": 8192}, {\"name\": \"b\", \"memory\": \"8g\"}],\n\t\"apps\": []\n}",
        "{nodes: [&a {name: a, memory: 8GB}, {<<: *a, name: b}], apps: []}",
    ] {
        assert_eq!(loaded(&[other]).scenario, plain);
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (third_line, message) in [
        ("untill: 5s", "did you mean `until`?"),
        ("version: 2", "needs a later yarnscope"),
        ("apps: []", "appears twice"),
        ("until: soon", "not a time"),
        ("queues: {a: {capactiy: 100}}", "did you mean `capacity`?"),
        ("behaviour: {am-protection: am-flags}", "did you mean `am-flag`?"),
        ("variants: {v: {apps: [{name: J, queu: a}]}}", "did you mean `queue`?"),
        ("events: [{at: 1s, kill-app: K}]", "no application named `K`"),
        ("events: [{at: 1s}]", "an event needs one of"),
        ("events: [{at: 1s, kill-app: J, at-once: true}]", "does not go with"),
        ("events: [{at: 1s, add-node: {name: n, memory: 1GB}}]", "two nodes are named"),
        ("conf: {yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 0}", "at least 1 ms"),
        ("expect: [{app: J}]", "asserts nothing"),
        ("expect: [{app: J, state: NEW, variant: v}]", "no variant named"),
        ("ticket: 'javascript:alert(1)'", "not an Apache ticket id"),
        ("title: [", "not valid YAML"),
    ] {
        let error = failed(&[&format!("nodes: [{{memory: 8GB}}]\napps: [{{name: J}}]\n{third_line}")]);
        assert!((3..=4).contains(&finding(&error.diagnostics, Severity::Malformed, message)), "{error}");
    }
    for (app, message) in [
        ("{name: J, launched-by: J}", "in a circle"),
        ("{tasks: [{name: a, after: b}, {name: b, after: a}]}", "in a circle"),
        ("{tasks: [{count: 1, held: 2}]}", "`held` is part of `count`"),
        ("{tasks: [{count: -1}]}", "a whole number from 0"),
        ("{at: 5s, running: true}", "one way only"),
        ("{am: {memory:2GB}}", "put a space after"),
        ("{count: 600000}", "the limit is 500000 applications"),
    ] {
        assert_eq!(
            finding(&failed(&[&format!("nodes: []\napps: [{app}]")]).diagnostics, Severity::Malformed, message),
            2
        );
    }
}

#[test]
fn an_inline_file_is_reported_at_its_line_in_the_scenario() {
    let text = "nodes: []\napps: []\nfiles:\n  a.xml: |\n\n    <configuration>\n    <property><name>yarn.scheduler.minimum-allocation-mb</name><value>x</value></property>\n    </configuration>\n";
    assert_eq!(finding(&failed(&[text]).diagnostics, Severity::Refused, "not a whole number"), 7);
}

#[test]
fn an_application_for_an_unknown_queue_is_warned_of() {
    let scenario =
        |queue: &str| format!("nodes: []\nqueues: {{etl: {{capacity: 100}}}}\napps:\n  - {{queue: {queue}}}");
    assert_eq!(finding(&loaded(&[&scenario("ETL")]).diagnostics, Severity::Warning, "no queue `ETL`"), 4);
    assert_eq!(finding(&loaded(&[&scenario("etl\u{a0}x")]).diagnostics, Severity::Warning, "`etl<U+00A0>x`"), 4);
    assert_eq!(loaded(&[&scenario("etl")]).diagnostics, []);
}

#[test]
fn a_label_on_which_the_queue_has_no_capacity_gets_a_warning() {
    let run = loaded(&["nodes: [{memory: 8GB, label: ssd}]\napps:\n  - {label: ssd}"]);
    assert_eq!(finding(&run.diagnostics, Severity::Warning, "root.default has no capacity on this label"), 3);
}

#[test]
fn anything_but_one_scenario_is_refused() {
    let (scenario, xml) = ("nodes: []\napps: []", "<configuration/>");
    for texts in [&[xml][..], &[scenario, xml]] {
        finding(&failed(texts).diagnostics, Severity::Malformed, "scenarios only");
    }
    let lines = format!("{scenario}\nfiles: {{site: yarn.scheduler.minimum-allocation-mb=512}}");
    assert_eq!(finding(&failed(&[&lines]).diagnostics, Severity::Malformed, "configuration files only"), 3);
}
