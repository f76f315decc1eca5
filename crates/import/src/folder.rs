//! Which files of a folder, such as /etc/hadoop/conf, bear on scheduling.

use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::conf_file::ConfFile;
use yarnscope_formats::{Location, Source, settings, xml};

use super::{decode, unsupported};
use crate::inputs::Inputs;

/// A larger file is a reply or a trace, and is not read twice to find that out.
const LARGEST_TRIED: usize = 1 << 20;
const HADOOP_FILE_NAMES: [&str; 5] =
    ["yarn-site.xml", "capacity-scheduler.xml", "fair-scheduler.xml", "resource-types.xml", "node-resources.xml"];
const REPLY_NAMES: [&str; 5] = ["cluster.json", "info.json", "scheduler.json", "nodes.json", "apps.json"];

fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// Whether a file of this name in a folder is worth opening. Keys, scripts and backups are not.
pub fn may_matter(name: &str) -> bool {
    let name = base_name(name);
    !name.starts_with('.')
        && [".xml", ".json", ".yaml", ".yml", ".properties", ".env"].iter().any(|ending| name.ends_with(ending))
}

/// Whether a file of this name in a folder is read whatever it holds, so that a fault in it is reported.
pub fn must_matter(name: &str) -> bool {
    HADOOP_FILE_NAMES.iter().chain(&REPLY_NAMES).any(|known| *known == base_name(name))
}

/// Whether a file of this name in a folder is the ResourceManager's log, or a rotated part of it.
pub fn is_log_name(name: &str) -> bool {
    let name = base_name(name).to_ascii_lowercase();
    name.contains("resourcemanager") && name.contains(".log") && !name.starts_with("gc")
}

/// Whether a folder with these files is about its log. One with a scenario or replies is about those.
pub fn leaves_room_for_log(files: &[Source]) -> bool {
    files.iter().all(crate::is_configuration)
}

pub fn passed_over(names: &[String]) -> String {
    format!("passed over, as having no bearing on scheduling: {}", names.join(", "))
}

/// Of the files of one folder, those that bear on scheduling.
pub fn of_folder(files: Vec<Source>) -> Vec<Source> {
    let named = |name: &str| files.iter().find(|file| base_name(&file.name) == name);
    let allocation_file = named("yarn-site.xml").and_then(allocation_file_name);
    let allocation_file = allocation_file.as_deref().filter(|name| named(name).is_some());
    let is_hadoops = HADOOP_FILE_NAMES.iter().any(|name| named(name).is_some());
    let matters = |file: &Source| match base_name(&file.name) {
        "fair-scheduler.xml" => allocation_file.is_none_or(|name| name == "fair-scheduler.xml"),
        name if must_matter(name) || Some(name) == allocation_file => true,
        // Hadoop does not read a copy under another name.
        name if is_hadoops && is_configuration(file) && !is_site_file(name) => false,
        _ => file.bytes.len() > LARGEST_TRIED || bears_on_scheduling(file),
    };
    let kept: Vec<bool> = files.iter().map(matters).collect();
    files.into_iter().zip(kept).filter_map(|(file, is_kept)| is_kept.then_some(file)).collect()
}

fn is_configuration(file: &Source) -> bool {
    matches!(xml::root_name(&decode(&file.bytes)), Some("configuration" | "allocations")) && file.name.ends_with(".xml")
}

/// Whether this is a `*-site.xml` beside `yarn-site.xml`. A setting in it either counts, or deserves a warning.
fn is_site_file(name: &str) -> bool {
    name.ends_with("-site.xml") && ConfFile::named(name) != Some(ConfFile::Site)
}

fn allocation_file_name(site: &Source) -> Option<String> {
    let inputs = Inputs::gather(std::slice::from_ref(site), &mut Findings::default());
    let mut properties = inputs.files.properties.iter().flat_map(|file| &file.properties);
    let path = properties.rfind(|property| property.name == "yarn.scheduler.fair.allocation.file")?;
    Some(base_name(path.value.trim()).to_owned())
}

fn bears_on_scheduling(file: &Source) -> bool {
    let text = decode(&file.bytes);
    let inputs = Inputs::gather(std::slice::from_ref(file), &mut Findings::default());
    let mut properties = inputs.files.properties.iter().flat_map(|file| &file.properties);
    // A setting in the wrong file has been taken out by now, and deserves its warning.
    let names_a_setting =
        || text.split(['<', '>']).any(|word| word.starts_with("yarn.") && settings::is_modelled(word.trim()));
    match inputs.files.properties.is_empty() {
        true => !inputs.readings.is_empty() || super::recognise::is_scenario(&text) || names_a_setting(),
        false => properties.any(|property| settings::bears_on_scheduling(&property.name)) || names_a_setting(),
    }
}

/// Leaves out the scripts, keys and backups among the sources, unless there is nothing else.
pub(crate) fn without_unrelated<'a>(sources: &'a [Source], report: &mut Findings) -> Vec<&'a Source> {
    let is_skipped = |source: &&Source| sources.len() > 1 && (is_unrelated(source) || is_copy(source, sources));
    let (passed, kept): (Vec<&Source>, Vec<&Source>) = sources.iter().partition(is_skipped);
    if kept.is_empty() {
        return passed;
    }
    if !passed.is_empty() {
        let names: Vec<String> = passed.iter().map(|source| base_name(&source.name).to_owned()).collect();
        report.note(&Location::default(), passed_over(&names));
    }
    kept
}

fn is_unrelated(source: &Source) -> bool {
    const NAMES: [&str; 6] = ["workers", "slaves", "masters", "log4j", "hadoop-metrics", "commons-logging"];
    const ENDINGS: [&str; 14] = [
        "exclude",
        "include",
        ".sh",
        ".cmd",
        ".cfg",
        ".xsl",
        ".py",
        ".data",
        ".map",
        ".secret",
        ".jks",
        ".jceks",
        ".keytab",
        "log4j.properties",
    ];
    let name = base_name(&source.name);
    let is_other = NAMES.iter().any(|start| name.starts_with(start)) || ENDINGS.iter().any(|end| name.ends_with(end));
    is_other && !bears_on_scheduling(source) || source.bytes.starts_with(unsupported::NOT_MUTABLE.as_bytes())
}

/// A backup beside its original, or a template that holds no setting.
fn is_copy(source: &Source, sources: &[Source]) -> bool {
    let original = [".template", ".example", ".bak", ".orig", ".rpmnew", ".rpmsave", "~"]
        .iter()
        .find_map(|ending| source.name.strip_suffix(ending));
    original.is_some_and(|original| sources.iter().any(|other| other.name == original) || !bears_on_scheduling(source))
}
