//! What one node's books hold for each of its containers.

use std::sync::Arc;

use crate::{ContainerId, Pack, Packer, Unpacker};

/// A record of one container.
pub trait Tenant: Clone {
    fn id(&self) -> ContainerId;
}

/// Oldest first. A look-up reads only the ids, and copies of the books share the records that neither has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Tenants<T>(Vec<(ContainerId, Arc<T>)>);

impl<T> Default for Tenants<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Tenant> Tenants<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.0.iter().map(|(_, tenant)| &**tenant)
    }

    pub fn get(&self, id: ContainerId) -> Option<&T> {
        self.position(id).map(|at| &*self.0[at].1)
    }

    pub fn get_mut(&mut self, id: ContainerId) -> Option<&mut T> {
        self.position(id).map(|at| Arc::make_mut(&mut self.0[at].1))
    }

    pub fn push(&mut self, tenant: T) {
        self.0.push((tenant.id(), Arc::new(tenant)));
    }

    pub fn remove(&mut self, id: ContainerId) -> Option<T> {
        self.position(id).map(|at| Arc::unwrap_or_clone(self.0.remove(at).1))
    }

    /// Most look-ups are for a container that has only just come.
    #[inline]
    pub fn position(&self, id: ContainerId) -> Option<usize> {
        self.0.iter().rposition(|(held, _)| held.serial == id.serial && held.attempt == id.attempt)
    }
}

impl<T> std::ops::Index<usize> for Tenants<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        &self.0[at].1
    }
}

impl<T: Tenant> FromIterator<T> for Tenants<T> {
    fn from_iter<I: IntoIterator<Item = T>>(tenants: I) -> Self {
        Self(tenants.into_iter().map(|tenant| (tenant.id(), Arc::new(tenant))).collect())
    }
}

impl<T: Tenant + Pack> Pack for Tenants<T> {
    fn pack(&self, to: &mut Packer) {
        to.list_with(self.len(), self.iter(), |tenant, to| {
            tenant.pack(to);
            to.last.note_home(tenant.id());
        });
    }

    fn unpack(from: &mut Unpacker) -> Self {
        Self(from.list_with(|from| {
            let tenant = T::unpack(from);
            from.last.note_home(tenant.id());
            (tenant.id(), Arc::new(tenant))
        }))
    }
}
