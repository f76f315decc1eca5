//! Why things were refused, ended or preempted, as clauses that fit after a colon.

use yarnscope_core::{
    AttemptFailure, ContainerInfo, EndCause, ExitStatus, PreemptionReason, Refusal, Spared, UnreserveCause,
};

use super::Describer;

impl Describer<'_> {
    pub fn refusal(&self, refusal: &Refusal) -> String {
        let queue = |queue| format!("queue {}", self.queue(queue));
        match *refusal {
            Refusal::UnknownNode => "the ResourceManager does not know the node".into(),
            Refusal::UnknownAttempt => "the application is not running".into(),
            Refusal::Duplicate => "its id is taken".into(),
            Refusal::AboveMaximumAllocation { request, maximum } => {
                let kind = (0..request.0.len()).find(|&kind| request[kind] > maximum[kind]).unwrap_or(0);
                let property = match kind {
                    0 => "yarn.scheduler.maximum-allocation-mb".into(),
                    1 => "yarn.scheduler.maximum-allocation-vcores".into(),
                    _ => format!("yarn.resource-types.{}.maximum-allocation", self.rm.config().resource_types[kind]),
                };
                let (request, maximum) = (self.amount(kind, request[kind]), self.amount(kind, maximum[kind]));
                format!(
                    "it asks for {request} in one container, and the most allowed is {maximum} (the least of \
                     {property}, the queue's own maximum allocation and the largest node)"
                )
            }
            Refusal::LabelNotAccessible { queue: id, partition } => {
                format!("{} may not use {} (accessible-node-labels)", queue(id), self.partition(partition))
            }
            Refusal::UnknownQueue { ref name } => format!("there is no queue named {name}"),
            Refusal::AmbiguousQueue { ref name } => {
                format!("several queues are named {name}, so it needs the full path")
            }
            Refusal::NotALeaf { queue: id } => format!("{} is a parent, and only leaves take applications", queue(id)),
            Refusal::QueueStopped { queue: id } => format!("{} is stopped", queue(id)),
            Refusal::ClusterApplicationLimit { limit } => {
                format!("the cluster is at its limit of {limit} applications (maximum-applications)")
            }
            Refusal::QueueApplicationLimit { queue: id, limit } => {
                format!("{} is at its limit of {limit} applications (maximum-applications)", queue(id))
            }
            Refusal::UserApplicationLimit { queue: id, limit } => {
                format!("the user is at the limit of {limit} applications in {}", queue(id))
            }
            Refusal::RejectedByPlacement => "no placement rule gives it a queue".into(),
            Refusal::QueueNotCreated { parent } => format!("{} may create no more queues", queue(parent)),
            Refusal::QueueInUse { queue: id } => {
                format!("{} must be stopped and empty before it is removed or made a parent", queue(id))
            }
            Refusal::MaximumAllocationLowered { queue: id } => {
                format!("a refresh may not lower the maximum allocation of {}", queue(id))
            }
            Refusal::ParentStopped { queue: id } => format!("{} cannot run under a stopped parent", queue(id)),
            Refusal::ManagedLeavesExceedParent { queue: id } => format!(
                "the leaves created under {} hold more than its capacity (fail-on-exceeding-parent-capacity)",
                queue(id)
            ),
            Refusal::AccessDenied { queue: id } => format!("the user may not submit to {} (aclSubmitApps)", queue(id)),
            Refusal::ZeroQueueMaximum { queue: id, request, maximum } => {
                format!(
                    "it asks for {}, and the maxResources of {} are {}",
                    self.size(request),
                    queue(id),
                    self.size(maximum)
                )
            }
            Refusal::OrphanedQueue { ref path } => {
                format!("it leaves out {path}, which a refused refresh added and Hadoop still takes for running")
            }
            Refusal::SchedulerChanged => "changing the scheduler needs a restart".into(),
        }
    }

    pub fn unreserve_cause(&self, cause: UnreserveCause) -> String {
        match cause {
            UnreserveCause::NoLongerNeeded => "it no longer asks for such a container".into(),
            UnreserveCause::OverLimit => "a limit now rules the container out".into(),
            UnreserveCause::TradedFor(node) => format!("{} serves it better", self.node(node)),
            UnreserveCause::Preempted => "preemption drops reservations at once, with no warning".into(),
            UnreserveCause::AttemptEnded => "its attempt has ended".into(),
            UnreserveCause::NodeResized => "the node is being decommissioned".into(),
            UnreserveCause::NodeLost => "the node is lost".into(),
            UnreserveCause::Restart => "the ResourceManager has restarted".into(),
        }
    }

    pub fn preemption_reason(&self, victim: &ContainerInfo, reason: PreemptionReason) -> String {
        let queue = self.queue_of(victim.id.app());
        match reason {
            PreemptionReason::OverIdealShare => format!("queue {queue} holds more than its ideal share"),
            PreemptionReason::AmAsLastResort => {
                format!("queue {queue} holds more than its ideal share, and its other containers are not enough")
            }
            PreemptionReason::BorrowedPartition => "it borrows a labelled node that the label's own users want".into(),
            PreemptionReason::ForReservation(reserved) => {
                format!("it stands in the way of {}'s reservation", self.app(reserved.app()))
            }
            PreemptionReason::ForQueuePriority(reserved) => {
                format!("{} has reserved its node, from a queue of higher priority", self.app(reserved.app()))
            }
            PreemptionReason::WithinQueue => format!("another application in queue {queue} is owed the room"),
            PreemptionReason::Balancing => format!("queue {queue} has borrowed more than its part of the spare room"),
            PreemptionReason::AmShare => {
                format!("the AMs of queue {queue} hold more than their share of its guarantee")
            }
            PreemptionReason::UserLimitRepair => "its user is over a user limit that has shrunk".into(),
            PreemptionReason::Starved(app) => {
                format!("{} in queue {} has been starved past its timeout", self.app(app), self.queue_of(app))
            }
        }
    }
}

pub fn end_cause(cause: EndCause) -> &'static str {
    match cause {
        EndCause::Exited(ExitStatus::Success) => "finished",
        EndCause::Exited(ExitStatus::Failed) => "failed",
        EndCause::Exited(_) => "was stopped",
        EndCause::Vanished => "vanished from its node's reports",
        EndCause::ReleasedByAm => "was released by its AM",
        EndCause::Preempted => "was preempted",
        EndCause::AttemptEnded => "was killed as its attempt ended",
        EndCause::NodeLost => "was lost with its node",
        EndCause::NeverLaunched => "expired, as it was never launched",
    }
}

pub fn attempt_failure(cause: AttemptFailure) -> String {
    match cause {
        AttemptFailure::AmContainerEnded(cause) => format!("its AM's container {}", end_cause(cause)),
        AttemptFailure::Expired => "its AM stopped sending heartbeats".into(),
    }
}

pub fn spared(why: Spared) -> &'static str {
    match why {
        Spared::Protected => "protected",
        Spared::LargerThanBudget => "larger than what is left of the round's budget",
    }
}
