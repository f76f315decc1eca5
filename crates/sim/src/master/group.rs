//! An AM's state for one task group: its containers, its progress and its row of the ask table.

use std::collections::BTreeSet;

use yarnscope_core::{ContainerId, ContainerInfo, ExitStatus, Millis, NodeId, SerialMap};
use yarnscope_pack::Pack;

use super::pool::Backlog;
use crate::event_queue::earliest;
use crate::{AppSpec, AskTable, GroupKind, ReleaseReason, TaskGroup, WorldEvent};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Group {
    /// Tasks in all, containers to maintain, or a pool's maximum.
    pub count: u32,
    pub finished: u32,
    /// Tasks that were lost, and not asked for again.
    abandoned: u32,
    /// The start time, which is known once the groups that it follows have finished.
    pub starts_at: Option<Millis>,
    pub started: bool,
    /// What the AM has asked its client library for, and not yet got.
    wanted: u32,
    /// The client library's count. Only the AM's removing a request lowers it.
    pub requested: u32,
    /// Whether the RM has yet to be sent `requested`.
    pub unsent: bool,
    held: SerialMap<HeldContainer>,
    /// A container of each size that this attempt was given. There is more than one only after a refresh.
    samples: Vec<ContainerInfo>,
    /// Each held container's `due`, with its serial.
    timers: BTreeSet<(Millis, u32)>,
    /// A pool's containers that are up and have no task.
    idle: BTreeSet<u32>,
    backlog: Option<Box<Backlog>>,
}

#[derive(Clone, Debug, PartialEq, Pack)]
struct HeldContainer {
    node: NodeId,
    /// The index of the sample that the container equals, but for its serial and node.
    sample: u32,
    /// Whether its process is in touch with the AM.
    alive: bool,
    /// In a pool, the duration of its present task.
    task: Option<Millis>,
    /// When its task ends, its idle time runs out, or the AM gives up on hearing from it.
    due: Option<Millis>,
}

impl Group {
    pub fn new(spec: &TaskGroup) -> Self {
        match &spec.kind {
            GroupKind::Pool(pool) => {
                Self { count: pool.max, backlog: Some(Box::new(Backlog::new(pool))), ..Self::default() }
            }
            _ => Self { count: spec.count, ..Self::default() },
        }
    }

    /// A new attempt recovers the finished tasks and nothing else.
    pub fn forget_attempt(&mut self) {
        for serial in self.held.iter().map(|(serial, _)| serial).collect::<Vec<_>>() {
            self.remove_container(serial);
        }
        self.samples.clear();
        (self.abandoned, self.wanted, self.requested, self.unsent) = (0, 0, 0, false);
    }

    pub fn held(&self) -> u32 {
        self.held.len() as u32
    }

    /// How many containers it should hold now.
    fn target(&self) -> u32 {
        match &self.backlog {
            _ if !self.started => 0,
            Some(backlog) => backlog.target,
            None => self.count.saturating_sub(self.finished + self.abandoned),
        }
    }

    pub fn needed(&self) -> u32 {
        self.target().saturating_sub(self.held())
    }

    pub fn is_done(&self, spec: &TaskGroup) -> bool {
        self.started
            && match (&spec.kind, &self.backlog) {
                (GroupKind::Tasks, _) => self.finished >= self.count,
                (GroupKind::Pool(pool), Some(backlog)) => !pool.session && backlog.is_drained(),
                _ => false,
            }
    }

    pub fn accept(&mut self, now: Millis, container: ContainerInfo, spec: &TaskGroup, table: AskTable) {
        if self.wanted > 0 {
            self.wanted -= 1;
            // The RM has lowered its own count, so the new total need not be sent.
            self.requested -= u32::from(table == AskTable::RemoveOnAllocate);
        }
        let sample = self.samples.iter().position(|sample| (sample.size - container.size).is_zero());
        let sample = sample.unwrap_or_else(|| {
            self.samples.push(container);
            self.samples.len() - 1
        });
        let (serial, due) = (container.id.serial, spec.timeout.map(|timeout| now + timeout));
        self.held.insert(
            serial,
            HeldContainer { node: container.node, sample: sample as u32, alive: false, task: None, due },
        );
        self.timers.extend(due.map(|due| (due, serial)));
    }

    /// Takes over a container of the starting state.
    pub fn inherit(&mut self, container: ContainerInfo, spec: &TaskGroup, table: AskTable) {
        (self.starts_at, self.started) = (Some(0), true);
        self.requested += u32::from(table == AskTable::NeverRemove);
        self.accept(0, container, spec, table);
    }

    pub fn holds(&self, serial: u32) -> bool {
        self.held.get(serial).is_some()
    }

    pub fn gives_up_at(&self, serial: u32) -> Option<Millis> {
        self.held.get(serial).filter(|entry| !entry.alive)?.due
    }

    /// The container's process got in touch, or fell silent.
    pub fn set_alive(&mut self, now: Millis, serial: u32, alive: bool, spec: &TaskGroup) {
        let Some(entry) = self.held.get_mut(serial) else { return };
        entry.alive = alive;
        match &spec.kind {
            GroupKind::Pool(pool) if alive => self.set_idle(serial, now + pool.idle_timeout),
            _ => {
                self.idle.remove(&serial);
                self.set_due(serial, spec.timeout.filter(|_| !alive).map(|timeout| now + timeout));
            }
        }
    }

