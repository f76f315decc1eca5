//! Shares a search among workers.

use std::cell::RefCell;
use std::ops::Range;

use futures_util::future::try_join_all;
use gloo::utils::window;
use yarnscope_explore::{self as explore, Group, Plan, Reproduction, Tally};
use yarnscope_view::{Call, Failure, Source};

use super::service::{Prepare, RunSeeds, SearchRequest, SearchService, Shrink};
use crate::worker::Worker;

const MOST_WORKERS: u32 = 8;
const SEEDS_PER_JOB: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    pub runs: u64,
    /// Sentences on what was searched, and what was not.
    pub scope: String,
    pub clean: Option<Group>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub failure: explore::Failure,
    pub group: Group,
    pub shrunk: Option<Reproduction>,
}

/// Shows the results as they grow. Dropping the future ends the workers.
pub async fn search(source: Source, plan: Plan, seeds: Range<u64>, show: impl Fn(Results)) -> Result<(), Failure> {
    let (pool, scope) = prepare(workers(), &source, &plan).await?;
    let (mut tally, mut results) = (Tally::default(), Results::default());
    let chunks = seeds
        .clone()
        .step_by(SEEDS_PER_JOB as usize)
        .map(|first| RunSeeds { seeds: first..seeds.end.min(first + SEEDS_PER_JOB) });
    share(&pool, chunks, |_, outcomes| {
        outcomes.iter().for_each(|outcome| tally.add(outcome));
        let findings = tally.failures().into_iter().map(|(failure, group)| Finding { failure, group, shrunk: None });
        let scope = [scope.clone()].into_iter().chain(tally.caveat()).collect::<Vec<_>>().join(" ");
        results = Results { runs: tally.runs(), scope, clean: tally.clean(), findings: findings.collect() };
        show(results.clone());
    })
    .await?;

    let shrinking = tally.failures().into_iter().map(|(failure, group)| Shrink { seed: group.seed, failure });
    share(&pool, shrinking, |index, shrunk| {
        results.findings[index].shrunk = shrunk;
        show(results.clone());
    })
    .await
}

/// For a finding of a search that was cancelled.
pub async fn shrink(source: Source, plan: Plan, finding: Finding) -> Result<Option<Reproduction>, Failure> {
    let (pool, _) = prepare(1, &source, &plan).await?;
    pool[0].call(Shrink { seed: finding.group.seed, failure: finding.failure }).await
}

pub fn workers() -> u32 {
    (window().navigator().hardware_concurrency() as u32).clamp(1, MOST_WORKERS)
}

async fn prepare(count: u32, source: &Source, plan: &Plan) -> Result<(Vec<Worker<SearchService>>, String), Failure> {
    let pool: Vec<_> = (0..count).map(|_| Worker::default()).collect();
    let prepare = Prepare { source: Box::new(source.clone()), plan: plan.clone() };
    let scope = try_join_all(pool.iter().map(|worker| worker.call(prepare.clone()))).await?[0].to_string();
    Ok((pool, scope))
}

/// Each worker takes the next call when it is free. `collect` is told the call's index.
async fn share<C: Call<Request = SearchRequest>>(
    pool: &[Worker<SearchService>],
    calls: impl Iterator<Item = C>,
    collect: impl FnMut(usize, C::Output),
) -> Result<(), Failure> {
    let (calls, collect) = (&RefCell::new(calls.enumerate()), &RefCell::new(collect));
    let next = || calls.borrow_mut().next();
    let work = pool.iter().map(|worker| async move {
        while let Some((index, call)) = next() {
            let output = worker.call(call).await?;
            collect.borrow_mut()(index, output);
        }
        Ok(())
    });
    try_join_all(work).await.map(drop)
}
