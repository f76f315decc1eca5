//! The queues beside the nodes, or below them where room is short.

use yarnscope_view::{Frame, Page};

use super::step_timing::StepTiming;
use super::{Action, Item, Layer, Rect, Scene, blocks, nodes, queues, text, victims};

/// From this width on, the panels stand side by side.
const WIDE: i32 = 600;
const GAP: i32 = 10;
const PADDING: i32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StageOptions {
    pub width: i32,
    /// The room to fill. A scene that needs more is taller.
    pub height: i32,
    /// The panels are drawn out to this height, with nothing more in them.
    pub least_height: i32,
    pub queues: bool,
    /// Under their queues.
    pub apps: bool,
    pub nodes: bool,
    pub victims: bool,
    /// Without plates, headings and the ResourceManager.
    pub is_frameless: bool,
    pub key: bool,
    /// Leaves room for [`handles`](crate::handles).
    pub handles: bool,
    /// The application to light up. `None` takes the one whose wait the frame explains.
    pub selected: Option<u32>,
}

impl Default for StageOptions {
    fn default() -> Self {
        Self {
            width: 960,
            height: 480,
            least_height: 0,
            queues: true,
            apps: true,
            nodes: true,
            victims: true,
            is_frameless: false,
            key: true,
            handles: false,
            selected: None,
        }
    }
}

pub fn stage(frame: &Frame, options: StageOptions) -> Scene {
    let width = options.width.max(260);
    let mut scene = Scene::new(width, 0);
    let step_timing = StepTiming::of(frame);
    let beside = width >= WIDE && options.queues && options.nodes;
    let gap = if options.is_frameless { 2 * GAP } else { GAP };
    let whole = Rect::new(0, 0, width, options.height);
    let mut panels = Vec::new();
    if beside {
        let left = Rect { width: (width / 3).clamp(240, 360), ..whole };
        let right = Rect { x: left.right() + gap, width: width - left.width - gap, ..whole };
        let least = add_queues(&mut scene, frame, options, left);
        let height = add_nodes(&mut scene, frame, &step_timing, options, right).max(least);
        panels.extend([("queues", Rect { height, ..left }), ("nodes", Rect { height, ..right })]);
    } else {
        // The nodes come first: they keep their height, while the list of applications grows.
        if options.nodes {
            let room = Rect { height: if options.queues { 0 } else { options.height }, ..whole };
            let height = add_nodes(&mut scene, frame, &step_timing, options, room);
            panels.push(("nodes", Rect { height, ..whole }));
        }
        if options.queues {
            let below = Rect { y: panels.last().map_or(0, |(_, nodes)| nodes.bottom() + GAP), ..whole };
            panels.push(("queues", Rect { height: add_queues(&mut scene, frame, options, below), ..below }));
        }
    }
    let mut bottom = panels.last().map_or(0, |(_, last)| last.bottom());
    if options.victims && !options.nodes && frame.preempts {
        victims::add(&mut scene, &frame.victims, Rect { y: bottom + GAP, ..whole });
        bottom += GAP + victims::HEIGHT;
    }
    scene.height = bottom.max(options.least_height);
    for (key, mut rect) in panels {
        rect.height += if rect.bottom() == bottom { scene.height - bottom } else { 0 };
        let (panel, plate) = (Item::new(key, rect, Layer::Panel), Rect::new(0, 0, rect.width - 1, rect.height - 1));
        scene.add(if options.is_frameless { panel } else { panel.boxed(plate, 12, "plate") });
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
fn add_queues(scene: &mut Scene, frame: &Frame, options: StageOptions, panel: Rect) -> i32 {
    let (top, padding) = if options.is_frameless { (0, 3) } else { (36, PADDING) };
    scene.items.extend((!options.is_frameless).then(|| heading("QUEUES", &frame.queues, panel)));
    let area = Rect::new(panel.x + padding, panel.y + top, panel.width - 2 * padding, panel.height - top);
    top + queues::add(scene, frame, options, area) + 4
}

/// Gives the panel's height, which is at least that of `panel`.
fn add_nodes(scene: &mut Scene, frame: &Frame, step_timing: &StepTiming, options: StageOptions, panel: Rect) -> i32 {
    let (top, padding) = match options.is_frameless {
        true => (1, 1),
        false => (44, if panel.width < 400 { 8 } else { PADDING }),
    };
    let is_sorted = frame.nodes.items.iter().any(|node| node.turn.is_some());
    // The line is kept free until the first sort.
    let top = top + if frame.multi_node == Some(true) { 18 } else { 0 };
    let inner = Rect::new(panel.x + padding, panel.y + top, panel.width - 2 * padding, 0);
    let key = if options.key { blocks::key(Rect { x: inner.x + 4, y: 0, ..inner }) } else { Scene::default() };
    // The line of victims takes the key's place.
    let foot =
        key.height.max(if options.victims && frame.preempts && !frame.is_fair() { victims::HEIGHT + 6 } else { 0 });
    if options.is_frameless {
        // Containers and messages still come from somewhere.
        scene.add(Item::new("rm", Rect { x: inner.right() - 80, y: panel.y, width: 80, height: 8 }, Layer::Mark));
    } else {
        let title = match frame.is_logged {
            true if panel.width >= 480 => "NODES · WHAT RUNS IS UNKNOWN",
            true => "NODES, AS BOOKED",
            false => "NODES",
        };
        scene.add(heading(title, &frame.nodes, panel));
        scene.add(resource_manager(frame, Rect { y: panel.y + 8, height: 28, ..inner }));
    }
    if is_sorted {
        let order: &[_] = match frame.is_order_stale {
            true => {
                &["Tried in an order that is stale until the next sort: least held first", "Tried in a stale order"]
            }
            false => &[
                "Multi-node placement tries them in order: the node that holds least comes first",
                "Tried in order: least held first",
            ],
        };
        let item = Item::new("order", Rect { y: inner.y - 19, height: 16, ..inner }, Layer::Detail);
        let words = text::first_that_fits(order, 11, inner.width);
        scene.add(item.coloured(if frame.is_order_stale { "is-warn" } else { "" }).text(0, 12, "small own", words));
    }
    let area = Rect { height: panel.height - top - foot - padding - 2, ..inner };
    // The foot stays in sight, however tall the queues make the panel.
    let height =
        panel.height.max(top + nodes::add(scene, frame, step_timing, area, options.handles) + foot + padding + 2);
    let bottom = panel.y + height - padding.min(8);
    if options.victims && !frame.victims.is_empty() {
        victims::add(scene, &frame.victims, Rect { y: bottom - victims::HEIGHT, ..inner });
    } else {
        let top = bottom - key.height;
        scene.include(key, 0, top);
    }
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
