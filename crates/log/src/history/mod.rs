//! The lives of a cluster's nodes, applications and containers, as far as a log tells them.
//!
//! Whatever changes has a [`Step`] at which it does, so any [`Moment`] can be read off without a replay. What the log
//! does not say is `None`.

mod assemble;
mod moment;
mod spans;

use yarnscope_core::{Millis, Resource};

pub use self::moment::{Moment, NodeUse, Use};
use self::spans::SpanIndex;
pub use self::spans::{Edge, Timeline, edges};
use crate::{AppState, ContainerState, Departure, Scheduler};

/// An index into [`History::events`].
pub type Step = u32;
/// The step of what was so already when the log began.
pub const BEFORE: Step = 0;
pub const NEVER: Step = Step::MAX;

#[derive(Default)]
pub struct History {
    pub lines: u64,
    pub understood: u64,
    pub remarks: Vec<String>,
    pub scheduler: Option<Scheduler>,
    /// Hadoop's names, from `memory-mb` on.
    pub resource_types: Vec<String>,
    pub events: Vec<Event>,
    /// The step at which the chosen stretch starts.
    pub first: Step,
    /// Each parent before its children, without root.
    pub queues: Vec<Queue>,
    pub nodes: Vec<Node>,
    /// In order of appearance.
    pub apps: Vec<App>,
    pub containers: Vec<Container>,
    pub reservations: Vec<Reservation>,
    pub users: Vec<String>,
    pub labels: Vec<Label>,
    sizes: Vec<Resource>,
    /// As the scheduler last gave it.
    cluster_size: Timeline<Resource>,
    /// The steps at which a container comes or goes on a node that is not named.
    unplaced_changes: Vec<Step>,
    live_apps: SpanIndex,
    booked_containers: SpanIndex,
    open_reservations: SpanIndex,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub time: Millis,
    pub change: Change,
}

