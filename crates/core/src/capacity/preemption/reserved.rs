//! Clears just the room that a reservation lacks (`ReservedContainerCandidatesSelector`).

use std::collections::BTreeMap;

use super::ideal::Aim;
use super::selection::{Selection, Selector, sort_newest_first};
use super::{Round, reservations};
use crate::books::Books;
use crate::{Calculator, Container, PartitionId, PreemptionReason, QueueId, Resource};

impl Round<'_, '_> {
    pub(super) fn select_for_reservations(&mut self) {
        self.selection.selector = Selector::Reserved;
        self.assess(Aim { count_reserved_demand: true, ..Aim::default() });
        let owed =
            self.survey.partitions.iter().flat_map(|standings| {
                standings.debtors().map(|leaf| ((leaf.id, standings.partition), leaf.to_reclaim))
            });
        let (books, calculator) = (&*self.cx.books, self.cluster.calculator);
        let mut clearance = Clearance { books, calculator, selection: &mut self.selection, owed: owed.collect() };
        if clearance.owed.is_empty() {
            return;
        }
        // The nodes that waste least go first.
        let mut priced = Vec::new();
        for reservation in reservations(books) {
            if let Ok(victims) = clearance.make_room(reservation, false) {
                let cost = victims.iter().map(|victim| victim.info.size).sum();
                priced.push((calculator.ratio(cost, reservation.info.size), reservation));
            }
        }
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        priced.into_iter().for_each(|(_, reservation)| clearance.clear(reservation));
    }
}

struct Clearance<'a> {
    books: &'a Books,
    calculator: Calculator,
    selection: &'a mut Selection,
    /// Unlike other selectors, this one never takes more than a leaf owes.
    owed: BTreeMap<(QueueId, PartitionId), Resource>,
}

impl<'a> Clearance<'a> {
    fn clear(&mut self, reservation: &Container) {
        let partition = self.books.cluster[reservation.info.node].partition;
        match self.make_room(reservation, true) {
            Ok(victims) => {
                let reason = PreemptionReason::ForReservation(reservation.info.id);
                victims.into_iter().for_each(|victim| self.selection.add(victim, reason));
            }
            // Hadoop refunds the leaves, but not the budget.
            Err(too_few) => {
                for container in too_few {
                    *self.owed.entry((container.owner.queue, partition)).or_default() += container.info.size;
                }
            }
        }
    }

    /// The new victims that would let a reservation that does not fit yet fit, or else those found
    /// in vain. Without `pay`, each is weighed against the whole debt and budget.
    fn make_room(&mut self, reservation: &Container, pay: bool) -> Result<Vec<&'a Container>, Vec<&'a Container>> {
        let node = &self.books.cluster[reservation.info.node];
        let (mut room, mut victims) = (node.free() + node.killable, Vec::new());
        if self.calculator.fits(reservation.info.size, room) {
            return Err(victims);
        }
        let mut containers: Vec<_> = node.containers.iter().filter(|held| !held.killable && !held.info.is_am).collect();
        sort_newest_first(self.books, &mut containers);
        for container in containers {
            let size = container.info.size;
            let Some(owed) = self.owed.get_mut(&(container.owner.queue, node.partition)) else { continue };
            if !(self.calculator.fits(size, *owed) && self.selection.affords(size)) {
                continue;
            }
            if pay {
                *owed -= size;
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
