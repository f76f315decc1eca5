//! What the FairScheduler keeps for each attempt (Hadoop's `FSAppAttempt`).

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use yarnscope_pack::Pack;

use super::demand_index::IndexEntry;
use super::headroom::BlacklistedCapacity;
use crate::asks::DemandChange;
use crate::{AppId, Attempt, AttemptId, ContainerId, Millis, QueueId, RequestKey, Resource, UserId};

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct FairApp {
    pub attempt: AttemptId,
    pub queue: QueueId,
    pub user: UserId,
    pub started: Millis,
    pub runnable: bool,
    pub am: Am,
    pub used: Resource,
    /// What it used and asked for at the last update.
    pub demand: Resource,
    pub share: Resource,
    pub index_entry: Option<IndexEntry>,
    pub starvation: AppStarvation,
    /// The serials of its containers that preemption will kill, and their sum.
    marked: BTreeSet<u32>,
    pub marked_size: Resource,
    /// The keys that it asks under, in the order in which they entered Hadoop's map.
    pub keys: Vec<RequestKey>,
    /// False if each of the `keys` is sure to have a total above zero.
    has_closed_keys: bool,
    pub blacklisted: BlacklistedCapacity,
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(super) enum Am {
    Unmanaged,
    Awaited,
    /// Counts against `maxAMShare` until the attempt ends.
    Placed(Resource),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pack)]
pub(super) struct AppStarvation {
    pub last_at_fair_share: Millis,
    pub next_check: Millis,
    pub of_fair_share: Resource,
    pub of_min_share: Resource,
}

impl AppStarvation {
    pub fn deficit(&self) -> Resource {
        self.of_fair_share + self.of_min_share
    }
}

impl FairApp {
    pub fn new(attempt: &Attempt) -> Self {
        Self {
            attempt: attempt.id,
            queue: attempt.owner.queue,
            user: attempt.owner.user,
            started: attempt.started,
            runnable: false,
            am: if attempt.waits_for_am() { Am::Awaited } else { Am::Unmanaged },
            used: Resource::ZERO,
            demand: Resource::ZERO,
            share: Resource::ZERO,
            index_entry: None,
            starvation: AppStarvation { last_at_fair_share: attempt.started, ..AppStarvation::default() },
            marked: BTreeSet::new(),
            marked_size: Resource::ZERO,
            keys: Vec::new(),
            has_closed_keys: false,
            blacklisted: BlacklistedCapacity::default(),
        }
    }

    pub fn weight(&self, size_based: bool) -> f32 {
        if size_based { ((self.demand.memory() as f64).ln_1p() / std::f64::consts::LN_2) as f32 } else { 1.0 }
    }

    /// Current usage is compared with the demand of the last update, so after a container exits the application is
    /// offered nodes again before the next update.
    pub fn has_unmet_demand(&self) -> bool {
        self.demand != self.used
    }

    pub fn mark(&mut self, container: ContainerId, size: Resource) {
        if self.marked.insert(container.serial) {
            self.marked_size += size;
        }
    }

    pub fn unmark(&mut self, container: ContainerId, size: Resource) {
        if self.marked.remove(&container.serial) {
            self.marked_size -= size;
        }
    }

    pub fn note_keys(&mut self, change: &DemandChange, attempt: &Attempt) {
        let Some(opened) = change.opened else { return self.has_closed_keys |= change.added.1.is_zero() };
        if std::mem::take(&mut self.has_closed_keys) {
            self.keys.retain(|&key| {
                let row = attempt
                    .asks
                    .row(key)
                    .filter(|row| key != opened && (row.total.count > 0 || !row.places.is_empty()));
                row.inspect(|row| self.has_closed_keys |= row.total.count == 0).is_some()
            });
        }
        self.keys.push(opened);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Apps(Vec<Option<Box<FairApp>>>);

impl Apps {
    pub fn get(&self, app: AppId) -> Option<&FairApp> {
        self.0.get(app.index())?.as_deref()
    }

    /// The attempt, unless it has ended.
    pub fn current(&self, attempt: AttemptId) -> Option<&FairApp> {
        self.get(attempt.app).filter(|app| app.attempt == attempt)
    }

    pub fn current_mut(&mut self, attempt: AttemptId) -> Option<&mut FairApp> {
        self.0.get_mut(attempt.app.index())?.as_deref_mut().filter(|app| app.attempt == attempt)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut FairApp> {
        self.0.iter_mut().flatten().map(Box::as_mut)
    }

    pub fn insert(&mut self, app: FairApp) {
        let index = app.attempt.app.index();
        if self.0.len() <= index {
            self.0.resize(index + 1, None);
        }
        self.0[index] = Some(Box::new(app));
    }

    pub fn remove(&mut self, app: AppId) -> FairApp {
        *self.0[app.index()].take().expect("only an attempt that was added is removed")
    }
}

impl Index<AppId> for Apps {
    type Output = FairApp;

    fn index(&self, app: AppId) -> &FairApp {
        self.get(app).expect("queues hold only applications with an attempt")
    }
}

impl IndexMut<AppId> for Apps {
    fn index_mut(&mut self, app: AppId) -> &mut FairApp {
        self.0[app.index()].as_mut().expect("queues hold only applications with an attempt")
    }
}
