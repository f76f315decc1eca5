//! Warning first, and killing later.

use super::selection::{Selector, Victim, in_java_order};
use crate::books::{Books, Context};
use crate::capacity::CapacityScheduler;
use crate::config::PreemptionConfig;
use crate::{
    Container, ContainerId, ContainerInfo, EndCause, Event, Millis, PartitionId, PreemptionReason, UnreserveCause,
};

impl CapacityScheduler {
    pub(super) fn warn_or_kill(&mut self, cx: &mut Context, policy: &PreemptionConfig, victims: &[Victim]) {
        for by_one_selector in victims.chunk_by(|a, b| a.selector == b.selector) {
            for Victim { container, reason, selector, .. } in in_java_order(cx.books, by_one_selector) {
                let wait = wait_before_kill(policy, selector);
                match self.monitor.marks.get(&container.id) {
                    None => {
                        self.monitor.marks.insert(container.id, cx.now);
                        cx.mark_for_preemption(container.id, cx.now.saturating_add(wait), reason);
                    }
                    Some(&marked) if cx.now - marked >= wait => self.kill(cx, container, reason),
                    Some(_) => {}
                }
            }
        }
        self.forget_old_marks(cx, policy.max_wait_before_kill.saturating_mul(2));
    }

    fn kill(&mut self, cx: &mut Context, container: ContainerInfo, reason: PreemptionReason) {
        self.monitor.marks.remove(&container.id);
        if self.config.lazy_preemption {
            let as_reservation =
                cx.books.container(container.id).is_none() || outlives_kill(cx.books, container, reason).is_some();
            self.make_killable(cx, container, as_reservation);
        } else if let Some(live) = outlives_kill(cx.books, container, reason) {
            live.kill_at = None;
            cx.journal.record(Event::Unmarked { container });
        } else {
            cx.end_container(self, container.id, EndCause::Preempted);
            self.preempt_reservation(cx, container);
        }
    }

    /// Marks go by id, so one that a reservation got passes to its container, with no warning to the AM.
    pub(in crate::capacity) fn inherit_mark(&self, books: &mut Books, id: ContainerId) {
        if let (Some(marked), Some(policy)) = (self.monitor.marks.get(&id), &self.config.preemption)
            && let Some(container) = books.container_mut(id)
        {
            container.kill_at = Some(marked.saturating_add(policy.max_wait_before_kill));
        }
    }

    /// Does nothing unless this is still its node's reservation.
    pub(in crate::capacity) fn preempt_reservation(&mut self, cx: &mut Context, reservation: ContainerInfo) {
        if cx.books.cluster[reservation.node].reservation.as_ref().is_some_and(|held| held.info.id == reservation.id) {
            cx.drop_reservation(self, reservation.node, UnreserveCause::Preempted);
        }
    }

    /// Even a mark that is renewed in every round lapses, so a wait for balancing that is longer
    /// than `lifetime` never ends.
    fn forget_old_marks(&mut self, cx: &mut Context, lifetime: Millis) {
        self.monitor.marks.retain(|&id, &mut marked| {
            let fresh = cx.now - marked <= lifetime;
            if !fresh
                && let Some(container) = cx.books.container_mut(id)
                && container.kill_at.take().is_some()
            {
                cx.journal.record(Event::Unmarked { container: container.info });
            }
            fresh
        });
    }
}

fn wait_before_kill(policy: &PreemptionConfig, selector: Selector) -> Millis {
    match policy.balance_after_satisfied {
        Some(wait) if wait > 0 && selector == Selector::Balancing => wait,
        _ => policy.max_wait_before_kill,
    }
}

/// A leaf's list of borrowers keeps the reservation that a container came from, and never the
/// container. Killing that does nothing.
fn outlives_kill(books: &mut Books, victim: ContainerInfo, reason: PreemptionReason) -> Option<&mut Container> {
    let as_borrower = matches!(reason, PreemptionReason::BorrowedPartition | PreemptionReason::Balancing)
        && books.cluster[victim.node].partition != PartitionId::DEFAULT;
    let container = books.container_mut(victim.id)?;
    (as_borrower && container.from_reservation && container.borrows).then_some(container)
}
