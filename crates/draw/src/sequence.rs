//! A sequence diagram: a lane for each party, and time running down.

use yarnscope_view::units::clock;
use yarnscope_view::{Party, RowKind, Sequence, SequenceRow, StepKind};

use crate::blocks::owner;
use crate::{Action, Item, Layer, Rect, Scene, text, tone};

/// The room for times, at the left.
const GUTTER: i32 = 44;
const HEAD_HEIGHT: i32 = 24;

struct Lanes<'a> {
    sequence: &'a Sequence,
    width: i32,
}

impl Lanes<'_> {
    fn pitch(&self) -> i32 {
        (self.width - GUTTER) / self.sequence.lanes.len().max(1) as i32
    }

    fn x(&self, party: Party) -> i32 {
        let index = self.sequence.lanes.iter().position(|(own, _)| *own == party).unwrap_or(0);
        GUTTER + index as i32 * self.pitch() + self.pitch() / 2
    }

    /// A label on a plate that hides the lanes behind it, as near to `x` as the edges allow.
    fn label(&self, item: Item, x: i32, y: i32, words: &str, [plate, class]: [&'static str; 2]) -> Item {
        let size = if class.contains("strong") { 12 } else { 11 };
        let words = text::fit(words, size, self.width - GUTTER - 12);
        let width = text::width(&words, size) + 8;
        let left = (x - width / 2).min(self.width - width - 1).max(GUTTER);
        item.boxed(Rect::new(left, y, width, 16), 6, plate).text(left + width / 2, y + 12, class, words)
    }
}

/// The names above the lanes.
pub fn lane_heads(sequence: &Sequence, width: i32) -> Scene {
    let (lanes, mut scene) = (Lanes { sequence, width }, Scene::new(width, HEAD_HEIGHT + 2));
    for (party, name) in &sequence.lanes {
        let (colour, long) = match *party {
            Party::App(app) => (owner(app), format!("{name}'s AM")),
            Party::ResourceManager => ("is-ink", "ResourceManager".into()),
            Party::Node(_) => ("", format!("NodeManager {name}")),
        };
        let room = lanes.pitch() - 8;
        let words = if text::width(&long, 11) <= room - 10 { long.clone() } else { text::fit_name(name, 11, room) };
        let size = (text::width(&words, 11) + 18).min(room + 5);
        let rect = Rect::new(lanes.x(*party) - size / 2, 0, size, HEAD_HEIGHT);
        let head = Item::new(format!("lane:{long}"), rect, Layer::Mark).coloured(colour).body(HEAD_HEIGHT / 2, "solid");
        scene.add(head.text(size / 2, 16, "small strong middle inverse", words).titled(long));
    }
    scene
}

/// The rows, with those of the step `present` lit.
pub fn sequence(sequence: &Sequence, width: i32, present: u64) -> Scene {
    let (lanes, mut scene) = (Lanes { sequence, width }, Scene::new(width, 4));
    let (rm, mut last, mut part) = (lanes.x(Party::ResourceManager), None, 0);
    for row in &sequence.rows {
        let height = if matches!(row.kind, RowKind::Act(_)) { 24 } else { 28 };
        let rect = Rect::new(0, scene.height, width, height);
        let is_idle = row.kind.parties().is_empty();
        part = if last.is_some_and(|(step, _)| step == row.step) { part + 1 } else { 0 };
        let key = format!("{}:{part}", row.step);
        let mut back = Item::new(format!("back:{key}"), rect, Layer::Card);
        if row.step == present && !is_idle {
            back = back.body(0, "present");
        }
        if last.is_none_or(|(_, time)| time != row.time_ms) {
            back = back.text(2, height - 4, "tiny muted", clock(row.time_ms));
        }
        let lines = sequence.lanes.iter().map(|(party, _)| format!("M{} 0v{height}", lanes.x(*party)));
        back = back.path(if row.kind == RowKind::Fold { "wire broken" } else { "wire" }, lines.collect());
        if row.awaits_exit {
            back = back.boxed(Rect::new(rm - 3, 0, 6, height), 0, "charged");
        }
        scene.add(back);
        let item =
            Item::new(format!("row:{key}"), rect, Layer::Detail).body(0, "hit").offering(Action::GoToStep(row.step));
        scene.add(drawn(&lanes, row, item).titled(format!("{}: {}", clock(row.time_ms), row.label)));
        (last, scene.height) = (Some((row.step, row.time_ms)), rect.bottom());
    }
    scene.height += 6;
    scene
}

fn drawn(lanes: &Lanes, row: &SequenceRow, item: Item) -> Item {
    let rm = lanes.x(Party::ResourceManager);
    let arrow = |from: i32, to: i32| {
        let back = 5 * (from - to).signum();
        format!("M{from} 22H{}m{back} -3l{} 3 {back} 3", to + back / 2, -back)
    };
    let colour = match (tone(row.about), row.app) {
        // An exit is no alarm in itself.
        ("is-bad", _) if row.about != StepKind::Stop || matches!(row.kind, RowKind::Message { .. }) => "is-bad",
        (_, Some(app)) => owner(app),
        _ => "",
    };
    match row.kind {
        RowKind::Message { from, to } => {
            let [from, to] = [from, to].map(|party| lanes.x(party));
            let item = item.coloured(colour).path("stroke", arrow(from, to));
            lanes.label(item, from.midpoint(to), 3, &row.label, ["blank", "small middle own"])
        }
        RowKind::Act(party) if row.about == StepKind::Violation => lanes.label(
            item.coloured("is-bad"),
            lanes.x(party),
            4,
            &row.label,
            ["solid", "small strong middle inverse"],
        ),
        RowKind::Act(party) => {
            lanes.label(item.coloured(colour), lanes.x(party), 4, &row.label, ["tint", "small strong middle own"])
        }
        RowKind::IdleHeartbeats(ref nodes) => {
            let mut item = item;
            for x in nodes.iter().map(|&node| lanes.x(Party::Node(node))) {
                item = item.path("wire", arrow(x, rm)).boxed(Rect::new(x - 2, 20, 4, 4), 2, "solid");
            }
            let furthest = nodes.last().map_or(rm, |&node| lanes.x(Party::Node(node)));
            lanes.label(item, rm.midpoint(furthest), 3, &row.label, ["blank", "small middle muted"])
        }
        RowKind::Fold => lanes.label(item, lanes.width.midpoint(rm), 6, &row.label, ["track", "small strong middle"]),
    }
}
