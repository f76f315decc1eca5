//! The random numbers of `generate`, of SYNTH traces and of the placement of a snapshot's containers.
//!
//! A stored seed must always give the same workload, and libraries change their output between releases. So the
//! generator is part of the format, and no draw may change.

/// Wang Yi's wyrand, with the constants of wyhash 4.2.
pub struct Rng(u64);

impl Rng {
    pub fn with_seed(seed: u64) -> Self {
        Self(seed)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        (product >> 64) as u64 ^ product as u64
    }

    /// Lemire's unbiased draw below `bound`, from the lowest `bits` of each number.
    fn below(&mut self, bound: u64, bits: u32) -> u64 {
        let (bound, range) = (u128::from(bound), 1_u128 << bits);
        loop {
            let product = (u128::from(self.next()) % range) * bound;
            if product % range >= range % bound {
                return (product >> bits) as u64;
            }
        }
    }

    pub fn u32_below(&mut self, bound: u32) -> u32 {
        self.below(bound.into(), 32) as u32
    }

    pub fn u64_below(&mut self, bound: u64) -> u64 {
        self.below(bound, 64)
    }

    /// The same index on 32-bit and 64-bit platforms.
    pub fn index(&mut self, length: usize) -> usize {
        self.u64_below(length as u64) as usize
    }

    pub fn bool(&mut self) -> bool {
        self.next() & 1 == 0
    }

    /// At least 0, and less than 1.
    pub fn fraction(&mut self) -> f64 {
        loop {
            let fraction = (self.next() >> 1) as f64 / (1_u64 << 63) as f64;
            if fraction < 1.0 {
                return fraction;
            }
        }
    }
}
