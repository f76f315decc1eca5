//! The operator's own files, with only the changed values changed.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use yarnscope_explain::view::File;
use yarnscope_formats::{Options, Source};

use crate::setting::{Settings, home, is_element};
use crate::text::{AllocationFile, EMPTY_ALLOCATIONS, PropertyFile, property_lines};
use crate::{Attempt, Draft, Exported};

/// Those of `files` in which the draft has changed a setting, and a snippet for what belongs in none of them.
pub fn export(files: &[File], draft: &Draft) -> Attempt<Vec<Exported>> {
    let original = yarnscope_formats::load(&crate::bring::sources(files), &Options::default())?;
    let variant = draft.variant.clone().filter(|name| original.variants.iter().any(|variant| variant.name == *name));
    let before = Draft { text: original.text, variant };
    // A file with bytes that were not text could not be written back as it was, so it gets a snippet.
    let whole = files.iter().filter(|file| !file.text.contains(char::REPLACEMENT_CHARACTER));
    changed_files(&whole.cloned().collect::<Vec<_>>(), &before, draft)
}

impl Exported {
    /// What to call it when it is saved.
    pub fn file_name(&self) -> String {
        if self.is_snippet { format!("add-to-{}", self.name) } else { self.name.clone() }
    }

    /// For text whose encoding is no longer known: UTF-8, unless its XML declaration promises UTF-16.
    pub fn bytes(&self) -> Vec<u8> {
        let declaration = self.text.split_once("?>").map_or("", |(declaration, _)| declaration).to_ascii_uppercase();
        let units = [0xfeff].into_iter().chain(self.text.encode_utf16());
        match declaration.split_once("UTF-16").filter(|_| declaration.trim_start().starts_with("<?XML")) {
            Some((_, order)) if order.starts_with("BE") => units.flat_map(u16::to_be_bytes).collect(),
            Some(_) => units.flat_map(u16::to_le_bytes).collect(),
            None => self.text.clone().into_bytes(),
        }
    }
}

/// As [`export`], from one draft to another, and with each file's bytes in the encoding that it came in.
pub fn export_bytes(sources: &[Source], before: &Draft, after: &Draft) -> Attempt<Vec<(Exported, Vec<u8>)>> {
    let encoding = |source: &Source| Encoding::for_bom(&source.bytes).map_or(UTF_8, |(encoding, _)| encoding);
    // A file with bytes that are not text could not be written back as it was, so it gets a snippet.
    let files = sources.iter().filter_map(|source| {
        let text = encoding(source).decode_without_bom_handling_and_without_replacement(&source.bytes)?;
        Some(File { name: source.name.clone(), text: text.into_owned() })
    });
    let encoded = changed_files(&files.collect::<Vec<_>>(), before, after)?.into_iter().map(|file| {
        let bytes = match sources.iter().find(|source| !file.is_snippet && source.name == file.name).map(encoding) {
            Some(own) if own == UTF_16LE => file.text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(own) if own == UTF_16BE => file.text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => file.text.clone().into_bytes(),
        };
        (file, bytes)
    });
    Ok(encoded.collect())
}

fn changed_files(files: &[File], before: &Draft, after: &Draft) -> Attempt<Vec<Exported>> {
    let (before, after) = (Settings::of(&before.load()?.scenario.config), Settings::of(&after.load()?.scenario.config));
    let (mut texts, mut snippets) = (files.iter().map(|file| file.text.clone()).collect::<Vec<_>>(), Vec::new());
    for (name, value) in before.changes_to(&after) {
        let places = places(&texts, name, value.is_some());
        for &place in &places {
            texts[place] = with(&texts[place], name, value);
        }
        if places.is_empty() {
            add_to_snippet(&mut snippets, name, value);
        }
    }
    let changed = files.iter().zip(texts).filter(|(file, text)| file.text != *text);
    Ok(changed
        .map(|(file, text)| Exported { name: file.name.clone(), text, is_snippet: false })
        .chain(snippets)
        .collect())
}

/// The files that have the setting or, for a new one, the one that has the most of its kind.
fn places(texts: &[String], name: &str, may_add: bool) -> Vec<usize> {
    if is_element(name) {
        return texts.iter().position(|text| AllocationFile::parse(text).is_some()).into_iter().collect();
    }
    let names: Vec<Vec<String>> =
        texts.iter().map(|text| PropertyFile::parse(text).map(|file| file.names()).unwrap_or_default()).collect();
    let holders: Vec<usize> = (0..texts.len()).filter(|&place| names[place].iter().any(|own| own == name)).collect();
    let is_alike = |own: &String| own.starts_with("yarn.") && home(own) == home(name);
    let alike = (0..texts.len()).map(|place| (names[place].iter().filter(|own| is_alike(own)).count(), place)).max();
    match alike {
        Some((1.., place)) if holders.is_empty() && may_add => vec![place],
        _ => holders,
    }
}

fn with(text: &str, name: &str, value: Option<&str>) -> String {
    let changed = match is_element(name) {
        true => AllocationFile::parse(text).map(|file| file.with(name, value)),
        false => PropertyFile::parse(text).map(|file| file.with(name, value)),
    };
    changed.unwrap_or_else(|| text.to_owned())
}

fn add_to_snippet(snippets: &mut Vec<Exported>, name: &str, value: Option<&str>) {
    let place = snippets.iter().position(|snippet| snippet.name == home(name)).unwrap_or_else(|| {
        let text = if is_element(name) { EMPTY_ALLOCATIONS } else { "" }.into();
        snippets.push(Exported { name: home(name).into(), text, is_snippet: true });
        snippets.len() - 1
    });
    let text = &mut snippets[place].text;
    match value {
        None => *text += &format!("<!-- Remove {} -->\n", crate::text::escape(name).replace("--", "- -")),
        Some(_) if is_element(name) => *text = with(text, name, value),
        Some(value) => *text += &(property_lines(name, value).join("\n") + "\n"),
    }
}
