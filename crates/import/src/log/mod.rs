//! Makes a scenario of a ResourceManager's log: the workload that it shows, or the cluster at one of its moments.

mod cluster;
mod moment;
mod room;
mod waves;
mod workload;

use std::collections::BTreeSet;

use yarnscope_core::{Millis, Resource};
use yarnscope_formats::findings::Findings;
use yarnscope_formats::yaml::Node;
use yarnscope_formats::{LoadError, Loaded, Options, Reading, Source};
use yarnscope_log::history::{App, Container, Step};
use yarnscope_log::{History, Scheduler};
use yarnscope_sim::Source as Supplied;

pub use self::moment::Question;
use crate::inputs::Inputs;
use crate::{AppEntry, Facts, NodeEntry, Size, Snapshot, Start, decode, load, recognise};

/// What a scenario takes from a log. It outranks the nodes and applications of any other source.
#[derive(Default)]
pub(crate) struct Derived {
    nodes: Vec<NodeEntry>,
    /// Whether the log gives the size of every node.
    has_all_nodes: bool,
    apps: Vec<AppEntry>,
    events: Vec<Node>,
    shared_labels: Vec<String>,
    titles: Vec<(String, String)>,
    assumptions: Vec<String>,
    scheduler: Option<Scheduler>,
    is_moment: bool,
    is_out_of_step: bool,
}

/// Whether a file that starts so is a log, and not another kind of file that quotes one.
pub fn is_log(head: &[u8]) -> bool {
    let text = decode(&head[..head.len().min(yarnscope_log::HEAD_BYTES)]);
    !text.trim_start().starts_with(['<', '{']) && !recognise::is_scenario(&text) && yarnscope_log::looks_like_log(head)
}

/// The cluster just after a step, under the settings among `sources`. With a question, that application asks for more.
pub fn load_moment(
    history: &History,
    step: Step,
    question: Option<Question>,
    sources: &[Source],
) -> Result<Loaded, LoadError> {
    let mut report = Findings::default();
    let mut inputs = Inputs::gather(sources, &mut report);
    inputs.facts.log = Some(moment::derive(history, step, question));
    inputs.readings.push(Reading { file: "log".into(), description: "one moment of a log".into() });
    load::load_inputs(inputs, &Options::default(), report)
}

/// Reads a log's stored facts as a workload.
pub(crate) fn read(text: &str, facts: &mut Facts) -> Result<String, String> {
    let derived = workload::derive(&History::of(&yarnscope_log::Facts::from_text(text)?));
    let description = format!("the workload of a log: {}", crate::counted(derived.apps.len(), "application"));
    facts.log = Some(derived);
    Ok(description)
}

impl Derived {
    fn new(history: &History) -> Self {
        let shared = history.labels.iter().filter(|label| !label.is_exclusive);
        let shared_labels = shared.map(|label| label.name.clone()).collect();
        Self { shared_labels, scheduler: history.scheduler, ..Self::default() }
    }

    /// After the replies have been joined.
    pub(crate) fn replace(mut self, facts: &mut Facts) {
        if self.has_all_nodes || facts.node_entries.is_empty() {
            facts.node_entries = self.nodes;
            facts.non_exclusive_labels.append(&mut self.shared_labels);
        } else {
            facts.assume("The log does not give every node's size, so the nodes are those of the list beside it.");
            self.forget_nodes();
        }
        facts.lists_nodes = !facts.node_entries.is_empty();
        // Nothing can be asked for on a label that no node has.
        let labels: BTreeSet<_> = facts.node_entries.iter().filter_map(|node| node.label.as_ref()).collect();
        for app in &mut self.apps {
            let groups = app.groups.iter_mut().map(|group| &mut group.label);
            groups
                .chain([&mut app.label])
                .for_each(|own| _ = own.take_if(|label| !label.is_empty() && !labels.contains(label)));
        }
        let sources = vec![Supplied::SchedulerReply, Supplied::NodesReply, Supplied::AppsReply];
        facts.snapshot = self.is_moment.then(|| Snapshot { sources, memory_step: i64::MAX, ..Snapshot::default() });
        (facts.jobs, facts.events, facts.app_names) = (self.apps, self.events, self.titles);
        (facts.reported, facts.pasted, facts.has_all_apps) = (Vec::new(), None, true);
        facts.seed = Some(self.is_out_of_step.into());
        facts.replies.is_fair = self.scheduler.map(|scheduler| scheduler == Scheduler::Fair).or(facts.replies.is_fair);
        facts.assumptions.append(&mut self.assumptions);
    }

    fn forget_nodes(&mut self) {
        self.events.retain(|event| event.get("kill-app").or(event.get("fail-container")).is_some());
        for app in &mut self.apps {
            (app.am_node, app.am_reserved) = (None, None);
            for group in &mut app.groups {
                group.held_anywhere += group.held.drain(..).map(|(_, count)| count).sum::<i64>();
                group.reserved.clear();
            }
        }
    }
}

/// To a tenth of a second. A log's last digits are how long the ResourceManager took.
fn rounded(time: Millis) -> Millis {
    (time + 50) / 100 * 100
}

fn size(history: &History, amounts: Resource) -> Size {
    let further = history.resource_types.iter().cloned().zip(amounts.0).skip(2).filter(|&(_, amount)| amount > 0);
    Size { further: further.collect(), ..Size::new(amounts.memory(), amounts.vcores()) }
}

fn label(history: &History, label: Option<u32>) -> Option<String> {
    label.map(|label| history.labels[label as usize].name.clone())
}

/// A task on a label that is not exclusive has only borrowed it, unless its AM is there too.
fn asked_label(history: &History, app: &App, container: &Container) -> Option<u32> {
    let of_master = || app.attempts.iter().find_map(|attempt| history.container(attempt.master?).label);
    container.label.filter(|&label| history.labels[label as usize].is_exclusive || of_master() == Some(label))
}

/// Without its tasks. `None` if the log does not say whose it is, or in which queue.
fn app_entry(history: &History, app: &App, step: Step, start: Start) -> Option<AppEntry> {
    let mut entry = AppEntry::new(&app.id, history.queue_of(app, step)?, history.user_of(app)?, start);
    entry.priority = Some(app.priority.into()).filter(|&priority| priority != 0);
    // In a log that starts after it did, only its number tells the AM.
    let master = history.containers_of(app).find(|own| own.is_am);
    if let Some(master) = master.or_else(|| history.containers_of(app).find(|own| waves::is_master(app, own))) {
        entry.am = history.size(master).map(|own| size(history, own)).or(entry.am);
        entry.label = label(history, master.label);
    } else if app.attempts.iter().any(|attempt| attempt.is_unmanaged) {
        entry.am = None;
    } else {
        entry.am = usual_master(history, app).map(|own| size(history, own)).or(entry.am);
    }
    Some(entry)
}

/// For an application whose AM never got a container: the size of a recent one, of the same user if there is one.
fn usual_master(history: &History, app: &App) -> Option<Resource> {
    let before = history.apps.partition_point(|other| other.appeared < app.appeared).max(1).min(history.apps.len());
    let recent = history.apps[..before].iter().rev().take(100);
    let master = |other: &App| history.size(history.container(other.attempts.first()?.master?));
    recent.clone().filter(|other| other.user == app.user).chain(recent).find_map(master)
}
