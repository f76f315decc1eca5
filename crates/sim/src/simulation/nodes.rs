//! What NodeManagers do: register, heartbeat, start and stop processes.

use yarnscope_core::{
    ContainerId, ContainerInfo, ContainerState, EndCause, ExitStatus, HeartbeatNeed, HeartbeatReply, Input, Millis,
    NodeId, NodeRegistration, Reply,
};
use yarnscope_pack::Pack;

use super::Simulation;
use crate::event_queue::{Due, Scheduled};
use crate::jitter::{Draw, jitter};
use crate::{
    Cause, Delays, GroupKind, LaunchFailure, NodeState, Process, ProcessState, Row, Shortage, Step, TaskGroup,
    WorldEvent,
};

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct Launch {
    container: ContainerInfo,
    unaccounted: Option<Cause>,
}

impl Simulation {
    pub(super) fn register_node(&mut self, node: NodeId, step: &mut Step) {
        if self.rm.node(node).is_some() {
            return;
        }
        let spec = &self.scenario.nodes[node.index()];
        let (host, rack, partition, capacity) = (spec.name.clone(), spec.rack, spec.partition, spec.capacity);
        let may_decommission = spec.leaves_later || spec.state == NodeState::Decommissioning;
        self.nodes[node.index()].up_since = Some(self.now);
        self.send(
            Input::RegisterNode(NodeRegistration { node, host, rack, partition, capacity, may_decommission }),
            step,
        );
    }

    pub(super) fn update_heartbeat_need(&mut self, node: NodeId) {
        let manager = &self.nodes[node.index()];
        let need =
            || if manager.has_updates() { HeartbeatNeed::Orders } else { self.rm.heartbeat_skipper().need(node) };
        self.heartbeats.set(node, manager.is_up().then(need));
    }

    /// The next item that is due by the end of the instant `limit`, after skipping the heartbeats before it that change
    /// nothing but counters.
    pub(super) fn next_due(&mut self, limit: Millis) -> Option<Due> {
        if self.ending.settled {
            return None;
        }
        let (skips, other) = (self.may_skip(), self.next_but_heartbeats().filter(|&(time, _)| time <= limit));
        let mut skipper = self.rm.heartbeat_skipper();
        let threshold = if skips { skipper.threshold() } else { HeartbeatNeed::Full };
        let by = other.map_or(limit, |(time, _)| time);
        while let Some(next) = self.heartbeats.next(threshold, by).filter(|next| next.precedes(other, limit)) {
            if !(skips && skipper.try_skip(next.node, next.need)) {
                return Some((next.time, Scheduled::NodeHeartbeat(next.node)));
            }
            self.heartbeats.pass_heartbeat(next);
            (self.now, self.work) = (next.time, self.work + 1);
        }
        other
    }

    pub(super) fn send_heartbeat(&mut self, node: NodeId, step: &mut Step) {
        let heartbeat = self.nodes[node.index()].report(node, |container| {
            let armed = self.drops.iter().position(|&(app, on)| {
                app.is_none_or(|app| app == container.id.app()) && on.is_none_or(|on| on == node)
            });
            armed
                .inspect(|&index| {
                    self.drops.remove(index);
                    step.world.push(WorldEvent::CompletionDropped { container });
                })
                .is_some()
        });
        self.call(Input::NodeHeartbeat(heartbeat), step, |sim, reply, step| {
            if sim.rm.node(node).is_none() {
                sim.shut_down(node);
            } else if let Reply::Heartbeat(orders) = reply {
                sim.apply_heartbeat_reply(node, orders, step);
            }
        });
        self.update_heartbeat_need(node);
    }

    fn apply_heartbeat_reply(&mut self, node: NodeId, orders: &HeartbeatReply, step: &mut Step) {
        for &container in &orders.revoke {
            // Only a launch that is under way could still present the token.
            if self.launches.contains_key(&container) {
                self.nodes[node.index()].revoked.push(container);
            }
            step.world.push(WorldEvent::TokenRevoked { node, container });
        }
        for &id in &orders.kill {
            let Some(process) = self.nodes[node.index()].process_mut(id) else { continue };
            let (container, state) = (process.container, process.state);
            match state {
                ProcessState::Stopping => {}
                ProcessState::Queued => {
                    step.world.push(WorldEvent::KillDelivered { container, exit_at: self.now });
                    self.exit(node, id, ExitStatus::KilledByResourceManager, step);
                }
                ProcessState::Running => self.stop(container, step),
            }
        }
    }

