//! `max-parallel-apps`, for queues and for users (Hadoop's `CSMaxRunningAppsEnforcer`).

use std::collections::BTreeMap;

use yarnscope_pack::Pack;

use super::CapacityScheduler;
use crate::app::Age;
use crate::java_order::Heap;
use crate::rm_state::{Context, RmState};
use crate::{AppId, Millis, QueueId, Rule, Trace, UserId};

/// Each user's runnable and held-back applications, across all queues.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct ParallelApps(BTreeMap<UserId, UserApps>);

#[derive(Clone, Debug, Default, PartialEq, Pack)]
struct UserApps {
    runnable: u32,
    held_back: Vec<AppId>,
}

impl CapacityScheduler {
    fn user_parallel_limit(&self, rm: &RmState, app: AppId) -> u32 {
        let by_user = self.config.max_parallel_apps_by_user.get(&rm.apps[app].user);
        by_user.copied().unwrap_or(self.config.user_max_parallel_apps)
    }

    fn user_apps(&mut self, rm: &RmState, app: AppId) -> &mut UserApps {
        self.parallel_apps.0.entry(rm.apps[app].user_id).or_default()
    }

    /// The limit that keeps one more application of this user and queue from running.
    pub(super) fn parallel_limit_reached(&self, rm: &RmState, app: AppId) -> Option<Rule> {
        let running = self.parallel_apps.0.get(&rm.apps[app].user_id).map_or(0, |user| user.runnable);
        let user = (None, running, self.user_parallel_limit(rm, app));
        let queues = self.tree.ancestry(self.apps[app.index()].queue);
        let queues = queues.map(|id| (Some(id), self.tree[id].runnable_count, self.tree[id].config.max_parallel_apps));
        let (queue, running, limit) =
            std::iter::once(user).chain(queues).find(|(_, running, limit)| running >= limit)?;
        Some(Rule::MaxRunningApps { queue, running, limit })
    }

    /// Returns whether the application is runnable.
    pub(super) fn run_or_hold_back(&mut self, cx: &mut Context, app: AppId) -> bool {
        let Some(rule) = self.parallel_limit_reached(cx.rm, app) else {
            self.make_runnable(cx, app);
            return true;
        };
        cx.journal.trace(|| Trace::Skipped { app: Some(app), node: None, rule });
        self.user_apps(cx.rm, app).held_back.push(app);
        self.tree.edit(self.apps[app.index()].queue).leaf.held_back.push(app);
        false
    }

    pub(super) fn make_runnable(&mut self, cx: &Context, app: AppId) {
        let capacity_app = &mut self.apps[app.index()];
        capacity_app.runnable = true;
        self.tree.edit_ancestry(capacity_app.queue, |queue| queue.runnable_count += 1);
        self.tree.edit(capacity_app.queue).leaf.held_back.retain(|&other| other != app);
        let user = self.user_apps(cx.rm, app);
        user.runnable += 1;
        user.held_back.retain(|&other| other != app);
    }

    /// Lets held-back applications run, but only under a limit that was full until this application left.
    pub(super) fn release_parallel_slot(&mut self, cx: &mut Context, app: AppId) {
        let capacity_app = self.apps[app.index()];
        let user_limit = self.user_parallel_limit(cx.rm, app);
        let user = self.user_apps(cx.rm, app);
        if !capacity_app.runnable {
            return user.held_back.retain(|&other| other != app);
        }
        let users_own = (user.runnable == user_limit).then(|| user.held_back.clone());
        user.runnable -= 1;
        let was_full = |&id: &QueueId| self.tree[id].runnable_count == self.tree[id].config.max_parallel_apps;
        let highest_full = self.tree.ancestry(capacity_app.queue).filter(was_full).last();
        self.tree.edit_ancestry(capacity_app.queue, |queue| queue.runnable_count -= 1);

        let mut lists = Vec::new();
        if let Some(top) = highest_full {
            self.gather_held_back(top, &mut lists);
        }
        // Each of the two limits has room for one.
        let most = 1 + usize::from(users_own.is_some());
        lists.extend(users_own);
        self.run_oldest(cx, &lists, lists.len().min(most));
    }

    pub(super) fn run_all_that_fit(&mut self, cx: &mut Context) {
        let mut lists = Vec::new();
        self.gather_held_back(QueueId::ROOT, &mut lists);
        self.run_oldest(cx, &lists, usize::MAX);
    }

    fn gather_held_back(&self, id: QueueId, lists: &mut Vec<Vec<AppId>>) {
        let queue = &self.tree[id];
        if queue.runnable_count >= queue.config.max_parallel_apps {
            return;
        }
        if queue.is_leaf {
            lists.push(queue.leaf.held_back.clone());
        }
        queue.children.iter().for_each(|&child| self.gather_held_back(child, lists));
    }

    /// Merges the lists by start time, and lets up to `most` applications run.
    fn run_oldest(&mut self, cx: &mut Context, lists: &[Vec<AppId>], mut most: usize) {
        let by_start = |a: &(Age, &[AppId]), b: &(Age, &[AppId])| a.0.cmp(&b.0);
        let start =
            |rm: &RmState, list: &[AppId]| list.first().map_or((Millis::MAX, 0), |&app| rm.apps.attempt(app).age());
        let mut heap = Heap::default();
        for list in lists {
            heap.push((start(cx.rm, list), list.as_slice()), by_start);
        }
        while most > 0
            && let Some((_, [app, rest @ ..])) = heap.pop(by_start)
        {
            heap.push((start(cx.rm, rest), rest), by_start);
            if !self.apps[app.index()].runnable && self.parallel_limit_reached(cx.rm, *app).is_none() {
                self.make_runnable(cx, *app);
                self.await_activation(cx, *app);
                most -= 1;
            }
        }
    }
}
