//! Scenarios that grow along one axis at a time, for `bench growth` and for the test that counts their work.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::shell::Shell;

/// A name, the smaller size, and what that size changes in [`base`].
type Axis = (&'static str, usize, fn(usize) -> Value);

const AXES: [Axis; 15] = [
    ("pending", 1000, |n| json!({"until": "3m", "apps": each(n, job)})),
    ("users", 500, |n| json!({"until": "3m", "apps": each(n, |i| with(job(i), json!({"user": format!("u{i}")})))})),
    ("backlog", 500, |n| json!({"apps": each(n, |i| with(job(i), json!({"tasks": [{"duration": 5}]})))})),
    ("parallel-apps", 500, |n| {
        let apps = each(n, |i| with(job(i), json!({"tasks": [{"duration": 5}]})));
        json!({"queues": {"a": {"capacity": 100, "max-parallel-apps": 5}}, "apps": apps})
    }),
    ("running", 1000, |n| {
        json!({"nodes": [{"name": "n", "count": n / 10, "memory": "32GB"}], "apps": each(n, small_job),
            "queues": {"a": {"capacity": 100, "maximum-am-resource-percent": 1}}})
    }),
    ("flat-queues", 200, |n| {
        let queues: Map<_, _> = (0..n).map(|i| (format!("q{i}"), json!({"capacity": "1w"}))).collect();
        json!({"until": "2m", "queues": queues, "apps": each(n, |i| with(job(i), json!({"queue": format!("q{i}")})))})
    }),
    ("busy-queues", 100, |n| {
        let queue = json!({"capacity": "1w", "user-limit-factor": 2, "maximum-am-resource-percent": 1});
        let queues: Map<_, _> = (0..n).map(|i| (format!("q{i}"), queue.clone())).collect();
        let tasks = |i| json!([{"count": 50, "memory": format!("{}GB", 2 + i % 3), "duration": 20 + i % 40}]);
        let own =
            |i| json!({"name": format!("j{i}"), "queue": format!("q{}", i % n), "at": 7 * i % 100, "tasks": tasks(i)});
        json!({"nodes": [{"name": "n", "count": 2 * n, "memory": "32GB"}], "queues": queues, "apps": each(2 * n, own)})
    }),
    ("deep-queues", 2, |n| {
        let nest = |below, level| json!({format!("d{level}"): {"capacity": 100, "queues": below}});
        json!({"queues": (1..n).fold(json!({"a": {"capacity": 100}}), nest)})
    }),
    ("created-queues", 200, |n| {
        let own = |i| with(small_job(i), json!({"queue": format!("root.p.u{i}"), "at": 5 * i}));
        let parent =
            json!({"capacity": "1w", "auto-queue-creation-v2.enabled": true, "auto-queue-creation-v2.max-queues": n});
        json!({"queues": {"a": {"capacity": "1w"}, "p": parent}, "apps": each(n, own)})
    }),
    ("misspelt-queues", 300, |n| {
        let queues: Map<_, _> =
            (0..n).map(|i| format!("q{i}")).chain(["a".into()]).map(|name| (name, json!({"capacity": "1w"}))).collect();
        let conf: Map<_, _> =
            (0..n).map(|i| (format!("yarn.scheduler.capacity.root.x{i}.capacity"), 1.into())).collect();
        json!({"queues": queues, "conf": conf})
    }),
    ("labels", 100, |n| {
        let labelled = (0..n).map(|i| json!({"name": format!("l{i}x"), "memory": "32GB", "label": format!("l{i}")}));
        let shares = |queue: &'static str| {
            (0..n).map(move |i| {
                (format!("yarn.scheduler.capacity.{queue}.accessible-node-labels.l{i}.capacity"), 100.into())
            })
        };
        let conf: Map<_, _> = shares("root").chain(shares("root.a")).collect();
        json!({"nodes": labelled.chain([json!({"name": "n", "count": 20, "memory": "32GB"})]).collect::<Value>(), "conf": conf})
    }),
    ("task-groups", 500, |n| json!({"apps": [with(job(0), json!({"tasks": each(n, |_| json!({"duration": 5}))}))]})),
    ("stages", 300, |n| {
        let stage = |i: usize| json!({"name": format!("t{i}"), "duration": 1, "after": each(i.min(1), |_| format!("t{}", i - 1).into())});
        json!({"apps": [with(job(0), json!({"tasks": each(n, stage)}))]})
    }),
    ("expect-lines", 200, |n| {
        json!({"apps": each(n, |i| with(small_job(i), json!({"at": 10 * i}))),
            "expect": each(n, |i| json!({"at": 10 * i + 8, "app": format!("j{i}"), "state": "RUNNING"}))})
    }),
    (
        "variants",
        200,
        |n| json!({"variants": (0..n).map(|i| (format!("v{i}"), json!({"seed": i}))).collect::<Map<_, _>>()}),
    ),
];

