use yarnscope_view::*;

use super::*;

const GB: i64 = 1024;

fn block(app: u32, serial: u32, size: i64, state: BlockState) -> Block {
    let app_name = format!("J{}", app + 1);
    Block {
        id: format!("{app_name}#{serial}"),
        app,
        app_name,
        is_am: serial == 1,
        size: size * GB,
        state,
        due_ms: None,
        renewals: 0,
    }
}

fn node(id: u32, containers: Vec<Block>) -> NodeRow {
    let booked = containers.iter().map(|block| block.size).sum();
    let (name, processes) = (format!("n{}", id + 1), containers.clone());
    NodeRow { id, name, capacity: 8 * GB, booked, running: booked, containers, processes, ..NodeRow::default() }
}

fn page<T>(items: Vec<T>) -> Page<T> {
    Page { first: 0, total: items.len() as u32, items }
}

/// J1 runs on two nodes, and J2 asks for 3 GB.
pub fn frame() -> Frame {
    let running = |serial, size| block(0, serial, size, BlockState::Running);
    let queue = |id, path: &str, used: i64| QueueRow {
        id,
        path: path.into(),
        leaf: true,
        summary: format!("{used} GB"),
        total: 16 * GB,
        used: used * GB,
        used_by: vec![Share { app: id, amount: used * GB }],
        guarantee: 8 * GB,
        maximum: 16 * GB,
        ..QueueRow::default()
    };
    let ask = AskRow {
        priority: 1,
        is_am: false,
        size: 3 * GB,
        size_text: "3 GB".into(),
        outstanding: 1,
        client: None,
        needed: None,
    };
    let app = |id, asks| AppRow {
        id,
        name: format!("J{}", id + 1),
        queue: Some(id),
        state: AppState::Running,
        asks,
        ..AppRow::default()
    };
    Frame {
        step: Step { number: 1, headline: "J2 asks for 3 GB.".into(), ..Step::default() },
        resource: ResourceKind { index: 0, name: "memory-mb".into(), label: "Memory".into() },
        queues: page(vec![queue(0, "root.etl", 10), queue(1, "root.adhoc", 0)]),
        apps: page(vec![app(0, Vec::new()), app(1, vec![ask])]),
        nodes: page(vec![node(0, vec![running(1, 2), running(2, 4)]), node(1, vec![running(3, 4)])]),
        ..Frame::default()
    }
}

/// The step after [`frame`]: the scan passes n1, and J2's container goes to n2.
pub fn allocation() -> Frame {
    let mut frame = frame();
    frame.step =
        Step { number: 2, kind: StepKind::Allocate, headline: "J2 gets 3 GB on n2.".into(), ..Step::default() };
    frame.nodes.items[1].containers.push(block(1, 2, 3, BlockState::NotLaunched));
    frame.scan = vec![
        Candidate { node: 0, verdict: Verdict::Skipped, text: "2 GB free, needs 3 GB".into() },
        Candidate { node: 1, verdict: Verdict::Allocated, text: "4 GB free".into() },
    ];
    let (from, to, container) = (Party::ResourceManager, Party::Node(1), Some("J2#2".into()));
    frame.motions =
        vec![Motion { kind: MotionKind::Allocate, from, to, app: Some(1), container, label: "3 GB".into() }];
    frame
}

pub fn report(frame: Frame) -> report::Report {
    report::Report::new([(&Overview::default(), frame)], None)
}

fn scene(frame: &Frame) -> Scene {
    stage(frame, StageOptions::default())
}

fn rect(scene: &Scene, key: &str) -> Rect {
    scene.item(key).unwrap_or_else(|| panic!("no {key}")).rect
}

fn animated<'a>(transition: &'a Transition, key: &str) -> &'a AnimatedItem {
    transition.items.iter().find(|animated| animated.item.key == key).unwrap()
}

