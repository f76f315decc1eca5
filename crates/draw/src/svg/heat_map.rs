//! A large cluster as a picture: the heat map, with one path for each shade.

use std::fmt::Write;

use yarnscope_view::{Frame, HeatMap, NodeFlag, NodeLoad};

use super::Theme;
use crate::{HeatLayout, Item, Layer, Rect, Scene, heat_colour, text};

const HEIGHT: i32 = 520;
const PADDING: i32 = 14;
const LEVELS: [&str; 11] =
    ["heat-0", "heat-1", "heat-2", "heat-3", "heat-4", "heat-5", "heat-6", "heat-7", "heat-8", "heat-9", "heat-10"];
const SIGNS: [NodeFlag; 5] =
    [NodeFlag::Reserved, NodeFlag::Preempting, NodeFlag::Overcommitted, NodeFlag::Down, NodeFlag::Unknown];

/// Each shade, with its class.
fn shades() -> impl Iterator<Item = (NodeLoad, &'static str)> {
    let levels =
        (0..).zip(LEVELS).map(|(tenths, class)| (NodeLoad { booked: 10 * tenths, flag: NodeFlag::None }, class));
    levels.chain(SIGNS.map(|flag| (NodeLoad { booked: 0, flag }, flag.into_str())))
}

fn shade_of(NodeLoad { booked, flag }: NodeLoad) -> NodeLoad {
    NodeLoad { booked: if flag == NodeFlag::None { (booked + 5) / 10 * 10 } else { 0 }, flag }
}

pub(super) fn style(theme: Theme) -> String {
    let rule = |(load, class)| {
        let [red, green, blue] = heat_colour(load, theme);
        format!(".scene .{class} {{ fill: #{red:02x}{green:02x}{blue:02x}; }}\n")
    };
    shades().map(rule).collect()
}

pub(super) fn stage(frame: &Frame, heat: &HeatMap, width: i32) -> Scene {
    let mut scene = Scene::new(width, HEIGHT);
    let room = width - 2 * PADDING;
    let panel = Item::new("nodes", Rect::new(0, 0, width - 1, HEIGHT - 1), Layer::Panel).body(12, "plate");
    scene.add(panel.text(PADDING, 26, "name", text::fit(&heat.headline(), 14, room)).text(
        PADDING,
        44,
        "muted",
        text::fit(&heat.detail(), 12, room),
    ));
    let area = Rect::new(PADDING, 56, room, HEIGHT - 56 - 36);
    let map = HeatLayout::new(heat, area.width, area.height);
    for (load, class) in shades() {
        let mut data = String::new();
        for (Rect { x, y, width, .. }, _) in map.tiles(heat).filter(|(_, cell)| shade_of(cell.load) == load) {
            let _ = write!(data, "M{x} {y}h{width}v{width}H{x}z");
        }
        scene.add(Item::new(class, area, Layer::Card).path(class, data));
    }
    let ring = frame.step.node.and_then(|node| map.tile_of(heat, node));
    let ring = ring.map(|tile| Item::new("ring", tile.inset(-3), Layer::Mark).coloured("is-ink").body(4, "ring"));
    for item in map.labels(heat, room).items.into_iter().chain(ring) {
        scene.add(Item { rect: Rect { x: item.rect.x + area.x, y: item.rect.y + area.y, ..item.rect }, ..item });
    }
    scene.add(key(heat, Rect::new(PADDING, HEIGHT - 24, room, 10)));
    scene
}

fn key(heat: &HeatMap, row: Rect) -> Item {
    let (mut item, mut x) = (Item::new("key", row, Layer::Detail).text(0, 9, "small muted", "empty"), 40);
    for class in LEVELS {
        item = item.boxed(Rect::new(x, 0, 6, 10), 0, class);
        x += 6;
    }
    item = item.text(x + 6, 9, "small muted", "full");
    x += 44;
    for flag in SIGNS.into_iter().filter(|&flag| heat.cells().any(|cell| cell.load.flag == flag)) {
        item = item.boxed(Rect::new(x, 0, 10, 10), 2, flag.into_str()).text(x + 14, 9, "small muted", flag.into_str());
        x += 26 + text::width(flag.into_str(), 11);
    }
    item
}
