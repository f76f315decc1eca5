//! Why an application waits: what the log shows and, with the cluster's settings, the limit that binds.

use std::sync::Arc;

use yarnscope_core::{AppId, Millis, PartitionId, Rule};
use yarnscope_explain::describe::Describer;
use yarnscope_explain::why::checks;
use yarnscope_import::log::{Question, load_moment};
use yarnscope_log::history::{App, Container, Moment, NEVER, Step, WaitKind};
use yarnscope_sim::{ReportedQueue, Scenario, Simulation, WaitReason};
use yarnscope_view::{CheckRow, Outlook, Wait};

use crate::Incident;
use crate::names::{length, reason};

pub(super) const BRING_SETTINGS: &str = "With capacity-scheduler.xml or fair-scheduler.xml, and yarn-site.xml, beside the \
    log, the limit is named.";

pub(super) struct Limit {
    reason: WaitReason,
    pub message: String,
    pub properties: Vec<String>,
    checks: Vec<CheckRow>,
}

impl Incident {
    /// `None` unless the log shows that it waits.
    pub(crate) fn wait(&self, moment: &Moment, number: u32, now: Millis, names_limit: bool) -> Option<Wait> {
        let (history, app) = (&self.history, self.history.app(number));
        let wait = app.wait_at(moment.step)?;
        let is_for_am = wait.kind != WaitKind::Reserved;
        let like = (!is_for_am).then(|| self.next_or_last_task(moment, number)).flatten();
        let fits = |limit: &Limit| match wait.kind {
            WaitKind::OverParallelLimit => limit.reason == WaitReason::MaxRunningApps,
            WaitKind::NotActivated => {
                matches!(limit.reason, WaitReason::QueueAmLimit | WaitReason::UserAmLimit)
            }
            WaitKind::ForAm | WaitKind::Reserved => true,
        };
        let question = Question { app: number, like };
        let limit = match names_limit.then(|| self.limit(moment, question)).flatten() {
            Some(now) if now.reason == WaitReason::AwaitingActivation => {
                self.limit_on_arrival(wait.from, question, now)
            }
            limit => limit,
        };
        let limit = limit.filter(fits);
        let shown = match wait.kind {
            WaitKind::OverParallelLimit => {
                "The scheduler holds it back: its queue or its user runs as many applications as allowed."
            }
            WaitKind::NotActivated => {
                "Its queue has not activated it. A limit on AMs does that, the queue's or the user's."
            }
            WaitKind::ForAm => "Its AM has no container yet.",
            WaitKind::Reserved => {
                "It has a node reserved, because that node lacks the room for a container that it asks for."
            }
        };
        let more = match (&self.settings, names_limit) {
            (None, _) => BRING_SETTINGS,
            (Some(_), false) => "Choose it to have the limit named.",
            (Some(_), true) if wait.kind == WaitKind::NotActivated => {
                "The settings beside the log would not: were they those of the time?"
            }
            (Some(_), true)
                if moment.reservations.iter().any(|own| own.node.is_none_or(|(_, since)| since > moment.step)) =>
            {
                "No limit of its queue or user is known to be in its way. Which nodes are reserved, and so closed to it, is not logged."
            }
            (Some(_), true) if moment.knows_nodes() => {
                "No limit of the settings beside the log is known to be in its way."
            }
            (Some(_), true) => {
                "No limit of its queue or user is known to be in its way, and what is free on each node is not logged."
            }
        };
        let next = match wait.to {
            NEVER => "It still waits when the log ends.".to_owned(),
            to => {
                let is_cut_off = app.attempt_at(to).is_none_or(|attempt| attempt.ended.min(app.ended) <= to + 1);
                let (later, how) =
                    (length(history.time(to).saturating_sub(now)), if is_cut_off { ", with its attempt" } else { "" });
                format!("This wait ends at {}, {later} later{how}.", self.when(to))
            }
        };
        // A size that is logged later is the size that it waits for now.
        let awaited = history.containers_of(app).find(|own| own.allocated > moment.step && own.is_am == is_for_am);
        let wants = match (awaited.and_then(|container| history.size(container)), is_for_am) {
            (Some(size), true) => format!("{} for its AM", self.size(size)),
            (None, true) => "its AM".into(),
            (_, false) => "a container".into(),
        };
        let guess = (is_for_am && awaited.is_none())
            .then_some(" Its AM's size is not logged, and is taken to be that of an earlier one.");
        let (reason, message, properties, checks) = match limit {
            Some(limit) => {
                (limit.reason.into_str(), limit.message + guess.unwrap_or_default(), limit.properties, limit.checks)
            }
            None => (reason(wait.kind), format!("{shown} {more}"), Vec::new(), Vec::new()),
        };
        let next = Outlook { text: next, step: (wait.to != NEVER).then(|| self.number(wait.to)), stuck: false };
        Some(Wait {
            app: number,
            app_name: self.app_name(number),
            reason: reason.into(),
            message,
            properties,
            wants,
            checks,
            next,
        })
    }

