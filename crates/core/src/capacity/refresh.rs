//! `yarn rmadmin -refreshQueues`: a new configuration over a live queue tree.
//!
//! Hadoop checks some things first and others as it goes. After a refusal it refreshes again with
//! the old settings, which undoes most, but not all, of what it had done by then.

use std::sync::Arc;

use super::CapacityScheduler;
use super::auto_create::template;
use super::shares::QueuePartition;
use crate::config::{AutoCreateStyle, Capacity, CapacityConfig, ConfiguredState, QueueConfig};
use crate::java_order::{HashTable, string_hash};
use crate::per_partition::Empty;
use crate::rm_state::{Context, RmState};
use crate::{Config, Name, PartitionId, QueueId, QueueState, Refusal, Release, Resource};

/// The cluster's maximum allocation before and after.
#[derive(Clone, Copy)]
struct Maximums {
    before: Resource,
    after: Resource,
}

impl CapacityScheduler {
    pub(super) fn refresh_queues(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal> {
        let new = config.capacity().ok_or(Refusal::SchedulerChanged)?;
        let (old, before) = (self.config.clone(), cx.rm.config.maximum_allocation);
        let maximums = Maximums { before, after: config.maximum_allocation };
        let hierarchy = self.check_hierarchy(QueueId::ROOT, &new.root).and_then(|()| self.check_orphans(&new.root));
        let verdict = hierarchy.and_then(|()| {
            self.note_orphans(&new.root, "root".into());
            self.reconfigure(cx, QueueId::ROOT, &new.root, maximums)
        });
        if verdict.is_ok() {
            self.orphans.clear();
            // Hadoop reads these settings once, at start-up.
            let CapacityConfig {
                calculator, multi_node_placement, node_sorting_interval, schedule_asynchronously, ..
            } = *old;
            self.config = Arc::new(CapacityConfig {
                calculator,
                multi_node_placement,
                node_sorting_interval,
                schedule_asynchronously,
                ..new.clone()
            });
        } else if !self.orphans.is_empty() || cx.rm.config.release == Release::V3_3 {
            // Restoring the old settings would remove the orphaned queues, so Hadoop stops half-way. 3.3 always does.
            return verdict;
        } else {
            self.check_hierarchy(QueueId::ROOT, &old.root)?;
            self.reconfigure(cx, QueueId::ROOT, &old.root, Maximums { before, after: before })?;
        }
        for id in self.tree.subtree(QueueId::ROOT) {
            self.tree.reshape(id).leaf.saw_refresh = true;
        }
        self.update_shares(cx, QueueId::ROOT);
        verdict?;
        self.run_all_that_fit(cx);
        Ok(())
    }

    /// A restart reads the settings of multi-node placement, and gives each recovered attempt its queue's policy.
    pub(super) fn reread_node_placement(&mut self, rm: &mut RmState) {
        let Some(&CapacityConfig { multi_node_placement, node_sorting_interval, .. }) = rm.config.capacity() else {
            return;
        };
        self.config = Arc::new(CapacityConfig {
            multi_node_placement,
            node_sorting_interval,
            ..CapacityConfig::clone(&self.config)
        });
        for app in &mut self.apps {
            app.sorts_nodes = self.tree[app.queue].config.sorts_nodes;
        }
        rm.cluster.keep_usage_order(multi_node_placement);
        self.sort_nodes(rm);
    }

    /// Hadoop indexes a refresh's new queues before it finds out whether the rest is acceptable.
    fn note_orphans(&mut self, new: &QueueConfig, path: Name) {
        for child in &new.children {
            self.note_orphans(child, format!("{path}.{}", child.name).into());
        }
        if new.state != Some(ConfiguredState::Stopped)
            && self.tree.find(&path).is_err()
            && !self.orphans.contains(&path)
        {
            self.orphans.push(path);
        }
    }

    /// Settings that leave an orphan out would remove a running queue.
    fn check_orphans(&self, root: &QueueConfig) -> Result<(), Refusal> {
        match self.orphans.iter().find(|path| root.find(path).is_none()) {
            Some(path) => Err(Refusal::OrphanedQueue { path: path.clone() }),
            None => Ok(()),
        }
    }

    /// Only what is stopped and empty may be removed, or change its kind.
    fn check_hierarchy(&self, id: QueueId, new: &QueueConfig) -> Result<(), Refusal> {
        let queue = &self.tree[id];
        let stopped = queue.state == QueueState::Stopped || new.state == Some(ConfiguredState::Stopped);
        let changes_kind = queue.is_leaf != new.is_leaf();
        let managed = new.auto_create.as_ref().is_some_and(|policy| policy.is_managed());
        let changes_management = !queue.is_leaf && self.is_managed_parent(id) != managed;
        if changes_management || (changes_kind && (queue.app_count > 0 || (queue.is_leaf && !stopped))) {
            return Err(Refusal::QueueInUse { queue: id });
        }
        for &child in &queue.children {
            let old = &self.tree[child];
            match new.children.iter().find(|new| new.name == old.config.name) {
                Some(new) => self.check_hierarchy(child, new)?,
                None if old.app_count == 0 && (old.dynamic || old.state == QueueState::Stopped) => {}
                None if old.dynamic && template(new, &old.config.name, old.is_leaf).is_some() => {}
                None => return Err(Refusal::QueueInUse { queue: child }),
            }
        }
        Ok(())
    }

    fn check_queue(&self, rm: &RmState, id: QueueId, new: &QueueConfig, maximums: Maximums) -> Result<(), Refusal> {
        let queue = &self.tree[id];
        let old_maximum = queue.config.maximum_allocation.unwrap_or(maximums.before);
        if queue.is_leaf && new.is_leaf() && !old_maximum.fits_in(new.maximum_allocation.unwrap_or(maximums.after)) {
            return Err(Refusal::MaximumAllocationLowered { queue: id });
        }
        let parent_stopped = queue.parent.is_some_and(|parent| self.tree[parent].state != QueueState::Running);
        if parent_stopped && new.state == Some(ConfiguredState::Running) {
            return Err(Refusal::ParentStopped { queue: id });
        }
        // Hadoop compares the parent's fraction of its own parent with the leaves' fractions of it.
        let strict = AutoCreateStyle::Managed { fail_on_exceeding_parent_capacity: true };
        if new.auto_create.as_ref().is_some_and(|policy| policy.style == strict) {
            let promised: f32 = queue.children.iter().map(|&child| self.fraction_of_parent(rm, child)).sum();
            if self.fraction_of_parent(rm, id) < promised {
                return Err(Refusal::ManagedLeavesExceedParent { queue: id });
            }
        }
        Ok(())
    }

    /// Hadoop's `getCapacity`, which is zero for a weight.
    fn fraction_of_parent(&self, rm: &RmState, id: QueueId) -> f32 {
        let share = |id: QueueId| &self.tree[id].shares[PartitionId::DEFAULT];
        match (share(id).configured.map(|configured| configured.capacity), self.tree[id].parent) {
            (Some(Capacity::Fraction(fraction)), _) => fraction,
            (Some(Capacity::Amounts(_)), Some(parent)) if share(id).absolute_capacity > 0.0 => {
                self.comparator(rm).divide(share(id).guarantee, share(parent).guarantee)
            }
            _ => 0.0,
        }
    }

    fn reconfigure(
        &mut self,
        cx: &mut Context,
        id: QueueId,
        config: &QueueConfig,
        maximums: Maximums,
    ) -> Result<(), Refusal> {
        // Hadoop has taken on `fail-on-exceeding-parent-capacity` before it checks the leaves against it.
        if let Some(policy) = config.auto_create.as_ref().filter(|_| self.is_managed_parent(id))
            && let Some(current) = &mut Arc::make_mut(&mut self.tree.reshape(id).config).auto_create
        {
            current.style = policy.style.clone();
        }
        let rm = &*cx.rm;
        self.check_queue(rm, id, config, maximums)?;
        if rm.config.release == Release::V3_3 && self.is_managed_parent(id) {
            let share = &mut self.tree.reshape(id).shares[PartitionId::DEFAULT];
            share.template_base = Some(share.absolute_capacity);
        }
        self.tree.reconfigure(id, config);
        self.apply_old_weights(rm, id);
        match config.state {
            Some(ConfiguredState::Running) => self.tree.reshape(id).state = QueueState::Running,
            Some(ConfiguredState::Stopped) if self.tree[id].state == QueueState::Running => self.stop(id),
            _ => {}
        }
        let queue = self.tree.reshape(id);
        queue.leaf.current_limit = rm.cluster.total;
        queue.leaf.application_limits.0 =
            config.maximum_applications.or(self.config.global_queue_max_applications).unwrap_or(0);
        queue.leaf.users.reload_weights(rm, &queue.config);
        queue.leaf.moved.clear();
        queue.leaf.to_visit.clear();
        for app in std::mem::take(&mut queue.leaf.active) {
            self.insert_active(rm, id, app);
        }
        if rm.config.release == Release::V3_3 && self.tree[id].is_leaf {
            // With the new AM percentage, though still with the old guarantee.
            self.tree.reshape(id).leaf.application_limits = self.application_limits(rm, id);
            self.activate_apps(cx, id);
        }
        self.reconfigure_children(cx, id, config, maximums)?;
        if self.is_managed_parent(id) {
            self.reassign_entitlements(cx.rm, id);
        }
        Ok(())
    }

    /// `setupQueueConfigs` works out absolute capacities before the new weights are normalised,
    /// and takes amounts for zero.
    fn apply_old_weights(&mut self, rm: &RmState, id: QueueId) {
        let Some(parent) = self.tree[id].parent else { return };
        for partition in self.tree.partitions() {
            let QueuePartition { absolute_capacity, absolute_maximum, .. } = self.tree[parent].shares[partition];
            if let Some(configured) = self.tree[id].shares[partition].configured {
                let comparator = self.partition_comparator(rm, partition);
                let share = &mut self.tree.reshape(id).shares[partition];
                share.absolute_capacity = share.fraction() * absolute_capacity;
                share.absolute_maximum = configured.maximum_fraction * absolute_maximum;
                share.update_utilisation(&comparator, rm.config.minimum_allocation);
            }
        }
    }

    fn reconfigure_children(
        &mut self,
        cx: &mut Context,
        id: QueueId,
        config: &QueueConfig,
        maximums: Maximums,
    ) -> Result<(), Refusal> {
        let (path, existing) = (self.tree[id].path.clone(), self.tree[id].children.clone());
        let mut removed = Vec::new();
        for &child in &existing {
            let old = &self.tree[child];
            if config.children.iter().all(|new| new.name != old.config.name) {
                match template(config, &old.config.name, old.is_leaf).filter(|_| old.dynamic) {
                    Some(settings) => self.reconfigure(cx, child, &settings, maximums)?,
                    None => removed.push(child),
                }
            }
        }
        let (mut listed, mut added): (Vec<_>, Vec<_>) = (config.children.iter().collect(), Vec::new());
        HashTable::holding(listed.len()).sort(&mut listed, |child| string_hash(&format!("{path}.{}", child.name)));
        for new in listed {
            match existing.iter().find(|&&child| self.tree[child].config.name == new.name) {
                Some(&child) => {
                    self.tree.reshape(child).dynamic = false;
                    self.reconfigure(cx, child, new, maximums)?;
                }
                None => added.push(new),
            }
        }
        removed.iter().for_each(|&child| self.tree.forget(child));
        for new in added {
            self.tree.add(Some(id), new);
        }

        let mut children = std::mem::take(&mut self.tree.reshape(id).children);
        // The children pass through a hash map, which from now on breaks ties among them.
        if !self.is_managed_parent(id) {
            HashTable::holding(children.len()).sort(&mut children, |&child| string_hash(&self.tree[child].path));
        }
        children.retain(|child| !removed.contains(child));
        self.tree.reshape(id).children = children;
        Ok(())
    }

    fn stop(&mut self, top: QueueId) {
        for id in self.tree.subtree(top) {
            let queue = self.tree.reshape(id);
            queue.state = if queue.app_count > 0 { QueueState::Draining } else { QueueState::Stopped };
        }
    }

    /// A refresh takes every managed leaf's capacity away, and gives it back to those with the
    /// oldest applications.
    fn reassign_entitlements(&mut self, rm: &RmState, parent: QueueId) {
        let (children, mut by_age) = (self.tree[parent].children.clone(), Vec::new());
        for &child in &children {
            for partition in self.tree.partitions() {
                self.tree.reshape(child).shares[partition].entitled = false;
            }
            let leaf = &self.tree[child].leaf;
            let oldest = leaf.active.iter().chain(leaf.pending.apps()).map(|&app| rm.apps[app].sequence).min();
            by_age.extend(oldest.map(|oldest| (oldest, child)));
        }
        by_age.sort_by_cached_key(|&(oldest, _)| oldest);
        // At this point in Hadoop's refresh, a parent with amounts has a capacity of zero to give.
        if !self.tree[parent].has_absolute_capacity {
            by_age.into_iter().for_each(|(_, child)| self.entitle(rm, child));
        }
        for child in children {
            self.zero_unless_entitled(child, false);
            self.apply_wrong_label_maximum(parent, child);
            self.apply_old_weights(rm, child);
            // `mergeCapacities` takes effect at once, which shows if the refresh then fails.
            for partition in self.tree.partitions() {
                let total = self.partition_comparator(rm, partition).total;
                let share = &mut self.tree.reshape(child).shares[partition];
                if share.entitled && share.configured.is_some() {
                    share.guarantee = total.scale(share.absolute_capacity.into());
                    share.maximum = total.scale(share.absolute_maximum.into());
                }
            }
        }
    }

    /// `AbstractCSQueue.setMaxCapacity` ignores its label. So a managed leaf that gets no capacity
    /// back is left, in the default partition, with the template's maximum for its parent's last label.
    fn apply_wrong_label_maximum(&mut self, parent: QueueId, leaf: QueueId) {
        let config = self.tree[parent].config.clone();
        let touched =
            self.tree.partitions().filter(|&partition| self.tree[parent].shares[partition] != *QueuePartition::EMPTY);
        let mut labels: Vec<_> = touched.map(|partition| self.tree.label(partition).to_string()).collect();
        HashTable::holding(labels.len()).sort(&mut labels, |label| string_hash(label));
        let (Some(policy), Some(last)) = (&config.auto_create, labels.last()) else { return };
        let share = &mut self.tree.reshape(leaf).shares[PartitionId::DEFAULT];
        if let Some(configured) = share.configured.as_mut().filter(|_| !share.entitled) {
            configured.maximum_fraction =
                policy.leaf.capacities.get(last.as_str()).map_or(0.0, |label| label.maximum_fraction);
        }
    }
}
