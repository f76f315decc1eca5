//! NodeManagers and AMs just clever enough to give the monitor something to do.
//!
//! Every second the nodes heartbeat, the monitor ticks if it is due, and the AMs heartbeat. A node
//! reports a killed container's exit at the heartbeat after the order. AMs ask once for each
//! attempt, ignore warnings and replace nothing.

use std::sync::Arc;

use yarnscope_core::config::*;
use yarnscope_core::*;

pub const fn gb(amount: i64) -> Resource {
    Resource::new(amount * 1024, 1)
}

/// A leaf in which neither user limits nor AM limits get in the way.
pub fn queue(name: &str, percent: f32) -> QueueConfig {
    let queue = QueueConfig::new(name, Capacity::Fraction(percent / 100.0));
    with_am_fraction(QueueConfig { user_limit_factor: 100.0, ..queue }, 1.0)
}

pub fn with_am_fraction(mut queue: QueueConfig, fraction: f32) -> QueueConfig {
    queue.max_am_fraction = fraction;
    queue.capacities.values_mut().for_each(|capacity| capacity.max_am_fraction = fraction);
    queue
}

pub fn with_maximum(mut queue: QueueConfig, percent: f32) -> QueueConfig {
    queue.capacities.values_mut().for_each(|capacity| capacity.maximum_fraction = percent / 100.0);
    queue
}

/// Takes the whole excess in one round.
pub fn eager() -> PreemptionConfig {
    PreemptionConfig { total_preemption_per_round: 1.0, natural_termination_factor: 1.0, ..PreemptionConfig::default() }
}

pub fn capacity(queues: impl Into<Vec<QueueConfig>>, policy: PreemptionConfig) -> CapacityConfig {
    let root = QueueConfig { children: queues.into(), ..queue("root", 100.0) };
    CapacityConfig { root, preemption: Some(policy), ..CapacityConfig::default() }
}

pub fn config(capacity: CapacityConfig) -> Config {
    Config {
        scheduler: SchedulerConfig::Capacity(Box::new(capacity)),
        max_application_priority: 10,
        ..Config::default()
    }
}

#[derive(Clone)]
pub struct Job {
    pub queue: &'static str,
    pub user: &'static str,
    pub priority: i32,
    pub partition: Option<PartitionId>,
    pub am: Option<Resource>,
    pub tasks: u32,
    pub task_size: Resource,
    pub task_priority: i32,
}

/// Tasks of 1 GB under an unmanaged AM.
pub fn job(queue: &'static str, tasks: u32) -> Job {
    Job { queue, user: "ann", priority: 0, partition: None, am: None, tasks, task_size: gb(1), task_priority: 20 }
}

pub struct Cluster {
    pub rm: ResourceManager,
    /// In seconds. Tests restart it after their warm-up.
    pub clock: u64,
    pub log: Vec<(u64, Event)>,
    now: Millis,
    nodes: Vec<NodeHeartbeat>,
    jobs: Vec<Job>,
}

impl Cluster {
    pub fn new(config: Config, nodes: &[Resource]) -> Self {
        let rm = ResourceManager::new(Arc::new(config));
        let mut cluster = Self { rm, clock: 0, log: Vec::new(), now: 0, nodes: Vec::new(), jobs: Vec::new() };
        nodes.iter().for_each(|&size| cluster.add_node(size, PartitionId::DEFAULT));
        cluster
    }

    pub fn add_node(&mut self, capacity: Resource, partition: PartitionId) {
        let node = NodeId::from_index(self.nodes.len());
        let host = format!("n{}", node.0 + 1).into();
        self.nodes.push(NodeHeartbeat { node, ..NodeHeartbeat::default() });
        self.send(Input::RegisterNode(NodeRegistration {
            node,
            host,
            rack: RackId(0),
            partition,
            capacity,
            may_decommission: false,
        }));
    }

    pub fn send(&mut self, input: Input) -> Reply {
        let mut journal = Journal::explaining();
        let mut unexplained = self.rm.clone();
        let reply = self.rm.handle(self.now, &input, &mut journal);
        unexplained.handle(self.now, &input, &mut Journal::default());
        assert!(unexplained == self.rm, "explaining changed the outcome of {input:?}");
        assert!(!matches!(reply, Reply::Refused(_)), "{input:?} gave {reply:?}");
        self.rm.audit().unwrap();
        for event in journal.events {
            if let Event::Acquired { container } = event {
                self.nodes[container.node.index()].started.push(container.id);
            }
            self.log.push((self.clock, event));
        }
        reply
    }

