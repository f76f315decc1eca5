//! The registered nodes, and their totals by partition.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use yarnscope_pack::Pack;

use crate::java_order::{HashTable, node_hash};
use crate::per_partition::{Empty, PerPartition};
use crate::{
    AppId, Container, ContainerId, ContainerMap, Name, Node, NodeId, NodeRegistration, PartitionId, RequestKey,
    Resource,
};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct Cluster {
    nodes: Vec<Option<Node>>,
    /// Each node's free memory and vcores, in one array for quick scans.
    free: Vec<(i64, i64)>,
    /// What each node is reserved for, in one array for the same reason.
    reservation_summaries: Vec<Option<ReservationSummary>>,
    pub partitions: PerPartition<Partition>,
    pub total: Resource,
    pub node_count: u32,
    /// The table of Hadoop's map of the nodes.
    pub node_table: HashTable,
    /// The most of each type on any one node.
    largest: Resource,
    registrations: u32,
    keeps_usage_order: bool,
}

/// The part of a reservation that is needed to retry it on a node that still lacks the room.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) struct ReservationSummary {
    pub app: AppId,
    pub key: RequestKey,
    pub memory: i64,
}

#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct Partition {
    pub total: Resource,
    pub node_count: u32,
    /// How many of them are [candidates](Node::is_candidate).
    pub candidate_count: u32,
    pub members: BTreeSet<NodeId>,
    pub reserved: BTreeSet<NodeId>,
    /// `ResourceUsageMultiNodeLookupPolicy`'s order: least allocated first, then by host.
    by_usage: BTreeSet<(Resource, Name, NodeId)>,
}

impl Empty for Partition {
    const EMPTY: &'static Self = &Self {
        total: Resource::ZERO,
        node_count: 0,
        candidate_count: 0,
        members: BTreeSet::new(),
        reserved: BTreeSet::new(),
        by_usage: BTreeSet::new(),
    };
}

const ABSENT: (i64, i64) = (i64::MIN, i64::MIN);

fn free_on(node: &Node) -> (i64, i64) {
    (node.free().memory(), node.free().vcores())
}

fn usage_key(node: &Node) -> (Resource, Name, NodeId) {
    (node.allocated, node.host.clone(), node.id)
}

impl Cluster {
    /// The order by usage costs something on every allocation, so it is kept only on request.
    pub fn new(keeps_usage_order: bool) -> Self {
        Self { keeps_usage_order, ..Self::default() }
    }

    pub fn keep_usage_order(&mut self, keeps: bool) {
        self.keeps_usage_order = keeps;
        for node in self.nodes.iter().flatten() {
            let order = &mut self.partitions[node.partition].by_usage;
            _ = if keeps { order.insert(usage_key(node)) } else { order.remove(&usage_key(node)) };
        }
    }

    pub fn get(&self, node: NodeId) -> Option<&Node> {
        self.nodes.get(node.index())?.as_ref()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().flatten()
    }

    pub fn members(&self, partition: PartitionId) -> impl Iterator<Item = &Node> {
        self.partitions[partition].members.iter().map(|&node| &self[node])
    }

    #[inline]
    pub fn free_memory(&self, node: NodeId) -> i64 {
        self.free[node.index()].0
    }

    pub fn reservation_summary(&self, node: NodeId) -> Option<ReservationSummary> {
        self.reservation_summaries[node.index()]
    }

    /// The first node from `from` on that has this much memory and so many vcores free, found without a visit to each.
    pub fn next_with(&self, from: NodeId, (memory, vcores): (i64, i64)) -> Option<&Node> {
        let skipped = self.free.get(from.index()..)?.iter().position(|free| free.0 >= memory && free.1 >= vcores)?;
        self.nodes[from.index() + skipped].as_ref()
    }

    pub fn by_usage(&self, partition: PartitionId) -> impl Iterator<Item = NodeId> + Clone {
        self.partitions[partition].by_usage.iter().map(|&(_, _, node)| node)
    }

    /// `configured`, cut down to the largest node.
    pub fn maximum_allocation(&self, configured: Resource) -> Resource {
        if self.node_count == 0 { configured } else { configured.componentwise_min(self.largest) }
    }

