//! The motion from one scene to the next, as keyframes that a browser or an SVG file can play.

use std::collections::HashMap;

use super::{Item, Layer, Rect, Scene, TimeSpan};

/// How long a change of look takes.
const FADE_MS: u32 = 180;
pub const EASING: &str = "cubic-bezier(.45,0,.2,1)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keyframe {
    pub at_ms: u32,
    pub rect: Rect,
    pub visible: bool,
}

/// An item and its part in a transition.
#[derive(Clone, Debug, PartialEq)]
pub struct AnimatedItem {
    pub item: Item,
    /// It belongs to the scene that is being left, and ends invisible.
    pub leaving: bool,
    /// From the transition's start to its end; empty for an item that stands still.
    pub keyframes: Vec<Keyframe>,
}

impl AnimatedItem {
    /// The CSS transform that draws the item in `rect`.
    pub fn transform(&self, rect: Rect) -> String {
        let own = self.item.rect;
        let per_cent = |wanted: i32, drawn: i32| if drawn > 0 { wanted * 100 / drawn } else { 100 };
        let (across, down) = (per_cent(rect.width, own.width), per_cent(rect.height, own.height));
        match (across, down) {
            (100, 100) => format!("translate({}px,{}px)", rect.x, rect.y),
            _ => format!("translate({}px,{}px) scale({across}%,{down}%)", rect.x, rect.y),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transition {
    pub width: i32,
    pub height: i32,
    pub duration_ms: u32,
    /// In drawing order.
    pub items: Vec<AnimatedItem>,
}

/// Which of two scenes an animated item is taken from.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Earlier,
    Later,
    Both,
}

impl Transition {
    pub fn still(scene: &Scene) -> Self {
        let animated = |item: &Item| AnimatedItem { item: item.clone(), leaving: false, keyframes: Vec::new() };
        Self::ending_in(
            scene,
            0,
            scene.items.iter().filter(|item| item.layer != Layer::Message).map(animated).collect(),
        )
    }

    /// Plays the step that leads from `earlier` to `later`.
    pub fn forwards(earlier: &Scene, later: &Scene) -> Self {
        let animated = |(side, item, keyframes): Part| AnimatedItem {
            item: item.clone(),
            leaving: side == Side::Earlier || item.layer == Layer::Message,
            keyframes,
        };
        Self::ending_in(later, later.settle.end, parts(earlier, later).into_iter().map(animated).collect())
    }

    /// Undoes that step: the same motion, in reverse.
    pub fn backwards(earlier: &Scene, later: &Scene) -> Self {
        let duration = later.settle.end;
        let originals = by_key(earlier);
        let animated = |(side, item, keyframes): Part| AnimatedItem {
            item: if side == Side::Both { originals[item.key.as_str()].clone() } else { item.clone() },
            leaving: side == Side::Later,
            keyframes: keyframes
                .iter()
                .rev()
                .map(|frame| Keyframe { at_ms: duration - frame.at_ms, ..*frame })
                .collect(),
        };
        Self::ending_in(earlier, duration, parts(earlier, later).into_iter().map(animated).collect())
    }

    /// Between scenes that are not neighbours, where replaying the last step would mislead.
    pub fn jump(from: &Scene, to: &Scene) -> Self {
        let mut plain = Scene { settle: TimeSpan::new(0, 260), exits: None, ..to.clone() };
        plain.items.retain(|item| item.layer != Layer::Message);
        for item in &mut plain.items {
            (item.timing, item.route) = (None, Vec::new());
        }
        Self::forwards(from, &plain)
    }

    /// Where the item with this key ends up.
    pub fn place_of(&self, key: &str) -> Option<Rect> {
        self.items
            .iter()
            .find(|animated| !animated.leaving && animated.item.key == key)
            .map(|animated| animated.item.rect)
    }

    fn ending_in(scene: &Scene, duration_ms: u32, mut items: Vec<AnimatedItem>) -> Self {
        items.sort_by_key(|animated| animated.item.layer);
        Self { width: scene.width, height: scene.height, duration_ms, items }
    }
}

type Part<'a> = (Side, &'a Item, Vec<Keyframe>);

fn by_key(scene: &Scene) -> HashMap<&str, &Item> {
    scene.items.iter().map(|item| (item.key.as_str(), item)).collect()
}

fn parts<'a>(earlier: &'a Scene, later: &'a Scene) -> Vec<Part<'a>> {
    let mut unmatched = by_key(earlier);
    let mut parts = Vec::new();
    let track = |stops: &[(u32, Rect, bool)]| keyframes(stops, later.settle.end);
    for item in &later.items {
        let TimeSpan { start, end } = item.timing.unwrap_or(later.settle);
        let faded = (start + FADE_MS).min(end);
        let to = item.rect;
        match unmatched.remove(item.key.as_str()) {
            // The clock has moved on within one step, whose messages have arrived already.
            Some(_) if item.layer == Layer::Message => {}
            Some(old) if old.looks_like(item) && old.rect == to => parts.push((Side::Both, item, Vec::new())),
            Some(old) if old.looks_like(item) => {
                parts.push((Side::Both, item, track(&[(start, old.rect, true), (end, to, true)])));
            }
            Some(old) => {
                let end = if old.rect == to { faded } else { end };
                parts.push((Side::Earlier, old, track(&[(start, old.rect, true), (end, to, false)])));
                parts.push((Side::Later, item, track(&[(start, old.rect, false), (end, to, true)])));
            }
            None if item.route.is_empty() => {
                parts.push((Side::Later, item, track(&[(start, to, false), (faded, to, true)])));
            }
            None => {
                let gone = (item.layer == Layer::Message).then_some((end + FADE_MS, to, false));
                parts.push((Side::Later, item, track(&flight(item, start, end).chain(gone).collect::<Vec<_>>())));
            }
        }
    }
    for old in earlier.items.iter().filter(|old| unmatched.contains_key(old.key.as_str())) {
        // The last step's verdicts clear the stage at once; the rest goes with its cause.
        let start = match old.layer {
            Layer::Message => continue,
            Layer::Glow | Layer::Verdict => 0,
            _ => later.exits.unwrap_or(later.settle).start,
        };
        let end = (start + FADE_MS).min(later.settle.end);
        parts.push((Side::Earlier, old, track(&[(start, old.rect, true), (end, old.rect, false)])));
    }
    parts
}

/// Appears at the first place of its route, and goes by the others to its own.
fn flight(item: &Item, start: u32, end: u32) -> impl Iterator<Item = (u32, Rect, bool)> {
    let appeared = start + (FADE_MS / 2).min((end - start) / 4);
    let time_of = move |leg: usize| appeared + (end - appeared) * leg as u32 / item.route.len() as u32;
    let places = item.route.iter().chain([&item.rect]).enumerate().map(move |(leg, &rect)| (time_of(leg), rect, true));
    [(start, item.route[0], false)].into_iter().chain(places)
}

/// Holds the first stop from the start and the last to the end.
fn keyframes(stops: &[(u32, Rect, bool)], duration: u32) -> Vec<Keyframe> {
    let mut frames: Vec<_> =
        stops.iter().map(|&(at_ms, rect, visible)| Keyframe { at_ms: at_ms.min(duration), rect, visible }).collect();
    frames.insert(0, Keyframe { at_ms: 0, ..frames[0] });
    frames.push(Keyframe { at_ms: duration, ..frames[frames.len() - 1] });
    frames.dedup();
    frames
}