    pub fn submit(&mut self, job: Job) -> AppId {
        let app = AppId::from_index(self.jobs.len());
        self.send(Input::Submit(Box::new(Submission {
            app,
            name: "job".into(),
            user: job.user.into(),
            groups: Vec::new(),
            queue: job.queue.into(),
            priority: Some(job.priority),
            partition: job.partition,
            am: job.am,
            max_attempts: None,
        })));
        self.jobs.push(job);
        self.am_heartbeats();
        app
    }

    /// Submits a job and lets it take what it can, with the monitor asleep.
    pub fn start(&mut self, job: Job) -> AppId {
        let heartbeats = job.tasks + 2;
        let app = self.submit(job);
        for _ in 0..heartbeats {
            self.node_heartbeats();
            self.am_heartbeats();
        }
        app
    }

    /// Gives one node this many heartbeats, and the others none.
    pub fn fill(&mut self, node: usize, heartbeats: u32) {
        for _ in 0..heartbeats {
            self.node_heartbeat(node);
            self.am_heartbeats();
        }
    }

    pub fn run_until(&mut self, second: u64) {
        while self.clock < second {
            self.clock += 1;
            self.now += 1000;
            self.node_heartbeats();
            if self.clock.is_multiple_of(3) {
                self.send(Input::Tick(Timer::PreemptionMonitor));
            }
            self.am_heartbeats();
        }
    }

    pub fn ask(&mut self, app: AppId, count: u32) {
        let job = &self.jobs[app.index()];
        let key = RequestKey { priority: job.task_priority, request_id: 0 };
        let ask = Ask { key, place: Place::Any, size: job.task_size, count, relax_locality: true, partition: None };
        self.allocate(app, vec![ask]);
    }

    fn allocate(&mut self, app: AppId, asks: Vec<Ask>) {
        let attempt = self.attempt(app).unwrap().id;
        let (release, blacklist_additions, blacklist_removals) = Default::default();
        self.send(Input::Allocate(AllocateRequest { attempt, asks, release, blacklist_additions, blacklist_removals }));
    }

    fn node_heartbeats(&mut self) {
        (0..self.nodes.len()).for_each(|node| self.node_heartbeat(node));
    }

    fn node_heartbeat(&mut self, index: usize) {
        let node = self.nodes[index].node;
        if self.rm.node(node).is_some() {
            let heartbeat = std::mem::replace(&mut self.nodes[index], NodeHeartbeat { node, ..Default::default() });
            let Reply::Heartbeat(reply) = self.send(Input::NodeHeartbeat(heartbeat)) else { unreachable!() };
            self.nodes[index].completed =
                reply.kill.iter().map(|&id| (id, ExitStatus::KilledByResourceManager)).collect();
        }
    }

    fn am_heartbeats(&mut self) {
        for app in (0..self.jobs.len()).map(AppId::from_index) {
            match self.attempt(app).map(|attempt| (attempt.id, attempt.state)) {
                Some((attempt, AttemptState::Allocated)) => {
                    self.send(Input::RegisterAm(attempt));
                    self.ask(app, self.jobs[app.index()].tasks);
                }
                Some((_, AttemptState::Running)) => self.allocate(app, Vec::new()),
                _ => {}
            }
        }
    }

    pub fn attempt(&self, app: AppId) -> Option<&Attempt> {
        self.rm.app(app)?.attempt.as_deref()
    }

    /// In GB.
    pub fn holds(&self, app: AppId) -> i64 {
        self.attempt(app).map_or(0, |attempt| attempt.used().memory() / 1024)
    }

    /// How many tasks and AMs each job has lost.
    pub fn losses(&self) -> Vec<(u32, u32)> {
        self.rm.apps().map(|app| (app.preempted - app.am_preempted, app.am_preempted)).collect()
    }

    pub fn times(&self, wanted: impl Fn(&Event) -> bool) -> Vec<u64> {
        self.log.iter().filter(|(_, event)| wanted(event)).map(|&(second, _)| second).collect()
    }

    pub fn kills(&self) -> Vec<u64> {
        self.times(|event| matches!(event, Event::Ended { cause: EndCause::Preempted, .. }))
    }

    pub fn marks(&self) -> Vec<(u64, ContainerInfo, PreemptionReason)> {
        let marks = self.log.iter().filter_map(|(second, event)| match *event {
            Event::MarkedForPreemption { container, reason, .. } => Some((*second, container, reason)),
            _ => None,
        });
        marks.collect()
    }

    pub fn last_round(&self) -> &PreemptionRound {
        let round = self.log.iter().rev().find_map(|(_, event)| match event {
            Event::Trace(trace) if let Trace::PreemptionRound(round) = &**trace => Some(round),
            _ => None,
        });
        round.unwrap()
    }

    /// Each leaf's ideal share in the last round, in MB.
    pub fn ideals(&self) -> Vec<i64> {
        self.last_round().shares.iter().map(|share| share.ideal.memory()).collect()
    }
}
