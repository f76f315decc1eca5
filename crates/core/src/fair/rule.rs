//! The rules that only the FairScheduler has.

use crate::{QueueId, Resource, StarvationTimer};

#[derive(Clone, Debug, PartialEq)]
pub enum FairRule {
    /// An application is offered nodes only once an update has counted its asks as demand.
    DemandCounted,
    /// Only an application below its fair share, or starved of its queue's minimum, may reserve.
    ReservesBelowShare { used: Resource, share: Resource },
    /// Only a request of at least `threshold` may reserve.
    ReservationThreshold { request: Resource, threshold: Resource },
    /// An application may reserve `limit` nodes of the cluster or, for a rack-local ask, of the rack.
    ReservableNodes { reserved: u32, limit: u32 },
    /// `yarn.scheduler.fair.preemption` must be on.
    PreemptionEnabled,
    /// Starvation is looked for only while the cluster's use of memory or vcores is above `threshold`.
    PreemptionUtilisation { utilisation: f32, threshold: f32 },
    /// The application must be below its part of its fair share, or its queue below its minimum
    /// share, until a timer fires. `None` if neither is so.
    StarvedLongEnough { queue: QueueId, timer: Option<StarvationTimer> },
    /// Preemption serves only requests whose memory fits what the application is starved of.
    DeficitHoldsRequest { request: Resource, deficit: Resource },
    /// Some node must have enough in containers whose applications would keep their fair shares.
    VictimsExist { request: Resource },
}
