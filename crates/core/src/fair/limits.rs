//! The limits on a request. Assignment and diagnosis both go through these.

use super::apps::FairApp;
use super::queues::Queue;
use super::{FairRule, FairScheduler};
use crate::config::SchedulingPolicy;
use crate::rm_state::RmState;
use crate::{Check, Locality, Node, QueueId, Resource, Rule};

/// `Err` holds the rule that stands in the way.
pub(super) type Verdict<T = ()> = Result<T, Rule>;

pub(super) fn require(passed: bool, rule: impl FnOnce() -> Rule) -> Verdict {
    if passed { Ok(()) } else { Err(rule()) }
}

/// A leaf's `maxAMShare`, as it stands.
#[derive(Clone, Copy)]
pub(super) struct AmLimit {
    queue: QueueId,
    used: Resource,
    base: Resource,
    fraction: f32,
    pub limit: Resource,
}

impl AmLimit {
    pub fn admits(&self, am: Resource) -> bool {
        (self.used + am).fits_in(self.limit)
    }

    pub fn rule(&self, am: Resource) -> Rule {
        let Self { queue, used, base, fraction, limit } = *self;
        Rule::QueueAmLimit { queue, am, used, limit, base, fraction }
    }
}

impl Queue {
    /// `FSLeafQueue.computeMaxAMResource`. Where the share is zero, as it is in vcores under `fair`,
    /// what the cluster has `available` stands in.
    pub fn am_limit(&self, cluster: Resource, available: Resource) -> Option<AmLimit> {
        let fraction = self.settings.max_am_share;
        if (fraction + 1.0).abs() < 0.0001 {
            return None;
        }
        let stand_in = available.componentwise_min(self.maximum(cluster));
        let base = self.share.zip(stand_in, |share, stand_in| if share == 0 { stand_in } else { share });
        let limit = base.map(|amount| (amount as f64 * f64::from(fraction)).ceil() as i64);
        Some(AmLimit { queue: self.id, used: self.am_used, base, fraction, limit })
    }

    /// What is left under the maximum.
    pub fn room(&self, cluster: Resource) -> Resource {
        self.maximum(cluster) - self.used
    }

    pub fn maximum_check(&self, cluster: Resource, request: Resource) -> Check {
        let rule = Rule::QueueMaximum { queue: self.id, used: self.used, request, maximum: self.maximum(cluster) };
        Check { rule, passed: request.fits_in(self.room(cluster)) }
    }

    /// Under `drf` only the dominant shares are compared, and otherwise only memory.
    pub fn is_below(&self, cluster: Resource, usage: Resource, share: Resource) -> bool {
        let dominant = |amount: Resource| {
            let present = amount.0.into_iter().zip(cluster.0).filter(|&(_, total)| total != 0);
            present.map(|(amount, total)| amount as f64 / total as f64).fold(0.0, f64::max)
        };
        match self.policy {
            SchedulingPolicy::Drf => dominant(usage) < dominant(share),
            SchedulingPolicy::Fair | SchedulingPolicy::Fifo => usage.memory() < share.memory(),
        }
    }
}

impl FairScheduler {
    pub(super) fn within_maxima(&self, rm: &RmState, leaf: QueueId, request: Resource) -> Verdict {
        let cluster = rm.cluster.total;
        let full = self.queues.ancestry(leaf).find(|queue| !request.fits_in(queue.room(cluster)));
        full.map_or(Ok(()), |queue| Err(queue.maximum_check(cluster, request).rule))
    }

    /// `FSAppAttempt.isStarved`, which knows neither threshold nor timeout.
    pub(super) fn is_starved(&self, rm: &RmState, app: &FairApp) -> bool {
        self.queues[app.queue].is_below(rm.cluster.total, app.used, app.share) || !app.starvation.of_min_share.is_zero()
    }

    pub(super) fn worth_reserving(&self, rm: &RmState, leaf: &Queue, request: Resource) -> Verdict {
        let threshold = self.settings.increment.scale(self.settings.reservation_threshold.into());
        let too_small = leaf.policy.calculator().less(rm.cluster.total, request, threshold);
        require(!too_small, || Rule::Fair(FairRule::ReservationThreshold { request, threshold }))
    }

    /// False if [`may_reserve`](Self::may_reserve) is sure to refuse the application, whatever the node and the size.
    pub(super) fn may_reserve_somewhere(&self, rm: &RmState, app: &FairApp) -> bool {
        let attempt = rm.apps.attempt(app.attempt.app);
        (attempt.asks.names_places || attempt.reservation_count < self.reservable(rm.cluster.node_count))
            && self.is_starved(rm, app)
    }

    fn reservable(&self, nodes: u32) -> u32 {
        (nodes as f32 * self.settings.reservable_nodes).ceil() as u32
    }

    pub(super) fn may_reserve(
        &self,
        rm: &RmState,
        app: &FairApp,
        node: &Node,
        size: Resource,
        locality: Locality,
    ) -> Verdict {
        self.worth_reserving(rm, &self.queues[app.queue], size)?;
        require(self.is_starved(rm, app), || {
            Rule::Fair(FairRule::ReservesBelowShare { used: app.used, share: app.share })
        })?;
        let attempt = rm.apps.attempt(app.attempt.app);
        let (reserved, nodes) = match locality {
            Locality::NodeLocal => return Ok(()),
            Locality::RackLocal => {
                let in_rack = attempt.reserved_nodes().filter(|&other| rm.cluster[other].rack == node.rack);
                (in_rack.count() as u32, self.rack(node.rack).len() as u32)
            }
            Locality::OffSwitch => (attempt.reservation_count, rm.cluster.node_count),
        };
        let limit = self.reservable(nodes);
        require(reserved < limit, || Rule::Fair(FairRule::ReservableNodes { reserved, limit }))
    }
}
