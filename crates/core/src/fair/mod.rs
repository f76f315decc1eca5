//! The FairScheduler.
#![allow(unused_variables)]

use crate::asks::DemandChange;
use crate::books::{Books, Context};
use crate::config::FairConfig;
use crate::scheduler::{Placement, RequestPolicy, Scheduler};
use crate::*;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FairScheduler {}

impl FairScheduler {
    pub fn new(books: &Books, config: &FairConfig) -> Self {
        Self {}
    }
}

impl Scheduler for FairScheduler {
    fn calculator(&self) -> Calculator {
        unimplemented!()
    }
    fn normalise(&self, books: &Books, size: Resource, maximum: Resource) -> Resource {
        unimplemented!()
    }
    fn request_policy(&self, books: &Books, queue: QueueId) -> RequestPolicy {
        unimplemented!()
    }
    fn may_use(&self, queue: QueueId, partition: PartitionId) -> bool {
        unimplemented!()
    }
    fn place(&self, books: &Books, submission: &Submission) -> Result<Placement, Refusal> {
        unimplemented!()
    }
    fn add_app(&mut self, cx: &mut Context, app: AppId, placement: &Placement) -> Result<QueueId, Refusal> {
        unimplemented!()
    }
    fn add_attempt(&mut self, cx: &mut Context, app: AppId) {
        unimplemented!()
    }
    fn remove_attempt(&mut self, cx: &mut Context, app: AppId) {
        unimplemented!()
    }
    fn remove_app(&mut self, cx: &mut Context, app: AppId) {
        unimplemented!()
    }
    fn demand_changed(&mut self, books: &Books, app: AppId, change: DemandChange) {
        unimplemented!()
    }
    fn credit(&mut self, cx: &mut Context, container: &Container, partition: PartitionId) {
        unimplemented!()
    }
    fn reservation_dropped(&mut self, cx: &mut Context, reservation: &Container, partition: PartitionId) {
        unimplemented!()
    }
    fn headroom(&mut self, books: &Books, app: AppId) -> Resource {
        unimplemented!()
    }
    fn cluster_resized(&mut self, cx: &mut Context, node: NodeId) {
        unimplemented!()
    }
    fn schedule(&mut self, cx: &mut Context, node: NodeId) {
        unimplemented!()
    }
    fn timers(&self, config: &Config) -> Vec<(Timer, Millis)> {
        unimplemented!()
    }
    fn tick(&mut self, cx: &mut Context, timer: Timer) {
        unimplemented!()
    }
    fn refresh(&mut self, cx: &mut Context, config: &Config) -> Result<(), Refusal> {
        unimplemented!()
    }
    fn queues(&self) -> Vec<QueueId> {
        unimplemented!()
    }
    fn queue(&self, books: &Books, queue: QueueId, partition: PartitionId) -> QueueView {
        unimplemented!()
    }
    fn diagnose(&self, books: &Books, app: AppId, ask: Outstanding) -> Vec<Check> {
        unimplemented!()
    }
}
