//! One tooltip for all terms. Whatever has a `data-meaning` gets it on focus and on hover.

use wasm_bindgen::JsCast;
use web_sys::{Element, EventTarget, HtmlElement};
use yew::prelude::*;

const MARGIN: f64 = 8.0;

/// Explains the term at an event's target, or hides the tooltip if there is none.
pub fn follower(root: &NodeRef, tooltip: &NodeRef) -> Callback<Option<EventTarget>> {
    let (root, tooltip) = (root.clone(), tooltip.clone());
    Callback::from(move |target| {
        if show(&root, &tooltip, target).is_none() {
            hide(&tooltip);
        }
    })
}

pub fn hide(tooltip: &NodeRef) {
    tooltip.cast::<HtmlElement>().inspect(|tooltip| tooltip.set_hidden(true));
}

fn show(root: &NodeRef, tooltip: &NodeRef, target: Option<EventTarget>) -> Option<()> {
    let term = target?.dyn_into::<Element>().ok()?.closest("[data-meaning]").ok()??;
    let tooltip = tooltip.cast::<HtmlElement>()?;
    tooltip.set_text_content(term.get_attribute("data-meaning").as_deref());
    tooltip.set_hidden(false);
    let [frame, term, own] = [&root.cast::<Element>()?, &term, &tooltip].map(Element::get_bounding_client_rect);
    let left = (term.left() - frame.left()).min(frame.width() - own.width() - MARGIN).max(MARGIN);
    let fits_below = term.bottom() + own.height() + MARGIN < frame.bottom();
    let top = if fits_below { term.bottom() + MARGIN } else { term.top() - own.height() - MARGIN } - frame.top();
    tooltip.style().set_property("translate", &format!("{}px {}px", left as i32, top as i32)).ok()
}
