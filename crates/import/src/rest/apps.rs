//! The reply for `/ws/v1/cluster/apps`.

use std::collections::BTreeMap;

use yarnscope_core::Stage;
use yarnscope_formats::findings::counted;
use yarnscope_formats::limits;
use yarnscope_formats::yaml::Node;

use super::{LiveApp, Usage, history, label, second, size, usage_by_partition};
use crate::{Facts, ReadResult, Size, TaskGroupEntry, amount, diagnostics, each, millis, number};

const AS_ADMINISTRATOR: &str = "this reply was fetched by a user who may not view the applications, so it hides their \
                                times. Fetch it again as a user that yarn.admin.acl names";

/// A reply with only finished applications is a history. Any other is a snapshot, taken at time zero.
pub(crate) fn apps(reply: &Node, facts: &mut Facts) -> ReadResult {
    let mut all: Vec<&Node> = each(reply, &["app"]).iter().collect();
    if let Some(app) = all.iter().find(|app| app.text_of("id").and(app.text_of("queue")).is_none()) {
        return Err((app.location.clone(), "this application lacks `id` or `queue`".into()));
    }
    all.sort_by_cached_key(|app| (order(app.text_of("id").unwrap_or_default()), millis(app, "startedTime")));
    let (ended, live): (Vec<&Node>, Vec<&Node>) =
        all.iter().partition(|app| matches!(state(app).as_str(), "FINISHED" | "FAILED" | "KILLED"));
    let description = format!("REST reply with {}, {} unfinished", counted(all.len(), "application"), live.len());
    if live.is_empty() && !ended.is_empty() {
        if let Some(app) = ended.iter().find(|app| is_hidden(app)) {
            return Err((app.location.clone(), AS_ADMINISTRATOR.into()));
        }
        history::read(&ended, facts);
        return Ok(description);
    } else if !ended.is_empty() {
        let ended = counted(ended.len(), "application");
        facts.assume(format!("Left out, because they had ended when the reply was fetched: {ended}."));
    }
    if live.iter().filter_map(|app| amount(app, "runningContainers")).sum::<i64>() > limits::RUNNING_CONTAINERS {
        let message = format!("the limit is {} running containers", limits::RUNNING_CONTAINERS);
        return Err((reply.location.clone(), message));
    }
    let mut apps: Vec<_> = live.iter().map(|app| live_app(app, facts)).collect();
    // Replies for different states or applications add up.
    let known = facts.replies.apps.get_or_insert_default();
    known.append(&mut apps);
    known.sort_by_cached_key(|app| order(&app.id));
    if known.windows(2).any(|pair| pair[0].id == pair[1].id) {
        return Err(second("these applications", reply));
    }
    Ok(description)
}

/// Hadoop numbers applications as they come, under the time at which the ResourceManager started.
fn order(id: &str) -> Vec<u64> {
    id.split('_').skip(1).map_while(|part| part.parse().ok()).collect()
}

fn state(app: &Node) -> String {
    app.text_of("state").unwrap_or_default().to_ascii_uppercase()
}

/// The link to the AM's logs has its container's id, whose last parts are the attempt and a serial. An attempt that
/// has no AM yet has no link, but the use of earlier ones is still counted.
fn is_retry(app: &Node) -> bool {
    let container =
        app.text_of("amContainerLogs").and_then(|link| link.split('/').find(|part| part.starts_with("container_")));
    let attempt = container.and_then(|id| id.rsplit('_').nth(1)?.parse::<u32>().ok());
    let has_lost_all = amount(app, "runningContainers") == Some(0) && amount(app, "memorySeconds") > Some(0);
    attempt > Some(1) || amount(app, "numAMContainerPreempted") > Some(0) || has_lost_all
}

/// For a user without access, Hadoop leaves times, use and requests at zero.
fn is_hidden(app: &Node) -> bool {
    millis(app, "startedTime") == Some(0)
}

