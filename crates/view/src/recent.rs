//! What led up to a moment: the messages, and the working of the latest decision.

use serde::{Deserialize, Serialize};

use crate::{CheckRow, Millis, Party, StepKind};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub sequence: Sequence,
    pub decision: Option<Decision>,
}

/// A sequence diagram.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    /// From left to right, each with its name. Every party of a row has one.
    pub lanes: Vec<(Party, String)>,
    pub rows: Vec<SequenceRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SequenceRow {
    /// Its step or, for idle heartbeats, the one before them.
    pub step: u64,
    pub time_ms: Millis,
    pub kind: RowKind,
    pub label: String,
    /// What sort of thing it tells of.
    pub about: StepKind,
    pub app: Option<u32>,
    /// After it, the ResourceManager still charges a node for a container that it has killed.
    pub awaits_exit: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowKind {
    Message {
        from: Party,
        to: Party,
    },
    /// Something that one party does by itself.
    Act(Party),
    /// These nodes' heartbeats of one instant, which changed nothing.
    IdleHeartbeats(Vec<u32>),
    /// Too many of those to draw.
    Fold,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub step: u64,
    pub time_ms: Millis,
    pub headline: String,
    /// Each with its heading. A row's `properties` are Hadoop's own names for the method and the activity.
    pub parts: Vec<(String, Vec<CheckRow>)>,
}

impl RowKind {
    pub fn parties(&self) -> Vec<Party> {
        match *self {
            Self::Message { from, to } => vec![from, to],
            Self::Act(party) => vec![party],
            Self::IdleHeartbeats(_) | Self::Fold => Vec::new(),
        }
    }
}
