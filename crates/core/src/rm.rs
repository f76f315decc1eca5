//! The ResourceManager.
#![allow(unused_variables, dead_code)]

use std::sync::Arc;

use crate::*;

#[derive(Clone, Debug, PartialEq)]
pub struct ResourceManager {
    config: Arc<Config>,
}

/// A sum that differs from its parts: a fault in this crate.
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

impl ResourceManager {
    pub fn new(config: Arc<Config>) -> Self {
        Self { config }
    }
    /// `now` must never go back.
    pub fn handle(&mut self, now: Millis, input: &Input, journal: &mut Journal) -> Reply {
        unimplemented!()
    }
    /// The threads that the caller must tick, each first after one interval. A refresh may change them.
    pub fn timers(&self) -> Vec<(Timer, Millis)> {
        unimplemented!()
    }
    /// When the caller must next send [`Timer::Deadline`].
    pub fn next_deadline(&self) -> Option<Millis> {
        unimplemented!()
    }
    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }
    /// How requests are fitted to nodes. The FairScheduler counts every type.
    pub fn calculator(&self) -> Calculator {
        unimplemented!()
    }
    pub fn partition_total(&self, partition: PartitionId) -> Resource {
        unimplemented!()
    }
    /// `None` before it registers and after it is lost.
    pub fn node(&self, node: NodeId) -> Option<&Node> {
        unimplemented!()
    }
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        std::iter::empty()
    }
    /// `None` before it is submitted.
    pub fn app(&self, app: AppId) -> Option<&App> {
        unimplemented!()
    }
    pub fn apps(&self) -> impl Iterator<Item = &App> {
        std::iter::empty()
    }
    /// A live container.
    pub fn container(&self, container: ContainerId) -> Option<&Container> {
        unimplemented!()
    }
    /// The present queues, each parent before its children. Ids of removed queues stay valid for `queue`.
    pub fn queues(&self) -> Vec<QueueId> {
        unimplemented!()
    }
    pub fn queue(&self, queue: QueueId, partition: PartitionId) -> QueueView {
        unimplemented!()
    }
    /// Applies the scheduler's own rules to the application's first outstanding ask, changing nothing.
    /// `None` if it waits for nothing.
    pub fn diagnose(&self, app: AppId) -> Option<Diagnosis> {
        unimplemented!()
    }
    /// Recounts every sum from the containers and asks.
    pub fn audit(&self) -> Result<(), Imbalance> {
        unimplemented!()
    }
}
