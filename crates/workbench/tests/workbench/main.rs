//! The workbench, through its requests.

mod edits;
mod exports;
mod interventions;
mod logs;
mod mangled;
mod opening;
mod refreshes;
mod sharing;
mod stored;
mod templates;

use yarnscope_explain::json::{App, State};
use yarnscope_formats::{Options, Source};
use yarnscope_view::File;
use yarnscope_workbench::*;

const AM_PERCENT: &str = "yarn.scheduler.capacity.root.default.maximum-am-resource-percent";
const HOSTILE: &str = "=<img src=x onerror=\"a('b')\"> & ]]> | [x](y): #{z}, *é\\";

const MONITOR: &str = "yarn.resourcemanager.scheduler.monitor.enable";
const POLICIES: &str = "yarn.resourcemanager.scheduler.monitor.policies";

/// A real cluster, where `borrower` holds what `owner` is guaranteed, and more than its own limit.
const SNAPSHOT: &str = "until: 5m
snapshot: {from: [settings, scheduler, nodes, apps]}
nodes: [{name: n, count: 2, memory: 16GB}]
queues: {a: {capacity: 25}, b: {capacity: 75}}
apps:
  - {name: borrower, queue: a, user: al, running: true, tasks: [{count: 34, held: 30}]}
  - {name: owner, queue: b, user: bo, running: true, tasks: [{count: 4, memory: 2GB}]}
";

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
    let mut run = yarnscope_player::Run::new(
        yarnscope_import::load(&[Source::new("test.yaml", text)], &options).unwrap(),
        options,
    );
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
