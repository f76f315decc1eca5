//! The cause of a wait in words, and the settings behind it.

use yarnscope_core::{AppId, Diagnosis, PartitionId, QueueId, Refusal, Rule};
use yarnscope_sim::{NodeState, Wait};
use yarnscope_view::units::count;

use super::{Describer, list};

impl Describer<'_> {
    pub fn cause_of(&self, app: AppId, wait: &Wait) -> (String, Vec<String>) {
        match wait {
            Wait::Scheduler(diagnosis) => self.binding(app, diagnosis),
            Wait::NodesUnavailable(diagnosis) => {
                (format!("{} {}", self.out_of_service(diagnosis.partition), self.binding(app, diagnosis).0), Vec::new())
            }
            Wait::AmNotRegistered => (self.am_not_registered(app), Vec::new()),
            Wait::Rejected(refusal) => (format!("It was rejected: {}.", self.refusal(refusal)), self.refusing(refusal)),
            Wait::AskRefused(refusal) => {
                (format!("Its ask was refused, which ends the AM: {}.", self.refusal(refusal)), self.refusing(refusal))
            }
            &Wait::Reported { doubt, .. } => self.reported_cause(app, doubt),
            &Wait::Unknown(doubt) => (self.unknown_cause(app, doubt), Vec::new()),
        }
    }

    /// The first of the scheduler's checks that fails.
    pub fn binding(&self, app: AppId, diagnosis: &Diagnosis) -> (String, Vec<String>) {
        if let Some(rule) = diagnosis.obstacle() {
            let root = self.rm.queue(QueueId::ROOT, diagnosis.partition);
            let left = self.rm.partition_total(diagnosis.partition).saturating_sub(root.used + root.reserved);
            let is_all = matches!(*rule, Rule::RoomWithheld { withheld, .. } if withheld.memory() >= left.memory());
            let rest = if is_all {
                format!(" The rest of {} is full.", self.partition(diagnosis.partition))
            } else {
                String::new()
            };
            return (self.obstacle(rule) + &rest, self.properties(rule, diagnosis.partition));
        } else if let Some(check) = self.starvation(app) {
            return (format!("{}: {}.", check.title, check.arithmetic), check.properties);
        }
        let roomy = diagnosis.checks.iter().find_map(|check| match check.rule {
            Rule::AnyNodeFits { roomiest, .. } => roomiest.map(|(node, _)| node),
            _ => None,
        });
        let own = self.attempt(app).into_iter().flat_map(|own| own.reserved_nodes());
        let own = own.filter_map(|node| self.rm.node(node)).max_by_key(|node| Some(node.id) == roomy);
        let scans = self.rm.config().capacity().is_some_and(|capacity| capacity.multi_node_placement);
        let mut others = self.rm.nodes().take_while(|_| scans).filter(|node| node.partition == diagnosis.partition);
        let reserved = own.or_else(|| others.find(|node| node.reservation.is_some()));
        let message = match (reserved.and_then(|node| node.reservation.as_ref()).map(|held| held.info), roomy) {
            (_, Some(node)) if !self.sim.node_manager(node).is_up() => {
                format!("The room on {} is of no use: the node is down, and the RM does not know yet.", self.node(node))
            }
            (Some(held), Some(node)) if held.node != node => {
                let (node, reserved, holder) = (self.node(node), self.node(held.node), self.app(held.id.app()));
                format!("{node} has the room, if the scheduler looks past {reserved}, which is reserved for {holder}.")
            }
            (_, Some(node))
                if self.scenario.nodes[node.index()].partition != diagnosis.partition
                    && self.rm.config().fair().is_none() =>
            {
                format!("It may borrow the room on {}, but only after the asks for that label.", self.node(node))
            }
            _ if let Some(competitor) = self.rm.competitor(app, diagnosis.partition) => match competitor.is_ahead {
                true => format!("{} is ahead of it, and is offered each node first.", self.app(competitor.app)),
                false => {
                    format!("It is next in line for a heartbeat, but {} wants the same room.", self.app(competitor.app))
                }
            },
            _ => "No limit is in the way. The next heartbeat of a node with room serves it.".into(),
        };
        (message, Vec::new())
    }

    pub(super) fn am_not_registered(&self, app: AppId) -> String {
        let container = self.attempt(app).and_then(|attempt| self.rm.container(attempt.am_container?));
        match (self.scenario.apps[app.index()].am, container) {
            (None, _) => "Its AM runs outside the cluster and has not registered. This is not a wait for the \
                          scheduler: look at the client that runs the AM."
                .into(),
            (_, container) => format!(
                "Scheduling is over: its AM has a container{}, but has not registered. The AM's own log says why: \
                 yarn logs -applicationId {} -am 1",
                container.map_or(String::new(), |container| format!(" on {}", self.node(container.info.node))),
                if self.app(app).starts_with("application_") { self.app(app) } else { "ID" },
            ),
        }
    }

    fn out_of_service(&self, partition: PartitionId) -> String {
        let nodes =
            || self.scenario.nodes.iter().filter(|node| node.partition == partition && node.state != NodeState::Lost);
        let sentence = |state: NodeState, meaning: &str| {
            let out: Vec<_> = nodes().filter(|node| node.state == state).collect();
            let report = out
                .iter()
                .find_map(|node| Some(format!(" {} reports: \"{}\".", node.name, node.health_report.as_ref()?)));
            let (is, all) = (if out.len() == 1 { "is" } else { "are" }, count(nodes().count() as i64, "node"));
            let names = list(out.iter().map(|node| node.name.to_string()));
            let (state, report) = (state.into_str().to_ascii_uppercase(), report.unwrap_or_default());
            (!out.is_empty()).then(|| format!("{} of {all} {is} {state}, {meaning}: {names}.{report}", out.len()))
        };
        let unhealthy = sentence(NodeState::Unhealthy, "which takes a node out of the cluster");
        let leaving = sentence(NodeState::Decommissioning, "so no new container goes there");
        unhealthy.into_iter().chain(leaving).collect::<Vec<_>>().join(" ")
    }

    fn refusing(&self, refusal: &Refusal) -> Vec<String> {
        let of_queue = |queue, key| {
            let property = self.queue_property(queue, PartitionId::DEFAULT, key);
            Vec::from_iter(self.rm.config().capacity().map(|_| property))
        };
        match *refusal {
            Refusal::AboveMaximumAllocation { request, maximum } => {
                let kind = (0..request.0.len()).find(|&kind| request[kind] > maximum[kind]).unwrap_or(0);
                self.maximum_allocation_properties(kind, maximum[kind] < self.rm.config().maximum_allocation[kind])
            }
            Refusal::LabelNotAccessible { queue, .. } => of_queue(queue, "accessible-node-labels"),
            Refusal::QueueStopped { queue } => of_queue(queue, "state"),
            Refusal::QueueApplicationLimit { queue, .. } | Refusal::UserApplicationLimit { queue, .. } => {
                of_queue(queue, "maximum-applications")
            }
            _ => Vec::new(),
        }
    }

    /// A limit below the configured one is the largest node's, or the queue's own.
    pub(super) fn maximum_allocation_properties(&self, kind: usize, is_below_configured: bool) -> Vec<String> {
        let name = &self.rm.config().resource_types[kind];
        let (cluster, node) = match kind {
            0 => ("yarn.scheduler.maximum-allocation-mb".into(), "yarn.nodemanager.resource.memory-mb".into()),
            1 => ("yarn.scheduler.maximum-allocation-vcores".into(), "yarn.nodemanager.resource.cpu-vcores".into()),
            _ => (
                format!("yarn.resource-types.{name}.maximum-allocation"),
                format!("yarn.nodemanager.resource-type.{name}"),
            ),
        };
        vec![if is_below_configured { node } else { cluster }]
    }
}
