//! What each number is expected to be. Packing and unpacking keep it alike.

use crate::{AppId, ContainerId, NodeId};

/// Enough for the fields of a container.
pub(super) const PLACES_PER_APP: usize = 32;

/// The last number in each place. Two places that fall together cost only bytes.
pub(crate) struct Places {
    numbers: Vec<u64>,
    pub next: usize,
    /// A node is compared with the last in any place, since its containers all name it.
    pub node: NodeId,
    /// By a hash of its id, the node that listed each container. Its application's books will name the same.
    homes: Vec<NodeId>,
    /// That of the last attempt.
    pub app: AppId,
}

impl Places {
    pub fn new(count: usize) -> Self {
        Self { numbers: vec![0; count], next: 0, node: NodeId(0), homes: vec![NodeId(0); 2 * count], app: AppId(0) }
    }

    #[inline]
    pub fn advance(&mut self) -> &mut u64 {
        let at = self.next & (self.numbers.len() - 1);
        self.next = at + 1;
        &mut self.numbers[at]
    }

    #[inline]
    pub fn follow(&mut self, app: AppId) {
        self.next = app.index().wrapping_mul(PLACES_PER_APP);
    }

    #[inline]
    fn home(&mut self, app: AppId, serial: u32) -> &mut NodeId {
        let at = app.0.wrapping_mul(0x9e37_79b9).wrapping_add(serial) as usize & (self.homes.len() - 1);
        &mut self.homes[at]
    }

    /// The container is on the last node.
    #[inline]
    pub fn note_home(&mut self, id: ContainerId) {
        *self.home(id.app(), id.serial) = self.node;
    }

    /// The next node is likely to be that of this container of the last attempt.
    #[inline]
    pub fn expect_home(&mut self, serial: u32) {
        self.node = *self.home(self.app, serial);
    }

    /// Where the items of a list that stands here begin, and where whatever follows the list does.
    pub fn fork(&self) -> (usize, usize) {
        ((self.next as u32).wrapping_mul(0x9e37_79b9) as usize >> 8, self.next + 1)
    }
}
