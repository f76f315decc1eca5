//! Broken invariants and their causes, in words.

use yarnscope_core::{AppId, NodeId};
use yarnscope_sim::{Breach, Cause, Violation};
use yarnscope_view::CheckRow;
use yarnscope_view::units::{count, duration};

use super::{Caption, Describer, list, reason_phrase};

/// Each invariant's name, what it promises, and a word for the timeline.
pub const INVARIANTS: [(&str, &str, &str); 12] = [
    ("node-overcommitted", "No node is overcommitted", "overcommitted"),
    ("request-lost", "No request is lost", "request lost"),
    ("starved-despite-room", "Nobody starves beside free room", "starved"),
    ("wedged", "No applications block each other", "wedged"),
    ("queue-over-maximum", "Every queue is within its maximum", "over maximum"),
    ("resource-leaked", "No room is leaked", "leak"),
    ("dead-container-delivered", "No AM is handed a dead container", "dead container"),
    ("demand-inflated", "No ask is inflated", "ask inflated"),
    ("am-share-exceeded", "AMs are within their share", "AM share"),
    ("user-over-limit", "Every user is within the limit", "over user limit"),
    ("scheduler-stuck", "The scheduler keeps running", "scheduler stuck"),
    ("books-unbalanced", "The RM's books balance", "books"),
];

impl Describer<'_> {
    pub fn violation(&self, violation: &Violation) -> Caption {
        let mut caption = self.breach(&violation.breach);
        caption.add(cause(violation.cause));
        if violation.by_design() {
            caption.add("Hadoop allows this by design.");
        }
        caption
    }

    pub fn violation_message(&self, violation: &Violation) -> String {
        let Caption { headline, detail } = self.violation(violation);
        format!("{headline} {detail}")
    }

    /// Why an application that passes every check still gets nothing, if the scan is known to be at fault.
    pub fn starvation(&self, app: AppId) -> Option<CheckRow> {
        let own = |violation: &&Violation| matches!(violation.breach, Breach::StarvedDespiteRoom { app: starved, .. } if starved == app);
        let violation = self.sim.violations().iter().rfind(own).filter(|found| self.sim.is_ongoing(found))?;
        let mut why = cause(violation.cause).trim_end_matches('.').to_string();
        why[..1].make_ascii_lowercase();
        let skip = "yarn.scheduler.capacity.skip-allocate-on-nodes-with-reserved-containers";
        let properties = (violation.cause == Cause::ProposalOnReservedNode).then(|| skip.into()).into_iter().collect();
        Some(CheckRow { passed: false, title: "It is not given the free room".into(), arithmetic: why, properties })
    }

    /// The headline holds for the whole episode. The detail has the figures of its start.
    fn breach(&self, breach: &Breach) -> Caption {
        let over = |who: String, used, name: &str, limit| {
            let [used, limit] = self.tightest([used, limit], used, limit);
            (format!("{who} more than {name}."), format!("That is {used}, above {name} of {limit}."))
        };
        let (headline, figures) = match *breach {
            Breach::AccountingMismatch(ref imbalance) => (
                "The model's books do not balance. This is a fault in yarnscope.".into(),
                format!("{} is recorded, and {} counted.", self.size(imbalance.recorded), self.size(imbalance.counted)),
            ),
            Breach::NodeOvercommitted { node, kind, capacity, allocated, unaccounted, ref culprit } => {
                let [has, booked, held, all] = [capacity, allocated, unaccounted, allocated + unaccounted]
                    .map(|amounts| self.amount(kind, amounts[kind]));
                let (why, figures) = match culprit.as_ref().map(|culprit| self.container(culprit)) {
                    Some(who) => (
                        format!("its room is given away while {who} still runs"),
                        format!("It has {has}, but {booked} booked and {held} still held by {who} make {all}."),
                    ),
                    None => {
                        ("more is booked than it has".into(), format!("It has {has}, but the RM has booked {booked}."))
                    }
                };
                (format!("{} is overcommitted: {why}.", self.node(node)), figures)
            }
            Breach::ResourceLeaked { ref container } => (
                format!("{} on {} is leaked.", self.size(container.size), self.node(container.node)),
                format!("The RM still books it for {}, which is gone.", self.container(container)),
            ),
            Breach::RequestLost { ref container } => (
                format!(
                    "A request of {} is lost: the RM will not replace {}.",
                    self.app(container.id.app()),
                    self.container(container)
                ),
                "Its AM never got the container alive, and the RM no longer counts the ask.".into(),
            ),
            Breach::DeadContainerDelivered { ref container } => {
                (format!("{} was delivered dead, and its task hangs.", self.container(container)), String::new())
            }
            Breach::DemandInflated { app, asked, needed, .. } => (
                format!("{} asks for too much: its table still counts requests that were granted.", self.app(app)),
                format!("The ask is inflated: {}, where {needed} would do.", count(asked.into(), "container")),
            ),
            Breach::StarvedDespiteRoom { app, request, node, free, threshold } => {
                let [request, free] = self.tightest([request, free], request, free);
                let (name, node, waited) = (self.app(app), self.node(node), duration(threshold));
                (
                    format!("{name} starves, although {node} has the room and no limit binds."),
                    format!("It has waited {waited} for {request}, and {node} has {free} free."),
                )
            }
            Breach::Deadlocked { ref apps, reason, held, idle, threshold } => (
                format!(
                    "{} {} wedged.",
                    list(apps.iter().map(|&app| self.app(app).into())),
                    if apps.len() == 1 { "is" } else { "are" }
                ),
                format!(
                    "No task has run for {}, waiting {}, with {} held and {} idle.",
                    duration(threshold),
                    reason_phrase(reason),
                    self.size(held),
                    self.size(idle)
                ),
            ),
            Breach::SchedulerStuck { app, node, size } => (
                "Real Hadoop would hang here.".into(),
                format!(
                    "It proposes {} on {} for {} for ever, and schedules nothing else. The model carries on.",
                    self.size(size),
                    self.node(node),
                    self.app(app)
                ),
            ),
            Breach::QueueOverMaximum { queue, used, maximum, .. } => {
                over(format!("Queue {} holds", self.queue(queue)), used, "its maximum", maximum)
            }
            Breach::AmShareExceeded { queue, used, limit, .. } => {
                over(format!("The AMs of queue {} hold", self.queue(queue)), used, "their share", limit)
            }
            Breach::UserOverLimit { app, queue, used, limit } => {
                let user = &self.scenario.apps[app.index()].user;
                over(format!("In queue {}, {user} holds", self.queue(queue)), used, "the user limit", limit)
            }
        };
        Caption::new(headline, figures)
    }

    /// The application and node that a breach is about.
    pub fn subjects(breach: &Breach) -> (Option<AppId>, Option<NodeId>) {
        match *breach {
            Breach::NodeOvercommitted { node, culprit, .. } => {
                (culprit.map(|container| container.id.app()), Some(node))
            }
            Breach::ResourceLeaked { container }
            | Breach::RequestLost { container }
            | Breach::DeadContainerDelivered { container } => (Some(container.id.app()), Some(container.node)),
            Breach::StarvedDespiteRoom { app, node, .. } | Breach::SchedulerStuck { app, node, .. } => {
                (Some(app), Some(node))
            }
            Breach::DemandInflated { app, .. } | Breach::UserOverLimit { app, .. } => (Some(app), None),
            Breach::Deadlocked { ref apps, .. } => (apps.first().copied(), None),
            Breach::AccountingMismatch(_) | Breach::QueueOverMaximum { .. } | Breach::AmShareExceeded { .. } => {
                (None, None)
            }
        }
    }
}

