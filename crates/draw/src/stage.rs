//! The queues beside the nodes, or below them where room is short.

use yarnscope_view::{Frame, Page};

use super::step_timing::StepTiming;
use super::{Action, Item, Layer, Rect, Scene, blocks, nodes, queues, text};

/// From this width on, the panels stand side by side.
const WIDE: i32 = 600;
const GAP: i32 = 10;
const PADDING: i32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StageOptions {
    pub width: i32,
    /// The room to fill. A scene that needs more is taller.
    pub height: i32,
    pub queues: bool,
    pub nodes: bool,
    pub key: bool,
    /// The application to light up. `None` takes the one whose wait the frame explains.
    pub selected: Option<u32>,
}

impl Default for StageOptions {
    fn default() -> Self {
        Self { width: 960, height: 480, queues: true, nodes: true, key: true, selected: None }
    }
}

pub fn stage(frame: &Frame, options: StageOptions) -> Scene {
    let width = options.width.max(260);
    let mut scene = Scene::new(width, 0);
    let step_timing = StepTiming::of(frame);
    let beside = width >= WIDE && options.queues && options.nodes;
    let selected = options.selected.or(frame.wait.as_ref().map(|wait| wait.app));
    let whole = Rect::new(0, 0, width, options.height);
    let mut panels = Vec::new();
    if beside {
        let left = Rect { width: (width * 3 / 10).clamp(226, 340), ..whole };
        let right = Rect { x: left.right() + GAP, width: width - left.width - GAP, ..whole };
        let least = add_queues(&mut scene, frame, selected, left).max(options.height);
        let height = add_nodes(&mut scene, frame, &step_timing, options.key, right, least);
        panels.extend([("queues", Rect { height, ..left }), ("nodes", Rect { height, ..right })]);
    } else {
        // The nodes come first: they keep their height, while the list of applications grows.
        if options.nodes {
            let room = Rect { height: if options.queues { 0 } else { options.height }, ..whole };
            let height = add_nodes(&mut scene, frame, &step_timing, options.key, room, room.height);
            panels.push(("nodes", Rect { height, ..whole }));
        }
        if options.queues {
            let below = Rect { y: panels.last().map_or(0, |(_, nodes)| nodes.bottom() + GAP), ..whole };
            panels.push(("queues", Rect { height: add_queues(&mut scene, frame, selected, below), ..below }));
        }
    }
    for (key, rect) in panels {
        scene.add(Item::new(key, rect, Layer::Panel).boxed(
            Rect::new(0, 0, rect.width - 1, rect.height - 1),
            12,
            "plate",
        ));
        scene.height = rect.bottom();
    }
    step_timing.add_motion(&mut scene);
    scene
}

fn heading<T>(name: &str, page: &Page<T>, panel: Rect) -> Item {
    let shown = page.items.len() as u32;
    let part = if shown < page.total { format!(" · {shown} OF {}", page.total) } else { String::new() };
    let rect = Rect::new(panel.x + PADDING, panel.y + 14, panel.width - 2 * PADDING, 16);
    Item::new(format!("heading:{name}"), rect, Layer::Detail).text(0, 12, "heading", format!("{name}{part}"))
}

/// Gives the height that the panel needs.
fn add_queues(scene: &mut Scene, frame: &Frame, selected: Option<u32>, panel: Rect) -> i32 {
    const TOP: i32 = 42;
    scene.add(heading("QUEUES", &frame.queues, panel));
    let area = Rect::new(panel.x + PADDING, panel.y + TOP, panel.width - 2 * PADDING, panel.height - TOP);
    TOP + queues::add(scene, frame, selected, area) + 4
}

/// Gives the panel's height, which is at least `filled`.
fn add_nodes(scene: &mut Scene, frame: &Frame, step_timing: &StepTiming, key: bool, panel: Rect, filled: i32) -> i32 {
    const TOP: i32 = 52;
    let padding = if panel.width < 400 { 8 } else { PADDING };
    let inner = Rect::new(panel.x + padding, panel.y + TOP, panel.width - 2 * padding, 0);
    let key = if key { blocks::key(Rect { x: inner.x + 4, y: 0, ..inner }) } else { Scene::default() };
    let foot = padding + if key.height > 0 { key.height + 2 } else { 0 };
    scene.add(heading("NODES", &frame.nodes, panel));
    scene.add(resource_manager(frame, Rect { y: panel.y + 9, height: 28, ..inner }));
    let taken = nodes::add(scene, frame, step_timing, Rect { height: panel.height - TOP - foot, ..inner });
    let height = filled.max(TOP + taken + foot);
    let key_top = panel.y + height - key.height - 8;
    scene.items.extend(key.lowered(key_top).items);
    height
}

fn resource_manager(frame: &Frame, row: Rect) -> Item {
    let name = if row.width < 520 { "RM" } else { "ResourceManager" };
    let busy = !frame.activity.is_empty();
    let label = if busy { format!("{name} · {}", frame.activity) } else { name.to_owned() };
    let label = text::fit(&label, 12, row.width * 3 / 5);
    let width = text::width(&label, 12) + 28;
    Item::new("rm", Rect { x: row.right() - width, width, ..row }, Layer::Mark)
        .coloured("is-ink")
        .body(14, "solid")
        .text(width / 2, 18, "strong middle inverse", &label)
        .titled(label)
        .offering(Action::Explain(blocks::meaning("RM")))
        .timed(super::TimeSpan::new(0, 200))
}
