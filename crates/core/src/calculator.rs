//! Hadoop's two `ResourceCalculator`s, with their exact rounding.

use std::cmp::Ordering;

use crate::Resource;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Calculator {
    /// `DefaultResourceCalculator`: counts memory alone. What it rounds has one vcore.
    #[default]
    Memory,
    /// `DominantResourceCalculator`: ranks by the largest share of the cluster, then the next.
    Dominant,
}

impl Calculator {
    /// Whether the resource type with this index bears on placement.
    pub fn counts(self, kind: usize) -> bool {
        self == Self::Dominant || kind == Resource::MEMORY
    }

    #[inline]
    pub fn fits(self, request: Resource, room: Resource) -> bool {
        match self {
            Self::Memory => request.memory() <= room.memory(),
            Self::Dominant => request.fits_in(room),
        }
    }

    /// Ranks two amounts by their shares of `total`.
    #[inline]
    pub fn compare(self, total: Resource, a: Resource, b: Resource) -> Ordering {
        match self {
            Self::Memory => a.memory().cmp(&b.memory()),
            Self::Dominant => compare_shares(&total, &a, &b),
        }
    }

    #[inline]
    pub fn greater(self, total: Resource, a: Resource, b: Resource) -> bool {
        self.compare(total, a, b).is_gt()
    }

    #[inline]
    pub fn less(self, total: Resource, a: Resource, b: Resource) -> bool {
        self.compare(total, a, b).is_lt()
    }

    /// The smaller operand as a whole, not type by type; `a` on a tie.
    #[inline]
    pub fn min(self, total: Resource, a: Resource, b: Resource) -> Resource {
        if self.greater(total, a, b) { b } else { a }
    }

    /// The larger operand as a whole, not type by type; `a` on a tie.
    #[inline]
    pub fn max(self, total: Resource, a: Resource, b: Resource) -> Resource {
        if self.less(total, a, b) { b } else { a }
    }

    pub fn any_positive(self, amount: Resource) -> bool {
        match self {
            Self::Memory => amount.memory() > 0,
            Self::Dominant => amount.0.iter().any(|&value| value > 0),
        }
    }

    /// Whether `room` holds one `request`. Unlike [`fits`](Self::fits), a type that is not
    /// requested cannot stand in the way.
    #[inline]
    pub fn holds_one(self, room: Resource, request: Resource) -> bool {
        match self {
            Self::Memory => request.memory() <= room.memory(),
            Self::Dominant => request.0.iter().zip(room.0).all(|(&need, have)| need == 0 || need <= have),
        }
    }

    /// The largest per-type quotient.
    #[inline]
    pub fn ratio(self, a: Resource, b: Resource) -> f32 {
        match self {
            Self::Memory => quotient(a.memory(), b.memory()),
            Self::Dominant => largest_quotient(&a, &b),
        }
    }

    /// The quotient of the two amounts' dominant shares of `total`.
    #[inline]
    pub fn divide(self, total: Resource, a: Resource, b: Resource) -> f32 {
        match self {
            Self::Memory => quotient(a.memory(), b.memory()),
            Self::Dominant => (dominant_share(&total, &a) / dominant_share(&total, &b)) as f32,
        }
    }

    /// Lifts a request to a multiple of `step` between `minimum` and `maximum`.
    pub fn normalise(self, request: Resource, minimum: Resource, maximum: Resource, step: Resource) -> Resource {
        let rounded = request.componentwise_max(minimum).zip(step, round_up);
        self.keep_counted(rounded.componentwise_min(maximum))
    }

    #[inline]
    pub fn round_up(self, amount: Resource, step: Resource) -> Resource {
        self.per_type(amount, step, round_up)
    }

    #[inline]
    pub fn round_down(self, amount: Resource, step: Resource) -> Resource {
        self.per_type(amount, step, round_down)
    }

    /// `multiplyAndNormalizeUp`. The memory calculator rounds to the nearest MB first; the
    /// dominant one narrows to `f32` before the ceiling, so 10% of 40 vcores is 4 and not 5.
    #[inline]
    pub fn scale_up(self, amount: Resource, factor: f64, step: Resource) -> Resource {
        self.per_type(amount, step, |amount, step| {
            let exact = amount as f64 * factor;
            let whole = match self {
                Self::Memory => (exact + 0.5) as i64,
                Self::Dominant => (exact as f32).ceil() as i64,
            };
            round_up(whole, step)
        })
    }

    /// `multiplyAndNormalizeDown`.
    #[inline]
    pub fn scale_down(self, amount: Resource, factor: f64, step: Resource) -> Resource {
        self.per_type(amount, step, |amount, step| round_down((amount as f64 * factor) as i64, step))
    }

    /// Divides in `f32` and rounds up. Dividing by zero gives zero.
    #[inline]
    pub fn divide_up(self, amount: Resource, divisor: f32) -> Resource {
        self.per_type(
            amount,
            amount,
            |amount, _| if divisor == 0.0 { 0 } else { (amount as f32 / divisor).ceil() as i64 },
        )
    }

