//! Pictures for places that run nothing: a step as SVG, and a stretch of steps as an SVG that plays itself.

mod animated;
mod heat_map;

use std::fmt::Write;

pub use animated::animated;
use yarnscope_view::Frame;
use yarnscope_view::units::clock;

use crate::{Item, Layer, Rect, Scene, Shape, StageOptions, Transition, text};

/// The palette, as CSS variables that follow `color-scheme`.
pub const THEME: &str = include_str!("theme.css");
/// The classes that scenes use.
pub const STYLE: &str = include_str!("scene.css");

const MARGIN: i32 = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub width: u32,
    pub theme: Theme,
}

impl Default for Options {
    fn default() -> Self {
        Self { width: 960, theme: Theme::Light }
    }
}

/// One step, with its caption, as a standalone SVG document.
pub fn picture(frame: &Frame, options: Options) -> String {
    let scene = &captioned(std::slice::from_ref(frame), options)[0];
    let mut body = String::new();
    for animated in Transition::still(scene).items {
        let Rect { x, y, .. } = animated.item.rect;
        write_item(&mut body, &animated.item, &format!("transform=\"translate({x} {y})\""));
    }
    document(scene, &frame.step.headline, options.theme, &style_for(frame, options.theme), &body)
}

/// What a frame needs beyond [`STYLE`].
fn style_for(frame: &Frame, theme: Theme) -> String {
    if frame.heat.is_some() { heat_map::style(theme) } else { String::new() }
}

/// Each frame's stage under its caption, all of one size.
fn captioned(frames: &[Frame], options: Options) -> Vec<Scene> {
    let width = options.width.clamp(320, 4000) as i32 - 2 * MARGIN;
    let stage = |frame: &Frame, height| match frame.heat.as_ref() {
        Some(heat) if heat.zoom.is_none() => heat_map::stage(frame, heat, width),
        zoomed => {
            crate::stage(frame, StageOptions { width, height, queues: zoomed.is_none(), ..StageOptions::default() })
        }
    };
    let roomy = |frame: &Frame| 200 + 100 * frame.nodes.items.len().min(3) as i32;
    let height = frames.iter().map(|frame| stage(frame, roomy(frame)).height).max().unwrap_or(0);
    let captions: Vec<_> = frames.iter().map(|frame| caption(frame, width)).collect();
    let plate = Rect::new(0, 0, width, captions.iter().map(|caption| caption.rect.height).max().unwrap_or(0));
    let compose = |(frame, caption): (&Frame, Item)| {
        let mut scene = stage(frame, height).lowered(plate.height + 10);
        scene.add(Item::new("caption-plate", plate, Layer::Panel).body(12, "plate"));
        scene.add(caption);
        scene
    };
    frames.iter().zip(captions).map(compose).collect()
}

fn caption(frame: &Frame, width: i32) -> Item {
    let mut item =
        Item::new("caption", Rect::new(0, 0, width, 0), Layer::Detail).coloured(crate::tone(frame.step.kind));
    item = item.text(
        16,
        24,
        "tiny own",
        format!("{} · {}", clock(frame.time_ms), frame.step.kind.into_str().to_uppercase()),
    );
    let mut y = 26;
    let told = [(&frame.step.headline, 17, "headline"), (&frame.step.detail, 13, "prose muted")];
    for (words, size, class) in told.into_iter().chain(frame.step.notes.iter().map(|note| (&note.text, 13, "prose"))) {
        for line in text::wrap(words, size, width - 32, 5) {
            y += size + 5;
            item = item.text(16, y, class, line);
        }
    }
    item.rect.height = y + 16;
    item.timed(crate::TimeSpan::new(0, 150))
}

fn document(scene: &Scene, title: &str, theme: Theme, extra_style: &str, body: &str) -> String {
    let (width, height) = (scene.width + 2 * MARGIN, scene.height + 2 * MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"scene\" role=\"img\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<title>{}</title>\n<style>\n{}{extra_style}</style>\n\
         <rect class=\"page\" width=\"{width}\" height=\"{height}\"/>\n<g transform=\"translate({MARGIN} {MARGIN})\">\n{body}</g>\n</svg>\n",
        escape(title),
        resolved_style(theme),
    )
}

/// [`STYLE`] with plain colours, since editors and converters know neither variables nor `light-dark`.
fn resolved_style(theme: Theme) -> String {
    let colours = THEME.lines().filter_map(|line| {
        let (name, pair) = line.trim().strip_suffix(");")?.split_once(": light-dark(")?;
        let (light, dark) = pair.split_once(", ")?;
        Some((format!("var({name})"), if theme == Theme::Light { light } else { dark }))
    });
    colours.fold(STYLE.to_owned(), |style, (variable, colour)| style.replace(&variable, colour))
}

fn write_item(out: &mut String, item: &Item, attributes: &str) {
    let _ = write!(out, "<g class=\"{}\" {attributes}>", item.colour);
    for shape in &item.shapes {
        let _ = match shape {
            Shape::Box { rect: Rect { x, y, width, height }, radius, class } => {
                write!(
                    out,
                    "<rect class=\"{class}\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\"/>"
                )
            }
            Shape::Text { x, y, text, class } => {
                write!(out, "<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{}</text>", escape(text))
            }
            Shape::Path { data, class } => write!(out, "<path class=\"{class}\" d=\"{data}\"/>"),
        };
    }
    out.push_str("</g>\n");
}

/// Text as XML content. Characters that XML cannot hold, or that a terminal would obey, become U+FFFD.
fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{allocation, frame};

    #[test]
    fn names_stay_text() {
        const HOSTILE: &str = "<script>&\"']]>";
        let mut frame = frame();
        frame.step.headline = format!("{HOSTILE}\0");
        frame.nodes.items[0].name = HOSTILE.into();
        for svg in [picture(&frame, Options::default()), animated(&[frame, allocation()], Options::default())] {
            let document = roxmltree::Document::parse(&svg).unwrap();
            assert!(document.descendants().all(|node| !node.has_tag_name("script")));
            assert!(document.descendants().any(|node| node.text() == Some(HOSTILE)));
        }
    }

    #[test]
    fn a_picture_has_plain_colours_of_its_theme() {
        let dark = picture(&frame(), Options { theme: Theme::Dark, ..Options::default() });
        assert!(!dark.contains("var(") && dark.contains(".page { fill: #0d1117; }"));
    }

    #[test]
    fn a_film_draws_what_stays_once_and_starts_without_what_comes_later() {
        let svg = animated(&[frame(), allocation()], Options::default());
        let document = roxmltree::Document::parse(&svg).unwrap();
        let groups =
            |text| document.descendants().filter(move |node| node.has_tag_name("text") && node.text() == Some(text));
        assert_eq!(groups("J1 AM").count(), 1);
        let later = groups("J2 gets 3 GB on n2.").next().unwrap().parent().unwrap();
        assert_eq!(later.attribute("opacity"), Some("0"));
        assert!(svg.contains(&format!("@keyframes {}{{", later.attribute("id").unwrap())));
    }
}
