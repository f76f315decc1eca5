//! A container's place in the state diagram of Hadoop's `RMContainerImpl`.

use super::blocks::owner;
use super::{Item, Layer, Rect, Scene};
use crate::view::Lifecycle;

const LIVE: [&str; 4] = ["RESERVED", "ALLOCATED", "ACQUIRED", "RUNNING"];
const FINAL: [&str; 4] = ["KILLED", "EXPIRED", "RELEASED", "COMPLETED"];
/// The ways from a live state to a final one.
const ENDINGS: [(usize, &[usize]); 4] = [(0, &[0, 2]), (1, &[0, 1]), (2, &[0, 1, 2, 3]), (3, &[0, 2, 3])];
const HEIGHT: i32 = 22;
const PITCH: i32 = 34;

pub fn state_diagram(lifecycle: &Lifecycle, width: i32) -> Scene {
    let mut scene = Scene::new(width, 3 * PITCH + HEIGHT + 4);
    let box_width = (width * 36 / 100).max(80);
    let live = |row: usize| Rect::new(1, 2 + row as i32 * PITCH, box_width, HEIGHT);
    let ended = |row: usize| Rect { x: width - box_width - 1, ..live(row) };
    let taken = |from: &str, to: &str| lifecycle.from.as_deref() == Some(from) && lifecycle.state == to;
    let mut wire = |from: &str, to: &str, data: String| {
        let (colour, class) = if taken(from, to) { (owner(lifecycle.app), "stroke") } else { ("", "wire") };
        scene.add(Item::new(format!("{from}>{to}"), Rect::default(), Layer::Card).coloured(colour).path(class, data));
    };
    for row in 1..LIVE.len() {
        wire(LIVE[row - 1], LIVE[row], format!("M{} {}v11m-3-3l3 3 3-3", box_width / 2, live(row - 1).bottom()));
    }
    for (from, to) in ENDINGS.iter().flat_map(|&(from, ends)| ends.iter().map(move |&to| (from, to))) {
        let (left, right, middle) = (live(from).right(), ended(to).x - 1, width / 2);
        let [start, end] = [from, to].map(|row| live(row).y + HEIGHT / 2);
        wire(
            LIVE[from],
            FINAL[to],
            format!("M{left} {start}C{middle} {start} {middle} {end} {right} {end}m-3-3l3 3-3 3"),
        );
    }
    let places = (0..4).flat_map(|row| [(LIVE[row], live(row)), (FINAL[row], ended(row))]);
    for (state, rect) in places {
        let item = Item::new(state, rect, Layer::Block);
        let item = if lifecycle.state == state {
            let colour = if lifecycle.invalid_event.is_some() { "is-bad" } else { owner(lifecycle.app) };
            item.coloured(colour).body(6, "solid").text(box_width / 2, 15, "tiny middle inverse", state)
        } else {
            item.body(6, "card").text(box_width / 2, 15, "tiny middle muted", state)
        };
        scene.add(item);
    }
    scene
}
