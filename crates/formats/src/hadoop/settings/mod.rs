//! Every Hadoop setting that yarnscope knows. This one table drives parsing, checks, editor help
//! and `docs/src/settings.md`.

use super::reader::FromProperty;

/// Declares a constant for each row, and `SETTINGS` with all of them. A row reads
/// `CONSTANT: Scope name, Type = default, Support, help;`.
macro_rules! settings {
    ($($constant:ident: $scope:ident $name:expr, $kind:ident = $default:literal, $support:ident, $help:literal;)*) => {
        $(pub const $constant: &$crate::settings::Setting = &$crate::settings::Setting {
            name: $name,
            scope: $crate::settings::Scope::$scope,
            kind: $crate::settings::Kind::$kind,
            default: $default,
            support: $crate::settings::Support::$support,
            // The warning about a setting that is left out quotes its help.
            help: match $crate::settings::Support::$support {
                $crate::settings::Support::Modelled | $crate::settings::Support::Harmless => $crate::help($help),
                _ => $help,
            },
        };)*
        pub const SETTINGS: &[&$crate::settings::Setting] = &[$($constant),*];
    };
}
pub(crate) use settings;

pub mod capacity;
pub mod cluster;
pub mod preemption;
pub mod queue;

pub const CAPACITY_PREFIX: &str = "yarn.scheduler.capacity.";
pub const ROOT_PREFIX: &str = "yarn.scheduler.capacity.root.";
pub const ROOT_QUEUES: &str = "yarn.scheduler.capacity.root.queues";

#[derive(Debug, PartialEq, Eq)]
pub struct Setting {
    /// The full name, or for a queue's setting what follows its path. `*` stands for a name.
    pub name: &'static str,
    pub scope: Scope,
    pub kind: Kind,
    /// Hadoop 3.4's default. Empty where there is none, or where it comes from elsewhere.
    pub default: &'static str,
    pub support: Support,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Cluster,
    /// Any CapacityScheduler queue.
    Queue,
    /// Read on leaves only, and never inherited.
    Leaf,
    Parent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Integer,
    Number,
    Text,
    /// Separated by commas.
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Modelled,
    /// Read, but a run may differ from Hadoop's, so any value but the default draws a warning.
    Approximated,
    /// Cannot change a scheduling decision in a simulation.
    Harmless,
    /// Could change a result, so any value but the default draws a warning.
    NotModelled,
}

impl Support {
    /// Whether a run depends on the setting.
    pub fn is_read(self) -> bool {
        matches!(self, Self::Modelled | Self::Approximated)
    }
}

impl Setting {
    pub fn default_value<T: FromProperty>(&self) -> T {
        T::from_property(self.default).unwrap_or_default()
    }

    pub fn is_default(&self, value: &str) -> bool {
        let number = f64::from_property(value);
        value.trim().eq_ignore_ascii_case(self.default)
            || number.is_some() && number == f64::from_property(self.default)
    }

    /// The name with its `*` filled in.
    pub fn named(&self, name: &str) -> String {
        self.name.replace('*', name)
    }

    /// What stands for the `*` in `name`, if that names this setting. Empty without a `*`.
    pub fn capture<'a>(&self, name: &'a str) -> Option<&'a str> {
        match self.name.split_once('*') {
            None => (name == self.name).then_some(""),
            Some((before, after)) => name.strip_prefix(before)?.strip_suffix(after).filter(|part| !part.is_empty()),
        }
    }
}

/// The table, under headings.
pub const SECTIONS: &[(&str, &[&Setting])] = &[
    ("Cluster", cluster::SETTINGS),
    ("CapacityScheduler", capacity::SETTINGS),
    ("CapacityScheduler queues", queue::SETTINGS),
    ("CapacityScheduler preemption", preemption::SETTINGS),
    ("FairScheduler", crate::hadoop::fair::SETTINGS),
];

pub fn cluster_wide() -> impl Iterator<Item = &'static Setting> {
    SECTIONS.iter().flat_map(|(_, settings)| settings.iter().copied()).filter(|setting| setting.scope == Scope::Cluster)
}

/// The cluster-wide setting with this full name.
pub fn find(name: &str) -> Option<&'static Setting> {
    cluster_wide().find(|setting| setting.capture(name).is_some())
}

const TEMPLATES: [&str; 4] = [
    "leaf-queue-template.",
    "auto-queue-creation-v2.template.",
    "auto-queue-creation-v2.leaf-template.",
    "auto-queue-creation-v2.parent-template.",
];

/// What is left of a queue's key without the prefix of a template, if it has one.
pub fn in_template(key: &str) -> Option<&str> {
    TEMPLATES.iter().find_map(|template| key.strip_prefix(template))
}

/// The setting for what follows a queue's path, whether or not that is part of a template.
pub fn find_for_queue(key: &str) -> Option<&'static Setting> {
    let key = in_template(key).unwrap_or(key);
    queue::SETTINGS.iter().copied().find(|setting| setting.capture(key).is_some())
}

/// Every setting that a full name could be. A queue may be named like a setting, so every dot may end its path.
pub fn candidates(name: &str) -> impl Iterator<Item = &'static Setting> {
    let rest = name.strip_prefix(CAPACITY_PREFIX).filter(|rest| rest.starts_with("root.")).unwrap_or_default();
    find(name).into_iter().chain(rest.match_indices('.').filter_map(|(dot, _)| find_for_queue(&rest[dot + 1..])))
}

pub fn is_modelled(name: &str) -> bool {
    candidates(name).any(|setting| setting.support.is_read())
}

/// Whether a property is known to matter, or lies among those that do and so may be a misspelling of one.
/// Such properties are checked. Fewer may be shared: see `yarnscope_import::needed_value`.
pub fn bears_on_scheduling(name: &str) -> bool {
    const FAMILIES: [&str; 3] = ["yarn.scheduler.", "yarn.resourcemanager.monitor.capacity.", "yarn.resource-types"];
    name.starts_with(CAPACITY_PREFIX)
        || match find(name) {
            Some(setting) => setting.support != Support::Harmless,
            None => FAMILIES.iter().any(|family| name.starts_with(family)),
        }
}
