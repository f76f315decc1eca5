//! Queues that are created when an application is placed in them.

use super::CapacityScheduler;
use crate::config::{AutoCreateStyle, Capacity, QueueConfig};
use crate::rm_state::{Context, RmState};
use crate::{Event, PartitionId, QueueId, Refusal, Release, Resource};

/// Hadoop's tolerance when it adds up capacities.
const EPSILON: f32 = 0.001;

impl CapacityScheduler {
    pub(super) fn is_managed_leaf(&self, id: QueueId) -> bool {
        self.tree[id].parent.is_some_and(|parent| self.is_managed_parent(parent))
    }

    pub(super) fn is_managed_parent(&self, id: QueueId) -> bool {
        self.tree[id].config.auto_create.as_ref().is_some_and(|policy| policy.is_managed())
    }

    /// Creates a leaf, and the parents that it lacks.
    pub(super) fn create_queue(&mut self, cx: &mut Context, path: &str) -> Result<QueueId, Refusal> {
        let not_found = match self.tree.find(path) {
            Ok(queue) => return Ok(queue),
            Err(refusal) => refusal,
        };
        let mut ancestors = path.rmatch_indices('.').map(|(dot, _)| (self.tree.find(&path[..dot]), &path[dot + 1..]));
        let Some((Ok(mut parent), missing)) =
            ancestors.find(|(found, _)| !matches!(found, Err(Refusal::UnknownQueue { .. })))
        else {
            return Err(not_found);
        };
        let names: Vec<_> = missing.split('.').collect();
        // Nothing is created unless the templates reach all the way down.
        let mut templates: Vec<QueueConfig> = Vec::new();
        for (depth, name) in names.iter().enumerate() {
            let above = templates.last().unwrap_or(&self.tree[parent].config);
            let template = template(above, name, depth + 1 == names.len()).filter(|_| !name.is_empty());
            templates.push(template.ok_or_else(|| not_found.clone())?);
        }
        for config in &templates {
            parent = self.create_child(cx, parent, config)?;
        }
        Ok(parent)
    }

    fn create_child(&mut self, cx: &mut Context, parent: QueueId, config: &QueueConfig) -> Result<QueueId, Refusal> {
        let (queue, default) = (&self.tree[parent], PartitionId::DEFAULT);
        let allowed = queue.config.auto_create.as_ref().is_some_and(|policy| {
            let shares = || queue.children.iter().map(|&child| &self.tree[child].shares[default]);
            queue.children.len() < policy.max_queues as usize
                && match policy.style {
                    AutoCreateStyle::Flexible { .. } => {
                        queue.children.is_empty() || shares().any(|share| share.weight().is_some())
                    }
                    AutoCreateStyle::Managed { fail_on_exceeding_parent_capacity } => {
                        let promised: f32 = shares().map(|share| share.absolute_capacity).sum();
                        let wanted = self.template_capacity(cx.rm, parent, default) + promised;
                        !fail_on_exceeding_parent_capacity || wanted <= queue.shares[default].absolute_capacity
                    }
                }
        });
        if !allowed {
            return Err(Refusal::QueueNotCreated { parent });
        }
        let id = self.tree.add(Some(parent), config);
        self.tree.reshape(id).dynamic = true;
        if self.is_managed_parent(parent) {
            self.take_accepted_amounts(parent, id);
            self.entitle(cx.rm, id);
            self.zero_unless_entitled(id, true);
        }
        cx.journal.record(Event::QueueCreated { queue: id });
        if cx.rm.config.release == Release::V3_3 {
            self.compute_new_leaf(cx.rm, parent, id);
            return Ok(id);
        }
        // Without `legacy-queue-mode`, Hadoop begins one level higher.
        let above = self.tree[parent].parent.filter(|_| !self.config.legacy_queue_mode);
        self.update_shares(cx, above.unwrap_or(parent));
        Ok(id)
    }

    /// Hadoop 3.3 computes only the new leaf, and only from percentages. Until the leaf is offered a limit, it takes
    /// the whole cluster for one.
    fn compute_new_leaf(&mut self, rm: &RmState, parent: QueueId, id: QueueId) {
        self.compute_shares(rm, id);
        if self.tree[id].has_absolute_capacity {
            for partition in self.tree.partitions() {
                let reach = self.tree[parent].shares[partition].absolute_maximum;
                let share = &mut self.tree.reshape(id).shares[partition];
                (share.guarantee, share.absolute_capacity) = (Resource::ZERO, 0.0);
                share.maximum =
                    rm.cluster.partitions[partition].total.scale(share.configured.map_or(0.0, |_| reach.into()));
            }
            self.tree.reshape(id).leaf.application_limits = self.application_limits(rm, id);
        }
        self.tree.reshape(id).leaf.current_limit = rm.cluster.total;
        self.update_am_limits(rm, id);
    }

