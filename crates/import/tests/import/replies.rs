//! Sources that are not scenarios.

use yarnscope_core::config::{Capacity, ConfiguredState};
use yarnscope_core::{AppId, Resource};
use yarnscope_formats::{Loaded, Severity, Subject};
use yarnscope_import::check;
use yarnscope_sim::{Arrival, Simulation, WaitReason};

use crate::{failed, finding, loaded, queue, sample, sources};

fn after_five_seconds(loaded: &Loaded) -> Simulation {
    let mut simulation = Simulation::new(loaded.scenario.clone());
    while simulation.step_until(5000).is_some() {}
    simulation
}

fn last_app_waits_for(loaded: &Loaded) -> &'static str {
    let last = AppId::from_index(loaded.scenario.apps.len() - 1);
    WaitReason::of(&after_five_seconds(loaded).rm().diagnose(last).expect("it waits")).into_str()
}

#[test]
fn a_configuration_alone_gets_a_stated_cluster_and_work_for_each_open_queue() {
    let run = loaded(&[sample!("capacity-scheduler.xml")]);
    let mut targets: Vec<_> = run.scenario.apps.iter().map(|app| (&*app.queue, app.partition.is_some())).collect();
    targets.sort_unstable();
    targets.dedup();
    assert_eq!(targets, [("root.adhoc.bi", false), ("root.etl", false), ("root.etl", true)]);
    assert!(run.scenario.nodes.iter().any(|node| Some(node.partition) == run.scenario.config.partition("gpu")));
    for stated in ["The cluster is made up", "The workload is made up", "no applications: root.adhoc.old"] {
        assert!(run.assumptions.iter().any(|assumption| assumption.contains(stated)), "{:?}", run.assumptions);
    }
}

#[test]
fn the_text_keeps_only_what_bears_on_scheduling() {
    let site = "yarn.resourcemanager.keytab=/etc/rm.keytab\nyarn.nodemanager.resource.memory-mb=12288";
    let run = loaded(&[site, sample!("capacity-scheduler.xml")]);
    assert!(!run.text.contains("keytab") && !run.text.contains("carol"), "{}", run.text);
    assert_eq!(run.scenario.nodes[0].capacity.memory(), 12_288);
}

#[test]
fn every_form_of_the_same_settings_gives_the_same_queues() {
    let settings = [("root.queues", "default,my_etl"), ("root.default.capacity", "25"), ("root.my_etl.capacity", "75")];
    let each = |form: fn(String, &str) -> String, separator| {
        settings.map(|(key, value)| form(format!("yarn.scheduler.capacity.{key}"), value)).join(separator)
    };
    let object = each(|name, value| format!("\"{name}\": \"{value}\""), ",\n");
    for text in [
        each(|name, value| format!("<property><name>{name}</name><value>{value}</value></property>"), "\n"),
        each(|name, value| format!("{name} = {value}"), "\r\n"),
        each(|name, value| format!("YARN_CONF_{}={value}", name.replace('_', "__").replace('.', "_")), "\n"),
        format!("[{{\"Classification\": \"capacity-scheduler\", \"Properties\": {{{object}}}}}]"),
        format!("{{\"items\": [{{\"type\": \"capacity-scheduler\", \"properties\": {{{object}}}}}]}}"),
        format!(
            "{{\"property\": [{}]}}",
            each(|name, value| format!("{{\"name\": \"{name}\", \"value\": \"{value}\"}}"), ",\n")
        ),
    ] {
        assert_eq!(queue(&loaded(&[&text]), "my_etl").capacities[""].capacity, Capacity::Fraction(0.75), "{text}");
        let refused = check(&sources(&[&text.replace("75", "70")]));
        assert_eq!(finding(&refused.diagnostics, Severity::Refused, "add up to 95"), 3, "{text}");
    }
}

#[test]
fn an_overlay_lies_on_the_stock_file() {
    let overlay = "yarn.scheduler.capacity.root.queues=default,etl\nyarn.scheduler.capacity.root.etl.capacity=50";
    finding(&failed(&[overlay]).diagnostics, Severity::Refused, "(default 100, etl 50)");
}

