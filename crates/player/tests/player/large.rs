//! Runs that are too large to replay in one request, or to show on one stage.

use yarnscope_draw::report::Report;
use yarnscope_draw::svg;
use yarnscope_player::{Player, Run};
use yarnscope_view::request::*;
use yarnscope_view::*;

use crate::frames::load;
use crate::run;

const GENERATED: &str = "
seed: 1
until: 10m
generate: {nodes: 100, queues: 40, apps: 60, tasks: 6000, over: 10m, load: [60, 120]}
";

fn player() -> Player {
    let mut player = Player::new(yarnscope_import::load);
    load(&mut player, GENERATED).unwrap();
    player.run(0).unwrap().finish();
    player
}

/// The answer in the end, and how many requests it took.
fn insist<C: Call<Request = Request>>(player: &mut Player, call: C) -> (C::Output, u32) {
    (1..).find_map(|count| Some((player.answer(call.clone().into()).output::<C>().unwrap()?, count))).unwrap()
}

fn frame(run: &mut Run, at: Position, view: &View) -> Frame {
    run.frame(&at, view).unwrap()
}

#[test]
fn a_long_way_is_gone_in_several_requests_and_ends_in_the_same_place() {
    let (mut player, mut straight) = (player(), run(GENERATED));
    let last = straight.progress().steps;
    assert!(last > 18_000, "only {last} steps");
    // In order, so that `straight` never rewinds.
    let steps = [last / 3, last - 700, last - 3, last - 2, last - 1];
    let expected = steps.map(|step| frame(&mut straight, Position::Step(step), &View::default()));
    let mut most = 0;
    for (step, expected) in steps.into_iter().zip(expected).rev() {
        let at = Position::Before { step: step + 1, by: Granularity::Message };
        // A seek that is given up half way must leave no trace.
        player.answer(GetFrame { run: 0, at: Position::Step(step / 2 * (step % 2)), view: View::default() }.into());
        player.run(0).unwrap().frame(&Position::Step(step + 1), &View::default()).unwrap();
        let (reply, requests) = insist(&mut player, GetFrame { run: 0, at, view: View::default() });
        assert_eq!(reply, expected, "step {step}");
        most = most.max(requests);
    }
    assert!(most > 1);
}

#[test]
fn a_time_finds_the_last_step_by_then() {
    let mut run = run(GENERATED);
    for time in [400_000, 123_456, 124_000, 124_001] {
        let step = frame(&mut run, Position::Time(time), &View::default()).step;
        let next = frame(&mut run, Position::Step(step.number + 1), &View::default()).step;
        assert!((step.time_ms..next.time_ms).contains(&time), "{time}");
    }
}

#[test]
fn a_container_is_asked_about_in_several_requests() {
    let (mut player, at) = (player(), Position::Time(500_000));
    let nodes = frame(player.run(0).unwrap(), at.clone(), &View::default()).nodes.items;
    let subject = Subject::Container(nodes.iter().flat_map(|node| &node.containers).next().unwrap().id.clone());
    let (reply, requests) = insist(&mut player, Ask { run: 0, at: at.clone(), subject: subject.clone() });
    let answer = run(GENERATED).ask(&at, &subject).unwrap();
    assert!(requests > 1 && answer.sections.iter().any(|section| section.question == "Why did it go there?"));
    assert_eq!(reply, answer);
}

const BUSY: Position = Position::Time(500_000);

fn filter(filter: Filter) -> View {
    View { filter, ..View::default() }
}

#[test]
fn the_heat_map_agrees_with_the_nodes_in_full() {
    let mut run = run(GENERATED);
    let all = View { nodes: Window { count: 100, ..Window::default() }, ..View::default() };
    let busy = frame(&mut run, BUSY, &all);
    let (heat, nodes) = (busy.heat.as_ref().unwrap(), &busy.nodes.items);
    assert_eq!(heat.groups.iter().map(|group| group.cells.len()).collect::<Vec<_>>(), [40, 40, 20]);
    for (cell, node) in heat.cells().zip(nodes) {
        assert_eq!(i64::from(cell.load.booked), node.booked * 100 / node.capacity);
        assert_eq!(cell.load.flag == NodeFlag::Reserved, node.reservation.is_some());
    }
    assert_eq!(heat.totals.booked, nodes.iter().map(|node| node.booked).sum::<i64>());

    let app = nodes.iter().flat_map(|node| &node.containers).next().unwrap().app;
    let lit = frame(&mut run, BUSY, &View { selected: Some(app), ..all }).heat.unwrap();
    for (cell, node) in lit.cells().zip(nodes) {
        let mut blocks = node.containers.iter().chain(&node.reservation);
        assert_eq!(cell.lit, blocks.any(|block| block.app == app && block.state != BlockState::Exiting));
    }

    let zoomed = frame(&mut run, BUSY, &filter(Filter { node: Some(77), ..Filter::default() }));
    assert_eq!(zoomed.nodes.items, nodes[77..78]);

    let report = Report::new([(&run.overview(), busy)], None);
    let picture = svg::picture(&report, svg::Options::default());
    let picture = roxmltree::Document::parse(&picture).unwrap();
    let squares = picture.descendants().filter_map(|node| node.attribute("d")).map(|data| data.matches('z').count());
    assert_eq!(squares.sum::<usize>(), 100);
}

