//! Shares a search among workers.

use std::cell::RefCell;
use std::ops::Range;

use futures_util::future::try_join_all;
use gloo::utils::window;
use yarnscope_explore::{BrokenInvariant, Reproduction, RunGroup, SearchOptions, Statistics, Verdict, VerdictOptions};
use yarnscope_view::{Call, Failure, Source};

use super::service::{Prepare, PrepareVerdict, RunRows, RunSeeds, SearchRequest, SearchService, Shrink};
use crate::worker::Worker;

const MOST_WORKERS: u32 = 8;
const SEEDS_PER_JOB: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    pub runs: u64,
    /// Sentences on what was searched, and what was not.
    pub scope: String,
    pub clean: Option<RunGroup>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub failure: BrokenInvariant,
    pub group: RunGroup,
    pub shrunk: Option<Reproduction>,
}

/// Shows the results as they grow. Dropping the future ends the workers.
pub async fn search(
    source: Source,
    options: SearchOptions,
    seeds: Range<u64>,
    show: impl Fn(Results),
) -> Result<(), Failure> {
    let (pool, scope) = prepare(workers(), Prepare { source: source.into(), options }).await?;
    let (mut statistics, mut results) = (Statistics::default(), Results::default());
    let chunks = seeds
        .clone()
        .step_by(SEEDS_PER_JOB as usize)
        .map(|first| RunSeeds { seeds: first..seeds.end.min(first + SEEDS_PER_JOB) });
    share(&pool, chunks, |_, outcomes| {
        outcomes.iter().for_each(|outcome| statistics.add(outcome));
        let findings =
            statistics.failures().into_iter().map(|(failure, group)| Finding { failure, group, shrunk: None });
        let scope = [scope.to_string()].into_iter().chain(statistics.caveat()).collect::<Vec<_>>().join(" ");
        results = Results { runs: statistics.runs(), scope, clean: statistics.clean(), findings: findings.collect() };
        show(results.clone());
    })
    .await?;

    let shrinking = statistics.failures().into_iter().map(|(failure, group)| Shrink { seed: group.seed, failure });
    share(&pool, shrinking, |index, shrunk| {
        results.findings[index].shrunk = shrunk;
        show(results.clone());
    })
    .await
}

/// For a finding of a search that was cancelled.
pub async fn shrink(source: Source, options: SearchOptions, finding: Finding) -> Result<Option<Reproduction>, Failure> {
    let (pool, _) = prepare(1, Prepare { source: source.into(), options }).await?;
    pool[0].call(Shrink { seed: finding.group.seed, failure: finding.failure }).await
}

/// Shows the table as it grows. With no seeds, each row is one run of the scenario as it is written.
pub async fn verdict(
    source: Source,
    options: VerdictOptions,
    seeds: u64,
    show: impl Fn(Verdict),
) -> Result<(), Failure> {
    let (pool, mut verdict) = prepare(workers(), PrepareVerdict { source: source.into(), options }).await?;
    let calls = (0..seeds).map(Some).chain((seeds == 0).then_some(None)).map(|seed| RunRows { seed });
    share(&pool, calls, |_, results| {
        verdict.rows.iter_mut().zip(results).for_each(|(row, result)| row.add(&result));
        show(verdict.clone());
    })
    .await
}

pub fn workers() -> u32 {
    (window().navigator().hardware_concurrency() as u32).clamp(1, MOST_WORKERS)
}

async fn prepare<C: Call<Request = SearchRequest> + Clone>(
    count: u32,
    call: C,
) -> Result<(Vec<Worker<SearchService>>, C::Output), Failure> {
    let pool: Vec<_> = (0..count).map(|_| Worker::default()).collect();
    let answer = try_join_all(pool.iter().map(|worker| worker.call(call.clone()))).await?.swap_remove(0);
    Ok((pool, answer))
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
