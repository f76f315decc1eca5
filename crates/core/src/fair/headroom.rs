//! What an AM is told that it could still get (Hadoop's `FSAppAttempt.getHeadroom`).

use std::collections::BTreeSet;

use super::FairScheduler;
use crate::books::Books;
use crate::config::SchedulingPolicy;
use crate::{AppId, Node, NodeId, Pack, Place, Resource};

/// The nodes that a blacklist covered when it last changed. Those that join later are missed, and
/// those that are lost count on, as empty.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Shunned {
    blacklist: BTreeSet<Place>,
    capacities: Vec<(NodeId, Resource)>,
}

impl FairScheduler {
    /// What is left of the queue's share, within its maximum and the nodes open to the application.
    pub(super) fn headroom_of(&mut self, books: &Books, id: AppId) -> Resource {
        let blacklist = &books.apps.attempt(id).blacklist;
        if self.apps[id].shunned.blacklist != *blacklist {
            let nodes: BTreeSet<_> = blacklist.iter().flat_map(|place| self.nodes_at(place)).collect();
            let known = nodes.into_iter().filter_map(|&node| books.cluster.get(node));
            let capacities = known.map(|node| (node.id, node.capacity)).collect();
            self.apps[id].shunned = Shunned { blacklist: blacklist.clone(), capacities };
        }
        let (app, leaf) = (&self.apps[id], &self.queues[self.apps[id].queue]);
        let free = |&(node, capacity)| books.cluster.get(node).map_or(capacity, Node::free);
        let available = app.shunned.capacities.iter().map(free).fold(self.available(books), Resource::sub_non_negative);

        let most = available.componentwise_min(leaf.room(books.cluster.total));
        let within_share = most.componentwise_min(leaf.share.saturating_sub(leaf.used));
        let vcores = if leaf.policy == SchedulingPolicy::Drf { within_share.vcores() } else { most.vcores() };
        Resource::new(within_share.memory(), vcores)
    }

    fn nodes_at<'a>(&'a self, place: &'a Place) -> &'a [NodeId] {
        match place {
            Place::Node(node) => std::slice::from_ref(node),
            Place::Rack(rack) => self.rack(*rack),
            Place::Any => &[],
        }
    }
}
