//! One step of a history, in words and as motion.

use yarnscope_log::calendar::date_and_time;
use yarnscope_log::history::{
    AppChange, BEFORE, Change, Container, ContainerChange, Ending, NEVER, NodeChange, Presence, Step,
};
use yarnscope_log::{AppState, Departure};
use yarnscope_view::{Motion, MotionKind, Party, StepKind};

use crate::Incident;
use crate::names::length;

impl Incident {
    pub(crate) fn change(&self, step: Step) -> Change {
        self.history.events[step as usize].change
    }

    /// The step's application and node.
    pub(crate) fn subjects(&self, step: Step) -> (Option<u32>, Option<u32>) {
        match self.change(step) {
            Change::Start | Change::End | Change::Restart | Change::Refresh => (None, None),
            Change::Node(node, _) => (None, Some(node)),
            Change::App(app, _) => (Some(app), None),
            Change::Container(container, _) => {
                (Some(self.history.container(container).app), self.history.container(container).node)
            }
            Change::Reserved(number) | Change::Unreserved(number) => {
                let reservation = &self.history.reservations[number as usize];
                (Some(reservation.app), reservation.node.filter(|&(_, since)| since <= step).map(|(node, _)| node))
            }
        }
    }

    pub(crate) fn kind(&self, step: Step) -> StepKind {
        match self.change(step) {
            Change::Start => StepKind::Start,
            Change::End => StepKind::End,
            Change::Restart | Change::Refresh => StepKind::Refresh,
            Change::Node(..) => StepKind::Node,
            Change::App(_, AppChange::Submitted | AppChange::Moved) => StepKind::Submit,
            Change::App(_, AppChange::Activated) => StepKind::Activate,
            Change::App(_, AppChange::State(AppState::Running | AppState::Accepted | AppState::Finishing)) => {
                StepKind::Register
            }
            Change::App(_, AppChange::State(AppState::Finished)) => StepKind::Finish,
            Change::App(_, AppChange::State(AppState::Killed)) => StepKind::Kill,
            Change::App(_, AppChange::State(AppState::Failed) | AppChange::AttemptFailed) => StepKind::Fail,
            Change::Reserved(_) => StepKind::Reserve,
            Change::Unreserved(_) => StepKind::Unreserve,
            Change::Container(container, change) => match (change, self.history.container(container).ending) {
                (ContainerChange::Allocated, _) => StepKind::Allocate,
                (ContainerChange::Acquired, _) => StepKind::Acquire,
                (ContainerChange::Running, _) => StepKind::Launch,
                (ContainerChange::Marked, _) => StepKind::Mark,
                (ContainerChange::Freed, _) => StepKind::Confirm,
                (ContainerChange::AcquiredWhenDead, _) => StepKind::Violation,
                (ContainerChange::Ended, Ending::Exited | Ending::Unknown) => StepKind::Complete,
                (ContainerChange::Ended, Ending::Released) => StepKind::Release,
                (ContainerChange::Ended, Ending::Preempted) => StepKind::Preempt,
                (ContainerChange::Ended, _) => StepKind::Kill,
            },
        }
    }

    /// A word or two, if the step is a key moment by its kind.
    pub(crate) fn key_label(&self, step: Step) -> Option<String> {
        match self.change(step) {
            Change::Restart => Some("restart".into()),
            Change::Refresh => Some("refresh".into()),
            Change::App(app, AppChange::Submitted) if !self.large => Some(self.app_name(app)),
            Change::App(_, AppChange::State(AppState::Failed)) if !self.large => Some("fails".into()),
            Change::App(_, AppChange::State(AppState::Killed)) if !self.large => Some("killed".into()),
            _ => None,
        }
    }

    pub(crate) fn step(&self, step: Step) -> yarnscope_view::Step {
        let (time_ms, (app, node), (headline, detail)) =
            (self.history.time(step), self.subjects(step), self.caption(step));
        let first_of_instant = self.history.events.partition_point(|event| event.time < time_ms) as Step;
        yarnscope_view::Step {
            number: self.number(step),
            time_ms,
            place: (step - first_of_instant.max(self.history.first) + 1).into(),
            kind: self.kind(step),
            headline,
            detail,
            app,
            node,
            notes: self
                .findings
                .iter()
                .filter(|finding| finding.step == step)
                .map(|finding| self.note(finding))
                .collect(),
        }
    }

