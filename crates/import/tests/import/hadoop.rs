//! Properties are read, refused and ignored as Hadoop 3.4 does it.

use yarnscope_core::config::{AutoCreateStyle, Capacity, MappingAction, MappingFallback, MappingMatch};
use yarnscope_core::{Config, Resource};
use yarnscope_formats::{Severity, Source};
use yarnscope_import::{check, load};

use crate::{failed, finding, loaded, queue, sample, sources};

/// One property a line from words such as `root.queues=a,b`, where `~` stands for a space.
fn xml(properties: &str) -> String {
    let element = |property: &str| {
        let (name, value) = property.split_once('=').unwrap();
        let prefix = if name.starts_with("yarn.") { "" } else { "yarn.scheduler.capacity." };
        format!("<property><name>{prefix}{name}</name><value>{}</value></property>", value.replace('~', " "))
    };
    format!(
        "<configuration>{}</configuration>",
        properties.split_whitespace().map(element).collect::<Vec<_>>().join("\n")
    )
}

const HALVES: &str = "root.queues=a,b root.a.capacity=50 root.b.capacity=50";

/// The first of `properties` is on line 4.
fn halves(properties: &str) -> String {
    xml(&format!("{HALVES} {properties}"))
}

#[test]
fn the_tables_defaults_are_the_cores() {
    let read = loaded(&["nodes: []\napps: []"]).scenario.config.clone();
    let default = Config::default();
    assert_eq!(read.scheduler, default.scheduler);
    assert_eq!(
        (read.minimum_allocation, read.maximum_allocation),
        (default.minimum_allocation, default.maximum_allocation)
    );
}

#[test]
fn refuses_what_hadoop_refuses() {
    for (properties, line, reason) in [
        ("root.b.capacity=40", 4, "add up to 90, not 100 (a 50, b 40)"),
        ("root.b.capacity=50.06", 4, "add up to 100.06"),
        ("root.b.capacity=101", 4, "illegal capacity of 101"),
        ("root.b.capacity=50%", 4, "leave out the % sign"),
        ("root.b.capacity=1w", 1, "mix percentages, weights and amounts"),
        ("root.a.capacity=1w~ root.b.capacity=1w", 4, "leave out the space"),
        ("root.a.capacity=10001w root.b.capacity=1w", 4, "illegal weight"),
        ("root.a.queues=x", 4, "add up to 0, but the parent has 50"),
        ("root.a.queues=x root.a.x.capacity=[memory=1024]", 4, "must all use amounts"),
        ("root.a.ordering-policy=utilization", 4, "a leaf queue takes `fifo` or `fair`"),
        ("root.a.state=running~", 4, "neither RUNNING nor STOPPED"),
        ("root.state=STOPPED root.a.state=RUNNING", 5, "cannot be STOPPED"),
        ("root.a.accessible-node-labels.gpu.capacity=60", 4, "on the label `gpu` add up to 60"),
        ("root.a.accessible-node-labels.gpu=60", 4, "stops at the label"),
        ("root.a.accessible-node-labels=x root.a.default-node-label-expression=y", 5, "no access to the label `y`"),
        ("root.a.maximum-allocation-mb=9000", 4, "cannot be larger than the cluster's, 8192"),
        ("root.a.user-settings.ann.weight=2", 4, "between 0 and 1"),
        ("root.a.user-limit-factor=two", 4, "not a number"),
        ("maximum-applications=1.5", 4, "not a whole number"),
        ("resource-calculator=DominantResourceCalculator", 4, "util.resource.DominantResourceCalculator`?"),
        ("queue-mappings=u:ann", 4, "illegal queue mapping"),
        ("queue-mappings=u:ann:c", 4, "there is no queue `c`"),
        ("queue-mappings=u:%user:a.%user", 4, "is a leaf"),
        ("multi-node-sorting.policy=default", 4, "has no class"),
        ("yarn.resource-types=yarn.io/gpu", 4, "counts only memory"),
        ("yarn.resource-types=vcores", 4, "re-define mandatory resource"),
        ("yarn.scheduler.minimum-allocation-mb=0", 4, "must lie between 1 and"),
        ("root.a.priority=${yarn.x} yarn.x=${yarn.y} yarn.y=${yarn.x}", 4, "never stop expanding"),
    ] {
        let name = if properties.starts_with("yarn.") { "yarn-site.xml" } else { "capacity-scheduler.xml" };
        let checked = check(&[Source::new(name, halves(properties))]);
        assert_eq!(finding(&checked.diagnostics, Severity::Refused, reason), line, "{properties}");
    }
}

