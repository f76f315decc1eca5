//! The main loop: takes the next item from the event queue, and carries messages between the RM, NodeManagers and AMs.

/// Borrows the fields one by one, so that the monitor stays free to change.
macro_rules! run_state {
    ($sim:expr) => {
        crate::monitor::RunState {
            scenario: &$sim.scenario,
            rm: &$sim.rm,
            nodes: &$sim.nodes,
            ams: &$sim.ams,
            now: $sim.now,
            step: $sim.steps,
        }
    };
}

mod actions;
mod ending;
mod fork;
mod idle_ams;
mod liveness;
mod masters;
mod nodes;
mod packing;
mod start;

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::sync::Arc;

use yarnscope_core::{
    AppId, ContainerId, Event, HeartbeatSkipper, Input, Journal, Millis, NodeId, Reply, ResourceManager, Timer,
};
use yarnscope_pack::Pack;

pub use ending::Stop;
pub use start::Shortfall;

use crate::checkpoint::{Progress, STEP_COST};
use crate::event_queue::{Due, EventQueue, Scheduled, earliest};
use crate::heartbeat_schedule::HeartbeatSchedule;
use crate::master::Phase;
use crate::monitor::RunMonitor;
use crate::{Arrival, Exchange, Master, NodeManager, Scenario, Step, Totals, Violation, Wait, WaitReason};
use ending::Ending;
use idle_ams::IdleAms;
pub(crate) use masters::AmState;
use nodes::Launch;

/// After this many items that made no step, an empty step returns control to the caller.
const MOST_SILENT_ITEMS: u32 = 4096;

/// The whole state of a run. The scenario fixes every step, on every platform.
#[derive(Clone, Debug, PartialEq, Pack)]
pub struct Simulation {
    scenario: Arc<Scenario>,
    rm: ResourceManager,
    nodes: Vec<NodeManager>,
    /// Each application's AM, from its submission to its end.
    ams: Vec<Option<Box<AmState>>>,
    children: Arc<BTreeMap<AppId, Vec<AppId>>>,
    /// Containers on their way from an AM to a NodeManager.
    launches: BTreeMap<ContainerId, Launch>,
    /// Collected containers that may not have been reported running, with when they would expire.
    unlaunched: VecDeque<(Millis, ContainerId)>,
    /// `drop-completion` events that wait for an exit.
    drops: Vec<(Option<AppId>, Option<NodeId>)>,
    /// Each of the RM's timers, with its interval and its next tick.
    timers: Vec<(Timer, Millis, Millis)>,
    /// The AMs whose heartbeats are suspended, by queue.
    idle_ams: Vec<IdleAms>,
    /// The latest item done, in the order of the event queue. An item that is planned for the current instant may sort
    /// before it.
    latest_done: Due,
    event_queue: EventQueue,
    heartbeats: HeartbeatSchedule,
    monitor: RunMonitor,
    ending: Ending,
    shortfalls: Vec<Shortfall>,
    now: Millis,
    steps: u64,
    /// Items done in all, and since the last step.
    work: u64,
    silent_items: u32,
    /// Nothing has moved since the last step, not even the clock.
    at_step: bool,
    explain: bool,
    skips_idle_heartbeats: bool,
}

impl Simulation {
    /// Enters the starting state, if the scenario has one. Heartbeats that are sure to change
    /// nothing make no step.
    pub fn new(scenario: Arc<Scenario>) -> Self {
        Self::start(scenario, true, &mut |_, _| {})
    }

    /// For whoever needs the whole input log: `observe` sees each step of the start, and every
    /// later heartbeat is a step. The events are the same as after [`new`](Self::new).
    pub fn observing_start(scenario: Arc<Scenario>, observe: &mut dyn FnMut(&Step, &Self)) -> Self {
        Self::start(scenario, false, observe)
    }

