//! `replies`: `why` and `fix` on the REST replies of 1,000 nodes and 2,000 applications, against reading them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

const NODES: i64 = 1000;
const RUNNING: i64 = 1800;
const ACCEPTED: i64 = 200;
const QUEUES: i64 = 20;
const NODE_MB: i64 = 65_536;
const AM_MB: i64 = 2048;
const TASK_MB: i64 = 4096;
const CAPACITY: &str = "yarn.scheduler.capacity.";
/// The most readings that `fix` may take.
const MOST_READINGS: f64 = 30.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The command to measure
    yarnscope: PathBuf,
    /// Where the replies are written
    directory: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    /// The cluster is half full, and applications wait at their queues' AM limits.
    AmLimit,
    /// Two queues wait for their guarantees on a full cluster, where a tenth of the others ask for more.
    Full,
    /// The same under the FairScheduler.
    FullFair,
}

pub fn run(Arguments { yarnscope, directory }: &Arguments) -> Result<()> {
    println!("{:10}{:>12}{:>20}{:>20}", "case", "reading", "why", "fix");
    for case in [Case::AmLimit, Case::Full, Case::FullFair] {
        let files = write(case, &directory.join(format!("{case:?}")))?;
        let time = |arguments: &[&str]| measure(Command::new(yarnscope).args(arguments).args(&files));
        let (reading, _) = time(&["run", "--until", "0s", "--json"])?;
        let ((why, _), (fix, advice)) = (time(&["why", "--json"])?, time(&["fix", "--json"])?);
        ensure!(advice["fixes"][0]["ends_wait"] == true && advice["cut_short"] == false, "no fix for {case:?}");
        let cell = |seconds: f64| format!("{seconds:.2} s, {:.1} times", seconds / reading);
        println!("{:10}{reading:>10.2} s{:>20}{:>20}", format!("{case:?}"), cell(why), cell(fix));
        ensure!(fix <= MOST_READINGS * reading, "`fix` takes more than {MOST_READINGS} readings");
    }
    Ok(())
}