#[test]
fn a_block_is_as_wide_as_its_size_and_splits_only_while_the_machine_differs() {
    let (mut frame, whole) = (frame(), scene(&frame()));
    let (am, task) = (rect(&whole, "book:J1#1"), rect(&whole, "book:J1#2"));
    assert!((2 * (am.width + 2) - (task.width + 2)).abs() <= 2);
    assert!(whole.item("run:J1#2").is_none() && whole.item("node:0:processes").is_none());

    frame.nodes.items[0].containers[1].state = BlockState::Exiting;
    let split = scene(&frame);
    let (booking, process) = (rect(&split, "book:J1#2"), rect(&split, "run:J1#2"));
    assert!(task.holds(booking) && task.holds(process) && booking.bottom() < process.y);
    assert!(["book:J1#1", "node:0", "node:1"].iter().all(|key| rect(&split, key) == rect(&whole, key)));
}

#[test]
fn an_exit_is_reported_and_its_room_is_freed_before_the_next_container_comes() {
    let mut next = allocation();
    let gone = next.nodes.items[1].containers.remove(0);
    next.nodes.items[1].processes.clear();
    let (kind, from, to) = (MotionKind::Confirmation, Party::Node(1), Party::ResourceManager);
    next.motions.insert(0, Motion { kind, from, to, app: Some(0), container: Some(gone.id), label: "exited".into() });
    let transition = Transition::forwards(&scene(&frame()), &scene(&next));
    let seen = |key| {
        let frames = &animated(&transition, key).keyframes;
        let first = frames.iter().position(|frame| frame.visible).unwrap();
        let last = frames.iter().rposition(|frame| frame.visible).unwrap();
        (frames[first].at_ms, frames[last].at_ms)
    };
    let (report, old, new) = (seen("message:2:0"), seen("book:J1#3"), seen("book:J2#2"));
    assert!(report.1 <= old.1 && old.1 + 180 < new.0, "{report:?} {old:?} {new:?}");
    assert!(animated(&transition, "message:2:0").leaving, "a message that has arrived covers nothing");
}

#[test]
fn names_stay_text_in_every_markup() {
    const HOSTILE: &str = "a|b\n[x]{code}<i>;#1";
    let mut frame = frame();
    frame.step.headline = HOSTILE.into();
    let text = |markup| report(frame.clone()).text(markup, None);
    assert!(text(report::Markup::Markdown).contains(r"a\|b \[x\]\{code\}\<i\>;#1"));
    assert!(text(report::Markup::Jira).contains("a&#124;b &#91;x&#93;&#123;code&#125;&#60;i&#62;;#1"));
    let sequence = Sequence { lanes: vec![(Party::App(0), HOSTILE.into())], rows: Vec::new() };
    assert_eq!(
        report::mermaid(&sequence).lines().nth(1).unwrap().trim(),
        "participant A0 as a|b [x]#123;code#125;#60;i#62;#59;#35;1"
    );
}

#[test]
fn what_runs_off_the_books_overflows_the_node() {
    let mut frame = frame();
    let node = &mut frame.nodes.items[0];
    node.processes.push(block(1, 2, 4, BlockState::Exiting));
    node.overflow = 2 * GB;
    let scene = scene(&frame);
    let (track, process) = (rect(&scene, "node:0:processes"), rect(&scene, "run:J2#2"));
    assert!(process.x < track.right() && track.right() < process.right());
    assert!(process.right() < rect(&scene, "node:0").right());
    assert!((rect(&scene, "node:0:overflow").x - track.right()).abs() <= 3);
}

