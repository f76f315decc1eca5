//! Seeded choices.

pub(crate) struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.0.u32(..100) < percent
    }

    /// Both ends included.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        self.0.u32(low..=high)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.0.u32(..items.len() as u32) as usize].clone()
    }

    /// At least one of `items`, and at most `most`, each once.
    pub fn some<T: Clone>(&mut self, items: &[T], most: u32) -> Vec<T> {
        let mut items = items.to_vec();
        self.0.shuffle(&mut items);
        items.truncate(self.between(1, most) as usize);
        items
    }

    /// Whole parts that add up to `total`. They are often equal, to make ties, and sometimes zero.
    pub fn split(&mut self, total: u32, parts: usize) -> Vec<u32> {
        let choices: &[u32] = if self.chance(25) { &[1] } else { &[0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 9] };
        let mut weights: Vec<u32> = (0..parts).map(|_| self.pick(choices)).collect();
        weights[0] = weights[0].max(1);
        let sum: u32 = weights.iter().sum();
        let mut shares: Vec<u32> = weights.iter().map(|weight| total * weight / sum).collect();
        shares[0] += total - shares.iter().sum::<u32>();
        shares
    }
}
