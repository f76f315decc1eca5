//! Divides one parent's ideal share among its children (`computeFixpointAllocation`).

use std::cmp::Ordering;

use super::temp_queues::TempQueue;
use crate::behaviour::IdealShares;
use crate::capacity::ResourceComparator;
use crate::java_order::Heap;
use crate::{Calculator, Config, QueueId, Release, Resource};

/// How a selector has ideal shares computed.
#[derive(Clone, Copy, Default)]
pub(super) struct IdealShareOptions {
    /// Asks that already hold a reservation still count as demand.
    pub count_reserved_demand: bool,
    /// A leaf may be raised above both its guarantee and its present use.
    pub beyond_guarantee: bool,
}

/// Hadoop's `AbstractPreemptableResourceCalculator`, for one set of siblings.
pub(super) struct IdealShareCalculator<'a> {
    options: IdealShareOptions,
    /// Whether maximums bind, and queues without a guarantee share what is left (YARN-1957).
    bounded: bool,
    release: Release,
    /// The parent's ideal share, which is also what dominant shares are measured against.
    whole: ResourceComparator,
    unassigned: Resource,
    /// Queues in the order in which they were found underserved, with repeats.
    underserved: &'a mut Vec<QueueId>,
}

impl<'a> IdealShareCalculator<'a> {
    pub fn new(
        whole: ResourceComparator,
        options: IdealShareOptions,
        config: &Config,
        underserved: &'a mut Vec<QueueId>,
    ) -> Self {
        let (bounded, release) = (config.behaviour.ideal_shares == IdealShares::Bounded, config.release);
        Self { options, bounded, release, whole, unassigned: whole.total, underserved }
    }

    /// Sets each sibling's `ideal`. A queue without a guarantee keeps the one that it has unless
    /// the others leave something over.
    pub fn divide(mut self, siblings: &mut [TempQueue]) {
        let any_unguaranteed = self.fill(siblings, true);
        if self.bounded && any_unguaranteed && self.whole.positive(self.unassigned) {
            self.fill(siblings, false);
        }
    }

    /// Among the siblings with a guarantee, or those without: each starts with its use, up to its guarantee, and the
    /// rest is offered to the least served until nobody accepts more. Returns whether any sibling was left out.
    fn fill(&mut self, siblings: &mut [TempQueue], guaranteed: bool) -> bool {
        let counted_types = if self.whole.calculator == Calculator::Memory { 1 } else { Resource::MAX_TYPES };
        let (mut underserved, mut left_out) =
            (UnderservedQueues { counted_types, ..UnderservedQueues::default() }, false);
        for (at, queue) in siblings.iter_mut().enumerate() {
            if self.whole.positive(queue.guarantee) != guaranteed {
                left_out = true;
                continue;
            }
            queue.ideal = if self.whole.greater(queue.used, queue.guarantee) {
                queue.used.componentwise_min(queue.guarantee) + queue.untouchable
            } else {
                queue.used
            };
            self.unassigned -= queue.ideal;
            if self.whole.less(queue.ideal, queue.used + queue.demand) {
                underserved.push(self.demand_of(at, queue), queue);
            }
        }
        let (mut turn, mut after_first_offer) = (Vec::new(), None);
        while !underserved.heap.is_empty() && self.whole.positive(self.unassigned) {
            let weights = underserved.weights(siblings, guaranteed, self.release);
            self.take_least_served(&mut underserved, siblings, &mut turn);
            let to_offer = self.unassigned;
            for at in turn.drain(..) {
                if !self.whole.calculator.any_positive(self.unassigned) {
                    break;
                }
                let queue = &mut siblings[at];
                let offer = weights.portion(self.whole.calculator, to_offer, queue).componentwise_min(self.unassigned);
                let accepted = self.acceptable(queue, offer);
                queue.ideal += accepted;
                after_first_offer.get_or_insert(self.unassigned - accepted);
                self.unassigned = self.unassigned.saturating_sub(accepted);
                if self.whole.positive(accepted) {
                    underserved.push(self.demand_of(at, queue), queue);
                }
            }
        }
        // Hadoop loses track of all later offers, so queues without a guarantee are promised
        // resources that are already taken, and the ideal shares can add up to more than the whole.
        self.unassigned = after_first_offer.unwrap_or(self.unassigned);
        self.underserved.extend(std::iter::from_fn(|| underserved.pop(siblings)).map(|demand| siblings[demand.at].id));
        left_out
    }

    /// Moves the least served queue, and all that tie with it, into `turn`.
    fn take_least_served(
        &mut self,
        underserved: &mut UnderservedQueues,
        siblings: &[TempQueue],
        turn: &mut Vec<usize>,
    ) {
        while let Some(demand) = underserved.pop(siblings) {
            turn.push(demand.at);
            self.underserved.push(siblings[demand.at].id);
            if let Some(next) = underserved.heap.iter().next().filter(|next| demand.precedence(next).is_lt()) {
                self.underserved.push(siblings[next.at].id);
                return;
            }
        }
    }

