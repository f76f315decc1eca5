//! The signatures of the simulator.
#![allow(unused_variables, dead_code)]

use std::sync::Arc;

use yarnscope_core::*;

use crate::*;

named_enum! {
    /// Why a run ended.
    pub enum Stop {
        /// Without `until`: nothing more can happen.
        Idle = "idle",
        Until = "until",
        /// The work budget ran out or, without `until`, a day passed since the last submission or event.
        Limit = "limit",
    }
}

named_enum! {
    /// Why an application's first outstanding ask is not met.
    pub enum WaitReason {
        NoNodes = "no-nodes",
        MaxRunningApps = "max-running-apps",
        QueueAmLimit = "queue-am-limit",
        UserAmLimit = "user-am-limit",
        NoNodeFits = "no-node-fits",
        QueueMaximum = "queue-maximum",
        UserLimit = "user-limit",
        AwaitingActivation = "awaiting-activation",
        LabelAccess = "label-access",
        RoomWithheld = "room-withheld",
        Locality = "locality",
        /// Nothing is in the way: it waits for a heartbeat, or for those ahead of it.
        Turn = "its-turn",
    }
}

impl WaitReason {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        unimplemented!()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Simulation {}

impl Simulation {
    /// Runs the warm-up, if the scenario has a starting state.
    pub fn new(scenario: Arc<Scenario>) -> Self {
        unimplemented!()
    }
    /// As `new`, showing each step of the warm-up to whoever needs the whole input log.
    pub fn observing_warm_up(scenario: Arc<Scenario>, observe: &mut dyn FnMut(&Step, &Self)) -> Self {
        unimplemented!()
    }
    /// Whether steps carry [`Event::Trace`]s. This changes no decision.
    pub fn set_explain(&mut self, explain: bool) {
        unimplemented!()
    }
    /// `None` once the run has stopped.
    pub fn step(&mut self) -> Option<Step> {
        unimplemented!()
    }
    /// As `step`, but `None` also when the instant `time` is complete; the clock then stands there.
    pub fn step_until(&mut self, time: Millis) -> Option<Step> {
        unimplemented!()
    }
    pub fn now(&self) -> Millis {
        unimplemented!()
    }
    /// How many steps were taken: the index of the next.
    pub fn steps(&self) -> u64 {
        unimplemented!()
    }
    pub fn stopped(&self) -> Option<Stop> {
        unimplemented!()
    }
    pub fn scenario(&self) -> &Arc<Scenario> {
        unimplemented!()
    }
    pub fn rm(&self) -> &ResourceManager {
        unimplemented!()
    }
    pub fn node_manager(&self, node: NodeId) -> &NodeManager {
        unimplemented!()
    }
    /// While the application's AM runs.
    pub fn master(&self, app: AppId) -> Option<&Master> {
        unimplemented!()
    }
    pub fn violations(&self) -> &[Violation] {
        unimplemented!()
    }
    /// Time spent waiting up to now, by reason, in the order first met.
    pub fn waited(&self, app: AppId) -> Vec<(WaitReason, Millis)> {
        unimplemented!()
    }
    pub fn totals(&self) -> Totals {
        unimplemented!()
    }
    /// What the scheduler would not grant of the starting state. The AMs ask for it as usual.
    pub fn shortfalls(&self) -> &[Shortfall] {
        unimplemented!()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub app: AppId,
    /// `None` for the AM.
    pub group: Option<usize>,
    pub missing: u32,
}

/// Outcomes up to now. Amounts over time are in unit-seconds, such as MB-seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub containers_allocated: u64,
    /// AMs included.
    pub containers_preempted: u64,
    pub ams_preempted: u64,
    pub launches_failed: u64,
    pub surplus_released: u64,
    /// Used by containers that crashed, were preempted or were lost with their node or attempt.
    pub work_lost: Resource,
    /// Capacity that the RM had not booked.
    pub idle: Resource,
    /// The part of `idle` during which some application was waiting.
    pub idle_while_waiting: Resource,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeManager {}

impl NodeManager {
    /// False before it joins and after it is lost.
    pub fn is_up(&self) -> bool {
        unimplemented!()
    }
    /// Oldest first.
    pub fn processes(&self) -> &[Process] {
        unimplemented!()
    }
    /// What really runs: every process that is not queued.
    pub fn running(&self) -> Resource {
        unimplemented!()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    pub container: ContainerInfo,
    pub state: ProcessState,
    /// When it started or, while queued, arrived.
    pub since: Millis,
    /// When it will exit, if that is known.
    pub exit_at: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessState {
    Queued,
    Running,
    /// Told to stop, and still holding its resources.
    Stopping,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Master {}

impl Master {
    pub fn attempt(&self) -> AttemptId {
        unimplemented!()
    }
    pub fn is_paused(&self) -> bool {
        unimplemented!()
    }
    /// The ask table and progress: one row for each of the application's groups.
    pub fn rows(&self) -> impl Iterator<Item = Row> + '_ {
        std::iter::empty()
    }
}

/// One task group as its AM sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub key: RequestKey,
    /// Whether the group's time has come.
    pub started: bool,
    /// The AMRMClient's count of requests.
    pub requested: u32,
    /// How many more containers the AM really needs.
    pub needed: u32,
    /// Containers that the AM believes it has.
    pub held: u32,
    pub finished: u32,
    /// Tasks in all; for a service, the containers to maintain.
    pub total: u32,
}

/// A place in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// When this many steps have been taken.
    Step(u64),
    /// The end of this instant.
    Time(Millis),
}

/// A run that can be rewound.
#[derive(Clone, Debug)]
pub struct Timeline {}

impl Timeline {
    pub fn new(scenario: Arc<Scenario>) -> Self {
        unimplemented!()
    }
    /// The furthest state computed.
    pub fn frontier(&self) -> &Simulation {
        unimplemented!()
    }
    /// Takes at most `work` further steps, showing each with the state after it. True once the run has stopped.
    pub fn extend(&mut self, work: u64, observe: impl FnMut(&Step, &Simulation)) -> bool {
        unimplemented!()
    }
    /// A copy of the latest checkpoint that is not past `moment`.
    pub fn checkpoint(&self, moment: Moment) -> Simulation {
        unimplemented!()
    }
    /// Moves `cursor` toward `moment` by at most `work` steps, from a checkpoint if that is nearer.
    /// True once it is there, or at the end of the run.
    pub fn seek(&self, cursor: &mut Simulation, moment: Moment, work: u64) -> bool {
        unimplemented!()
    }
}
