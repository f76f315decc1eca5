//! `wedged`: applications wait for room that only they themselves could give up.

use std::collections::{BTreeMap, BTreeSet};

use yarnscope_core::{App, AppId, Millis, Name, Pack, QueueId, Resource};

use super::Scene;
use super::waits::Waits;
use crate::{Breach, Cause, Violation, WaitReason};

/// Those whose use counts against one limit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
enum Circle {
    User(QueueId, Name),
    Queue(QueueId),
    Cluster,
}

impl Circle {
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
pub(super) struct Wedges {
    reported: BTreeSet<Circle>,
    next_review: Millis,
}

struct Inquiry<'a> {
    scene: &'a Scene<'a>,
    waits: &'a Waits,
    children: &'a BTreeMap<AppId, Vec<AppId>>,
}

impl Inquiry<'_> {
    /// The circle that has kept an application without a task for the threshold.
    fn blocked_by(&self, app: AppId) -> Option<Circle> {
        let (wait, attempt) = (self.waits.current.get(&app)?, self.scene.attempt(app)?);
        let has_tasks = attempt.container_count() > usize::from(attempt.am_container.is_some());
        let lasted = wait.since.max(wait.served) + self.scene.scenario.wedged_after <= self.scene.now;
        Circle::of(self.scene.rm.app(app)?, wait.reason).filter(|_| lasted && !has_tasks)
    }

    /// Whether it cannot end until something in `circle` does.
    fn is_stuck(&self, app: AppId, circle: &Circle) -> bool {
        let mut children = self.children.get(&app).into_iter().flatten();
        self.blocked_by(app).is_some_and(|own| circle.encloses(&own))
            || children.any(|&child| self.is_stuck(child, circle))
    }
}

impl Wedges {
    pub fn includes(&self, scene: &Scene, app: AppId) -> bool {
        let app = scene.rm.app(app).filter(|app| app.attempt.is_some());
        app.is_some_and(|app| self.reported.iter().any(|circle| circle.includes(app)))
    }

    pub fn review(
        &mut self,
        scene: &Scene,
        waits: &Waits,
        children: &BTreeMap<AppId, Vec<AppId>>,
        last_shrink: Option<(Millis, Cause)>,
        idle: Resource,
        found: &mut Vec<Violation>,
    ) {
        if scene.now < self.next_review {
            return;
        }
        let inquiry = Inquiry { scene, waits, children };
        let mut circles = BTreeMap::new();
        for (&app, wait) in &waits.current {
            if let Some(circle) = inquiry.blocked_by(app) {
                circles.entry(circle).or_insert(wait);
            }
        }
        // Each circle visits the applications, so a large run is reviewed less often.
        self.next_review = scene.now + ((1 + circles.len()) * scene.scenario.apps.len()) as Millis / 4;
        let mut wedged = BTreeSet::new();
        let live: Vec<_> =
            scene.rm.apps().take_while(|_| !circles.is_empty()).filter(|app| app.attempt.is_some()).collect();
        for (circle, wait) in circles {
            let members = || live.iter().copied().filter(|app| circle.includes(app));
            let used = |app: &App| app.attempt.as_ref().map_or(Resource::ZERO, |attempt| attempt.used());
            let holders = || members().filter(|app| !used(app).is_zero());
            if holders().next().is_none() || !holders().all(|app| inquiry.is_stuck(app.id, &circle)) {
                continue;
            }
            if !self.reported.contains(&circle) {
                let shrink = last_shrink.filter(|&(time, _)| holders().all(|app| app.submitted <= time));
                let cause = match shrink {
                    _ if holders().any(|app| children.contains_key(&app.id)) => Cause::LauncherDeadlock,
                    Some((_, cause)) => cause,
                    None => Cause::AmsHoldTheRoom,
                };
                let (apps, held) = (members().map(|app| app.id).collect(), holders().map(used).sum());
                let threshold = scene.scenario.wedged_after;
                found.push(scene.violation(cause, Breach::Wedged { apps, reason: wait.reason, held, idle, threshold }));
            }
            wedged.insert(circle);
        }
        self.reported = wedged;
    }
}