#[test]
fn accepts_what_hadoop_accepts() {
    for properties in [
        "root.b.capacity=50.04",
        "root.b.capacity=~50f~",
        "root.a.capacity=2w root.b.capacity=0w",
        "root.a.queues=x root.a.allow-zero-capacity-sum=true",
        "root.state=STOPPED",
        "root.a.maximum-capacity=-1",
        "maximum-applications=0x10",
        "root.a.auto-create-child-queue.enabled=true queue-mappings=u:%user:a.%user,g:x:b,u:y:%primary_group",
    ] {
        let checked = check(&sources(&[&halves(properties)]));
        assert!(!checked.worst_severity().is_some_and(Severity::is_error), "{properties}: {:?}", checked.diagnostics);
    }
}

#[test]
fn names_what_hadoop_ignores_and_what_is_not_modelled() {
    for (properties, warning) in [
        ("root.a.maximum-capactiy=60", "did you mean `maximum-capacity`?"),
        ("a.user-limit-factor=2", "lacks `root.`"),
        ("root.c.capacity=10", "`root.queues` does not list it"),
        ("root.user-limit-factor=2", "leaves do not inherit"),
        ("root.a.priority=1 root.a.priority=2", "takes the last: `2` on line 5"),
        ("root.a.disable_preemption=yes", "not true or false"),
        (
            "yarn.resourcemanager.scheduler.monitor.enabled=true",
            "did you mean `yarn.resourcemanager.scheduler.monitor.enable`?",
        ),
        ("root.a.maximum-application-lifetime=60", "maximum-application-lifetime` is not modelled"),
        ("root.a.maximum-am-resource-percent=20", "this means 2000%"),
    ] {
        assert_eq!(finding(&loaded(&[&halves(properties)]).diagnostics, Severity::Warning, warning), 4, "{properties}");
    }
    finding(&loaded(&[&halves("schedule-asynchronously.enable=true")]).diagnostics, Severity::Warning, "approximated");
    assert_eq!(loaded(&[&halves("root.a.maximum-application-lifetime=-1")]).diagnostics, []);
}

#[test]
fn reports_every_refusal_at_once() {
    let error = failed(&[&halves("root.a.capacity=10 root.b.state=OPEN queue-mappings=x")]);
    assert_eq!(error.diagnostics.iter().filter(|found| found.severity == Severity::Refused).count(), 3);
    assert!(!error.is_malformed());
}

#[test]
fn a_run_leaves_out_a_refused_setting_whose_intent_is_plain() {
    for refused in ["root.ordering-policy=fair", "root.accessible-node-labels.default.capacity=-1"] {
        let file = halves(refused);
        assert_eq!(check(&sources(&[&file])).worst_severity(), Some(Severity::Refused));
        let run = loaded(&[&file]);
        assert_eq!(finding(&run.diagnostics, Severity::Warning, "Hadoop would not start"), 4);
        assert_eq!(run.scenario.config.properties.len(), 3, "real Hadoop must be able to load these");
    }
}

#[test]
fn inherits_only_what_hadoop_does() {
    let run = loaded(&[&halves(
        "root.a.queues=x root.a.x.capacity=100 root.a.user-limit-factor=3 root.a.disable_preemption=true \
         root.a.maximum-allocation-mb=2048 root.a.user-settings.ann.weight=0.5 maximum-am-resource-percent=0.3",
    )]);
    let leaf = queue(&run, "a.x");
    assert_eq!((leaf.user_limit_factor, leaf.max_am_fraction, leaf.user_weights["ann"]), (1.0, 0.3, 0.5));
    assert_eq!((leaf.preemption_disabled, leaf.maximum_allocation), (true, Some(Resource::new(2048, 4))));
    assert_eq!(queue(&run, "b").maximum_allocation, None);
}

#[test]
fn amounts_take_units_and_the_parents_maximum() {
    let run = loaded(&[&xml(
        "root.queues=a root.a.capacity=[memory=4Gi,vcores=4] root.a.maximum-capacity=[memory=10G,vcores=8] \
         root.a.queues=x root.a.x.capacity=[memory=2048,vcores=2]",
    )]);
    assert_eq!(queue(&run, "a").capacities[""].capacity, Capacity::Amounts(Resource::new(4096, 4)));
    assert_eq!(queue(&run, "a.x").capacities[""].maximum_amounts, Resource::new(9536, 8), "G is decimal");
}

