//! One moment of a run, as meaning rather than geometry. Every amount is of [`Frame::resource`].

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use super::{Granularity, HeatMap, Millis, ResourceKind, Severity, Wait};

/// The state just after a step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub step: Step,
    /// The step's time, or the later time that was asked for.
    pub time_ms: Millis,
    /// No later step has been simulated.
    pub last: bool,
    /// It is read from a log, which tells neither what is asked for nor what runs on a machine.
    pub is_logged: bool,
    pub resource: ResourceKind,
    /// What the ResourceManager is at, such as "placing J4". Empty when the step is not its own.
    pub activity: String,
    /// Each parent before its children, without root.
    pub queues: Page<QueueRow>,
    /// Those submitted so far, in the scenario's order.
    pub apps: Page<AppRow>,
    /// In the scenario's order, always.
    pub nodes: Page<NodeRow>,
    /// All the nodes, if they are many.
    pub heat: Option<Arc<HeatMap>>,
    /// The nodes that this step's search looked at, in order.
    pub scan: Vec<Candidate>,
    /// The nodes were sorted a while ago, and what they hold has changed their order since.
    pub is_order_stale: bool,
    /// The line of victims of the preemption monitor's latest round, if that chose any.
    pub victims: Vec<Victim>,
    pub preempts: bool,
    /// Whether multi-node placement is on. `None` under the FairScheduler, which has none.
    pub multi_node: Option<bool>,
    /// Some node is reserved at some step of the run.
    pub reserves: bool,
    /// In the order in which they happen.
    pub motions: Vec<Motion>,
    pub lifecycle: Option<Lifecycle>,
    /// Why the selected application waits, if it does.
    pub wait: Option<Wait>,
    pub invariants: Vec<InvariantRow>,
}

/// One thing that a person can follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub number: u64,
    pub time_ms: Millis,
    /// Its place among the steps of its instant, from 1.
    pub place: u64,
    pub kind: StepKind,
    /// One short sentence.
    pub headline: String,
    /// The cause, with the numbers. May be empty.
    pub detail: String,
    pub app: Option<u32>,
    pub node: Option<u32>,
    /// Guided notes that belong to this step.
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub id: String,
    pub text: String,
    pub step: u64,
    pub time_ms: Millis,
}

/// A window on a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page<T> {
    pub first: u32,
    pub total: u32,
    pub items: Vec<T>,
}

/// A queue in one partition. A queue has a row for each partition in which it has or uses room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueueRow {
    pub id: u32,
    pub path: String,
    /// The node label; empty for the default partition.
    pub partition: String,
    /// 0 for a child of root.
    pub depth: u32,
    pub leaf: bool,
    /// Its children are left out.
    pub folded: bool,
    /// Such as "15 GB · 3 GB over".
    pub summary: String,
    /// The partition's total, which is the bar's full length.
    pub total: i64,
    pub used: i64,
    /// The parts of `used` that belong to the frame's applications. Others hold the rest.
    pub used_by: Vec<Share>,
    pub reserved: i64,
    pub pending: i64,
    pub guarantee: i64,
    pub maximum: i64,
    /// Then the two above mean nothing.
    pub are_limits_unknown: bool,
    /// By the preemption monitor's latest round, in its own step and for as long as it has victims.
    pub ideal: Option<i64>,
    pub fair: Option<FairRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub app: u32,
    pub amount: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FairRow {
    pub weight: f32,
    pub instantaneous: i64,
    pub steady: i64,
    pub demand: i64,
    pub timers: Vec<Countdown>,
}

/// A wait that may have a deadline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Countdown {
    /// Such as "below minimum share".
    pub label: String,
    pub since_ms: Millis,
    pub fires_ms: Option<Millis>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AppRow {
    pub id: u32,
    pub name: String,
    pub user: String,
    /// `None` if it was rejected.
    pub queue: Option<u32>,
    pub state: AppState,
    /// Such as "4 containers · 5 GB · 2 preempted".
    pub summary: String,
    pub containers: u32,
    pub used: i64,
    pub reserved: i64,
    pub preempted: u32,
    pub asks: Vec<AskRow>,
    /// A wait that a fault has caused, or that a log shows.
    pub hang: Option<Countdown>,
}

/// A row of the ask table, as each side has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AskRow {
    pub priority: i32,
    pub is_am: bool,
    pub size: i64,
    /// Such as "3 GB".
    pub size_text: String,
    /// The ResourceManager's count.
    pub outstanding: u32,
    /// The count in the AM's `AMRMClient`. `None` for the AM's own container.
    pub client: Option<u32>,
    /// How many more containers a service needs. `None` for other groups.
    pub needed: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeRow {
    pub id: u32,
    pub name: String,
    pub rack: String,
    /// The node label, or empty.
    pub partition: String,
    pub state: NodeState,
    pub capacity: i64,
    pub booked: i64,
    pub running: i64,
    /// By how much what is booked, plus what runs unbooked, exceeds the capacity.
    pub overflow: i64,
    /// What the ResourceManager charges to the node, oldest first.
    pub containers: Vec<Block>,
    /// What the NodeManager really runs, oldest first.
    pub processes: Vec<Block>,
    pub reservation: Option<Block>,
    pub turn: Option<Turn>,
}

