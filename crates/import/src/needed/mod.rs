//! What may leave the user's machine: the settings in the table that a run reads, and nothing else.

mod allocations;

use std::collections::BTreeSet;

use yarnscope_formats::document::Document;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::reader::{FromProperty, trim};
use yarnscope_formats::settings::capacity::MAPPING_JSON;
use yarnscope_formats::settings::{Kind, Setting, Support, candidates};
use yarnscope_formats::{Location, xml};

pub(crate) use self::allocations::{closed_root, write_allocations};

/// As much of a property's value as scheduling needs, if it needs the property at all.
pub fn needed_value(name: &str, value: &str) -> Option<String> {
    let is_needed = |setting: &&Setting| match (setting.support, setting.kind) {
        (Support::Harmless, _) => false,
        // A path or a class that nothing here reads. A switch or a number is kept for the sake of its warning.
        (Support::NotModelled, Kind::Text | Kind::List) => false,
        (_, Kind::Text | Kind::List) => true,
        _ if value.contains("${") || value.is_empty() => true,
        // A `*` in a setting's name also matches names that are not that setting's.
        (_, Kind::Boolean) => bool::from_property(value).is_some(),
        (_, Kind::Integer | Kind::Number) => trim(value).starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)),
    };
    match candidates(name).find(is_needed)? {
        setting if setting == MAPPING_JSON && !value.contains("${") => mapping_rules(value),
        _ => Some(value.to_owned()),
    }
}

fn mapping_rules(json: &str) -> Option<String> {
    const KEYS: [&str; 8] =
        ["type", "matches", "policy", "parentQueue", "customPlacement", "value", "create", "fallbackResult"];
    let given: serde_json::Value = serde_json::from_str(json).ok()?;
    let rules = given["rules"].as_array().into_iter().flatten().filter_map(|rule| rule.as_object().cloned());
    let rules = rules.map(|rule| rule.into_iter().filter(|(key, _)| KEYS.contains(&key.as_str())).collect());
    let needed = serde_json::json!({ "rules": rules.collect::<Vec<serde_json::Value>>() });
    Some(if needed == given { json.to_owned() } else { needed.to_string() })
}

/// An allocation file written afresh, which schedules alike for these users and groups. `None` for any other text.
pub fn needed_allocations(text: &str, people: &BTreeSet<&str>) -> Option<String> {
    let document = Document { text: text.to_owned(), start: Location::default() };
    let root = xml::parse(&document, &mut Findings::default()).filter(|root| root.name == "allocations")?;
    Some(write_allocations(&root, &|name| people.contains(name)))
}
