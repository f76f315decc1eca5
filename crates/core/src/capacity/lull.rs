//! Remembers that a search found nothing to place, so that the next need not be made.
//!
//! Until the books of a queue change, another search of it under the same limit would take the same
//! course on any node that has no more use to the asks than the last had. All that it would leave
//! behind is a higher count of offers, and those are handed down the tree in bulk before anything
//! reads them. So a lull at root stands in for a whole heartbeat, and after a change only the way
//! to the changed leaf is searched again.

use super::CapacityScheduler;
use crate::books::Books;
use crate::per_partition::Empty;
use crate::{AttemptId, Attention, Calculator, Node, NodeId, Pack, PartitionId, QueueId, RequestKey, Resource};

/// What the search of one queue depended on and what it counted.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Lull {
    /// False once the books have changed, or if the search turned on more than free room.
    pub holds: bool,
    /// What the queue's parent allowed it.
    pub limit: Resource,
    /// The room that it keeps from its siblings, if an ask was larger than that.
    pub blocked: Option<Resource>,
    /// A node that holds one of these would be used.
    wanted: Vec<Resource>,
    tallies: Vec<Tally>,
    /// The children that counted anything.
    counting: Vec<QueueId>,
    /// Searches whose counts have yet to be handed down.
    absorbed: u32,
}

impl Empty for Lull {
    const EMPTY: &'static Self = &Self {
        holds: false,
        limit: Resource::ZERO,
        blocked: None,
        wanted: Vec::new(),
        tallies: Vec::new(),
        counting: Vec::new(),
        absorbed: 0,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) struct Tally {
    pub attempt: AttemptId,
    pub key: RequestKey,
    pub counter: Counter,
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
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

    /// Takes in the search of a child.
    pub fn include(&mut self, id: QueueId, child: &Self) {
        self.holds &= child.holds;
        if self.holds && child.counts() {
            self.counting.push(id);
            child.wanted.iter().for_each(|&size| self.want(size));
        }
    }

    /// Whether another search would take the same course. `None` is for all the partition's nodes.
    #[inline]
    pub fn covers(&self, calculator: Calculator, node: Option<&Node>) -> bool {
        let useless = |node: &Node| {
            node.killable.is_zero() && !self.wanted.iter().any(|&size| calculator.holds_one(node.free(), size))
        };
        self.holds && (!self.counts() || node.is_some_and(useless))
    }

    /// Stands in for a search that it covers.
    #[inline]
    pub fn absorb(&mut self, calculator: Calculator, node: Option<&Node>) -> bool {
        let absorbs = self.covers(calculator, node);
        self.stand_in_for(absorbs.into());
        absorbs
    }

    #[inline]
    pub fn stand_in_for(&mut self, searches: u32) {
        if self.counts() {
            self.absorbed = self.absorbed.saturating_add(searches);
        }
    }

    fn counts(&self) -> bool {
        !(self.tallies.is_empty() && self.counting.is_empty())
    }
}

impl CapacityScheduler {
    /// Called on every change in a leaf that a search or the preemption monitor could notice.
    pub(super) fn end_lulls(&mut self, leaf: QueueId) {
        self.tree.note_change(leaf);
    }

    pub(super) fn end_all_lulls(&mut self) {
        self.tree.ids().for_each(|id| self.tree[id].lulls.values_mut().for_each(|lull| lull.holds = false));
    }

    /// Hands the counts of absorbed searches one level down.
    #[inline]
    pub(super) fn settle_lulls(&mut self, books: &mut Books, id: QueueId) {
        if self.tree[id].lulls.values().any(|lull| lull.absorbed > 0) {
            self.hand_down_counts(books, id);
        }
    }

