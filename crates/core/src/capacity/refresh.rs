//! `yarn rmadmin -refreshQueues`: a new configuration over a live queue tree.

use std::sync::Arc;

use super::CapacityScheduler;
use super::auto_create::template;
use super::leaf::fifo_order;
use crate::books::{Books, Context};
use crate::config::{CapacityConfig, ConfiguredState, QueueConfig};
use crate::java_order::{HashTable, string_hash};
use crate::{Config, QueueId, QueueState, Refusal};

impl CapacityScheduler {
    pub(super) fn refresh_queues(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal> {
        let new = config.capacity().ok_or(Refusal::SchedulerChanged)?;
        let verdict = self.check_refresh(&cx.books.config, config, QueueId::ROOT, &new.root);
        if verdict.is_ok() {
            // These are read once, at start-up.
            let CapacityConfig {
                calculator, multi_node_placement, node_sorting_interval, schedule_asynchronously, ..
            } = *self.config;
            self.config = Arc::new(CapacityConfig {
                calculator,
                multi_node_placement,
                node_sorting_interval,
                schedule_asynchronously,
                ..new.clone()
            });
        }
        // Hadoop recovers from a refusal by refreshing with the old settings.
        let adopted = self.config.clone();
        self.reconfigure(cx.books, QueueId::ROOT, &adopted.root);
        self.compute_shares(cx.books, QueueId::ROOT);
        for parent in self.tree.subtree(QueueId::ROOT) {
            if self.is_managed_parent(parent) {
                self.entitle_afresh(cx.books, parent);
            }
        }
        self.update_shares(cx, QueueId::ROOT);
        verdict?;
        self.run_all_that_fit(cx);
        Ok(())
    }

    fn check_refresh(&self, before: &Config, after: &Config, id: QueueId, new: &QueueConfig) -> Result<(), Refusal> {
        let queue = &self.tree[id];
        let becomes_parent = queue.is_leaf && !new.is_leaf();
        let stopped = queue.state == QueueState::Stopped || new.state == Some(ConfiguredState::Stopped);
        let kept_managed =
            self.is_managed_parent(id) == new.auto_create.as_ref().is_some_and(|policy| policy.is_managed());
        if (becomes_parent && !stopped)
            || (queue.is_leaf != new.is_leaf() && queue.app_count > 0)
            || !(kept_managed || queue.is_leaf)
        {
            return Err(Refusal::QueueInUse { queue: id });
        }
        let old_maximum = queue.config.maximum_allocation.unwrap_or(before.maximum_allocation);
        if queue.is_leaf
            && new.is_leaf()
            && !old_maximum.fits_in(new.maximum_allocation.unwrap_or(after.maximum_allocation))
        {
            return Err(Refusal::MaximumAllocationLowered { queue: id });
        }
        let runs = new.state.map_or(queue.state == QueueState::Running, |state| state == ConfiguredState::Running);
        for &child in &queue.children {
            let old = &self.tree[child];
            match new.children.iter().find(|new| new.name == old.config.name) {
                Some(new) if !runs && new.state == Some(ConfiguredState::Running) => {
                    return Err(Refusal::ParentStopped { queue: child });
                }
                Some(new) => self.check_refresh(before, after, child, new)?,
                None if old.app_count == 0 && (old.dynamic || old.state == QueueState::Stopped) => {}
                None if old.dynamic && template(new, &old.config.name, old.is_leaf).is_some() => {}
                None => return Err(Refusal::QueueInUse { queue: child }),
            }
        }
        Ok(())
    }

    fn reconfigure(&mut self, books: &Books, id: QueueId, config: &QueueConfig) {
        self.tree.reconfigure(id, config);
        match config.state {
            Some(ConfiguredState::Running) => self.tree[id].state = QueueState::Running,
            Some(ConfiguredState::Stopped) if self.tree[id].state == QueueState::Running => self.stop(id),
            _ => {}
        }
        let queue = &mut self.tree[id];
        queue.leaf.users.reload_weights(books, &queue.config);
        queue.leaf.moved.clear();
        for app in std::mem::take(&mut queue.leaf.active) {
            self.insert_active(books, id, app);
        }
        self.reconfigure_children(books, id, config);
    }

    fn reconfigure_children(&mut self, books: &Books, id: QueueId, config: &QueueConfig) {
        let existing = self.tree[id].children.clone();
        let mut listed: Vec<_> = config.children.iter().collect();
        let path = self.tree[id].path.clone();
        HashTable::holding(listed.len()).sort(&mut listed, |child| string_hash(&format!("{path}.{}", child.name)));
        for new in listed {
            match existing.iter().find(|&&child| self.tree[child].config.name == new.name) {
                Some(&child) => {
                    self.tree[child].dynamic = false;
                    self.reconfigure(books, child, new);
                }
                None => drop(self.tree.add(Some(id), new)),
            }
        }

        let mut children = std::mem::take(&mut self.tree[id].children);
        // The children pass through a hash map, which from now on breaks ties among them.
        if !self.is_managed_parent(id) {
            HashTable::holding(children.len()).sort(&mut children, |&child| string_hash(&self.tree[child].path));
        }
        children.retain(|&child| {
            let old = &self.tree[child];
            if config.children.iter().any(|new| new.name == old.config.name) {
                return true;
            }
            let settings = template(config, &old.config.name, old.is_leaf).filter(|_| old.dynamic);
            match &settings {
                Some(settings) => self.reconfigure(books, child, settings),
                None => self.tree.forget(child),
            }
            settings.is_some()
        });
        self.tree[id].children = children;
    }

    fn stop(&mut self, top: QueueId) {
        for id in self.tree.subtree(top) {
            let queue = &mut self.tree[id];
            queue.state = if queue.app_count > 0 { QueueState::Draining } else { QueueState::Stopped };
        }
    }

    /// A refresh takes every managed leaf's capacity away, and gives it back to those with the
    /// oldest applications.
    fn entitle_afresh(&mut self, books: &Books, parent: QueueId) {
        let mut apps = Vec::new();
        for child in self.tree[parent].children.clone() {
            self.entitle(books, child, false);
            let leaf = &self.tree[child].leaf;
            apps.extend(leaf.active.iter().chain(&leaf.pending).copied().min_by(|&a, &b| fifo_order(books, a, b)));
        }
        apps.sort_by_key(|&app| books.apps[app].sequence);
        for app in apps {
            let child = self.entrants[app.index()].queue;
            let config = self.tree[child].config.clone();
            self.tree.reconfigure(child, &config);
            self.entitle(books, child, true);
        }
    }
}
