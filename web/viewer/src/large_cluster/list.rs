//! A list of any length, of which only the rows near the screen exist.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yarnscope_view::Page;
use yew::prelude::*;

use crate::size::use_size;

/// In pixels, as in the style sheet.
const ROW: u32 = 36;
/// Rows kept ready on each side, and the steps in which the window moves.
const SPARE: u32 = 6;

#[derive(PartialEq, Properties)]
pub struct ListProps {
    pub role: &'static str,
    pub label: &'static str,
    /// The place of the first of `rows`, and the length of the whole list.
    pub first: u32,
    pub total: u32,
    pub rows: Html,
    /// What to say when there is no row.
    pub empty: AttrValue,
    /// The first row and the number of rows that were last asked for.
    pub window: (u32, u32),
    pub on_window: Callback<(u32, u32)>,
}

#[component]
pub fn List(props: &ListProps) -> Html {
    let node = use_node_ref();
    let height = use_size(&node).1;
    let follow = {
        let (node, window, on_window) = (node.clone(), props.window, props.on_window.clone());
        Callback::from(move |()| {
            let Some(list) = node.cast::<Element>() else { return };
            let first = (list.scroll_top().max(0) as u32 / ROW / SPARE).saturating_sub(1) * SPARE;
            let count = window.1.max(list.client_height() as u32 / ROW + 3 * SPARE);
            if (first, count) != window {
                on_window.emit((first, count));
            }
        })
    };
    let onscroll = follow.reform(|_| ());
    use_effect_with((height, props.total, props.window), move |_| follow.emit(()));
    let style = format!("height:{}px;padding-top:{}px", props.total * ROW, props.first * ROW);
    html! {
        <div ref={node} class="list" {onscroll} onkeydown={navigate}>
            if props.total == 0 {
                <p class="hint">{&props.empty}</p>
            } else {
                <div role={props.role} aria-label={props.label} {style}>{props.rows.clone()}</div>
            }
        </div>
    }
}

/// Tab stops at one row. The up and down arrows reach the rest.
fn navigate(event: KeyboardEvent) {
    let Some(row) = event.target_dyn_into::<HtmlElement>() else { return };
    let next = match event.key().as_str() {
        "ArrowDown" => row.next_element_sibling(),
        "ArrowUp" => row.previous_element_sibling(),
        "Enter" | " " => {
            row.click();
            None
        }
        _ => return,
    };
    event.prevent_default();
    let _ = next.map(|next| next.unchecked_into::<HtmlElement>().focus());
}

/// Where a row is in its list, for the keyboard and for screen readers.
pub struct RowPosition {
    pub tabindex: &'static str,
    pub number: String,
    pub total: String,
}

pub fn positions<T>(page: &Page<T>) -> impl Iterator<Item = (RowPosition, &T)> {
    let place = |index: u32| RowPosition {
        tabindex: if index == page.first { "0" } else { "-1" },
        number: (index + 1).to_string(),
        total: page.total.to_string(),
    };
    (page.first..).map(place).zip(&page.items)
}
