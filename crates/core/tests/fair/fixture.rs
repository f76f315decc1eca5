//! A cluster in which nothing happens unless the test says so.

use std::sync::Arc;

pub use yarnscope_core::config::*;
pub use yarnscope_core::*;

pub const TASKS: RequestKey = RequestKey { priority: 20, request_id: 0 };

pub const fn gb(amount: i64) -> Resource {
    Resource::new(amount * 1024, 1)
}

/// With as many vcores as gigabytes.
pub const fn square(amount: i64) -> Resource {
    Resource::new(amount * 1024, amount)
}

/// A queue is a leaf unless another is declared below it.
#[derive(Clone, Default)]
pub struct Plan {
    pub settings: FairSettings,
    pub file: Allocations,
    pub behaviour: Behaviour,
}

impl Plan {
    pub fn with(mut self, edit: impl FnOnce(&mut Self)) -> Self {
        edit(&mut self);
        self
    }

    pub fn queue(mut self, name: &str, edit: impl FnOnce(&mut FairQueueSettings)) -> Self {
        let path = if name == "root" { name.into() } else { format!("root.{name}") };
        for above in self.file.queues.iter_mut().filter(|above| path.starts_with(&format!("{}.", above.path))) {
            above.leaf = false;
        }
        let mut settings = self.file.undeclared.clone();
        edit(&mut settings);
        self.file.queues.push(FairQueueConfig { path: path.into(), leaf: true, settings });
        self
    }

    pub fn plain(self, names: &[&str]) -> Self {
        names.iter().fold(self, |plan, name| plan.queue(name, |_| {}))
    }

    pub fn config(self) -> Arc<Config> {
        let fair = FairConfig { settings: self.settings, allocations: Arc::new(self.file) };
        Arc::new(Config {
            scheduler: SchedulerConfig::Fair(Box::new(fair)),
            behaviour: self.behaviour,
            ..Config::default()
        })
    }

    /// Nodes alternate between two racks.
    pub fn start(self, nodes: &[Resource]) -> Fixture {
        let mut fixture = Fixture { rm: ResourceManager::new(self.config()), now: 0, events: Vec::new(), submitted: 0 };
        for (index, &capacity) in nodes.iter().enumerate() {
            fixture.send(register(NodeId::from_index(index), capacity));
        }
        fixture
    }
}

pub fn register(node: NodeId, capacity: Resource) -> Input {
    let (host, rack) = (format!("n{}", node.0).into(), RackId(node.0 % 2));
    Input::RegisterNode(NodeRegistration {
        node,
        host,
        rack,
        partition: PartitionId::DEFAULT,
        capacity,
        may_decommission: false,
    })
}

pub fn submission(app: AppId, user: &str, queue: &str, am: Option<Resource>) -> Input {
    Input::Submit(Box::new(Submission {
        app,
        name: "job".into(),
        user: user.into(),
        groups: vec!["staff".into(), "ops".into()],
        queue: queue.into(),
        priority: None,
        partition: None,
        am,
        max_attempts: None,
    }))
}

pub fn ask(place: Place, count: u32, size: Resource) -> Ask {
    Ask { key: TASKS, place, size, count, relax_locality: true, partition: None }
}

pub fn allocate(attempt: AttemptId, asks: Vec<Ask>, release: Vec<ContainerId>) -> Input {
    Input::Allocate(AllocateRequest { attempt, asks, release, blacklist_additions: vec![], blacklist_removals: vec![] })
}

pub struct Fixture {
    pub rm: ResourceManager,
    pub now: Millis,
    pub events: Vec<Event>,
    submitted: u32,
}

impl Fixture {
    pub fn send(&mut self, input: Input) -> Reply {
        let mut journal = Journal::explaining();
        let reply = self.rm.handle(self.now, &input, &mut journal);
        assert_eq!(self.rm.audit(), Ok(()));
        self.events.append(&mut journal.events);
        reply
    }

    pub fn try_submit(&mut self, user: &str, queue: &str, am: Option<Resource>) -> Result<AppId, Refusal> {
        let app = AppId(self.submitted);
        self.submitted += 1;
        match self.send(submission(app, user, queue, am)) {
            Reply::Refused(refusal) => Err(refusal),
            _ => Ok(app),
        }
    }

    /// With an AM of 1 GB.
    pub fn submit(&mut self, queue: &str) -> AppId {
        self.try_submit("ann", queue, Some(gb(1))).unwrap()
    }

    /// With an unmanaged AM that asks at once.
    pub fn job(&mut self, queue: &str, count: u32, size: Resource) -> AppId {
        let app = self.try_submit("ann", queue, None).unwrap();
        self.ask(app, vec![ask(Place::Any, count, size)]);
        app
    }

    /// Registers the AM first, if need be.
    pub fn ask(&mut self, app: AppId, asks: Vec<Ask>) -> Reply {
        let attempt = self.attempt(app).id;
        self.send(Input::RegisterAm(attempt));
        self.send(allocate(attempt, asks, Vec::new()))
    }

    /// Releases its newest containers.
    pub fn release(&mut self, app: AppId, count: usize) {
        self.ask(app, Vec::new());
        let held = self.attempt(app).containers();
        let older = self.attempt(app).container_count() - count;
        self.send(allocate(self.attempt(app).id, Vec::new(), held.skip(older).map(|(id, _)| id).collect()));
    }

    pub fn update(&mut self) {
        self.send(Input::Tick(Timer::FairUpdate));
    }

    pub fn heartbeat(&mut self, node: u32) {
        self.send(Input::NodeHeartbeat(NodeHeartbeat { node: NodeId(node), ..NodeHeartbeat::default() }));
    }

    /// Each second: the kills that are due, an update, then every node's heartbeat.
    pub fn run(&mut self, seconds: u64) {
        for _ in 0..seconds {
            self.now += 1000;
            self.send(Input::Tick(Timer::Deadline));
            self.update();
            (0..self.rm.nodes().count() as u32).for_each(|node| self.heartbeat(node));
        }
    }

    pub fn attempt(&self, app: AppId) -> &Attempt {
        self.rm.app(app).unwrap().attempt.as_ref().unwrap()
    }

    pub fn held_gb<const N: usize>(&self, apps: [AppId; N]) -> [i64; N] {
        apps.map(|app| self.attempt(app).used().memory() / 1024)
    }

    pub fn views(&self) -> impl Iterator<Item = QueueView> {
        self.rm.queues().into_iter().map(|queue| self.rm.queue(queue, PartitionId::DEFAULT))
    }

    pub fn paths(&self) -> Vec<String> {
        self.views().map(|view| view.path.to_string()).collect()
    }

    pub fn view(&self, name: &str) -> QueueView {
        self.views().find(|view| view.path.strip_prefix("root.") == Some(name)).unwrap()
    }

    pub fn shares(&self, name: &str) -> FairShares {
        self.view(name).fair.unwrap()
    }

    pub fn obstacle(&self, app: AppId) -> Option<Rule> {
        self.rm.diagnose(app).unwrap().obstacle().cloned()
    }

    /// Why preemption does not help, or the last condition that it has met.
    pub fn last_check(&self, app: AppId) -> Check {
        self.rm.diagnose(app).unwrap().checks.pop().unwrap()
    }

    pub fn skipped(&self, matches: impl Fn(&Rule) -> bool) -> bool {
        self.events.iter().any(|event| {
            matches!(event, Event::Trace(trace) if matches!(&**trace, Trace::Skipped { rule, .. } if matches(rule)))
        })
    }
}
