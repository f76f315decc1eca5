use yarnscope_player::{Player, Run};
use yarnscope_view::request::*;
use yarnscope_view::*;

use crate::{PREEMPTION, run};

/// Several hundred steps, so that seeking crosses marks and checkpoints.
const BUSY: &str = "
seed: 7
nodes: [{name: n, count: 3, memory: 4GB}]
conf: {yarn.scheduler.capacity.maximum-am-resource-percent: 0.2}
apps: [{name: J, count: 6, every: 3s, tasks: [{count: 10, memory: 2GB, duration: 4s}]}]
";

fn frame(run: &mut Run, at: Position) -> Frame {
    run.frame(&at, &View::default()).unwrap()
}

pub fn load(player: &mut Player, yaml: &str) -> Result<Overview, Failure> {
    let files = vec![File { name: "test.yaml".into(), text: yaml.into() }];
    player.call(Load { run: 0, source: Source { files, ..Source::default() } })
}

#[test]
fn a_frame_is_the_same_however_it_is_reached() {
    let mut run = run(BUSY);
    let last = run.progress().steps;
    assert!(last > 256, "only {last} steps");
    let forward: Vec<_> = (0..=last).map(|number| frame(&mut run, Position::Step(number))).collect();
    for number in (0..=last).rev().step_by(37).chain([128, 127, 129, 256, 1, 0, last]) {
        assert_eq!(frame(&mut run, Position::Step(number)), forward[number as usize]);
    }
    for time in [40_000, 3_000, 0, 21_500] {
        let expected = forward.iter().rfind(|frame| frame.step.time_ms <= time).unwrap();
        assert_eq!(frame(&mut run, Position::Time(time)), Frame { time_ms: time, ..expected.clone() });
    }
}

#[test]
fn listing_events_costs_a_frame_none_of_its_reasons() {
    let (mut listed, mut plain) = (run(PREEMPTION), run(PREEMPTION));
    for number in 1..=plain.progress().steps {
        let expected = frame(&mut plain, Position::Step(number));
        // This leaves the cursor at the first step that has an event at that time.
        listed.each_event(expected.time_ms, expected.time_ms, &mut |_| std::ops::ControlFlow::Break(()));
        assert_eq!(frame(&mut listed, Position::Step(number)), expected);
    }
}

#[test]
fn stepping_back_retraces_stepping_forward() {
    let mut run = run(BUSY);
    let last = run.progress().steps;
    for (by, follow) in [(Granularity::KeyMoment, None), (Granularity::Decision, Some(5))] {
        let view = View { follow, ..View::default() };
        let mut go = |at| run.frame(&at, &view).unwrap().step.number;
        let stops: Vec<_> =
            std::iter::successors(Some(0), |&step| (step < last).then(|| go(Position::After { step, by }))).collect();
        assert!((5..last as usize / 2).contains(&stops.len()), "{} stops", stops.len());
        for pair in stops.windows(2).step_by(3) {
            assert_eq!(go(Position::Before { step: pair[1], by }), pair[0]);
        }
    }
}

#[test]
fn a_run_simulated_in_slices_is_the_same_run() {
    let mut player = Player::new(yarnscope_import::load);
    load(&mut player, BUSY).unwrap();
    let mut slices = 0;
    while player.call(Advance { run: 0, work: 25 }).unwrap().stopped.is_none() {
        assert!(player.call(GetFrame { run: 0, at: Position::End, view: View::default() }).unwrap().last);
        slices += 1;
    }
    let mut whole = run(BUSY);
    assert!(slices > 10);
    assert_eq!(player.call(GetOverview { run: 0 }), Ok(whole.overview()));
    assert_eq!(frame(player.run(0).unwrap(), Position::End), frame(&mut whole, Position::End));
}

#[test]
fn a_failed_load_keeps_the_run() {
    let mut player = Player::new(yarnscope_import::load);
    let loaded = load(&mut player, BUSY);
    let failure = load(&mut player, "nodes: []\nappz: []").unwrap_err();
    assert!(failure.problems.iter().any(|problem| problem.line == Some(2)));
    assert_eq!(player.call(GetOverview { run: 0 }), loaded);
}

#[test]
fn a_preemption_shows_its_countdown_its_exit_and_its_end() {
    let mut run = run(PREEMPTION);
    let states =
        |frame: &Frame, state| frame.nodes.items[0].containers.iter().filter(|block| block.state == state).count();

    let marked = frame(&mut run, Position::Note("marked".into()));
    let line = |fate| Vec::from_iter(marked.victims.iter().filter(|it| it.fate == fate).map(|it| &*it.block.id));
    assert_eq!(line(Fate::Chosen), ["hog#8", "hog#7"]);
    assert_eq!(line(Fate::NotNeeded), ["hog#6", "hog#5", "hog#4", "hog#3", "hog#2"]);
    assert_eq!(line(Fate::Protected), ["hog#1"]);
    assert_eq!(marked.nodes.items[0].containers[7].due_ms, Some(18_000));
    assert_eq!(marked.queues.items.iter().map(|queue| queue.ideal).collect::<Vec<_>>(), [Some(6144), Some(2048)]);

    let killed = frame(&mut run, Position::Time(19_000));
    assert_eq!((states(&killed, BlockState::Exiting), killed.queues.items[0].used), (2, 6144));

    let granted = run
        .frame(&Position::Time(10_000), &View { selected: Some(1), ..View::default() })
        .unwrap()
        .wait
        .unwrap()
        .next
        .step;
    let granted = frame(&mut run, Position::Step(granted.unwrap()));
    assert_eq!((granted.time_ms, granted.step.kind), (20_000, StepKind::Allocate));
    let flight = granted.motions.iter().find(|motion| motion.kind == MotionKind::Allocate).unwrap();
    assert_eq!(flight.container.as_ref(), Some(&granted.nodes.items[0].containers[6].id));
}

#[test]
fn a_note_on_a_quiet_moment_gets_its_own_step() {
    let step = frame(&mut run(PREEMPTION), Position::Note("lull".into())).step;
    assert_eq!((step.kind, step.time_ms, step.notes.len()), (StepKind::Note, 10_000, 1));
}

#[test]
fn a_frame_holds_only_its_window() {
    let mut run = run("{nodes: [{name: n, count: 500, memory: 8GB}], apps: [{name: J}], until: 2s}");
    let nodes = Window { first: 100, count: 3, search: String::new() };
    let view = View { nodes, selected: Some(99), resource: Some(9), container: Some("x#y".into()), ..View::default() };
    let nodes = run.frame(&Position::End, &view).unwrap().nodes;
    assert_eq!(nodes.total, 500);
    assert_eq!(nodes.items.iter().map(|node| &*node.name).collect::<Vec<_>>(), ["n101", "n102", "n103"]);
}
