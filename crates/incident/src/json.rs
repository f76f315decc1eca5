//! A history as JSON, with the fields of a simulation's output. What the log does not say is `null`.

use std::collections::BTreeMap;

use serde::Serialize;
use yarnscope_core::{Millis, Resource};
use yarnscope_explain::json::{Amounts, Event, EventType, VERSION};
use yarnscope_log::AppState;
use yarnscope_log::history::{
    self, AppChange, Change, ContainerChange, Ending, Moment, NodeChange, Presence, Step, Use,
};

use crate::Incident;
use crate::names::reason;

/// Always `null`.
type Unknown = Option<()>;

#[derive(Serialize)]
pub struct State {
    version: u32,
    time_ms: Millis,
    stopped: &'static str,
    pub apps: Vec<App>,
    queues: Vec<Queue>,
    nodes: Vec<Node>,
    violations: [(); 0],
    excesses: [(); 0],
    log: Log,
}

#[derive(Serialize)]
struct Log {
    start_ms: Millis,
    lines: u64,
    understood: u64,
    remarks: Vec<String>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    id: String,
    time_ms: Millis,
    message: String,
}

#[derive(Serialize)]
pub struct App {
    pub name: String,
    pub title: Option<String>,
    pub queue: Option<String>,
    pub user: Option<String>,
    pub state: Option<String>,
    attempt: Option<u32>,
    containers: u32,
    pending: Option<u32>,
    used: Option<Amounts>,
    reserved: Option<Amounts>,
    pub preempted: u32,
    am_preempted: u32,
    pub submitted_ms: Option<Millis>,
    started_ms: Option<Millis>,
    pub finished_ms: Option<Millis>,
    waiting: Option<Waiting>,
    pub waited: Vec<Waited>,
}

#[derive(Serialize)]
struct Waiting {
    reason: String,
    message: String,
    properties: Vec<String>,
}

#[derive(Serialize)]
pub struct Waited {
    reason: &'static str,
    pub ms: Millis,
}

#[derive(Serialize)]
struct Queue {
    path: String,
    leaf: bool,
    used: Option<Amounts>,
    reserved: Option<Amounts>,
    pending: Unknown,
    guarantee: Option<Amounts>,
    maximum: Option<Amounts>,
    am_used: Unknown,
    am_limit: Unknown,
    fair_share: Unknown,
}

#[derive(Serialize)]
struct Node {
    name: String,
    registered: bool,
    containers: Option<u32>,
    booked: Option<Amounts>,
    running: Unknown,
    reserved_for: Option<String>,
}

/// Naming a limit means setting the whole cluster up, so it is done for no more applications than this.
const MOST_LIMITS: usize = 20;

impl Incident {
    /// At the end of the stretch.
    pub fn state(&self) -> State {
        let (history, moment) = (&self.history, self.history.moment(self.history.last()));
        let waiting = moment.live_apps().filter(|(_, app, _)| app.wait_at(moment.step).is_some());
        let last_named = waiting.map(|(number, ..)| number).take(MOST_LIMITS).last();
        let root = self.queue_json("root".into(), false, &moment.used, moment.total.map(|total| [total; 2]));
        let queues = (0..).zip(&history.queues).zip(&moment.queues).map(|((id, queue), held)| {
            let limits = self.shares(id, moment.step).zip(moment.total);
            let limits = limits
                .map(|(shares, total)| shares.map(|share| total.map(|amount| (amount as f64 * share).round() as i64)));
            self.queue_json(queue.path.clone(), queue.is_leaf, held, limits)
        });
        let nodes = history.nodes.iter().zip(&moment.nodes).map(|(node, own)| {
            let known: Option<Resource> = own.containers.iter().map(|container| history.size(container)).sum();
            Node {
                name: node.name.clone(),
                registered: own.presence == Some(Presence::Registered),
                containers: (own.booked.is_some() && own.booked == known).then_some(own.containers.len() as u32),
                booked: own.booked.map(|booked| self.amounts(booked)),
                running: None,
                reserved_for: own.reservation.map(|reservation| history.app(reservation.app).id.clone()),
            }
        });
        let findings = self.findings.iter().map(|own| Finding {
            id: own.id.clone(),
            time_ms: history.time(own.step),
            message: own.text.clone(),
        });
        State {
            version: VERSION,
            time_ms: history.end(),
            stopped: "until",
            apps: history
                .shown_apps()
                .map(|(number, _)| self.app_json(&moment, number, Some(number) <= last_named))
                .collect(),
            queues: [root].into_iter().chain(queues).collect(),
            nodes: nodes.collect(),
            violations: [],
            excesses: [],
            log: Log {
                start_ms: history.start(),
                lines: history.lines,
                understood: history.understood,
                remarks: self.remarks(),
                findings: findings.collect(),
            },
        }
    }

    fn amounts(&self, amounts: Resource) -> Amounts {
        self.history.resource_types.iter().cloned().zip(amounts.0).collect()
    }

    fn held_and_reserved(&self, held: &Use) -> [Option<Amounts>; 2] {
        [(held.size, held.unsized_containers), (held.reserved, held.unsized_reservations)]
            .map(|(amounts, unsized_count)| (unsized_count == 0).then(|| self.amounts(amounts)))
    }

    fn queue_json(&self, path: String, leaf: bool, held: &Use, limits: Option<[Resource; 2]>) -> Queue {
        let [used, reserved] = self.held_and_reserved(held);
        let [guarantee, maximum] = [0, 1].map(|which| limits.map(|limits| self.amounts(limits[which])));
        Queue {
            path,
            leaf,
            used,
            reserved,
            pending: None,
            guarantee,
            maximum,
            am_used: None,
            am_limit: None,
            fair_share: None,
        }
    }