    pub fn complete(&mut self, serial: u32, status: ExitStatus, spec: &TaskGroup, retry: bool) -> Option<WorldEvent> {
        let container = self.remove_container(serial)?;
        if status != ExitStatus::Success {
            return Some(WorldEvent::TaskLost { container, status, retry: self.lose(spec, retry) });
        }
        self.finished += u32::from(spec.kind == GroupKind::Tasks);
        Some(WorldEvent::TaskFinished { container })
    }

    /// Does what has fallen due, then brings the ask table into line with what is needed.
    pub fn advance(&mut self, now: Millis, spec: &TaskGroup, app: &AppSpec, world: &mut Vec<WorldEvent>) {
        while self.held() > self.count.saturating_sub(if self.backlog.is_some() { 0 } else { self.finished }) {
            let newest = self.held.iter().next_back().map(|(serial, _)| serial);
            let Some(newest) = newest.and_then(|serial| self.remove_container(serial)) else { break };
            world.push(WorldEvent::Releasing { container: newest, reason: ReleaseReason::FlexedDown });
        }
        self.assign_tasks(now);
        while let Some(&(_, serial)) = self.timers.first().filter(|&&(due, _)| due <= now) {
            world.extend(self.fire_timer(now, serial, spec, app.retry));
            self.assign_tasks(now);
        }
        if let (GroupKind::Pool(pool), Some(backlog)) = (&spec.kind, &mut self.backlog) {
            backlog.resize(now, self.held.len() as u32, pool.min, self.count);
        }
        let needed = self.needed();
        if needed != self.wanted {
            self.requested = (self.requested - self.wanted).saturating_add(needed);
            (self.wanted, self.unsent) = (needed, true);
        }
    }

    /// The size of the next batch that has reached a pool.
    pub fn take_batch(&mut self, now: Millis) -> Option<u32> {
        self.backlog.as_mut()?.arrive(now - self.starts_at?)
    }

    pub fn next_alarm(&self) -> Option<Millis> {
        if !self.started {
            return self.starts_at;
        }
        let backlog = self.backlog.as_ref().and_then(|backlog| backlog.next_alarm(self.starts_at?));
        earliest(self.timers.first().map(|&(due, _)| due), backlog)
    }

    fn fire_timer(&mut self, now: Millis, serial: u32, spec: &TaskGroup, retry: bool) -> Option<WorldEvent> {
        self.set_due(serial, None);
        let entry = self.held.get_mut(serial)?;
        let (GroupKind::Pool(pool), Some(backlog), true) = (&spec.kind, &mut self.backlog, entry.alive) else {
            let (container, silent) = (self.remove_container(serial)?, spec.timeout?);
            return Some(WorldEvent::TaskTimedOut { container, silent, retry: self.lose(spec, retry) });
        };
        if entry.task.take().is_some() {
            backlog.finish_one();
            self.finished += 1;
            self.set_idle(serial, now + pool.idle_timeout);
            None
        } else if self.held() > pool.min {
            Some(WorldEvent::Releasing { container: self.remove_container(serial)?, reason: ReleaseReason::Idle })
        } else {
            None
        }
    }

    fn assign_tasks(&mut self, now: Millis) {
        while let Some(&serial) = self.idle.first() {
            let Some(duration) = self.backlog.as_mut().and_then(|backlog| backlog.take()) else { return };
            self.idle.remove(&serial);
            self.held.get_mut(serial).into_iter().for_each(|entry| entry.task = Some(duration));
            self.set_due(serial, Some(now + duration));
        }
    }

    fn set_idle(&mut self, serial: u32, until: Millis) {
        self.idle.insert(serial);
        self.set_due(serial, Some(until));
    }

    /// Returns whether a replacement will be asked for.
    fn lose(&mut self, spec: &TaskGroup, retry: bool) -> bool {
        let replaced = retry || spec.kind != GroupKind::Tasks;
        self.abandoned += u32::from(!replaced);
        replaced
    }

    fn remove_container(&mut self, serial: u32) -> Option<ContainerInfo> {
        let entry = self.held.remove(serial)?;
        if let Some(due) = entry.due {
            self.timers.remove(&(due, serial));
        }
        self.idle.remove(&serial);
        if let (Some(duration), Some(backlog)) = (entry.task, &mut self.backlog) {
            backlog.put_back(duration);
        }
        let sample = self.samples[entry.sample as usize];
        Some(ContainerInfo { id: ContainerId { serial, ..sample.id }, node: entry.node, ..sample })
    }

    fn set_due(&mut self, serial: u32, due: Option<Millis>) {
        let Some(entry) = self.held.get_mut(serial) else { return };
        if let Some(old) = std::mem::replace(&mut entry.due, due) {
            self.timers.remove(&(old, serial));
        }
        self.timers.extend(due.map(|due| (due, serial)));
    }
}
