//! A container's place in the state diagram of Hadoop's `RMContainerImpl`.

use yarnscope_view::ContainerState::{self, *};
use yarnscope_view::Lifecycle;

use super::blocks::owner;
use super::{Item, Layer, Rect, Scene};

const LIVE: [ContainerState; 4] = [Reserved, Allocated, Acquired, Running];
const FINAL: [ContainerState; 4] = [Killed, Expired, Released, Completed];
/// The ways from a live state to a final one.
const ENDINGS: [(usize, &[usize]); 4] = [(0, &[0, 2]), (1, &[0, 1]), (2, &[0, 1, 2, 3]), (3, &[0, 2, 3])];
const HEIGHT: i32 = 22;
const PITCH: i32 = 34;

pub fn state_diagram(lifecycle: &Lifecycle, width: i32) -> Scene {
    let mut scene = Scene::new(width, 3 * PITCH + HEIGHT + 4);
    let box_width = (width * 36 / 100).max(80);
    let live = |row: usize| Rect::new(1, 2 + row as i32 * PITCH, box_width, HEIGHT);
    let ended = |row: usize| Rect { x: width - box_width - 1, ..live(row) };
    let taken = |from: ContainerState, to: ContainerState| lifecycle.from == Some(from) && lifecycle.state == to;
    let mut wire = |from: ContainerState, to: ContainerState, data: String| {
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
        let item = Item::new(state.into_str(), rect, Layer::Block);
        let item = if lifecycle.state == state {
            let colour = if lifecycle.invalid_event.is_some() { "is-bad" } else { owner(lifecycle.app) };
            item.coloured(colour).body(6, "solid").text(box_width / 2, 15, "tiny middle inverse", state.into_str())
        } else {
            item.body(6, "card").text(box_width / 2, 15, "tiny middle muted", state.into_str())
        };
        scene.add(item);
    }
    scene
}
