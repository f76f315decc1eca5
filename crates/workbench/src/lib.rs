//! Internal to yarnscope: editing, fixing and sharing an operator's scenario.
//!
//! The scenario's text is the only state. An edit changes the few characters that it must (`text`), and is kept only
//! if the result loads. A fix is tried on a copy of the simulation, and written as text once it is proved.

mod bring;
mod complete;
mod edit;
mod export;
mod fix;
mod form;
mod job;
mod model;
mod put;
mod refresh;
mod report;
mod results;
mod saved;
mod setting;
mod share;
mod siblings;
mod text;

pub use bring::{open, reconfigure, review, try_refresh};
pub use complete::complete;
pub use edit::{edit, with_options};
pub use export::{export, export_bytes};
pub use fix::{advise, advise_on};
pub use form::form;
pub use job::cost;
pub use model::*;
pub use refresh::{Refresh, check_refresh};
pub use report::report;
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
    fn options(&self) -> Options {
        Options { variant: self.variant.clone(), ..Options::default() }
    }

    pub fn load(&self) -> Result<Loaded, LoadError> {
        yarnscope_import::load(&[Source::new(DRAFT_NAME, self.text.as_str())], &self.options())
    }

    fn with_text(&self, text: String) -> Self {
        Self { text, variant: self.variant.clone() }
    }
}

type Attempt<T = ()> = Result<T, Failure>;

fn refuse<T>(message: impl Into<String>) -> Attempt<T> {
    Err(Failure::new(message.into()))
}
