//! The run: takes the next job from the agenda and carries messages between the parties.

/// Borrows the fields one by one, so that the watch stays free to change.
macro_rules! scene {
    ($sim:expr) => {
        crate::watch::Scene {
            scenario: &$sim.scenario,
            rm: &$sim.rm,
            nodes: &$sim.nodes,
            seats: &$sim.seats,
            now: $sim.now,
            step: $sim.steps,
        }
    };
}

mod actions;
mod dozing;
mod ending;
mod fork;
mod liveness;
mod masters;
mod nodes;
mod packing;
mod start;

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::sync::Arc;

use yarnscope_core::{AppId, ContainerId, Event, Input, Journal, Millis, NodeId, Pack, Reply, ResourceManager, Timer};

pub use ending::Stop;
pub use start::Shortfall;

use crate::agenda::{Agenda, Due, Job, earliest};
use crate::checkpoint::{Milestone, STEP_COST};
use crate::master::Phase;
use crate::roll::Roll;
use crate::watch::Watch;
use crate::{Arrival, Exchange, Master, NodeManager, Scenario, Step, Totals, Violation, Wait, WaitReason};
use dozing::Dozers;
use ending::Ending;
pub(crate) use masters::Seat;
use nodes::Launch;

/// After this many jobs that made no step, an empty step gives the caller its turn.
const MOST_SILENT_JOBS: u32 = 4096;

