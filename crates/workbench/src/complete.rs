//! What may be typed next in a scenario. The text is unfinished, so it is scanned, not parsed.

use yarnscope_formats::schema::{SCENARIO, Shape, Type, VARIANT};
use yarnscope_formats::settings::{self, Kind, Scope, Setting};

use crate::{Completion, Completions};

/// `before` is the text up to the cursor.
pub fn complete(before: &str) -> Completions {
    let Some(Cursor { mut path, word, key }) = scan(before) else { return Completions::default() };
    let wants_key = key.is_none();
    path.extend(key);
    let place = path.iter().try_fold(SchemaPosition::Shape(&SCENARIO), |place, key| place.enter(key));
    let mut choices = place.map(|place| if wants_key { place.keys() } else { place.values() }).unwrap_or_default();
    choices.retain(|choice| choice.text.contains(&word));
    choices.sort_by_key(|choice| !choice.text.starts_with(&word));
    Completions { prefix: word, choices }
}

struct Cursor {
    /// The keys of the maps around the cursor. Lists are passed over.
    path: Vec<String>,
    /// The key whose value is being typed.
    key: Option<String>,
    word: String,
}

/// `None` in a comment or between quotes.
fn scan(before: &str) -> Option<Cursor> {
    // Keys of blocks with their columns, and for each open brace or bracket the key that it is the value of.
    let (mut blocks, mut flows): (Vec<(usize, String)>, Vec<Option<String>>) = Default::default();
    let (mut key, mut word, mut is_hidden) = (None, String::new(), false);
    let mut lines = before.split('\n').peekable();
    while let Some(line) = lines.next() {
        let body = line.trim_start_matches([' ', '-']);
        let column = line.len() - body.len();
        if lines.peek().is_some() && (line.trim().is_empty() || body.starts_with('#')) {
            continue;
        } else if flows.is_empty() {
            blocks.retain(|&(own, _)| own < column);
            key = None;
        }
        word.clear();
        let (mut quote, mut chars) = (None, body.chars().peekable());
        is_hidden = false;
        while let Some(c) = chars.next() {
            match c {
                _ if quote == Some(c) => quote = None,
                _ if quote.is_some() => word.push(c),
                '"' | '\'' if word.is_empty() => quote = Some(c),
                '#' if word.is_empty() || word.ends_with(' ') => {
                    is_hidden = true;
                    break;
                }
                ':' if key.is_none() && chars.peek().is_none_or(|next| *next == ' ') => {
                    key = Some(std::mem::take(&mut word))
                }
                '{' | '[' if word.is_empty() => flows.push(key.take()),
                '}' | ']' | ',' if !flows.is_empty() => {
                    flows.truncate(flows.len() - usize::from(c != ','));
                    (key, word) = (None, String::new());
                }
                ' ' if word.is_empty() => {}
                _ => word.push(c),
            }
        }
        is_hidden |= quote.is_some();
        if lines.peek().is_some() && flows.is_empty() {
            blocks.extend(key.take().map(|key| (column, key)));
        }
    }
    let path = blocks.into_iter().map(|(_, key)| key).chain(flows.into_iter().flatten()).collect();
    (!is_hidden).then_some(Cursor { path, key, word })
}

#[derive(Clone, Copy)]
enum SchemaPosition {
    Shape(&'static Shape),
    Type(&'static Type),
    Queue,
    Setting(&'static Setting),
}

impl SchemaPosition {
    /// With lists passed over, and a map preferred to a scalar.
    fn as_map(self) -> Self {
        match self {
            Self::Type(Type::Object(shape) | Type::Open(shape)) => Self::Shape(shape),
            Self::Type(Type::List(inner) | Type::Either(_, inner)) => Self::Type(inner).as_map(),
            other => other,
        }
    }

    fn enter(self, key: &str) -> Option<Self> {
        match self.as_map() {
            Self::Shape(shape) => shape.key(key).map(|key| Self::Type(&key.value)),
            Self::Type(Type::Variant) => Self::Shape(&VARIANT).enter(key).or(Self::Shape(&SCENARIO).enter(key)),
            Self::Type(Type::Map(inner)) => Some(Self::Type(inner)),
            Self::Type(Type::Queues) => Some(Self::Queue),
            Self::Type(Type::Conf) => settings::find(key).map(Self::Setting),
            Self::Queue if key == "queues" => Some(Self::Type(&Type::Queues)),
            Self::Queue => settings::find_for_queue(key).map(Self::Setting),
            _ => None,
        }
    }

    fn keys(self) -> Vec<Completion> {
        let choice = |text: &str, help: &str| Completion { text: text.into(), help: help.into(), is_key: true };
        let settings = |of_cluster: bool| {
            let all = settings::SECTIONS.iter().flat_map(|(_, settings)| settings.iter());
            all.filter(|own| (own.scope == Scope::Cluster) == of_cluster && own.support.is_read())
                .map(|own| choice(own.name, own.help))
                .collect()
        };
        match self.as_map() {
            Self::Shape(shape) => shape.keys.iter().map(|key| choice(key.name, key.help)).collect(),
            Self::Type(Type::Variant) => {
                [&VARIANT, &SCENARIO].into_iter().flat_map(|shape| Self::Shape(shape).keys()).collect()
            }
            Self::Type(Type::Conf) => settings(true),
            Self::Queue => settings(false),
            _ => Vec::new(),
        }
    }

    fn values(self) -> Vec<Completion> {
        let words: &[&str] = match self {
            Self::Type(Type::Boolean) | Self::Setting(Setting { kind: Kind::Boolean, .. }) => &["true", "false"],
            Self::Type(Type::Choice(words) | Type::Either(Type::Choice(words), _)) => words,
            _ => &[],
        };
        words.iter().map(|&word| Completion { text: word.into(), help: String::new(), is_key: false }).collect()
    }
}
