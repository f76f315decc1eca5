//! What the search takes and gives. A worker sends these with postcard, so no field may be skipped.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use yarnscope_core::Millis;
use yarnscope_formats::is_refreshable;
use yarnscope_workbench::setting::Settings;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// `None` prefers an application that has not started to one that runs.
    pub app: Option<String>,
    /// When the change is made. `None` is now for a snapshot, and otherwise soon after the longest wait began.
    pub at_ms: Option<Millis>,
    /// The application's AM must have started by this time, and nothing else counts.
    pub start_by_ms: Option<Millis>,
    /// The most simulation steps, over all runs. `None` is a million.
    pub work: Option<u64>,
    /// How many trials run at once, which changes no result. `None` is one for each core.
    pub threads: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    /// `None` if no application waits.
    pub app: Option<String>,
    /// The moment at which `cause` holds, and at which each fix is applied.
    pub time_ms: Millis,
    /// What was found, in a sentence or two.
    pub summary: String,
    pub cause: Option<WaitCause>,
    pub before: AppOutcome,
    /// The best fix comes first.
    pub fixes: Vec<Fix>,
    /// The first of the other applications that wait at that moment, and how many there are in all.
    pub others: Vec<WaitCause>,
    pub others_count: u32,
    pub assumptions: Vec<String>,
    pub runs: u32,
    /// The work ran out, so there may be other fixes, or smaller values.
    pub cut_short: bool,
}

/// What keeps an application waiting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitCause {
    pub app: String,
    /// Such as `queue-am-limit`.
    pub reason: String,
    pub message: String,
    pub properties: Vec<String>,
}

/// How the application fares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AppOutcome {
    pub started_ms: Option<Millis>,
    pub finished_ms: Option<Millis>,
    /// The containers that it holds or has finished with, the AM's and those of a launcher's children included.
    pub containers: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    /// Empty for a plain refresh.
    pub changes: Vec<Change>,
    /// The most that any of the changes takes.
    pub apply_by: ApplyBy,
    /// What to do, a sentence each. A command follows a colon.
    pub steps: Vec<String>,
    /// The body of the request, if it takes a PUT.
    pub put: Option<String>,
    /// The fix helps when it is applied at [`Advice::time_ms`].
    pub ends_wait: bool,
    /// The fix helps as much when it is in force from the start. `None` for a snapshot, which has no past.
    pub prevents: Option<bool>,
    /// Such as "J2 starts at 0:02 instead of 1:02."
    pub effect: String,
    pub after: AppOutcome,
    /// When `after` is reached.
    pub by_ms: Millis,
    /// The longest wait that is left: the application's own, a launched child's, or that of an application behind it.
    pub next: Option<WaitCause>,
    /// The applications that fare worse, a sentence each, the worst first.
    pub losers: Vec<String>,
    /// The scenario with the fix: as events if it ends the wait, and otherwise from the start.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// A setting as in [`yarnscope_workbench::Edit::Set`] or, for a change to a job or to the nodes, a phrase.
    pub name: String,
    pub from: String,
    /// The least value that works.
    pub to: String,
    /// A rounder value with a margin, which was proved too. It is the one in [`Fix::text`].
    pub with_margin: Option<String>,
    pub apply_by: ApplyBy,
}

/// What it takes to put a change into effect, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ApplyBy {
    Refresh,
    /// To `/scheduler-conf`, where the configuration store is mutable.
    Put,
    Restart,
    Resubmission,
    Hardware,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReportFormat {
    Html,
    Markdown,
}

impl ApplyBy {
    /// What it takes to change this setting of a running ResourceManager.
    pub(crate) fn of_setting(name: &str, settings: &Settings) -> Self {
        if is_refreshable(name) { Self::of_refresh(settings) } else { Self::Restart }
    }

    pub(crate) fn of_refresh(settings: &Settings) -> Self {
        if settings.is_mutable() { Self::Put } else { Self::Refresh }
    }
}

impl Change {
    /// The value to use, and the least if that is another.
    pub fn recommended(&self) -> String {
        self.with_margin.as_ref().map_or(self.to.clone(), |value| format!("{value}; with no margin, {}", self.least()))
    }

    /// `to` without its remark on the size of new nodes.
    pub fn least(&self) -> &str {
        self.to.split_once(" (").map_or(&self.to, |(least, _)| least)
    }
}

impl Fix {
    /// Says whether the fix is for now, for next time or for both.
    pub fn scope(&self) -> &'static str {
        match (self.ends_wait, self.prevents) {
            (true, None) => "Ends this wait.",
            (true, Some(true)) => "Ends this wait, and prevents it next time.",
            (true, Some(false)) => "Ends this wait, but does not prevent it next time.",
            (false, _) => "Prevents it next time, but does not end this wait. The figures are of a run from the start.",
        }
    }
}