/// The whole state of a run. The scenario fixes every step, on every platform.
#[derive(Clone, Debug, PartialEq, Pack)]
pub struct Simulation {
    scenario: Arc<Scenario>,
    rm: ResourceManager,
    nodes: Vec<NodeManager>,
    /// From an application's submission to its end.
    seats: Vec<Option<Box<Seat>>>,
    children: Arc<BTreeMap<AppId, Vec<AppId>>>,
    /// Containers on their way from an AM to a NodeManager.
    launches: BTreeMap<ContainerId, Launch>,
    /// Collected containers that may not have been reported running, with when they would expire.
    unlaunched: VecDeque<(Millis, ContainerId)>,
    /// `drop-completion` events that wait for an exit.
    drops: Vec<(Option<AppId>, Option<NodeId>)>,
    /// Each of the RM's timers, with its interval and its next tick.
    timers: BTreeMap<Timer, (Millis, Millis)>,
    /// By queue.
    dozers: Vec<Dozers>,
    /// The latest job done, in the order of the agenda. One that is planned for its own instant may be earlier.
    furthest: Due,
    agenda: Agenda,
    roll: Roll,
    watch: Watch,
    ending: Ending,
    shortfalls: Vec<Shortfall>,
    now: Millis,
    steps: u64,
    /// Jobs done in all, and since the last step.
    work: u64,
    silent_jobs: u32,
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
            seats: vec![None; scenario.apps.len()],
            children: Arc::new(children_by_launcher(&scenario)),
            launches: BTreeMap::new(),
            unlaunched: VecDeque::new(),
            drops: Vec::new(),
            timers: BTreeMap::new(),
            dozers: Vec::new(),
            furthest: (0, Job::Review),
            agenda: Agenda::default(),
            roll: Roll::new(&scenario),
            watch: Watch::new(&scenario),
            ending: Ending::new(&scenario),
            shortfalls: Vec::new(),
            now: 0,
            steps: 0,
            work: 0,
            silent_jobs: 0,
            at_step: true,
            explain: false,
            skips_idle_heartbeats,
            scenario,
        };
        sim.enter_starting_state(observe);
        sim.plan_scenario();
        sim.set_timers();
        sim.agenda.recur(sim.interval(), Job::Review);
        sim
    }

    /// Whether steps carry [`Event::Trace`]s. This changes no decision.
    pub fn set_explain(&mut self, explain: bool) {
        self.explain = explain;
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
            let Some(due) = self.next_job(limit) else {
                self.now = self.now.max(limit);
                self.ending.reach(self.now, &self.scenario);
                break;
            };
            self.run(due, step);
            self.silent_jobs += 1;
            if step.exchange.is_some() || !step.is_quiet() || self.silent_jobs == MOST_SILENT_JOBS {
                self.conclude(step);
                (self.steps, self.silent_jobs, self.at_step) = (self.steps + 1, 0, true);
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

    pub fn node_manager(&self, node: NodeId) -> &NodeManager {
        &self.nodes[node.index()]
    }

    /// While the application's AM runs.
    pub fn master(&self, app: AppId) -> Option<&Master> {
        self.seats[app.index()].as_ref().map(|seat| &seat.master).filter(|master| master.phase != Phase::Absent)
    }

    pub fn violations(&self) -> &[Violation] {
        &self.watch.violations
    }

    /// Whether the episode that one of [`violations`](Self::violations) began still lasts.
    pub fn is_ongoing(&self, violation: &Violation) -> bool {
        self.watch.is_ongoing(&scene!(self), violation, |app| self.master(app))
    }

    /// Why the application does not get on, at this moment.
    pub fn wait(&self, app: AppId) -> Option<Wait> {
        self.watch.waits.wait(&scene!(self), app)
    }

    /// Time spent waiting up to now, by reason, in the order first met.
    pub fn waited(&self, app: AppId) -> Vec<(WaitReason, Millis)> {
        self.watch.waits.waited(app, self.now)
    }

    /// The applications that have an outstanding ask.
    pub fn waiting_apps(&self) -> impl Iterator<Item = AppId> + '_ {
        self.watch.waits.apps()
    }

    pub fn totals(&self) -> Totals {
        self.watch.tally.totals(self.now)
    }

    /// What of the starting state fits on no node. The AMs ask for it as usual.
    pub fn shortfalls(&self) -> &[Shortfall] {
        &self.shortfalls
    }

    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    pub(crate) fn milestone(&self) -> Milestone {
        Milestone { steps: self.steps, at_step: self.at_step, now: self.now, cost: STEP_COST * self.steps + self.work }
    }

    pub(crate) fn explains(&self) -> bool {
        self.explain
    }

    /// Roughly how many bytes a copy takes.
    pub(crate) fn footprint(&self) -> usize {
        let live = self.watch.tally.live_containers as usize;
        8192 + 600 * self.nodes.len() + 300 * self.seats.len() + 1200 * self.rm.queues().len() + 600 * live
    }

    fn interval(&self) -> Millis {
        self.scenario.config.liveness.node_heartbeat_interval
    }

    /// A probe needs to see what each heartbeat tries.
    fn may_skip(&self) -> bool {
        self.skips_idle_heartbeats && !self.watch.is_probing()
    }

    fn next_but_heartbeats(&self) -> Option<Due> {
        let deadline = self.rm.next_deadline().map(|time| (time.max(self.now), Job::Tick(Timer::Deadline)));
        let expiry = self.unlaunched.front().map(|&(time, container)| (time, Job::ExpireContainer(container)));
        earliest(self.agenda.next(), earliest(deadline, expiry))
    }

    fn run(&mut self, due: Due, step: &mut Step) {
        if !matches!(due.1, Job::NodeHeartbeat(_)) {
            self.agenda.strike(due);
        }
        self.roll.pass(due);
        (self.now, self.furthest) = (due.0, self.furthest.max(due));
        match due.1 {
            Job::Register(node) => self.register_node(node, step),
            Job::Submit(app) => self.submit(app, step),
            Job::Event { index, part } => self.act(index as usize, part as usize, step),
            Job::Silence(node) => self.tell(Input::NodeSilent(node), step),
            Job::Exit(node, container) => self.exit_on_time(node, container, step),
            Job::Launch(container) => self.launch(container, step),
            Job::NodeHeartbeat(node) => self.send_heartbeat(node, step),
            Job::Am(app, job) => self.run_master(app, job, step),
            Job::ExpireNode(node) => self.tell(Input::ExpireNode(node), step),
            Job::ExpireAm(app) => self.expire_am(app, step),
            Job::ExpireContainer(container) => self.expire_container(container, step),
            Job::Tick(timer) => self.tick(timer, step),
            Job::Review => self.review(step),
        }
        self.work += 1;
        if self.work >= self.scenario.budget {
            self.ending.stop.get_or_insert(Stop::Limit);
        }
    }

    /// Gives the RM an input. `read` then acts on the reply, before the exchange joins the step.
    fn call(&mut self, input: Input, step: &mut Step, read: impl FnOnce(&mut Self, &Reply, &mut Step)) {
        let mut journal = Journal { events: take(&mut step.events), explain: self.explain || self.watch.is_probing() };
        let reply = self.rm.handle(self.now, &input, &mut journal);
        // Even a refused refresh resets what the scheduler caches.
        if matches!(input, Input::Refresh(_) | Input::Restart(_)) {
            self.rouse_for(&[Event::QueuesRefreshed]);
        }
        self.follow(&journal.events);
        step.events = journal.events;
        read(self, &reply, step);
        step.exchange = Some(Exchange { input, reply });
    }

    fn tell(&mut self, input: Input, step: &mut Step) {
        self.call(input, step, |_, _, _| {});
    }

    /// What the RM's own launcher and monitors do about its decisions.
    fn follow(&mut self, events: &[Event]) {
        self.rouse_for(events);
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
            self.update_roll(node);
        }
        self.follow_launches(events);
    }

    fn conclude(&mut self, step: &mut Step) {
        (step.index, step.time) = (self.steps, self.now);
        let quiet = step.is_quiet();
        if !quiet || self.watch.is_probing() {
            let scene = scene!(self);
            self.watch.observe(&scene, step);
        }
        if !quiet {
            self.ending.last_change = self.now;
        }
        if !self.explain {
            step.events.retain(|event| !matches!(event, Event::Trace(_)));
        }
    }

    fn review(&mut self, step: &mut Step) {
        self.agenda.recur(self.now + self.interval(), Job::Review);
        let scene = scene!(self);
        self.watch.review(&scene, self.ending.last_change, &self.children, &mut step.violations);
        if step.violations.is_empty() && self.has_settled() {
            self.ending.settle(&self.scenario);
        }
    }

    /// A timer keeps its phase across a refresh that leaves its interval alone.
    fn set_timers(&mut self) {
        let old = take(&mut self.timers);
        for (timer, interval) in self.rm.timers().into_iter().filter(|&(_, interval)| interval > 0) {
            let kept = old.get(&timer).copied().filter(|&(old, _)| old == interval);
            if kept.is_none() {
                self.agenda.recur(self.now + interval, Job::Tick(timer));
            }
            self.timers.insert(timer, kept.unwrap_or((interval, self.now + interval)));
        }
    }

    fn tick(&mut self, timer: Timer, step: &mut Step) {
        if timer != Timer::Deadline {
            let Some((interval, next)) = self.timers.get_mut(&timer).filter(|(_, next)| *next == self.now) else {
                return;
            };
            *next += *interval;
            self.agenda.recur(*next, Job::Tick(timer));
        }
        self.tell(Input::Tick(timer), step);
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
