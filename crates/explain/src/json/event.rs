//! Events, as flat JSON objects.

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};
use yarnscope_core::{
    AppId, AttemptFailure, AttemptState, EndCause, Event as Rm, ExitStatus, Locality, Millis, NodeId, PreemptionReason,
    Trace, UnreserveCause,
};
use yarnscope_sim::{LaunchFailure, ReleaseReason, Step, WorldEvent as World};

use super::Amounts;
use crate::StepContent;
use crate::describe::{Describer, app_state, container_state};
use crate::step_event::{StepEvent, step_events};

macro_rules! event {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        /// Something that happened. Which fields it has depends on `event`.
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        #[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
        #[non_exhaustive]
        pub struct Event {
            /// Virtual time.
            pub time_ms: u64,
            /// Its type, such as `allocated`.
            pub event: String,
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        pub const FIELDS: &[&str] = &["time_ms", $(stringify!($field)),*];
    };
}

event! {
    /// The application's name.
    app: String,
    /// The queue's full path.
    queue: String,
    /// Such as `J1#3`, or `J1#2.3` in a second attempt.
    container: String,
    /// The node's name.
    node: String,
    /// Whether the container is an AM's.
    am: bool,
    /// Of the container, or of each one asked for.
    size: Amounts,
    /// Of the request.
    priority: i32,
    /// The attempt's number.
    attempt: u32,
    /// The state reached, in Hadoop's word.
    state: String,
    /// The state that a container left.
    from: String,
    /// The invariant that broke.
    invariant: String,
    /// What brought it about.
    cause: String,
    /// Why it was chosen, or why it waits.
    reason: String,
    /// How a process ended.
    status: String,
    /// `node-local`, `rack-local` or `off-switch`.
    locality: String,
    /// Whether a reservation was fulfilled.
    from_reservation: bool,
    /// False if the node stays charged until `node-freed`.
    node_freed: bool,
    /// The earliest time of the kill.
    kill_ms: u64,
    /// The new total.
    count: u32,
    /// The total before.
    before: u32,
    /// How many containers the AM really lacks.
    needed: u32,
    /// Whether the AM asks again.
    retry: bool,
    /// The application that a launcher submitted.
    child: String,
    /// A sentence. The wording may change.
    message: String,
}

/// Every value of [`Event::event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum EventType {
    AppSubmitted,
    AppState,
    AppRejected,
    AppActivated,
    AttemptState,
    AttemptFailed,
    AskChanged,
    Allocated,
    Reserved,
    Unreserved,
    Acquired,
    DeadContainerDelivered,
    Running,
    Ended,
    NodeFreed,
    RequestRestored,
    SchedulerStuck,
    Marked,
    Unmarked,
    Killable,
    Warned,
    Refused,
    NodeAdded,
    NodeRemoved,
    NodeDecommissioning,
    NodeResized,
    QueueCreated,
    QueueRemoved,
    QueuesRefreshed,
    Launched,
    LaunchQueued,
    LaunchFailed,
    OutOfMemory,
    KillDelivered,
    TokenRevoked,
    Exited,
    CompletionDropped,
    NodeDown,
    AskSent,
    TaskFinished,
    TaskLost,
    TaskTimedOut,
    Releasing,
    BatchArrived,
    Flexed,
    AmPaused,
    AmResumed,
    ChildSubmitted,
    EventMissed,
    Violation,
    Waiting,
    ProposalRefused,
    ReservationRenewed,
    PreemptionIdle,
    AppMoved,
    Restarted,
}

