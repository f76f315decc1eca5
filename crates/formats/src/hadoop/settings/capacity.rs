//! Settings of the CapacityScheduler as a whole.

crate::settings::settings! {
    CALCULATOR: Cluster "yarn.scheduler.capacity.resource-calculator", Text = "DefaultResourceCalculator", Modelled,
        "By its full name. The default counts memory alone; DominantResourceCalculator counts every resource.";
    MAXIMUM_APPLICATIONS: Cluster "yarn.scheduler.capacity.maximum-applications", Integer = "10000", Modelled,
        "Running and pending applications in the cluster. Each queue gets its share; more are rejected.";
    GLOBAL_QUEUE_MAX_APPLICATIONS: Cluster "yarn.scheduler.capacity.global-queue-max-application",
        Integer = "-1", Modelled,
        "If positive, the same limit on applications for every queue, instead of a share.";
    AM_PERCENT: Cluster "yarn.scheduler.capacity.maximum-am-resource-percent", Number = "0.1", Modelled,
        "The fraction of a queue that ApplicationMasters may hold, unless the queue says otherwise.";
    USER_LIMIT_PERCENT: Cluster "yarn.scheduler.capacity.minimum-user-limit-percent", Number = "100", Modelled,
        "The default for every leaf queue.";
    USER_LIMIT_FACTOR: Cluster "yarn.scheduler.capacity.user-limit-factor", Number = "1", Modelled,
        "The default for every leaf queue.";
    MAX_PARALLEL_APPS: Cluster "yarn.scheduler.capacity.max-parallel-apps", Integer = "2147483647", Modelled,
        "The default for every queue.";
    USER_MAX_PARALLEL_APPS: Cluster "yarn.scheduler.capacity.user.max-parallel-apps", Integer = "2147483647", Modelled,
        "Applications that one user may run at once. More stay ACCEPTED.";
    NAMED_USER_MAX_PARALLEL_APPS: Cluster "yarn.scheduler.capacity.user.*.max-parallel-apps", Integer = "", Modelled,
        "The same, for one user.";
    CONTINUE_LOOKING: Cluster "yarn.scheduler.capacity.reservations-continue-look-all-nodes",
        Boolean = "true", Modelled,
        "Whether an application at a limit may trade a reservation for room on another node.";
    SKIP_RESERVED_NODES: Cluster "yarn.scheduler.capacity.skip-allocate-on-nodes-with-reserved-containers",
        Boolean = "false", Modelled,
        "Whether multi-node placement passes over nodes that are reserved.";
    NODE_LOCALITY_DELAY: Cluster "yarn.scheduler.capacity.node-locality-delay", Integer = "40", Modelled,
        "Offers that a request passes up before it takes another node of its rack.";
    RACK_LOCALITY_DELAY: Cluster "yarn.scheduler.capacity.rack-locality-additional-delay", Integer = "-1", Modelled,
        "Further offers before it takes any node. -1 derives the number from the request.";
    RACK_FULL_RESET: Cluster "yarn.scheduler.capacity.rack-locality-full-reset", Boolean = "true", Modelled,
        "Whether a rack-local container restarts the count of offers.";
    MULTIPLE_ASSIGNMENTS: Cluster "yarn.scheduler.capacity.per-node-heartbeat.multiple-assignments-enabled",
        Boolean = "true", Modelled,
        "Whether one heartbeat may yield several containers.";
    MAX_ASSIGNMENTS: Cluster "yarn.scheduler.capacity.per-node-heartbeat.maximum-container-assignments",
        Integer = "100", Modelled,
        "The most containers for one heartbeat, or -1.";
    MAX_OFFSWITCH: Cluster "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments",
        Integer = "1", Modelled,
        "The most containers without locality for one heartbeat.";
    MULTI_NODE: Cluster "yarn.scheduler.capacity.multi-node-placement-enabled", Boolean = "false", Modelled,
        "Whether a heartbeat considers every node of its partition.";
    SORTING_POLICY_NAMES: Cluster "yarn.scheduler.capacity.multi-node-sorting.policy.names", List = "", Modelled,
        "The node sorting policies that are started.";
    SORTING_POLICY: Cluster "yarn.scheduler.capacity.multi-node-sorting.policy", Text = "", Modelled,
        "The policy of queues that name none. Without one, a single candidate is tried.";
    SORTING_CLASS: Cluster "yarn.scheduler.capacity.multi-node-sorting.policy.*.class", Text = "", Modelled,
        "A policy's class. Hadoop has one: ResourceUsageMultiNodeLookupPolicy, by its full name.";
    SORTING_INTERVAL: Cluster "yarn.scheduler.capacity.multi-node-sorting.policy.*.sorting-interval.ms",
        Integer = "1000", Modelled,
        "How often a policy sorts the nodes. 0 sorts on every lookup.";
    ASYNCHRONOUS: Cluster "yarn.scheduler.capacity.schedule-asynchronously.enable",
        Boolean = "false", Approximated,
        "Whether threads schedule between heartbeats.";
    ASYNCHRONOUS_THREADS: Cluster "yarn.scheduler.capacity.schedule-asynchronously.maximum-threads",
        Integer = "1", Harmless,
        "Lost in that approximation.";
    ASYNCHRONOUS_BACKLOG: Cluster "yarn.scheduler.capacity.schedule-asynchronously.maximum-pending-backlogs",
        Integer = "100", Harmless,
        "Lost in that approximation.";
    ASYNCHRONOUS_INTERVAL: Cluster "yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms",
        Integer = "5", Harmless,
        "Lost in that approximation.";
    PLACEMENT_RULES: Cluster "yarn.scheduler.queue-placement-rules", List = "user-group", Modelled,
        "user-group or app-name; either turns on all the mappings.";
    MAPPINGS: Cluster "yarn.scheduler.capacity.queue-mappings", List = "", Modelled,
        "Rules such as u:alice:etl, g:sales:adhoc or u:%user:users.%user. The first that applies wins.";
    APP_NAME_MAPPINGS: Cluster "yarn.scheduler.queue-placement-rules.app-name", List = "", Modelled,
        "Rules such as nightly:etl, by application name.";
    MAPPINGS_OVERRIDE: Cluster "yarn.scheduler.capacity.queue-mappings-override.enable", Boolean = "false", Modelled,
        "Whether mappings outrank the queue that a submission names.";
    MAPPING_FORMAT: Cluster "yarn.scheduler.capacity.mapping-rule-format", Text = "legacy", Modelled,
        "legacy or json.";
    MAPPING_JSON: Cluster "yarn.scheduler.capacity.mapping-rule-json", Text = "", Modelled,
        "The rules, when the format is json.";
    MAPPING_JSON_FILE: Cluster "yarn.scheduler.capacity.mapping-rule-json-file", Text = "", NotModelled,
        "A file of rules. Put its text in mapping-rule-json instead.";
    AUTO_QUEUE_DEPTH: Cluster "yarn.scheduler.capacity.auto-queue-creation-v2.maximum-queue-depth",
        Integer = "2", Modelled,
        "The default for every parent queue.";
    AUTO_QUEUE_EXPIRY: Cluster "yarn.scheduler.capacity.auto-queue-creation-v2.queue-expiration-time",
        Integer = "300", NotModelled,
        "Seconds after which an idle auto-created queue is removed.";
    LEGACY_QUEUE_MODE: Cluster "yarn.scheduler.capacity.legacy-queue-mode.enabled", Boolean = "true", Modelled,
        "False lets siblings mix percentages, weights and amounts, also by resource as in `[memory=25%,vcores=1w]`.";
    WORKFLOW_PRIORITIES: Cluster "yarn.scheduler.capacity.workflow-priority-mappings", List = "", NotModelled,
        "Priorities by workflow tag.";
    WORKFLOW_PRIORITIES_OVERRIDE: Cluster "yarn.scheduler.capacity.workflow-priority-mappings-override.enable",
        Boolean = "false", Harmless,
        "Applies to those mappings only.";
    FAIL_FAST: Cluster "yarn.scheduler.capacity.application.fail-fast", Boolean = "false", Harmless,
        "Applies when the ResourceManager restarts.";
    USER_METRICS: Cluster "yarn.scheduler.capacity.user-metrics.enable", Boolean = "false", Harmless,
        "Whether metrics are kept for each user.";
    AUTO_REFRESH: Cluster "yarn.scheduler.capacity.queue.auto.refresh.monitoring-interval", Integer = "5000", Harmless,
        "How often the file is checked for changes.";
}
