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
use yarnscope_explain::view::{Failure, Problem};
use yarnscope_formats::{LoadError, Loaded, Options, Source};

/// What diagnostics call a draft.
pub const DRAFT_NAME: &str = "scenario.yaml";

pub fn handle(request: Request) -> Reply {
    let reply = match request {
        Request::Open { story, files } => open(story.as_deref(), &files).map(Reply::Text),
        Request::Review { files } => Ok(Reply::Review(review(&files))),
        Request::Reconfigure { draft, files } => reconfigure(&draft, &files).map(Reply::Text),
        Request::TryRefresh { draft, files } => try_refresh(&draft, &files).map(Reply::Verdict),
        Request::Form { draft } => form(&draft).map(|form| Reply::Form(Box::new(form))),
        Request::Edit { draft, edits } => edit(&draft, &edits).map(Reply::Text),
        Request::Cost { draft, job } => cost(&draft, &job).map(Reply::Cost),
        Request::Check { draft } => Ok(Reply::Problems(check(&draft))),
        Request::Complete { before } => Ok(Reply::Completions(complete(&before))),
        Request::Fix { draft, goal } => advise(&draft, &goal).map(|advice| Reply::Advice(Box::new(advice))),
        Request::Export { files, draft } => export(&files, &draft).map(Reply::Exported),
        Request::Report { advice, fix, format } => report(&advice, fix, format).map(Reply::Text),
        Request::Share { draft, anonymise } => share(&draft, anonymise).map(Reply::Text),
        Request::Results { draft, format } => results(&draft, format).map(Reply::Text),
    };
    reply.unwrap_or_else(Reply::Failed)
}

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
        yarnscope_formats::load(&[Source::new(DRAFT_NAME, self.text.as_str())], &self.options())
    }

    fn with_text(&self, text: String) -> Self {
        Self { text, variant: self.variant.clone() }
    }
}

type Attempt<T = ()> = Result<T, Failure>;

fn refuse<T>(message: impl Into<String>) -> Attempt<T> {
    Err(Failure::new(message.into()))
}
