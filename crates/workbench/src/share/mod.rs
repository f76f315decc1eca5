//! Takes private data out of a scenario, so that it can be shared.

mod anonymise;
mod pseudonyms;

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_formats::yaml::{self, Node};
use yarnscope_formats::{Options, Source};
use yarnscope_import::{needed_allocations, needed_value};

use crate::setting::CAPACITY;
use crate::text::{Document, Path, PropertyFile, without_comments};
use crate::{Draft, Result, refuse};

/// Keeps the scenario's own keys, and of Hadoop's files and properties what scheduling needs. No comment stays.
pub fn share(draft: &Draft, anonymise: bool) -> Result<String> {
    let loaded = draft.load()?;
    let mut document = Document::parse(loaded.text.clone())?;
    let layers = layers(&document.root);
    let (variables, people) = (variables(&document, &layers), people(draft, &loaded));
    let allowed = AllowList { variables, people: people.iter().map(String::as_str).collect() };
    layers.iter().try_for_each(|layer| allowed.strip(&mut document, layer))?;
    let document = Document::parse(without_comments(&document.root, &document.text))?;

    let stripped = draft.with_text(document.text.clone()).load()?;
    let after = &stripped.scenario.config.properties;
    for (name, value) in &loaded.scenario.config.properties {
        if needed_value(name, value).is_some_and(|needed| after.get(name) != Some(&needed)) {
            return refuse(format!("{name} depends on a property that is not shared. Write its value out."));
        }
    }
    if !anonymise {
        return Ok(document.text);
    }
    let text = anonymise::anonymise(&document.root, &stripped.scenario);
    match draft.with_text(text.clone()).load() {
        Ok(_) => Ok(text),
        Err(_) => refuse("The names of this scenario cannot be replaced consistently. Rename them in the text."),
    }
}

/// The users and groups of the applications, in any variant.
fn people(draft: &Draft, loaded: &yarnscope_formats::Loaded) -> BTreeSet<String> {
    let mut scenarios = vec![loaded.scenario.clone()];
    if draft.text.contains("<acl") {
        let sources = [Source::new(crate::DRAFT_NAME, draft.text.as_str())];
        for variant in loaded.variants.iter().map(|variant| Some(variant.name.clone())).chain([None]) {
            let other = yarnscope_import::load(&sources, &Options { variant, ..Options::default() });
            scenarios.extend(other.map(|other| other.scenario));
        }
    }
    let apps = scenarios.iter().flat_map(|scenario| &scenario.apps);
    apps.flat_map(|app| app.user_groups.iter().chain([&app.user])).map(|name| name.to_string()).collect()
}

/// The scenario, its variants and all their refreshes: whatever may hold `conf`, `queues` or `files`.
fn layers(root: &Node) -> Vec<Path> {
    let variants = root.get("variants").into_iter().flat_map(Node::fields);
    let variants = variants.map(|(name, variant)| (Path::default().to("variants").to(name), variant));
    let mut layers = Vec::new();
    for (path, holder) in [(Path::default(), root)].into_iter().chain(variants) {
        for (index, event) in holder.items_of("events").iter().enumerate() {
            let at = path.to("events").to(index);
            layers.extend(event.get("refresh").map(|_| at.to("refresh")).or(event.get("set").map(|_| at)));
        }
        layers.push(path);
    }
    layers
}

/// A property under `conf`, `set` or `queues`.
struct Property {
    path: Path,
    name: String,
    value: String,
}

fn properties(document: &Document, layer: &Path) -> Vec<Property> {
    let fields = |map: &Path| document.get(map).into_iter().flat_map(Node::fields);
    let mut holders = vec![(layer.to("conf"), String::new()), (layer.to("set"), String::new())];
    let queues_of = |parent: &Path, prefix: &str| {
        let queue = |(name, _): (&str, &Node)| (parent.to("queues").to(name), format!("{prefix}{name}."));
        fields(&parent.to("queues")).map(queue).collect::<Vec<_>>()
    };
    holders.extend(queues_of(layer, &format!("{CAPACITY}root.")));
    let mut found = Vec::new();
    while let Some((holder, prefix)) = holders.pop() {
        for (key, item) in fields(&holder) {
            if key == "queues" && !prefix.is_empty() {
                holders.extend(queues_of(&holder, &prefix));
            } else {
                let parts: Vec<&str> = item.items().iter().chain([item]).filter_map(Node::text).collect();
                found.push(Property { path: holder.to(key), name: format!("{prefix}{key}"), value: parts.join(",") });
            }
        }
    }
    found
}

/// Each entry of `files`, with its name and its text.
fn files(document: &Document, layer: &Path) -> Vec<(Path, String, String)> {
    let path = layer.to("files");
    let file = |(name, item): (&str, &Node)| (path.to(name), name.into(), item.text().unwrap_or_default().into());
    document.get(&path).into_iter().flat_map(Node::fields).map(file).collect()
}

/// The properties that needed ones refer to as `${name}`, directly or not.
fn variables(document: &Document, layers: &[Path]) -> BTreeSet<String> {
    let mut values: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut note = |name: &str, value: &str| values.entry(name.into()).or_default().push(value.into());
    for layer in layers.iter().filter(|_| document.text.contains("${")) {
        properties(document, layer).iter().for_each(|property| note(&property.name, &property.value));
        for (.., text) in files(document, layer) {
            PropertyFile::parse(&text).map(|file| {
                file.rewritten(|name, value| {
                    note(name, value);
                    None
                })
            });
        }
    }
    let needed = values.iter().flat_map(|(name, all)| all.iter().filter(|value| needed_value(name, value).is_some()));
    let (mut pending, mut variables): (Vec<&String>, _) = (needed.collect(), BTreeSet::new());
    while let Some(value) = pending.pop() {
        for (name, _) in value.split("${").skip(1).filter_map(|rest| rest.split_once('}')) {
            if variables.insert(name.to_owned()) {
                pending.extend(values.get(name).into_iter().flatten());
            }
        }
    }
    variables
}

/// The variables, users and groups that stay, besides the settings that scheduling needs.
struct AllowList<'a> {
    variables: BTreeSet<String>,
    people: BTreeSet<&'a str>,
}

impl AllowList<'_> {
    fn kept(&self, name: &str, value: &str) -> Option<String> {
        needed_value(name, value).or_else(|| self.variables.contains(name).then(|| value.into()))
    }

    fn strip(&self, document: &mut Document, layer: &Path) -> Result {
        for Property { path, name, value } in properties(document, layer) {
            match self.kept(&name, &value) {
                None => document.remove(&path)?,
                Some(kept) if kept != value => document.set(&path, yaml::scalar(kept))?,
                Some(_) => {}
            }
        }
        for (path, name, text) in files(document, layer) {
            let rewritten =
                |file: PropertyFile| file.rewritten(|name, value| Some((name.into(), self.kept(name, value)?)));
            match needed_allocations(&text, &self.people).or_else(|| PropertyFile::parse(&text).map(rewritten)) {
                Some(kept) if kept.is_empty() => document.remove(&path)?,
                Some(kept) if kept != text => document.set(&path, yaml::scalar(kept))?,
                Some(_) => {}
                None => {
                    let advice = "may hold more than scheduling properties. Open it beside the scenario instead.";
                    return refuse(format!("\"{name}\" under `files` {advice}"));
                }
            }
        }
        Ok(())
    }
}
