//! A run as a whole.

use yarnscope_core::{Millis, Order, Resource};
use yarnscope_formats::{self as formats, Diagnostic, VariantKind};
use yarnscope_sim::{Arrival, Scenario};

use super::Run;
use crate::units::{count, resource_label};
use crate::view::{AppSpan, Overview, Problem, ResourceKind, Severity, Variant};
use crate::words::{Words, app_state};

const MAX_SPANS: usize = 200;

impl Run {
    pub fn overview(&self) -> Overview {
        let (loaded, index, words) = (&self.loaded, &self.index, Words::new(self.frontier()));
        Overview {
            title: loaded.title.clone().unwrap_or_default(),
            summary: loaded.summary.clone().unwrap_or_default(),
            link: loaded.ticket_url(),
            variants: loaded.variants.iter().map(variant).collect(),
            variant: self.options.variant.clone(),
            progress: self.progress(),
            resources: (0..words.rm.config().resource_types.len()).map(|kind| resource_kind(words, kind)).collect(),
            resource: resource_kind(words, self.resource),
            total: index.series.largest_total,
            node_count: words.scenario.nodes.len() as u32,
            app_count: words.scenario.apps.len() as u32,
            large: index.large,
            notes: index.notes.clone(),
            key_moments: index.key_moments.clone(),
            violations: index.violations.clone(),
            times_ms: index.series.times(),
            series: index.series.by_queue(words),
            spans: spans(words),
            longest_wait: self.most_in_need(None),
            problems: loaded.diagnostics.iter().map(problem).collect(),
            assumptions: self.assumptions(),
            readings: loaded.readings.iter().map(|read| format!("{}: {}", read.file, read.description)).collect(),
        }
    }

    /// What was guessed, and what of the starting state could not be set up.
    pub fn assumptions(&self) -> Vec<String> {
        let words = Words::new(self.frontier());
        let shortfalls = words.sim.shortfalls().iter().map(|shortfall| {
            let what = shortfall.group.map_or("its AM".into(), |_| count(shortfall.missing.into(), "container"));
            format!("{} starts without {what}, for which no node has the room.", words.app(shortfall.app))
        });
        self.loaded.assumptions.iter().cloned().chain(shortfalls).collect()
    }
}

fn variant(variant: &formats::Variant) -> Variant {
    let status = match variant.kind {
        VariantKind::Current => "Hadoop 3.4",
        VariantKind::OldRelease => "Old release",
        VariantKind::Proposal => "Proposal",
    };
    Variant { name: variant.name.clone(), title: variant.label.clone(), status: status.into() }
}

pub(crate) fn problem(diagnostic: &Diagnostic) -> Problem {
    let location = &diagnostic.location;
    Problem {
        severity: match diagnostic.severity {
            formats::Severity::Malformed | formats::Severity::Refused => Severity::Error,
            formats::Severity::Warning => Severity::Warning,
            formats::Severity::Note => Severity::Note,
        },
        file: (!location.file.is_empty()).then(|| location.file.to_string()),
        line: (location.line > 0).then_some(location.line),
        column: (location.column > 0).then_some(location.column),
        message: diagnostic.message.clone(),
    }
}

fn spans(words: Words) -> Vec<AppSpan> {
    let mut apps: Vec<_> = words.rm.apps().map(|app| (app, words.waited(app.id))).collect();
    if apps.len() > MAX_SPANS {
        apps.select_nth_unstable_by_key(MAX_SPANS, |(app, waited)| (Millis::MAX - waited, app.id));
        apps.truncate(MAX_SPANS);
    }
    apps.order_by_key(|(app, _)| app.id);
    let spans = apps.into_iter().map(|(app, waited_ms)| AppSpan {
        app: app.id.0,
        name: words.app(app.id).into(),
        queue: words.path_of(app.id),
        state: app_state(app.state).into(),
        submitted_ms: app.submitted,
        started_ms: app.started,
        finished_ms: app.finished,
        waited_ms,
    });
    spans.collect()
}

pub(crate) fn resource_kind(words: Words, kind: usize) -> ResourceKind {
    let name = &words.rm.config().resource_types[kind];
    ResourceKind { index: kind as u8, name: name.to_string(), label: resource_label(name).into() }
}

/// The type of which the tasks ask for the largest part of the cluster.
pub(super) fn resource_that_matters(words: Words) -> usize {
    let groups = words.scenario.apps.iter().flat_map(|app| &app.groups);
    let demand =
        groups.fold(Resource::ZERO, |sum, group| sum.zip(group.size * group.count.max(1), i64::saturating_add));
    words.tightest_kind(demand, words.scenario.nodes.iter().map(|node| node.capacity).sum())
}

/// The end of the run if it has one, and else the last thing that is known to happen.
pub(super) fn horizon(scenario: &Scenario) -> Millis {
    let arrivals = scenario.apps.iter().map(|app| if let Arrival::At(time) = app.arrival { time } else { 0 });
    scenario.until.unwrap_or_else(|| arrivals.chain(scenario.events.iter().map(|event| event.at)).max().unwrap_or(0))
}
