//! Registration, heartbeats and loss of nodes.

use std::mem::take;

use super::decommissioning::Departure;
use crate::behaviour::LostCompletion;
use crate::rm_state::Context;
use crate::scheduler::Scheduler;
use crate::{
    ContainerId, ContainerState, EndCause, Event, HeartbeatReply, Node, NodeHeartbeat, NodeId, NodeRegistration,
    Refusal, Release, UnreserveCause,
};

impl Context<'_> {
    pub fn register_node(
        &mut self,
        scheduler: &mut dyn Scheduler,
        registration: &NodeRegistration,
    ) -> Result<(), Refusal> {
        let node = registration.node;
        if self.rm.cluster.get(node).is_some() {
            return Err(Refusal::Duplicate);
        }
        self.rm.cluster.add(registration);
        self.journal.record(Event::NodeAdded { node });
        scheduler.cluster_resized(self, node);
        Ok(())
    }

    pub fn node_heartbeat(
        &mut self,
        scheduler: &mut dyn Scheduler,
        heartbeat: &NodeHeartbeat,
    ) -> Result<HeartbeatReply, Refusal> {
        let id = heartbeat.node;
        self.set_silent(id, false)?;
        if let Some(departure) = self.departure(heartbeat) {
            let orders = take(&mut self.rm.cluster[id].kill_orders);
            self.remove_node(scheduler, id, true)?;
            let kill = if departure == Departure::AfterReply { orders } else { Vec::new() };
            return Ok(HeartbeatReply { kill, revoke: Vec::new() });
        }
        let listed = heartbeat.started.iter().chain(heartbeat.completed.iter().map(|(container, _)| container));
        self.rm.cluster[id].note_apps(listed.map(|container| container.app()));
        // The reply is drawn up before the statuses are read, so orders that this heartbeat
        // gives rise to travel with the next.
        let mut reply = HeartbeatReply { kill: take(&mut self.rm.cluster[id].kill_orders), revoke: Vec::new() };
        for &container in &heartbeat.started {
            self.container_started(id, container);
        }
        for &(container, status) in &heartbeat.completed {
            if !self.end_container(scheduler, container, EndCause::Exited(status)) {
                self.confirm_exit(scheduler, id, container);
            }
        }
        if self.rm.config.behaviour.lost_completion == LostCompletion::Reconcile {
            for &container in &heartbeat.vanished {
                self.end_container(scheduler, container, EndCause::Vanished);
                self.confirm_exit(scheduler, id, container);
            }
        }
        if !self.rm.cluster[id].revocations.is_empty() {
            reply.revoke = self.advance_revocations(scheduler, id);
        }
        self.shrink_if_decommissioning(id);
        scheduler.schedule(self, id);
        Ok(reply)
    }

    /// Only since Hadoop 3.4 does multi-node placement look at a node's last heartbeat.
    pub fn set_silent(&mut self, node: NodeId, silent: bool) -> Result<(), Refusal> {
        let silent = silent && self.rm.config.release >= Release::V3_4;
        if self.rm.cluster.get(node).ok_or(Refusal::UnknownNode)?.silent != silent {
            self.rm.cluster.edit_standing(node, |node| node.silent = silent);
        }
        Ok(())
    }

    pub fn remove_node(
        &mut self,
        scheduler: &mut dyn Scheduler,
        id: NodeId,
        decommissioned: bool,
    ) -> Result<(), Refusal> {
        let node = self.rm.cluster.get(id).ok_or(Refusal::UnknownNode)?;
        let capacity = node.capacity;
        let held: Vec<_> = self.rm.containers_in_java_order(node).iter().map(|held| held.info.id).collect();
        for container in held {
            self.end_container(scheduler, container, EndCause::NodeLost);
            self.confirm_exit(scheduler, id, container);
        }
        self.drop_reservation(scheduler, id, UnreserveCause::NodeLost);
        if let Some(node) = self.rm.cluster.remove(id) {
            scheduler.node_removed(Node { silent: node.silent || !decommissioned, ..node });
        }
        self.journal.record(Event::NodeRemoved { node: id, capacity, decommissioned });
        scheduler.cluster_resized(self, id);
        Ok(())
    }

    fn container_started(&mut self, node: NodeId, id: ContainerId) {
        let node = &mut self.rm.cluster[node];
        let live = node.container_mut(id).is_some_and(|container| {
            container.seen_running = true;
            if container.state == ContainerState::Acquired {
                container.state = ContainerState::Running;
                self.journal.record(Event::Launched { container: container.info });
            }
            !container.state.is_final()
        });
        if !live {
            node.kill_orders.push(id);
        }
    }

    /// Returns the tokens that the node has yet to hear of. One that it knew of at its last
    /// heartbeat, and whose container has not appeared since, can no longer be used.
    fn advance_revocations(&mut self, scheduler: &mut dyn Scheduler, node: NodeId) -> Vec<ContainerId> {
        let mut unsent = Vec::new();
        for (container, told) in take(&mut self.rm.cluster[node].revocations) {
            if !told {
                unsent.push(container);
                self.rm.cluster[node].revocations.push((container, true));
            } else if self.rm.cluster[node].container(container).is_some_and(|held| !held.seen_running) {
                self.confirm_exit(scheduler, node, container);
            }
        }
        unsent
    }
}
