//! One step as rows of a sequence diagram: who tells whom what, in the order in which it happens.

use yarnscope_core::{AppState, ContainerId, EndCause, Event, ExitStatus, Input, NodeId, Reply, RequestKey, Trace};
use yarnscope_sim::{ProcessState, Step, WorldEvent};
use yarnscope_view::{Party, RowKind, SequenceRow, StepKind};

use crate::StepContent;
use crate::describe::{Describer, INVARIANTS, list};
use crate::step_event::{StepEvent, input, step_events};

const RM: Party = Party::ResourceManager;

/// A row whose label is `before`, the list of `names`, and `after`. Like ones that follow each other are joined.
struct Told {
    kind: RowKind,
    words: (&'static str, &'static str),
    names: Vec<String>,
    about: StepKind,
    app: Option<u32>,
}

impl Describer<'_> {
    /// The rows lack their step's number.
    pub fn sequence(&self, content: &StepContent) -> Vec<SequenceRow> {
        let own = |label: String| {
            let (kind, app) = (RowKind::Act(RM), content.subjects().0.map(|app| app.0));
            vec![Told { kind, words: ("", ""), names: vec![label], about: content.kind(), app }]
        };
        let told = match content {
            StepContent::Step(step) => self.exchange(step),
            StepContent::Violation(violation) => {
                let label =
                    INVARIANTS.iter().find(|(name, ..)| *name == violation.invariant()).map_or("", |(.., label)| label);
                let (app, node) = content.subjects();
                let subject = node
                    .filter(|_| label == "overcommitted")
                    .map(|node| self.node(node))
                    .or(app.map(|app| self.app(app)));
                own(subject.map_or(label.into(), |name| format!("{name}: {label}")))
            }
            StepContent::FailedSearch(Trace::ReservationRenewed { container, .. }, _) => {
                own(format!("renews {}'s reservation on {}", self.app(container.id.app()), self.node(container.node)))
            }
            &StepContent::FailedSearch(Trace::ProposalRefused { app, node, .. }, _) => {
                own(format!("refuses {} for {}", self.node(node), self.app(app)))
            }
            _ => Vec::new(),
        };
        let row = |Told { kind, words: (before, after), names, about, app }| SequenceRow {
            step: 0,
            time_ms: self.sim.now(),
            kind,
            label: format!("{before}{}{after}", list(names)),
            about,
            app,
            awaits_exit: self.awaits_exit(),
        };
        told.into_iter().map(row).collect()
    }

    pub fn awaits_exit(&self) -> bool {
        self.rm.nodes().flat_map(|node| node.containers.iter()).any(|container| container.state.is_final())
    }

    /// What the node's heartbeat says, if it changes nothing.
    pub fn idle_heartbeat(&self, node: NodeId) -> String {
        let processes = self.sim.node_manager(node).processes().iter();
        let stopping = processes.filter(|process| process.state == ProcessState::Stopping);
        match list(stopping.map(|process| self.container(&process.container))) {
            names if names.is_empty() => "heartbeat".into(),
            names => format!("heartbeat: {names} still there"),
        }
    }

    /// A heartbeat or a call comes first, then what the ResourceManager does, then its reply and what follows from that.
    fn exchange(&self, step: &Step) -> Vec<Told> {
        let mut told: Vec<Told> = Vec::new();
        let mut events: Vec<_> = step_events(step).filter_map(|step_event| self.told(step_event)).collect();
        events.extend(self.reported_exits(step));
        events.sort_by_key(|told| match told.kind {
            RowKind::Act(Party::Node(_)) if told.about == StepKind::Node => 0,
            RowKind::Message { to: RM, .. } => 1,
            RowKind::Act(RM) => 2,
            _ => 3,
        });
        for next in events {
            match told.last_mut() {
                Some(last) if (&last.kind, last.words) == (&next.kind, next.words) => last.names.extend(next.names),
                _ => told.push(next),
            }
        }
        let caller = match input(step) {
            Some(Input::NodeHeartbeat(beat)) => Some(Party::Node(beat.node.0)),
            Some(Input::Allocate(call)) => Some(Party::App(call.attempt.app.0)),
            _ => None,
        };
        if let Some(from) =
            caller.filter(|_| !matches!(told.first(), Some(Told { kind: RowKind::Message { to: RM, .. }, .. })))
        {
            let (kind, words) = (RowKind::Message { from, to: RM }, ("heartbeat", ""));
            told.insert(0, Told { kind, words, names: Vec::new(), about: StepKind::Note, app: None });
        }
        told
    }

    /// These come from the heartbeat itself, since the exit of a container that was freed already makes no event.
    fn reported_exits(&self, step: &Step) -> Vec<Told> {
        let Some((Input::NodeHeartbeat(beat), Reply::Heartbeat(_))) =
            step.exchange.as_ref().map(|done| (&done.input, &done.reply))
        else {
            return Vec::new();
        };
        let report = |&(id, _): &(ContainerId, ExitStatus)| Told {
            kind: RowKind::Message { from: Party::Node(beat.node.0), to: RM },
            words: ("heartbeat: ", " exited"),
            names: vec![self.named(id)],
            about: StepKind::Confirm,
            app: Some(id.app().0),
        };
        beat.completed.iter().map(report).collect()
    }

    /// As the picture calls it, while it is there.
    fn named(&self, id: ContainerId) -> String {
        self.rm.container(id).map_or_else(|| self.container_id(id), |container| self.container(&container.info))
    }

    fn told(&self, step_event: StepEvent) -> Option<Told> {
        use Event as E;
        use StepEvent::{Rm, World};
        use WorldEvent as W;
        let (am, node) =
            (step_event.app().map(|app| Party::App(app.0)), step_event.node().map(|node| Party::Node(node.0)));
        let name = || step_event.app().map_or(String::new(), |app| self.app(app).into());
        let host = || step_event.node().map_or("", |node| self.node(node));
        let who = || match step_event.container() {
            Some(container) => self.container(container),
            None => step_event.container_id().map_or_else(name, |id| self.named(id)),
        };
        let message = |from, to| RowKind::Message { from, to };
        let (own, is_am) = (RowKind::Act(RM), step_event.container().is_some_and(|container| container.is_am));
        let (kind, words, name) = match step_event {
            StepEvent::Submitted(app) => (message(am?, RM), ("submitted to ", ""), self.queue_of(app)),
            StepEvent::Refused(None, _) => (own, ("refuses the refresh", ""), String::new()),
            StepEvent::Refused(..) => (message(RM, am?), ("refuses the ask", ""), String::new()),
            StepEvent::Warned(_) => (message(RM, am?), ("reply: will preempt ", ""), who()),
            Rm(&E::AskChanged { key, size, before, count, .. }) if key != RequestKey::AM && before != count => {
                (message(am?, RM), ("asks for ", ""), self.sizes(count, size))
            }
            Rm(E::AppState { state: AppState::Running, .. }) => (message(am?, RM), ("registers", ""), String::new()),
            Rm(E::AppState { state: AppState::Finishing, .. }) => {
                (message(am?, RM), ("unregisters", ""), String::new())
            }
            Rm(E::AppState { state: AppState::Finished, .. }) => (own, ("", " has finished"), name()),
            Rm(E::AppState { state: AppState::Killed, .. }) => (own, ("", " is killed"), name()),
            Rm(E::AppRejected { .. }) => (own, ("rejects ", ""), name()),
            Rm(E::AttemptFailed { .. }) => (own, ("", "'s attempt fails"), name()),
            Rm(E::Allocated { .. }) => (own, ("allocates ", ""), format!("{} on {}", who(), host())),
            Rm(E::Reserved { .. }) => (own, ("reserves ", ""), format!("{} for {}", host(), name())),
            Rm(E::Unreserved { .. }) => (own, ("unreserves ", ""), host().into()),
            Rm(E::Acquired { .. }) if !is_am => (message(RM, am?), ("reply: here is ", ""), who()),
            Rm(E::DeadContainerDelivered { .. }) => (message(RM, am?), ("reply: here is ", " (dead)"), who()),
            Rm(E::Launched { .. }) => (message(node?, RM), ("heartbeat: ", " running"), who()),
            Rm(E::Ended { cause: EndCause::ReleasedByAm, .. }) => (message(am?, RM), ("releases ", ""), who()),
            Rm(E::Ended { cause: EndCause::Exited(_) | EndCause::NodeLost, .. }) => return None,
            Rm(E::Ended { cause: EndCause::Vanished, .. } | E::NodeFreed { .. }) => {
                (own, ("frees the room of ", ""), who())
            }
            Rm(E::Ended { node_freed: true, .. }) => (own, ("kills ", ", frees the room"), who()),
            Rm(E::Ended { .. }) => (own, ("kills ", ", still charges it"), who()),
            Rm(E::RequestRestored { .. }) => (own, ("restores the ask for ", ""), who()),
            Rm(E::MarkedForPreemption { .. } | E::MarkedKillable { .. }) => (own, ("marks ", ""), who()),
            Rm(E::Unmarked { .. }) => (own, ("unmarks ", ""), who()),
            Rm(E::QueuesRefreshed) => (own, ("reads new settings", ""), String::new()),
            Rm(E::NodeAdded { .. }) => (message(node?, RM), ("registers", ""), String::new()),
            Rm(E::NodeRemoved { .. }) => (own, ("gives up ", ""), host().into()),
            Rm(E::NodeDecommissioning { .. }) => (own, ("decommissions ", ""), host().into()),
            World(W::Launched { .. } | W::LaunchQueued { .. }) => {
                let words = if matches!(step_event, World(W::Launched { .. })) { "" } else { ": queued" };
                (message(if is_am { RM } else { am? }, node?), ("launches ", words), who())
            }
            World(W::LaunchFailed { .. }) => {
                (message(if is_am { RM } else { am? }, node?), ("launches ", ": fails"), who())
            }
            World(W::KillDelivered { .. }) => (message(RM, node?), ("reply: kill ", ""), who()),
            World(W::TokenRevoked { .. }) => (message(RM, node?), ("reply: revoke ", ""), who()),
            World(W::Exited { status: ExitStatus::Failed, .. }) => (RowKind::Act(node?), ("", " crashes"), who()),
            World(W::Exited { .. }) => (RowKind::Act(node?), ("", " exits"), who()),
            World(W::CompletionDropped { .. }) => (RowKind::Act(node?), ("leaves out ", ""), who()),
            World(W::NodeDown { .. }) => (RowKind::Act(node?), ("goes down", ""), String::new()),
            World(W::TaskFinished { .. }) => (message(RM, am?), ("reply: ", " finished"), who()),
            World(W::TaskLost { .. }) => (message(RM, am?), ("reply: ", " lost"), who()),
            World(W::TaskTimedOut { .. }) => (RowKind::Act(am?), ("gives up on ", ""), who()),
            World(W::AmPaused { .. }) => (RowKind::Act(am?), ("falls silent", ""), String::new()),
            World(W::AmResumed { .. }) => (RowKind::Act(am?), ("is back", ""), String::new()),
            _ => return None,
        };
        let about = step_event.importance().map_or(StepKind::Note, |(kind, _)| kind);
        Some(Told { kind, words, names: vec![name], about, app: step_event.app().map(|app| app.0) })
    }
}
