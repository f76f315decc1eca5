//! The ResourceManager's replies for `/ws/v1/cluster/nodes` and `/apps`.

use std::collections::BTreeMap;

use yarnscope_core::Millis;

use super::compose::short_name;
use super::emit::Map;
use super::{Facts, Group, Job, Machine, Outcome, Size, Start, accepted, amount, each, millis, number};
use crate::report::counted;
use crate::tree::Node;

/// A `ResourceInfo`.
pub(super) fn size(holder: &Node, key: &str) -> Option<Size> {
    let info = holder.get(key)?;
    let further = each(info, &["resourceInformations", "resourceInformation"]).iter().filter_map(|resource| {
        let name = resource.text_of("name").filter(|name| !matches!(*name, "memory-mb" | "vcores"))?;
        Some((name.to_owned(), amount(resource, "value").filter(|&value| value > 0)?))
    });
    Some(Size {
        memory: amount(info, "memory")?,
        vcores: amount(info, "vCores").unwrap_or(1),
        further: further.collect(),
    })
}

/// As the JSON state has it.
pub(super) fn figures(size: &Size) -> Node {
    Map::new().with("memory-mb", size.memory).with("vcores", size.vcores).node()
}

pub(super) fn nodes(reply: &Node, facts: &mut Facts) -> Outcome {
    let all = each(reply, &["node"]);
    let running: Vec<&Node> =
        all.iter().filter(|node| matches!(node.text_of("state"), None | Some("RUNNING" | "NEW"))).collect();
    let mut on_host = BTreeMap::new();
    for node in &running {
        *on_host.entry(node.text_of("nodeHostName")).or_insert(0) += 1;
    }
    for node in &running {
        let host = node.text_of("nodeHostName");
        let name = host.filter(|_| on_host[&host] == 1).or(node.text_of("id"));
        let (Some(name), Some(capacity)) = (name, capacity(node)) else {
            return Err((node.location.clone(), "this node lacks `id`, or `usedMemoryMB` and `availMemoryMB`".into()));
        };
        let booked =
            Size::new(amount(node, "usedMemoryMB").unwrap_or(0), amount(node, "usedVirtualCores").unwrap_or(0));
        facts.reported.push(Map::new().with("node", name).with_node("booked", figures(&booked)).node());
        facts.machines.push(Machine {
            name: name.to_owned(),
            count: None,
            rack: node.text_of("rack").map(|rack| rack.trim_start_matches('/').to_owned()),
            label: node.names_of("nodeLabels").map(|(label, _)| label.to_owned()).find(|label| !label.is_empty()),
            size: capacity,
        });
    }
    if running.len() < all.len() {
        facts.assume(format!(
            "Left out, because their state is not RUNNING: {}.",
            counted(all.len() - running.len(), "node")
        ));
    }
    if facts.machines.iter().any(|machine| machine.label.is_some()) {
        facts.assume("Node labels are taken to be exclusive; the reply does not say.");
    }
    facts.lists_nodes = true;
    Ok(format!("REST reply with {}", counted(all.len(), "node")))
}

/// What is available is negative on an overcommitted node.
fn capacity(node: &Node) -> Option<Size> {
    let sum = |used, available| Some(((number(node, used)? + number(node, available)?) as i64).max(0));
    size(node, "totalResource").or_else(|| {
        let mut further = BTreeMap::new();
        for (name, amount) in
            ["usedResource", "availableResource"].iter().filter_map(|key| size(node, key)).flat_map(|size| size.further)
        {
            *further.entry(name).or_insert(0) += amount;
        }
        let vcores = sum("usedVirtualCores", "availableVirtualCores").unwrap_or(8);
        Some(Size { memory: sum("usedMemoryMB", "availMemoryMB")?, vcores, further: further.into_iter().collect() })
    })
}

/// A reply with unfinished applications is a snapshot, taken at time zero. One without is a history.
pub(super) fn apps(reply: &Node, facts: &mut Facts) -> Outcome {
    let mut all: Vec<&Node> = each(reply, &["app"]).iter().collect();
    all.sort_by_key(|app| millis(app, "startedTime"));
    let (ended, live): (Vec<&Node>, Vec<&Node>) =
        all.iter().partition(|app| matches!(app.text_of("state"), Some("FINISHED" | "FAILED" | "KILLED")));
    let first_start = ended.iter().filter_map(|app| millis(app, "startedTime")).min().unwrap_or(0);
    for app in if live.is_empty() { &ended } else { &live } {
        let (Some(id), Some(queue)) = (app.text_of("id"), app.text_of("queue")) else {
            return Err((app.location.clone(), "this application lacks `id` or `queue`".into()));
        };
        let mut job = Job::new(id, queue, app.text_of("user").unwrap_or("user"), Start::At(0));
        job.location = app.location.clone();
        job.priority = amount(app, "priority").filter(|&priority| priority > 0);
        let label = ["appNodeLabelExpression", "amNodeLabelExpression"].iter().filter_map(|key| app.text_of(key));
        job.label = label.map(str::to_owned).find(|label| !label.is_empty() && !label.starts_with('<'));
        if live.is_empty() {
            replay(app, first_start, &mut job, facts);
        } else {
            snapshot(app, &mut job, facts);
        }
        facts.jobs.push(job);
    }
    if !live.is_empty() && !ended.is_empty() {
        facts.assume(format!(
            "Left out, because they had ended when the reply was fetched: {}.",
            counted(ended.len(), "application")
        ));
    }
    Ok(format!("REST reply with {}, {} unfinished", counted(all.len(), "application"), live.len()))
}

