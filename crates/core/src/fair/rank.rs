//! Who is served first: the comparators of the `fair`, `drf` and `fifo` policies, as sort keys.

use std::cmp::Ordering;

use yarnscope_pack::Pack;

use crate::Resource;
use crate::config::SchedulingPolicy;
use crate::rm_state::RmState;

/// Hadoop's `Schedulable`: what a policy sees of a queue or application.
pub(super) struct Schedulable {
    pub used: Resource,
    pub demand: Resource,
    pub minimum: Resource,
    pub weight: f32,
}

/// A sort key: the least is served first. Start time and name break ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pack)]
pub(super) struct Rank {
    without_demand: bool,
    has_minimum: bool,
    ratios: [Ratio; Resource::MAX_TYPES],
}

/// Sorts NaN, which here is always 0/0, as zero.
#[derive(Clone, Copy, Debug, Default, Pack)]
struct Ratio(f64);

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let number = |ratio: &Self| if ratio.0.is_nan() { 0.0 } else { ratio.0 };
        number(self).partial_cmp(&number(other)).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ratio {}

impl Schedulable {
    pub fn rank(&self, rm: &RmState, policy: SchedulingPolicy) -> Rank {
        match policy {
            SchedulingPolicy::Fifo => Rank::default(),
            SchedulingPolicy::Fair => self.by_memory(),
            SchedulingPolicy::Drf => self.by_dominant_share(rm.cluster.total, rm.config.resource_types.len()),
        }
    }

    fn by_memory(&self) -> Rank {
        let (used, weight) = (self.used.memory() as f64, f64::from(self.weight));
        let minimum = self.minimum.memory().min(self.demand.memory());
        let has_minimum = self.used.memory() >= minimum;
        let of_minimum = if has_minimum { 0.0 } else { used / minimum as f64 };
        // Those without a positive weight follow all others.
        let (class, per_weight) = if weight > 0.0 { (-1.0, used / weight) } else { (-weight, used) };
        let mut rank = Rank { without_demand: self.demand.memory() == 0, has_minimum, ..Rank::default() };
        rank.ratios[..3].copy_from_slice(&[of_minimum, class, per_weight].map(Ratio));
        rank
    }

    fn by_dominant_share(&self, cluster: Resource, types: usize) -> Rank {
        // Hadoop has one comparator in `double` for two types, and one in `float` for more.
        let quotient = |a: f64, b: f64| if types == 2 { a / b } else { (a as f32 / b as f32).into() };
        let of = |whole: Resource, kind: usize| quotient(self.used[kind] as f64, whole[kind] as f64);
        let mut kinds: [usize; Resource::MAX_TYPES] = std::array::from_fn(|kind| kind);
        let kinds = &mut kinds[..types];
        kinds.sort_by_key(|&kind| (cluster[kind] == 0, Ratio(-of(cluster, kind))));

        let has_minimum = self.used[kinds[0]] >= self.minimum[kinds[0]];
        let mut rank = Rank { has_minimum, ..Rank::default() };
        for (ratio, &kind) in rank.ratios.iter_mut().zip(&*kinds) {
            ratio.0 =
                if has_minimum { quotient(of(cluster, kind), self.weight.into()) } else { of(self.minimum, kind) };
        }
        rank
    }
}

impl Rank {
    /// Hadoop's own comparison, in which NaN ties with everything. It is not transitive.
    pub fn compare_loosely(&self, other: &Self) -> Ordering {
        let ratios = self.ratios.iter().zip(&other.ratios).filter_map(|(a, b)| a.0.partial_cmp(&b.0));
        ratios.fold(self.has_minimum.cmp(&other.has_minimum), Ordering::then)
    }
}