/// They grow in the CapacityScheduler's settings.
const ONLY_CAPACITY: [&str; 2] = ["labels", "misspelt-queues"];

/// Writes `NAME.small.json` and `NAME.large.json`, at ten times the size, for each axis. `NAME-fair` is the same under the
/// FairScheduler. Returns their folder.
pub fn write(shell: &Shell) -> Result<PathBuf> {
    let folder = shell.target.join("axes");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    for (name, size, grow) in AXES {
        for (which, size) in [("small", size), ("large", 10 * size)] {
            let scenario = with(base(), grow(size));
            fs::write(folder.join(format!("{name}.{which}.json")), scenario.to_string())?;
            if !ONLY_CAPACITY.contains(&name) {
                fs::write(folder.join(format!("{name}-fair.{which}.json")), under_fair(scenario).to_string())?;
            }
        }
    }
    Ok(folder)
}

fn under_fair(mut scenario: Value) -> Value {
    let queues = scenario.as_object_mut().and_then(|keys| keys.remove("queues")).unwrap_or_default();
    let allocations = format!("<allocations>{}</allocations>", fair_queues(&queues));
    with(scenario, json!({"files": {"fair-scheduler.xml": allocations}}))
}

fn fair_queues(queues: &Value) -> String {
    let element = |(name, queue): (&String, &Value)| {
        let kind = if queue["auto-queue-creation-v2.enabled"] == true { r#" type="parent""# } else { "" };
        let most = queue.get("max-parallel-apps").map(|most| format!("<maxRunningApps>{most}</maxRunningApps>"));
        let am_share = queue.get("maximum-am-resource-percent").map(|_| "<maxAMShare>-1</maxAMShare>".to_owned());
        let settings: String = most.into_iter().chain(am_share).collect();
        format!(r#"<queue name="{name}"{kind}>{settings}{}</queue>"#, fair_queues(&queue["queues"]))
    };
    queues.as_object().into_iter().flatten().map(element).collect()
}

/// 20 nodes of 32 GB and 40 applications, some of which wait at the AM limit.
fn base() -> Value {
    json!({"version": 1, "nodes": [{"name": "n", "count": 20, "memory": "32GB"}], "queues": {"a": {"capacity": 100}},
        "apps": each(40, job)})
}

fn job(index: usize) -> Value {
    json!({"name": format!("j{index}"), "queue": "a", "at": index % 40, "am": {"memory": "4GB"},
        "tasks": [{"count": 10, "memory": "2GB", "duration": 30}]})
}

fn small_job(index: usize) -> Value {
    with(job(index), json!({"am": {"memory": "1GB"}, "tasks": [{"duration": 30}]}))
}

fn each(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn with(mut value: Value, changes: Value) -> Value {
    changes.as_object().into_iter().flatten().for_each(|(key, own)| value[key] = own.clone());
    value
}
