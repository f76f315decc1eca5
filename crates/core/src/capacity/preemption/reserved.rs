//! Clears just the room that a reservation lacks (`ReservedContainerCandidatesSelector`).

use std::collections::BTreeMap;

use super::ideal::IdealShareOptions;
use super::selection::{Selection, Selector, sort_newest_first};
use super::{Round, reservations};
use crate::rm_state::RmState;
use crate::{Calculator, Container, PartitionId, PreemptionReason, QueueId, Resource};

impl Round<'_, '_> {
    pub(super) fn select_for_reservations(&mut self) {
        self.selection.selector = Selector::Reserved;
        self.compute_ideal_shares(IdealShareOptions { count_reserved_demand: true, ..IdealShareOptions::default() });
        let remaining = self.snapshot.partitions.iter().flat_map(|temp_queues| {
            temp_queues.to_preempt_from().map(|leaf| ((leaf.id, temp_queues.partition), leaf.to_reclaim))
        });
        let (rm, calculator) = (&*self.cx.rm, self.cluster.calculator);
        let mut selector =
            ReservationSelector { rm, calculator, selection: &mut self.selection, remaining: remaining.collect() };
        if selector.remaining.is_empty() {
            return;
        }
        // The nodes that waste least go first.
        let mut by_cost = Vec::new();
        for reservation in reservations(rm) {
            if let Ok(victims) = selector.make_room(reservation, false) {
                let cost = victims.iter().map(|victim| victim.info.size).sum();
                by_cost.push((calculator.ratio(cost, reservation.info.size), reservation));
            }
        }
        by_cost.sort_by(|a, b| a.0.total_cmp(&b.0));
        by_cost.into_iter().for_each(|(_, reservation)| selector.clear(reservation));
    }
}

struct ReservationSelector<'a> {
    rm: &'a RmState,
    calculator: Calculator,
    selection: &'a mut Selection,
    /// What is left to preempt from each leaf. Unlike other selectors, this one never takes more.
    remaining: BTreeMap<(QueueId, PartitionId), Resource>,
}

impl<'a> ReservationSelector<'a> {
    fn clear(&mut self, reservation: &Container) {
        let partition = self.rm.cluster[reservation.info.node].partition;
        match self.make_room(reservation, true) {
            Ok(victims) => {
                let reason = PreemptionReason::ForReservation(reservation.info.id);
                victims.into_iter().for_each(|victim| self.selection.add(victim, reason));
            }
            // Hadoop adds these back to the leaves' amounts, but not to the round's budget.
            Err(too_few) => {
                for container in too_few {
                    *self.remaining.entry((container.owner.queue, partition)).or_default() += container.info.size;
                }
            }
        }
    }

    /// The new victims that would make room for a reservation, or as the error those that were found but are too few.
    /// Without `deduct`, each is compared with the leaf's whole amount and the whole budget.
    fn make_room(&mut self, reservation: &Container, deduct: bool) -> Result<Vec<&'a Container>, Vec<&'a Container>> {
        let node = &self.rm.cluster[reservation.info.node];
        let (mut room, mut victims) = (node.free() + node.killable, Vec::new());
        if self.calculator.fits(reservation.info.size, room) {
            return Err(victims);
        }
        let mut containers: Vec<_> = node.containers.iter().filter(|held| !held.killable && !held.info.is_am).collect();
        sort_newest_first(self.rm, &mut containers);
        for container in containers {
            let size = container.info.size;
            let Some(remaining) = self.remaining.get_mut(&(container.owner.queue, node.partition)) else { continue };
            if !(self.calculator.fits(size, *remaining) && self.selection.affords(size)) {
                continue;
            }
            if deduct {
                *remaining -= size;
                self.selection.budget -= size;
            }
            if !self.selection.contains(container) {
                victims.push(container);
            }
            room += size;
            if self.calculator.fits(reservation.info.size, room) {
                return Ok(victims);
            }
        }
        Err(victims)
    }
}
