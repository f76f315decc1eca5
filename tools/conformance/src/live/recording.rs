//! A seed's replies, Hadoop's causes, and what a fix did there, kept so that the command can be judged without Java.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::cluster::Wait;
use super::{Advice, Files, Remedy, Verdict};
use crate::{hadoop, recording};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    pub seed: u64,
    pub(super) files: Files,
    pub(super) wait: Wait,
    pub(super) remedy: Remedy,
    /// The application's containers in each second after the remedy.
    pub held: Vec<u32>,
}

fn directory() -> PathBuf {
    hadoop::project().join("live")
}

impl Recording {
    /// The committed ones.
    pub fn all() -> Result<Vec<Self>> {
        recording::paths_in(&directory())?.iter().map(|path| recording::unpack(path)).collect()
    }

    pub fn write(&self) -> Result<()> {
        recording::pack(self, &directory(), &format!("seed-{}", self.seed))
    }

    /// Puts this in the place of the reasons that Hadoop showed, to see that a wrong cause is caught.
    pub fn with_cause(mut self, reason: &str) -> Self {
        self.wait.causes = [(reason.into(), String::new())].into();
        self.wait.further.clear();
        self
    }

    /// Asks the command again. Only the recorded fix has a known outcome.
    pub fn judge(&self, command: &Path) -> Result<Verdict> {
        let scratch = tempfile::tempdir()?;
        let offer =
            Advice::ask(command, &self.files, &self.wait.app, scratch.path())?.and_then(|a| a.offer(&self.wait));
        Ok(match offer {
            Ok((remedy, promise)) if remedy == self.remedy => promise.judge(&self.held),
            Ok(_) => Verdict::Unknown(
                "Hadoop was given another fix. Run `cargo xtask conformance --live --recorded --record`".into(),
            ),
            Err(verdict) => verdict,
        })
    }
}
