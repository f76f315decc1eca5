//! Finds a wait to ask about. Hadoop alone decides which: no answer of ours is looked at.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use yarnscope_core::{Config, Millis};

use super::cluster::{Cluster, Wait};
use super::{Files, site};
use crate::generate::{self, Dice, Feature, Recipe, Scheduler};
use crate::{Case, Hadoop, InputLog, Script};

/// What the harness's own nodes and AMs could not carry on once the script has ended.
pub const LEFT_OUT: &[Feature] = &[
    Feature::Locality,
    Feature::Blacklists,
    Feature::MultiNode,
    Feature::NodeLoss,
    Feature::Expiry,
    Feature::Refresh,
    Feature::AppKinds,
    Feature::Decommissioning,
    Feature::RareSettings,
    Feature::Xml,
];

/// The scenarios that a seed may draw until one has a wait. No two seeds share any.
const DRAWS: u64 = 64;
/// In seconds: from the end of the script until the replies are fetched, and from then to the end of the control run.
const SETTLING: usize = 10;
const CONTROL: usize = 120;

/// Enough to bring a ResourceManager to the same moment again.
pub(super) struct Setup {
    script: Script,
    pub files: Files,
}

pub(super) struct Stage {
    pub scenario: String,
    pub setup: Setup,
    pub replies: Files,
    /// It gains no container in the control run.
    pub wait: Wait,
    pub covers: Vec<(&'static str, String)>,
}

impl Setup {
    pub fn start<'a>(&'a self, hadoop: &'a mut Hadoop, site: &Path) -> Result<Cluster<'a>> {
        if site.exists() {
            fs::remove_dir_all(site)?;
        }
        site::write(&self.files, site)?;
        let mut cluster = Cluster::start(hadoop, &self.script, site)?;
        cluster.run(SETTLING)?;
        Ok(cluster)
    }
}

impl Stage {
    pub fn find(seed: u64, recipe: &Recipe, hadoop: &mut Hadoop, site: &Path) -> Result<Self> {
        let scheduler = if seed % 3 == 2 { Scheduler::Fair } else { Scheduler::Capacity };
        let recipe = Recipe { scheduler, without: [&recipe.without, LEFT_OUT].concat(), ..recipe.clone() };
        for draw in 0..DRAWS {
            if let Some(stage) = Self::draw(seed.wrapping_mul(DRAWS).wrapping_add(draw), &recipe, hadoop, site)? {
                return Ok(stage);
            }
        }
        bail!("nothing waits for long in any of {DRAWS} scenarios")
    }

    fn draw(seed: u64, recipe: &Recipe, hadoop: &mut Hadoop, site: &Path) -> Result<Option<Self>> {
        let mut dice = Dice::new(!seed);
        let case = Case { name: "scenario.yaml".into(), text: generate::scenario(seed, recipe), variant: None };
        let until = Millis::from(dice.between(15, 35)) * 1000;
        let log = InputLog::of(Arc::unwrap_or_clone(case.load(Some(until))?.scenario))?;
        let script = Script::of(&log);
        let setup = Setup { files: site::files(&script.settings), script };

        let mut cluster = setup.start(hadoop, site)?;
        let replies = cluster.replies()?;
        let mut waits = cluster.waits()?;
        if !waits.is_empty() {
            let control = cluster.run(CONTROL)?;
            waits.retain(|wait| control.get(&wait.app).is_some_and(|held| !wait.ends_in(held)));
        }
        let Some(mut wait) = choose(&waits, &mut dice) else { return Ok(None) };
        // Hadoop can refuse to refresh the very files that it started with.
        if log.config.capacity().is_some()
            && wait.is_inactive()
            && cluster.refresh().is_ok()
            && !cluster.waits()?.iter().any(|later| later.app == wait.app && later.is_inactive())
        {
            wait.causes.insert("awaiting-activation".into(), "a refresh that changes nothing activates it".into());
        }
        let covers = features(&log.config, &replies).map(|feature| ("cluster", feature.into())).collect();
        Ok(Some(Self { scenario: case.text, setup, replies, wait, covers }))
    }

    /// Runs the control again if it was shorter than `seconds`.
    pub fn ends_by_itself(&self, seconds: usize, hadoop: &mut Hadoop, site: &Path) -> Result<bool> {
        if seconds <= CONTROL {
            return Ok(false);
        }
        let control = self.setup.start(hadoop, site)?.run(seconds)?;
        Ok(control.get(&self.wait.app).is_some_and(|held| self.wait.ends_in(held)))
    }
}

impl Wait {
    fn ends_in(&self, held: &[u32]) -> bool {
        held.iter().any(|&held| held > self.holds)
    }

    fn is_inactive(&self) -> bool {
        ["max-running-apps", "queue-am-limit", "user-am-limit"].iter().any(|&reason| self.causes.contains_key(reason))
    }
}

/// First a cause and then an application, or a full cluster would crowd out the rest.
fn choose(waits: &[Wait], dice: &mut Dice) -> Option<Wait> {
    let causes: BTreeSet<&String> = waits.iter().flat_map(|wait| wait.causes.keys()).collect();
    let cause = (!causes.is_empty()).then(|| dice.pick(&Vec::from_iter(causes)))?;
    Some(dice.pick(&waits.iter().filter(|wait| wait.causes.contains_key(cause)).collect::<Vec<_>>()).clone())
}

fn features(config: &Config, replies: &Files) -> impl Iterator<Item = &'static str> {
    let sets = |name: &str, has: fn(&str) -> bool| {
        config.properties.iter().any(|(property, value)| property.ends_with(name) && has(value))
    };
    let allocations = config.fair().and_then(|fair| fair.allocations.text.as_deref()).unwrap_or_default();
    let is_reserved = |rest: &str| rest.starts_with(|digit| ('1'..='9').contains(&digit));
    let features = [
        ("CapacityScheduler", config.capacity().is_some()),
        ("FairScheduler", config.fair().is_some()),
        ("labels", config.partitions.len() > 1),
        ("GPUs", config.resource_types.len() > 2),
        ("dominant resource", sets("calculator", |class| class.contains("Dominant")) || allocations.contains("drf")),
        ("weights", sets(".capacity", |value| value.ends_with('w')) || allocations.contains("<weight>")),
        ("preemption", sets("monitor.enable", |on| on == "true") || sets("fair.preemption", |on| on == "true")),
        ("a reservation", replies["apps.json"].split("\"reservedMB\":").skip(1).any(is_reserved)),
    ];
    features.into_iter().filter_map(|(feature, has)| has.then_some(feature))
}
