//! All the English about a run. A step's caption starts at [`Describer::caption`].

mod caption;
mod cause;
mod event;
mod fair;
mod placement;
mod preemption;
mod rule;
mod run;
mod snapshot;
mod violation;
mod wait;
mod world;

pub use caption::Caption;
pub use rule::reason_phrase;
pub use violation::{INVARIANTS, is_notable};
use yarnscope_core::{
    AppId, AppState, Attempt, AttemptId, Container, ContainerId, ContainerInfo, ContainerState, Millis, Name, Node,
    NodeId, PartitionId, QueueId, Resource, ResourceManager,
};
use yarnscope_sim::{Scenario, Simulation};
use yarnscope_view::{self as view, ResourceKind, is_path_of, units};

/// Names things as they stand in one state of a simulation.
#[derive(Clone, Copy)]
pub struct Describer<'a> {
    pub sim: &'a Simulation,
    pub rm: &'a ResourceManager,
    pub scenario: &'a Scenario,
}

impl<'a> Describer<'a> {
    pub fn new(sim: &'a Simulation) -> Self {
        Self { sim, rm: sim.rm(), scenario: sim.scenario() }
    }

    pub fn app(&self, app: AppId) -> &'a str {
        &self.scenario.apps[app.index()].name
    }

    pub fn node(&self, node: NodeId) -> &'a str {
        &self.scenario.nodes[node.index()].name
    }

    pub fn path(&self, queue: QueueId) -> Name {
        self.rm.queue_path(queue).clone()
    }

    /// The path without `root.`, and without its middle if it is long.
    pub fn queue(&self, queue: QueueId) -> String {
        let path = self.path(queue);
        let path = path.strip_prefix("root.").unwrap_or(&path);
        match path.split_once('.').and_then(|(top, rest)| Some((top, rest.rsplit_once('.')?.1))) {
            Some((top, name)) if path.len() > 48 => format!("{top}…{name}"),
            _ => path.into(),
        }
    }

    pub fn attempt(&self, app: AppId) -> Option<&'a Attempt> {
        self.rm.app(app)?.attempt.as_deref()
    }

    /// A container that the RM knows: live, reserved, or ended and still charged to its node.
    pub fn booked(&self, id: ContainerId) -> Option<&'a Container> {
        let on_node =
            |node: &'a Node| node.container(id).or(node.reservation.as_deref().filter(|found| found.info.id == id));
        self.rm.container(id).or_else(|| self.rm.nodes().find_map(on_node))
    }

    /// How often a reservation has been retried, as far as is known.
    pub fn renewals(&self, reservation: &ContainerInfo) -> u32 {
        self.attempt(reservation.id.app()).and_then(|attempt| attempt.renewals(reservation.key)).unwrap_or(0)
    }

    pub fn waited(&self, app: AppId) -> Millis {
        self.sim.waited(app).iter().map(|(_, length)| length).sum()
    }

    pub fn queue_id(&self, app: AppId) -> Option<QueueId> {
        self.rm.app(app)?.queue
    }

    pub fn queue_of(&self, app: AppId) -> String {
        self.queue_id(app).map_or_else(|| self.path_of(app), |queue| self.queue(queue))
    }

    /// The full path of the application's queue or, while it has none, the name that it gives.
    pub fn path_of(&self, app: AppId) -> String {
        let path = self.queue_id(app).map(|queue| self.path(queue));
        path.as_ref().unwrap_or(&self.scenario.apps[app.index()].queue).to_string()
    }

    pub fn label(&self, partition: PartitionId) -> &'a str {
        &self.rm.config().partitions[partition.index()].name
    }

    pub fn partition(&self, partition: PartitionId) -> String {
        match self.label(partition) {
            "" if self.rm.config().partitions.len() == 1 => "the cluster".into(),
            "" => "the default partition".into(),
            label => format!("partition {label}"),
        }
    }

    pub fn partitions(&self) -> impl Iterator<Item = PartitionId> + use<> {
        (0..self.rm.config().partitions.len()).map(PartitionId::from_index)
    }

    /// One of a queue's figures, over all partitions.
    pub fn across_partitions(&self, queue: QueueId, figure: fn(&yarnscope_core::QueueView) -> Resource) -> Resource {
        self.partitions().map(|partition| figure(&self.rm.queue(queue, partition))).sum()
    }

    pub fn container_id(&self, id: ContainerId) -> String {
        match id.attempt.number {
            1 => format!("{}#{}", self.app(id.app()), id.serial),
            attempt => format!("{}#{attempt}.{}", self.app(id.app()), id.serial),
        }
    }

    /// The reverse of [`Self::container_id`].
    pub fn find_container(&self, id: &str) -> Option<ContainerId> {
        let (app, numbers) = id.rsplit_once('#')?;
        let (attempt, serial) = numbers.split_once('.').unwrap_or(("1", numbers));
        let attempt = AttemptId { app: self.find_app(app)?, number: attempt.parse().ok()? };
        Some(ContainerId { attempt, serial: serial.parse().ok()? })
    }

    pub fn find_app(&self, name: &str) -> Option<AppId> {
        self.scenario.apps.iter().position(|app| *app.name == *name).map(AppId::from_index)
    }

    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.scenario.nodes.iter().position(|node| *node.name == *name).map(NodeId::from_index)
    }

    /// By its path, or by the end of its path if only one queue ends so.
    pub fn find_queue(&self, name: &str) -> Option<QueueId> {
        let queues = self.rm.queues();
        let exact = queues.iter().find(|&&queue| *self.path(queue) == *name || self.queue(queue) == name);
        let mut by_end = queues.iter().filter(|&&queue| is_path_of(&self.path(queue), name));
        exact.or_else(|| by_end.next().filter(|_| by_end.next().is_none())).copied()
    }

    /// "J1's AM" or "J1#3".
    pub fn container(&self, container: &ContainerInfo) -> String {
        if container.is_am { format!("{}'s AM", self.app(container.id.app())) } else { self.container_id(container.id) }
    }

    pub fn amount(&self, kind: usize, amount: i64) -> String {
        units::amount(&self.rm.config().resource_types[kind], amount)
    }

    pub fn resource_kind(&self, kind: usize) -> ResourceKind {
        let name = &self.rm.config().resource_types[kind];
        ResourceKind { index: kind as u8, name: name.to_string(), label: units::resource_label(name).into() }
    }

    /// What the scheduler counts of an amount. One vcore, being the least, goes without saying.
    pub fn size(&self, size: Resource) -> String {
        let worth_naming = |kind| size[kind] > i64::from(kind == Resource::VCORES);
        let kinds = self.counted().filter(|&kind| kind == Resource::MEMORY || worth_naming(kind));
        kinds.map(|kind| self.amount(kind, size[kind])).collect::<Vec<_>>().join(" / ")
    }

    /// "4 × 1 GB".
    pub fn sizes(&self, count: u32, size: Resource) -> String {
        let size = self.size(size);
        if size.contains(" / ") { format!("{count} × ({size})") } else { format!("{count} × {size}") }
    }

    /// The resource types that bear on placement.
    pub fn counted(&self) -> impl Iterator<Item = usize> + use<> {
        let calculator = self.rm.calculator();
        (0..self.rm.config().resource_types.len()).filter(move |&kind| calculator.counts(kind))
    }

    /// Memory if there is too little of it, and otherwise the type in which `need` is the largest part of `room`.
    pub fn tightest_kind(&self, need: Resource, room: Resource) -> usize {
        if need.memory() > room.memory() && !need.has_devices() {
            return Resource::MEMORY;
        }
        let pressure = |kind: usize| need[kind] as f64 / (room[kind] as f64).max(0.5);
        self.counted().fold(Resource::MEMORY, |most, kind| if pressure(kind) > pressure(most) { kind } else { most })
    }

    /// Whether `used` is above a share, and both in the type that decides it. A share says nothing of the types in
    /// which it is zero: the FairScheduler's usual policy divides only memory.
    pub fn against_share(&self, used: Resource, share: Resource) -> (bool, [String; 2]) {
        let mut counted = used.zip(share, |used, share| if share == 0 { 0 } else { used });
        counted[Resource::MEMORY] = used.memory();
        (self.exceeds(counted, share), self.tightest([used, share], counted, share))
    }

    /// The amounts in the one type that decides whether `need` fits `room`.
    pub fn tightest<const N: usize>(&self, amounts: [Resource; N], need: Resource, room: Resource) -> [String; N] {
        let kind = self.tightest_kind(need, room);
        // An overbooked node has nothing free, not less than nothing.
        amounts.map(|amount| self.amount(kind, amount[kind].max(0)))
    }
}

/// "a", "a and b", "a, b, c and 4 more".
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > 4 {
        let more = items.len() - 3;
        items.truncate(3);
        items.push(format!("{more} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

pub fn app_state(state: AppState) -> view::AppState {
    match state {
        AppState::Accepted => view::AppState::Accepted,
        AppState::Running => view::AppState::Running,
        AppState::Finishing => view::AppState::Finishing,
        AppState::Finished => view::AppState::Finished,
        AppState::Failed => view::AppState::Failed,
        AppState::Killed => view::AppState::Killed,
    }
}

pub fn container_state(state: ContainerState) -> view::ContainerState {
    match state {
        ContainerState::Reserved => view::ContainerState::Reserved,
        ContainerState::Allocated => view::ContainerState::Allocated,
        ContainerState::Acquired => view::ContainerState::Acquired,
        ContainerState::Running => view::ContainerState::Running,
        ContainerState::Completed => view::ContainerState::Completed,
        ContainerState::Released => view::ContainerState::Released,
        ContainerState::Killed => view::ContainerState::Killed,
        ContainerState::Expired => view::ContainerState::Expired,
    }
}