    fn caption(&self, step: Step) -> (String, String) {
        let history = &self.history;
        let plain = |headline: &str, detail: &str| (headline.to_owned(), detail.to_owned());
        match self.change(step) {
            Change::Start => (format!("The log begins, at {}.", date_and_time(history.time(step))), String::new()),
            Change::End => (format!("The log ends, at {}.", date_and_time(history.time(step))), String::new()),
            Change::Restart => plain(
                "A ResourceManager starts, or takes over.",
                "Reservations are gone. It learns what runs from each node as that registers again.",
            ),
            Change::Refresh => plain("The queues are refreshed.", ""),
            Change::Node(node, change) => (self.node_caption(node, change, step), String::new()),
            Change::App(app, change) => self.app_caption(app, change, step),
            Change::Container(container, change) => self.container_caption(history.container(container), change, step),
            Change::Reserved(number) | Change::Unreserved(number) => {
                let reservation = &history.reservations[number as usize];
                let (name, node) = (self.app_name(reservation.app), self.subjects(step).1);
                if step == reservation.to {
                    return (format!("The reservation of {name}{} ends.", self.on_node(node)), String::new());
                }
                let id = reservation.name.map_or(String::new(), |own| history.container_id(reservation.app, own));
                let why = "It asks for a container that the node has no room for, and nothing else is placed there meanwhile.";
                (
                    format!("{name} reserves {}.", node.map_or("a node", |node| self.node_name(node))),
                    format!("{id}. {why}"),
                )
            }
        }
    }

    fn node_caption(&self, number: u32, change: NodeChange, step: Step) -> String {
        let node = &self.history.nodes[number as usize];
        let size = node.capacity.at(step).map_or("a size that is not logged".into(), |&size| self.size(size));
        match (change, node.presence.at(step)) {
            (NodeChange::Added, _) => format!("{} registers, with {size}.", node.name),
            (NodeChange::Resized, _) => format!("{} now has {size}.", node.name),
            (NodeChange::Decommissioning, _) => {
                format!("{} is being decommissioned, and takes nothing new.", node.name)
            }
            (NodeChange::Removed, Some(&Presence::Removed(departure))) => {
                format!("{} {}.", node.name, leaves(departure))
            }
            (NodeChange::Removed, _) => format!("{} {}.", node.name, leaves(None)),
        }
    }

    fn app_caption(&self, number: u32, change: AppChange, step: Step) -> (String, String) {
        let (app, name) = (self.history.app(number), self.app_name(number));
        let queue = self.history.queue_of(app, step).unwrap_or("a queue that is not logged");
        let took = app
            .submitted_at
            .zip(app.finished_at)
            .map(|(from, to)| format!(" after {}", length(to.saturating_sub(from))));
        let took = took.unwrap_or_default();
        let headline = match change {
            AppChange::Submitted => {
                format!("{} submits {name} to {queue}.", self.history.user_of(app).unwrap_or("Someone"))
            }
            AppChange::Activated => format!("{name} is activated: the AM limits let it ask for its AM."),
            AppChange::Moved => format!("{name} is moved to {queue}."),
            AppChange::AttemptFailed => format!("An attempt of {name} has failed."),
            AppChange::State(AppState::Accepted) => format!("{name} is accepted again, for another attempt."),
            AppChange::State(AppState::Running) => format!("The AM of {name} registers."),
            AppChange::State(AppState::Finishing) => format!("The AM of {name} unregisters."),
            AppChange::State(AppState::Finished) => format!("{name} has finished{took}."),
            AppChange::State(AppState::Failed) if app.attempts.is_empty() && app.appeared != BEFORE => {
                format!("{name} is rejected.")
            }
            AppChange::State(AppState::Failed) => format!("{name} has failed{took}."),
            AppChange::State(AppState::Killed) => format!("{name} is killed{}{took}.", self.by_killer(number)),
        };
        (headline, app.id.clone())
    }

    /// " by root", or nothing.
    pub(crate) fn by_killer(&self, app: u32) -> String {
        self.history
            .app(app)
            .killed_by
            .map_or(String::new(), |user| format!(" by {}", self.history.users[user as usize]))
    }

