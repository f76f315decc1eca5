//! The ResourceManager: [`ResourceManager::handle`] for inputs, and read access to its state.

use std::mem::discriminant;
use std::sync::Arc;

use yarnscope_pack::Pack;

use crate::capacity::CapacityScheduler;
use crate::config::SchedulerConfig;
use crate::fair::FairScheduler;
use crate::rm_state::{Context, RmState};
use crate::scheduler::Scheduler;
use crate::{
    App, AppId, Calculator, Check, Competitor, Config, Container, ContainerId, ContainerState, Diagnosis, EndCause,
    Event, HeartbeatSkipper, Input, Journal, Millis, Name, Node, NodeId, PartitionId, QueueId, QueueView, Refusal,
    Reply, Resource, Rule, Timer, UnreserveCause,
};

#[derive(Clone, Debug, PartialEq, Pack)]
pub struct ResourceManager {
    state: RmState,
    scheduler: AnyScheduler,
}

#[derive(Clone, Debug, PartialEq, Pack)]
enum AnyScheduler {
    Capacity(Box<CapacityScheduler>),
    Fair(Box<FairScheduler>),
}

impl AnyScheduler {
    fn get(&self) -> &dyn Scheduler {
        match self {
            Self::Capacity(scheduler) => &**scheduler,
            Self::Fair(scheduler) => &**scheduler,
        }
    }

    #[inline]
    fn get_mut(&mut self) -> &mut dyn Scheduler {
        match self {
            Self::Capacity(scheduler) => &mut **scheduler,
            Self::Fair(scheduler) => &mut **scheduler,
        }
    }
}

impl ResourceManager {
    pub fn new(config: Arc<Config>) -> Self {
        let state = RmState::new(config);
        let scheduler = match &state.config.scheduler {
            SchedulerConfig::Capacity(capacity) => {
                AnyScheduler::Capacity(Box::new(CapacityScheduler::new(&state, capacity)))
            }
            SchedulerConfig::Fair(fair) => AnyScheduler::Fair(Box::new(FairScheduler::new(&state, fair))),
        };
        Self { state, scheduler }
    }

    /// `now` must never go back.
    pub fn handle(&mut self, now: Millis, input: &Input, journal: &mut Journal) -> Reply {
        let scheduler = self.scheduler.get_mut();
        let mut cx = Context { now, rm: &mut self.state, journal };
        let reply = dispatch(&mut cx, scheduler, input).unwrap_or_else(Reply::Refused);
        cx.follow_up(scheduler);
        reply
    }

    /// The threads that the caller must tick, each first after one interval. A refresh may change them.
    pub fn timers(&self) -> Vec<(Timer, Millis)> {
        self.scheduler.get().timers(&self.state.config)
    }

    /// When the caller must next send [`Timer::Deadline`].
    pub fn next_deadline(&self) -> Option<Millis> {
        self.scheduler.get().next_deadline()
    }

