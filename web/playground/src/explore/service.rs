//! One worker's part in a search.

use std::ops::Range;

use yarnscope_explore::{self as explore, Explorer, Outcome, Plan, Reproduction, Scope};
use yarnscope_view::{Failure, Reply, Source};

use crate::worker::Service;

yarnscope_view::calls! {
    pub enum SearchRequest;

    /// Comes first.
    Prepare { source: Box<Source>, plan: Plan } -> Scope;
    RunSeeds { seeds: Range<u64> } -> Vec<Outcome>;
    Shrink { seed: u64, failure: explore::Failure } -> Option<Reproduction>;
}

#[derive(Default)]
pub struct SearchService(Option<Explorer>);

impl Service for SearchService {
    const NAME: &str = "explorer";
    type Request = SearchRequest;

    fn answer(&mut self, request: SearchRequest) -> Reply {
        match (request, &self.0) {
            (SearchRequest::Prepare(call), _) => Reply::to(call, |Prepare { source, plan }| {
                let (sources, options) = yarnscope_player::resolve(*source)?;
                Ok(self.0.insert(Explorer::new(&sources, &options, &plan)?).scope())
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
