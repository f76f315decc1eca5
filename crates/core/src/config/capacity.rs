//! The CapacityScheduler's settings.

use std::collections::BTreeMap;

use super::{MappingRule, PreemptionConfig};
use crate::{Calculator, Millis, Name, Resource};

#[derive(Clone, Debug, PartialEq)]
pub struct CapacityConfig {
    pub root: QueueConfig,
    pub calculator: Calculator,
    /// Without it, guarantees and maximums follow from each queue's `vectors`.
    pub legacy_queue_mode: bool,
    pub maximum_applications: u32,
    /// `global-queue-max-application`, if positive.
    pub global_queue_max_applications: Option<u32>,
    /// `user.max-parallel-apps`, and its overrides by user.
    pub user_max_parallel_apps: u32,
    pub max_parallel_apps_by_user: BTreeMap<Name, u32>,
    pub reservations_continue_looking: bool,
    pub skip_nodes_with_reservations: bool,
    pub node_locality_delay: i32,
    /// Negative: the delay follows from the number of locations asked for.
    pub rack_locality_additional_delay: i32,
    pub rack_locality_full_reset: bool,
    /// 1 without `multiple-assignments-enabled`; `u32::MAX` for no limit.
    pub max_assignments_per_heartbeat: u32,
    pub max_offswitch_per_heartbeat: u32,
    pub multi_node_placement: bool,
    /// How often the sorting policy re-sorts the nodes, if one is started; 0 sorts on every lookup.
    pub node_sorting_interval: Option<Millis>,
    pub schedule_asynchronously: bool,
    pub mappings: Vec<MappingRule>,
    /// Whether mappings override a queue that the submission names.
    pub mappings_override: bool,
    /// Present when the scheduler monitor is enabled.
    pub preemption: Option<PreemptionConfig>,
    pub lazy_preemption: bool,
}

/// One queue, with everything that it inherits or takes from a global default filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct QueueConfig {
    /// The last part of the path.
    pub name: Name,
    /// In the order listed.
    pub children: Vec<QueueConfig>,
    pub auto_create: Option<Box<AutoCreate>>,
    /// By label: the empty one, and each that a property of this queue names (for root, of any
    /// queue).
    pub capacities: BTreeMap<Name, LabelCapacity>,
    /// By label that has a capacity, where `legacy-queue-mode` is off.
    pub vectors: BTreeMap<Name, CapacityVectors>,
    /// `maximum-am-resource-percent`, for a label that `capacities` lacks.
    pub max_am_fraction: f32,
    pub accessible_labels: LabelAccess,
    pub default_label: Option<Name>,
    /// As written on this queue: a refresh treats an absent state differently from `RUNNING`.
    pub state: Option<ConfiguredState>,
    pub priority: i32,
    /// For a parent: `ordering-policy` is `priority-utilization`.
    pub respect_queue_priority: bool,
    pub app_ordering: AppOrdering,
    pub minimum_user_limit_percent: f32,
    /// -1 lifts the ceiling to the queue's maximum.
    pub user_limit_factor: f32,
    pub user_weights: BTreeMap<Name, f32>,
    pub maximum_applications: Option<u32>,
    pub max_parallel_apps: u32,
    pub default_application_priority: i32,
    /// `None` takes the cluster's.
    pub maximum_allocation: Option<Resource>,
    /// Whether the queue names a multi-node sorting policy, itself or through the global one.
    pub sorts_nodes: bool,
    /// `disable_preemption`, whether or not the monitor is enabled.
    pub preemption_disabled: bool,
    pub intra_queue_preemption_disabled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelCapacity {
    pub capacity: Capacity,
    /// `maximum-capacity / 100` in `f32`; 1 when it is absent, -1 or given as amounts.
    pub maximum_fraction: f32,
    /// `maximum-capacity` as amounts, or zero. Already inherited from the parent where Hadoop does.
    pub maximum_amounts: Resource,
    pub max_am_fraction: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    /// The percentage divided by 100 in `f32`.
    Fraction(f32),
    Weight(f32),
    Amounts(Resource),
}

