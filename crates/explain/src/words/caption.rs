//! A step in one sentence, and its cause in one or two more.

use yarnscope_core::{AppId, AppState, ContainerInfo, EndCause, Event, NodeId, Order, Resource, Trace};
use yarnscope_sim::{Step, Stop, WaitReason, WorldEvent};

use super::cause::{attempt_failure, end_cause};
use super::{Words, list, reason_phrase};
use crate::happening::{Happening, happenings, lead};
use crate::units::{count, duration};
use crate::view::StepKind;

/// How many of a step's lesser happenings its detail mentions.
const MAX_ASIDES: usize = 3;

#[derive(Default)]
pub(crate) struct Caption {
    pub headline: String,
    pub detail: String,
}

impl Caption {
    pub fn new(headline: String, detail: impl Into<String>) -> Self {
        Self { headline, detail: detail.into() }
    }

    pub fn add(&mut self, sentence: &str) {
        if !self.detail.is_empty() && !sentence.is_empty() {
            self.detail.push(' ');
        }
        self.detail.push_str(sentence);
    }
}

/// Happenings of one step that are told in one sentence.
pub(super) struct Group<'a> {
    pub step: &'a Step,
    pub members: Vec<Happening<'a>>,
}

impl<'a> Group<'a> {
    pub fn containers(&self) -> impl Iterator<Item = &'a ContainerInfo> {
        self.members.iter().filter_map(|member| member.container())
    }

    pub fn size(&self) -> Resource {
        self.containers().map(|container| container.size).sum()
    }

    /// Chooses the word that agrees with the number of members.
    pub fn agree(&self, one: &'static str, several: &'static str) -> &'static str {
        if self.members.len() == 1 { one } else { several }
    }

    pub fn traces(&self) -> impl Iterator<Item = &'a Trace> + use<'a> {
        crate::happening::traces(self.step)
    }
}