    fn stop(&mut self, container: ContainerInfo, step: &mut Step) {
        let name = &self.scenario.apps[container.id.app().index()].name;
        let spread = jitter(self.scenario.seed, Draw::Exit(name, container.id), 2 * self.interval());
        let stopped_at = self.now + self.delays(&container).exit.unwrap_or(self.interval()) + spread;
        let Some(process) = self.nodes[container.node.index()].process_mut(container.id) else { return };
        let exit_at = process.exit_at.map_or(stopped_at, |finishes_at| finishes_at.min(stopped_at));
        process.state = ProcessState::Stopping;
        self.event_queue.replan(&mut process.exit_at, Some(exit_at), Scheduled::Exit(container.node, container.id));
        step.world.push(WorldEvent::KillDelivered { container, exit_at });
    }

    /// Sends a collected container on its way to its NodeManager.
    pub(super) fn begin_launch(&mut self, container: ContainerInfo) {
        let name = &self.scenario.apps[container.id.app().index()].name;
        let spread = jitter(self.scenario.seed, Draw::Launch(name, container.id), self.interval());
        let unaccounted = self.rm.container(container.id).is_none().then_some(Cause::KilledBeforeAcquired);
        self.launches.insert(container.id, Launch { container, unaccounted });
        self.event_queue.plan(self.now + self.delays(&container).launch + spread, Scheduled::Launch(container.id));
    }

    /// A NodeManager trusts the token: it does not ask the RM whether the container is still live.
    pub(super) fn launch(&mut self, id: ContainerId, step: &mut Step) {
        let Some(Launch { container, unaccounted }) = self.launches.remove(&id) else { return };
        let (manager, spec) = (&mut self.nodes[container.node.index()], &self.scenario.nodes[container.node.index()]);
        if !manager.is_up() || manager.revoked.contains(&id) {
            manager.revoked.retain(|&revoked| revoked != id);
            let cause = if manager.is_up() { LaunchFailure::TokenRevoked } else { LaunchFailure::NodeDown };
            return step.world.push(WorldEvent::LaunchFailed { container, cause });
        }
        manager.admit(container, self.now, unaccounted);
        let free = || spec.capacity.saturating_sub(manager.running());
        if !container.size.has_devices() || manager.has_devices(container.size, spec.capacity) {
            self.start_process(container, step);
            self.kill_for_memory(container.node, step);
        } else if spec.on_shortage == Shortage::Queue {
            step.world.push(WorldEvent::LaunchQueued { container, free: free() });
        } else {
            step.world.push(WorldEvent::LaunchFailed { container, cause: LaunchFailure::NoDevices { free: free() } });
            // A real launch fails only after localisation, whose time is not modelled. The next heartbeat reports it.
            manager.remove(id, ExitStatus::Failed);
        }
        self.update_heartbeat_need(container.node);
    }

    fn kill_for_memory(&mut self, node: NodeId, step: &mut Step) {
        let spec = &self.scenario.nodes[node.index()];
        let memory = if spec.on_shortage == Shortage::OomKill { spec.capacity.memory() } else { return };
        while let manager = &self.nodes[node.index()]
            && let running = manager.running()
            && running.memory() > memory
            && let Some(&Process { container, .. }) =
                manager.processes().iter().max_by_key(|own| own.container.size.memory())
        {
            step.world.push(WorldEvent::OutOfMemory { container, running });
            self.exit(node, container.id, ExitStatus::Failed, step);
        }
    }

    pub(super) fn start_process(&mut self, container: ContainerInfo, step: &mut Step) {
        let task = self.group_of(&container).filter(|group| !matches!(group.kind, GroupKind::Pool(_)));
        let exit_at = task.and_then(|group| group.duration).map(|duration| self.now + duration);
        if let Some(process) = self.nodes[container.node.index()].start(container, self.now) {
            self.event_queue.replan(&mut process.exit_at, exit_at, Scheduled::Exit(container.node, container.id));
        }
        step.world.push(WorldEvent::Launched { container });
        self.process_changed(&container, true);
    }