    /// `TempQueuePerPartition.offer`: how much of an offer the queue takes.
    fn acceptable(&self, queue: &TempQueue, offer: Resource) -> Resource {
        let whole = self.whole;
        let demand = if self.options.count_reserved_demand { queue.demand } else { queue.unreserved_demand };
        let mut accepted = whole.min(offer, queue.used + demand - queue.ideal);
        if self.bounded {
            accepted = accepted.componentwise_min(queue.maximum.saturating_sub(queue.ideal));
        }
        if !self.options.beyond_guarantee && queue.children.is_empty() {
            let room = whole.max(queue.used, queue.guarantee) - queue.ideal;
            accepted = whole.min(accepted, whole.max(room, Resource::ZERO));
        }
        accepted.componentwise_max(Resource::ZERO).componentwise_min(offer)
    }

    fn demand_of(&self, at: usize, queue: &TempQueue) -> QueueDemand {
        let served = if self.whole.positive(queue.guarantee) {
            self.whole.divide(queue.ideal, queue.guarantee)
        } else {
            f32::MAX
        };
        QueueDemand { at, served, priority: queue.priority }
    }
}

/// A sibling that wants more.
#[derive(Clone, Copy)]
struct QueueDemand {
    at: usize,
    /// Its ideal share so far, over its guarantee. NaN when the parent has nothing.
    served: f32,
    priority: i32,
}

impl QueueDemand {
    /// `TQComparator`: the least served first. Priority decides between queues on the same side of their guarantees.
    fn precedence(&self, other: &Self) -> Ordering {
        let (a, b) = (self.served, other.served);
        let same_side = (a < 1.0 && b < 1.0) || (a >= 1.0 && b >= 1.0);
        if same_side && self.priority != other.priority {
            other.priority.cmp(&self.priority)
        } else {
            a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
        }
    }
}

/// The siblings that want more, least served first. The running sums save a pass over all of them for each offer.
#[derive(Default)]
struct UnderservedQueues {
    heap: Heap<QueueDemand>,
    /// How many resource types the sums cover.
    counted_types: usize,
    guarantees: Resource,
    /// How many have a capacity above zero.
    with_capacity: i64,
    /// For each type, how many of those have a guarantee that was truncated to nothing.
    truncated: Resource,
}

impl UnderservedQueues {
    fn push(&mut self, demand: QueueDemand, queue: &TempQueue) {
        self.heap.push(demand, QueueDemand::precedence);
        self.count(queue, 1);
    }

    fn pop(&mut self, siblings: &[TempQueue]) -> Option<QueueDemand> {
        let demand = self.heap.pop(QueueDemand::precedence)?;
        self.count(&siblings[demand.at], -1);
        Some(demand)
    }

    fn count(&mut self, queue: &TempQueue, sign: i64) {
        let has_capacity = queue.capacity != 0.0;
        self.with_capacity += if has_capacity { sign } else { 0 };
        for kind in 0..self.counted_types {
            self.guarantees[kind] += queue.guarantee[kind] * sign;
            self.truncated[kind] += if has_capacity && queue.guarantee[kind] == 0 { sign } else { 0 };
        }
    }

    fn weights(&self, siblings: &[TempQueue], guaranteed: bool, release: Release) -> Weights {
        Weights(std::array::from_fn(|kind| {
            let guarantees = self.guarantees[kind];
            if guaranteed && release == Release::V3_3 {
                Weighting::ByGuarantee(guarantees.max(1))
            } else if !guaranteed || guarantees == 0 || self.with_capacity == 0 {
                Weighting::Even(self.heap.iter().len())
            } else if self.truncated[kind] > 0 {
                Weighting::ByCapacity(self.heap.iter().map(|demand| siblings[demand.at].capacity).sum())
            } else {
                Weighting::ByGuarantee(guarantees)
            }
        }))
    }
}

/// What one turn's offers are proportional to, for each resource type.
struct Weights([Weighting; Resource::MAX_TYPES]);

/// Each variant holds its sum over the underserved siblings.
#[derive(Clone, Copy)]
enum Weighting {
    ByGuarantee(i64),
    /// Keeps a queue whose guarantee truncates to zero from being offered nothing (YARN-11073).
    ByCapacity(f32),
    Even(usize),
}

impl Weights {
    fn portion(&self, calculator: Calculator, amount: Resource, queue: &TempQueue) -> Resource {
        let exact = |kind: usize| {
            let weight = match self.0[kind] {
                Weighting::ByGuarantee(sum) => queue.guarantee[kind] as f32 / sum as f32,
                Weighting::ByCapacity(sum) => queue.capacity / sum,
                Weighting::Even(count) => 1.0 / count as f32,
            };
            amount[kind] as f64 * f64::from(weight)
        };
        match calculator {
            Calculator::Memory => {
                let memory = (exact(Resource::MEMORY) + 0.5) as i64;
                Resource::new(memory, (memory > 0).into())
            }
            // Unlike `Calculator::scale_up`, this does not narrow to `f32` first.
            Calculator::Dominant => Resource(std::array::from_fn(|kind| exact(kind).ceil() as i64)),
        }
    }
}
