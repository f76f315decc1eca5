//! An ApplicationMaster's own state. It knows only what replies and its tasks tell it.

mod asks;
mod group;
mod groups;
mod pool;

use std::mem::take;
use std::sync::Arc;

use yarnscope_core::{
    AllocateReply, AllocateRequest, AppId, Ask, AttemptId, ContainerId, ContainerInfo, Millis, RequestKey,
};
use yarnscope_pack::Pack;

use asks::asks_for;
pub(crate) use asks::key_of;
use group::Group;
use groups::Groups;

use crate::{AppSpec, GroupKind, ReleaseReason, Scenario, TaskGroup, WorldEvent};

/// An application's AM. It outlasts its attempts, since a new one recovers the finished tasks.
#[derive(Clone, Debug, PartialEq, Pack)]
pub struct Master {
    scenario: SharedScenario,
    attempt: AttemptId,
    pub(crate) phase: Phase,
    /// The end of a pause; `Millis::MAX` for one that never ends.
    pub(crate) paused_until: Option<Millis>,
    /// An event has told it to finish.
    pub(crate) told_to_finish: bool,
    /// For a launcher: children not yet submitted, and children that have not ended.
    pub(crate) unsubmitted_children: Vec<AppId>,
    pub(crate) open_children: Option<u32>,
    groups: Groups,
    releases: Vec<ContainerId>,
    blacklist_sent: bool,
}

/// The scenario, left out of `==` and `Debug` so that they do not visit it once for each application.
#[derive(Clone, Pack)]
struct SharedScenario(Arc<Scenario>);

impl PartialEq for SharedScenario {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for SharedScenario {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pack)]
pub(crate) enum Phase {
    /// No process runs.
    Absent,
    Unregistered,
    Registered,
}

/// One task group as its AM sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub key: RequestKey,
    /// Whether the group's time has come.
    pub started: bool,
    /// The AMRMClient's count of requests.
    pub requested: u32,
    /// How many more containers the AM really needs.
    pub needed: u32,
    /// Containers that the AM believes it has.
    pub held: u32,
    pub finished: u32,
    /// Tasks in all; for a service, the containers to maintain.
    pub total: u32,
}

impl Master {
    pub(crate) fn new(scenario: Arc<Scenario>, app: AppId, children: Vec<AppId>) -> Self {
        Self {
            groups: Groups::new(&scenario.apps[app.index()].groups),
            scenario: SharedScenario(scenario),
            attempt: AttemptId { app, number: 1 },
            phase: Phase::Absent,
            paused_until: None,
            told_to_finish: false,
            open_children: (!children.is_empty()).then_some(children.len() as u32),
            unsubmitted_children: children,
            releases: Vec::new(),
            blacklist_sent: false,
        }
    }

    pub fn attempt(&self) -> AttemptId {
        self.attempt
    }

    pub fn is_paused(&self) -> bool {
        self.paused_until.is_some()
    }

