//! One worker's part in a search.

use std::ops::Range;

use yarnscope_explore::{
    BrokenInvariant, Contenders, Coverage, Explorer, Reproduction, SearchOptions, SeedResult, Verdict, VerdictOptions,
};
use yarnscope_view::{Failure, Reply, Source};

use crate::worker::Service;

yarnscope_view::calls! {
    pub enum SearchRequest;

    /// Comes first.
    Prepare { source: Box<Source>, options: SearchOptions } -> Coverage;
    RunSeeds { seeds: Range<u64> } -> Vec<SeedResult>;
    /// Comes first for a table of variants.
    PrepareVerdict { source: Box<Source>, options: VerdictOptions } -> Verdict;
    /// Gives a result for each row.
    RunRows { seed: Option<u64> } -> Vec<SeedResult>;
    Shrink { seed: u64, failure: BrokenInvariant } -> Option<Reproduction>;
}

#[derive(Default)]
pub enum SearchService {
    #[default]
    Unprepared,
    Search(Box<Explorer>),
    Verdict(Contenders),
}

impl Service for SearchService {
    const NAME: &str = "explorer";
    type Request = SearchRequest;

    fn answer(&mut self, request: SearchRequest) -> Reply {
        match (request, &*self) {
            (SearchRequest::Prepare(call), _) => Reply::to(call, |Prepare { source, options }| {
                let (sources, overrides) = yarnscope_player::resolve(*source)?;
                let explorer = Explorer::new(&sources, &overrides, &options)?;
                let coverage = explorer.coverage();
                *self = Self::Search(explorer.into());
                Ok(coverage)
            }),
            (SearchRequest::PrepareVerdict(call), _) => Reply::to(call, |PrepareVerdict { source, options }| {
                let (sources, overrides) = yarnscope_player::resolve(*source)?;
                let (contenders, verdict) = Contenders::new(&sources, &overrides, &options)?;
                *self = Self::Verdict(contenders);
                Ok(verdict)
            }),
            (SearchRequest::RunSeeds(call), Self::Search(explorer)) => {
                Reply::to(call, |call| Ok(call.seeds.map(|seed| explorer.run_seed(seed)).collect()))
            }
            (SearchRequest::Shrink(call), Self::Search(explorer)) => {
                Reply::to(call, |call| Ok(explorer.reproduce(call.seed, &call.failure)))
            }
            (SearchRequest::RunRows(call), Self::Verdict(contenders)) => {
                Reply::to(call, |call| Ok((0..contenders.count()).map(|row| contenders.run(row, call.seed)).collect()))
            }
            _ => Reply::Failed(Failure::new("The search was not prepared.")),
        }
    }
}