impl Describer<'_> {
    pub fn events(&self, step: &Step) -> Vec<Event> {
        let happened = step_events(step).map(|step_event| self.step_event_json(step.time, step_event));
        happened.chain(step.violations.iter().map(|violation| self.violation_json(violation))).collect()
    }

    pub fn violation_json(&self, violation: &yarnscope_sim::Violation) -> Event {
        let (app, node) = Self::subjects(&violation.breach);
        Event {
            invariant: text(violation.invariant()),
            cause: text(violation.cause.into_str()),
            message: Some(self.violation_message(violation)),
            ..self.event_about(violation.time, EventType::Violation, app, node)
        }
    }

    /// The event for a step in which nothing changes, and which is shown only the first time.
    pub fn synthetic_step_json(&self, time: Millis, content: &StepContent) -> Option<Event> {
        let (app, node) = content.subjects();
        let event = |kind| self.event_about(time, kind, app, node);
        match content {
            StepContent::Waiting(app) => {
                let reason = self.sim.wait(*app).map(|wait| wait.reason().into_str().into());
                Some(Event { reason, ..event(EventType::Waiting) })
            }
            StepContent::FailedSearch(Trace::ProposalRefused { .. }, _) => Some(event(EventType::ProposalRefused)),
            StepContent::FailedSearch(Trace::ReservationRenewed { .. }, _) => {
                Some(event(EventType::ReservationRenewed))
            }
            StepContent::FailedSearch(Trace::PreemptionRound(_), _) => Some(event(EventType::PreemptionIdle)),
            _ => None,
        }
    }

    fn event_about(&self, time_ms: Millis, kind: EventType, app: Option<AppId>, node: Option<NodeId>) -> Event {
        Event {
            time_ms,
            event: kind.to_string(),
            app: app.map(|app| self.app(app).into()),
            queue: app.map(|app| self.path_of(app)),
            node: node.map(|node| self.node(node).into()),
            ..Event::default()
        }
    }

    fn step_event_json(&self, time: Millis, step_event: StepEvent) -> Event {
        let kind = match step_event {
            StepEvent::Submitted(_) => EventType::AppSubmitted,
            StepEvent::Warned(_) => EventType::Warned,
            StepEvent::Refused(..) => EventType::Refused,
            StepEvent::Rm(event) => rm_type(event),
            StepEvent::World(event) => world_type(event),
        };
        let mut json = self.event_about(time, kind, step_event.app(), step_event.node());
        json.container = step_event.container_id().map(|id| self.container_id(id));
        if let Some(container) = step_event.container() {
            json.am = Some(container.is_am);
            json.size = Some(self.amounts(container.size));
            json.priority = Some(container.key.priority);
        }
        match step_event {
            StepEvent::Submitted(_) | StepEvent::Warned(_) => {}
            StepEvent::Refused(_, refusal) => json.message = Some(self.refusal(refusal)),
            StepEvent::Rm(event) => self.rm_fields(event, &mut json),
            StepEvent::World(event) => self.world_fields(event, &mut json),
        }
        json
    }

    fn rm_fields(&self, event: &Rm, json: &mut Event) {
        match *event {
            Rm::QueueCreated { queue } | Rm::QueueRemoved { queue } => json.queue = text(&self.path(queue)),
            Rm::AppState { state, .. } => json.state = text(app_state(state).into()),
            Rm::AppRejected { ref refusal, .. } => json.message = Some(self.refusal(refusal)),
            Rm::AttemptState { attempt, state } => {
                (json.attempt, json.state) = (Some(attempt.number), text(attempt_state(state)));
            }
            Rm::AttemptFailed { attempt, cause, .. } => {
                json.attempt = Some(attempt.number);
                json.cause = text(match cause {
                    AttemptFailure::AmContainerEnded(cause) => end_cause(cause),
                    AttemptFailure::Expired => "expired",
                });
            }
            Rm::AskChanged { key, size, before, count, .. } => {
                (json.priority, json.size) = (Some(key.priority), Some(self.amounts(size)));
                (json.before, json.count) = (Some(before), Some(count));
            }
            Rm::Allocated { locality, from_reservation, .. } => {
                json.from_reservation = Some(from_reservation);
                json.locality = text(match locality {
                    Locality::NodeLocal => "node-local",
                    Locality::RackLocal => "rack-local",
                    Locality::OffSwitch => "off-switch",
                });
            }
            Rm::NodeRemoved { decommissioned, .. } => {
                json.cause = text(if decommissioned { "decommissioned" } else { "lost" })
            }
            Rm::NodeResized { capacity, .. } => json.size = Some(self.amounts(capacity)),
            Rm::Unreserved { cause, .. } => json.cause = text(unreserve_cause(cause)),
            Rm::Ended { from, cause, node_freed, .. } => {
                (json.from, json.state) =
                    (text(container_state(from).into()), text(container_state(cause.state()).into()));
                (json.cause, json.node_freed) = (text(end_cause(cause)), Some(node_freed));
            }
            Rm::MarkedForPreemption { kill_at, reason, .. } => {
                (json.kill_ms, json.reason) = (Some(kill_at), text(preemption_reason(reason)));
            }
            _ => {}
        }
    }

    fn world_fields(&self, event: &World, json: &mut Event) {
        match *event {
            World::LaunchFailed { cause, .. } => {
                json.cause = text(match cause {
                    LaunchFailure::NoDevices { .. } => "no-devices",
                    LaunchFailure::TokenRevoked => "token-revoked",
                    LaunchFailure::NodeDown => "node-down",
                });
            }
            World::Exited { status, .. } => json.status = text(exit_status(status)),
            World::AskSent { count, needed, .. } => (json.count, json.needed) = (Some(count), Some(needed)),
            World::TaskLost { status, retry, .. } => {
                (json.status, json.retry) = (text(exit_status(status)), Some(retry))
            }
            World::TaskTimedOut { retry, .. } => json.retry = Some(retry),
            World::Releasing { reason, .. } => {
                json.reason = text(match reason {
                    ReleaseReason::Surplus => "surplus",
                    ReleaseReason::Idle => "idle",
                    ReleaseReason::FlexedDown => "flexed-down",
                });
            }
            World::BatchArrived { tasks, .. } => json.count = Some(tasks),
            World::Flexed { from, to, .. } => (json.before, json.count) = (Some(from), Some(to)),
            World::ChildSubmitted { child, .. } => json.child = text(self.app(child)),
            _ => {}
        }
    }
}

