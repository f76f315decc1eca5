//! What the stories tell, as the Java harness's `TicketFacts` writes it.

use std::collections::BTreeMap;

use yarnscope_core::{App, AttemptId, ContainerId, Event, ExitStatus, Input, Reply, ResourceManager};
use yarnscope_sim::{Exchange, Step, WorldEvent};

use crate::facts::{Facts, Observe, set, upper};

/// Numbers each attempt's containers in the order of their allocation, since releases spend ids differently.
#[derive(Default)]
pub(super) struct Numbering(BTreeMap<AttemptId, Vec<u32>>);

impl Numbering {
    fn note(&mut self, events: &[Event]) {
        for event in events {
            if let Event::Allocated { container, .. } = event {
                self.0.entry(container.id.attempt).or_default().push(container.id.serial);
            }
        }
    }

    fn number(&self, id: ContainerId) -> u32 {
        let serials = self.0.get(&id.attempt).map_or(&[][..], Vec::as_slice);
        serials.iter().position(|&serial| serial == id.serial).map_or(0, |at| at as u32 + 1)
    }

    /// Gives a step's input those numbers. An ask gets what its AM needs, in place of the total that it sent.
    pub fn translate(&mut self, step: &mut Step) {
        self.note(&step.events);
        let renumber = |id: &mut ContainerId| id.serial = self.number(*id);
        match step.exchange.as_mut().map(|exchange| &mut exchange.input) {
            Some(Input::NodeHeartbeat(beat)) => {
                beat.started.iter_mut().chain(beat.completed.iter_mut().map(|(id, _)| id)).for_each(renumber);
            }
            Some(Input::Allocate(request)) => {
                request.release.iter_mut().for_each(renumber);
                for event in &step.world {
                    if let &WorldEvent::AskSent { group, needed, .. } = event {
                        let own = request.asks.iter_mut().filter(|ask| ask.key.request_id == group as i32);
                        own.for_each(|ask| ask.count = needed);
                    }
                }
            }
            _ => {}
        }
    }

    fn numbers(&self, ids: impl Iterator<Item = ContainerId>) -> String {
        set(ids.map(|id| self.number(id).to_string()))
    }

    fn app(&self, rm: &ResourceManager, app: &App) -> String {
        let Some(attempt) = &app.attempt else { return format!("state={}", upper(app.state)) };
        let live = attempt.containers().filter_map(|(id, node)| {
            Some(format!("{}:{}:{}", self.number(id), rm.node(node)?.host, upper(rm.container(id)?.state)))
        });
        let asks = set(attempt.outstanding().map(|ask| format!("p{}:{}", ask.key.priority, ask.count)));
        format!("state={} attempt={} asks={asks} containers={}", upper(app.state), attempt.id.number, set(live))
    }
}

impl Observe for Numbering {
    fn observe(&mut self, rm: &ResourceManager, exchange: &Exchange, events: &[Event], _: bool) -> Facts {
        self.note(events);
        let reply = match &exchange.reply {
            Reply::Allocate(reply) => format!(
                "granted={} preempted={} warned={}",
                self.numbers(reply.allocated.iter().map(|container| container.id)),
                self.numbers(reply.completed.iter().filter(|end| end.1 == ExitStatus::Preempted).map(|end| end.0)),
                self.numbers(reply.preemption_warnings.iter().copied()),
            ),
            _ => String::new(),
        };
        let nodes = rm.nodes().map(|node| {
            let holder = node.reservation.as_ref().and_then(|held| rm.app(held.info.id.app()));
            let holder = holder.map_or(String::new(), |app| app.sequence.to_string());
            let (memory, vcores) = (node.allocated.memory(), node.allocated.vcores());
            (format!("node {}", node.host), format!("booked={memory}/{vcores} reserved-for={holder}"))
        });
        let apps = rm.apps().map(|app| (format!("app {}", app.sequence), self.app(rm, app)));
        nodes.chain(apps).chain([("reply".into(), reply)]).collect()
    }
}