    fn container_caption(&self, container: &Container, change: ContainerChange, step: Step) -> (String, String) {
        let (name, size, on) = (self.app_name(container.app), self.size_of(container), self.on_node(container.node));
        let own = format!("{} of {name}{on}", if container.is_am { "The AM" } else { "A container" });
        let headline = match change {
            ContainerChange::Allocated => {
                format!("{name} gets {size}{on}{}.", if container.is_am { ", for its AM" } else { "" })
            }
            ContainerChange::Acquired if container.is_am => {
                format!("The ResourceManager launches the AM of {name}{on}.")
            }
            ContainerChange::Acquired => format!("The AM of {name} collects {size}{on}."),
            ContainerChange::Running => format!("{own} is reported running."),
            ContainerChange::Marked => format!("{own} is marked for preemption."),
            ContainerChange::Ended => format!("{own} {}.", ends(container.ending)),
            ContainerChange::Freed => format!("{own} has exited, so its room is free."),
            ContainerChange::AcquiredWhenDead => format!("{own} is handed to the AM, though it has been killed."),
        };
        let more = match change {
            ContainerChange::Ended if container.allocated != BEFORE => {
                let stays =
                    if container.freed > step { " Its node stays charged until it reports the exit." } else { "" };
                format!(
                    " It held {size} for {}.{stays}",
                    length(self.history.time(step) - self.history.time(container.allocated))
                )
            }
            ContainerChange::Freed if container.ended != NEVER => {
                format!(
                    " It was ended {} before.",
                    length(self.history.time(step) - self.history.time(container.ended))
                )
            }
            _ => String::new(),
        };
        (headline, format!("{}.{more}", self.container_id(container)))
    }

    /// The node that stands in the picture for all that the log does not name.
    pub(crate) fn unnamed_node(&self) -> u32 {
        self.history.nodes.len() as u32
    }

    pub(crate) fn motion(&self, step: Step) -> Option<Motion> {
        let ((app, node), rm) = (self.subjects(step), Party::ResourceManager);
        let (owner, place) = (Party::App(app?), Party::Node(node.unwrap_or(self.unnamed_node())));
        let (kind, from, to, label, container) = match self.change(step) {
            Change::App(app, AppChange::Submitted) => (MotionKind::Submit, owner, rm, self.app_name(app), None),
            Change::Reserved(number) => {
                let id = self.history.reservations[number as usize]
                    .name
                    .map(|name| self.history.container_id(app.unwrap_or(0), name));
                (MotionKind::Reserve, rm, Party::Node(node?), "reserve".into(), id)
            }
            Change::Container(container, change) => {
                let container = self.history.container(container);
                let (kind, from, to, label) = match (change, container.ending) {
                    (ContainerChange::Allocated, _) => (MotionKind::Allocate, rm, place, self.size_of(container)),
                    (ContainerChange::Acquired, _) if container.is_am => {
                        (MotionKind::Launch, rm, place, "launch".into())
                    }
                    (ContainerChange::Acquired, _) => (MotionKind::Grant, rm, owner, self.size_of(container)),
                    (ContainerChange::AcquiredWhenDead, _) => (MotionKind::Grant, rm, owner, "dead".into()),
                    (ContainerChange::Running, _) => (MotionKind::Confirmation, place, rm, "running".into()),
                    (ContainerChange::Freed, _) | (ContainerChange::Ended, Ending::Exited) => {
                        (MotionKind::Confirmation, place, rm, "exited".into())
                    }
                    (ContainerChange::Ended, Ending::Released) => (MotionKind::Release, owner, rm, "release".into()),
                    _ => return None,
                };
                (kind, from, to, label, Some(self.container_id(container)))
            }
            _ => return None,
        };
        Some(Motion { kind, from, to, app, container, label })
    }
}

/// Follows a container.
pub(crate) fn ends(ending: Ending) -> &'static str {
    match ending {
        Ending::Exited => "exits",
        Ending::Released => "is released by its AM",
        Ending::NeverLaunched => "expires, never having been launched",
        Ending::Preempted => "is preempted",
        Ending::AttemptEnded => "is killed, as its attempt has ended",
        Ending::NodeLost => "is lost with its node",
        Ending::Killed => "is killed",
        Ending::Unknown => "is gone, and the log does not say how",
    }
}

/// Follows a node.
pub(crate) fn leaves(departure: Option<Departure>) -> &'static str {
    match departure {
        Some(Departure::Lost) => "is lost: its heartbeats have stopped",
        Some(Departure::Unhealthy) => "is unhealthy, and is taken out",
        Some(Departure::Decommissioned | Departure::Decommissioning) => "is decommissioned",
        Some(Departure::Rebooted) => "is told to restart",
        Some(Departure::Shutdown) => "shuts down",
        None => "is taken out",
    }
}
