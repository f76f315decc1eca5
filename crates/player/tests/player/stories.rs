//! Every step of every story and variant, as a reader sees it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use yarnscope_draw::{Handle, Layer, Rect, Scene, Shape, StageOptions, Transition, handles, stage, text};
use yarnscope_formats::Options;
use yarnscope_player::{Run, compare};
use yarnscope_view::units::amount;
use yarnscope_view::{Frame, NodeRow, Position, StepKind, View};

use crate::run_with;

fn story(id: &str, variant: &str) -> Run {
    let variant = Some(variant.to_owned()).filter(|name| !name.is_empty());
    run_with(yarnscope_stories::find(id).unwrap().yaml, Options { variant, ..Options::default() })
}

fn variants(id: &str) -> Vec<String> {
    let named = story(id, "").overview().variants.into_iter().map(|variant| variant.name);
    [String::new()].into_iter().chain(named).collect()
}

fn small_stories() -> impl Iterator<Item = &'static str> {
    yarnscope_stories::listed().map(|story| story.id).filter(|&id| id != "large-day")
}

static FRAMES: LazyLock<Vec<(String, Vec<Frame>)>> = LazyLock::new(|| {
    let frames = |id, variant: String| {
        let mut run = story(id, &variant);
        let frames = (0..=run.progress().steps).map(|step| run.frame(&Position::Step(step), &View::default()).unwrap());
        (format!("{id} {variant}"), frames.collect())
    };
    small_stories().flat_map(|id| variants(id).into_iter().map(move |variant| frames(id, variant))).collect()
});

