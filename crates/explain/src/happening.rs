//! The separate things that happen in one step of the simulator, and how much each is worth telling.

use yarnscope_core::{
    AppId, AppState, ContainerId, ContainerInfo, EndCause, Event, ExitStatus, Input, NodeId, Refusal, Reply,
    RequestKey, Trace, UnreserveCause,
};
use yarnscope_sim::{Step, WorldEvent};

use crate::view::StepKind;

#[derive(Clone, Copy)]
pub(crate) enum Happening<'a> {
    Submitted(AppId),
    /// The RM refused an AM's call or a refresh.
    Refused(Option<AppId>, &'a Refusal),
    Rm(&'a Event),
    /// An AM was told that this container will be preempted.
    Warned(ContainerId),
    World(&'a WorldEvent),
}

/// In order, without traces.
pub(crate) fn happenings(step: &Step) -> impl Iterator<Item = Happening<'_>> {
    let exchange = step.exchange.as_ref().map(|exchange| (&exchange.input, &exchange.reply));
    let opening = match exchange {
        Some((Input::Submit(submission), _)) => Some(Happening::Submitted(submission.app)),
        Some((Input::Refresh(_) | Input::Restart(_), Reply::Refused(refusal))) => {
            Some(Happening::Refused(None, refusal))
        }
        Some((Input::Allocate(call), Reply::Refused(refusal))) if *refusal != Refusal::UnknownAttempt => {
            Some(Happening::Refused(Some(call.attempt.app), refusal))
        }
        _ => None,
    };
    let warnings = match exchange {
        Some((_, Reply::Allocate(reply))) => &reply.preemption_warnings[..],
        _ => &[],
    };
    let events = step.events.iter().filter(|event| !matches!(event, Event::Trace(_))).map(Happening::Rm);
    let warned = warnings.iter().copied().map(Happening::Warned);
    opening.into_iter().chain(events).chain(warned).chain(step.world.iter().map(Happening::World))
}

/// The happening that gives a step its headline. A step without one is not told.
pub(crate) fn lead(step: &Step) -> Option<(Happening<'_>, StepKind)> {
    if is_start_up(step) {
        return None;
    }
    let ranked = happenings(step).filter_map(|happening| Some((happening, happening.weight()?)));
    ranked.min_by_key(|(_, (_, rank))| u8::MAX - rank).map(|(happening, (kind, _))| (happening, kind))
}

/// Nodes that register at time zero belong to the starting state.
pub(crate) fn is_start_up(step: &Step) -> bool {
    step.time == 0 && matches!(input(step), Some(Input::RegisterNode(_)))
}

pub(crate) fn input(step: &Step) -> Option<&Input> {
    step.exchange.as_ref().map(|exchange| &exchange.input)
}

pub(crate) fn traces(step: &Step) -> impl Iterator<Item = &Trace> {
    step.events.iter().filter_map(|event| if let Event::Trace(trace) = event { Some(&**trace) } else { None })
}

impl<'a> Happening<'a> {
    /// The kind of step that it makes, and its rank among those of one step. `None` goes without saying.
    pub fn weight(self) -> Option<(StepKind, u8)> {
        match self {
            Self::Submitted(_) => Some((StepKind::Submit, 90)),
            Self::Refused(..) => Some((StepKind::Reject, 90)),
            Self::Warned(_) => Some((StepKind::Warn, 25)),
            Self::Rm(event) => event_weight(event),
            Self::World(event) => world_weight(event),
        }
    }

    pub fn container(self) -> Option<&'a ContainerInfo> {
        use {Event as E, WorldEvent as W};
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
        use {Event as E, WorldEvent as W};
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
                &(Event::NodeAdded { node } | Event::NodeRemoved { node } | Event::SchedulerStuck { node, .. }),
            )
            | Self::World(&(WorldEvent::NodeDown { node, .. } | WorldEvent::TokenRevoked { node, .. })) => Some(node),
            _ => self.container().map(|container| container.node),
        }
    }
}

