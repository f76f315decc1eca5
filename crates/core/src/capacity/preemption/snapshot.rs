//! The monitor's copy of the queues' figures (`cloneQueues`). It is kept between rounds, and only what has changed is
//! copied again.

use yarnscope_pack::{Pack, Packer, Unpacker};

use super::over_share::counts_as_leaf;
use super::temp_queues::TempQueues;
use crate::capacity::tree::QueueTree;
use crate::capacity::users::UserLimitScope;
use crate::capacity::{CapacityScheduler, SchedulingMode};
use crate::config::PreemptionConfig;
use crate::java_order::{HashTable, string_hash};
use crate::rm_state::Context;
use crate::{PartitionId, QueueId, Release};

pub(super) struct QueueSnapshot {
    /// One for each partition, in Hadoop's order.
    pub partitions: Vec<TempQueues>,
    /// The queues that count as leaves, in the order in which they spend the budget.
    pub leaves: Vec<QueueId>,
    /// The `leaves` that are really parents, and may be preempted. Hadoop's round ends at the first.
    pub childless: Vec<QueueId>,
    /// All queues, each parent before its children.
    queues: Vec<QueueId>,
}

impl QueueSnapshot {
    /// Whether the round comes to `leaf` before a childless parent ends it.
    fn reaches(&self, leaf: QueueId) -> bool {
        self.childless.first().is_none_or(|end| self.leaves.iter().take_while(|id| *id != end).any(|&id| id == leaf))
    }
}

/// A cache, and no part of the state: a clone starts without it.
#[derive(Default)]
pub(super) struct LastSnapshot(pub Option<QueueSnapshot>);

impl Clone for LastSnapshot {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl PartialEq for LastSnapshot {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for LastSnapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl Pack for LastSnapshot {
    fn pack(&self, _: &mut Packer) {}

    fn unpack(_: &mut Unpacker) -> Self {
        Self(None)
    }
}

impl CapacityScheduler {
    /// An explaining round takes a whole new snapshot, so the tests that compare it with a plain round check the cache.
    pub(super) fn take_snapshot(&mut self, cx: &mut Context, policy: &PreemptionConfig) -> QueueSnapshot {
        let last = self.monitor.last_snapshot.0.take().filter(|_| !cx.journal.explain);
        let kept = last.zip(self.tree.take_changes());
        let (mut snapshot, changed) =
            kept.unwrap_or_else(|| (self.blank_snapshot(cx), vec![true; self.tree.ids().len()]));
        for &leaf in snapshot.queues.iter().filter(|leaf| changed[leaf.index()]) {
            if self.tree[leaf].leaf.active.is_empty() {
                continue;
            }
            // Even a round that decides nothing refreshes the users, limits and order that Hadoop caches.
            self.restore_removed_users(cx.rm, leaf);
            for temp_queues in &snapshot.partitions {
                self.base_user_limit(
                    cx.rm,
                    leaf,
                    temp_queues.partition,
                    SchedulingMode::RespectExclusivity,
                    UserLimitScope::ActiveUsers,
                );
            }
            let queue = &self.tree[leaf];
            if !queue.leaf.moved.is_empty() && !queue.config.preemption_disabled && snapshot.reaches(leaf) {
                self.reorder_apps(cx, leaf);
            }
        }
        snapshot.partitions.iter_mut().for_each(|temp_queues| temp_queues.update(self, cx.rm, policy, &changed));
        snapshot
    }

    fn blank_snapshot(&self, cx: &Context) -> QueueSnapshot {
        let tree = &self.tree;
        let mut partitions: Vec<_> =
            (1..cx.rm.config.partitions.len()).chain([0]).map(PartitionId::from_index).collect();
        HashTable::holding(partitions.len()).sort(&mut partitions, |&id| string_hash(tree.label(id)));
        let leaves: Vec<_> = leaves_in_java_order(tree, QueueId::ROOT).into_iter().map(|(leaf, _)| leaf).collect();
        let has_fault = cx.rm.config.release >= Release::V3_4;
        let ends_round = |&id: &QueueId| has_fault && !tree[id].is_leaf && !tree[id].config.preemption_disabled;
        QueueSnapshot {
            partitions: partitions.into_iter().map(|partition| TempQueues::new(self, cx.rm, partition)).collect(),
            childless: leaves.iter().copied().filter(ends_round).collect(),
            leaves,
            queues: tree.subtree(QueueId::ROOT),
        }
    }
}

/// The leaves, each with the hash of its path. Hadoop merges hash sets of paths up the tree.
fn leaves_in_java_order(tree: &QueueTree, top: QueueId) -> Vec<(QueueId, i32)> {
    if counts_as_leaf(&tree[top]) {
        return vec![(top, string_hash(&tree[top].path))];
    }
    let mut leaves: Vec<_> = tree[top].children.iter().flat_map(|&child| leaves_in_java_order(tree, child)).collect();
    HashTable::holding(leaves.len()).sort(&mut leaves, |&(_, hash)| hash);
    leaves
}
