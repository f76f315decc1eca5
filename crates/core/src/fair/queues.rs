//! The tree of queues (Hadoop's `QueueManager` and `FSQueue`).

use std::collections::BTreeMap;
use std::iter::successors;
use std::ops::{Index, IndexMut};

use yarnscope_pack::Pack;

use super::demand_index::DemandIndex;
use super::starvation::LeafChecks;
use crate::app::Usage;
use crate::config::{Acl, Allocations, FairQueueSettings, SchedulingPolicy, StarvationSettings};
use crate::per_partition::PerPartition;
use crate::{AppId, Millis, Name, QueueId, Resource};

pub(super) const ROOT_PATH: &str = "root";

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct Queue {
    pub id: QueueId,
    pub path: Name,
    pub parent: Option<QueueId>,
    /// In order of creation.
    pub children: Vec<QueueId>,
    pub leaf: bool,
    /// False once removed.
    pub present: bool,
    /// Not declared, and so removed when found empty.
    pub dynamic: bool,
    /// The queue's place in the order of creation.
    pub creation_order: u32,
    pub settings: FairQueueSettings,
    /// The policy in force. It differs from that in `settings` after a reload that asked for a forbidden one.
    pub policy: SchedulingPolicy,
    pub starvation: StarvationSettings,
    pub preemptable: bool,
    pub has_weightless_child: bool,

    /// Usage over all partitions, since the FairScheduler knows none. Reservations do not count.
    pub used: Resource,
    pub usage: PerPartition<Usage>,
    pub am_used: Resource,
    /// The sum of its applications' or children's demand.
    pub demand_below: Resource,
    /// That sum at the last update, within the maximum.
    pub demand: Resource,
    pub share: Resource,
    /// The steady share as last stored: see [`FairScheduler::steady_share`](super::FairScheduler::steady_share).
    pub steady_share: Resource,

    /// A leaf's applications, each list in order of entry.
    pub runnable: Vec<AppId>,
    pub held_back: Vec<AppId>,
    /// The lengths of those lists, summed over the leaves at or below this queue.
    pub runnable_count: u32,
    pub held_back_count: u32,
    pub waiting: DemandIndex,
    pub starvation_checks: LeafChecks,
}

impl Queue {
    fn new(id: QueueId, path: Name, parent: Option<QueueId>, allocations: &Allocations) -> Self {
        Self {
            id,
            path,
            parent,
            children: Vec::new(),
            leaf: false,
            present: true,
            dynamic: parent.is_some(),
            creation_order: 0,
            settings: allocations.undeclared.clone(),
            policy: allocations.undeclared.policy,
            starvation: allocations.starvation,
            preemptable: true,
            has_weightless_child: false,
            used: Resource::ZERO,
            usage: PerPartition::default(),
            am_used: Resource::ZERO,
            demand_below: Resource::ZERO,
            demand: Resource::ZERO,
            share: Resource::ZERO,
            steady_share: Resource::ZERO,
            runnable: Vec::new(),
            held_back: Vec::new(),
            runnable_count: 0,
            held_back_count: 0,
            waiting: DemandIndex::default(),
            starvation_checks: LeafChecks::default(),
        }
    }

    /// A minimum above the maximum raises it.
    pub fn maximum(&self, cluster: Resource) -> Resource {
        self.settings.max_resources.within(cluster).componentwise_max(self.settings.min_resources)
    }

    pub fn is_empty(&self) -> bool {
        self.runnable_count + self.held_back_count == 0 && self.used.is_zero()
    }
}

#[derive(Clone, Debug, PartialEq, Pack)]
pub(super) struct Queues {
    all: Vec<Queue>,
    /// A path keeps its id when its queue is removed and created again.
    ids: BTreeMap<Name, QueueId>,
    created: u32,
    /// Where each declared path stands in [`Allocations::queues`].
    pub declared: BTreeMap<Name, usize>,
    /// Paths, and whether each is a leaf, that cannot be created until a queue of the other kind has
    /// emptied. A later reload withdraws none.
    pub postponed: Vec<(Name, bool)>,
    /// The last ACLs declared for each path. They outlive the declaration, except on `root`.
    pub acls: BTreeMap<Name, [Option<Acl>; 2]>,
}

impl Queues {
    pub fn new(allocations: &Allocations) -> Self {
        Self {
            all: vec![Queue::new(QueueId::ROOT, ROOT_PATH.into(), None, allocations)],
            ids: BTreeMap::from([(ROOT_PATH.into(), QueueId::ROOT)]),
            created: 0,
            declared: BTreeMap::new(),
            postponed: Vec::new(),
            acls: BTreeMap::new(),
        }
    }

    /// One more than the largest id.
    pub fn id_count(&self) -> usize {
        self.all.len()
    }