    #[inline]
    pub(crate) fn per_type(self, a: Resource, b: Resource, f: impl Fn(i64, i64) -> i64) -> Resource {
        match self {
            Self::Memory => memory_only(f(a.memory(), b.memory())),
            Self::Dominant => each_type(&a, &b, f),
        }
    }

    fn keep_counted(self, amount: Resource) -> Resource {
        self.per_type(amount, amount, |amount, _| amount)
    }
}

/// `Resources.createResource(memory)`.
fn memory_only(memory: i64) -> Resource {
    Resource::new(memory, (memory > 0).into())
}

fn round_up(amount: i64, step: i64) -> i64 {
    if step <= 1 { amount } else { round_down(amount.wrapping_add(step - 1), step) }
}

fn round_down(amount: i64, step: i64) -> i64 {
    if step <= 1 {
        amount
    } else if amount >= 0 && step & (step - 1) == 0 {
        // The usual steps are powers of two, and division is the slowest part of a scheduling pass.
        amount & -step
    } else {
        amount / step * step
    }
}

#[inline(never)]
fn dominant_share(&total: &Resource, &amount: &Resource) -> f64 {
    shares(total, amount).fold(0.0, f64::max)
}

/// The shares of the types that the cluster has.
fn shares(total: Resource, amount: Resource) -> impl Iterator<Item = f64> {
    let present = amount.0.into_iter().zip(total.0).filter(|&(_, total)| total != 0);
    present.map(|(amount, total)| amount as f64 / total as f64)
}

// The dominant calculator's functions are not inlined, so that the memory calculator's code stays small enough to be.
#[inline(never)]
fn each_type(a: &Resource, b: &Resource, f: impl Fn(i64, i64) -> i64) -> Resource {
    a.zip(*b, f)
}

#[inline(never)]
fn largest_quotient(a: &Resource, b: &Resource) -> f32 {
    a.0.iter().zip(b.0).fold(0.0, |most, (&a, b)| quotient(a, b).max(most))
}

fn quotient(a: i64, b: i64) -> f32 {
    if a == 0 && b == 0 { 0.0 } else { a as f32 / b as f32 }
}

#[inline(never)]
fn compare_shares(&total: &Resource, &a: &Resource, &b: &Resource) -> Ordering {
    let (mut more, mut less) = (false, false);
    let empty_cluster = total.is_zero();
    for kind in 0..Resource::MAX_TYPES {
        let counted = empty_cluster || total[kind] != 0;
        more |= counted && a[kind] > b[kind];
        less |= counted && a[kind] < b[kind];
    }
    // Shares are needed only when each side leads in some type.
    if !(more && less) || empty_cluster {
        return more.cmp(&less);
    }
    let ranked = |amount| {
        let mut ranked = [f64::NEG_INFINITY; Resource::MAX_TYPES];
        ranked.iter_mut().zip(shares(total, amount)).for_each(|(slot, share)| *slot = share);
        ranked.sort_unstable_by(|a, b| b.total_cmp(a));
        ranked
    };
    ranked(a).partial_cmp(&ranked(b)).unwrap_or(Ordering::Equal)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: Resource = Resource::new(1024, 1);

    #[test]
    fn capacities_are_widened_from_f32_then_truncated() {
        assert_eq!(Resource::new(102_400, 0).scale(0.7_f32.into()).memory(), 71_679);
    }

    #[test]
    fn the_memory_calculator_records_one_vcore() {
        let normalised = Calculator::Memory.normalise(Resource::new(1500, 4), STEP, Resource::new(8192, 4), STEP);
        assert_eq!(normalised, Resource::new(2048, 1));
    }

    #[test]
    fn the_dominant_calculator_narrows_before_the_ceiling() {
        let scaled = Calculator::Dominant.scale_up(Resource::new(40_960, 40), 0.1_f32.into(), STEP);
        assert_eq!(scaled, Resource::new(4096, 4));
    }

    #[test]
    fn dominant_minimum_is_one_whole_operand() {
        let total = Resource::new(10_240, 10);
        let (memory_heavy, cpu_heavy) = (Resource::new(5120, 1), Resource::new(1024, 6));
        assert_eq!(Calculator::Dominant.min(total, memory_heavy, cpu_heavy), memory_heavy);
        assert_eq!(Calculator::Memory.min(total, memory_heavy, cpu_heavy), cpu_heavy);
    }

    #[test]
    fn equal_dominant_shares_are_settled_by_the_next() {
        let total = Resource::new(10_240, 10);
        assert!(Calculator::Dominant.greater(total, Resource::new(5120, 2), Resource::new(1024, 5)));
    }

    #[test]
    fn negative_amounts_round_toward_zero_as_in_java() {
        assert_eq!(Calculator::Memory.round_down(Resource::new(-1500, 0), STEP).memory(), -1024);
    }
}
