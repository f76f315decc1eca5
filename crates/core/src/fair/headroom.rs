//! What an AM is told that it could still get (Hadoop's `FSAppAttempt.getHeadroom`).

use std::collections::BTreeSet;

use yarnscope_pack::Pack;

use super::FairScheduler;
use crate::config::SchedulingPolicy;
use crate::rm_state::RmState;
use crate::{AppId, Node, NodeId, Place, Resource};

/// The nodes that a blacklist covered when it last changed. Hadoop misses nodes that join later, and goes on counting
/// lost ones as empty.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct BlacklistedCapacity {
    blacklist: BTreeSet<Place>,
    capacities: Vec<(NodeId, Resource)>,
}

impl FairScheduler {
    /// What is left of the queue's share, within its maximum and the nodes open to the application.
    pub(super) fn headroom_of(&mut self, rm: &RmState, id: AppId) -> Resource {
        let blacklist = &rm.apps.attempt(id).blacklist;
        if self.apps[id].blacklisted.blacklist != *blacklist {
            let nodes: BTreeSet<_> = blacklist.iter().flat_map(|place| self.nodes_at(place)).collect();
            let known = nodes.into_iter().filter_map(|&node| rm.cluster.get(node));
            let capacities = known.map(|node| (node.id, node.capacity)).collect();
            self.apps[id].blacklisted = BlacklistedCapacity { blacklist: blacklist.clone(), capacities };
        }
        let (app, leaf) = (&self.apps[id], &self.queues[self.apps[id].queue]);
        let free = |&(node, capacity)| rm.cluster.get(node).map_or(capacity, Node::free);
        let available =
            app.blacklisted.capacities.iter().map(free).fold(self.available(rm), Resource::sub_non_negative);

        let most = available.componentwise_min(leaf.room(rm.cluster.total));
        let within_share = most.componentwise_min(leaf.share.saturating_sub(leaf.used));
        let vcores = if leaf.policy == SchedulingPolicy::Drf { within_share.vcores() } else { most.vcores() };
        Resource::new(within_share.memory(), vcores)
    }

    /// A node that leaves goes on counting against those who blacklisted it, with the capacity that it had last.
    pub(super) fn note_capacity(&mut self, node: &Node) {
        if node.decommissioning.is_some() {
            let remembered = self.apps.iter_mut().flat_map(|app| &mut app.blacklisted.capacities);
            remembered.filter(|(id, _)| *id == node.id).for_each(|(_, capacity)| *capacity = node.capacity);
        }
    }

    fn nodes_at<'a>(&'a self, place: &'a Place) -> &'a [NodeId] {
        match place {
            Place::Node(node) => std::slice::from_ref(node),
            Place::Rack(rack) => self.rack(*rack),
            Place::Any => &[],
        }
    }
}
