//! A property counts only in the file from which Hadoop reads it.

use yarnscope_formats::{Loaded, Options, Severity, Source};
use yarnscope_import::{check, load};

use crate::{failed, finding, loaded, queue, sources};

const MINIMUM: &str = "yarn.scheduler.minimum-allocation-mb";
const AM_PERCENT: &str = "yarn.scheduler.capacity.maximum-am-resource-percent";
const QUEUES: [(&str, &str); 2] =
    [("yarn.scheduler.capacity.root.queues", "a"), ("yarn.scheduler.capacity.root.a.capacity", "100")];
const JOBS: &str = "nodes: [{memory: 8GB}]\napps: []";

fn xml(properties: &[(&str, &str)]) -> String {
    let property =
        |(name, value): &(&str, &str)| format!("<property><name>{name}</name><value>{value}</value></property>\n");
    format!("<configuration>\n{}</configuration>", properties.iter().map(property).collect::<String>())
}

/// In either order.
fn named(files: &[(&str, String)]) -> Loaded {
    let mut sources: Vec<_> = files.iter().map(|(name, text)| Source::new(*name, text.as_str())).collect();
    let first = load(&sources, &Options::default()).unwrap();
    sources.reverse();
    assert_eq!(load(&sources, &Options::default()).unwrap().scenario.config, first.scenario.config);
    first
}

#[test]
fn the_schedulers_file_holds_no_setting_of_the_resource_manager() {
    let monitor = ("yarn.resourcemanager.scheduler.monitor.enable", "true");
    let tuning = ("yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", "7");
    let emr = format!(
        r#"[{{"Classification": "capacity-scheduler", "Properties": {{"{MINIMUM}": "256", "{}": "true"}}}}]"#,
        monitor.0
    );
    let dataproc = format!("capacity-scheduler:{MINIMUM}=256\ncapacity-scheduler:{}=true", monitor.0);
    for text in [xml(&[QUEUES[0], QUEUES[1], (MINIMUM, "256"), monitor]), emr, dataproc] {
        let run = loaded(&[&text]);
        let config = &run.scenario.config;
        assert_eq!(
            (config.minimum_allocation.memory(), &config.capacity().unwrap().preemption),
            (1024, &None),
            "{text}"
        );
        finding(&run.diagnostics, Severity::Warning, "in capacity-scheduler.xml: it belongs in yarn-site.xml");
    }
    let run = loaded(&[&xml(&[QUEUES[0], QUEUES[1], tuning]), &xml(&[monitor])]);
    assert_eq!((run.scenario.config.properties[tuning.0].as_str(), run.diagnostics.len()), ("7", 0));
}

#[test]
fn files_outrank_each_other_as_in_hadoop() {
    let minimum = |files: &[(&str, &str)]| {
        let files: Vec<_> = files.iter().map(|&(name, value)| (name, xml(&[(MINIMUM, value)]))).collect();
        named(&files).scenario.config.minimum_allocation.memory()
    };
    assert_eq!(minimum(&[("conf/mapred-site.xml", "128")]), 1024);
    assert_eq!(minimum(&[("core-site.xml", "128")]), 128);
    assert_eq!(minimum(&[("core-site.xml", "128"), ("yarn-site.xml", "256")]), 256);
    assert_eq!(minimum(&[("resource-types.xml", "512"), ("yarn-site.xml", "256")]), 512);

    let scheduler = ("capacity-scheduler.xml", xml(&[QUEUES[0], QUEUES[1], (AM_PERCENT, "0.2")]));
    let docker = "YARN_CONF_yarn_scheduler_capacity_maximum___am___resource___percent=0.5".to_owned();
    for site in [("yarn-site.xml", xml(&[(AM_PERCENT, "0.5"), (QUEUES[0].0, "b")])), ("hadoop.env", docker)] {
        let run = named(&[scheduler.clone(), site]);
        assert_eq!(queue(&run, "a").max_am_fraction, 0.2);
        finding(&run.diagnostics, Severity::Warning, "capacity-scheduler.xml outranks it");
    }
    assert_eq!(queue(&named(&[scheduler, ("change", format!("{AM_PERCENT}=0.5"))]), "a").max_am_fraction, 0.5);
}

#[test]
fn the_stock_file_outranks_what_it_spells_out() {
    for beside in [vec![], vec![("jobs.yaml", JOBS.to_owned())]] {
        let run = named(&[&beside[..], &[("yarn-site.xml", xml(&[(AM_PERCENT, "0.5")]))]].concat());
        assert_eq!(queue(&run, "default").max_am_fraction, 0.1);
        finding(&run.diagnostics, Severity::Warning, "stock capacity-scheduler.xml sets it to `0.1`");
    }
    let factor = "yarn.scheduler.capacity.user-limit-factor";
    let run = loaded(&[JOBS, &format!("{factor}=0.5")]);
    assert_eq!(
        (queue(&run, "default").user_limit_factor, queue(&loaded(&[&run.text]), "default").user_limit_factor),
        (1.0, 1.0)
    );
    // A scenario's own keys mean what they say.
    assert_eq!(queue(&loaded(&[&format!("{JOBS}\nconf: {{{factor}: 0.5}}")]), "default").user_limit_factor, 0.5);
}

