//! A scenario with nothing in it that should stay at home.

mod anonymise;
mod pseudonyms;

use yarnscope_formats::settings::{self, Support};

use crate::setting::{CAPACITY, Settings};
use crate::text::{AllocationFile, Document, Item, Path, PropertyFile, Value};
use crate::{Attempt, Draft, refuse};

/// Site files hold hosts and keytab paths, so only the properties that bear on scheduling are kept.
pub fn share(draft: &Draft, anonymise: bool) -> Attempt<String> {
    let loaded = draft.load()?;
    let mut document = Document::parse(loaded.text.clone())?;
    for layer in layers(&document.root) {
        strip(&mut document, &layer, &loaded.text)?;
    }
    let stripped = draft.with_text(document.text.clone()).load()?;
    let (before, after) = (Settings::of(&loaded.scenario.config), Settings::of(&stripped.scenario.config));
    if let Some((name, _)) = before.changes_to(&after).into_iter().find(|(name, _)| is_shareable(name)) {
        return refuse(format!("{name} depends on a property that is not shared. Write its value out."));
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

/// The CapacityScheduler's access lists name people, and are not modelled.
fn is_shareable(name: &str) -> bool {
    let of_queue = name.starts_with(CAPACITY).then(|| settings::find_for_queue(name.rsplit('.').next()?)).flatten();
    settings::bears_on_scheduling(name) && of_queue.is_none_or(|setting| setting.support != Support::Harmless)
}

/// The scenario, its variants and all their refreshes: whatever may hold `conf`, `queues` or `files`.
fn layers(root: &Item) -> Vec<Path> {
    let variants = root.get("variants").map(Item::fields).unwrap_or_default();
    let variants = variants.into_iter().map(|(name, variant)| (Path::default().to("variants").to(name), variant));
    let mut layers = Vec::new();
    for (path, holder) in [(Path::default(), root)].into_iter().chain(variants) {
        for index in 0..holder.items_of("events").len() {
            layers.extend([path.to("events").to(index), path.to("events").to(index).to("refresh")]);
        }
        layers.push(path);
    }
    layers
}

fn strip(document: &mut Document, layer: &Path, whole: &str) -> Attempt {
    let keep = |name: &str| is_shareable(name) || is_variable(name, whole);
    for holder in [layer.to("conf"), layer.to("set")] {
        keys(document, &holder)
            .iter()
            .filter(|name| !keep(name))
            .try_for_each(|name| document.remove(&holder.to(name)))?;
    }
    strip_queues(document, layer)?;
    for name in keys(document, &layer.to("files")) {
        let path = layer.to("files").to(&name);
        let text = document.get(&path).and_then(Item::text).unwrap_or_default().to_owned();
        if let Some(file) = PropertyFile::parse(&text) {
            // Written afresh, since comments and descriptions are where old secrets linger.
            let kept = file.rewritten(|name, value| keep(name).then(|| (name.into(), value.into())));
            if kept.is_empty() { document.remove(&path)? } else { document.set(&path, Value::Text(kept))? }
        } else if let Some(file) = AllocationFile::parse(&text) {
            if text.contains("<!--") {
                document.set(&path, Value::Text(file.without_comments()))?;
            }
        } else {
            return refuse(format!(
                "\"{name}\" under `files` may hold more than scheduling properties. Open it beside the scenario instead."
            ));
        }
    }
    Ok(())
}

/// Whether the value of a shareable property refers to this one as `${name}`.
fn is_variable(name: &str, whole: &str) -> bool {
    let reference = format!("${{{name}}}");
    whole.match_indices(&reference).any(|(start, _)| {
        let words = whole[..start].rsplit(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        // The nearest word that could be a property's name, or a queue's key.
        words.take(40).find(|word| word.contains('.') || settings::find_for_queue(word).is_some()).is_some_and(
            |owner| {
                is_shareable(owner)
                    || settings::find_for_queue(owner).is_some_and(|setting| setting.support != Support::Harmless)
            },
        )
    })
}

fn strip_queues(document: &mut Document, parent: &Path) -> Attempt {
    for queue in keys(document, &parent.to("queues")).iter().map(|name| parent.to("queues").to(name)) {
        for key in keys(document, &queue).iter().filter(|key| !is_shareable(&format!("{CAPACITY}root.{key}"))) {
            document.remove(&queue.to(key))?;
        }
        strip_queues(document, &queue)?;
    }
    Ok(())
}

fn keys(document: &Document, map: &Path) -> Vec<String> {
    document.get(map).into_iter().flat_map(Item::fields).map(|(key, _)| key.to_owned()).collect()
}
