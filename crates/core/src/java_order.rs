//! Orders that Hadoop's decisions inherit from Java's collections.
//!
//! Where Hadoop takes "the first" entry of a hash map, the choice follows from hash codes and the
//! size of the table. Everything that mirrors such an order is here. Buckets that Java turns into
//! trees (eight collisions in a table of 64 or more) are treated as lists.

use std::cmp::Ordering;

use yarnscope_pack::Pack;

use crate::{AttemptId, ContainerId, NodeRegistration, RequestKey};

/// `String.hashCode`.
pub(crate) fn string_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

fn fold_fields(seed: i32, prime: i32, fields: [i32; 2]) -> i32 {
    fields.into_iter().fold(seed, |hash, field| hash.wrapping_mul(prime).wrapping_add(field))
}

/// `NodeId.hashCode`.
pub(crate) fn node_hash(host: &str) -> i32 {
    fold_fields(8501, 493_217, [string_hash(host), NodeRegistration::PORT])
}

/// `ApplicationId.hashCode`, for a cluster timestamp of 0.
pub(crate) fn app_hash(sequence: u32) -> i32 {
    fold_fields(6521, 371_237, [0, sequence as i32])
}

/// `ApplicationAttemptId.hashCode`.
pub(crate) fn attempt_hash(attempt: AttemptId, app_sequence: u32) -> i32 {
    fold_fields(5501, 347_671, [app_hash(app_sequence), attempt.number as i32])
}

/// `ContainerId.hashCode`.
pub(crate) fn container_hash(container: ContainerId, app_sequence: u32) -> i32 {
    (container.serial as i32).wrapping_mul(31).wrapping_add(attempt_hash(container.attempt, app_sequence))
}

/// `SchedulerRequestKey.hashCode`.
pub(crate) fn request_key_hash(key: RequestKey) -> i32 {
    let priority = 517_861_i32.wrapping_mul(9511).wrapping_add(key.priority);
    // A `long` hashes to its two halves, exclusive-ored.
    fold_fields(priority, 31, [key.request_id ^ (key.request_id >> 31), 0])
}

/// A stable sort for comparators that are not transitive, on which Rust's sorts may panic. Below
/// 32 items it makes the same comparisons as `Collections.sort`.
pub(crate) fn insertion_sort<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut descents = items.windows(2).map(|pair| compare(&pair[1], &pair[0]).is_lt());
    let Some(descending) = descents.next() else { return };
    let run = 2 + descents.take_while(|&descends| descends == descending).count();
    if descending {
        items[..run].reverse();
    }
    for next in run..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = (low + high) / 2;
            if compare(&items[next], &items[middle]).is_lt() {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        items[low..=next].rotate_right(1);
    }
}

/// The table of a hash map. It grows with the entries and never shrinks.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) struct HashTable {
    buckets: u32,
}

impl Default for HashTable {
    fn default() -> Self {
        Self { buckets: 16 }
    }
}

impl HashTable {
    /// A `HashMap` that has held this many entries.
    pub fn holding(entries: usize) -> Self {
        let mut table = Self::default();
        table.grow(entries);
        table
    }

    pub fn grow(&mut self, entries: usize) {
        while entries > self.buckets as usize / 4 * 3 {
            self.buckets *= 2;
        }
    }

    /// A `ConcurrentHashMap` grows on reaching its threshold, not on passing it.
    pub fn grow_concurrent(&mut self, entries: usize) {
        self.grow(entries + 1);
    }

    /// Iteration goes by bucket, and within one by insertion.
    pub fn bucket(self, hash: i32) -> u32 {
        let hash = hash as u32;
        (hash ^ (hash >> 16)) & (self.buckets - 1)
    }

    /// Turns insertion order into iteration order.
    pub fn sort<T>(self, entries: &mut [T], hash: impl Fn(&T) -> i32) {
        // With cached keys, all types of entry share one copy of the sort in the binary.
        entries.sort_by_cached_key(|entry| self.bucket(hash(entry)));
    }
}

/// `java.util.PriorityQueue`: a binary min-heap whose order among equals follows from its sifting. The comparator is
/// passed with each call, because Hadoop's comparators read state that changes in between.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Heap<T>(Vec<T>);

impl<T> Default for Heap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Heap<T> {
    /// In array order, so the least comes first.
    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, item: T, compare: impl Fn(&T, &T) -> Ordering) {
        let mut at = self.0.len();
        self.0.push(item);
        while at > 0 && compare(&self.0[at], &self.0[(at - 1) / 2]).is_lt() {
            self.0.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    pub fn pop(&mut self, compare: impl Fn(&T, &T) -> Ordering) -> Option<T> {
        if self.0.is_empty() {
            return None;
        }
        let least = self.0.swap_remove(0);
        let (mut at, len) = (0, self.0.len());
        while at < len / 2 {
            let mut child = 2 * at + 1;
            if child + 1 < len && compare(&self.0[child], &self.0[child + 1]).is_gt() {
                child += 1;
            }
            if compare(&self.0[at], &self.0[child]).is_le() {
                break;
            }
            self.0.swap(at, child);
            at = child;
        }
        Some(least)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_hash_as_in_java() {
        assert_eq!(string_hash("hello"), 99_162_322);
        assert_eq!(string_hash("polygenelubricants"), i32::MIN);
    }

    #[test]
    fn a_table_doubles_past_three_quarters() {
        assert_eq!(HashTable::holding(12).buckets, 16);
        assert_eq!(HashTable::holding(13).buckets, 32);
    }

    #[test]
    fn the_insertion_sort_is_stable() {
        let mut items = [(3, 'a'), (2, 'b'), (2, 'c'), (1, 'd'), (3, 'e')];
        insertion_sort(&mut items, |a, b| a.0.cmp(&b.0));
        assert_eq!(items.map(|(_, name)| name), ['d', 'b', 'c', 'a', 'e']);
    }

    #[test]
    fn the_heap_returns_equals_in_sifting_order() {
        let by_rank = |a: &(u8, char), b: &(u8, char)| a.0.cmp(&b.0);
        let mut heap = Heap::default();
        "abcd".chars().for_each(|name| heap.push((0, name), by_rank));
        let order: String = std::iter::from_fn(|| heap.pop(by_rank)).map(|(_, name)| name).collect();
        assert_eq!(order, "adcb");
    }
}
