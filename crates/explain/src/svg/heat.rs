//! A large cluster as a picture: the heat map, with one path for each shade.

use std::fmt::Write;

use super::Theme;
use crate::layout::{Item, Layer, Map, Rect, Scene, heat_colour, text};
use crate::view::{Frame, Heat, Sign, Warmth};

const HEIGHT: i32 = 520;
const PADDING: i32 = 14;
const LEVELS: [&str; 11] =
    ["heat-0", "heat-1", "heat-2", "heat-3", "heat-4", "heat-5", "heat-6", "heat-7", "heat-8", "heat-9", "heat-10"];
const SIGNS: [Sign; 4] = [Sign::Reserved, Sign::Preempting, Sign::Overcommitted, Sign::Down];

/// Each shade, with its class.
fn shades() -> impl Iterator<Item = (Warmth, &'static str)> {
    let levels = (0..).zip(LEVELS).map(|(tenths, class)| (Warmth { booked: 10 * tenths, sign: Sign::None }, class));
    levels.chain(SIGNS.map(|sign| (Warmth { booked: 0, sign }, sign.as_str())))
}

fn shade_of(Warmth { booked, sign }: Warmth) -> Warmth {
    Warmth { booked: if sign == Sign::None { (booked + 5) / 10 * 10 } else { 0 }, sign }
}

pub(super) fn style(theme: Theme) -> String {
    let rule = |(warmth, class)| {
        let [red, green, blue] = heat_colour(warmth, theme);
        format!(".scene .{class} {{ fill: #{red:02x}{green:02x}{blue:02x}; }}\n")
    };
    shades().map(rule).collect()
}

pub(super) fn stage(frame: &Frame, heat: &Heat, width: i32) -> Scene {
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
    let map = Map::new(heat, area.width, area.height);
    for (warmth, class) in shades() {
        let mut data = String::new();
        for (Rect { x, y, width, .. }, _) in map.tiles(heat).filter(|(_, cell)| shade_of(cell.warmth) == warmth) {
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

fn key(heat: &Heat, row: Rect) -> Item {
    let (mut item, mut x) = (Item::new("key", row, Layer::Detail).text(0, 9, "small muted", "empty"), 40);
    for class in LEVELS {
        item = item.boxed(Rect::new(x, 0, 6, 10), 0, class);
        x += 6;
    }
    item = item.text(x + 6, 9, "small muted", "full");
    x += 44;
    for sign in SIGNS.into_iter().filter(|&sign| heat.cells().any(|cell| cell.warmth.sign == sign)) {
        item = item.boxed(Rect::new(x, 0, 10, 10), 2, sign.as_str()).text(x + 14, 9, "small muted", sign.as_str());
        x += 26 + text::width(sign.as_str(), 11);
    }
    item
}
