//! Which of a step's events gives it its headline.

use Importance as I;
use StepKind as K;
use yarnscope_core::{AppState, EndCause, Event, ExitStatus, RequestKey, UnreserveCause};
use yarnscope_sim::WorldEvent;
use yarnscope_view::StepKind;

use crate::step_event::StepEvent;

/// The most important first. Events of equal importance share one sentence of a caption.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    AppRejected,
    NodeRemoved,
    NodeAdded,
    NodeDecommissioning,
    OutOfMemory,
    QueuesRefreshed,
    NodeDown,
    SubmittedOrRefused,
    DeadContainerDelivered,
    Preempted,
    AppKilled,
    AttemptFailed,
    AppFailed,
    LaunchFailed,
    CompletionDropped,
    TaskTimedOut,
    Marked,
    Killable,
    Allocated,
    Reserved,
    AppFinished,
    AppFinishing,
    LaunchQueued,
    ChildSubmitted,
    Unreserved,
    RequestRestored,
    AppActivated,
    Flexed,
    BatchArrived,
    AskChanged,
    NodeFreed,
    Vanished,
    NeverLaunched,
    Released,
    Completed,
    CompletedWithError,
    EndedWithNodeOrAttempt,
    NodeResized,
    Unmarked,
    QueueCreated,
    QueueRemoved,
    ProcessFailed,
    AmPaused,
    AmResumed,
    EventMissed,
    Releasing,
    AmRegistered,
    TokenRevoked,
    KillDelivered,
    Warned,
    TaskLost,
    Acquired,
    ProcessLaunched,
    ProcessFinished,
    ProcessStopped,
    SeenRunning,
    TaskFinished,
}

impl StepEvent<'_> {
    /// The kind of step that it makes, and its importance. `None` for an event that goes without saying.
    pub fn importance(self) -> Option<(StepKind, Importance)> {
        match self {
            Self::Submitted(_) => Some((K::Submit, I::SubmittedOrRefused)),
            Self::Refused(..) => Some((K::Reject, I::SubmittedOrRefused)),
            Self::Warned(_) => Some((K::Warn, I::Warned)),
            Self::Rm(event) => event_importance(event),
            Self::World(event) => world_importance(event),
        }
    }
}

fn event_importance(event: &Event) -> Option<(StepKind, Importance)> {
    Some(match *event {
        Event::AppRejected { .. } => (K::Reject, I::AppRejected),
        Event::NodeRemoved { .. } => (K::Node, I::NodeRemoved),
        Event::NodeDecommissioning { .. } => (K::Node, I::NodeDecommissioning),
        Event::NodeResized { .. } => (K::Node, I::NodeResized),
        Event::NodeAdded { .. } => (K::Node, I::NodeAdded),
        Event::QueuesRefreshed => (K::Refresh, I::QueuesRefreshed),
        Event::DeadContainerDelivered { .. } => (K::Fail, I::DeadContainerDelivered),

        Event::AppState { state: AppState::Killed, .. } => (K::Kill, I::AppKilled),
        Event::AttemptFailed { .. } => (K::Fail, I::AttemptFailed),
        Event::AppState { state: AppState::Failed, .. } => (K::Fail, I::AppFailed),
        Event::MarkedForPreemption { .. } => (K::Mark, I::Marked),
        Event::MarkedKillable { .. } => (K::Mark, I::Killable),
        Event::Allocated { .. } => (K::Allocate, I::Allocated),
        Event::Reserved { .. } => (K::Reserve, I::Reserved),
        Event::AppState { state: AppState::Finished, .. } => (K::Finish, I::AppFinished),
        Event::AppState { state: AppState::Finishing, .. } => (K::Finish, I::AppFinishing),
        Event::Unreserved { cause: UnreserveCause::AttemptEnded, .. } => return None,
        Event::Unreserved { .. } => (K::Unreserve, I::Unreserved),
        Event::RequestRestored { .. } => (K::Ask, I::RequestRestored),
        Event::AppActivated { .. } => (K::Activate, I::AppActivated),
        Event::AskChanged { key: RequestKey::AM, .. } => return None,
        // An AM's table catching up with its grants changes nothing.
        Event::AskChanged { before, count, .. } if before == count => return None,
        Event::AskChanged { .. } => (K::Ask, I::AskChanged),
        Event::NodeFreed { .. } => (K::Confirm, I::NodeFreed),
        Event::Ended { cause, .. } => match cause {
            EndCause::Preempted => (K::Preempt, I::Preempted),
            EndCause::Vanished => (K::Confirm, I::Vanished),
            EndCause::NeverLaunched => (K::Kill, I::NeverLaunched),
            EndCause::ReleasedByAm => (K::Release, I::Released),
            EndCause::Exited(ExitStatus::Success) => (K::Complete, I::Completed),
            EndCause::Exited(_) => (K::Complete, I::CompletedWithError),
            EndCause::NodeLost | EndCause::AttemptEnded => (K::Kill, I::EndedWithNodeOrAttempt),
        },
        Event::Unmarked { .. } => (K::Mark, I::Unmarked),
        Event::QueueCreated { .. } => (K::Refresh, I::QueueCreated),
        Event::QueueRemoved { .. } => (K::Refresh, I::QueueRemoved),
        Event::AppState { state: AppState::Running, .. } => (K::Register, I::AmRegistered),
        Event::Acquired { container } if !container.is_am => (K::Acquire, I::Acquired),
        Event::Launched { .. } => (K::Launch, I::SeenRunning),
        // It is captioned as a violation instead.
        Event::SchedulerStuck { .. } => return None,
        Event::AppState { .. } | Event::AttemptState { .. } | Event::Acquired { .. } | Event::Trace(_) => return None,
    })
}

fn world_importance(event: &WorldEvent) -> Option<(StepKind, Importance)> {
    use WorldEvent as W;
    Some(match event {
        W::NodeDown { .. } => (K::Node, I::NodeDown),
        W::OutOfMemory { .. } => (K::Fail, I::OutOfMemory),
        W::LaunchFailed { .. } => (K::Fail, I::LaunchFailed),
        W::CompletionDropped { .. } => (K::Fail, I::CompletionDropped),
        W::TaskTimedOut { .. } => (K::Fail, I::TaskTimedOut),
        W::LaunchQueued { .. } => (K::Wait, I::LaunchQueued),
        W::ChildSubmitted { .. } => (K::Submit, I::ChildSubmitted),
        W::Flexed { .. } => (K::Ask, I::Flexed),
        W::BatchArrived { .. } => (K::Ask, I::BatchArrived),
        W::Exited { status: ExitStatus::Failed, .. } => (K::Fail, I::ProcessFailed),
        W::AmPaused { .. } => (K::Wait, I::AmPaused),
        W::AmResumed { .. } => (K::Wait, I::AmResumed),
        W::EventMissed { .. } => (K::Wait, I::EventMissed),
        W::Releasing { .. } => (K::Release, I::Releasing),
        W::TokenRevoked { .. } => (K::Stop, I::TokenRevoked),
        W::KillDelivered { .. } => (K::Stop, I::KillDelivered),
        W::TaskLost { .. } => (K::Learn, I::TaskLost),
        W::Launched { .. } => (K::Launch, I::ProcessLaunched),
        W::Exited { status: ExitStatus::Success, .. } => (K::Stop, I::ProcessFinished),
        W::Exited { .. } => (K::Stop, I::ProcessStopped),
        W::TaskFinished { .. } => (K::Learn, I::TaskFinished),
        W::AskSent { .. } => return None,
    })
}
