//! Invariants that break when the RM's state and that of a NodeManager or an AM disagree.

use std::collections::BTreeSet;

use yarnscope_core::{AppId, ContainerId, ContainerInfo, ContainerState, EndCause, Event, Node, NodeId, Resource};
use yarnscope_pack::Pack;

use super::{RunState, begins};
use crate::step::node_of;
use crate::{Breach, Cause, Step, Violation, WorldEvent};

#[derive(Clone, Debug, Default, PartialEq, Pack)]
pub(super) struct Consistency {
    pub overcommitted: BTreeSet<NodeId>,
    inflated: BTreeSet<(AppId, usize)>,
}

impl Consistency {
    pub fn check(&mut self, run: &RunState, step: &Step, found: &mut Vec<Violation>) {
        for event in &step.events {
            let breach = match *event {
                Event::DeadContainerDelivered { container } => Breach::DeadContainerDelivered { container },
                Event::Ended { container, from: ContainerState::Allocated, cause, .. }
                    if cause != EndCause::AttemptEnded && !container.is_am && !is_restored(step, container.id) =>
                {
                    Breach::RequestLost { container }
                }
                Event::SchedulerStuck { app, node, size } => {
                    found.push(run.violation(Cause::RefusedWithoutLimit, Breach::SchedulerStuck { app, node, size }));
                    continue;
                }
                _ => continue,
            };
            found.push(run.violation(Cause::KilledBeforeAcquired, breach));
        }
        for event in &step.world {
            match *event {
                WorldEvent::CompletionDropped { container } => found.extend(check_leak(run, container)),
                WorldEvent::AskSent { app, group, count, needed } => {
                    found.extend(self.check_ask(run, step, app, group, count, needed));
                }
                // Without unaccounted processes, all that runs is allocated, and a change in the allocations is checked
                // below.
                WorldEvent::Launched { container } | WorldEvent::Exited { container, .. }
                    if !self.is_consistent(run, container.node) =>
                {
                    found.extend(self.check_node(run, container.node));
                }
                _ => {}
            }
        }
        for node in step.events.iter().filter_map(node_of) {
            let fits = |node: &Node| node.allocated.fits_in(node.capacity);
            if !(self.is_consistent(run, node) && run.rm.node(node).is_none_or(fits)) {
                found.extend(self.check_node(run, node));
            }
        }
    }

    #[inline]
    fn is_consistent(&self, run: &RunState, node: NodeId) -> bool {
        !run.nodes[node.index()].may_have_unaccounted()
            && (self.overcommitted.is_empty() || !self.overcommitted.contains(&node))
    }

    fn check_node(&mut self, run: &RunState, id: NodeId) -> Option<Violation> {
        // A decommissioning node's capacity is no measure of the machine.
        let node = run.rm.node(id).filter(|node| node.decommissioning.is_none())?;
        let mut unaccounted_processes = run.nodes[id.index()].unaccounted_processes();
        let unaccounted: Resource = unaccounted_processes.clone().map(|process| process.container.size).sum();

        let (capacity, allocated, calculator) = (node.capacity, node.allocated, run.rm.calculator());
        // Where several types overflow, a device says more than memory does.
        let kind = (Resource::VCORES + 1..Resource::MAX_TYPES)
            .chain([Resource::MEMORY, Resource::VCORES])
            .find(|&kind| calculator.counts(kind) && allocated[kind] + unaccounted[kind] > capacity[kind]);
        let is_new = begins(&mut self.overcommitted, id, kind.is_some());
        let kind = kind.filter(|_| is_new)?;
        let culprit = unaccounted_processes.find(|process| process.container.size[kind] > 0);
        let is_lazy = run.rm.config().capacity().is_some_and(|config| config.lazy_preemption);
        let overallocated = (is_lazy && allocated[kind] > capacity[kind]).then_some(Cause::GrantedBeforeExit);
        let cause = overallocated.or(culprit.and_then(|process| process.unaccounted)).unwrap_or(Cause::Unknown);
        let culprit = culprit.map(|process| process.container);
        Some(
            run.violation(
                cause,
                Breach::NodeOvercommitted { node: id, kind, capacity, allocated, unaccounted, culprit },
            ),
        )
    }

    /// An episode lasts until the RM has granted the whole inflated ask.
    fn check_ask(
        &mut self,
        run: &RunState,
        step: &Step,
        app: AppId,
        group: usize,
        asked: u32,
        needed: u32,
    ) -> Option<Violation> {
        let is_new_ask =
            |event: &Event| matches!(event, Event::AskChanged { key, before: 0, .. } if key.request_id == group as i32);
        if self.inflated.contains(&(app, group)) && step.events.iter().any(is_new_ask) {
            self.inflated.remove(&(app, group));
        }
        begins(&mut self.inflated, (app, group), asked > needed)
            .then(|| run.violation(Cause::RequestsNeverRemoved, Breach::DemandInflated { app, group, asked, needed }))
    }
}

fn is_restored(step: &Step, id: ContainerId) -> bool {
    step.events.iter().any(|event| matches!(event, Event::RequestRestored { container } if container.id == id))
}

/// A container that was never seen running is no leak, since it will expire.
fn check_leak(run: &RunState, container: ContainerInfo) -> Option<Violation> {
    let allocated = run.rm.node(container.node)?.container(container.id)?;
    allocated.seen_running.then(|| run.violation(Cause::CompletionLost, Breach::ResourceLeaked { container }))
}
