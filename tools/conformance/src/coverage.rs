//! Counts the runs in which each feature decided something. A setting alone does not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use yarnscope_core::{
    AttemptFailure, ContainerInfo, EndCause, Event, Input, Journal, Locality, PartitionId, PreemptionReason, Reply,
    ResourceManager, UnreserveCause,
};

use crate::InputLog;

#[derive(Debug, Default)]
pub struct Coverage {
    pub runs: BTreeMap<&'static str, usize>,
    pub inputs: usize,
}

impl Coverage {
    pub fn add(&mut self, log: &InputLog) {
        let mut rm = ResourceManager::new(log.config.clone());
        let mut reached = BTreeSet::new();
        for (time, input) in &log.inputs {
            let mut journal = Journal::default();
            let reply = rm.handle(*time, input, &mut journal);
            reached.extend(of_input(input, &reply));
            for event in &journal.events {
                reached.extend(of_event(event));
                if let Event::Allocated { container, .. } = event {
                    reached.extend(of_placement(container, input, &rm));
                }
            }
        }
        reached.into_iter().for_each(|feature| *self.runs.entry(feature).or_default() += 1);
        self.inputs += log.inputs.len();
    }
}

fn of_input(input: &Input, reply: &Reply) -> Option<&'static str> {
    Some(match (input, reply) {
        (Input::Refresh(_), Reply::Refused(_)) => "refresh refused",
        (Input::Allocate(_), Reply::Refused(_)) => "ask refused",
        (Input::Allocate(request), _) if !request.blacklist_additions.is_empty() => "blacklist",
        (Input::Recover(_), _) => "starting state",
        (Input::KillApp(_), Reply::Done) => "application killed",
        _ => return None,
    })
}

fn of_event(event: &Event) -> Option<&'static str> {
    Some(match event {
        Event::Reserved { .. } => "reservation",
        Event::Allocated { from_reservation: true, .. } => "reservation fulfilled",
        Event::Unreserved { cause: UnreserveCause::TradedFor(_), .. } => "reservation traded",
        Event::Allocated { locality: Locality::NodeLocal, .. } => "locality, node",
        Event::Allocated { locality: Locality::RackLocal, .. } => "locality, rack",
        Event::Ended { cause: EndCause::Preempted, .. } => "preemption",
        Event::Ended { cause: EndCause::NodeLost, .. } => "node loss",
        Event::Ended { cause: EndCause::NeverLaunched, .. } => "container expiry",
        Event::Ended { cause: EndCause::Vanished, .. } => "lost completion",
        Event::Ended { cause: EndCause::ReleasedByAm, .. } => "container released",
        Event::MarkedForPreemption { reason, .. } => return of_warning(*reason),
        Event::MarkedKillable { .. } => "preemption, lazy",
        Event::RequestRestored { .. } => "request restored",
        Event::AttemptFailed { cause: AttemptFailure::Expired, .. } => "AM expiry",
        Event::AttemptState { attempt, .. } if attempt.number > 1 => "AM retry",
        Event::AppRejected { .. } => "application rejected",
        Event::QueueCreated { .. } => "queue created",
        Event::NodeResized { .. } => "decommissioning",
        Event::NodeRemoved { decommissioned: true, .. } => "node decommissioned",
        Event::QueuesRefreshed => "refresh",
        _ => return None,
    })
}

fn of_warning(reason: PreemptionReason) -> Option<&'static str> {
    Some(match reason {
        PreemptionReason::AmAsLastResort => "preemption of an AM",
        PreemptionReason::BorrowedPartition => "preemption of a borrower",
        PreemptionReason::ForReservation(_) => "preemption for a reservation",
        PreemptionReason::ForQueuePriority(_) => "preemption for queue priority",
        PreemptionReason::WithinQueue => "preemption within a queue",
        PreemptionReason::Balancing => "preemption to balance",
        _ => return None,
    })
}

fn of_placement(container: &ContainerInfo, input: &Input, rm: &ResourceManager) -> impl Iterator<Item = &'static str> {
    let elsewhere = matches!(input, Input::NodeHeartbeat(beat) if beat.node != container.node);
    let partition = rm.node(container.node).map_or(PartitionId::DEFAULT, |node| node.partition);
    let borrowed = rm.container(container.id).is_some_and(|container| container.requested_partition != partition);
    let features = [
        ("multi-node placement", elsewhere),
        ("labels", partition != PartitionId::DEFAULT),
        ("label borrowed", borrowed),
    ];
    features.into_iter().filter_map(|(feature, reached)| reached.then_some(feature))
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Runs that agree and reached each feature, over {} inputs:", self.inputs)?;
        self.runs.iter().try_for_each(|(feature, runs)| writeln!(f, "{runs:>7}  {feature}"))
    }
}
