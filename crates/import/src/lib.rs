//! Internal to yarnscope: makes a scenario of configuration in any form, REST replies, traces and logs.
//!
//! Each reader adds what its source says to `Facts`. `compose` fills the gaps with stated
//! guesses and writes one scenario.

mod cloudera;
mod compose;
mod demo;
mod diagnostics;
mod documents;
mod encoding;
pub mod folder;
mod inputs;
mod json;
mod load;
pub mod log;
mod needed;
mod node_list;
mod proposal;
mod recognise;
mod rest;
mod settings_forms;
mod size;
mod synth;
mod traces;
mod unread_files;
mod unsupported;
mod write;
mod xml_reply;

use std::collections::BTreeMap;

use yarnscope_core::{Millis, Stage};
use yarnscope_formats::findings::counted;
use yarnscope_formats::hadoop::AllocationFile;
use yarnscope_formats::hadoop::properties::PropertyFile;
use yarnscope_formats::scenario::STAGES;
use yarnscope_formats::yaml::{self, Map, Node};
use yarnscope_formats::{Location, ReadError, format_time, limits};
use yarnscope_sim::{NodeState, Source};

pub use self::compose::hadoop_version;
pub use self::demo::MADE_UP_WORKLOAD;
pub use self::encoding::{decode, encode};
pub use self::load::{check, load, load_replacing};
pub use self::needed::{needed_allocations, needed_value};
pub use self::proposal::{Proposal, is_configuration, propose};
pub use self::settings_forms::name_and_value;
use self::size::Size;
pub use self::unsupported::fetch_command;
pub use self::write::write_scenario;

/// A description of what was read, or why it could not be.
type ReadResult = Result<String, ReadError>;

#[derive(Default)]
pub(crate) struct Facts {
    /// The ResourceManager's version, as the last `info` reply gives it.
    hadoop: Option<yarnscope_formats::yaml::Node>,
    node_entries: Vec<NodeEntry>,
    /// Whether `node_entries` is the whole cluster even if it is empty.
    lists_nodes: bool,
    /// Hosts that a trace mentions, by name, in case no source lists the nodes.
    hosts: BTreeMap<String, NodeEntry>,
    non_exclusive_labels: Vec<String>,
    /// The size of each partition, in case no source lists the nodes.
    totals: BTreeMap<String, Size>,
    jobs: Vec<AppEntry>,
    /// Whether `jobs` is the whole workload even if it is empty.
    has_all_apps: bool,
    events: Vec<Node>,
    seed: Option<u64>,
    log: Option<log::Derived>,
    /// The memory of the whole cluster, as an application's percentage of it implies.
    cluster_memory: Option<i64>,
    replies: rest::Replies,
    /// Whether the replies have been joined.
    is_complete: bool,
    snapshot: Option<Snapshot>,
    /// Each application's name with its id. Names stay out of the scenario, which may be shared.
    pub app_names: Vec<(String, String)>,
    /// The queues of a scheduler reply, in case no source configures them.
    reported_queues: Option<PropertyFile>,
    reported_allocations: Option<AllocationFile>,
    pasted: Option<diagnostics::PastedDiagnostic>,
    reported: Vec<Node>,
    assumptions: Vec<String>,
}

impl Facts {
    fn lacks_workload(&self) -> bool {
        self.jobs.is_empty() && self.snapshot.is_none() && !self.has_all_apps
    }

    fn assume(&mut self, assumption: impl Into<String>) {
        let assumption = assumption.into();
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }
}

/// What is known of a real cluster at time zero, beyond its nodes and applications.
#[derive(Default)]
struct Snapshot {
    sources: Vec<Source>,
    queues: Vec<Node>,
    /// What the figures show of the calculator, and of the minimum allocation.
    counts_vcores: bool,
    memory_step: i64,
}

impl Snapshot {
    fn node(&self) -> Node {
        let sources = yaml::list(self.sources.iter().map(|source| yaml::scalar(source.into_str())));
        Map(vec![("from".into(), sources)]).with_nonempty("queues", yaml::list(self.queues.iter().cloned())).node()
    }
}

#[derive(Clone, Debug, Default)]
struct NodeEntry {
    name: String,
    count: Option<i64>,
    rack: Option<String>,
    label: Option<String>,
    size: Size,
    /// `None` for a running node.
    state: Option<NodeState>,
    health_report: Option<String>,
}

impl NodeEntry {
    fn node(&self) -> Node {
        let map = self.size.write(Map::new().with("name", &self.name).with_some("count", self.count), -1);
        map.with_some("rack", self.rack.as_ref())
            .with_some("label", self.label.as_ref())
            .with_some("state", self.state.map(<&str>::from))
            .with_some("health-report", self.health_report.as_ref().filter(|report| !report.is_empty()))
            .node()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    /// The application exists at time zero.
    Present(Stage),
    At(Millis),
}

#[derive(Clone, Debug)]
struct AppEntry {
    name: String,
    count: Option<i64>,
    queue: String,
    user: String,
    user_group: Option<String>,
    label: Option<String>,
    priority: Option<i64>,
    start: Start,
    /// `None` for an unmanaged AM.
    am: Option<Size>,
    max_attempts: Option<i64>,
    am_launch_delay: Millis,
    am_heartbeat: Millis,
    am_node: Option<String>,
    am_reserved: Option<String>,
    diagnostic: Option<diagnostics::AppDiagnostic>,
    groups: Vec<TaskGroupEntry>,
    /// Where the source describes the application, for a warning.
    location: Location,
}

impl AppEntry {
    fn new(name: &str, queue: &str, user: &str, start: Start) -> Self {
        let (name, queue, user, am) =
            (name.to_owned(), queue.trim().to_owned(), user.trim().to_owned(), Some(Size::new(1024, 1)));
        Self {
            name,
            count: None,
            queue,
            user,
            user_group: None,
            label: None,
            priority: None,
            start,
            am,
            max_attempts: None,
            am_launch_delay: 0,
            am_heartbeat: 1000,
            am_node: None,
            am_reserved: None,
            diagnostic: None,
            groups: Vec::new(),
            location: Location::default(),
        }
    }