/// Happenings of one rank are told in one sentence, so no two that read differently share one.
fn event_weight(event: &Event) -> Option<(StepKind, u8)> {
    use StepKind as K;
    Some(match *event {
        Event::AppRejected { .. } => (K::Reject, 99),
        Event::NodeRemoved { .. } => (K::Node, 98),
        Event::NodeAdded { .. } => (K::Node, 97),
        Event::QueuesRefreshed => (K::Refresh, 96),
        Event::DeadContainerDelivered { .. } => (K::Fail, 88),

        Event::AppState { state: AppState::Killed, .. } => (K::Kill, 84),
        Event::AttemptFailed { .. } => (K::Fail, 83),
        Event::AppState { state: AppState::Failed, .. } => (K::Fail, 82),
        Event::MarkedForPreemption { .. } => (K::Mark, 78),
        Event::MarkedKillable { .. } => (K::Mark, 77),
        Event::Allocated { .. } => (K::Allocate, 75),
        Event::Reserved { .. } => (K::Reserve, 74),
        Event::AppState { state: AppState::Finished, .. } => (K::Finish, 72),
        Event::AppState { state: AppState::Finishing, .. } => (K::Finish, 71),
        Event::Unreserved { cause: UnreserveCause::AttemptEnded, .. } => return None,
        Event::Unreserved { .. } => (K::Unreserve, 68),
        Event::RequestRestored { .. } => (K::Ask, 66),
        Event::AppActivated { .. } => (K::Activate, 64),
        Event::AskChanged { key: RequestKey::AM, .. } => return None,
        // An AM's table catching up with its grants changes nothing.
        Event::AskChanged { before, count, .. } if before == count => return None,
        Event::AskChanged { .. } => (K::Ask, 60),
        Event::NodeFreed { .. } => (K::Confirm, 56),
        Event::Ended { cause, .. } => match cause {
            EndCause::Preempted => (K::Preempt, 86),
            EndCause::Vanished => (K::Confirm, 55),
            EndCause::NeverLaunched => (K::Kill, 54),
            EndCause::ReleasedByAm => (K::Release, 53),
            EndCause::Exited(ExitStatus::Success) => (K::Complete, 52),
            EndCause::Exited(_) => (K::Complete, 51),
            EndCause::NodeLost | EndCause::AttemptEnded => (K::Kill, 50),
        },
        Event::Unmarked { .. } => (K::Mark, 48),
        Event::QueueCreated { .. } => (K::Refresh, 46),
        Event::QueueRemoved { .. } => (K::Refresh, 45),
        Event::AppState { state: AppState::Running, .. } => (K::Register, 30),
        Event::Acquired { container } if !container.is_am => (K::Acquire, 22),
        Event::Launched { .. } => (K::Launch, 12),
        // Its violation tells it.
        Event::SchedulerStuck { .. } => return None,
        Event::AppState { .. } | Event::AttemptState { .. } | Event::Acquired { .. } | Event::Trace(_) => return None,
    })
}

fn world_weight(event: &WorldEvent) -> Option<(StepKind, u8)> {
    use {StepKind as K, WorldEvent as W};
    Some(match event {
        W::NodeDown { .. } => (K::Node, 95),
        W::LaunchFailed { .. } => (K::Fail, 81),
        W::CompletionDropped { .. } => (K::Fail, 80),
        W::TaskTimedOut { .. } => (K::Fail, 79),
        W::LaunchQueued { .. } => (K::Wait, 70),
        W::ChildSubmitted { .. } => (K::Submit, 69),
        W::Flexed { .. } => (K::Ask, 63),
        W::BatchArrived { .. } => (K::Ask, 62),
        W::Exited { status: ExitStatus::Failed, .. } => (K::Fail, 44),
        W::AmPaused { .. } => (K::Wait, 42),
        W::AmResumed { .. } => (K::Wait, 41),
        W::EventMissed { .. } => (K::Wait, 40),
        W::Releasing { .. } => (K::Release, 38),
        W::TokenRevoked { .. } => (K::Stop, 28),
        W::KillDelivered { .. } => (K::Stop, 27),
        W::TaskLost { .. } => (K::Learn, 24),
        W::Launched { .. } => (K::Launch, 18),
        W::Exited { status: ExitStatus::Success, .. } => (K::Stop, 16),
        W::Exited { .. } => (K::Stop, 15),
        W::TaskFinished { .. } => (K::Learn, 10),
        W::AskSent { .. } => return None,
    })
}
