//! The ResourceManager's copy of an attempt's asks (Hadoop's `AppSchedulingInfo`).

use std::collections::BTreeMap;
use std::ops::Range;

use yarnscope_pack::Pack;

use crate::java_order::HashTable;
use crate::{Container, ContainerInfo, Locality, Node, NodeId, Outstanding, PartitionId, Place, RequestKey, Resource};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct AskTable {
    /// Sorted by key. A row stays when its count reaches zero, because its counters do in Hadoop.
    rows: Vec<AskRow>,
    /// How many rows at the front have a count of zero.
    satisfied_rows: usize,
    /// The sizes of the rows whose count is above zero, and how many have each.
    open_sizes: Vec<(Resource, u32)>,
    partitions: Vec<PartitionId>,
    /// Whether any row has ever named a node or a rack.
    pub names_places: bool,
}

/// The asks under one key (Hadoop's `LocalityAppPlacementAllocator`), with the counters that go with them.
#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(crate) struct AskRow {
    pub key: RequestKey,
    pub size: Resource,
    pub partition: PartitionId,
    /// The entry for [`Place::Any`].
    pub total: AskEntry,
    /// Entries for nodes and racks. One that the AM set to zero still counts as a location.
    pub places: BTreeMap<Place, AskEntry>,
    /// Nodes offered since the last local allocation, for delay scheduling.
    pub offers: u32,
    /// Nodes offered since the last allocation on an unlabelled node.
    pub unlabelled_misses: u32,
    /// Failed retries since a reservation was last made or dropped.
    pub re_reservations: u32,
    /// The nodes reserved under this key, oldest first.
    pub reservations: Vec<NodeId>,
    pub reservation_table: HashTable,
}

/// The count and `relaxLocality` of one `ResourceRequest`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pack)]
pub(crate) struct AskEntry {
    pub count: u32,
    pub relax: bool,
}

/// The `relaxLocality` flags of the entries that a container was counted against.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
pub(crate) struct Relax {
    rack: bool,
    any: bool,
}

/// The entries that a container was counted against, as they are once it is restored.
#[derive(Clone, Debug, PartialEq, Pack)]
pub(crate) struct RecoverableRequests {
    pub container: ContainerInfo,
    partition: PartitionId,
    total: AskEntry,
    places: Vec<(Place, AskEntry)>,
}

/// What a change to one row means for the scheduler's sums.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DemandChange {
    pub withdrawn: (PartitionId, Resource),
    pub added: (PartitionId, Resource),
    /// The row's key, if its total rose from zero.
    pub opened: Option<RequestKey>,
    /// The row's total is zero, and so is every other's.
    pub satisfied: bool,
}

impl AskRow {
    pub fn outstanding(&self) -> Option<Outstanding> {
        let Self { key, size, partition, .. } = *self;
        (self.total.count > 0).then_some(Outstanding { key, size, count: self.total.count, partition })
    }

    /// The entry for a node or rack, if it still wants a container.
    pub fn wanted_at(&self, place: Place) -> Option<AskEntry> {
        self.places.get(&place).copied().filter(|wanted| wanted.count > 0)
    }

    pub fn is_location_free(&self) -> bool {
        self.places.is_empty() && self.total.relax
    }

    pub fn relax(&self, node: &Node) -> Relax {
        let rack = self.places.get(&Place::Rack(node.rack)).is_none_or(|wanted| wanted.relax);
        Relax { rack, any: self.total.relax }
    }

    fn demand(&self) -> (PartitionId, Resource) {
        (self.partition, self.size * self.total.count)
    }
}

/// The entries below [`Place::Any`] that a container of this locality counts against.
fn narrower_places(node: &Node, locality: Locality) -> impl Iterator<Item = Place> {
    let skipped = match locality {
        Locality::NodeLocal => 0,
        Locality::RackLocal => 1,
        Locality::OffSwitch => 2,
    };
    [Place::Node(node.id), Place::Rack(node.rack)].into_iter().skip(skipped)
}

impl AskTable {
    /// Every partition that was ever asked for, or else the default.
    pub fn requested_partitions(&self) -> &[PartitionId] {
        if self.partitions.is_empty() { &[PartitionId::DEFAULT] } else { &self.partitions }
    }

    pub fn rows(&self) -> &[AskRow] {
        &self.rows
    }

    /// The indexes of the rows that may have a count above zero.
    pub fn open_range(&self) -> Range<usize> {
        self.satisfied_rows..self.rows.len()
    }

    /// The rows with a count above zero, in order.
    pub fn open_rows(&self) -> impl Iterator<Item = &AskRow> {
        self.rows[self.open_range()].iter().filter(|row| row.total.count > 0)
    }

    pub fn open_sizes(&self) -> impl Iterator<Item = Resource> {
        self.open_sizes.iter().map(|&(size, _)| size)
    }

