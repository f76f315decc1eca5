//! Caches each search that found nothing to place, so that it need not be repeated. Hadoop has no counterpart.
//!
//! Until a queue changes, searching it again under the same limit fails in the same way on any node that is too small
//! for the same asks. The only effect would be higher counts of missed offers. So a skipped search is just counted,
//! and the counts are handed down the tree to the asks before anything reads them. A valid record at root skips a
//! whole heartbeat, and after a change only the path to the changed leaf is searched again.
//!
//! [`QueueTree`](super::tree::QueueTree) keeps the records, and invalidates them as it hands out queues to change.

use yarnscope_pack::Pack;

use super::users::UserLimitScope;
use super::{CapacityScheduler, SchedulingMode};
use crate::per_partition::Empty;
use crate::rm_state::RmState;
use crate::skipping::Skipping;
use crate::{AppId, AttemptId, Calculator, HeartbeatNeed, Node, NodeId, PartitionId, QueueId, RequestKey, Resource};

/// What the search of one queue depended on and what it counted.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct FailedSearch {
    /// False once the queue has changed, or if the search depended on more of the node than its free room.
    pub is_valid: bool,
    /// What the queue's parent allowed it.
    pub limit: Resource,
    /// The room that it keeps from its siblings, if an ask was larger than that.
    pub blocked: Option<Resource>,
    /// The smallest sizes that did not fit. A node that has room for one of them would be used.
    wanted: Vec<Resource>,
    /// The counters that each repeat of the search would raise by one.
    counted_asks: Vec<CountedAsk>,
    /// The children that counted anything.
    counting: Vec<QueueId>,
    /// Skipped searches whose counts have yet to be handed down.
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

    /// Adds a child's record to its parent's.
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
    /// Hands the counts of skipped searches one level down.
    #[inline]
    pub(super) fn flush_counts(&mut self, rm: &mut RmState, id: QueueId) {
        if self.tree.failed_searches(id).values().any(|record| record.skipped > 0) {
            self.hand_down_counts(rm, id);
        }
    }

    fn hand_down_counts(&mut self, rm: &mut RmState, id: QueueId) {
        for partition in self.tree.partitions() {
            let skipped = self.tree.failed_searches(id)[partition].skipped;
            if skipped == 0 {
                continue;
            }
            self.tree.failed_search_mut(id, partition).skipped = 0;
            for at in 0..self.tree.failed_searches(id)[partition].counting.len() {
                let child = self.tree.failed_searches(id)[partition].counting[at];
                let child = self.tree.failed_search_mut(child, partition);
                child.skipped = child.skipped.saturating_add(skipped);
            }
            for counted in &self.tree.failed_searches(id)[partition].counted_asks {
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

    /// What flushing would add to an ask's count of unlabelled misses.
    pub(super) fn unflushed_misses(&self, leaf: QueueId, attempt: AttemptId, key: RequestKey) -> u32 {
        let record = |id| &self.tree.failed_searches(id)[PartitionId::DEFAULT];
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

    /// A blank record for a search of this queue, which the caller stores when the search is done.
    pub(super) fn begin_record(
        &mut self,
        rm: &mut RmState,
        id: QueueId,
        partition: PartitionId,
        is_valid: bool,
    ) -> FailedSearch {
        self.flush_counts(rm, id);
        let mut record = std::mem::take(self.tree.failed_search_mut(id, partition));
        record.wanted.clear();
        record.counted_asks.clear();
        record.counting.clear();
        FailedSearch { is_valid, ..record }
    }

    /// Whether anything is asked for that the partition's nodes could serve, or lend themselves to.
    fn has_demand(&self, rm: &RmState, partition: PartitionId) -> bool {
        let is_asked_for = |partition| !self.tree[QueueId::ROOT].shares[partition].pending.is_zero();
        is_asked_for(partition)
            || (!rm.config.partitions[partition.index()].exclusive && is_asked_for(PartitionId::DEFAULT))
    }

    /// Counts a search on this node as skipped, if it would find nothing. Returns whether it would.
    fn skip_search(&mut self, rm: &RmState, node: &Node) -> bool {
        if !self.has_demand(rm, node.partition) {
            return true;
        }
        let record = self.tree.failed_search_mut(QueueId::ROOT, node.partition);
        let covers = record.covers(self.config.calculator, Some(node));
        record.count_skipped(covers.into());
        covers
    }
}

impl Skipping for CapacityScheduler {
    fn try_skip(&mut self, rm: &mut RmState, id: NodeId) -> bool {
        if self.config.multi_node_placement {
            let node = &rm.cluster[id];
            rm.cluster.partitions[node.partition].reserved.is_empty() && self.skip_search(rm, node)
        } else if let Some(reserved) = rm.cluster.reservation_summary(id) {
            self.renew_in_place(rm, id, reserved)
        } else {
            let node = &rm.cluster[id];
            !self.has_minimum_free(rm, node) || self.skip_search(rm, node)
        }
    }

    /// Zero unless a node's free memory is enough to tell whether root's record covers it.
    fn least_useful_memory(&self, rm: &RmState) -> i64 {
        let record = &self.tree.failed_searches(QueueId::ROOT)[PartitionId::DEFAULT];
        let plain =
            !self.config.multi_node_placement && self.killable_by_node.is_empty() && rm.config.partitions.len() == 1;
        match plain && record.is_valid && self.has_demand(rm, PartitionId::DEFAULT) {
            true => record.wanted.iter().map(|size| size.memory()).min().unwrap_or(i64::MAX),
            false => 0,
        }
    }

    fn count_offers(&mut self, nodes: u32) {
        self.tree.failed_search_mut(QueueId::ROOT, PartitionId::DEFAULT).count_skipped(nodes);
    }

    fn headroom_is_cached(&self, rm: &RmState, app: AppId) -> bool {
        let users = &self.tree[self.apps[app.index()].queue].leaf.users;
        let key = |partition| (partition, SchedulingMode::RespectExclusivity, UserLimitScope::ActiveUsers);
        let partitions = rm.apps.attempt(app).asks.requested_partitions();
        partitions.iter().all(|&partition| users.cached_limit(key(partition)).is_some())
    }

    fn need_threshold(&self, rm: &RmState) -> HeartbeatNeed {
        let is_multi_node = self.config.multi_node_placement;
        let is_quiet = rm.cluster.partitions.iter().all(|(partition, nodes)| {
            let record = &self.tree.failed_searches(QueueId::ROOT)[partition];
            (nodes.node_count == 0 || !self.has_demand(rm, partition) || (record.is_valid && !record.counts()))
                && (!is_multi_node || nodes.reserved.is_empty())
        });
        match (is_quiet, is_multi_node) {
            (true, _) => HeartbeatNeed::Reserved,
            (false, true) => HeartbeatNeed::Full,
            (false, false) => HeartbeatNeed::Open,
        }
    }
}
