//! The public JSON output. Fields may be added, but none is renamed or removed within a version.

mod event;
mod expect;
mod matching;
mod reported;
mod state;

use std::collections::BTreeMap;

pub use event::Event;
pub use expect::{Expectations, Mismatch};
pub(crate) use matching::matches_event;
pub use reported::Reconciliation;
pub use state::*;
use yarnscope_core::Resource;

use crate::words::Words;

/// The version of the JSON output.
pub const VERSION: u32 = 1;

/// An amount of each resource type, by Hadoop's names: `memory-mb`, `vcores`, `yarn.io/gpu`.
#[cfg_attr(feature = "typescript", tsify::declare)]
pub type Amounts = BTreeMap<String, i64>;

/// The state of a simulation that no [`Run`](crate::Run) holds.
pub fn state_of(sim: &yarnscope_sim::Simulation) -> State {
    Words::new(sim).state()
}

/// What one application of such a simulation waits for.
pub fn waiting_of(sim: &yarnscope_sim::Simulation, app: yarnscope_core::AppId) -> Option<Waiting> {
    Words::new(sim).app_json(app).waiting
}

/// The applications of a snapshot that wait, in the order in which `why` takes them.
pub fn by_need(sim: &yarnscope_sim::Simulation) -> Vec<yarnscope_core::AppId> {
    crate::ask::by_need(Words::new(sim))
}

/// Completes "refused, because …".
pub fn refusal_of(sim: &yarnscope_sim::Simulation, refusal: &yarnscope_core::Refusal) -> String {
    Words::new(sim).refusal(refusal)
}

impl Words<'_> {
    fn amounts(&self, amounts: Resource) -> Amounts {
        self.rm.config().resource_types.iter().map(|name| name.to_string()).zip(amounts.0).collect()
    }
}
