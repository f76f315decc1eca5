//! Why a container went where it did, or went nowhere.

use std::collections::BTreeSet;

use yarnscope_core::{AppId, ContainerInfo, Input, Locality, NodeId, PartitionId, Resource, Rule, Trace};

use super::caption::EventGroup;
use super::{Caption, Describer, list, reason_phrase};
use crate::step_event::input;

impl Describer<'_> {
    pub(super) fn allocation(
        &self,
        container: &ContainerInfo,
        locality: Locality,
        from_reservation: bool,
        group: &EventGroup,
    ) -> Caption {
        let (app, node) = (container.id.app(), self.node(container.node));
        let (name, size) = (self.app(app), self.size(container.size));
        let headline = match group.members.len() {
            1 if from_reservation => format!("{name} gets the {size} that it reserved on {node}."),
            1 if container.is_am => format!("{name}'s AM gets {size} on {node}."),
            1 => format!("{name} gets {size} on {node}."),
            count => format!("{count} containers are placed on {}: {}.", self.nodes_of(group), self.members(group)),
        };
        let mut caption = Caption::new(headline, self.passed_over(container, group));
        let heartbeat = matches!(input(group.step), Some(Input::NodeHeartbeat(beat)) if beat.node == container.node);
        if let Some(rm_node) = self.rm.node(container.node) {
            let placed_here = group.containers().filter(|other| other.node == container.node);
            let free = rm_node.free() + placed_here.map(|other| other.size).sum();
            let [free] = self.tightest([free], container.size, free);
            let near = match locality {
                Locality::NodeLocal => ", and it is a node that the ask names",
                Locality::RackLocal => ", and it is in a rack that the ask names",
                Locality::OffSwitch => "",
            };
            let when = if heartbeat { " at its heartbeat" } else { "" };
            caption.add(&format!("{node} had {free} free{when}{near}."));
        }
        caption.add(&self.standing(app, container.node));
        if self.first_task_hits_off_switch_limit(container, locality) {
            caption.add("More would fit, but a node grants only one such container at each heartbeat.");
        }
        caption
    }

    /// Whether `maximum-offswitch-assignments` is what keeps an application's second task from the same node.
    fn first_task_hits_off_switch_limit(&self, container: &ContainerInfo, locality: Locality) -> bool {
        let one_at_a_time =
            self.rm.config().capacity().is_some_and(|capacity| capacity.max_offswitch_per_heartbeat == 1);
        let first = !container.is_am && container.id.serial <= 2 && locality == Locality::OffSwitch;
        let room = self.rm.node(container.node).is_some_and(|node| !self.exceeds(container.size, node.free()));
        let unhindered = || {
            self.rm
                .diagnose(container.id.app())
                .is_some_and(|next| next.key == container.key && next.obstacle().is_none())
        };
        one_at_a_time && first && room && unhindered()
    }

    pub(super) fn reservation(&self, container: &ContainerInfo, group: &EventGroup) -> Caption {
        let (name, node) = (self.app(container.id.app()), self.node(container.node));
        let free = self.rm.node(container.node).map_or(Resource::ZERO, |node| node.free());
        let [free, size] = self.tightest([free, container.size], container.size, free);
        let last_of_several = group.traces().any(|trace| {
            matches!(trace, Trace::Candidates { app, nodes, .. }
                if *app == container.id.app() && nodes.len() > 1 && nodes.last() == Some(&container.node))
        });
        let headline = if last_of_several {
            format!("No candidate has {size} free, so {name} reserves the last one, {node}.")
        } else {
            format!("{node} has {free} free and {name} needs {size}, so {name} reserves it.")
        };
        let mut caption = Caption::new(headline, self.exiting(container.node));
        caption.add(&format!("Nobody else is placed on {node} while the reservation stands."));
        caption
    }

    /// The nodes and applications that were tried first.
    fn passed_over(&self, container: &ContainerInfo, group: &EventGroup) -> String {
        let (mut tried, mut named) = (Vec::new(), BTreeSet::new());
        for trace in group.traces() {
            let &Trace::Skipped { app: Some(app), node, ref rule } = trace else { continue };
            let who = match node {
                // Room that a kill has earmarked looks taken to the others.
                _ if matches!(rule, Rule::NodeHasRoom { request, .. } if app != container.id.app() && request.fits_in(container.size)) =>
                {
                    continue;
                }
                _ if matches!(rule, Rule::Fair(_) | Rule::EnoughReservations { .. }) => continue,
                _ if app != container.id.app() => self.app(app),
                Some(node) if node != container.node => self.node(node),
                _ => continue,
            };
            let why = match *rule {
                Rule::NodeHasRoom { request, free } if app != container.id.app() => {
                    let [request] = self.tightest([request], request, free);
                    format!("its {request} does not fit")
                }
                _ => self.verdict(rule),
            };
            if named.insert(who) {
                tried.push((who, why));
            }
        }
        match list(tried.into_iter().map(|(who, why)| format!("{who} ({why})"))) {
            tried if tried.is_empty() => tried,
            tried => format!("Passed over: {tried}."),
        }
    }

    /// A few words on a rule that failed.
    pub fn verdict(&self, rule: &Rule) -> String {
        match rule {
            Rule::UserLimit { .. } => "over the user limit".into(),
            Rule::QueueMaximum { .. } | Rule::QueueRoom { .. } => "no room in the queue".into(),
            Rule::QueueAmLimit { .. } | Rule::UserAmLimit { .. } => "at the AM limit".into(),
            _ => self.arithmetic(rule, false),
        }
    }

    /// The application's queue against what it is owed.
    fn standing(&self, app: AppId, node: NodeId) -> String {
        let Some(queue) = self.queue_id(app) else { return String::new() };
        let partition = self.scenario.nodes[node.index()].partition;
        let view = self.rm.queue(queue, partition);
        let (owed, word) = view.fair.map_or((view.guarantee, "guarantee"), |fair| (fair.instantaneous, "fair share"));
        let (above, [used, owed]) = self.against_share(view.used, owed);
        let relation = if above { "above" } else { "within" };
        let labelled = view.fair.is_none() && partition != PartitionId::DEFAULT;
        let place = if labelled { format!(" in {}", self.partition(partition)) } else { String::new() };
        format!("Queue {} now holds {used}{place}, {relation} its {word} of {owed}.", self.queue(queue))
    }

    pub fn room(&self, node: NodeId) -> String {
        let free = self.rm.node(node).map(|node| node.free().map(|free| free.max(0)));
        free.map_or(String::new(), |free| format!("{} has {} free.", self.node(node), self.size(free)))
    }

    /// What a node is still charged for, although the RM has ended it.
    pub fn exiting(&self, node: NodeId) -> String {
        let containers = self.rm.node(node).into_iter().flat_map(|node| node.containers.iter());
        let ended = containers.filter(|container| container.state.is_final());
        match list(ended.map(|container| self.container(&container.info))) {
            ended if ended.is_empty() => ended,
            ended => format!("{} stays charged for {ended} until its NodeManager reports the exit.", self.node(node)),
        }
    }

    pub fn waiting(&self, app: AppId) -> Caption {
        let Some(wait) = self.sim.wait(app) else { return Caption::default() };
        let for_am = wait.diagnosis().is_some_and(|diagnosis| diagnosis.for_am);
        let who = if for_am { format!("{}'s AM", self.app(app)) } else { self.app(app).into() };
        let headline = format!("{who} has to wait {}.", reason_phrase(wait.reason()));
        let (message, properties) = self.cause_of(app, &wait);
        let mut caption = Caption::new(headline, message);
        if let Some(property) = properties.first() {
            caption.add(&format!("See {property}."));
        }
        caption
    }

    /// A search that placed nothing.
    pub fn failed_search(&self, trace: &Trace) -> Caption {
        match *trace {
            Trace::ProposalRefused { app, node, ref rule, .. } => Caption::new(
                format!(
                    "The scan proposes {} for {}, and the commit check refuses it.",
                    self.node(node),
                    self.app(app)
                ),
                match *rule {
                    Rule::NodeReserved { node: reserved, holder } if holder == app && reserved == node => {
                        "It has reserved that node already, and a node holds only one reservation.".into()
                    }
                    Rule::NodeReserved { node, holder } if holder == app => {
                        format!("Its reservation can be fulfilled only on {}, which lacks the room.", self.node(node))
                    }
                    _ => {
                        format!(
                            "{} A scan stops at its first proposal, so no other node is tried.",
                            self.obstacle(rule)
                        )
                    }
                },
            ),
            Trace::ReservationRenewed { container, free } => {
                let [free, size] = self.tightest([free, container.size], container.size, free);
                let (name, node) = (self.app(container.id.app()), self.node(container.node));
                Caption::new(
                    format!("{name}'s reservation on {node} is renewed: {free} free, needs {size}."),
                    "This repeats at every heartbeat until something changes.",
                )
            }
            Trace::TurnEnded { reservation } => Caption::new(
                format!(
                    "{}'s reservation on {} cannot be fulfilled, and that ends its queue's turn.",
                    self.app(reservation.id.app()),
                    self.node(reservation.node)
                ),
                "The queue's other applications are not tried on this heartbeat.",
            ),
            Trace::PreemptionRound(ref round) => self.idle_round(round),
            Trace::Candidates { .. } | Trace::Skipped { .. } | Trace::WithinUserLimit(_) | Trace::Starved { .. } => {
                Caption::default()
            }
        }
    }
}
