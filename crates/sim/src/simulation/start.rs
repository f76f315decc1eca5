//! Enters a scenario's starting state in the RM, the NodeManagers and the AMs, at time zero.

use yarnscope_core::{
    AppId, AttemptId, ContainerId, ContainerInfo, Input, Millis, NodeId, PartitionId, RecoveredApp, Recovery,
    RequestKey, Resource, ResourceManager, Stage,
};
use yarnscope_pack::Pack;

use super::Simulation;
use crate::master::{Phase, key_of};
use crate::snapshot::Differences;
use crate::{AppSpec, Arrival, NodeSpec, NodeState, Scenario, Step};

/// Part of the starting state for which no node has the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack)]
pub struct Shortfall {
    pub app: AppId,
    /// `None` for the AM.
    pub group: Option<usize>,
    pub missing: u32,
}

type Observer<'a> = &'a mut dyn FnMut(&Step, &Simulation);

impl Simulation {
    pub(super) fn enter_starting_state(&mut self, observe: Observer) {
        let scenario = self.scenario.clone();
        let mut present = Vec::new();
        for (index, spec) in scenario.apps.iter().enumerate() {
            if let Arrival::AtStart { stage, am_node } = spec.arrival
                && !spec.diagnostic.as_ref().is_some_and(|diagnostic| diagnostic.reason.is_refusal())
            {
                let submission = self.prepare_submission(AppId::from_index(index));
                let (containers, borrowing, reservations, asks) = Default::default();
                present.push((RecoveredApp { submission, stage, containers, borrowing, reservations, asks }, am_node));
            }
        }
        let is_leaving = |node: &NodeSpec| node.state == NodeState::Decommissioning && !node.joins_later;
        if present.is_empty() && !scenario.nodes.iter().any(is_leaving) {
            return self.compare_with_snapshot(observe);
        }
        for (index, _) in scenario.nodes.iter().enumerate().filter(|(_, node)| node.is_there_at_start()) {
            self.start_step(observe, |sim, step| sim.register_node(NodeId::from_index(index), step));
        }
        let mut placer = Placer::new(&scenario, &self.rm);
        present.iter_mut().for_each(|(app, am_node)| placer.place_am(app, *am_node));
        present.iter_mut().for_each(|(app, _)| placer.place_tasks(app));
        self.shortfalls = placer.shortfalls;

        let mut apps: Vec<_> = present.into_iter().map(|(app, _)| app).collect();
        apps.iter_mut().for_each(|app| self.initialise_master(app));
        let queues = scenario.snapshot.iter().flat_map(|snapshot| &snapshot.queues);
        let leaves = queues.clone().filter(|queue| queue.am_used.is_some() && queue.guarantee > Some(0));
        let am_limits = queues.filter_map(|queue| Some((queue.path.clone(), queue.partition, queue.am_limit?)));
        let queues = leaves.map(|queue| queue.path.clone()).collect();
        let recovery = Recovery { apps, placed: scenario.is_snapshot(), queues, am_limits: am_limits.collect() };
        self.start_step(observe, |sim, step| {
            sim.send(Input::Recover(Box::new(recovery.clone())), step);
            recovery.apps.iter().for_each(|app| sim.resume_processes(app, step));
        });
        for (index, node) in scenario.nodes.iter().enumerate() {
            if is_leaving(node) {
                let input = Input::Decommission { node: NodeId::from_index(index), timeout: None };
                self.start_step(observe, |sim, step| sim.send(input, step));
            }
            // The RM knows already what a first heartbeat would list.
            self.nodes[index].report(NodeId::from_index(index), |_| false);
            self.update_heartbeat_need(NodeId::from_index(index));
        }
        self.compare_with_snapshot(observe);
    }

    /// Settings that are not those of the snapshot take effect as a refresh would have them.
    fn compare_with_snapshot(&mut self, observe: Observer) {
        let scenario = self.scenario.clone();
        let Some(snapshot) = &scenario.snapshot else { return };
        let differences = Differences::find(snapshot, &self.rm);
        if snapshot.is_what_if || differences.in_settings() {
            self.start_step(observe, |sim, step| sim.send(Input::Refresh(scenario.config.clone()), step));
        }
        self.monitor.waits.doubts = differences.doubts(snapshot, &scenario, &self.rm);
        self.monitor.waits.diagnose_all(&run_state!(self));
    }

    fn start_step(&mut self, observe: Observer, act: impl FnOnce(&mut Self, &mut Step)) {
        let mut step = Step::default();
        act(self, &mut step);
        self.finish_step(&mut step);
        observe(&step, self);
    }

    /// Tells the AM what it holds. In a snapshot it has sent its asks already.
    fn initialise_master(&mut self, app: &mut RecoveredApp) {
        let is_snapshot = self.scenario.is_snapshot();
        let Some(am) = self.am_mut(app.submission.app) else { return };
        for &container in &app.containers {
            match crate::Row::group_of(&container) {
                Some(group) => am.master.inherit(group, container),
                None => am.container = Some(container),
            }
        }
        if app.stage == Stage::Launched {
            am.master.paused_until = Some(Millis::MAX);
        } else if app.stage == Stage::Registered && is_snapshot {
            am.master.advance(0, &mut Vec::new());
            app.asks = am.master.recovered_asks();
        }
    }

