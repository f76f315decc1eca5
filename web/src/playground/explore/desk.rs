//! Does a search's jobs, in a worker or on the page's own thread.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use yarnscope_explore::{self as explore, Explorer, Outcome, Plan, Reproduction, Scope};
use yarnscope_view::{Failure, Source};

use crate::client::failure;

pub const ROLE: &str = "explorer";

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Comes first.
    Prepare(Box<Source>, Plan),
    Seeds(Range<u64>),
    Shrink(u64, explore::Failure),
}

#[derive(Serialize, Deserialize)]
pub enum Done {
    Prepared(Scope),
    Outcomes(Vec<Outcome>),
    Shrunk(Option<Reproduction>),
}

#[derive(Default)]
pub struct Desk(Option<Explorer>);

impl Desk {
    pub fn handle(&mut self, job: Job) -> Result<Done, Failure> {
        match (job, &self.0) {
            (Job::Prepare(source, plan), _) => {
                let (sources, options) = yarnscope_player::resolve(*source)?;
                Ok(Done::Prepared(self.0.insert(Explorer::new(&sources, &options, &plan)?).scope()))
            }
            (Job::Seeds(seeds), Some(explorer)) => {
                Ok(Done::Outcomes(seeds.map(|seed| explorer.run_seed(seed)).collect()))
            }
            (Job::Shrink(seed, found), Some(explorer)) => Ok(Done::Shrunk(explorer.reproduce(seed, &found))),
            (_, None) => Err(failure("The search was not prepared.")),
        }
    }
}

/// In a worker that was hired for a search, starts answering. Returns false anywhere else.
pub fn serve_as_worker() -> bool {
    let mut desk = Desk::default();
    crate::worker::serve(ROLE, move |job| desk.handle(job))
}
