//! Dividing a share by weight (Hadoop's `ComputeFairShares`). Demand plays no part.

use super::queues::Queue;
use super::{Cached, FairScheduler};
use crate::config::SchedulingPolicy;
use crate::rm_state::RmState;
use crate::{QueueId, Resource};

const BISECTIONS: u32 = 25;

/// A queue's or application's weight and bounds, in one type of resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ShareInput {
    weight: f64,
    minimum: i64,
    maximum: i64,
}

impl ShareInput {
    const NONE: Self = Self { weight: 0.0, minimum: 0, maximum: 0 };

    pub fn of_app(weight: f32) -> Self {
        Self { weight: weight.into(), minimum: 0, maximum: i64::MAX }
    }

    fn fixed(self) -> Option<i64> {
        if self.maximum <= 0 { Some(0) } else { (self.weight <= 0.0).then_some(self.minimum) }
    }

    fn at(self, per_weight: f64) -> i64 {
        (self.weight * per_weight).max(self.minimum as f64).min(self.maximum as f64) as i64
    }
}

/// Each share is truncated and the search errs upward, so the shares may add up to a little more than `total`.
pub(super) fn divide(total: i64, inputs: &[ShareInput]) -> impl Iterator<Item = i64> {
    let runs: Vec<_> = inputs.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as i64)).collect();
    let per_weight = amount_per_weight(total, &runs);
    inputs.iter().map(move |input| input.fixed().unwrap_or_else(|| input.at(per_weight)))
}

/// What [`divide`] gives each of so many applications that weigh 1.
pub(super) fn equal_share(total: i64, apps: usize) -> i64 {
    let input = ShareInput::of_app(1.0);
    input.at(amount_per_weight(total, &[(input, apps as i64)]))
}

/// Searches for the amount per unit of weight at which the inputs use up `total`. Each comes with how many are like it.
fn amount_per_weight(total: i64, inputs: &[(ShareInput, i64)]) -> f64 {
    let fixed = inputs.iter().filter_map(|(input, count)| Some(input.fixed()?.saturating_mul(*count)));
    let fixed = fixed.fold(0, i64::saturating_add);
    let runs: Vec<_> = inputs.iter().filter(|(input, _)| input.fixed().is_none()).copied().collect();
    let taken_at = |per_weight| {
        runs.iter().map(|&(input, count)| input.at(per_weight).saturating_mul(count)).fold(0, i64::saturating_add)
    };
    let target = total.saturating_sub(fixed).max(0).min(taken_at(f64::INFINITY));

    let (mut low, mut high) = (0.0, 1.0);
    while taken_at(high) < target {
        high *= 2.0;
    }
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        let taken = taken_at(middle);
        *(if taken < target { &mut low } else { &mut high }) = middle;
        if taken == target {
            break;
        }
    }
    high
}

/// The types that a policy divides. Shares of the others stay as they were, which is mostly zero.
pub(super) fn divided_types(rm: &RmState, policy: SchedulingPolicy) -> std::ops::Range<usize> {
    0..if policy == SchedulingPolicy::Drf { rm.config.resource_types.len() } else { 1 }
}

impl FairScheduler {
    /// Divides `total` among those children of `parent` that take part, over their `shares`.
    pub(super) fn divide_among_children(
        &self,
        rm: &RmState,
        parent: &Queue,
        total: Resource,
        takes_part: impl Fn(&Queue) -> bool,
        shares: &mut [Resource],
    ) {
        for kind in divided_types(rm, parent.policy) {
            let input = |&child: &QueueId| match &self.queues[child] {
                queue if takes_part(queue) => ShareInput {
                    weight: queue.settings.weight.into(),
                    minimum: queue.settings.min_resources[kind],
                    maximum: queue.maximum(rm.cluster.total)[kind],
                },
                _ => ShareInput::NONE,
            };
            let inputs: Vec<_> = parent.children.iter().map(input).collect();
            shares.iter_mut().zip(divide(total[kind], &inputs)).for_each(|(share, amount)| share[kind] = amount);
        }
    }

    /// What the queue would get if every queue were busy.
    pub(super) fn steady_share(&self, rm: &RmState, queue: QueueId) -> Resource {
        match &self.newer_steady_shares {
            Some(newer) => newer.0.get_or_init(|| self.steady_shares(rm))[queue.index()],
            None => self.queues[queue].steady_share,
        }
    }

    pub(super) fn recompute_steady_shares(&mut self) {
        self.newer_steady_shares = Some(Cached::default());
    }

    /// Must precede a change after which Hadoop leaves the steady shares as they were.
    pub(super) fn store_steady_shares(&mut self, rm: &RmState) {
        if self.newer_steady_shares.is_some() {
            for id in (0..self.queues.id_count()).map(QueueId::from_index) {
                self.queues[id].steady_share = self.steady_share(rm, id);
            }
            self.newer_steady_shares = None;
        }
    }

    /// Computes every steady share, by queue id.
    fn steady_shares(&self, rm: &RmState) -> Vec<Resource> {
        let mut all = vec![Resource::ZERO; self.queues.id_count()];
        all[QueueId::ROOT.index()] = rm.cluster.total;
        for parent in self.queues.subtree(QueueId::ROOT).into_iter().map(|id| &self.queues[id]) {
            if !parent.leaf {
                let mut shares: Vec<_> = parent.children.iter().map(|&child| self.queues[child].steady_share).collect();
                self.divide_among_children(rm, parent, all[parent.id.index()], |_| true, &mut shares);
                parent.children.iter().zip(shares).for_each(|(child, share)| all[child.index()] = share);
            }
        }
        all
    }
}
