//! A Cloudera Manager template, or a reply of its API: settings under names of its own, and whole files as values.

use yarnscope_formats::document::Document;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::conf_file::ConfFile;
use yarnscope_formats::hadoop::files::Files;
use yarnscope_formats::hadoop::properties::{Property, PropertyFile, Role};
use yarnscope_formats::settings::{self, CAPACITY_PREFIX};
use yarnscope_formats::xml;
use yarnscope_formats::yaml::Node;

/// Settings that Cloudera renames. The others have Hadoop's names, with `_` for every `.` and `-`.
const OWN_NAMES: [(&str, &str); 4] = [
    ("resourcemanager_fair_scheduler_preemption", "yarn.scheduler.fair.preemption"),
    ("resourcemanager_fair_scheduler_assign_multiple", "yarn.scheduler.fair.assignmultiple"),
    ("resourcemanager_fair_scheduler_size_based_weight", "yarn.scheduler.fair.sizebasedweight"),
    ("resourcemanager_fair_scheduler_user_as_default_queue", "yarn.scheduler.fair.user-as-default-queue"),
];
const FILES: [(&str, Option<ConfFile>); 4] = [
    ("resourcemanager_capacity_scheduler_configuration", Some(ConfFile::Scheduler)),
    ("resourcemanager_fair_scheduler_configuration", None),
    ("yarn_service_config_safety_valve", Some(ConfFile::Site)),
    ("resourcemanager_config_safety_valve", Some(ConfFile::Site)),
];
const POOLS: &str = "yarn_fs_scheduled_allocations";

/// `None` if there is no such setting at any depth.
pub(super) fn read(template: &Node, files: &mut Files, report: &mut Findings) -> Option<String> {
    let mut configs = Vec::new();
    collect(template, &mut configs);
    let properties: Vec<Property> = configs.iter().filter_map(|&(name, value)| property(name, value)).collect();
    let mut parts = Vec::new();
    if !properties.is_empty() {
        parts.push(files.add_properties("settings", PropertyFile { role: Role::Overlay, properties }, report));
    }
    // A safety valve outranks the settings.
    for (name, value, conf_file) in FILES.iter().flat_map(|&(file, conf_file)| {
        configs.iter().filter(move |(name, _)| *name == file).map(move |&(name, value)| (name, value, conf_file))
    }) {
        let document = Document { text: value.text()?.to_owned(), start: value.location.clone() };
        parts.extend(match conf_file {
            Some(_) => xml::parse(&document, report)
                .map(|root| files.add_properties(name, PropertyFile::from_xml(&root, conf_file, report), report)),
            None => files.add_xml(document, None, report),
        });
    }
    // Every cluster has this setting, with only the default pool, whichever scheduler it runs.
    if let Some((_, pools)) = configs.iter().find(|(name, _)| *name == POOLS).filter(|_| files.allocations.is_none()) {
        let advice = "If the cluster runs the FairScheduler, bring the fair-scheduler.xml that is made from it, which is \
                      listed under the ResourceManager's Processes";
        report.warn(&pools.location, format!("Cloudera Manager's `{POOLS}` is not read. {advice}"));
        parts.push("resource pools, which are not read".into());
    }
    (!parts.is_empty()).then(|| format!("Cloudera Manager template with {}", parts.join("; ")))
}

fn collect<'a>(node: &'a Node, configs: &mut Vec<(&'a str, &'a Node)>) {
    let value = node.get("value").filter(|value| value.text().is_some_and(|text| !text.trim().is_empty()));
    configs.extend(node.text_of("name").filter(|name| !name.contains('.')).zip(value));
    node.items().iter().chain(node.entries().iter().map(|(_, value)| value)).for_each(|child| collect(child, configs));
}

fn property(name: &str, value: &Node) -> Option<Property> {
    let own = OWN_NAMES.iter().find(|(own, _)| *own == name).map(|(_, hadoops)| *hadoops);
    let spelled =
        || settings::cluster_wide().map(|setting| setting.name).find(|known| known.replace(['.', '-'], "_") == name);
    let name = own.or_else(|| name.starts_with("yarn_").then(spelled)?)?;
    let conf_file = if name.starts_with(CAPACITY_PREFIX) { ConfFile::Scheduler } else { ConfFile::Site };
    Some(Property { conf_file: Some(conf_file), ..Property::new(name, value.text()?, &value.location) })
}
