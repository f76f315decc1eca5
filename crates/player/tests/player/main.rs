//! Tests through the player's and the run's public methods.

mod ask;
mod captions;
mod compare;
mod events;
mod expectations;
mod frames;
mod large;
mod lessons;
mod messages;
mod reasons;
mod recordings;
mod replies;
mod scenarios;
mod sequence;
mod stories;

use yarnscope_formats::{Options, Source};
use yarnscope_player::Run;
use yarnscope_view::{Answer, Position, Subject};

/// A full node, a newcomer's queue that is owed half of it, and a preemption monitor in a hurry.
const PREEMPTION: &str = "
until: 30s
nodes: [{name: n1, memory: 8GB}]
queues:
  a: {capacity: 50, user-limit-factor: 2}
  b: {capacity: 50}
conf:
  yarn.resourcemanager.scheduler.monitor.enable: true
  yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 1
  yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor: 1
apps:
  - {name: hog, queue: a, tasks: [{count: 7, held: 7}]}
  - {name: late, queue: b, at: 1.5s, am: {memory: 2GB}}
notes:
  - {id: marked, text: Marked., on: {event: marked}}
  - {id: lull, text: Nothing happens., at: 10s}
";

/// Two AMs of 2 GB, and an AM limit of 3 GB.
const AM_LIMIT: &str = "
nodes: [{name: n, count: 3, memory: 8GB}]
apps:
  - {name: first, am: {memory: 2GB}, tasks: [{count: 2, duration: 60s}]}
  - {name: second, at: 5s, am: {memory: 1500MB, vcores: 2}, tasks: [{count: 1, duration: 10s}]}
";

fn run(yaml: &str) -> Run {
    run_with(yaml, Options::default())
}

fn run_with(yaml: &str, options: Options) -> Run {
    run_all(&[yaml], options)
}

fn run_all(texts: &[&str], options: Options) -> Run {
    let sources: Vec<_> = texts.iter().map(|&text| Source::new("test.yaml", text)).collect();
    let loaded = yarnscope_import::load(&sources, &options).unwrap_or_else(|error| panic!("{error}"));
    let mut run = Run::new(loaded, options);
    run.finish();
    run
}

/// What `why` answers when it is told neither the application nor the moment.
fn why(run: &mut Run) -> Answer {
    let (app, time) = run.most_in_need(None).expect("an application waits");
    run.ask(&Position::Time(time), &Subject::App(app)).unwrap()
}

#[track_caller]
fn assert_wait(answer: &Answer, reason: &str, words: &[&str]) {
    let wait = answer.wait.as_ref().expect("it waits");
    let lines = answer.sections.iter().flat_map(|section| &section.lines);
    let all = [&wait.message, &wait.next.text].into_iter().chain(&wait.properties).chain(lines);
    let all = all.cloned().collect::<Vec<_>>().join("\n");
    assert_eq!(wait.reason, reason, "{all}");
    words.iter().for_each(|words| assert!(all.contains(words), "no \"{words}\" in:\n{all}"));
}

fn setting(property: &str, value: &str) -> Options {
    Options { set: vec![(property.into(), value.into())], ..Options::default() }
}
