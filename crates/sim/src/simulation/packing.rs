//! Packs the whole state, with the parts that are better told from the rest.

use yarnscope_core::{NodeId, Pack, Packed, Tenants};

use super::Simulation;
use crate::Process;
use crate::agenda::Job;

impl Simulation {
    pub(crate) fn packed(&self) -> Packed {
        Packed::new(self.scenario.apps.len(), |to| {
            self.pack(to);
            let none = Tenants::default();
            for (node, manager) in (0..).map(NodeId).zip(&self.nodes) {
                manager.pack_processes(self.rm.node(node).map_or(&none, |node| &node.containers), to);
            }
        })
    }

    pub(crate) fn unpacked(packed: &Packed) -> Self {
        let (from, none) = (&mut packed.unpacker(), Tenants::default());
        let mut sim = Self::unpack(from);
        for (node, manager) in (0..).map(NodeId).zip(&mut sim.nodes) {
            manager.unpack_processes(sim.rm.node(node).map_or(&none, |node| &node.containers), from);
            for Process { container, exit_at, .. } in manager.processes().iter() {
                exit_at.inspect(|&time| sim.agenda.plan(time, Job::Exit(node, container.id)));
            }
        }
        sim
    }
}
