//! Suspends the heartbeats of AMs that have nothing to send or to hear.
//!
//! Such a heartbeat can still refresh a user limit that the scheduler caches for the AM's queue. So when that limit has
//! gone stale, the queue's AM whose heartbeat is due first resumes, as the *limit refresher*.

use std::collections::BTreeSet;

use yarnscope_core::{AppId, Event, Millis, QueueId};
use yarnscope_pack::Pack;

use super::Simulation;
use crate::event_queue::{AmTrigger, Due, Scheduled, next_occurrence};

/// The AMs of one queue whose heartbeats are suspended.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct IdleAms {
    /// For each heartbeat interval, the AMs' phases and their applications' indexes.
    by_interval: Vec<(Millis, BTreeSet<(Millis, u32)>)>,
    /// Whether an AM has resumed whose heartbeat comes before any of these.
    has_limit_refresher: bool,
}

impl IdleAms {
    fn with_interval(&mut self, interval: Millis) -> &mut BTreeSet<(Millis, u32)> {
        let at = self.by_interval.iter().position(|own| own.0 == interval).unwrap_or_else(|| {
            self.by_interval.push((interval, BTreeSet::new()));
            self.by_interval.len() - 1
        });
        &mut self.by_interval[at].1
    }

    fn any(&self) -> Option<AppId> {
        self.by_interval.iter().find_map(|(_, ams)| Some(AppId::from_index(ams.first()?.1 as usize)))
    }

    /// The AM whose heartbeat is due first.
    fn first(&self, now: Millis, latest_done: Due) -> Option<AppId> {
        // Heartbeats of one instant go in the order of their applications.
        let first_not_done = match latest_done {
            (time, Scheduled::Am(app, _)) if time == now => app.index() as u32,
            _ if latest_done < (now, Scheduled::Am(AppId(0), AmTrigger::Heartbeat)) => 0,
            _ => u32::MAX,
        };
        let firsts = self.by_interval.iter().filter_map(|(interval, ams)| {
            let turn = |&(phase, index): &(Millis, u32)| {
                let app = AppId::from_index(index as usize);
                (next_turn(app, *interval, phase, now, latest_done), app)
            };
            let interval_ends = now - now % interval + interval;
            let in_this_interval =
                ams.range((now % interval, first_not_done)..).map(turn).find(|(due, _)| due.0 < interval_ends);
            in_this_interval.or_else(|| ams.first().map(turn))
        });
        firsts.min().map(|(_, app)| app)
    }
}

/// An AM's next heartbeat, given that every item up to `latest_done` is done.
fn next_turn(app: AppId, interval: Millis, phase: Millis, now: Millis, latest_done: Due) -> Due {
    let item = Scheduled::Am(app, AmTrigger::Heartbeat);
    (next_occurrence(if (now, item) <= latest_done { now } else { now - 1 }, interval, phase), item)
}

impl Simulation {
    /// Called at the end of a heartbeat. Returns whether the next ones are suspended.
    pub(super) fn suspend_heartbeats(&mut self, app: AppId) -> bool {
        let (Some(queue), Some(am)) = (self.queue_of(app), &mut self.ams[app.index()]) else { return false };
        am.is_suspended =
            am.expires_at.is_none() && self.rm.heartbeat_skipper().am_heartbeat_is_idle(app) && am.master.is_idle();
        if am.is_suspended {
            am.next_heartbeat = None;
            if self.idle_ams.len() <= queue.index() {
                self.idle_ams.resize(queue.index() + 1, IdleAms::default());
            }
            let interval = self.scenario.apps[app.index()].am_heartbeat;
            self.idle_ams[queue.index()].with_interval(interval).insert((am.heartbeat_phase, app.index() as u32));
        }
        am.is_suspended
    }

    /// Puts the AM's next heartbeat back in the event queue, as if it had sent all those in between.
    pub(super) fn resume_heartbeats(&mut self, app: AppId) {
        let Some(am) = self.ams[app.index()].as_mut().filter(|am| am.is_suspended) else { return };
        let Some(queue) = self.rm.app(app).and_then(|app| app.queue) else { return };
        let interval = self.scenario.apps[app.index()].am_heartbeat;
        self.idle_ams[queue.index()].with_interval(interval).remove(&(am.heartbeat_phase, app.index() as u32));
        let (time, item) = next_turn(app, interval, am.heartbeat_phase, self.now, self.latest_done);
        (am.is_suspended, am.next_heartbeat) = (false, Some(time));
        am.last_heard = am.last_heard.max(time - interval);
        self.event_queue.recur(time, item);
    }

    fn resume_all(&mut self, queue: QueueId) {
        for (_, ams) in std::mem::take(&mut self.idle_ams[queue.index()].by_interval) {
            ams.iter().for_each(|&(_, app)| self.resume_heartbeats(AppId::from_index(app as usize)));
        }
    }

    pub(super) fn resume_for(&mut self, events: &[Event]) {
        let mut last = None;
        for event in events {
            match app_of(event) {
                Some(app) if last.replace(app) != Some(app) => {
                    self.resume_heartbeats(app);
                    self.ensure_limit_refresher(app, false);
                }
                None if !matches!(event, Event::Trace(_) | Event::Launched { .. }) => {
                    (0..self.idle_ams.len()).for_each(|queue| self.resume_all(QueueId::from_index(queue)));
                }
                _ => {}
            }
        }
    }

    /// Makes sure that the first heartbeat to find a stale limit in this application's queue takes place.
    /// `after_heartbeat` means that the limit refresher may have sent its heartbeat, or that another AM may have been
    /// suspended.
    pub(super) fn ensure_limit_refresher(&mut self, app: AppId, after_heartbeat: bool) {
        let Some(queue) = self.queue_of(app) else { return };
        let Some(idle_ams) = self.idle_ams.get_mut(queue.index()) else { return };
        idle_ams.has_limit_refresher &= !after_heartbeat;
        let Some(any) = idle_ams.any().filter(|_| !idle_ams.has_limit_refresher) else { return };
        if self.rm.config().partitions.len() > 1 {
            // Each AM refreshes the limits of the partitions that it has asked for.
            if !after_heartbeat {
                self.resume_all(queue);
            }
        } else if !self.rm.heartbeat_skipper().headroom_is_cached(any) {
            let first = idle_ams.first(self.now, self.latest_done).unwrap_or(any);
            idle_ams.has_limit_refresher = true;
            self.resume_heartbeats(first);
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
