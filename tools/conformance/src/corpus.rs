//! Compares `yarnscope check` with a real ResourceManager's start-up, on users' XML files.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use anyhow::{Context, Result};
use yarnscope_formats::Source;

use crate::script::Settings;
use crate::{Hadoop, InputLog, Script};

/// Each side's first reason to refuse the file, if it does.
#[derive(Debug)]
pub struct Verdicts {
    pub ours: Option<String>,
    pub hadoops: Option<String>,
}

impl Verdicts {
    /// `fair` says that the file is an allocation file, and not a list of properties.
    pub fn of(path: &Path, fair: bool, hadoop: &mut Hadoop) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let checked = yarnscope_import::check(&[Source::new(path.display().to_string(), bytes)]);
        let error = checked.diagnostics.into_iter().find(|diagnostic| diagnostic.severity.is_error());

        let mut script = Script::of(&InputLog { config: Arc::default(), inputs: Vec::new() });
        script.settings = Settings::of_file(path.canonicalize()?, fair);
        let failure = hadoop.replay(&script)?.failure;
        Ok(Self {
            ours: error.map(|error| error.message),
            hadoops: failure.map(|trace| trace.lines().next().unwrap_or_default().into()),
        })
    }

    pub fn agree(&self) -> bool {
        self.ours.is_some() == self.hadoops.is_some()
    }
}

impl fmt::Display for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.ours, &self.hadoops) {
            (None, None) => write!(f, "both accept"),
            (Some(ours), None) => write!(f, "Hadoop accepts, and we refuse: {ours}"),
            (None, Some(hadoops)) => write!(f, "we accept, and Hadoop refuses: {hadoops}"),
            (Some(ours), Some(hadoops)) => write!(f, "both refuse\n  ours:   {ours}\n  Hadoop: {hadoops}"),
        }
    }
}