/// A node's place in the order of multi-node placement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// From 1.
    pub rank: u32,
    /// What the order goes by, such as "holds 2 GB".
    pub sort_key: String,
}

/// A container in the line from which preemption takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Victim {
    pub block: Block,
    pub fate: Fate,
}

/// In the order of the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Chosen,
    /// Behind the cut.
    NotNeeded,
    /// Protected, and so moved to the end when its turn had come.
    Spared,
    Protected,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Such as `J1#3`, `J1#2.3` in a second attempt, or Hadoop's own id in a log. A container has the same id in both lanes.
    pub id: String,
    pub app: u32,
    pub app_name: String,
    pub is_am: bool,
    /// 0 if a log does not give it.
    pub size: i64,
    pub state: BlockState,
    /// For a countdown: when preemption may kill it or, for a process that was told to stop, when it exits.
    pub due_ms: Option<Millis>,
    /// How often a reservation has been retried.
    pub renewals: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub node: u32,
    pub verdict: Verdict,
    /// Such as "2 GB free, needs 3 GB".
    pub text: String,
}

/// Something that travels in this step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub kind: MotionKind,
    pub from: Party,
    pub to: Party,
    /// Whose colour it has.
    pub app: Option<u32>,
    /// The block that it becomes, or concerns.
    pub container: Option<String>,
    /// Such as "4 × 1 GB".
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Party {
    App(u32),
    ResourceManager,
    Node(u32),
}

/// A container's place in Hadoop's state diagram.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lifecycle {
    pub container: String,
    pub app: u32,
    pub state: ContainerState,
    /// The state that it left in this step.
    pub from: Option<ContainerState>,
    /// An event that this state does not allow, such as `ACQUIRED` at `KILLED`.
    pub invalid_event: Option<ContainerState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InvariantRow {
    /// Such as `node-overcommitted`.
    pub id: String,
    /// Such as "No node is overcommitted".
    pub title: String,
    /// What is wrong just now, if anything, and since when.
    pub broken: Option<String>,
    /// An error for a fault, and a warning for an excess that Hadoop allows by design.
    pub severity: Severity,
    /// Episodes up to this step.
    pub episodes: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum StepKind {
    #[default]
    Start,
    Submit,
    Reject,
    Activate,
    Register,
    Ask,
    Allocate,
    Reserve,
    Unreserve,
    /// A search that placed nothing, when its reason is new.
    Wait,
    Acquire,
    /// An AM hears that a container has ended.
    Learn,
    Launch,
    Complete,
    Release,
    /// A preemption round that marks containers, or changes its mind.
    Mark,
    Warn,
    Preempt,
    Kill,
    /// A kill order reaches a node, or a process exits.
    Stop,
    Confirm,
    Finish,
    Fail,
    Node,
    Refresh,
    Violation,
    /// A guided note at a moment when nothing else happens.
    Note,
    End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum NodeState {
    #[default]
    Up,
    /// Down, and the ResourceManager does not know yet.
    Silent,
    Lost,
    /// A log does not settle what it holds, or how large it is.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum BlockState {
    Reserved,
    /// Allocated or acquired. Among processes: starting, or queued on the NodeManager.
    NotLaunched,
    Running,
    ToBePreempted,
    /// Killed, and still there.
    Exiting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Verdict {
    Skipped,
    Refused,
    Reserved,
    Allocated,
    NotReached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum MotionKind {
    Submit,
    Ask,
    /// A container flies to its node.
    Allocate,
    Reserve,
    /// The AM collects containers.
    Grant,
    Launch,
    Release,
    Warning,
    KillOrder,
    /// A node reports a start or an exit.
    Confirmation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE", const_into_str)]
pub enum AppState {
    #[default]
    Accepted,
    Running,
    Finishing,
    Finished,
    Failed,
    Killed,
    /// A log has yet to show it.
    Unknown,
}

/// The states of Hadoop's `RMContainerImpl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE", const_into_str)]
pub enum ContainerState {
    New,
    Reserved,
    Allocated,
    Acquired,
    Running,
    Completed,
    Released,
    Killed,
    Expired,
}

impl AppState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Finished | Self::Failed | Self::Killed)
    }
}

impl Frame {
    pub fn is_fair(&self) -> bool {
        self.multi_node.is_none()
    }
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { first: 0, total: 0, items: Vec::new() }
    }
}

impl StepKind {
    /// Whether it only passes on what was decided before, so that playing need not stop for it.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Activate | Self::Register | Self::Acquire | Self::Launch | Self::Learn)
    }

    /// The coarsest level at which every step of this kind counts. Single steps may be key moments besides.
    pub fn granularity(self) -> Granularity {
        match self {
            Self::Acquire | Self::Learn | Self::Launch | Self::Warn | Self::Stop | Self::Register => {
                Granularity::Message
            }
            Self::Start | Self::Note | Self::End => Granularity::KeyMoment,
            _ => Granularity::Decision,
        }
    }
}
