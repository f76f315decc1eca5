//! The backlog of a pool, and how large the pool wants to be.

use std::collections::VecDeque;

use yarnscope_core::Millis;

use crate::{Batch, Pool};

/// Spark's `sustainedSchedulerBacklogTimeout`.
const GROWTH_INTERVAL: Millis = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Backlog {
    /// Batches still to come, the last first.
    coming: Vec<Batch>,
    /// Runs of tasks with one duration.
    waiting: VecDeque<(u32, Millis)>,
    /// Tasks that are waiting or in progress.
    unfinished: u32,
    /// The size that the pool has grown to ask for.
    pub target: u32,
    last_growth: u32,
    grows_at: Option<Millis>,
}

yarnscope_pack::pack_by_copy!(Backlog);

impl Backlog {
    pub fn new(pool: &Pool) -> Self {
        let mut coming = pool.batches.clone();
        coming.sort_by_cached_key(|batch| batch.after);
        coming.reverse();
        Self { coming, ..Self::default() }
    }

    /// Takes in the next batch if it is due `elapsed` after the group's start, and returns its size.
    pub fn arrive(&mut self, elapsed: Millis) -> Option<u32> {
        let batch = self.coming.pop_if(|batch| batch.after <= elapsed)?;
        self.waiting.extend((batch.tasks > 0).then_some((batch.tasks, batch.duration)));
        self.unfinished = self.unfinished.saturating_add(batch.tasks);
        Some(batch.tasks)
    }

    /// Returns the duration of the task taken.
    pub fn take(&mut self) -> Option<Millis> {
        let (tasks, duration) = self.waiting.front_mut()?;
        let duration = *duration;
        *tasks -= 1;
        if *tasks == 0 {
            self.waiting.pop_front();
        }
        Some(duration)
    }

    pub fn put_back(&mut self, duration: Millis) {
        self.waiting.push_front((1, duration));
    }

    pub fn finish_one(&mut self) {
        self.unfinished = self.unfinished.saturating_sub(1);
    }

    pub fn is_drained(&self) -> bool {
        self.unfinished == 0 && self.coming.is_empty()
    }

    /// Shrinks at once, and grows by 1, 2, 4, …, as Spark's `ExecutorAllocationManager` does.
    pub fn resize(&mut self, now: Millis, held: u32, min: u32, max: u32) {
        let useful = self.unfinished.max(min).min(max);
        self.target = self.target.max(held).max(min).min(useful);
        if self.target < useful && self.grows_at.is_none_or(|time| time <= now) {
            self.last_growth = self.last_growth.saturating_mul(2).max(1);
            self.target = useful.min(self.target.saturating_add(self.last_growth));
            self.grows_at = Some(now + GROWTH_INTERVAL);
        }
        if self.target == useful {
            (self.last_growth, self.grows_at) = (0, None);
        }
    }

    pub fn next_alarm(&self, started: Millis) -> Option<Millis> {
        crate::event_queue::earliest(self.grows_at, self.coming.last().map(|batch| started + batch.after))
    }
}
