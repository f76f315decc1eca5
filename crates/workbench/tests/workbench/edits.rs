//! Edits, forms and completion.

use super::*;

const TEXT: &str = "\
# Ours — 集群
nodes:
- name: n   # the old rack
  count: 2
  memory: 8GB
queues:
  a: {capacity: 50}  # ETL
  b:
    capacity: '30'
  c: {capacity: 20}
apps:
  - {name: J, queue: a}
# The end
";

fn nodes(name: &str, count: u32) -> Nodes {
    Nodes { name: name.into(), count, memory_mb: 8192, vcores: 8, gpus: 0, label: None }
}

fn key(queue: &str, key: &str) -> String {
    format!("yarn.scheduler.capacity.root.{queue}.{key}")
}

#[test]
fn siblings_make_up_the_rest_and_comments_stay() {
    let wanted = TEXT.replace("50}", "75}").replace("'30'", "15").replace("20}", "10}");
    assert_eq!(edited(TEXT, &[set(&key("a", "capacity"), "75")]), wanted);
    for value in ["0", "33.333", "99.99", "100", "7"] {
        let form = form(&Draft::new(edited(TEXT, &[set(&key("b", "capacity"), value)]))).unwrap();
        let sum: f64 = form.queues.iter().map(|queue| queue.fields[0].value.parse::<f64>().unwrap()).sum();
        assert!((sum - 100.0).abs() < 1e-9, "{value}: {sum}");
    }
}

#[test]
fn a_setting_goes_with_its_queue_or_under_conf_and_comes_off_again() {
    let names =
        [key("a", "user-limit-factor"), key("b", "user-limit-factor"), "yarn.scheduler.minimum-allocation-mb".into()];
    let text = edited(TEXT, &names.each_ref().map(|name| set(name, "2")));
    let wanted = TEXT.replace("50}", "50, user-limit-factor: 2}").replace("'30'", "'30'\n    user-limit-factor: 2");
    assert_eq!(text, wanted.replace("# The", "conf:\n  yarn.scheduler.minimum-allocation-mb: 2\n# The"));
    let removed = edited(&text, &names.map(|property| Edit::Set { property, value: None }));
    assert_eq!(removed, TEXT.replace("# The", "conf: {}\n# The"));
}

#[test]
fn nodes_change_in_place() {
    assert_eq!(edited(TEXT, &[Edit::Nodes(nodes("n", 5))]), TEXT.replace("count: 2", "count: 5"));
    let more = edited(TEXT, &[Edit::Nodes(nodes("big", 1))]);
    assert_eq!(more, TEXT.replace("8GB\n", "8GB\n- {name: big, memory: 8GB, vcores: 8}\n"));
    assert_eq!(edited(&more, &[Edit::RemoveNodes { name: "big".into() }]), TEXT);
}

#[test]
fn every_template_runs_twice_under_one_name_and_can_be_removed() {
    let base = "until: 30m\nnodes: [{count: 4, memory: 64GB}]\napps: []\n";
    for template in Template::ALL {
        let job = Job { name: HOSTILE.into(), user: HOSTILE.into(), ..Job::new(template) };
        let text = edited(&edited(base, &[Edit::Submit(job.clone())]), &[Edit::Submit(job)]);
        assert!(run(&text).apps.iter().all(|app| app.state == "FINISHED" && app.user == HOSTILE), "{text}");
        assert_eq!(edited(&text, &[HOSTILE.into(), format!("{HOSTILE}2")].map(|name| Edit::RemoveApp { name })), base);
    }
}

#[test]
fn events_happen_at_their_moment() {
    let actions = [
        Action::AddNodes(nodes("n", 1)),
        Action::AddNodes(nodes("n", 1)),
        Action::FailNode { node: "n2".into(), at_once: true },
        Action::StallAm { app: "J".into(), for_ms: Some(500) },
        Action::KillApp { app: "J".into() },
    ];
    let text = edited(TEXT, &actions.map(|action| Edit::Event { at_ms: 10_500, action }));
    let state = run(&text);
    assert_eq!((state.apps[0].state.as_str(), state.apps[0].finished_ms), ("KILLED", Some(10_500)));
    assert_eq!(state.nodes.iter().map(|node| node.registered).collect::<Vec<_>>(), [true, false, true, true]);
    let rest =
        form(&Draft::new(edited(&text, &[Edit::RemoveEvent { index: 0 }, Edit::RemoveApp { name: "J".into() }])));
    let summaries: Vec<_> = rest.unwrap().events.into_iter().map(|event| event.summary).collect();
    assert_eq!(summaries, ["add-node n-3", "lose-node n2, at-once"]);
}

