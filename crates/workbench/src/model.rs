//! Plain, serialisable data: what the workbench's functions take and give.

use serde::{Deserialize, Serialize};
use yarnscope_core::Millis;
use yarnscope_player::Reconciliation;
use yarnscope_view::{Intervention, Problem};

/// A scenario's text, and the variant in view. An edit goes where that variant would see it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    pub variant: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// Each file's name, and what it was taken for.
    pub readings: Vec<(String, String)>,
    /// Errors are what Hadoop would refuse, even where a run carries on.
    pub problems: Vec<Problem>,
    pub assumptions: Vec<String>,
    /// The model's figures beside those that the ResourceManager reported.
    pub figures: Vec<Reconciliation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub summary: String,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// `None` removes the setting. A percentage `capacity` takes from its siblings, or gives to them, in
    /// proportion. The FairScheduler's elements are named `root.QUEUE.weight`, `user.NAME.maxRunningApps` and
    /// `userMaxAppsDefault`, and a key of `behaviour` is `behaviour.KEY`. On a snapshot the change is an event at time zero.
    Set {
        property: String,
        value: Option<String>,
    },
    /// Changes the entry of `nodes` with this name, or adds it.
    Nodes(Nodes),
    RemoveNodes {
        name: String,
    },
    /// A name that is taken gets a number.
    Submit(Job),
    /// Removes the entry of `apps` with this name, with those that it launches and the events that name them.
    RemoveApp {
        name: String,
    },
    /// Also removes the events that name them.
    RemoveAllApps,
    /// Changes the memory of an entry's AM or, with `group`, of that task group's containers.
    Resize {
        name: String,
        group: Option<usize>,
        memory_mb: i64,
    },
    Event {
        at_ms: Millis,
        action: Action,
    },
    /// What a reader does on the picture, as events at that time.
    Intervene {
        at_ms: Millis,
        intervention: Intervention,
    },
    /// How long the tasks of an entry take to exit. `None` is one heartbeat.
    ExitDelay {
        name: String,
        delay_ms: Option<Millis>,
    },
    /// By its position in [`Form::events`].
    RemoveEvent {
        index: usize,
    },
    Until {
        time_ms: Option<Millis>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    KillApp {
        app: String,
    },
    /// A node or a rack. Unless `at_once`, the ResourceManager notices at expiry.
    FailNode {
        node: String,
        at_once: bool,
    },
    /// A name that is taken gets a number.
    AddNodes(Nodes),
    /// `None` is for ever.
    StallAm {
        app: String,
        for_ms: Option<Millis>,
    },
}

/// A number of identical nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nodes {
    pub name: String,
    pub count: u32,
    pub memory_mb: i64,
    pub vcores: i64,
    pub gpus: i64,
    pub label: Option<String>,
}

/// A job as its user would describe it. [`Job::new`] has each framework's defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub template: Template,
    pub name: String,
    pub queue: String,
    pub user: String,
    pub at_ms: Millis,
    /// How many such jobs.
    pub copies: u32,
    /// The AM or Spark's driver, before overhead.
    pub am_memory_mb: i64,
    /// Tasks, maps or executors. For a pool, the most.
    pub workers: u32,
    /// A worker's memory before overhead.
    pub worker_memory_mb: i64,
    pub worker_vcores: i64,
    pub worker_gpus: i64,
    /// How long each task runs. `None` is until it is killed.
    pub duration_ms: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Template {
    Plain,
    MapReduce,
    Spark,
    SparkDynamic,
    TezSession,
    OozieLauncher,
}

/// What one job takes, with all its containers at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub parts: Vec<CostPart>,
    pub asked_mb: i64,
    pub granted_mb: i64,
    /// Such as a container that is larger than Hadoop allows, or vcores that do not count.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostPart {
    /// Such as "executor".
    pub role: String,
    pub count: u32,
    pub granted_mb: i64,
    pub granted_vcores: i64,
    /// Such as "4 GB + 409 MB overhead, rounded up to 5 GB".
    pub arithmetic: String,
}

/// What can be changed without writing YAML.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub is_fair: bool,
    pub until_ms: Option<Millis>,
    pub nodes: Vec<Nodes>,
    /// Cluster-wide.
    pub settings: Vec<Field>,
    pub behaviour: Vec<Field>,
    /// Each parent before its children, without root.
    pub queues: Vec<QueueForm>,
    pub apps: Vec<AppForm>,
    pub events: Vec<EventForm>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueForm {
    pub path: String,
    pub leaf: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// For [`Edit::Set`].
    pub property: String,
    pub label: String,
    pub help: String,
    /// The value in force. Empty where there is no limit.
    pub value: String,
    /// If false, the value is inherited, or Hadoop's default.
    pub is_set: bool,
    pub control: Control,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Control {
    Slider {
        min: f64,
        max: f64,
        step: f64,
    },
    /// `true` or `false`.
    Switch,
    /// Values with their labels.
    Choice(Vec<(String, String)>),
    Text,
}

/// An entry of `apps`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppForm {
    pub name: String,
    /// Such as "3 × in etl as alice, at 10s".
    pub summary: String,
    /// That of its first task group, as written. `None` if it has no tasks.
    pub exit_delay: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventForm {
    pub at_ms: Millis,
    /// Such as "kill-app J1".
    pub summary: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Completions {
    /// What a choice replaces, just before the cursor.
    pub prefix: String,
    pub choices: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub text: String,
    pub help: String,
    /// A key is followed by a colon.
    pub is_key: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exported {
    pub name: String,
    pub text: String,
    /// No file that was opened is the place for these settings, so this is a snippet to add to the one named.
    pub is_snippet: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResultsFormat {
    Json,
    /// One row for each application.
    Csv,
}

impl Draft {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), variant: None }
    }
}

impl Template {
    pub const ALL: [Self; 6] =
        [Self::Plain, Self::MapReduce, Self::Spark, Self::SparkDynamic, Self::TezSession, Self::OozieLauncher];

    pub fn label(self) -> &'static str {
        match self {
            Self::Plain => "Plain",
            Self::MapReduce => "MapReduce",
            Self::Spark => "Spark",
            Self::SparkDynamic => "Spark, dynamic allocation",
            Self::TezSession => "Tez session",
            Self::OozieLauncher => "Oozie launcher",
        }
    }

    /// What the framework calls its AM, and one of its workers.
    pub fn roles(self) -> (&'static str, &'static str) {
        match self {
            Self::Plain | Self::TezSession => ("AM", "task"),
            Self::MapReduce | Self::OozieLauncher => ("AM", "map"),
            Self::Spark | Self::SparkDynamic => ("driver", "executor"),
        }
    }
}

impl Job {
    pub fn new(template: Template) -> Self {
        let (name, am_memory_mb, workers) = match template {
            Template::Plain => ("job", 1024, 4),
            Template::MapReduce => ("mapreduce", 1536, 4),
            Template::Spark => ("spark", 1024, 2),
            Template::SparkDynamic => ("spark", 1024, 8),
            Template::TezSession => ("tez", 1024, 4),
            Template::OozieLauncher => ("oozie", 1536, 2),
        };
        Self {
            template,
            name: name.into(),
            queue: "default".into(),
            user: "user".into(),
            at_ms: 0,
            copies: 1,
            am_memory_mb,
            workers,
            worker_memory_mb: 1024,
            worker_vcores: 1,
            worker_gpus: 0,
            duration_ms: Some(120_000),
        }
    }
}