    /// A managed leaf reads its guaranteed amounts from the last settings that were accepted. Its parent's settings
    /// differ from those only after a refresh that stopped half-way.
    fn take_accepted_amounts(&mut self, parent: QueueId, leaf: QueueId) {
        let accepted = self.config.root.find(&self.tree[parent].path).and_then(|parent| parent.auto_create.as_ref());
        let Some(policy) = accepted else { return };
        for partition in self.tree.partitions() {
            if let Some(accepted) = policy.leaf.capacities.get(self.tree.label(partition))
                && let Some(own) = &mut self.tree.reshape(leaf).shares[partition].configured
                && matches!((own.capacity, accepted.capacity), (Capacity::Amounts(_), Capacity::Amounts(_)))
            {
                own.capacity = accepted.capacity;
            }
        }
    }

    /// A managed parent's template, as a fraction of the partition.
    fn template_capacity(&self, rm: &RmState, parent: QueueId, partition: PartitionId) -> f32 {
        let share = &self.tree[parent].shares[partition];
        self.template_fraction(rm, parent, partition) * share.template_base.unwrap_or(share.absolute_capacity)
    }

    /// As a fraction of the parent.
    pub(super) fn template_fraction(&self, rm: &RmState, parent: QueueId, partition: PartitionId) -> f32 {
        let (queue, label) = (&self.tree[parent], self.tree.label(partition));
        let share = &queue.shares[partition];
        let template = queue.config.auto_create.as_ref().and_then(|policy| policy.leaf.capacities.get(label));
        match template.map(|template| template.capacity) {
            Some(Capacity::Fraction(fraction)) => fraction,
            Some(Capacity::Amounts(amounts)) => self.comparator(rm).divide(amounts, share.configured_minimum()),
            _ => 0.0,
        }
    }

    /// `GuaranteedOrZeroCapacityOverTimePolicy`: gives a managed leaf its template's capacity in each
    /// partition in which the parent has that much left.
    pub(super) fn entitle(&mut self, rm: &RmState, id: QueueId) {
        let Some(parent) = self.tree[id].parent else { return };
        for partition in self.tree.partitions() {
            let each = self.template_capacity(rm, parent, partition);
            let entitled =
                self.tree[parent].children.iter().filter(|&&sibling| self.tree[sibling].shares[partition].entitled);
            let left = self.tree[parent].shares[partition].absolute_capacity - entitled.fold(0.0, |sum, _| sum + each);
            self.tree.reshape(id).shares[partition].entitled = left + EPSILON >= each;
        }
    }

    /// Takes the capacity from a managed leaf wherever it is not entitled. Hadoop's refresh forgets
    /// to take a capacity that is given as amounts.
    pub(super) fn zero_unless_entitled(&mut self, id: QueueId, amounts_too: bool) {
        for partition in self.tree.partitions() {
            let share = &mut self.tree.reshape(id).shares[partition];
            let Some(configured) = share.configured.as_mut().filter(|_| !share.entitled) else { continue };
            match &mut configured.capacity {
                Capacity::Amounts(amounts) if amounts_too => *amounts = Resource::ZERO,
                Capacity::Amounts(_) => {}
                other => *other = Capacity::Fraction(0.0),
            }
        }
    }
}

/// The settings that `parent` gives to a child of this name.
pub(super) fn template(parent: &QueueConfig, name: &str, leaf: bool) -> Option<QueueConfig> {
    let policy = parent.auto_create.as_ref()?;
    let template = match &policy.style {
        _ if leaf => policy.named_leaves.iter().find(|named| *named.name == *name).unwrap_or(&policy.leaf),
        AutoCreateStyle::Flexible { parent } => parent.as_ref()?,
        AutoCreateStyle::Managed { .. } => return None,
    };
    let mut config = QueueConfig { name: name.into(), ..template.clone() };
    if matches!(policy.style, AutoCreateStyle::Flexible { .. }) {
        for capacity in config.capacities.values_mut().filter(|label| label.capacity == Capacity::Fraction(0.0)) {
            capacity.capacity = Capacity::Weight(1.0);
        }
    }
    Some(config)
}
