//! The RM's liveness monitors for nodes, AMs and containers that are never launched.
//!
//! Only a party that has fallen silent is on the agenda.

use yarnscope_core::{AppId, ContainerId, ContainerState, Event, Input, Millis, NodeId};

use super::Simulation;
use crate::Step;
use crate::agenda::{Job, next_beat};
use crate::master::Phase;

/// `AbstractLivelinessMonitor` polls at a third of the expiry interval, and compares strictly.
fn expiry_time(last_heard: Millis, expiry: Millis) -> Millis {
    next_beat(last_heard + expiry, (expiry / 3).max(1), 0)
}

impl Simulation {
    pub(super) fn miss_node(&mut self, node: NodeId, last_heard: Millis) {
        let liveness = &self.scenario.config.liveness;
        let expires_at = expiry_time(last_heard, liveness.node_expiry).max(self.now);
        let silent_at = last_heard + self.interval() * Millis::from(liveness.skip_node_multiplier) + 1;
        if silent_at < expires_at && self.rm.config().capacity().is_some_and(|config| config.multi_node_placement) {
            self.agenda.plan(silent_at.max(self.now), Job::Silence(node));
        }
        self.agenda.plan(expires_at, Job::ExpireNode(node));
    }

    pub(super) fn miss_am(&mut self, app: AppId) {
        if let Some(seat) = &mut self.seats[app.index()] {
            let time = expiry_time(seat.last_heard, self.scenario.config.liveness.am_expiry).max(self.now);
            self.agenda.replan(&mut seat.expires_at, Some(time), Job::ExpireAm(app));
        }
    }

    pub(super) fn hear_am(&mut self, app: AppId) {
        let Some(seat) = &mut self.seats[app.index()] else { return };
        seat.last_heard = self.now;
        self.agenda.replan(&mut seat.expires_at, None, Job::ExpireAm(app));
        let too_slow = self.scenario.apps[app.index()].am_heartbeat > self.scenario.config.liveness.am_expiry;
        if too_slow && seat.master.phase == Phase::Registered {
            self.miss_am(app);
        }
    }

    pub(super) fn expire_am(&mut self, app: AppId, step: &mut Step) {
        let Some(seat) = self.seat(app) else { return };
        seat.expires_at = None;
        let attempt = seat.master.attempt();
        self.tell(Input::ExpireAttempt(attempt), step);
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
        self.tell(Input::ExpireContainer(container), step);
        self.forget_launched();
    }
}
