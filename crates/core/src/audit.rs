//! Recounts the ResourceManager's sums from its containers and asks.

use crate::app::Usage;
use crate::per_partition::Empty;
use crate::{AppId, NodeId, PartitionId, QueueId, Resource, ResourceManager};

/// A sum that differs from its parts, which is a bug in this crate.
#[derive(Clone, Debug, PartialEq)]
pub struct Imbalance {
    pub account: Account,
    pub recorded: Resource,
    pub counted: Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Account {
    Node(NodeId),
    App(AppId),
    QueueUsed(QueueId),
    QueueReserved(QueueId),
    QueuePending(QueueId),
    Partition(PartitionId),
}

fn balance(account: Account, recorded: Resource, counted: Resource) -> Result<(), Box<Imbalance>> {
    if (recorded - counted).is_zero() { Ok(()) } else { Err(Box::new(Imbalance { account, recorded, counted })) }
}

fn entry(sums: &mut Vec<Usage>, index: usize) -> &mut Usage {
    if sums.len() <= index {
        sums.resize(index + 1, *Usage::EMPTY);
    }
    &mut sums[index]
}

impl ResourceManager {
    /// Recounts every sum from the containers and asks.
    pub fn audit(&self) -> Result<(), Box<Imbalance>> {
        for node in self.nodes() {
            balance(Account::Node(node.id), node.allocated, node.containers.iter().map(|held| held.info.size).sum())?;
        }
        (0..self.config().partitions.len()).try_for_each(|index| self.audit_partition(PartitionId::from_index(index)))
    }

    fn audit_partition(&self, partition: PartitionId) -> Result<(), Box<Imbalance>> {
        let (mut apps, mut queues, mut total) = (Vec::new(), Vec::new(), Resource::ZERO);
        for node in self.nodes().filter(|node| node.partition == partition) {
            total += node.capacity;
            for held in node.containers.iter() {
                if !held.state.is_final() {
                    entry(&mut apps, held.info.id.app().index()).used += held.info.size;
                }
                if held.charged_to_queue {
                    entry(&mut queues, held.owner.queue.index()).used += held.info.size;
                }
            }
            if let Some(reservation) = &node.reservation {
                entry(&mut apps, reservation.info.id.app().index()).reserved += reservation.info.size;
                entry(&mut queues, reservation.owner.queue.index()).reserved += reservation.info.size;
            }
        }
        balance(Account::Partition(partition), self.partition_total(partition), total)?;

        for app in self.apps() {
            let mut counted = apps.get(app.id.index()).copied().unwrap_or(*Usage::EMPTY);
            let mut recorded = *Usage::EMPTY;
            if let Some(attempt) = &app.attempt {
                let asks = attempt.outstanding().filter(|ask| ask.partition == partition);
                counted.pending = asks.map(|ask| ask.size * ask.count).sum();
                entry(&mut queues, attempt.owner.queue.index()).pending += counted.pending;
                recorded = attempt.usage[partition];
            }
            balance(Account::App(app.id), recorded.used, counted.used)?;
            balance(Account::App(app.id), recorded.reserved, counted.reserved)?;
            balance(Account::App(app.id), recorded.pending, counted.pending)?;
        }

        for id in self.queues().into_iter().rev() {
            let (queue, counted) = (self.queue(id, partition), *entry(&mut queues, id.index()));
            balance(Account::QueueUsed(id), queue.used, counted.used)?;
            balance(Account::QueueReserved(id), queue.reserved, counted.reserved)?;
            balance(Account::QueuePending(id), queue.pending, counted.pending)?;
            if let Some(parent) = queue.parent {
                let parent = entry(&mut queues, parent.index());
                parent.used += counted.used;
                parent.reserved += counted.reserved;
                parent.pending += counted.pending;
            }
        }
        Ok(())
    }
}
