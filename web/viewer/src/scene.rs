//! Draws a scene as SVG, and plays its transition with the Web Animations API.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Element, SvgElement};
use yarnscope_draw::{Action, AnimatedItem, EASING, Scene, Shape, Transition};
use yew::prelude::*;

// web-sys has these only behind its unstable flag.
#[wasm_bindgen]
extern "C" {
    type Animatable;
    #[wasm_bindgen(method)]
    fn animate(this: &Animatable, keyframes: &JsValue, timing: &JsValue) -> web_sys::Animation;
}

#[derive(Serialize)]
struct Keyframe {
    offset: f64,
    transform: String,
    opacity: u8,
    easing: &'static str,
}

#[derive(Serialize)]
struct Timing {
    duration: f64,
    delay: f64,
}

pub fn prefers_reduced_motion() -> bool {
    matches!(gloo::utils::window().match_media("(prefers-reduced-motion: reduce)"), Ok(Some(query)) if query.matches())
}

/// A transition, and when it began.
pub struct Animation {
    pub transition: Transition,
    pub began_ms: f64,
    /// In per cent.
    pub speed: u32,
}

impl Animation {
    pub fn still(scene: &Scene) -> Self {
        Self { transition: Transition::still(scene), began_ms: 0.0, speed: 100 }
    }

    fn play(&self, svg: &Element) -> Vec<web_sys::Animation> {
        let length = f64::from(self.transition.duration_ms);
        // After a resize the same transition is laid out anew, and goes on from where it was.
        let timing =
            Timing { duration: length * 100.0 / f64::from(self.speed), delay: self.began_ms - js_sys::Date::now() };
        if timing.duration + timing.delay <= 0.0 || prefers_reduced_motion() {
            return Vec::new();
        }
        let elements = std::iter::successors(svg.first_element_child(), Element::next_element_sibling);
        let animate = |(animated, element): (&AnimatedItem, Element)| {
            let keyframe = |frame: &yarnscope_draw::Keyframe| Keyframe {
                offset: f64::from(frame.at_ms) / length,
                transform: animated.transform(frame.rect),
                opacity: frame.visible.into(),
                easing: EASING,
            };
            let keyframes =
                serde_wasm_bindgen::to_value(&animated.keyframes.iter().map(keyframe).collect::<Vec<_>>()).ok()?;
            Some(
                element.unchecked_ref::<Animatable>().animate(&keyframes, &serde_wasm_bindgen::to_value(&timing).ok()?),
            )
        };
        self.transition
            .items
            .iter()
            .zip(elements)
            .filter(|(animated, _)| !animated.keyframes.is_empty())
            .filter_map(animate)
            .collect()
    }
}

/// Animations are large and never change, so one equals only itself.
impl PartialEq for Animation {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(PartialEq, Properties)]
pub struct SceneViewProps {
    pub animation: Rc<Animation>,
    pub label: AttrValue,
    #[prop_or_default]
    pub on_action: Callback<Action>,
}

#[component]
pub fn SceneView(props: &SceneViewProps) -> Html {
    let svg = use_node_ref();
    use_effect_with((props.animation.clone(), svg.clone()), |(animation, svg)| {
        let animations = svg.cast().map(|svg| animation.play(&svg)).unwrap_or_default();
        move || animations.iter().for_each(web_sys::Animation::cancel)
    });
    let Transition { width, height, items, .. } = &props.animation.transition;
    let interactive = items.iter().any(|animated| animated.item.action.is_some());
    // Tab stops at the first item of each kind. The up and down arrows reach the rest.
    let mut kinds = Vec::new();
    let group = |animated: &AnimatedItem| {
        let kind = animated.item.action.as_ref().filter(|_| !animated.leaving).map(std::mem::discriminant);
        let first = !kinds.contains(&kind);
        kinds.extend(first.then_some(kind));
        draw(animated, first, &props.on_action)
    };
    html! {
        <svg ref={svg} class="scene" role={if interactive { "group" } else { "img" }} aria-label={&props.label}
            width={width.to_string()} height={height.to_string()} viewBox={format!("0 0 {width} {height}")} onkeydown={navigate}>
            {for items.iter().map(group)}
        </svg>
    }
}

fn draw(AnimatedItem { item, leaving, .. }: &AnimatedItem, tab_stop: bool, on_action: &Callback<Action>) -> Html {
    let transform = format!("translate({} {})", item.rect.x, item.rect.y);
    let shapes = item.shapes.iter().map(shape);
    if *leaving {
        return html! {
            <g key={format!("~{}", item.key)} data-left={item.key.clone()} class={item.colour} {transform} opacity="0"
                aria-hidden="true">{for shapes}</g>
        };
    }
    let meaning = if let Some(Action::Explain(meaning)) = item.action { Some(meaning) } else { None };
    let titled = !item.title.is_empty();
    let role = if item.action.is_some() && meaning.is_none() { Some("button") } else { titled.then_some("img") };
    let tabindex = item.action.as_ref().map(|_| if tab_stop { "0" } else { "-1" });
    let onclick = item.action.clone().map(|action| on_action.reform(move |_: MouseEvent| action.clone()));
    html! {
        <g key={item.key.as_str()} data-key={item.key.clone()} class={item.colour} {transform} {role} {tabindex} {onclick}
            aria-label={titled.then(|| item.title.clone())} data-meaning={meaning} aria-description={meaning}>
            if titled && meaning.is_none() { <title>{&item.title}</title> }
            {for shapes}
        </g>
    }
}

fn shape(shape: &Shape) -> Html {
    match shape {
        Shape::Box { rect, radius, class } => html! {
            <rect class={*class} x={rect.x.to_string()} y={rect.y.to_string()} width={rect.width.to_string()}
                height={rect.height.to_string()} rx={radius.to_string()} />
        },
        Shape::Text { x, y, text, class } => {
            html! { <text class={*class} x={x.to_string()} y={y.to_string()}>{text}</text> }
        }
        Shape::Path { data, class } => html! { <path class={*class} d={data.clone()} /> },
    }
}

fn navigate(event: KeyboardEvent) {
    let Some(target) = event.target_dyn_into::<Element>() else { return };
    let towards = match event.key().as_str() {
        "ArrowDown" => Element::next_element_sibling,
        "ArrowUp" => Element::previous_element_sibling,
        "Enter" | " " if target.get_attribute("role").as_deref() == Some("button") => {
            let options = web_sys::EventInit::new();
            options.set_bubbles(true);
            let _ = Event::new_with_event_init_dict("click", &options).map(|click| target.dispatch_event(&click));
            |_: &Element| None
        }
        _ => return,
    };
    event.prevent_default();
    event.stop_propagation();
    let next = std::iter::successors(towards(&target), towards).find(|element| element.has_attribute("tabindex"));
    let _ = next.map(|next| next.unchecked_into::<SvgElement>().focus());
}
