//! Whether an episode that was reported still lasts.

use std::mem::discriminant;

use yarnscope_core::{AppId, ContainerId, RequestKey};

use super::{RunMonitor, RunState};
use crate::{Breach, Master, Violation};

impl RunMonitor {
    pub fn is_ongoing<'a>(
        &self,
        run: &RunState,
        violation: &Violation,
        master: impl Fn(AppId) -> Option<&'a Master>,
    ) -> bool {
        let mut later = self.violations.iter().rev().take_while(|other| other.step > violation.step);
        if later.any(|other| has_same_subject(&other.breach, &violation.breach)) {
            return false;
        }
        // What the RM counts under a key, and what the AM needs.
        let counts = |app, key: RequestKey| {
            let counted = run.attempt(app)?.outstanding().find(|ask| ask.key == key).map_or(0, |ask| ask.count);
            Some((counted, master(app)?.rows().find(|row| row.key == key)?.needed))
        };
        let is_held = |id: ContainerId| master(id.app()).is_some_and(|master| master.holds(id));
        match violation.breach {
            Breach::AccountingMismatch(_) => self.unbalanced,
            Breach::SchedulerStuck { .. } => true,
            Breach::NodeOvercommitted { node, .. } => {
                self.consistency.overcommitted.contains(&node) && run.nodes[node.index()].is_up()
            }
            Breach::ResourceLeaked { container } => {
                run.rm.node(container.node).is_some_and(|node| node.container(container.id).is_some())
            }
            // An AM that takes the dead container for its answer has still lost its request.
            Breach::RequestLost { container } => {
                let (app, key) = (container.id.app(), container.key);
                let granted = run.attempt(app).into_iter().flat_map(|attempt| attempt.uncollected());
                let granted = granted.filter(|other| other.key == key && other.id != container.id).count() as u32;
                is_held(container.id) || counts(app, key).is_some_and(|(counted, needed)| counted + granted < needed)
            }
            Breach::DeadContainerDelivered { container } => is_held(container.id),
            Breach::DemandInflated { app, group, .. } => {
                let key = master(app).and_then(|master| master.rows().nth(group)).map(|row| row.key);
                key.and_then(|key| counts(app, key)).is_some_and(|(counted, needed)| counted > needed)
            }
            Breach::StarvedDespiteRoom { app, .. } => self.starvation.reported.contains_key(&app),
            Breach::Deadlocked { ref apps, .. } => apps.iter().any(|&app| self.deadlocks.includes(run, app)),
            Breach::QueueOverMaximum { queue, partition, .. } => self.limits.over_maximum.contains(&(queue, partition)),
            Breach::AmShareExceeded { queue, partition, .. } => self.limits.over_am_share.contains(&(queue, partition)),
            Breach::UserOverLimit { app, .. } => {
                self.waits.current.get(&app).is_some_and(|wait| wait.reason == crate::WaitReason::UserLimit)
            }
        }
    }
}

fn has_same_subject(a: &Breach, b: &Breach) -> bool {
    let subject = |breach: &Breach| match *breach {
        Breach::AccountingMismatch(_) | Breach::SchedulerStuck { .. } => (0, 0),
        Breach::NodeOvercommitted { node, .. } => (node.0, 0),
        Breach::ResourceLeaked { container }
        | Breach::RequestLost { container }
        | Breach::DeadContainerDelivered { container } => (container.id.app().0, container.id.serial),
        Breach::DemandInflated { app, group, .. } => (app.0, group as u32),
        Breach::StarvedDespiteRoom { app, .. } | Breach::UserOverLimit { app, .. } => (app.0, 0),
        Breach::Deadlocked { ref apps, .. } => (apps.first().map_or(0, |app| app.0), 0),
        Breach::QueueOverMaximum { queue, partition, .. } | Breach::AmShareExceeded { queue, partition, .. } => {
            (queue.0, partition.0)
        }
    };
    discriminant(a) == discriminant(b) && subject(a) == subject(b)
}