impl Words<'_> {
    pub(crate) fn caption(&self, step: &Step) -> Caption {
        let mut groups: Vec<(u8, Group)> = Vec::new();
        for happening in happenings(step) {
            let Some((_, rank)) = happening.weight() else { continue };
            // What befalls containers is told for all applications at once.
            let joins = |(other, group): &&mut (u8, Group)| {
                *other == rank && (happening.container_id().is_some() || group.members[0].app() == happening.app())
            };
            match groups.iter_mut().find(joins) {
                Some((_, group)) => group.members.push(happening),
                None => groups.push((rank, Group { step, members: vec![happening] })),
            }
        }
        groups.order_by_key(|(rank, _)| u8::MAX - rank);
        let mut captions = groups.iter().map(|(_, group)| group).filter(|group| !implied(group));
        let mut caption = captions.next().map(|group| self.group(group)).unwrap_or_default();
        let placing = matches!(lead(step), Some((_, StepKind::Allocate | StepKind::Reserve)));
        for group in captions.take(MAX_ASIDES) {
            let sentence = self.group(group).headline;
            // What made the room comes first.
            if placing && matches!(group.members[0], Happening::Rm(Event::NodeFreed { .. } | Event::Ended { .. })) {
                caption.detail = format!("{sentence} {}", caption.detail);
            } else {
                caption.add(&sentence);
            }
        }
        caption
    }

    /// One of a step's happenings by itself.
    pub(crate) fn caption_of(&self, step: &Step, happening: Happening) -> Caption {
        self.group(&Group { step, members: vec![happening] })
    }

    fn group(&self, group: &Group) -> Caption {
        match group.members[0] {
            Happening::Submitted(app) => self.submission(app),
            Happening::Refused(app, refusal) => {
                let what = app.map_or("the refresh".into(), |app| format!("{}'s ask", self.app(app)));
                Caption::new(format!("The RM refuses {what}."), format!("The cause: {}.", self.refusal(refusal)))
            }
            Happening::Warned(id) => Caption::new(
                format!("{}'s AM is warned that it will lose {}.", self.app(id.app()), self.members(group)),
                "It could save its work or choose others to give up. Like most AMs, it ignores the warning.",
            ),
            Happening::Rm(event) => self.event(event, group),
            Happening::World(event) => self.world_event(event, group),
        }
    }

    /// The group's containers by name.
    pub(super) fn members(&self, group: &Group) -> String {
        let mut members = group.members.clone();
        members.order_by_key(|member| member.container_id());
        list(members.iter().filter_map(|member| match member.container() {
            Some(container) => Some(self.container(container)),
            None => member.container_id().map(|id| self.container_id(id)),
        }))
    }

    pub(super) fn nodes_of(&self, group: &Group) -> String {
        let mut nodes: Vec<NodeId> = group.members.iter().filter_map(|member| member.node()).collect();
        nodes.order();
        nodes.dedup();
        list(nodes.into_iter().map(|node| self.node(node).into()))
    }

    fn event(&self, event: &Event, group: &Group) -> Caption {
        let (who, nodes) = (self.members(group), self.nodes_of(group));
        let name = group.members[0].app().map_or("", |app| self.app(app));
        let (it, is) = (group.agree("it", "them"), group.agree("is", "are"));
        match *event {
            Event::NodeAdded { node } => Caption::new(
                format!("{nodes} joins the cluster with {}.", self.size(self.scenario.nodes[node.index()].capacity)),
                self.cluster_resized(node),
            ),
            Event::NodeRemoved { node } => {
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
            Event::AppState { app, state } => self.app_state_change(app, state),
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
            Event::MarkedForPreemption { ref container, kill_at, reason } => {
                self.mark(container, kill_at, reason, group)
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

    fn submission(&self, app: AppId) -> Caption {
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

    fn app_state_change(&self, app: AppId, state: AppState) -> Caption {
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
            AppState::Killed => Caption::new(format!("{name} is killed."), ""),
        }
    }

    fn ask(&self, app: AppId, group: &Group) -> Caption {
        let mut caption = Caption::default();
        let mut wanted = Vec::new();
        for member in &group.members {
            let Happening::Rm(&Event::AskChanged { asked, size, before, count, .. }) = *member else { continue };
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
            match self.attempt(app).map(|attempt| (attempt.containers().len(), attempt.used())) {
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

    fn ending(&self, cause: EndCause, node_freed: bool, group: &Group) -> Caption {
        let (who, nodes, size) = (self.members(group), self.nodes_of(group), self.size(group.size()));
        let is = group.agree("is", "are");
        match cause {
            EndCause::Exited(_) => Caption::new(
                format!("{nodes} reports that {who} {}, which frees {size}.", group.agree(end_cause(cause), "ended")),
                "",
            ),
            EndCause::Vanished => Caption::new(
                format!("The RM notices that {who} {is} missing from {nodes}'s report, and frees {size}."),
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
                let node = if node_freed { "is freed at once" } else { "stays charged until it reports the exit" };
                let each = if nodes.contains(" and ") { "each node" } else { &nodes };
                Caption::new(format!("{who} {is} killed with it; {each} {node}."), "")
            }
        }
    }

    /// Who is credited for containers that the RM has just ended.
    pub(super) fn charge(&self, node_freed: bool, group: &Group) -> String {
        let (nodes, size) = (self.nodes_of(group), self.size(group.size()));
        let alive = group.containers().any(|container| {
            self.sim.node_manager(container.node).processes().iter().any(|process| process.container.id == container.id)
        });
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

    pub(crate) fn start(&self) -> Caption {
        let total: Resource = self.partitions().map(|partition| self.rm.partition_total(partition)).sum();
        let nodes = count(self.rm.nodes().count() as i64, "node");
        let leaves = self.rm.queues().into_iter().filter(|&queue| self.rm.queue(queue, Default::default()).leaf);
        let leaves: Vec<_> = leaves.map(|queue| self.queue(queue)).collect();
        let scheduler = if self.rm.config().fair().is_some() { "FairScheduler" } else { "CapacityScheduler" };
        let detail = match leaves.len() {
            0 => format!("The {scheduler} has no queues yet."),
            1 => format!("The {scheduler} has one queue, {}.", list(leaves)),
            _ => format!("The {scheduler} divides it among queues {}.", list(leaves)),
        };
        let mut caption = Caption::new(format!("The cluster has {nodes}, with {} in all.", self.size(total)), detail);
        let running: Vec<_> = self.rm.apps().map(|app| self.app(app.id).to_string()).collect();
        if !running.is_empty() {
            let is = if running.len() == 1 { "is" } else { "are" };
            caption.add(&format!("{} {is} already there.", list(running)));
        }
        caption
    }

    pub(crate) fn end(&self, stop: Stop) -> Caption {
        let headline = match stop {
            Stop::Idle => "Nothing more will happen.",
            Stop::Until => "The run ends here.",
            Stop::Limit => "The run is cut off at its limit on time or work.",
        };
        Caption::new(headline.into(), self.still_waiting())
    }

    pub(crate) fn still_waiting(&self) -> String {
        let mut apps: Vec<_> = self.sim.waiting_apps().collect();
        apps.order();
        // Only the first few are named, and a diagnosis can be dear.
        let waiting = apps.into_iter().enumerate().map(|(place, app)| {
            let why = match (place < 4).then(|| self.rm.diagnose(app)).flatten().map(|found| WaitReason::of(&found)) {
                Some(WaitReason::Turn) if self.starvation(app).is_some() => "beside free room",
                reason => reason.map_or("", reason_phrase),
            };
            format!("{} ({why})", self.app(app))
        });
        match list(waiting) {
            waiting if waiting.is_empty() => "No application is waiting.".into(),
            waiting => format!("Still waiting: {waiting}."),
        }
    }
}

/// Whether the step's headline already says this, or leaves it not worth saying.
fn implied(group: &Group) -> bool {
    let Some((lead, _)) = lead(group.step) else { return false };
    let member = group.members[0];
    match (lead, member) {
        (Happening::Rm(Event::Launched { .. }), _) => false,
        (Happening::Rm(_), Happening::Rm(Event::Launched { .. })) => true,
        (Happening::Rm(Event::NodeRemoved { .. }), Happening::World(WorldEvent::NodeDown { .. })) => true,
        (
            Happening::Submitted(_) | Happening::Rm(Event::Ended { .. } | Event::AttemptFailed { .. }),
            Happening::Rm(Event::AppActivated { .. }),
        ) => member.app() == lead.app(),
        (Happening::Rm(Event::AppRejected { .. }), Happening::Submitted(_) | Happening::Rm(Event::AppState { .. })) => {
            true
        }
        _ => false,
    }
}