fn text(text: &str) -> Option<String> {
    Some(text.into())
}

fn rm_type(event: &Rm) -> EventType {
    match event {
        Rm::NodeAdded { .. } => EventType::NodeAdded,
        Rm::NodeRemoved { .. } => EventType::NodeRemoved,
        Rm::NodeDecommissioning { .. } => EventType::NodeDecommissioning,
        Rm::NodeResized { .. } => EventType::NodeResized,
        Rm::QueueCreated { .. } => EventType::QueueCreated,
        Rm::QueueRemoved { .. } => EventType::QueueRemoved,
        Rm::QueuesRefreshed => EventType::QueuesRefreshed,
        Rm::AppState { .. } => EventType::AppState,
        Rm::AppRejected { .. } => EventType::AppRejected,
        Rm::AppActivated { .. } => EventType::AppActivated,
        Rm::AttemptState { .. } => EventType::AttemptState,
        Rm::AttemptFailed { .. } => EventType::AttemptFailed,
        Rm::AskChanged { .. } => EventType::AskChanged,
        Rm::Allocated { .. } => EventType::Allocated,
        Rm::Reserved { .. } => EventType::Reserved,
        Rm::Unreserved { .. } => EventType::Unreserved,
        Rm::Acquired { .. } => EventType::Acquired,
        Rm::DeadContainerDelivered { .. } => EventType::DeadContainerDelivered,
        Rm::Launched { .. } => EventType::Running,
        Rm::Ended { .. } => EventType::Ended,
        Rm::NodeFreed { .. } => EventType::NodeFreed,
        Rm::RequestRestored { .. } => EventType::RequestRestored,
        Rm::MarkedForPreemption { .. } => EventType::Marked,
        Rm::Unmarked { .. } => EventType::Unmarked,
        Rm::MarkedKillable { .. } => EventType::Killable,
        Rm::SchedulerStuck { .. } => EventType::SchedulerStuck,
        Rm::Trace(_) => unreachable!("a step's events have no traces"),
    }
}

