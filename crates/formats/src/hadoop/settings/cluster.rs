//! Settings of the ResourceManager that belong to no one scheduler.

crate::settings::settings! {
    SCHEDULER_CLASS: Cluster "yarn.resourcemanager.scheduler.class", Text = "CapacityScheduler", Modelled,
        "The scheduler's class, by its full name: the CapacityScheduler or the FairScheduler.";
    MINIMUM_MB: Cluster "yarn.scheduler.minimum-allocation-mb", Integer = "1024", Modelled,
        "The smallest container. The CapacityScheduler rounds requests up to a multiple of it.";
    MAXIMUM_MB: Cluster "yarn.scheduler.maximum-allocation-mb", Integer = "8192", Modelled,
        "The largest container. A larger request is an error.";
    MINIMUM_VCORES: Cluster "yarn.scheduler.minimum-allocation-vcores", Integer = "1", Modelled,
        "The fewest vcores in a container.";
    MAXIMUM_VCORES: Cluster "yarn.scheduler.maximum-allocation-vcores", Integer = "4", Modelled,
        "The most vcores in a container.";
    RESOURCE_TYPES: Cluster "yarn.resource-types", List = "", Modelled,
        "Resource types beyond memory and vcores, such as yarn.io/gpu.";
    TYPE_MINIMUM: Cluster "yarn.resource-types.*.minimum-allocation", Integer = "0", Modelled,
        "The least of this resource in a container.";
    TYPE_MAXIMUM: Cluster "yarn.resource-types.*.maximum-allocation", Integer = "", Modelled,
        "The most of this resource in a container.";
    TYPE_UNITS: Cluster "yarn.resource-types.*.units", Text = "", Modelled,
        "The unit in which this resource is counted. Scenarios use the same one.";
    TYPE_KIND: Cluster "yarn.resource-types.*.type", Text = "COUNTABLE", Harmless,
        "Every resource is countable.";
    TYPE_TAGS: Cluster "yarn.resource-types.*.tags", List = "", Harmless,
        "Free-form tags.";
    NODE_MEMORY: Cluster "yarn.nodemanager.resource.memory-mb", Integer = "8192", Modelled,
        "The memory of each node of a generated cluster.";
    NODE_VCORES: Cluster "yarn.nodemanager.resource.cpu-vcores", Integer = "8", Modelled,
        "The vcores of each node of a generated cluster.";
    NODE_RESOURCE: Cluster "yarn.nodemanager.resource-type.*", Integer = "", Modelled,
        "The amount of a further resource on each node of a generated cluster.";
    LABELS_ENABLED: Cluster "yarn.node-labels.enabled", Boolean = "false", Modelled,
        "Whether nodes may have labels. Naming a label in a scenario turns it on.";
    ENFORCED_PARTITIONS: Cluster "yarn.node-labels.exclusive-enforced-partitions", List = "", NotModelled,
        "Labels that bind every container of an application submitted to them.";
    MAX_PRIORITY: Cluster "yarn.cluster.max-application-priority", Integer = "0", Modelled,
        "Higher application priorities are lowered to this.";
    MAX_ATTEMPTS: Cluster "yarn.resourcemanager.am.max-attempts", Integer = "2", Modelled,
        "How often an ApplicationMaster may fail. Preemption does not count.";
    GLOBAL_MAX_ATTEMPTS: Cluster "yarn.resourcemanager.am.global.max-attempts", Integer = "", Modelled,
        "The most attempts that a submission may ask for. Unset, it is the value above.";
    AM_BLACKLISTING: Cluster "yarn.resourcemanager.am-scheduling.node-blacklisting-enabled",
        Boolean = "false", Modelled,
        "Whether a new attempt avoids nodes on which the ApplicationMaster crashed.";
    AM_BLACKLIST_THRESHOLD: Cluster "yarn.resourcemanager.am-scheduling.node-blacklisting-disable-threshold",
        Number = "0.2", Modelled,
        "That blacklist is ignored once it holds this fraction of the nodes.";
    AM_LABEL: Cluster "yarn.resourcemanager.node-labels.am.default-node-label-expression", Text = "", Modelled,
        "The label of an ApplicationMaster that names none.";
    AM_BORROWS: Cluster "yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation",
        Boolean = "false", Modelled,
        "Whether an ApplicationMaster may borrow a node with a non-exclusive label.";
    HEARTBEAT: Cluster "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", Integer = "1000", Modelled,
        "The time between a NodeManager's heartbeats.";
    HEARTBEAT_SCALING: Cluster "yarn.resourcemanager.nodemanagers.heartbeat-interval-scaling-enable",
        Boolean = "false", NotModelled,
        "Whether idle nodes send heartbeats faster than busy ones.";
    SKIP_NODE_MULTIPLIER: Cluster "yarn.scheduler.skip.node.multiplier", Integer = "2", Modelled,
        "Multi-node placement passes over a node that has missed this many heartbeats.";
    NODE_EXPIRY: Cluster "yarn.nm.liveness-monitor.expiry-interval-ms", Integer = "600000", Modelled,
        "A node that is silent for this long is lost.";
    AM_EXPIRY: Cluster "yarn.am.liveness-monitor.expiry-interval-ms", Integer = "900000", Modelled,
        "An ApplicationMaster that is silent for this long has failed.";
    CONTAINER_EXPIRY: Cluster "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms",
        Integer = "600000", Modelled,
        "A collected container that is not launched within this time is taken back.";
    ACLS: Cluster "yarn.acl.enable", Boolean = "false", NotModelled,
        "Whether queue ACLs are enforced. Here, every user may submit to every queue.";
    RESERVATION_SYSTEM: Cluster "yarn.resourcemanager.reservation-system.enable", Boolean = "false", NotModelled,
        "Whether capacity can be booked ahead of time.";
    OPPORTUNISTIC: Cluster "yarn.resourcemanager.opportunistic-container-allocation.enabled",
        Boolean = "false", NotModelled,
        "Whether containers may queue on a NodeManager.";
    TAG_PLACEMENT: Cluster "yarn.resourcemanager.application-tag-based-placement.enable",
        Boolean = "false", NotModelled,
        "Whether a tag may name the user by whom an application is placed.";
    PLACEMENT_ALLOCATOR: Cluster "yarn.scheduler.app-placement-allocator.class", Text = "", NotModelled,
        "A custom class that chooses nodes for requests.";
    PLACEMENT_CONSTRAINTS: Cluster "yarn.resourcemanager.placement-constraints.handler", Text = "disabled", Harmless,
        "Applies to requests with placement constraints, which scenarios never make.";
    PORT_IN_NODE_NAME: Cluster "yarn.scheduler.include-port-in-node-name", Boolean = "false", Harmless,
        "For several NodeManagers on one host.";
    STORE_CLASS: Cluster "yarn.scheduler.configuration.store.class", Text = "file", Modelled,
        "Anything but `file` means that queues are changed over REST, not by a refresh.";
    CONFIGURATION_STORE: Cluster "yarn.scheduler.configuration.*", Text = "", Harmless,
        "Where the scheduler keeps its configuration.";
}
