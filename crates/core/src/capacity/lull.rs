//! Remembers that a heartbeat found nothing to place, so that the next need not search again.
//!
//! Until the books change, another search would take the same course on any node that has no more
//! use to the asks than the last had. All that it would leave behind is a higher count of offers,
//! and those are added in bulk before anything reads them.

use super::CapacityScheduler;
use crate::books::Books;
use crate::{AttemptId, Attention, Node, NodeId, PartitionId, QueueId, RequestKey, Resource};

/// What a search depended on and what it counted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Lull {
    /// False once the books have changed, or if the search turned on more than free room.
    pub holds: bool,
    /// A node that holds one of these would be used.
    wanted: Vec<Resource>,
    tallies: Vec<Tally>,
    /// Heartbeats whose tallies have yet to be added.
    absorbed: u32,
    /// Whether the search changed what a leaf remembers of its limit.
    pub moved_a_limit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tally {
    pub attempt: AttemptId,
    pub key: RequestKey,
    pub counter: Counter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Counter {
    Offers,
    UnlabelledMisses,
}

impl Lull {
    pub fn count(&mut self, tally: Tally) {
        if self.holds {
            self.tallies.push(tally);
        }
    }

    pub fn want(&mut self, size: Resource) {
        if self.holds && !self.wanted.iter().any(|smaller| smaller.fits_in(size)) {
            self.wanted.retain(|larger| !size.fits_in(*larger));
            self.wanted.push(size);
        }
    }

    fn settle(&mut self, books: &mut Books) {
        let absorbed = std::mem::take(&mut self.absorbed);
        for tally in self.tallies.iter().filter(|_| absorbed > 0) {
            if books.apps.current(tally.attempt).is_some() {
                let row = books.apps.attempt_mut(tally.attempt.app).asks.row_mut(tally.key);
                let counter = match tally.counter {
                    Counter::Offers => &mut row.offers,
                    Counter::UnlabelledMisses => &mut row.unlabelled_misses,
                };
                *counter = counter.saturating_add(absorbed);
            }
        }
    }
}

impl CapacityScheduler {
    /// Called on every change that a search could notice.
    pub(super) fn end_lulls(&mut self) {
        self.lulls.iter_mut().for_each(|lull| lull.holds = false);
    }

    pub(super) fn settle_lulls(&mut self, books: &mut Books) {
        self.lulls.iter_mut().for_each(|lull| lull.settle(books));
    }

    /// A blank record for a search in this partition, to be handed to [`Self::keep_lull`].
    pub(super) fn begin_lull(&mut self, books: &mut Books, partition: PartitionId, holds: bool) -> Lull {
        self.settle_lulls(books);
        let mut lull = std::mem::take(&mut self.lulls[partition.index()]);
        lull.wanted.clear();
        lull.tallies.clear();
        Lull { holds, moved_a_limit: false, ..lull }
    }

    pub(super) fn keep_lull(&mut self, partition: PartitionId, lull: Lull) {
        // Searches in other partitions would move the limit back.
        if lull.moved_a_limit {
            self.end_lulls();
        }
        self.lulls[partition.index()] = lull;
    }

    fn has_demand(&self, partition: PartitionId) -> bool {
        let root = &self.tree[QueueId::ROOT].shares;
        !(root[partition].pending.is_zero() && root[PartitionId::DEFAULT].pending.is_zero())
    }

    /// Stands in for a search on this node, if that would come to nothing.
    pub(super) fn absorb_search(&mut self, node: &Node) -> bool {
        if !self.has_demand(node.partition) {
            return true;
        }
        let (calculator, lull) = (self.config.calculator, &mut self.lulls[node.partition.index()]);
        let useless =
            || node.killable.is_zero() && !lull.wanted.iter().any(|&size| calculator.holds_one(node.free(), size));
        let absorbed = lull.holds && (lull.tallies.is_empty() || useless());
        if absorbed && !lull.tallies.is_empty() {
            lull.absorbed = lull.absorbed.saturating_add(1);
        }
        absorbed
    }

    pub(super) fn absorb(&mut self, books: &mut Books, id: NodeId) -> bool {
        let node = &books.cluster[id];
        if self.config.multi_node_placement {
            books.cluster.partitions[node.partition].reserved.is_empty() && self.absorb_search(node)
        } else if node.reservation.is_some() {
            self.renew_in_place(books, id)
        } else {
            !self.has_a_step_free(books, node) || self.absorb_search(node)
        }
    }

    pub(super) fn least_attention(&self, books: &Books) -> Attention {
        let needs = self.lulls.iter().enumerate().map(|(index, lull)| {
            let partition = PartitionId::from_index(index);
            let nodes = &books.cluster.partitions[partition];
            let quiet = nodes.node_count == 0 || !self.has_demand(partition) || (lull.holds && lull.tallies.is_empty());
            match self.config.multi_node_placement {
                true if !(quiet && nodes.reserved.is_empty()) => Attention::Full,
                false if !quiet => Attention::Open,
                _ => Attention::Reserved,
            }
        });
        needs.min().unwrap_or(Attention::Reserved)
    }
}
