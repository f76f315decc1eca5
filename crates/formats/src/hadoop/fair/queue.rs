//! The `<queue>` elements (Hadoop's `AllocationFileQueueParser`).

use std::collections::BTreeMap;

use yarnscope_core::Name;
use yarnscope_core::config::{FairQueueConfig, FairQueueSettings};

use super::allocations::{ElementLocations, TOP_LEVEL, report_ignored, report_overridden, setting_name};
use super::value::Value;
use crate::findings::{Findings, quote};
use crate::limits;
use crate::xml::Element;

pub const ELEMENTS: &[&str] = &[
    "queue",
    "pool",
    "weight",
    "minResources",
    "maxResources",
    "maxChildResources",
    "maxContainerAllocation",
    "maxRunningApps",
    "maxAMShare",
    "schedulingPolicy",
    "schedulingMode",
    "minSharePreemptionTimeout",
    "fairSharePreemptionTimeout",
    "fairSharePreemptionThreshold",
    "allowPreemptionFrom",
    "aclSubmitApps",
    "aclAdministerApps",
    "aclAdministerReservations",
    "aclListReservations",
    "aclSubmitReservations",
    "reservation",
];

struct QueueReader<'a> {
    defaults: &'a FairQueueSettings,
    types: &'a [Name],
    places: &'a mut ElementLocations,
    report: &'a mut Findings,
    queues: Vec<FairQueueConfig>,
    /// Where each path stands in `queues`.
    positions: BTreeMap<Name, usize>,
}

pub(super) fn read_all(
    elements: &[&Element],
    defaults: &FairQueueSettings,
    types: &[Name],
    places: &mut ElementLocations,
    report: &mut Findings,
) -> Vec<FairQueueConfig> {
    let mut reader = QueueReader { defaults, types, places, report, queues: Vec::new(), positions: BTreeMap::new() };
    let mut miscased = false;
    for element in elements {
        let name = element.attribute("name").unwrap_or_default();
        if name.eq_ignore_ascii_case("root") && elements.len() > 1 {
            reader.report.refuse(&element.location, "no other queue may stand beside `root`; move them inside it");
        } else if name.eq_ignore_ascii_case("root") && name != "root" {
            let message =
                format!("Hadoop creates these queues below `root.{name}` and ignores their settings; write `root`");
            reader.report.warn(&element.location, message);
            miscased = true;
        }
        reader.read((name != "root").then_some("root"), element);
    }
    if miscased {
        reader.queues.iter_mut().for_each(|queue| queue.settings = defaults.clone());
    }
    reader.queues
}

