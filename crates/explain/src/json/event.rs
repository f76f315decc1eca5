//! Events, as flat JSON objects.

use serde::Serialize;
use yarnscope_core::{
    AppId, AttemptFailure, AttemptState, EndCause, Event as Rm, ExitStatus, Locality, Millis, NodeId, PreemptionReason,
    Trace, UnreserveCause,
};
use yarnscope_sim::{LaunchFailure, ReleaseReason, Step, WorldEvent as World};

use super::Amounts;
use crate::happening::{Happening, happenings};
use crate::run::Told;
use crate::words::{Words, app_state, container_state};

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

        pub(super) const FIELDS: &[&str] = &["time_ms", $(stringify!($field)),*];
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
pub(super) const TYPES: &str = "app-submitted app-state app-rejected app-activated attempt-state attempt-failed \
    ask-changed allocated reserved unreserved acquired dead-container-delivered running ended node-freed \
    request-restored scheduler-stuck marked unmarked killable warned refused node-added node-removed queue-created queue-removed queues-refreshed \
    launched launch-queued launch-failed kill-delivered token-revoked exited completion-dropped node-down ask-sent \
    task-finished task-lost task-timed-out releasing batch-arrived flexed am-paused am-resumed child-submitted \
    event-missed violation waiting proposal-refused reservation-renewed preemption-idle";

impl Words<'_> {
    pub(crate) fn events(&self, step: &Step) -> Vec<Event> {
        let happened = happenings(step).map(|happening| self.happening_json(step.time, happening));
        happened.chain(step.violations.iter().map(|violation| self.violation_json(violation))).collect()
    }

    pub(crate) fn violation_json(&self, violation: &yarnscope_sim::Violation) -> Event {
        let (app, node) = Self::parties(&violation.breach);
        Event {
            invariant: text(violation.invariant()),
            cause: text(violation.cause.name()),
            message: Some(self.violation_message(violation)),
            ..self.event_about(violation.time, "violation", app, node)
        }
    }

    /// The event for a step in which nothing changes, and which is told only when it is news.
    pub(crate) fn aside_json(&self, time: Millis, told: &Told) -> Option<Event> {
        let (app, node) = told.parties();
        let event = |name| self.event_about(time, name, app, node);
        match told {
            Told::Waiting(app) => {
                let reason = self.sim.wait(*app).map(|wait| wait.reason().name().into());
                Some(Event { reason, ..event("waiting") })
            }
            Told::Fruitless(Trace::ProposalRefused { .. }, _) => Some(event("proposal-refused")),
            Told::Fruitless(Trace::ReservationRenewed { .. }, _) => Some(event("reservation-renewed")),
            Told::Fruitless(Trace::PreemptionRound(_), _) => Some(event("preemption-idle")),
            _ => None,
        }
    }

    fn event_about(&self, time_ms: Millis, name: &str, app: Option<AppId>, node: Option<NodeId>) -> Event {
        Event {
            time_ms,
            event: name.into(),
            app: app.map(|app| self.app(app).into()),
            queue: app.map(|app| self.path_of(app)),
            node: node.map(|node| self.node(node).into()),
            ..Event::default()
        }
    }

    fn happening_json(&self, time: Millis, happening: Happening) -> Event {
        let mut json = self.event_about(time, "", happening.app(), happening.node());
        json.container = happening.container_id().map(|id| self.container_id(id));
        if let Some(container) = happening.container() {
            json.am = Some(container.is_am);
            json.size = Some(self.amounts(container.size));
            json.priority = Some(container.key.priority);
        }
        let name = match happening {
            Happening::Submitted(_) => "app-submitted",
            Happening::Warned(_) => "warned",
            Happening::Refused(_, refusal) => {
                json.message = Some(self.refusal(refusal));
                "refused"
            }
            Happening::Rm(event) => {
                self.rm_fields(event, &mut json);
                rm_type(event)
            }
            Happening::World(event) => {
                self.world_fields(event, &mut json);
                world_type(event)
            }
        };
        Event { event: name.into(), ..json }
    }

    fn rm_fields(&self, event: &Rm, json: &mut Event) {
        match *event {
            Rm::QueueCreated { queue } | Rm::QueueRemoved { queue } => json.queue = text(&self.path(queue)),
            Rm::AppState { state, .. } => json.state = text(app_state(state)),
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
            Rm::Unreserved { cause, .. } => json.cause = text(unreserve_cause(cause)),
            Rm::Ended { from, cause, node_freed, .. } => {
                (json.from, json.state) = (text(container_state(from)), text(container_state(cause.state())));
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

fn rm_type(event: &Rm) -> &'static str {
    match event {
        Rm::NodeAdded { .. } => "node-added",
        Rm::NodeRemoved { .. } => "node-removed",
        Rm::QueueCreated { .. } => "queue-created",
        Rm::QueueRemoved { .. } => "queue-removed",
        Rm::QueuesRefreshed => "queues-refreshed",
        Rm::AppState { .. } => "app-state",
        Rm::AppRejected { .. } => "app-rejected",
        Rm::AppActivated { .. } => "app-activated",
        Rm::AttemptState { .. } => "attempt-state",
        Rm::AttemptFailed { .. } => "attempt-failed",
        Rm::AskChanged { .. } => "ask-changed",
        Rm::Allocated { .. } => "allocated",
        Rm::Reserved { .. } => "reserved",
        Rm::Unreserved { .. } => "unreserved",
        Rm::Acquired { .. } => "acquired",
        Rm::DeadContainerDelivered { .. } => "dead-container-delivered",
        Rm::Launched { .. } => "running",
        Rm::Ended { .. } => "ended",
        Rm::NodeFreed { .. } => "node-freed",
        Rm::RequestRestored { .. } => "request-restored",
        Rm::MarkedForPreemption { .. } => "marked",
        Rm::Unmarked { .. } => "unmarked",
        Rm::MarkedKillable { .. } => "killable",
        Rm::SchedulerStuck { .. } => "scheduler-stuck",
        Rm::Trace(_) => unreachable!("traces are not happenings"),
    }
}

fn world_type(event: &World) -> &'static str {
    match event {
        World::Launched { .. } => "launched",
        World::LaunchQueued { .. } => "launch-queued",
        World::LaunchFailed { .. } => "launch-failed",
        World::KillDelivered { .. } => "kill-delivered",
        World::TokenRevoked { .. } => "token-revoked",
        World::Exited { .. } => "exited",
        World::CompletionDropped { .. } => "completion-dropped",
        World::NodeDown { .. } => "node-down",
        World::AskSent { .. } => "ask-sent",
        World::TaskFinished { .. } => "task-finished",
        World::TaskLost { .. } => "task-lost",
        World::TaskTimedOut { .. } => "task-timed-out",
        World::Releasing { .. } => "releasing",
        World::BatchArrived { .. } => "batch-arrived",
        World::Flexed { .. } => "flexed",
        World::AmPaused { .. } => "am-paused",
        World::AmResumed { .. } => "am-resumed",
        World::ChildSubmitted { .. } => "child-submitted",
        World::EventMissed { .. } => "event-missed",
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
