//! A cluster's configuration directory, with each property in the file where Hadoop expects it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::script::Settings;

/// Texts by file name.
pub(super) type Files = BTreeMap<String, String>;

pub(super) fn files(settings: &Settings) -> Files {
    let mut bodies = BTreeMap::<_, String>::new();
    // Or no restart could keep the work.
    let recovery = ("yarn.resourcemanager.recovery.enabled", "true");
    for (name, value) in settings.properties.iter().map(|(name, value)| (&**name, &**value)).chain([recovery]) {
        let file = match name {
            "yarn.resource-types" => "resource-types.xml",
            _ if name.starts_with("yarn.scheduler.capacity.") => "capacity-scheduler.xml",
            _ => "yarn-site.xml",
        };
        // The generator's names and values hold no markup.
        *bodies.entry(file).or_default() +=
            &format!("  <property><name>{name}</name><value>{value}</value></property>\n");
    }
    let properties =
        bodies.into_iter().map(|(file, body)| (file, format!("<configuration>\n{body}</configuration>\n")));
    let allocations = settings.allocations.iter().map(|text| ("fair-scheduler.xml", text.to_string()));
    properties.chain(allocations).map(|(file, text)| (file.into(), text)).collect()
}

pub(super) fn write(files: &Files, directory: &Path) -> Result<()> {
    let write = || {
        fs::create_dir_all(directory)?;
        files.iter().try_for_each(|(name, text)| fs::write(directory.join(name), text))
    };
    write().with_context(|| format!("cannot write to {}", directory.display()))
}
