//! The ResourceManager's books for one node.

use crate::java_order::HashTable;
use crate::{Container, ContainerId, Name, NodeId, Pack, PartitionId, RackId, Resource, Tenants};

#[derive(Clone, Debug, PartialEq, Pack)]
pub struct Node {
    pub id: NodeId,
    pub host: Name,
    pub rack: RackId,
    pub partition: PartitionId,
    pub capacity: Resource,
    /// The sum of `containers`.
    pub booked: Resource,
    /// Oldest first, including those that were ended and whose exit is not confirmed.
    pub containers: Tenants<Container>,
    pub reservation: Option<Box<Container>>,
    /// Kill orders that the next heartbeat will carry.
    pub kill_orders: Vec<ContainerId>,
    pub silent: bool,
    /// The sum of the containers that lazy preemption may kill.
    pub(crate) killable: Resource,
    /// Void tokens, and whether the node has been told, under `revoke-token`.
    pub(crate) revocations: Vec<(ContainerId, bool)>,
    pub(crate) java_hash: i32,
    /// Counts up with each registration.
    pub(crate) arrival: u32,
    /// The table of Hadoop's map of this node's containers.
    pub(crate) container_table: HashTable,
}

impl Node {
    pub fn free(&self) -> Resource {
        self.capacity - self.booked
    }

    pub fn container(&self, id: ContainerId) -> Option<&Container> {
        self.containers.get(id)
    }

    pub(crate) fn container_mut(&mut self, id: ContainerId) -> Option<&mut Container> {
        self.containers.get_mut(id)
    }
}
