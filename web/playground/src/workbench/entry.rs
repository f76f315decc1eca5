//! Fields whose values live in the scenario.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yarnscope_workbench::Form;
use yew::prelude::*;

/// Changes when an edit has been made or refused.
#[derive(Clone, PartialEq)]
pub struct Revision {
    pub form: Option<Rc<Form>>,
    pub refusals: u32,
}

#[derive(PartialEq, Properties)]
pub struct EntryProps {
    pub label: AttrValue,
    pub value: AttrValue,
    #[prop_or_default]
    pub placeholder: AttrValue,
    /// Adds a slider: its least value, its most, and its step.
    #[prop_or_default]
    pub slider: Option<[f64; 3]>,
    pub on_commit: Callback<String>,
}

pub fn value_of(event: &Event) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

/// Shows what is typed until that is committed and the scenario has answered.
#[component]
pub fn Entry(props: &EntryProps) -> Html {
    let (typed, is_committed) = (use_state(|| None::<String>), use_mut_ref(|| false));
    let (setter, committed) = (typed.setter(), is_committed.clone());
    let revision = use_context::<Revision>();
    use_effect_with(revision, move |_| {
        if committed.take() {
            setter.set(None);
        }
    });
    let (setter, committed) = (typed.setter(), is_committed.clone());
    let oninput = Callback::from(move |event: InputEvent| {
        committed.replace(false);
        setter.set(Some(value_of(&event)));
    });
    let onchange = props.on_commit.reform(move |event: Event| {
        is_committed.replace(true);
        value_of(&event).trim().to_owned()
    });
    let value = Option::clone(&typed).map_or_else(|| props.value.clone(), AttrValue::from);
    html! {
        <>
            if let Some([min, max, step]) = props.slider.map(|range| range.map(|number| number.to_string())) {
                <input type="range" {min} {max} {step} value={&value} aria-label={&props.label} oninput={&oninput} onchange={&onchange} />
            }
            <input type="text" {value} aria-label={&props.label} placeholder={&props.placeholder} spellcheck="false" {oninput} {onchange} />
        </>
    }
}

/// A labelled field of a form that is sent as a whole.
pub fn field(label: &str, value: &str, on_input: Callback<String>) -> Html {
    html! {
        <label>
            <span>{label}</span>
            <input type="text" value={value.to_owned()} spellcheck="false" oninput={on_input.reform(|event: InputEvent| value_of(&event))} />
        </label>
    }
}

pub fn whole_number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|_| format!("\"{text}\" is not a whole number, or is too large"))
}

/// Nothing for an empty text.
pub fn optional_time(text: &str) -> Result<Option<u64>, String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(yarnscope_formats::parse_time).transpose()
}
