//! Answers to "why?" and "what if?".

use serde::{Deserialize, Serialize};

use super::units::clock;
use super::{Millis, RunId, Step, Subject};

/// Why an application waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub app: u32,
    pub app_name: String,
    /// Such as `queue-am-limit`.
    pub reason: String,
    /// The binding limit and its arithmetic.
    pub message: String,
    /// The full names of the settings that bind.
    pub properties: Vec<String>,
    /// Such as "1 × 3 GB". Empty if it asks for nothing, or that is not known.
    pub wants: String,
    pub checks: Vec<CheckRow>,
    pub next: Outlook,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRow {
    pub passed: bool,
    /// Such as "Queue has room".
    pub title: String,
    /// Such as "2 GB + 3 GB ≤ maximum 24 GB".
    pub arithmetic: String,
    pub properties: Vec<String>,
}

/// What happens next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    pub text: String,
    /// Where the wait ends.
    pub step: Option<u64>,
    /// Nothing that is left to happen ends the wait.
    pub stuck: bool,
}

/// All that can be said of one application, container, node or queue at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// By number, even if it was asked for by name.
    pub subject: Subject,
    pub title: String,
    pub time_ms: Millis,
    pub wait: Option<Wait>,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Such as "Who holds the room?"
    pub question: String,
    pub lines: Vec<String>,
    pub properties: Vec<String>,
    /// The step that shows it.
    pub step: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub left: String,
    pub right: String,
    /// `None` if both decide alike.
    pub divergence: Option<Divergence>,
    /// Where the search stopped, if it found no difference and did not reach the end.
    pub alike_until_ms: Option<Millis>,
    /// Both sides' outcomes are those up to this time. `None` if they are of whole runs that end by themselves.
    pub until_ms: Option<Millis>,
    pub outcomes: Vec<Outcome>,
}

/// The first decision that differs. A side has none if it decides nothing more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    /// The earlier of the two.
    pub time_ms: Millis,
    pub left: Option<Step>,
    pub right: Option<Step>,
}

/// A row of the table of outcomes. Less is better in each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Such as `containers-preempted`.
    pub id: String,
    /// The application or invariant that the row is about, if only one.
    pub subject: Option<String>,
    pub label: String,
    pub left: Measure,
    pub right: Measure,
    /// The side that does better, unless that side has a fault or the row is a matter of taste.
    pub better: Option<RunId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// `None` for what never came about, such as a finish.
    pub value: Option<u64>,
    pub text: String,
}

impl Comparison {
    pub fn heading(&self) -> String {
        self.until_ms.map_or("Outcome".into(), |time| format!("Outcome by {}", clock(time)))
    }

    /// Those that differ come first, and a fault before a second of waiting.
    pub fn telling_first(&self) -> impl Iterator<Item = &Outcome> {
        let rank = |row: &Outcome| if row.left == row.right { 2 } else { u8::from(!row.is_fault()) };
        (0..3).flat_map(move |wanted| self.outcomes.iter().filter(move |row| rank(row) == wanted))
    }
}

impl Outcome {
    pub fn is_fault(&self) -> bool {
        matches!(&*self.id, "violations" | "ams-preempted" | "launches-failed")
    }
}
