//! Links and sharing.

use yarnscope_view::Link;

use super::*;

const PRIVATE: &str = "\
title: Acme's cluster  # of Acme
until: 1m
nodes: [{name: acme-host, count: 2, memory: 8GB, rack: /acme-dc}, {name: acme9, memory: 8GB, label: acme-gpu}]
files:
  acme-site.xml: |
    <configuration>
      <!-- SECRET -->
      <property><name>yarn.resourcemanager.keytab</name><value>/SECRET</value></property>
      <property><name>least</name><value>512</value></property>
      <property><name>yarn.scheduler.minimum-allocation-mb</name><value>${least}</value></property>
    </configuration>
queues:
  acme-etl: {capacity: 50, acl_submit_applications: SECRET, user-settings.acme-al.weight: 1}
  acme-bo: {capacity: 50, accessible-node-labels: [acme-gpu], accessible-node-labels.acme-gpu.capacity: 100}
conf:
  yarn.resourcemanager.principal: SECRET
  yarn.scheduler.capacity.root.accessible-node-labels.acme-gpu.capacity: 100
  yarn.scheduler.capacity.root.acme-etl.user-limit-factor: 2
  yarn.scheduler.capacity.user.acme-al.max-parallel-apps: 1
  yarn.scheduler.capacity.queue-mappings: 'u:acme-bo:%user,g:acme-staff:acme-etl'
apps:
  - {name: acme-job, count: 2, user: acme-al, groups: acme-staff, tasks: [{name: acme-map, memory: 512, nodes: acme-host2}]}
  - {name: acme-ml, user: acme-bo, label: acme-gpu}
events:
  - {at: 9s, kill-app: acme-job-1}
  - {at: 20s, set: {ssl.password: SECRET, yarn.scheduler.capacity.maximum-applications: 9}}
";

fn fates(state: State) -> Vec<(String, Option<u64>, Option<i64>)> {
    state.apps.into_iter().map(|app| (app.state, app.started_ms, app.used.get("memory-mb").copied())).collect()
}

#[test]
fn sharing_keeps_only_what_bears_on_scheduling() {
    let shared = share(&Draft::new(PRIVATE), false).unwrap();
    assert!(!shared.contains("SECRET") && shared.starts_with("title: Acme's cluster\nuntil"), "{shared}");
    assert_eq!(run(&shared), run(PRIVATE));
}

#[test]
fn an_anonymous_scenario_has_no_name_and_runs_alike() {
    let shared = share(&Draft::new(PRIVATE), true).unwrap();
    assert!(!shared.to_lowercase().contains("acme") && !shared.contains("SECRET"), "{shared}");
    assert_eq!(fates(run(&shared)), fates(run(PRIVATE)));
    assert_eq!(run(&shared).apps.iter().map(|app| app.containers).collect::<Vec<_>>(), [0, 2, 1]);
}

#[test]
fn an_allocation_file_is_anonymised() {
    let text = r#"until: 9s
nodes: [{memory: 8GB}]
apps: [{user: acme-al, count: 2, queue: acme.acme-etl}]
files:
  fair-scheduler.xml: |
    <allocations> <!-- acme -->
      <queue name="acme"><queue name="acme-etl"><aclSubmitApps>acme-al,acme-bo acme-ops</aclSubmitApps></queue></queue>
      <user name="acme-al"><maxRunningApps>1</maxRunningApps></user>
    </allocations>"#;
    let shared = share(&Draft::new(text), true).unwrap();
    assert!(!shared.contains("acme"), "{shared}");
    assert_eq!(fates(run(&shared)), fates(run(text)));

    let named = share(&Draft::new(text), false).unwrap();
    assert!(named.contains("acme-etl") && !named.contains("<!--"), "{named}");
    assert_eq!(run(&named), run(text));
}

#[test]
fn every_story_can_be_anonymised() {
    for story in yarnscope_stories::ALL {
        let shared = share(&Draft::new(story.yaml), true).unwrap_or_else(|failure| panic!("{}: {failure:?}", story.id));
        let [before, after] = [story.yaml, &shared].map(|text| form(&Draft::new(text)).unwrap());
        let values = |form: Form| {
            form.queues.into_iter().flat_map(|queue| queue.fields).map(|field| field.value).collect::<Vec<_>>()
        };
        assert_eq!(values(before), values(after), "{}", story.id);
    }
}

