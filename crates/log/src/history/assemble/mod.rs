//! Goes through a log's statements in order. A statement that repeats what is known, or has nothing to refer to, changes
//! nothing: logs are cut, and a new ResourceManager says much again.

mod apps;
mod complete;
mod containers;
mod nodes;

use yarnscope_core::{Millis, Resource};

use super::{
    AppChange, BEFORE, Change, ContainerChange, Ending, Event, History, Label, NEVER, Node, Presence, Step, Timeline,
};
use crate::facts::{Index, Statement};
use crate::{ContainerState, Departure, Facts};

/// What different threads log of one occurrence lies within this time.
const AT_ONCE: Millis = 5000;

/// Until [`complete`](Self::complete), a queue is known by its index in the facts.
struct Assembler<'a> {
    facts: &'a Facts,
    history: History,
    now: Millis,
    /// By their indices in the facts.
    apps: Vec<Option<u32>>,
    containers: Vec<Option<u32>>,
    audited_sizes: Vec<Option<u32>>,
    /// By application: the queue that it named, or that its summary names.
    named_queues: Vec<Option<Index>>,
    /// By application, oldest first.
    open_reservations: Vec<Vec<u32>>,
    /// By container: the last step by which a line had named it.
    last_named: Vec<Step>,
    /// By queue.
    shares: Vec<Option<Timeline<[f64; 2]>>>,
    host_labels: Vec<Option<u32>>,
    /// By node: its last such state.
    departures: Vec<Option<(Millis, Departure)>>,
    /// What a node holds at a step, or `None` as it registers.
    readings: Vec<(Step, u32, Option<u32>)>,
    restarts: Vec<Step>,
    logs_activation: bool,
}

impl History {
    pub fn of(facts: &Facts) -> Self {
        let mut assembler = Assembler::new(facts);
        let (earlier, within) = facts.statements.split_at(facts.statements.partition_point(|own| own.0 < facts.start));
        assembler.go_through(earlier);
        if !earlier.is_empty() {
            assembler.now = facts.start;
            assembler.history.first = assembler.happen(Change::Start);
        }
        assembler.go_through(within);
        assembler.now = facts.end;
        assembler.happen(Change::End);
        assembler.complete()
    }
}

impl<'a> Assembler<'a> {
    fn new(facts: &'a Facts) -> Self {
        let now = facts.statements.first().map_or(facts.start, |&(time, _)| time.min(facts.start));
        let history = History {
            lines: facts.lines,
            understood: facts.understood,
            remarks: facts.remarks.clone(),
            resource_types: ["memory-mb", "vcores"].map(String::from).into_iter().chain(facts.types.clone()).collect(),
            events: vec![Event { time: now, change: Change::Start }],
            nodes: vec![Node::default(); facts.nodes.len()],
            users: facts.users.clone(),
            labels: facts.labels.iter().map(|name| Label { name: name.clone(), is_exclusive: true }).collect(),
            sizes: facts.sizes.iter().copied().map(Resource).collect(),
            ..History::default()
        };
        Self {
            facts,
            history,
            now,
            apps: vec![None; facts.apps.len()],
            containers: vec![None; facts.containers.len()],
            audited_sizes: vec![None; facts.containers.len()],
            named_queues: Vec::new(),
            open_reservations: Vec::new(),
            last_named: Vec::new(),
            shares: vec![None; facts.queues.len()],
            host_labels: vec![None; facts.hosts.len()],
            departures: vec![None; facts.nodes.len()],
            readings: Vec::new(),
            restarts: Vec::new(),
            logs_activation: false,
        }
    }

    fn go_through(&mut self, statements: &[(Millis, Statement)]) {
        for &(time, statement) in statements {
            self.now = time;
            self.take(statement);
        }
    }

    fn happen(&mut self, change: Change) -> Step {
        self.history.events.push(Event { time: self.now, change });
        self.history.last()
    }

