//! Creating and removing queues: on demand, and when the allocation file is read.

use std::mem::{replace, take};
use std::sync::Arc;

use super::FairScheduler;
use super::queues::ROOT_PATH;
use crate::config::{Allocations, SchedulingPolicy};
use crate::java_order::{HashTable, string_hash};
use crate::rm_state::{Context, RmState};
use crate::{Event, Journal, Millis, Name, QueueId, Refusal};

/// Hadoop has no such limit. It keeps a submitted path from exhausting the stack.
const MAX_DEPTH: usize = 128;

impl FairScheduler {
    /// Finds a queue, or creates it and any missing parents. Parents stay if a later step fails.
    pub(super) fn ensure_queue(
        &mut self,
        path: &str,
        leaf: bool,
        now: Millis,
        journal: &mut Journal,
    ) -> Result<QueueId, Refusal> {
        let mut parent = self.queues.nearest(path).id;
        let known = self.queues[parent].path.len();
        let ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
        for (depth, end) in ends.enumerate().filter(|&(_, end)| end > known) {
            let (path, leaf) = (&path[..end], leaf && end == path.len());
            let policy = self.queues.settings_for(path, &self.allocations).policy;
            let allowed = !self.queues[parent].leaf && self.queues[parent].policy.allows_child(policy);
            if !allowed || (!leaf && policy == SchedulingPolicy::Fifo) || depth > MAX_DEPTH {
                return Err(Refusal::QueueNotCreated { parent });
            }
            parent = self.queues.add(parent, path.into(), leaf, &self.allocations, now);
            journal.record(Event::QueueCreated { queue: parent });
        }
        Ok(parent)
    }

    /// Queues that are no longer declared become dynamic, and so stay while they have applications.
    pub(super) fn reload(&mut self, cx: &mut Context, allocations: Arc<Allocations>) {
        self.store_steady_shares(cx.rm);
        let before = replace(&mut self.allocations, allocations);
        self.adopt_allocations(cx.rm, cx.now, cx.journal);

        let mut dropped: Vec<_> = before.queues.iter().map(|queue| &queue.path).collect();
        HashTable::holding(dropped.len()).sort(&mut dropped, |path| string_hash(path));
        dropped.retain(|&path| !self.queues.declared.contains_key(path));
        // At a dropped queue that does not exist, Hadoop's reload ends in an exception that is only logged.
        let completed = dropped.into_iter().all(|path| {
            let found = self.queues.find(path).map(|queue| queue.id);
            found.inspect(|&id| self.queues[id].dynamic = id != QueueId::ROOT).is_some()
        });
        if completed {
            self.queues.apply_all_max_child_resources();
        }
        self.rescale(cx.rm);
        if completed {
            self.start_waiting_after_reload(cx);
        }
    }

    /// `QueueManager.updateAllocationConfiguration`.
    pub(super) fn adopt_allocations(&mut self, rm: &RmState, now: Millis, journal: &mut Journal) {
        let allocations = self.allocations.clone();
        self.queues.declared =
            allocations.queues.iter().enumerate().map(|(at, queue)| (queue.path.clone(), at)).collect();
        self.queues.acls.remove(ROOT_PATH);
        self.queues
            .acls
            .extend(allocations.queues.iter().map(|queue| (queue.path.clone(), queue.settings.acls.clone())));
        self.adopt_policies(QueueId::ROOT);
        for leaf in [true, false] {
            let mut declared: Vec<_> = allocations.queues.iter().filter(|queue| queue.leaf == leaf).collect();
            HashTable::holding(declared.len()).sort(&mut declared, |queue| string_hash(&queue.path));
            declared.into_iter().for_each(|queue| self.declare(&queue.path, leaf, now, journal));
        }
        self.queues.subtree(QueueId::ROOT).into_iter().for_each(|id| self.queues.configure(id, &allocations));
        self.recompute_steady_shares();
        self.store_steady_shares(rm);
    }

    /// Goes bottom up, and gives up at the first child whose policy its parent's would forbid.
    fn adopt_policies(&mut self, id: QueueId) -> bool {
        let wanted =
            |this: &Self, id: QueueId| this.queues.settings_for(&this.queues[id].path, &this.allocations).policy;
        let policy = wanted(self, id);
        let children = self.queues[id].children.clone();
        let allowed =
            children.into_iter().all(|child| policy.allows_child(wanted(self, child)) && self.adopt_policies(child));
        if allowed {
            self.queues[id].policy = policy;
        }
        allowed
    }

    /// The queue of the other kind that has this path, or the leaf that stands above it.
    fn in_the_way(&self, path: &str, leaf: bool) -> Option<QueueId> {
        let nearest = self.queues.nearest(path);
        let clashes = if *nearest.path == *path { nearest.leaf != leaf } else { nearest.leaf };
        // Hadoop never turns an existing `root.default` into a parent on behalf of its children.
        (clashes && nearest.id != QueueId::ROOT && !path.starts_with("root.default.")).then_some(nearest.id)
    }

    fn declare(&mut self, path: &Name, leaf: bool, now: Millis, journal: &mut Journal) {
        if let Some(other) = self.in_the_way(path, leaf) {
            if !self.queues[other].is_empty() {
                return self.queues.postponed.push((path.clone(), leaf));
            }
            self.remove_queue(other, journal);
        }
        if let Ok(id) = self.ensure_queue(path, leaf, now, journal) {
            self.queues[id].dynamic = id != QueueId::ROOT && !self.queues.declared.contains_key(path);
        }
    }

    /// What the allocation file's watcher does each time it wakes.
    pub(super) fn remove_empty_queues(&mut self, cx: &mut Context) {
        self.store_steady_shares(cx.rm);
        let mut due = self.queues.subtree(QueueId::ROOT);
        due.retain(|&id| self.queues[id].children.is_empty());
        while let Some(id) = due.pop() {
            let queue = &self.queues[id];
            // A parent that is not configured follows its child, and takes even configured queues with it.
            if queue.present && queue.dynamic && queue.is_empty() {
                due.extend(queue.parent);
                self.remove_queue(id, cx.journal);
            }
        }
        for (path, leaf) in take(&mut self.queues.postponed) {
            // Hadoop forgets a postponed queue if nothing is in its way any more.
            if self.in_the_way(&path, leaf).is_some() {
                self.declare(&path, leaf, cx.now, cx.journal);
            }
        }
    }

    /// The queue must be empty.
    fn remove_queue(&mut self, top: QueueId, journal: &mut Journal) {
        let Some(parent) = self.queues[top].parent else { return };
        for id in self.queues.subtree(top).into_iter().rev() {
            self.queues[id].present = false;
            self.changes.demand.remove(&id);
            self.starvation_checks.forget(&self.queues[id]);
            journal.record(Event::QueueRemoved { queue: id });
        }
        let demand = self.queues[top].demand;
        self.queues[parent].demand_below -= demand;
        self.queues[parent].children.retain(|&child| child != top);
        self.changes.demand.insert(parent);
    }
}