#[test]
fn a_link_holds_any_text_or_says_why_not() {
    let link = Link { files: vec![file(HOSTILE, PRIVATE)], variant: Some(HOSTILE.into()), ..Link::default() };
    let address = link.address("page.html#old").unwrap();
    assert_eq!(Link::parse(address.strip_prefix("page.html").unwrap()), Ok(link));
    assert!(Link::parse(&address["page.html".len()..address.len() - 4]).unwrap_err().contains("damaged"));
    assert!(Link::parse("v=2").unwrap_err().contains("newer"));

    let noise: String = (0..20_000_u64).map(|number| (number * number * 2_654_435_761 % 99_991).to_string()).collect();
    assert_eq!(Link { files: vec![file("big", &noise)], ..Link::default() }.address("page.html"), None);
}

#[test]
fn a_link_that_unpacks_too_far_is_refused() {
    use base64::Engine;
    // A zlib header and a block of fixed codes: one literal, then copies of 258 bytes at 13 bits each.
    let copy = [1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0];
    let bits: Vec<u8> = [1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0].into_iter().chain(copy.repeat(131_000)).collect();
    let bytes = bits.chunks(8).map(|bits| bits.iter().rfold(0, |byte, bit| byte << 1 | bit));
    let packed = base64::engine::general_purpose::URL_SAFE_NO_PAD
        .encode([0x78, 0x9c].into_iter().chain(bytes).collect::<Vec<_>>());
    assert_eq!(
        Link::parse(&format!("v=1&files={packed}")).unwrap_err(),
        "This link unpacks to more than the limit of 32 MB."
    );
}

#[test]
fn comments_go_and_text_that_looks_like_one_stays() {
    let text = "# SECRET
title: 'a # b' # SECRET
summary: | # SECRET
  # kept
   # SECRET is text here too
nodes: &all [ # SECRET
  {name: \"n#1\", memory: 8GB}] #SECRET
apps:
  # SECRET
  - {name: a#b} # SECRET";
    let expected = "title: 'a # b'
summary: |
  # kept
   # SECRET is text here too
nodes: &all [
  {name: \"n#1\", memory: 8GB}]
apps:
  - {name: a#b}";
    assert_eq!(share(&Draft::new(text), false).unwrap(), expected);
}

#[test]
fn a_fair_acl_keeps_only_those_who_submit() {
    let text = r#"until: 9s
nodes: [{memory: 8GB}]
apps: [{name: a, user: al, queue: q}, {name: b, user: bo, groups: ops, queue: q}, {name: c, user: cy, queue: q}]
files:
  fair-scheduler.xml: |
    <allocations><queue name="root"><aclSubmitApps> </aclSubmitApps><aclAdministerApps>SECRET </aclAdministerApps>
      <queue name="q"><aclSubmitApps>SECRET,al ops,SECRET</aclSubmitApps></queue>
    </queue></allocations>"#;
    let shared = share(&Draft::new(text), false).unwrap();
    assert!(!shared.contains("SECRET"), "{shared}");
    assert_eq!(run(&shared).apps.iter().map(|app| &app.state).collect::<Vec<_>>(), ["RUNNING", "RUNNING", "FAILED"]);
}

#[test]
fn a_snapshot_is_anonymised() {
    let text = "until: 9s
queues: {acme-etl: {capacity: 100}}
nodes: [{name: acme1, memory: 8GB}, {name: acme-sick, memory: 8GB, state: unhealthy, health-report: /acme is full}]
snapshot: {from: [settings], queues: [{queue: root.acme-etl, user-limit-factor: 1}]}
apps:
  - {name: acme-job, queue: acme-etl, running: true, am: {node: acme1}, tasks: [{memory: 4GB, count: 2, held: {acme1: 1}, reserved: [acme1]}]}";
    let shared = share(&Draft::new(text), true).unwrap();
    assert!(!shared.contains("acme"), "{shared}");
    assert_eq!(fates(run(&shared)), fates(run(text)));
}