fn cause(cause: Cause) -> &'static str {
    match cause {
        Cause::Unknown => "The events show no known cause.",
        Cause::FreedBeforeExit => "The RM freed the node when it ordered the kill, before the process had exited.",
        Cause::AcquiredNeverSeenRunning => {
            "The RM freed the node at once, because it had not yet heard that the killed container was running."
        }
        Cause::GrantedBeforeExit => {
            "Lazy preemption gives away a victim's room as it orders the kill, and the victim stays booked until its \
             node reports the exit."
        }
        Cause::CompletionLost => "The container vanished from the node's heartbeats without a word of its exit.",
        Cause::KilledBeforeAcquired => "The container was killed before its AM had collected it.",
        Cause::RequestsNeverRemoved => {
            "Its AM never calls removeContainerRequest, so each new ask repeats all that were granted before."
        }
        Cause::ReservationStopsScan => {
            "Its reservation is renewed on the first candidate, and the scan goes no further."
        }
        Cause::FulfilmentRefused => {
            "The scan finds the room, but the commit check fulfils a reservation only on the reserved node."
        }
        Cause::ReservationEndsTurn => "Another application's reservation uses up the queue's turn at every heartbeat.",
        Cause::ProposalOnReservedNode => {
            "The scan keeps proposing a node that is already reserved, and the commit check keeps refusing it."
        }
        Cause::ReservationBarsOtherNodes => {
            "The application holds as many reservations as it may, and that bars it from other nodes too."
        }
        Cause::RefusedWithoutLimit => {
            "The commit check refuses the proposal every time, and with maximum-container-assignments at -1 nothing \
             ends the heartbeat. Set it to a number; the default is 100."
        }
        Cause::ClusterShrank => "The cluster shrank, and the limit fell below what was already held.",
        Cause::LimitLowered => "A refresh lowered the limit below what was already held.",
        Cause::LauncherDeadlock => "The launchers hold what their children need, and wait for those children.",
        Cause::AmsHoldTheRoom => "The AMs hold the room that their own tasks need.",
        Cause::LastGrantOvershoots => "The limit is checked before a grant, so the last container may pass it.",
        Cause::FirstAmAlwaysStarts => "A queue's first AM starts whatever the limit.",
        Cause::ShareShrank => "The limit follows what others use and ask for, and it has fallen.",
        Cause::KeptAfterPreemption => "Preemption took the queue's tasks and left its AMs.",
    }
}

/// Some excesses come with every busy queue, and are not worth a step.
pub fn is_notable(violation: &Violation) -> bool {
    !matches!(violation.cause, Cause::FirstAmAlwaysStarts | Cause::LastGrantOvershoots | Cause::ShareShrank)
}