#[test]
fn a_scheduler_reply_gives_queues_cluster_and_use() {
    let run = loaded(&[sample!("scheduler.json")]);
    let etl = queue(&run, "etl");
    assert_eq!(
        (etl.capacities[""].capacity, etl.user_limit_factor, etl.max_am_fraction),
        (Capacity::Fraction(0.6), 2.0, 0.2)
    );
    assert_eq!(queue(&run, "adhoc").state, Some(ConfiguredState::Stopped));
    assert_eq!(run.scenario.nodes.iter().map(|node| node.capacity).sum::<Resource>(), Resource::new(102_400, 100));
    assert_eq!((run.scenario.apps.len(), after_five_seconds(&run).shortfalls().len()), (3, 0));
}

#[test]
fn a_share_that_hadoop_writes_as_nan_is_zero() {
    let reply = r#"{"scheduler":{"schedulerInfo":{"queueName":"root","queues":{"queue":[
        {"queueName":"a","capacity":100.0},{"queueName":"b","capacity":NaN}]}}}}"#;
    assert_eq!(queue(&loaded(&[reply]), "b").capacities[""].capacity, Capacity::Fraction(0.0));
}

#[test]
fn a_fair_scheduler_reply_gives_an_allocation_file() {
    let leaf = r#"{"queueName": "root.a&b", "maxApps": 3, "schedulingPolicy": "FIFO", "steadyFairResources": {"memory": 2048}}"#;
    let root = format!(
        r#"{{"queueName": "root", "clusterResources": {{"memory": 8192, "vCores": 8}}, "childQueues": {{"queue": [{leaf}]}}}}"#
    );
    let config =
        loaded(&[&format!(r#"{{"scheduler": {{"schedulerInfo": {{"rootQueue": {root}}}}}}}"#)]).scenario.config.clone();
    let queue = config.fair().unwrap().allocations.queues.iter().find(|queue| &*queue.path == "root.a&b").unwrap();
    assert_eq!((queue.settings.weight, queue.settings.max_running_apps), (25.0, 3));
}

#[test]
fn running_applications_hold_what_was_reported_and_the_next_waits() {
    let run = loaded(&[sample!("apps.json"), sample!("nodes.json"), sample!("capacity-scheduler.xml")]);
    assert_eq!(run.scenario.nodes.iter().map(|node| node.capacity).collect::<Vec<_>>(), [Resource::new(32_768, 8)]);
    let [running, waiting] = &run.scenario.apps[..] else { panic!("{}", run.text) };
    let held = running.groups.iter().map(|group| group.size.memory() * i64::from(group.held[0].count)).sum::<i64>();
    assert_eq!((held + running.am.unwrap().memory(), waiting.am), (9216, Some(Resource::new(3072, 1))));
    assert_eq!(last_app_waits_for(&run), "queue-am-limit");
    assert!(run.reported.iter().any(|reported| reported.subject == Subject::Node("a.example.com".into())));
}

#[test]
fn a_running_am_takes_its_size_from_the_scheduler_reply() {
    let scheduler = sample!("scheduler.json")
        .replace(r#""userLimitFactor""#, r#""usedAMResource": {"memory": 6144}, "userLimitFactor""#);
    let is_guessed =
        |run: &Loaded| run.assumptions.iter().any(|assumption| assumption.contains("size of a running AM"));
    let run = loaded(&[sample!("apps.json"), sample!("nodes.json"), &scheduler]);
    let running = &run.scenario.apps[0];
    assert_eq!((running.am.unwrap().memory(), is_guessed(&run)), (6144, false));
    assert_eq!((running.groups[0].size.memory(), running.groups[0].held[0].count), (1024, 3));
    assert_eq!(last_app_waits_for(&run), "queue-am-limit");
    assert!(is_guessed(&loaded(&[sample!("apps.json"), sample!("nodes.json")])));
}

#[test]
fn finished_applications_replay_their_memory_seconds() {
    let app = |id, start: u64| {
        let times = format!(r#""startedTime": {start}, "finishedTime": {}"#, start + 100_000);
        format!(
            r#"{{"id": "{id}", "queue": "q", "state": "FINISHED", {times}, "memorySeconds": 921600, "vcoreSeconds": 500}}"#
        )
    };
    let run = loaded(&[&format!(
        r#"{{"apps": {{"app": [{}, {}]}}}}"#,
        app("b", 1_700_000_060_000),
        app("a", 1_700_000_000_000)
    )]);
    let (second, tasks) = (&run.scenario.apps[1], &run.scenario.apps[1].groups[0]);
    assert_eq!(
        (second.arrival, tasks.count, tasks.size.memory(), tasks.duration),
        (Arrival::At(60_000), 4, 2048, Some(100_000))
    );
}

#[test]
fn other_forms_are_named() {
    for (text, seems) in [
        ("<configuration>\n{% for queue in queues %}\n</configuration>", "a template"),
        ("2024-01-01 10:00:00,000 INFO org.apache.hadoop.yarn.Foo: yarn.x=1", "a log"),
        ("<allocations><pool name='a'><minShare>2</minShare></pool></allocations>", "Spark's pool file"),
        ("job0\t49\t49\t740773\njob1\t101\t52\t736346", "a table"),
        ("<!DOCTYPE html><html><br></html>", "a web page"),
        (r#"{"RemoteException": {"message": "no such queue"}}"#, "an error from the ResourceManager"),
        (r#"{"apps": {"app": [{"id""#, "not valid JSON"),
        ("PK\u{3}\u{4}\0\0", "not text"),
        (" \n", "empty"),
        ("HTTP/1.1 200 OK\n\n{\"apps\": null}", "remove the 2 lines before the JSON"),
        ("title:\u{a0}x\nnodes: []", "no-break spaces"),
        ("hello", "neither a scenario nor"),
    ] {
        finding(&failed(&[text]).diagnostics, Severity::Malformed, seems);
    }
}

#[test]
fn what_pasting_adds_changes_nothing() {
    for text in [
        sample!("apps.json"),
        include_str!("../../../formats/tests/formats/samples/everything.yaml"),
        sample!("capacity-scheduler.xml"),
    ] {
        assert_eq!(loaded(&[&format!("\n```text\n{text}```\n")]).scenario, loaded(&[text]).scenario);
    }
    let diagnostic = sample!("accepted.txt");
    assert_eq!(
        loaded(&[&diagnostic.replace(' ', "\u{a0}").replace('<', "&lt;")]).scenario,
        loaded(&[diagnostic]).scenario
    );
}

#[test]
fn a_made_up_workload_passes_the_fair_schedulers_acls() {
    let acls = |who| format!("<aclSubmitApps>{who}</aclSubmitApps><aclAdministerApps> </aclAdministerApps>");
    let queues =
        format!("{}<queue name='a'>{}</queue><queue name='b'>{}</queue>", acls(" "), acls("carol"), acls(" ops"));
    let run = loaded(&[&format!("<allocations><queue name='root'>{queues}</queue></allocations>")]);
    for scenario in [run.scenario, loaded(&[&run.text]).scenario] {
        let mut simulation = Simulation::new(scenario.clone());
        while simulation.step_until(20_000).is_some() {}
        assert_eq!(simulation.rm().apps().filter(|app| !app.state.is_final()).count(), 4);
        assert!(scenario.apps.iter().all(|app| &*app.user != "carol" && app.user_groups.is_empty()));
    }
}

#[test]
fn a_line_before_a_json_list_is_named() {
    let error = failed(&["// From Terraform\n[\n  {\"Classification\": \"yarn-site\", \"Properties\": {}}\n]"]);
    finding(&error.diagnostics, Severity::Malformed, "remove the 1 line before the JSON");
}