    /// The ask table and progress: one row for each of the application's groups.
    pub fn rows(&self) -> impl Iterator<Item = Row> + '_ {
        self.groups.iter().zip(&self.spec().groups).enumerate().map(|(index, (group, spec))| Row {
            key: key_of(index, spec),
            started: group.started,
            requested: group.requested,
            needed: group.needed(),
            held: group.held(),
            finished: group.finished,
            total: match &spec.kind {
                GroupKind::Pool(pool) => pool.batches.iter().fold(0, |sum, batch| batch.tasks.saturating_add(sum)),
                _ => group.count,
            },
        })
    }

    /// Whether the AM believes that it has this container.
    pub fn holds(&self, container: ContainerId) -> bool {
        container.attempt == self.attempt && self.groups.holder(container.serial).is_some()
    }

    /// When it will stop waiting for a word from the task in this container.
    pub fn gives_up_at(&self, container: ContainerId) -> Option<Millis> {
        self.groups[self.groups.holder(container.serial)?].gives_up_at(container.serial)
    }

    fn spec(&self) -> &AppSpec {
        self.scenario.app(self.attempt)
    }

    /// The last attempt is over, and a pause ends with its process.
    pub(crate) fn begin_attempt(&mut self, attempt: AttemptId) {
        for (index, task) in self.scenario.app(attempt).groups.iter().enumerate() {
            self.groups.edit(index, task, Group::forget_attempt);
        }
        self.releases.clear();
        (self.attempt, self.phase, self.paused_until, self.blacklist_sent) = (attempt, Phase::Absent, None, false);
    }

    /// Returns the containers to launch. Like MapReduce's AM it reads the completions first, and
    /// ignores those of containers that it does not know.
    pub(crate) fn receive(
        &mut self,
        now: Millis,
        reply: &AllocateReply,
        world: &mut Vec<WorldEvent>,
    ) -> Vec<ContainerInfo> {
        let spec = self.scenario.app(self.attempt);
        for &(id, status) in &reply.completed {
            let Some(index) = self.groups.holder(id.serial) else { continue };
            let task = &spec.groups[index];
            world.extend(self.groups.edit(index, task, |group| group.complete(id.serial, status, task, spec.retry)));
        }
        let mut launches = Vec::new();
        for &container in &reply.allocated {
            match Row::group_of(&container).filter(|&index| self.groups[index].needed() > 0) {
                Some(index) => {
                    let task = &spec.groups[index];
                    self.groups.edit(index, task, |group| group.accept(now, container, task, spec.ask_table));
                    launches.push(container);
                }
                None => {
                    self.releases.push(container.id);
                    world.push(WorldEvent::Releasing { container, reason: ReleaseReason::Surplus });
                }
            }
        }
        launches
    }

    pub(crate) fn inherit(&mut self, index: usize, container: ContainerInfo) {
        let spec = self.scenario.app(self.attempt);
        let task = &spec.groups[index];
        self.groups.edit(index, task, |group| group.inherit(container, task, spec.ask_table));
    }

    /// A task's process got in touch with the AM, or fell silent.
    pub(crate) fn set_alive(&mut self, now: Millis, container: &ContainerInfo, alive: bool) {
        if let Some(index) = Row::group_of(container).filter(|_| container.id.attempt == self.attempt) {
            let spec = &self.scenario.app(self.attempt).groups[index];
            self.groups.edit_in_place(index, spec, |group| group.set_alive(now, container.id.serial, alive, spec));
        }
    }

    /// Returns the count before.
    pub(crate) fn flex(&mut self, index: usize, count: u32) -> u32 {
        let task = &self.scenario.app(self.attempt).groups[index];
        self.groups.edit(index, task, |group| std::mem::replace(&mut group.count, count))
    }

    /// Starts the groups whose time has come, and decides what to ask for and to release.
    pub(crate) fn advance(&mut self, now: Millis, world: &mut Vec<WorldEvent>) {
        let (app, spec, known_events) = (self.attempt.app, self.scenario.app(self.attempt), world.len());
        self.groups.note_time(now);
        let mut next = 0;
        while let Some(index) = self.groups.take_changed(next) {
            let (task, may_start) = (&spec.groups[index], self.may_start(index));
            self.groups.edit_in_place(index, task, |group| {
                if may_start {
                    group.starts_at = Some((now + task.delay).max(task.at.unwrap_or(0)));
                }
                group.started |= group.starts_at.is_some_and(|time| time <= now);
                if group.started {
                    while let Some(tasks) = group.take_batch(now) {
                        world.push(WorldEvent::BatchArrived { app, group: index, tasks });
                    }
                    group.advance(now, task, spec, world);
                }
            });
            next = index + 1;
        }
        self.releases.extend(world[known_events..].iter().filter_map(|event| match event {
            WorldEvent::Releasing { container, .. } | WorldEvent::TaskTimedOut { container, .. } => Some(container.id),
            _ => None,
        }));
    }

    /// Whether the groups that it follows have just finished.
    fn may_start(&self, group: usize) -> bool {
        let specs = &self.spec().groups;
        self.groups[group].starts_at.is_none()
            && specs[group].after.iter().all(|&other| self.groups[other].is_done(&specs[other]))
    }

    pub(crate) fn has_something_to_send(&self) -> bool {
        !self.releases.is_empty() || self.groups.first_unsent().is_some()
    }

    /// An allocate call that sends nothing, and only collects.
    pub(crate) fn poll(&self) -> AllocateRequest {
        AllocateRequest {
            attempt: self.attempt,
            asks: Vec::new(),
            release: Vec::new(),
            blacklist_additions: Vec::new(),
            blacklist_removals: Vec::new(),
        }
    }

    /// An allocate call with everything that is unsent.
    pub(crate) fn request(&mut self, world: &mut Vec<WorldEvent>) -> AllocateRequest {
        let mut request = AllocateRequest { release: take(&mut self.releases), ..self.poll() };
        let spec = self.scenario.app(self.attempt);
        if !std::mem::replace(&mut self.blacklist_sent, true) {
            request.blacklist_additions.clone_from(&spec.blacklist);
        }
        while let Some(index) = self.groups.first_unsent() {
            let (task, count, needed) =
                (&spec.groups[index], self.groups[index].requested, self.groups[index].needed());
            self.groups.edit_in_place(index, task, |group| group.unsent = false);
            request.asks.extend(asks_for(&self.scenario.0, key_of(index, task), task, &task.placement, count));
            world.push(WorldEvent::AskSent { app: self.attempt.app, group: index, count, needed });
        }
        request
    }

    /// The asks that the RM has already, in a snapshot. The blacklist is left for the next call.
    pub(crate) fn recovered_asks(&mut self) -> Vec<Ask> {
        let asks = self.request(&mut Vec::new()).asks;
        self.blacklist_sent = false;
        asks
    }

    /// Whether only a reply or an alarm can make the AM act. A pool also grows from heartbeat to heartbeat.
    pub(crate) fn is_idle(&self) -> bool {
        self.phase == Phase::Registered
            && !(self.groups.has_pool() || self.is_paused() || self.has_something_to_send() || self.is_done())
    }

    /// Whether it holds every container that it needs so far.
    pub(crate) fn is_satisfied(&self) -> bool {
        self.groups.iter().all(|group| group.needed() == 0)
    }

    pub(crate) fn is_done(&self) -> bool {
        let is_own_work = |spec: &TaskGroup| spec.count == 0 && spec.duration == Some(0);
        let had_work =
            || self.groups.iter().any(|group| group.finished > 0) || self.spec().groups.iter().any(is_own_work);
        self.told_to_finish || self.open_children.map_or_else(|| self.groups.are_done() && had_work(), |open| open == 0)
    }

    /// When it next has something to do of its own accord.
    pub(crate) fn next_alarm(&self) -> Option<Millis> {
        match (self.paused_until, self.phase) {
            (Some(until), _) => Some(until).filter(|&until| until != Millis::MAX),
            // A group may follow one that is listed after it.
            (None, Phase::Registered) if self.groups.changed().any(|group| self.may_start(group)) => Some(0),
            (None, Phase::Registered) => self.groups.next_alarm(),
            (None, _) => None,
        }
    }
}

impl SharedScenario {
    fn app(&self, attempt: AttemptId) -> &AppSpec {
        &self.0.apps[attempt.app.index()]
    }
}
