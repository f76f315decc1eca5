//! The replies for `/ws/v1/cluster/scheduler/activities`, `/bulk-activities` and `/app-activities/ID`.

use std::collections::BTreeMap;

use yarnscope_formats::findings::counted;
use yarnscope_formats::yaml::Node;
use yarnscope_sim::WaitReason;

use crate::{Facts, ReadResult, at, each};

/// Parts of Hadoop's `ActivityDiagnosticConstant`s, the most specific first.
const REASONS: [(&str, WaitReason); 8] = [
    ("user max-capacity", WaitReason::UserLimit),
    ("enough headroom", WaitReason::QueueMaximum),
    ("max-capacity limit", WaitReason::QueueMaximum),
    ("placement constraints", WaitReason::Locality),
    ("locality", WaitReason::Locality),
    ("blacklisted", WaitReason::Locality),
    ("sufficient resource", WaitReason::NoNodeFits),
    ("insufficient for minimum", WaitReason::NoNodeFits),
];

/// `None` if the value is not a reply about activities.
pub(crate) fn activities(reply: &Node, facts: &mut Facts) -> Option<ReadResult> {
    let of_app = reply.get("appActivities");
    let records = match (of_app, at(reply, &["bulkActivities"]), reply.get("activities")) {
        (Some(of_app), ..) => each(of_app, &["allocations"]),
        (_, Some(bulk), _) => each(bulk, &["activities"]),
        (.., Some(one)) => each(one, &[]),
        _ => return None,
    };
    let mut notes = Activities::default();
    for record in records {
        notes.read(record, of_app.and_then(|of_app| of_app.text_of("applicationId")), None);
    }
    facts.replies.reservations.extend(notes.reservations);
    let reasons = notes.ranks.into_iter().map(|(app, rank)| (app, REASONS[rank].1));
    facts.replies.passed_over.get_or_insert_default().extend(reasons);
    Some(Ok(format!("REST reply with {} of the scheduler's activities", counted(records.len(), "record"))))
}

#[derive(Default)]
struct Activities {
    reservations: BTreeMap<String, String>,
    /// By application, the earliest entry of [`REASONS`] that it has met.
    ranks: BTreeMap<String, usize>,
}

impl Activities {
    /// Visits the tree, in which an activity is nested under its node, its queues and its application.
    fn read(&mut self, entry: &Node, app: Option<&str>, node: Option<&str>) {
        let app = entry.text_of("name").filter(|name| name.starts_with("application_")).or(app);
        let node = entry.text_of("nodeId").or(node);
        if let Some(app) = app {
            if let (Some(node), Some("RESERVED" | "RE_RESERVED")) = (node, entry.text_of("allocationState")) {
                self.reservations.insert(node.to_owned(), app.to_owned());
            }
            let diagnostic = entry.text_of("diagnostic").unwrap_or_default();
            if let Some(rank) = REASONS.iter().position(|(words, _)| diagnostic.contains(words)) {
                let best = self.ranks.entry(app.to_owned()).or_insert(rank);
                *best = rank.min(*best);
            }
        }
        for child in ["allocations", "root", "children"].iter().flat_map(|key| each(entry, &[key])) {
            self.read(child, app, node);
        }
    }
}
