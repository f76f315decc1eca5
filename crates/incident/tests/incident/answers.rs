//! What stands out, why an application waited, and what would have been otherwise.

use yarnscope_explain::json::state_of;
use yarnscope_formats::{Options, Source};
use yarnscope_incident::Incident;
use yarnscope_sim::Simulation;
use yarnscope_view::{Answer, Position, Subject};

use crate::{incident, open, read, recorded, sample_settings, state, written};

const AM_PERCENT: &str = "yarn.scheduler.capacity.maximum-am-resource-percent";

fn why(incident: &Incident, name: &str) -> Answer {
    let app = incident.find_app(name).unwrap();
    incident.ask(&Position::Time(incident.telling_time(app)), &Subject::App(app)).unwrap()
}

fn finding(log: &[String], id: &str) -> Option<String> {
    let incident = incident(&written(&log.iter().map(String::as_str).collect::<Vec<_>>()));
    incident.findings.into_iter().find(|finding| finding.id == id).map(|finding| finding.text)
}

/// A container of application `app` goes through these states, at these times.
fn container(app: u32, number: u32, states: &[(&str, &str)]) -> Vec<String> {
    let (id, size) = (format!("container_5_000{app}_01_{number:06}"), "<memory:1024, vCores:1>");
    let mut lines =
        vec![format!("03:00:00 Accepted application application_5_000{app} from user: ana, in queue: root.etl")];
    for (&(time, to), from) in states.iter().zip(["NEW"].into_iter().chain(states.iter().map(|&(_, state)| state))) {
        let role = if number == 1 { "AM" } else { "Non-AM" };
        lines.extend((to == "KILLED").then(|| {
            format!("{time} {role} container preempted, current appAttemptId=x, containerId={id}, resource={size}")
        }));
        lines.push(format!("{time} {id} Container Transitioned from {from} to {to}"));
    }
    lines
}

#[test]
fn the_sample_opens_on_its_waits_its_preemption_and_its_lost_node() {
    let incident = incident(&recorded("sample"));
    let ids: Vec<_> = incident.findings.iter().map(|finding| &*finding.id).collect();
    assert_eq!(ids, ["wait-1", "wait-2", "wait-3", "preemption-1", "node-1"]);
    assert_eq!(
        incident.findings[0].text,
        "report 0005 (eli, root.etl) waits 3 min 13 s to be activated, from 02:00:55."
    );
    let sections = why(&incident, "backfill").sections;
    let taken = sections.iter().find(|section| section.question == "Who took its containers?").unwrap();
    assert!(
        taken.lines[0].starts_with("Preemption kills 7 containers (14 GB)")
            && taken.lines[0].contains("go to orders 0002"),
        "{taken:?}"
    );
}

#[test]
fn the_limit_is_named_only_with_the_settings() {
    let facts = read(&[recorded("sample")]).unwrap();
    let alone = why(&open(&facts, Vec::new()), "report").wait.unwrap();
    assert!(
        alone.reason == "not-activated" && alone.checks.is_empty() && alone.message.contains("capacity-scheduler.xml")
    );
    let wait = why(&open(&facts, sample_settings()), "report").wait.unwrap();
    assert_eq!(wait.reason, "queue-am-limit");
    assert!(
        wait.message.contains("4 GB + 2 GB > AM limit 4 GB") && wait.properties.iter().any(|name| name == AM_PERCENT),
        "{wait:?}"
    );

    // Settings that would have let it start cannot be those of the time.
    let mut other = sample_settings();
    other[0].bytes = String::from_utf8_lossy(&other[0].bytes).replace(">0.1<", ">0.9<").into();
    let wait = why(&open(&facts, other), "report").wait.unwrap();
    assert!(wait.reason == "not-activated" && wait.message.contains("were they those of the time?"), "{wait:?}");
}

