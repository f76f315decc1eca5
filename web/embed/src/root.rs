//! Yew roots that are used again.
//!
//! Yew never removes the listeners that it puts on a root, and they keep the root alive. A root for each mount would
//! leak every removed element, so there are only as many as were ever in a page at once.

use std::cell::RefCell;

use wasm_bindgen::JsValue;
use web_sys::Element;
use yarnscope_viewer::{Viewer, ViewerProps};
use yew::prelude::*;
use yew::{AppHandle, Renderer};

thread_local! {
    static IDLE: RefCell<Vec<Root>> = const { RefCell::new(Vec::new()) };
}

pub struct Root {
    element: Element,
    app: AppHandle<Slot>,
    /// Counts its uses, so that one element's viewer is never mistaken for the next one's.
    turn: u32,
}

impl Root {
    pub fn take(parent: &Element) -> Result<Self, JsValue> {
        let root = match IDLE.with_borrow_mut(Vec::pop) {
            Some(root) => root,
            None => {
                let element = gloo::utils::document().create_element("div")?;
                Self { app: Renderer::with_root(element.clone()).render(), element, turn: 0 }
            }
        };
        parent.append_child(&root.element)?;
        Ok(root)
    }

    pub fn show(&mut self, viewer: ViewerProps) {
        self.app.update(SlotProps { viewer: Some(viewer), turn: self.turn });
    }

    pub fn release(mut self) {
        self.app.update(SlotProps::default());
        self.element.remove();
        self.turn += 1;
        IDLE.with_borrow_mut(|idle| idle.push(self));
    }
}

#[derive(Default, PartialEq, Properties)]
struct SlotProps {
    viewer: Option<ViewerProps>,
    turn: u32,
}

#[component]
fn Slot(props: &SlotProps) -> Html {
    html! {
        if let Some(viewer) = props.viewer.clone() { <Viewer key={props.turn} ..viewer /> }
    }
}
