//! The monitor's copy of the queues' figures. It is kept between rounds, and only what has changed is copied again.

use super::over_share::passes_for_leaf;
use super::standings::Standings;
use crate::books::Context;
use crate::capacity::tree::QueueTree;
use crate::capacity::users::Among;
use crate::capacity::{CapacityScheduler, Mode};
use crate::config::PreemptionConfig;
use crate::java_order::{HashTable, string_hash};
use crate::{Pack, Packer, PartitionId, QueueId, Unpacker};

pub(super) struct Survey {
    /// In Hadoop's order.
    pub partitions: Vec<Standings>,
    /// All that pass for leaves, in the order in which they spend the budget.
    pub leaves: Vec<QueueId>,
    /// Those among them that are parents, and may be preempted. Hadoop's round ends at the first.
    pub childless: Vec<QueueId>,
    /// Each parent before its children.
    queues: Vec<QueueId>,
}

impl Survey {
    /// Whether the round comes to `leaf` before a childless parent ends it.
    fn reaches(&self, leaf: QueueId) -> bool {
        self.childless.first().is_none_or(|end| self.leaves.iter().take_while(|id| *id != end).any(|&id| id == leaf))
    }
}

/// No part of the state: a copy starts without it, and surveys afresh.
#[derive(Default)]
pub(super) struct LastSurvey(pub Option<Survey>);

impl Clone for LastSurvey {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl PartialEq for LastSurvey {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for LastSurvey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

impl Pack for LastSurvey {
    fn pack(&self, _: &mut Packer) {}

    fn unpack(_: &mut Unpacker) -> Self {
        Self(None)
    }
}

impl CapacityScheduler {
    /// Called on every change to the tree, its settings or the cluster's size.
    pub(in crate::capacity) fn queues_reshaped(&mut self) {
        self.end_all_lulls();
        self.monitor.last_survey.0 = None;
    }

    /// A round that explains itself starts afresh, so the tests that compare the two kinds check what is kept.
    pub(super) fn survey(&mut self, cx: &mut Context, policy: &PreemptionConfig) -> Survey {
        let mut changed = self.tree.take_changes();
        let mut survey = self.monitor.last_survey.0.take().filter(|_| !cx.journal.explain).unwrap_or_else(|| {
            changed.fill(true);
            self.blank_survey(cx)
        });
        for &leaf in survey.queues.iter().filter(|leaf| changed[leaf.index()]) {
            if self.tree[leaf].leaf.active.is_empty() {
                continue;
            }
            // Even a round that decides nothing refreshes the users, limits and order that Hadoop caches.
            self.recall_forgotten_users(cx.books, leaf);
            for standings in &survey.partitions {
                self.base_user_limit(cx.books, leaf, standings.partition, Mode::Own, Among::ActiveUsers);
            }
            let queue = &self.tree[leaf];
            if !queue.leaf.moved.is_empty() && !queue.config.preemption_disabled && survey.reaches(leaf) {
                self.reorder_apps(cx, leaf);
            }
        }
        survey.partitions.iter_mut().for_each(|standings| standings.update(self, cx.books, policy, &changed));
        survey
    }

    fn blank_survey(&self, cx: &Context) -> Survey {
        let tree = &self.tree;
        let mut partitions: Vec<_> =
            (1..cx.books.config.partitions.len()).chain([0]).map(PartitionId::from_index).collect();
        HashTable::holding(partitions.len()).sort(&mut partitions, |&id| string_hash(tree.label(id)));
        let leaves: Vec<_> = leaves_in_java_order(tree, QueueId::ROOT).into_iter().map(|(leaf, _)| leaf).collect();
        let stumbles = |&id: &QueueId| !tree[id].is_leaf && !tree[id].config.preemption_disabled;
        Survey {
            partitions: partitions.into_iter().map(|partition| Standings::new(self, cx.books, partition)).collect(),
            childless: leaves.iter().copied().filter(stumbles).collect(),
            leaves,
            queues: tree.subtree(QueueId::ROOT),
        }
    }
}

/// Each with the hash of its path. Hadoop merges hash sets of paths up the tree.
fn leaves_in_java_order(tree: &QueueTree, top: QueueId) -> Vec<(QueueId, i32)> {
    if passes_for_leaf(&tree[top]) {
        return vec![(top, string_hash(&tree[top].path))];
    }
    let mut leaves: Vec<_> = tree[top].children.iter().flat_map(|&child| leaves_in_java_order(tree, child)).collect();
    HashTable::holding(leaves.len()).sort(&mut leaves, |&(_, hash)| hash);
    leaves
}
