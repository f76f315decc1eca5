//! Warns the AM of a new victim, and kills a victim that is chosen again after its wait
//! (`preemptOrkillSelectedContainerAfterWait`).

use super::selection::{Selector, Victim, in_java_order};
use crate::capacity::CapacityScheduler;
use crate::config::PreemptionConfig;
use crate::rm_state::{Context, RmState};
use crate::{
    Container, ContainerId, ContainerInfo, EndCause, Event, Millis, PartitionId, PreemptionReason, UnreserveCause,
};

impl CapacityScheduler {
    pub(super) fn warn_or_kill(&mut self, cx: &mut Context, policy: &PreemptionConfig, victims: &[Victim]) {
        for by_one_selector in victims.chunk_by(|a, b| a.selector == b.selector) {
            for Victim { container, reason, selector, .. } in in_java_order(cx.rm, by_one_selector) {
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
                cx.rm.container(container.id).is_none() || outlives_kill(cx.rm, container, reason).is_some();
            self.make_killable(cx, container, as_reservation);
        } else if let Some(live) = outlives_kill(cx.rm, container, reason) {
            live.kill_at = None;
            cx.journal.record(Event::Unmarked { container });
            self.preempt_reservation(cx, container);
        } else if cx.rm.container(container.id).is_some() {
            cx.end_container(self, container.id, EndCause::Preempted);
        } else {
            self.preempt_reservation(cx, container);
        }
    }

    /// Marks go by id, so one that a reservation got passes to its container, with no warning to the AM.
    pub(in crate::capacity) fn inherit_mark(&self, rm: &mut RmState, id: ContainerId) {
        if let (Some(marked), Some(policy)) = (self.monitor.marks.get(&id), &self.config.preemption)
            && let Some(container) = rm.container_mut(id)
        {
            container.kill_at = Some(marked.saturating_add(policy.max_wait_before_kill));
        }
    }

    /// Hadoop drops whatever the attempt has reserved on that node under that key, even if this reservation has been
    /// fulfilled since. It then removes the victim from the leaf's borrowers, and leaves the dropped one listed.
    pub(in crate::capacity) fn preempt_reservation(&mut self, cx: &mut Context, victim: ContainerInfo) {
        let alike = |held: &&Container| held.info.id.attempt == victim.id.attempt && held.info.key == victim.key;
        let Some(held) = cx.rm.cluster[victim.node].reservation.as_deref().filter(alike).cloned() else { return };
        if held.info.id != victim.id {
            let stale = &mut self.tree.edit(held.owner.queue).leaf.stale_borrowers;
            stale.retain(|borrower| borrower.info.id != victim.id);
            stale.extend(held.borrows.then_some(held));
            cx.rm.container_mut(victim.id).into_iter().for_each(|live| live.borrows = false);
        }
        cx.drop_reservation(self, victim.node, UnreserveCause::Preempted);
    }

    /// Even a mark that is renewed in every round lapses, so a wait for balancing that is longer
    /// than `lifetime` never ends.
    fn forget_old_marks(&mut self, cx: &mut Context, lifetime: Millis) {
        self.monitor.marks.retain(|&id, &mut marked| {
            let fresh = cx.now - marked <= lifetime;
            if !fresh
                && let Some(container) = cx.rm.container_mut(id)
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
/// container. Hadoop then kills the old reservation, and the live container survives.
fn outlives_kill(rm: &mut RmState, victim: ContainerInfo, reason: PreemptionReason) -> Option<&mut Container> {
    let as_borrower = matches!(reason, PreemptionReason::BorrowedPartition | PreemptionReason::Balancing)
        && rm.cluster[victim.node].partition != PartitionId::DEFAULT;
    let container = rm.container_mut(victim.id)?;
    (as_borrower && container.from_reservation && container.borrows).then_some(container)
}
