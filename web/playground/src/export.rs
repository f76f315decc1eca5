//! Saves pictures as files.

use gloo::file::{Blob, ObjectUrl};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};
use yarnscope_draw::report::Report;
use yarnscope_draw::svg::{self, Options, Theme};
use yarnscope_view::request::GetRecent;
use yarnscope_view::{ComparedScenario, Frame, Granularity, Link, Position, Sequence, View};
use yarnscope_viewer::side_names;
use yarnscope_viewer::state::{Move, Session};

use crate::download::download_address;

pub const ANIMATED_STEPS: usize = 20;
/// How many steps back an exported sequence diagram reaches.
const DIAGRAM_STEPS: u32 = 200;
/// Pixels for each CSS pixel.
const PNG_DENSITY: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Svg,
    Png,
    /// From this step on.
    AnimatedSvg,
    /// The sequence diagram, as SVG.
    Messages,
}

/// What is on screen, with the sides named as the page names them.
pub fn report(session: &Session, compared: Option<&ComparedScenario>) -> Report {
    let sides = session.sides.iter().map(|side| (&*side.overview, Frame::clone(&side.frame)));
    let mut report = Report::new(sides, session.comparison.as_deref().cloned());
    for ((own, _), name) in report.sides.iter_mut().zip(side_names(compared).into_iter().flatten()) {
        *own = format!("{name} ({own})");
    }
    report
}

/// The messages up to the step on screen. `None` for a comparison or a large run.
pub async fn messages(session: &Session) -> Option<Sequence> {
    let [side] = &session.sides[..] else { return None };
    let call = (!side.overview.large).then(|| GetRecent {
        run: 0,
        at: Position::Step(side.frame.step.number),
        steps: DIAGRAM_STEPS,
    })?;
    Some(session.client.call(call).await.ok()?.sequence)
}

/// Gives the file's name.
pub async fn save(format: Format, link: &Link, mut session: Session, theme: Theme) -> Option<String> {
    let options = Options { theme, width: if session.sides.len() > 1 { 1440 } else { 960 } };
    let (mut reports, seconds) = (vec![report(&session, link.compared.as_ref())], session.time() / 1000);
    let variants = session.sides.iter().filter_map(|side| side.overview.variant.clone());
    let name: Vec<_> =
        [link.story.clone().unwrap_or_else(|| "yarnscope".to_owned())].into_iter().chain(variants).collect();
    let text = match format {
        Format::Svg | Format::Png => svg::picture(&reports[0], options),
        Format::Messages => {
            svg::sequence_diagram(&reports[0], &messages(&session).await?, Options { width: 720, theme })
        }
        Format::AnimatedSvg => {
            let view = View { resource: Some(session.sides[0].frame.resource.index), ..View::default() };
            while reports.len() < ANIMATED_STEPS && !session.is_at_end() {
                session.go(Move::Next(Granularity::Message), &view, None).await.ok()?;
                reports.push(report(&session, link.compared.as_ref()));
            }
            svg::animated(&reports, options)
        }
    };
    let address = ObjectUrl::from(Blob::new_with_options(text.as_str(), Some("image/svg+xml")));
    let (href, extension) =
        if format == Format::Png { (rasterise(&address).await?, "png") } else { (address.to_string(), "svg") };
    let file = format!(
        "{}-{seconds}s{}.{extension}",
        name.join("-"),
        if format == Format::Messages { "-messages" } else { "" }
    );
    download_address(&file, &href, address);
    Some(file)
}

async fn rasterise(address: &str) -> Option<String> {
    let image = HtmlImageElement::new().ok()?;
    image.set_src(address);
    JsFuture::from(image.decode()).await.ok()?;
    let canvas: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    let (width, height) = (image.width() * PNG_DENSITY, image.height() * PNG_DENSITY);
    canvas.set_width(width);
    canvas.set_height(height);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width.into(), height.into()).ok()?;
    canvas.to_data_url().ok()
}
