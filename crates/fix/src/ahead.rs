//! Runs parts of a search ahead of their turn, on every core. The search finds just what it would on one core.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::thread;

use crate::runner::Budget;
use crate::search::Search;

/// Each holds a copy of the simulation.
const MOST_THREADS: usize = 8;

/// One in a browser.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MOST_THREADS)
}

/// The result of a job that was given the budget `before`, and left `after`.
pub struct Ahead<R> {
    pub result: R,
    pub before: Budget,
    pub after: Budget,
}

impl Search<'_, '_> {
    /// How many jobs are worth running ahead together.
    pub fn batch_size(&self) -> usize {
        2 * self.runner.threads
    }

    /// Does the job for each item, as if it were the next. With one thread or one item, it does none.
    pub fn run_ahead<T: Sync, R: Send>(
        &self,
        items: &[T],
        job: impl Fn(&mut Search, &T) -> R + Sync,
    ) -> Vec<Option<Ahead<R>>> {
        let mut results: Vec<_> = items.iter().map(|_| None).collect();
        let threads = self.runner.threads.min(items.len());
        if threads > 1 {
            let left = Mutex::new(items.iter().zip(&mut results));
            let work = || {
                while let Some((item, slot)) = left.lock().ok().and_then(|mut left| left.next()) {
                    let runner = &mut self.runner.clone();
                    let result = job(&mut Search { runner, ..*self }, item);
                    *slot = Some(Ahead { result, before: self.runner.budget, after: runner.budget });
                }
            };
            thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        }
        results
    }

    /// Charges a job that ran ahead. If what is left by now would not have sufficed, it does the job again.
    pub fn in_turn<R>(&mut self, ahead: Option<Ahead<R>>, job: impl FnOnce(&mut Self) -> R) -> R {
        let budget = self.runner.budget;
        let charged = ahead.map(|Ahead { result, before, after }| {
            let work = budget.work.saturating_sub(before.work - after.work);
            (result, Budget { work, runs: budget.runs + after.runs - before.runs }, before == budget)
        });
        match charged {
            Some((result, left, was_next)) if was_next || !left.is_exhausted() => {
                self.runner.budget = left;
                result
            }
            _ => job(self),
        }
    }
}
