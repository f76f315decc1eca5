//! The FairScheduler's allocation file and properties.

use yarnscope_core::Resource;
use yarnscope_core::config::*;
use yarnscope_formats::{Options, Severity, Source};
use yarnscope_import::{check, load};

const PREFIX: &str = "yarn.scheduler.fair.";

/// Line 1 of `body` is line 1 of the file.
fn sources(body: &str, conf: &str) -> [Source; 2] {
    let scenario = format!(
        "version: 1\nnodes: [{{name: n1, memory: 8GB}}]\nconf: {{{}}}\napps: [{{name: J}}]",
        conf.replace("f.", PREFIX)
    );
    [
        Source::new("scenario.yaml", scenario),
        Source::new("fair-scheduler.xml", format!("<allocations>{body}</allocations>")),
    ]
}

fn read(body: &str, conf: &str) -> FairConfig {
    load(&sources(body, conf), &Options::default()).unwrap().scenario.config.fair().unwrap().clone()
}

fn in_queue(fields: &str) -> String {
    format!("<queue name='a'>\n{fields}</queue>")
}

fn in_policy(rules: &str) -> String {
    format!("<queuePlacementPolicy>\n{rules}</queuePlacementPolicy>")
}

fn queue(fields: &str) -> FairQueueSettings {
    read(&in_queue(fields), "").allocations.queues[0].settings.clone()
}

#[track_caller]
fn assert_finds(severity: Severity, body: &str, conf: &str, line: u32, words: &str) {
    let found = check(&sources(body, conf)).diagnostics;
    let wanted = |one: &&yarnscope_formats::Diagnostic| one.location.line == line && one.message.contains(words);
    assert_eq!(found.iter().find(wanted).map(|one| one.severity), Some(severity), "{body} {conf}: {found:#?}");
    assert_eq!(found.iter().any(|one| one.severity.is_error()), severity.is_error(), "{body} {conf}: {found:#?}");
}

#[test]
fn an_empty_file_has_hadoops_defaults() {
    let config = read("", "");
    assert_eq!(config.settings, FairSettings::default());
    assert_eq!(
        *config.allocations,
        Allocations { text: Some("<allocations></allocations>".into()), ..Default::default() }
    );
}

#[test]
fn every_notation_of_resources_is_read() {
    let amount = ResourceLimit::Amount(Resource::new(4096, 2));
    let fractions = |memory, vcores, rest| ResourceLimit::Fraction([memory, vcores, rest, rest, rest, rest]);
    let by_name = ResourceLimit::Amount(Resource([4096, 2, i64::MAX, i64::MAX, i64::MAX, i64::MAX]));
    for (text, limit) in [
        ("4096 mb, 2 vcores", amount),
        ("2vcores,4096.9MB", amount),
        ("\n  4096 mb 2 vcores\n", amount),
        ("vcores=2, memory-mb = 4096", by_name),
        ("12.5 %", fractions(0.125, 0.125, 0.125)),
        ("25% cpu, 50% memory", fractions(0.5, 0.25, 0.0)),
        ("memory-mb=50%", fractions(0.5, 1.0, 1.0)),
    ] {
        assert_eq!(queue(&format!("<maxResources>{text}</maxResources>")).max_resources, limit, "{text}");
    }
    assert_eq!(queue("<minResources>memory-mb=512</minResources>").min_resources, Resource::new(512, 0));
}

#[test]
fn defaults_apply_wherever_they_stand_in_the_file() {
    let body = "<pool name=' a '><maxAMShare>0.25f</maxAMShare><schedulingMode>FIFO</schedulingMode></pool>
        <queueMaxAppsDefault>7</queueMaxAppsDefault><fairSharePreemptionTimeout>30</fairSharePreemptionTimeout>
        <user name='ann'><maxRunningApps>2</maxRunningApps></user>";
    let allocations = read(body, "").allocations;
    let FairQueueConfig { path, settings, .. } = &allocations.queues[0];
    assert_eq!((&**path, settings.max_running_apps, settings.max_am_share), ("root.a", 7, 0.25));
    assert_eq!(settings.policy, SchedulingPolicy::Fifo);
    assert_eq!((allocations.starvation.fair_share_timeout, allocations.user_max_apps["ann"]), (30_000, 2));
}

#[test]
fn a_leading_space_makes_an_acl_name_groups() {
    let acls = queue("<aclSubmitApps> ops,dev</aclSubmitApps><aclAdministerApps>ann *</aclAdministerApps>").acls;
    assert_eq!(
        acls,
        [Some(Acl::Only { users: vec![], groups: vec!["ops".into(), "dev".into()] }), Some(Acl::Everybody)]
    );
}

#[test]
fn nested_placement_rules_keep_their_flags() {
    let rules =
        "<rule name='nestedUserQueue'><rule name='default' queue='users' create='false'/></rule><rule name='reject'/>";
    let parent = PlacementRule { target: PlacementTarget::Default("users".into()), create: false, parent: None };
    let nested = PlacementRule { target: PlacementTarget::User, create: true, parent: Some(Box::new(parent)) };
    assert_eq!(read(&in_policy(rules), "").allocations.placement[0], nested);
}

