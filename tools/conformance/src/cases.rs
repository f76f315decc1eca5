//! Where the scenarios to compare come from.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use yarnscope_core::{Behaviour, Millis};
use yarnscope_formats::{LoadError, Loaded, Options, Source};

use crate::generate::{self, Recipe};

/// One scenario, in one variant.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Case {
    pub name: String,
    pub text: String,
    pub variant: Option<String>,
}

impl Case {
    pub fn from_file(path: &Path, variant: Option<String>) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { name: path.display().to_string(), text, variant })
    }

    pub fn generated(seeds: Range<u64>, recipe: &Recipe) -> impl Iterator<Item = Self> {
        seeds.map(move |seed| Self {
            name: format!("{:?} seed {seed}", recipe.scheduler).to_lowercase(),
            text: generate::scenario(seed, recipe),
            variant: None,
        })
    }

    /// Each story's base and variants, where they have Hadoop 3.4's behaviour.
    pub fn stories() -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        for story in yarnscope_stories::ALL {
            let base = Self { name: story.id.into(), text: story.yaml.into(), variant: None };
            let variants = base.load(None)?.variants.into_iter().map(|variant| Self {
                name: format!("{} {}", story.id, variant.name),
                variant: Some(variant.name),
                ..base.clone()
            });
            for case in [base.clone()].into_iter().chain(variants) {
                if case.load(None)?.scenario.config.behaviour == Behaviour::default() {
                    cases.push(case);
                }
            }
        }
        Ok(cases)
    }

    pub fn load(&self, until: Option<Millis>) -> Result<Loaded, LoadError> {
        let options = Options { variant: self.variant.clone(), until, ..Options::default() };
        yarnscope_import::load(&[Source::new(&*self.name, &*self.text)], &options)
    }
}