    pub fn set_place(&mut self, key: RequestKey, place: Place, entry: AskEntry) {
        self.names_places = true;
        self.row_mut(key).places.insert(place, entry);
    }

    pub fn rows_mut(&mut self) -> &mut [AskRow] {
        &mut self.rows
    }

    pub fn row(&self, key: RequestKey) -> Option<&AskRow> {
        self.rows.binary_search_by_key(&key, |row| row.key).ok().map(|at| &self.rows[at])
    }

    pub fn row_mut(&mut self, key: RequestKey) -> &mut AskRow {
        let at = self.find_or_add(key);
        &mut self.rows[at]
    }

    fn find_or_add(&mut self, key: RequestKey) -> usize {
        self.rows.binary_search_by_key(&key, |row| row.key).unwrap_or_else(|at| {
            self.rows.insert(at, AskRow { key, ..AskRow::default() });
            self.satisfied_rows += usize::from(at <= self.satisfied_rows);
            at
        })
    }

    /// Replaces a row's total. A total of zero withdraws its nodes and racks too.
    pub fn set_total(
        &mut self,
        key: RequestKey,
        size: Resource,
        partition: PartitionId,
        total: AskEntry,
    ) -> DemandChange {
        if !self.partitions.contains(&partition) {
            self.partitions.push(partition);
        }
        self.change(key, |row| {
            (row.size, row.partition, row.total) = (size, partition, total);
            if total.count == 0 {
                row.places.clear();
            }
        })
    }

    /// Lowers the counts for one allocated container (`decrementOutstanding`).
    pub fn take(&mut self, key: RequestKey, node: &Node, locality: Locality) -> DemandChange {
        self.change(key, |row| {
            row.total.count -= 1;
            for place in narrower_places(node, locality) {
                match row.places.get_mut(&place) {
                    Some(wanted) if wanted.count > 1 => wanted.count -= 1,
                    _ => drop(row.places.remove(&place)),
                }
            }
        })
    }

    /// What would undo [`take`](Self::take) for a container that its AM never collected.
    pub fn recoverable_requests(&self, container: &Container, node: &Node) -> RecoverableRequests {
        let row = self.row(container.info.key);
        let places = narrower_places(node, container.locality).map(|place| {
            let count = row.and_then(|row| row.wanted_at(place)).map_or(0, |wanted| wanted.count).saturating_add(1);
            (place, AskEntry { count, relax: container.relax.rack || matches!(place, Place::Node(_)) })
        });
        let count = row.map_or(0, |row| row.total.count).saturating_add(1);
        RecoverableRequests {
            container: container.info,
            partition: container.requested_partition,
            total: AskEntry { count, relax: container.relax.any },
            places: places.collect(),
        }
    }

    /// `recoverResourceRequestForContainer`: adds one to each entry that the container was counted against. A missing
    /// entry gets the recorded count.
    pub fn restore(&mut self, recoverable: &RecoverableRequests) -> DemandChange {
        let restore = |entry: &mut AskEntry, kept: AskEntry| {
            *entry = if entry.count == 0 { kept } else { AskEntry { count: entry.count.saturating_add(1), ..kept } };
        };
        self.names_places |= !recoverable.places.is_empty();
        self.change(recoverable.container.key, |row| {
            (row.size, row.partition) = (recoverable.container.size, recoverable.partition);
            restore(&mut row.total, recoverable.total);
            for &(place, kept) in &recoverable.places {
                restore(row.places.entry(place).or_default(), kept);
            }
        })
    }

    fn change(&mut self, key: RequestKey, edit: impl FnOnce(&mut AskRow)) -> DemandChange {
        let at = self.find_or_add(key);
        let row = &mut self.rows[at];
        let (withdrawn, was_open, old_size) = (row.demand(), row.total.count > 0, row.size);
        edit(row);
        let (added, open, size) = (row.demand(), row.total.count > 0, row.size);
        if !(was_open && open && size == old_size) {
            self.recount_sizes(was_open.then_some(old_size), open.then_some(size));
        }
        if open {
            self.satisfied_rows = self.satisfied_rows.min(at);
        }
        self.satisfied_rows += self.rows[self.open_range()].iter().take_while(|row| row.total.count == 0).count();
        let satisfied = self.open_range().is_empty();
        DemandChange { withdrawn, added, opened: (open && !was_open).then_some(key), satisfied }
    }

    fn recount_sizes(&mut self, closed: Option<Resource>, opened: Option<Resource>) {
        self.open_sizes.retain_mut(|(size, rows)| {
            *rows = *rows + u32::from(opened == Some(*size)) - u32::from(closed == Some(*size));
            *rows > 0
        });
        let new = opened.filter(|&new| self.open_sizes().all(|size| size != new));
        self.open_sizes.extend(new.map(|size| (size, 1)));
    }
}
