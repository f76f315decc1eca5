//! Real Hadoop's answers, kept so that the core can be checked without Java.
//!
//! A recording holds its own inputs, so it outlives changes to the simulator and the generator.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use yarnscope_sim::Action;

use crate::{Case, InputLog, Script, Transcript, hadoop};

#[derive(Debug, Serialize, Deserialize)]
pub struct Recording {
    /// Only its configurations are read again.
    pub case: Case,
    pub script: Script,
    pub transcript: Transcript,
}

fn directory() -> PathBuf {
    hadoop::project().join("recordings")
}

/// The committed recordings, by name.
pub fn paths() -> Result<Vec<PathBuf>> {
    paths_in(&directory())
}

pub(crate) fn paths_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = directory.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub(crate) fn unpack<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_str(&io::read_to_string(GzDecoder::new(File::open(path)?))?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn pack(recording: &impl Serialize, directory: &Path, name: &str) -> Result<()> {
    fs::create_dir_all(directory)?;
    let mut file = GzEncoder::new(File::create(directory.join(format!("{name}.json.gz")))?, Compression::best());
    file.write_all(&serde_json::to_vec(recording)?)?;
    file.finish()?;
    Ok(())
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        unpack(path)
    }

    pub fn write(&self) -> Result<()> {
        pack(self, &directory(), &self.case.name.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
    }

    pub fn log(&self) -> Result<InputLog> {
        let scenario = self.case.load(None)?.scenario;
        let refreshes = scenario.events.iter().filter_map(|event| match &event.action {
            Action::Refresh(config) | Action::Restart(config) => Some(config.clone()),
            _ => None,
        });
        self.script.to_log(&refreshes.chain([scenario.config.clone()]).collect::<Vec<_>>())
    }
}
