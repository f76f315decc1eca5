//! Rules out whole queues, nodes and heartbeats from the shapes of the waiting asks.

use super::FairScheduler;
use super::queues::Queue;
use crate::rm_state::RmState;
use crate::skipping::Skipping;
use crate::{HeartbeatNeed, NodeId, QueueId, Resource};

pub(super) const UNLIMITED: Resource = Resource([i64::MAX; Resource::MAX_TYPES]);

/// What bounds a search, whoever is asking.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    /// What is free on the node.
    pub free: Resource,
    /// The least that the queues on the way have left under their maxima.
    pub room: Resource,
    /// The cluster's unused resources, which Hadoop does not recount during a heartbeat.
    pub available: Resource,
}

/// Which applications at or below a queue might take the node, reserve it or count the offer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Candidates {
    Nobody,
    /// Only applications that have their AM.
    Tasks,
    Anybody,
}

impl Bounds {
    pub fn within(self, rm: &RmState, queue: &Queue) -> Self {
        Self { room: self.room.componentwise_min(queue.room(rm.cluster.total)), ..self }
    }
}

impl FairScheduler {
    pub(super) fn candidates(&self, rm: &RmState, queue: &Queue, bounds: Bounds) -> Candidates {
        let counts_offers = self.settings.locality.is_some();
        let mut candidates = Candidates::Nobody;
        for shape in queue.waiting.shapes() {
            if shape.size.fits_in(bounds.room)
                && (shape.size.fits_in(bounds.free) || shape.may_reserve || counts_offers)
            {
                let am_limit = || queue.am_limit(rm.cluster.total, bounds.available);
                if !queue.leaf || (shape.for_am && am_limit().is_none_or(|limit| limit.admits(shape.size))) {
                    return Candidates::Anybody;
                } else if !shape.for_am {
                    candidates = Candidates::Tasks;
                }
            }
        }
        candidates
    }

    /// Caches that a search with this much free reached no application, or that none would however much were free.
    pub(super) fn note_unusable(&mut self, rm: &RmState, free: Resource) {
        let bounds = Bounds { free: UNLIMITED, room: UNLIMITED, available: self.available(rm) };
        let more_would_help = self.unusable_free.0.is_some() || self.reaches_anybody(rm, QueueId::ROOT, bounds);
        self.unusable_free.0 = Some(if more_would_help { free } else { UNLIMITED });
    }

    pub(super) fn is_unusable(&self, free: Resource) -> bool {
        self.queues[QueueId::ROOT].waiting.shapes().next().is_none()
            || self.unusable_free.0.is_some_and(|room| free.fits_in(room))
    }

    fn reaches_anybody(&self, rm: &RmState, id: QueueId, bounds: Bounds) -> bool {
        let queue = &self.queues[id];
        let bounds = bounds.within(rm, queue);
        self.candidates(rm, queue, bounds) != Candidates::Nobody
            && (queue.leaf || queue.waiting.children().any(|child| self.reaches_anybody(rm, child, bounds)))
    }
}

impl Skipping for FairScheduler {
    fn need_threshold(&self, rm: &RmState) -> HeartbeatNeed {
        let mut shapes = self.queues[QueueId::ROOT].waiting.shapes();
        if !self.preemptions.earmarks.is_empty() {
            HeartbeatNeed::Full
        } else if self.is_unusable(UNLIMITED) {
            HeartbeatNeed::Reserved
        } else if self.settings.locality.is_some()
            || shapes.any(|shape| shape.may_reserve || !rm.config.minimum_allocation.fits_in(shape.size))
        {
            HeartbeatNeed::Full
        } else {
            HeartbeatNeed::Open
        }
    }

    fn try_skip(&mut self, rm: &mut RmState, node: NodeId) -> bool {
        let node = &rm.cluster[node];
        self.preemptions.earmarks_on(node.id).is_empty()
            && match &node.reservation {
                Some(held) => {
                    !held.info.size.fits_in(node.free())
                        && self.reservation_verdict(rm, held.info, self.available(rm)) == Some(Ok(()))
                }
                None => self.is_unusable(node.free()),
            }
    }
}
