//! Joins the replies into the nodes and applications of a scenario, as they stood.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use yarnscope_core::Stage;
use yarnscope_formats::format_size;
use yarnscope_formats::yaml::{Map, Node};
use yarnscope_sim::{NodeState, Source, WaitReason};

use super::placement::{Cluster, Placed};
use super::{LiveApp, LiveNode, LiveQueue, Share, am_sizes, figures, inferred_apps};
use crate::compose::short_name;
use crate::diagnostics::AppDiagnostic;
use crate::{AppEntry, Facts, NodeEntry, Size, Snapshot, Start, TaskGroupEntry};

/// Replies that say nothing of queues or applications, such as a list of nodes alone, give only the cluster.
pub(crate) fn assemble(facts: &mut Facts) {
    let (queues, listed_nodes) = (take(&mut facts.replies.queues), facts.replies.nodes.take());
    let mut snapshot = Snapshot::default();
    snapshot.sources.extend((!queues.is_empty()).then_some(Source::SchedulerReply));
    snapshot.sources.extend(listed_nodes.is_some().then_some(Source::NodesReply));
    snapshot.sources.extend(facts.replies.apps.is_some().then_some(Source::AppsReply));
    snapshot.sources.extend(facts.replies.passed_over.is_some().then_some(Source::Activities));
    facts.lists_nodes |= listed_nodes.is_some();
    if !facts.replies.knows_exclusivity && listed_nodes.iter().flatten().any(|node| node.entry.label.is_some()) {
        facts.assume("Node labels are taken to be exclusive. /ws/v1/cluster/get-rm-node-labels says whether they are.");
    }
    let Some(mut apps) = facts.replies.apps.take().or_else(|| inferred_apps(&queues, facts)) else {
        return facts.node_entries.extend(listed_nodes.into_iter().flatten().map(|node| node.entry));
    };
    facts.pasted = None;
    if facts.replies.is_fair == Some(true) {
        // The FairScheduler goes by the start of the attempt, which no reply gives.
        apps.sort_by_key(|app| app.is_retry);
    }
    complete(&mut apps, &queues, facts);
    snapshot.counts_vcores = counts_vcores(&apps, &queues);
    snapshot.memory_step = memory_step(&apps, &queues);
    snapshot.queues = reported_queues(&apps, &queues);
    report(&apps, &queues, listed_nodes.as_deref().unwrap_or_default(), &snapshot, facts);

    let nodes = listed_nodes.unwrap_or_else(|| unlisted_nodes(&apps, facts));
    let cluster = Cluster::new(&nodes, facts.replies.is_fair == Some(true), snapshot.counts_vcores);
    am_sizes::fit_to_nodes(&mut apps, &nodes, &cluster);
    let placed = cluster.place(&apps, &facts.replies);
    facts.node_entries.extend(nodes.iter().map(|node| node.entry.clone()));
    for (app, placed) in apps.iter().zip(placed) {
        let job = job(app, placed, (&nodes, &cluster), facts);
        facts.jobs.push(job);
    }
    if apps.is_empty() {
        facts.assume("The reply lists no application that runs or waits. Fetch it again while the job waits.");
    }
    if apps.iter().any(|app| app.total(|usage| &usage.used).memory > 0) {
        facts.assume(
            "The replies give what each application and each node holds, but not which container is where, nor when it \
             will end. The containers are placed to match those totals, and run on.",
        );
    }
    if apps.iter().any(|app| app.stage < Stage::Registered) {
        facts.assume("An application whose AM has not registered has asked for no tasks yet, and is given none.");
    }
    (facts.snapshot, facts.lists_nodes) = (Some(snapshot), true);
}

fn inferred_apps(queues: &[LiveQueue], facts: &mut Facts) -> Option<Vec<LiveApp>> {
    let apps: Vec<_> = queues.iter().flat_map(inferred_apps::for_queue).collect();
    (!apps.is_empty() && facts.jobs.is_empty() && facts.pasted.is_none()).then(|| {
        facts.assume("Applications are stand-ins that add up to the use that the scheduler reported. Bring /ws/v1/cluster/apps for the real ones.");
        apps
    })
}

