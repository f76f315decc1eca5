//! What the lines of a log add up to.

use serde_json::json;
use yarnscope_view::{NodeState, Position, View};

use crate::{events, incident, open, read, recorded, state, written};

const NODE: &str = "NodeManager from node n1(cmPort: 1 httpPort: 2) registered with capability: <memory:8192, vCores:8>, assigned nodeId n1:1";
const ADDED: &str = "Added node n1:1 clusterResource: <memory:8192, vCores:8>";

fn assigned(container: &str, used: u32) -> String {
    format!(
        "Assigned container {container} of capacity <memory:1024, vCores:1> on host n1:1, which has {used} containers, <memory:{}, \
         vCores:{used}> used and <memory:{}, vCores:{}> available after allocation",
        1024 * used,
        8192 - 1024 * used,
        8 - used
    )
}

#[test]
fn a_failover_keeps_what_is_recovered() {
    let [first, second] = [1, 2].map(|number| format!("container_e01_5_0001_01_00000{number}"));
    let active = written(&[
        &format!("03:00:00 {NODE}"),
        &format!("03:00:00 {ADDED}"),
        "03:00:01 application_5_0001 State change from NEW to NEW_SAVING on event = START",
        "03:00:01 Accepted application application_5_0001 from user: ana, in queue: root.etl",
        &format!("03:00:02 {first} Container Transitioned from NEW to ALLOCATED"),
        &format!("03:00:02 {}", assigned(&first, 1)),
        &format!("03:00:03 {first} Container Transitioned from ACQUIRED to RUNNING"),
        &format!("03:00:04 {second} Container Transitioned from NEW to ALLOCATED"),
        &format!("03:00:04 {}", assigned(&second, 2)),
        "03:00:05 container_e01_5_0001_01_000003 Container Transitioned from NEW to RESERVED",
    ]);
    let standby = written(&[
        "03:00:30 Transitioning to active state",
        "03:00:31 application_4_0007 State change from NEW to FINISHED on event = RECOVER",
        "03:00:31 appId=application_4_0007,name=old,user=ben,queue=etl,state=FINISHED,trackingUrl=N/A",
        "03:00:31 application_5_0001 State change from NEW to ACCEPTED on event = RECOVER",
        "03:00:31 Accepted application application_5_0001 from user: ana, in queue: etl",
        &format!("03:00:35 {ADDED}"),
        &format!("03:00:35 {first} Container Transitioned from NEW to RUNNING"),
        &format!("03:00:35 {}", assigned(&first, 1)),
    ]);
    let incident = open(&read(&[standby, active]).unwrap(), Vec::new());
    let state = state(&incident);
    assert_eq!(state["apps"].as_array().unwrap().len(), 1);
    let app = &state["apps"][0];
    assert_eq!(
        (&app["queue"], &app["containers"], &app["reserved"]["memory-mb"]),
        (&json!("root.etl"), &json!(1), &json!(0))
    );
    assert_eq!(state["nodes"][0]["booked"]["memory-mb"], 1024);
    assert_eq!(
        events(&incident)
            .iter()
            .filter(|event| event["container"] == first.as_str() && event["event"] == "running")
            .count(),
        1
    );
    let between = incident.frame(&Position::Time(incident.history.end() - 2000), &View::default()).unwrap();
    assert_eq!(between.nodes.items[0].state, NodeState::Unknown);
}

#[test]
fn what_a_late_log_does_not_settle_is_unknown() {
    let new = "container_5_0001_01_000009";
    let log = [
        &*format!("03:00:00 {new} Container Transitioned from NEW to ALLOCATED"),
        &format!("03:00:00 {}", assigned(new, 3)),
        "03:00:05 container_5_0001_01_000002 Container Transitioned from RUNNING to COMPLETED",
    ];
    let node = |lines| state(&incident(&written(lines)))["nodes"][0].clone();
    // The scheduler has said what the node holds, though not whose it is.
    assert_eq!((&node(&log[..2])["booked"]["memory-mb"], &node(&log[..2])["containers"]), (&json!(3072), &json!(null)));
    // The container that ends may or may not have been one of those.
    assert_eq!(node(&log)["booked"], json!(null));
    let app = state(&incident(&written(&log)))["apps"][0].clone();
    assert!(["submitted_ms", "user", "queue", "pending"].iter().all(|&field| app[field].is_null()), "{app}");
}

#[test]
fn the_fair_schedulers_tasks_are_on_no_named_node() {
    let incident = incident(&recorded("fair-seed-3"));
    let frame = incident.frame(&Position::Time(incident.history.start() + 20_000), &View::default()).unwrap();
    let (unnamed, nodes) = frame.nodes.items.split_first().unwrap();
    assert!(unnamed.containers.len() > 3 && unnamed.containers.iter().all(|block| !block.is_am));
    assert!(nodes.iter().all(|node| node.state != NodeState::Up && node.containers.iter().all(|block| block.is_am)));
    assert!(frame.queues.items.iter().all(|queue| queue.are_limits_unknown));
}

#[test]
fn a_stretch_starts_with_what_was_there() {
    let mut facts = read(&[recorded("sample")]).unwrap();
    let whole = open(&facts, Vec::new());
    facts.confine(Some("02:04:05"), Some("02:05")).unwrap();
    let stretch = open(&facts, Vec::new());
    let start = stretch.history.start();
    let [first, same] =
        [stretch.frame(&Position::Step(0), &View::default()), whole.frame(&Position::Time(start), &View::default())];
    assert_eq!(first.unwrap().nodes, same.unwrap().nodes);
    assert_eq!(stretch.history.end() - start, 55_000);
    // Two have ended by then.
    assert_eq!(stretch.state().apps.len(), 4);
    assert!(facts.confine(Some("03:00"), None).unwrap_err().contains("nothing of the log lies in this stretch"));
}
