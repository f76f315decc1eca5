//! The queues, and how they are found by name.
//!
//! Three caches rest on the queues: their [`FailedSearch`] records, their order, and the preemption monitor's snapshot. So there is
//! no `IndexMut`. A queue is changed through [`QueueTree::edit`], [`QueueTree::edit_ancestry`] or
//! [`QueueTree::reshape`], and each of those invalidates what the change could make stale. Only the order is left
//! to the caller after an edit of a queue's use or asks.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use yarnscope_pack::Pack;

use super::failed_search::FailedSearch;
use super::leaf::Leaf;
use super::shares::QueuePartition;
use crate::config::{Capacity, ConfiguredState, QueueConfig};
use crate::per_partition::PerPartition;
use crate::{Config, Name, PartitionId, QueueId, QueueState, Refusal};

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct QueueTree {
    /// By id. Removed queues keep their slots.
    queues: Vec<Queue>,
    /// Whether each queue's `asking_children` and `place` are up to date.
    pub are_orders_kept: bool,
    /// By queue: whether anything in or below it has changed since the preemption monitor looked.
    changed: Vec<bool>,
    /// Whether the shape, settings or shares have changed since the preemption monitor looked.
    reshaped: bool,
    /// False if every [`FailedSearch`] is sure to be invalid, so that a run of `reshape` calls visits them only once.
    may_have_valid_searches: bool,
    /// Full paths and short names.
    names: Arc<BTreeMap<Name, Vec<QueueId>>>,
    /// By partition: the cluster's labels, then those that only queues name.
    labels: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct Queue {
    pub path: Name,
    pub parent: Option<QueueId>,
    /// Equally served children are tried in this order.
    pub children: Vec<QueueId>,
    /// Those that have asks, least served first: see [`queue_order`](super::queue_order).
    pub asking_children: PerPartition<Vec<QueueId>>,
    /// Its index among its parent's `children`.
    pub place: u32,
    /// The queue's settings, without its children's.
    pub config: Arc<QueueConfig>,
    pub is_leaf: bool,
    /// Whether its capacity is given as amounts. Root always has the whole partition.
    pub has_absolute_capacity: bool,
    /// Created on demand, not by the configuration.
    pub dynamic: bool,
    pub state: QueueState,
    pub shares: PerPartition<QueuePartition>,
    failed_searches: PerPartition<FailedSearch>,
    /// Applications in or below this queue, and those among them that `max-parallel-apps` lets run.
    pub app_count: u32,
    pub runnable_count: u32,
    /// Empty in a parent.
    pub leaf: Leaf,
}

impl QueueTree {
    pub fn new(cluster: &Config, root: &QueueConfig) -> Self {
        let labels = cluster.partitions.iter().map(|partition| partition.name.clone()).collect();
        let mut tree = Self {
            queues: Vec::new(),
            are_orders_kept: false,
            changed: Vec::new(),
            reshaped: true,
            may_have_valid_searches: false,
            names: Arc::default(),
            labels,
        };
        tree.add(None, root);
        tree
    }

    /// Adds a queue with all that is configured below it, after its siblings.
    pub fn add(&mut self, parent: Option<QueueId>, config: &QueueConfig) -> QueueId {
        let id = QueueId::from_index(self.queues.len());
        let path: Name =
            parent.map_or(config.name.clone(), |parent| format!("{}.{}", self[parent].path, config.name).into());
        let inherits_stop = parent.is_some_and(|parent| self[parent].state != QueueState::Running);
        let stopped = config.state.map_or(inherits_stop, |state| state == ConfiguredState::Stopped);
        if let Some(parent) = parent {
            self.reshape(parent).children.push(id);
        }
        let names = Arc::make_mut(&mut self.names);
        names.insert(path.clone(), vec![id]);
        if parent.is_some() && *config.name != *"root" {
            names.entry(config.name.clone()).or_default().push(id);
        }
        self.queues.push(Queue {
            path,
            parent,
            children: Vec::new(),
            asking_children: PerPartition::default(),
            place: 0,
            config: without_children(config),
            is_leaf: config.is_leaf(),
            has_absolute_capacity: false,
            dynamic: false,
            state: if stopped { QueueState::Stopped } else { QueueState::Running },
            shares: PerPartition::default(),
            failed_searches: PerPartition::default(),
            app_count: 0,
            runnable_count: 0,
            leaf: Leaf::default(),
        });
        self.changed.push(true);
        self.load_capacities(id);
        for child in &config.children {
            self.add(Some(id), child);
        }
        id
    }

    pub fn reconfigure(&mut self, id: QueueId, config: &QueueConfig) {
        self.reshape(id).config = without_children(config);
        self.reshape(id).is_leaf = config.is_leaf();
        self.load_capacities(id);
    }

    /// Takes a queue and all below it out of the index. The caller unlinks it from its parent.
    pub fn forget(&mut self, id: QueueId) {
        for id in self.subtree(id) {
            let (names, queue) = (Arc::make_mut(&mut self.names), &self.queues[id.index()]);
            for name in [&queue.path, &queue.config.name] {
                names.entry(name.clone()).or_default().retain(|&named| named != id);
            }
        }
    }

    fn load_capacities(&mut self, id: QueueId) {
        let config = self[id].config.clone();
        let in_amounts = config.capacities.values().any(|label| matches!(label.capacity, Capacity::Amounts(_)));
        self.reshape(id).has_absolute_capacity = in_amounts && id != QueueId::ROOT;
        let partitions: Vec<_> = self[id].shares.iter().map(|(partition, _)| partition).collect();
        for partition in partitions {
            self.reshape(id).shares[partition].configured = None;
        }
        for (label, &capacity) in &config.capacities {
            let known = self.labels.iter().position(|known| known == label);
            let partition = known.unwrap_or_else(|| {
                self.labels.push(label.clone());
                self.labels.len() - 1
            });
            self.reshape(id).shares[PartitionId::from_index(partition)].configured = Some(capacity);
        }
    }

    /// By full path, or by a short name that only one queue has.
    pub fn find(&self, name: &str) -> Result<QueueId, Refusal> {
        match self.names.get(name).map(Vec::as_slice) {
            Some(&[id]) => Ok(id),
            Some([_, _, ..]) => Err(Refusal::AmbiguousQueue { name: name.into() }),
            _ => Err(Refusal::UnknownQueue { name: name.into() }),
        }
    }

    pub fn label(&self, partition: PartitionId) -> &Name {
        &self.labels[partition.index()]
    }

    pub fn partitions(&self) -> impl Iterator<Item = PartitionId> + use<> {
        (0..self.labels.len()).map(PartitionId::from_index)
    }

    /// Every queue's id, those of removed queues included.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = QueueId> + use<> {
        (0..self.queues.len()).map(QueueId::from_index)
    }

    #[inline]
    pub fn may_use(&self, queue: QueueId, partition: PartitionId) -> bool {
        partition == PartitionId::DEFAULT || self[queue].config.accessible_labels.allows(self.label(partition))
    }

    /// The queue and all below it, each parent before its children.
    pub fn subtree(&self, top: QueueId) -> Vec<QueueId> {
        let (mut visited, mut stack) = (Vec::new(), vec![top]);
        while let Some(id) = stack.pop() {
            visited.push(id);
            stack.extend(self[id].children.iter().rev());
        }
        visited
    }

    /// The queue, its parent, and so on up to root.
    pub fn ancestry(&self, queue: QueueId) -> impl Iterator<Item = QueueId> {
        std::iter::successors(Some(queue), |&id| self[id].parent)
    }

    pub fn asking_children_mut(&mut self, id: QueueId, partition: PartitionId) -> &mut Vec<QueueId> {
        &mut self.queues[id.index()].asking_children[partition]
    }

    pub fn place_mut(&mut self, id: QueueId) -> &mut u32 {
        &mut self.queues[id.index()].place
    }

    /// For a change to one queue's applications, users or usage. Invalidates the caches from there up to root.
    pub fn edit(&mut self, id: QueueId) -> &mut Queue {
        self.invalidate(id);
        &mut self.queues[id.index()]
    }

    /// As [`edit`](Self::edit), for the queue and then each of its ancestors.
    pub fn edit_ancestry(&mut self, id: QueueId, mut edit: impl FnMut(&mut Queue)) {
        let mut next = Some(id);
        while let Some(id) = next {
            let queue = self.edit_one(id);
            edit(queue);
            next = queue.parent;
        }
    }

    /// For a change to a queue's settings, children, guarantee or maximum. Invalidates the caches of every queue.
    pub fn reshape(&mut self, id: QueueId) -> &mut Queue {
        (self.reshaped, self.are_orders_kept) = (true, false);
        self.invalidate_all_searches();
        &mut self.queues[id.index()]
    }

    /// Invalidates nothing. Only for what Hadoop brings up to date as it reads, which a repeated search would leave
    /// as it is: the cached user limits, the users refused under them, and the fair order of applications.
    pub fn leaf_mut_keeping_caches(&mut self, id: QueueId) -> &mut Leaf {
        &mut self.queues[id.index()].leaf
    }

    /// For a change that bears on a leaf's search but is kept outside the tree, in an attempt's asks or blacklist.
    pub fn invalidate(&mut self, leaf: QueueId) {
        self.edit_ancestry(leaf, |_| {});
    }

    pub fn invalidate_all_searches(&mut self) {
        if std::mem::take(&mut self.may_have_valid_searches) {
            self.queues.iter_mut().for_each(Queue::invalidate_searches);
        }
    }

    fn edit_one(&mut self, id: QueueId) -> &mut Queue {
        self.changed[id.index()] = true;
        let queue = &mut self.queues[id.index()];
        queue.invalidate_searches();
        queue
    }

    pub fn failed_searches(&self, id: QueueId) -> &PerPartition<FailedSearch> {
        &self[id].failed_searches
    }

    pub fn failed_search_mut(&mut self, id: QueueId, partition: PartitionId) -> &mut FailedSearch {
        self.may_have_valid_searches = true;
        &mut self.queues[id.index()].failed_searches[partition]
    }

    /// By queue, whether it has changed since the last call. `None` if the tree was reshaped.
    pub fn take_changes(&mut self) -> Option<Vec<bool>> {
        let changed = std::mem::replace(&mut self.changed, vec![false; self.queues.len()]);
        (!std::mem::take(&mut self.reshaped)).then_some(changed)
    }
}

impl Queue {
    fn invalidate_searches(&mut self) {
        self.failed_searches.values_mut().for_each(|record| record.is_valid = false);
    }
}

fn without_children(config: &QueueConfig) -> Arc<QueueConfig> {
    Arc::new(QueueConfig { children: Vec::new(), ..config.clone() })
}

impl Index<QueueId> for QueueTree {
    type Output = Queue;

    fn index(&self, queue: QueueId) -> &Queue {
        &self.queues[queue.index()]
    }
}
