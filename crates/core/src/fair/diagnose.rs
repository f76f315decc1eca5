//! Why an application waits, from the rules that decide.

use super::apps::{Am, FairApp};
use super::preemption::affordable;
use super::starvation::has_fired;
use super::victims::{Request, VictimSearch};
use super::{FairRule, FairScheduler};
use crate::config::ResourceLimit;
use crate::rm_state::RmState;
use crate::{AppId, Calculator, Check, Competitor, Outstanding, PartitionId, Place, QueueId, Resource, Rule};

fn check(rule: FairRule, passed: bool) -> Check {
    Check { rule: Rule::Fair(rule), passed }
}

impl FairScheduler {
    pub(super) fn checks(&self, rm: &RmState, id: AppId, ask: Outstanding) -> Vec<Check> {
        let (app, attempt, cluster) = (&self.apps[id], rm.apps.attempt(id), rm.cluster.total);
        let mut checks: Vec<_> = self.running_checks(rm, id).collect();
        if !app.runnable && checks.iter().all(|check| check.passed) {
            checks.push(Check { rule: Rule::AwaitingActivation { queue: app.queue }, passed: false });
        }
        if app.am == Am::Awaited
            && let Some(limit) = self.queues[app.queue].am_limit(cluster, self.available(rm))
        {
            checks.push(Check { rule: limit.rule(ask.size), passed: limit.admits(ask.size) });
        }

        let fits_in = |index| rm.any_node_fits(Calculator::Dominant, attempt, ask, PartitionId::from_index(index));
        let labelled = || (1..rm.config.partitions.len()).map(fits_in).find(|check| check.passed);
        let fit = fits_in(0);
        let fit = if fit.passed { fit } else { labelled().unwrap_or(fit) };
        let has_room = fit.passed;
        checks.push(fit);

        let capped =
            self.queues.ancestry(app.queue).filter(|queue| queue.settings.max_resources != ResourceLimit::UNLIMITED);
        checks.extend(capped.map(|queue| queue.maximum_check(cluster, ask.size)));
        let delay = attempt.asks.row(ask.key).and_then(|row| self.delays.obstacle(id, row));
        checks.extend(delay.map(|rule| Check { rule, passed: false }));
        if !app.has_unmet_demand() {
            checks.push(check(FairRule::DemandCounted, false));
        }
        if !has_room && app.runnable {
            self.preemption_checks(rm, app, ask.size, &mut checks);
        }
        checks
    }

    /// The first other application, in scheduling order, that no limit blocks, or else one whose demand the next update
    /// will count.
    pub(super) fn first_competitor(&self, rm: &RmState, app: AppId) -> Option<Competitor> {
        let (mut queues, mut waiting) = (vec![QueueId::ROOT], Vec::new());
        while let Some(id) = queues.pop() {
            let queue = &self.queues[id];
            let children = self.irregular_order(rm, queue).unwrap_or_else(|| queue.waiting.children().collect());
            queues.extend(children.into_iter().rev());
            waiting.extend(queue.waiting.apps());
        }
        let place = waiting.iter().position(|&other| other == app).unwrap_or(waiting.len());
        let uncounted = rm.apps.iter().filter_map(|other| self.apps.get(other.id));
        let uncounted = uncounted.filter(|other| other.runnable && !other.has_unmet_demand());
        let is_limit =
            |rule: &Rule| !matches!(rule, Rule::AnyNodeFits { .. } | Rule::LocalityDelay { .. } | Rule::Fair(_));
        let may_be_served = |other| {
            let is_barred =
                |ask| self.checks(rm, other, ask).iter().any(|check| !check.passed && is_limit(&check.rule));
            other != app && !rm.apps.attempt(other).outstanding().all(is_barred)
        };
        let mut others = waiting.into_iter().chain(uncounted.map(|other| other.attempt.app)).enumerate();
        others.find(|&(_, other)| may_be_served(other)).map(|(at, app)| Competitor { app, is_ahead: at < place })
    }

    /// Whether preemption will make room, as far as the first thing that stops it.
    fn preemption_checks(&self, rm: &RmState, app: &FairApp, request: Resource, checks: &mut Vec<Check>) -> Option<()> {
        let mut note = |rule, passed: bool| {
            checks.push(check(rule, passed));
            passed.then_some(())
        };
        let settings = &self.settings.preemption;
        note(FairRule::PreemptionEnabled, settings.enabled)?;
        let (utilisation, threshold) = (self.utilisation(rm), settings.utilisation_threshold);
        note(FairRule::PreemptionUtilisation { utilisation, threshold }, utilisation > threshold)?;

        let shortfalls = [self.fair_share_shortfall(rm, app), self.min_share_shortfall(&self.queues[app.queue])];
        let timers = shortfalls.into_iter().flatten().map(|(_, timer)| timer);
        let timer = timers.min_by_key(|timer| (timer.fires_at.is_none(), timer.fires_at));
        let fired = timer.is_some_and(|timer| has_fired(timer, self.last_starvation_check()));
        note(FairRule::StarvedLongEnough { queue: app.queue, timer }, fired)?;

        let deficit = app.starvation.deficit();
        note(FairRule::DeficitHoldsRequest { request, deficit }, affordable(deficit, request) > 0)?;
        let under_way = self.preemptions.earmarks.values().flatten().any(|&(holder, _)| holder == app.attempt);
        let anywhere = Request { size: request, place: Place::Any, relax: true };
        note(
            FairRule::VictimsExist { request },
            under_way || VictimSearch::default().victims(self, rm, anywhere).is_some(),
        )
    }
}
