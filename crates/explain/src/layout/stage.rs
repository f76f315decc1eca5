//! The queues beside the nodes, or above them where room is short.

use super::choreography::Choreography;
use super::{Action, Item, Layer, Rect, Scene, blocks, nodes, queues, text};
use crate::view::{Frame, Page};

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
    let choreography = Choreography::of(frame);
    let beside = width >= WIDE && options.queues && options.nodes;
    let mut left = Rect::new(0, 0, if beside { (width * 3 / 10).clamp(226, 340) } else { width }, options.height);
    let mut right = Rect { width, ..left };
    if options.queues {
        let selected = options.selected.or(frame.wait.as_ref().map(|wait| wait.app));
        left.height = add_queues(&mut scene, frame, selected, left);
        right = if beside {
            Rect { x: left.right() + GAP, width: width - left.width - GAP, ..right }
        } else {
            Rect { y: left.bottom() + GAP, height: options.height - left.height - GAP, ..right }
        };
    }
    let filled = if beside { options.height.max(left.height) } else { right.height };
    if options.nodes {
        right.height = add_nodes(&mut scene, frame, &choreography, options.key, right, filled);
        scene.add(Item::new("nodes", right, Layer::Panel).boxed(right.local(), 12, "plate"));
    }
    if options.queues {
        left.height = if beside { right.height } else { left.height };
        scene.add(Item::new("queues", left, Layer::Panel).boxed(left.local(), 12, "plate"));
    }
    scene.height = if options.nodes { right.bottom() } else { left.bottom() };
    choreography.direct(&mut scene);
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
fn add_nodes(
    scene: &mut Scene,
    frame: &Frame,
    choreography: &Choreography,
    key: bool,
    panel: Rect,
    filled: i32,
) -> i32 {
    const TOP: i32 = 52;
    let padding = if panel.width < 400 { 8 } else { PADDING };
    let inner = Rect::new(panel.x + padding, panel.y + TOP, panel.width - 2 * padding, 0);
    let key = if key { blocks::key(Rect { x: inner.x + 4, y: 0, ..inner }) } else { Scene::default() };
    let foot = padding + if key.height > 0 { key.height + 2 } else { 0 };
    scene.add(heading("NODES", &frame.nodes, panel));
    scene.add(resource_manager(frame, Rect { y: panel.y + 9, height: 28, ..inner }));
    let taken = nodes::add(scene, frame, choreography, Rect { height: panel.height - TOP - foot, ..inner });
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
        .cued(super::Cue::new(0, 200))
}
