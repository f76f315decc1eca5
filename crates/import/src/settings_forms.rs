//! Hadoop's properties as management tools write them.

use yarnscope_formats::Location;
use yarnscope_formats::document::Document;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::conf_file::ConfFile;
use yarnscope_formats::hadoop::files::Files;
use yarnscope_formats::hadoop::properties::{Property, PropertyFile, Role, is_default_of_start_up};
use yarnscope_formats::yaml::Node;

use super::ReadResult;

/// `name=value` lines, as in Ambari's text box, Dataproc's properties or the environment file of a Docker image.
pub(super) fn from_lines(document: &Document, files: &mut Files, report: &mut Findings) -> Option<ReadResult> {
    let (mut properties, mut strays) = (Vec::new(), Vec::new());
    for (line, number) in document.text.lines().zip(1..) {
        let (line, location) = (line.trim_start(), document.start.within(number, 0));
        for item in items(line).into_iter().filter(|_| !line.is_empty() && !line.starts_with(['#', '!'])) {
            match assignment(item) {
                Some((conf_file, name, value)) => {
                    properties.push(Property { conf_file, ..Property::new(name, value, &location) })
                }
                None => strays.push((location.clone(), item)),
            }
        }
    }
    if !properties.iter().any(|property| property.name.starts_with("yarn.")) {
        return None;
    }
    // A stray line is not quoted: it may be the rest of a password.
    for (location, line) in strays {
        if line.starts_with("yarn.") {
            report.malformed(&location, "this property has no value: write name=value");
        } else {
            report.warn(&location, "this line is not of the form name=value, and is left out");
        }
    }
    Some(Ok(files.add_properties("name=value text", PropertyFile { role: Role::Overlay, properties }, report)))
}

/// The assignments on a line. Dataproc's `--properties` takes several, between commas or after `^#^` between `#`.
fn items(line: &str) -> Vec<&str> {
    let Some(list) = line.split_once("--properties").map(|(_, rest)| rest).or(with_prefix(line).map(|_| line)) else {
        return vec![line];
    };
    let mut list = list.trim_start_matches(['=', ' ']).trim_end_matches(['\\', ' ']);
    if let Some(mark) = list.chars().next().filter(|mark| "\"'".contains(*mark)) {
        list = list[1..].split(mark).next().unwrap_or_default();
    } else if line.contains("--properties") {
        list = list.split(' ').next().unwrap_or_default();
    }
    if let Some((delimiter, rest)) = list.strip_prefix('^').and_then(|rest| rest.split_once('^')) {
        return rest.split(delimiter).collect();
    }
    // A value may have commas of its own.
    let starts_item = |rest: &str| {
        with_prefix(rest).is_some_and(|(_, rest)| rest.split(',').next().is_some_and(|own| own.contains('=')))
    };
    let ends = list.match_indices(',').map(|(comma, _)| comma).filter(|&comma| starts_item(&list[comma + 1..]));
    let mut start = 0;
    ends.chain([list.len()]).map(|end| &list[std::mem::replace(&mut start, end + 1)..end]).collect()
}

/// Dataproc writes `capacity-scheduler:yarn.…`, with a backslash in a file of Java properties.
fn with_prefix(text: &str) -> Option<(ConfFile, &str)> {
    let (prefix, rest) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase() && c != '-')?);
    let rest = rest
        .strip_prefix('\\')
        .unwrap_or(rest)
        .strip_prefix(':')
        .filter(|rest| rest.starts_with(char::is_alphabetic))?;
    (!prefix.is_empty()).then(|| (conf_file_of(prefix), rest))
}

/// From a tool's word for a file: `yarn`, `YARN-SITE.XML`, `capacity-scheduler`.
fn conf_file_of(word: &str) -> ConfFile {
    ConfFile::named(word).or_else(|| ConfFile::named(&format!("{word}-site"))).unwrap_or(ConfFile::Foreign)
}

