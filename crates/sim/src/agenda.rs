//! What is due, in the order in which an instant runs it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use yarnscope_core::{AppId, ContainerId, Millis, NodeId, Pack, Packer, Timer, Unpacker};

use crate::timetable::Timetable;

/// The order of the variants, then of their ids, is the order within an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(crate) enum Job {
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
    Am(AppId, AmJob),
    ExpireNode(NodeId),
    ExpireAm(AppId),
    ExpireContainer(ContainerId),
    Tick(Timer),
    /// Looks at waits and limits, and at whether the run is over.
    Review,
}

impl Job {
    /// None of these is planned twice, and only exits are called off.
    fn is_numerous(self) -> bool {
        matches!(self, Self::Submit(_) | Self::Exit(..) | Self::Launch(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(crate) enum AmJob {
    /// Acts on what the last reply brought.
    FollowUp,
    Heartbeat,
    /// Wakes between heartbeats, for something that the AM itself has planned.
    Alarm,
    /// Wakes between heartbeats, for something that happened to it.
    Wake,
}

pub(crate) type Due = (Millis, Job);

/// Node heartbeats are not here: see [`Roll`](crate::roll::Roll).
#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    /// Happens once, and may be called off. A run is not over while any is left.
    planned: BTreeSet<Due>,
    /// As `planned`, for the jobs that are [numerous](Job::is_numerous).
    timetable: Timetable,
    /// Recurs for ever. An entry that has gone stale is ignored when it comes up.
    routine: BinaryHeap<Reverse<Due>>,
}

impl Agenda {
    pub fn plan(&mut self, time: Millis, job: Job) {
        if job.is_numerous() {
            self.timetable.insert((time, job));
        } else {
            self.planned.insert((time, job));
        }
    }

    /// Moves a job whose time its owner keeps in `slot`. `None` calls it off.
    #[inline]
    pub fn replan(&mut self, slot: &mut Option<Millis>, time: Option<Millis>, job: Job) {
        if *slot == time {
            return;
        }
        if let Some(old) = std::mem::replace(slot, time) {
            if job.is_numerous() {
                self.timetable.remove((old, job));
            } else {
                self.planned.remove(&(old, job));
            }
        }
        if let Some(time) = time {
            self.plan(time, job);
        }
    }

    pub fn recur(&mut self, time: Millis, job: Job) {
        self.routine.push(Reverse((time, job)));
    }

    pub fn forget_recurring(&mut self) {
        self.routine.clear();
    }

    pub fn has_plans(&self) -> bool {
        !self.planned.is_empty() || self.timetable.first().is_some()
    }

    #[inline]
    pub fn next(&self) -> Option<Due> {
        earliest(earliest(self.planned.first(), self.timetable.first()), self.routine.peek().map(|due| &due.0)).copied()
    }

    /// Strikes `due` if it is the next entry.
    pub fn strike(&mut self, due: Due) {
        if due.1.is_numerous() {
            self.timetable.remove(due);
        } else if self.routine.peek() == Some(&Reverse(due)) {
            self.routine.pop();
        } else if self.planned.first() == Some(&due) {
            self.planned.pop_first();
        }
    }
}

/// Leaves out the exits, which are most of it: each process knows its own.
impl Pack for Agenda {
    fn pack(&self, to: &mut Packer) {
        let numerous = self.timetable.entries().filter(|(_, job)| !matches!(job, Job::Exit(..)));
        to.list(self.planned.iter().chain(numerous).collect::<Vec<_>>().into_iter());
        to.list(self.routine.as_slice().iter().map(|due| &due.0));
    }

    fn unpack(from: &mut Unpacker) -> Self {
        let mut agenda = Self::default();
        from.list().into_iter().for_each(|(time, job)| agenda.plan(time, job));
        // Pushed in the heap's own order, each entry stays where it was.
        from.list().into_iter().for_each(|(time, job)| agenda.recur(time, job));
        agenda
    }
}

impl PartialEq for Agenda {
    fn eq(&self, other: &Self) -> bool {
        self.planned == other.planned
            && self.timetable == other.timetable
            && self.routine.as_slice() == other.routine.as_slice()
    }
}

pub(crate) fn earliest<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        (a, b) => a.or(b),
    }
}

/// The first time after `time` that lies `phase` past a multiple of `interval`.
pub(crate) fn next_beat(time: Millis, interval: Millis, phase: Millis) -> Millis {
    let beat = time - time % interval + phase;
    if beat > time { beat } else { beat + interval }
}
