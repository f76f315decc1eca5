//! Pictures for places that run nothing: a step as SVG, and a stretch of steps as an SVG that plays itself.

mod animated;
mod heat_map;
mod page;

use std::fmt::Write;

pub use animated::animated;
use yarnscope_view::Sequence;

use crate::report::Report;
use crate::{Item, Layer, Rect, Scene, Shape, Transition};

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

/// One step of each side, with its captions and the outcome, as a standalone SVG document.
pub fn picture(report: &Report, options: Options) -> String {
    let scene = &page::pages(std::slice::from_ref(report), options)[0];
    still(scene, &report.sides[0].1.step.headline, options.theme, &style_for(report, options.theme))
}

/// A sequence diagram, under the title and the name of the report's side.
pub fn sequence_diagram(report: &Report, sequence: &Sequence, options: Options) -> String {
    let width = options.width as i32 - 2 * MARGIN;
    let (heads, rows) = (crate::lane_heads(sequence, width), crate::sequence(sequence, width, u64::MAX));
    let (title, top) =
        (page::title(&format!("{} · {}", report.title, report.sides[0].0), width), page::TITLE_HEIGHT + 8);
    let (mut scene, rows_top) = (Scene::new(width, top + heads.height + rows.height), top + heads.height);
    scene.add(
        Item::new("plate", Rect::new(-6, top - 8, width + 12, scene.height - top + 8), Layer::Panel).body(12, "plate"),
    );
    scene.add(title);
    scene.include(heads, 0, top);
    scene.include(rows, 0, rows_top);
    still(&scene, &report.title, options.theme, "")
}

fn still(scene: &Scene, title: &str, theme: Theme, extra_style: &str) -> String {
    let mut body = String::new();
    for animated in Transition::still(scene).items {
        let Rect { x, y, .. } = animated.item.rect;
        write_item(&mut body, &animated.item, &format!("transform=\"translate({x} {y})\""));
    }
    document(scene, title, theme, extra_style, &body)
}

/// What a report needs beyond [`STYLE`].
fn style_for(report: &Report, theme: Theme) -> String {
    if report.sides.iter().any(|(_, frame)| frame.heat.is_some()) { heat_map::style(theme) } else { String::new() }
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
    use crate::tests::{allocation, frame, report};

    #[test]
    fn names_stay_text() {
        const HOSTILE: &str = "<script>&\"']]>";
        let mut frame = frame();
        frame.step.headline = format!("{HOSTILE}\0");
        frame.nodes.items[0].name = HOSTILE.into();
        for svg in [
            picture(&report(frame.clone()), Options::default()),
            animated(&[frame, allocation()].map(report), Options::default()),
        ] {
            let document = roxmltree::Document::parse(&svg).unwrap();
            assert!(document.descendants().all(|node| !node.has_tag_name("script")));
            assert!(document.descendants().any(|node| node.text() == Some(HOSTILE)));
        }
    }

    #[test]
    fn a_picture_has_plain_colours_of_its_theme() {
        let dark = picture(&report(frame()), Options { theme: Theme::Dark, ..Options::default() });
        assert!(!dark.contains("var(") && dark.contains(".page { fill: #0d1117; }"));
    }

    #[test]
    fn a_film_draws_what_stays_once_and_starts_without_what_comes_later() {
        let svg = animated(&[frame(), allocation()].map(report), Options::default());
        let document = roxmltree::Document::parse(&svg).unwrap();
        let groups =
            |text| document.descendants().filter(move |node| node.has_tag_name("text") && node.text() == Some(text));
        assert_eq!(groups("J1 AM").count(), 1);
        let later = groups("J2 gets 3 GB on n2.").next().unwrap().parent().unwrap();
        assert_eq!(later.attribute("opacity"), Some("0"));
        assert!(svg.contains(&format!("@keyframes {}{{", later.attribute("id").unwrap())));
    }
}
