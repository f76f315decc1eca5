//! Finds the waits of a snapshot whose cause the model may not state.

use std::collections::BTreeMap;

use yarnscope_core::{App, AppId, Diagnosis, PartitionId, QueueId, QueueView, Resource, ResourceManager, Rule};
use yarnscope_pack::Pack;

use super::{ReportedQueue, RmDiagnostic, Snapshot, Source};
use crate::{Arrival, Scenario, WaitReason};

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub enum Doubt {
    /// The cause cannot be worked out without this source.
    Lacks(Source),
    Differs(Difference),
    /// The settings have no place for the application's queue.
    NoSuchQueue,
    /// The real ResourceManager names an AM limit, and the model finds this other reason.
    OtherCause(WaitReason),
    /// The model would serve the application at once.
    NothingInTheWay,
    /// The model would serve the application at once, but the real scheduler's activities say why it did not.
    BeyondTheModel,
}

impl Doubt {
    /// Whether the cause that the ResourceManager names stands. It does not where the evidence is at odds.
    pub fn defers_to_diagnostic(self) -> bool {
        matches!(self, Self::Lacks(_) | Self::BeyondTheModel)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub struct Difference {
    pub queue: QueueId,
    pub partition: PartitionId,
    pub figure: Figure,
    /// Memory is in MB.
    pub reported: f32,
    pub modelled: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub enum Figure {
    Guarantee,
    Maximum,
    AmFraction,
    AmLimit,
    UserLimitFactor,
    Used,
    AmUsed,
}

impl Figure {
    pub fn follows_from_settings(self) -> bool {
        !matches!(self, Self::Used | Self::AmUsed)
    }
}

/// The first difference between reported and modelled figures, for each queue and partition.
pub(crate) struct Differences(BTreeMap<(QueueId, PartitionId), Difference>);

impl Differences {
    pub fn find(snapshot: &Snapshot, rm: &ResourceManager) -> Self {
        let found = snapshot.queues.iter().filter_map(|reported| compare(reported, rm));
        Self(found.map(|difference| ((difference.queue, difference.partition), difference)).collect())
    }

    pub fn in_settings(&self) -> bool {
        self.0.values().any(|difference| difference.figure.follows_from_settings())
    }

    pub fn doubts(&self, snapshot: &Snapshot, scenario: &Scenario, rm: &ResourceManager) -> BTreeMap<AppId, Doubt> {
        let present =
            scenario.apps.iter().enumerate().filter(|(_, app)| matches!(app.arrival, Arrival::AtStart { .. }));
        let doubts = present.filter_map(|(index, spec)| {
            let (id, said) = (AppId::from_index(index), spec.diagnostic.as_deref());
            let doubt = match (rm.app(id).filter(|app| app.queue.is_some()), rm.diagnose(id)) {
                _ if said.is_some() && !snapshot.has(Source::AppsReply) => Doubt::Lacks(Source::AppsReply),
                (None, _) => Doubt::NoSuchQueue,
                (Some(app), Some(diagnosis)) => self.doubt(snapshot, rm, (app, &diagnosis), said)?,
                (Some(_), None) => return None,
            };
            Some((id, doubt))
        });
        doubts.collect()
    }

    fn doubt(
        &self,
        snapshot: &Snapshot,
        rm: &ResourceManager,
        (app, diagnosis): (&App, &Diagnosis),
        said: Option<&RmDiagnostic>,
    ) -> Option<Doubt> {
        if let Some(source) = needed_source(snapshot, rm, diagnosis) {
            return Some(Doubt::Lacks(source));
        } else if snapshot.is_what_if {
            return None;
        }
        let ancestry = std::iter::successors(app.queue, |&queue| rm.queue(queue, PartitionId::DEFAULT).parent);
        let differences = ancestry.filter_map(|queue| self.0.get(&(queue, diagnosis.partition)).copied());
        let doubt =
            match (differences.min_by_key(|found| !found.figure.follows_from_settings()), WaitReason::of(diagnosis)) {
                (Some(difference), _)
                    if difference.figure.follows_from_settings() && snapshot.has(Source::Settings) =>
                {
                    return Some(Doubt::Differs(difference));
                }
                (Some(difference), _) => Doubt::Differs(difference),
                (None, WaitReason::Turn) if snapshot.has(Source::Activities) && said.is_some() => {
                    return Some(Doubt::BeyondTheModel);
                }
                (None, WaitReason::Turn) => Doubt::NothingInTheWay,
                (None, reason) if said.is_some_and(|said| contradicts(said, rm, diagnosis)) => {
                    Doubt::OtherCause(reason)
                }
                _ => return None,
            };
        // A missing source is the likeliest cause of the other doubts.
        let sources = [Source::AppsReply, Source::SchedulerReply, Source::NodesReply, Source::Settings];
        let is_about_use = matches!(doubt, Doubt::Differs(found) if !found.figure.follows_from_settings());
        let lacking = sources.into_iter().find(|&source| !snapshot.has(source));
        Some(lacking.filter(|&source| !(is_about_use && source == Source::Settings)).map_or(doubt, Doubt::Lacks))
    }
}

/// The missing source, if any, on which the blocking rule would rest.
fn needed_source(snapshot: &Snapshot, rm: &ResourceManager, diagnosis: &Diagnosis) -> Option<Source> {
    let lacks = |source| !snapshot.has(source);
    let least = rm.config().minimum_allocation;
    let is_spent = |used: Resource, limit| !rm.calculator().fits(used + least, limit);
    let rule = diagnosis.obstacle()?;
    // Applications that were made up from a queue's totals have no real sizes, so only a rule that bars any size holds
    // for them.
    let bars_any_size = match *rule {
        Rule::UserLimit { .. } | Rule::MaxRunningApps { .. } | Rule::HasNodes { .. } => true,
        Rule::QueueAmLimit { used, limit, .. } | Rule::UserAmLimit { used, limit, .. } => is_spent(used, limit),
        Rule::QueueMaximum { used, maximum, .. } => is_spent(used, maximum),
        Rule::AnyNodeFits { roomiest, .. } => roomiest.is_some_and(|(_, free)| is_spent(Resource::ZERO, free)),
        _ => false,
    };
    let is_about_nodes = matches!(rule, Rule::HasNodes { .. } | Rule::AnyNodeFits { .. } | Rule::NamedPlacesFit);
    let has_fair_am_limit = rm.config().fair().is_some() && diagnosis.for_am;
    let needs = [
        (Source::AppsReply, !bars_any_size),
        (Source::SchedulerReply, lacks(Source::Settings) && (!is_about_nodes || diagnosis.for_am)),
        (Source::SchedulerReply, has_fair_am_limit && matches!(rule, Rule::QueueAmLimit { .. })),
        (Source::NodesReply, lacks(Source::SchedulerReply)),
    ];
    needs.into_iter().find(|&(source, is_needed)| is_needed && lacks(source)).map(|(source, _)| source)
}

/// The CapacityScheduler writes this diagnostic anew whenever it applies the AM limits. Any other may be stale.
fn contradicts(said: &RmDiagnostic, rm: &ResourceManager, diagnosis: &Diagnosis) -> bool {
    use WaitReason::{AwaitingActivation, QueueAmLimit, UserAmLimit};
    let agrees = match (said.reason, WaitReason::of(diagnosis)) {
        (QueueAmLimit, reason) => reason == QueueAmLimit,
        // A user's limit grows as other users fall idle.
        (UserAmLimit, reason) => matches!(reason, QueueAmLimit | UserAmLimit | AwaitingActivation),
        _ => true,
    };
    rm.config().capacity().is_some() && !agrees
}

/// Replies are fetched one after another, so on a busy cluster their use may differ a little.
fn compare(reported: &ReportedQueue, rm: &ResourceManager) -> Option<Difference> {
    let (queue, partition) = (rm.find_queue(&reported.path)?, reported.partition);
    let (view, total) = (rm.queue(queue, partition), rm.partition_total(partition).memory() as f32);
    let settings = rm.config().capacity().and_then(|capacity| capacity.root.find(&view.path)).filter(|_| view.leaf);
    let fraction = settings.and_then(|own| own.capacities.get(&*rm.config().partitions[partition.index()].name));
    let fraction = fraction.map(|own| own.max_am_fraction);
    let memory = |size: Option<i64>| size.map(|size| size as f32);
    let own = |size: Resource| Some(size.memory() as f32);
    let am_limit = reported.am_limit.and_then(own);
    let nearest_am_limit = am_limit.zip(fraction).map(|(limit, fraction)| nearest_am_limit(limit, fraction, &view, rm));
    let figures = [
        (Figure::Guarantee, memory(reported.guarantee), own(view.guarantee), 2.0 + total / 1e3),
        (Figure::Maximum, memory(reported.maximum).map(|most| most.min(total)), own(view.maximum), 2.0 + total / 1e3),
        (Figure::AmFraction, reported.am_fraction, fraction, 1e-4),
        (Figure::UserLimitFactor, reported.user_limit_factor, settings.map(|own| own.user_limit_factor), 1e-3),
        (Figure::AmLimit, am_limit.filter(|_| reported.am_fraction.is_none()), nearest_am_limit, 1.0),
        (Figure::Used, memory(reported.used), own(view.used), total / 50.0),
        (Figure::AmUsed, memory(reported.am_used), own(view.am_used), total / 500.0),
    ];
    figures.into_iter().find_map(|(figure, reported, modelled, tolerance)| {
        let (reported, modelled) = reported.zip(modelled)?;
        ((reported - modelled).abs() > tolerance).then_some(Difference { queue, partition, figure, reported, modelled })
    })
}

/// The limit is a fraction of something between the guarantee and the maximum, rounded up.
fn nearest_am_limit(limit: f32, fraction: f32, view: &QueueView, rm: &ResourceManager) -> f32 {
    let step = rm.config().minimum_allocation.memory().max(1) as f32;
    let [least, most] = [view.guarantee, view.maximum].map(|base| base.memory() as f32 * fraction);
    limit.min((most / step).ceil() * step).max(least)
}
