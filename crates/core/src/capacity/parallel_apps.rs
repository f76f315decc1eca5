//! `max-parallel-apps`, for queues and for users (Hadoop's `CSMaxRunningAppsEnforcer`).

use std::collections::BTreeMap;

use super::CapacityScheduler;
use crate::app::Age;
use crate::books::{Books, Context};
use crate::java_order::Heap;
use crate::{AppId, Millis, Pack, QueueId, Rule, Trace, UserId};

/// By user, across all queues.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct ParallelApps(BTreeMap<UserId, UserApps>);

#[derive(Clone, Debug, Default, PartialEq, Pack)]
struct UserApps {
    runnable: u32,
    held_back: Vec<AppId>,
}

impl CapacityScheduler {
    fn user_parallel_limit(&self, books: &Books, app: AppId) -> u32 {
        let by_user = self.config.max_parallel_apps_by_user.get(&books.apps[app].user);
        by_user.copied().unwrap_or(self.config.user_max_parallel_apps)
    }

    fn user_apps(&mut self, books: &Books, app: AppId) -> &mut UserApps {
        self.parallel_apps.0.entry(books.apps[app].user_id).or_default()
    }

    /// The limit that keeps one more application of this user and queue from running.
    pub(super) fn parallel_limit_reached(&self, books: &Books, app: AppId) -> Option<Rule> {
        let running = self.parallel_apps.0.get(&books.apps[app].user_id).map_or(0, |user| user.runnable);
        let user = (None, running, self.user_parallel_limit(books, app));
        let queues = self.tree.ancestry(self.entrants[app.index()].queue);
        let queues = queues.map(|id| (Some(id), self.tree[id].runnable_count, self.tree[id].config.max_parallel_apps));
        let (queue, running, limit) =
            std::iter::once(user).chain(queues).find(|(_, running, limit)| running >= limit)?;
        Some(Rule::MaxRunningApps { queue, running, limit })
    }

    /// Returns whether it is runnable.
    pub(super) fn run_or_hold_back(&mut self, cx: &mut Context, app: AppId) -> bool {
        let Some(rule) = self.parallel_limit_reached(cx.books, app) else {
            self.make_runnable(cx, app);
            return true;
        };
        cx.journal.trace(|| Trace::Skipped { app: Some(app), node: None, rule });
        self.user_apps(cx.books, app).held_back.push(app);
        self.tree[self.entrants[app.index()].queue].leaf.held_back.push(app);
        false
    }

    pub(super) fn make_runnable(&mut self, cx: &Context, app: AppId) {
        let entrant = &mut self.entrants[app.index()];
        entrant.runnable = true;
        self.tree.for_ancestry(entrant.queue, |queue| queue.runnable_count += 1);
        self.tree[entrant.queue].leaf.held_back.retain(|&other| other != app);
        let user = self.user_apps(cx.books, app);
        user.runnable += 1;
        user.held_back.retain(|&other| other != app);
    }

    /// Looks for successors only under a limit that the departed application was filling.
    pub(super) fn release_parallel_slot(&mut self, cx: &mut Context, app: AppId) {
        let entrant = self.entrants[app.index()];
        let user_limit = self.user_parallel_limit(cx.books, app);
        let user = self.user_apps(cx.books, app);
        if !entrant.runnable {
            return user.held_back.retain(|&other| other != app);
        }
        let users_own = (user.runnable == user_limit).then(|| user.held_back.clone());
        user.runnable -= 1;
        let was_full = |&id: &QueueId| self.tree[id].runnable_count == self.tree[id].config.max_parallel_apps;
        let highest_full = self.tree.ancestry(entrant.queue).filter(was_full).last();
        self.tree.for_ancestry(entrant.queue, |queue| queue.runnable_count -= 1);

        let mut lists = Vec::new();
        if let Some(top) = highest_full {
            self.gather_held_back(top, &mut lists);
        }
        lists.extend(users_own);
        self.run_oldest(cx, &lists, lists.len());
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
            |books: &Books, list: &[AppId]| list.first().map_or((Millis::MAX, 0), |&app| books.apps.attempt(app).age());
        let mut heap = Heap::default();
        for list in lists {
            heap.push((start(cx.books, list), list.as_slice()), by_start);
        }
        while most > 0
            && let Some((_, [app, rest @ ..])) = heap.pop(by_start)
        {
            heap.push((start(cx.books, rest), rest), by_start);
            if !self.entrants[app.index()].runnable && self.parallel_limit_reached(cx.books, *app).is_none() {
                self.make_runnable(cx, *app);
                self.await_activation(cx, *app);
                most -= 1;
            }
        }
    }
}
