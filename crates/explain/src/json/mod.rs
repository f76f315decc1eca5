//! The public JSON output. Fields may be added, but none is renamed or removed within a version.

mod event;
mod state;

use std::collections::BTreeMap;

pub use event::{Event, EventType, FIELDS};
pub use state::*;
use yarnscope_core::Resource;

use crate::describe::Describer;

/// The version of the JSON output.
pub const VERSION: u32 = 1;

/// An amount of each resource type, by Hadoop's names: `memory-mb`, `vcores`, `yarn.io/gpu`.
#[cfg_attr(feature = "typescript", tsify::declare)]
pub type Amounts = BTreeMap<String, i64>;

/// The state of a simulation as JSON.
pub fn state_of(sim: &yarnscope_sim::Simulation) -> State {
    Describer::new(sim).state()
}

/// What one application of such a simulation waits for.
pub fn waiting_of(sim: &yarnscope_sim::Simulation, app: yarnscope_core::AppId) -> Option<Waiting> {
    Describer::new(sim).app_json(app).waiting
}

/// The applications of a snapshot that wait, in the order in which `why` takes them.
pub fn by_need(sim: &yarnscope_sim::Simulation) -> Vec<yarnscope_core::AppId> {
    crate::why::by_need(Describer::new(sim))
}

/// Completes "refused, because …".
pub fn refusal_of(sim: &yarnscope_sim::Simulation, refusal: &yarnscope_core::Refusal) -> String {
    Describer::new(sim).refusal(refusal)
}

impl Describer<'_> {
    fn amounts(&self, amounts: Resource) -> Amounts {
        self.rm.config().resource_types.iter().map(|name| name.to_string()).zip(amounts.0).collect()
    }
}
