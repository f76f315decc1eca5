//! Lets a run go on from the present with more to come than its scenario held.

use std::sync::Arc;

use yarnscope_core::{AppId, NodeId};

use super::{Simulation, children_by_launcher};
use crate::event_queue::{Scheduled, next_occurrence};
use crate::heartbeat_schedule::HeartbeatSchedule;
use crate::{NodeManager, Scenario};

impl Simulation {
    /// `scenario` is the present one with nodes that join later, applications and events appended, none of them due
    /// before now, and with any `until` and `budget`. A run that has stopped goes on.
    pub fn continue_as(&mut self, scenario: Arc<Scenario>) {
        let before = std::mem::replace(&mut self.scenario, scenario);
        self.ams.resize(self.scenario.apps.len(), None);
        self.monitor.waits.add_apps(self.scenario.apps.len());
        self.children = Arc::new(children_by_launcher(&self.scenario));
        if self.scenario.nodes.len() > before.nodes.len() {
            self.nodes.resize(self.scenario.nodes.len(), NodeManager::default());
            self.heartbeats = HeartbeatSchedule::new(&self.scenario);
            (0..before.nodes.len()).for_each(|node| self.update_heartbeat_need(NodeId::from_index(node)));
            self.heartbeats.pass(self.latest_done);
        }
        if self.latest_done.0 < self.now {
            self.latest_done = (self.now, Scheduled::Review);
            self.heartbeats.pass(self.latest_done);
        }
        if self.ending.settled {
            self.catch_up();
        }
        self.ending.reopen(self.now, &self.scenario);
        self.plan_from(before.apps.len(), before.events.len());
    }

    /// Plans the recurring items again, since a settled run's clock went to its horizon without them.
    fn catch_up(&mut self) {
        let now = self.now;
        self.event_queue.forget_recurring();
        self.event_queue.recur(next_occurrence(now, self.interval(), 0), Scheduled::Review);
        for (timer, interval, next) in &mut self.timers {
            *next = next_occurrence(now, *interval, *next % *interval);
            self.event_queue.recur(*next, Scheduled::Tick(*timer));
        }
        for app in (0..self.ams.len()).map(AppId::from_index) {
            if self.am_mut(app).is_some_and(|am| !am.is_suspended) {
                self.plan_heartbeat(app);
            }
        }
    }

    /// Whether nothing more can happen.
    pub fn is_settled(&self) -> bool {
        self.ending.settled
    }
}
