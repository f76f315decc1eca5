//! Which run, which moment of it, and which part of that moment.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Filter, Millis, Positions};

/// Names one of the runs that a player holds. A page uses 0, and 1 for the other side of a comparison.
pub type RunId = u8;

/// What to run: a built-in story, files, or a story with files laid over it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub story: Option<String>,
    pub files: Vec<File>,
    pub variant: Option<String>,
    /// Hadoop properties that override all others.
    pub set: Vec<(String, String)>,
    pub until: Option<Millis>,
    pub seed: Option<u64>,
    pub controls: Positions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

/// A position beyond what is simulated means the last step so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Position {
    /// Step 0 is the starting state.
    Step(u64),
    /// The last step at or before this time. The frame's clock shows this time.
    Time(Millis),
    /// The step of the guided note with this id.
    Note(String),
    /// The first step after `step` that counts at this granularity and bears on [`View::follow`], or else the last.
    After {
        step: u64,
        by: Granularity,
    },
    /// The reverse of `After`, or else step 0.
    Before {
        step: u64,
        by: Granularity,
    },
    End,
}

/// What is on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub nodes: Window,
    pub queues: Window,
    pub apps: Window,
    /// An index into [`Overview::resources`]. `None` shows the one that matters.
    pub resource: Option<u8>,
    /// The application whose wait the frame explains. `None` chooses one.
    pub selected: Option<u32>,
    /// Confines steps, nodes and competitors to those that bear on this application.
    pub follow: Option<u32>,
    /// The container for the state diagram, by [`Block::id`](super::Block::id). `None` takes the step's.
    pub container: Option<String>,
    pub filter: Filter,
    /// Shows a large run as any other, by turning pages: without a heat map, and with no queue folded.
    pub paged: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub first: u32,
    pub count: u32,
    /// Keeps those whose name contains this.
    pub search: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    App(u32),
    /// By [`Block::id`](super::Block::id).
    Container(String),
    Node(u32),
    Queue(u32),
    /// Whatever has this name: an application, container, node or queue.
    Named(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub time_ms: Millis,
    /// When the run ends at the latest.
    pub horizon_ms: Millis,
    /// The number of the last step so far.
    pub steps: u64,
    /// `None` while there is more to simulate.
    pub stopped: Option<Stopped>,
}

/// Each level includes the steps of those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Granularity {
    Message,
    Decision,
    KeyMoment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Stopped {
    Idle,
    Until,
    Limit,
}

impl Source {
    /// Where a site has the recording of this source, if it is a built-in story as it stands.
    pub fn recording_name(&self) -> Option<String> {
        let Self { story: Some(story), variant, files, set, controls, until: None, seed: None } = self else {
            return None;
        };
        let parts: Vec<_> = [story].into_iter().chain(variant).map(String::as_str).collect();
        let is_plain = |part: &&str| part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        (files.is_empty() && set.is_empty() && controls.is_empty() && parts.iter().all(is_plain))
            .then(|| format!("stories/{}.txt", parts.join(".")))
    }
}

impl Window {
    /// What a stage holds.
    pub const ROWS: u32 = 24;
}

impl Default for Window {
    fn default() -> Self {
        Self { first: 0, count: Self::ROWS, search: String::new() }
    }
}
