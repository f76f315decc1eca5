//! Shares a search among workers.

use std::cell::RefCell;
use std::ops::Range;

use futures_util::future::try_join_all;
use gloo::timers::future::TimeoutFuture;
use gloo::utils::window;
use yarnscope_explore::{self as explore, Group, Plan, Reproduction, Tally};
use yarnscope_view::{Failure, Source};

use super::desk::{Desk, Done, Job, ROLE};
use crate::worker::Remote;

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
    let (mut hands, scope) = prepare(workers(), &source, &plan).await?;
    let (mut tally, mut results) = (Tally::default(), Results::default());
    let chunks = seeds
        .clone()
        .step_by(SEEDS_PER_JOB as usize)
        .map(|first| Job::Seeds(first..seeds.end.min(first + SEEDS_PER_JOB)));
    share(&mut hands, chunks, |_, done| {
        if let Done::Outcomes(outcomes) = done {
            outcomes.iter().for_each(|outcome| tally.add(outcome));
        }
        let findings = tally.failures().into_iter().map(|(failure, group)| Finding { failure, group, shrunk: None });
        let scope = [scope.clone()].into_iter().chain(tally.caveat()).collect::<Vec<_>>().join(" ");
        results = Results { runs: tally.runs(), scope, clean: tally.clean(), findings: findings.collect() };
        show(results.clone());
    })
    .await?;

    let shrinking = tally.failures().into_iter().map(|(failure, group)| Job::Shrink(group.seed, failure));
    share(&mut hands, shrinking, |index, done| {
        if let Done::Shrunk(shrunk) = done {
            results.findings[index].shrunk = shrunk;
        }
        show(results.clone());
    })
    .await
}

/// For a finding of a search that was cancelled.
pub async fn shrink(source: Source, plan: Plan, finding: Finding) -> Result<Option<Reproduction>, Failure> {
    let (mut hands, _) = prepare(1, &source, &plan).await?;
    match hands[0].work(Job::Shrink(finding.group.seed, finding.failure)).await? {
        Done::Shrunk(shrunk) => Ok(shrunk),
        _ => Ok(None),
    }
}

pub fn workers() -> u32 {
    (window().navigator().hardware_concurrency() as u32).clamp(1, MOST_WORKERS)
}

async fn prepare(workers: u32, source: &Source, plan: &Plan) -> Result<(Vec<Hand>, String), Failure> {
    let mut hands =
        try_join_all((0..workers).map(|_| Hand::hire())).await.unwrap_or_else(|()| vec![Hand::Here(Box::default())]);
    let prepare = || Job::Prepare(Box::new(source.clone()), plan.clone());
    let scope = match try_join_all(hands.iter_mut().map(|hand| hand.work(prepare()))).await?.pop() {
        Some(Done::Prepared(scope)) => scope.to_string(),
        _ => String::new(),
    };
    Ok((hands, scope))
}

/// Each hand takes the next job when it is free. `collect` is told the job's index.
async fn share(
    hands: &mut [Hand],
    jobs: impl Iterator<Item = Job>,
    collect: impl FnMut(usize, Done),
) -> Result<(), Failure> {
    let (jobs, collect) = (&RefCell::new(jobs.enumerate()), &RefCell::new(collect));
    let next = || jobs.borrow_mut().next();
    let shifts = hands.iter_mut().map(|hand| async move {
        while let Some((index, job)) = next() {
            let done = hand.work(job).await?;
            collect.borrow_mut()(index, done);
        }
        Ok(())
    });
    try_join_all(shifts).await.map(drop)
}

enum Hand {
    Away(Remote<Job, Result<Done, Failure>>),
    /// Where workers are barred.
    Here(Box<Desk>),
}

impl Hand {
    async fn hire() -> Result<Self, ()> {
        Remote::hire(ROLE).await.map(Self::Away).ok_or(())
    }

    async fn work(&mut self, job: Job) -> Result<Done, Failure> {
        match self {
            Self::Here(desk) => {
                TimeoutFuture::new(0).await;
                desk.handle(job)
            }
            Self::Away(worker) => worker.ask(&job).await?,
        }
    }
}
