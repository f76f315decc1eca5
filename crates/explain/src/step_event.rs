//! The separate things that happen in one step of the simulator.

use yarnscope_core::{AppId, ContainerId, ContainerInfo, Event, Input, NodeId, PreemptionRound, Refusal, Reply, Trace};
use yarnscope_sim::{Step, WorldEvent};
use yarnscope_view::StepKind;

#[derive(Clone, Copy)]
pub enum StepEvent<'a> {
    Submitted(AppId),
    /// The RM refused an AM's call or a refresh.
    Refused(Option<AppId>, &'a Refusal),
    Rm(&'a Event),
    /// An AM was told that this container will be preempted.
    Warned(ContainerId),
    World(&'a WorldEvent),
}

/// In order, without traces.
pub fn step_events(step: &Step) -> impl Iterator<Item = StepEvent<'_>> {
    let exchange = step.exchange.as_ref().map(|exchange| (&exchange.input, &exchange.reply));
    let opening = match exchange {
        Some((Input::Submit(submission), _)) => Some(StepEvent::Submitted(submission.app)),
        Some((Input::Refresh(_) | Input::Restart(_), Reply::Refused(refusal))) => {
            Some(StepEvent::Refused(None, refusal))
        }
        Some((Input::Allocate(call), Reply::Refused(refusal))) if *refusal != Refusal::UnknownAttempt => {
            Some(StepEvent::Refused(Some(call.attempt.app), refusal))
        }
        _ => None,
    };
    let warnings = match exchange {
        Some((_, Reply::Allocate(reply))) => &reply.preemption_warnings[..],
        _ => &[],
    };
    let events = step.events.iter().filter(|event| !matches!(event, Event::Trace(_))).map(StepEvent::Rm);
    let warned = warnings.iter().copied().map(StepEvent::Warned);
    opening.into_iter().chain(events).chain(warned).chain(step.world.iter().map(StepEvent::World))
}

/// The event that gives a step its headline. A step without one is not shown.
pub fn headline_event(step: &Step) -> Option<(StepEvent<'_>, StepKind)> {
    if is_start_up(step) {
        return None;
    }
    let ranked = step_events(step).filter_map(|step_event| Some((step_event, step_event.importance()?)));
    ranked.min_by_key(|&(_, (_, importance))| importance).map(|(step_event, (kind, _))| (step_event, kind))
}

/// Nodes that register at time zero belong to the starting state.
pub fn is_start_up(step: &Step) -> bool {
    step.time == 0 && matches!(input(step), Some(Input::RegisterNode(_)))
}

pub fn input(step: &Step) -> Option<&Input> {
    step.exchange.as_ref().map(|exchange| &exchange.input)
}

pub fn traces(step: &Step) -> impl Iterator<Item = &Trace> {
    step.events.iter().filter_map(|event| if let Event::Trace(trace) = event { Some(&**trace) } else { None })
}

pub fn preemption_round(step: &Step) -> Option<&PreemptionRound> {
    traces(step).find_map(|trace| if let Trace::PreemptionRound(round) = trace { Some(round) } else { None })
}

impl<'a> StepEvent<'a> {
    pub fn container(self) -> Option<&'a ContainerInfo> {
        use Event as E;
        use WorldEvent as W;
        match self {
            Self::Rm(
                E::Allocated { container, .. }
                | E::Reserved { container }
                | E::Unreserved { container, .. }
                | E::Acquired { container }
                | E::DeadContainerDelivered { container }
                | E::Launched { container }
                | E::Ended { container, .. }
                | E::NodeFreed { container }
                | E::RequestRestored { container }
                | E::MarkedForPreemption { container, .. }
                | E::Unmarked { container }
                | E::MarkedKillable { container },
            )
            | Self::World(
                W::Launched { container }
                | W::LaunchQueued { container, .. }
                | W::LaunchFailed { container, .. }
                | W::OutOfMemory { container, .. }
                | W::KillDelivered { container, .. }
                | W::Exited { container, .. }
                | W::CompletionDropped { container }
                | W::TaskFinished { container }
                | W::TaskLost { container, .. }
                | W::TaskTimedOut { container, .. }
                | W::Releasing { container, .. },
            ) => Some(container),
            _ => None,
        }
    }

    pub fn container_id(self) -> Option<ContainerId> {
        match self {
            Self::Warned(id) | Self::World(&WorldEvent::TokenRevoked { container: id, .. }) => Some(id),
            _ => self.container().map(|container| container.id),
        }
    }

    pub fn app(self) -> Option<AppId> {
        use Event as E;
        use WorldEvent as W;
        match self {
            Self::Refused(app, _) => app,
            Self::Submitted(app)
            | Self::Rm(
                &(E::AppState { app, .. }
                | E::AppRejected { app, .. }
                | E::AppActivated { app }
                | E::SchedulerStuck { app, .. }
                | E::AskChanged { app, .. }),
            )
            | Self::World(
                &(W::AskSent { app, .. }
                | W::BatchArrived { app, .. }
                | W::Flexed { app, .. }
                | W::AmPaused { app, .. }
                | W::ChildSubmitted { launcher: app, .. }),
            ) => Some(app),
            Self::Rm(E::AttemptState { attempt, .. } | E::AttemptFailed { attempt, .. })
            | Self::World(W::AmResumed { attempt }) => Some(attempt.app),
            _ => self.container_id().map(ContainerId::app),
        }
    }

    pub fn node(self) -> Option<NodeId> {
        match self {
            Self::Rm(
                &(Event::NodeAdded { node }
                | Event::NodeRemoved { node, .. }
                | Event::NodeDecommissioning { node }
                | Event::NodeResized { node, .. }
                | Event::SchedulerStuck { node, .. }),
            )
            | Self::World(&(WorldEvent::NodeDown { node, .. } | WorldEvent::TokenRevoked { node, .. })) => Some(node),
            _ => self.container().map(|container| container.node),
        }
    }
}
