//! Any number of variants over the same seeds, or over a swept value, in one table.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use yarnscope_core::Millis;
use yarnscope_formats::{LoadError, Options, Source};
use yarnscope_import::load;
use yarnscope_view::units::clock;

use crate::trial::run;
use crate::{Explorer, Quartiles, SearchOptions, SeedResult};

const MOST_VALUES: usize = 25;

/// A Hadoop property or a path in the scenario, and the values to try for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub name: String,
    pub values: Vec<String>,
}

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').unwrap_or_default();
        let values: Vec<String> = values.split(',').map(|value| value.trim().into()).collect();
        if name.trim().is_empty() || values.iter().any(String::is_empty) {
            Err("write a name and its values, such as apps.A.tasks.exit-delay=0s,3s,10s".into())
        } else if values.len() > MOST_VALUES {
            Err(format!("a sweep takes at most {MOST_VALUES} values"))
        } else {
            Ok(Self { name: name.trim().into(), values })
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VerdictOptions {
    /// An empty name is the base. No names are all variants, or the base if it has none.
    pub variants: Vec<String>,
    pub sweep: Option<Sweep>,
    /// As in [`SearchOptions`].
    pub vary_workload: Option<bool>,
}

/// The scenario behind each row of a [`Verdict`].
pub struct Contenders(Vec<Explorer>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub swept: Option<String>,
    pub until_ms: Millis,
    pub varies_workload: bool,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub variant: Option<String>,
    pub title: String,
    /// Whether the variant was checked against Hadoop. Absent for the base.
    pub status: Option<String>,
    pub value: Option<String>,
    /// The runs in which some application starved.
    pub starved: u64,
    pub am_preempted: u64,
    pub cut_short: u64,
    /// The rest count runs by name.
    pub starved_apps: BTreeMap<String, u64>,
    pub longest_waiters: BTreeMap<String, u64>,
    pub invariants: BTreeMap<String, u64>,
    waits: Vec<u64>,
    losses: Vec<u64>,
}

impl Contenders {
    /// Gives the table too, without any runs yet.
    pub fn new(sources: &[Source], options: &Options, wanted: &VerdictOptions) -> Result<(Self, Verdict), LoadError> {
        let loaded = load(sources, options)?;
        let names: Vec<&str> = match (&wanted.variants[..], &loaded.variants[..]) {
            ([], []) => vec![""],
            ([], known) => known.iter().map(|variant| &*variant.name).collect(),
            (names, _) => names.iter().map(String::as_str).collect(),
        };
        let values = match &wanted.sweep {
            Some(Sweep { name, values }) => values.iter().map(|value| Some((name.clone(), value.clone()))).collect(),
            None => vec![None],
        };
        let search = SearchOptions { faults: Vec::new(), vary_workload: wanted.vary_workload };
        let (mut explorers, mut rows) = (Vec::new(), Vec::new());
        for name in names {
            for value in &values {
                let variant = (!name.is_empty()).then(|| name.to_owned());
                let set = options.set.iter().chain(value).cloned().collect();
                let own = Options { variant: variant.clone(), set, ..options.clone() };
                let known = yarnscope_player::variants(&loaded, &own).into_iter().find(|variant| variant.name == name);
                explorers.push(Explorer::new(sources, &own, &search)?);
                rows.push(Row {
                    variant,
                    title: known.as_ref().map_or("Base".into(), |variant| variant.title.clone()),
                    status: known.map(|variant| variant.status),
                    value: value.clone().map(|(_, value)| value),
                    ..Row::default()
                });
            }
        }
        // Waits can be compared only over the same time.
        let until_ms = explorers.iter().map(|explorer| explorer.coverage.until_ms).max().unwrap_or(0);
        explorers.iter_mut().for_each(|explorer| explorer.base.until = Some(until_ms));
        let varies_workload = explorers.iter().any(|explorer| explorer.coverage.varies_workload);
        let swept = wanted.sweep.as_ref().map(|sweep| sweep.name.clone());
        Ok((Self(explorers), Verdict { swept, until_ms, varies_workload, rows }))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The warnings and guesses of all rows, each once.
    pub fn remarks(&self) -> Vec<&str> {
        let mut seen = std::collections::BTreeSet::new();
        self.0.iter().flat_map(Explorer::remarks).map(String::as_str).filter(|remark| seen.insert(*remark)).collect()
    }

    /// Without a seed, the scenario runs as it is written.
    pub fn run(&self, row: usize, seed: Option<u64>) -> SeedResult {
        let explorer = &self.0[row];
        seed.map_or_else(|| SeedResult::of(0, &run(&explorer.base, |_| {})), |seed| explorer.run_seed(seed))
    }
}

impl Row {
    pub fn add(&mut self, result: &SeedResult) {
        fn count<'a>(runs: &mut BTreeMap<String, u64>, names: impl IntoIterator<Item = &'a String>) {
            names.into_iter().for_each(|name| *runs.entry(name.clone()).or_default() += 1);
        }
        let mut invariants: Vec<_> = result.failures.iter().map(|failure| &failure.invariant).collect();
        invariants.dedup();
        count(&mut self.invariants, invariants);
        count(&mut self.starved_apps, &result.starved);
        count(&mut self.longest_waiters, &result.longest_waiter);
        self.starved += u64::from(!result.starved.is_empty());
        self.am_preempted += u64::from(result.has_am_preempted);
        self.cut_short += u64::from(result.is_cut_short);
        self.waits.push(result.longest_wait_ms);
        self.losses.push(result.lost_mb_seconds);
    }

    pub fn runs(&self) -> u64 {
        self.waits.len() as u64
    }

    pub fn longest_wait_ms(&self) -> Quartiles {
        Quartiles::of(&self.waits)
    }

    pub fn lost_mb_seconds(&self) -> Quartiles {
        Quartiles::of(&self.losses)
    }
}

impl Verdict {
    pub const COLUMNS: [&str; 5] = ["Starved", "Longest wait", "AM preempted", "Work lost", "Invariants broken"];

    /// One text for each of [`COLUMNS`](Self::COLUMNS).
    pub fn cells(&self, row: &Row) -> [String; 5] {
        // Names mean nothing where each run has applications of its own.
        let who = |apps: &BTreeMap<String, u64>, most| match &by_frequency(apps)[..] {
            apps if apps.is_empty() || self.varies_workload => String::new(),
            apps => format!(" ({})", apps.iter().take(most).map(|&(name, _)| name).collect::<Vec<_>>().join(", ")),
        };
        let broken: Vec<_> =
            by_frequency(&row.invariants).iter().map(|(name, runs)| format!("{name} {runs}")).collect();
        [
            format!("{}{}", row.starved, who(&row.starved_apps, 3)),
            format!("{:.1} s{}", row.longest_wait_ms().median as f64 / 1000.0, who(&row.longest_waiters, 1)),
            row.am_preempted.to_string(),
            format!("{} GB·s", row.lost_mb_seconds().median / 1024),
            if broken.is_empty() { "none".into() } else { broken.join(", ") },
        ]
    }

    /// How to read the table.
    pub fn legend(&self) -> String {
        let (runs, until) = (self.rows.iter().map(Row::runs).max().unwrap_or(0), clock(self.until_ms));
        let varied = if self.varies_workload { "other timing and other applications" } else { "other timing" };
        let scope = match runs {
            1 => format!("Each row is one run, to {until}."),
            _ => format!(
                "Each row is {runs} runs to {until}, each with {varied}. Counts are of runs; waits and work are medians."
            ),
        };
        match self.rows.iter().map(|row| row.cut_short).sum::<u64>() {
            0 => scope,
            stopped => format!("{scope} {stopped} runs stopped early: raise the scenario's `budget`."),
        }
    }
}

fn by_frequency(runs: &BTreeMap<String, u64>) -> Vec<(&str, u64)> {
    let mut names: Vec<_> = runs.iter().map(|(name, &runs)| (name.as_str(), runs)).collect();
    names.sort_by_key(|&(_, runs)| std::cmp::Reverse(runs));
    names
}
