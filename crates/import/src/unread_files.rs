//! Files that lie in the configuration folder, and that the other files show Hadoop not to read.

use yarnscope_formats::findings::Findings;
use yarnscope_formats::hadoop::conf_file::ConfFile;
use yarnscope_formats::hadoop::files::Files;
use yarnscope_formats::hadoop::properties::Role;
use yarnscope_formats::settings::ROOT_QUEUES;
use yarnscope_formats::settings::cluster::{SCHEDULER_CLASS, STORE_CLASS};

use super::compose::{add_default_properties, has_site_file, value};
use crate::inputs::Inputs;

pub(crate) fn drop_unread_files(Inputs { files, facts, scenario, .. }: &mut Inputs, report: &mut Findings) {
    drop_file_replaced_by_store(files, report);
    let is_stated =
        scenario.as_ref().is_some_and(|(_, root)| super::at(root, &["conf", SCHEDULER_CLASS.name]).is_some());
    if facts.replies.is_fair.is_none() && !is_stated && value(files, SCHEDULER_CLASS.name).is_none() {
        drop_unselected_allocations(files, report);
    }
}

/// `/scheduler-conf` answers only where the queues are kept in a store. `capacity-scheduler.xml` only seeded that
/// store.
fn drop_file_replaced_by_store(files: &mut Files, report: &mut Findings) {
    let Some(store) = files.store.take() else { return };
    if files.properties[store].role == Role::Scheduler {
        for (_, file) in files
            .properties
            .iter_mut()
            .enumerate()
            .filter(|(index, file)| *index != store && file.role == Role::Scheduler)
        {
            let message = "this cluster keeps its queues in a store, as its /scheduler-conf reply shows, so this file is passed over";
            file.properties
                .iter()
                .take(1)
                .for_each(|first| report.note(&yarnscope_formats::Location::whole(&first.location.file), message));
            file.properties.retain(|property| property.conf_file != Some(ConfFile::Scheduler));
            file.role = Role::Site;
        }
        files.properties.retain(|file| !file.properties.is_empty());
    }
    if value(files, STORE_CLASS.name).is_none() {
        add_default_properties(files, [(STORE_CLASS.name.to_owned(), "memory".to_owned())]);
    }
}

/// Without a class in `yarn-site.xml`, Hadoop runs the CapacityScheduler.
fn drop_unselected_allocations(files: &mut Files, report: &mut Findings) {
    let Some(file) = files.allocations.as_ref().filter(|_| has_site_file(files)) else { return };
    let has_other_queues = value(files, ROOT_QUEUES).is_some();
    let outcome = if has_other_queues { "" } else { ". This run uses the FairScheduler, as if it were set" };
    let class = SCHEDULER_CLASS.name;
    let message =
        format!("yarn-site.xml does not set `{class}`, so Hadoop runs the CapacityScheduler and never reads this file");
    report.warn(&file.root.location, message + outcome);
    files.allocations.take_if(|_| has_other_queues);
}
