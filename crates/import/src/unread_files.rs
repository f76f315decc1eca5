//! Files that lie in the configuration folder, and that the other files show Hadoop not to read.

use yarnscope_formats::hadoop::files::Files;
use yarnscope_formats::hadoop::home::Home;
use yarnscope_formats::hadoop::properties::Role;
use yarnscope_formats::report::Report;
use yarnscope_formats::settings::ROOT_QUEUES;
use yarnscope_formats::settings::cluster::{SCHEDULER_CLASS, STORE_CLASS};

use super::compose::{has_site_file, suppose, value};
use crate::inputs::Inputs;

pub(crate) fn drop_unread_files(Inputs { files, facts, scenario, .. }: &mut Inputs, report: &mut Report) {
    beside_a_store(files, report);
    let is_stated =
        scenario.as_ref().is_some_and(|(_, root)| super::at(root, &["conf", SCHEDULER_CLASS.name]).is_some());
    if facts.replies.is_fair.is_none() && !is_stated && value(files, SCHEDULER_CLASS.name).is_none() {
        unselected_allocations(files, report);
    }
}

/// `/scheduler-conf` answers only where the queues are kept in a store, which the file did no more than start.
fn beside_a_store(files: &mut Files, report: &mut Report) {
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
            file.properties.retain(|property| property.home != Some(Home::Scheduler));
            file.role = Role::Site;
        }
        files.properties.retain(|file| !file.properties.is_empty());
    }
    if value(files, STORE_CLASS.name).is_none() {
        suppose(files, [(STORE_CLASS.name.to_owned(), "memory".to_owned())]);
    }
}

/// Without a class in `yarn-site.xml`, Hadoop runs the CapacityScheduler.
fn unselected_allocations(files: &mut Files, report: &mut Report) {
    let Some(file) = files.allocations.as_ref().filter(|_| has_site_file(files)) else { return };
    let has_other_queues = value(files, ROOT_QUEUES).is_some();
    let outcome = if has_other_queues { "" } else { ". This run uses the FairScheduler, as if it were set" };
    let class = SCHEDULER_CLASS.name;
    let message =
        format!("yarn-site.xml does not set `{class}`, so Hadoop runs the CapacityScheduler and never reads this file");
    report.warn(&file.root.location, message + outcome);
    files.allocations.take_if(|_| has_other_queues);
}
