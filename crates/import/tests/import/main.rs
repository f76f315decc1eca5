//! Every test goes through `load` or `check`.

mod conf_files;
mod fair;
mod forms;
mod fuzz;
mod hadoop;
mod precedence;
mod replies;
mod traces;

use yarnscope_core::config::QueueConfig;
use yarnscope_formats::{Diagnostic, LoadError, Loaded, Options, Severity, Source};
use yarnscope_import::load;

/// Named `1`, `2` and so on, which says nothing of their kind.
fn sources(texts: &[&str]) -> Vec<Source> {
    texts.iter().zip(1..).map(|(text, number)| Source::new(number.to_string(), *text)).collect()
}

#[track_caller]
fn loaded(texts: &[&str]) -> Loaded {
    load(&sources(texts), &Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn failed(texts: &[&str]) -> LoadError {
    load(&sources(texts), &Options::default()).map(|loaded| loaded.text).expect_err("it should not load")
}

/// Gives the line of the finding.
#[track_caller]
fn finding(diagnostics: &[Diagnostic], severity: Severity, words: &str) -> u32 {
    let found = diagnostics.iter().find(|found| found.severity == severity && found.message.contains(words));
    found.unwrap_or_else(|| panic!("no {severity:?} with {words:?} in {diagnostics:#?}")).location.line
}

/// By its path below root.
#[track_caller]
fn queue<'a>(loaded: &'a Loaded, path: &str) -> &'a QueueConfig {
    loaded.scenario.config.capacity().unwrap().root.find(&format!("root.{path}")).unwrap()
}

macro_rules! sample {
    ($name:literal) => {
        include_str!(concat!("samples/", $name))
    };
}
use sample;
