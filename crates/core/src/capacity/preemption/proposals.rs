//! Two evictions of AMs that were proposed in YARN-2022 and are in no release.

use super::Round;
use super::selection::{Selection, Selector};
use crate::behaviour::{AmShareAfterPreemption, UserLimitAfterShrink};
use crate::books::Books;
use crate::capacity::Mode;
use crate::capacity::users::Among;
use crate::container::Owner;
use crate::{AppId, Container, PartitionId, PreemptionReason, QueueId, Resource};

impl Round<'_, '_> {
    /// A leaf that is being cut back also loses the AMs that its guarantee alone would not have admitted.
    pub(super) fn select_excess_ams(&mut self) {
        let books = &*self.cx.books;
        if books.config.behaviour.am_share_after_preemption == AmShareAfterPreemption::Floor {
            return;
        }
        for standings in &self.survey.partitions {
            for leaf in standings.debtors() {
                let queue = &self.scheduler.tree[leaf.id];
                let fraction = queue.shares[standings.partition].am_fraction();
                let share =
                    self.cluster.calculator.scale_up(leaf.guarantee, fraction.into(), books.config.minimum_allocation);
                let ams = running_ams(books, &queue.leaf.active, standings.partition);
                evict(&mut self.selection, &ams, PreemptionReason::AmShare, |held| self.cluster.greater(held, share));
            }
        }
    }

    /// A user whose AMs alone exceed the user limit can never start a task, and so never finishes.
    /// A user who is above it with tasks is left alone, because those end by themselves.
    pub(super) fn select_wedged_ams(&mut self) {
        let books = &*self.cx.books;
        if books.config.behaviour.user_limit_after_shrink == UserLimitAfterShrink::Skip {
            return;
        }
        for leaf in self.scheduler.tree.subtree(QueueId::ROOT) {
            for partition in (0..books.config.partitions.len()).map(PartitionId::from_index) {
                let queue = &self.scheduler.tree[leaf];
                if queue.config.preemption_disabled || queue.shares[partition].pending.is_zero() {
                    continue;
                }
                let mut ams = running_ams(books, &queue.leaf.active, partition);
                ams.sort_by_cached_key(|am| am.owner.user.0);
                for ams in ams.chunk_by(|a, b| a.owner == b.owner) {
                    let asks =
                        |am: &&Container| !books.apps.attempt(am.info.id.app()).usage[partition].pending.is_zero();
                    if ams.iter().any(asks) {
                        let owner = Owner { queue: leaf, user: ams[0].owner.user };
                        let limit = self.scheduler.user_limit(books, owner, partition, Mode::Own, Among::ActiveUsers);
                        let wedged = |held| self.cluster.greater(held, limit);
                        evict(&mut self.selection, ams, PreemptionReason::UserLimitRepair, wedged);
                    }
                }
            }
        }
    }
}

/// In scheduling order.
fn running_ams<'a>(books: &'a Books, apps: &[AppId], partition: PartitionId) -> Vec<&'a Container> {
    let ams = apps.iter().filter_map(|&app| books.container(books.apps.attempt(app).am_container?));
    ams.filter(|am| books.cluster[am.info.node].partition == partition).collect()
}

/// Chooses AMs from the back while those left are too many. The first always stays, as it is always admitted.
fn evict(selection: &mut Selection, ams: &[&Container], reason: PreemptionReason, too_many: impl Fn(Resource) -> bool) {
    selection.selector = Selector::Proposal;
    let staying: Vec<_> = ams.iter().filter(|am| selection.is_candidate(am)).collect();
    let mut held = staying.iter().map(|am| am.info.size).sum();
    for am in staying.into_iter().skip(1).rev() {
        if too_many(held) && selection.buy(am, reason) {
            held -= am.info.size;
        }
    }
}
