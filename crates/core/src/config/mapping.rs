//! Queue mappings, in the form to which Hadoop reduces both the legacy and the JSON syntax.

use crate::Name;

#[derive(Clone, Debug, PartialEq)]
pub struct MappingRule {
    pub matches: MappingMatch,
    pub action: MappingAction,
    /// What happens when the action's queue is not usable.
    pub fallback: MappingFallback,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MappingMatch {
    All,
    User(Name),
    Group(Name),
    Application(Name),
}

/// A path may hold `%user`, `%primary_group`, `%secondary_group`, `%application`, `%specified`
/// and `%default` as whole parts.
#[derive(Clone, Debug, PartialEq)]
pub enum MappingAction {
    Place {
        path: Name,
        create: bool,
    },
    /// Changes what `%default` means for later rules.
    SetDefault {
        path: Name,
    },
    Reject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MappingFallback {
    Skip,
    PlaceInDefault,
    Reject,
}