    fn sizes(&self) -> impl Iterator<Item = &Size> {
        self.am.iter().chain(self.groups.iter().map(|group| &group.size))
    }

    /// The application's memory with all its containers running at once.
    fn memory(&self) -> i64 {
        let tasks = self.groups.iter().map(|group| group.size.memory.saturating_mul(group.count));
        tasks.fold(self.am.as_ref().map_or(0, |am| am.memory), i64::saturating_add)
    }

    fn node(&self) -> Node {
        let map = Map::new()
            .with("name", &self.name)
            .with_some("count", self.count)
            .with("queue", &self.queue)
            .with("user", &self.user);
        let map = map
            .with_some("groups", self.user_group.as_ref())
            .with_some("label", self.label.as_ref())
            .with_some("priority", self.priority)
            .with_some("max-attempts", self.max_attempts);
        let map = match self.start {
            Start::Present(stage) => match STAGES.iter().find(|&&(_, known)| known == stage) {
                Some((name, _)) => map.with("accepted", name),
                None => map.with("running", true),
            },
            Start::At(at) => map.with("at", format_time(at)),
        };
        let am = self.am.as_ref().map_or(yaml::scalar("unmanaged"), |am| {
            let am = am.write(Map::new(), 1).with_some("node", self.am_node.as_ref());
            let am =
                am.with_some("launch-delay", (self.am_launch_delay > 0).then(|| format_time(self.am_launch_delay)));
            let am = am.with_some("heartbeat", (self.am_heartbeat != 1000).then(|| format_time(self.am_heartbeat)));
            am.with_some("reserved", self.am_reserved.as_ref()).node()
        });
        let map = self
            .diagnostic
            .iter()
            .fold(map.with_nonempty("am", am), |map, diagnostic| map.with_nonempty("diagnostic", diagnostic.node()));
        map.with_nonempty("tasks", yaml::list(self.groups.iter().map(TaskGroupEntry::node))).node()
    }
}

#[derive(Clone, Debug, Default)]
struct TaskGroupEntry {
    name: Option<String>,
    count: i64,
    size: Size,
    priority: Option<i64>,
    duration: Option<Millis>,
    delay: Millis,
    after: Vec<String>,
    label: Option<String>,
    nodes: Vec<String>,
    racks: Vec<String>,
    strict: bool,
    /// The part of `count` that is running at time zero, by node.
    held: Vec<(String, i64)>,
    /// In place of that, where the nodes are not known.
    held_anywhere: i64,
    reserved: Vec<String>,
}

impl TaskGroupEntry {
    /// Adds a container that is running at time zero.
    fn hold(&mut self, node: Option<String>) {
        self.count += 1;
        let Some(node) = node else { return self.held_anywhere += 1 };
        match self.held.binary_search_by(|(known, _)| known.cmp(&node)) {
            Ok(place) => self.held[place].1 += 1,
            Err(place) => self.held.insert(place, (node, 1)),
        }
    }

    fn node(&self) -> Node {
        let names = |names: &[String]| yaml::list(names.iter().map(yaml::scalar));
        let held = self.held.iter().fold(Map::new(), |held, (node, count)| held.with(node, count));
        let is_all_held = !self.held.is_empty() && self.held.iter().map(|(_, count)| count).sum::<i64>() >= self.count;
        let map = Map::new().with_some("name", self.name.as_ref());
        (self.size.write(map.with_some("count", (!is_all_held).then_some(self.count)), 1))
            .with_some("priority", self.priority)
            .with_some("label", self.label.as_ref())
            .with_some("duration", self.duration.map(format_time))
            .with_some("delay", (self.delay > 0).then(|| format_time(self.delay)))
            .with_nonempty("after", names(&self.after))
            .with_nonempty("nodes", names(&self.nodes))
            .with_nonempty("racks", names(&self.racks))
            .with_some("strict", self.strict.then_some(true))
            .with_nonempty("held", held.node())
            .with_some("held", (self.held_anywhere > 0).then_some(self.held_anywhere))
            .with_nonempty("reserved", names(&self.reserved))
            .node()
    }
}

/// A figure of a reply or a trace, bounded so that sums of them cannot overflow.
fn number(holder: &Node, key: &str) -> Option<f64> {
    holder.text_of(key)?.trim().parse().ok().filter(|number: &f64| number.abs() < 1e15)
}

/// A count or an amount. Hadoop reports -1 for none.
fn amount(holder: &Node, key: &str) -> Option<i64> {
    number(holder, key).filter(|&number| number >= 0.0).map(|number| (number as i64).min(limits::AMOUNT))
}

fn millis(holder: &Node, key: &str) -> Option<Millis> {
    number(holder, key).filter(|&number| number >= 0.0).map(|number| number as Millis)
}

/// The value at the end of a path of keys.
fn at<'a>(holder: &'a Node, path: &[&str]) -> Option<&'a Node> {
    path.iter().try_fold(holder, |node, key| node.get(key))
}

/// The objects at the end of a path. The RM writes a list of one as the object itself.
fn each<'a>(holder: &'a Node, path: &[&str]) -> &'a [Node] {
    at(holder, path).map_or(&[], |node| if node.is_map() { std::slice::from_ref(node) } else { node.items() })
}
