//! Internal to yarnscope: the built-in scenarios.
//!
//! A story is one YAML file. Its title, summary, variants and notes are in that file, and no code
//! knows which story is running.

mod recorded;

pub use recorded::checked_against;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Story {
    pub id: &'static str,
    pub yaml: &'static str,
}

macro_rules! stories {
    ($($id:literal,)*) => {
        &[$(Story { id: $id, yaml: include_str!(concat!("../yaml/", $id, ".yaml")) }),*]
    };
}

/// The stories that play in a moment, in the gallery's order.
pub const ALL: &[Story] = stories![
    "allocation",
    "stuck-in-accepted",
    "idle-capacity",
    "one-vcore",
    "launcher-deadlock",
    "labels",
    "yarn-4148",
    "yarn-4148-two-nodes",
    "yarn-4148-release",
    "yarn-4148-memory",
    "yarn-4148-race",
    "yarn-5197",
    "yarn-2022",
    "yarn-2022-priority",
    "yarn-2022-wedge",
    "yarn-1957",
    "yarn-1957-zero",
    "yarn-1408",
    "yarn-1408-fair",
    "yarn-9598",
    "yarn-9598-fulfilment",
    "yarn-9598-reserved-node",
    "slider-828",
    "slider-828-flex",
    "preemption-does-nothing",
];

/// A beginner's path, in order.
pub const LESSONS: &[Story] = stories![
    "lesson-containers",
    "lesson-am",
    "lesson-queues",
    "lesson-limits",
    "lesson-reservation",
    "lesson-multi-node",
    "lesson-preemption",
    "lesson-release",
];

/// The stories that take minutes, and so are played only on request.
pub const LARGE: &[Story] = stories!["large-day",];

/// A cluster to play with, whose jobs keep arriving.
pub const SANDBOX: Story = Story { id: "sandbox", yaml: include_str!("../yaml/sandbox.yaml") };

/// Every story that can be opened.
pub fn listed() -> impl Iterator<Item = &'static Story> {
    ALL.iter().chain(LESSONS).chain([&SANDBOX]).chain(LARGE)
}

pub fn find(id: &str) -> Option<&'static Story> {
    listed().find(|story| story.id == id)
}
