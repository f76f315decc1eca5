//! Attempts entering and leaving, under `maxRunningApps` (Hadoop's `MaxRunningAppsEnforcer`).

use yarnscope_pack::Pack;

use super::FairScheduler;
use super::apps::{Am, FairApp};
use crate::app::Age;
use crate::java_order::Heap;
use crate::rm_state::{Context, RmState};
use crate::{AppId, Check, Millis, QueueId, Rule, Trace, UserId};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct UserApps {
    runnable_count: u32,
    held_back: Vec<AppId>,
}

/// The queue that sets the limit (`None` for the user), how many applications run, and how many may.
type RunningLimit = (Option<QueueId>, u32, u32);

fn remove_from(list: &mut Vec<AppId>, app: AppId) {
    if let Some(at) = list.iter().position(|&listed| listed == app) {
        list.remove(at);
    }
}

impl FairScheduler {
    pub(super) fn admit_attempt(&mut self, cx: &mut Context, id: AppId) {
        let app = FairApp::new(cx.rm.apps.attempt(id));
        let (leaf, user) = (app.queue, app.user);
        self.apps.insert(app);
        let obstacle = self.running_checks(cx.rm, id).find(|check| !check.passed);
        if let Some(Check { rule, .. }) = obstacle {
            cx.journal.trace(|| Trace::Skipped { app: Some(id), node: None, rule });
            self.queues[leaf].held_back.push(id);
            self.queues.up_from(leaf, |queue| queue.held_back_count += 1);
            self.users.entry(user).or_default().held_back.push(id);
        } else {
            self.make_runnable(cx, id);
        }
    }

    pub(super) fn drop_attempt(&mut self, cx: &mut Context, id: AppId) {
        self.unindex(cx.rm, id);
        self.delays.forget(id);
        let app = self.apps.remove(id);
        let leaf = &mut self.queues[app.queue];
        leaf.demand_below -= app.demand;
        self.changes.demand.insert(leaf.id);
        if !app.runnable {
            return self.remove_held_back(id, app.queue, app.user);
        }
        remove_from(&mut leaf.runnable, id);
        if let Am::Placed(size) = app.am {
            self.queues.up_from(app.queue, |queue| queue.am_used -= size);
        }
        self.count_runnable(app.queue, app.user, -1);

        // Hadoop looks again only at applications under a limit that was full until this one left.
        let was_full = |&(_, running, limit): &RunningLimit| running + 1 == limit;
        let top = self.queue_running_limits(app.queue).filter(was_full).last().and_then(|(queue, ..)| queue);
        let mut lists = top.map(|top| self.held_back_below(top)).unwrap_or_default();
        let user_was_full = was_full(&self.user_running_limit(cx.rm, app.user));
        if user_was_full {
            lists.push(self.users[&app.user].held_back.clone());
        }
        // Each of the two limits has room for one.
        self.start_oldest(cx, &lists, lists.len().min(1 + usize::from(user_was_full)));
    }

    pub(super) fn start_waiting_after_reload(&mut self, cx: &mut Context) {
        self.start_oldest(cx, &self.held_back_below(QueueId::ROOT), usize::MAX);
    }

    /// The limits that are set: the user's, then the leaf's and its ancestors'.
    pub(super) fn running_checks(&self, rm: &RmState, id: AppId) -> impl Iterator<Item = Check> {
        let app = &self.apps[id];
        let limits = [self.user_running_limit(rm, app.user)].into_iter().chain(self.queue_running_limits(app.queue));
        limits.filter(|&(.., limit)| limit != u32::MAX).map(|(queue, running, limit)| Check {
            rule: Rule::MaxRunningApps { queue, running, limit },
            passed: app.runnable || running < limit,
        })
    }

    fn user_running_limit(&self, rm: &RmState, user: UserId) -> RunningLimit {
        let own = self.allocations.user_max_apps.get(rm.users.name(user));
        let running = self.users.get(&user).map_or(0, |user| user.runnable_count);
        (None, running, *own.unwrap_or(&self.allocations.user_max_apps_default))
    }

    fn queue_running_limits(&self, leaf: QueueId) -> impl Iterator<Item = RunningLimit> {
        self.queues.ancestry(leaf).map(|queue| (Some(queue.id), queue.runnable_count, queue.settings.max_running_apps))
    }

    /// One list for each leaf that no full queue stands above, empty or not.
    fn held_back_below(&self, top: QueueId) -> Vec<Vec<AppId>> {
        let queue = &self.queues[top];
        if queue.runnable_count >= queue.settings.max_running_apps {
            Vec::new()
        } else if queue.leaf {
            vec![queue.held_back.clone()]
        } else {
            queue.children.iter().flat_map(|&child| self.held_back_below(child)).collect()
        }
    }

    /// Merges the lists by start time, with the ties of Hadoop's heap, and starts those that may run.
    fn start_oldest(&mut self, cx: &mut Context, lists: &[Vec<AppId>], most: usize) {
        let by_time = |a: &(Age, &[AppId]), b: &(Age, &[AppId])| a.0.cmp(&b.0);
        let head_time =
            |rm: &RmState, list: &[AppId]| list.first().map_or((Millis::MAX, 0), |&app| rm.apps.attempt(app).age());
        let mut heap = Heap::default();
        for list in lists {
            heap.push((head_time(cx.rm, list), list.as_slice()), by_time);
        }
        let mut started = 0;
        while started < most
            && let Some((_, &[id, ref rest @ ..])) = heap.pop(by_time)
        {
            heap.push((head_time(cx.rm, rest), rest), by_time);
            if !self.apps[id].runnable && self.running_checks(cx.rm, id).all(|check| check.passed) {
                self.remove_held_back(id, self.apps[id].queue, self.apps[id].user);
                self.make_runnable(cx, id);
                started += 1;
            }
        }
    }

    fn remove_held_back(&mut self, id: AppId, leaf: QueueId, user: UserId) {
        remove_from(&mut self.queues[leaf].held_back, id);
        remove_from(&mut self.users.entry(user).or_default().held_back, id);
        self.queues.up_from(leaf, |queue| queue.held_back_count -= 1);
    }

    pub(super) fn make_runnable(&mut self, cx: &mut Context, id: AppId) {
        let FairApp { queue, user, .. } = self.apps[id];
        self.apps[id].runnable = true;
        self.queues[queue].runnable.push(id);
        self.count_runnable(queue, user, 1);
        cx.activate(id);
        self.app_changed(cx.rm, id);
    }

    fn count_runnable(&mut self, leaf: QueueId, user: UserId, change: i32) {
        let user = self.users.entry(user).or_default();
        user.runnable_count = user.runnable_count.saturating_add_signed(change);
        self.changes.shares.insert(leaf);
        self.queues.up_from(leaf, |queue| {
            let was_idle = queue.runnable_count == 0;
            queue.runnable_count = queue.runnable_count.saturating_add_signed(change);
            if was_idle || queue.runnable_count == 0 {
                self.changes.shares.extend(queue.parent);
            }
        });
    }
}
