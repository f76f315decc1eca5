//! Where one queue's settings are looked up.

use std::collections::{BTreeMap, BTreeSet};

use crate::Location;
use crate::hadoop::properties::{Properties, Property};
use crate::settings::{CAPACITY_PREFIX, Setting};

#[derive(Clone)]
pub(super) struct Scope<'a> {
    /// Whether a cluster-wide setting stands in for one that the queue lacks.
    pub sees_globals: bool,
    /// The queue's path, with `*` for the name of one that is yet to be created.
    pub path: String,
    properties: &'a Properties,
    /// Prefixes of property names. The first under which a key is set decides.
    prefixes: Vec<String>,
    /// The location for a finding about the queue that no single property causes.
    pub listed_at: Location,
}

/// `yarn.scheduler.capacity.<path>.`
pub(super) fn prefix(path: &str) -> String {
    format!("{CAPACITY_PREFIX}{path}.")
}

impl<'a> Scope<'a> {
    pub fn new(path: String, prefixes: Vec<String>, properties: &'a Properties, listed_at: &Location) -> Self {
        Self { sees_globals: true, path, properties, prefixes, listed_at: listed_at.clone() }
    }

    pub fn is_root(&self) -> bool {
        self.path == "root"
    }

    pub fn is_template(&self) -> bool {
        self.path.ends_with(".*")
    }

    pub fn get(&self, setting: &Setting) -> Option<&'a Property> {
        self.key(setting.name)
    }

    /// One of a pair of settings: the first for the empty label, the second for any other.
    pub fn labelled(&self, [plain, by_label]: [&Setting; 2], label: &str) -> Option<&'a Property> {
        if label.is_empty() { self.get(plain) } else { self.key(&by_label.named(label)) }
    }

    fn key(&self, key: &str) -> Option<&'a Property> {
        self.prefixes.iter().find_map(|prefix| self.properties.get(&format!("{prefix}{key}")))
    }

    /// Properties whose keys start with `start`, by the rest of the key.
    pub fn under(&self, start: &str) -> BTreeMap<&'a str, &'a Property> {
        self.prefixes.iter().rev().flat_map(|prefix| self.properties.under(&format!("{prefix}{start}"))).collect()
    }

    /// The empty label, and each that one of the queue's keys names. `ConfiguredNodeLabels`.
    pub fn labels(&self) -> BTreeSet<&'a str> {
        self.under(LABEL_KEY).into_keys().filter_map(|rest| Some(rest.split_once('.')?.0)).chain([""]).collect()
    }

    pub fn location(&self, property: Option<&Property>) -> Location {
        property.map_or(&self.listed_at, |property| &property.location).clone()
    }
}

pub(super) const LABEL_KEY: &str = "accessible-node-labels.";
