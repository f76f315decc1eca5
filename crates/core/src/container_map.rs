//! The containers of one node, as the RM or the NodeManager records them.

use std::fmt;

use yarnscope_pack::{Pack, Packer, Unpacker};

use crate::ContainerId;

/// A record of one container.
pub trait ContainerRecord: Clone {
    fn id(&self) -> ContainerId;
}

/// Records by container id, oldest first. In a large cluster the time goes in waiting for memory, so a look-up scans
/// only short keys, and a new record takes the slot that was freed last.
pub struct ContainerMap<T> {
    slots: Vec<T>,
    /// One for each slot: those in use, oldest first, and then the free ones.
    keys: Vec<Key>,
    len: usize,
}

#[derive(Clone, Copy)]
struct Key {
    hash: u32,
    slot: u32,
}

fn hash(id: ContainerId) -> u32 {
    id.app().0.rotate_left(16) ^ id.serial
}

impl<T> Default for ContainerMap<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), keys: Vec::new(), len: 0 }
    }
}

impl<T: ContainerRecord> ContainerMap<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.keys[..self.len].iter().map(|key| &self.slots[key.slot as usize])
    }

    pub fn get(&self, id: ContainerId) -> Option<&T> {
        self.position(id).map(|at| &self[at])
    }

    pub fn get_mut(&mut self, id: ContainerId) -> Option<&mut T> {
        self.position(id).map(|at| &mut self.slots[self.keys[at].slot as usize])
    }

    pub fn push(&mut self, record: T) {
        let hash = hash(record.id());
        if let Some(free) = self.keys.get_mut(self.len) {
            (free.hash, self.slots[free.slot as usize]) = (hash, record);
        } else {
            // Doubling would waste tens of megabytes in a large cluster.
            if self.len == self.slots.capacity() {
                self.slots.reserve_exact(4 + self.len / 4);
            }
            self.keys.push(Key { hash, slot: self.len as u32 });
            self.slots.push(record);
        }
        self.len += 1;
    }

    pub fn remove(&mut self, id: ContainerId) -> Option<T> {
        let at = self.position(id)?;
        let key = self.keys[at];
        self.keys.copy_within(at + 1..self.len, at);
        self.len -= 1;
        self.keys[self.len] = key;
        let record = self.slots[key.slot as usize].clone();
        // Or every node would keep room for the most that it has ever held.
        if self.slots.len() > 2 * self.len + 8 {
            *self = self.clone();
        }
        Some(record)
    }

    /// Searches from the end, because most look-ups are for a new container.
    #[inline]
    pub fn position(&self, id: ContainerId) -> Option<usize> {
        let hash = hash(id);
        self.keys[..self.len].iter().rposition(|key| key.hash == hash && self.slots[key.slot as usize].id() == id)
    }
}

impl<T> std::ops::Index<usize> for ContainerMap<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        &self.slots[self.keys[at].slot as usize]
    }
}

impl<T: ContainerRecord> From<Vec<T>> for ContainerMap<T> {
    fn from(slots: Vec<T>) -> Self {
        let keys = (0..).zip(&slots).map(|(slot, record)| Key { hash: hash(record.id()), slot }).collect();
        Self { len: slots.len(), slots, keys }
    }
}

/// Leaves out the free slots.
impl<T: ContainerRecord> Clone for ContainerMap<T> {
    fn clone(&self) -> Self {
        Self::from(self.iter().cloned().collect::<Vec<_>>())
    }
}

impl<T: ContainerRecord + PartialEq> PartialEq for ContainerMap<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: ContainerRecord + fmt::Debug> fmt::Debug for ContainerMap<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<T: ContainerRecord + Pack> Pack for ContainerMap<T> {
    fn pack(&self, to: &mut Packer) {
        to.list_with(self.len(), self.iter(), |record, to| {
            record.pack(to);
            to.predictor.note_container(record.id().app().0, record.id().serial);
        });
    }

    fn unpack(from: &mut Unpacker) -> Self {
        Self::from(from.list_with(|from| {
            let record = T::unpack(from);
            from.predictor.note_container(record.id().app().0, record.id().serial);
            record
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{AppId, AttemptId};

    impl ContainerRecord for ContainerId {
        fn id(&self) -> ContainerId {
            *self
        }
    }

    #[test]
    fn agrees_with_a_list() {
        let mut random = fastrand::Rng::with_seed(0);
        let (mut map, mut list) = (ContainerMap::default(), Vec::new());
        for round in 0..5000 {
            // Attempts of one application have the same hashes.
            let attempt = AttemptId { app: AppId(random.u32(..3)), number: random.u32(1..3) };
            let id = ContainerId { attempt, serial: random.u32(..8) };
            let at = list.iter().position(|&listed| listed == id);
            assert_eq!(map.position(id), at);
            match at {
                Some(at) => assert_eq!(map.remove(id), Some(list.remove(at))),
                // It fills and drains by turns.
                None if round / 500 % 2 == 1 => {}
                None => {
                    map.push(id);
                    list.push(id);
                }
            }
            assert_eq!(map, ContainerMap::from(list.clone()));
        }
    }
}