    /// For one whose AM would fit `now`: Hadoop applies the AM limits only now and then, as when it arrived.
    fn limit_on_arrival(&self, arrival: Step, question: Question, now: Limit) -> Option<Limit> {
        let mut limit = self.limit(&self.history.moment(arrival), question)?;
        let then = format!("At {}: ", self.when(arrival));
        limit.checks.iter_mut().for_each(|check| check.title.insert_str(0, &then));
        limit.checks.extend(now.checks.into_iter().filter(|check| !check.passed));
        Some(Limit { message: format!("{then}{} {}", limit.message, now.message), ..limit })
    }

    /// What the application is likeliest to ask for.
    pub(super) fn next_or_last_task(&self, moment: &Moment, app: u32) -> Option<&Container> {
        let tasks = self
            .history
            .containers_of(self.history.app(app))
            .filter(|own| !own.is_am && self.history.size(own).is_some());
        tasks.clone().find(|container| container.allocated > moment.step).or_else(|| tasks.clone().next_back())
    }

    /// Sets the moment up in the simulator, and asks the scheduler's own rules.
    pub(super) fn limit(&self, moment: &Moment, question: Question) -> Option<Limit> {
        let settings = self.settings.as_ref().filter(|_| moment.total.is_some())?;
        let scenario = load_moment(&self.history, moment.step, Some(question), &settings.sources).ok()?.scenario;
        let id =
            AppId::from_index(scenario.apps.iter().position(|app| *app.name == self.history.app(question.app).id)?);
        let sim = with_reachable_am_limit(scenario, id, moment, question.app);
        let (describer, wait) = (Describer::new(&sim), sim.wait(id)?);
        let mut diagnosis = wait.diagnosis()?.clone();
        // Where the log does not name the nodes, the room on each is made up.
        let knows_nodes = moment.knows_nodes();
        let is_of_nodes =
            |reason| matches!(reason, WaitReason::NoNodeFits | WaitReason::RoomWithheld | WaitReason::Locality);
        diagnosis.checks.retain(|check| knows_nodes || !is_of_nodes(WaitReason::of_rule(&check.rule)));
        // Other users' asks, which are not logged, can only lower the user limit.
        let queue = |app| self.history.app(app).queue.at(moment.step);
        let is_rival = |(number, app, _): (u32, &App, _)| {
            queue(number) == queue(question.app) && app.user != self.history.app(question.app).user
        };
        let has_rivals = moment.live_apps().any(is_rival);
        diagnosis.checks.retain(|check| !(has_rivals && check.passed && matches!(check.rule, Rule::UserLimit { .. })));
        let reason = Some(wait.reason())
            .filter(|&reason| reason != WaitReason::Turn && (knows_nodes || !is_of_nodes(reason)))?;
        let (message, properties) = describer.cause_of(id, &wait);
        Some(Limit { reason, message, properties, checks: checks(describer, id, &diagnosis) })
    }
}

/// The CapacityScheduler's AM limit is a part of what the queue could reach when it was last offered a node. A cluster
/// that has just been set up has offered none, so that is put in: its maximum, less what other queues keep it from.
fn with_reachable_am_limit(scenario: Arc<Scenario>, id: AppId, moment: &Moment, app: u32) -> Simulation {
    let sim = Simulation::new(scenario.clone());
    let reported = || {
        let (rm, diagnosis) = (sim.rm(), sim.rm().diagnose(id).filter(|own| own.partition == PartitionId::DEFAULT)?);
        let fraction = diagnosis.checks.iter().find_map(|check| match check.rule {
            Rule::QueueAmLimit { fraction, .. } => Some(fraction),
            _ => None,
        })?;
        let queue = rm.queue(
            rm.app(id)?.queue.filter(|_| rm.config().capacity().is_some() && moment.history.labels.is_empty())?,
            PartitionId::DEFAULT,
        );
        let own = moment.queues[*moment.history.app(app).queue.at(moment.step)? as usize].size;
        let reach = (moment.total? + own).saturating_sub(moment.used.size).componentwise_min(queue.maximum);
        let base = if rm.calculator().fits(queue.guarantee, reach) { reach } else { queue.guarantee };
        let am_limit = Some(rm.calculator().scale_up(base, fraction.into(), rm.config().minimum_allocation));
        Some(ReportedQueue { path: queue.path, am_limit, ..ReportedQueue::default() })
    };
    let Some(reported) = reported() else { return sim };
    let mut scenario = Arc::unwrap_or_clone(scenario);
    scenario.snapshot.iter_mut().for_each(|snapshot| snapshot.queues.push(reported.clone()));
    Simulation::new(scenario.into())
}
