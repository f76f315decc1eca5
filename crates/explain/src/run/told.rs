//! What one step tells.

use yarnscope_core::{AppId, NodeId, Trace};
use yarnscope_sim::{Step, Stop, Violation};

use crate::happening::lead;
use crate::view::StepKind;
use crate::words::{Caption, Words};

#[derive(Clone)]
pub(crate) enum Told {
    Start,
    /// Something happened.
    Step(Step),
    /// An application has a new reason to wait.
    Waiting(AppId),
    /// A search that placed nothing, the first time that it goes this way.
    Fruitless(Trace, Box<Step>),
    Violation(Violation),
    /// Only a guided note.
    Note,
    End(Stop),
}

impl Told {
    pub fn kind(&self) -> StepKind {
        match self {
            Self::Start => StepKind::Start,
            Self::Step(step) => lead(step).map_or(StepKind::Note, |(_, kind)| kind),
            Self::Waiting(_) | Self::Fruitless(..) => StepKind::Wait,
            Self::Violation(_) => StepKind::Violation,
            Self::Note => StepKind::Note,
            Self::End(_) => StepKind::End,
        }
    }

    /// The application and node that the headline is about.
    pub fn parties(&self) -> (Option<AppId>, Option<NodeId>) {
        match *self {
            Self::Step(ref step) => lead(step).map_or((None, None), |(lead, _)| (lead.app(), lead.node())),
            Self::Waiting(app) => (Some(app), None),
            Self::Fruitless(Trace::ProposalRefused { app, node, .. }, _) => (Some(app), Some(node)),
            Self::Fruitless(Trace::ReservationRenewed { container, .. }, _) => {
                (Some(container.id.app()), Some(container.node))
            }
            Self::Violation(ref violation) => Words::parties(&violation.breach),
            _ => (None, None),
        }
    }

    /// The simulator's step, whose traces show the reasoning.
    pub fn step(&self) -> Option<&Step> {
        match self {
            Self::Step(step) => Some(step),
            Self::Fruitless(_, step) => Some(step),
            _ => None,
        }
    }

    pub fn caption(&self, words: Words) -> Caption {
        match self {
            Self::Start => words.start(),
            Self::Step(step) => words.caption(step),
            Self::Waiting(app) => words.waiting(*app),
            Self::Fruitless(trace, _) => words.fruitless(trace),
            Self::Violation(violation) => words.violation(violation),
            Self::Note => Caption::new("Nothing changes at this moment.".into(), words.still_waiting()),
            Self::End(stop) => words.end(*stop),
        }
    }
}
