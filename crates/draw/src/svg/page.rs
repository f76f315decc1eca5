//! Lays a report out: its title, each side's caption above its stage, and the table of outcomes.

use yarnscope_view::Frame;
use yarnscope_view::units::clock;

use super::{MARGIN, Options, heat_map};
use crate::report::Report;
use crate::{Item, Layer, Rect, Scene, StageOptions, TimeSpan, text};

pub(super) const TITLE_HEIGHT: i32 = 32;
const GAP: i32 = 10;
const ROW_HEIGHT: i32 = 24;

/// A scene for each report, all of one size.
pub(super) fn pages(reports: &[Report], options: Options) -> Vec<Scene> {
    let frames = || reports.iter().flat_map(|report| &report.sides);
    let whole = options.width.clamp(320, 4000) as i32 - 2 * MARGIN;
    let columns = reports.first().map_or(1, |report| report.sides.len()) as i32;
    let width = (whole + GAP) / columns - GAP;
    let roomy = |frame: &Frame| 200 + 100 * frame.nodes.items.len().min(3) as i32;
    let height = frames().map(|(_, frame)| stage(frame, width, roomy(frame)).height).max().unwrap_or(0);
    let plate = frames().map(|(name, frame)| caption(name, frame, width).rect.height).max().unwrap_or(0);
    let page = |report: &Report| {
        let mut page = Scene::new(whole, TITLE_HEIGHT + plate + GAP + height);
        page.add(title(&report.title, whole));
        for (column, (name, frame)) in (0..).zip(&report.sides) {
            let (stage, mut side) = (stage(frame, width, height), Scene::default());
            let settle = stage.settle;
            page.settle = if settle.end > page.settle.end { settle } else { page.settle };
            page.exits = page.exits.or(stage.exits);
            side.include(stage, 0, plate + GAP);
            side.add(Item::new("caption-plate", Rect::new(0, 0, width, plate), Layer::Panel).body(12, "plate"));
            side.add(caption(name, frame, width));
            for item in &mut side.items {
                (item.key, item.timing) = (format!("{column}:{}", item.key), item.timing.or(Some(settle)));
            }
            page.include(side, column * (width + GAP), TITLE_HEIGHT);
        }
        add_table(&mut page, &report.table());
        page
    };
    reports.iter().map(page).collect()
}

pub(super) fn title(words: &str, width: i32) -> Item {
    Item::new("title", Rect::new(0, 0, width, TITLE_HEIGHT), Layer::Detail).text(
        4,
        16,
        "name",
        text::fit(words, 14, width - 8),
    )
}

fn stage(frame: &Frame, width: i32, height: i32) -> Scene {
    match frame.heat.as_ref() {
        Some(heat) if heat.zoom.is_none() => heat_map::stage(frame, heat, width),
        zoomed => {
            crate::stage(frame, StageOptions { width, height, queues: zoomed.is_none(), ..StageOptions::default() })
        }
    }
}

fn caption(name: &str, frame: &Frame, width: i32) -> Item {
    let step = &frame.step;
    let item = Item::new("caption", Rect::new(0, 0, width, 0), Layer::Detail).coloured(crate::tone(step.kind));
    let when = format!("{} · {}", clock(frame.time_ms), step.kind.into_str().to_ascii_uppercase());
    let name = text::fit(name, 12, width - text::width(&when, 10) - 50);
    let mut item = item.text(16, 24, "tiny own", when).text(width - 16, 24, "strong end", name);
    let notes = step.notes.iter().map(|note| (&note.text, 13, "prose"));
    let alarms = frame.invariants.iter().filter_map(|row| Some((row.broken.as_ref()?, 13, "prose strong alarm")));
    let mut y = 26;
    for (words, size, class) in
        [(&step.headline, 17, "headline"), (&step.detail, 13, "prose muted")].into_iter().chain(notes).chain(alarms)
    {
        for line in text::wrap(words, size, width - 32, 5) {
            y += size + 5;
            item = item.text(16, y, class, line);
        }
    }
    item.rect.height = y + 16;
    item.timed(TimeSpan::new(0, 150))
}

fn add_table(page: &mut Scene, rows: &[[String; 3]]) {
    if rows.is_empty() {
        return;
    }
    let rect = Rect::new(0, page.height + GAP, page.width, rows.len() as i32 * ROW_HEIGHT + 16);
    let (mut table, column) = (Item::new("outcomes", rect, Layer::Card).body(12, "plate"), (rect.width - 32) / 3);
    for (row, cells) in (0..).zip(rows) {
        let y = 25 + row * ROW_HEIGHT;
        let classes = if row == 0 { ["prose strong", "prose strong end"] } else { ["prose", "prose end"] };
        for (index, cell) in (0..).zip(cells) {
            let x = if index == 0 { 16 } else { 16 + (index + 1) * column };
            table = table.text(x, y, classes[usize::from(index > 0)], text::fit(cell, 13, column - 8));
        }
    }
    page.add(table);
    page.height = rect.bottom();
}
