//! One worker's part in a search.

use std::ops::Range;

use yarnscope_explore::{BrokenInvariant, Coverage, Explorer, Reproduction, SearchOptions, SeedResult};
use yarnscope_view::{Failure, Reply, Source};

use crate::worker::Service;

yarnscope_view::calls! {
    pub enum SearchRequest;

    /// Comes first.
    Prepare { source: Box<Source>, options: SearchOptions } -> Coverage;
    RunSeeds { seeds: Range<u64> } -> Vec<SeedResult>;
    Shrink { seed: u64, failure: BrokenInvariant } -> Option<Reproduction>;
}

#[derive(Default)]
pub struct SearchService(Option<Explorer>);

impl Service for SearchService {
    const NAME: &str = "explorer";
    type Request = SearchRequest;

    fn answer(&mut self, request: SearchRequest) -> Reply {
        match (request, &self.0) {
            (SearchRequest::Prepare(call), _) => Reply::to(call, |Prepare { source, options }| {
                let (sources, overrides) = yarnscope_player::resolve(*source)?;
                Ok(self.0.insert(Explorer::new(&sources, &overrides, &options)?).coverage())
            }),
            (SearchRequest::RunSeeds(call), Some(explorer)) => {
                Reply::to(call, |call| Ok(call.seeds.map(|seed| explorer.run_seed(seed)).collect()))
            }
            (SearchRequest::Shrink(call), Some(explorer)) => {
                Reply::to(call, |call| Ok(explorer.reproduce(call.seed, &call.failure)))
            }
            (_, None) => Reply::Failed(Failure::new("The search was not prepared.")),
        }
    }
}