    fn start(scenario: Arc<Scenario>, skips_idle_heartbeats: bool, observe: &mut dyn FnMut(&Step, &Self)) -> Self {
        let mut sim = Self {
            rm: ResourceManager::new(scenario.config.clone()),
            nodes: vec![NodeManager::default(); scenario.nodes.len()],
            ams: vec![None; scenario.apps.len()],
            children: Arc::new(children_by_launcher(&scenario)),
            launches: BTreeMap::new(),
            unlaunched: VecDeque::new(),
            drops: Vec::new(),
            timers: Vec::new(),
            idle_ams: Vec::new(),
            latest_done: (0, Scheduled::Review),
            event_queue: EventQueue::default(),
            heartbeats: HeartbeatSchedule::new(&scenario),
            monitor: RunMonitor::new(&scenario),
            ending: Ending::new(&scenario),
            shortfalls: Vec::new(),
            now: 0,
            steps: 0,
            work: 0,
            silent_items: 0,
            at_step: true,
            explain: false,
            skips_idle_heartbeats,
            scenario,
        };
        sim.enter_starting_state(observe);
        sim.plan_scenario();
        sim.set_timers();
        sim.event_queue.recur(sim.interval(), Scheduled::Review);
        sim
    }

    /// Whether steps carry [`Event::Trace`]s. This changes no decision.
    pub fn set_explain(&mut self, explain: bool) {
        self.explain = explain;
    }

    /// For a caller that needs only what is decided. From here on, [`waited`](Self::waited) is right only in its total,
    /// and no violation is found in a wait. That saves most of the time where many applications wait.
    pub fn ignore_waits(&mut self) {
        self.monitor.ignore_waits();
    }

    /// `None` once the run has stopped.
    pub fn step(&mut self) -> Option<Step> {
        self.step_until(Millis::MAX)
    }

    /// As `step`, but `None` also when the instant `time` is complete; the clock then stands there.
    pub fn step_until(&mut self, time: Millis) -> Option<Step> {
        let mut step = Step::default();
        self.step_into(time, &mut step).then_some(step)
    }

    /// As `step_until`, but reuses the memory of an earlier step. Returns whether it took one.
    pub fn step_into(&mut self, time: Millis, step: &mut Step) -> bool {
        step.clear();
        while self.ending.stop.is_none() {
            self.at_step = false;
            let limit = time.min(self.ending.horizon);
            let Some(due) = self.next_due(limit) else {
                self.now = self.now.max(limit);
                self.ending.reach(self.now, &self.scenario);
                break;
            };
            self.run(due, step);
            self.silent_items += 1;
            if step.exchange.is_some() || !step.is_quiet() || self.silent_items == MOST_SILENT_ITEMS {
                self.finish_step(step);
                (self.steps, self.silent_items, self.at_step) = (self.steps + 1, 0, true);
                return true;
            }
        }
        false
    }

    pub fn now(&self) -> Millis {
        self.now
    }

