//! A stretch of steps as one looping SVG, played by CSS animations alone.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Options, document, page, style_for, write_item};
use crate::report::Report;
use crate::{AnimatedItem, EASING, Keyframe, Scene, Transition, reading_ms};

const LEAST_REST_MS: u32 = 200;

/// Consecutive steps, as a document that shows the first where animation is off or unknown.
pub fn animated(reports: &[Report], options: Options) -> String {
    let scenes = page::pages(reports, options);
    let mut animation = Animation::default();
    for (index, (scene, report)) in scenes.iter().zip(reports).enumerate() {
        let transition =
            if index == 0 { Transition::still(scene) } else { Transition::forwards(&scenes[index - 1], scene) };
        animation.append(
            transition,
            report.sides.iter().map(|(_, frame)| reading_ms(&frame.step)).max().unwrap_or(0).max(LEAST_REST_MS),
        );
    }
    let mut style = reports.first().map_or(String::new(), |report| style_for(report, options.theme));
    let mut body = String::new();
    animation.write(&mut style, &mut body);
    let size = Scene::new(
        scenes.first().map_or(0, |scene| scene.width),
        scenes.iter().map(|scene| scene.height).max().unwrap_or(0),
    );
    document(&size, reports.first().map_or("", |report| &report.sides[0].1.step.headline), options.theme, &style, &body)
}

/// Each look that an item ever has is drawn once, with its keyframes over the whole animation.
#[derive(Default)]
struct Animation {
    items: Vec<AnimatedItem>,
    by_key: BTreeMap<String, Vec<usize>>,
    length_ms: u32,
}

impl Animation {
    fn append(&mut self, transition: Transition, hold_ms: u32) {
        let start = self.length_ms;
        for AnimatedItem { item, keyframes, .. } in transition.items {
            let looks = self.by_key.entry(item.key.clone()).or_default();
            let index =
                looks.iter().copied().find(|&index| self.items[index].item.looks_like(&item)).unwrap_or_else(|| {
                    let keyframes = vec![Keyframe { at_ms: 0, rect: item.rect, visible: start == 0 }];
                    looks.push(self.items.len());
                    self.items.push(AnimatedItem { item, leaving: false, keyframes });
                    self.items.len() - 1
                });
            let track = &mut self.items[index].keyframes;
            track.extend(keyframes.into_iter().map(|frame| Keyframe { at_ms: start + frame.at_ms, ..frame }));
        }
        self.length_ms = start.saturating_add(transition.duration_ms + hold_ms);
    }

    fn write(mut self, style: &mut String, body: &mut String) {
        let length = self.length_ms;
        self.items.sort_by_key(|animated| animated.item.layer);
        style.push_str("@media (prefers-reduced-motion: no-preference) {\n");
        for (index, animated) in self.items.iter().enumerate() {
            let first = animated.keyframes[0];
            let opacity = u8::from(first.visible);
            let attributes = format!(
                "id=\"a{index}\" opacity=\"{opacity}\" transform=\"translate({} {})\"",
                first.rect.x, first.rect.y
            );
            write_item(body, &animated.item, &attributes);
            let [_, .., last] = animated.keyframes[..] else { continue };
            let _ = write!(style, "#a{index}{{animation:a{index} {length}ms {EASING} infinite}}@keyframes a{index}{{");
            for frame in animated.keyframes.iter().chain([&Keyframe { at_ms: length, ..last }]) {
                let millionths = u64::from(frame.at_ms) * 1_000_000 / u64::from(length);
                let (whole, fraction) = (millionths / 10_000, millionths % 10_000);
                let _ = write!(
                    style,
                    "{whole}.{fraction:04}%{{opacity:{};transform:{}}}",
                    u8::from(frame.visible),
                    animated.transform(frame.rect)
                );
            }
            style.push_str("}\n");
        }
        style.push_str("}\n");
    }
}
