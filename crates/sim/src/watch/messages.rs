//! Invariants that break when the RM's books and those of a NodeManager or an AM disagree.

use std::collections::BTreeSet;

use yarnscope_core::{
    AppId, ContainerId, ContainerInfo, ContainerState, EndCause, Event, Node, NodeId, Pack, Resource,
};

use super::{Scene, begins};
use crate::step::node_of;
use crate::{Breach, Cause, Step, Violation, WorldEvent};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Messages {
    pub overcommitted: BTreeSet<NodeId>,
    inflated: BTreeSet<(AppId, usize)>,
}

impl Messages {
    pub fn check(&mut self, scene: &Scene, step: &Step, found: &mut Vec<Violation>) {
        for event in &step.events {
            let breach = match *event {
                Event::DeadContainerDelivered { container } => Breach::DeadContainerDelivered { container },
                Event::Ended { container, from: ContainerState::Allocated, cause, .. }
                    if cause != EndCause::AttemptEnded && !container.is_am && !is_restored(step, container.id) =>
                {
                    Breach::RequestLost { container }
                }
                Event::SchedulerStuck { app, node, size } => {
                    found.push(scene.violation(Cause::RefusedWithoutLimit, Breach::SchedulerStuck { app, node, size }));
                    continue;
                }
                _ => continue,
            };
            found.push(scene.violation(Cause::KilledBeforeAcquired, breach));
        }
        for event in &step.world {
            match *event {
                WorldEvent::CompletionDropped { container } => found.extend(check_leak(scene, container)),
                WorldEvent::AskSent { app, group, count, needed } => {
                    found.extend(self.check_ask(scene, step, app, group, count, needed));
                }
                // Without strays, what runs is booked, and a change in the RM's books is checked below.
                WorldEvent::Launched { container } | WorldEvent::Exited { container, .. }
                    if !self.is_plain(scene, container.node) =>
                {
                    found.extend(self.check_node(scene, container.node));
                }
                _ => {}
            }
        }
        for node in step.events.iter().filter_map(node_of) {
            let fits = |node: &Node| node.booked.fits_in(node.capacity);
            if !(self.is_plain(scene, node) && scene.rm.node(node).is_none_or(fits)) {
                found.extend(self.check_node(scene, node));
            }
        }
    }

    #[inline]
    fn is_plain(&self, scene: &Scene, node: NodeId) -> bool {
        !scene.nodes[node.index()].may_have_strays()
            && (self.overcommitted.is_empty() || !self.overcommitted.contains(&node))
    }

    fn check_node(&mut self, scene: &Scene, id: NodeId) -> Option<Violation> {
        let node = scene.rm.node(id)?;
        let mut strays = scene.nodes[id.index()].strays();
        let unbooked: Resource = strays.clone().map(|process| process.container.size).sum();

        let (capacity, booked, calculator) = (node.capacity, node.booked, scene.rm.calculator());
        // Where several types overflow, a device says more than memory does.
        let kind = (Resource::VCORES + 1..Resource::MAX_TYPES)
            .chain([Resource::MEMORY, Resource::VCORES])
            .find(|&kind| calculator.counts(kind) && booked[kind] + unbooked[kind] > capacity[kind]);
        let is_new = begins(&mut self.overcommitted, id, kind.is_some());
        let kind = kind.filter(|_| is_new)?;
        let culprit = strays.find(|process| process.container.size[kind] > 0);
        let is_lazy = scene.rm.config().capacity().is_some_and(|config| config.lazy_preemption);
        let overbooked = (is_lazy && booked[kind] > capacity[kind]).then_some(Cause::GrantedBeforeExit);
        let cause = overbooked.or(culprit.and_then(|process| process.unbooked)).unwrap_or(Cause::Unknown);
        let culprit = culprit.map(|process| process.container);
        Some(scene.violation(cause, Breach::NodeOvercommitted { node: id, kind, capacity, booked, unbooked, culprit }))
    }

    /// An episode lasts until the RM has granted the whole inflated ask.
    fn check_ask(
        &mut self,
        scene: &Scene,
        step: &Step,
        app: AppId,
        group: usize,
        asked: u32,
        needed: u32,
    ) -> Option<Violation> {
        let afresh =
            |event: &Event| matches!(event, Event::AskChanged { key, before: 0, .. } if key.request_id == group as i32);
        if step.events.iter().any(afresh) {
            self.inflated.remove(&(app, group));
        }
        begins(&mut self.inflated, (app, group), asked > needed)
            .then(|| scene.violation(Cause::RequestsNeverRemoved, Breach::DemandInflated { app, group, asked, needed }))
    }
}

fn is_restored(step: &Step, id: ContainerId) -> bool {
    step.events.iter().any(|event| matches!(event, Event::RequestRestored { container } if container.id == id))
}

/// A container that was never seen running is no leak, since it will expire.
fn check_leak(scene: &Scene, container: ContainerInfo) -> Option<Violation> {
    let booked = scene.rm.node(container.node)?.container(container.id)?;
    booked.seen_running.then(|| scene.violation(Cause::CompletionLost, Breach::ResourceLeaked { container }))
}
