//! Settings of the CapacityScheduler's preemption monitor.

crate::settings::settings! {
    ENABLED: Cluster "yarn.resourcemanager.scheduler.monitor.enable", Boolean = "false", Modelled,
        "Whether scheduler monitors run, and with them preemption.";
    POLICIES: Cluster "yarn.resourcemanager.scheduler.monitor.policies",
        List = "ProportionalCapacityPreemptionPolicy", Modelled,
        "The monitors, by their classes' full names.";
    INTERVAL: Cluster "yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval",
        Integer = "3000", Modelled,
        "Milliseconds between rounds.";
    OBSERVE_ONLY: Cluster "yarn.resourcemanager.monitor.capacity.preemption.observe_only", Boolean = "false", Modelled,
        "Whether rounds are computed without warning or killing.";
    WAIT_BEFORE_KILL: Cluster "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill",
        Integer = "15000", Modelled,
        "Milliseconds between the warning and the kill.";
    PER_ROUND: Cluster "yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round",
        Number = "0.1", Modelled,
        "The fraction of the cluster that a round may take. A larger container is never taken.";
    DEAD_ZONE: Cluster "yarn.resourcemanager.monitor.capacity.preemption.max_ignored_over_capacity",
        Number = "0.1", Modelled,
        "A queue is left alone until it exceeds its guarantee by this fraction.";
    NATURAL_TERMINATION: Cluster "yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor",
        Number = "0.2", Modelled,
        "The fraction of the excess that a round takes.";
    CONSERVATIVE_DRF: Cluster "yarn.resourcemanager.monitor.capacity.preemption.conservative-drf",
        Boolean = "false", Modelled,
        "Whether selection stops once any one resource is reclaimed.";
    FOR_RESERVED: Cluster "yarn.resourcemanager.monitor.capacity.preemption.select_based_on_reserved_containers",
        Boolean = "false", Modelled,
        "Whether room is cleared on reserved nodes first.";
    BALANCE_FOR_RESERVED: Cluster "yarn.resourcemanager.monitor.capacity.preemption.additional_res_balance_based_on_reserved_containers",
        Boolean = "false", Modelled,
        "Whether reservations count as demand in the ideal shares.";
    BALANCE: Cluster "yarn.resourcemanager.monitor.capacity.preemption.preemption-to-balance-queue-after-satisfied.enabled",
        Boolean = "false", Modelled,
        "Whether queues that have their guarantees are balanced too.";
    BALANCE_WAIT: Cluster "yarn.resourcemanager.monitor.capacity.preemption.preemption-to-balance-queue-after-satisfied.max-wait-before-kill",
        Integer = "300000", Modelled,
        "Milliseconds between the warning and the kill when balancing.";
    INTRA_QUEUE: Cluster "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled",
        Boolean = "false", Modelled,
        "Whether applications in one queue preempt each other.";
    INTRA_QUEUE_THRESHOLD: Cluster "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.minimum-threshold",
        Number = "0.5", Modelled,
        "The fraction of its guarantee that a queue must use first.";
    INTRA_QUEUE_LIMIT: Cluster "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.max-allowable-limit",
        Number = "0.2", Modelled,
        "The fraction of the guarantee that a round may take.";
    INTRA_QUEUE_ORDER: Cluster "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.preemption-order-policy",
        Text = "userlimit_first", Modelled,
        "userlimit_first or priority_first.";
    INTRA_QUEUE_CONSERVATIVE_DRF: Cluster "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.conservative-drf",
        Boolean = "true", Modelled,
        "Whether selection within a queue stops once any one resource is reclaimed.";
    LAZY: Cluster "yarn.scheduler.capacity.lazy-preemption-enabled", Boolean = "false", Modelled,
        "Whether a kill waits until a placement needs the room.";
    QUEUE_PRIORITY: Cluster "yarn.scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.enabled",
        Boolean = "false", Modelled,
        "Whether a queue of higher priority preempts for its reservations.";
    QUEUE_PRIORITY_DELAY: Cluster "yarn.scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms",
        Integer = "60000", Modelled,
        "How long such a reservation waits first.";
    QUEUE_PRIORITY_MOVE: Cluster "yarn.scheduler.capacity.ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation",
        Boolean = "false", Modelled,
        "Whether such a reservation may move to a better node.";
    QUEUE_MANAGEMENT_INTERVAL: Cluster "yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval",
        Integer = "1500", Harmless,
        "Applies to a monitor that is not modelled.";
}
