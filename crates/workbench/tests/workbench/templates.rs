//! A framework's template behaves as the framework does.

use super::*;

#[test]
fn a_tez_session_asks_for_all_at_once_and_ends_when_idle() {
    let job = Job { workers: 7, duration_ms: Some(10_000), ..Job::new(Template::TezSession) };
    let at = |until: &str| {
        let cluster = format!("until: {until}\nnodes: [{{count: 8, memory: 8GB}}]\napps: []\n");
        let tez = app(&edited(&cluster, &[Edit::Submit(job.clone())]), "tez");
        (tez.state, tez.containers)
    };
    assert_eq!(
        ["3s", "330s", "350s"].map(at),
        [("RUNNING", 8), ("RUNNING", 1), ("FINISHED", 0)].map(|(state, held)| (state.into(), held))
    );
}
