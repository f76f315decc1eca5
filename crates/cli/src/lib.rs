//! Simulate Hadoop YARN's scheduling, and ask why an application waits.
//!
//! This is the only public Rust API of yarnscope. It reads what the `yarnscope` command reads, and its
//! [`json`] types serialise to what the command prints.
//!
//! ```
//! let yaml = "
//! nodes: [{name: n1, memory: 16GB}]
//! apps: [{name: J, count: 2, am: {memory: 2GB}}]
//! ";
//! let scenario = yarnscope::Scenario::new().file("two-jobs.yaml", yaml);
//! let state = scenario.run()?.state();
//! let waiting = state.apps[1].waiting.as_ref().expect("the second AM does not fit the AM limit");
//! assert_eq!(waiting.reason, "queue-am-limit");
//!
//! let fixed = scenario.set(&waiting.properties[0], "0.5").run()?.state();
//! assert_eq!(fixed.apps[1].state, "RUNNING");
//! # Ok::<(), yarnscope::Error>(())
//! ```
#![warn(missing_docs)]

use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use yarnscope_formats::{LoadError, Options, Source};
use yarnscope_view::{Failure, Position};

/// The state and events of a run. Later releases may add fields.
pub mod json {
    pub use yarnscope_explain::json::{Amounts, App, Event, Node, Queue, State, Violation, Waited, Waiting};
}

/// What to simulate: scenario and Hadoop files in any order, and overrides.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Scenario {
    sources: Vec<Source>,
    options: Options,
}

impl Scenario {
    /// Has no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A built-in story, such as `yarn-4148`.
    ///
    /// # Errors
    /// If there is none with this id.
    pub fn story(id: &str) -> Result<Self, Error> {
        Ok(Self { sources: vec![yarnscope_player::story(id).map_err(Error::failure)?], ..Self::default() })
    }

    /// Adds a file, which is recognised by its content. The name is used in messages.
    pub fn file(mut self, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.sources.push(Source::new(name, content));
        self
    }

    /// Chooses one of the scenario's variants.
    pub fn variant(mut self, name: &str) -> Self {
        self.options.variant = Some(name.into());
        self
    }

    /// Sets a Hadoop property, above all files.
    pub fn set(mut self, property: &str, value: &str) -> Self {
        self.options.set.push((property.into(), value.into()));
        self
    }

    /// Stops the run at this virtual time.
    pub fn until(mut self, time: Duration) -> Self {
        self.options.until = Some(millis(time));
        self
    }

    /// 0 runs in lock step. Other seeds spread heartbeats and delays.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = Some(seed);
        self
    }

    /// Simulates to the end.
    ///
    /// # Errors
    /// If a file is malformed, or Hadoop would refuse the configuration.
    pub fn run(&self) -> Result<Run, Error> {
        let loaded = yarnscope_import::load(&self.sources, &self.options).map_err(Error::load)?;
        let mut run = yarnscope_player::Run::new(loaded, self.options.clone());
        run.finish();
        Ok(Run(run))
    }
}

/// A finished simulation. It looks back by replaying, which is why some methods take `&mut self`.
pub struct Run(yarnscope_player::Run);

impl Run {
    /// The state at the end.
    pub fn state(&self) -> json::State {
        self.0.final_state()
    }

    /// The state at the end of this instant, or at the end of the run if that is earlier.
    pub fn state_at(&mut self, time: Duration) -> json::State {
        self.0.state(&Position::Time(millis(time))).expect("only a note can be missing")
    }

    /// Shows every event in order. A large run has too many to keep.
    pub fn for_each_event(&mut self, mut visit: impl FnMut(json::Event)) {
        self.0.each_event(0, u64::MAX, &mut |event| {
            visit(event);
            ControlFlow::Continue(())
        });
    }

    /// A message for each of the scenario's `expect` lines that does not hold.
    pub fn failed_expectations(&mut self) -> Vec<String> {
        self.0.expectations().failed.iter().map(|failed| format!("{}: {}", failed.location, failed.message)).collect()
    }

    /// A message for each setting that is ignored or not modelled, and for each guess.
    pub fn warnings(&self) -> Vec<String> {
        self.0.loaded().diagnostics.iter().map(ToString::to_string).chain(self.0.assumptions()).collect()
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("time_ms", &self.0.progress().time_ms).finish_non_exhaustive()
    }
}

/// Why a scenario cannot run. It displays every error, each with its file and line.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    refused: bool,
}

impl Error {
    /// Whether the input was understood, and describes something that Hadoop would refuse to start with.
    pub fn is_refused_by_hadoop(&self) -> bool {
        self.refused
    }

    fn load(error: LoadError) -> Self {
        Self { message: error.to_string(), refused: !error.is_malformed() }
    }

    fn failure(failure: Failure) -> Self {
        Self { message: failure.message, refused: false }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

fn millis(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}
