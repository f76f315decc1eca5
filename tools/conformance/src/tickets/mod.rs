//! The tickets' stories, on the releases that had each fault and on those that mended it.

mod facts;
mod releases;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use yarnscope_formats::{Severity, VariantKind};
use yarnscope_sim::{AskTable, Scenario, Simulation};

use self::facts::Numbering;
use self::releases::{FIXES, Fix};
use crate::compare::compare_by;
use crate::log::every_step;
use crate::{Case, Hadoop, InputLog, RELEASE, Script, Transcript, hadoop, recording};

/// Stories, or variants of them, that tell of what Hadoop 2 did otherwise for reasons apart from the ticket: its
/// FairScheduler chose victims in another way, and a round of preemption had no hard budget. What Hadoop 3.3 does in
/// `yarn-9598-fulfilment` is that story's `first-fix`.
const ONLY_TODAY: [&str; 3] = ["yarn-1408-fair", "yarn-2022 damped", "yarn-9598-fulfilment after"];

/// One variant of a story, on one release.
pub struct Check {
    pub case: Case,
    pub release: &'static str,
    fix: &'static Fix,
}

#[derive(Serialize, Deserialize)]
pub struct Recording {
    script: Script,
    transcript: Transcript,
}

/// Every variant that claims to be a release: an old one on the last before the fix, and today's on the first after it
/// and on the latest.
pub fn checks() -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for story in yarnscope_stories::ALL {
        let base = Case { name: story.id.into(), text: story.yaml.into(), variant: None };
        let loaded = base.load(None)?;
        let Some(fix) = FIXES.iter().find(|fix| loaded.ticket.as_deref() == Some(fix.ticket)) else { continue };
        for variant in loaded.variants {
            let name = format!("{} {}", story.id, variant.name);
            let mut releases = match variant.kind {
                VariantKind::OldRelease if variant.name == "first-fix" => vec![fix.after],
                VariantKind::OldRelease => vec![fix.before],
                VariantKind::Current => vec![fix.after, RELEASE],
                VariantKind::Proposal => Vec::new(),
            };
            releases.dedup();
            releases.retain(|&release| release == RELEASE || !ONLY_TODAY.iter().any(|only| name.starts_with(only)));
            let case = Case { name, variant: Some(variant.name), ..base.clone() };
            // A setting that came later cannot be tried on the earlier release.
            let is_known = |release: &&str| {
                Case { text: format!("{}hadoop: {release}\n", case.text), ..case.clone() }
                    .load(None)
                    .is_ok_and(|loaded| loaded.diagnostics.iter().all(|found| found.severity > Severity::Warning))
            };
            checks.extend(releases.into_iter().filter(is_known).map(|release| Check {
                case: case.clone(),
                release,
                fix,
            }));
        }
    }
    Ok(checks)
}

/// Keeps a JVM for each release.
#[derive(Default)]
pub struct Releases(BTreeMap<&'static str, Hadoop>);

impl Check {
    pub fn told(&self) -> Result<Arc<Scenario>> {
        Ok(self.case.load(None)?.scenario)
    }

    /// The inputs that the story gives on this release, as the core and as the adapter take them.
    pub fn inputs(&self, told: &Scenario) -> Result<(InputLog, Script)> {
        let scenario = Arc::new(self.fix.fit(told, self.release));
        let (mut steps, mut numbering) = (every_step(&scenario)?, Numbering::default());
        let log = InputLog::of_steps(scenario.config.clone(), &steps)?;
        steps.iter_mut().for_each(|step| numbering.translate(step));
        let mut script = Script::of(&InputLog::of_steps(scenario.config.clone(), &steps)?);
        let forgetful = (0..).zip(&scenario.apps).filter(|(_, app)| app.ask_table == AskTable::NeverRemove);
        script.never_remove = forgetful.map(|(index, _)| index).collect();
        Ok((log, script))
    }

    pub fn run(&self, releases: &mut Releases) -> Result<Recording> {
        let hadoop = match releases.0.entry(self.release) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(slot) => slot.insert(Hadoop::for_tickets(self.release)?),
        };
        let (_, script) = self.inputs(&*self.told()?)?;
        Ok(Recording { transcript: hadoop.replay(&script)?, script })
    }

    /// The release must do what the core does after every input, and that run must end as the story is told.
    pub fn judge(&self, told: &Arc<Scenario>, recording: &Recording) -> Result<()> {
        let (log, script) = self.inputs(told)?;
        recording.compare(&log)?;
        ensure!(script == recording.script, "the story has changed: record it again with --tickets --record");
        let (story, fitted) = (Outcome::of(told.clone()), Outcome::of(self.fix.fit(told, self.release).into()));
        let has_its_faults = story.faults.iter().all(|fault| fitted.faults.contains(fault));
        ensure!(
            story.apps == fitted.apps && has_its_faults,
            "the story ends {story:?}, but on this release {fitted:?}"
        );
        Ok(())
    }

    fn name(&self) -> String {
        format!("{} {}", self.case.name, self.release).replace(' ', "_")
    }

    pub fn recorded(&self) -> Result<Recording> {
        recording::unpack(&directory().join(self.name() + ".json.gz"))
    }

    pub fn record(&self, recording: &Recording) -> Result<()> {
        recording::pack(recording, &directory(), &self.name())
    }
}

fn directory() -> PathBuf {
    hadoop::project().join("tickets")
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (story, variant) = self.case.name.split_once(' ').unwrap_or_default();
        write!(f, "{story:24} {variant:14} Hadoop {}", self.release)
    }
}

impl Recording {
    pub fn compare(&self, log: &InputLog) -> Result<()> {
        match compare_by(&mut Numbering::default(), log, &self.transcript, &[]) {
            Ok(()) => Ok(()),
            Err(divergence) => bail!("{}\n{divergence}", divergence.summary()),
        }
    }
}

#[derive(Debug)]
struct Outcome {
    /// Each application's state, containers, and containers and AMs lost to preemption.
    apps: Vec<String>,
    faults: Vec<&'static str>,
}

impl Outcome {
    fn of(scenario: Arc<Scenario>) -> Self {
        let mut sim = Simulation::new(scenario);
        while sim.step().is_some() {}
        let apps = sim.rm().apps().map(|app| {
            let held = app.attempt.as_ref().map_or(0, |attempt| attempt.container_count());
            format!("{:?} with {held}, {} and {} preempted", app.state, app.preempted, app.am_preempted)
        });
        let faults = sim.violations().iter().filter(|found| !found.by_design()).map(|found| found.invariant());
        Self { apps: apps.collect(), faults: faults.collect() }
    }
}
