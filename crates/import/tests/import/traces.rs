//! SLS, SYNTH and Rumen.

use yarnscope_formats::Severity;
use yarnscope_sim::{Arrival, TaskGroup};

use crate::{failed, finding, loaded, sample};

#[test]
fn reads_sls_jobs() {
    let run = loaded(&[sample!("sls.json")]);
    assert_eq!(
        (run.scenario.nodes.len(), run.scenario.racks.len(), run.scenario.apps[1].arrival),
        (3, 2, Arrival::At(9000))
    );
    let groups: Vec<_> =
        run.scenario.apps[0].groups.iter().map(|group| (group.count, group.duration, group.after.len())).collect();
    assert_eq!(groups, [(3, Some(5000), 0), (1, Some(9000), 1)]);
    assert_eq!(run.scenario.config.maximum_allocation.memory(), 12_288);
}

#[test]
fn reads_sls_nodes() {
    let run = loaded(&[
        r#"{"rack": "r", "nodes": [{"node": "a", "memory-mb": 2048, "labels": "x(exclusive=false), y"}, {}]}"#,
    ]);
    assert_eq!(run.scenario.nodes.iter().map(|node| node.capacity.memory()).collect::<Vec<_>>(), [2048, 10_240]);
    assert!(!run.scenario.config.partitions[1].exclusive);
}

#[test]
fn reads_rumen() {
    let scenario = loaded(&[sample!("rumen.json")]).scenario;
    let map = &scenario.apps[0].groups[0];
    assert_eq!((map.size.memory(), map.duration, scenario.apps[1].arrival), (2048, Some(10_000), Arrival::At(30_000)));
    assert_eq!(scenario.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["h1", "h2"]);
}

#[test]
fn says_when_rumen_times_look_like_seconds() {
    let says_so = |text: &str| loaded(&[text]).assumptions.iter().any(|line| line.contains("look like seconds"));
    assert!(!says_so(sample!("rumen.json")));
    assert!(says_so(
        &sample!("rumen.json").replace("1700000000000", "1700000000").replace("1700000030000", "1700000030")
    ));
}

#[test]
fn a_rumen_task_without_a_size_gets_what_its_heap_needs() {
    let memory = |settings: &str| {
        let attempt = r#"{"attempts": [{"startTime": 1, "finishTime": 1001}]}"#;
        let job =
            format!(r#"{{"jobID": "j", "submitTime": 0, "jobProperties": {{{settings}}}, "mapTasks": [{attempt}]}}"#);
        loaded(&[&job]).scenario.apps[0].groups[0].size.memory()
    };
    assert_eq!(memory(r#""mapreduce.map.memory.mb": "-1", "mapreduce.map.java.opts": "-Xmx1g -Dx=y -Xmx2g""#), 2560);
    assert_eq!(memory(r#""mapred.child.java.opts": "-Xmx1500M", "mapreduce.job.heap.memory-mb.ratio": "0.5""#), 3000);
    assert_eq!(memory(r#""mapreduce.map.memory.mb": "1536", "mapreduce.map.java.opts": "-Xmx4g""#), 1536);
    assert_eq!(memory(""), 1024);
}

#[test]
fn sls_reads_every_resource_type() {
    let nodes = r#"{"rack": "r", "nodes": [{"node": "a", "yarn.io/gpu": 4}]}"#;
    let job = r#"{"job.start.ms": 0, "am.type": "mapreduce", "am.yarn.io/gpu": "1",
        "job.tasks": [{"container.duration.ms": 9, "container.priority": 3, "container.yarn.io/gpu": "2"}]}"#;
    let scenario = loaded(&[nodes, job]).scenario;
    let app = &scenario.apps[0];
    assert_eq!((scenario.nodes[0].capacity[2], app.am.unwrap()[2], app.groups[0].size[2]), (4, 1, 2));
    assert_eq!(scenario.config.resource_types.len(), 3);
}

#[test]
fn an_sls_stream_job_lasts_until_its_end() {
    let job = r#"{"am.type": "stream", "job.start.ms": 5000, "job.end.ms": 65000,
        "job.tasks": [{"count": 2, "container.duration.ms": 3000}]}"#;
    let group = &loaded(&[job]).scenario.apps[0].groups[0];
    assert_eq!((group.count, group.duration), (2, Some(60_000)));
}

#[test]
fn draws_synth_jobs_from_their_distributions() {
    let scenario = loaded(&[sample!("synth.json")]).scenario;
    assert_eq!((scenario.nodes.len(), scenario.racks.len(), scenario.apps.len()), (5, 3, 6));
    for app in &scenario.apps {
        assert!(matches!(app.arrival, Arrival::At(10_000..20_000)) && (3..=16).contains(&app.groups[0].count));
        assert_eq!((app.groups[1].duration, &app.groups[1].after[..]), (Some(5000), &[0][..]));
    }
    assert!(scenario.apps.iter().any(|app| app.groups[0].count != 8));
}

fn synth_tasks(time: &str) -> Vec<TaskGroup> {
    let task = format!(r#"{{"type": "map", "count": {{"val": 2000}}, "time": {time}, "max_memory": {{"val": 512}}}}"#);
    let workload = format!(r#"{{"time_distribution": [{{"time": 0}}], "job_classes": [{{"tasks": [{task}]}}]}}"#);
    loaded(&[&format!(r#"{{"num_nodes": 1, "num_jobs": 1, "workloads": [{workload}]}}"#)]).scenario.apps[0]
        .groups
        .clone()
}

#[test]
fn synth_draws_a_time_for_each_task_in_one_unit() {
    let times = |time: &str| -> Vec<u64> {
        synth_tasks(time).iter().flat_map(|group| vec![group.duration.unwrap(); group.count as usize]).collect()
    };
    assert!(times(r#"{"val": 1000, "std": 300}"#).iter().all(|time| (1000..=4000).contains(time)));
    assert!(times(r#"{"val": 900, "std": 300}"#).iter().all(|&time| time > 100_000));
    // The median of a log-normal distribution lies below its mean: here at 100 s / √2.
    assert!((66_000..76_000).contains(&times(r#"{"val": 100000, "std": 100000}"#)[1000]));
    assert!((94_000..106_000).contains(&times(r#"{"val": 100000, "std": 30000, "dist": "NORM"}"#)[1000]));
    assert_eq!(synth_tasks(r#"{"val": 5}"#)[0].size.memory(), 1024);
}

#[test]
fn a_value_that_makes_no_sense_takes_no_default() {
    for (text, from, to, cause) in [
        (
            sample!("synth.json"),
            r#""num_nodes": 5"#,
            r#""num_nodes": "n/a""#,
            "`num_nodes` is `n/a`, which is not a number",
        ),
        (sample!("synth.json"), r#""val": 2048"#, r#""val": "2g""#, "not a number"),
        (sample!("synth.json"), "batch", "a,b", "not a queue's name"),
        (sample!("rumen.json"), r#""etl""#, r#""""#, "not a queue's name"),
    ] {
        finding(&failed(&[&text.replace(from, to)]).diagnostics, Severity::Malformed, cause);
    }
}
