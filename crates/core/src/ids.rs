//! Identities. Nodes, racks and applications are numbered densely by the caller.

use std::sync::Arc;

use yarnscope_pack::Pack;

/// Virtual time, or a length of it, in milliseconds.
pub type Millis = u64;

/// The name of a host, user, group, label or queue.
pub type Name = Arc<str>;

macro_rules! index_id {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            pub const fn from_index(index: usize) -> Self {
                Self(index as u32)
            }
        }
    )*};
}

index_id! {
    /// Chosen by the caller, and never used for a second node.
    NodeId;
    #[derive(Pack)]
    RackId;
    /// Chosen by the caller. Hadoop's own number is [`App::sequence`](crate::App::sequence).
    #[derive(Pack)]
    AppId;
    /// Issued by the scheduler, and stable across refreshes.
    #[derive(Pack)]
    QueueId;
    #[derive(Pack)]
    UserId;
    /// An index into [`Config::partitions`](crate::Config::partitions).
    #[derive(Pack)]
    PartitionId;
}

impl QueueId {
    pub const ROOT: Self = Self(0);
}

impl PartitionId {
    /// The nodes without a label.
    pub const DEFAULT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId {
    pub app: AppId,
    /// From 1.
    pub number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContainerId {
    pub attempt: AttemptId,
    /// From 1 within the attempt. Reservations take a number too.
    pub serial: u32,
}

impl ContainerId {
    pub const fn app(self) -> AppId {
        self.attempt.app
    }
}

/// A row of an application's ask table. Rows are served in this type's order: the smallest
/// priority number first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub struct RequestKey {
    pub priority: i32,
    /// Hadoop's `allocationRequestId`.
    pub request_id: i32,
}

impl RequestKey {
    /// The key under which the ResourceManager asks for an ApplicationMaster.
    pub const AM: Self = Self { priority: 0, request_id: -1 };
}
