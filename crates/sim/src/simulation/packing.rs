//! Packs a simulation. Processes and their exits go last, because they mostly follow from the RM's containers.

use yarnscope_core::{ContainerMap, NodeId};
use yarnscope_pack::{Pack, Packed};

use super::Simulation;
use crate::Process;
use crate::event_queue::Scheduled;

impl Simulation {
    pub(crate) fn packed(&self) -> Packed {
        Packed::new(self.scenario.apps.len(), |to| {
            self.pack(to);
            let none = ContainerMap::default();
            for (node, manager) in (0..).map(NodeId).zip(&self.nodes) {
                manager.pack_processes(self.rm.node(node).map_or(&none, |node| &node.containers), to);
            }
        })
    }

    pub(crate) fn unpacked(packed: &Packed) -> Self {
        let (from, none) = (&mut packed.unpacker(), ContainerMap::default());
        let mut sim = Self::unpack(from);
        for (node, manager) in (0..).map(NodeId).zip(&mut sim.nodes) {
            manager.unpack_processes(sim.rm.node(node).map_or(&none, |node| &node.containers), from);
            for Process { container, exit_at, .. } in manager.processes().iter() {
                exit_at.inspect(|&time| sim.event_queue.plan(time, Scheduled::Exit(node, container.id)));
            }
        }
        sim
    }
}
