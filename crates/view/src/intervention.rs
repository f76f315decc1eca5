//! What a reader does to a run, on its picture.

use serde::{Deserialize, Serialize};

/// Things go by their names, and queues by their paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Intervention {
    AddJob {
        queue: String,
    },
    /// In per cent of the parent's guarantee. Under the FairScheduler it sets the weight that gives this share.
    SetGuarantee {
        queue: String,
        partition: String,
        percent: u32,
    },
    /// In per cent of the parent's maximum or, under the FairScheduler, of the cluster.
    SetMaximum {
        queue: String,
        partition: String,
        percent: u32,
    },
    /// One like the last node.
    AddNode,
    FailNode(String),
    KillContainer(String),
    FinishContainer(String),
    KillApp(String),
    FinishApp(String),
    Preemption(bool),
    MultiNodePlacement(bool),
    /// Puts off the end of the run.
    RunOn,
}