fn world_type(event: &World) -> EventType {
    match event {
        World::Launched { .. } => EventType::Launched,
        World::LaunchQueued { .. } => EventType::LaunchQueued,
        World::LaunchFailed { .. } => EventType::LaunchFailed,
        World::OutOfMemory { .. } => EventType::OutOfMemory,
        World::KillDelivered { .. } => EventType::KillDelivered,
        World::TokenRevoked { .. } => EventType::TokenRevoked,
        World::Exited { .. } => EventType::Exited,
        World::CompletionDropped { .. } => EventType::CompletionDropped,
        World::NodeDown { .. } => EventType::NodeDown,
        World::AskSent { .. } => EventType::AskSent,
        World::TaskFinished { .. } => EventType::TaskFinished,
        World::TaskLost { .. } => EventType::TaskLost,
        World::TaskTimedOut { .. } => EventType::TaskTimedOut,
        World::Releasing { .. } => EventType::Releasing,
        World::BatchArrived { .. } => EventType::BatchArrived,
        World::Flexed { .. } => EventType::Flexed,
        World::AmPaused { .. } => EventType::AmPaused,
        World::AmResumed { .. } => EventType::AmResumed,
        World::ChildSubmitted { .. } => EventType::ChildSubmitted,
        World::EventMissed { .. } => EventType::EventMissed,
    }
}

fn attempt_state(state: AttemptState) -> &'static str {
    match state {
        AttemptState::Submitted => "SUBMITTED",
        AttemptState::Scheduled => "SCHEDULED",
        AttemptState::Allocated => "ALLOCATED",
        AttemptState::Running => "RUNNING",
        AttemptState::Finishing => "FINISHING",
        AttemptState::Finished => "FINISHED",
        AttemptState::Failed => "FAILED",
        AttemptState::Killed => "KILLED",
    }
}

fn exit_status(status: ExitStatus) -> &'static str {
    match status {
        ExitStatus::Success => "finished",
        ExitStatus::Failed => "failed",
        ExitStatus::Aborted => "aborted",
        ExitStatus::Preempted => "preempted",
        ExitStatus::KilledByResourceManager => "stopped",
    }
}

fn end_cause(cause: EndCause) -> &'static str {
    match cause {
        EndCause::Exited(status) => exit_status(status),
        EndCause::Vanished => "vanished",
        EndCause::ReleasedByAm => "released",
        EndCause::Preempted => "preempted",
        EndCause::AttemptEnded => "attempt-ended",
        EndCause::NodeLost => "node-lost",
        EndCause::NeverLaunched => "never-launched",
    }
}

fn unreserve_cause(cause: UnreserveCause) -> &'static str {
    match cause {
        UnreserveCause::NoLongerNeeded => "no-longer-needed",
        UnreserveCause::OverLimit => "over-limit",
        UnreserveCause::TradedFor(_) => "traded",
        UnreserveCause::Preempted => "preempted",
        UnreserveCause::AttemptEnded => "attempt-ended",
        UnreserveCause::NodeLost => "node-lost",
        UnreserveCause::NodeResized => "node-resized",
        UnreserveCause::Restart => "restart",
    }
}

fn preemption_reason(reason: PreemptionReason) -> &'static str {
    match reason {
        PreemptionReason::OverIdealShare => "over-ideal-share",
        PreemptionReason::AmAsLastResort => "am-as-last-resort",
        PreemptionReason::BorrowedPartition => "borrowed-partition",
        PreemptionReason::ForReservation(_) => "for-reservation",
        PreemptionReason::ForQueuePriority(_) => "for-queue-priority",
        PreemptionReason::WithinQueue => "within-queue",
        PreemptionReason::Balancing => "balancing",
        PreemptionReason::AmShare => "am-share",
        PreemptionReason::UserLimitRepair => "user-limit-repair",
        PreemptionReason::Starved(_) => "starved",
    }
}
