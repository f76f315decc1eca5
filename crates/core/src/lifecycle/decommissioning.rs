//! Graceful decommissioning (Hadoop's `DecommissioningNodesWatcher`, and that state of `RMNodeImpl`).

use super::FollowUp;
use crate::rm_state::Context;
use crate::scheduler::Scheduler;
use crate::{Decommissioning, EndCause, Event, Millis, NodeHeartbeat, NodeId, Refusal, Release, Resource};

/// How a decommissioning node leaves.
#[derive(PartialEq)]
pub(super) enum Departure {
    /// The reply tells it to shut down, and nothing else.
    ShutDown,
    /// It gets its usual reply first.
    AfterReply,
}

impl Context<'_> {
    pub fn decommission(&mut self, node: NodeId, timeout: Option<Millis>) -> Result<(), Refusal> {
        let since = self.rm.cluster.get(node).ok_or(Refusal::UnknownNode)?.decommissioning.and_then(|own| own.since);
        self.rm.cluster.edit_standing(node, |node| node.decommissioning = Some(Decommissioning { timeout, since }));
        self.journal.record(Event::NodeDecommissioning { node });
        Ok(())
    }

    /// A node waits for every application that ever ran on it, whose output it may still serve.
    pub(super) fn departure(&mut self, heartbeat: &NodeHeartbeat) -> Option<Departure> {
        let (node, apps) = (&mut self.rm.cluster[heartbeat.node], &self.rm.apps);
        let Decommissioning { timeout, since } = node.decommissioning.as_mut()?;
        let waited = self.now - *since.get_or_insert(self.now);
        if timeout.is_some_and(|timeout| waited >= timeout) {
            return Some(Departure::ShutDown);
        } else if node.apps_seen.iter().flatten().filter_map(|&app| apps.get(app)).any(|app| !app.state.is_final()) {
            return None;
        }
        let is_gone = |id| heartbeat.vanished.contains(&id) || heartbeat.completed.iter().any(|&(done, _)| done == id);
        let is_busy = !heartbeat.started.is_empty()
            || node.containers.iter().any(|held| held.seen_running && !is_gone(held.info.id));
        match is_busy {
            false => Some(Departure::ShutDown),
            true => node.containers.iter().all(|held| !held.info.is_am).then_some(Departure::AfterReply),
        }
    }

    /// Its capacity follows what it holds, so that its room is not used again. Hadoop 3.3 sets it even if it is the same.
    pub(super) fn shrink_if_decommissioning(&mut self, id: NodeId) {
        let node = &self.rm.cluster[id];
        if node.decommissioning.is_some()
            && (node.capacity != node.allocated || self.rm.config.release == Release::V3_3)
        {
            self.defer(FollowUp::Resize(id, node.allocated));
        }
    }

    /// The FairScheduler may have used the room in the meantime. Then the newest tasks are killed until the memory fits.
    pub(super) fn resize_node(&mut self, scheduler: &mut dyn Scheduler, id: NodeId, capacity: Resource) {
        if self.rm.cluster[id].capacity == capacity {
            return scheduler.cluster_resized(self, id);
        }
        let before = self.rm.cluster.resize(id, capacity);
        self.journal.record(Event::NodeResized { node: id, before, capacity });
        scheduler.cluster_resized(self, id);
        if self.rm.config.capacity().is_some() {
            self.defer(FollowUp::Relabel(id));
        }
        let node = &self.rm.cluster[id];
        let (mut free, mut held) = (node.free(), self.rm.containers_in_java_order(node));
        held.sort_by_cached_key(|held| u64::from(held.info.is_am) << 63 | (self.now - held.created));
        for victim in held.into_iter().map(|held| held.info).collect::<Vec<_>>() {
            if free.memory() < 0 {
                free += victim.size;
                self.end_container(scheduler, victim.id, EndCause::Preempted);
            }
        }
    }
}
