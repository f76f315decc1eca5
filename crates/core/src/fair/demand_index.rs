//! The waiting applications and children of each queue, kept in the order of its policy, with the sizes that they ask
//! for.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;

use yarnscope_pack::Pack;

use super::FairScheduler;
use super::apps::Am;
use super::queues::Queue;
use super::rank::{Rank, Schedulable};
use super::tree_set::tree_set_order;
use crate::config::SchedulingPolicy;
use crate::rm_state::RmState;
use crate::{AppId, Millis, Name, QueueId, Resource};

/// Holds only runnable applications with asks and unmet demand, and the queues above them.
/// Offering a node to any other has no effect.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct DemandIndex {
    /// Applications that wait for an AM are kept apart, so that `maxAMShare` can rule them all out at once.
    for_am: BTreeSet<AppSortKey>,
    for_tasks: BTreeSet<AppSortKey>,
    children: BTreeSet<(Rank, Name, QueueId)>,
    /// How many applications at or below the queue have an ask of each shape.
    shapes: BTreeMap<AskShape, u32>,
    /// The queue's own rank in its parent's index.
    rank: Option<Rank>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
struct AppSortKey {
    rank: Rank,
    started: Millis,
    name: (u64, u32),
    app: AppId,
}

/// The part of an ask that says which nodes are worth offering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(super) struct AskShape {
    pub for_am: bool,
    pub size: Resource,
    pub may_reserve: bool,
}

/// How an application is entered in its leaf's index.
#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct IndexEntry {
    sort_key: AppSortKey,
    for_am: bool,
    may_reserve: bool,
    shapes: Vec<AskShape>,
}

/// Hadoop compares ids as text padded to four digits, so 10000 comes before 9999.
fn name_order(sequence: u32) -> (u64, u32) {
    let digits = sequence.max(1000).ilog10() + 1;
    (u64::from(sequence) * 10_u64.pow(10 - digits), sequence)
}

impl DemandIndex {
    pub fn shapes(&self) -> impl Iterator<Item = &AskShape> {
        self.shapes.keys()
    }

    pub fn children(&self) -> impl Iterator<Item = QueueId> {
        self.children.iter().map(|&(_, _, child)| child)
    }

    pub fn apps(&self) -> impl Iterator<Item = AppId> {
        self.first_apps(usize::MAX, usize::MAX)
    }

    /// In order, with at most so many that wait for an AM, and so many that wait for tasks.
    pub fn first_apps(&self, for_am: usize, for_tasks: usize) -> impl Iterator<Item = AppId> {
        let mut ams = self.for_am.iter().take(for_am).peekable();
        let mut tasks = self.for_tasks.iter().take(for_tasks).peekable();
        std::iter::from_fn(move || {
            let am = ams.next_if(|am| tasks.peek().is_none_or(|task| am < task));
            am.or_else(|| tasks.next()).map(|sort_key| sort_key.app)
        })
    }

    fn sort_keys(&mut self, for_am: bool) -> &mut BTreeSet<AppSortKey> {
        if for_am { &mut self.for_am } else { &mut self.for_tasks }
    }

    fn replace_shapes(&mut self, old: &[AskShape], new: &[AskShape]) {
        for &shape in new {
            *self.shapes.entry(shape).or_default() += 1;
        }
        for &shape in old {
            if let Entry::Occupied(mut count) = self.shapes.entry(shape) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
    }
}

impl Queue {
    pub fn rank(&self, rm: &RmState, policy: SchedulingPolicy) -> Rank {
        let (minimum, weight) = (self.settings.min_resources, self.settings.weight);
        Schedulable { used: self.used, demand: self.demand, minimum, weight }.rank(rm, policy)
    }
}

impl FairScheduler {
    /// Brings the application's place, and those of the queues above it, up to date.
    pub(super) fn reindex(&mut self, rm: &RmState, app: AppId) {
        self.set_index_entry(rm, app, self.index_entry(rm, app));
    }

    pub(super) fn unindex(&mut self, rm: &RmState, app: AppId) {
        self.set_index_entry(rm, app, None);
    }