fn assignment(line: &str) -> Option<(Option<ConfFile>, String, &str)> {
    let line = line.strip_prefix("export ").or(line.strip_prefix("-D")).unwrap_or(line).trim_start();
    let (conf_file, line) = with_prefix(line).map_or((None, line), |(conf_file, rest)| (Some(conf_file), rest));
    let (name, value) =
        line.split_at(line.find(['=', ':']).filter(|&end| line[end..].starts_with('=') || line.starts_with("yarn."))?);
    let (conf_file, name) = match (name.trim().split_once("_CONF_"), name.trim().rsplit_once(".XML_")) {
        (Some((file, mangled)), _) => (
            Some(conf_file_of(file)),
            mangled.replace("___", "-").replace("__", "@").replace('_', ".").replace('@', "_"),
        ),
        (None, Some((file, name))) => (Some(conf_file_of(file)), name.to_owned()),
        (None, None) => (conf_file, name.trim().to_owned()),
    };
    // A lone space means "nobody" or "no label".
    let value = Some(value[1..].trim()).filter(|value| !value.is_empty()).unwrap_or(&value[1..]);
    let value = ['"', '\''].iter().find_map(|&mark| value.strip_prefix(mark)?.strip_suffix(mark)).unwrap_or(value);
    (!name.is_empty() && !name.contains(char::is_whitespace)).then_some((conf_file, name, value))
}

/// The property on a line of `name=value` text, if it is the only one. The value is a part of `line`.
pub fn name_and_value(line: &str) -> Option<(String, &str)> {
    let [only] = items(line)[..] else { return None };
    assignment(only).map(|(_, name, value)| (name, value))
}

/// Ambari, EMR, Dataproc and the RM wrap properties in many ways, so this takes them from any depth.
pub(super) fn from_json(value: &Node, files: &mut Files, report: &mut Findings) -> Option<String> {
    let mut properties = Vec::new();
    collect(value, None, &mut properties);
    if properties.is_empty() {
        return None;
    }
    let has = |key: &str| value.get(key).is_some();
    let (form, file) = if has("property") {
        files.store = Some(files.properties.len());
        ("configuration from the ResourceManager's REST API", PropertyFile::whole(properties, None))
    } else if !value.items_of("properties").is_empty() {
        ("configuration from the ResourceManager's REST API", PropertyFile::whole(properties, None))
    } else if has("items") || has("Clusters") || has("type") {
        ("Ambari configuration", PropertyFile::whole(properties, None))
    } else {
        ("JSON overrides, as of EMR, Dataproc or an Ambari blueprint", PropertyFile { role: Role::Overlay, properties })
    };
    Some(files.add_properties(form, file, report))
}

/// `conf_file` is what the nearest classification, type or key around `node` names.
fn collect(node: &Node, conf_file: Option<ConfFile>, properties: &mut Vec<Property>) {
    let classification = ["Classification", "classification"].iter().find_map(|key| node.text_of(key));
    let named = classification.map(|name| ConfFile::named(name).unwrap_or(ConfFile::Foreign));
    let conf_file = named.or(node.text_of("type").and_then(ConfFile::named)).or(conf_file);
    let property = |name: &str, value: &str, location: &Location| {
        let (conf_file, name) =
            with_prefix(name).map_or((conf_file, name), |(conf_file, name)| (Some(conf_file), name));
        name.starts_with("yarn.").then(|| Property { conf_file, ..Property::new(name.trim(), value, location) })
    };
    if let Some((name, value)) = node.get("name").or(node.get("key")).zip(node.text_of("value"))
        && let Some(text) = name.text()
        && !is_default_of_start_up(text, node.text_of("resource").unwrap_or_default())
    {
        properties.extend(property(text, value, &name.location));
    }
    // Ambari lists the names of final properties again under these keys.
    for (key, value) in node.entries().iter().filter(|(key, _)| key != "properties_attributes" && key != "attributes") {
        match value.text() {
            Some(text) => properties.extend(property(key, text, &value.location)),
            None => collect(value, ConfFile::named(key).or(conf_file), properties),
        }
    }
    node.items().iter().for_each(|item| collect(item, conf_file, properties));
}
