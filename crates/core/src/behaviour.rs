//! Behaviours that changed between Hadoop releases, or were proposed and never shipped. Each default is Hadoop 3.4.

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::Resource;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Behaviour {
    pub release_accounting: ReleaseAccounting,
    pub lost_completion: LostCompletion,
    pub unseen_container_release: UnseenContainerRelease,
    pub am_protection: AmProtection,
    pub am_share_after_preemption: AmShareAfterPreemption,
    pub user_limit_after_shrink: UserLimitAfterShrink,
    pub ideal_shares: IdealShares,
    pub killed_before_acquired: KilledBeforeAcquired,
    pub multi_node_reservation: MultiNodeReservation,
    /// The three changes of [`MultiNodeReservation::SkipRenewal`]. Each default is what the patch describes.
    pub patch_renewal: PatchRenewal,
    pub patch_fulfilment: PatchFulfilment,
    pub patch_reserved_nodes: PatchReservedNodes,
}

/// The line of Hadoop releases whose rules apply. Each is named after one that the core is compared with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
pub enum Release {
    #[strum(serialize = "3.3")]
    V3_3,
    #[default]
    #[strum(serialize = "3.4")]
    V3_4,
}

/// Who is credited when the RM kills a running container (YARN-4148).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ReleaseAccounting {
    /// Application, user, queue and node, at once.
    Immediate,
    /// The node only when its NodeManager reports the exit; the others at once.
    #[default]
    NodeConfirmed,
    /// Proposal: nobody until the NodeManager reports the exit.
    WaitEverywhere,
}

/// A running container that vanishes from heartbeats (YARN-5197).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum LostCompletion {
    Leak,
    #[default]
    Reconcile,
}

/// A container killed after its AM collected it, but before its node reported it running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum UnseenContainerRelease {
    #[default]
    Immediate,
    /// Proposal: the node stays charged until one heartbeat after it learns that the token is void.
    RevokeToken,
}

/// Which containers preemption takes last (YARN-2022).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum AmProtection {
    None,
    /// Draft patch: every container requested at priority 0.
    PriorityZero,
    #[default]
    AmFlag,
    /// Proposal: each application's most urgent, oldest containers, up to this much.
    Quota(Resource),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum AmShareAfterPreemption {
    /// The AM percentage only stops preemption from taking more AMs.
    #[default]
    Floor,
    /// Proposal: AMs beyond the percentage of the guarantee are evicted too.
    Enforce,
}

/// A user left above the user limit because the cluster or queue shrank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum UserLimitAfterShrink {
    #[default]
    Skip,
    /// Proposal: preemption brings the user back within the limit.
    Repair,
}

/// Whether ideal shares respect maximum capacity and zero guarantees (YARN-1957).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum IdealShares {
    Legacy,
    #[default]
    Bounded,
}

/// A container killed before its AM collected it (YARN-1408).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum KilledBeforeAcquired {
    DeliverDead,
    /// Unreleased: withheld from the AM, but not asked for again.
    Drop,
    #[default]
    Restore,
}

/// Reservations under multi-node placement (YARN-9598).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum MultiNodeReservation {
    /// Hadoop 3.2: the scan stops at the first node that yields an allocation or a reservation.
    Legacy,
    /// Proposal: Tao Yang's patch.
    SkipRenewal,
    /// Proposal: Juanjuan Tian's alternative.
    OwnNodeFirst,
    #[default]
    TryAllNodes,
}

/// The patch's first change: what a retried reservation does on a node that lacks the room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum PatchRenewal {
    /// `LOCALITY_SKIPPED`.
    #[default]
    Skip,
    Renew,
}

/// The patch's second change: where `LeafQueue.allocateFromReservedContainer` tries a reservation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum PatchFulfilment {
    /// On its own node. If that gives nothing, the queue's turn goes on.
    #[default]
    ReservedNode,
    /// On its own node, and the queue's turn ends even if that gives nothing: the second objection.
    EndsTurn,
    /// On every node, as in Hadoop 3.2.
    AnyNode,
}

/// The patch's third change: whether a scan proposes nodes that are reserved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum PatchReservedNodes {
    #[default]
    PassOver,
    Propose,
}