/// The least wall time of three runs, and the output.
fn measure(command: &mut Command) -> Result<(f64, Value)> {
    let (mut least, mut printed) = (f64::MAX, Vec::new());
    for _ in 0..3 {
        let start = Instant::now();
        let output = command.stderr(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
        ensure!(output.status.success(), "{command:?} failed");
        (least, printed) = (least.min(start.elapsed().as_secs_f64()), output.stdout);
    }
    Ok((least, serde_json::from_slice(&printed)?))
}

fn write(case: Case, directory: &Path) -> Result<Vec<PathBuf>> {
    // Two AMs share a node, and tasks take the rest of it, or half of that.
    let ams = |node: i64| if node < RUNNING / 2 { 2 } else { 0 };
    let tasks = |node: i64| (NODE_MB - ams(node) * AM_MB) / TASK_MB / if case == Case::AmLimit { 2 } else { 1 };
    let all_tasks: i64 = (0..NODES).map(tasks).sum();
    let nodes: Vec<_> = (0..NODES).map(|number| node(number, ams(number), tasks(number))).collect();
    let held = |number: i64| all_tasks / RUNNING + i64::from(number < all_tasks % RUNNING);
    let apps: Vec<_> = (0..RUNNING + ACCEPTED).map(|number| app(case, number, held(number))).collect();
    let files = [
        ("nodes.json", json!({"nodes": {"node": nodes}}).to_string()),
        ("apps.json", json!({"apps": {"app": apps}}).to_string()),
    ];
    fs::create_dir_all(directory)?;
    let write = |(name, text)| fs::write(directory.join(name), text).map(|()| directory.join(name));
    Ok(files.into_iter().chain(configuration(case)).map(write).collect::<Result<_, _>>()?)
}

fn configuration(case: Case) -> [(&'static str, String); 2] {
    let xml = |properties: Vec<(String, String)>| {
        let property = |(name, value)| format!("<property><name>{name}</name><value>{value}</value></property>\n");
        format!("<configuration>\n{}</configuration>\n", properties.into_iter().map(property).collect::<String>())
    };
    let site = ("yarn-site.xml", xml(vec![("yarn.scheduler.maximum-allocation-mb".into(), "16384".into())]));
    let names = || (0..QUEUES).map(|queue| format!("q{queue}"));
    if case == Case::FullFair {
        let queues: String = names().map(|name| format!("<queue name=\"{name}\"/>\n")).collect();
        return [site, ("fair-scheduler.xml", format!("<allocations>\n{queues}</allocations>\n"))];
    }
    let (maximum, for_ams) = if case == Case::AmLimit { ("5", "0.0625") } else { ("100", "0.2") };
    let own = [
        ("capacity", "5"),
        ("maximum-capacity", maximum),
        ("maximum-am-resource-percent", for_ams),
        ("user-limit-factor", "4"),
    ];
    let settings =
        names().flat_map(|name| own.map(|(key, value)| (format!("{CAPACITY}root.{name}.{key}"), value.into())));
    let list = (format!("{CAPACITY}root.queues"), names().collect::<Vec<_>>().join(","));
    [site, ("capacity-scheduler.xml", xml(settings.chain([list]).collect()))]
}

/// With all that Hadoop says of each type, which is most of a reply's bytes.
fn resource(memory: i64, vcores: i64) -> Value {
    let amount = |name: &str, units: &str, value: i64| {
        json!({
            "attributes": {}, "maximumAllocation": i64::MAX, "minimumAllocation": 0, "name": name,
            "resourceType": "COUNTABLE", "units": units, "value": value,
        })
    };
    let amounts = [amount("memory-mb", "Mi", memory), amount("vcores", "", vcores)];
    json!({"memory": memory, "vCores": vcores, "resourceInformations": {"resourceInformation": amounts}})
}

fn node(number: i64, ams: i64, tasks: i64) -> Value {
    let (used, containers) = (ams * AM_MB + tasks * TASK_MB, ams + tasks);
    json!({
        "id": format!("host{number}:8041"), "nodeHostName": format!("host{number}"), "rack": format!("/r{}", number / 40),
        "state": "RUNNING", "healthReport": "", "numContainers": containers,
        "usedMemoryMB": used, "availMemoryMB": NODE_MB - used,
        "usedVirtualCores": containers, "availableVirtualCores": 32 - containers,
        "usedResource": resource(used, containers), "availableResource": resource(NODE_MB - used, 32 - containers),
        "totalResource": resource(NODE_MB, 32),
    })
}

fn app(case: Case, number: i64, tasks: i64) -> Value {
    let is_running = number < RUNNING;
    let queue = if is_running || case == Case::AmLimit { number % (QUEUES - 2) } else { QUEUES - 1 - number % 2 };
    let (used, containers) = if is_running { (AM_MB + tasks * TASK_MB, tasks + 1) } else { (0, 0) };
    let (size, asked) =
        if is_running { (TASK_MB, 4 * i64::from(case != Case::AmLimit && number % 10 == 0)) } else { (AM_MB, 1) };
    let request = json!({
        "priority": i64::from(is_running), "allocationRequestId": 0, "resourceName": "*", "capability": resource(size, 1),
        "numContainers": asked, "relaxLocality": true, "nodeLabelExpression": "",
    });
    let is_active = is_running || case == Case::Full;
    let usage = json!({
        "partitionName": "", "used": resource(used, containers), "reserved": resource(0, 0),
        "pending": resource(size * asked, asked), "amUsed": resource(AM_MB * i64::from(is_active), is_active.into()),
        "amLimit": resource(0, 0), "userAmLimit": resource(0, 0),
    });
    let diagnostics = match case {
        Case::AmLimit if !is_running => {
            "Application is added to the scheduler and is not yet activated. Queue's AM resource limit exceeded."
        }
        Case::Full if !is_running => "Application is Activated, waiting for resources to be assigned for AM.",
        _ => "",
    };
    json!({
        "id": format!("application_1700000000000_{:04}", number + 1), "name": format!("job {number}"),
        "user": format!("user{}", number % 97), "queue": format!("root.q{queue}"), "priority": 0,
        "state": if is_running { "RUNNING" } else { "ACCEPTED" }, "diagnostics": diagnostics,
        "startedTime": 1_700_000_000_000 + number * 1000, "elapsedTime": (RUNNING + ACCEPTED - number) * 1000,
        "masterNodeId": if is_running { format!("host{}:8041", number / 2) } else { String::new() },
        "allocatedMB": used, "allocatedVCores": containers, "runningContainers": containers,
        "reservedMB": 0, "reservedVCores": 0, "unmanagedApplication": false, "amNodeLabelExpression": "",
        "resourceRequests": Vec::from_iter((asked > 0).then_some(request)),
        "resourceInfo": {"resourceUsagesByPartition": [usage]},
    })
}
