//! The ResourceManager's events, in words.

use yarnscope_core::{AppId, AppState, ContainerId, EndCause, Event, Input, NodeId, Resource};
use yarnscope_sim::{Step, WorldEvent};
use yarnscope_view::units::duration;

use super::caption::EventGroup;
use super::cause::{attempt_failure, end_cause};
use super::{Caption, Describer, list};
use crate::step_event::{StepEvent, input};

impl Describer<'_> {
    pub(super) fn event(&self, event: &Event, group: &EventGroup) -> Caption {
        let (who, nodes) = (self.members(group), self.nodes_of(group));
        let name = group.members[0].app().map_or("", |app| self.app(app));
        let (it, is) = (group.agree("it", "them"), group.agree("is", "are"));
        match *event {
            Event::NodeAdded { node } => Caption::new(
                format!("{nodes} joins the cluster with {}.", self.size(self.scenario.nodes[node.index()].capacity)),
                self.cluster_resized(node),
            ),
            Event::NodeDecommissioning { .. } => Caption::new(
                format!("{nodes} is being decommissioned."),
                "It leaves once every application that has run on it has ended, or at the timeout.",
            ),
            Event::NodeResized { node, capacity, .. } => Caption::new(
                format!("{nodes} shrinks to the {} that it holds.", self.size(capacity)),
                self.cluster_resized(node),
            ),
            Event::NodeRemoved { node, decommissioned: true, .. } => {
                Caption::new(format!("{nodes} is decommissioned."), self.cluster_resized(node))
            }
            Event::NodeRemoved { node, .. } => {
                Caption::new(format!("The RM gives {nodes} up as lost."), self.cluster_resized(node))
            }
            Event::QueueCreated { queue } => {
                Caption::new(format!("Queue {} is created on demand.", self.queue(queue)), "")
            }
            Event::QueueRemoved { queue } => {
                Caption::new(format!("The empty queue {} is removed.", self.queue(queue)), "")
            }
            Event::QueuesRefreshed => Caption::new(
                "The queues are refreshed with new settings.".into(),
                "The new limits apply to what is granted from now on. A refresh itself takes nothing back.",
            ),
            Event::AppState { app, state } => self.app_state_change(app, state, group),
            Event::AppRejected { ref refusal, .. } => {
                Caption::new(format!("{name} is rejected."), format!("The cause: {}.", self.refusal(refusal)))
            }
            Event::AppActivated { .. } => Caption::new(
                format!("{name} is activated."),
                "The limits on AMs and running applications now let it compete for nodes.",
            ),
            Event::AttemptFailed { attempt, cause, counted } => {
                let retried = self.rm.app(attempt.app).is_some_and(|app| !app.state.is_final());
                let next = match (retried, counted) {
                    (false, _) => "",
                    (true, true) => "It is back in ACCEPTED and starts over, with one attempt used up.",
                    (true, false) => "It is back in ACCEPTED and starts over. This does not use up an attempt.",
                };
                Caption::new(format!("{name}'s attempt {} fails: {}.", attempt.number, attempt_failure(cause)), next)
            }
            Event::AskChanged { app, .. } => self.ask(app, group),
            Event::Allocated { ref container, locality, from_reservation } => {
                self.allocation(container, locality, from_reservation, group)
            }
            Event::Reserved { ref container } => self.reservation(container, group),
            Event::Unreserved { cause, .. } => Caption::new(
                format!("{name}'s reservation on {nodes} is dropped."),
                format!("The cause: {}.", self.unreserve_cause(cause)),
            ),
            Event::Acquired { .. } => Caption::new(
                format!("{name}'s AM collects {who}."),
                format!("An AM learns of its containers only at its own heartbeat. It can now launch {it}."),
            ),
            Event::DeadContainerDelivered { .. } => Caption::new(
                format!("{name}'s AM is handed {who}, which {is} already dead."),
                "The RM logs an invalid event, ACQUIRED at KILLED. The AM believes that its ask was met.",
            ),
            Event::Launched { .. } => Caption::new(
                format!("{nodes} reports {who} running."),
                "Until this heartbeat, the RM did not know of the launch.",
            ),
            Event::Ended { cause: EndCause::Preempted, .. } => self.preemption(group),
            Event::Ended { cause, node_freed, .. } => self.ending(cause, node_freed, group),
            Event::NodeFreed { container } if has_vanished(group.step, container.id) => {
                self.ending(EndCause::Vanished, true, group)
            }
            Event::NodeFreed { container } => Caption::new(
                format!("{nodes} confirms that {who} {is} gone."),
                format!(
                    "Only now does the RM take {} off its books. {}",
                    self.size(group.size()),
                    self.room(container.node)
                ),
            ),
            Event::RequestRestored { .. } => Caption::new(
                format!("The RM restores the ask behind {who}, which the AM never collected."),
                "The AM does not have to ask again.",
            ),
            Event::MarkedForPreemption { ref container, kill_at, .. } => {
                self.marked_for_preemption(container, kill_at, group)
            }
            Event::Unmarked { .. } => Caption::new(
                format!("{who} {is} no longer marked for preemption."),
                format!("The scheduler no longer needs {it}."),
            ),
            Event::MarkedKillable { .. } => Caption::new(
                format!("{who} may now be killed at any moment."),
                "Lazy preemption kills only when another container needs that very room.",
            ),
            Event::AttemptState { .. } | Event::SchedulerStuck { .. } | Event::Trace(_) => Caption::default(),
        }
    }

    pub(super) fn submission(&self, app: AppId) -> Caption {
        let spec = &self.scenario.apps[app.index()];
        let detail = match spec.am {
            Some(asked) => {
                let size = self.rm.normalise(asked);
                format!(
                    "It is ACCEPTED, and first needs {} for its AM. {}",
                    self.size(size),
                    self.rounding(asked, size)
                )
            }
            None => "Its AM is unmanaged: it runs outside the cluster and needs no container.".into(),
        };
        Caption::new(format!("{} is submitted to queue {}.", spec.name, self.queue_of(app)), detail.trim_end())
    }

    fn app_state_change(&self, app: AppId, state: AppState, group: &EventGroup) -> Caption {
        let name = self.app(app);
        let took = || {
            let waited = self.waited(app);
            let submitted = self.rm.app(app).map_or(0, |app| app.submitted);
            let took = duration(self.sim.now().saturating_sub(submitted));
            format!("It took {took}, and had an ask waiting for {} of that.", duration(waited))
        };
        match state {
            AppState::Accepted => Caption::default(),
            AppState::Running => {
                Caption::new(format!("{name}'s AM registers, so {name} is RUNNING."), "It can now ask for containers.")
            }
            AppState::Finishing => Caption::new(
                format!("{name} is done, and its AM unregisters."),
                "The AM's container is held until its node reports the exit.",
            ),
            AppState::Finished => Caption::new(format!("{name} has finished."), took()),
            AppState::Failed => Caption::new(format!("{name} has failed for good."), took()),
            AppState::Killed => {
                let freed = group.step.events.iter().filter_map(|event| match event {
                    Event::Ended { node_freed, .. } => Some(*node_freed),
                    _ => None,
                });
                let room = match freed.min() {
                    Some(true) => ", and the RM counts its room as free at once",
                    Some(false) => ", but its room stays booked until the node confirms",
                    None => "",
                };
                Caption::new(format!("{name} is killed{room}."), "")
            }
        }
    }

    fn ask(&self, app: AppId, group: &EventGroup) -> Caption {
        let mut caption = Caption::default();
        let mut wanted = Vec::new();
        for member in &group.members {
            let StepEvent::Rm(&Event::AskChanged { asked, size, before, count, .. }) = *member else { continue };
            wanted.extend((count > 0).then(|| self.sizes(count, size)));
            caption.add(&self.rounding(asked, size));
            if before > 0 {
                caption.add(&format!("An ask is a total: {count} replaces the {before} that the RM still counted."));
            }
        }
        for event in &group.step.world {
            if let WorldEvent::AskSent { count, needed, .. } = *event
                && count > needed
            {
                caption.add(&format!("It needs only {needed}, but its table still counts requests that were granted."));
            }
        }
        if caption.detail.is_empty() {
            match self.attempt(app).map(|attempt| (attempt.container_count(), attempt.used())) {
                Some((held @ 2.., used)) => {
                    caption.add(&format!("It already holds {} in {held} containers.", self.size(used)))
                }
                _ => caption.add("The RM only notes the ask. It places containers when nodes send their heartbeats."),
            }
        }
        caption.headline = match wanted.len() {
            0 => format!("{} withdraws its ask.", self.app(app)),
            _ => format!("{} asks for {}.", self.app(app), list(wanted)),
        };
        caption
    }

    /// What normalisation did to an ask, if anything.
    fn rounding(&self, asked: Resource, size: Resource) -> String {
        let mut said = Caption::default();
        for kind in self.counted().filter(|&kind| asked[kind] < size[kind] && asked[kind] > 0) {
            said.add(&format!(
                "{} is rounded up to {}.",
                self.amount(kind, asked[kind]),
                self.amount(kind, size[kind])
            ));
        }
        if asked.vcores() > size.vcores() {
            let vcores = asked.vcores();
            said.add(&format!("Its {vcores} vcores are recorded as 1: DefaultResourceCalculator counts only memory."));
        }
        said.detail
    }

    fn ending(&self, cause: EndCause, node_freed: bool, group: &EventGroup) -> Caption {
        let (who, nodes, size) = (self.members(group), self.nodes_of(group), self.size(group.size()));
        let is = group.agree("is", "are");
        match cause {
            EndCause::Exited(_) => Caption::new(
                format!("{nodes} reports that {who} {}, which frees {size}.", group.agree(end_cause(cause), "ended")),
                "",
            ),
            EndCause::Vanished => Caption::new(
                format!("The RM misses {who} in {nodes}'s report, and frees {size}."),
                "The node lists fewer running containers than the RM knows were launched there.",
            ),
            EndCause::ReleasedByAm => {
                Caption::new(format!("{who} {is} handed back by the AM."), self.charge(node_freed, group))
            }
            EndCause::NeverLaunched => Caption::new(
                format!("{who} {is} taken back, never having been launched."),
                format!(
                    "The RM waits {} for a launch.",
                    duration(self.rm.config().liveness.container_allocation_expiry)
                ),
            ),
            EndCause::NodeLost => Caption::new(format!("{who} {is} lost with it."), ""),
            EndCause::AttemptEnded | EndCause::Preempted => {
                let node = if node_freed { "is freed at once" } else { "stays charged" };
                let each = if nodes.contains(" and ") { "each node" } else { &nodes };
                let app = group.members[0].app().and_then(|app| self.rm.app(app)).filter(|app| app.state.is_final());
                let owner = app.map_or("the attempt", |app| self.app(app.id));
                Caption::new(format!("{who} {is} killed along with {owner}; {each} {node}."), "")
            }
        }
    }

    /// Who is credited for containers that the RM has just ended.
    pub(super) fn charge(&self, node_freed: bool, group: &EventGroup) -> String {
        let (nodes, size) = (self.nodes_of(group), self.size(group.size()));
        let alive = group
            .containers()
            .any(|container| self.sim.node_manager(container.node).processes().get(container.id).is_some());
        match (node_freed, alive) {
            (true, true) => format!("The RM frees {size} on {nodes} at once, although the process is still running."),
            (true, false) => format!("Nothing is running there, so {size} on {nodes} is free at once."),
            (false, _) => format!("The RM keeps {size} booked on {nodes} until the exit is reported."),
        }
    }

    fn cluster_resized(&self, node: NodeId) -> String {
        let partition = self.scenario.nodes[node.index()].partition;
        let total = self.size(self.rm.partition_total(partition));
        format!("Guarantees and limits are now worked out from the {total} in {}.", self.partition(partition))
    }
}

fn has_vanished(step: &Step, container: ContainerId) -> bool {
    matches!(input(step), Some(Input::NodeHeartbeat(beat)) if beat.vanished.contains(&container))
}
