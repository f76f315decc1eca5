//! A priority queue for the items of which a large run has very many.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use yarnscope_core::Millis;

use crate::event_queue::Due;

/// The length of time whose items are sorted together.
const PERIOD: Millis = 4096;

/// Most items are minutes away, so each is left unsorted in a bucket until its period comes.
#[derive(Clone, Debug, Default)]
pub(crate) struct BucketQueue {
    /// The items of every period up to `period`. Empty only if `later` is, and its first item is never a cancelled one.
    near: BinaryHeap<Reverse<Due>>,
    period: u64,
    later: BTreeMap<u64, Vec<Reverse<Due>>>,
    /// Cancelled items, which are dropped when they come up.
    called_off: BinaryHeap<Reverse<Due>>,
}

impl BucketQueue {
    #[inline]
    pub fn first(&self) -> Option<&Due> {
        self.near.peek().map(|due| &due.0)
    }

    pub fn insert(&mut self, due: Due) {
        let period = due.0 / PERIOD;
        if self.near.is_empty() {
            self.period = period;
        }
        if period <= self.period {
            self.near.push(Reverse(due));
        } else {
            self.later.entry(period).or_default().push(Reverse(due));
        }
    }

    /// Every item, in no order, cancelled ones included.
    pub fn entries(&self) -> impl Iterator<Item = &Due> {
        self.near.iter().chain(self.later.values().flatten()).map(|due| &due.0)
    }

    /// Cancels an item, which must be in the queue.
    pub fn remove(&mut self, due: Due) {
        self.called_off.push(Reverse(due));
        while self.called_off.peek().is_some_and(|next| self.near.peek() == Some(next)) {
            self.called_off.pop();
            self.near.pop();
            if self.near.is_empty()
                && let Some((period, items)) = self.later.pop_first()
            {
                (self.period, self.near) = (period, items.into());
            }
        }
    }

    fn drain(mut self) -> impl Iterator<Item = Due> {
        std::iter::from_fn(move || self.first().copied().inspect(|&due| self.remove(due)))
    }
}

impl PartialEq for BucketQueue {
    fn eq(&self, other: &Self) -> bool {
        self.clone().drain().eq(other.clone().drain())
    }
}

#[cfg(test)]
mod tests {
    use yarnscope_core::NodeId;

    use super::*;
    use crate::event_queue::Scheduled;

    #[test]
    fn agrees_with_a_sorted_list() {
        let mut random = fastrand::Rng::with_seed(0);
        let (mut table, mut list, mut now) = (BucketQueue::default(), Vec::new(), 0);
        for _ in 0..5000 {
            match random.u8(..7) {
                0..4 => {
                    let due = (now + random.u64(..40) * 500, Scheduled::Silence(NodeId(random.u32(..3))));
                    table.insert(due);
                    list.push(due);
                    list.sort();
                }
                _ if list.is_empty() => {}
                4 => table.remove(list.remove(random.usize(..list.len()))),
                _ => {
                    now = list[0].0;
                    table.remove(list.remove(0));
                }
            }
            assert_eq!(table.first(), list.first());
        }
        assert!(table.drain().eq(list));
    }
}
