//! Scenarios for other releases than Hadoop 3.4.

use yarnscope_core::Release;
use yarnscope_core::behaviour::MultiNodeReservation;
use yarnscope_formats::{Options, Source, load};

fn findings(version: &str, rest: &str) -> Vec<String> {
    let text = format!("hadoop: {version}\nnodes: [{{name: n1, memory: 8GB}}]\napps: []\n{rest}");
    let loaded = load(&[Source::new("s.yaml", text)], &Options::default());
    let diagnostics = loaded.map_or_else(|error| error.diagnostics, |loaded| loaded.diagnostics);
    diagnostics.into_iter().map(|found| format!("{}: {}", found.severity.name(), found.message)).collect()
}

#[test]
fn a_version_is_read_by_its_first_numbers() {
    for (version, release, has_yarn_9598) in [
        ("3.4.1", Release::V3_4, false),
        ("3.5.0-SNAPSHOT", Release::V3_4, false),
        ("3.3", Release::V3_3, false),
        ("3.3.6-amzn-4", Release::V3_3, false),
        ("3.3.0", Release::V3_3, true),
        ("3.2.1", Release::V3_3, true),
        ("3.1.1.7.1.9.0-387", Release::V3_3, false),
        ("2.10", Release::V3_3, false),
    ] {
        let text = format!("hadoop: {version}\nnodes: [{{name: n1, memory: 8GB}}]\napps: []\n");
        let config = load(&[Source::new("s.yaml", text)], &Options::default()).unwrap().scenario.config.clone();
        let is_legacy = config.behaviour.multi_node_reservation == MultiNodeReservation::Legacy;
        assert_eq!((config.release, is_legacy), (release, has_yarn_9598), "{version}");
    }
    for version in ["three", "3", "1.2.1"] {
        assert!(findings(version, "")[0].contains("is not a release with YARN"), "{version}");
    }
}

#[test]
fn each_release_has_its_own_refusals_and_remarks() {
    let weights = "queues: {a: {capacity: 1w}, b: {capacity: 2w}}";
    let zero = "queues: {a: {capacity: [memory=8192,vcores=8], queues: {x: {capacity: [memory=8192,vcores=8]}, y: {capacity: [memory=0,vcores=0]}}}}";
    let later = "conf: {yarn.scheduler.capacity.user-limit-factor: 2}";
    let dominant = "conf: {yarn.scheduler.capacity.resource-calculator: org.apache.hadoop.yarn.util.resource.DominantResourceCalculator}";
    for (version, rest, wanted) in [
        ("3.3.6", weights, "error: Hadoop 3.3 cannot read `1w`"),
        ("3.3.6", zero, "error: before Hadoop 3.4, root.a.y cannot have amounts of zero"),
        ("3.3.6", later, "warning: Hadoop 3.3 has no setting"),
        ("2.10.2", dominant, "Hadoop 2.10 often reserves and places otherwise"),
        ("2.10.2", "", "Hadoop 2.10 is run by the rules of 3.3"),
    ] {
        let found = findings(version, rest);
        assert!(found.iter().any(|finding| finding.contains(wanted)), "{wanted}: {found:?}");
        assert_eq!(findings("3.4.3", rest), [""; 0]);
    }
    assert_eq!(findings("3.3.6", dominant), [""; 0]);
}
