//! Ruling out whole queues, nodes and heartbeats from what their lines want.

use super::FairScheduler;
use super::queues::Queue;
use crate::books::Books;
use crate::{Attention, NodeId, QueueId, Resource};

pub(super) const UNLIMITED: Resource = Resource([i64::MAX; Resource::MAX_TYPES]);

/// What bounds a search, whoever is asking.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    /// On the node.
    pub free: Resource,
    /// The least that the queues on the way have left under their maxima.
    pub room: Resource,
    /// The cluster's unused resources, which Hadoop does not recount during a heartbeat.
    pub available: Resource,
}

/// Who at or below a queue might take the node, reserve it or count the offer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prospects {
    Nobody,
    /// Nobody who waits for an AM.
    Tasks,
    Anybody,
}

impl Bounds {
    pub fn within(self, books: &Books, queue: &Queue) -> Self {
        Self { room: self.room.componentwise_min(queue.room(books.cluster.total)), ..self }
    }
}

impl FairScheduler {
    pub(super) fn prospects(&self, books: &Books, queue: &Queue, bounds: Bounds) -> Prospects {
        let counts_offers = self.settings.locality.is_some();
        let mut prospects = Prospects::Nobody;
        for want in queue.line.wants() {
            if want.size.fits_in(bounds.room) && (want.size.fits_in(bounds.free) || want.may_reserve || counts_offers) {
                let am_limit = || queue.am_limit(books.cluster.total, bounds.available);
                if !queue.leaf || (want.for_am && am_limit().is_none_or(|limit| limit.admits(want.size))) {
                    return Prospects::Anybody;
                } else if !want.for_am {
                    prospects = Prospects::Tasks;
                }
            }
        }
        prospects
    }

    /// Remembers that a search with this much free reached nobody, and whether more would help.
    pub(super) fn note_useless(&mut self, books: &Books, free: Resource) {
        let bounds = Bounds { free: UNLIMITED, room: UNLIMITED, available: self.available(books) };
        let more_would_help = self.useless_room.0.is_some() || self.reaches_anybody(books, QueueId::ROOT, bounds);
        self.useless_room.0 = Some(if more_would_help { free } else { UNLIMITED });
    }

    pub(super) fn is_useless(&self, free: Resource) -> bool {
        self.queues[QueueId::ROOT].line.wants().next().is_none()
            || self.useless_room.0.is_some_and(|room| free.fits_in(room))
    }

    fn reaches_anybody(&self, books: &Books, id: QueueId, bounds: Bounds) -> bool {
        let queue = &self.queues[id];
        let bounds = bounds.within(books, queue);
        self.prospects(books, queue, bounds) != Prospects::Nobody
            && (queue.leaf || queue.line.children().any(|child| self.reaches_anybody(books, child, bounds)))
    }

    pub(super) fn least_attention(&self, books: &Books) -> Attention {
        let mut wants = self.queues[QueueId::ROOT].line.wants();
        if !self.preemptions.earmarks.is_empty() {
            Attention::Full
        } else if self.is_useless(UNLIMITED) {
            Attention::Reserved
        } else if self.settings.locality.is_some()
            || wants.any(|want| want.may_reserve || !books.config.minimum_allocation.fits_in(want.size))
        {
            Attention::Full
        } else {
            Attention::Open
        }
    }

    /// Whether a heartbeat is sure to change nothing.
    pub(super) fn is_idle(&self, books: &Books, node: NodeId) -> bool {
        let node = &books.cluster[node];
        self.preemptions.earmarks_on(node.id).is_empty()
            && match &node.reservation {
                Some(held) => {
                    !held.info.size.fits_in(node.free())
                        && self.reservation_verdict(books, held.info, self.available(books)) == Some(Ok(()))
                }
                None => self.is_useless(node.free()),
            }
    }
}
