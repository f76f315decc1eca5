//! The search for a fix, through `advise`.

mod fixes;
mod incidents;

use yarnscope_explain::json::{App, State};
use yarnscope_fix::*;
use yarnscope_formats::Options;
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

/// The end of a run that owes nothing to the search.
#[track_caller]
fn run(text: &str) -> State {
    let mut run = yarnscope_player::Run::new(Draft::new(text).load().unwrap(), Options::default());
    run.finish();
    run.final_state()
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

/// Each fix as `key=value` pairs, with the least values and only the last part of each setting's name.
fn offers(advice: &Advice) -> Vec<String> {
    let is_shown = |change: &&Change| !change.name.ends_with("monitor.policies");
    let change = |change: &Change| format!("{}={}", change.name.rsplit('.').next().unwrap(), change.to);
    advice
        .fixes
        .iter()
        .map(|fix| fix.changes.iter().filter(is_shown).map(change).collect::<Vec<_>>().join(" "))
        .collect()
}

#[track_caller]
fn offer<'a>(advice: &'a Advice, wanted: &str) -> &'a Fix {
    let offers = offers(advice);
    &advice.fixes[offers.iter().position(|offer| offer == wanted).unwrap_or_else(|| panic!("{offers:#?}"))]
}
