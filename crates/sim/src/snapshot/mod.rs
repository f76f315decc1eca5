//! What a real ResourceManager said, beyond the state itself. The model's state is compared with it.

mod doubt;

use strum::{IntoStaticStr, VariantArray};
use yarnscope_core::{Name, PartitionId, Resource};
use yarnscope_pack::Pack;

pub(crate) use self::doubt::Differences;
pub use self::doubt::{Difference, Doubt, Figure};
use crate::WaitReason;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub sources: Vec<Source>,
    pub queues: Vec<ReportedQueue>,
    /// The run has other settings than were supplied, so it begins with a refresh.
    pub is_what_if: bool,
}

impl Snapshot {
    pub fn has(&self, source: Source) -> bool {
        self.sources.contains(&source)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Source {
    /// `capacity-scheduler.xml`, `fair-scheduler.xml` or the like.
    Settings,
    #[strum(serialize = "scheduler")]
    SchedulerReply,
    #[strum(serialize = "nodes")]
    NodesReply,
    #[strum(serialize = "apps")]
    AppsReply,
    Activities,
}

/// A queue's figures in one partition. Memory is in MB.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportedQueue {
    pub path: Name,
    pub partition: PartitionId,
    pub guarantee: Option<i64>,
    pub maximum: Option<i64>,
    /// Without reservations.
    pub used: Option<i64>,
    pub am_used: Option<i64>,
    pub am_limit: Option<Resource>,
    pub am_fraction: Option<f32>,
    pub user_limit_factor: Option<f32>,
}

/// The cause and figures in an application's diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub struct RmDiagnostic {
    /// [`WaitReason::Unknown`] if it names none.
    pub reason: WaitReason,
    pub request: Option<Resource>,
    /// What counts against `limit` already.
    pub used: Option<Resource>,
    pub limit: Option<Resource>,
    /// The size of the partition or, for a refused ask, the configured maximum.
    pub total: Option<Resource>,
}
