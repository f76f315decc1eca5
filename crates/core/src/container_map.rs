//! The containers of one node, as the RM or the NodeManager records them.

use std::sync::Arc;

use yarnscope_pack::{Pack, Packer, Unpacker};

use crate::ContainerId;

/// A record of one container.
pub trait ContainerRecord: Clone {
    fn id(&self) -> ContainerId;
}

/// Records by container id, oldest first. A look-up reads only the ids, and clones share each record until one changes
/// it.
#[derive(Clone, Debug, PartialEq)]
pub struct ContainerMap<T>(Vec<(ContainerId, Arc<T>)>);

impl<T> Default for ContainerMap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: ContainerRecord> ContainerMap<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.0.iter().map(|(_, record)| &**record)
    }

    pub fn get(&self, id: ContainerId) -> Option<&T> {
        self.position(id).map(|at| &*self.0[at].1)
    }

    pub fn get_mut(&mut self, id: ContainerId) -> Option<&mut T> {
        self.position(id).map(|at| Arc::make_mut(&mut self.0[at].1))
    }

    pub fn push(&mut self, record: T) {
        self.0.push((record.id(), Arc::new(record)));
    }

    pub fn remove(&mut self, id: ContainerId) -> Option<T> {
        self.position(id).map(|at| Arc::unwrap_or_clone(self.0.remove(at).1))
    }

    /// Searches from the end, because most look-ups are for a new container.
    #[inline]
    pub fn position(&self, id: ContainerId) -> Option<usize> {
        self.0.iter().rposition(|(held, _)| held.serial == id.serial && held.attempt == id.attempt)
    }
}

impl<T> std::ops::Index<usize> for ContainerMap<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        &self.0[at].1
    }
}

impl<T: ContainerRecord> FromIterator<T> for ContainerMap<T> {
    fn from_iter<I: IntoIterator<Item = T>>(records: I) -> Self {
        Self(records.into_iter().map(|record| (record.id(), Arc::new(record))).collect())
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
        Self(from.list_with(|from| {
            let record = T::unpack(from);
            from.predictor.note_container(record.id().app().0, record.id().serial);
            (record.id(), Arc::new(record))
        }))
    }
}