#[test]
fn flexible_templates_go_from_the_particular_to_the_general() {
    let run = loaded(&[&xml("root.queues=a root.a.capacity=1w root.a.auto-queue-creation-v2.enabled=true \
         root.a.auto-queue-creation-v2.template.capacity=2w root.a.auto-queue-creation-v2.leaf-template.capacity=3w \
         root.a.*.auto-queue-creation-v2.leaf-template.user-limit-factor=4 root.a.ann.capacity=5w")]);
    let auto = queue(&run, "a").auto_create.as_ref().unwrap();
    let AutoCreateStyle::Flexible { parent: Some(parent) } = &auto.style else { panic!("{auto:?}") };
    let below = &parent.auto_create.as_ref().unwrap().leaf;
    let weights = [&auto.leaf, parent, below, &auto.named_leaves[0]].map(|queue| queue.capacities[""].capacity);
    assert_eq!(weights, [3.0, 2.0, 1.0, 5.0].map(Capacity::Weight));
    assert_eq!((auto.leaf.user_limit_factor, auto.leaf.max_am_fraction, below.user_limit_factor), (-1.0, 1.0, 4.0));
    assert_eq!(run.diagnostics, []);
}

#[test]
fn reads_json_mapping_rules() {
    let rules = r#"{"rules":[{"type":"group","matches":"ops","policy":"user","parentQueue":"root","create":false,"fallbackResult":"reject"}]}"#;
    let run = loaded(&[&halves(&format!("mapping-rule-format=json mapping-rule-json={rules}"))]);
    let rule = &run.scenario.config.capacity().unwrap().mappings[0];
    assert_eq!((&rule.matches, rule.fallback), (&MappingMatch::Group("ops".into()), MappingFallback::Reject));
    assert_eq!(rule.action, MappingAction::Place { path: "root.%user".into(), create: false });
}

#[test]
fn a_final_value_holds_and_an_empty_one_changes_nothing() {
    let site = r#"<configuration><property name="yarn.scheduler.capacity.root.a.priority" value="7" final="true"/>
        <property name="yarn.cluster.max-application-priority" value="9"/></configuration>"#;
    let run = loaded(&[&halves("root.a.priority=1 yarn.cluster.max-application-priority="), site]);
    assert_eq!((queue(&run, "a").priority, run.scenario.config.max_application_priority), (7, 9));
    assert_eq!(finding(&run.diagnostics, Severity::Warning, "is final at 2:1"), 4);
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let text = sample!("capacity-scheduler.xml");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let others = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        format!("\n \n{text}"),
        text.replace("<name>", "<name>\n "),
    ];
    for bytes in others.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(load(&[Source::new("1", bytes)], &Default::default()).unwrap().scenario, loaded(&[text]).scenario);
    }
}

#[test]
fn no_entity_is_resolved_and_no_include_fetched() {
    let entity = "<!DOCTYPE c [\n<!ENTITY x SYSTEM 'other.xml'>]><configuration>&x;</configuration>";
    assert_eq!(finding(&failed(&[entity]).diagnostics, Severity::Malformed, "never resolved"), 2);
    let include =
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><xi:include href='other.xml'/></configuration>";
    finding(&loaded(&[include]).diagnostics, Severity::Warning, "`other.xml` is not fetched");
}

#[test]
fn broken_xml_is_malformed_at_its_line() {
    for (text, line) in
        [("\n<configuration>\n<property></value>", 3), ("<configuration><!--\n\n<!-- -->\n</configuration>", 3)]
    {
        assert_eq!(finding(&failed(&[text]).diagnostics, Severity::Malformed, "not well-formed"), line);
    }
}

#[test]
fn check_lists_queues_with_their_percentages() {
    let checked = check(&sources(&[sample!("capacity-scheduler.xml")]));
    let listed: Vec<_> =
        checked.queues.iter().map(|queue| (queue.path.as_str(), queue.leaf, queue.capacity.unwrap())).collect();
    let adhoc = [("root.adhoc", false, 30.0), ("root.adhoc.bi", true, 100.0), ("root.adhoc.old", true, 0.0)];
    assert_eq!(listed, [&[("root", false, 100.0), ("root.etl", true, 70.0)][..], &adhoc].concat());
    assert_eq!(checked.diagnostics, []);
}
