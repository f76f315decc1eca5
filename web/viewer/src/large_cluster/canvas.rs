//! Paints a heat map, and eases from each to the next.

use std::rc::Rc;
use std::sync::Arc;

use gloo::utils::window;
use js_sys::{Date, Promise};
use wasm_bindgen::{Clamped, JsCast};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};
use yarnscope_draw::{HeatLayout, HeatPixels};
use yarnscope_view::HeatMap;
use yew::prelude::*;

use crate::scene::prefers_reduced_motion;
use crate::{Task, Theme};

const MOVE_MS: f64 = 520.0;
const FADE_MS: f64 = 160.0;

#[derive(Clone, PartialEq, Properties)]
pub struct HeatCanvasProps {
    pub heat: Arc<HeatMap>,
    pub map: Rc<HeatLayout>,
    pub size: (i32, i32),
}

/// What is on the canvas.
#[derive(Default)]
struct CanvasState {
    shown: HeatPixels,
    pixels: Vec<[u8; 4]>,
    size: (i32, i32),
}

#[component]
pub fn HeatCanvas(props: &HeatCanvasProps) -> Html {
    let (node, state) = (use_node_ref(), use_mut_ref(CanvasState::default));
    // The style sheet gives the canvas's colour a transition, whose end signals another theme.
    let themes_seen = use_state(|| 0_u32);
    use_effect_with((props.clone(), node.clone(), *themes_seen), move |(props, node, _)| {
        let (size, canvas) = (props.size, node.cast::<HtmlCanvasElement>());
        let task = canvas.map(|canvas| {
            let target = HeatPixels::new(&props.heat, &props.map, theme_of(&canvas));
            Task::spawn(async move {
                let (start, began) = (state.borrow().shown.clone(), Date::now());
                let sudden = state.borrow().size != size || start == target || prefers_reduced_motion();
                let moves = start.moves_to(&target);
                loop {
                    next_frame().await;
                    let time = (Date::now() - began) / if moves { MOVE_MS } else { FADE_MS };
                    let time = if sudden { 1.0 } else { time.min(1.0) as f32 };
                    let part = if moves { 1.0 - (1.0 - time).powi(3) } else { time };
                    state.borrow_mut().show(&canvas, start.towards(&target, part), size);
                    if time >= 1.0 {
                        break;
                    }
                }
            })
        });
        move || drop(task)
    });
    let ontransitionend = move |_| themes_seen.set(*themes_seen + 1);
    html! { <canvas ref={node} class="heat" aria-hidden="true" {ontransitionend} /> }
}

impl CanvasState {
    fn show(&mut self, canvas: &HtmlCanvasElement, heat_pixels: HeatPixels, size: (i32, i32)) -> Option<()> {
        let density = window().device_pixel_ratio().min(2.0);
        let [width, height] = [size.0, size.1].map(|length| (f64::from(length) * density).round() as u32);
        (self.shown, self.size) = (heat_pixels, size);
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        self.shown.paint(&mut self.pixels, [width as usize, height as usize], density as f32);
        let image = ImageData::new_with_u8_clamped_array(Clamped(self.pixels.as_flattened()), width).ok()?;
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.put_image_data(&image, 0.0, 0.0).ok()
    }
}

/// The style sheet makes the canvas's colour black on a light page.
fn theme_of(canvas: &HtmlCanvasElement) -> Theme {
    let colour =
        window().get_computed_style(canvas).ok().flatten().and_then(|style| style.get_property_value("color").ok());
    if colour.as_deref() == Some("rgb(255, 255, 255)") { Theme::Dark } else { Theme::Light }
}

async fn next_frame() {
    let _ = JsFuture::from(Promise::new(&mut |resolve, _| drop(window().request_animation_frame(&resolve)))).await;
}