#[test]
fn json_stays_json() {
    let text = r#"{"nodes": [{"memory": "8GB"}], "apps": []}"#;
    let text =
        edited(text, &[set(AM_PERCENT, "0.5"), Edit::Submit(Job::new(Template::Spark)), Edit::Nodes(nodes("n", 2))]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap()["conf"][AM_PERCENT], "0.5");
}

#[test]
fn an_alias_is_overridden_not_changed() {
    let text = "nodes: [{memory: 8GB}]\napps: []\nqueues:\n  a: &half {capacity: 50}\n  b: *half\n";
    let name = key("a", "user-limit-factor");
    assert_eq!(edited(text, &[set(&name, "3")]), format!("{text}conf:\n  {name}: 3\n"));
}

#[test]
fn an_edit_that_hadoop_would_refuse_is_refused() {
    assert!(edit(&Draft::new(TEXT), &[set(&key("a", "capacity"), "101")]).unwrap_err().message.contains("0 to 100"));
    let failure =
        edit(&Draft::new(TEXT), &[Edit::Event { at_ms: 0, action: Action::KillApp { app: "K".into() } }]).unwrap_err();
    assert_eq!(failure.problems[0].line, Some(14));
}

#[test]
fn every_story_takes_edits_in_every_variant() {
    for story in yarnscope_stories::ALL {
        let loaded = yarnscope_import::load(&[Source::new("story", story.yaml)], &Options::default()).unwrap();
        for variant in loaded.variants.into_iter().map(|variant| Some(variant.name)).chain([None]) {
            let draft = Draft { text: story.yaml.into(), variant };
            let before = form(&draft).unwrap();
            let leaf = before.queues.iter().rposition(|queue| queue.leaf).unwrap();
            let field = before.queues[leaf].fields.iter().position(|field| field.label == "Share for AMs").unwrap();
            let edits = [
                set(&before.queues[leaf].fields[field].property, "0.77"),
                Edit::Submit(Job::new(Template::Plain)),
                Edit::Event { at_ms: 1, action: Action::AddNodes(nodes("late", 2)) },
            ];
            let text = edit(&draft, &edits).unwrap_or_else(|failure| panic!("{}: {failure:?}", story.id));
            assert_eq!(text.matches('#').count(), story.yaml.matches('#').count());
            let after = form(&Draft { text, ..draft }).unwrap();
            assert_eq!(after.queues[leaf].fields[field].value, "0.77", "{}", story.id);
            assert_eq!((after.apps.len(), after.events.len()), (before.apps.len() + 1, before.events.len() + 1));
        }
    }
}

#[test]
fn completion_knows_where_it_is() {
    for (before, wanted) in [
        ("# x\nnod", "nodes"),
        ("nodes:\n- name: n\n  mem", "memory"),
        ("apps:\n  - {name: 'a, b', am: {memory: 1GB}, tasks: [{dur", "duration"),
        ("apps:\n  - name: J\n\n    am:\n      heart", "heartbeat"),
        ("queues:\n  a:\n    queues:\n      b: {capacity: 5, user-l", "user-limit-factor"),
        ("conf:\n  minimum-allocation-m", "yarn.scheduler.minimum-allocation-mb"),
        ("variants:\n  old: {behaviour: {am-protection: n", "none"),
    ] {
        assert_eq!(complete(before).choices.first().map(|choice| choice.text.as_str()), Some(wanted), "{before}");
    }
    assert_eq!(complete("nodes: [] # ap").choices, []);
    let problems = check(&Draft::new("apps: []\nnodes: [{memory: 1GB, vcore: 1}]"));
    assert_eq!((problems[0].line, problems[0].column), (Some(2), Some(23)));
}
