//! The ResourceManager's books for one node.

use crate::{Container, ContainerId, Name, NodeId, PartitionId, RackId, Resource};

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub id: NodeId,
    pub host: Name,
    pub rack: RackId,
    pub partition: PartitionId,
    pub capacity: Resource,
    /// The sum of `containers`.
    pub booked: Resource,
    /// Oldest first, including those that were ended and whose exit is not confirmed.
    pub containers: Vec<Container>,
    pub reservation: Option<Container>,
    /// Kill orders that the next heartbeat will carry.
    pub kill_orders: Vec<ContainerId>,
    pub silent: bool,
}

impl Node {
    pub fn free(&self) -> Resource {
        self.capacity - self.booked
    }
}
