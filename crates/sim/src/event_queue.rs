//! The simulator's event queue: what is due, and in which order within one instant.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use yarnscope_core::{AppId, ContainerId, Millis, NodeId, Timer};
use yarnscope_pack::{Pack, Packer, Unpacker};

use crate::bucket_queue::BucketQueue;

/// Something that is due. Within an instant, items run in the order of the variants, and then of their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(crate) enum Scheduled {
    Register(NodeId),
    Submit(AppId),
    /// One of the scenario's events. The loss of several nodes has a part for each.
    Event {
        index: u32,
        part: u32,
    },
    Silence(NodeId),
    Exit(NodeId, ContainerId),
    Launch(ContainerId),
    NodeHeartbeat(NodeId),
    /// A NodeManager reports the end of a container at once, unless its regular heartbeat just has.
    ExtraHeartbeat(NodeId),
    Am(AppId, AmTrigger),
    ExpireNode(NodeId),
    ExpireAm(AppId),
    ExpireContainer(ContainerId),
    Tick(Timer),
    /// Checks waits and limits, and whether the run is over.
    Review,
}

impl Scheduled {
    /// Whether a large run has very many of this kind. No such item is planned twice, and only exits are cancelled.
    fn is_numerous(self) -> bool {
        matches!(self, Self::Submit(_) | Self::Exit(..) | Self::Launch(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(crate) enum AmTrigger {
    /// Acts on what the last reply brought.
    FollowUp,
    Heartbeat,
    /// Wakes between heartbeats, for something that the AM itself has planned.
    Alarm,
    /// Wakes between heartbeats, for something that happened to it.
    Wake,
}

pub(crate) type Due = (Millis, Scheduled);

/// Node heartbeats are not here: see [`HeartbeatSchedule`](crate::heartbeat_schedule::HeartbeatSchedule).
#[derive(Clone, Debug, Default)]
pub(crate) struct EventQueue {
    /// Items that happen once, and may be cancelled. A run is not over while any is left.
    planned: BTreeSet<Due>,
    /// As `planned`, for the items that are [numerous](Scheduled::is_numerous).
    buckets: BucketQueue,
    /// Items that recur for ever, and extra heartbeats. One that has gone stale is ignored when it comes up.
    recurring: BinaryHeap<Reverse<Due>>,
}

impl EventQueue {
    pub fn plan(&mut self, time: Millis, item: Scheduled) {
        if item.is_numerous() {
            self.buckets.insert((time, item));
        } else {
            self.planned.insert((time, item));
        }
    }

    /// Moves an item whose time its owner keeps in `slot`. `None` cancels it.
    #[inline]
    pub fn replan(&mut self, slot: &mut Option<Millis>, time: Option<Millis>, item: Scheduled) {
        if *slot == time {
            return;
        }
        if let Some(old) = std::mem::replace(slot, time) {
            if item.is_numerous() {
                self.buckets.remove((old, item));
            } else {
                self.planned.remove(&(old, item));
            }
        }
        if let Some(time) = time {
            self.plan(time, item);
        }
    }

    pub fn recur(&mut self, time: Millis, item: Scheduled) {
        self.recurring.push(Reverse((time, item)));
    }

    pub fn forget_recurring(&mut self) {
        self.recurring.clear();
    }

    pub fn has_plans(&self) -> bool {
        !self.planned.is_empty() || self.buckets.first().is_some()
    }

    #[inline]
    pub fn next(&self) -> Option<Due> {
        earliest(earliest(self.planned.first(), self.buckets.first()), self.recurring.peek().map(|due| &due.0)).copied()
    }

    /// Removes `due` if it is the next entry.
    pub fn remove(&mut self, due: Due) {
        if due.1.is_numerous() {
            self.buckets.remove(due);
        } else if self.recurring.peek() == Some(&Reverse(due)) {
            self.recurring.pop();
        } else if self.planned.first() == Some(&due) {
            self.planned.pop_first();
        }
    }
}

/// Leaves out the exits, which are most of the queue: unpacking plans them again from the processes.
impl Pack for EventQueue {
    fn pack(&self, to: &mut Packer) {
        let numerous = self.buckets.entries().filter(|(_, item)| !matches!(item, Scheduled::Exit(..)));
        to.list(self.planned.iter().chain(numerous).collect::<Vec<_>>().into_iter());
        to.list(self.recurring.as_slice().iter().map(|due| &due.0));
    }

    fn unpack(from: &mut Unpacker) -> Self {
        let mut event_queue = Self::default();
        from.list().into_iter().for_each(|(time, item)| event_queue.plan(time, item));
        // Pushed in the heap's own order, each entry stays where it was.
        from.list().into_iter().for_each(|(time, item)| event_queue.recur(time, item));
        event_queue
    }
}

impl PartialEq for EventQueue {
    fn eq(&self, other: &Self) -> bool {
        self.planned == other.planned
            && self.buckets == other.buckets
            && self.recurring.as_slice() == other.recurring.as_slice()
    }
}

pub(crate) fn earliest<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        (a, b) => a.or(b),
    }
}

/// The first time after `time` that lies `phase` past a multiple of `interval`.
pub(crate) fn next_occurrence(time: Millis, interval: Millis, phase: Millis) -> Millis {
    let next = time - time % interval + phase;
    if next > time { next } else { next + interval }
}
