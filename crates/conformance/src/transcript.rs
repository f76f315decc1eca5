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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The facts that this input changed, by subject. `None` is a subject that is gone.
    pub changes: BTreeMap<String, Option<String>>,
    /// Hadoop's own words. They are shown, and not compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}