#[test]
fn a_long_tree_starts_folded_and_a_queue_confines_the_applications() {
    let mut run = run(GENERATED);
    let top = frame(&mut run, BUSY, &View::default());
    assert!(top.queues.items.iter().all(|queue| queue.depth == 0 && queue.folded));
    let chosen = top.queues.items.iter().find(|queue| queue.used > 0).unwrap();
    let view = filter(Filter { toggled: vec![chosen.id], queue: Some(chosen.id), ..Filter::default() });
    let within = frame(&mut run, BUSY, &view);
    let below: Vec<_> = within.queues.items.iter().filter(|queue| queue.depth > 0).collect();
    assert!(!below.is_empty() && below.iter().all(|queue| queue.path.starts_with(&chosen.path)));
    assert!(within.apps.total < top.apps.total);
    assert_eq!(within.apps.items.iter().map(|app| app.used).sum::<i64>(), chosen.used);
}

#[test]
fn a_preview_shows_what_a_replay_to_its_moment_does() {
    let mut player = player();
    let run = player.run(0).unwrap();
    let search = |text: &str| Window { search: text.into(), count: 500, ..Window::default() };
    let views = [
        View::default(),
        filter(Filter { listing: Listing::Waiting, toggled: vec![1], grouping: Grouping::Label, ..Filter::default() }),
        View { apps: search(""), ..filter(Filter { listing: Listing::All, ..Filter::default() }) },
        View { apps: search("p-1"), queues: search("q"), nodes: search("n1"), ..View::default() },
    ];
    let lists = |frame: &Frame| {
        let queues = frame.queues.items.iter().map(|row| QueueRow { used_by: Vec::new(), ideal: None, ..row.clone() });
        let apps = frame.apps.items.iter().map(|row| AppRow { asks: Vec::new(), hang: None, ..row.clone() });
        (frame.queues.total, queues.collect::<Vec<_>>(), frame.apps.total, apps.collect::<Vec<_>>())
    };
    for (asked, kept) in [(0, 0), (123_456, 123_000), (499_700, 500_000), (900_000, 600_000)] {
        for view in &views {
            let (preview, replayed) = (run.preview(asked, view).unwrap(), frame(run, Position::Time(kept), view));
            assert_eq!((preview.time_ms, &preview.heat), (kept, &replayed.heat));
            assert_eq!(lists(&preview), lists(&replayed), "at {kept}");
        }
    }
}

#[test]
fn keeping_previews_changes_nothing_in_the_run() {
    let (mut player, plain) = (player(), run(GENERATED));
    assert_eq!(player.run(0).unwrap().overview(), plain.overview());
}

#[test]
fn a_comparison_of_many_applications_names_the_queues_and_both_who_gains_and_who_loses() {
    let text = "
nodes: [{name: n, count: 4, memory: 16GB}]
queues: {a: {capacity: 20}, b: {capacity: 80}}
apps:
  - {name: A, count: 30, queue: a, tasks: [{count: 60, duration: 20s}]}
  - {name: B, count: 3, every: 1s, queue: b, tasks: [{count: 900, duration: 20s}]}
";
    let (mut left, mut right) =
        (run(text), run(&text.replace("capacity: 20", "capacity: 60").replace("capacity: 80", "capacity: 40")));
    let outcomes = yarnscope_player::compare(&mut left, &mut right, 10).outcomes;
    let changes = |id: &str| -> Vec<_> {
        let rows = outcomes.iter().filter(|row| row.id == id);
        rows.filter_map(|row| Some((row.subject.as_deref()?, row.right.value < row.left.value))).collect()
    };
    assert_eq!(outcomes[0].label, "All waits together");
    assert_eq!(changes("queue-waited"), [("root.a", true), ("root.b", false)]);
    let apps = changes("waited");
    assert!(apps.len() < 30 && apps.iter().all(|&(name, gains)| gains == name.starts_with('A')), "{apps:?}");
    assert_eq!(apps.iter().filter(|(_, gains)| !gains).count(), 3);
}

#[test]
fn idle_hours_cost_no_heartbeats_under_the_fair_scheduler_though_an_application_waits() {
    let run = run("
until: 1h
files: {fair-scheduler.xml: <allocations/>}
nodes: [{name: n, count: 20, memory: 16GB}]
apps: [{name: J, am: {memory: 2GB}, tasks: [{count: 200, memory: 3GB, duration: 2h}]}]
");
    assert_eq!(run.frontier().waiting_apps().count(), 1);
    // The update thread takes 7,200 steps, and the nodes send 72,000 heartbeats.
    assert!(run.frontier().steps() < 10_000, "{}", run.frontier().steps());
}