    pub fn find(&self, path: &str) -> Option<&Queue> {
        self.ids.get(path).map(|&id| &self[id]).filter(|queue| queue.present)
    }

    /// The queue with this path or, failing that, the nearest above it.
    pub fn nearest(&self, path: &str) -> &Queue {
        let mut prefixes = successors(Some(path), |path| path.rsplit_once('.').map(|(parent, _)| parent));
        prefixes.find_map(|prefix| self.find(prefix)).unwrap_or(&self[QueueId::ROOT])
    }

    /// The queue, then its ancestors.
    pub fn ancestry(&self, queue: QueueId) -> impl Iterator<Item = &Queue> {
        successors(Some(&self[queue]), |queue| queue.parent.map(|parent| &self[parent]))
    }

    pub fn up_from(&mut self, queue: QueueId, mut edit: impl FnMut(&mut Queue)) {
        let mut next = Some(queue);
        while let Some(queue) = next {
            edit(&mut self[queue]);
            next = self[queue].parent;
        }
    }

    /// Each parent before its children, and those as declared, with dynamic ones last.
    pub fn subtree(&self, top: QueueId) -> Vec<QueueId> {
        let (mut found, mut stack) = (Vec::new(), vec![top]);
        while let Some(queue) = stack.pop() {
            found.push(queue);
            let siblings = stack.len();
            stack.extend(&self[queue].children);
            stack[siblings..].sort_by_cached_key(|&child| self.declared.get(&self[child].path).unwrap_or(&usize::MAX));
            stack[siblings..].reverse();
        }
        found
    }

    pub fn max_container_allocation(&self, queue: QueueId) -> Option<Resource> {
        self.ancestry(queue).find_map(|queue| queue.settings.max_container_allocation)
    }

    pub fn settings_for<'a>(&self, path: &str, allocations: &'a Allocations) -> &'a FairQueueSettings {
        self.declared.get(path).map_or(&allocations.undeclared, |&at| &allocations.queues[at].settings)
    }

    pub fn add(&mut self, parent: QueueId, path: Name, leaf: bool, allocations: &Allocations, now: Millis) -> QueueId {
        let id = *self.ids.entry(path.clone()).or_insert(QueueId::from_index(self.all.len()));
        self.created += 1;
        let queue = Queue {
            leaf,
            creation_order: self.created,
            policy: self.settings_for(&path, allocations).policy,
            starvation_checks: LeafChecks::new(now),
            ..Queue::new(id, path, Some(parent), allocations)
        };
        match self.all.get_mut(id.index()) {
            Some(slot) => *slot = queue,
            None => self.all.push(queue),
        }
        self[parent].children.push(id);
        self.configure(id, allocations);
        self.apply_max_child_resources(id);
        id
    }

    pub fn apply_all_max_child_resources(&mut self) {
        self.subtree(QueueId::ROOT).into_iter().for_each(|id| self.apply_max_child_resources(id));
    }

    fn apply_max_child_resources(&mut self, id: QueueId) {
        if !self.declared.contains_key(&self[id].path)
            && let Some(maximum) = self[id].parent.and_then(|parent| self[parent].settings.max_child_resources)
        {
            self[id].settings.max_resources = maximum;
        }
    }

    /// Applies everything but the policy and `maxChildResources`. The parent must be up to date.
    pub fn configure(&mut self, id: QueueId, allocations: &Allocations) {
        let (path, parent) = (&self[id].path, self[id].parent.map(|parent| &self[parent]));
        let settings = self.settings_for(path, allocations).clone();
        let inherited = parent.map_or(allocations.starvation, |parent| parent.starvation);
        let preemptable = settings.allow_preemption_from && parent.is_none_or(|parent| parent.preemptable);
        let queue = &mut self[id];
        queue.starvation = StarvationSettings {
            min_share_timeout: settings.min_share_timeout.unwrap_or(inherited.min_share_timeout),
            fair_share_timeout: settings.fair_share_timeout.unwrap_or(inherited.fair_share_timeout),
            fair_share_threshold: settings.fair_share_threshold.unwrap_or(inherited.fair_share_threshold),
        };
        (queue.settings, queue.preemptable) = (settings, preemptable);
        queue.has_weightless_child = false;
        if let Some(parent) = queue.parent.filter(|_| queue.settings.weight == 0.0) {
            self[parent].has_weightless_child = true;
        }
    }
}

impl Index<QueueId> for Queues {
    type Output = Queue;

    fn index(&self, queue: QueueId) -> &Queue {
        &self.all[queue.index()]
    }
}

impl IndexMut<QueueId> for Queues {
    fn index_mut(&mut self, queue: QueueId) -> &mut Queue {
        &mut self.all[queue.index()]
    }
}