    fn resume_processes(&mut self, app: &RecoveredApp, step: &mut Step) {
        let id = app.submission.app;
        if self.am_mut(id).is_none() {
            return;
        }
        for &container in &app.containers {
            self.nodes[container.node.index()].admit(container, 0, None);
            self.start_process(container, step);
        }
        if let Some(am) = self.am_mut(id).filter(|_| app.stage == Stage::Registered) {
            am.master.phase = Phase::Registered;
            self.note_am_contact(id);
            self.plan_heartbeat(id);
            self.wake(id);
        }
    }
}

/// Finds a node for each container. Containers that name no node go round-robin to the nodes that have the room.
struct Placer<'a> {
    scenario: &'a Scenario,
    rm: &'a ResourceManager,
    /// What is free on each node; `None` for one that has not joined.
    free: Vec<Option<Resource>>,
    next: usize,
    shortfalls: Vec<Shortfall>,
}

impl<'a> Placer<'a> {
    fn new(scenario: &'a Scenario, rm: &'a ResourceManager) -> Self {
        let free = scenario.nodes.iter().map(|node| node.is_there_at_start().then_some(node.capacity)).collect();
        Self { scenario, rm, free, next: 0, shortfalls: Vec::new() }
    }

    fn spec(&self, app: &RecoveredApp) -> &'a AppSpec {
        &self.scenario.apps[app.submission.app.index()]
    }

    fn normalised(&self, size: Resource) -> Resource {
        if self.scenario.is_snapshot() { size } else { self.rm.normalise(size) }
    }

    /// An AM that fits nowhere is asked for as usual.
    fn place_am(&mut self, app: &mut RecoveredApp, node: Option<NodeId>) {
        let spec = self.spec(app);
        let Some(size) = spec.am.map(|size| self.normalised(size)) else { return };
        app.submission.am = Some(size);
        if app.stage < Stage::Launched {
            return self.reserve(app, spec.am_reserved.as_slice(), RequestKey::AM, size);
        }
        let partition = self.scenario.config.am.default_partition.or(self.default_partition(spec));
        match self.take_room(node, partition.unwrap_or_default(), size) {
            Some(node) => {
                let lends =
                    !self.scenario.config.partitions[self.scenario.nodes[node.index()].partition.index()].exclusive;
                let borrows = self.scenario.is_snapshot() && lends && partition == Some(PartitionId::DEFAULT);
                app.borrowing.extend(borrows.then_some(RequestKey::AM));
                app.containers.push(next_container(app, node, RequestKey::AM, size));
            }
            None => {
                app.stage = Stage::Submitted;
                self.shortfalls.push(Shortfall { app: app.submission.app, group: None, missing: 1 });
            }
        }
    }

    fn place_tasks(&mut self, app: &mut RecoveredApp) {
        let (spec, registered) = (self.spec(app), app.stage == Stage::Registered);
        for (index, group) in spec.groups.iter().enumerate() {
            let (key, size) = (key_of(index, group), self.normalised(group.size));
            let partition = group.partition.or(self.default_partition(spec)).unwrap_or_default();
            let is_labelled = |node: NodeId| self.scenario.nodes[node.index()].partition != PartitionId::DEFAULT;
            let borrows =
                partition == PartitionId::DEFAULT && group.held.iter().filter_map(|held| held.node).any(is_labelled);
            app.borrowing.extend(borrows.then_some(key));
            let mut missing = 0;
            for held in &group.held {
                let mut left = held.count;
                while registered
                    && left > 0
                    && let Some(node) = self.take_room(held.node, partition, size)
                {
                    app.containers.push(next_container(app, node, key, size));
                    left -= 1;
                }
                missing += left;
            }
            self.shortfalls.extend((missing > 0).then_some(Shortfall {
                app: app.submission.app,
                group: Some(index),
                missing,
            }));
        }
        for (index, group) in spec.groups.iter().enumerate().filter(|_| registered) {
            self.reserve(app, &group.reserved, key_of(index, group), self.normalised(group.size));
        }
    }

    fn reserve(&self, app: &mut RecoveredApp, nodes: &[NodeId], key: RequestKey, size: Resource) {
        for &node in nodes.iter().filter(|node| self.free[node.index()].is_some()) {
            app.reservations.push(next_container(app, node, key, size));
        }
    }

    /// The application's own label, or else its queue's.
    fn default_partition(&self, spec: &AppSpec) -> Option<PartitionId> {
        spec.partition.or_else(|| self.rm.default_partition(&spec.queue))
    }

    /// A real node may hold more than its capacity, which can be lowered under running containers.
    fn take_room(&mut self, named: Option<NodeId>, partition: PartitionId, size: Resource) -> Option<NodeId> {
        let has_room = |&node: &usize| self.free[node].is_some_and(|free| self.rm.calculator().fits(size, free));
        let node = match named.map(NodeId::index) {
            Some(node) => Some(node).filter(|node| self.scenario.is_snapshot() || has_room(node))?,
            None => {
                let count = self.free.len();
                let mut in_turn = (self.next..self.next + count).map(|node| node % count);
                let node = in_turn.find(|node| self.scenario.nodes[*node].partition == partition && has_room(node))?;
                self.next = node + 1;
                node
            }
        };
        *self.free[node].as_mut()? -= size;
        Some(NodeId::from_index(node))
    }
}

fn next_container(app: &RecoveredApp, node: NodeId, key: RequestKey, size: Resource) -> ContainerInfo {
    let serial = (app.containers.len() + app.reservations.len() + 1) as u32;
    let id = ContainerId { attempt: AttemptId { app: app.submission.app, number: 1 }, serial };
    ContainerInfo { id, node, key, size, is_am: key == RequestKey::AM }
}
