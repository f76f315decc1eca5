//! Lets a run go on from the present with more to come than its scenario held.

use std::sync::Arc;

use yarnscope_core::{AppId, NodeId};

use super::{Simulation, children_by_launcher};
use crate::agenda::{Job, next_beat};
use crate::roll::Roll;
use crate::{NodeManager, Scenario};

impl Simulation {
    /// `scenario` is the present one with nodes that join later, applications and events appended, none of them due
    /// before now, and with any `until` and `budget`. A run that has stopped goes on.
    pub fn continue_as(&mut self, scenario: Arc<Scenario>) {
        let before = std::mem::replace(&mut self.scenario, scenario);
        self.seats.resize(self.scenario.apps.len(), None);
        self.watch.waits.add_apps(self.scenario.apps.len());
        self.children = Arc::new(children_by_launcher(&self.scenario));
        if self.scenario.nodes.len() > before.nodes.len() {
            self.nodes.resize(self.scenario.nodes.len(), NodeManager::default());
            self.roll = Roll::new(&self.scenario);
            (0..before.nodes.len()).for_each(|node| self.update_roll(NodeId::from_index(node)));
            self.roll.pass(self.furthest);
        }
        if self.furthest.0 < self.now {
            self.furthest = (self.now, Job::Review);
            self.roll.pass(self.furthest);
        }
        if self.ending.settled {
            self.catch_up();
        }
        self.ending.reopen(self.now, &self.scenario);
        self.plan_from(before.apps.len(), before.events.len());
    }

    /// The clock of a settled run has gone to its horizon without the jobs that recur.
    fn catch_up(&mut self) {
        let now = self.now;
        self.agenda.forget_recurring();
        self.agenda.recur(next_beat(now, self.interval(), 0), Job::Review);
        for (&timer, (interval, next)) in &mut self.timers {
            *next = next_beat(now, *interval, *next % *interval);
            self.agenda.recur(*next, Job::Tick(timer));
        }
        for app in (0..self.seats.len()).map(AppId::from_index) {
            if self.seat(app).is_some_and(|seat| !seat.dozing) {
                self.plan_heartbeat(app);
            }
        }
    }

    /// Whether nothing more can happen.
    pub fn is_settled(&self) -> bool {
        self.ending.settled
    }
}
