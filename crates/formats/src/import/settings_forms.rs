//! Hadoop's properties as management tools write them.

use super::Outcome;
use crate::document::Document;
use crate::hadoop::properties::{Property, PropertyFile, Role};
use crate::inputs::Files;
use crate::report::{Report, quote};
use crate::tree::Node;

/// `name=value` lines, as in Ambari's text box or the environment file of a Docker image.
pub(super) fn from_lines(document: &Document, files: &mut Files, report: &mut Report) -> Option<Outcome> {
    let (mut properties, mut strays) = (Vec::new(), Vec::new());
    for (line, number) in document.text.lines().zip(1..) {
        let line = line.trim_start();
        let location = document.location(number, 0);
        match name_and_value(line) {
            _ if line.is_empty() || line.starts_with(['#', '!']) => {}
            Some((name, value)) => properties.push(Property::new(name, value, &location)),
            None => strays.push((location, line)),
        }
    }
    if !properties.iter().any(|property| property.name.starts_with("yarn.")) {
        return None;
    }
    for (location, line) in strays {
        if line.starts_with("yarn.") {
            report.malformed(&location, format!("{} has no value: write name=value", quote(line)));
        } else {
            report.warn(&location, format!("{} is not of the form name=value, and is left out", quote(line)));
        }
    }
    Some(Ok(files.add_properties("name=value text", PropertyFile { role: Role::Overlay, properties })))
}

/// The property on a line of `name=value` text. The value is a part of `line`.
pub fn name_and_value(line: &str) -> Option<(String, &str)> {
    let line = line.strip_prefix("export ").or(line.strip_prefix("-D")).unwrap_or(line).trim_start();
    let (name, value) =
        line.split_at(line.find(['=', ':']).filter(|&end| line[end..].starts_with('=') || line.starts_with("yarn."))?);
    let name = match name.trim().split_once("_CONF_") {
        Some((_, mangled)) => mangled.replace("___", "-").replace("__", "@").replace('_', ".").replace('@', "_"),
        None => name.trim().rsplit(".XML_").next()?.to_owned(),
    };
    // A lone space means "nobody" or "no label".
    let value = Some(value[1..].trim()).filter(|value| !value.is_empty()).unwrap_or(&value[1..]);
    let value = ['"', '\''].iter().find_map(|&mark| value.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(value);
    (!name.is_empty() && !name.contains(char::is_whitespace)).then_some((name, value))
}

/// Ambari, EMR and the RM wrap properties in many ways, so this takes them from any depth.
pub(super) fn from_json(values: &[Node], files: &mut Files) -> Option<String> {
    let mut properties = Vec::new();
    values.iter().for_each(|value| collect(value, &mut properties));
    if properties.is_empty() {
        return None;
    }
    let has = |key: &str| values.iter().any(|value| value.get(key).is_some());
    let (form, file) = if has("property") || has("properties") && !has("type") {
        ("configuration from the ResourceManager's REST API", PropertyFile::whole(properties))
    } else if has("items") || has("Clusters") || has("type") {
        ("Ambari configuration", PropertyFile::whole(properties))
    } else {
        ("JSON overrides, as of EMR or an Ambari blueprint", PropertyFile { role: Role::Overlay, properties })
    };
    Some(files.add_properties(form, file))
}

fn collect(node: &Node, properties: &mut Vec<Property>) {
    let name = node.get("name").or(node.get("key"));
    if let (Some(name), Some(value)) = (name, node.text_of("value")) {
        let known = name.text().filter(|name| name.starts_with("yarn."));
        properties.extend(known.map(|text| Property::new(text.trim(), value, &name.location)));
    }
    // Ambari lists the names of final properties again under these keys.
    for (key, value) in node.entries().iter().filter(|(key, _)| key != "properties_attributes" && key != "attributes") {
        match value.text() {
            Some(text) if key.starts_with("yarn.") => properties.push(Property::new(key.trim(), text, &value.location)),
            _ => collect(value, properties),
        }
    }
    node.items().iter().for_each(|item| collect(item, properties));
}
