//! New YAML.

use super::{Item, Kind};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Text(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl From<&Item> for Value {
    fn from(item: &Item) -> Self {
        match &item.kind {
            Kind::Null => Self::Null,
            Kind::Scalar(text) => Self::text(text),
            Kind::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Kind::Map(_) => {
                Self::Map(item.fields().into_iter().map(|(key, value)| (key.into(), value.into())).collect())
            }
        }
    }
}

impl Value {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn map() -> Self {
        Self::Map(Vec::new())
    }

    pub fn with(self, key: &str, text: impl ToString) -> Self {
        self.with_value(key, Self::text(text))
    }

    pub fn with_some(self, key: &str, text: Option<impl ToString>) -> Self {
        text.into_iter().fold(self, |map, text| map.with(key, text))
    }

    pub fn with_value(mut self, key: &str, value: Self) -> Self {
        if let Self::Map(entries) = &mut self {
            entries.push((key.to_owned(), value));
        }
        self
    }

    /// On one line.
    pub(super) fn flow(&self, is_json: bool) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Text(text) => scalar(text, is_json),
            Self::List(items) => {
                format!("[{}]", items.iter().map(|item| item.flow(is_json)).collect::<Vec<_>>().join(", "))
            }
            Self::Map(entries) => {
                let entry =
                    |(key, value): &(String, Self)| format!("{}: {}", quoted_key(key, is_json), value.flow(is_json));
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What follows the colon of a key at `indent`, with `levels` levels of lists and maps on lines of their own.
    pub fn block(&self, indent: usize, levels: usize) -> String {
        let margin = format!("\n{}", " ".repeat(indent + 2));
        match self {
            Self::Text(text) if text.trim().contains('\n') && !text.contains(is_unprintable) => {
                let line = |line: &str| if line.is_empty() { "\n".into() } else { format!("{margin}{line}") };
                format!(" |{}", text.trim().lines().map(line).collect::<String>())
            }
            Self::List(items) if levels > 0 && !items.is_empty() => {
                items.iter().map(|item| format!("{margin}- {}", item.flow(false))).collect()
            }
            Self::Map(entries) if levels > 0 && !entries.is_empty() => (entries.iter())
                .map(|(key, value)| format!("{margin}{}:{}", scalar(key, false), value.block(indent + 2, levels - 1)))
                .collect(),
            _ => format!(" {}", self.flow(false)),
        }
    }
}

fn is_unprintable(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
}

pub(super) fn quoted_key(key: &str, is_json: bool) -> String {
    if is_json { serde_json::Value::from(key).to_string() } else { scalar(key, false) }
}

/// A string of JSON is one of YAML too.
fn scalar(text: &str, is_json: bool) -> String {
    let is_literal =
        matches!(text, "true" | "false") || text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    let is_word = text.trim_start_matches('-').starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "._/-".contains(c))
        && !text.ends_with('-')
        && text != "null";
    if is_literal || is_word && !is_json { text.to_owned() } else { quoted_key(text, true) }
}
