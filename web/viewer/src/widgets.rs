//! Small pieces that the viewer and the playground share.

use web_sys::HtmlSelectElement;
use yarnscope_view::{Failure, Problem, Variant, glossary};
use yew::prelude::*;

/// Outlines on a 16 px grid. Icons are drawn, since a machine may lack the glyphs.
pub mod icons {
    pub const START: &str = "M3.5 3v10M12.5 3.5v9L6 8z";
    pub const BACK: &str = "M10 3.5L5.5 8l4.5 4.5";
    pub const PLAY: &str = "M5 3v10l8-5z";
    pub const PAUSE: &str = "M4.5 3.5h2v9h-2zM9.5 3.5h2v9h-2z";
    pub const NEXT: &str = "M6 3.5L10.5 8 6 12.5";
    pub const KEY_MOMENT: &str = "M3.5 3.5L8 8l-4.5 4.5M8.5 3.5L13 8l-4.5 4.5";
    pub const TICK: &str = "M3 8.5l3.2 3.2L13 4.5";
    pub const CROSS: &str = "M4 4l8 8M12 4l-8 8";
    pub const ARROW: &str = "M3 8h10M9 4l4 4-4 4";
    pub const ALERT: &str = "M8 3v6.5M8 12.8v.2";
}

pub fn icon(outline: &'static str) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={outline} /></svg> }
}

pub fn icon_button(
    class: &'static str,
    label: &'static str,
    outline: &'static str,
    onclick: Callback<MouseEvent>,
) -> Html {
    html! {
        <button type="button" class={classes!("button", "square", class)} aria-label={label} title={label} {onclick}>
            {icon(outline)}
        </button>
    }
}

/// Text whose terms explain themselves on focus.
pub fn annotated(text: &str) -> Html {
    let piece = |(words, meaning): (&str, Option<&'static str>)| match meaning {
        Some(meaning) => {
            html! { <span class="term" tabindex="0" data-meaning={meaning} aria-description={meaning}>{words}</span> }
        }
        None => Html::from(words),
    };
    glossary::annotate(text).into_iter().map(piece).collect()
}

/// A drop-down list, which reports the index that is chosen.
pub fn choice(label: impl Into<AttrValue>, options: Vec<String>, chosen: usize, on_choose: Callback<usize>) -> Html {
    let label = label.into();
    let onchange =
        on_choose.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize);
    // Once an option has been chosen by hand, a browser ignores its `selected` attribute. So options are made anew.
    let option = |(index, text): (usize, String)| html! { <option key={format!("{chosen}/{index}")} selected={index == chosen}>{text}</option> };
    html! {
        <select class="choice" aria-label={&label} title={&label} {onchange}>{for options.into_iter().enumerate().map(option)}</select>
    }
}

pub fn variant_choice(
    label: &'static str,
    variants: &[Variant],
    chosen: Option<&str>,
    on_choose: &Callback<String>,
) -> Html {
    let mut names: Vec<_> = variants.iter().map(|variant| variant.name.clone()).collect();
    let mut options: Vec<_> = variants.iter().map(Variant::label).collect();
    let index = names.iter().position(|name| Some(name.as_str()) == chosen).unwrap_or_else(|| {
        options.push("The base scenario".to_owned());
        names.push(String::new());
        variants.len()
    });
    choice(label, options, index, on_choose.reform(move |index: usize| names[index].clone()))
}

/// Buttons for a few variants, and a list for many.
pub fn variant_switch(variants: &[Variant], chosen: Option<&str>, on_choose: &Callback<String>) -> Html {
    let letters: usize = variants.iter().map(|variant| variant.title.len()).sum();
    if variants.len() > 3 || letters > 60 {
        return variant_choice("Variant", variants, chosen, on_choose);
    }
    let button = |variant: &Variant| {
        let name = variant.name.clone();
        let pressed = (chosen == Some(&name)).to_string();
        html! {
            <button type="button" aria-pressed={pressed} onclick={on_choose.reform(move |_| name.clone())}>
                {&variant.title}
                if !variant.title.contains(&variant.status) { <small>{&variant.status}</small> }
            </button>
        }
    };
    html! {
        if !variants.is_empty() {
            <div class="switch" role="group" aria-label="Variant">
                if chosen.is_none() { <button type="button" aria-pressed="true">{"Base"}</button> }
                {for variants.iter().map(button)}
            </div>
        }
    }
}

/// Sets what a message quotes in backticks as code.
fn with_code(message: &str) -> Html {
    let piece = |(index, text): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{text}</code> }
        } else {
            Html::from(text)
        }
    };
    if message.matches('`').count().is_multiple_of(2) {
        message.split('`').enumerate().map(piece).collect()
    } else {
        message.into()
    }
}

pub fn problem_list(problems: &[Problem]) -> Html {
    const MOST: usize = 200;
    let row = |problem: &Problem| {
        let numbers = [problem.line, problem.column].into_iter().flatten().map(|number| number.to_string());
        let place: Vec<_> = problem.file.iter().cloned().chain(numbers).collect();
        html! {
            <li class={problem.severity.into_str()}>
                <b>{problem.severity.into_str()}</b>
                if !place.is_empty() { <code>{place.join(":")}</code> }
                <span>{with_code(&problem.message)}</span>
            </li>
        }
    };
    html! {
        if !problems.is_empty() {
            <ul class="problems" tabindex="0">
                {for problems.iter().take(MOST).map(row)}
                if problems.len() > MOST { <li>{format!("and {} more", problems.len() - MOST)}</li> }
            </ul>
        }
    }
}

pub fn failure_notice(failure: &Failure, on_dismiss: Option<Callback<MouseEvent>>) -> Html {
    html! {
        <div class="failure" role="alert">
            <div><p>{with_code(&failure.message)}</p>{problem_list(&failure.problems)}</div>
            {for on_dismiss.map(|dismiss| icon_button("quiet", "Dismiss", icons::CROSS, dismiss))}
        </div>
    }
}