#[test]
fn a_replay_is_held_against_the_log_before_it_predicts() {
    let facts = read(&[recorded("sample")]).unwrap();
    let workload = |facts: &yarnscope_log::Facts, set: &[(&str, &str)]| {
        let set = set.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let sources = [sample_settings(), vec![Source::new("facts", facts.to_text())]].concat();
        yarnscope_import::load(&sources, &Options { set, ..Options::default() }).unwrap().scenario
    };
    let incident = open(&facts, Vec::new());
    let (fidelity, changed) = (incident.fidelity(&workload(&facts, &[])), workload(&facts, &[(AM_PERCENT, "0.5")]));
    assert!(fidelity.allows_prediction() && fidelity.to_string().contains("6 of 6 applications"), "{fidelity}");
    let halved = workload(&facts, &[("yarn.scheduler.minimum-allocation-mb", "8192")]);
    assert!(incident.fidelity(&halved).to_string().contains("too far for a prediction"));

    let mut sim = Simulation::new(changed);
    while sim.step().is_some() {}
    // In the log its AM registers after 249 s.
    let report = &state_of(&sim).apps[4];
    assert!(report.name == "application_0_0005" && report.started_ms < Some(200_000), "{report:?}");

    let mut late = facts.clone();
    late.confine(Some("02:02"), None).unwrap();
    let fidelity = open(&late, Vec::new()).fidelity(&workload(&late, &[]));
    assert!(fidelity.allows_prediction(), "{fidelity}");
}

#[test]
fn the_json_has_every_field_of_a_simulations() {
    let scenario = yarnscope_import::load(&sample_settings(), &Options::default()).unwrap().scenario;
    let (usual, ours) =
        (serde_json::to_value(state_of(&Simulation::new(scenario))).unwrap(), state(&incident(&recorded("sample"))));
    for path in ["", "/apps/0", "/queues/0", "/nodes/0"] {
        let [usual, ours] = [&usual, &ours].map(|state| state.pointer(path).unwrap().as_object().unwrap());
        assert!(usual.keys().all(|key| ours.contains_key(key)), "{path}");
    }
}

#[test]
fn the_tickets_signatures_are_found_and_only_they() {
    let running = [("03:00:01", "ALLOCATED"), ("03:00:02", "ACQUIRED"), ("03:00:03", "RUNNING")];
    let killed = [&running[..], &[("03:00:20", "KILLED")]].concat();
    let beside_a_task = [container(1, 1, &killed), container(2, 2, &running)].concat();
    assert!(finding(&beside_a_task, "yarn-2022-1").unwrap().contains("as in YARN-2022"));
    assert!(!finding(&container(1, 1, &killed), "yarn-2022-1").unwrap().contains("YARN-2022"));

    assert!(finding(&container(1, 2, &[("03:00:01", "ALLOCATED"), ("03:00:02", "KILLED")]), "yarn-1408-1").is_some());
    assert_eq!(finding(&container(1, 2, &killed), "yarn-1408-1"), None);

    let exits = |time| {
        let exit = format!(
            "{time} Container container_5_0001_01_000002 completed with event FINISHED, but corresponding RMContainer"
        );
        finding(&[container(1, 2, &killed), vec![exit]].concat(), "yarn-4148-1")
    };
    assert!(exits("03:00:50").unwrap().contains("for 30 s") && exits("03:00:22").is_none());

    let released = |count: u32| {
        (2..2 + count).flat_map(move |number| container(1, number, &[running[0], running[1], ("03:00:03", "RELEASED")]))
    };
    assert!(finding(&released(12).collect::<Vec<_>>(), "slider-828-1").unwrap().contains("12 containers"));
    assert_eq!(finding(&released(3).collect::<Vec<_>>(), "slider-828-1"), None);
}

#[test]
fn a_reservation_beside_room_is_found() {
    let log = |other_mb: u32| {
        let node = |name, mb| {
            let size = format!("<memory:{mb}, vCores:8>");
            [
                format!(
                    "03:00:00 NodeManager from node {name}() registered with capability: {size}, assigned nodeId {name}:1"
                ),
                format!("03:00:00 Added node {name}:1 clusterResource: {size}"),
            ]
        };
        let reserved = "03:00:05 Reserved container=container_5_0001_01_000002, on node=host: n1:1 #containers=0 \
            available=<memory:2048, vCores:8> used=<memory:0, vCores:0> with resource=<memory:4096, vCores:1>";
        let made = "03:00:05 container_5_0001_01_000002 Container Transitioned from NEW to RESERVED";
        [&node("n1", 2048)[..], &node("n2", other_mb), &[made, reserved, "03:05:00 Auth successful"].map(String::from)]
            .concat()
    };
    assert!(finding(&log(8192), "yarn-9598-1").unwrap().contains("keeps n1 reserved for 4 GB, while n2 has the room"));
    assert_eq!(finding(&log(2048), "yarn-9598-1"), None);
    assert!(finding(&log(2048), "reservation-1").unwrap().contains("to the end of the log, for 4 min 55 s"));
}
