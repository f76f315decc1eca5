//! A run as a whole.

use yarnscope_core::{Millis, Resource};
use yarnscope_explain::describe::{Describer, app_state};
use yarnscope_formats::{self as formats, Loaded, Options, VariantKind};
use yarnscope_sim::{Arrival, Scenario};
use yarnscope_view::units::count;
use yarnscope_view::{AppSpan, Overview, Variant};

use super::Run;
use crate::grants::Grants;

const MAX_SPANS: usize = 200;

impl Run {
    pub fn overview(&self) -> Overview {
        let (loaded, index, describer) = (&self.loaded, &self.index, Describer::new(self.frontier()));
        let chosen = loaded.variants.iter().find(|variant| Some(&variant.name) == self.options.variant.as_ref());
        Overview {
            title: loaded.title.clone().unwrap_or_default(),
            summary: loaded.summary.clone().unwrap_or_default(),
            link: loaded.ticket_url(),
            variants: variants(loaded, &self.options),
            variant: self.options.variant.clone(),
            status: status(loaded, &self.options, chosen),
            start_ms: 0,
            progress: self.progress(),
            resources: (0..describer.rm.config().resource_types.len())
                .map(|kind| describer.resource_kind(kind))
                .collect(),
            resource: describer.resource_kind(self.resource),
            total: index.series.largest_total,
            node_count: describer.scenario.nodes.len() as u32,
            app_count: describer.scenario.apps.len() as u32,
            large: index.large,
            notes: index.notes.clone(),
            notes_to_come: index.unplaced().iter().filter(|_| !index.ended).map(|note| note.id.clone()).collect(),
            lesson: loaded.lesson.clone(),
            key_moments: index.key_moments.clone(),
            violations: index.violations.clone(),
            times_ms: index.series.times(),
            series: index.series.by_queue(describer),
            spans: spans(describer, &index.grants),
            longest_wait: self.most_in_need(None),
            problems: loaded.diagnostics.iter().map(Into::into).collect(),
            assumptions: self.assumptions(),
            readings: loaded.readings.iter().map(|read| format!("{}: {}", read.file, read.description)).collect(),
        }
    }

    /// What was guessed, and what of the starting state could not be set up.
    pub fn assumptions(&self) -> Vec<String> {
        let describer = Describer::new(self.frontier());
        let shortfalls = describer.sim.shortfalls().iter().map(|shortfall| {
            let what = shortfall.group.map_or("its AM".into(), |_| count(shortfall.missing.into(), "container"));
            format!("{} starts without {what}, for which no node has the room.", describer.app(shortfall.app))
        });
        self.loaded.assumptions.iter().cloned().chain(shortfalls).collect()
    }
}

/// The scenario's variants, each with what stands behind it.
pub fn variants(loaded: &Loaded, options: &Options) -> Vec<Variant> {
    let variant = |variant: &formats::Variant| Variant {
        name: variant.name.clone(),
        title: variant.label.clone(),
        status: status(loaded, options, Some(variant)),
    };
    loaded.variants.iter().map(variant).collect()
}

fn status(loaded: &Loaded, options: &Options, variant: Option<&formats::Variant>) -> String {
    let is_as_told = options.set.is_empty() && options.controls.is_empty() && options.seed.is_none();
    let checked = variant.and_then(|variant| yarnscope_stories::checked_against(&loaded.text, &variant.name));
    match (checked.filter(|_| is_as_told), variant.map_or(loaded.kind, |variant| variant.kind)) {
        (Some(releases), _) => format!("Checked against Hadoop {releases}"),
        (None, VariantKind::Current) => format!("Hadoop {}", <&str>::from(loaded.scenario.config.release)),
        (None, VariantKind::OldRelease) => "A model of an old release".into(),
        (None, VariantKind::Proposal) => "A model of a proposal".into(),
    }
}

fn spans(describer: Describer, grants: &Grants) -> Vec<AppSpan> {
    let mut apps: Vec<_> = describer.rm.apps().map(|app| (app, describer.waited(app.id))).collect();
    // Those that waited longest, and then those in their own order. One sort for both keeps an embed's engine small.
    for weight in [1, 0] {
        apps.sort_unstable_by_key(|(app, waited)| (Millis::MAX - weight * waited, app.id));
        apps.truncate(MAX_SPANS);
    }
    let spans = apps.into_iter().map(|(app, waited_ms)| AppSpan {
        app: app.id.0,
        name: describer.app(app.id).into(),
        queue: describer.path_of(app.id),
        state: app_state(app.state),
        submitted_ms: app.submitted,
        started_ms: app.started,
        finished_ms: app.finished,
        waited_ms,
        waits_at_ms: grants.longest(describer, app.id).map(|(_, time)| time),
    });
    spans.collect()
}

/// The type of which the tasks ask for the largest part of the cluster.
pub(super) fn resource_that_matters(describer: Describer) -> usize {
    let groups = describer.scenario.apps.iter().flat_map(|app| &app.groups);
    let demand =
        groups.fold(Resource::ZERO, |sum, group| sum.zip(group.size * group.count.max(1), i64::saturating_add));
    describer.tightest_kind(demand, describer.scenario.nodes.iter().map(|node| node.capacity).sum())
}

/// The end of the run if it has one, and else the last thing that is known to happen.
pub(super) fn horizon(scenario: &Scenario) -> Millis {
    let arrivals = scenario.apps.iter().map(|app| if let Arrival::At(time) = app.arrival { time } else { 0 });
    scenario.until.unwrap_or_else(|| arrivals.chain(scenario.events.iter().map(|event| event.at)).max().unwrap_or(0))
}
