//! The request that changes a mutable configuration store.

use std::collections::BTreeMap;

use yarnscope_formats::settings::find_for_queue;
use yarnscope_formats::xml::escape;

use crate::setting::CAPACITY;

pub const FILE: &str = "scheduler-conf-update.xml";

pub fn command() -> String {
    format!("curl -X PUT -H 'Content-Type: application/xml' -d @{FILE} http://RM:8088/ws/v1/cluster/scheduler-conf")
}

/// Hadoop's `SchedConfUpdateInfo`. A queue's settings go under its name, which its own administrators may change.
pub fn body(changes: &[(&str, Option<&str>)]) -> String {
    let mut entries = BTreeMap::<Option<&str>, String>::new();
    for &(name, value) in changes {
        let (queue, key) = queue_and_key(name).unzip();
        let value = value.map(|value| format!("<value>{}</value>", escape(value))).unwrap_or_default();
        *entries.entry(queue).or_default() +=
            &format!("<entry><key>{}</key>{value}</entry>", escape(key.unwrap_or(name)));
    }
    let parts = entries.iter().map(|(queue, entries)| match queue.map(escape) {
        Some(queue) => {
            format!("  <update-queue><queue-name>{queue}</queue-name><params>{entries}</params></update-queue>\n")
        }
        None => format!("  <global-updates>{entries}</global-updates>\n"),
    });
    format!("<sched-conf>\n{}</sched-conf>\n", parts.collect::<String>())
}

fn queue_and_key(name: &str) -> Option<(&str, &str)> {
    let rest = name.strip_prefix(CAPACITY).filter(|rest| rest.starts_with("root."))?;
    let mut splits = rest.match_indices('.').map(|(dot, _)| (&rest[..dot], &rest[dot + 1..]));
    splits.find(|(_, key)| find_for_queue(key).is_some())
}
