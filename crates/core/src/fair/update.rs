//! `FairScheduler.update`: demand and instantaneous shares, for whatever changed since the last.

use std::collections::BTreeSet;
use std::mem::{replace, take};

use yarnscope_pack::Pack;

use super::FairScheduler;
use super::shares::{ShareInput, divide, divided_types, equal_share};
use crate::config::SchedulingPolicy;
use crate::rm_state::RmState;
use crate::{AppId, QueueId, Resource};

/// What the next update has to look at.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Changes {
    apps: BTreeSet<AppId>,
    /// Queues whose demand may have changed.
    pub demand: BTreeSet<QueueId>,
    /// Queues whose share must be divided afresh. A parent's id is less than its children's.
    pub shares: BTreeSet<QueueId>,
    /// Whether every queue's demand and share must be recomputed.
    pub rescaled: bool,
}

impl FairScheduler {
    /// Called when the application's usage or asks have changed.
    pub(super) fn app_changed(&mut self, rm: &RmState, app: AppId) {
        self.changes.apps.insert(app);
        self.reindex(rm, app);
    }

    pub(super) fn update(&mut self, rm: &RmState) {
        let is_rescaled = take(&mut self.changes.rescaled);
        if is_rescaled {
            let all = self.queues.subtree(QueueId::ROOT);
            self.changes.demand.extend(&all);
            self.changes.shares.extend(&all);
            self.queues[QueueId::ROOT].share = rm.cluster.total;
        }
        while let Some(app) = self.changes.apps.pop_first() {
            self.count_app_demand(rm, app);
        }
        while let Some(queue) = self.changes.demand.pop_last() {
            self.count_queue_demand(rm, queue);
        }
        while let Some(id) = self.changes.shares.pop_first() {
            self.unusable_free.0 = None;
            match &self.queues[id] {
                queue if !queue.present => {}
                queue if queue.leaf => self.share_among_apps(rm, id, is_rescaled),
                _ => self.share_among_children(rm, id),
            }
        }
    }

    fn count_app_demand(&mut self, rm: &RmState, id: AppId) {
        let Some(app) = self.apps.get(id) else { return };
        let (leaf, demand) = (app.queue, app.used + rm.apps.attempt(id).pending());
        self.changes.demand.insert(leaf);
        let before = replace(&mut self.apps[id].demand, demand);
        if before != demand {
            self.queues[leaf].demand_below += demand - before;
            if self.settings.size_based_weight {
                self.changes.shares.insert(leaf);
            }
            self.reindex(rm, id);
        }
    }

    fn count_queue_demand(&mut self, rm: &RmState, id: QueueId) {
        self.resume_checks(id);
        let queue = &mut self.queues[id];
        let mut demand = queue.demand_below.componentwise_min(queue.maximum(rm.cluster.total));
        if !queue.leaf {
            // Hadoop's parents report no further types.
            demand = Resource::new(demand.memory(), demand.vcores());
        }
        let before = replace(&mut queue.demand, demand);
        if let Some(parent) = queue.parent.filter(|_| before != demand) {
            self.queues[parent].demand_below += demand - before;
            self.changes.demand.insert(parent);
            self.reindex_queues(rm, id);
        }
    }

    fn share_among_children(&mut self, rm: &RmState, id: QueueId) {
        let parent = &self.queues[id];
        let mut shares: Vec<_> = parent.children.iter().map(|&child| self.queues[child].share).collect();
        self.divide_among_children(rm, parent, parent.share, |child| child.runnable_count > 0, &mut shares);
        for (child, share) in parent.children.clone().into_iter().zip(shares) {
            if replace(&mut self.queues[child].share, share) != share {
                self.changes.shares.insert(child);
            }
        }
    }

    fn share_among_apps(&mut self, rm: &RmState, id: QueueId, is_rescaled: bool) {
        self.resume_checks(id);
        let leaf = &self.queues[id];
        let (mut apps, kinds) = (&leaf.runnable[..], divided_types(rm, leaf.policy));
        if leaf.policy == SchedulingPolicy::Fifo {
            // The oldest application gets the whole share. The others keep what they had.
            if let Some(&oldest) = apps.iter().min_by_key(|&&app| self.apps[app].started) {
                self.apps[oldest].share = leaf.share;
            }
        } else if self.settings.size_based_weight {
            let inputs: Vec<_> = apps.iter().map(|&app| ShareInput::of_app(self.apps[app].weight(true))).collect();
            for kind in kinds {
                apps.iter()
                    .zip(divide(leaf.share[kind], &inputs))
                    .for_each(|(&app, share)| self.apps[app].share[kind] = share);
            }
        } else {
            let mut share = Resource::ZERO;
            kinds.clone().for_each(|kind| share[kind] = equal_share(leaf.share[kind], apps.len()));
            let has_it = |app: &AppId| kinds.clone().all(|kind| self.apps[*app].share[kind] == share[kind]);
            // If the share has not changed, only the newcomers at the end lack it.
            if !is_rescaled && apps.first().is_some_and(has_it) {
                apps = &apps[apps.iter().rposition(has_it).unwrap_or(0)..];
            }
            apps.iter().for_each(|&app| self.apps[app].share.0[kinds.clone()].copy_from_slice(&share.0[kinds.clone()]));
        }
        for at in leaf.runnable.len() - apps.len()..leaf.runnable.len() {
            self.reindex_if_reserving_changed(rm, self.queues[id].runnable[at]);
        }
    }
}