    /// For a change to the application's share, starvation, reservations or places.
    pub(super) fn reindex_if_reserving_changed(&mut self, rm: &RmState, id: AppId) {
        let Some(app) = self.apps.get(id) else { return };
        if app.index_entry.as_ref().is_some_and(|entry| entry.may_reserve != self.may_reserve_somewhere(rm, app)) {
            self.reindex(rm, id);
        }
    }

    pub(super) fn reindex_below(&mut self, rm: &RmState, id: QueueId) {
        let waiting = &self.queues[id].waiting;
        let (apps, children): (Vec<_>, Vec<_>) = (waiting.apps().collect(), waiting.children().collect());
        apps.into_iter().for_each(|app| self.reindex(rm, app));
        children.into_iter().for_each(|child| self.reindex_below(rm, child));
    }

    pub(super) fn reindex_queues(&mut self, rm: &RmState, mut id: QueueId) {
        self.unusable_free.0 = None;
        while let Some(parent) = self.queues[id].parent {
            let queue = &self.queues[id];
            let rank = (!queue.waiting.shapes.is_empty()).then(|| queue.rank(rm, self.queues[parent].policy));
            let before = replace(&mut self.queues[id].waiting.rank, rank);
            if before != rank {
                let path = self.queues[id].path.clone();
                let siblings = &mut self.queues[parent].waiting.children;
                if let Some(before) = before {
                    siblings.remove(&(before, path.clone(), id));
                }
                siblings.extend(rank.map(|rank| (rank, path, id)));
            }
            id = parent;
        }
    }

    /// Under `drf`, an idle queue of weight zero ties with every sibling, so that the order depends on how Hadoop's
    /// tree set is built. `None` if the index's own order holds.
    pub(super) fn irregular_order(&self, rm: &RmState, parent: &Queue) -> Option<Vec<QueueId>> {
        if parent.policy != SchedulingPolicy::Drf || !parent.has_weightless_child {
            return None;
        }
        let children = parent.children.iter().map(|&child| &self.queues[child]);
        let ranked = children.map(|child| (child.rank(rm, parent.policy), child));
        let sorted =
            tree_set_order(ranked, |(a, one), (b, other)| a.compare_loosely(b).then(one.path.cmp(&other.path)));
        Some(sorted.into_iter().filter(|(_, child)| child.waiting.rank.is_some()).map(|(_, child)| child.id).collect())
    }

    fn index_entry(&self, rm: &RmState, id: AppId) -> Option<IndexEntry> {
        let app = &self.apps[id];
        if !app.runnable || !app.has_unmet_demand() {
            return None;
        }
        let mut sizes = rm.apps.attempt(id).asks.open_sizes().peekable();
        sizes.peek()?;
        let leaf = &self.queues[app.queue];
        let (for_am, may_reserve) = (app.am == Am::Awaited, self.may_reserve_somewhere(rm, app));
        let shape =
            |size| AskShape { for_am, size, may_reserve: may_reserve && self.worth_reserving(rm, leaf, size).is_ok() };
        let shapes = sizes.map(shape).collect();
        let weight = app.weight(self.settings.size_based_weight);
        let rank =
            Schedulable { used: app.used, demand: app.demand, minimum: Resource::ZERO, weight }.rank(rm, leaf.policy);
        let sort_key = AppSortKey { rank, started: app.started, name: name_order(rm.apps[id].sequence), app: id };
        Some(IndexEntry { sort_key, for_am, may_reserve, shapes })
    }

    fn set_index_entry(&mut self, rm: &RmState, id: AppId, new: Option<IndexEntry>) {
        let (leaf, old) = (self.apps[id].queue, self.apps[id].index_entry.take());
        if old != new {
            let waiting = &mut self.queues[leaf].waiting;
            if let Some(old) = &old {
                waiting.sort_keys(old.for_am).remove(&old.sort_key);
            }
            if let Some(new) = &new {
                waiting.sort_keys(new.for_am).insert(new.sort_key);
            }
            let [old, new] =
                [&old, &new].map(|index_entry| index_entry.as_ref().map_or(&[][..], |index_entry| &index_entry.shapes));
            if old != new {
                self.queues.up_from(leaf, |queue| queue.waiting.replace_shapes(old, new));
            }
        }
        self.apps[id].index_entry = new;
        self.reindex_queues(rm, leaf);
    }
}
