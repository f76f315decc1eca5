//! The release that a cluster runs: which rules stand for it, and which settings it lacks.

use yarnscope_core::behaviour::MultiNodeReservation;
use yarnscope_core::{Config, Release};

use super::fair;
use super::properties::{Properties, Property};
use super::settings::{self, CAPACITY_PREFIX, Setting, capacity, cluster, preemption, queue};
use crate::Location;
use crate::findings::{Findings, quote};
use crate::yaml::Node;

/// A major and a minor version.
type Line = (u32, u32);

/// Settings that Hadoop 2.10 lacks, by the line that brought them. An earlier release ignores them.
const ADDED: [(Line, &[&Setting]); 4] = [
    ((3, 1), &[queue::MANAGED]),
    ((3, 2), &[capacity::MULTI_NODE, preemption::BALANCE]),
    (
        (3, 3),
        &[
            capacity::MAX_PARALLEL_APPS,
            capacity::USER_MAX_PARALLEL_APPS,
            capacity::NAMED_USER_MAX_PARALLEL_APPS,
            queue::MAX_PARALLEL_APPS,
            cluster::GLOBAL_MAX_ATTEMPTS,
            fair::QUEUE_AM_PREEMPTION,
            preemption::CONSERVATIVE_DRF,
            preemption::INTRA_QUEUE_CONSERVATIVE_DRF,
        ],
    ),
    (
        (3, 4),
        &[
            capacity::USER_LIMIT_PERCENT,
            capacity::USER_LIMIT_FACTOR,
            capacity::SKIP_RESERVED_NODES,
            capacity::MAPPING_FORMAT,
            capacity::MAPPING_JSON,
            capacity::APP_NAME_MAPPINGS,
            capacity::LEGACY_QUEUE_MODE,
            cluster::AM_BORROWS,
            cluster::AM_LABEL,
            fair::AM_PREEMPTION,
            cluster::SKIP_NODE_MULTIPLIER,
            queue::ALLOW_ZERO_SUM,
            queue::FLEXIBLE,
        ],
    ),
];

/// Settings under which releases before 3.3 differed from its rules most often. See docs/src/accuracy.md.
const DIFFERING: [(&Setting, &str); 4] = [
    (capacity::CALCULATOR, "often reserves and places otherwise where vcores or GPUs count"),
    (preemption::ENABLED, "may choose other victims"),
    (queue::MANAGED, "may give created queues other guarantees"),
    (capacity::MAPPINGS, "refuses a mapping to a full path, or to `%primary_group` under a parent"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    line: Line,
    has_yarn_9598: bool,
    location: Location,
}

impl Default for Version {
    fn default() -> Self {
        Self { line: (3, 4), has_yarn_9598: false, location: Location::default() }
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Hadoop {}.{}", self.line.0, self.line.1)
    }
}

impl Version {
    /// Takes a vendor's version too, such as `3.1.1.7.1.9.0-387`.
    pub fn read(version: &Node, report: &mut Findings) -> Option<Self> {
        let text = version.text()?;
        let mut numbers = text.trim().split(['.', '-']).map(str::parse);
        let (Some(Ok(major @ 2..)), Some(Ok(minor))) = (numbers.next(), numbers.next()) else {
            report.malformed(&version.location, format!("{} is not a release with YARN, such as 3.3.6", quote(text)));
            return None;
        };
        let has_yarn_9598 = (major, minor) == (3, 2) || (major, minor, numbers.next()) == (3, 3, Some(Ok(0)));
        Some(Self { line: (major, minor), has_yarn_9598, location: version.location.clone() })
    }

    pub fn of(release: Release) -> Self {
        Self { line: if release == Release::V3_3 { (3, 3) } else { (3, 4) }, ..Self::default() }
    }

    pub fn release(&self) -> Release {
        if self.line < (3, 4) { Release::V3_3 } else { Release::V3_4 }
    }

    /// Before 3.4, a managed leaf is set up from a copy of its template alone.
    pub(super) fn check_templates(&self, written: &Properties, report: &mut Findings) {
        let templates =
            written.under(CAPACITY_PREFIX).into_iter().filter(|(key, _)| key.contains(".leaf-queue-template."));
        for (_, property) in templates.filter(|(_, own)| self.release() < Release::V3_4 && own.value.contains("${")) {
            let message =
                format!("{self} leaves a variable in a template as it is, and may fail on it: write the value out");
            report.warn(&property.location, message);
        }
    }

    /// Leaves out what this release would ignore, refuses what it cannot read, and supplies its own defaults.
    pub(super) fn adapt(&self, properties: &mut Properties, report: &mut Findings) {
        let rules: &str = self.release().into();
        if !matches!(self.line, (3, 3 | 4)) {
            let message = format!("{self} is run by the rules of {rules}, the nearest that is modelled");
            report.note(&self.location, message);
        }
        if self.release() == Release::V3_4 {
            return;
        }
        properties.retain(|Property { name, value, location, .. }| {
            let is = |wanted: &Setting| settings::candidates(name).any(|setting| setting == wanted);
            let lacked = ADDED.iter().filter(|(since, _)| self.line < *since).flat_map(|(_, settings)| *settings);
            let mut lacked = lacked.filter(|setting| is(setting));
            let (quoted, value) = (quote(name), value.trim());
            if let Some(setting) = lacked.next() {
                if !setting.is_default(value) {
                    report.warn(location, format!("{self} has no setting {quoted}, and ignores it"));
                }
                return false;
            }
            let differing = DIFFERING.iter().find(|(setting, _)| is(setting) && !setting.is_default(value));
            if let Some((_, how)) = differing.filter(|_| self.line < (3, 3)) {
                report.note(location, format!("with {quoted}, {self} {how}"));
            }
            let is_capacity = is(queue::CAPACITY) || is(queue::LABEL_CAPACITY);
            let is_unreadable = (is_capacity && value.contains(['w', '%']))
                || (is_capacity && value.starts_with('[') && self.line < (3, 1))
                || (is(queue::USER_LIMIT_PERCENT) && value.contains('.'));
            if is_unreadable {
                report.refuse(location, format!("{self} cannot read {} in {quoted}", quote(value)));
            } else if is(queue::USER_LIMIT_FACTOR) && value.starts_with('-') {
                let effect = "so that the queue rejects every application: give a large one";
                report.warn(location, format!("{self} multiplies by a negative factor too, {effect}"));
            }
            true
        });
        if properties.get(cluster::AM_EXPIRY.name).is_none() {
            properties.set(Property::new(cluster::AM_EXPIRY.name, "600000", &self.location));
        }
    }

    pub(super) fn apply(&self, config: &mut Config) {
        config.release = self.release();
        if self.has_yarn_9598 && config.behaviour.multi_node_reservation == MultiNodeReservation::default() {
            config.behaviour.multi_node_reservation = MultiNodeReservation::Legacy;
        }
    }
}
