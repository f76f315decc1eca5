//! Predicts each number from those before it. Packing and unpacking keep the same predictions.

/// Enough for the fields of a container.
pub(crate) const SLOTS_PER_APP: usize = 32;

pub struct DeltaPredictor {
    /// The last number in each slot. Two fields that share a slot only cost bytes.
    numbers: Vec<u64>,
    pub(crate) next: usize,
    /// The predicted node: the last one in any slot, since all of a node's containers name it.
    pub(crate) node: u32,
    /// By a hash of its id, the node that listed each container. The container's attempt will name the same node.
    container_nodes: Vec<u32>,
    /// The application of the last attempt id.
    app: u32,
}

impl DeltaPredictor {
    pub(crate) fn new(slots: usize) -> Self {
        Self { numbers: vec![0; slots], next: 0, node: 0, container_nodes: vec![0; 2 * slots], app: 0 }
    }

    #[inline]
    pub(crate) fn advance(&mut self) -> &mut u64 {
        let at = self.next & (self.numbers.len() - 1);
        self.next = at + 1;
        &mut self.numbers[at]
    }

    /// The slot at which the items of a list that starts here begin, and the slot for whatever follows the list.
    pub(crate) fn list_slots(&self) -> (usize, usize) {
        ((self.next as u32).wrapping_mul(0x9e37_79b9) as usize >> 8, self.next + 1)
    }

    /// Predicts the next numbers from those that followed the last such call for this application.
    #[inline]
    pub fn use_slots_of(&mut self, app: u32) {
        self.next = (app as usize).wrapping_mul(SLOTS_PER_APP);
    }

    #[inline]
    pub fn note_attempt_of(&mut self, app: u32) {
        self.app = app;
    }

    /// Notes that this container is on the last node.
    #[inline]
    pub fn note_container(&mut self, app: u32, serial: u32) {
        *self.node_of(app, serial) = self.node;
    }

    /// Predicts that the next node is the one noted for this container of the last attempt.
    #[inline]
    pub fn expect_node_of(&mut self, serial: u32) {
        self.node = *self.node_of(self.app, serial);
    }

    #[inline]
    fn node_of(&mut self, app: u32, serial: u32) -> &mut u32 {
        let at = app.wrapping_mul(0x9e37_79b9).wrapping_add(serial) as usize & (self.container_nodes.len() - 1);
        &mut self.container_nodes[at]
    }
}
