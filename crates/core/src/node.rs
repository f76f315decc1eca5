//! A node as the ResourceManager knows it (Hadoop's `SchedulerNode` and `RMNodeImpl`).

use yarnscope_pack::Pack;

use crate::java_order::HashTable;
use crate::{AppId, Container, ContainerId, ContainerMap, Millis, Name, NodeId, PartitionId, RackId, Resource};

#[derive(Clone, Debug, PartialEq, Pack)]
pub struct Node {
    pub id: NodeId,
    pub host: Name,
    pub rack: RackId,
    pub partition: PartitionId,
    pub capacity: Resource,
    /// The sum of `containers`.
    pub allocated: Resource,
    /// The containers charged to the node, oldest first. Includes those that the RM has ended and whose exit is not
    /// confirmed.
    pub containers: ContainerMap<Container>,
    pub reservation: Option<Box<Container>>,
    /// Kill orders that the next heartbeat will carry.
    pub kill_orders: Vec<ContainerId>,
    /// Whether the node has missed enough heartbeats for multi-node placement to pass it over.
    pub silent: bool,
    pub decommissioning: Option<Decommissioning>,
    /// The applications that its heartbeats have listed, if it may be decommissioned.
    pub(crate) apps_seen: Option<Vec<AppId>>,
    /// The sum of the containers that lazy preemption may kill.
    pub(crate) killable: Resource,
    /// Void tokens, and whether the node has been told, under `revoke-token`.
    pub(crate) revocations: Vec<(ContainerId, bool)>,
    pub(crate) java_hash: i32,
    /// The node's place in the order of registration.
    pub(crate) arrival: u32,
    /// The table of Hadoop's map of this node's containers.
    pub(crate) container_table: HashTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub struct Decommissioning {
    pub timeout: Option<Millis>,
    /// The timeout counts from the node's next heartbeat.
    pub(crate) since: Option<Millis>,
}

impl Node {
    /// Whether Hadoop 3.4's multi-node placement has it among its candidates.
    pub(crate) fn is_candidate(&self) -> bool {
        !self.silent && self.decommissioning.is_none()
    }

    pub(crate) fn note_apps(&mut self, apps: impl Iterator<Item = AppId>) {
        let Some(seen) = &mut self.apps_seen else { return };
        for app in apps {
            if let Err(at) = seen.binary_search(&app) {
                seen.insert(at, app);
            }
        }
    }

    pub fn free(&self) -> Resource {
        self.capacity - self.allocated
    }

    pub fn container(&self, id: ContainerId) -> Option<&Container> {
        self.containers.get(id)
    }

    pub(crate) fn container_mut(&mut self, id: ContainerId) -> Option<&mut Container> {
        self.containers.get_mut(id)
    }
}
