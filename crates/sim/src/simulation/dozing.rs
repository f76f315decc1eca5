//! Leaves out the heartbeats of AMs that have nothing to send or to hear.
//!
//! Such a heartbeat can still refresh a limit that the scheduler caches for the AM's queue. So when
//! that limit has gone stale, the AM whose turn comes first is roused.

use yarnscope_core::{AppId, Event, Millis, Pack, QueueId};

use super::Simulation;
use crate::agenda::{AmJob, Due, Job, next_beat};

/// The AMs of one queue whose heartbeats are left out.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Dozers {
    all: Vec<Dozer>,
    /// One was roused whose heartbeat comes before any of theirs.
    has_lookout: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
struct Dozer {
    app: AppId,
    interval: Millis,
    phase: Millis,
}

impl Dozer {
    /// Its next heartbeat, when the jobs up to `furthest` are done.
    fn next_turn(self, now: Millis, furthest: Due) -> Due {
        let job = Job::Am(self.app, AmJob::Heartbeat);
        (next_beat(if (now, job) <= furthest { now } else { now - 1 }, self.interval, self.phase), job)
    }
}

impl Simulation {
    /// Called at the end of a heartbeat. Returns whether the next ones are left out.
    pub(super) fn doze(&mut self, app: AppId) -> bool {
        let (Some(queue), Some(seat)) = (self.queue_of(app), &mut self.seats[app.index()]) else { return false };
        seat.dozing = seat.expires_at.is_none() && self.rm.am_heartbeat_is_idle(app) && seat.master.is_at_rest();
        if seat.dozing {
            seat.next_heartbeat = None;
            if self.dozers.len() <= queue.index() {
                self.dozers.resize(queue.index() + 1, Dozers::default());
            }
            let interval = self.scenario.apps[app.index()].am_heartbeat;
            self.dozers[queue.index()].all.push(Dozer { app, interval, phase: seat.heartbeat_phase });
        }
        seat.dozing
    }

    /// Puts the AM's next heartbeat back on the agenda, as if it had sent all those in between.
    pub(super) fn rouse(&mut self, app: AppId) {
        if self.seats[app.index()].as_ref().is_some_and(|seat| seat.dozing)
            && let Some(queue) = self.queue_of(app)
            && let Some(at) = self.dozers[queue.index()].all.iter().position(|dozer| dozer.app == app)
        {
            self.rouse_at(queue, at);
        }
    }

    fn rouse_at(&mut self, queue: QueueId, at: usize) {
        let dozer = self.dozers[queue.index()].all.swap_remove(at);
        let Some(seat) = &mut self.seats[dozer.app.index()] else { return };
        let (time, job) = dozer.next_turn(self.now, self.furthest);
        (seat.dozing, seat.next_heartbeat) = (false, Some(time));
        seat.last_heard = seat.last_heard.max(time - dozer.interval);
        self.agenda.recur(time, job);
    }

    fn rouse_all(&mut self, queue: QueueId) {
        while !self.dozers[queue.index()].all.is_empty() {
            self.rouse_at(queue, 0);
        }
    }

    pub(super) fn rouse_for(&mut self, events: &[Event]) {
        let mut last = None;
        for event in events {
            match app_of(event) {
                Some(app) if last.replace(app) != Some(app) => {
                    self.rouse(app);
                    self.post_lookout(app, false);
                }
                None if !matches!(event, Event::Trace(_) | Event::Launched { .. }) => {
                    (0..self.dozers.len()).for_each(|queue| self.rouse_all(QueueId::from_index(queue)));
                }
                _ => {}
            }
        }
    }

    /// Sees to it that the first heartbeat to find a stale limit in this application's queue takes
    /// place. `afresh` is for when the lookout may have had its turn, or another has joined the dozers.
    pub(super) fn post_lookout(&mut self, app: AppId, afresh: bool) {
        let Some(queue) = self.queue_of(app) else { return };
        let Some(dozers) = self.dozers.get_mut(queue.index()) else { return };
        dozers.has_lookout &= !afresh;
        let Some(any) = dozers.all.first().filter(|_| !dozers.has_lookout) else { return };
        if self.rm.config().partitions.len() > 1 {
            // Each AM refreshes the limits of the partitions that it has asked for.
            if !afresh {
                self.rouse_all(queue);
            }
        } else if !self.rm.headroom_is_settled(any.app) {
            let first = (0..dozers.all.len()).min_by_key(|&at| dozers.all[at].next_turn(self.now, self.furthest));
            dozers.has_lookout = true;
            self.rouse_at(queue, first.unwrap_or(0));
        }
    }

    fn queue_of(&self, app: AppId) -> Option<QueueId> {
        self.rm.app(app)?.queue
    }
}

fn app_of(event: &Event) -> Option<AppId> {
    match *event {
        Event::AppState { app, .. }
        | Event::AppRejected { app, .. }
        | Event::AppActivated { app }
        | Event::AskChanged { app, .. } => Some(app),
        Event::AttemptState { attempt, .. } | Event::AttemptFailed { attempt, .. } => Some(attempt.app),
        Event::Allocated { container, .. }
        | Event::Reserved { container }
        | Event::Unreserved { container, .. }
        | Event::Acquired { container }
        | Event::DeadContainerDelivered { container }
        | Event::Ended { container, .. }
        | Event::NodeFreed { container }
        | Event::RequestRestored { container }
        | Event::MarkedForPreemption { container, .. }
        | Event::Unmarked { container }
        | Event::MarkedKillable { container } => Some(container.id.app()),
        _ => None,
    }
}
