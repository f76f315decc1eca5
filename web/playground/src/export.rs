//! Saves pictures as files.

use gloo::file::{Blob, ObjectUrl};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};
use yarnscope_draw::svg::{self, Options, Theme};
use yarnscope_view::{Frame, Position, View};
use yarnscope_viewer::Client;

use crate::download::download_address;

pub const ANIMATED_STEPS: u64 = 20;
/// Pixels for each CSS pixel.
const PNG_DENSITY: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Svg,
    Png,
    /// From this step on.
    AnimatedSvg,
}

/// Gives the file's name.
pub async fn save(format: Format, name: &str, frame: &Frame, theme: Theme, client: Option<Client>) -> Option<String> {
    let options = Options { theme, ..Options::default() };
    let text = match format {
        Format::Svg | Format::Png => svg::picture(frame, options),
        Format::AnimatedSvg => svg::animated(&frames_from(frame, &client?).await?, options),
    };
    let address = ObjectUrl::from(Blob::new_with_options(text.as_str(), Some("image/svg+xml")));
    let (href, extension) =
        if format == Format::Png { (rasterise(&address).await?, "png") } else { (address.to_string(), "svg") };
    let file = format!("{name}-{}s.{extension}", frame.time_ms / 1000);
    download_address(&file, &href, address);
    Some(file)
}

async fn frames_from(first: &Frame, client: &Client) -> Option<Vec<Frame>> {
    let view = View { resource: Some(first.resource.index), ..View::default() };
    let mut frames: Vec<Frame> = Vec::new();
    for number in first.step.number..first.step.number + ANIMATED_STEPS {
        frames.push(Frame::clone(&*client.frame(0, Position::Step(number), &view).await.ok()?));
        if frames.last()?.last {
            break;
        }
    }
    Some(frames)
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