#[test]
fn a_variable_of_the_environment_is_not_known() {
    for property in [(MINIMUM, "${env.LEAST}"), ("yarn.scheduler.capacity.root.default.maximum-capacity", "${most}")] {
        let errors = failed(&[&xml(&[property])]).diagnostics;
        finding(&errors, Severity::Malformed, "cannot be known here");
        assert!(errors.iter().all(|error| error.severity != Severity::Refused), "{errors:?}");
    }
    let run = loaded(&[&xml(&[(MINIMUM, "${env.LEAST:-512}")])]);
    finding(&run.diagnostics, Severity::Note, "the default is taken for `${env.LEAST:-512}`");
    assert!(run.assumptions.iter().any(|assumption| assumption.contains("${env.LEAST:-512}")));
    let given = Options { set: vec![(MINIMUM.into(), "256".into())], ..Options::default() };
    assert!(load(&sources(&[&xml(&[(MINIMUM, "${env.LEAST}")])]), &given).is_ok());
}

#[test]
fn label_settings_that_do_nothing_are_named() {
    let warnings = |settings: &str| {
        check(&sources(&[&format!("{JOBS}\nqueues: {{a: {{capacity: 100, {settings}}}}}")])).diagnostics
    };
    for (settings, words) in [
        ("accessible-node-labels: ssd, accessible-node-labels.gpu.capacity: 100", "root.a can never use"),
        ("default-node-label-expression: gpu", "where it has no capacity"),
    ] {
        finding(&warnings(settings), Severity::Warning, words);
    }
    let run = loaded(&[&["capacity=100", "user-limit-factor=2"]
        .map(|setting| format!("yarn.scheduler.capacity.root.default.accessible-node-labels.x.{setting}"))
        .join("\n")]);
    finding(
        &run.diagnostics,
        Severity::Warning,
        "ignores `accessible-node-labels.x.user-limit-factor` on root.default",
    );
}

#[test]
fn a_queue_keeps_the_stars_in_its_name() {
    let run = loaded(&[&xml(&[(QUEUES[0].0, "*a*"), ("yarn.scheduler.capacity.root.*a*.capacity", "100")])]);
    assert_eq!((&*queue(&run, "*a*").name, run.diagnostics.len()), ("*a*", 0));
}

#[test]
fn too_many_queues_are_one_error() {
    let names: Vec<String> = (0..20_001).map(|number| format!("q{number}")).collect();
    let text = xml(&[(QUEUES[0].0, &names.join(",")), ("yarn.scheduler.capacity.root.q0.capacity", "100")]);
    let found = check(&sources(&[&text])).diagnostics;
    assert_eq!(found.iter().map(|found| found.severity).collect::<Vec<_>>(), [Severity::Malformed]);
}

#[test]
fn a_run_carries_on_past_rules_that_cannot_be_reached() {
    let text = r#"<allocations><queuePlacementPolicy><rule name="user"/><rule name="specified"/></queuePlacementPolicy></allocations>"#;
    finding(&check(&sources(&[text])).diagnostics, Severity::Refused, "rule 1 settles every application");
    finding(&loaded(&[text]).diagnostics, Severity::Warning, "Hadoop would not start");
}

#[test]
fn a_left_over_allocation_file_does_not_choose_the_scheduler() {
    let (site, fair) = (xml(&[("yarn.resourcemanager.hostname", "rm")]), "<allocations/>");
    for (texts, is_fair) in [(vec![&*site, fair, &xml(&QUEUES)], false), (vec![&*site, fair], true)] {
        let run = loaded(&texts);
        assert_eq!(run.scenario.config.fair().is_some(), is_fair);
        finding(&run.diagnostics, Severity::Warning, "Hadoop runs the CapacityScheduler and never reads this file");
    }
}

#[test]
fn a_store_outranks_the_file_that_started_it() {
    let entries = QUEUES.map(|(name, value)| format!(r#"{{"name": "{name}", "value": "{value}"}}"#));
    let run = loaded(&[&xml(&[(QUEUES[0].0, "old")]), &format!(r#"{{"property": [{}]}}"#, entries.join(","))]);
    assert_eq!(
        (&*queue(&run, "a").name, &*run.scenario.config.properties["yarn.scheduler.configuration.store.class"]),
        ("a", "memory")
    );
    finding(&run.diagnostics, Severity::Note, "keeps its queues in a store");
}

#[test]
fn a_file_inside_a_scenario_is_known_by_its_key() {
    let minimum = |name: &str| {
        let file = xml(&[QUEUES[0], QUEUES[1], (MINIMUM, "256")]).replace('\n', "");
        loaded(&[&format!("{JOBS}\nfiles: {{{name}: '{file}'}}")]).scenario.config.minimum_allocation.memory()
    };
    assert_eq!(["yarn-site.xml", "capacity-scheduler.xml"].map(minimum), [256, 1024]);
}

#[test]
fn a_nodes_amount_is_converted_to_its_types_unit() {
    for (unit, given, amount) in [("G", "500G", 500), ("G", "2T", 2000), ("Mi", "3Gi", 3072), ("", "2k", 2000)] {
        let properties = [
            ("yarn.resource-types", "disk"),
            ("yarn.resource-types.disk.units", unit),
            ("yarn.nodemanager.resource-type.disk", given),
        ];
        assert_eq!(loaded(&[&xml(&properties)]).scenario.nodes[0].capacity[2], amount);
    }
}

#[test]
fn a_site_file_without_a_minimum_leaves_the_default() {
    let app =
        r#"{"id": "application_1_1", "queue": "q", "state": "RUNNING", "allocatedMB": 1536, "runningContainers": 1}"#;
    let (apps, site) = (format!(r#"{{"apps": {{"app": [{app}]}}}}"#), xml(&[("yarn.resourcemanager.hostname", "rm")]));
    let minimum = |texts: &[&str]| loaded(texts).scenario.config.minimum_allocation.memory();
    assert_eq!([minimum(&[&apps]), minimum(&[&apps, &site])], [512, 1024]);
}
