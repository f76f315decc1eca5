//! The settings of `ProportionalCapacityPreemptionPolicy`.

use crate::Millis;

#[derive(Clone, Debug, PartialEq)]
pub struct PreemptionConfig {
    pub monitoring_interval: Millis,
    pub observe_only: bool,
    pub max_wait_before_kill: Millis,
    pub total_preemption_per_round: f32,
    pub max_ignored_over_capacity: f64,
    pub natural_termination_factor: f64,
    pub conservative_drf: bool,
    pub select_based_on_reserved_containers: bool,
    pub additional_balance_for_reserved_containers: bool,
    /// The wait before a kill when balancing queues that already have their guarantee, if enabled.
    pub balance_after_satisfied: Option<Millis>,
    pub intra_queue: Option<IntraQueuePreemption>,
    /// `ordering-policy.priority-utilization.underutilized-preemption`, if enabled.
    pub queue_priority: Option<QueuePriorityPreemption>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct IntraQueuePreemption {
    pub minimum_threshold: f32,
    pub max_allowable_limit: f32,
    /// `priority_first` instead of `userlimit_first`.
    pub priority_first: bool,
    pub conservative_drf: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueuePriorityPreemption {
    pub reserved_container_delay: Millis,
    pub allow_move_reservation: bool,
}

impl Default for PreemptionConfig {
    fn default() -> Self {
        Self {
            monitoring_interval: 3000,
            observe_only: false,
            max_wait_before_kill: 15_000,
            total_preemption_per_round: 0.1,
            max_ignored_over_capacity: 0.1,
            natural_termination_factor: 0.2,
            conservative_drf: false,
            select_based_on_reserved_containers: false,
            additional_balance_for_reserved_containers: false,
            balance_after_satisfied: None,
            intra_queue: None,
            queue_priority: None,
        }
    }
}

impl Default for IntraQueuePreemption {
    fn default() -> Self {
        Self { minimum_threshold: 0.5, max_allowable_limit: 0.2, priority_first: false, conservative_drf: true }
    }
}
