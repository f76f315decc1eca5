//! What to simulate, as plain data in which every name is already an id.

use std::sync::Arc;

use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};
use yarnscope_core::{AppId, Config, ExitStatus, Millis, Name, NodeId, PartitionId, Place, RackId, Resource, Stage};
use yarnscope_pack::Pack;

use crate::{RmDiagnostic, Snapshot};

/// Ids are indices: a [`NodeId`] into `nodes`, a [`RackId`] into `racks`, an [`AppId`] into `apps`.
/// Whoever builds a scenario keeps them in range, and intervals above zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub config: Arc<Config>,
    pub racks: Vec<Name>,
    pub nodes: Vec<NodeSpec>,
    pub apps: Vec<AppSpec>,
    /// In any order. Those of one instant run in the order listed.
    pub events: Vec<TimedEvent>,
    /// 0 is lock step. Other values spread heartbeat phases and lengthen delays.
    pub seed: u64,
    pub until: Option<Millis>,
    /// The most steps that a run may take, quiet heartbeats included.
    pub budget: u64,
    /// How long an application must wait beside room that it could use to count as starved.
    pub starved_after: Millis,
    /// How long applications must wait for each other to count as deadlocked.
    pub deadlocked_after: Millis,
    /// If the state at time zero is that of a real cluster. Sizes then stay as they are, and each application that
    /// is there at the start names the queue that it is in.
    pub snapshot: Option<Snapshot>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            config: Arc::default(),
            racks: vec!["default-rack".into()],
            nodes: Vec::new(),
            apps: Vec::new(),
            events: Vec::new(),
            seed: 0,
            until: None,
            budget: 2_000_000_000,
            starved_after: 10_000,
            deadlocked_after: 30_000,
            snapshot: None,
        }
    }
}

impl Scenario {
    /// Time zero is the present: nothing came before, and it is not known when the running containers end.
    pub fn is_snapshot(&self) -> bool {
        self.snapshot.is_some()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeSpec {
    pub name: Name,
    pub rack: RackId,
    pub partition: PartitionId,
    pub capacity: Resource,
    /// It registers at an [`Action::AddNode`] instead of at time zero.
    pub joins_later: bool,
    /// An [`Action::Decommission`] names it.
    pub leaves_later: bool,
    pub on_shortage: Shortage,
    pub state: NodeState,
    /// The NodeManager's own words on why it is unhealthy.
    pub health_report: Option<Name>,
}

/// How a node stands at time zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum NodeState {
    Running,
    /// Its capacity is what it still holds, and it has no timeout.
    Decommissioning,
    Unhealthy,
    Lost,
}

impl NodeSpec {
    pub fn new(name: &str, capacity: Resource) -> Self {
        Self {
            name: name.into(),
            rack: RackId(0),
            partition: PartitionId::DEFAULT,
            capacity,
            joins_later: false,
            leaves_later: false,
            on_shortage: Shortage::Fail,
            state: NodeState::Running,
            health_report: None,
        }
    }