fn live_app(app: &Node, facts: &mut Facts) -> LiveApp {
    let diagnostic =
        app.text_of("diagnostics").and_then(diagnostics::parse).filter(|diagnostic| diagnostic.stage.is_some());
    let containers = amount(app, "runningContainers").filter(|_| !is_hidden(app));
    let is_unmanaged = app.flag("unmanagedApplication");
    let stage = match diagnostic.as_ref().and_then(|diagnostic| diagnostic.stage) {
        _ if state(app) == "RUNNING" => Stage::Registered,
        _ if containers > Some(0) || is_unmanaged => Stage::Launched,
        // The diagnostic outlasts an AM's container that was killed before it started.
        Some(Stage::Launched) if containers == Some(0) => Stage::Activated,
        stage => stage.unwrap_or(Stage::Submitted),
    };
    let [id, queue, user] = ["id", "queue", "user"].map(|key| app.text_of(key).unwrap_or(key));
    let own_label = label(app, "appNodeLabelExpression");
    let mut live = LiveApp {
        priority: amount(app, "priority"),
        is_unmanaged,
        is_retry: is_retry(app),
        am_label: label(app, "amNodeLabelExpression").or(own_label.clone()),
        am_node: ["masterNodeId", "amHostHttpAddress"].iter().find_map(|key| label(app, key)),
        containers,
        usage: usage(app, own_label),
        asks: asks(app),
        has_held: has_held(app),
        diagnostic: diagnostic.filter(|diagnostic| stage < Stage::Launched && diagnostic.stage < Some(Stage::Launched)),
        location: app.location.clone(),
        ..LiveApp::new(id, queue, user, stage)
    };
    let charged = Some(live.total(|usage| &usage.am_used)).filter(|am| am.memory > 0);
    live.am = match stage {
        Stage::Launched | Stage::Registered => charged,
        _ => {
            let asked = std::mem::take(&mut live.asks).into_iter().next();
            live.am_label = asked.as_ref().and_then(|ask| ask.label.clone()).or(live.am_label);
            let pending = Some(live.total(|usage| &usage.pending)).filter(|am| am.memory > 0);
            asked
                .map(|ask| ask.size)
                .or(live.diagnostic.as_ref().and_then(|diagnostic| diagnostic.request.clone()))
                .or(pending)
        }
    };
    if is_hidden(app) {
        facts.assume(
            "The reply about applications was fetched without the right to view them, so it hides their containers \
             and requests. Fetch it again as a user that yarn.admin.acl names.",
        );
    }
    if let Some(percent) = number(app, "clusterUsagePercentage").filter(|&percent| percent > 0.001) {
        let total = (live.total(|usage| &usage.used).memory as f64 * 100.0 / percent / 1024.0).round() as i64 * 1024;
        facts.cluster_memory = facts.cluster_memory.or(Some(total.min(limits::AMOUNT)));
    }
    facts.replies.is_fair =
        facts.replies.is_fair.or(live.diagnostic.as_ref().and_then(|diagnostic| diagnostic.is_fair));
    facts.app_names.extend(app.text_of("name").map(|name| (name.to_owned(), id.to_owned())));
    live
}

/// Only the CapacityScheduler tells the partitions apart.
fn usage(app: &Node, label: Option<String>) -> BTreeMap<String, Usage> {
    let by_partition = usage_by_partition(app, "resourceInfo");
    let stated = |memory, vcores| Size::new(amount(app, memory).unwrap_or(0), amount(app, vcores).unwrap_or(0));
    let (used, reserved) = (stated("allocatedMB", "allocatedVCores"), stated("reservedMB", "reservedVCores"));
    if by_partition.values().any(|usage| usage.used.memory > 0) || (used.memory == 0 && !by_partition.is_empty()) {
        return by_partition;
    }
    let am_used = by_partition.into_values().map(|usage| usage.am_used).max().unwrap_or_default();
    BTreeMap::from([(label.unwrap_or_default(), Usage { used, reserved, am_used, ..Usage::default() })])
}

/// Hadoop lists a `SchedulingRequest` without a resource name.
fn asks(app: &Node) -> Vec<TaskGroupEntry> {
    let requests = each(app, &["resourceRequests"]).iter().filter(|ask| amount(ask, "numContainers") > Some(0));
    let priority = |ask: &Node| ask.get("priority").and_then(|own| own.integer().or(amount(own, "priority")));
    let key = |ask: &Node| (priority(ask), ask.integer_of::<i64>("allocationRequestId"));
    let (totals, places): (Vec<&Node>, Vec<&Node>) =
        requests.partition(|ask| matches!(ask.text_of("resourceName"), None | Some("*")));
    let mut places_by_key: BTreeMap<_, Vec<&Node>> = BTreeMap::new();
    places.into_iter().for_each(|place| places_by_key.entry(key(place)).or_default().push(place));
    let refuses = |ask: &Node| ask.get("relaxLocality").and_then(Node::boolean) == Some(false);
    let mut totals: Vec<_> = totals.into_iter().map(|total| (key(total), total)).collect();
    totals.sort_by_key(|&(key, _)| key);
    let group = |(key, total): (_, &Node)| {
        let strict = refuses(total) && total.get("resourceName").is_some();
        let places = places_by_key.get(&key).into_iter().flatten().filter(|place| !refuses(place));
        let (racks, nodes): (Vec<&str>, Vec<&str>) =
            places.filter_map(|place| place.text_of("resourceName")).partition(|name| name.starts_with('/'));
        Some(TaskGroupEntry {
            count: amount(total, "numContainers")?.min(limits::TASKS.into()),
            size: size(total, "capability")?,
            priority: priority(total),
            label: total.get("nodeLabelExpression").map(|_| label(total, "nodeLabelExpression").unwrap_or_default()),
            nodes: nodes.into_iter().map(str::to_owned).collect(),
            racks: racks.into_iter().map(|rack| rack.trim_start_matches('/').to_owned()).collect(),
            strict,
            ..TaskGroupEntry::default()
        })
    };
    totals.into_iter().filter_map(group).collect()
}

/// Hadoop repeats the key `entry` for each type.
fn has_held(app: &Node) -> Vec<String> {
    let entries = app.entries_of("resourceSecondsMap").iter().flat_map(|(_, entry)| each(entry, &[]));
    let held = entries.filter(|entry| amount(entry, "value") > Some(0)).filter_map(|entry| entry.text_of("key"));
    held.map(str::to_owned).collect()
}
