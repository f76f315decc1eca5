//! Remembers that a search found nothing to place, so that the next need not be made.
//!
//! Until the books of a queue change, another search of it under the same limit would take the same
//! course on any node that has no more use to the asks than the last had. All that it would leave
//! behind is a higher count of offers, and those are handed down the tree in bulk before anything
//! reads them. So a lull at root stands in for a whole heartbeat, and after a change only the way
//! to the changed leaf is searched again.

use super::CapacityScheduler;
use crate::per_partition::Empty;
use crate::rm_state::RmState;
use crate::{AttemptId, Calculator, HeartbeatNeed, Node, NodeId, Pack, PartitionId, QueueId, RequestKey, Resource};

/// What the search of one queue depended on and what it counted.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct FailedSearch {
    /// False once the books have changed, or if the search turned on more than free room.
    pub is_valid: bool,
    /// What the queue's parent allowed it.
    pub limit: Resource,
    /// The room that it keeps from its siblings, if an ask was larger than that.
    pub blocked: Option<Resource>,
    /// A node that holds one of these would be used.
    wanted: Vec<Resource>,
    counted_asks: Vec<CountedAsk>,
    /// The children that counted anything.
    counting: Vec<QueueId>,
    /// Searches whose counts have yet to be handed down.
    skipped: u32,
}

impl Empty for FailedSearch {
    const EMPTY: &'static Self = &Self {
        is_valid: false,
        limit: Resource::ZERO,
        blocked: None,
        wanted: Vec::new(),
        counted_asks: Vec::new(),
        counting: Vec::new(),
        skipped: 0,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) struct CountedAsk {
    pub attempt: AttemptId,
    pub key: RequestKey,
    pub counter: Counter,
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) enum Counter {
    Offers,
    UnlabelledMisses,
}

impl FailedSearch {
    pub fn count(&mut self, counted: CountedAsk) {
        if self.is_valid {
            self.counted_asks.push(counted);
        }
    }

    pub fn want(&mut self, size: Resource) {
        if self.is_valid && !self.wanted.iter().any(|smaller| smaller.fits_in(size)) {
            self.wanted.retain(|larger| !size.fits_in(*larger));
            self.wanted.push(size);
        }
    }

    /// Takes in the search of a child.
    pub fn include(&mut self, id: QueueId, child: &Self) {
        self.is_valid &= child.is_valid;
        if self.is_valid && child.counts() {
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
        self.is_valid && (!self.counts() || node.is_some_and(useless))
    }

    /// Stands in for a search that it covers.
    #[inline]
    pub fn absorb(&mut self, calculator: Calculator, node: Option<&Node>) -> bool {
        let absorbs = self.covers(calculator, node);
        self.count_skipped(absorbs.into());
        absorbs
    }

    #[inline]
    pub fn count_skipped(&mut self, searches: u32) {
        if self.counts() {
            self.skipped = self.skipped.saturating_add(searches);
        }
    }

    fn counts(&self) -> bool {
        !(self.counted_asks.is_empty() && self.counting.is_empty())
    }
}

impl CapacityScheduler {
    /// Called on every change in a leaf that a search or the preemption monitor could notice.
    pub(super) fn end_lulls(&mut self, leaf: QueueId) {
        self.tree.note_change(leaf);
    }

    pub(super) fn end_all_lulls(&mut self) {
        self.tree
            .ids()
            .for_each(|id| self.tree[id].failed_searches.values_mut().for_each(|record| record.is_valid = false));
    }

    /// Hands the counts of absorbed searches one level down.
    #[inline]
    pub(super) fn flush_counts(&mut self, rm: &mut RmState, id: QueueId) {
        if self.tree[id].failed_searches.values().any(|record| record.skipped > 0) {
            self.hand_down_counts(rm, id);
        }
    }

    fn hand_down_counts(&mut self, rm: &mut RmState, id: QueueId) {
        for partition in self.tree.partitions() {
            let skipped = self.tree[id].failed_searches[partition].skipped;
            if skipped == 0 {
                continue;
            }
            self.tree[id].failed_searches[partition].skipped = 0;
            for at in 0..self.tree[id].failed_searches[partition].counting.len() {
                let child = self.tree[id].failed_searches[partition].counting[at];
                let child = &mut self.tree[child].failed_searches[partition];
                child.skipped = child.skipped.saturating_add(skipped);
            }
            for counted in &self.tree[id].failed_searches[partition].counted_asks {
                if rm.apps.current(counted.attempt).is_some() {
                    let row = rm.apps.attempt_mut(counted.attempt.app).asks.row_mut(counted.key);
                    let counter = match counted.counter {
                        Counter::Offers => &mut row.offers,
                        Counter::UnlabelledMisses => &mut row.unlabelled_misses,
                    };
                    *counter = counter.saturating_add(skipped);
                }
            }
        }
    }

