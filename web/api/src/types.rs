//! What the API takes and gives, kept apart from the views' types so that those may change.

use std::collections::BTreeMap;

use js_sys::{Array, JSON, Object};
use serde::{Deserialize, Serialize};
use tsify::Tsify;
use wasm_bindgen::prelude::*;
use yarnscope_formats::{self as formats, Options, parse_time};
use yarnscope_player::{Run, story};
use yarnscope_view::{self as view, Failure};

/// What to run: a story, a scenario, Hadoop's files, or one of the first two with files laid over it.
#[derive(Deserialize, Tsify)]
pub struct Source {
    /// A built-in story's id.
    #[tsify(optional)]
    story: Option<String>,
    /// YAML or JSON.
    #[tsify(optional)]
    scenario: Option<String>,
    /// Each file's text, by its name.
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[tsify(optional)]
    variant: Option<String>,
    /// Hadoop properties that override all others.
    #[serde(default)]
    set: BTreeMap<String, Scalar>,
    #[tsify(optional)]
    until: Option<Scalar>,
    #[tsify(optional)]
    seed: Option<u64>,
}

/// Each with what it takes.
const SOURCE_KEYS: [(&str, &str); 7] = [
    ("story", "a story's id"),
    ("scenario", "the text of a scenario"),
    ("files", "an object of texts, by their files' names"),
    ("variant", "a variant's name"),
    ("set", "an object of strings, numbers or booleans, by their properties' names"),
    ("until", "a time, such as \"90s\""),
    ("seed", "a whole number from 0"),
];

impl Source {
    /// serde-wasm-bindgen's errors name no key, and it passes unknown ones over. So each is tried by itself.
    pub fn read(value: JsValue) -> Result<Self, Failure> {
        let usage = format!("A source is an object of {}.", SOURCE_KEYS.map(|(key, _)| key).join(", "));
        let entries = if value.is_object() { Object::entries(value.unchecked_ref()) } else { Array::new() };
        for entry in entries.iter().map(JsValue::unchecked_into::<Array>) {
            let key = entry.get(0).as_string().unwrap_or_default();
            let Some((_, wanted)) = SOURCE_KEYS.iter().find(|(known, _)| *known == key) else {
                return Err(Failure::new(format!("There is no key `{key}`. {usage}")));
            };
            let alone = Object::from_entries(&Array::of1(&entry)).ok();
            if alone.and_then(|alone| serde_wasm_bindgen::from_value::<Self>(alone.into()).ok()).is_none() {
                let given = JSON::stringify(&entry.get(1)).ok().and_then(|text| text.as_string()).unwrap_or_default();
                return Err(Failure::new(format!("`{key}` takes {wanted}, not {}.", view::quote(&given))));
            }
        }
        serde_wasm_bindgen::from_value(value).map_err(|_| Failure::new(usage))
    }

    pub fn load(self) -> Result<Run, Failure> {
        let mut sources: Vec<_> = self.story.as_deref().map(story).transpose()?.into_iter().collect();
        let scenario = self.scenario.map(|text| ("scenario".to_owned(), text));
        sources.extend(scenario.into_iter().chain(self.files).map(|(name, text)| formats::Source::new(name, text)));
        let options = Options {
            controls: Vec::new(),
            variant: self.variant,
            set: self.set.into_iter().map(|(name, value)| (name, value.into_text())).collect(),
            until: self.until.map(|until| parse_time(&until.into_text())).transpose().map_err(Failure::new)?,
            seed: self.seed,
        };
        Ok(Run::new(yarnscope_import::load(&sources, &options)?, options))
    }
}

/// A value that is read as it would be written in a scenario.
#[derive(Deserialize, Tsify)]
#[serde(untagged)]
pub enum Scalar {
    Text(String),
    Number(f64),
    Flag(bool),
}

impl Scalar {
    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}

/// One thing that a person can follow.
#[derive(Serialize, Tsify)]
pub struct Step {
    time_ms: u64,
    /// Such as `allocate`.
    kind: &'static str,
    /// One sentence.
    headline: String,
    /// The cause, with the numbers. May be empty.
    detail: String,
}

impl From<view::Step> for Step {
    fn from(step: view::Step) -> Self {
        Self { time_ms: step.time_ms, kind: step.kind.into_str(), headline: step.headline, detail: step.detail }
    }
}

#[derive(Serialize, Tsify)]
pub struct Why {
    title: String,
    /// For an application that waits.
    waiting: Option<Wait>,
    sections: Vec<Section>,
}

#[derive(Serialize, Tsify)]
struct Wait {
    /// Such as `queue-am-limit`.
    reason: String,
    message: String,
    /// The settings that bind.
    properties: Vec<String>,
}

#[derive(Serialize, Tsify)]
struct Section {
    question: String,
    lines: Vec<String>,
}

impl From<view::Answer> for Why {
    fn from(view::Answer { title, wait, sections, .. }: view::Answer) -> Self {
        let waiting = wait.map(|view::Wait { reason, message, properties, .. }| Wait { reason, message, properties });
        let section = |view::Section { question, lines, .. }| Section { question, lines };
        Self { title, waiting, sections: sections.into_iter().map(section).collect() }
    }
}

/// Something wrong with the input.
#[derive(Serialize, Tsify)]
pub struct Problem {
    #[tsify(type = r#""error" | "warning" | "note""#)]
    severity: &'static str,
    file: Option<String>,
    /// From 1.
    line: Option<u32>,
    column: Option<u32>,
    message: String,
}

impl From<view::Problem> for Problem {
    fn from(view::Problem { severity, file, line, column, message }: view::Problem) -> Self {
        Self { severity: severity.into_str(), file, line, column, message }
    }
}
