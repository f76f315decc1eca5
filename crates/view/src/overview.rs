//! A run as a whole.

use serde::{Deserialize, Serialize};

use super::{AppState, Lesson, Millis, Note, Problem, Progress, Severity, StepKind};
use crate::address;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub title: String,
    pub summary: String,
    /// The address of the ticket or report that it tells of.
    pub link: Option<String>,
    pub variants: Vec<Variant>,
    pub variant: Option<String>,
    /// The [`Variant::status`] of what runs, even without a variant.
    pub status: String,
    /// The time of step 0, which is 0 except in a log.
    pub start_ms: Millis,
    pub progress: Progress,
    pub resources: Vec<ResourceKind>,
    /// The one that matters, which the series are in.
    pub resource: ResourceKind,
    /// The cluster's size in that resource, at its largest.
    pub total: i64,
    pub node_count: u32,
    pub app_count: u32,
    /// It has too many nodes, queues or applications to show them all on one stage.
    pub large: bool,
    pub notes: Vec<Note>,
    /// The ids of the notes whose moments are not simulated yet.
    pub notes_to_come: Vec<String>,
    pub lesson: Lesson,
    pub key_moments: Vec<KeyMoment>,
    pub violations: Vec<Violation>,
    /// The times of the series' samples, rising. A value holds until the next sample.
    pub times_ms: Vec<Millis>,
    /// The leaf queues or, if they are many, root's children.
    pub series: Vec<QueueSeries>,
    /// The applications or, if they are many, those that waited longest, in the scenario's order.
    pub spans: Vec<AppSpan>,
    /// The application with the longest single wait, and the last moment of that wait.
    pub longest_wait: Option<(u32, Millis)>,
    pub problems: Vec<Problem>,
    /// What was guessed because the files did not say.
    pub assumptions: Vec<String>,
    /// What each file was taken for, as "name: description".
    pub readings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// Such as "Before the fix".
    pub title: String,
    /// Such as "Checked against Hadoop 2.7.7" or "A model of a proposal".
    pub status: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ResourceKind {
    pub index: u8,
    /// Hadoop's name, such as `memory-mb`. See [`amount`](crate::units::amount).
    pub name: String,
    /// Such as "GPUs".
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyMoment {
    pub step: u64,
    pub time_ms: Millis,
    pub kind: StepKind,
    /// A word or two.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    pub invariant: String,
    pub cause: String,
    pub severity: Severity,
    pub step: u64,
    pub time_ms: Millis,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueueSeries {
    pub queue: u32,
    pub path: String,
    pub used: Vec<i64>,
    /// Asked for beyond `used`.
    pub pending: Vec<i64>,
}

/// A bar of the Gantt chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppSpan {
    pub app: u32,
    pub name: String,
    pub queue: String,
    pub state: AppState,
    pub submitted_ms: Millis,
    pub started_ms: Option<Millis>,
    pub finished_ms: Option<Millis>,
    /// Time with an ask outstanding.
    pub waited_ms: Millis,
    /// A moment of its longest single wait.
    pub waits_at_ms: Option<Millis>,
}

impl Variant {
    /// Its title, with the release that it stands for.
    pub fn label(&self) -> String {
        if self.title.contains(&self.status) {
            self.title.clone()
        } else {
            format!("{} · {}", self.title, self.status)
        }
    }
}

impl Overview {
    /// The note that an address names by its id.
    pub fn note(&self, address: &str) -> Option<&Note> {
        self.notes.iter().find(|note| note.id == address || note.id == address::split(address).0)
    }

    /// Whether the moment that an address names, if it names any, lies beyond what is simulated on this side.
    pub fn has_yet_to_reach(&self, address: &str, side: usize) -> bool {
        let is_ahead = match address::moment(address, side) {
            // The step that follows may be up to a heartbeat later.
            Some(moment) => self.progress.time_ms <= moment.time_ms + 1000,
            None => self.notes_to_come.iter().any(|id| id == address || id == address::split(address).0),
        };
        is_ahead && self.progress.stopped.is_none()
    }

    /// The Apache ticket that it tells of.
    pub fn ticket(&self) -> Option<&str> {
        self.link.as_deref()?.strip_prefix("https://issues.apache.org/jira/browse/")
    }

    /// Whether it is taken to be busy throughout, so that its timeline runs evenly and fills as it is simulated.
    pub fn runs_evenly(&self) -> bool {
        self.large && (self.node_count > super::Window::ROWS || self.app_count > MANY_APPS as u32)
    }
}

/// More applications than this within ten minutes make a run [`large`](Overview::large).
pub const MANY_APPS: usize = 48;