    fn hand_down_counts(&mut self, books: &mut Books, id: QueueId) {
        for partition in self.tree.partitions() {
            let absorbed = self.tree[id].lulls[partition].absorbed;
            if absorbed == 0 {
                continue;
            }
            self.tree[id].lulls[partition].absorbed = 0;
            for at in 0..self.tree[id].lulls[partition].counting.len() {
                let child = self.tree[id].lulls[partition].counting[at];
                let child = &mut self.tree[child].lulls[partition];
                child.absorbed = child.absorbed.saturating_add(absorbed);
            }
            for tally in &self.tree[id].lulls[partition].tallies {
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

    /// Brings the counts of a leaf's asks up to date.
    pub(super) fn settle_down_to(&mut self, books: &mut Books, id: QueueId) {
        if let Some(parent) = self.tree[id].parent {
            self.settle_down_to(books, parent);
        }
        self.settle_lulls(books, id);
    }

    /// What settling would add to an ask's count of unlabelled misses.
    pub(super) fn unsettled_misses(&self, leaf: QueueId, attempt: AttemptId, key: RequestKey) -> u32 {
        let lull = |id| &self.tree[id].lulls[PartitionId::DEFAULT];
        let (mut id, mut misses) = (leaf, 0_u32);
        let mut counted = lull(leaf).tallies.contains(&Tally { attempt, key, counter: Counter::UnlabelledMisses });
        while counted {
            misses = misses.saturating_add(lull(id).absorbed);
            let Some(parent) = self.tree[id].parent else { break };
            (counted, id) = (lull(parent).counting.contains(&id), parent);
        }
        misses
    }

    /// A blank record for a search of this queue, to be put back in its place.
    pub(super) fn begin_lull(&mut self, books: &mut Books, id: QueueId, partition: PartitionId, holds: bool) -> Lull {
        self.settle_lulls(books, id);
        let mut lull = std::mem::take(&mut self.tree[id].lulls[partition]);
        lull.wanted.clear();
        lull.tallies.clear();
        lull.counting.clear();
        Lull { holds, ..lull }
    }

    fn has_demand(&self, partition: PartitionId) -> bool {
        let root = &self.tree[QueueId::ROOT].shares;
        !(root[partition].pending.is_zero() && root[PartitionId::DEFAULT].pending.is_zero())
    }

    /// Stands in for a search on this node, if that would come to nothing.
    fn absorb_search(&mut self, node: &Node) -> bool {
        !self.has_demand(node.partition)
            || self.tree[QueueId::ROOT].lulls[node.partition].absorb(self.config.calculator, Some(node))
    }

    pub(super) fn absorb(&mut self, books: &mut Books, id: NodeId) -> bool {
        if self.config.multi_node_placement {
            let node = &books.cluster[id];
            books.cluster.partitions[node.partition].reserved.is_empty() && self.absorb_search(node)
        } else if let Some(claim) = books.cluster.claim(id) {
            self.renew_in_place(books, id, claim)
        } else {
            let node = &books.cluster[id];
            !self.has_a_step_free(books, node) || self.absorb_search(node)
        }
    }

    /// Zero where free memory alone does not tell that root's lull stands in for a search.
    pub(super) fn least_wanted_memory(&self, books: &Books) -> i64 {
        let lull = &self.tree[QueueId::ROOT].lulls[PartitionId::DEFAULT];
        let plain =
            !self.config.multi_node_placement && self.killable_by_node.is_empty() && books.config.partitions.len() == 1;
        match plain && lull.holds && self.has_demand(PartitionId::DEFAULT) {
            true => lull.wanted.iter().map(|size| size.memory()).min().unwrap_or(i64::MAX),
            false => 0,
        }
    }

    pub(super) fn least_attention(&self, books: &Books) -> Attention {
        let needs = books.cluster.partitions.iter().map(|(partition, nodes)| {
            let lull = &self.tree[QueueId::ROOT].lulls[partition];
            let quiet = nodes.node_count == 0 || !self.has_demand(partition) || (lull.holds && !lull.counts());
            match self.config.multi_node_placement {
                true if !(quiet && nodes.reserved.is_empty()) => Attention::Full,
                false if !quiet => Attention::Open,
                _ => Attention::Reserved,
            }
        });
        needs.min().unwrap_or(Attention::Reserved)
    }
}