    fn take(&mut self, statement: Statement) -> Option<()> {
        let step = self.history.last();
        match statement {
            Statement::Active => self.restart(),
            Statement::Scheduler(scheduler) => self.history.scheduler = Some(scheduler),
            Statement::Refreshed => self.refresh(),
            Statement::ClusterSize { size } => {
                self.set_cluster_size(size, self.history.cluster_size.last().map_or(BEFORE, |_| step))?
            }
            Statement::Queue { queue } => _ = self.shares.get_mut(queue as usize)?.get_or_insert_default(),
            Statement::QueueShares { queue, guarantee, maximum } => {
                let shares = [guarantee, maximum].map(|millionths| f64::from(millionths.min(1_000_000)) / 1e6);
                let timeline = self.shares.get_mut(queue as usize)?.get_or_insert_default();
                // The refresh is logged when it is done.
                timeline.set(if step == BEFORE { step } else { step + 1 }, shares);
            }
            Statement::NodeCapacity { node, size } => self.set_capacity(node, self.facts.size(size)?)?,
            Statement::NodeAdded { node, cluster_size } => self.add_node(node, cluster_size)?,
            Statement::NodeRemoved { node, cluster_size } => self.remove_node(node, cluster_size)?,
            Statement::NodeLeaves { node, departure } => self.note_departure(node, departure)?,
            Statement::HostLabel { host, label } => {
                *self.host_labels.get_mut(host as usize)? = label.and_then(|label| within(label, &self.history.labels));
            }
            Statement::LabelShared { label } => self.history.labels.get_mut(label as usize)?.is_exclusive = false,
            Statement::Submitted { app } => _ = self.submit(app)?,
            Statement::Requested { app, user, queue } => {
                let app = self.submit(app)?;
                self.place(app, user, None);
                self.named_queues[app as usize] = queue.and_then(|queue| within(queue, &self.facts.queues));
            }
            Statement::Placed { app, user, queue } => {
                let app = self.app(app)?;
                self.place(app, user, queue);
            }
            Statement::Moved { app, queue } => {
                let (app, queue) = (self.app(app)?, within(queue, &self.facts.queues)?);
                let step = self.happen(Change::App(app, AppChange::Moved));
                self.history.apps[app as usize].queue.set(step, queue);
            }
            Statement::Priority { app, priority } => {
                // It is logged before the submission is.
                let app = self.submit(app)?;
                self.history.apps[app as usize].priority = priority;
            }
            Statement::Activated { app } => {
                let app = self.app(app)?;
                self.logs_activation = true;
                self.history.apps[app as usize].attempts.last().filter(|attempt| attempt.activated == NEVER)?;
                let step = self.happen(Change::App(app, AppChange::Activated));
                self.history.apps[app as usize].attempts.last_mut()?.activated = step;
            }
            Statement::OverParallelLimit { app } => {
                self.app_mut(app)?.attempts.last_mut()?.is_over_parallel_limit = true
            }
            Statement::KillRequested { app, user } => {
                let user = within(user, &self.facts.users);
                self.known_app(app).filter(|app| app.ended == NEVER)?.killed_by = user;
            }
            Statement::Ending { app } => {
                let now = self.now;
                self.app_mut(app)?.finished_at.get_or_insert(now);
            }
            Statement::AppState { app, state } => self.set_state(app, state)?,
            Statement::AttemptState { app, attempt, state } => self.set_attempt_state(app, attempt, state)?,
            Statement::Summary { app, title, user, queue } => {
                let app = (*self.apps.get(app as usize)?)?;
                self.history.apps[app as usize].title = self.facts.titles.get(title as usize).cloned();
                self.named_queues[app as usize] = within(queue, &self.facts.queues);
                self.place(app, user, None);
            }
            Statement::Totals { app, lifetime, ams_preempted, tasks_preempted } => {
                let app = self.known_app(app)?;
                app.reported_preemptions.get_or_insert([ams_preempted, tasks_preempted]);
                app.submitted_at =
                    app.submitted_at.or_else(|| app.finished_at?.checked_sub(Millis::from(lifetime) * 100));
            }
            Statement::ContainerState { container, from: ContainerState::New, to: ContainerState::Reserved } => {
                self.reserve(container, true)?;
            }
            Statement::ContainerState { container, from, to } => self.set_container_state(container, from, to)?,
            Statement::Audited { container, size, user, queue } => {
                let app = self.facts.containers.get(container as usize)?.app;
                // An audit log of its own may come first within an instant.
                self.audited_sizes[container as usize] = within(size, &self.facts.sizes);
                self.size_container(container, size);
                let app = (*self.apps.get(app as usize)?)?;
                self.place(app, user, queue);
            }
            Statement::ContainerLabel { container, label } => {
                let label = within(label, &self.history.labels);
                self.known_container(container)?.label = label;
            }
            Statement::Assigned { container, node, size, used } => {
                let node = self.present_node(node)?;
                let container = self.size_container(container, size)?;
                container.node = Some(node);
                // A container that is recovered is assigned again.
                let is_new = container.allocated == step;
                self.readings
                    .extend(within(used, &self.facts.sizes).filter(|_| is_new).map(|used| (step, node, Some(used))));
            }
            Statement::Master { container, node, size } => self.set_master(container, node, size)?,
            Statement::Marked { container } => self.change_container(container, ContainerChange::Marked)?,
            Statement::Preempted { container, is_am, size } => {
                self.container(container, ContainerState::Allocated)?;
                let container = self.size_container(container, size)?;
                (container.is_am, container.ending) = (is_am, Ending::Preempted);
            }
            Statement::ExitReported { container } => {
                self.known_container(container).filter(|known| known.ended != NEVER)?;
                self.change_container(container, ContainerChange::Freed)?;
            }
            Statement::AcquiredWhenDead { container } => {
                self.change_container(container, ContainerChange::AcquiredWhenDead)?
            }
            Statement::Reserved { container, node, size } => {
                let (node, reservation) = (self.present_node(node)?, self.reserve(container, false)?);
                let reservation = &mut self.history.reservations[reservation as usize];
                reservation.node.get_or_insert((node, reservation.from));
                reservation.size = size.and_then(|size| within(size, &self.facts.sizes));
            }
            Statement::Recovered { container, size } => {
                self.set_container_state(container, ContainerState::New, ContainerState::Running);
                self.size_container(container, size)?;
            }
            Statement::Unreserved { app, node } => self.unreserve(app, node)?,
        }
        Some(())
    }

    /// The FairScheduler logs that it loads its file, also as it starts, and a refresh by command is audited besides.
    fn refresh(&mut self) {
        let mut lately = self.history.events.iter().rev().take_while(|event| event.time + AT_ONCE >= self.now);
        if self.history.last() != BEFORE
            && !lately.any(|event| matches!(event.change, Change::Refresh | Change::Restart))
        {
            self.happen(Change::Refresh);
        }
    }

    fn restart(&mut self) {
        if self.history.last() == BEFORE {
            return;
        }
        let step = self.happen(Change::Restart);
        self.restarts.push(step);
        self.history.cluster_size.set(step, Resource::ZERO);
        for node in self.history.nodes.iter_mut().filter(|node| node.presence.last() == Some(&Presence::Registered)) {
            node.presence.set(step, Presence::Awaited);
        }
        for reservation in self.open_reservations.iter_mut().flat_map(std::mem::take) {
            self.history.reservations[reservation as usize].to = step;
        }
    }
}

/// Stored facts may be damaged.
fn within<T>(index: Index, table: &[T]) -> Option<Index> {
    Some(index).filter(|&index| (index as usize) < table.len())
}
