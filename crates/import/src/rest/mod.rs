//! The ResourceManager's REST replies. Each reader fills its part of [`Replies`], and [`assemble`] joins them into
//! the state of the cluster at one moment.

mod activities;
mod am_sizes;
mod apps;
mod capacity;
mod fair;
mod history;
mod inferred_apps;
mod nodes;
mod packing;
mod placement;
mod snapshot;

use std::collections::BTreeMap;

use yarnscope_core::Stage;
use yarnscope_formats::Location;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::yaml::{Map, Node};
use yarnscope_sim::WaitReason;

pub(super) use self::activities::activities;
pub(super) use self::apps::apps;
pub(super) use self::nodes::{labels, nodes};
pub(super) use self::snapshot::assemble;
use super::diagnostics::AppDiagnostic;
use super::{Facts, NodeEntry, ReadResult, Size, TaskGroupEntry, amount, each};

#[derive(Default)]
pub(super) struct Replies {
    nodes: Option<Vec<LiveNode>>,
    /// The unfinished applications, in order of submission.
    apps: Option<Vec<LiveApp>>,
    /// Each parent before its children.
    queues: Vec<LiveQueue>,
    /// Known from the scheduler's reply, or from the words of a diagnostic.
    pub is_fair: Option<bool>,
    knows_exclusivity: bool,
    /// From activities: by node id, the application that has reserved it.
    reservations: BTreeMap<String, String>,
    /// From the CapacityScheduler's health: the node id and the queue of the latest reservation, which may have ended.
    last_reservation: Option<(String, String)>,
    /// From activities: why each application was passed over.
    passed_over: Option<BTreeMap<String, WaitReason>>,
}

struct LiveNode {
    entry: NodeEntry,
    /// The names by which other replies refer to the node: its id, its web address and its host.
    aliases: Vec<String>,
    used: Size,
    containers: Option<i64>,
}

#[derive(Clone)]
struct LiveApp {
    id: String,
    queue: String,
    user: String,
    priority: Option<i64>,
    stage: Stage,
    is_unmanaged: bool,
    /// The application is past its first attempt.
    is_retry: bool,
    /// The AM's size. `None` if no reply gives it.
    am: Option<Size>,
    is_am_guessed: bool,
    am_label: Option<String>,
    am_node: Option<String>,
    /// The number of containers, the AM's included. `None` if the reply hides it.
    containers: Option<i64>,
    /// By label.
    usage: BTreeMap<String, Usage>,
    asks: Vec<TaskGroupEntry>,
    /// The resource types beyond memory and vcores that the application has ever held.
    has_held: Vec<String>,
    diagnostic: Option<AppDiagnostic>,
    location: Location,
}

impl LiveApp {
    fn new(id: &str, queue: &str, user: &str, stage: Stage) -> Self {
        Self {
            id: id.to_owned(),
            queue: queue.trim().to_owned(),
            user: user.trim().to_owned(),
            priority: None,
            stage,
            is_unmanaged: false,
            is_retry: false,
            am: None,
            is_am_guessed: false,
            am_label: None,
            am_node: None,
            containers: None,
            usage: BTreeMap::new(),
            asks: Vec::new(),
            has_held: Vec::new(),
            diagnostic: None,
            location: Location::default(),
        }
    }

    fn total(&self, figure: fn(&Usage) -> &Size) -> Size {
        self.usage.values().map(figure).fold(Size::default(), |sum, size| sum.plus(size))
    }

    fn holds_am(&self) -> bool {
        self.stage >= Stage::Launched && !self.is_unmanaged
    }
}

/// An application's or a queue's use of one partition.
#[derive(Clone, Default)]
struct Usage {
    /// Without `reserved`.
    used: Size,
    reserved: Size,
    pending: Size,
    am_used: Size,
}

#[derive(Default)]
struct LiveQueue {
    path: String,
    is_leaf: bool,
    /// Created on demand by the CapacityScheduler, where it has a share even when it is idle.
    is_dynamic: bool,
    /// By label.
    shares: BTreeMap<String, Share>,
    pending_containers: Option<i64>,
    user_limit_factor: Option<f64>,
    /// Under the FairScheduler there is one entry, which stands for all users.
    users: Vec<LiveUser>,
}

#[derive(Default)]
struct Share {
    usage: Usage,
    guarantee: Option<i64>,
    maximum: Option<i64>,
    am_limit: Option<Size>,
    am_fraction: Option<f64>,
}

struct LiveUser {
    name: String,
    /// The numbers of active and of pending applications.
    active: i64,
    pending: i64,
    asks_for_more: bool,
    /// By label.
    usage: BTreeMap<String, Usage>,
}

pub(super) fn scheduler(info: &Node, facts: &mut Facts, report: &mut Findings) -> ReadResult {
    let root = info.get("rootQueue");
    if root.is_none() && info.get("queues").is_none() {
        let message = "this reply is from neither the CapacityScheduler nor the FairScheduler";
        return Err((info.location.clone(), message.into()));
    } else if !facts.replies.queues.is_empty() {
        return Err(second("the scheduler", info));
    }
    facts.replies.is_fair = Some(root.is_some());
    Ok(match root {
        Some(root) => fair::read(root, facts, report),
        None => capacity::read(info, facts),
    })
}

fn second(subject: &str, reply: &Node) -> (Location, String) {
    (reply.location.clone(), format!("this is a second reply about {subject}: give one moment at a time"))
}

/// A `ResourceInfo`.
fn size(holder: &Node, key: &str) -> Option<Size> {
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

/// The entries of a `resourceUsagesByPartition`, as they stand.
fn usage_by_partition(holder: &Node, key: &str) -> BTreeMap<String, Usage> {
    let entry = |entry: &Node| {
        let [used, reserved, pending, am_used] =
            ["used", "reserved", "pending", "amUsed"].map(|key| size(entry, key).unwrap_or_default());
        (partition_name(entry), Usage { used, reserved, pending, am_used })
    };
    each(holder, &[key, "resourceUsagesByPartition"]).iter().map(entry).collect()
}

fn partition_name(entry: &Node) -> String {
    label(entry, "partitionName").unwrap_or_default()
}

/// Hadoop writes the default partition as an empty name, or as words in angle brackets.
fn label(holder: &Node, key: &str) -> Option<String> {
    holder.text_of(key).map(str::trim).filter(|label| !label.is_empty() && !label.starts_with('<')).map(str::to_owned)
}

/// A size with the keys of the JSON state.
fn figures(size: &Size) -> Node {
    Map::new().with("memory-mb", size.memory).with("vcores", size.vcores).node()
}

/// Without the noise of `f32`, as in 60.000004.
fn tidy(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
