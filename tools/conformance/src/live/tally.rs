//! The summary of many seeds.

use std::collections::BTreeMap;
use std::fmt;

use super::{Trial, Verdict};

#[derive(Default)]
pub struct Tally {
    pub agree: usize,
    pub differ: usize,
    pub unknown: usize,
    /// Seeds that agree, and all seeds.
    covers: BTreeMap<(&'static str, String), (usize, usize)>,
}

impl Tally {
    pub fn add(&mut self, trial: &Trial) {
        *match trial.verdict {
            Verdict::Agree => &mut self.agree,
            Verdict::Differ(_) => &mut self.differ,
            Verdict::Unknown(_) => &mut self.unknown,
        } += 1;
        for entry in &trial.covers {
            let (agree, all) = self.covers.entry(entry.clone()).or_default();
            *agree += usize::from(trial.verdict == Verdict::Agree);
            *all += 1;
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  seeds  agree")?;
        for ((heading, entry), (agree, all)) in &self.covers {
            writeln!(f, "{all:>7}{agree:>7}  {heading}: {entry}")?;
        }
        writeln!(f, "{} agree, {} differ, {} unknown", self.agree, self.differ, self.unknown)
    }
}
