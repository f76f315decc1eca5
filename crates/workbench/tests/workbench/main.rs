//! The workbench, through its requests.

mod bringing;
mod edits;
mod exports;
mod fixes;
mod keeping;
mod mangled;
mod reports;
mod stored;

use yarnscope_explain::json::{App, State};
use yarnscope_explain::view::File;
use yarnscope_formats::{Options, Source};
use yarnscope_workbench::*;

const AM_PERCENT: &str = "yarn.scheduler.capacity.root.default.maximum-am-resource-percent";
const HOSTILE: &str = "=<img src=x onerror=\"a('b')\"> & ]]> | [x](y): #{z}, *é\\";

fn file(name: &str, text: &str) -> File {
    File { name: name.into(), text: text.into() }
}

fn set(property: &str, value: &str) -> Edit {
    Edit::Set { property: property.into(), value: Some(value.into()) }
}

#[track_caller]
fn edited(text: &str, edits: &[Edit]) -> String {
    edit(&Draft::new(text), edits).unwrap()
}

/// The end of a run that owes nothing to the workbench.
#[track_caller]
fn run_variant(text: &str, variant: Option<String>) -> State {
    let options = Options { variant, ..Options::default() };
    let mut run = yarnscope_explain::Run::load(&[Source::new("test.yaml", text)], options).unwrap();
    run.finish();
    run.final_state()
}

#[track_caller]
fn run(text: &str) -> State {
    run_variant(text, None)
}

#[track_caller]
fn app(text: &str, name: &str) -> App {
    run(text).apps.into_iter().find(|app| app.name == name).unwrap()
}

#[track_caller]
fn advice(text: &str, app: &str) -> Advice {
    advise(&Draft::new(text), &Goal { app: Some(app.into()), ..Goal::default() }).unwrap()
}

fn cause(advice: &Advice) -> &str {
    advice.cause.as_ref().map_or("", |cause| &cause.reason)
}

/// Each fix as `key=value` pairs, with only the last part of each setting's name.
fn offers(advice: &Advice) -> Vec<String> {
    let change = |change: &Change| format!("{}={}", change.name.rsplit('.').next().unwrap(), change.to);
    advice.fixes.iter().map(|fix| fix.changes.iter().map(change).collect::<Vec<_>>().join(" ")).collect()
}

#[track_caller]
fn offer<'a>(advice: &'a Advice, wanted: &str) -> &'a Fix {
    let offers = offers(advice);
    &advice.fixes[offers.iter().position(|offer| offer == wanted).unwrap_or_else(|| panic!("{offers:#?}"))]
}
