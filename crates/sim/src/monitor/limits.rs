//! Use beyond a queue's maximum, its AM share or a user's limit. Hadoop allows all three.

use std::collections::{BTreeSet, BinaryHeap};
use std::mem::take;

use yarnscope_core::{
    AppId, Diagnosis, EndCause, Event, Millis, Name, PartitionId, QueueId, QueueView, Resource, Rule,
};
use yarnscope_pack::Pack;

use super::{RunState, begins};
use crate::{Breach, Cause, Violation};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Limits {
    /// When the limits last fell, and why.
    pub last_shrink: Option<(Millis, Cause)>,
    /// Since the last review: whether they fell, and the leaves whose use changed, or that were preempted.
    shrank: bool,
    touched: Vec<(QueueId, PartitionId)>,
    preempted: BTreeSet<(QueueId, PartitionId)>,
    /// When each queue was last given a container.
    last_grant: Vec<Millis>,
    pub over_maximum: BTreeSet<(QueueId, PartitionId)>,
    pub over_am_share: BTreeSet<(QueueId, PartitionId)>,
    over_user_limit: BTreeSet<(QueueId, Name)>,
}

fn exceeds(run: &RunState, used: Resource, limit: Resource) -> bool {
    !run.rm.calculator().fits(used, limit)
}

/// The FairScheduler's AM share does not bind a type of which the queue has no fair share.
fn exceeds_am_limit(run: &RunState, view: &QueueView, limit: Resource) -> bool {
    let unbound = |limit| view.fair.is_some() && limit == 0;
    exceeds(run, view.am_used.zip(limit, |used, limit| if unbound(limit) { 0 } else { used }), limit)
}

impl Limits {
    pub fn observe(&mut self, run: &RunState, event: &Event) {
        let container = match *event {
            Event::NodeRemoved { .. } | Event::NodeResized { .. } => return self.shrink(run.now, Cause::ClusterShrank),
            Event::QueuesRefreshed => return self.shrink(run.now, Cause::LimitLowered),
            Event::Allocated { container, .. } | Event::Ended { container, .. } => container,
            _ => return,
        };
        let Some(queue) = run.rm.app(container.id.app()).and_then(|app| app.queue) else { return };
        let labelled = run.rm.config().partitions.len() > 1;
        let share =
            (queue, if labelled { run.scenario.nodes[container.node.index()].partition } else { PartitionId::DEFAULT });
        if self.touched.last() != Some(&share) {
            self.touched.push(share);
        }
        if let Event::Allocated { .. } = event {
            self.last_grant.resize(self.last_grant.len().max(queue.index() + 1), 0);
            self.last_grant[queue.index()] = run.now;
        } else if let Event::Ended { cause: EndCause::Preempted, .. } = event {
            self.preempted.insert(share);
        }
    }

    fn shrink(&mut self, now: Millis, cause: Cause) {
        (self.last_shrink, self.shrank) = (Some((now, cause)), true);
    }

    fn fresh_shrink(&self) -> Option<Cause> {
        self.last_shrink.filter(|_| self.shrank).map(|(_, cause)| cause)
    }

    pub fn check_user(&mut self, run: &RunState, app: AppId, diagnosis: &Diagnosis) -> Option<Violation> {
        let (queue, used, limit, passed) = diagnosis.checks.iter().find_map(|check| match check.rule {
            Rule::UserLimit { queue, used, limit, .. } => Some((queue, used, limit, check.passed)),
            _ => None,
        })?;
        let user = run.rm.app(app)?.user.clone();
        begins(&mut self.over_user_limit, (queue, user), !passed).then(|| {
            let by_one_container = !exceeds(run, used - diagnosis.size, limit);
            let own = if by_one_container { Cause::LastGrantOvershoots } else { Cause::ShareShrank };
            // The excess is seen only once the user asks for more, which may be long after the limit fell.
            let shrink = self.last_shrink.filter(|(time, _)| self.last_grant.get(queue.index()) <= Some(time));
            run.violation(shrink.map_or(own, |(_, cause)| cause), Breach::UserOverLimit { app, queue, used, limit })
        })
    }

    pub fn check_queues(&mut self, run: &RunState, found: &mut Vec<Violation>) {
        let mut shares = BinaryHeap::from(take(&mut self.touched));
        if self.shrank {
            let partitions = (0..run.rm.config().partitions.len()).map(PartitionId::from_index);
            let queues = run.rm.queues();
            shares.extend(partitions.flat_map(|partition| queues.iter().map(move |&queue| (queue, partition))));
        }
        // A parent's id is lower than its children's, so each is seen once.
        let mut last = None;
        while let Some((queue, partition)) = shares.pop() {
            if last.replace((queue, partition)) == last {
                continue;
            }
            let view = run.rm.queue(queue, partition);
            shares.extend(view.parent.map(|parent| (parent, partition)));
            found.extend(self.check_maximum(run, &view, partition));
            found.extend(self.check_am_share(run, &view, partition));
        }
        self.shrank = false;
        self.preempted.clear();
    }

    fn check_maximum(&mut self, run: &RunState, view: &QueueView, partition: PartitionId) -> Option<Violation> {
        let (queue, used, maximum) = (view.id, view.used, view.maximum);
        // A queue with no share of a label may still borrow its nodes.
        let over = exceeds(run, used, maximum) && (partition == PartitionId::DEFAULT || !view.guarantee.is_zero());
        begins(&mut self.over_maximum, (queue, partition), over).then(|| {
            let cause = self.fresh_shrink().unwrap_or(Cause::LastGrantOvershoots);
            run.violation(cause, Breach::QueueOverMaximum { queue, partition, used, maximum })
        })
    }

    fn check_am_share(&mut self, run: &RunState, view: &QueueView, partition: PartitionId) -> Option<Violation> {
        let (queue, used, share) = (view.id, view.am_used, (view.id, partition));
        let preempted = self.preempted.contains(&share);
        let limit = guaranteed_am_share(run, view).filter(|_| preempted && view.active_apps > 1).or(view.am_limit)?;
        let kept = self.over_am_share.contains(&share)
            && guaranteed_am_share(run, view).is_some_and(|limit| exceeds(run, used, limit) && view.active_apps > 1);
        begins(&mut self.over_am_share, share, kept || exceeds_am_limit(run, view, limit)).then(|| {
            let own = match view.active_apps {
                1 if view.fair.is_none() => Cause::FirstAmAlwaysStarts,
                _ if preempted => Cause::KeptAfterPreemption,
                _ => Cause::ShareShrank,
            };
            run.violation(self.fresh_shrink().unwrap_or(own), Breach::AmShareExceeded { queue, partition, used, limit })
        })
    }
}

/// The AM percentage of the guarantee: the figure that the CapacityScheduler's preemption goes by.
fn guaranteed_am_share(run: &RunState, view: &QueueView) -> Option<Resource> {
    let queue = run.rm.config().capacity()?.root.find(&view.path)?;
    view.leaf.then(|| view.guarantee.scale(queue.max_am_fraction.into()))
}