/// Fills in what one reply lacks from the others.
fn complete(apps: &mut [LiveApp], queues: &[LiveQueue], facts: &mut Facts) {
    // Older releases give a CapacityScheduler's queue by its own name alone.
    let leaves = || queues.iter().filter(|queue| queue.is_leaf);
    let by_name: BTreeMap<_, _> =
        leaves().flat_map(|leaf| [(short_name(&leaf.path), leaf), (&leaf.path, leaf)]).collect();
    let mut by_queue: BTreeMap<String, Vec<&mut LiveApp>> = BTreeMap::new();
    for app in apps.iter_mut() {
        app.queue = by_name.get(app.queue.as_str()).map_or(take(&mut app.queue), |queue| queue.path.clone());
        let reason = facts.replies.passed_over.as_ref().and_then(|reasons| reasons.get(&app.id));
        if let Some(&reason) =
            reason.filter(|_| app.diagnostic.as_ref().is_none_or(|diagnostic| diagnostic.reason == WaitReason::Unknown))
        {
            app.diagnostic = Some(AppDiagnostic::new(reason));
        }
        if app.stage == Stage::Registered && app.asks.is_empty() {
            app.asks = asks_from_pending(app);
        }
        by_queue.entry(app.queue.clone()).or_default().push(app);
    }
    for (path, mut apps) in by_queue {
        let queue = by_name.get(path.as_str()).copied();
        if let Some(queue) = queue.filter(|_| facts.replies.is_fair == Some(true)) {
            inferred_apps::share_out_use(queue, &mut apps);
        }
        size_waiting_ams(queue, &mut apps, facts);
        am_sizes::infer_am_sizes(queue, &mut apps, facts);
    }
}

/// Unless vcores are counted, each container has one.
fn asks_from_pending(app: &LiveApp) -> Vec<TaskGroupEntry> {
    let pending = app.usage.iter().filter(|(_, usage)| usage.pending.memory > 0);
    let (used, containers) = (app.total(|usage| &usage.used), app.containers.unwrap_or(i64::MAX));
    let vcores_each = ((used.vcores - 1) / (containers - 1).max(1)).max(1);
    let ask = |(label, usage): (&String, &super::Usage)| {
        let count = (usage.pending.vcores / vcores_each).clamp(1, yarnscope_formats::limits::TASKS.into());
        TaskGroupEntry {
            count,
            size: usage.pending.divided_by(count),
            label: Some(label.clone()),
            ..TaskGroupEntry::default()
        }
    };
    pending.map(ask).collect()
}

/// The FairScheduler never looks at the AM of an application that may not run, so only its queue's demand tells of it.
fn size_waiting_ams(queue: Option<&LiveQueue>, apps: &mut [&mut LiveApp], facts: &mut Facts) {
    let asked = |app: &&mut LiveApp| {
        let tasks = app.asks.iter().map(|ask| ask.size.memory.saturating_mul(ask.count));
        tasks.chain(app.am.iter().filter(|_| app.stage < Stage::Launched).map(|am| am.memory)).sum::<i64>()
    };
    let pending = queue.into_iter().flat_map(|queue| queue.shares.values()).map(|share| share.usage.pending.memory);
    let left = pending.sum::<i64>() - apps.iter().map(asked).sum::<i64>();
    let open: Vec<_> = apps.iter_mut().filter(|app| app.stage < Stage::Launched && app.am.is_none()).collect();
    if let [_] = open[..] {
        open.into_iter().for_each(|app| app.am = (left > 0).then(|| Size::new(left, 1)));
    }
    if apps.iter().any(|app| app.stage < Stage::Launched && app.am.is_none()) {
        facts.assume("An application that waits for its AM is taken to ask for 1 GB, where no reply says.");
    }
}

/// The DefaultResourceCalculator gives every container and every limit one vcore.
fn counts_vcores(apps: &[LiveApp], queues: &[LiveQueue]) -> bool {
    let limits = queues.iter().flat_map(|queue| queue.shares.values()).filter_map(|share| share.am_limit.as_ref());
    let asks = apps.iter().flat_map(|app| &app.asks).map(|ask| &ask.size);
    limits.chain(asks).any(|size| size.vcores > 1)
        || apps.iter().any(|app| app.diagnostic.as_ref().is_some_and(|diagnostic| diagnostic.counts_vcores))
}

/// Containers and AM limits are whole multiples of the minimum allocation.
fn memory_step(apps: &[LiveApp], queues: &[LiveQueue]) -> i64 {
    let limits = queues.iter().flat_map(|queue| queue.shares.values()).filter_map(|share| share.am_limit.as_ref());
    let of_apps = apps.iter().flat_map(|app| {
        let waiting_am = app.am.iter().filter(|_| app.stage < Stage::Launched);
        app.usage.values().map(|usage| &usage.used).chain(app.asks.iter().map(|ask| &ask.size)).chain(waiting_am)
    });
    Size::common_step(limits.chain(of_apps))
}

