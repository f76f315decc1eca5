//! Amounts of memory, vcores and further resource types.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Sub, SubAssign};

use yarnscope_pack::Pack;

/// One amount for each of [`Config::resource_types`](crate::Config::resource_types).
///
/// `Ord` is Hadoop's `Resource.compareTo`: by memory, then vcores, then the rest. Schedulers
/// mostly compare through a [`Calculator`](crate::Calculator) instead.
#[derive(Clone, Copy, Default, Eq, PartialOrd, Ord, Pack)]
pub struct Resource(pub [i64; Resource::MAX_TYPES]);

impl Resource {
    /// Memory, vcores and up to four further types.
    pub const MAX_TYPES: usize = 6;
    pub const MEMORY: usize = 0;
    pub const VCORES: usize = 1;
    pub const ZERO: Self = Self([0; Self::MAX_TYPES]);

    pub const fn new(memory_mb: i64, vcores: i64) -> Self {
        let mut amounts = [0; Self::MAX_TYPES];
        amounts[Self::MEMORY] = memory_mb;
        amounts[Self::VCORES] = vcores;
        Self(amounts)
    }

    /// In MB.
    pub const fn memory(self) -> i64 {
        self.0[Self::MEMORY]
    }

    pub const fn vcores(self) -> i64 {
        self.0[Self::VCORES]
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    /// Whether it has any type other than memory and vcores.
    #[inline]
    pub fn has_devices(self) -> bool {
        self.0[Self::VCORES + 1..].iter().fold(0, |bits, amount| bits | amount) != 0
    }

    /// Whether this is no more than `room` in every type.
    pub fn fits_in(self, room: Self) -> bool {
        self.0.iter().zip(room.0).all(|(&amount, room)| amount <= room)
    }

    pub fn map(self, f: impl FnMut(i64) -> i64) -> Self {
        Self(self.0.map(f))
    }

    pub fn zip(self, other: Self, mut f: impl FnMut(i64, i64) -> i64) -> Self {
        Self(std::array::from_fn(|kind| f(self.0[kind], other.0[kind])))
    }

    pub fn componentwise_min(self, other: Self) -> Self {
        self.zip(other, i64::min)
    }

    pub fn componentwise_max(self, other: Self) -> Self {
        self.zip(other, i64::max)
    }

    /// Subtracts, stopping at zero in each type.
    pub fn saturating_sub(self, other: Self) -> Self {
        self.zip(other, |a, b| (a - b).max(0))
    }

    /// `Resources.subtractNonNegative`, which lets types other than memory and vcores go negative.
    pub(crate) fn sub_non_negative(self, other: Self) -> Self {
        let mut difference = self - other;
        difference.0[..=Self::VCORES].iter_mut().for_each(|amount| *amount = (*amount).max(0));
        difference
    }

    /// Multiplies and truncates, as `Resources.multiply` does. Hadoop's capacities are `f32`
    /// widened to `f64`, so 70% of 102400 MB is 71679.
    pub fn scale(self, factor: f64) -> Self {
        self.map(|amount| (amount as f64 * factor) as i64)
    }
}

/// A derived one would call `memcmp`.
impl PartialEq for Resource {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.0.iter().rposition(|&amount| amount != 0).map_or(0, |last| last + 1);
        write!(f, "{:?}", &self.0[..shown.max(2)])
    }
}

impl Index<usize> for Resource {
    type Output = i64;

    fn index(&self, kind: usize) -> &i64 {
        &self.0[kind]
    }
}

impl IndexMut<usize> for Resource {
    fn index_mut(&mut self, kind: usize) -> &mut i64 {
        &mut self.0[kind]
    }
}

// An unlimited amount is `i64::MAX`, and Java's `long` wraps around.
impl Add for Resource {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, i64::wrapping_add)
    }
}

impl Sub for Resource {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, i64::wrapping_sub)
    }
}

impl Mul<u32> for Resource {
    type Output = Self;

    fn mul(self, count: u32) -> Self {
        self.map(|amount| amount.saturating_mul(count.into()))
    }
}

impl AddAssign for Resource {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Resource {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Resource {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}