/// `faults` is given each frame and the one before it.
#[track_caller]
fn assert_no_step_has(mut faults: impl FnMut(&Frame, &Frame) -> Vec<String>) {
    let mut found = Vec::new();
    for (name, frames) in FRAMES.iter() {
        for (index, frame) in frames.iter().enumerate() {
            let faults = faults(&frames[index.saturating_sub(1)], frame);
            found.extend(faults.into_iter().map(|fault| format!("{fault}: {name}, step {index}")));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// Where the letters of each label are, once the step's motion is over.
fn labels(scene: &Scene) -> Vec<(String, Rect)> {
    let mut labels = Vec::new();
    for item in scene.items.iter().filter(|item| item.layer != Layer::Message) {
        for shape in &item.shapes {
            let Shape::Text { x, y, text, class } = shape else { continue };
            let has = |name| class.split(' ').any(|own| own == name);
            let sizes = [("name", 14), ("prose", 13), ("small", 11), ("heading", 11), ("tiny", 10)];
            let size = sizes.into_iter().find(|&(name, _)| has(name)).map_or(12, |(_, size)| size);
            let width = text::width(text, size);
            let left = x - [0, width / 2, width][usize::from(has("middle")) + 2 * usize::from(has("end"))];
            labels.push((text.clone(), Rect::new(item.rect.x + left, item.rect.y + y - size * 3 / 4, width, size)));
        }
    }
    labels
}

#[test]
fn no_label_overlaps_another_or_a_button() {
    let overlap = |a: Rect, b: Rect| a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom();
    // The stage in windows of 360, 700 and 1440 px, and on one side of a comparison.
    for (width, height, has_handles) in [(344, 0, true), (676, 420, true), (980, 500, true), (700, 340, false)] {
        assert_no_step_has(|_, frame| {
            let scene = stage(frame, StageOptions { width, height, handles: has_handles, ..StageOptions::default() });
            let mut labels = labels(&scene);
            let buttons = handles(frame, &Transition::forwards(&scene, &scene)).into_iter();
            let buttons = buttons.filter(|(handle, _)| has_handles && !matches!(handle, Handle::Limit { .. }));
            labels.extend(buttons.map(|(_, rect)| ("a button".into(), rect)));
            let mut faults = Vec::new();
            for (index, (text, rect)) in labels.iter().enumerate() {
                let under = labels[..index].iter().filter(|(_, other)| overlap(*rect, *other));
                faults.extend(under.map(|(other, _)| format!("`{text}` is on `{other}` at {width} px")));
                faults.extend((rect.x < 0 || rect.right() > width).then(|| format!("`{text}` is cut at {width} px")));
            }
            faults
        });
    }
}

#[test]
fn a_headline_is_short() {
    // An amount and its unit are read as one word.
    let words = |text: &str| text.split(' ').filter(|word| word.starts_with(char::is_alphabetic)).count();
    assert_no_step_has(|_, Frame { step, .. }| {
        Vec::from_iter((words(&step.headline) > 16).then(|| step.headline.clone()))
    });
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

#[test]
fn a_caption_tells_what_its_frame_shows() {
    let mut kinds = BTreeSet::new();
    assert_no_step_has(|before, frame| {
        let (step, shown) = (&frame.step, |value| amount(&frame.resource.name, value));
        let caption = format!("{} {}", step.headline, step.detail);
        let free = |node: &NodeRow| (node.capacity - node.booked).max(0);
        // A caption may speak of another resource than the picture does.
        let is_of_this_resource = |figure: &&str| figure.ends_with('B') == (frame.resource.index == 0);
        let ids = |frame: &Frame| -> Vec<String> {
            let blocks = frame.nodes.items.iter().flat_map(|node| node.containers.iter().chain(&node.processes));
            blocks.map(|block| block.id.clone()).collect()
        };
        let node = frame.nodes.items.iter().find(|node| Some(node.id) == step.node);
        let mut claims = Vec::new();
        if let Some((size, node)) = between(&step.headline, " gets ", " on ").filter(is_of_this_resource).zip(node) {
            let mut new = node.containers.iter().filter(|block| !ids(before).contains(&block.id));
            claims.push(("size", new.any(|block| block.size == 0 || size.contains(&shown(block.size)))));
        }
        for node in &frame.nodes.items {
            let figure = between(&caption, &format!("{} has ", node.name), " free").filter(is_of_this_resource);
            if step.kind != StepKind::Allocate {
                claims.extend(figure.map(|figure| ("free", figure.contains(&shown(free(node))))));
            }
            if between(&caption, &format!("the roomiest, {}, has ", node.name), ".")
                .is_some_and(|it| is_of_this_resource(&it))
            {
                let mut open = frame.nodes.items.iter().filter(|other| other.partition == node.partition);
                claims.push(("roomiest", open.all(|other| other.reservation.is_some() || free(other) <= free(node))));
            }
        }
        if let Some(count) = between(&step.headline, " asks for ", " × ") {
            let asks = frame.apps.items.iter().filter(|app| Some(app.id) == step.app).flat_map(|app| &app.asks);
            claims.push(("count", asks.map(|ask| ask.outstanding.to_string()).any(|own| own == count)));
        }
        if let Some(share) = between(&step.detail, "against an ideal ", ",").filter(is_of_this_resource) {
            claims.push((
                "ideal",
                frame.queues.items.iter().any(|queue| queue.ideal.map(shown).as_deref() == Some(share)),
            ));
        }
        if matches!(
            step.kind,
            StepKind::Allocate | StepKind::Launch | StepKind::Mark | StepKind::Preempt | StepKind::Stop
        ) {
            let named = step
                .headline
                .split(' ')
                .filter(|word| word.contains('#'))
                .map(|word| word.trim_end_matches([',', '.', ':']));
            claims
                .extend(named.map(|id| ("container", [before, frame].into_iter().flat_map(ids).any(|own| own == id))));
        }
        kinds.extend(claims.iter().map(|&(kind, _)| kind));
        claims.into_iter().filter(|(_, holds)| !holds).map(|(kind, _)| format!("the {kind} in `{caption}`")).collect()
    });
    assert_eq!(Vec::from_iter(kinds), ["container", "count", "free", "ideal", "roomiest", "size"]);
}

#[test]
fn an_alarm_about_a_hang_stays_on_until_the_task_is_given_up() {
    let (_, frames) = FRAMES.iter().find(|(name, _)| name == "yarn-1408 before").unwrap();
    let hangs: Vec<_> = frames.iter().map(|frame| frame.apps.items.iter().any(|app| app.hang.is_some())).collect();
    let changes: Vec<_> = (1..frames.len()).filter(|&step| hangs[step] != hangs[step - 1]).collect();
    assert_eq!(changes.len(), 2, "{changes:?}");
    assert!(frames[changes[1]].time_ms - frames[changes[0]].time_ms >= 1_800_000);
}

#[test]
fn no_outcome_is_ticked_for_a_variant_that_breaks_an_invariant() {
    let mut broken = 0;
    for id in small_stories() {
        for variant in variants(id) {
            let mut run = story(id, &variant);
            if !run.final_state().violations.is_empty() {
                let outcomes = compare(&mut run, &mut story(id, ""), u64::MAX).outcomes;
                assert!(outcomes.iter().all(|outcome| outcome.better != Some(0)), "{id} {variant}");
                broken += 1;
            }
        }
    }
    assert!(broken >= 5);
}

#[test]
fn the_fix_of_each_ticket_is_ticked_and_both_sides_get_the_same_time() {
    for id in ["yarn-4148", "yarn-2022", "yarn-1408", "yarn-9598", "slider-828"] {
        let outcomes = compare(&mut story(id, "before"), &mut story(id, "after"), u64::MAX).outcomes;
        assert_eq!(BTreeSet::from_iter(outcomes.iter().filter_map(|outcome| outcome.better)), [1].into(), "{id}");
    }
    let damped = compare(&mut story("yarn-2022", "damped"), &mut story("yarn-2022", "after"), u64::MAX);
    let waits = damped.outcomes.iter().find(|outcome| outcome.label == "J3 waits").unwrap();
    assert!(damped.until_ms == Some(90_000) && waits.right.value > Some(45_000), "{waits:?}");
}
