//! Internal to yarnscope: edits, exports, shares and saves an operator's scenario.
//!
//! The scenario's text is the only state. An edit changes the few characters that it must (`text`), and is kept only
//! if the result loads.

pub mod edit;
pub mod put;
pub mod setting;
pub mod text;

mod complete;
mod export;
mod form;
mod job;
mod log;
mod model;
mod open_files;
mod refresh;
mod results;
mod saved;
mod share;
mod siblings;

pub use complete::complete;
pub use edit::{edit, with_options};
pub use export::{export, export_bytes};
pub use form::form;
pub use job::cost;
pub use log::{share_log, what_if};
pub use model::*;
pub use open_files::{open, reconfigure, review, try_refresh};
pub use refresh::{RefreshCheck, check_refresh};
pub use results::{csv, results};
pub use saved::{Saved, link_from_file, link_to_file};
pub use share::share;
use yarnscope_formats::{LoadError, Loaded, Options, Source};
use yarnscope_view::{Failure, Problem};

/// What diagnostics call a draft.
pub const DRAFT_NAME: &str = "scenario.yaml";

/// Errors, warnings and notes.
pub fn check(draft: &Draft) -> Vec<Problem> {
    let diagnostics = draft.load().map_or_else(|error| error.diagnostics, |loaded| loaded.diagnostics);
    Failure::from(LoadError { diagnostics }).problems
}

impl Draft {
    pub fn options(&self) -> Options {
        Options { variant: self.variant.clone(), ..Options::default() }
    }

    pub fn load(&self) -> Result<Loaded, LoadError> {
        yarnscope_import::load(&[Source::new(DRAFT_NAME, self.text.as_str())], &self.options())
    }

    pub fn with_text(&self, text: String) -> Self {
        Self { text, variant: self.variant.clone() }
    }
}

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Failure::new(message.into()))
}
