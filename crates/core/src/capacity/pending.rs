//! A leaf's applications that an AM limit keeps inactive.
//!
//! Hadoop tries every one of them whenever one arrives or ends. The AM limits only tighten within such a pass, so once
//! one application has failed, all that are like it will. The pass can end when every kind has failed.

use std::collections::VecDeque;

use yarnscope_pack::Pack;

use crate::{AppId, PartitionId, Resource, UserId};

/// What the AM limits read of an application.
#[derive(Clone, Copy)]
pub(super) struct Am {
    pub partition: PartitionId,
    pub size: Resource,
    pub user: UserId,
}

/// The applications whose AMs have one size and partition.
#[derive(Clone, Debug, PartialEq, Pack)]
struct Kind {
    partition: PartitionId,
    size: Resource,
    count: u32,
    /// `None` once it has had several users' applications.
    only_user: Option<UserId>,
    has_failed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct PendingApps {
    /// In the order in which they are tried.
    apps: VecDeque<AppId>,
    kinds: Vec<Kind>,
}

impl Kind {
    fn includes(&self, am: Am) -> bool {
        self.partition == am.partition && self.size == am.size
    }
}

impl PendingApps {
    pub fn apps(&self) -> &VecDeque<AppId> {
        &self.apps
    }

    pub fn insert(&mut self, at: usize, app: AppId, am: Am) {
        self.apps.insert(at, app);
        let Am { partition, size, user } = am;
        match self.kinds.iter_mut().find(|kind| kind.includes(am)) {
            Some(kind) => (kind.count, kind.only_user) = (kind.count + 1, kind.only_user.filter(|&own| own == user)),
            None => self.kinds.push(Kind { partition, size, count: 1, only_user: Some(user), has_failed: false }),
        }
    }

    pub fn remove(&mut self, at: usize, am: Am) {
        self.apps.remove(at);
        self.kinds.retain_mut(|kind| {
            kind.count -= u32::from(kind.includes(am));
            kind.count > 0
        });
    }

    pub fn end_pass(&mut self) {
        self.kinds.iter_mut().for_each(|kind| kind.has_failed = false);
    }

    /// A failure at its user's limit says nothing of other users' applications.
    pub fn note_failure(&mut self, am: Am, is_at_queue_limit: bool) {
        for kind in self.kinds.iter_mut().filter(|kind| kind.includes(am)) {
            kind.has_failed |= is_at_queue_limit || kind.only_user.is_some();
        }
    }

    pub fn may_any_pass(&self) -> bool {
        self.kinds.iter().any(|kind| !kind.has_failed)
    }
}
