//! What loading gives.

use std::sync::Arc;

use strum::{EnumString, VariantNames};
use yarnscope_core::Millis;
use yarnscope_sim::Scenario;
use yarnscope_view::{Lesson, Positions};

use crate::{Diagnostic, Location, Severity};

/// A file, or pasted text. Its kind is recognised from the bytes, never from the name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub variant: Option<String>,
    /// Hadoop properties by their full names, or values of the scenario by their paths. They outrank every file.
    pub set: Vec<(String, String)>,
    pub until: Option<Millis>,
    pub seed: Option<u64>,
    pub controls: Positions,
}

#[derive(Clone, Debug)]
pub struct Loaded {
    pub scenario: Arc<Scenario>,
    /// One scenario that stands alone: the given one, or one written from the other sources.
    /// [`Options`] are not part of it.
    pub text: String,
    pub title: Option<String>,
    pub summary: Option<String>,
    /// An Apache ticket id, such as `YARN-4148`.
    pub ticket: Option<String>,
    pub variants: Vec<Variant>,
    /// Which ResourceManager runs without a variant.
    pub kind: VariantKind,
    /// Only those that apply to the chosen variant, in the order listed.
    pub notes: Vec<Note>,
    /// From then on, the run is not the one that the notes were written for.
    pub notes_until: Option<Millis>,
    /// Only those that apply to the chosen variant, in the order listed.
    pub expectations: Vec<Expectation>,
    pub lesson: Lesson,
    /// One for each of the lesson's checks.
    pub checks: Vec<Expectation>,
    /// Warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
    /// What each source was taken for.
    pub readings: Vec<Reading>,
    /// Every guess that stands in for something that the sources do not say, as a sentence.
    pub assumptions: Vec<String>,
    /// No source had applications, so some were made up.
    pub is_workload_made_up: bool,
    /// What a real ResourceManager reported at time zero, to be shown beside our own figures.
    pub reported: Vec<Reported>,
    /// The names that a reply gives its applications, each with the id that the scenario calls it by.
    pub app_names: Vec<(String, String)>,
}

impl Loaded {
    pub fn ticket_url(&self) -> Option<String> {
        self.ticket.as_ref().map(|id| format!("https://issues.apache.org/jira/browse/{id}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub name: String,
    /// The name, unless the scenario gives a `label`.
    pub label: String,
    pub kind: VariantKind,
}

/// Which ResourceManager a variant runs. Unless the scenario says, this follows from its switches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum VariantKind {
    /// Hadoop 3.4.
    Current,
    OldRelease,
    /// In no release.
    Proposal,
}

/// A guided note: the author's own words about one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub id: String,
    pub text: String,
    pub anchor: Anchor,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Anchor {
    /// The end of this instant.
    Time(Millis),
    /// The `nth` matching event, from 1, of those at or after `from`.
    Event { pattern: Pattern, from: Millis, nth: u32 },
}

/// A kind of event or violation, and fields that its JSON form must have.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// The event's type, or the violation's `invariant`.
    pub kind: String,
    pub fields: Fields,
}

/// Wanted fields of a JSON object, in the order written. Others may have any value.
pub type Fields = Vec<(String, Value)>;

/// A wanted JSON value. `2GB` arrives as 2048, and `10s` under a key ending in `ms` as 10000.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Object(Fields),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    pub location: Location,
    /// For a state, `None` is the end of the run. For an event or a violation, it is any time.
    pub at: Option<Millis>,
    /// It is about the run with these controls moved.
    pub with: Positions,
    pub claim: Claim,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// `{at: 10s, app: J1, state: RUNNING}`.
    State { subject: Subject, fields: Fields },
    /// `{at: 18s, event: container-killed, app: J3}`.
    Event { pattern: Pattern, times: Times },
    /// `{violation: node-overcommitted, cause: …}`.
    Violation { pattern: Pattern, times: Times },
    /// `{solved: true}`.
    Solved(bool),
}

/// A part of the JSON state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The top level, for `stopped` and `time_ms`.
    Run,
    App(String),
    /// As written: a full path or a short name.
    Queue(String),
    Node(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Times {
    AtLeastOnce,
    /// `times: N`; `never: true` is zero.
    Exactly(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub file: String,
    /// Such as "CapacityScheduler configuration: 31 properties, 4 leaf queues".
    pub description: String,
}

/// Figures from a REST reply or a pasted diagnostic. Where the JSON state has a field of the same
/// meaning, the name is the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Reported {
    pub subject: Subject,
    pub fields: Fields,
}

/// What `yarnscope_import::check` finds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checked {
    /// Parents before their children, from root. As many as could be read, even after errors.
    pub queues: Vec<CheckedQueue>,
    pub diagnostics: Vec<Diagnostic>,
    pub readings: Vec<Reading>,
    /// The release that the sources name.
    pub version: crate::hadoop::Version,
    /// One of the sources is a scenario.
    pub has_scenario: bool,
}

impl Checked {
    pub fn worst_severity(&self) -> Option<Severity> {
        self.diagnostics.iter().map(|diagnostic| diagnostic.severity).min()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CheckedQueue {
    pub path: String,
    pub leaf: bool,
    /// The percentage of the parent, where there is one.
    pub capacity: Option<f64>,
}