    #[inline]
    pub fn heartbeat_skipper(&mut self) -> HeartbeatSkipper<'_> {
        HeartbeatSkipper::new(&mut self.state, self.scheduler.get_mut())
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.state.config
    }

    /// How requests are fitted to nodes. The FairScheduler counts every type.
    pub fn calculator(&self) -> Calculator {
        self.scheduler.get().calculator()
    }

    /// What a container of this size really costs.
    pub fn normalise(&self, size: Resource) -> Resource {
        self.scheduler.get().normalise(&self.state, size, self.state.maximum_allocation())
    }

    /// The label that a queue gives to asks that name none.
    pub fn default_partition(&self, queue: &str) -> Option<PartitionId> {
        let scheduler = self.scheduler.get();
        scheduler.request_policy(&self.state, scheduler.find_queue(queue)?).default_partition
    }

    /// By its path or, under the CapacityScheduler, by a name that only one queue has.
    pub fn find_queue(&self, name: &str) -> Option<QueueId> {
        self.scheduler.get().find_queue(name)
    }

    pub fn partition_total(&self, partition: PartitionId) -> Resource {
        self.state.cluster.partitions[partition].total
    }

    /// `None` before it registers and after it is lost.
    pub fn node(&self, node: NodeId) -> Option<&Node> {
        self.state.cluster.get(node)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.state.cluster.nodes()
    }

    /// The order in which multi-node placement would now try a partition's nodes. Empty without a sorting policy.
    pub fn node_order(&self, partition: PartitionId) -> Vec<NodeId> {
        match &self.scheduler {
            AnyScheduler::Capacity(scheduler) => scheduler.node_order(&self.state, partition),
            AnyScheduler::Fair(_) => Vec::new(),
        }
    }

    /// `None` before it is submitted.
    pub fn app(&self, app: AppId) -> Option<&App> {
        self.state.apps.get(app)
    }

    pub fn apps(&self) -> impl Iterator<Item = &App> {
        self.state.apps.iter()
    }

    /// A live container.
    pub fn container(&self, container: ContainerId) -> Option<&Container> {
        self.state.container(container)
    }

    /// The present queues, each parent before its children. Ids of removed queues stay valid for
    /// [`queue`](Self::queue).
    pub fn queues(&self) -> Vec<QueueId> {
        self.scheduler.get().queues()
    }

    /// How many queues there have been, removed ones included.
    pub fn queue_count(&self) -> usize {
        self.scheduler.get().queue_count()
    }

    pub fn queue_path(&self, queue: QueueId) -> &Name {
        self.scheduler.get().queue_path(queue)
    }

    pub fn queue(&self, queue: QueueId, partition: PartitionId) -> QueueView {
        self.scheduler.get().queue(&self.state, queue, partition)
    }

    /// Applies the scheduler's own rules to the application's first outstanding ask, changing
    /// nothing. `None` if it waits for nothing.
    pub fn diagnose(&self, app: AppId) -> Option<Diagnosis> {
        let attempt = self.app(app)?.attempt.as_ref()?;
        let ask = attempt.outstanding().next()?;
        let cluster = &self.state.cluster;
        // Unlabelled asks may borrow the nodes of partitions that are not exclusive.
        let usable = cluster.partitions.iter().filter(|&(id, _)| {
            let lends = || self.config().partitions.get(id.index()).is_some_and(|partition| !partition.exclusive);
            id == ask.partition || (ask.partition == PartitionId::DEFAULT && !attempt.waits_for_am() && lends())
        });
        let nodes = usable.map(|(_, partition)| partition.node_count).sum();
        let mut checks = vec![Check { rule: Rule::HasNodes { partition: ask.partition, nodes }, passed: nodes > 0 }];
        checks.extend(self.scheduler.get().diagnose(&self.state, app, ask));
        let (key, size, count, partition) = (ask.key, ask.size, ask.count, ask.partition);
        Some(Diagnosis { key, size, count, partition, for_am: attempt.waits_for_am(), checks })
    }

    /// For an application that no rule blocks: the first other application, in scheduling order, that wants the same
    /// nodes.
    pub fn competitor(&self, app: AppId, partition: PartitionId) -> Option<Competitor> {
        self.scheduler.get().competitor(&self.state, app, partition)
    }
}

fn dispatch(cx: &mut Context, scheduler: &mut dyn Scheduler, input: &Input) -> Result<Reply, Refusal> {
    match input {
        Input::NodeHeartbeat(heartbeat) => return cx.node_heartbeat(scheduler, heartbeat).map(Reply::Heartbeat),
        Input::Allocate(request) => return cx.am_heartbeat(scheduler, request).map(Reply::Allocate),
        Input::RegisterNode(registration) => cx.register_node(scheduler, registration)?,
        Input::NodeSilent(node) => cx.set_silent(*node, true)?,
        Input::ExpireNode(node) => cx.remove_node(scheduler, *node, false)?,
        Input::Decommission { node, timeout } => cx.decommission(*node, *timeout)?,
        Input::Submit(submission) => cx.submit(scheduler, submission)?,
        Input::KillApp(app) => cx.kill_app(*app)?,
        Input::RegisterAm(attempt) => cx.register_am(*attempt)?,
        Input::FinishAm(attempt) => cx.finish_am(*attempt)?,
        Input::ExpireAttempt(attempt) => cx.expire_attempt(*attempt)?,
        Input::ExpireContainer(id) => {
            if cx.rm.container(*id).is_some_and(|container| container.state == ContainerState::Acquired) {
                cx.end_container(scheduler, *id, EndCause::NeverLaunched);
            }
        }
        Input::Tick(timer) => scheduler.tick(cx, *timer),
        Input::Refresh(config) => refresh(cx, scheduler, config)?,
        Input::Restart(config) => {
            refresh(cx, scheduler, config)?;
            let reserved = cx.rm.cluster.nodes().filter(|node| node.reservation.is_some());
            for node in reserved.map(|node| node.id).collect::<Vec<_>>() {
                cx.drop_reservation(scheduler, node, UnreserveCause::Restart);
            }
            scheduler.restarted(cx);
        }
        Input::Recover(recovery) => cx.recover(scheduler, recovery)?,
    }
    Ok(Reply::Done)
}

fn refresh(cx: &mut Context, scheduler: &mut dyn Scheduler, config: &Arc<Config>) -> Result<(), Refusal> {
    if discriminant(&config.scheduler) != discriminant(&cx.rm.config.scheduler) {
        return Err(Refusal::SchedulerChanged);
    }
    scheduler.refresh(cx, config)?;
    cx.rm.config = config.clone();
    cx.journal.record(Event::QueuesRefreshed);
    Ok(())
}
