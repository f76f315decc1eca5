//! How long each application has waited, and for what.

use std::collections::BTreeMap;

use yarnscope_core::{AppId, Diagnosis, Event, FairRule, Millis, Pack, Rule};

use super::Scene;

named_enum! {
    /// Why an application's first outstanding ask is not met.
    pub enum WaitReason {
        NoNodes = "no-nodes",
        MaxRunningApps = "max-running-apps",
        QueueAmLimit = "queue-am-limit",
        UserAmLimit = "user-am-limit",
        NoNodeFits = "no-node-fits",
        QueueMaximum = "queue-maximum",
        UserLimit = "user-limit",
        AwaitingActivation = "awaiting-activation",
        LabelAccess = "label-access",
        RoomWithheld = "room-withheld",
        Locality = "locality",
        /// A labelled node will lend its room once the ask has been passed over often enough.
        BorrowingDelay = "borrowing-delay",
        /// Nothing is in the way: it waits for a heartbeat or update, or for those ahead of it.
        Turn = "its-turn",
        NodesUnavailable = "nodes-unavailable",
        AmNotRegistered = "am-not-registered",
        Rejected = "rejected",
        AskRefused = "ask-refused",
        /// What was brought from a real cluster does not settle it.
        Unknown = "unknown",
    }
}

impl WaitReason {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        diagnosis.obstacle().map_or(Self::Turn, |rule| match rule {
            Rule::HasNodes { .. } => Self::NoNodes,
            Rule::MaxRunningApps { .. } => Self::MaxRunningApps,
            Rule::QueueAmLimit { .. } => Self::QueueAmLimit,
            Rule::UserAmLimit { .. } => Self::UserAmLimit,
            Rule::AwaitingActivation { .. } => Self::AwaitingActivation,
            Rule::PartitionAccess { .. } | Rule::PartitionMatches { .. } => Self::LabelAccess,
            Rule::QueueMaximum { .. } => Self::QueueMaximum,
            Rule::QueueRoom { .. } | Rule::RoomWithheld { .. } => Self::RoomWithheld,
            Rule::UserLimit { .. } => Self::UserLimit,
            Rule::LocalityDelay { .. } | Rule::StrictLocality => Self::Locality,
            Rule::BorrowingDelay { .. } => Self::BorrowingDelay,
            // The FairScheduler's next update will count it.
            Rule::Fair(FairRule::DemandCounted) => Self::Turn,
            // The other rules are about the room on one node, or on any.
            _ => Self::NoNodeFits,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) struct Wait {
    pub reason: WaitReason,
    /// Since when this has been the reason.
    pub since: Millis,
    /// When the wait began, or the application was last given a container.
    pub served: Millis,
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct Waits {
    pub(super) current: BTreeMap<AppId, Wait>,
    /// Spells that are over, by application.
    past: Vec<Vec<(WaitReason, Millis)>>,
    /// The next sweep goes on from here.
    next: AppId,
    /// How many applications the sweeps must still visit to have seen the last change.
    unvisited: usize,
}

fn add(spells: &mut Vec<(WaitReason, Millis)>, wait: &Wait, now: Millis) {
    match spells.iter_mut().find(|(reason, _)| *reason == wait.reason) {
        Some((_, time)) => *time += now - wait.since,
        None if now > wait.since => spells.push((wait.reason, now - wait.since)),
        None => {}
    }
}

impl Waits {
    pub fn new(apps: usize) -> Self {
        Self { past: vec![Vec::new(); apps], ..Self::default() }
    }

    pub fn add_apps(&mut self, total: usize) {
        self.past.resize(total, Vec::new());
    }

    pub fn apps(&self) -> impl Iterator<Item = AppId> + '_ {
        self.current.keys().copied()
    }

    pub fn waited(&self, app: AppId, now: Millis) -> Vec<(WaitReason, Millis)> {
        let mut spells = self.past[app.index()].clone();
        if let Some(wait) = self.current.get(&app) {
            add(&mut spells, wait, now);
        }
        spells
    }

    /// A wait begins and ends exactly with its events. Changes of reason are left to the sweeps.
    pub(super) fn observe(&mut self, scene: &Scene, event: &Event) {
        let app = match *event {
            Event::AskChanged { app, .. } | Event::AppState { app, .. } | Event::AppActivated { app } => app,
            Event::Allocated { container, .. } | Event::RequestRestored { container } => container.id.app(),
            _ => return,
        };
        let waits = scene.attempt(app).is_some_and(|attempt| attempt.outstanding().next().is_some());
        match (self.current.get_mut(&app), event) {
            (Some(wait), Event::Allocated { .. }) if waits => wait.served = scene.now,
            (Some(_), Event::AskChanged { .. }) if waits => {}
            _ => drop(self.diagnose(scene, app)),
        }
    }

    /// The applications to look at again in this round. In a large run that is only some, in turn,
    /// because a diagnosis may visit every node.
    pub(super) fn sweep(&mut self, nodes: usize, changed: bool) -> Vec<AppId> {
        self.unvisited = if changed { self.current.len() } else { self.unvisited.min(self.current.len()) };
        let quota = (32_768 / nodes.max(1)).clamp(2, 256).min(self.unvisited);
        let in_turn = self.current.range(self.next..).chain(self.current.range(..self.next));
        let apps: Vec<_> = in_turn.map(|(&app, _)| app).take(quota).collect();
        self.unvisited -= quota;
        self.next = apps.last().map_or(self.next, |last| AppId(last.0 + 1));
        apps
    }

    pub(super) fn diagnose(&mut self, scene: &Scene, app: AppId) -> Option<Diagnosis> {
        let diagnosis = scene.rm.diagnose(app);
        let (reason, old) = (diagnosis.as_ref().map(WaitReason::of), self.current.get(&app).copied());
        if old.map(|wait| wait.reason) != reason {
            if let Some(wait) = self.current.remove(&app) {
                add(&mut self.past[app.index()], &wait, scene.now);
            }
            let served = old.map_or(scene.now, |wait| wait.served);
            self.current.extend(reason.map(|reason| (app, Wait { reason, since: scene.now, served })));
        }
        diagnosis
    }
}