impl QueueReader<'_> {
    fn read(&mut self, parent: Option<&str>, element: &Element) {
        let Some(path) = self.path(parent, element) else { return };
        let mut settings = match self.places.queues.insert(path.clone(), element.location.clone()) {
            Some(earlier) => {
                let message =
                    format!("{} is declared on line {} too; Hadoop merges the two", quote(&path), earlier.line);
                self.report.warn(&element.location, message);
                self.queues[self.positions[&path]].settings.clone()
            }
            None => self.defaults.clone(),
        };
        let (mut has_children, mut fields) = (false, BTreeMap::new());
        for field in &element.children {
            let name = setting_name(&field.name);
            if matches!(name, "queue" | "pool") {
                has_children = true;
                self.read(Some(&path), field);
            } else if ELEMENTS.contains(&name) {
                read_field(name, &mut Value { element: field, types: self.types, report: self.report }, &mut settings);
                self.places.elements.insert(name.into(), field.location.clone());
                // One `false` is final, wherever it stands.
                if let Some(earlier) = fields.insert(name, field).filter(|_| name != "allowPreemptionFrom") {
                    report_overridden(earlier, field, self.report);
                }
            } else {
                report_ignored(field, ELEMENTS, (TOP_LEVEL, "directly inside <allocations>"), self.report);
            }
        }
        let leaf = self.is_leaf(&path, element, has_children, &fields);
        let at = *self.positions.entry(path.clone()).or_insert(self.queues.len());
        match self.queues.get_mut(at) {
            Some(earlier) => (earlier.leaf, earlier.settings) = (earlier.leaf && leaf, settings),
            None => self.queues.push(FairQueueConfig { path, leaf, settings }),
        }
    }

    fn path(&mut self, parent: Option<&str>, element: &Element) -> Option<Name> {
        let (name, location) = (element.attribute("name").unwrap_or_default().trim(), &element.location);
        let path = parent.map_or_else(|| name.to_owned(), |parent| format!("{parent}.{name}"));
        if name.is_empty() {
            self.report.refuse(location, "this queue has no `name`");
        } else if name.contains('.') {
            self.report
                .refuse(location, format!("the queue name {} holds a period; nest the queues instead", quote(name)));
        } else if path.matches('.').count() > limits::QUEUE_DEPTH {
            self.report.malformed(location, format!("queues are nested more than {} deep", limits::QUEUE_DEPTH));
        } else if self.places.queues.len() < limits::QUEUES {
            return Some(path.into());
        } else {
            let file = crate::Location::whole(&location.file);
            self.report.malformed(&file, format!("there are more than {} queues", limits::QUEUES));
        }
        None
    }

    fn is_leaf(
        &mut self,
        path: &str,
        element: &Element,
        has_children: bool,
        fields: &BTreeMap<&str, &Element>,
    ) -> bool {
        let kind = element.attribute("type");
        if let Some(kind) = kind.filter(|&kind| kind != "parent" && kind != "leaf") {
            self.report
                .warn(&element.location, format!("Hadoop ignores the type {}; it knows only `parent`", quote(kind)));
        }
        if has_children || kind == Some("parent") {
            for field in ["reservation", "maxAMShare"].iter().filter_map(|name| fields.get(name)) {
                let message = format!("{} is a parent queue, and only a leaf may have <{}>", quote(path), field.name);
                self.report.refuse(&field.location, message);
            }
            return false;
        }
        if let Some(field) = fields.get("reservation") {
            let message =
                format!("the reservation system is not modelled, so {} is a parent without children", quote(path));
            self.report.warn(&field.location, message);
            return false;
        }
        if let Some(field) = fields.get("maxChildResources").filter(|_| path != "root") {
            let message =
                format!("<maxChildResources> has no effect on the leaf {}; add `type=\"parent\"`", quote(path));
            self.report.warn(&field.location, message);
        }
        true
    }
}

fn read_field(name: &str, value: &mut Value, settings: &mut FairQueueSettings) -> Option<()> {
    match name {
        "weight" => settings.weight = value.weight()?,
        "minResources" => settings.min_resources = value.minimum().unwrap_or_default(),
        "maxResources" => settings.max_resources = value.maximum()?,
        "maxChildResources" => settings.max_child_resources = value.maximum(),
        "maxContainerAllocation" => {
            settings.max_container_allocation = value.maximum().and_then(|most| value.amount(most))
        }
        "maxRunningApps" => settings.max_running_apps = value.count()?,
        "maxAMShare" => settings.max_am_share = value.am_share()?,
        "schedulingPolicy" => settings.policy = value.policy()?,
        "minSharePreemptionTimeout" => settings.min_share_timeout = value.seconds(),
        "fairSharePreemptionTimeout" => settings.fair_share_timeout = value.seconds(),
        "fairSharePreemptionThreshold" => settings.fair_share_threshold = value.threshold(),
        "allowPreemptionFrom" => settings.allow_preemption_from &= value.flag()?,
        "aclSubmitApps" => settings.acls[0] = value.acl(),
        "aclAdministerApps" => settings.acls[1] = value.acl(),
        "reservation" => {}
        _ => drop(value.acl()),
    }
    Some(())
}
