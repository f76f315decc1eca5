//! The RM's liveness monitors for nodes, AMs and containers that are never launched.
//!
//! An expiry is in the event queue only once a node or AM has fallen silent.

use yarnscope_core::{AppId, ContainerId, ContainerState, Event, Input, Millis, NodeId};

use super::Simulation;
use crate::Step;
use crate::event_queue::{Scheduled, next_occurrence};
use crate::master::Phase;

/// `AbstractLivelinessMonitor` polls at a third of the expiry interval, and compares strictly.
fn expiry_time(last_heard: Millis, expiry: Millis) -> Millis {
    next_occurrence(last_heard + expiry, (expiry / 3).max(1), 0)
}

impl Simulation {
    pub(super) fn start_node_expiry(&mut self, node: NodeId, last_heard: Millis) {
        let liveness = &self.scenario.config.liveness;
        let expires_at = expiry_time(last_heard, liveness.node_expiry).max(self.now);
        let silent_at = last_heard + self.interval() * Millis::from(liveness.skip_node_multiplier) + 1;
        if silent_at < expires_at && self.rm.config().capacity().is_some_and(|config| config.multi_node_placement) {
            self.event_queue.plan(silent_at.max(self.now), Scheduled::Silence(node));
        }
        self.event_queue.plan(expires_at, Scheduled::ExpireNode(node));
    }

    pub(super) fn start_am_expiry(&mut self, app: AppId) {
        if let Some(am) = &mut self.ams[app.index()] {
            let time = expiry_time(am.last_heard, self.scenario.config.liveness.am_expiry).max(self.now);
            self.event_queue.replan(&mut am.expires_at, Some(time), Scheduled::ExpireAm(app));
        }
    }

    pub(super) fn note_am_contact(&mut self, app: AppId) {
        let Some(am) = &mut self.ams[app.index()] else { return };
        am.last_heard = self.now;
        self.event_queue.replan(&mut am.expires_at, None, Scheduled::ExpireAm(app));
        let too_slow = self.scenario.apps[app.index()].am_heartbeat > self.scenario.config.liveness.am_expiry;
        if too_slow && am.master.phase == Phase::Registered {
            self.start_am_expiry(app);
        }
    }

    pub(super) fn expire_am(&mut self, app: AppId, step: &mut Step) {
        let Some(am) = self.am_mut(app) else { return };
        am.expires_at = None;
        let attempt = am.master.attempt();
        self.send(Input::ExpireAttempt(attempt), step);
    }

    pub(super) fn await_launch(&mut self, container: ContainerId) {
        let expiry = self.scenario.config.liveness.container_allocation_expiry;
        self.unlaunched.push_back((expiry_time(self.now, expiry), container));
    }

    pub(super) fn follow_launches(&mut self, events: &[Event]) {
        let Some(&(_, front)) = self.unlaunched.front() else { return };
        let concerns_front = |event: &Event| matches!(event, Event::Launched { container } | Event::Ended { container, .. } if container.id == front);
        if events.iter().any(concerns_front) {
            self.forget_launched();
        }
    }

    /// Leaves a container at the front that is still to be launched, or none.
    fn forget_launched(&mut self) {
        let waits = |id| self.rm.container(id).is_some_and(|container| container.state == ContainerState::Acquired);
        while self.unlaunched.pop_front_if(|&mut (_, id)| !waits(id)).is_some() {}
    }

    pub(super) fn expire_container(&mut self, container: ContainerId, step: &mut Step) {
        self.unlaunched.pop_front();
        self.send(Input::ExpireContainer(container), step);
        self.forget_launched();
    }
}