    /// Brings the counts of a leaf's asks up to date.
    pub(super) fn flush_counts_down_to(&mut self, rm: &mut RmState, id: QueueId) {
        if let Some(parent) = self.tree[id].parent {
            self.flush_counts_down_to(rm, parent);
        }
        self.flush_counts(rm, id);
    }

    /// What settling would add to an ask's count of unlabelled misses.
    pub(super) fn unflushed_misses(&self, leaf: QueueId, attempt: AttemptId, key: RequestKey) -> u32 {
        let record = |id| &self.tree[id].failed_searches[PartitionId::DEFAULT];
        let (mut id, mut misses) = (leaf, 0_u32);
        let mut counted =
            record(leaf).counted_asks.contains(&CountedAsk { attempt, key, counter: Counter::UnlabelledMisses });
        while counted {
            misses = misses.saturating_add(record(id).skipped);
            let Some(parent) = self.tree[id].parent else { break };
            (counted, id) = (record(parent).counting.contains(&id), parent);
        }
        misses
    }

    /// A blank record for a search of this queue, to be put back in its place.
    pub(super) fn begin_record(
        &mut self,
        rm: &mut RmState,
        id: QueueId,
        partition: PartitionId,
        is_valid: bool,
    ) -> FailedSearch {
        self.flush_counts(rm, id);
        let mut record = std::mem::take(&mut self.tree[id].failed_searches[partition]);
        record.wanted.clear();
        record.counted_asks.clear();
        record.counting.clear();
        FailedSearch { is_valid, ..record }
    }

    fn has_demand(&self, partition: PartitionId) -> bool {
        let root = &self.tree[QueueId::ROOT].shares;
        !(root[partition].pending.is_zero() && root[PartitionId::DEFAULT].pending.is_zero())
    }

    /// Stands in for a search on this node, if that would come to nothing.
    fn skip_search(&mut self, node: &Node) -> bool {
        !self.has_demand(node.partition)
            || self.tree[QueueId::ROOT].failed_searches[node.partition].absorb(self.config.calculator, Some(node))
    }

    pub(super) fn absorb(&mut self, rm: &mut RmState, id: NodeId) -> bool {
        if self.config.multi_node_placement {
            let node = &rm.cluster[id];
            rm.cluster.partitions[node.partition].reserved.is_empty() && self.skip_search(node)
        } else if let Some(reserved) = rm.cluster.reservation_summary(id) {
            self.renew_in_place(rm, id, reserved)
        } else {
            let node = &rm.cluster[id];
            !self.has_minimum_free(rm, node) || self.skip_search(node)
        }
    }

    /// Zero where free memory alone does not tell that root's lull stands in for a search.
    pub(super) fn least_wanted_memory(&self, rm: &RmState) -> i64 {
        let record = &self.tree[QueueId::ROOT].failed_searches[PartitionId::DEFAULT];
        let plain =
            !self.config.multi_node_placement && self.killable_by_node.is_empty() && rm.config.partitions.len() == 1;
        match plain && record.is_valid && self.has_demand(PartitionId::DEFAULT) {
            true => record.wanted.iter().map(|size| size.memory()).min().unwrap_or(i64::MAX),
            false => 0,
        }
    }

    pub(super) fn least_need(&self, rm: &RmState) -> HeartbeatNeed {
        let needs = rm.cluster.partitions.iter().map(|(partition, nodes)| {
            let record = &self.tree[QueueId::ROOT].failed_searches[partition];
            let quiet = nodes.node_count == 0 || !self.has_demand(partition) || (record.is_valid && !record.counts());
            match self.config.multi_node_placement {
                true if !(quiet && nodes.reserved.is_empty()) => HeartbeatNeed::Full,
                false if !quiet => HeartbeatNeed::Open,
                _ => HeartbeatNeed::Reserved,
            }
        });
        needs.min().unwrap_or(HeartbeatNeed::Reserved)
    }
}
