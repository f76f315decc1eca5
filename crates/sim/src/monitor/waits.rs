//! How long each application has waited, and for what.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use yarnscope_core::{
    AppId, AppState, AttemptId, AttemptState, Check, Diagnosis, Event, Input, Millis, PartitionId, Refusal, Reply, Rule,
};
use yarnscope_pack::Pack;

use super::RunState;
use crate::{Doubt, Exchange, NodeState, Scenario, Step, Wait, WaitReason};

/// More waiting applications than this are a backlog.
const BACKLOG: usize = 64;

/// A time for which an application waits for one reason.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) struct WaitPeriod {
    pub reason: WaitReason,
    /// Since when this has been the reason.
    pub since: Millis,
    /// When the wait began, or the application was last given a container.
    pub served: Millis,
    /// When a sweep last looked at the reason.
    swept: Millis,
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct Waits {
    pub(super) current: BTreeMap<AppId, WaitPeriod>,
    /// By application: the total length of its past waits, for each reason.
    past: Vec<Vec<(WaitReason, Millis)>>,
    /// The next sweep goes on from here.
    next: AppId,
    /// How many applications the sweeps must still visit to have seen the last change.
    unvisited: usize,
    /// The doubts about a snapshot's waits. Each lasts until its application is given a container.
    pub doubts: BTreeMap<AppId, Doubt>,
    /// Each application's last refusal, with the attempt whose ask it was.
    refusals: Refusals,
    has_nodes_out_of_service: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Refusals(Arc<BTreeMap<AppId, (Option<AttemptId>, Refusal)>>);

yarnscope_pack::pack_by_copy!(Refusals);

fn add(periods: &mut Vec<(WaitReason, Millis)>, wait: &WaitPeriod, now: Millis) {
    match periods.iter_mut().find(|(reason, _)| *reason == wait.reason) {
        Some((_, time)) => *time += now - wait.since,
        None if now > wait.since => periods.push((wait.reason, now - wait.since)),
        None => {}
    }
}

impl Waits {
    pub fn new(scenario: &Scenario) -> Self {
        let has_nodes_out_of_service = scenario.nodes.iter().any(|node| node.state != NodeState::Running);
        Self { past: vec![Vec::new(); scenario.apps.len()], has_nodes_out_of_service, ..Self::default() }
    }

    pub fn add_apps(&mut self, total: usize) {
        self.past.resize(total, Vec::new());
    }

    pub fn apps(&self) -> impl Iterator<Item = AppId> + '_ {
        self.current.keys().copied()
    }

    pub fn includes(&self, app: AppId) -> bool {
        self.current.contains_key(&app)
    }

    pub fn waited(&self, app: AppId, now: Millis) -> Vec<(WaitReason, Millis)> {
        let mut periods = self.past[app.index()].clone();
        if let Some(wait) = self.current.get(&app) {
            add(&mut periods, wait, now);
        }
        periods
    }

    pub fn wait(&self, run: &RunState, app: AppId) -> Option<Wait> {
        let (spec, attempt) = (&run.scenario.apps[app.index()], run.attempt(app));
        if let Some(&doubt) = self.doubts.get(&app) {
            let named = spec.diagnostic.as_ref().map(|diagnostic| diagnostic.reason);
            return Some(match named.filter(|&reason| reason != WaitReason::Unknown && doubt.defers_to_diagnostic()) {
                Some(reason) => Wait::Reported { reason, doubt },
                None => Wait::Unknown(doubt),
            });
        }
        match self.refusals.0.get(&app) {
            Some((None, refusal)) => return Some(Wait::Rejected(refusal.clone())),
            Some((Some(refused), refusal))
                if attempt.map_or(run.rm.app(app)?.state == AppState::Failed, |own| own.id == *refused) =>
            {
                return Some(Wait::AskRefused(refusal.clone()));
            }
            _ => {}
        }
        if attempt?.state == AttemptState::Allocated {
            // An AM that starts as soon as it can does not count as waiting.
            let is_paused = run.ams[app.index()].as_ref()?.master.is_paused();
            return (is_paused || spec.am_delays.launch > 0).then_some(Wait::AmNotRegistered);
        }
        let mut diagnosis = run.rm.diagnose(app)?;
        // Where both AM limits bind, the cause is the one that the real ResourceManager names.
        if spec.diagnostic.as_ref().is_some_and(|said| said.reason == WaitReason::UserAmLimit)
            && let [.., of_queue, of_user @ Check { rule: Rule::UserAmLimit { .. }, passed: false }] =
                &mut diagnosis.checks[..]
        {
            std::mem::swap(of_queue, of_user);
        }
        let lacks_node = matches!(WaitReason::of(&diagnosis), WaitReason::NoNodes | WaitReason::NoNodeFits);
        Some(match lacks_node && self.has_nodes_out_of_service && many_out_of_service(run, diagnosis.partition) {
            true => Wait::NodesUnavailable(diagnosis),
            false => Wait::Scheduler(diagnosis),
        })
    }

    pub(super) fn note_refusal(&mut self, step: &Step) {
        if let Some(Exchange { input: Input::Allocate(request), reply: Reply::Refused(refusal) }) = &step.exchange
            && *refusal != Refusal::UnknownAttempt
        {
            Arc::make_mut(&mut self.refusals.0).insert(request.attempt.app, (Some(request.attempt), refusal.clone()));
        }
    }

    /// A wait begins and ends exactly with its events. Changes of reason are left to the sweeps.
    pub(super) fn observe(&mut self, run: &RunState, event: &Event) {
        let app = match *event {
            Event::AskChanged { app, .. } | Event::AppState { app, .. } | Event::AppActivated { app } => app,
            Event::Allocated { container, .. } | Event::RequestRestored { container } => container.id.app(),
            Event::AppRejected { app, ref refusal } => {
                return drop(Arc::make_mut(&mut self.refusals.0).insert(app, (None, refusal.clone())));
            }
            _ => return,
        };
        if !self.doubts.is_empty() && matches!(event, Event::Allocated { .. } | Event::AppState { .. }) {
            self.doubts.remove(&app).inspect(|_| drop(self.diagnose(run, app)));
        }
        let waits = run.attempt(app).is_some_and(|attempt| attempt.outstanding().next().is_some());
        match (self.current.get_mut(&app), event) {
            (Some(wait), Event::Allocated { .. }) if waits => wait.served = run.now,
            (Some(_), Event::AskChanged { .. }) if waits => {}
            _ => drop(self.diagnose(run, app)),
        }
    }

    /// The applications to look at again in this round. In a large run that is only some, in turn,
    /// because a diagnosis may visit every node, or every queue. While a backlog moves, a reason is looked at again only
    /// after a sixteenth of the time that it has held.
    pub(super) fn sweep(&mut self, run: &RunState, changed: bool) -> Vec<AppId> {
        self.unvisited = if changed { self.current.len() } else { self.unvisited.min(self.current.len()) };
        let quota = (32_768 / run.nodes.len().max(run.rm.queue_count())).clamp(2, 256).min(self.unvisited);
        let is_backlog = changed && self.current.len() > BACKLOG;
        let (first, mut apps, mut left) = (self.next, Vec::new(), quota);
        for part in [(Bound::Included(first), Bound::Unbounded), (Bound::Unbounded, Bound::Excluded(first))] {
            for (&app, wait) in self.current.range_mut(part).take(left) {
                (self.next, left) = (AppId(app.0 + 1), left - 1);
                if !is_backlog || (run.now - wait.swept) * 16 >= run.now - wait.since {
                    wait.swept = run.now;
                    apps.push(app);
                }
            }
        }
        self.unvisited -= if is_backlog { 0 } else { quota };
        apps
    }

    pub fn diagnose_all(&mut self, run: &RunState) {
        run.rm.apps().for_each(|app| drop(self.diagnose(run, app.id)));
    }

    pub(super) fn diagnose(&mut self, run: &RunState, app: AppId) -> Option<Diagnosis> {
        let wait = run.attempt(app).and_then(|_| self.wait(run, app));
        let (reason, old) = (wait.as_ref().map(Wait::reason), self.current.get(&app).copied());
        if old.map(|wait| wait.reason) != reason {
            if let Some(wait) = self.current.remove(&app) {
                add(&mut self.past[app.index()], &wait, run.now);
            }
            let served = old.map_or(run.now, |wait| wait.served);
            self.current
                .extend(reason.map(|reason| (app, WaitPeriod { reason, since: run.now, served, swept: run.now })));
        }
        if let Some(Wait::Scheduler(diagnosis)) = wait { Some(diagnosis) } else { None }
    }
}

/// Whether at least one node in ten is out of service. A few are in any large cluster.
fn many_out_of_service(run: &RunState, partition: PartitionId) -> bool {
    let nodes = run.scenario.nodes.iter().zip(run.nodes).filter(|(node, _)| node.partition == partition);
    let out = nodes.clone().filter(|(node, manager)| match node.state {
        NodeState::Decommissioning => true,
        NodeState::Unhealthy => !manager.is_up(),
        NodeState::Running | NodeState::Lost => false,
    });
    let out = out.count();
    out > 0 && 10 * out >= nodes.count()
}
