//! Guarantees and maximums without `legacy-queue-mode` (Hadoop's `ResourceCalculationDriver`).
//!
//! Each type of resource is divided on its own: amounts first, percentages of what they leave, and the rest by weight.

use super::CapacityScheduler;
use super::shares::finite;
use crate::config::{CapacityVectors, Portion};
use crate::rm_state::RmState;
use crate::{PartitionId, QueueId, Resource};

/// What a parent has of one type.
struct ParentAmounts {
    total: f64,
    guarantee: f64,
    maximum: f64,
    /// A managed parent gives a leaf all that its template says, or nothing.
    is_managed: bool,
}

impl CapacityScheduler {
    pub(super) fn divide_by_vectors(&mut self, rm: &RmState, id: QueueId, partition: PartitionId) {
        let (comparator, parent) = (self.partition_comparator(rm, partition), self.tree[id].shares[partition].clone());
        let children = self.tree[id].children.iter().filter(|_| parent.configured.is_some());
        let children: Vec<_> = children.filter_map(|&child| Some((child, self.vectors(child, partition)?))).collect();
        let mut shares = vec![(Resource::ZERO, Resource::ZERO); children.len()];
        for kind in 0..rm.config.resource_types.len() {
            let [total, guarantee, maximum] =
                [comparator.total, parent.guarantee, parent.maximum].map(|own| own[kind] as f64);
            let whole = ParentAmounts { total, guarantee, maximum, is_managed: self.is_managed_parent(id) };
            // A queue that is guaranteed no memory is guaranteed nothing.
            let inputs = children.iter().zip(&shares).map(|((_, own), (guarantee, _))| {
                (own.minimum[kind], own.maximum[kind], kind == Resource::MEMORY || guarantee.memory() > 0)
            });
            let divided = whole.divide(&inputs.collect::<Vec<_>>());
            for ((guarantee, maximum), own) in shares.iter_mut().zip(divided) {
                (guarantee[kind], maximum[kind]) = own;
            }
        }
        for ((child, _), (guarantee, maximum)) in children.into_iter().zip(shares) {
            let share = &mut self.tree.reshape(child).shares[partition];
            (share.guarantee, share.maximum) = (guarantee, maximum);
            share.absolute_capacity = finite(comparator.divide(guarantee, parent.guarantee)) * parent.absolute_capacity;
            share.absolute_maximum = finite(comparator.divide(maximum, parent.maximum)) * parent.absolute_maximum;
            share.update_utilisation(&comparator, rm.config.minimum_allocation);
        }
    }

    /// `None` for a queue without a capacity, which has no maximum either.
    fn vectors(&self, id: QueueId, partition: PartitionId) -> Option<CapacityVectors> {
        let (queue, is_managed) = (&self.tree[id], self.is_managed_leaf(id));
        let own = queue.config.vectors.get(self.tree.label(partition)).copied();
        let implied = CapacityVectors { minimum: [Portion::Weight(1.0); _], maximum: [Portion::Percent(100.0); _] };
        match own {
            Some(own) if is_managed && !queue.shares[partition].entitled => {
                Some(CapacityVectors { minimum: Default::default(), ..own })
            }
            None if queue.dynamic && !is_managed => queue.shares[partition].configured.map(|_| implied),
            own => own,
        }
    }
}

impl ParentAmounts {
    /// Each input is a child's minimum, its maximum, and whether it may have a guarantee. Returns each child's
    /// guarantee and maximum as amounts.
    fn divide(&self, inputs: &[(Portion, Portion, bool)]) -> Vec<(i64, i64)> {
        let stage_of = |portion| match portion {
            Portion::Amount(value) => (0, f64::from(value)),
            Portion::Percent(value) => (1, f64::from(value)),
            Portion::Weight(value) => (2, f64::from(value)),
        };
        let (mut shares, mut left) = (vec![(0, 0); inputs.len()], self.guarantee);
        for stage in 0..3 {
            let in_stage = || inputs.iter().enumerate().filter(|(_, input)| stage_of(input.0).0 == stage);
            let (pool, sum) = (left, in_stage().map(|(_, input)| stage_of(input.0).1).sum::<f64>());
            // Hadoop goes by way of fractions of the partition, which decides the rounding.
            let of_total = self.guarantee / self.total * (pool / self.guarantee);
            let scale = if sum > self.guarantee && !self.is_managed {
                f64::from(self.guarantee as f32 / sum as f32)
            } else {
                1.0
            };
            for (index, &(minimum, maximum, is_guaranteed)) in in_stage() {
                let wanted = match minimum {
                    _ if !is_guaranteed || self.guarantee == 0.0 => 0.0,
                    Portion::Amount(amount) => (scale * f64::from(amount)).floor(),
                    Portion::Percent(percent) => (self.total * (of_total * f64::from(percent) / 100.0)).floor(),
                    Portion::Weight(_) if sum == 0.0 => 0.0,
                    Portion::Weight(weight) => (self.total * (of_total * (f64::from(weight) / sum))).round(),
                };
                let maximum = self.ceiling(maximum);
                let granted = match wanted.min(maximum) {
                    wanted if wanted > left && self.is_managed => 0.0,
                    wanted => wanted.min(left),
                };
                left -= granted;
                shares[index] = (granted as i64, maximum as i64);
            }
        }
        shares
    }

    fn ceiling(&self, maximum: Portion) -> f64 {
        let own = match maximum {
            Portion::Amount(amount) => f64::from(amount).floor(),
            Portion::Percent(percent) => {
                (self.total * (self.maximum / self.total * f64::from(percent) / 100.0)).floor()
            }
            Portion::Weight(_) => 0.0,
        };
        if own > 0.0 { own.min(self.maximum) } else { self.maximum }
    }
}