    pub fn add(&mut self, registration: &NodeRegistration) {
        let node = Node {
            id: registration.node,
            host: registration.host.clone(),
            rack: registration.rack,
            partition: registration.partition,
            capacity: registration.capacity,
            allocated: Resource::ZERO,
            containers: ContainerMap::default(),
            reservation: None,
            kill_orders: Vec::new(),
            silent: false,
            decommissioning: None,
            apps_seen: registration.may_decommission.then(Vec::new),
            killable: Resource::ZERO,
            revocations: Vec::new(),
            java_hash: node_hash(&registration.host),
            arrival: self.registrations,
            container_table: HashTable::default(),
        };
        self.registrations += 1;
        self.node_count += 1;
        self.node_table.grow(self.node_count as usize);
        self.total += node.capacity;
        self.largest = self.largest.componentwise_max(node.capacity);
        let partition = &mut self.partitions[node.partition];
        partition.total += node.capacity;
        partition.node_count += 1;
        partition.candidate_count += 1;
        partition.members.insert(node.id);
        if self.keeps_usage_order {
            partition.by_usage.insert(usage_key(&node));
        }
        let index = node.id.index();
        if self.nodes.len() <= index {
            self.nodes.resize(index + 1, None);
            self.free.resize(index + 1, ABSENT);
            self.reservation_summaries.resize(index + 1, None);
        }
        self.free[index] = free_on(&node);
        self.nodes[index] = Some(node);
    }

    /// The node must hold nothing.
    pub fn remove(&mut self, id: NodeId) -> Option<Node> {
        let node = self.nodes[id.index()].take()?;
        self.free[id.index()] = ABSENT;
        self.node_count -= 1;
        self.total -= node.capacity;
        let partition = &mut self.partitions[node.partition];
        partition.total -= node.capacity;
        partition.node_count -= 1;
        partition.candidate_count -= u32::from(node.is_candidate());
        partition.members.remove(&id);
        partition.by_usage.remove(&usage_key(&node));
        self.find_largest();
        Some(node)
    }

    /// Returns the capacity before. Hadoop takes the node out of its maps, and puts it back.
    pub fn resize(&mut self, id: NodeId, capacity: Resource) -> Resource {
        let arrival = self.registrations;
        self.registrations += 1;
        let node = &mut self[id];
        node.arrival = arrival;
        let (before, partition) = (std::mem::replace(&mut node.capacity, capacity), node.partition);
        self.free[id.index()] = free_on(&self[id]);
        self.total += capacity - before;
        self.partitions[partition].total += capacity - before;
        self.find_largest();
        before
    }

    fn find_largest(&mut self) {
        self.largest = self.nodes().map(|node| node.capacity).fold(Resource::ZERO, Resource::componentwise_max);
    }

    /// For a change to whether the node is silent or decommissioning.
    pub fn edit_standing(&mut self, id: NodeId, edit: impl FnOnce(&mut Node)) {
        let node = &mut self[id];
        let was_candidate = node.is_candidate();
        edit(node);
        let (is_candidate, partition) = (node.is_candidate(), node.partition);
        let count = &mut self.partitions[partition].candidate_count;
        *count = *count + u32::from(is_candidate) - u32::from(was_candidate);
    }

    pub fn charge(&mut self, container: Container) {
        let id = container.info.node;
        self.set_allocated(id, self[id].allocated + container.info.size);
        let node = &mut self[id];
        node.containers.push(container);
        node.container_table.grow(node.containers.len());
    }

    pub fn discharge(&mut self, id: NodeId, container: ContainerId) -> Option<Container> {
        let node = &mut self[id];
        let container = node.containers.remove(container)?;
        if container.killable {
            node.killable -= container.info.size;
        }
        self.set_allocated(id, self[id].allocated - container.info.size);
        Some(container)
    }

    /// Returns the reservation that the node had.
    pub fn set_reservation(&mut self, id: NodeId, reservation: Option<Container>) -> Option<Container> {
        self.reservation_summaries[id.index()] = reservation.as_ref().map(|Container { info, .. }| {
            ReservationSummary { app: info.id.app(), key: info.key, memory: info.size.memory() }
        });
        let partition = self[id].partition;
        let reserved = &mut self.partitions[partition].reserved;
        if reservation.is_some() {
            reserved.insert(id);
        } else {
            reserved.remove(&id);
        }
        std::mem::replace(&mut self[id].reservation, reservation.map(Box::new)).map(|held| *held)
    }

    fn set_allocated(&mut self, id: NodeId, allocated: Resource) {
        let Some(node) = &mut self.nodes[id.index()] else { return };
        if self.keeps_usage_order {
            let order = &mut self.partitions[node.partition].by_usage;
            order.remove(&usage_key(node));
            order.insert((allocated, node.host.clone(), id));
        }
        node.allocated = allocated;
        self.free[id.index()] = free_on(node);
    }
}

impl Index<NodeId> for Cluster {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        self.get(node).expect("the RM refers only to registered nodes")
    }
}

impl IndexMut<NodeId> for Cluster {
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        self.nodes[node.index()].as_mut().expect("the RM refers only to registered nodes")
    }
}
