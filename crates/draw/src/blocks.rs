//! How a container looks. Colour says whose it is, and shape says which state it is in.

use yarnscope_view::glossary::TERMS;
use yarnscope_view::{Block, BlockState};

use super::{Action, Item, Layer, Rect, Scene, text};

const RADIUS: i32 = 6;
/// An AM's star: its size, and its outline from the top. It is drawn, since a machine may lack the glyph.
const STAR: i32 = 10;
const STAR_OUTLINE: &str = "l1.5 3.3 3.5.4-2.6 2.4.7 3.5-3.1-1.8-3.1 1.8.7-3.5-2.6-2.4 3.5-.4z";
const OWNERS: [&str; 8] = ["owner-0", "owner-1", "owner-2", "owner-3", "owner-4", "owner-5", "owner-6", "owner-7"];

/// The colour class of the application, or series, with this number.
pub fn owner(number: u32) -> &'static str {
    OWNERS[number as usize % OWNERS.len()]
}

pub(super) fn meaning(term: &str) -> &'static str {
    TERMS.iter().find(|(known, _)| *known == term).map_or("", |(_, meaning)| meaning)
}

/// A label that explains itself on focus. `x` and `y` are its left end and baseline.
pub(super) fn term(key: String, x: i32, y: i32, label: &str, meaning: &'static str) -> Item {
    let width = text::width(label, 11);
    Item::new(key, Rect::new(x - 3, y - 14, width + 6, 20), Layer::Detail)
        .body(4, "hit")
        .text(3, 14, "small muted", label)
        .titled(label)
        .offering(Action::Explain(meaning))
}

pub(super) fn state_name(state: BlockState) -> &'static str {
    match state {
        BlockState::Reserved => "reserved",
        BlockState::NotLaunched => "not launched",
        BlockState::Running => "running",
        BlockState::ToBePreempted => "to be preempted",
        BlockState::Exiting => "killed, exiting",
    }
}

/// Gives an item the shape of a state.
pub(super) fn shaped(item: Item, state: BlockState) -> Item {
    let whole = item.rect.local();
    match state {
        BlockState::Running => item.body(RADIUS, "solid"),
        BlockState::NotLaunched => item.boxed(whole.inset(1), RADIUS - 1, "hollow"),
        BlockState::Reserved => item.body(RADIUS, "dashed").path("hatch", hatching(whole.inset(2))),
        BlockState::ToBePreempted => item.body(RADIUS, "doomed").boxed(whole.inset(3), RADIUS - 3, "solid"),
        BlockState::Exiting => item.body(RADIUS, "spent").path("stipple", stippling(whole)),
    }
}

/// What a container is called in captions, in full and in short.
pub(super) fn names(block: &Block) -> [String; 2] {
    // Hadoop's own id, as a log has it, is too long.
    let number = || format!("#{}", block.id.rsplit('_').next().unwrap_or_default().trim_start_matches('0'));
    let short = block.id.strip_prefix(&block.app_name).map_or_else(number, String::from);
    match block.is_am {
        true => [format!("{} AM", block.app_name), "AM".into()],
        false => [format!("{}{short}", block.app_name), short],
    }
}

/// Writes the container's name on it, and the first of `remarks` that fits. Unless they `matter`, they need a line of
/// their own.
pub(super) fn labelled(item: Item, block: &Block, remarks: &[&str], matter: bool) -> Item {
    let Rect { width, height, .. } = item.rect;
    let [long, short] = names(block);
    let two_lines = height >= 38;
    let joined = remarks.iter().filter(|_| matter && !two_lines).map(|remark| format!("{long} · {remark}"));
    let joined = joined.filter(|name| text::width(name, 12) <= width - 14);
    let first = joined.chain([long.clone(), short]).find(|name| text::width(name, 12) <= width - 4 && height >= 13);
    let first = first.unwrap_or_default();
    let filled = matches!(block.state, BlockState::Running | BlockState::ToBePreempted);
    let class = if filled { "strong middle inverse" } else { "strong middle" };
    let baseline = height / 2 + if two_lines { -2 } else { 4 };
    let starred = if first.is_empty() { STAR } else { text::width(&first, 12) + STAR + 2 };
    let item = if block.is_am && starred + 4 <= width && height >= 13 {
        let star = format!("M{} {}{STAR_OUTLINE}", (width - starred + STAR) / 2, baseline - STAR);
        item.path(if filled { "inverse" } else { "own" }, star).text((width + STAR + 2) / 2, baseline, class, first)
    } else {
        item.text(width / 2, baseline, class, first)
    };
    let second = text::first_that_fits(if two_lines { remarks } else { &[] }, 11, width - 6);
    item.text(width / 2, height / 2 + 12, if filled { "small middle inverse" } else { "small middle" }, second)
}

/// Diagonals that stay inside `rect`.
fn hatching(rect: Rect) -> String {
    let line = |reach: i32| {
        let (low, high) = ((reach - rect.height).max(0), reach.min(rect.width));
        format!("M{} {}l{} {}", rect.x + low, rect.y + reach - low, high - low, low - high)
    };
    (6..rect.width + rect.height - 3).step_by(8).map(line).collect()
}

fn stippling(rect: Rect) -> String {
    (5..rect.height - 2).step_by(6).map(|y| format!("M5 {y}h{}", (rect.width - 8).max(0))).collect()
}

/// Lays out the key in rows, from the top left of `area`. Gives the items and their height.
pub(super) fn key(area: Rect) -> Scene {
    use BlockState::*;
    const ROW: i32 = 22;
    let states = [Some(Running), Some(NotLaunched), None, Some(Reserved), Some(ToBePreempted), Some(Exiting)];
    let mut scene = Scene::new(area.width, ROW);
    let mut x = 0;
    for state in states {
        let name = state.map_or("asked for", state_name);
        let width = 26 + text::width(name, 11) + 12;
        if x > 0 && x + width - 12 > area.width {
            (x, scene.height) = (0, scene.height + ROW);
        }
        let rect = Rect::new(area.x + x, area.y + scene.height - ROW + 4, 20, 15);
        let swatch = Item::new(format!("key:{name}"), rect, Layer::Detail);
        let swatch = match state {
            Some(state) => shaped(swatch, state),
            None => swatch.body(RADIUS, "dotted"),
        };
        scene.add(swatch.text(26, 12, "small muted", name));
        x += width;
    }
    scene
}
