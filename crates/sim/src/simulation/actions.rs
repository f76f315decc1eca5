//! The scenario's arrivals and timed events.

use yarnscope_core::{AppId, ContainerInfo, Input, Millis, NodeId};

use super::Simulation;
use crate::event_queue::Scheduled;
use crate::master::Phase;
use crate::{Action, Arrival, ProcessState, Role, Row, Step, WorldEvent};

impl Simulation {
    pub(super) fn plan_scenario(&mut self) {
        for (index, node) in self.scenario.nodes.iter().enumerate() {
            if node.is_there_at_start() && !self.nodes[index].is_up() {
                self.event_queue.plan(0, Scheduled::Register(NodeId::from_index(index)));
            }
        }
        self.plan_from(0, 0);
    }

    /// Plans the submissions and events from these indices on.
    pub(super) fn plan_from(&mut self, first_app: usize, first_event: usize) {
        for (index, app) in self.scenario.apps.iter().enumerate().skip(first_app) {
            if let Arrival::At(time) = app.arrival {
                self.event_queue.plan(time, Scheduled::Submit(AppId::from_index(index)));
            }
        }
        for (index, event) in (0..).zip(&self.scenario.events).skip(first_event) {
            match &event.action {
                Action::AddNode(node) => self.event_queue.plan(event.at, Scheduled::Register(*node)),
                Action::LoseNodes { nodes, .. } | Action::Decommission { nodes, .. } => {
                    (0..nodes.len() as u32)
                        .for_each(|part| self.event_queue.plan(event.at, Scheduled::Event { index, part }));
                }
                _ => self.event_queue.plan(event.at, Scheduled::Event { index, part: 0 }),
            }
        }
    }

    pub(super) fn act(&mut self, index: usize, part: usize, step: &mut Step) {
        let scenario = self.scenario.clone();
        if self.apply(&scenario.events[index].action, part, step).is_none() {
            step.world.push(WorldEvent::EventMissed { event: index });
        }
    }

    /// `None` if there is nothing to act on.
    fn apply(&mut self, action: &Action, part: usize, step: &mut Step) -> Option<()> {
        match *action {
            Action::KillApp(app) => {
                self.am_mut(app)?;
                self.send(Input::KillApp(app), step);
            }
            Action::FinishApp(app) => {
                self.am_mut(app)?.master.told_to_finish = true;
                self.wake(app);
            }
            Action::LoseNodes { ref nodes, at_once } => self.lose_node(nodes[part], at_once, step).then_some(())?,
            Action::Decommission { ref nodes, timeout } => {
                self.rm.node(nodes[part])?;
                self.send(Input::Decommission { node: nodes[part], timeout: Some(timeout) }, step);
            }
            Action::AddNode(node) => self.register_node(node, step),
            Action::EndContainers { app, role, node, count, status } => {
                let containers = self.running_containers(app, role, node, count)?;
                containers.iter().for_each(|container| self.exit(container.node, container.id, status, step));
            }
            Action::Flex { app, group, count } => {
                let from = self.am_mut(app)?.master.flex(group, count);
                step.world.push(WorldEvent::Flexed { app, group, from, to: count });
                self.wake(app);
            }
            Action::PauseAm { app, duration } => self.pause(app, duration, step)?,
            Action::DropCompletion { app, node } => self.drops.push((app, node)),
            Action::Refresh(ref config) => self.send(Input::Refresh(config.clone()), step),
            Action::Restart(ref config) => self.send(Input::Restart(config.clone()), step),
        }
        Some(())
    }

    fn pause(&mut self, app: AppId, duration: Option<Millis>, step: &mut Step) -> Option<()> {
        self.resume_heartbeats(app);
        let until = duration.map(|duration| self.now + duration);
        let master = &mut self.am_mut(app)?.master;
        master.paused_until = Some(until.unwrap_or(Millis::MAX));
        if master.phase != Phase::Absent {
            self.start_am_expiry(app);
        }
        self.set_alarm(app);
        step.world.push(WorldEvent::AmPaused { app, until });
        Some(())
    }

    /// The oldest `count` that match, if any does.
    fn running_containers(&self, app: AppId, role: Role, on: Option<NodeId>, count: u32) -> Option<Vec<ContainerInfo>> {
        let allocated = self.rm.app(app)?.attempt.as_ref()?.containers();
        let processes = allocated
            .filter(|&(_, node)| on.is_none_or(|on| on == node))
            .filter_map(|(id, node)| self.nodes[node.index()].processes().get(id));
        let running =
            processes.filter(|process| process.state == ProcessState::Running).map(|process| process.container);
        let matching = running.filter(|container| match role {
            Role::Am => container.is_am,
            Role::AnyTask => !container.is_am,
            Role::Group(group) => Row::group_of(container) == Some(group),
            Role::Number(serial) => container.id.serial == serial,
        });
        Some(matching.take(count as usize).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    }
}
