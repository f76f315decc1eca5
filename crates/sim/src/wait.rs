//! The one reason for an application's wait at one moment.

use strum::{IntoStaticStr, VariantArray};
use yarnscope_core::{Diagnosis, FairRule, Refusal, Rule};
use yarnscope_pack::Pack;

use crate::Doubt;

#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    Scheduler(Diagnosis),
    /// It lacks a node, while a good part of its partition's nodes are out of service.
    NodesUnavailable(Diagnosis),
    AmNotRegistered,
    Rejected(Refusal),
    /// Its AM was refused what it asked for, and failed.
    AskRefused(Refusal),
    /// Too little was supplied to work the cause out, but the real ResourceManager has named it.
    Reported {
        reason: WaitReason,
        doubt: Doubt,
    },
    Unknown(Doubt),
}

impl Wait {
    pub fn reason(&self) -> WaitReason {
        match self {
            Self::Scheduler(diagnosis) => WaitReason::of(diagnosis),
            Self::NodesUnavailable(_) => WaitReason::NodesUnavailable,
            Self::AmNotRegistered => WaitReason::AmNotRegistered,
            Self::Rejected(_) => WaitReason::Rejected,
            Self::AskRefused(_) => WaitReason::AskRefused,
            Self::Reported { reason, .. } => *reason,
            Self::Unknown(_) => WaitReason::Unknown,
        }
    }

    /// The scheduler's checks, if the cause rests on them.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        match self {
            Self::Scheduler(diagnosis) | Self::NodesUnavailable(diagnosis) => Some(diagnosis),
            _ => None,
        }
    }
}

/// Why an application does not get on: as a rule, why its first outstanding ask is not met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum WaitReason {
    NoNodes,
    MaxRunningApps,
    QueueAmLimit,
    UserAmLimit,
    NoNodeFits,
    QueueMaximum,
    UserLimit,
    AwaitingActivation,
    LabelAccess,
    RoomWithheld,
    Locality,
    /// A labelled node will lend its room once the ask has been passed over often enough.
    BorrowingDelay,
    /// Nothing is in the way: it waits for a heartbeat or update, or for those ahead of it.
    #[strum(serialize = "its-turn")]
    Turn,
    NodesUnavailable,
    AmNotRegistered,
    Rejected,
    AskRefused,
    /// What was supplied from a real cluster does not settle it.
    Unknown,
}

impl WaitReason {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        diagnosis.obstacle().map_or(Self::Turn, Self::of_rule)
    }

    pub fn of_rule(rule: &Rule) -> Self {
        match rule {
            Rule::AskAhead { limit, .. } => Self::of_rule(limit),
            Rule::HasNodes { .. } => Self::NoNodes,
            Rule::MaxRunningApps { .. } => Self::MaxRunningApps,
            Rule::QueueAmLimit { .. } => Self::QueueAmLimit,
            Rule::UserAmLimit { .. } => Self::UserAmLimit,
            Rule::AwaitingActivation { .. } => Self::AwaitingActivation,
            Rule::PartitionAccess { .. } | Rule::PartitionMatches { .. } => Self::LabelAccess,
            Rule::QueueMaximum { .. } => Self::QueueMaximum,
            Rule::QueueRoom { .. } | Rule::RoomWithheld { .. } => Self::RoomWithheld,
            Rule::UserLimit { .. } => Self::UserLimit,
            Rule::LocalityDelay { .. } | Rule::StrictLocality | Rule::NamedPlacesFit => Self::Locality,
            Rule::BorrowingDelay { .. } => Self::BorrowingDelay,
            // The FairScheduler's next update will count it.
            Rule::Fair(FairRule::DemandCounted) => Self::Turn,
            // The other rules are about the room on one node, or on any.
            _ => Self::NoNodeFits,
        }
    }

    /// The application has been turned away, and does not merely wait.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Rejected | Self::AskRefused)
    }
}
