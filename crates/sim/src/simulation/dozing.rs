//! Leaves out the heartbeats of AMs that have nothing to send or to hear.
//!
//! Such a heartbeat can still refresh a limit that the scheduler caches for the AM's queue, so
//! anything that happens in a queue rouses all its AMs.

use std::mem::take;

use yarnscope_core::{AppId, Event};

use super::Simulation;
use crate::agenda::{AmJob, Job, next_beat};

impl Simulation {
    /// Called at the end of a heartbeat. Returns whether the next ones are left out.
    pub(super) fn doze(&mut self, app: AppId) -> bool {
        let queue = self.rm.app(app).and_then(|app| app.queue);
        let (Some(seat), Some(queue)) = (&mut self.seats[app.index()], queue) else { return false };
        seat.dozing = seat.expires_at.is_none() && seat.master.is_at_rest() && self.rm.am_heartbeat_is_idle(app);
        if seat.dozing {
            seat.next_heartbeat = None;
            if self.dozers.len() <= queue.index() {
                self.dozers.resize(queue.index() + 1, Vec::new());
            }
            self.dozers[queue.index()].push(app);
        }
        seat.dozing
    }

    /// Puts the AM's next heartbeat back on the agenda, as if it had sent all those in between.
    pub(super) fn rouse(&mut self, app: AppId) {
        let Some(seat) = self.seats[app.index()].as_mut().filter(|seat| seat.dozing) else { return };
        let (job, interval) = (Job::Am(app, AmJob::Heartbeat), self.scenario.apps[app.index()].am_heartbeat);
        let had_its_turn = (self.now, job) <= self.furthest;
        let time = next_beat(if had_its_turn { self.now } else { self.now - 1 }, interval, seat.heartbeat_phase);
        (seat.dozing, seat.next_heartbeat) = (false, Some(time));
        seat.last_heard = seat.last_heard.max(time - interval);
        self.agenda.recur(time, job);
    }

    pub(super) fn rouse_for(&mut self, events: &[Event]) {
        for event in events {
            let queues = match app_of(event) {
                Some(app) => {
                    self.rm.app(app).and_then(|app| app.queue).map_or(0..0, |queue| queue.index()..queue.index() + 1)
                }
                None if matches!(event, Event::Trace(_) | Event::Launched { .. }) => 0..0,
                None => 0..self.dozers.len(),
            };
            for queue in queues {
                let Some(dozers) = self.dozers.get_mut(queue).filter(|dozers| !dozers.is_empty()) else { continue };
                let mut dozers = take(dozers);
                dozers.drain(..).for_each(|app| self.rouse(app));
                self.dozers[queue] = dozers;
            }
        }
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