fn snapshot(app: &Node, job: &mut Job, facts: &mut Facts) {
    let containers = amount(app, "runningContainers").unwrap_or(0);
    let held = Size::new(amount(app, "allocatedMB").unwrap_or(0), amount(app, "allocatedVCores").unwrap_or(0));
    let report =
        Map::new().with("app", &job.name).with_some("state", app.text_of("state")).with("containers", containers);
    facts.reported.push(report.with_node("used", figures(&held)).node());
    if let Some(percent) = number(app, "clusterUsagePercentage").filter(|&percent| percent > 0.001 && held.memory > 0) {
        let total = (held.memory as f64 * 100.0 / percent / 1024.0).round() as i64 * 1024;
        facts
            .totals
            .entry(job.label.clone().unwrap_or_default())
            .or_insert(Size::new(total.min(crate::limits::AMOUNT), 0));
    }

    let asks = each(app, &["resourceRequests"]).iter().filter(|ask| ask.text_of("resourceName") == Some("*"));
    let mut pending = asks.filter_map(|ask| {
        let count = amount(ask, "numContainers").filter(|&count| count > 0)?;
        let priority = ask.get("priority").and_then(|priority| priority.integer().or(amount(priority, "priority")));
        Some(Group { count, size: size(ask, "capability")?, priority, ..Group::default() })
    });
    let usage = each(app, &["resourceInfo", "resourceUsagesByPartition"]);
    let am = usage.iter().filter_map(|partition| size(partition, "amUsed")).find(|am| am.memory > 0);
    if containers == 0 && app.text_of("state") != Some("RUNNING") {
        let stated = app
            .text_of("diagnostics")
            .and_then(|text| accepted::size_after(&accepted::normalise(text), "AM Resource Request"));
        match stated.or(pending.next().map(|ask| ask.size)).or(am) {
            Some(size) => job.am = Some(size),
            None => facts
                .assume("An application that waits for its AM is taken to ask for 1 GB, where the reply does not say."),
        }
        return facts.assume("Applications that wait for their AM are submitted at time zero, in their real order, and ask for no tasks.");
    }

    job.start = Start::Running;
    job.is_am_guessed = am.is_none() && containers > 1 && !app.flag("unmanagedApplication");
    job.am = (!app.flag("unmanagedApplication"))
        .then(|| am.or(Group::holding(&held, containers).first().map(|group| group.size.clone())))
        .flatten();
    let rest = job.am.as_ref().map_or(held.clone(), |am| Size::new(held.memory - am.memory, held.vcores - am.vcores));
    job.groups = Group::holding(&rest, containers - i64::from(job.am.is_some()));
    job.groups.extend(pending);
    facts.assume(
        "Running applications start with what they held, split evenly among their containers. The reply says neither \
         where those ran nor when they will end, so they are placed afresh and never finish.",
    );
}

/// The size of AMs decides who waits in ACCEPTED. Where the applications' reply lacks it, the scheduler's has each
/// user's sum.
pub(super) fn size_ams(facts: &mut Facts) {
    let mut running: BTreeMap<_, Vec<&mut Job>> = BTreeMap::new();
    for job in facts.jobs.iter_mut().filter(|job| job.start == Start::Running && job.am.is_some()) {
        running.entry((short_name(&job.queue).to_owned(), job.user.clone())).or_default().push(job);
    }
    let mut is_shared_out = false;
    for (owner, jobs) in running {
        let Some((total, _)) = facts.ams.get(&owner).filter(|(_, active)| *active == jobs.len() as i64) else {
            continue;
        };
        let (guessed, known): (Vec<_>, Vec<_>) = jobs.into_iter().partition(|job| job.is_am_guessed);
        let left = total - known.iter().flat_map(|job| &job.am).map(|am| am.memory).sum::<i64>();
        let shares = Group::holding(&Size::new(left, 0), guessed.len() as i64);
        is_shared_out |= guessed.len() > 1;
        let sizes = shares.into_iter().flat_map(|share| std::iter::repeat_n(share.size, share.count as usize));
        guessed.into_iter().zip(sizes).for_each(|(job, size)| job.resize_am(size));
    }
    if is_shared_out {
        facts.assume("What the scheduler reports for a user's AMs is split evenly among them.");
    }
    if facts.jobs.iter().any(|job| job.is_am_guessed) {
        facts.assume(
            "Where no reply gives the size of a running AM, it is taken to be like the application's other containers. \
             That decides the AM limit, so bring /ws/v1/cluster/scheduler too.",
        );
    }
}

fn replay(app: &Node, first_start: Millis, job: &mut Job, facts: &mut Facts) {
    let started = millis(app, "startedTime").unwrap_or(first_start);
    let launched = millis(app, "launchTime").filter(|&launched| launched > started).unwrap_or(started);
    let duration = millis(app, "finishedTime").unwrap_or(0).saturating_sub(launched).max(1000);
    let average = |key| number(app, key).unwrap_or(0.0).max(0.0) * 1000.0 / duration as f64;
    let (memory, containers) = (average("memorySeconds"), average("vcoreSeconds").max(1.0));
    let each_mb = ((memory / containers / 1024.0).round().clamp(1.0, 1024.0)) as i64 * 1024;
    let count = (((memory - 1024.0) / each_mb as f64).round() as i64).clamp(1, crate::limits::TASKS.into());
    job.start = Start::At(started - first_start);
    job.groups = vec![Group { count, size: Size::new(each_mb, 1), duration: Some(duration), ..Group::default() }];
    let report = Map::new().with("app", &job.name).with("submitted_ms", started - first_start);
    facts.reported.push(report.with("finished_ms", launched + duration - first_start).node());
    facts.assume(
        "Finished applications are replayed from their start and finish times. Each holds its average memory throughout \
         (memory-seconds over running time): a 1 GB AM, and containers of one vcore each.",
    );
}