    /// How many steps were taken: the index of the next.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn stopped(&self) -> Option<Stop> {
        self.ending.stop
    }

    /// The time of the last step that was not quiet.
    pub fn last_change(&self) -> Millis {
        self.ending.last_change
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    pub fn rm(&self) -> &ResourceManager {
        &self.rm
    }

    /// For a caller that sees every heartbeat, and wants to know which could have been skipped.
    pub fn heartbeat_skipper(&mut self) -> HeartbeatSkipper<'_> {
        self.rm.heartbeat_skipper()
    }

    pub fn node_manager(&self, node: NodeId) -> &NodeManager {
        &self.nodes[node.index()]
    }

    /// When the node's heartbeat was last due, whether or not that made a step. Zero before the first.
    pub fn last_heartbeat(&self, node: NodeId) -> Millis {
        self.heartbeats.last_past_turn(node, self.now)
    }

    /// While the application's AM runs.
    pub fn master(&self, app: AppId) -> Option<&Master> {
        self.ams[app.index()].as_ref().map(|am| &am.master).filter(|master| master.phase != Phase::Absent)
    }

    pub fn violations(&self) -> &[Violation] {
        &self.monitor.violations
    }

    /// Whether the episode that one of [`violations`](Self::violations) began still lasts.
    pub fn is_ongoing(&self, violation: &Violation) -> bool {
        self.monitor.is_ongoing(&run_state!(self), violation, |app| self.master(app))
    }

    /// Why the application does not get on, at this moment.
    pub fn wait(&self, app: AppId) -> Option<Wait> {
        self.monitor.waits.wait(&run_state!(self), app)
    }

    /// Time spent waiting up to now, by reason, in the order first met.
    pub fn waited(&self, app: AppId) -> Vec<(WaitReason, Millis)> {
        self.monitor.waits.waited(app, self.now)
    }

    /// The applications that have an outstanding ask.
    pub fn waiting_apps(&self) -> impl Iterator<Item = AppId> + '_ {
        self.monitor.waits.apps()
    }

    pub fn is_waiting(&self, app: AppId) -> bool {
        self.monitor.waits.includes(app)
    }

    pub fn totals(&self) -> Totals {
        self.monitor.totals.up_to(self.now)
    }

    /// What of the starting state fits on no node. The AMs ask for it as usual.
    pub fn shortfalls(&self) -> &[Shortfall] {
        &self.shortfalls
    }

    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    pub(crate) fn progress(&self) -> Progress {
        Progress { steps: self.steps, at_step: self.at_step, now: self.now, cost: STEP_COST * self.steps + self.work }
    }

    pub(crate) fn explains(&self) -> bool {
        self.explain
    }

    /// Roughly how many bytes a copy takes.
    pub(crate) fn footprint(&self) -> usize {
        let live = self.monitor.totals.live_containers as usize;
        let groups: usize = self.scenario.apps.iter().map(|app| app.groups.len().max(1)).sum();
        8192 + 600 * self.nodes.len() + 300 * groups + 1200 * self.rm.queue_count() + 600 * live
    }

    fn interval(&self) -> Millis {
        self.scenario.config.liveness.node_heartbeat_interval
    }

    /// No heartbeat is skipped while the starvation check needs to see what each one tries.
    fn may_skip(&self) -> bool {
        self.skips_idle_heartbeats && !self.monitor.is_probing()
    }

    fn next_but_heartbeats(&self) -> Option<Due> {
        let deadline = self.rm.next_deadline().map(|time| (time.max(self.now), Scheduled::Tick(Timer::Deadline)));
        let expiry = self.unlaunched.front().map(|&(time, container)| (time, Scheduled::ExpireContainer(container)));
        earliest(self.event_queue.next(), earliest(deadline, expiry))
    }

    fn run(&mut self, due: Due, step: &mut Step) {
        if !matches!(due.1, Scheduled::NodeHeartbeat(_)) {
            self.event_queue.remove(due);
        }
        self.heartbeats.pass(due);
        (self.now, self.latest_done) = (due.0, self.latest_done.max(due));
        match due.1 {
            Scheduled::Register(node) => self.register_node(node, step),
            Scheduled::Submit(app) => self.submit(app, step),
            Scheduled::Event { index, part } => self.act(index as usize, part as usize, step),
            Scheduled::Silence(node) => self.send(Input::NodeSilent(node), step),
            Scheduled::Exit(node, container) => self.exit_on_time(node, container, step),
            Scheduled::Launch(container) => self.launch(container, step),
            Scheduled::NodeHeartbeat(node) => self.send_heartbeat(node, step),
            Scheduled::ExtraHeartbeat(node) if self.nodes[node.index()].has_exits() => self.send_heartbeat(node, step),
            Scheduled::ExtraHeartbeat(_) => {}
            Scheduled::Am(app, item) => self.run_master(app, item, step),
            Scheduled::ExpireNode(node) => self.send(Input::ExpireNode(node), step),
            Scheduled::ExpireAm(app) => self.expire_am(app, step),
            Scheduled::ExpireContainer(container) => self.expire_container(container, step),
            Scheduled::Tick(timer) => self.tick(timer, step),
            Scheduled::Review => self.review(step),
        }
        self.work += 1;
        if self.work >= self.scenario.budget {
            self.ending.stop.get_or_insert(Stop::Limit);
        }
    }

    /// Gives the RM an input. `read` then acts on the reply, before the exchange joins the step.
    fn call(&mut self, input: Input, step: &mut Step, read: impl FnOnce(&mut Self, &Reply, &mut Step)) {
        let mut journal =
            Journal { events: take(&mut step.events), explain: self.explain || self.monitor.is_probing() };
        let reply = self.rm.handle(self.now, &input, &mut journal);
        // Even a refused refresh resets what the scheduler caches.
        if matches!(input, Input::Refresh(_) | Input::Restart(_)) {
            self.resume_for(&[Event::QueuesRefreshed]);
        }
        self.react_to(&journal.events);
        step.events = journal.events;
        read(self, &reply, step);
        step.exchange = Some(Exchange { input, reply });
    }

    fn send(&mut self, input: Input, step: &mut Step) {
        self.call(input, step, |_, _, _| {});
    }

    /// What the RM's own launcher and monitors do about its decisions.
    fn react_to(&mut self, events: &[Event]) {
        self.resume_for(events);
        let attempt_failed = events.iter().any(|event| matches!(event, Event::AttemptFailed { .. }));
        for event in events {
            match *event {
                Event::AttemptState { attempt, state } => self.attempt_changed(attempt, state),
                Event::AppState { app, state } if state.is_final() => self.app_ended(app),
                Event::Acquired { container } => self.acquired(container),
                Event::Ended { container, from, cause, node_freed } => {
                    self.note_end(container, from, cause, node_freed, attempt_failed);
                }
                Event::MarkedForPreemption { kill_at, .. } => self.ending.expect_change(kill_at),
                Event::QueuesRefreshed => self.set_timers(),
                _ => {}
            }
        }
        for node in events.iter().filter_map(crate::step::node_of) {
            self.update_heartbeat_need(node);
        }
        self.follow_launches(events);
    }

    fn finish_step(&mut self, step: &mut Step) {
        (step.index, step.time) = (self.steps, self.now);
        let quiet = step.is_quiet();
        if !quiet || self.monitor.is_probing() {
            let run = run_state!(self);
            self.monitor.observe(&run, step);
        }
        if !quiet {
            self.ending.last_change = self.now;
        }
        if !self.explain {
            step.events.retain(|event| !matches!(event, Event::Trace(_)));
        }
    }

    fn review(&mut self, step: &mut Step) {
        self.event_queue.recur(self.now + self.interval(), Scheduled::Review);
        let run = run_state!(self);
        self.monitor.review(&run, self.ending.last_change, &self.children, &mut step.violations);
        if step.violations.is_empty() && self.has_settled() {
            self.ending.settle(&self.scenario);
        }
    }

    /// A timer keeps its phase across a refresh that leaves its interval alone.
    fn set_timers(&mut self) {
        let old = take(&mut self.timers);
        for (timer, interval) in self.rm.timers().into_iter().filter(|&(_, interval)| interval > 0) {
            let kept = old.iter().copied().find(|old| (old.0, old.1) == (timer, interval));
            if kept.is_none() {
                self.event_queue.recur(self.now + interval, Scheduled::Tick(timer));
            }
            self.timers.push(kept.unwrap_or((timer, interval, self.now + interval)));
        }
    }

    fn tick(&mut self, timer: Timer, step: &mut Step) {
        if timer != Timer::Deadline {
            let Some((_, interval, next)) = self.timers.iter_mut().find(|own| (own.0, own.2) == (timer, self.now))
            else {
                return;
            };
            *next += *interval;
            self.event_queue.recur(*next, Scheduled::Tick(timer));
        }
        self.send(Input::Tick(timer), step);
    }
}

fn children_by_launcher(scenario: &Scenario) -> BTreeMap<AppId, Vec<AppId>> {
    let mut children = BTreeMap::<_, Vec<_>>::new();
    for (index, app) in scenario.apps.iter().enumerate() {
        if let Arrival::LaunchedBy(launcher) = app.arrival {
            children.entry(launcher).or_default().push(AppId::from_index(index));
        }
    }
    children
}
