//! The keys of a scenario. The reader validates against this table, and the published JSON Schema
//! is written from it.

#[derive(Debug)]
pub struct Shape {
    /// The shape's name with its article, for messages.
    pub name: &'static str,
    pub required: &'static [&'static str],
    pub keys: &'static [Key],
}

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub value: Type,
    pub help: &'static str,
}

#[derive(Debug)]
pub enum Type {
    Text,
    /// One name, or a list of them.
    Names,
    Time,
    Size,
    /// A whole number within these bounds.
    Integer(i64, u64),
    Boolean,
    Choice(&'static [&'static str]),
    Object(&'static Shape),
    /// These keys, and any others.
    Open(&'static Shape),
    List(&'static Type),
    /// Names of the author's choice.
    Map(&'static Type),
    /// The first type for a scalar, the second for a map.
    Either(&'static Type, &'static Type),
    /// A Hadoop property's value: a scalar, or a list that stands for one with commas.
    Property,
    /// Hadoop properties by their full names.
    Conf,
    /// Queues by name, each with its Hadoop settings and further `queues`.
    Queues,
    /// Any keys of a scenario, and those of [`VARIANT`].
    Variant,
}

use Type::*;
use strum::VariantNames;
use yarnscope_view::PlotMeasure;

pub use super::behaviour::BEHAVIOUR;
use crate::VariantKind;

const COUNT: Type = Integer(0, crate::limits::TASKS as u64);
const AMOUNT: Type = Integer(0, crate::limits::AMOUNT as u64);
const PRIORITY: Type = Integer(i32::MIN as i64, i32::MAX as u64);

macro_rules! shapes {
    ($($shape:ident $name:literal $required:tt { $($key:literal: $value:expr, $help:literal;)* })*) => {$(
        pub static $shape: Shape =
            Shape { name: $name, required: &$required, keys: &[$(Key { name: $key, value: $value, help: crate::help($help) }),*] };
    )*};
}

shapes! {
    SCENARIO "a scenario" ["nodes", "apps"] {
        "version": Integer(1, 1), "The version of this format.";
        "title": Text, "A short heading.";
        "summary": Text, "What the scenario shows, in a sentence or two.";
        "ticket": Text, "An Apache ticket id, such as YARN-4148.";
        "assumptions": List(&Text), "Guesses that stand in for missing facts, shown beside the result.";
        "until": Time, "When the run ends. Without it, once nothing is left to happen.";
        "seed": Integer(0, u64::MAX), "0 is lock step. Other values spread heartbeat phases and delays.";
        "budget": Integer(1, u64::MAX), "The most steps that the run may take.";
        "starved-after": Time, "How long an application must wait beside usable room to count as starved.";
        "wedged-after": Time, "How long applications must wait for each other to count as wedged.";
        "labels": Map(&Object(&LABEL)), "Node labels that differ from the default, which is exclusive.";
        "nodes": List(&Object(&NODE)), "The cluster.";
        "queues": Queues, "CapacityScheduler queues in order, each with Hadoop's settings for it.";
        "conf": Conf, "Any Hadoop property, by its full name.";
        "files": Map(&Text), "Hadoop files inline, by name.";
        "hadoop": Text, "The release that the cluster runs, such as 3.3.6. The default is 3.4.";
        "behaviour": Object(&BEHAVIOUR), "Behaviours of old releases and proposals. The default is Hadoop 3.4.";
        "apps": List(&Object(&APP)), "The applications.";
        "generate": Object(&GENERATE), "A large cluster, its queues and its workload, beside those that are listed.";
        "events": List(&Object(&EVENT)), "What happens to the cluster, and when.";
        "variants": Map(&Variant), "Named overrides of any other key.";
        "notes": List(&Object(&NOTE)), "Your own words about single moments.";
        "notes-until": Time, "Notes from this time on are left out. The playground sets it when it changes the run.";
        "controls": Map(&Object(&CONTROL)), "What the reader may change, each under an id.";
        "guess": Object(&GUESS), "A question for the reader, before the answer is shown.";
        "challenge": Object(&CHALLENGE), "A goal for the reader, which the run is held to.";
        "next": Map(&Text), "Where the playground leads once the goal is reached: a link's words, and a story's id.";
        "expect": List(&Open(&EXPECTATION)), "Assertions on the state, events and violations.";
        "snapshot": Object(&SNAPSHOT), "The state at time zero is that of a real cluster.";
        "reported": List(&Open(&REPORT)), "Figures from a real ResourceManager, shown beside the simulated ones.";
        "$schema": Text, "For editors. It is not read.";
    }
    VARIANT "a variant" [] {
        "label": Text, "What the page calls this variant.";
        "kind": Choice(VariantKind::VARIANTS), "Without it, this follows from `behaviour`.";
    }
    GENERATE "`generate`" ["nodes", "apps"] {
        "nodes": Integer(1, crate::limits::NODES as u64), "How many nodes of 64GB and 64 vcores: n1, n2, 40 to a rack.";
        "queues": Integer(1, 10_000), "How many leaves, at most ten to a parent. The default is 1.";
        "apps": Integer(1, crate::limits::APPS as u64), "How many applications: app-1, app-2.";
        "tasks": Integer(1, 100_000_000), "How many tasks in all, of 1GB to 8GB. The default is 100 an application.";
        "over": Time, "The time in which the applications arrive. The default is 1h.";
        "load": List(&Integer(0, 1000)),
            "The work arriving in each equal part of that time, in percent of what the cluster can do. The default is 50.";
        "scheduler": Choice(&["capacity", "fair"]), "Whose queues to write. The default is capacity.";
        "seed": Integer(0, u64::MAX), "Fixes the queues' weights and the applications.";
    }
    LABEL "a label" [] {
        "exclusive": Boolean, "False lends idle nodes to requests without a label.";
    }
    NODE "a node" ["memory"] {
        "name": Text, "With `count`, a number is added: n1, n2. The default is n.";
        "count": COUNT, "How many such nodes there are.";
        "memory": Size, "What the NodeManager offers, such as 64GB.";
        "vcores": AMOUNT, "The default is 8.";
        "resources": Map(&AMOUNT), "Further resources, such as yarn.io/gpu. Naming one declares it.";
        "rack": Text, "The default is default-rack.";
        "label": Text, "The node's partition. Naming one declares it.";
        "on-shortage": Choice(yarnscope_sim::Shortage::VARIANTS), "A launch that lacks GPUs fails, or waits. With `oom-kill`, one that lacks memory kills the largest process.";
        "state": Choice(&["running", "decommissioning", "unhealthy", "lost"]),
            "At time zero. The scheduler does not count an unhealthy or a lost node.";
        "health-report": Text, "Why it is unhealthy.";
    }
    APP "an application" [] {
        "name": Text, "With `count`, a number is added: J-1, J-2. The default is app.";
        "count": COUNT, "How many such applications there are.";
        "every": Time, "The time between them. The default is 0.";
        "queue": Text, "A leaf's name or full path. The default is default.";
        "user": Text, "The default is user.";
        "groups": Names, "The user's groups, the primary one first, for queue mappings.";
        "at": Time, "When it is submitted. The default is 0.";
        "running": Boolean, "It is already running at time zero.";
        "accepted": Choice(&["submitted", "inactive", "activated", "launched"]),
            "It is in ACCEPTED at time zero, and its AM has come this far.";
        "diagnostic": Object(&DIAGNOSTIC), "What a real ResourceManager said of its wait at time zero.";
        "launched-by": Text, "The application that submits this one and waits for it.";
        "priority": PRIORITY, "Higher goes first, up to yarn.cluster.max-application-priority.";
        "label": Text, "The partition of the AM and of tasks that name none.";
        "am": Either(&Choice(&["unmanaged"]), &Object(&AM)), "The ApplicationMaster's container, or `unmanaged`.";
        "max-attempts": Integer(1, 1000), "How often the AM may fail.";
        "retry": Boolean, "Whether the AM asks again for a lost task. The default is true.";
        "ask-table": Choice(&["remove-on-allocate", "never-remove"]), "How the AM keeps its requests (SLIDER-828).";
        "blacklist": Names, "Nodes and racks that the AM refuses.";
        "tasks": List(&Object(&GROUP)), "Groups of like containers.";
    }
    AM "`am`" [] {
        "memory": Size, "The default is 1GB.";
        "vcores": AMOUNT, "The default is 1.";
        "resources": Map(&AMOUNT), "Further resources.";
        "unmanaged": Boolean, "The AM runs outside the cluster.";
        "node": Text, "Where the AM of an application that is already running is.";
        "reserved": Text, "The node that is reserved for it at time zero.";
        "heartbeat": Time, "The time between the AM's heartbeats. The default is 1s.";
        "launch-delay": Time, "From allocation until the AM registers.";
        "exit-delay": Time, "From a kill order until the process is gone. The default is one node heartbeat.";
    }
    GROUP "a task group" [] {
        "name": Text, "For `after` and events.";
        "count": COUNT, "Tasks to run, or containers to maintain. The default is 1.";
        "memory": Size, "For each container. The default is 1GB.";
        "vcores": AMOUNT, "The default is 1.";
        "resources": Map(&AMOUNT), "Further resources, such as yarn.io/gpu.";
        "priority": PRIORITY, "Lower goes first. The default is 20.";
        "label": Text, "The partition to run in.";
        "duration": Time, "How long a task runs. Without it, until killed. With `count` and `duration` 0, the AM works alone for the `delay`.";
        "at": Time, "The group is not asked for before this time.";
        "after": Names, "Groups that must finish first, or a time to wait once the AM has registered.";
        "delay": Time, "A further wait once `after` is met.";
        "nodes": Names, "Where the tasks would like to run.";
        "racks": Names, "The racks where they would like to run.";
        "strict": Boolean, "They run nowhere else.";
        "launch-delay": Time, "From collecting a container until its NodeManager starts it.";
        "exit-delay": Time, "From a kill order until the process is gone. The default is one node heartbeat.";
        "timeout": Time, "How long the AM waits for a task from which it hears nothing.";
        "service": Boolean, "Every container that ends is replaced.";
        "pool": Object(&POOL), "Containers that run one task after another, and grow in number with the backlog.";
        "held": Either(&COUNT, &Map(&COUNT)), "Containers already running at time zero: a count, or counts by node.";
        "reserved": Names, "Nodes that are reserved for more of them at time zero.";
    }
    POOL "`pool`" [] {
        "min": COUNT, "Containers that are kept even when idle. The default is 0.";
        "max": COUNT, "The most containers. The default is no limit.";
        "idle-timeout": Time, "An idle container is released after this. The default is 60s.";
        "session": Boolean, "The pool stays open after its last task.";
        "batches": List(&Object(&BATCH)), "The work. Without it, the group's `count` tasks of its `duration`.";
    }
    BATCH "a batch" ["tasks", "duration"] {
        "after": Time, "Counted from the start of the group.";
        "tasks": COUNT, "How many tasks join the backlog.";
        "duration": Time, "How long each runs.";
    }
    EVENT "an event" ["at"] {
        "at": Time, "When it happens.";
        "kill-app": Text, "Kills this application.";
        "finish-app": Text, "This application's AM unregisters.";
        "lose-node": Names, "These nodes or racks stop.";
        "decommission-node": Names, "These nodes or racks take no more, and leave once the applications that ran there have ended.";
        "add-node": Either(&Text, &Object(&NODE)), "A new node joins, or one of `nodes` joins only now.";
        "fail-container": Text, "The oldest running task of this application crashes.";
        "finish-container": Text, "The oldest running task of this application succeeds now.";
        "flex": Text, "Sets the `count` of a group of this application, or a pool's maximum.";
        "pause-am": Text, "This application's AM does nothing.";
        "drop-completion": Text, "The next exit of this application, or on this node, is never reported.";
        "set": Conf, "Changes Hadoop properties and refreshes the queues.";
        "refresh": Object(&REFRESH), "The same, with `queues` or `files`.";
        "restart": Boolean, "For set and refresh: the ResourceManager restarts, and keeps the running work.";
        "at-once": Boolean, "For lose-node: the ResourceManager notices now, not at expiry.";
        "group": Text, "For a container's end and flex: the task group.";
        "am": Boolean, "For fail-container: the AM crashes instead.";
        "number": COUNT, "For a container's end: this one instead, such as 3 for J1#3.";
        "node": Text, "For a container's end and drop-completion: only on this node.";
        "count": COUNT, "For a container's end and flex: how many.";
        "timeout": Time, "For decommission-node: when they leave at the latest. The default is 1h.";
        "for": Time, "For pause-am: how long. Without it, for ever.";
    }
    REFRESH "`refresh`" [] {
        "files": Map(&Text), "Hadoop files inline, by name.";
        "queues": Queues, "Changes to queues.";
        "conf": Conf, "Hadoop properties.";
    }
    NOTE "a note" ["id", "text"] {
        "id": Text, "Names the moment in links and embeds.";
        "text": Text, "What to tell the reader.";
        "at": Time, "The moment, or with `on` the earliest one.";
        "on": Open(&TRIGGER), "An event, with fields that it must have.";
        "nth": Integer(1, u32::MAX as u64), "Which of the matching events. The default is the first.";
        "variant": Names, "Confines the note to these variants; `base` is the run without one.";
    }
    TRIGGER "`on`" ["event"] {
        "event": Text, "The event's type, as `--events` prints it.";
    }
    EXPECTATION "an expectation" [] {
        "at": Time, "Without it, a state is checked at the end, and an event may come at any time.";
        "variant": Names, "Confines the line to these variants; `base` is the run without one.";
        "app": Text, "The other keys are fields of this application in the JSON state.";
        "queue": Text, "The other keys are fields of this queue.";
        "node": Text, "The other keys are fields of this node.";
        "event": Text, "An event of this type occurs, with the other keys as its fields.";
        "violation": Text, "This invariant is violated, with the other keys as its fields.";
        "times": COUNT, "It occurs exactly this often.";
        "never": Boolean, "It never occurs.";
        "with": Map(&Text), "The line is about the run with these controls moved: each id with a value, or a button's with a time.";
        "solved": Boolean, "Whether the challenge is met.";
        "text": Text, "In a challenge: the condition, as the reader is told it.";
    }
    CONTROL "a control" ["label"] {
        "label": Text, "What the reader sees beside it.";
        "slider": Text, "The path of the value that it changes, such as queues.adhoc.capacity.";
        "switch": Text, "Likewise. Its values are false and true, unless two others are given.";
        "choice": Text, "Likewise, with a button for each value.";
        "button": Open(&PRESS), "An event without `at`, which comes when the button is pressed.";
        "values": Names, "Up to 25, among them the one that the scenario has.";
        "labels": Names, "What the reader sees for each value, if not the value itself.";
        "plot": Object(&PLOT), "Bars under a slider, for an outcome at each of its values.";
    }
    PRESS "`button`" [] {
        "kill-app": Text, "As in an event. So is any other key.";
    }
    PLOT "`plot`" ["app", "measure"] {
        "app": Text, "An application's name.";
        "measure": Choice(PlotMeasure::VARIANTS), "Its time spent waiting, or its containers held at the end or preempted.";
    }
    GUESS "`guess`" ["at", "question", "options", "answer"] {
        "at": Time, "The run stops here until the reader has guessed.";
        "question": Text, "What is asked.";
        "options": Names, "What can be answered.";
        "answer": Text, "The right one, written as in `options`.";
        "because": Text, "Shown after the guess.";
    }
    CHALLENGE "`challenge`" ["goal", "checks"] {
        "goal": Text, "What the reader is to bring about.";
        "checks": List(&Open(&EXPECTATION)), "Expectations that must all hold, each with a `text`.";
    }
    SNAPSHOT "`snapshot`" ["from"] {
        "from": List(&Choice(&["settings", "scheduler", "nodes", "apps", "activities"])),
            "The files and replies that were brought.";
        "queues": List(&Object(&SNAPSHOT_QUEUE)), "What the ResourceManager said of its queues.";
    }
    SNAPSHOT_QUEUE "a queue of `snapshot`" ["queue"] {
        "queue": Text, "Its full path.";
        "label": Text, "The partition of these figures.";
        "guarantee": Size, "Its effective capacity.";
        "maximum": Size, "Its effective maximum.";
        "used": Size, "What its containers hold.";
        "am-used": Size, "What counts against its AM limit.";
        "am-limit": Object(&AMOUNTS), "Its AM limit, as last worked out.";
        "maximum-am-resource-percent": Text, "The setting in force.";
        "user-limit-factor": Text, "The setting in force.";
    }
    DIAGNOSTIC "`diagnostic`" ["reason"] {
        "reason": Text, "As `why` names it, or `unknown`.";
        "request": Object(&AMOUNTS), "What is asked for.";
        "used": Object(&AMOUNTS), "What counts against the limit already.";
        "limit": Object(&AMOUNTS), "The limit.";
        "total": Object(&AMOUNTS), "The size of the partition.";
    }
    AMOUNTS "an amount" ["memory"] {
        "memory": Size, "Such as 2GB.";
        "vcores": AMOUNT, "The default is 1.";
        "resources": Map(&AMOUNT), "Further resources.";
    }
    REPORT "a reported figure" [] {
        "app": Text, "The other keys are figures for this application.";
        "queue": Text, "The other keys are figures for this queue.";
        "node": Text, "The other keys are figures for this node.";
    }
}

impl Shape {
    pub fn key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name == name)
    }
}

/// Keys of a scenario that a variant cannot override.
pub const NOT_IN_VARIANTS: [&str; 3] = ["version", "variants", "$schema"];