/// `capacity` and `maximum-capacity` for each type of resource, as in `[memory=25%,vcores=1w]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CapacityVectors {
    pub minimum: [Portion; Resource::MAX_TYPES],
    /// Zero takes the parent's.
    pub maximum: [Portion; Resource::MAX_TYPES],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Portion {
    Amount(f32),
    Percent(f32),
    Weight(f32),
}

impl Default for Portion {
    fn default() -> Self {
        Self::Amount(0.0)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum LabelAccess {
    Any,
    Only(Vec<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConfiguredState {
    Running,
    Stopped,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AppOrdering {
    #[default]
    Fifo,
    Fair {
        size_based_weight: bool,
    },
}

/// How a parent creates queues on demand. Templates have no name.
#[derive(Clone, Debug, PartialEq)]
pub struct AutoCreate {
    pub style: AutoCreateStyle,
    pub max_queues: u32,
    pub leaf: QueueConfig,
    /// Leaves whose own properties override the template, should they be created.
    pub named_leaves: Vec<QueueConfig>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AutoCreateStyle {
    /// `auto-create-child-queue`: each leaf gets the template's capacity, or zero once the
    /// parent's has run out.
    Managed { fail_on_exceeding_parent_capacity: bool },
    /// `auto-queue-creation-v2`: weighted leaves, and parents from this template while the
    /// maximum depth allows.
    Flexible { parent: Option<Box<QueueConfig>> },
}

impl AutoCreate {
    pub fn is_managed(&self) -> bool {
        matches!(self.style, AutoCreateStyle::Managed { .. })
    }
}

impl LabelCapacity {
    pub fn new(capacity: Capacity) -> Self {
        Self { capacity, maximum_fraction: 1.0, maximum_amounts: Resource::ZERO, max_am_fraction: 0.1 }
    }
}

impl LabelAccess {
    pub fn allows(&self, label: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Only(labels) => label.is_empty() || labels.iter().any(|allowed| **allowed == *label),
        }
    }
}

impl QueueConfig {
    /// A leaf with Hadoop's defaults.
    pub fn new(name: &str, capacity: Capacity) -> Self {
        Self {
            name: name.into(),
            children: Vec::new(),
            auto_create: None,
            capacities: BTreeMap::from([("".into(), LabelCapacity::new(capacity))]),
            vectors: BTreeMap::new(),
            max_am_fraction: 0.1,
            accessible_labels: LabelAccess::Any,
            default_label: None,
            state: None,
            priority: 0,
            respect_queue_priority: false,
            app_ordering: AppOrdering::Fifo,
            minimum_user_limit_percent: 100.0,
            user_limit_factor: 1.0,
            user_weights: BTreeMap::new(),
            maximum_applications: None,
            max_parallel_apps: u32::MAX,
            default_application_priority: 0,
            maximum_allocation: None,
            sorts_nodes: false,
            preemption_disabled: false,
            intra_queue_preemption_disabled: false,
        }
    }

    /// The queue with this full path, if `self` is root.
    pub fn find(&self, path: &str) -> Option<&Self> {
        path.split('.').skip(1).try_fold(self, |queue, name| queue.children.iter().find(|child| *child.name == *name))
    }

    pub fn is_leaf(&self) -> bool {
        self.children.is_empty() && self.auto_create.is_none()
    }
}

impl Default for CapacityConfig {
    fn default() -> Self {
        let whole = Capacity::Fraction(1.0);
        Self {
            root: QueueConfig { children: vec![QueueConfig::new("default", whole)], ..QueueConfig::new("root", whole) },
            calculator: Calculator::Memory,
            legacy_queue_mode: true,
            maximum_applications: 10_000,
            global_queue_max_applications: None,
            user_max_parallel_apps: u32::MAX,
            max_parallel_apps_by_user: BTreeMap::new(),
            reservations_continue_looking: true,
            skip_nodes_with_reservations: false,
            node_locality_delay: 40,
            rack_locality_additional_delay: -1,
            rack_locality_full_reset: true,
            max_assignments_per_heartbeat: 100,
            max_offswitch_per_heartbeat: 1,
            multi_node_placement: false,
            node_sorting_interval: None,
            schedule_asynchronously: false,
            mappings: Vec::new(),
            mappings_override: false,
            preemption: None,
            lazy_preemption: false,
        }
    }
}