#[test]
fn properties_become_settings() {
    let conf = "f.assignmultiple: true, f.dynamic.max.assign: false, f.max.assign: 3, f.am.preemption.root.a: false,
        yarn.scheduler.increment-allocation-mb: 128, yarn.resource-types.memory-mb.increment-allocation: 2Gi";
    let settings = read("", conf).settings;
    assert_eq!((settings.batch, settings.increment), (Batch::AtMost(3), Resource::new(2048, 1)));
    assert_eq!(settings.preemption.of_ams_in.get("root.a"), Some(&false));
}

#[test]
fn the_queues_listed_are_those_that_hadoop_creates() {
    let body = "<queue name='z'><queue name='x'/></queue><queue name='users' type='parent'/>
        <queue name='a'><schedulingPolicy>drf</schedulingPolicy></queue>";
    let queues = check(&sources(body, "")).queues;
    let listed: Vec<_> = queues.iter().map(|queue| (&*queue.path, queue.leaf)).collect();
    assert_eq!(listed, [("root", false), ("root.z", false), ("root.z.x", true), ("root.users", false)]);
}

#[test]
fn what_hadoop_refuses_is_refused_on_its_line() {
    let in_queues = [
        ("<weight>heavy</weight>", "must be a number"),
        ("<weight/>", "empty <weight>"),
        ("<aclSubmitApps></aclSubmitApps>", "one space"),
        ("<maxRunningApps>2.0</maxRunningApps>", "whole number"),
        ("<minSharePreemptionTimeout>5s</minSharePreemptionTimeout>", "seconds"),
        ("<maxResources>4 gb, 2 vcores</maxResources>", "in mb"),
        ("<maxResources>4096 mb</maxResources>", "both"),
        ("<maxResources>-1 mb -1 vcores</maxResources>", "both"),
        ("<maxResources>memory=4096, vcores=2</maxResources>", "`memory-mb`"),
        ("<maxResources>memory-mb=50%, vcores=2</maxResources>", "all must be"),
        ("<schedulingPolicy>lottery</schedulingPolicy>", "`drf`"),
        ("<maxAMShare>0.1</maxAMShare><queue name='b'/>", "only a leaf"),
        ("<queue name='b.c'/>", "period"),
        ("<queue/>", "no `name`"),
    ];
    let in_policies = [
        ("<rule name='specified'/>", "past the last rule"),
        ("<rule name='user'/>\n<rule name='default'/>", "never be reached"),
        ("<rule name='primarygroup'/>", "did you mean `primaryGroup`"),
        ("<rule name='nestedUserQueue'/>", "needs a rule inside"),
        ("<rule name='nestedUserQueue'><rule name='user'/></rule>", "cannot stand inside"),
        ("<rule name='default'><rule name='user'/></rule>", "cannot have a rule inside"),
    ];
    let at_top = [
        ("<defaultQueueSchedulingPolicy>fifo</defaultQueueSchedulingPolicy>", "FIFO"),
        ("<queue name='root'/><queue name='a'/>", "beside `root`"),
        ("<queuePlacementPolicy/>", "is empty"),
    ];
    in_queues.iter().for_each(|(fields, words)| assert_finds(Severity::Refused, &in_queue(fields), "", 2, words));
    in_policies.iter().for_each(|(rules, words)| assert_finds(Severity::Refused, &in_policy(rules), "", 2, words));
    at_top.iter().for_each(|(body, words)| assert_finds(Severity::Refused, body, "", 1, words));
    assert_finds(Severity::Refused, "", "yarn.scheduler.increment-allocation-mb: 0", 3, "from 1 to");
}

#[test]
fn what_hadoop_silently_ignores_draws_a_warning() {
    for (fields, line, words) in [
        ("<maxRunningApp>1</maxRunningApp>", 2, "did you mean `maxRunningApps`"),
        ("<queuePlacementPolicy/>", 2, "directly inside <allocations>"),
        ("<weight>1</weight>\n<weight>2</weight>", 2, "overridden by the <weight> on line 3"),
        ("<minResources>50%</minResources>", 2, "ignores a percentage"),
        ("<maxResources>memory-mb=4096</maxResources>", 2, "no vcores"),
        ("<maxAMShare>50</maxAMShare>", 2, "lowers it to 1"),
        ("<allowPreemptionFrom>yes</allowPreemptionFrom>", 2, "as false"),
        ("<maxChildResources>10%</maxChildResources>", 2, "no effect on the leaf"),
        ("<schedulingPolicy>drf</schedulingPolicy>", 1, "never created"),
        ("<schedulingPolicy>fifo</schedulingPolicy><queue name='b'/>", 1, "only a leaf may be `fifo`"),
        (
            "<minResources>2 mb, 2 vcores</minResources><maxResources>1 mb, 2 vcores</maxResources>",
            1,
            "raises the maximum",
        ),
        ("<maxResources>1000 mb, 2 vcores</maxResources>", 1, "nothing can run"),
    ] {
        assert_finds(Severity::Warning, &in_queue(fields), "", line, words);
    }
    assert_finds(Severity::Warning, "<queueMaxAppsDefault>5</queueMaxAppsDefault>", "", 1, "whole cluster");
    assert_finds(Severity::Note, &in_queue("<aclSubmitApps>ann</aclSubmitApps>"), "", 1, "keep nobody out");
    for (conf, words) in [
        ("f.preemption: true", "the default is never"),
        ("f.max.assign: 5", "assignmultiple"),
        ("f.locality.threshold.node: 0.5", "threshold.rack"),
    ] {
        assert_finds(Severity::Warning, "", conf, 3, words);
    }
}
