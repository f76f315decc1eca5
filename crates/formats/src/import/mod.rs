//! Everything that is not a scenario yet: configuration in other forms, REST replies and traces.
//!
//! Each reader adds what its source says to [`Facts`]. [`compose`] fills the gaps with stated
//! guesses and writes one scenario.

mod accepted;
mod cloudera;
mod compose;
mod demo;
mod documents;
mod emit;
mod folder;
mod json;
mod node_list;
mod recognise;
mod rest;
mod rest_scheduler;
mod settings_forms;
mod synth;
mod traces;
mod unread;
pub(crate) mod write;
mod xml_reply;

use std::collections::BTreeMap;

use yarnscope_core::Millis;

pub(crate) use self::compose::{complete_files, compose, make_way};
pub use self::demo::MADE_UP_WORKLOAD;
pub(crate) use self::documents::split;
use self::emit::Map;
pub(crate) use self::folder::without_bystanders;
pub(crate) use self::recognise::recognise;
pub use self::settings_forms::name_and_value;
use crate::hadoop::AllocationFile;
use crate::hadoop::properties::PropertyFile;
use crate::tree::Node;
use crate::{Location, format_size, format_time, limits};

/// A description of what was read, or why it could not be.
type Outcome = Result<String, (Location, String)>;

#[derive(Default)]
pub(crate) struct Facts {
    machines: Vec<Machine>,
    /// Whether `machines` is the whole cluster even if it is empty.
    lists_nodes: bool,
    /// Hosts that a trace mentions, by name, in case no source lists the nodes.
    hosts: BTreeMap<String, Machine>,
    non_exclusive_labels: Vec<String>,
    /// The size of each partition, in case no source lists the nodes.
    totals: BTreeMap<String, Size>,
    jobs: Vec<Job>,
    /// What a scheduler reply shows of each user, in case no source lists the applications.
    usage: Vec<Job>,
    /// From a scheduler reply, by a queue's short name and a user: the memory of their AMs, and how many are active.
    ams: BTreeMap<(String, String), (i64, i64)>,
    /// The queues of a scheduler reply, in case no source configures them.
    reported_queues: Option<PropertyFile>,
    reported_allocations: Option<AllocationFile>,
    accepted: Option<accepted::Accepted>,
    reported: Vec<Node>,
    assumptions: Vec<String>,
}

impl Facts {
    fn assume(&mut self, assumption: impl Into<String>) {
        let assumption = assumption.into();
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    memory: i64,
    vcores: i64,
    further: Vec<(String, i64)>,
}

impl Size {
    fn new(memory: i64, vcores: i64) -> Self {
        Self { memory, vcores, further: Vec::new() }
    }

    fn write(&self, map: Map, default_vcores: i64) -> Map {
        let further = self.further.iter().fold(Map::new(), |further, (name, amount)| further.with(name, amount));
        map.with("memory", format_size(self.memory))
            .with_some("vcores", Some(self.vcores).filter(|&vcores| vcores != default_vcores))
            .with_node("resources", further.node())
    }
}

#[derive(Clone, Debug, Default)]
struct Machine {
    name: String,
    count: Option<i64>,
    rack: Option<String>,
    label: Option<String>,
    size: Size,
}

impl Machine {
    fn node(&self) -> Node {
        let map = self.size.write(Map::new().with("name", &self.name).with_some("count", self.count), -1);
        map.with_some("rack", self.rack.as_ref()).with_some("label", self.label.as_ref()).node()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    Running,
    At(Millis),
}

#[derive(Clone, Debug)]
struct Job {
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
    /// The source gives only what it holds in all.
    is_am_guessed: bool,
    groups: Vec<Group>,
    /// Of the source, for a warning.
    location: Location,
}

impl Job {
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
            is_am_guessed: false,
            groups: Vec::new(),
            location: Location::default(),
        }
    }

    fn sizes(&self) -> impl Iterator<Item = &Size> {
        self.am.iter().chain(self.groups.iter().map(|group| &group.size))
    }

    /// Makes this the size of a running job's AM, and shares the rest of what it holds among its other containers.
    fn resize_am(&mut self, am: Size) {
        let (held, asked): (Vec<Group>, _) = self.groups.iter().cloned().partition(|group| group.held);
        let rest = |amount: fn(&Size) -> i64| {
            let tasks: i64 = held.iter().map(|group| amount(&group.size) * group.count).sum();
            tasks + self.am.as_ref().map_or(0, amount) - amount(&am)
        };
        let rest = Size::new(rest(|size| size.memory), rest(|size| size.vcores));
        let count = held.iter().map(|group| group.count).sum();
        // One that holds only its AM has no size to guess.
        if count > 0 && rest.memory >= count {
            self.groups = Group::holding(&rest, count).into_iter().chain(asked).collect();
            (self.am, self.is_am_guessed) = (Some(am), false);
        }
    }

    /// With all its containers at once.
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
            .with_some("priority", self.priority);
        let map = match self.start {
            Start::Running => map.with("running", true),
            Start::At(at) => map.with("at", format_time(at)),
        };
        let am = self.am.as_ref().map_or(emit::scalar("unmanaged"), |am| am.write(Map::new(), 1).node());
        map.with_node("am", am).with_node("tasks", emit::list(self.groups.iter().map(Group::node))).node()
    }
}

#[derive(Clone, Debug, Default)]
struct Group {
    name: Option<String>,
    count: i64,
    size: Size,
    priority: Option<i64>,
    duration: Option<Millis>,
    delay: Millis,
    after: Vec<String>,
    /// All of `count` is running at time zero.
    held: bool,
}

impl Group {
    fn node(&self) -> Node {
        let map =
            Map::new().with_some("name", self.name.as_ref()).with(if self.held { "held" } else { "count" }, self.count);
        (self.size.write(map, 1).with_some("priority", self.priority))
            .with_some("duration", self.duration.map(format_time))
            .with_some("delay", (self.delay > 0).then(|| format_time(self.delay)))
            .with_node("after", emit::list(self.after.iter().map(emit::scalar)))
            .node()
    }

    /// `count` running containers that hold `total` together, as alike as its rounding allows.
    fn holding(total: &Size, count: i64) -> Vec<Self> {
        if count <= 0 || total.memory <= 0 {
            return Vec::new();
        }
        let step = [1024, 512, 256, 128]
            .into_iter()
            .find(|step| total.memory % step == 0 && total.memory / step >= count)
            .unwrap_or(1);
        let (steps, larger) = (total.memory / step / count, total.memory / step % count);
        let group = |(count_of_size, steps): (i64, i64)| Self {
            count: count_of_size,
            size: Size::new(steps * step, (total.vcores / count).max(1)),
            held: true,
            ..Self::default()
        };
        [(count - larger, steps), (larger, steps + 1)]
            .into_iter()
            .filter(|&(count, steps)| count > 0 && steps > 0)
            .map(group)
            .collect()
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
