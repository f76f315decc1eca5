//! `FairScheduler.update`: demand and instantaneous shares, for whatever changed since the last.

use std::collections::BTreeSet;
use std::mem::{replace, take};

use super::FairScheduler;
use super::shares::{Claim, divide, divided_types};
use crate::books::Books;
use crate::config::SchedulingPolicy;
use crate::{AppId, Pack, QueueId, Resource};

/// What the next update has to look at.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Changes {
    apps: BTreeSet<AppId>,
    /// Queues whose demand may have changed.
    pub demand: BTreeSet<QueueId>,
    /// Queues whose share must be divided afresh. A parent's id is less than its children's.
    pub shares: BTreeSet<QueueId>,
    /// Both of those hold for every queue.
    pub rescaled: bool,
}

impl FairScheduler {
    /// Its usage or its asks have changed.
    pub(super) fn app_changed(&mut self, books: &Books, app: AppId) {
        self.changes.apps.insert(app);
        self.refile(books, app);
    }

    pub(super) fn update(&mut self, books: &Books) {
        if take(&mut self.changes.rescaled) {
            let all = self.queues.subtree(QueueId::ROOT);
            self.changes.demand.extend(&all);
            self.changes.shares.extend(&all);
            self.queues[QueueId::ROOT].share = books.cluster.total;
        }
        while let Some(app) = self.changes.apps.pop_first() {
            self.count_app_demand(books, app);
        }
        while let Some(queue) = self.changes.demand.pop_last() {
            self.count_queue_demand(books, queue);
        }
        while let Some(id) = self.changes.shares.pop_first() {
            self.useless_room.0 = None;
            match &self.queues[id] {
                queue if !queue.present => {}
                queue if queue.leaf => self.share_among_apps(books, id),
                _ => self.share_among_children(books, id),
            }
        }
    }

    fn count_app_demand(&mut self, books: &Books, id: AppId) {
        let Some(app) = self.apps.get(id) else { return };
        let (leaf, demand) = (app.queue, app.used + books.apps.attempt(id).pending());
        self.changes.demand.insert(leaf);
        let before = replace(&mut self.apps[id].demand, demand);
        if before != demand {
            self.queues[leaf].demand_below += demand - before;
            if self.settings.size_based_weight {
                self.changes.shares.insert(leaf);
            }
            self.refile(books, id);
        }
    }

    fn count_queue_demand(&mut self, books: &Books, id: QueueId) {
        self.wake(id);
        let queue = &mut self.queues[id];
        let mut demand = queue.demand_below.componentwise_min(queue.maximum(books.cluster.total));
        if !queue.leaf {
            // Hadoop's parents report no further types.
            demand = Resource::new(demand.memory(), demand.vcores());
        }
        let before = replace(&mut queue.demand, demand);
        if let Some(parent) = queue.parent.filter(|_| before != demand) {
            self.queues[parent].demand_below += demand - before;
            self.changes.demand.insert(parent);
            self.refile_queues(books, id);
        }
    }

    fn share_among_children(&mut self, books: &Books, id: QueueId) {
        let parent = &self.queues[id];
        let mut shares: Vec<_> = parent.children.iter().map(|&child| self.queues[child].share).collect();
        self.divide_among_children(books, parent, parent.share, |child| child.runnable_count > 0, &mut shares);
        for (child, share) in parent.children.clone().into_iter().zip(shares) {
            if replace(&mut self.queues[child].share, share) != share {
                self.changes.shares.insert(child);
            }
        }
    }

    fn share_among_apps(&mut self, books: &Books, id: QueueId) {
        self.wake(id);
        let leaf = &self.queues[id];
        let apps = leaf.runnable.clone();
        if leaf.policy == SchedulingPolicy::Fifo {
            // The others keep what they had.
            if let Some(&oldest) = apps.iter().min_by_key(|&&app| self.apps[app].started) {
                self.apps[oldest].share = leaf.share;
            }
        } else {
            let claim = |&app: &AppId| Claim::of_app(self.apps[app].weight(self.settings.size_based_weight));
            let claims: Vec<_> = apps.iter().map(claim).collect();
            for kind in divided_types(books, leaf.policy) {
                apps.iter()
                    .zip(divide(leaf.share[kind], &claims))
                    .for_each(|(&app, share)| self.apps[app].share[kind] = share);
            }
        }
        apps.into_iter().for_each(|app| self.refile_if_starvation_changed(books, app));
    }
}