    /// Has a running process exit by itself, in a step of its own.
    pub(super) fn exit_soon(&mut self, node: NodeId, id: ContainerId) {
        if let Some(process) = self.nodes[node.index()].process_mut(id) {
            self.event_queue.replan(&mut process.exit_at, Some(self.now), Scheduled::Exit(node, id));
        }
    }

    pub(super) fn exit_on_time(&mut self, node: NodeId, id: ContainerId, step: &mut Step) {
        let Some(process) = self.nodes[node.index()].process_mut(id) else { return };
        process.exit_at = None;
        let killed = process.state == ProcessState::Stopping;
        self.exit(node, id, if killed { ExitStatus::KilledByResourceManager } else { ExitStatus::Success }, step);
    }

    pub(super) fn exit(&mut self, node: NodeId, id: ContainerId, status: ExitStatus, step: &mut Step) {
        let Some(process) = self.nodes[node.index()].remove(id, status) else { return };
        let container = process.container;
        let ran = self.end_process(process, status == ExitStatus::Failed);
        step.world.push(WorldEvent::Exited { container, status, ran });
        self.event_queue.recur(self.now, Scheduled::ExtraHeartbeat(node));
        while self.nodes[node.index()].has_queue()
            && let Some(next) = self.nodes[node.index()].next_in_queue(self.scenario.nodes[node.index()].capacity)
        {
            self.start_process(next, step);
        }
        self.update_heartbeat_need(node);
    }

    /// Returns how long the process ran.
    fn end_process(&mut self, mut process: Process, crashed: bool) -> Millis {
        let container = process.container;
        self.event_queue.replan(&mut process.exit_at, None, Scheduled::Exit(container.node, container.id));
        let ran = if process.state == ProcessState::Queued { 0 } else { self.now - process.since };
        if crashed || process.wasted {
            self.monitor.totals.lose_work(container.size, ran);
        }
        self.process_changed(&container, false);
        ran
    }

    /// Returns the containers that die with the NodeManager.
    fn shut_down(&mut self, node: NodeId) -> Vec<ContainerInfo> {
        let processes = self.nodes[node.index()].shut_down();
        let containers = processes.iter().map(|process| process.container).collect();
        for process in processes {
            self.end_process(process, true);
        }
        self.update_heartbeat_need(node);
        containers
    }

    /// Returns false if the node is not up.
    pub(super) fn lose_node(&mut self, node: NodeId, at_once: bool, step: &mut Step) -> bool {
        let Some(up_since) = self.nodes[node.index()].up_since else { return false };
        step.world.push(WorldEvent::NodeDown { node, containers: self.shut_down(node) });
        if at_once {
            self.send(Input::ExpireNode(node), step);
        } else {
            self.start_node_expiry(node, self.heartbeats.last_turn(node, self.now).max(up_since));
        }
        true
    }

    /// Keeps, for the invariants and totals, what the RM's ending a container means for its process.
    pub(super) fn note_end(
        &mut self,
        container: ContainerInfo,
        from: ContainerState,
        cause: EndCause,
        node_freed: bool,
        attempt_failed: bool,
    ) {
        if matches!(cause, EndCause::Exited(_)) {
            return;
        }
        let unaccounted = node_freed.then_some(match from {
            ContainerState::Running => Cause::FreedBeforeExit,
            _ => Cause::AcquiredNeverSeenRunning,
        });
        if let Some(launch) = self.launches.get_mut(&container.id) {
            launch.unaccounted = unaccounted;
        } else {
            let wasted = cause == EndCause::Preempted || (cause == EndCause::AttemptEnded && attempt_failed);
            self.nodes[container.node.index()].note_end(container.id, unaccounted, wasted);
        }
    }

    pub(super) fn group_of(&self, container: &ContainerInfo) -> Option<&TaskGroup> {
        self.scenario.apps[container.id.app().index()].groups.get(Row::group_of(container)?)
    }

    fn delays(&self, container: &ContainerInfo) -> Delays {
        self.group_of(container).map_or(self.scenario.apps[container.id.app().index()].am_delays, |group| group.delays)
    }
}