#[test]
fn keys_are_unique_and_everything_stays_inside_at_any_width() {
    let mut frame = allocation();
    frame.apps.items[1].name = "a very long name ".repeat(20);
    frame.nodes.items[0].name = "worker-0001.rack-17.datacentre.example.com".into();
    frame.nodes.items[0].reservation = Some(block(1, 3, 3, BlockState::Reserved));
    frame.nodes.items.extend((2..9).map(|id| NodeRow { capacity: i64::from(id - 2) << 50, ..node(id, Vec::new()) }));
    for width in (300..1800).step_by(37) {
        let scene = stage(&frame, StageOptions { width, ..StageOptions::default() });
        for (index, Item { key, rect, shapes, .. }) in scene.items.iter().enumerate() {
            assert!(
                rect.x >= 0 && rect.right() <= width && rect.y >= 0 && rect.bottom() <= scene.height,
                "{key} at {width}"
            );
            assert!(scene.items[..index].iter().all(|other| other.key != *key), "{key} twice");
            for shape in shapes {
                assert!(
                    !matches!(shape, Shape::Text { text, .. } if text::width(text, 11) > width / 2 + 40),
                    "{key} at {width}"
                );
            }
        }
    }
}

#[test]
fn verdicts_come_in_order_and_then_the_container_flies_from_the_resource_manager() {
    let (before, after) = (scene(&frame()), scene(&allocation()));
    let timing = |key| after.item(key).unwrap().timing.unwrap();
    assert!(timing("verdict:2:0").end <= timing("verdict:2:1").start);
    assert!(timing("verdict:2:1").end <= timing("book:J2#2").start);
    let transition = Transition::forwards(&before, &after);
    let [first, .., last] = animated(&transition, "book:J2#2").keyframes[..] else { panic!("it stands still") };
    assert_eq!((first.rect, first.visible), (first.rect.centred_on(rect(&after, "rm")), false));
    assert_eq!((last.rect, last.visible, last.at_ms), (rect(&after, "book:J2#2"), true, motion_ms(&allocation())));
    assert_eq!(animated(&transition, "book:J1#3").keyframes, []);
}

#[test]
fn going_back_retraces_the_flight_and_ends_in_the_earlier_scene() {
    let (before, after) = (scene(&frame()), scene(&allocation()));
    let (forwards, backwards) = (Transition::forwards(&before, &after), Transition::backwards(&before, &after));
    let path =
        |transition| animated(transition, "book:J2#2").keyframes.iter().map(|frame| frame.rect).collect::<Vec<_>>();
    assert!(path(&forwards).iter().eq(path(&backwards).iter().rev()));
    let staying: Vec<_> =
        backwards.items.iter().filter(|animated| !animated.leaving).map(|animated| &animated.item).collect();
    assert_eq!(staying.len(), before.items.len());
    assert!(staying.iter().all(|item| before.items.contains(item)));
}

#[test]
fn keyframes_stay_in_order_however_much_happens_in_a_step() {
    let mut busy = allocation();
    let kinds = [MotionKind::KillOrder, MotionKind::Confirmation, MotionKind::Allocate];
    busy.motions = (0..3000).map(|index| Motion { kind: kinds[index % 3], ..busy.motions[0].clone() }).collect();
    let transition = Transition::forwards(&scene(&frame()), &scene(&busy));
    assert!(transition.duration_ms < 6000);
    assert!(transition.items.iter().all(|animated| animated.keyframes.is_sorted_by_key(|frame| frame.at_ms)));
}

#[test]
fn the_timeline_shortens_a_long_silence_and_finds_each_moment_again() {
    let run = Overview { times_ms: vec![0, 1000, 2000, 3000, 4000], ..Overview::default() };
    let scale = TimeScale::new(&[&run], 0, 1_800_000, 1000);
    assert!(scale.x(4000) > 150);
    assert_eq!((scale.time(-50), scale.time(5000)), (0, 1_800_000));
    assert!(run.times_ms.iter().all(|&time| scale.time(scale.x(time) + 2) == time));
}

#[test]
fn the_state_diagram_lights_the_state_and_the_way_there() {
    let (state, from) = (ContainerState::Killed, Some(ContainerState::Allocated));
    let diagram = state_diagram(&Lifecycle { container: "J1#2".into(), app: 0, state, from, invalid_event: None }, 264);
    let lit: Vec<_> =
        diagram.items.iter().filter(|item| !item.colour.is_empty()).map(|item| item.key.as_str()).collect();
    assert_eq!(lit, ["ALLOCATED>KILLED", "KILLED"]);
}
