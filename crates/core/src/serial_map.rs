//! A map from the serials of one attempt's containers.

use yarnscope_pack::{Pack, Packer, Unpacker};

/// Serials come nearly in order, so a sorted list is quicker than a tree.
#[derive(Clone, Debug)]
pub struct SerialMap<V> {
    /// A removal leaves a gap, and the gaps are closed once they are the greater part.
    entries: Vec<(u32, Option<V>)>,
    len: usize,
}

impl<V> Default for SerialMap<V> {
    fn default() -> Self {
        Self { entries: Vec::new(), len: 0 }
    }
}

impl<V> SerialMap<V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Lowest serial first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, &V)> {
        self.entries.iter().filter_map(|(serial, value)| Some((*serial, value.as_ref()?)))
    }

    pub fn get(&self, serial: u32) -> Option<&V> {
        self.entries[self.position(serial).ok()?].1.as_ref()
    }

    pub fn get_mut(&mut self, serial: u32) -> Option<&mut V> {
        let at = self.position(serial).ok()?;
        self.entries[at].1.as_mut()
    }

    pub fn insert(&mut self, serial: u32, value: V) {
        let at = self.position(serial).unwrap_or_else(|at| {
            self.entries.insert(at, (serial, None));
            at
        });
        self.len += usize::from(self.entries[at].1.replace(value).is_none());
    }

    pub fn remove(&mut self, serial: u32) -> Option<V> {
        let at = self.position(serial).ok()?;
        let value = self.entries[at].1.take()?;
        self.len -= 1;
        while self.entries.pop_if(|(_, value)| value.is_none()).is_some() {}
        if self.entries.len() > 2 * self.len + 32 {
            self.entries.retain(|(_, value)| value.is_some());
            self.entries.shrink_to(2 * self.len);
        }
        Some(value)
    }

    #[inline]
    fn position(&self, serial: u32) -> Result<usize, usize> {
        let Some(behind) = self.entries.last().and_then(|(last, _)| last.checked_sub(serial)) else {
            return Err(self.entries.len());
        };
        // The serial is at this index unless a later serial is missing, and never before it.
        let earliest = (self.entries.len() - 1).saturating_sub(behind as usize);
        if self.entries[earliest].0 == serial {
            return Ok(earliest);
        }
        let later = self.entries[earliest..].binary_search_by_key(&serial, |(serial, _)| *serial);
        later.map(|at| earliest + at).map_err(|at| earliest + at)
    }
}

impl<V: PartialEq> PartialEq for SerialMap<V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<V: Pack> Pack for SerialMap<V> {
    fn pack(&self, to: &mut Packer) {
        let mut last = 0;
        to.list_with(self.len, self.iter(), |(serial, value), to| {
            (serial - std::mem::replace(&mut last, serial)).pack(to);
            to.predictor.expect_node_of(serial);
            value.pack(to);
        });
    }

    fn unpack(from: &mut Unpacker) -> Self {
        let mut serial = 0;
        let entries = from.list_with(|from| {
            serial += u32::unpack(from);
            from.predictor.expect_node_of(serial);
            (serial, Some(V::unpack(from)))
        });
        Self { len: entries.len(), entries }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use yarnscope_pack::Packed;

    #[test]
    fn agrees_with_a_tree() {
        let mut random = fastrand::Rng::with_seed(0);
        let (mut map, mut tree) = (SerialMap::default(), BTreeMap::new());
        for round in 0..5000_u32 {
            let serial = (round / 8).saturating_sub(random.u32(..200));
            // It fills and drains by turns.
            if random.u32(..10) < if round / 1000 % 2 == 0 { 8 } else { 1 } {
                map.insert(serial, round);
                tree.insert(serial, round);
            } else {
                assert_eq!(map.remove(serial), tree.remove(&serial));
            }
            assert_eq!((map.len(), map.get(serial + 1)), (tree.len(), tree.get(&(serial + 1))));
        }
        assert!(map.iter().eq(tree.iter().map(|(&serial, value)| (serial, value))));
        assert_eq!(SerialMap::unpack(&mut Packed::new(0, |to| map.pack(to)).unpacker()), map);
    }
}
