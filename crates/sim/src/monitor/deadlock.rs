//! The invariant `wedged`, a deadlock: applications wait for room that only they themselves could give up.

use std::collections::BTreeMap;

use yarnscope_core::{App, AppId, Millis, Name, QueueId, Resource};
use yarnscope_pack::Pack;

use super::RunState;
use super::waits::Waits;
use crate::{Breach, Cause, Violation, WaitReason};

/// The applications whose use counts against one limit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
enum LimitScope {
    User(QueueId, Name),
    Queue(QueueId),
    Cluster,
}

impl LimitScope {
    fn of(app: &App, reason: WaitReason) -> Option<Self> {
        use WaitReason::*;
        match reason {
            UserLimit | UserAmLimit => Some(Self::User(app.queue?, app.user.clone())),
            QueueAmLimit | QueueMaximum | MaxRunningApps | AwaitingActivation => Some(Self::Queue(app.queue?)),
            NoNodeFits | RoomWithheld => Some(Self::Cluster),
            NoNodes | LabelAccess | Locality | BorrowingDelay | Turn => None,
            NodesUnavailable | AmNotRegistered | Rejected | AskRefused | Unknown => None,
        }
    }

    fn encloses(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cluster, _) => true,
            (Self::Queue(queue), Self::User(users, _)) => queue == users,
            _ => self == other,
        }
    }

    fn includes(&self, app: &App) -> bool {
        match self {
            Self::User(queue, user) => app.queue == Some(*queue) && app.user == *user,
            Self::Queue(queue) => app.queue == Some(*queue),
            Self::Cluster => true,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Deadlocks {
    /// In order.
    reported: Vec<LimitScope>,
    next_review: Millis,
}

struct DeadlockCheck<'a> {
    run: &'a RunState<'a>,
    waits: &'a Waits,
    children: &'a BTreeMap<AppId, Vec<AppId>>,
}

impl DeadlockCheck<'_> {
    /// The scope whose limit has kept an application without a task for `wedged-after`.
    fn blocked_by(&self, app: AppId) -> Option<LimitScope> {
        let (wait, attempt) = (self.waits.current.get(&app)?, self.run.attempt(app)?);
        let has_tasks = attempt.container_count() > usize::from(attempt.am_container.is_some());
        let lasted = wait.since.max(wait.served) + self.run.scenario.deadlocked_after <= self.run.now;
        LimitScope::of(self.run.rm.app(app)?, wait.reason).filter(|_| lasted && !has_tasks)
    }

    /// Whether the application cannot end until something in `scope` does.
    fn is_stuck(&self, app: AppId, scope: &LimitScope) -> bool {
        let mut children = self.children.get(&app).into_iter().flatten();
        self.blocked_by(app).is_some_and(|own| scope.encloses(&own))
            || children.any(|&child| self.is_stuck(child, scope))
    }
}

impl Deadlocks {
    pub fn includes(&self, run: &RunState, app: AppId) -> bool {
        let app = run.rm.app(app).filter(|app| app.attempt.is_some());
        app.is_some_and(|app| self.reported.iter().any(|scope| scope.includes(app)))
    }

    pub fn review(
        &mut self,
        run: &RunState,
        waits: &Waits,
        children: &BTreeMap<AppId, Vec<AppId>>,
        last_shrink: Option<(Millis, Cause)>,
        idle: Resource,
        found: &mut Vec<Violation>,
    ) {
        if run.now < self.next_review {
            return;
        }
        let check = DeadlockCheck { run, waits, children };
        let mut scopes = BTreeMap::new();
        for (&app, wait) in &waits.current {
            if let Some(scope) = check.blocked_by(app) {
                scopes.entry(scope).or_insert(wait);
            }
        }
        // The check visits every application for each scope, so a large run is checked less often.
        self.next_review = run.now + ((1 + scopes.len()) * run.scenario.apps.len()) as Millis;
        let mut deadlocked = Vec::new();
        let live: Vec<_> =
            run.rm.apps().take_while(|_| !scopes.is_empty()).filter(|app| app.attempt.is_some()).collect();
        for (scope, wait) in scopes {
            let members = || live.iter().copied().filter(|app| scope.includes(app));
            let used = |app: &App| app.attempt.as_ref().map_or(Resource::ZERO, |attempt| attempt.used());
            let holders = || members().filter(|app| !used(app).is_zero());
            if holders().next().is_none() || !holders().all(|app| check.is_stuck(app.id, &scope)) {
                continue;
            }
            if self.reported.binary_search(&scope).is_err() {
                let shrink = last_shrink.filter(|&(time, _)| holders().all(|app| app.submitted <= time));
                let cause = match shrink {
                    _ if holders().any(|app| children.contains_key(&app.id)) => Cause::LauncherDeadlock,
                    Some((_, cause)) => cause,
                    None => Cause::AmsHoldTheRoom,
                };
                let (apps, held) = (members().map(|app| app.id).collect(), holders().map(used).sum());
                let threshold = run.scenario.deadlocked_after;
                found.push(
                    run.violation(cause, Breach::Deadlocked { apps, reason: wait.reason, held, idle, threshold }),
                );
            }
            deadlocked.push(scope);
        }
        self.reported = deadlocked;
    }
}
