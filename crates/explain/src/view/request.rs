//! The conversation with a player.

use super::{Answer, Comparison, Failure, Frame, Grouping, Heat, Lens, Millis, Overview, Step};

/// Names one of the runs that a player holds. A page uses 0, and 1 for the other side of a comparison.
pub type RunId = u8;

data! {
    /// Each does a bounded amount of work. One that needs a longer replay gives [`Reply::Seeking`].
    pub enum Request {
        /// Replaces the run, and simulates nothing yet. Gives [`Reply::Overview`]. On failure the old run stays.
        Load { run: RunId, source: Source },
        /// Simulates about `work` more messages. Gives [`Reply::Progress`]. What is simulated can be shown at once.
        Advance { run: RunId, work: u32 },
        /// Describes what has been simulated so far.
        Overview { run: RunId },
        /// Gives [`Reply::Frame`]. Going forward from the last frame is cheapest.
        Frame { run: RunId, at: Position, view: View },
        /// Gives [`Reply::Glimpse`] of a moment at or shortly before this time, without any replay.
        Glimpse { run: RunId, time: Millis, grouping: Grouping },
        /// Gives [`Reply::Steps`]: up to `count` steps from `from` on, in words.
        Steps { run: RunId, from: u64, count: u32, by: Granularity, follow: Option<u32> },
        /// Gives [`Reply::Answer`].
        Ask { run: RunId, at: Position, subject: Subject },
        /// Gives [`Reply::Comparison`] of what both runs have simulated so far.
        Compare { left: RunId, right: RunId },
    }

    pub enum Reply {
        Overview(Box<Overview>),
        Progress(Progress),
        Frame(Box<Frame>),
        Glimpse(Box<Heat>),
        Steps(Vec<Step>),
        Answer(Box<Answer>),
        Comparison(Box<Comparison>),
        /// Part of the way is done. Send the same request again to go on.
        Seeking,
        Failed(Failure),
    }

    /// What to run: a built-in story, files, or a story with files laid over it.
    #[derive(Default)]
    pub struct Source {
        pub story: Option<String>,
        pub files: Vec<File>,
        pub variant: Option<String>,
        /// Hadoop properties that override all others.
        pub set: Vec<(String, String)>,
        pub until: Option<Millis>,
        pub seed: Option<u64>,
    }

    pub struct File {
        pub name: String,
        pub text: String,
    }

    /// A position beyond what is simulated means the last step so far.
    pub enum Position {
        /// Step 0 is the starting state.
        Step(u64),
        /// The last step at or before this time. The frame's clock shows this time.
        Time(Millis),
        /// The step of the guided note with this id.
        Note(String),
        /// The first step after `step` that counts at this granularity and bears on [`View::follow`], or else the last.
        After { step: u64, by: Granularity },
        /// The reverse of `After`, or else step 0.
        Before { step: u64, by: Granularity },
        End,
    }

    /// What is on screen.
    #[derive(Default)]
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
        pub lens: Lens,
    }

    pub struct Window {
        pub first: u32,
        pub count: u32,
        /// Keeps those whose name contains this.
        pub search: String,
    }

    pub enum Subject {
        App(u32),
        /// By [`Block::id`](super::Block::id).
        Container(String),
        Node(u32),
        Queue(u32),
        /// Whatever has this name: an application, container, node or queue.
        Named(String),
    }

    #[derive(Copy, Default)]
    pub struct Progress {
        pub time_ms: Millis,
        /// When the run ends at the latest.
        pub horizon_ms: Millis,
        /// The number of the last step so far.
        pub steps: u64,
        /// `None` while there is more to simulate.
        pub stopped: Option<Stopped>,
    }
}

names! {
    /// Each level includes the steps of those after it.
    pub enum Granularity {
        Message = "message",
        Decision = "decision",
        KeyMoment = "key-moment",
    }

    pub enum Stopped {
        Idle = "idle",
        Until = "until",
        Limit = "limit",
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
