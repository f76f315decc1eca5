//! Controls, challenges and plots. The lessons' own `expect` lines run with those of the other stories.

use yarnscope_draw::{motion_ms, reading_ms};
use yarnscope_formats::{Claim, Options};
use yarnscope_player::Player;
use yarnscope_stories::LESSONS;
use yarnscope_view::{File, Position, Source, View};

use crate::{run, run_with};

const SCENARIO: &str = "until: 9s
nodes: [{name: n1, memory: 8GB}, {name: n2, memory: 4GB}]
queues: {a: {capacity: 50}, b: {capacity: 30}, c: {capacity: 20}}
conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 1}
apps: [{name: J, queue: a, tasks: [{count: 2, memory: 1GB}]}]
notes: [{id: one, at: 2s, text: Words.}]
";

fn with_control(control: &str, position: u64) -> yarnscope_player::Run {
    let options = Options { controls: vec![("x".into(), position)], ..Options::default() };
    run_with(&format!("{SCENARIO}controls: {{x: {{label: X, {control}}}}}"), options)
}

#[test]
fn each_lesson_starts_unsolved_has_a_solution_and_a_wrong_one_and_leads_on() {
    for lesson in LESSONS {
        let run = run(lesson.yaml);
        let lines = &run.loaded().expectations;
        for (is_moved, is_solved) in [(false, false), (true, true), (true, false)] {
            let is_it = |line: &yarnscope_formats::Expectation| {
                line.claim == Claim::Solved(is_solved) && line.with.is_empty() != is_moved
            };
            assert!(lines.iter().any(is_it), "{} {is_moved} {is_solved}", lesson.id);
        }
        let parts = &run.loaded().lesson;
        assert!(parts.guess.is_some() && !parts.next.is_empty(), "{}", lesson.id);
        assert!(parts.next.iter().all(|(_, id)| yarnscope_stories::find(id).is_some()), "{}", lesson.id);
    }
}

#[test]
fn a_lesson_plays_in_well_under_a_minute() {
    let seconds = LESSONS.iter().map(|lesson| {
        let mut run = run(lesson.yaml);
        let frames = (1..=run.progress().steps).map(|step| run.frame(&Position::Step(step), &View::default()).unwrap());
        (lesson.id, frames.map(|frame| motion_ms(&frame) + reading_ms(&frame.step)).sum::<u32>() / 1000)
    });
    let seconds = Vec::from_iter(seconds);
    assert!(seconds.iter().all(|&(_, seconds)| seconds <= 50), "{seconds:?}");
}

#[test]
fn a_path_reaches_keys_with_dots_and_items_by_name_by_place_or_alone() {
    for path in ["apps.J.tasks.1.memory", "apps.1.tasks.memory", "apps.tasks.memory"] {
        let end = with_control(&format!("slider: {path}, values: [1GB, 2GB]"), 1).final_state();
        assert_eq!(end.apps[0].used["memory-mb"], 5120, "{path}");
    }
    let limit = "choice: conf.yarn.scheduler.capacity.maximum-am-resource-percent, values: [0.5, 1]";
    let limits = [0, 1]
        .map(|position| with_control(limit, position).final_state().queues[1].am_limit.clone().unwrap()["memory-mb"]);
    assert!(limits[0] < limits[1]);
}

#[test]
fn siblings_share_what_a_capacity_leaves_and_the_notes_go() {
    let run = with_control("slider: queues.a.capacity, values: [50, 75]", 1);
    let guarantees: Vec<_> = run.final_state().queues[1..].iter().map(|queue| queue.guarantee["memory-mb"]).collect();
    assert_eq!((guarantees, run.overview().notes, run.overview().problems), (vec![9216, 1843, 1228], vec![], vec![]));
}

#[test]
fn a_button_is_an_event_at_its_time() {
    let end = with_control("button: {kill-app: J}", 4200).final_state();
    assert_eq!((&*end.apps[0].state, end.apps[0].finished_ms), ("KILLED", Some(4200)));
}

#[test]
fn a_mistake_is_named_at_its_line() {
    for (part, words) in [
        ("controls: {x: {label: X, slider: nodes.memory, values: [4GB, 8GB]}}", "lacks \"memory\""),
        ("controls: {x: {label: X, slider: queues.a.capacty, values: [1, 50]}}", "capacity"),
        ("controls: {x: {label: X, slider: nodes.n1.memory, values: [4GB, 6GB]}}", "`values` must hold"),
        ("controls: {x: {label: X, slider: until}}", "at least two"),
        ("controls: {x: {label: X}}", "takes one of"),
        ("controls: {'a;b': {label: X, button: {kill-app: J}}}", "only letters"),
        ("guess: {at: 1s, question: Q, options: [A, B], answer: C}", "one of `options`"),
        ("challenge: {goal: G, checks: [{app: J, containers: 1}]}", "needs `text`"),
        ("expect: [{with: {x: 1}, solved: true}]", "no control"),
    ] {
        let source = yarnscope_formats::Source::new("test.yaml", format!("{SCENARIO}{part}"));
        let error = yarnscope_formats::load(&[source], &Options::default()).unwrap_err().to_string();
        assert!(error.contains("test.yaml:7") && error.contains(&words.replace('"', "`")), "{error}");
    }
}

#[test]
fn a_failed_check_gives_the_reason_for_the_wait_and_a_plot_has_a_bar_for_each_value() {
    let lesson = |id: &str| {
        let mut player = Player::new(yarnscope_formats::load);
        let run = player.load(0, Source { story: Some(id.into()), ..Source::default() }).unwrap();
        run.finish();
        run.overview().lesson
    };
    let (hint, address) = lesson("lesson-limits").checks[0].hint.clone().unwrap();
    assert!(hint.contains("AM") && hint.contains("4 GB") && address == "5000ms;app=2", "{hint} {address}");
    assert_eq!(lesson("lesson-queues").checks[1].hint.clone().unwrap().0, "It holds 4 containers.");
    let bars = lesson("lesson-release").controls[0].plot.clone().unwrap().bars;
    assert_eq!(Vec::from_iter(bars.iter().map(|bar| bar.0)), [4000, 5000, 6000, 7000, 9000]);
}

#[test]
fn a_story_takes_a_writers_own_notes() {
    let own = |text: &str| {
        let files = vec![File { name: "own.yaml".into(), text: text.into() }];
        let mut player = Player::new(yarnscope_formats::load);
        let run = player.load(0, Source { story: Some("yarn-4148".into()), files, ..Source::default() })?;
        run.finish();
        Ok::<_, yarnscope_view::Failure>(run.overview())
    };
    let overview = own("notes:\n  - {id: mine, at: 6s, text: Mine.}\n").unwrap();
    assert_eq!((overview.notes.len(), &*overview.notes[0].text, overview.variants.len()), (1, "Mine.", 4));
    assert!(own("title: T\nnotes: [{id: mine, txt: Mine.}]").unwrap_err().to_string().contains("own.yaml:2"));
}
