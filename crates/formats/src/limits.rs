//! Bounds on input, above what real clusters need. `docs/src/your-files.md` states them.

pub const FILE_BYTES: usize = 128 << 20;
/// Values of YAML or JSON in one file, and twice the elements of XML. Each takes far more memory than its text.
pub const VALUES: usize = 6_000_000;
/// Items in one list of YAML or JSON.
pub const ITEMS: usize = 1_000_000;
/// Levels of YAML, JSON or XML.
pub const NESTING: usize = 64;
/// Values, and bytes of text, that YAML aliases may add to a document.
pub const ALIASED_SIZE: usize = 4_000_000;
/// The length of a property's value after `${…}` is replaced.
pub const VALUE_BYTES: usize = 1 << 20;
pub const QUEUES: usize = 20_000;
pub const QUEUE_DEPTH: usize = 24;
pub const NODES: usize = 100_000;
pub const APPS: usize = 500_000;
/// Applications in a reply, each of which brings its state and its reported figures too.
pub const LISTED_APPS: usize = 200_000;
/// Tasks in one group.
pub const TASKS: u32 = 10_000_000;
/// Any amount of a resource, so that sums over a cluster fit in 64 bits. Memory is in MB.
pub const AMOUNT: i64 = i32::MAX as i64;
/// Ten years, in milliseconds.
pub const TIME: u64 = yarnscope_view::units::MAX_TIME;
/// Findings of each severity.
pub const DIAGNOSTICS: usize = 500;
/// Task groups, events and mentions of nodes, after every `count` is multiplied out.
pub const PARTS: usize = 2_000_000;
/// Queue refreshes in one scenario.
pub const REFRESHES: usize = 1000;
/// Refreshes times queues. Each refresh holds a whole configuration.
pub const REFRESHED_QUEUES: usize = 200_000;
/// In a reply about applications.
pub const RUNNING_CONTAINERS: i64 = 1_000_000;
