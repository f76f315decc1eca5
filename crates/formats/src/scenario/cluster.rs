//! A scenario's nodes and racks.

use std::ops::Range;

use strum::VariantArray;
use yarnscope_core::{NodeId, PartitionId, Place, RackId, Resource};
use yarnscope_sim::{NodeSpec, NodeState};

use super::{Builder, DEFAULT_NODE, size};
use crate::Location;
use crate::findings::quote;
use crate::yaml::Node;

impl Builder<'_> {
    /// Gives the indices of the entry's nodes.
    pub fn add_nodes(&mut self, entry: &Node) -> Range<usize> {
        let first = self.scenario.nodes.len();
        let state = NodeState::VARIANTS.iter().find(|state| entry.text_of("state") == Some(state.into_str()));
        let spec = NodeSpec {
            name: "".into(),
            rack: self.declare_rack(entry.text_of("rack").unwrap_or("default-rack")),
            partition: self.partition(entry).unwrap_or(PartitionId::DEFAULT),
            capacity: self.resource(entry, 0, 8),
            joins_later: false,
            leaves_later: false,
            on_shortage: entry.text_of("on-shortage").and_then(|name| name.parse().ok()).unwrap_or_default(),
            state: state.copied().unwrap_or(NodeState::Running),
            health_report: entry.text_of("health-report").map(Into::into),
        };
        let (memory, minimum) = (spec.capacity.memory(), self.scenario.config.minimum_allocation.memory());
        if memory < minimum && spec.state == NodeState::Running {
            let message =
                format!("{memory} MB is less than the minimum allocation of {minimum} MB, so nothing can run here");
            self.report.warn(entry.location_of("memory"), message);
        }
        let names = self.nodes.add(entry, DEFAULT_NODE, "", self.report);
        self.scenario.nodes.extend(names.into_iter().map(|name| NodeSpec { name: name.into(), ..spec.clone() }));
        first..self.scenario.nodes.len()
    }

    pub fn declare_rack(&mut self, name: &str) -> RackId {
        self.find_rack(name).unwrap_or_else(|| {
            let (name, racks) = (name.trim_start_matches('/'), &mut self.scenario.racks);
            self.racks.insert(name.to_owned(), racks.len());
            racks.push(name.into());
            RackId::from_index(racks.len() - 1)
        })
    }

    fn find_rack(&self, name: &str) -> Option<RackId> {
        self.racks.get(name.trim_start_matches('/')).copied().map(RackId::from_index)
    }

    pub fn rack(&mut self, name: &str, location: &Location) -> Option<RackId> {
        let rack = self.find_rack(name);
        if rack.is_none() {
            self.report.malformed(location, format!("no node is in a rack named {}", quote(name)));
        }
        rack
    }

    pub fn node(&mut self, holder: &Node, key: &str) -> Option<NodeId> {
        self.nodes.one(holder, key, self.report).map(NodeId::from_index)
    }

    /// The nodes and racks that a key names. A node's name outranks a rack's.
    pub fn places(&mut self, holder: &Node, key: &str) -> Vec<Place> {
        let mut places = Vec::new();
        for (name, location) in holder.names_of(key) {
            match self.find_rack(name).filter(|_| self.nodes.find(name).is_none()) {
                Some(rack) => places.push(Place::Rack(rack)),
                None => places.extend(self.node_ids(name, location).into_iter().map(Place::Node)),
            }
        }
        places
    }

    pub fn node_ids(&mut self, name: &str, location: &Location) -> Vec<NodeId> {
        let indices = self.nodes.all(name, location, self.report);
        if self.count_parts(indices.len(), location) { indices.map(NodeId::from_index).collect() } else { Vec::new() }
    }

    pub fn partition(&self, holder: &Node) -> Option<PartitionId> {
        self.scenario.config.partition(holder.text_of("label")?)
    }

    /// A holder's `memory`, `vcores` and `resources`.
    pub fn resource(&self, holder: &Node, default_memory: i64, default_vcores: i64) -> Resource {
        let mut resource = Resource::new(
            size(holder, "memory").unwrap_or(default_memory),
            holder.integer_of("vcores").unwrap_or(default_vcores),
        );
        for (name, amount) in holder.entries_of("resources") {
            if let Some(kind) = self.scenario.config.resource_types.iter().position(|declared| **declared == **name) {
                resource[kind] = amount.integer().unwrap_or_default();
            }
        }
        resource
    }
}
