//! An AM's task groups, indexed so that a heartbeat visits only those with something to do.

use std::collections::BTreeSet;
use std::ops::Deref;

use yarnscope_core::Millis;
use yarnscope_pack::Pack;

use super::group::Group;
use crate::{GroupKind, TaskGroup};

/// Reads as a slice. Every change goes through [`edit`](Self::edit), which keeps the indexes true.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Groups {
    all: Vec<Group>,
    /// For each group, those that name it in `after`.
    followers: Vec<Vec<u32>>,
    /// Groups that changed since they last advanced, or that follow one that has finished since.
    changed: BTreeSet<u32>,
    /// Pools grow from heartbeat to heartbeat, even if nothing has changed.
    pools: Vec<u32>,
    alarms: BTreeSet<(Millis, u32)>,
    unsent: BTreeSet<u32>,
    holding: BTreeSet<u32>,
    done: u32,
}

impl Deref for Groups {
    type Target = [Group];

    fn deref(&self) -> &[Group] {
        &self.all
    }
}

impl Groups {
    pub fn new(specs: &[TaskGroup]) -> Self {
        let (all, followers) = (specs.iter().map(Group::new).collect(), vec![Vec::new(); specs.len()]);
        let mut groups = Self { all, followers, ..Self::default() };
        for (spec, index) in specs.iter().zip(0..) {
            spec.after.iter().for_each(|&other| groups.followers[other].push(index));
            groups.changed.insert(index);
            if matches!(spec.kind, GroupKind::Pool(_)) {
                groups.pools.push(index);
            }
        }
        groups
    }

    /// Changes a group, and notes that it must advance.
    pub fn edit<T>(&mut self, index: usize, spec: &TaskGroup, edit: impl FnOnce(&mut Group) -> T) -> T {
        self.changed.insert(index as u32);
        self.edit_in_place(index, spec, edit)
    }

    /// For a change after which the group need not advance.
    pub fn edit_in_place<T>(&mut self, index: usize, spec: &TaskGroup, edit: impl FnOnce(&mut Group) -> T) -> T {
        let before = Indexed::of(&self.all[index], spec);
        let result = edit(&mut self.all[index]);
        self.reindex(index as u32, before, Indexed::of(&self.all[index], spec));
        result
    }

    fn reindex(&mut self, index: u32, before: Indexed, after: Indexed) {
        if before.alarm != after.alarm {
            before.alarm.map(|alarm| self.alarms.remove(&(alarm, index)));
            after.alarm.map(|alarm| self.alarms.insert((alarm, index)));
        }
        for (set, was, is) in
            [(&mut self.unsent, before.is_unsent, after.is_unsent), (&mut self.holding, before.holds, after.holds)]
        {
            match (was, is) {
                (false, true) => drop(set.insert(index)),
                (true, false) => drop(set.remove(&index)),
                _ => {}
            }
        }
        self.done = self.done + u32::from(after.is_done) - u32::from(before.is_done);
        if after.is_done && !before.is_done {
            self.changed.extend(self.followers[index as usize].iter().copied());
        }
    }

    /// Adds the pools, and the groups whose alarm has come, to those that must advance.
    pub fn note_time(&mut self, now: Millis) {
        for index in self.alarms.iter().take_while(|alarm| alarm.0 <= now).map(|alarm| alarm.1) {
            self.changed.insert(index);
        }
        self.changed.extend(self.pools.iter().copied());
    }

    /// Takes the first group at or after `from` that must advance.
    pub fn take_changed(&mut self, from: usize) -> Option<usize> {
        let index = *self.changed.iter().find(|&&index| index as usize >= from)?;
        self.changed.remove(&index);
        Some(index as usize)
    }

    pub fn changed(&self) -> impl Iterator<Item = usize> {
        self.changed.iter().map(|&index| index as usize)
    }

    pub fn first_unsent(&self) -> Option<usize> {
        self.unsent.first().map(|&index| index as usize)
    }

    pub fn holder(&self, serial: u32) -> Option<usize> {
        self.holding.iter().map(|&index| index as usize).find(|&index| self.all[index].holds(serial))
    }

    pub fn next_alarm(&self) -> Option<Millis> {
        self.alarms.first().map(|alarm| alarm.0)
    }

    pub fn has_pool(&self) -> bool {
        !self.pools.is_empty()
    }

    pub fn are_done(&self) -> bool {
        self.done as usize == self.all.len()
    }
}

/// What the indexes record of one group.
#[derive(Clone, Copy)]
struct Indexed {
    alarm: Option<Millis>,
    is_unsent: bool,
    holds: bool,
    is_done: bool,
}

impl Indexed {
    fn of(group: &Group, spec: &TaskGroup) -> Self {
        Self {
            alarm: group.next_alarm(),
            is_unsent: group.unsent,
            holds: group.held() > 0,
            is_done: group.is_done(spec),
        }
    }
}
