//! Nodes, as they register, change and leave.

use yarnscope_core::Resource;

use super::{AT_ONCE, Assembler};
use crate::Departure;
use crate::facts::Index;
use crate::history::{BEFORE, Change, ContainerChange, Ending, History, NodeChange, Presence, Step};

impl Assembler<'_> {
    pub(super) fn set_cluster_size(&mut self, size: Index, step: Step) -> Option<()> {
        let size = self.facts.size(size).filter(|size| self.history.cluster_size.last() != Some(size))?;
        self.history.cluster_size.set(step, size);
        Some(())
    }

    /// A node that is in use, and has not been added, was there before the log began.
    pub(super) fn present_node(&mut self, node: Index) -> Option<u32> {
        let presence = &mut self.history.nodes.get_mut(node as usize)?.presence;
        if presence.last().is_none() {
            presence.set(BEFORE, Presence::Registered);
        }
        Some(node)
    }

    pub(super) fn set_capacity(&mut self, node: Index, capacity: Resource) -> Option<()> {
        let step = match self.history.nodes.get(node as usize)?.capacity.last() {
            None => BEFORE,
            Some(&known) if known == capacity => return None,
            Some(_) => {
                let step = self.happen(Change::Node(node, NodeChange::Resized));
                self.history.cluster_size.set(step, Resource::ZERO);
                step
            }
        };
        self.history.nodes[node as usize].capacity.set(step, capacity);
        Some(())
    }

    pub(super) fn add_node(&mut self, node: Index, cluster_size: Index) -> Option<()> {
        self.history.nodes.get(node as usize).filter(|node| node.presence.last() != Some(&Presence::Registered))?;
        let step = self.happen(Change::Node(node, NodeChange::Added));
        self.history.nodes[node as usize].presence.set(step, Presence::Registered);
        self.readings.push((step, node, None));
        self.set_cluster_size(cluster_size, step)
    }

    /// The scheduler kills a node's containers, and then says that it has removed the node.
    pub(super) fn remove_node(&mut self, node: Index, cluster_size: Index) -> Option<()> {
        let node = self.present_node(node)?;
        let History { events, containers, nodes, .. } = &mut self.history;
        nodes[node as usize].presence.last().filter(|presence| !matches!(presence, Presence::Removed(_)))?;
        let lately =
            events.iter().zip(0..events.len() as Step).rev().take_while(|(event, _)| event.time + 1000 >= self.now);
        for (event, step) in lately {
            match event.change {
                Change::Container(index, ContainerChange::Ended) => {
                    let container = &mut containers[index as usize];
                    if container.ending == Ending::Killed && container.node.is_none_or(|own| own == node) {
                        (container.ending, container.freed) = (Ending::NodeLost, step);
                    }
                }
                Change::Node(_, NodeChange::Removed) => break,
                _ => {}
            }
        }
        let departure = self.departures[node as usize].filter(|&(time, _)| time + AT_ONCE >= self.now);
        let step = self.happen(Change::Node(node, NodeChange::Removed));
        self.history.nodes[node as usize].presence.set(step, Presence::Removed(departure.map(|(_, state)| state)));
        self.set_cluster_size(cluster_size, step)
    }

    /// The node's state may be logged before its removal or after it.
    pub(super) fn note_departure(&mut self, node: Index, departure: Departure) -> Option<()> {
        *self.departures.get_mut(node as usize)? = Some((self.now, departure));
        if departure == Departure::Decommissioning {
            self.present_node(node);
            let step = self.happen(Change::Node(node, NodeChange::Decommissioning));
            self.history.nodes[node as usize].decommissioning = Some(step);
        } else if let (step, Presence::Removed(cause)) = self.history.nodes[node as usize].presence.last_mut()?
            && self.history.events[*step as usize].time + AT_ONCE >= self.now
        {
            *cause = Some(departure);
        }
        Some(())
    }
}
