//! Matches what a scenario's author wrote against the JSON output.

use serde_json::Value as Json;
use yarnscope_explain::json::Event;
use yarnscope_formats::{Fields, Pattern, Value};
use yarnscope_view::is_path_of;

pub(crate) fn matches_event(pattern: &Pattern, event: &Event) -> bool {
    let is_kind = event.event == pattern.kind || event.invariant.as_ref() == Some(&pattern.kind);
    is_kind && matches_fields(&pattern.fields, &to_json(event))
}

pub(super) fn to_json(data: &impl serde::Serialize) -> Json {
    serde_json::to_value(data).unwrap_or_default()
}

fn matches_fields(fields: &Fields, object: &Json) -> bool {
    fields.iter().all(|(key, wanted)| object.get(key).is_some_and(|actual| matches(key, wanted, actual)))
}

/// An object matches by the fields given, and a list if each wanted item is in it.
pub(super) fn matches(key: &str, wanted: &Value, actual: &Json) -> bool {
    match (wanted, actual) {
        (Value::Null, Json::Null) => true,
        (Value::Bool(wanted), Json::Bool(actual)) => wanted == actual,
        (Value::Number(wanted), Json::Number(actual)) => actual.as_f64() == Some(*wanted),
        (Value::Number(wanted), Json::String(actual)) => actual.parse::<i64>().is_ok_and(|name| name as f64 == *wanted),
        (Value::Text(wanted), Json::String(actual)) if key == "queue" => is_path_of(actual, wanted),
        (Value::Text(wanted), Json::String(actual)) => wanted == actual,
        (Value::Text(_), Json::Object(_)) if key == "waiting" => matches("reason", wanted, &actual["reason"]),
        (Value::Number(_), Json::Object(amounts)) => {
            amounts.get("memory-mb").is_some_and(|mb| matches(key, wanted, mb))
        }
        (Value::List(wanted), Json::Array(actual)) if wanted.is_empty() => actual.is_empty(),
        (Value::List(wanted), Json::Array(actual)) => {
            wanted.iter().all(|wanted| actual.iter().any(|actual| matches(key, wanted, actual)))
        }
        (Value::Object(fields), Json::Object(_)) => matches_fields(fields, actual),
        _ => false,
    }
}
