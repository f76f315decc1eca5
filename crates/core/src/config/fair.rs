//! The FairScheduler's settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Calculator, Millis, Name, Resource};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FairConfig {
    /// Read once, at start-up.
    pub settings: FairSettings,
    /// Read again by a refresh.
    pub allocations: Arc<Allocations>,
}

/// The `yarn.scheduler.fair.*` properties.
#[derive(Clone, Debug, PartialEq)]
pub struct FairSettings {
    /// Requests are rounded up to a multiple of this. Zero leaves a type as it is.
    pub increment: Resource,
    /// Zero for no updates at all.
    pub update_interval: Millis,
    pub allow_undeclared_pools: bool,
    pub user_as_default_queue: bool,
    pub size_based_weight: bool,
    pub batch: Batch,
    /// `None` if either threshold is negative.
    pub locality: Option<LocalityThresholds>,
    /// The smallest request that may reserve a node, in increments.
    pub reservation_threshold: f32,
    /// The fraction of the nodes that one application may reserve.
    pub reservable_nodes: f32,
    pub preemption: FairPreemption,
}

/// How many containers a node gets in one heartbeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    /// Until more than half of what was free is taken.
    HalfOfFree,
    AtMost(u32),
}

/// Offers to pass up before each step away from the data, as fractions of the node count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalityThresholds {
    pub node: f32,
    pub rack: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FairPreemption {
    pub enabled: bool,
    pub utilisation_threshold: f32,
    pub wait_before_kill: Millis,
    pub wait_before_next_check: Millis,
    /// Whether AMs may be preempted.
    pub of_ams: bool,
    /// Exceptions to `of_ams`, by the full path of a leaf.
    pub of_ams_in: BTreeMap<Name, bool>,
}

/// The allocation file.
#[derive(Clone, Debug, PartialEq)]
pub struct Allocations {
    /// The file that this was read from, if there is one.
    pub text: Option<Arc<str>>,
    /// Each once, in the order in which their elements close. `root` need not be among them.
    pub queues: Vec<FairQueueConfig>,
    /// For queues that are not declared, `root` included.
    pub undeclared: FairQueueSettings,
    /// What `root` inherits.
    pub starvation: StarvationSettings,
    pub user_max_apps: BTreeMap<Name, u32>,
    pub user_max_apps_default: u32,
    /// If empty, [`FairSettings`] imply the rules.
    pub placement: Vec<PlacementRule>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FairQueueConfig {
    /// From `root`.
    pub path: Name,
    pub leaf: bool,
    pub settings: FairQueueSettings,
}

/// `None` inherits from the parent.
#[derive(Clone, Debug, PartialEq)]
pub struct FairQueueSettings {
    pub weight: f32,
    pub min_resources: Resource,
    pub max_resources: ResourceLimit,
    /// The maximum of undeclared children. Not inherited.
    pub max_child_resources: Option<ResourceLimit>,
    pub max_container_allocation: Option<Resource>,
    /// `u32::MAX` for no limit.
    pub max_running_apps: u32,
    /// -1 for no limit.
    pub max_am_share: f32,
    pub policy: SchedulingPolicy,
    pub min_share_timeout: Option<Millis>,
    pub fair_share_timeout: Option<Millis>,
    pub fair_share_threshold: Option<f32>,
    pub allow_preemption_from: bool,
    /// `aclSubmitApps` and `aclAdministerApps`. Either lets a user submit here and below.
    /// `None` admits everybody on `root`, and adds nobody elsewhere.
    pub acls: [Option<Acl>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StarvationSettings {
    /// [`Self::NEVER`] by default, as is the next.
    pub min_share_timeout: Millis,
    pub fair_share_timeout: Millis,
    pub fair_share_threshold: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResourceLimit {
    Amount(Resource),
    /// Of the whole cluster, by type.
    Fraction([f64; Resource::MAX_TYPES]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SchedulingPolicy {
    #[default]
    Fair,
    Fifo,
    Drf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Acl {
    Everybody,
    Only { users: Vec<Name>, groups: Vec<Name> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacementRule {
    pub target: PlacementTarget,
    /// Whether the rule may name a queue that is not declared.
    pub create: bool,
    /// Names the parent of a user's or group's queue.
    pub parent: Option<Box<PlacementRule>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlacementTarget {
    Specified,
    /// Both `user` and `nestedUserQueue`.
    User,
    PrimaryGroup,
    SecondaryGroupExistingQueue,
    /// With the queue's name or path.
    Default(Name),
    Reject,
}

impl StarvationSettings {
    pub const NEVER: Millis = Millis::MAX;
}

impl ResourceLimit {
    pub const UNLIMITED: Self = Self::Amount(Resource([i64::MAX; Resource::MAX_TYPES]));

    pub fn within(self, cluster: Resource) -> Resource {
        match self {
            Self::Amount(amount) => amount,
            Self::Fraction(of) => Resource(std::array::from_fn(|kind| (cluster[kind] as f64 * of[kind]) as i64)),
        }
    }
}

impl SchedulingPolicy {
    /// How usage is weighed against shares.
    pub fn calculator(self) -> Calculator {
        if self == Self::Drf { Calculator::Dominant } else { Calculator::Memory }
    }

    /// Hadoop does not create a queue whose policy its parent's forbids.
    pub fn allows_child(self, child: Self) -> bool {
        matches!((self, child), (Self::Drf, _) | (Self::Fair, Self::Fair | Self::Fifo))
    }
}

impl Acl {
    pub fn admits(&self, user: &Name, memberships: &[Name]) -> bool {
        match self {
            Self::Everybody => true,
            Self::Only { users, groups } => users.contains(user) || memberships.iter().any(|of| groups.contains(of)),
        }
    }
}

impl Default for FairSettings {
    fn default() -> Self {
        Self {
            increment: Resource::new(1024, 1),
            update_interval: 500,
            allow_undeclared_pools: true,
            user_as_default_queue: true,
            size_based_weight: false,
            batch: Batch::AtMost(1),
            locality: None,
            reservation_threshold: 2.0,
            reservable_nodes: 0.05,
            preemption: FairPreemption {
                enabled: false,
                utilisation_threshold: 0.8,
                wait_before_kill: 15_000,
                wait_before_next_check: 10_000,
                of_ams: true,
                of_ams_in: BTreeMap::new(),
            },
        }
    }
}

impl Default for Allocations {
    fn default() -> Self {
        Self {
            text: None,
            queues: Vec::new(),
            undeclared: FairQueueSettings::default(),
            starvation: StarvationSettings {
                min_share_timeout: StarvationSettings::NEVER,
                fair_share_timeout: StarvationSettings::NEVER,
                fair_share_threshold: 0.5,
            },
            user_max_apps: BTreeMap::new(),
            user_max_apps_default: u32::MAX,
            placement: Vec::new(),
        }
    }
}

impl Default for FairQueueSettings {
    fn default() -> Self {
        Self {
            weight: 1.0,
            min_resources: Resource::ZERO,
            max_resources: ResourceLimit::UNLIMITED,
            max_child_resources: None,
            max_container_allocation: None,
            max_running_apps: u32::MAX,
            max_am_share: 0.5,
            policy: SchedulingPolicy::Fair,
            min_share_timeout: None,
            fair_share_timeout: None,
            fair_share_threshold: None,
            allow_preemption_from: true,
            acls: [None, None],
        }
    }
}
