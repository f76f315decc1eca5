//! Who waits in each queue, kept in the order of its policy, and what they could use.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::replace;

use super::FairScheduler;
use super::apps::Am;
use super::queues::Queue;
use super::rank::{Rank, Standing};
use super::tree_set::tree_set_order;
use crate::books::Books;
use crate::config::SchedulingPolicy;
use crate::{AppId, Millis, Name, Pack, QueueId, Resource};

/// Holds only runnable applications with asks and unmet demand, and the queues above them.
/// Offering a node to any other has no effect.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Line {
    /// Apart, so that those stopped by `maxAMShare` are passed over all at once.
    for_am: BTreeSet<Ticket>,
    for_tasks: BTreeSet<Ticket>,
    children: BTreeSet<(Rank, Name, QueueId)>,
    /// Of all applications at or below the queue, counted.
    wants: BTreeMap<Want, u32>,
    /// The queue's own rank in its parent's line.
    rank: Option<Rank>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
struct Ticket {
    rank: Rank,
    started: Millis,
    name: (u64, u32),
    app: AppId,
}

/// The part of an ask that says which nodes are worth offering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(super) struct Want {
    pub for_am: bool,
    pub size: Resource,
    pub may_reserve: bool,
}

/// How an application is entered in its leaf's line.
#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct Filing {
    ticket: Ticket,
    for_am: bool,
    starved: bool,
    wants: Vec<Want>,
}

/// Hadoop compares ids as text padded to four digits, so 10000 comes before 9999.
fn name_order(sequence: u32) -> (u64, u32) {
    let digits = sequence.max(1000).ilog10() + 1;
    (u64::from(sequence) * 10_u64.pow(10 - digits), sequence)
}

impl Line {
    pub fn wants(&self) -> impl Iterator<Item = &Want> {
        self.wants.keys()
    }

    pub fn children(&self) -> impl Iterator<Item = QueueId> {
        self.children.iter().map(|&(_, _, child)| child)
    }

    pub fn apps(&self, with_ams: bool) -> impl Iterator<Item = AppId> {
        let mut ams = self.for_am.iter().take_while(move |_| with_ams).peekable();
        let mut tasks = self.for_tasks.iter().peekable();
        std::iter::from_fn(move || {
            let am = ams.next_if(|am| tasks.peek().is_none_or(|task| am < task));
            am.or_else(|| tasks.next()).map(|ticket| ticket.app)
        })
    }

    fn tickets(&mut self, for_am: bool) -> &mut BTreeSet<Ticket> {
        if for_am { &mut self.for_am } else { &mut self.for_tasks }
    }

    fn exchange_wants(&mut self, old: &[Want], new: &[Want]) {
        for &want in new {
            *self.wants.entry(want).or_default() += 1;
        }
        for &want in old {
            if let Entry::Occupied(mut count) = self.wants.entry(want) {
                *count.get_mut() -= 1;
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
    }
}

impl Queue {
    pub fn rank(&self, books: &Books, policy: SchedulingPolicy) -> Rank {
        let (minimum, weight) = (self.settings.min_resources, self.settings.weight);
        Standing { used: self.used, demand: self.demand, minimum, weight }.rank(books, policy)
    }
}

impl FairScheduler {
    /// Brings the application's place, and those of the queues above it, up to date.
    pub(super) fn refile(&mut self, books: &Books, app: AppId) {
        self.file(books, app, self.filing(books, app));
    }

    pub(super) fn unfile(&mut self, books: &Books, app: AppId) {
        self.file(books, app, None);
    }

    pub(super) fn refile_if_starvation_changed(&mut self, books: &Books, id: AppId) {
        let app = &self.apps[id];
        if app.filing.as_ref().is_some_and(|filing| filing.starved != self.is_starved(books, app)) {
            self.refile(books, id);
        }
    }

    pub(super) fn refile_below(&mut self, books: &Books, id: QueueId) {
        let line = &self.queues[id].line;
        let (apps, children): (Vec<_>, Vec<_>) = (line.apps(true).collect(), line.children().collect());
        apps.into_iter().for_each(|app| self.refile(books, app));
        children.into_iter().for_each(|child| self.refile_below(books, child));
    }

    pub(super) fn refile_queues(&mut self, books: &Books, mut id: QueueId) {
        self.useless_room.0 = None;
        while let Some(parent) = self.queues[id].parent {
            let queue = &self.queues[id];
            let rank = (!queue.line.wants.is_empty()).then(|| queue.rank(books, self.queues[parent].policy));
            let before = replace(&mut self.queues[id].line.rank, rank);
            if before != rank {
                let path = self.queues[id].path.clone();
                let siblings = &mut self.queues[parent].line.children;
                if let Some(before) = before {
                    siblings.remove(&(before, path.clone(), id));
                }
                siblings.extend(rank.map(|rank| (rank, path, id)));
            }
            id = parent;
        }
    }

    /// Under `drf`, an idle queue of weight zero ties with every sibling, so that the order depends
    /// on how Hadoop's tree set is built. `None` if the line's own order holds.
    pub(super) fn irregular_order(&self, books: &Books, parent: &Queue) -> Option<Vec<QueueId>> {
        if parent.policy != SchedulingPolicy::Drf || !parent.has_weightless_child {
            return None;
        }
        let children = parent.children.iter().map(|&child| &self.queues[child]);
        let ranked = children.map(|child| (child.rank(books, parent.policy), child));
        let sorted =
            tree_set_order(ranked, |(a, one), (b, other)| a.compare_loosely(b).then(one.path.cmp(&other.path)));
        Some(sorted.into_iter().filter(|(_, child)| child.line.rank.is_some()).map(|(_, child)| child.id).collect())
    }

    fn filing(&self, books: &Books, id: AppId) -> Option<Filing> {
        let app = &self.apps[id];
        if !app.runnable || !app.has_unmet_demand() {
            return None;
        }
        let mut asks = books.apps.attempt(id).outstanding().peekable();
        asks.peek()?;
        let leaf = &self.queues[app.queue];
        let (for_am, starved) = (app.am == Am::Awaited, self.is_starved(books, app));
        let want =
            |size| Want { for_am, size, may_reserve: starved && self.worth_reserving(books, leaf, size).is_ok() };
        let mut wants: Vec<_> = asks.map(|ask| want(ask.size)).collect();
        wants.dedup();
        let weight = app.weight(self.settings.size_based_weight);
        let rank =
            Standing { used: app.used, demand: app.demand, minimum: Resource::ZERO, weight }.rank(books, leaf.policy);
        let ticket = Ticket { rank, started: app.started, name: name_order(books.apps[id].sequence), app: id };
        Some(Filing { ticket, for_am, starved, wants })
    }

    fn file(&mut self, books: &Books, id: AppId, new: Option<Filing>) {
        let (leaf, old) = (self.apps[id].queue, self.apps[id].filing.take());
        if old != new {
            let line = &mut self.queues[leaf].line;
            if let Some(old) = &old {
                line.tickets(old.for_am).remove(&old.ticket);
            }
            if let Some(new) = &new {
                line.tickets(new.for_am).insert(new.ticket);
            }
            let [old, new] = [&old, &new].map(|filing| filing.as_ref().map_or(&[][..], |filing| &filing.wants));
            if old != new {
                self.queues.up_from(leaf, |queue| queue.line.exchange_wants(old, new));
            }
        }
        self.apps[id].filing = new;
        self.refile_queues(books, leaf);
    }
}
