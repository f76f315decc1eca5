//! A frame's nodes at a glance, for the gallery.

use yarnscope_view::{AppRow, BlockState, Frame};

use super::blocks::{owner, shaped};
use super::{Item, Layer, Rect, Scene, portion, text};

const MOST_NODES: usize = 4;

/// Each node is one bar: its bookings, then what runs unbooked, then its reservation. Who waits is below.
pub fn thumbnail(frame: &Frame, width: i32, height: i32) -> Scene {
    let mut scene = Scene::new(width, height);
    let nodes = &frame.nodes.items[..frame.nodes.items.len().min(MOST_NODES)];
    let bars: Vec<Vec<_>> =
        nodes.iter().map(|node| super::nodes::occupants(node).chain(&node.reservation).collect()).collect();
    let lengths = bars.iter().map(|bar| bar.iter().map(|block| block.size).sum());
    let full = lengths.chain(nodes.iter().map(|node| node.capacity)).max().unwrap_or(0);
    let waiting = |app: &&AppRow| app.asks.iter().any(|ask| ask.outstanding > 0);
    let waiting: Vec<_> = frame.apps.items.iter().filter(waiting).take(3).collect();
    let room = height - if waiting.is_empty() { 0 } else { 24 };
    let pitch = ((room - 20) / nodes.len().max(1) as i32).min(52);
    let top = (room - pitch * nodes.len() as i32 + 6) / 2;
    let mut x = 16;
    for app in waiting {
        let label = format!("{} waits", text::fit(&app.name, 11, 56));
        let chip = Rect::new(x, top + pitch * nodes.len() as i32, text::width(&label, 11) + 10, 18);
        if chip.right() <= width {
            let item = Item::new(format!("app:{}", app.id), chip, Layer::Block).coloured(owner(app.id));
            scene.add(item.body(6, "dotted").text(chip.width / 2, 13, "small middle", label));
        }
        x = chip.right() + 6;
    }
    for (row, (node, bar)) in (0..).zip(nodes.iter().zip(bars)) {
        let span = |start: i64, size: i64| {
            let [left, right] = [start, start + size].map(|value| portion(value, full, width - 32));
            Rect::new(16 + left, top + row * pitch, (right - left - 2).max(1), pitch - 6)
        };
        scene.add(Item::new(format!("node:{row}"), span(0, node.capacity), Layer::Detail).body(6, "track"));
        let mut start = 0;
        for block in bar.into_iter().filter(|block| block.size > 0) {
            let rect = span(start, block.size);
            let item = shaped(Item::new(&block.id, rect, Layer::Block).coloured(owner(block.app)), block.state);
            let filled = matches!(block.state, BlockState::Running | BlockState::ToBePreempted);
            let label = text::first_that_fits(&[if block.is_am { "AM" } else { &block.app_name }], 11, rect.width - 4);
            let class = if filled { "small strong middle inverse" } else { "small strong middle" };
            scene.add(item.text(rect.width / 2, rect.height / 2 + 4, class, label));
            start += block.size;
        }
        if node.overflow > 0 {
            let rect = span(node.capacity, node.overflow).inset(-2);
            scene.add(Item::new(format!("overflow:{row}"), rect, Layer::Mark).body(7, "overflow"));
        }
    }
    scene
}