/// The queues that were created on demand or have applications, and those above them.
/// Without the scheduler's reply, diagnostics give AM limits.
fn reported_queues(apps: &[LiveApp], queues: &[LiveQueue]) -> Vec<Node> {
    let paths =
        apps.iter().flat_map(|app| app.queue.match_indices('.').map(|(dot, _)| &app.queue[..dot]).chain([&*app.queue]));
    let paths: BTreeSet<&str> = paths.chain(["root"]).collect();
    let heading = |path: &str, label: &str| {
        Map::new().with("queue", path).with_some("label", Some(label).filter(|label| !label.is_empty()))
    };
    let with_limit = |map: Map, limit: Option<&Size>| {
        limit.into_iter().fold(map, |map, limit| map.with_nonempty("am-limit", limit.write(Map::new(), 1).node()))
    };
    let entry = |queue: &LiveQueue, label: &str, share: &Share| {
        let sizes =
            [("guarantee", share.guarantee), ("maximum", share.maximum), ("used", Some(share.usage.used.memory))];
        let map = sizes
            .into_iter()
            .fold(heading(&queue.path, label), |map, (key, size)| map.with_some(key, size.map(format_size)));
        if !queue.is_leaf {
            return map.node();
        }
        with_limit(map.with("am-used", format_size(share.usage.am_used.memory)), share.am_limit.as_ref())
            .with_some(
                "maximum-am-resource-percent",
                share.am_fraction.filter(|&fraction| fraction > 0.0).map(|fraction| fraction as f32),
            )
            .with_some("user-limit-factor", queue.user_limit_factor)
            .node()
    };
    let listed = queues.iter().filter(|queue| queue.is_dynamic || paths.contains(queue.path.as_str()));
    let listed = listed.flat_map(|queue| queue.shares.iter().map(move |(label, share)| entry(queue, label, share)));
    let diagnosed = apps.iter().filter(|_| queues.is_empty()).filter_map(|app| {
        let limit = app.diagnostic.as_ref()?.queue_am_limit.as_ref()?;
        Some(((app.queue.as_str(), app.am_label.as_deref().unwrap_or_default()), limit))
    });
    let diagnosed = diagnosed.collect::<BTreeMap<_, _>>().into_iter();
    listed.chain(diagnosed.map(|((path, label), limit)| with_limit(heading(path, label), Some(limit)).node())).collect()
}

/// The figures that are shown beside the model's own.
fn report(apps: &[LiveApp], queues: &[LiveQueue], nodes: &[LiveNode], snapshot: &Snapshot, facts: &mut Facts) {
    for queue in queues.iter().filter(|queue| !queue.shares.is_empty()) {
        let sum = |figure: fn(&Share) -> &Size| {
            queue.shares.values().map(figure).fold(Size::default(), |sum, own| sum.plus(own))
        };
        let mut map =
            Map::new().with("queue", &queue.path).with_nonempty("used", figures(&sum(|share| &share.usage.used)));
        if queue.is_leaf {
            map = map.with_nonempty("am_used", figures(&sum(|share| &share.usage.am_used)));
        }
        facts.reported.push(map.node());
    }
    for node in nodes.iter().filter(|node| node.entry.state != Some(NodeState::Unhealthy)) {
        facts
            .reported
            .push(Map::new().with("node", &node.entry.name).with_nonempty("booked", figures(&node.used)).node());
    }
    for app in apps.iter().filter(|_| snapshot.sources.contains(&Source::AppsReply)) {
        let map = Map::new()
            .with("app", &app.id)
            .with("state", if app.stage == Stage::Registered { "RUNNING" } else { "ACCEPTED" });
        let reserved = Some(app.total(|usage| &usage.reserved)).filter(|reserved| reserved.memory > 0);
        let map =
            map.with_some("containers", app.containers).with_nonempty("used", figures(&app.total(|usage| &usage.used)));
        facts
            .reported
            .push(reserved.iter().fold(map, |map, reserved| map.with_nonempty("reserved", figures(reserved))).node());
    }
}

