//! Skips the heartbeats that would decide nothing. Hadoop has no counterpart, and no decision depends on it.
//!
//! A large cluster sends hundreds of millions of heartbeats a day, and nearly all of them only count missed offers.

use crate::rm_state::RmState;
use crate::scheduler::Scheduler;
use crate::{AppId, Node, NodeId};

/// How much a node has to offer, or to hear, in a heartbeat that reports nothing. Least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeartbeatNeed {
    /// The node has no room for even the smallest container.
    Full,
    /// The node has room, and no reservation.
    Open,
    /// The node has a reservation to retry.
    Reserved,
    /// The reply would carry orders, or the node is silent or decommissioning.
    Orders,
}

/// What a [`HeartbeatSkipper`] needs from a scheduler.
pub(crate) trait Skipping {
    /// Scheduling on a node with a lower need than this would change nothing.
    fn need_threshold(&self, rm: &RmState) -> HeartbeatNeed;
    /// Does what [`Scheduler::schedule`] would, if that is sure to record no event. Returns whether it did.
    fn try_skip(&mut self, rm: &mut RmState, node: NodeId) -> bool;
    /// On an open node with less memory free than this, scheduling would only count offers.
    fn least_useful_memory(&self, _rm: &RmState) -> i64 {
        0
    }
    /// Counts the offers of this many such nodes.
    fn count_offers(&mut self, _nodes: u32) {}
    /// Whether [`Scheduler::headroom`] would change nothing.
    fn headroom_is_cached(&self, _rm: &RmState, _app: AppId) -> bool {
        true
    }
}

/// Tells which heartbeats need not be sent as inputs, and accounts for them. It borrows the ResourceManager, so no
/// input can come between its answers.
pub struct HeartbeatSkipper<'a> {
    rm: &'a mut RmState,
    scheduler: &'a mut dyn Scheduler,
    least_useful_memory: Option<i64>,
    /// Skipped heartbeats whose offers the scheduler has yet to count. It counts them when this is dropped.
    uncounted: u32,
}

impl<'a> HeartbeatSkipper<'a> {
    #[inline]
    pub(crate) fn new(rm: &'a mut RmState, scheduler: &'a mut dyn Scheduler) -> Self {
        Self { rm, scheduler, least_useful_memory: None, uncounted: 0 }
    }

    /// A node's need changes only with inputs and events that name the node, so the caller may keep it until then.
    pub fn need(&self, node: NodeId) -> HeartbeatNeed {
        let minimum = self.rm.config.minimum_allocation;
        match self.rm.cluster.get(node) {
            Some(node) if has_orders(node) => HeartbeatNeed::Orders,
            Some(node) if node.reservation.is_some() => HeartbeatNeed::Reserved,
            Some(node) if self.scheduler.calculator().holds_one(node.free() + node.killable, minimum) => {
                HeartbeatNeed::Open
            }
            _ => HeartbeatNeed::Full,
        }
    }

    /// Heartbeats that report nothing, from nodes with a lower need than this, may simply be left out.
    pub fn threshold(&self) -> HeartbeatNeed {
        self.scheduler.need_threshold(self.rm)
    }

    /// Accounts for a heartbeat that reports nothing, from a node with this [`need`](Self::need), if it is sure to
    /// give no event and an empty reply. Otherwise returns false with nothing changed.
    #[inline]
    pub fn try_skip(&mut self, node: NodeId, need: HeartbeatNeed) -> bool {
        match need {
            HeartbeatNeed::Orders => false,
            HeartbeatNeed::Open if self.has_too_little_memory(node) => {
                self.uncounted = self.uncounted.saturating_add(1);
                true
            }
            HeartbeatNeed::Reserved => self.scheduler.try_skip(self.rm, node),
            HeartbeatNeed::Open | HeartbeatNeed::Full => {
                self.rm.cluster.get(node).is_some_and(|node| !has_orders(node))
                    && self.scheduler.try_skip(self.rm, node)
            }
        }
    }

    /// Whether an AM's heartbeat that sends nothing would change nothing, and bring only the headroom. That stays so
    /// until an event names the application, or its headroom is no longer cached.
    pub fn am_heartbeat_is_idle(&self, app: AppId) -> bool {
        let attempt = self.rm.apps.get(app).and_then(|app| app.attempt.as_ref());
        attempt.is_some_and(|attempt| !attempt.has_updates()) && self.scheduler.headroom_is_cached(self.rm, app)
    }

    /// Whether working out an AM's headroom would refresh nothing that the scheduler caches. Without labels the
    /// answer is the same for a whole queue. It holds until an event that names no application, or one in that queue.
    pub fn headroom_is_cached(&self, app: AppId) -> bool {
        self.rm.apps.get(app).is_some_and(|app| app.attempt.is_some())
            && self.scheduler.headroom_is_cached(self.rm, app)
    }

    #[inline]
    fn has_too_little_memory(&mut self, node: NodeId) -> bool {
        let least = *self.least_useful_memory.get_or_insert_with(|| self.scheduler.least_useful_memory(self.rm));
        self.rm.cluster.free_memory(node).max(0) < least
    }
}

impl Drop for HeartbeatSkipper<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.uncounted > 0 {
            self.scheduler.count_offers(self.uncounted);
        }
    }
}

fn has_orders(node: &Node) -> bool {
    !node.is_candidate() || !node.kill_orders.is_empty() || !node.revocations.is_empty()
}
