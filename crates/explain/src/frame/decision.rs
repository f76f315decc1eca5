//! The working of a step's decision: each thing that the scheduler weighed, with its numbers and Hadoop's names for it.

use yarnscope_core::{
    AppId, ContainerInfo, EndCause, Event, ExitStatus, IdealShare, NodeId, PreemptionRound, QueueId, QueueView,
    Resource, Rule, Trace,
};
use yarnscope_sim::{ProcessState, Step, WorldEvent};
use yarnscope_view::units::count;
use yarnscope_view::{CheckRow, Fate, Verdict};

use super::FrameBuilder;
use crate::StepContent;
use crate::describe::list;
use crate::step_event::{StepEvent, preemption_round, step_events, traces};

/// The most candidates, applications or queues in one part.
const MOST_ROWS: usize = 12;

type Part = (String, Vec<CheckRow>);

fn row(passed: bool, title: String, arithmetic: String, hadoop: &[&str]) -> CheckRow {
    CheckRow { passed, title, arithmetic, properties: hadoop.iter().map(|&name| name.into()).collect() }
}

impl FrameBuilder<'_> {
    /// Empty if the step decides nothing.
    pub fn working(&self) -> Vec<Part> {
        let Some(step) = self.content.step() else { return Vec::new() };
        let mut parts = Vec::from_iter(self.release(step));
        if let Some(round) = preemption_round(step).filter(|_| parts.is_empty()) {
            parts.extend([self.ideal_shares(round), self.line_of_victims()]);
        }
        if let Some((app, node, size)) = self.proposal(step) {
            parts.extend([self.way_down(app, node, size), self.application(step, app, size), self.tried_nodes()]);
        }
        parts.retain(|(_, rows)| !rows.is_empty());
        parts
    }

    /// The container that the search proposed.
    fn proposal(&self, step: &Step) -> Option<(AppId, NodeId, Resource)> {
        let of = |container: &ContainerInfo| Some((container.id.app(), container.node, container.size));
        match self.content {
            &StepContent::FailedSearch(Trace::ProposalRefused { app, node, size, .. }, _) => Some((app, node, size)),
            StepContent::FailedSearch(Trace::ReservationRenewed { container, .. }, _) => of(container),
            StepContent::FailedSearch(..) => None,
            _ => step.events.iter().find_map(|event| match event {
                Event::Allocated { container, .. } | Event::Reserved { container } => of(container),
                _ => None,
            }),
        }
    }

    /// Hadoop's names for the CapacityScheduler's way of doing something, or else for the FairScheduler's.
    fn by_scheduler<'n>(&self, capacity: &'n [&'n str], fair: &'n [&'n str]) -> &'n [&'n str] {
        if self.describer.rm.config().fair().is_some() { fair } else { capacity }
    }

    /// What a queue held and had reserved before this step's containers were placed or reserved.
    fn used_before(&self, queue: &QueueView) -> Resource {
        let describer = self.describer;
        let new = self.content.step().into_iter().flat_map(|step| &step.events).filter_map(|event| match event {
            Event::Allocated { container, from_reservation: false, .. } | Event::Reserved { container } => {
                Some(container)
            }
            _ => None,
        });
        let is_within = |container: &&ContainerInfo| self.ancestry(container.id.app()).contains(&queue.id);
        let new = new.filter(is_within).map(|container| container.size).sum();
        let reserved = if describer.rm.config().fair().is_some() { Resource::ZERO } else { queue.reserved };
        (queue.used + reserved).saturating_sub(new)
    }

    /// From the application's leaf up, without root.
    fn ancestry(&self, app: AppId) -> Vec<QueueId> {
        let parent = |&queue: &QueueId| self.describer.rm.queue(queue, Default::default()).parent;
        std::iter::successors(self.describer.queue_id(app), parent).filter(|&queue| queue != QueueId::ROOT).collect()
    }

    fn way_down(&self, app: AppId, node: NodeId, size: Resource) -> Part {
        let describer = self.describer;
        let partition = describer.scenario.nodes[node.index()].partition;
        let is_retry = matches!(self.content, StepContent::FailedSearch(Trace::ReservationRenewed { .. }, _))
            || self.content.step().into_iter().flat_map(|step| &step.events).any(|event| {
                matches!(event, Event::Allocated { container, from_reservation: true, .. } if container.node == node)
            });
        if is_retry {
            let title = format!("{} is reserved for {}", describer.node(node), describer.app(app));
            let why = "a reservation is tried first, and its queues were charged when it was made".into();
            let hadoop = self.by_scheduler(
                &["CapacityScheduler.allocateFromReservedContainer"],
                &["FSAppAttempt.assignReservedContainer"],
            );
            return ("Before any queue".into(), vec![row(true, title, why, hadoop)]);
        }
        let standing = |view: &QueueView| {
            let (owed, word) =
                view.fair.map_or((view.guarantee, "guarantee"), |fair| (fair.instantaneous, "fair share"));
            let (_, [used, owed]) = describer.against_share(self.used_before(view), owed);
            format!("{} holds {used} of its {word} of {owed}", describer.queue(view.id))
        };
        let views: Vec<_> =
            describer.rm.queues().into_iter().map(|queue| describer.rm.queue(queue, partition)).collect();
        let mut rows = Vec::new();
        for view in self.ancestry(app).into_iter().rev().map(|queue| describer.rm.queue(queue, partition)) {
            let rivals = views.iter().filter(|other| other.parent == view.parent && other.id != view.id);
            let rivals = match list(rivals.filter(|other| !other.pending.is_zero()).map(standing)) {
                rivals if rivals.is_empty() => "no queue beside it asks for anything".into(),
                rivals => format!("the least served goes first, and {rivals}"),
            };
            rows.push(row(
                true,
                format!("Queue {} gets a turn", describer.queue(view.id)),
                format!("{}; {rivals}", standing(&view)),
                self.by_scheduler(
                    &["AbstractParentQueue.assignContainersToChildQueues"],
                    &["FSParentQueue.assignContainer"],
                ),
            ));
            let (used, maximum) = (self.used_before(&view), view.maximum);
            let rule = Rule::QueueMaximum { queue: view.id, used, request: size, maximum };
            if !describer.exceeds(used + size, maximum) {
                rows.push(self.ruled(&rule, true, String::new()));
            }
        }
        ("Down the queue tree".into(), rows)
    }

    fn ruled(&self, rule: &Rule, passed: bool, who: String) -> CheckRow {
        let hadoop: &[&str] = match rule {
            Rule::QueueMaximum { .. } | Rule::QueueRoom { .. } => {
                &["AbstractCSQueue.canAssignToThisQueue", "QUEUE_HIT_MAX_CAPACITY_LIMIT"]
            }
            Rule::UserLimit { .. } => &["AbstractLeafQueue.canAssignToUser", "QUEUE_HIT_USER_MAX_CAPACITY_LIMIT"],
            Rule::EnoughReservations { .. } => &[
                "RegularContainerAllocator.shouldAllocOrReserveNewContainer",
                "REQUEST_SKIPPED_BECAUSE_OF_RESERVATION",
            ],
            Rule::LocalityDelay { .. } => &["RegularContainerAllocator.canAssign", "LOCALITY_SKIPPED"],
            Rule::NodeHasRoom { .. } => {
                &["RegularContainerAllocator.assignContainer", "NODE_DO_NOT_HAVE_SUFFICIENT_RESOURCE"]
            }
            _ => &[],
        };
        // An activity is recorded only for a check that fails.
        let hadoop = self.by_scheduler(&hadoop[..hadoop.len().min(if passed { 1 } else { 2 })], &[]);
        row(passed, who + &self.describer.rule_title(rule, passed), self.describer.arithmetic(rule, passed), hadoop)
    }

    fn application(&self, step: &Step, app: AppId, size: Resource) -> Part {
        let describer = self.describer;
        let mut rows: Vec<CheckRow> = Vec::new();
        for trace in traces(step) {
            if let Trace::Skipped { app: Some(other), rule, .. } = trace
                && *other != app
                && rows.len() < MOST_ROWS
            {
                let skipped = self.ruled(rule, false, format!("{} is passed over. ", describer.app(*other)));
                rows.extend((!rows.contains(&skipped)).then_some(skipped));
            }
        }
        rows.push(row(
            true,
            format!("{} asks for {}", describer.app(app), describer.size(size)),
            "its most urgent ask that this search can serve".into(),
            self.by_scheduler(&["AbstractLeafQueue.assignContainers"], &["FSLeafQueue.assignContainer"]),
        ));
        rows.extend(traces(step).find_map(|trace| match trace {
            Trace::WithinUserLimit(rule) => Some(self.ruled(rule, true, String::new())),
            _ => None,
        }));
        ("The application and its ask".into(), rows)
    }

    fn tried_nodes(&self) -> Part {
        let (describer, scan) = (self.describer, self.scan());
        let is_sorted = scan.len() > 1;
        let rows = (1..).zip(&scan).take(MOST_ROWS).map(|(rank, candidate)| {
            let node = NodeId(candidate.node);
            let (name, held) = (describer.node(node), describer.size(self.held_before(node)));
            let title = if is_sorted {
                format!("{rank}. {name}, which held {held}")
            } else {
                format!("{name} sent the heartbeat")
            };
            let reservation = describer.rm.node(node).and_then(|node| node.reservation.as_ref());
            let renewals = reservation.map_or(0, |reserved| describer.renewals(&reserved.info));
            let (outcome, hadoop): (_, &[&str]) = match candidate.verdict {
                Verdict::Allocated => {
                    (", so it is allocated".into(), &["RegularContainerAllocator.assignContainer", "ALLOCATED"])
                }
                Verdict::Reserved if renewals > 0 => (
                    format!(", so the reservation stays: {} so far", count(renewals.into(), "renewal")),
                    &["RegularContainerAllocator.assignContainer", "RE_RESERVED"],
                ),
                Verdict::Reserved => {
                    (", so it is reserved".into(), &["RegularContainerAllocator.assignContainer", "RESERVED"])
                }
                Verdict::Refused => {
                    (", so the commit is refused".into(), &["FiCaSchedulerApp.commonCheckContainerAllocation"])
                }
                Verdict::Skipped => (String::new(), &["RegularContainerAllocator.tryAllocateOnNode", "SKIPPED"]),
                Verdict::NotReached => (String::new(), &[]),
            };
            let hadoop = self.by_scheduler(hadoop, &["FSAppAttempt.assignContainer"]);
            row(candidate.verdict == Verdict::Allocated, title, format!("{}{outcome}", candidate.text), hadoop)
        });
        (if is_sorted { "The candidates, in the order tried" } else { "The node" }.into(), rows.collect())
    }

    fn ideal_shares(&self, round: &PreemptionRound) -> Part {
        let describer = self.describer;
        let lends = |share: &&IdealShare| describer.exceeds(share.guarantee, share.ideal);
        let rows = round.shares.iter().take(MOST_ROWS).map(|share| {
            let IdealShare { guarantee, used, demand, ideal, to_reclaim, .. } = *share;
            let amounts = [guarantee, used, used + demand, ideal, to_reclaim];
            let gaps = [ideal - guarantee, guarantee - ideal, used - ideal, ideal - used];
            let [promised, holds, wants, fair, taken] = describer.tightest(amounts, used + demand, ideal);
            let [borrowed, lent, over, owed] = describer.tightest(gaps, used + demand, ideal);
            let origin = if describer.exceeds(ideal, guarantee) {
                let lenders = round.shares.iter().filter(lends).filter(|other| other.partition == share.partition);
                match list(lenders.map(|other| describer.queue(other.queue))) {
                    lenders if lenders.is_empty() => format!(" + {borrowed} that is spare"),
                    lenders => format!(" + {borrowed} lent by {lenders}"),
                }
            } else if lends(&share) {
                format!(" − {lent} lent, since it wants only {wants}")
            } else {
                String::new()
            };
            let result = match (describer.exceeds(used, ideal), describer.exceeds(ideal, used)) {
                (true, _) => format!(", so {over} must come back. This round asks for {taken}"),
                (_, true) => format!(", so it is owed {owed}"),
                _ => String::new(),
            };
            row(
                !describer.exceeds(used, ideal),
                format!("Queue {}: ideal share {fair}", describer.queue(share.queue)),
                format!("guarantee {promised}{origin}. It holds {holds}{result}"),
                &["PreemptableResourceCalculator.computeIdealAllocation"],
            )
        });
        ("What each queue should have".into(), rows.collect())
    }

    fn line_of_victims(&self) -> Part {
        let line = self.victims();
        let groups: [(&[Fate], _, _); 4] = [
            (&[Fate::Chosen], "Chosen", "FifoCandidatesSelector.selectCandidates"),
            (&[Fate::NotNeeded], "Behind the cut", "FifoCandidatesSelector.selectCandidates"),
            (&[Fate::Spared], "Next in turn, but moved to the end", "FifoCandidatesSelector.preemptAMContainers"),
            (&[Fate::Protected], "At the end, as a last resort", "FifoCandidatesSelector.preemptAMContainers"),
        ];
        let rows = groups.into_iter().filter_map(|(fates, title, hadoop)| {
            let blocks = line.iter().filter(|victim| fates.contains(&victim.fate)).map(|victim| &victim.block);
            let names: Vec<_> = blocks
                .map(|block| if block.is_am { format!("{}'s AM", block.app_name) } else { block.id.clone() })
                .collect();
            (!names.is_empty()).then(|| row(fates != [Fate::Chosen], title.into(), names.join(", "), &[hadoop]))
        });
        ("The line of victims: the last application first, and its newest container first".into(), rows.collect())
    }

    /// How far the end of a container that the ResourceManager has killed has come.
    fn release(&self, step: &Step) -> Option<Part> {
        let describer = self.describer;
        let container = step_events(step).find_map(|step_event| match step_event {
            StepEvent::Rm(Event::Ended {
                cause: EndCause::Preempted | EndCause::AttemptEnded | EndCause::ReleasedByAm,
                ..
            })
            | StepEvent::Rm(Event::NodeFreed { .. })
            | StepEvent::World(WorldEvent::KillDelivered { .. })
            | StepEvent::World(WorldEvent::Exited { status: ExitStatus::KilledByResourceManager, .. }) => {
                step_event.container()
            }
            _ => None,
        })?;
        let (who, node) = (describer.container(container), describer.node(container.node));
        let process = describer.sim.node_manager(container.node).processes().get(container.id);
        let is_booked = describer.booked(container.id).is_some();
        let is_reported = step.events.iter().any(|event| matches!(event, Event::NodeFreed { .. })) && !is_booked;
        let killed =
            row(true, format!("The RM kills {who}"), String::new(), &["AbstractYarnScheduler.completedContainer"]);
        let freed = |when: &str| {
            let title = format!("The RM frees {} on {node}", describer.size(container.size));
            row(!is_booked, title, when.into(), &["SchedulerNode.releaseContainer"])
        };
        let is_told = process.is_none_or(|process| process.state == ProcessState::Stopping);
        let told = row(
            is_told,
            format!("{node} gets the order"),
            "in the reply to its next heartbeat".into(),
            &["NodeHeartbeatResponse.getContainersToCleanup"],
        );
        let exited =
            row(process.is_none(), "The process exits".into(), "until then it holds its resources".into(), &[]);
        let reported = row(
            is_reported,
            format!("{node} reports the exit"),
            "at its next heartbeat".into(),
            &["AbstractYarnScheduler.updateCompletedContainers"],
        );
        let has_process = process.is_some() || !step.world.is_empty();
        let rows = match is_booked || is_reported {
            true => vec![killed, told, exited, reported, freed("only then can another container have it")],
            false if has_process => vec![killed, freed("at once, without waiting for the node"), told, exited],
            false => vec![killed, freed("at once, since nothing runs there")],
        };
        Some((format!("The end of {who}"), rows))
    }
}
