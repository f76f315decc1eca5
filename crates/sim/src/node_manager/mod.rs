//! A NodeManager's own state: what really runs, and what the RM has yet to hear.

mod packing;

use std::mem::take;

use yarnscope_core::{
    ContainerId, ContainerInfo, ContainerMap, ContainerRecord, ExitStatus, Millis, NodeHeartbeat, NodeId, Resource,
};
use yarnscope_pack::{Pack, Packer, Unpacker};

use crate::Cause;

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub struct NodeManager {
    /// When it registered, while it is up.
    pub(crate) up_since: Option<Millis>,
    processes: Processes,
    running: Resource,
    /// How many of the processes are queued.
    queued: u32,
    /// False if the RM is sure to count every process as allocated.
    has_unaccounted: bool,
    /// Processes that no heartbeat has listed yet.
    unlisted: Vec<ContainerId>,
    exits: Vec<Exit>,
    pub(crate) revoked: Vec<ContainerId>,
}

/// Left out when a NodeManager is packed: `pack_processes` adds them as references to the RM's containers.
#[derive(Clone, Debug, Default, PartialEq)]
struct Processes(ContainerMap<Process>);

impl Pack for Processes {
    fn pack(&self, _: &mut Packer) {}

    fn unpack(_: &mut Unpacker) -> Self {
        Self::default()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    pub container: ContainerInfo,
    pub state: ProcessState,
    /// When it started or, while queued, arrived.
    pub since: Millis,
    /// When it will exit, if that is known.
    pub exit_at: Option<Millis>,
    /// Why the RM no longer counts the process as allocated. The NodeManager does not know this; the invariants do.
    pub(crate) unaccounted: Option<Cause>,
    /// Preemption or the failure of its attempt has made its work useless.
    pub(crate) wasted: bool,
}

impl ContainerRecord for Process {
    fn id(&self) -> ContainerId {
        self.container.id
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack)]
pub enum ProcessState {
    Queued,
    Running,
    /// Told to stop, and still holding its resources.
    Stopping,
}

#[derive(Clone, Debug, PartialEq, Pack)]
struct Exit {
    container: ContainerInfo,
    status: ExitStatus,
    was_listed: bool,
}

impl NodeManager {
    /// False before it joins and after it is lost.
    pub fn is_up(&self) -> bool {
        self.up_since.is_some()
    }

    /// Oldest first.
    pub fn processes(&self) -> &ContainerMap<Process> {
        &self.processes.0
    }

    /// What really runs: every process that is not queued.
    pub fn running(&self) -> Resource {
        self.running
    }

    pub(crate) fn process_mut(&mut self, id: ContainerId) -> Option<&mut Process> {
        self.processes.0.get_mut(id)
    }

    /// The processes that take up room which the RM counts as free.
    pub(crate) fn unaccounted_processes(&self) -> impl Iterator<Item = &Process> + Clone {
        let suspects = self.processes.0.iter().take(if self.has_unaccounted { usize::MAX } else { 0 });
        suspects.filter(|process| process.unaccounted.is_some() && process.state != ProcessState::Queued)
    }

    pub(crate) fn may_have_unaccounted(&self) -> bool {
        self.has_unaccounted
    }

    /// The oldest queued process whose devices are free.
    pub(crate) fn next_in_queue(&self, capacity: Resource) -> Option<ContainerInfo> {
        let queued = self.processes.0.iter().filter(|process| process.state == ProcessState::Queued);
        queued.map(|process| process.container).find(|container| self.has_devices(container.size, capacity))
    }

    pub(crate) fn has_queue(&self) -> bool {
        self.queued > 0
    }

    /// The RM has ended the container of a process.
    pub(crate) fn note_end(&mut self, id: ContainerId, unaccounted: Option<Cause>, wasted: bool) {
        if let Some(process) = self.process_mut(id) {
            (process.unaccounted, process.wasted) = (unaccounted, wasted);
            self.has_unaccounted |= unaccounted.is_some();
        }
    }

    /// Memory and vcores can be overcommitted. Devices cannot.
    pub(crate) fn has_devices(&self, size: Resource, capacity: Resource) -> bool {
        (Resource::VCORES + 1..Resource::MAX_TYPES).all(|kind| self.running[kind] + size[kind] <= capacity[kind])
    }

    /// Takes a container in, queued. Heartbeats list it from now on, as Hadoop's list a scheduled one.
    pub(crate) fn admit(&mut self, container: ContainerInfo, now: Millis, unaccounted: Option<Cause>) {
        let state = ProcessState::Queued;
        self.processes.0.push(Process { container, state, since: now, exit_at: None, unaccounted, wasted: false });
        self.has_unaccounted |= unaccounted.is_some();
        self.queued += 1;
        self.unlisted.push(container.id);
    }

    pub(crate) fn start(&mut self, container: ContainerInfo, now: Millis) -> Option<&mut Process> {
        self.running += container.size;
        self.queued -= 1;
        let process = self.process_mut(container.id)?;
        (process.state, process.since) = (ProcessState::Running, now);
        Some(process)
    }

    pub(crate) fn remove(&mut self, id: ContainerId, status: ExitStatus) -> Option<Process> {
        let process = self.processes.0.remove(id)?;
        self.has_unaccounted =
            self.has_unaccounted && self.processes.0.iter().any(|process| process.unaccounted.is_some());
        if process.state == ProcessState::Queued {
            self.queued -= 1;
        } else {
            self.running -= process.container.size;
        }
        let was_listed = !self.unlisted.contains(&id);
        self.unlisted.retain(|&unlisted| unlisted != id);
        self.exits.push(Exit { container: process.container, status, was_listed });
        Some(process)
    }

    pub(crate) fn has_exits(&self) -> bool {
        !self.exits.is_empty()
    }

    pub(crate) fn has_updates(&self) -> bool {
        !(self.unlisted.is_empty() && self.exits.is_empty())
    }

    /// Draws up a heartbeat, leaving out each exit for which `drops` is true.
    pub(crate) fn report(&mut self, node: NodeId, mut drops: impl FnMut(ContainerInfo) -> bool) -> NodeHeartbeat {
        let mut heartbeat = NodeHeartbeat { node, started: take(&mut self.unlisted), ..NodeHeartbeat::default() };
        for Exit { container, status, was_listed } in take(&mut self.exits) {
            if !drops(container) {
                heartbeat.completed.push((container.id, status));
            } else if was_listed {
                heartbeat.vanished.push(container.id);
            }
        }
        heartbeat
    }

    /// Returns the processes that die with the machine.
    pub(crate) fn shut_down(&mut self) -> Vec<Process> {
        take(self).processes.0.iter().cloned().collect()
    }
}
