//! The top level of the allocation file (Hadoop's `AllocationFileParser`).

use std::collections::BTreeMap;

use yarnscope_core::Name;
use yarnscope_core::config::{Allocations, SchedulingPolicy};

use super::value::Value;
use super::{placement, queue};
use crate::Location;
use crate::findings::{Findings, quote, suggestion};
use crate::hadoop::reader::trim;
use crate::xml::Element;

pub const TOP_LEVEL: &[&str] = &[
    "queue",
    "pool",
    "user",
    "queuePlacementPolicy",
    "userMaxAppsDefault",
    "queueMaxAppsDefault",
    "queueMaxResourcesDefault",
    "queueMaxAMShareDefault",
    "defaultQueueSchedulingPolicy",
    "defaultQueueSchedulingMode",
    "defaultMinSharePreemptionTimeout",
    "defaultFairSharePreemptionTimeout",
    "fairSharePreemptionTimeout",
    "defaultFairSharePreemptionThreshold",
    "reservation-planner",
    "reservation-agent",
    "reservation-policy",
];

/// Where queues and elements are in the file, for warnings about their combination.
#[derive(Default)]
pub(super) struct ElementLocations {
    /// By path.
    pub queues: BTreeMap<Name, Location>,
    /// The last element of each name, at any level.
    pub elements: BTreeMap<String, Location>,
    /// Hadoop refuses placement rules that can never be reached, though they would change nothing.
    pub unreachable_rules: Findings,
}

pub(super) fn read(root: &Element, types: &[Name], report: &mut Findings) -> (Allocations, ElementLocations) {
    let (mut allocations, mut places) = (Allocations::default(), ElementLocations::default());
    let (mut queues, mut last) = (Vec::new(), BTreeMap::new());
    for element in &root.children {
        match element.name.as_str() {
            "queue" | "pool" => queues.push(element),
            "user" => read_user(element, &mut allocations, report),
            name if TOP_LEVEL.contains(&name) => {
                places.elements.insert(name.into(), element.location.clone());
                if let Some(earlier) = last.insert(setting_name(name), element) {
                    report_overridden(earlier, element, report);
                }
            }
            _ => report_ignored(element, TOP_LEVEL, (queue::ELEMENTS, "inside a <queue>"), report),
        }
    }
    if let (Some(older), Some(newer)) =
        (last.get("fairSharePreemptionTimeout"), last.get("defaultFairSharePreemptionTimeout"))
    {
        report_overridden(older, newer, report);
        last.remove("fairSharePreemptionTimeout");
    }
    for (name, element) in last {
        if name == "queuePlacementPolicy" {
            allocations.placement = placement::read(element, &mut places.unreachable_rules, report);
        } else {
            read_default(name, &mut Value { element, types, report }, &mut allocations);
        }
    }
    allocations.queues = queue::read_all(&queues, &allocations.undeclared, types, &mut places, report);
    (allocations, places)
}

/// Two elements have older names.
pub(super) fn setting_name(element: &str) -> &str {
    match element {
        "defaultQueueSchedulingMode" => "defaultQueueSchedulingPolicy",
        "schedulingMode" => "schedulingPolicy",
        other => other,
    }
}

fn read_default(name: &str, value: &mut Value, allocations: &mut Allocations) -> Option<()> {
    let Allocations { undeclared, starvation, .. } = allocations;
    match name {
        "userMaxAppsDefault" => allocations.user_max_apps_default = value.count()?,
        "queueMaxAppsDefault" => undeclared.max_running_apps = value.count()?,
        "queueMaxResourcesDefault" => undeclared.max_resources = value.maximum()?,
        "queueMaxAMShareDefault" => undeclared.max_am_share = value.am_share()?,
        "defaultQueueSchedulingPolicy" => {
            let policy = value.policy()?;
            let for_parents = "a default policy cannot be FIFO, since parents take it too; set it on each leaf";
            undeclared.policy =
                value.parse(|_| if policy == SchedulingPolicy::Fifo { Err(for_parents) } else { Ok(policy) })?;
        }
        "defaultMinSharePreemptionTimeout" => starvation.min_share_timeout = value.seconds()?,
        "defaultFairSharePreemptionTimeout" | "fairSharePreemptionTimeout" => {
            starvation.fair_share_timeout = value.seconds()?
        }
        "defaultFairSharePreemptionThreshold" => starvation.fair_share_threshold = value.threshold()?,
        _ => value.parse(|_| Ok::<_, &str>(()))?,
    }
    Some(())
}

fn read_user(user: &Element, allocations: &mut Allocations, report: &mut Findings) {
    let name = user.attribute("name").unwrap_or_default();
    if name.is_empty() {
        report.warn(&user.location, "this <user> has no `name`, and so applies to nobody");
    }
    for element in &user.children {
        if element.name != "maxRunningApps" {
            report_ignored(element, &["maxRunningApps"], (queue::ELEMENTS, "inside a <queue>"), report);
        } else if let Some(limit) = (Value { element, types: &[], report }).count() {
            allocations.user_max_apps.insert(name.into(), limit);
        }
    }
}

/// `elsewhere` holds the elements that are valid in another place, and that place.
pub(super) fn report_ignored(element: &Element, valid: &[&str], elsewhere: (&[&str], &str), report: &mut Findings) {
    let name = element.name.as_str();
    let hint = match elsewhere {
        (names, place) if names.contains(&name) => format!(" here; it belongs {place}"),
        _ => suggestion(name, valid.iter().copied()),
    };
    report.warn(&element.location, format!("Hadoop ignores the element {}{hint}", quote(name)));
}

pub(super) fn report_overridden(loser: &Element, winner: &Element, report: &mut Findings) {
    if trim(&loser.text) != trim(&winner.text) || !loser.children.is_empty() {
        let message =
            format!("this <{}> is overridden by the <{}> on line {}", loser.name, winner.name, winner.location.line);
        report.warn(&loser.location, message);
    }
}
