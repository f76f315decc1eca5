//! Where the scenarios to compare come from.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use yarnscope_core::{Behaviour, Config, Millis, Release};
use yarnscope_formats::document::Document;
use yarnscope_formats::findings::Findings;
use yarnscope_formats::{LoadError, Loaded, Location, Options, Source, xml, yaml};

use crate::generate::{self, Recipe};

/// One scenario, in one variant.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Case {
    pub name: String,
    pub text: String,
    pub variant: Option<String>,
}

/// Whether Hadoop 3.4 is what it claims to be.
pub fn is_todays(config: &Config) -> bool {
    config.behaviour == Behaviour::default() && config.release == Release::default()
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

    /// Each story's base and variants, where they have Hadoop 3.4's behaviour and differ from each other.
    pub fn stories() -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        for story in yarnscope_stories::ALL {
            let base = Self { name: story.id.into(), text: story.yaml.into(), variant: None };
            let variants = base.load(None)?.variants.into_iter().map(|variant| Self {
                name: format!("{} {}", story.id, variant.name),
                variant: Some(variant.name),
                ..base.clone()
            });
            let mut seen = Vec::new();
            for case in [base.clone()].into_iter().chain(variants) {
                let scenario = case.load(None)?.scenario;
                if is_todays(&scenario.config) && !seen.contains(&scenario) {
                    seen.push(scenario);
                    cases.push(case);
                }
            }
        }
        Ok(cases)
    }

    /// Its inline files of properties, if nothing else in it sets any.
    pub fn xml(&self) -> Vec<String> {
        let document = Document { text: self.text.clone(), start: Location::default() };
        let root = yaml::parse(&document, &mut Findings::default());
        let root = root.filter(|root| self.variant.is_none() && root.get("conf").or(root.get("queues")).is_none());
        let files = root.iter().flat_map(|root| root.entries_of("files")).filter_map(|(_, file)| file.text());
        files.filter(|text| xml::root_name(text) == Some("configuration")).map(str::to_owned).collect()
    }

    pub fn load(&self, until: Option<Millis>) -> Result<Loaded, LoadError> {
        let options = Options { variant: self.variant.clone(), until, ..Options::default() };
        yarnscope_import::load(&[Source::new(&*self.name, &*self.text)], &options)
    }
}
