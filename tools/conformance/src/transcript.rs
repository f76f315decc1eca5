//! What the Java harness answers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// One for each input that Hadoop survived.
    pub answers: Vec<Answer>,
    /// The exception that kept the ResourceManager from starting, or would have ended it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// Whether the failure is an input from which it never returned.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hung: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The facts that this input changed, by subject. `None` is a subject that is gone.
    pub changes: BTreeMap<String, Option<String>>,
    /// Hadoop's own words. They are shown, and not compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
}

/// How long the ResourceManager took, without RPC and the signing of container tokens.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Timing {
    /// For each input. The CapacityScheduler's opening run of registrations is not measured.
    #[serde(default)]
    pub nanos: Vec<u64>,
    /// Containers allocated in all, to show that Hadoop did the same work.
    #[serde(default)]
    pub allocated: u64,
    pub(crate) failure: Option<String>,
}
