//! Holds the answers of `yarnscope why` and `yarnscope fix` against a real ResourceManager.
//!
//! A seed gives a [`stage::Stage`]: a cluster in which an application waits, and would go on waiting. The command is
//! given that cluster's files and replies, and nothing else. Hadoop's own records judge the cause that it names. Its
//! first fix is then carried out on the same ResourceManager, which runs on.

mod advice;
mod cluster;
mod recording;
mod remedy;
mod site;
mod stage;
mod tally;
mod verdict;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use recording::Recording;
pub use stage::LEFT_OUT;
pub use tally::Tally;
pub use verdict::Verdict;

use crate::Hadoop;
use crate::generate::Recipe;
use advice::Advice;
use cluster::{Cluster, Failure};
use remedy::Remedy;
use site::Files;
use stage::Stage;
use verdict::Promise;

/// One seed, judged.
pub struct Trial {
    pub verdict: Verdict,
    /// What the seed covers, as headings and entries of the summary.
    covers: Vec<(&'static str, String)>,
    /// Where a fix was carried out.
    pub recording: Option<Recording>,
}

pub struct Judge {
    pub hadoop: Hadoop,
    /// The `yarnscope` program.
    pub command: PathBuf,
    pub recipe: Recipe,
}

impl Judge {
    /// Leaves the seed's files in `directory`.
    pub fn try_seed(&mut self, seed: u64, directory: &Path) -> Result<Trial> {
        let site = directory.join("hadoop");
        let stage = Stage::find(seed, &self.recipe, &mut self.hadoop, &site)?;
        fs::write(directory.join("scenario.yaml"), &stage.scenario)?;
        fs::write(directory.join("wait.json"), serde_json::to_string_pretty(&stage.wait)?)?;

        let mut cluster = stage.setup.start(&mut self.hadoop, &site)?;
        let mut files = cluster.replies()?;
        ensure!(files == stage.replies, "Hadoop's replies differ from those of the control run");
        files.extend(stage.setup.files.clone());

        let mut trial = Trial { verdict: Verdict::Agree, covers: stage.covers.clone(), recording: None };
        let offer = Advice::ask(&self.command, &files, &stage.wait.app, directory)?.and_then(|a| a.offer(&stage.wait));
        let (remedy, promise) = match offer {
            Ok(offer) => offer,
            Err(verdict) => return Ok(Trial { verdict, ..trial }),
        };
        trial.covers.extend(promise.covers.clone());
        let held = match carry_out(&remedy, &promise, &stage.wait.app, &mut cluster, &site) {
            Ok(held) => held,
            Err(error) => {
                let Failure(words) = error.downcast()?;
                return Ok(Trial { verdict: Verdict::Differ(format!("Hadoop refuses the fix: {words}")), ..trial });
            }
        };
        site::write(&cluster.replies()?, &directory.join("after"))?;
        trial.verdict = promise.judge(&held);
        if trial.verdict == Verdict::Agree && stage.ends_by_itself(held.len(), &mut self.hadoop, &site)? {
            trial.verdict = Verdict::Differ(format!("the wait ends within {} s without the fix too", held.len()));
        }
        Ok(Trial { recording: Some(Recording { seed, files, wait: stage.wait, remedy, held }), ..trial })
    }
}

/// Gives the containers that the application holds in each second, until the promise is kept or overdue.
fn carry_out(remedy: &Remedy, promise: &Promise, app: &str, cluster: &mut Cluster, site: &Path) -> Result<Vec<u32>> {
    let app = remedy.apply(app, cluster, site)?;
    let mut held = Vec::new();
    while !promise.is_settled(&held) {
        held.extend(cluster.run(10)?.remove(&app).unwrap_or_else(|| vec![0; 10]));
    }
    Ok(held)
}

/// Builds the workspace's own `yarnscope`, which lands beside this program.
pub fn build_command() -> Result<PathBuf> {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--package", "yarnscope"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    ensure!(cargo.status().context("cannot run cargo")?.success(), "yarnscope does not build");
    let target = std::env::current_exe()?.ancestors().nth(2).context("no target directory")?.to_owned();
    Ok(target.join("debug/yarnscope").with_extension(std::env::consts::EXE_EXTENSION))
}