/// Each number is an index into the list of [`History`] that the variant is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Start,
    End,
    Restart,
    Refresh,
    Node(u32, NodeChange),
    App(u32, AppChange),
    Container(u32, ContainerChange),
    Reserved(u32),
    Unreserved(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeChange {
    Added,
    Resized,
    Decommissioning,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AppChange {
    Submitted,
    Activated,
    Moved,
    AttemptFailed,
    State(AppState),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContainerChange {
    Allocated,
    Acquired,
    Running,
    Marked,
    Ended,
    Freed,
    AcquiredWhenDead,
}

#[derive(Clone, Debug, Default)]
pub struct Queue {
    /// The full path or, if the log never gives that, the leaf's own name.
    pub path: String,
    pub parent: Option<u32>,
    pub is_leaf: bool,
    /// The guarantee and the maximum, as parts of the default partition.
    pub shares: Timeline<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    pub is_exclusive: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Its host, with the port if the host has several.
    pub name: String,
    pub label: Option<u32>,
    pub presence: Timeline<Presence>,
    pub capacity: Timeline<Resource>,
    /// When its graceful decommissioning last began.
    pub decommissioning: Option<Step>,
    /// What it holds beyond the containers that are known to be on it.
    unseen: Timeline<Resource>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Registered,
    /// It has yet to register with a ResourceManager that has started anew.
    Awaited,
    Removed(Option<Departure>),
}

#[derive(Clone, Debug, Default)]
pub struct App {
    /// Such as `application_1798350763419_0003`.
    pub id: String,
    /// The name that its user gave it, which is logged when it ends.
    pub title: Option<String>,
    pub user: Option<u32>,
    pub queue: Timeline<u32>,
    /// The queue that it named, if it was never in one.
    refused_queue: Option<String>,
    pub priority: i32,
    /// The step from which it is known to exist.
    pub appeared: Step,
    pub submitted_at: Option<Millis>,
    /// The ResourceManager's `finishTime`, which comes before the final state by as long as the AM takes to exit.
    pub finished_at: Option<Millis>,
    pub ended: Step,
    pub state: Timeline<AppState>,
    pub attempts: Vec<Attempt>,
    pub killed_by: Option<u32>,
    /// In order of allocation.
    pub containers: Vec<u32>,
    pub reservations: Vec<u32>,
    /// AMs and tasks preempted in all its life, by the summary at its end.
    pub reported_preemptions: Option<[u32; 2]>,
    /// In order. It may have waited at other times too: what an AM asks for is not logged.
    pub waits: Vec<Wait>,
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub number: u32,
    pub began: Step,
    /// Its AM's container is asked for.
    pub scheduled: Step,
    pub activated: Step,
    pub registered: Step,
    pub ended: Step,
    pub master: Option<u32>,
    pub is_unmanaged: bool,
    pub is_over_parallel_limit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wait {
    pub kind: WaitKind,
    pub from: Step,
    pub to: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitKind {
    OverParallelLimit,
    NotActivated,
    ForAm,
    /// It has a reservation, and so an ask that is not met.
    Reserved,
}

#[derive(Clone, Copy, Debug)]
pub struct Container {
    pub app: u32,
    pub name: ContainerName,
    size: Option<u32>,
    pub node: Option<u32>,
    pub label: Option<u32>,
    pub is_am: bool,
    pub allocated: Step,
    pub acquired: Step,
    pub running: Step,
    pub marked: Step,
    pub ended: Step,
    /// Its node is no longer charged for it. That waits for the process's exit (YARN-4148).
    pub freed: Step,
    pub ending: Ending,
}

/// What a container's id has beyond its application's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContainerName {
    epoch: u32,
    pub attempt: u32,
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// Its node reported its exit, whose status is not logged.
    Exited,
    Released,
    NeverLaunched,
    Preempted,
    AttemptEnded,
    NodeLost,
    /// For another cause than those.
    Killed,
    /// It has not ended, or no line tells how.
    Unknown,
}

/// The CapacityScheduler of Hadoop 3.3 and later names a reservation's node only when it ends, and then not the
/// container. If an application has several, which of them ends is not known, but how many stand and where is.
#[derive(Clone, Copy, Debug)]
pub struct Reservation {
    pub app: u32,
    /// `None` for one that was made before the log began.
    pub name: Option<ContainerName>,
    size: Option<u32>,
    /// With the step from which it is certain to stand there.
    pub node: Option<(u32, Step)>,
    pub from: Step,
    pub to: Step,
}

impl History {
    pub fn last(&self) -> Step {
        self.events.len() as Step - 1
    }

    /// What never comes has the time of the log's end.
    pub fn time(&self, step: Step) -> Millis {
        self.events[step.min(self.last()) as usize].time
    }

    pub fn start(&self) -> Millis {
        self.time(self.first)
    }

    pub fn end(&self) -> Millis {
        self.time(NEVER)
    }

    /// The last step of the stretch at or before this time, or else its first.
    pub fn step_at(&self, time: Millis) -> Step {
        (self.events.partition_point(|event| event.time <= time) as Step).saturating_sub(1).max(self.first)
    }

    pub fn size(&self, container: &Container) -> Option<Resource> {
        container.size.map(|size| self.sizes[size as usize])
    }

    pub fn reserved_size(&self, reservation: &Reservation) -> Option<Resource> {
        reservation.size.map(|size| self.sizes[size as usize])
    }

    pub fn app(&self, app: u32) -> &App {
        &self.apps[app as usize]
    }

    pub fn container(&self, container: u32) -> &Container {
        &self.containers[container as usize]
    }

    pub fn containers_of(&self, app: &App) -> impl DoubleEndedIterator<Item = &Container> + Clone {
        app.containers.iter().map(|&container| self.container(container))
    }

    pub fn user_of(&self, app: &App) -> Option<&str> {
        app.user.map(|user| &*self.users[user as usize])
    }

    pub fn queue_of<'a>(&'a self, app: &'a App, step: Step) -> Option<&'a str> {
        app.queue.at(step).map(|&queue| &*self.queues[queue as usize].path).or(app.refused_queue.as_deref())
    }

    /// Such as `container_e05_1798350763419_0003_01_000002`.
    pub fn container_id(&self, app: u32, ContainerName { epoch, attempt, number }: ContainerName) -> String {
        let epoch = if epoch == 0 { String::new() } else { format!("e{epoch:02}_") };
        format!("container_{epoch}{}_{attempt:02}_{number:06}", self.app(app).id.trim_start_matches("application_"))
    }

    /// The applications that exist at some time of the stretch, with their numbers.
    pub fn shown_apps(&self) -> impl Iterator<Item = (u32, &App)> + Clone {
        (0..).zip(&self.apps).filter(|(_, app)| app.ended > self.first)
    }

    /// Whether there is any container whose node is not named.
    pub fn has_unplaced_containers(&self) -> bool {
        !self.unplaced_changes.is_empty()
    }

    /// The queue and all above it.
    pub fn lineage(&self, queue: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(queue), |&queue| self.queues[queue as usize].parent)
    }
}

impl App {
    /// `None` before it appears, and for one whose state no line has yet shown.
    pub fn state_at(&self, step: Step) -> Option<AppState> {
        self.state.at(step).copied()
    }

    pub fn attempt_at(&self, step: Step) -> Option<&Attempt> {
        self.attempts.iter().rfind(|attempt| attempt.began <= step)
    }

    /// When its AM first registered, if the log has that.
    pub fn started(&self) -> Option<Step> {
        self.attempts.iter().map(|attempt| attempt.registered).find(|&step| step != NEVER)
    }

    pub fn wait_at(&self, step: Step) -> Option<&Wait> {
        self.waits.get(self.waits.partition_point(|wait| wait.to <= step)).filter(|wait| wait.from <= step)
    }
}

impl Container {
    pub fn state_at(&self, step: Step) -> ContainerState {
        match self.ending {
            _ if step < self.allocated => ContainerState::New,
            _ if step < self.ended && step >= self.running => ContainerState::Running,
            _ if step < self.ended && step >= self.acquired => ContainerState::Acquired,
            _ if step < self.ended => ContainerState::Allocated,
            Ending::Exited | Ending::Unknown => ContainerState::Completed,
            Ending::Released => ContainerState::Released,
            Ending::NeverLaunched => ContainerState::Expired,
            Ending::Preempted | Ending::AttemptEnded | Ending::NodeLost | Ending::Killed => ContainerState::Killed,
        }
    }
}
