//! Queue use and demand over time, thinned as the run grows.

use yarnscope_core::{Millis, PartitionId, QueueId};
use yarnscope_explain::describe::Describer;
use yarnscope_view::QueueSeries;

const MAX_SAMPLES: usize = 600;
const MAX_QUEUES: usize = 12;

#[derive(PartialEq)]
struct Reading {
    queue: QueueId,
    used: i64,
    pending: i64,
}

pub(crate) struct Series {
    resource: usize,
    /// Whether every step is read, so that a sample shows the end of its interval.
    exact: bool,
    gap: Millis,
    samples: Vec<(Millis, Vec<Reading>)>,
    pub largest_total: i64,
}

impl Series {
    pub fn new(resource: usize, exact: bool) -> Self {
        Self { resource, exact, gap: if exact { 1 } else { 1000 }, samples: Vec::new(), largest_total: 0 }
    }

    pub fn sample(&mut self, describer: Describer, force: bool) {
        let now = describer.sim.now();
        let total =
            describer.partitions().map(|partition| describer.rm.partition_total(partition)[self.resource]).sum();
        self.largest_total = self.largest_total.max(total);
        let within = |gap| self.samples.last().is_some_and(|(time, _)| now < time.saturating_add(gap));
        let replaces = within(if force { 1 } else { self.gap });
        if replaces && !self.exact && !force {
            return;
        }
        let read = |queue| Reading {
            queue,
            used: describer.across_partitions(queue, |view| view.used)[self.resource],
            pending: describer.across_partitions(queue, |view| view.pending)[self.resource],
        };
        let readings: Vec<_> = charted(describer).into_iter().map(read).collect();
        match self.samples.last_mut() {
            Some((_, last)) if replaces => *last = readings,
            Some((_, last)) if *last == readings && !force && self.exact => {}
            _ => self.samples.push((now, readings)),
        }
        if self.samples.len() > MAX_SAMPLES {
            self.gap = (self.gap * 2).max(now / (MAX_SAMPLES as u64 / 2));
            self.samples.dedup_by(|later, kept| {
                let merged = later.0 < kept.0 + self.gap;
                if merged {
                    std::mem::swap(&mut later.1, &mut kept.1);
                }
                merged
            });
        }
    }

    pub fn times(&self) -> Vec<Millis> {
        self.samples.iter().map(|(time, _)| *time).collect()
    }

    pub fn by_queue(&self, describer: Describer) -> Vec<QueueSeries> {
        let series = |queue: QueueId| {
            let readings = self.samples.iter().map(|(_, all)| all.iter().find(|reading| reading.queue == queue));
            let (used, pending) = readings.map(|found| found.map_or((0, 0), |at| (at.used, at.pending))).unzip();
            QueueSeries { queue: queue.0, path: describer.path(queue).to_string(), used, pending }
        };
        charted(describer).into_iter().map(series).collect()
    }
}

/// The finest level of the tree that has few enough queues to chart.
fn charted(describer: Describer) -> Vec<QueueId> {
    let views: Vec<_> =
        describer.rm.queues().into_iter().map(|id| describer.rm.queue(id, PartitionId::DEFAULT)).collect();
    let leaves: Vec<_> = views.iter().filter(|view| view.leaf).map(|view| view.id).collect();
    let top: Vec<_> = views.iter().filter(|view| view.parent == Some(QueueId::ROOT)).map(|view| view.id).collect();
    match (leaves.len(), top.len()) {
        (..=MAX_QUEUES, _) => leaves,
        (_, count) if count <= 4 * MAX_QUEUES => top,
        _ => vec![QueueId::ROOT],
    }
}