    fn app_json(&self, moment: &Moment, number: u32, names_limit: bool) -> App {
        let (history, app, held) = (&self.history, self.history.app(number), moment.use_of(number));
        let ([used, reserved], [ams, tasks]) = (self.held_and_reserved(&held), self.preempted(app, moment.step));
        let has_ended = app.ended <= moment.step;
        let mut waited = BTreeMap::new();
        app.waits.iter().for_each(|wait| *waited.entry(wait.kind).or_default() += self.between(wait.from, wait.to));
        let wait = self.wait(moment, number, history.end(), names_limit);
        App {
            name: app.id.clone(),
            title: app.title.clone(),
            queue: history.queue_of(app, moment.step).map(String::from),
            user: history.user_of(app).map(String::from),
            state: app.state_at(moment.step).map(|state| state.to_string()),
            attempt: app.attempt_at(moment.step).filter(|_| !has_ended).map(|attempt| attempt.number),
            containers: held.containers,
            pending: has_ended.then_some(0),
            used,
            reserved,
            preempted: ams + tasks,
            am_preempted: ams,
            submitted_ms: app.submitted_at,
            started_ms: app.started().map(|step| history.time(step)),
            finished_ms: app.finished_at.filter(|_| has_ended),
            waiting: wait.map(|wait| Waiting {
                reason: wait.reason,
                message: wait.message,
                properties: wait.properties,
            }),
            waited: waited
                .into_iter()
                .filter(|&(_, ms)| ms > 0)
                .map(|(kind, ms)| Waited { reason: reason(kind), ms })
                .collect(),
        }
    }

    pub fn events(&self) -> impl Iterator<Item = Event> {
        (self.history.first..self.history.last()).filter_map(|step| self.event(step))
    }

    fn event(&self, step: Step) -> Option<Event> {
        let (history, (app, node)) = (&self.history, self.subjects(step));
        let mut event = Event::default();
        let kind = match self.change(step) {
            Change::Start | Change::End => return None,
            Change::Restart => EventType::Restarted,
            Change::Refresh => EventType::QueuesRefreshed,
            Change::Node(node, change) => self.node_fields(&history.nodes[node as usize], change, step, &mut event),
            Change::App(_, AppChange::Submitted) => EventType::AppSubmitted,
            Change::App(_, AppChange::Activated) => EventType::AppActivated,
            Change::App(_, AppChange::Moved) => EventType::AppMoved,
            Change::App(app, AppChange::AttemptFailed) => {
                event.attempt = history
                    .app(app)
                    .attempts
                    .iter()
                    .rfind(|attempt| attempt.ended <= step)
                    .map(|attempt| attempt.number);
                EventType::AttemptFailed
            }
            Change::App(_, AppChange::State(state)) => {
                event.state = Some(AppState::to_string(&state));
                EventType::AppState
            }
            Change::Container(container, change) => {
                self.container_fields(history.container(container), change, step, &mut event)
            }
            Change::Reserved(number) | Change::Unreserved(number) => {
                let reservation = &history.reservations[number as usize];
                event.size =
                    history.reserved_size(reservation).filter(|_| node.is_some()).map(|size| self.amounts(size));
                if step == reservation.to {
                    EventType::Unreserved
                } else {
                    event.container = reservation.name.map(|name| history.container_id(reservation.app, name));
                    EventType::Reserved
                }
            }
        };
        (event.time_ms, event.event) = (history.time(step), kind.to_string());
        event.app = app.map(|app| history.app(app).id.clone());
        event.queue = app.and_then(|app| history.queue_of(history.app(app), step)).map(String::from);
        event.node = node.map(|node| self.node_name(node).into());
        Some(event)
    }

    fn node_fields(&self, node: &history::Node, change: NodeChange, step: Step, event: &mut Event) -> EventType {
        event.size = node.capacity.at(step).map(|&size| self.amounts(size));
        if let Some(Presence::Removed(Some(departure))) = node.presence.at(step) {
            event.cause = Some(departure.to_string().to_lowercase());
        }
        match change {
            NodeChange::Added => EventType::NodeAdded,
            NodeChange::Resized => EventType::NodeResized,
            NodeChange::Decommissioning => EventType::NodeDecommissioning,
            NodeChange::Removed => EventType::NodeRemoved,
        }
    }

    fn container_fields(
        &self,
        container: &history::Container,
        change: ContainerChange,
        step: Step,
        event: &mut Event,
    ) -> EventType {
        (event.container, event.am) = (Some(self.container_id(container)), Some(container.is_am));
        event.size = self.history.size(container).map(|size| self.amounts(size));
        match change {
            ContainerChange::Allocated => EventType::Allocated,
            ContainerChange::Acquired => EventType::Acquired,
            ContainerChange::Running => EventType::Running,
            ContainerChange::Marked => EventType::Marked,
            ContainerChange::Freed => EventType::NodeFreed,
            ContainerChange::AcquiredWhenDead => EventType::DeadContainerDelivered,
            ContainerChange::Ended => {
                event.from = (container.allocated < step).then(|| container.state_at(step - 1).to_string());
                (event.state, event.node_freed) =
                    (Some(container.state_at(step).to_string()), Some(container.freed <= step));
                event.cause = match container.ending {
                    Ending::Exited => Some("exited"),
                    Ending::Released => Some("released"),
                    Ending::NeverLaunched => Some("never-launched"),
                    Ending::Preempted => Some("preempted"),
                    Ending::AttemptEnded => Some("attempt-ended"),
                    Ending::NodeLost => Some("node-lost"),
                    Ending::Killed | Ending::Unknown => None,
                }
                .map(String::from);
                EventType::Ended
            }
        }
    }
}
