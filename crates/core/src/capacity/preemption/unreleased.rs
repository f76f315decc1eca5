//! Two evictions of AMs that were proposed in YARN-2022 and are in no release.

use super::Round;
use super::selection::{Selection, Selector};
use crate::behaviour::{AmShareAfterPreemption, UserLimitAfterShrink};
use crate::capacity::SchedulingMode;
use crate::capacity::users::UserLimitScope;
use crate::container::Owner;
use crate::rm_state::RmState;
use crate::{AppId, Container, PartitionId, PreemptionReason, QueueId, Resource};

impl Round<'_, '_> {
    /// A leaf that is being cut back also loses the AMs that its guarantee alone would not have admitted.
    pub(super) fn select_excess_ams(&mut self) {
        let rm = &*self.cx.rm;
        if rm.config.behaviour.am_share_after_preemption == AmShareAfterPreemption::Floor {
            return;
        }
        for temp_queues in &self.snapshot.partitions {
            for leaf in temp_queues.to_preempt_from() {
                let queue = &self.scheduler.tree[leaf.id];
                let fraction = queue.shares[temp_queues.partition].am_fraction();
                let share =
                    self.cluster.calculator.scale_up(leaf.guarantee, fraction.into(), rm.config.minimum_allocation);
                let ams = running_ams(rm, &queue.leaf.active, temp_queues.partition);
                evict(&mut self.selection, &ams, PreemptionReason::AmShare, |held| self.cluster.greater(held, share));
            }
        }
    }

    /// A user whose AMs alone exceed the user limit can never start a task, and so never finishes.
    /// A user who is above it with tasks is left alone, because those end by themselves.
    pub(super) fn select_deadlocked_ams(&mut self) {
        let rm = &*self.cx.rm;
        if rm.config.behaviour.user_limit_after_shrink == UserLimitAfterShrink::Skip {
            return;
        }
        for leaf in self.scheduler.tree.subtree(QueueId::ROOT) {
            for partition in (0..rm.config.partitions.len()).map(PartitionId::from_index) {
                let queue = &self.scheduler.tree[leaf];
                if queue.config.preemption_disabled || queue.shares[partition].pending.is_zero() {
                    continue;
                }
                let mut ams = running_ams(rm, &queue.leaf.active, partition);
                ams.sort_by_cached_key(|am| am.owner.user.0);
                for ams in ams.chunk_by(|a, b| a.owner == b.owner) {
                    let asks = |am: &&Container| !rm.apps.attempt(am.info.id.app()).usage[partition].pending.is_zero();
                    if ams.iter().any(asks) {
                        let owner = Owner { queue: leaf, user: ams[0].owner.user };
                        let limit = self.scheduler.user_limit(
                            rm,
                            owner,
                            partition,
                            SchedulingMode::RespectExclusivity,
                            UserLimitScope::ActiveUsers,
                        );
                        let over_limit = |held| self.cluster.greater(held, limit);
                        evict(&mut self.selection, ams, PreemptionReason::UserLimitRepair, over_limit);
                    }
                }
            }
        }
    }
}

/// The AM containers in this partition, in scheduling order.
fn running_ams<'a>(rm: &'a RmState, apps: &[AppId], partition: PartitionId) -> Vec<&'a Container> {
    let ams = apps.iter().filter_map(|&app| rm.container(rm.apps.attempt(app).am_container?));
    ams.filter(|am| rm.cluster[am.info.node].partition == partition).collect()
}

/// Chooses AMs from the back while those left are too many. The first always stays, as it is always admitted.
fn evict(selection: &mut Selection, ams: &[&Container], reason: PreemptionReason, too_many: impl Fn(Resource) -> bool) {
    selection.selector = Selector::UnreleasedEviction;
    let staying: Vec<_> = ams.iter().filter(|am| selection.is_candidate(am)).collect();
    let mut held = staying.iter().map(|am| am.info.size).sum();
    for am in staying.into_iter().skip(1).rev() {
        if too_many(held) && selection.add_within_budget(am, reason) {
            held -= am.info.size;
        }
    }
}
