//! What one step shows. All but `Step` are synthetic: the simulator takes no step for them.

use yarnscope_core::{AppId, NodeId, Trace};
use yarnscope_sim::{Step, Stop, Violation};
use yarnscope_view::StepKind;

use crate::describe::{Caption, Describer};
use crate::step_event::headline_event;

#[derive(Clone)]
pub enum StepContent {
    Start,
    /// Something happened.
    Step(Step),
    /// An application has a new reason to wait.
    Waiting(AppId),
    /// A search that placed nothing, the first time that it goes this way.
    FailedSearch(Trace, Box<Step>),
    Violation(Violation),
    /// Only a guided note.
    Note,
    End(Stop),
}

impl StepContent {
    pub fn kind(&self) -> StepKind {
        match self {
            Self::Start => StepKind::Start,
            Self::Step(step) => headline_event(step).map_or(StepKind::Note, |(_, kind)| kind),
            Self::Waiting(_) | Self::FailedSearch(..) => StepKind::Wait,
            Self::Violation(_) => StepKind::Violation,
            Self::Note => StepKind::Note,
            Self::End(_) => StepKind::End,
        }
    }

    /// The application and node that the headline is about.
    pub fn subjects(&self) -> (Option<AppId>, Option<NodeId>) {
        match *self {
            Self::Step(ref step) => headline_event(step)
                .map_or((None, None), |(headline_event, _)| (headline_event.app(), headline_event.node())),
            Self::Waiting(app) => (Some(app), None),
            Self::FailedSearch(Trace::ProposalRefused { app, node, .. }, _) => (Some(app), Some(node)),
            Self::FailedSearch(Trace::ReservationRenewed { container, .. }, _) => {
                (Some(container.id.app()), Some(container.node))
            }
            Self::Violation(ref violation) => Describer::subjects(&violation.breach),
            _ => (None, None),
        }
    }

    /// The simulator's step, whose traces show the reasoning.
    pub fn step(&self) -> Option<&Step> {
        match self {
            Self::Step(step) => Some(step),
            Self::FailedSearch(_, step) => Some(step),
            _ => None,
        }
    }

    pub fn caption(&self, describer: Describer) -> Caption {
        match self {
            Self::Start => describer.start(),
            Self::Step(step) => describer.caption(step),
            Self::Waiting(app) => describer.waiting(*app),
            Self::FailedSearch(trace, _) => describer.failed_search(trace),
            Self::Violation(violation) => describer.violation(violation),
            Self::Note => Caption::new("Nothing changes at this moment.".into(), describer.still_waiting()),
            Self::End(stop) => describer.end(*stop),
        }
    }
}
