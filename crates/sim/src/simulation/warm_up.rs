//! Reaches a scenario's starting state through ordinary inputs, all at time zero.
//!
//! Each container is asked for on its own, and only the node that is meant for it heartbeats.

use yarnscope_core::{AllocateRequest, AppId, Attention, Input, NodeId, Pack, Reply, Resource, Timer};

use super::Simulation;
use crate::master::{Phase, asks_for, key_of};
use crate::{Arrival, Placement, Step};

/// Part of the starting state that the scheduler's limits do not allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack)]
pub struct Shortfall {
    pub app: AppId,
    /// `None` for the AM.
    pub group: Option<usize>,
    pub missing: u32,
}

struct WarmUp<'a> {
    sim: &'a mut Simulation,
    observe: &'a mut dyn FnMut(&Step, &Simulation),
    /// Containers for which no node is named are dealt round the nodes, from this one.
    next_node: usize,
}

impl Simulation {
    pub(super) fn warm_up(&mut self, observe: &mut dyn FnMut(&Step, &Self)) {
        let apps = self.scenario.apps.iter().enumerate().filter_map(|(index, app)| match app.arrival {
            Arrival::AlreadyRunning { am_node } => Some((AppId::from_index(index), am_node)),
            _ => None,
        });
        let apps: Vec<_> = apps.collect();
        if !apps.is_empty() {
            WarmUp { sim: self, observe, next_node: 0 }.run(&apps);
        }
    }
}

impl WarmUp<'_> {
    fn run(&mut self, apps: &[(AppId, Option<NodeId>)]) {
        let scenario = self.sim.scenario.clone();
        let nodes = (0..scenario.nodes.len()).map(NodeId::from_index);
        for node in nodes.clone().filter(|node| !scenario.nodes[node.index()].joins_later) {
            self.step(|sim, step| sim.register_node(node, step));
        }
        // AMs come first, since a queue's AM limit falls as the other queues fill.
        for &(app, am_node) in apps {
            self.start_am(app, am_node);
        }
        for &(app, _) in apps {
            for (index, group) in scenario.apps[app.index()].groups.iter().enumerate() {
                let missing = group.held.iter().map(|held| self.hold(app, index, held.count, held.node)).sum();
                if missing > 0 {
                    self.sim.shortfalls.push(Shortfall { app, group: Some(index), missing });
                }
            }
        }
        for node in nodes {
            if self.sim.nodes[node.index()].has_news() {
                self.step(|sim, step| sim.send_heartbeat(node, step));
            }
        }
    }

    fn step(&mut self, act: impl FnOnce(&mut Simulation, &mut Step)) {
        let mut step = Step::default();
        act(self.sim, &mut step);
        self.sim.conclude(&mut step);
        (self.observe)(&step, self.sim);
    }

    fn start_am(&mut self, app: AppId, node: Option<NodeId>) {
        self.step(|sim, step| sim.submit(app, step));
        let container = |sim: &Simulation| sim.seats[app.index()].as_ref()?.container;
        if let Some(size) = self.sim.scenario.apps[app.index()].am {
            self.offer_nodes(app, node, size, |sim| container(sim).is_some());
            if let Some(container) = container(self.sim) {
                self.step(|sim, step| sim.launch(container.id, step));
            }
        }
        if self.sim.master(app).is_some() {
            self.step(|sim, step| sim.register(app, step));
        } else {
            self.sim.shortfalls.push(Shortfall { app, group: None, missing: 1 });
        }
    }

    /// Returns how many of `count` were not granted.
    fn hold(&mut self, app: AppId, index: usize, count: u32, node: Option<NodeId>) -> u32 {
        let scenario = self.sim.scenario.clone();
        let Some(poll) =
            self.sim.master(app).filter(|master| master.phase == Phase::Registered).map(|master| master.poll())
        else {
            return count;
        };
        let group = &scenario.apps[app.index()].groups[index];
        let placement = Placement { nodes: node.into_iter().collect(), racks: Vec::new(), strict: true };
        let ask = |count| AllocateRequest {
            asks: asks_for(&scenario, key_of(index, group), group, &placement, count),
            ..poll.clone()
        };
        let satisfied = |sim: &Simulation| {
            sim.rm.app(app).and_then(|app| app.attempt.as_ref()).is_none_or(|attempt| attempt.pending().is_zero())
        };
        self.step(|sim, step| sim.tell(Input::Allocate(ask(count)), step));
        self.offer_nodes(app, node, group.size, satisfied);

        let mut granted = Vec::new();
        self.step(|sim, step| {
            sim.call(Input::Allocate(ask(0)), step, |_, reply, _| {
                if let Reply::Allocate(reply) = reply {
                    granted.clone_from(&reply.allocated);
                }
            });
        });
        for &container in &granted {
            if let Some(seat) = self.sim.seat(app) {
                seat.master.inherit(index, container);
            }
            self.sim.begin_launch(container);
            self.step(|sim, step| sim.launch(container.id, step));
        }
        count.saturating_sub(granted.len() as u32)
    }

    /// Has nodes with room heartbeat until `done`, or until a whole round gives the application nothing.
    fn offer_nodes(&mut self, app: AppId, only: Option<NodeId>, size: Resource, done: impl Fn(&Simulation) -> bool) {
        if self.sim.rm.config().fair().is_some() {
            self.step(|sim, step| sim.tell(Input::Tick(Timer::FairUpdate), step));
        }
        let held = |sim: &Simulation| sim.rm.app(app).and_then(|app| Some(app.attempt.as_ref()?.container_count()));
        let (size, nodes) = (self.sim.rm.normalise(size), self.sim.nodes.len());
        let mut misses = 0;
        while !done(self.sim) && misses < only.map_or(nodes, |_| 1) {
            let node = only.unwrap_or_else(|| {
                let node = NodeId::from_index(self.next_node);
                self.next_node = (self.next_node + 1) % nodes;
                node
            });
            let (rm, before) = (&self.sim.rm, held(self.sim));
            let has_room = rm.node(node).is_some_and(|node| rm.calculator().fits(size, node.free()));
            if has_room && rm.attention(node) != Attention::Reserved {
                self.step(|sim, step| sim.send_heartbeat(node, step));
            }
            misses = if held(self.sim) == before { misses + 1 } else { 0 };
        }
    }
}
