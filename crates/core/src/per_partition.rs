//! A value for each partition, without allocating for clusters that have no labels.

use std::ops::{Index, IndexMut};

use yarnscope_pack::Pack;

use crate::PartitionId;

/// A partition that was never written reads as `T::EMPTY`.
#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct PerPartition<T> {
    default: T,
    labelled: Vec<T>,
}

pub(crate) trait Empty: Clone + 'static {
    const EMPTY: &'static Self;
}

impl Empty for crate::Resource {
    const EMPTY: &'static Self = &Self::ZERO;
}

impl Empty for Vec<crate::QueueId> {
    const EMPTY: &'static Self = &Vec::new();
}

impl Empty for f32 {
    const EMPTY: &'static Self = &0.0;
}

impl<T: Empty> Default for PerPartition<T> {
    fn default() -> Self {
        Self { default: T::EMPTY.clone(), labelled: Vec::new() }
    }
}

impl<T> PerPartition<T> {
    pub fn iter(&self) -> impl Iterator<Item = (PartitionId, &T)> {
        let values = std::iter::once(&self.default).chain(&self.labelled);
        values.enumerate().map(|(index, value)| (PartitionId::from_index(index), value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        std::iter::once(&mut self.default).chain(&mut self.labelled)
    }
}

impl<T: Empty> Index<PartitionId> for PerPartition<T> {
    type Output = T;

    #[inline]
    fn index(&self, partition: PartitionId) -> &T {
        match partition.index().checked_sub(1) {
            None => &self.default,
            Some(label) => self.labelled.get(label).unwrap_or(T::EMPTY),
        }
    }
}

impl<T: Empty> IndexMut<PartitionId> for PerPartition<T> {
    #[inline]
    fn index_mut(&mut self, partition: PartitionId) -> &mut T {
        let Some(label) = partition.index().checked_sub(1) else {
            return &mut self.default;
        };
        if self.labelled.len() <= label {
            self.labelled.resize(label + 1, T::EMPTY.clone());
        }
        &mut self.labelled[label]
    }
}
