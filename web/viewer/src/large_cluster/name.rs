//! A name that may be too long for its place.

use std::ops::Range;

use yew::prelude::*;

/// Ids that begin alike differ within so many last characters.
const TAIL: usize = 6;

/// Where the name holds the text, in any case.
pub fn find(name: &str, text: &str) -> Option<Range<usize>> {
    name.to_ascii_lowercase().find(&text.to_ascii_lowercase()).map(|start| start..start + text.len())
}

/// The style sheet shortens it where it must, but never in its end, nor in what `search` finds.
pub fn long_name(name: &str, search: &str) -> Html {
    let found = find(name, search).unwrap_or_default();
    let tail = name.char_indices().rev().take(TAIL).last().map_or(0, |(at, _)| at).max(found.end);
    let [before, middle, end] = [&name[..found.start], &name[found.end..tail], &name[tail..]];
    // Without the label, a screen reader would take the pieces for words.
    html! {
        <span class="long-name" role="group" aria-label={name.to_owned()}>
            if !before.is_empty() { <span class="cut">{before}</span> }
            if !found.is_empty() { <mark>{&name[found]}</mark> }
            if !middle.is_empty() { <span class="cut">{middle}</span> }
            <span>{end}</span>
        </span>
    }
}
