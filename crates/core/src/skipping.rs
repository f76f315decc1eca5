//! Which heartbeats can be left out without changing anything.
//!
//! A large cluster sends hundreds of millions of heartbeats a day, and nearly all decide nothing.

use crate::Node;

/// How much a node has to offer, or to hear, in a heartbeat that reports nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeartbeatNeed {
    /// No room for even the smallest container.
    Full,
    Open,
    Reserved,
    /// The reply would carry orders, or the heartbeat would end the node's silence.
    Orders,
}

impl Node {
    pub(crate) fn awaits_heartbeat(&self) -> bool {
        self.silent || !self.kill_orders.is_empty() || !self.revocations.is_empty()
    }
}
