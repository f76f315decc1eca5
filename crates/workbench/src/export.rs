//! The operator's own files, with only the changed values changed.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use yarnscope_core::Millis;
use yarnscope_formats::{Options, Source};
use yarnscope_view::File;

use crate::setting::{CAPACITY, PREEMPTION, Settings, file_of, is_element};
use crate::text::{AllocationFile, EMPTY_ALLOCATIONS, PropertyFile, property_lines};
use crate::{Draft, Exported, Result, put};

const ROOT_QUEUES: &str = "yarn.scheduler.capacity.root.queues";

/// The `files` in which the draft has changed a setting, and a snippet for what belongs in none of them.
pub fn export(files: &[File], draft: &Draft) -> Result<Vec<Exported>> {
    let original = yarnscope_import::load(&crate::open_files::sources(files), &Options::default())?;
    let variant = draft.variant.clone().filter(|name| original.variants.iter().any(|variant| variant.name == *name));
    let before = Draft { text: original.text, variant };
    // A file with bytes that were not text could not be written back as it was, so it gets a snippet.
    let whole = files.iter().filter(|file| !file.text.contains(char::REPLACEMENT_CHARACTER));
    changed_files(&whole.cloned().collect::<Vec<_>>(), &before, draft)
}

impl Exported {
    /// The name to save the file under. A file that was pasted or piped is named after its kind.
    pub fn file_name(&self) -> String {
        let name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let names = || PropertyFile::parse(&self.text).map(|file| file.names()).unwrap_or_default();
        match () {
            _ if self.is_snippet => format!("add-to-{name}"),
            _ if name.contains('.') => name.into(),
            _ if AllocationFile::parse(&self.text).is_some() => "fair-scheduler.xml".into(),
            _ if !self.text.contains("<property") => "settings.txt".into(),
            _ if names().iter().any(|name| name.starts_with(CAPACITY)) => "capacity-scheduler.xml".into(),
            _ => "yarn-site.xml".into(),
        }
    }

    /// For text whose encoding is no longer known: as its XML declaration says, and otherwise UTF-8.
    pub fn bytes(&self) -> Vec<u8> {
        let declaration = self.text.split_once("?>").map_or("", |(declaration, _)| declaration).to_ascii_uppercase();
        let units = [0xfeff].into_iter().chain(self.text.encode_utf16());
        match declaration.split_once("UTF-16").filter(|_| declaration.trim_start().starts_with("<?XML")) {
            Some((_, order)) if order.starts_with("BE") => units.flat_map(u16::to_be_bytes).collect(),
            Some(_) => units.flat_map(u16::to_le_bytes).collect(),
            None => yarnscope_import::encode(&self.text),
        }
    }
}

/// As [`export`], from one draft to another, and with each file's bytes in the encoding that it came in.
pub fn export_bytes(sources: &[Source], before: &Draft, after: &Draft) -> Result<Vec<(Exported, Vec<u8>)>> {
    // A file with bytes that are not text could not be written back as it was, so it gets a snippet.
    let files = sources
        .iter()
        .map(|source| File { name: source.name.clone(), text: yarnscope_import::decode(&source.bytes).into_owned() });
    let files: Vec<_> = files.filter(|file| !file.text.contains(char::REPLACEMENT_CHARACTER)).collect();
    let encoded = changed_files(&files, before, after)?.into_iter().map(|file| {
        let source = sources.iter().find(|source| !file.is_snippet && source.name == file.name);
        let marked = format!("\u{feff}{}", file.text);
        let bytes = match source.and_then(|source| Encoding::for_bom(&source.bytes)) {
            Some((own, _)) if own == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some((own, _)) if own == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => marked.into_bytes(),
            None => yarnscope_import::encode(&file.text),
        };
        (file, bytes)
    });
    Ok(encoded.collect())
}

fn changed_files(files: &[File], before: &Draft, after: &Draft) -> Result<Vec<Exported>> {
    // A fix, or an edit of a snapshot, is an event. The files are to hold what is in force after the last.
    let last = |draft: &Draft| draft.load().map(|loaded| Settings::at(&loaded.scenario, Millis::MAX));
    let (before, after) = (last(before)?, last(after)?);
    let (mut texts, mut snippets) = (files.iter().map(|file| file.text.clone()).collect::<Vec<_>>(), Vec::new());
    let (stored, in_files): (Vec<_>, Vec<_>) =
        before.changes_to(&after).into_iter().partition(|(name, _)| before.is_stored(name));
    if !stored.is_empty() {
        snippets.push(Exported { name: put::FILE.into(), text: put::body(&stored), is_snippet: false });
    }
    for (name, value) in in_files {
        let places = places(files, &texts, name, value.is_some());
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

/// The files from which Hadoop reads the setting or, for a new one, the one that has the most of its kind.
fn places(files: &[File], texts: &[String], name: &str, may_add: bool) -> Vec<usize> {
    if is_element(name) {
        return texts.iter().position(|text| AllocationFile::parse(text).is_some()).into_iter().collect();
    }
    let names: Vec<_> =
        texts.iter().map(|text| PropertyFile::parse(text).map(|file| file.names()).unwrap_or_default()).collect();
    // `None` for lines of `name=value` and snippets, which stand for any file.
    let is_schedulers = |place: usize| {
        let by_content = names[place].iter().any(|own| own == ROOT_QUEUES)
            || names[place].iter().all(|own| own.starts_with(CAPACITY));
        let by_name = |kind: &str| files[place].name.rsplit(['/', '\\']).next().is_some_and(|own| own.contains(kind));
        texts[place]
            .contains("<configuration")
            .then(|| !by_name("-site") && (by_name("capacity-scheduler") || by_content))
    };
    // From the scheduler's file Hadoop takes only the scheduler's properties and preemption's tuning.
    let is_read = |&place: &usize| {
        is_schedulers(place) != Some(true) || name.starts_with(CAPACITY) || name.starts_with(PREEMPTION)
    };
    let holders: Vec<_> =
        (0..texts.len()).filter(is_read).filter(|&place| names[place].iter().any(|own| own == name)).collect();
    let is_alike = |own: &&String| own.starts_with("yarn.") && file_of(own) == file_of(name);
    let conf_files =
        (0..texts.len()).filter(|&place| is_schedulers(place).is_none_or(|is| is == name.starts_with(CAPACITY)));
    let likeness = |place: usize| {
        (
            files[place].name.ends_with(file_of(name)) && is_schedulers(place).is_some(),
            names[place].iter().filter(is_alike).count(),
        )
    };
    match conf_files.map(|place| (likeness(place), place)).max() {
        Some(((true, _) | (_, 1..), place)) if holders.is_empty() && may_add => vec![place],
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
    let place = snippets.iter().position(|snippet| snippet.name == file_of(name)).unwrap_or_else(|| {
        let text = if is_element(name) { EMPTY_ALLOCATIONS } else { "" }.into();
        snippets.push(Exported { name: file_of(name).into(), text, is_snippet: true });
        snippets.len() - 1
    });
    let text = &mut snippets[place].text;
    match value {
        None => *text += &format!("<!-- Remove {} -->\n", yarnscope_formats::xml::escape(name).replace("--", "- -")),
        Some(_) if is_element(name) => *text = with(text, name, value),
        Some(value) => *text += &(property_lines(name, value).join("\n") + "\n"),
    }
}
