//! Applications that together want more than the cluster has, and what befalls them.

use serde_json::{Value, json};

use super::cluster::GPU;
use super::{Cluster, Draft, Feature, Target};

/// Each user with their groups, the primary one first.
pub(super) const USERS: &[(&str, &[&str])] =
    &[("alice", &["staff", "ops"]), ("bob", &["staff"]), ("carol", &["ops", "staff"]), ("dave", &["guests"])];

pub(super) fn draw(draft: &mut Draft, cluster: &Cluster, targets: &[Target]) -> Vec<Value> {
    let users = draft.dice.some(USERS, 4);
    let mut apps = Vec::new();
    for index in 0..if draft.is_large { 100 } else { draft.dice.between(3, 9) } {
        let (user, groups) = draft.dice.pick(&users);
        let target = draft.dice.pick(targets);
        let mut app = json!({"name": format!("J{}", index + 1), "user": user, "groups": groups, "queue": target.queue});
        // The first ones fill the cluster, and the others arrive to find it full.
        app["at"] = json!(if index < 2 { index } else { draft.dice.between(0, draft.until / 2) });
        app["am"] = master(draft);
        let groups = (0..draft.dice.between(1, 3)).map(|group| tasks(draft, cluster, &target, group));
        app["tasks"] = groups.collect();
        vary_app(draft, cluster, &target, &mut app);
        if draft.has(Feature::AppKinds) {
            vary_kind(draft, index, &mut app);
        }
        add_faults(draft, &app);
        apps.push(app);
    }
    apps
}

fn master(draft: &mut Draft) -> Value {
    let mut am =
        json!({"memory": draft.dice.pick(&[512, 1024, 1024, 1536, 2048, 3072]), "vcores": draft.dice.pick(&[1, 1, 2])});
    if draft.has(Feature::Timing) {
        am["heartbeat"] = json!(draft.dice.pick(&[1, 1, 2, 5]));
        am["launch-delay"] = json!(draft.dice.pick(&[0, 0, 1, 3]));
    }
    if draft.has(Feature::Expiry) && draft.dice.chance(10) {
        am["launch-delay"] = json!(14);
    }
    am
}

fn tasks(draft: &mut Draft, cluster: &Cluster, target: &Target, index: u32) -> Value {
    let dice = &mut draft.dice;
    let mut memory = dice.pick(&[512, 1024, 1024, 1024, 1500, 2048, 2048, 3072, 4096, 4096, 6144, 8192]);
    if dice.chance(98) {
        memory = memory.min(cluster.largest_container);
    }
    let count = dice.between(1, (cluster.memory / memory.max(1024)).clamp(2, 40));
    let mut group = json!({"name": format!("g{index}"), "count": count, "memory": memory});
    group["vcores"] = json!(dice.pick(&[1, 1, 1, 2, 3, 4]));
    group["priority"] = json!(dice.pick(&[0, 5, 10, 20, 20]));
    if dice.chance(65) {
        group["duration"] = json!(dice.between(2, 30));
    }
    if index > 0 && dice.chance(30) {
        group["after"] = if dice.chance(50) { json!(["g0"]) } else { json!(dice.between(1, 15)) };
    }
    if draft.has(Feature::Gpus) && draft.dice.chance(50) {
        group["resources"] = json!({GPU: draft.dice.between(1, 2)});
    }
    vary_timing(draft, &mut group);
    if !target.labels.is_empty() && draft.dice.chance(35) {
        group["label"] = json!(draft.dice.pick(&target.labels));
    } else if draft.has(Feature::Locality) && draft.dice.chance(60) {
        let (key, places) = if draft.dice.chance(70) { ("nodes", &cluster.hosts) } else { ("racks", &cluster.racks) };
        group[key] = json!(draft.dice.some(places, 3));
        group["strict"] = json!(draft.dice.chance(20));
    }
    group
}

fn vary_timing(draft: &mut Draft, group: &mut Value) {
    if draft.has(Feature::Timing) {
        group["launch-delay"] = json!(draft.dice.pick(&[0, 0, 1, 2]));
        group["exit-delay"] = json!(draft.dice.pick(&[0, 1, 4]));
    }
    if draft.has(Feature::Expiry) && draft.dice.chance(25) {
        group["launch-delay"] = json!(10);
    }
}

fn vary_app(draft: &mut Draft, cluster: &Cluster, target: &Target, app: &mut Value) {
    if draft.has(Feature::Priorities) && draft.dice.chance(60) {
        app["priority"] = json!(draft.dice.between(0, 4));
    }
    if !target.labels.is_empty() && draft.dice.chance(25) {
        app["label"] = json!(draft.dice.pick(&target.labels));
    } else if !cluster.labels.is_empty() && draft.dice.chance(3) {
        app["label"] = json!(draft.dice.pick(&cluster.labels).0);
    }
    if draft.has(Feature::Blacklists) && draft.dice.chance(50) {
        let places = if draft.dice.chance(75) { &cluster.hosts } else { &cluster.racks };
        app["blacklist"] = json!(draft.dice.some(places, 2));
    }
    if draft.has(Feature::Failures) && draft.dice.chance(20) {
        app["max-attempts"] = json!(draft.dice.between(1, 5));
    }
}

fn vary_kind(draft: &mut Draft, index: u32, app: &mut Value) {
    let fields = app.as_object_mut().expect("an application is an object");
    match draft.dice.between(0, 7) {
        0 => fields["am"] = json!("unmanaged"),
        1 => drop(fields.insert("ask-table".into(), json!("never-remove"))),
        2 if index > 0 => {
            fields.remove("at");
            fields.insert("launched-by".into(), json!("J1"));
        }
        // Hadoop's recovery applies the AM limits, which a stated start is past. The first application passes them.
        3 if std::mem::take(&mut draft.may_start_running) => {
            fields.remove("at");
            fields.insert("running".into(), json!(true));
            let group = &mut fields["tasks"][0];
            group["held"] = json!(group["count"].as_u64().map(|count| count.div_ceil(2)));
        }
        4 => {
            let size = fields["tasks"][0]["memory"].clone();
            let batches =
                [0, 15].map(|after| json!({"after": after, "tasks": draft.dice.between(2, 20), "duration": 3}));
            let pool = json!({"min": 0, "max": 12, "idle-timeout": 3, "batches": batches});
            fields["tasks"][0] = json!({"name": "g0", "memory": size, "pool": pool});
        }
        5 => {
            let size = fields["tasks"][0]["memory"].clone();
            fields["tasks"] = json!([{"name": "g0", "memory": size, "count": 5, "service": true}]);
            let count = draft.dice.between(0, 9);
            draft.happen(json!({"flex": fields["name"], "group": "g0", "count": count}));
        }
        _ => {}
    }
}

fn add_faults(draft: &mut Draft, app: &Value) {
    let name = &app["name"];
    let managed = app["am"].is_object();
    if draft.has(Feature::Failures) {
        for _ in 0..draft.dice.between(0, 2) {
            let fault = match draft.dice.between(0, 6) {
                0 => json!({"kill-app": name}),
                1 => json!({"finish-app": name}),
                2 => json!({"drop-completion": name}),
                3..=5 if managed => json!({"fail-container": name, "am": true}),
                _ => json!({"fail-container": name, "count": draft.dice.between(1, 3)}),
            };
            draft.happen(fault);
        }
    }
    if draft.has(Feature::Expiry) && draft.dice.chance(35) {
        let seconds = draft.dice.pick(&[4, 7, 30]);
        draft.happen(json!({"pause-am": name, "for": seconds}));
    }
}