    /// Whether the scheduler counts it at time zero.
    pub fn is_there_at_start(&self) -> bool {
        !self.joins_later && matches!(self.state, NodeState::Running | NodeState::Decommissioning)
    }
}

/// What becomes of a launch for which the node lacks resources. Devices are all types but memory and vcores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Shortage {
    /// It fails if devices are lacking.
    #[default]
    Fail,
    /// It waits until the devices are free.
    Queue,
    /// As `Fail`. If memory is lacking, the kernel kills the largest process.
    OomKill,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AppSpec {
    pub name: Name,
    pub user: Name,
    /// The user's groups, the primary one first.
    pub user_groups: Vec<Name>,
    pub queue: Name,
    pub priority: Option<i32>,
    pub partition: Option<PartitionId>,
    pub arrival: Arrival,
    /// `None` for an unmanaged AM.
    pub am: Option<Resource>,
    pub am_delays: Delays,
    pub am_heartbeat: Millis,
    pub max_attempts: Option<u32>,
    /// Whether the AM asks again for a lost task.
    pub retry: bool,
    pub ask_table: AskTable,
    pub blacklist: Vec<Place>,
    pub groups: Vec<TaskGroup>,
    /// The node that is reserved for its AM at time zero.
    pub am_reserved: Option<NodeId>,
    /// What a real ResourceManager said of its wait at time zero.
    pub diagnostic: Option<Box<RmDiagnostic>>,
}

impl AppSpec {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            user: "user".into(),
            user_groups: Vec::new(),
            queue: "default".into(),
            priority: None,
            partition: None,
            arrival: Arrival::At(0),
            am: Some(Resource::new(1024, 1)),
            am_delays: Delays::default(),
            am_heartbeat: 1000,
            max_attempts: None,
            retry: true,
            ask_table: AskTable::RemoveOnAllocate,
            blacklist: Vec::new(),
            groups: Vec::new(),
            am_reserved: None,
            diagnostic: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    At(Millis),
    /// It is there at time zero, with its groups' `held` containers if its AM has registered.
    AtStart {
        stage: Stage,
        am_node: Option<NodeId>,
    },
    /// Submitted by this launcher, once that holds all its containers. A launcher finishes when
    /// its children have ended.
    LaunchedBy(AppId),
}

/// How an AM keeps its AMRMClient's table of requests (SLIDER-828).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AskTable {
    #[default]
    RemoveOnAllocate,
    NeverRemove,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Delays {
    /// From collecting a container until its NodeManager starts it.
    pub launch: Millis,
    /// From the delivery of a kill order until the process is gone. `None` is one node heartbeat.
    pub exit: Option<Millis>,
}

/// Containers of one size and purpose: one row of the ask table, whose request id is the group's
/// index.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskGroup {
    pub name: Option<Name>,
    pub kind: GroupKind,
    /// Tasks to run, or containers to maintain. A pool ignores it.
    pub count: u32,
    pub size: Resource,
    pub priority: i32,
    pub partition: Option<PartitionId>,
    /// `None` runs until killed. A pool ignores it.
    pub duration: Option<Millis>,
    /// Not asked for before this time on the scenario's clock.
    pub at: Option<Millis>,
    /// Not asked for before these groups of the same application have finished.
    pub after: Vec<usize>,
    /// A further wait, once the AM has registered and `after` is met.
    pub delay: Millis,
    pub placement: Placement,
    pub delays: Delays,
    /// How long the AM waits for a task from which it hears nothing. `None` is for ever.
    pub timeout: Option<Millis>,
    /// Part of `count` that an [`Arrival::AtStart`] application holds at time zero.
    pub held: Vec<Held>,
    /// The nodes that are reserved for more of it then.
    pub reserved: Vec<NodeId>,
}

impl TaskGroup {
    pub fn new(count: u32, size: Resource) -> Self {
        Self {
            name: None,
            kind: GroupKind::Tasks,
            count,
            size,
            priority: 20,
            partition: None,
            duration: None,
            at: None,
            after: Vec::new(),
            delay: 0,
            placement: Placement::default(),
            delays: Delays::default(),
            timeout: None,
            held: Vec::new(),
            reserved: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum GroupKind {
    /// Each task has its own container, and the group ends when all have finished.
    Tasks,
    /// Every container that ends is replaced, and the group never ends.
    Service,
    Pool(Pool),
}

/// Containers that each run one task after another: Spark's dynamic allocation, a Tez session.
/// While there is a backlog the pool asks for 1, 2, 4, … more at each heartbeat.
#[derive(Clone, Debug, PartialEq)]
pub struct Pool {
    pub min: u32,
    pub max: u32,
    pub idle_timeout: Millis,
    pub batches: Vec<Batch>,
    /// It stays open after its last task.
    pub session: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    /// Counted from the start of the group.
    pub after: Millis,
    pub tasks: u32,
    pub duration: Millis,
}

/// Where tasks would like to run. Naming a node names its rack too, unless `strict`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    pub nodes: Vec<NodeId>,
    pub racks: Vec<RackId>,
    /// Nowhere else.
    pub strict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    pub count: u32,
    pub node: Option<NodeId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TimedEvent {
    pub at: Millis,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    KillApp(AppId),
    /// The AM unregisters, whatever its tasks are doing.
    FinishApp(AppId),
    /// The machines stop. The RM notices when their liveness timers run out, or `at_once`.
    LoseNodes {
        nodes: Vec<NodeId>,
        at_once: bool,
    },
    /// Graceful decommissioning.
    Decommission {
        nodes: Vec<NodeId>,
        timeout: Millis,
    },
    AddNode(NodeId),
    /// The oldest `count` running containers that match exit with this status.
    EndContainers {
        app: AppId,
        role: Role,
        node: Option<NodeId>,
        count: u32,
        status: ExitStatus,
    },
    /// Sets a group's `count`, or a pool's `max`.
    Flex {
        app: AppId,
        group: usize,
        count: u32,
    },
    /// The AM does nothing for this long. `None` is for ever.
    PauseAm {
        app: AppId,
        duration: Option<Millis>,
    },
    /// The next exit that matches is never reported: the container just vanishes from heartbeats.
    DropCompletion {
        app: Option<AppId>,
        node: Option<NodeId>,
    },
    Refresh(Arc<Config>),
    /// See [`Input::Restart`](yarnscope_core::Input::Restart).
    Restart(Arc<Config>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Am,
    AnyTask,
    Group(usize),
    /// The container with this number in the present attempt.
    Number(u32),
}
