//! Settings of one CapacityScheduler queue, named by what follows its path.

crate::settings::settings! {
    QUEUES: Queue "queues", List = "", Modelled,
        "The child queues.";
    CAPACITY: Queue "capacity", Text = "0", Modelled,
        "The guarantee: a percentage of the parent, a weight such as 2w, or [memory=4096,vcores=4].";
    MAXIMUM_CAPACITY: Queue "maximum-capacity", Text = "100", Modelled,
        "The most that the queue may hold: a percentage of the parent's maximum, or amounts.";
    USER_LIMIT_PERCENT: Leaf "minimum-user-limit-percent", Number = "100", Modelled,
        "The least share of the queue that an active user's limit falls to.";
    USER_LIMIT_FACTOR: Leaf "user-limit-factor", Number = "1", Modelled,
        "One user may hold this multiple of the guarantee, and the last container may overshoot it. -1 allows the queue's maximum.";
    USER_WEIGHT: Queue "user-settings.*.weight", Number = "1", Modelled,
        "Scales one user's limit. Inherited.";
    AM_PERCENT: Leaf "maximum-am-resource-percent", Number = "0.1", Modelled,
        "The fraction of the queue that ApplicationMasters may hold. More applications stay ACCEPTED.";
    MAXIMUM_APPLICATIONS: Leaf "maximum-applications", Integer = "-1", Modelled,
        "Running and pending applications; more are rejected. -1 takes a share of the cluster's.";
    MAX_PARALLEL_APPS: Queue "max-parallel-apps", Integer = "2147483647", Modelled,
        "Applications that may run at once. More stay ACCEPTED.";
    STATE: Queue "state", Text = "RUNNING", Modelled,
        "RUNNING or STOPPED. A stopped queue rejects submissions. Inherited.";
    ORDERING_POLICY: Queue "ordering-policy", Text = "", Modelled,
        "On a leaf, fifo (the default) or fair. On a parent, utilization (the default) or priority-utilization.";
    SIZE_BASED_WEIGHT: Leaf "ordering-policy.fair.enable-size-based-weight", Boolean = "false", Modelled,
        "Whether fair ordering favours applications that ask for more.";
    EXCLUSIVE_PARTITION_ORDER: Leaf "ordering-policy.exclusive-enforced-partitions", List = "", NotModelled,
        "For the fifo-with-partitions policy.";
    PRIORITY: Queue "priority", Integer = "0", Modelled,
        "Rank among siblings, if the parent's ordering policy is priority-utilization.";
    APPLICATION_PRIORITY: Leaf "default-application-priority", Integer = "0", Modelled,
        "The priority of an application that names none.";
    MAXIMUM_ALLOCATION: Queue "maximum-allocation", Text = "", Modelled,
        "The largest container, such as memory-mb=4096,vcores=2. Inherited.";
    MAXIMUM_ALLOCATION_MB: Queue "maximum-allocation-mb", Integer = "-1", Modelled,
        "The same, for memory alone.";
    MAXIMUM_ALLOCATION_VCORES: Queue "maximum-allocation-vcores", Integer = "-1", Modelled,
        "The same, for vcores alone.";
    LABELS: Queue "accessible-node-labels", List = "", Modelled,
        "The labels that the queue may use, `*` for all, or a space for none. Inherited.";
    LABEL_CAPACITY: Queue "accessible-node-labels.*.capacity", Text = "0", Modelled,
        "The guarantee on nodes with this label.";
    LABEL_MAXIMUM_CAPACITY: Queue "accessible-node-labels.*.maximum-capacity", Text = "100", Modelled,
        "The maximum on nodes with this label.";
    LABEL_AM_PERCENT: Leaf "accessible-node-labels.*.maximum-am-resource-percent", Number = "", Modelled,
        "The ApplicationMasters' fraction on nodes with this label.";
    DEFAULT_LABEL: Queue "default-node-label-expression", Text = "", Modelled,
        "The label of requests that name none.";
    DISABLE_PREEMPTION: Queue "disable_preemption", Boolean = "false", Modelled,
        "Whether the queue's containers are safe from preemption. Inherited.";
    DISABLE_INTRA_QUEUE_PREEMPTION: Queue "intra-queue-preemption.disable_preemption", Boolean = "false", Modelled,
        "The same, within the queue only.";
    SORTING_POLICY: Leaf "multi-node-sorting.policy", Text = "", Modelled,
        "The node sorting policy for multi-node placement.";
    ALLOW_ZERO_SUM: Parent "allow-zero-capacity-sum", Boolean = "false", Modelled,
        "Whether the children's capacities may all be zero.";
    MANAGED: Queue "auto-create-child-queue.enabled", Boolean = "false", Modelled,
        "Whether leaves are created on demand, with the settings under leaf-queue-template.";
    MANAGED_MAX_QUEUES: Parent "auto-create-child-queue.max-queues", Integer = "1000", Modelled,
        "The most such leaves.";
    MANAGED_FAIL_ON_EXCESS: Parent "auto-create-child-queue.fail-on-exceeding-parent-capacity",
        Boolean = "false", Modelled,
        "Whether creation fails once the parent's capacity has run out.";
    MANAGED_POLICY: Parent "auto-create-child-queue.management-policy", Text = "", NotModelled,
        "A custom class that shares out the parent's capacity.";
    FLEXIBLE: Queue "auto-queue-creation-v2.enabled", Boolean = "false", Modelled,
        "Whether weighted queues are created on demand, from template, leaf-template and parent-template.";
    FLEXIBLE_MAX_QUEUES: Parent "auto-queue-creation-v2.max-queues", Integer = "1000", Modelled,
        "The most children of such a parent.";
    FLEXIBLE_DEPTH: Parent "auto-queue-creation-v2.maximum-queue-depth", Integer = "2", Modelled,
        "How many levels may be created.";
    FLEXIBLE_REMOVAL: Queue "auto-queue-creation-v2.queue-auto-removal.enable", Boolean = "true", Harmless,
        "Idle queues are never removed here.";
    MAXIMUM_LIFETIME: Queue "maximum-application-lifetime", Integer = "-1", NotModelled,
        "Seconds after which an application is killed.";
    DEFAULT_LIFETIME: Queue "default-application-lifetime", Integer = "-1", NotModelled,
        "Seconds after which an application that names no lifetime is killed.";
    RESERVABLE: Queue "reservable", Boolean = "false", NotModelled,
        "Whether the queue's capacity can be booked ahead of time.";
    RESERVATION_OPTION: Queue "reservation-*", Text = "", Harmless,
        "Applies to reservable queues only.";
    AVERAGE_CAPACITY: Queue "average-capacity", Number = "100", Harmless,
        "Applies to reservable queues only.";
    INSTANTANEOUS_CAPACITY: Queue "instantaneous-max-capacity", Number = "100", Harmless,
        "Applies to reservable queues only.";
    SHOW_RESERVATIONS: Queue "show-reservations-as-queues", Boolean = "false", Harmless,
        "Applies to reservable queues only.";
    ACL: Queue "acl_*", Text = "", Harmless,
        "Who may submit or administer. Applies under yarn.acl.enable only.";
}