/// Nothing is known of how a partition is split, so one node has all its free room. Full nodes carry the reservations.
fn unlisted_nodes(apps: &[LiveApp], facts: &mut Facts) -> Vec<LiveNode> {
    let mut partitions: BTreeMap<String, (Size, i64)> =
        facts.totals.keys().map(|label| (label.clone(), Default::default())).collect();
    for (label, usage) in apps.iter().flat_map(|app| &app.usage) {
        let (used, reservations) = partitions.entry(label.clone()).or_default();
        (*used, *reservations) = (used.plus(&usage.used), *reservations + usage.reserved.vcores);
    }
    let whole = facts.cluster_memory.filter(|_| partitions.len() == 1).map(|memory| Size::new(memory, 0));
    let mut nodes = Vec::new();
    for (label, (used, reservations)) in partitions {
        let mut total = facts.totals.get(&label).or(whole.as_ref()).cloned().unwrap_or_default().at_least(&used);
        if facts.totals.get(&label).is_none_or(|total| total.vcores == 0) {
            total.vcores += total.memory / 1024;
        }
        let loads = used.split(reservations.min(used.memory / 1024).clamp(0, 1000) + 1);
        for (index, load) in loads.iter().enumerate().filter(|_| total.memory > 0) {
            let name = [label.as_str(), "nodes", &if index > 0 { index.to_string() } else { String::new() }].join("-");
            let entry = NodeEntry {
                name: format!("unlisted-{}", name.trim_matches('-')),
                label: Some(label.clone()).filter(|label| !label.is_empty()),
                size: if index == 0 { total.minus(&used).plus(load) } else { load.clone() },
                ..NodeEntry::default()
            };
            nodes.push(LiveNode { entry, aliases: Vec::new(), used: load.clone(), containers: None });
        }
    }
    facts.assume("No reply lists the nodes, so each partition's free room is shown in one piece. Bring /ws/v1/cluster/nodes for the real ones.");
    nodes
}

fn job(app: &LiveApp, placed: Placed, (nodes, cluster): (&[LiveNode], &Cluster), facts: &mut Facts) -> AppEntry {
    let name = |node: usize| nodes[node].entry.name.clone();
    let has_labels = facts.replies.is_fair != Some(true) && facts.node_entries.iter().any(|node| node.label.is_some());
    let mut job = AppEntry::new(&app.id, &app.queue, &app.user, Start::Present(app.stage));
    job.location = app.location.clone();
    job.priority = app.priority;
    job.label = app.am_label.clone().or(has_labels.then(String::new));
    job.am = (!app.is_unmanaged).then(|| app.am.clone().unwrap_or(Size::new(1024, 1)));
    job.am_node = placed.am.map(name);
    job.diagnostic = app.diagnostic.clone();
    let mut asks: Vec<_> = app.asks.iter().map(|ask| as_placed(ask, has_labels, cluster, facts)).collect();
    for reservation in placed.reservations {
        let node = name(reservation.node);
        match reservation.ask {
            Some(ask) => asks[ask].reserved.push(node),
            None if app.stage < Stage::Launched => {
                (job.am_reserved, job.start) = (Some(node), Start::Present(Stage::Activated))
            }
            None => {
                asks.push(TaskGroupEntry { size: reservation.size, reserved: vec![node], ..TaskGroupEntry::default() })
            }
        }
    }
    for ((label, size), on_nodes) in placed.tasks.into_iter().filter(|_| app.stage == Stage::Registered) {
        // On a non-exclusive label, containers count as borrowed unless the application asks for that label.
        let asked_there =
            app.am_label.as_ref() == Some(&label) || app.asks.iter().any(|ask| ask.label.as_ref() == Some(&label));
        let borrows = facts.non_exclusive_labels.contains(&label) && !asked_there;
        job.groups.push(TaskGroupEntry {
            count: on_nodes.values().sum(),
            priority: app.asks.iter().find(|ask| ask.size == size).and_then(|ask| ask.priority),
            size,
            label: has_labels.then(|| if borrows { String::new() } else { label }),
            held: on_nodes.into_iter().map(|(node, count)| (name(node), count)).collect(),
            ..TaskGroupEntry::default()
        });
    }
    job.groups.extend(asks);
    job
}

/// A locality preference lasts a few heartbeats, and is left out. A strict ask may name a node or rack that is gone.
fn as_placed(ask: &TaskGroupEntry, has_labels: bool, cluster: &Cluster, facts: &mut Facts) -> TaskGroupEntry {
    let label = ask.label.clone().filter(|label| has_labels || !label.is_empty());
    let mut ask = TaskGroupEntry { label, ..ask.clone() };
    ask.strict &= !(ask.nodes.is_empty() && ask.racks.is_empty());
    if !ask.strict {
        return TaskGroupEntry { nodes: Vec::new(), racks: Vec::new(), ..ask };
    }
    let hosts = ask.nodes.iter().filter(|host| cluster.find(host).is_none()).map(|host| (host.clone(), None));
    for (name, rack) in hosts.chain(ask.racks.iter().map(|rack| (format!("rack-{rack}"), Some(rack.clone())))) {
        if !facts.node_entries.iter().any(|known| known.name == name || (rack.is_some() && known.rack == rack)) {
            facts.node_entries.push(NodeEntry { name, rack, state: Some(NodeState::Lost), ..NodeEntry::default() });
        }
    }
    ask
}
